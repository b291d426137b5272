"""Where things stand in the two drawings: coverage over the run, and the graph."""

import math
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from modernize.formats.report import Report
from modernize.formats.rule_results import EdgeResult, GraphResult, NodeResult

NODE_WIDTH, NODE_HEIGHT = 184, 50
"""In pixels: room for two lines of text, of which the first is as long as `GraphView.label` allows."""
_GAP_ACROSS, _GAP_DOWN, _LANE, _MARGIN = 20, 44, 14, 8
"""In pixels. A lane is the width that an edge takes up in a layer that it only passes."""
_MOST_NODES, _MOST_EDGES = 300, 900
"""A larger graph is only listed. Its drawing would be many screens wide, and no edge could be followed."""


class Plot(NamedTuple):
    """Coverage over the run, in percent from the top left. Most is reached early, so the cases are on a log scale."""

    line: str
    ticks: list[tuple[float, int]]
    branches: int
    gate: float | None


def coverage_plot(report: Report) -> Plot | None:
    if not report.progress or not (legacy := report.coverage.legacy):
        return None
    branches = max(legacy.branches, report.progress[-1].covered)
    cases = max(report.cases, report.progress[-1].cases, 2)

    def across(count: int) -> float:
        return round(100 * math.log(max(count, 1)) / math.log(cases), 2)

    heights = {across(point.cases): round(100 - 100 * point.covered / branches, 2) for point in report.progress}
    line = "M0 100" + "".join(f"H{x}V{y}" for x, y in heights.items()) + "H100"
    ticks = [(across(10**power), 10**power) for power in range(len(str(cases))) if across(10**power) < 88]
    # The plot is by the probes' count, and another tool's gate would stand at a wrong height in it.
    gate = report.origin.min_coverage if legacy.measured_by == "probes" else None
    return Plot(line, [*ticks, (100, cases)], branches, gate or None)


class Drawing(NamedTuple):
    """The graph laid out for SVG, in pixels. Each edge comes with its path."""

    width: int
    height: int
    nodes: list[tuple[NodeResult, int, int]]
    """Each with its top left corner."""
    edges: list[tuple[EdgeResult, str]]


def graph_drawing(graph: GraphResult | None) -> Drawing | None:
    """In layers from the top. An edge that passes a layer has a lane of its own there, so it crosses no node."""
    if not graph or not 0 < len(graph.nodes) <= _MOST_NODES or len(graph.edges) > _MOST_EDGES:
        return None
    sources: dict[str, list[str]] = {node.id: [] for node in graph.nodes}
    edges = [edge for edge in graph.edges if edge.source in sources and edge.target in sources]
    for edge in edges:
        sources[edge.target].append(edge.source)
    depths: dict[str, int] = {}
    for name in TopologicalSorter(sources).static_order():
        depths[name] = max((depths[each] + 1 for each in sources[name]), default=0)
    layers: list[list[object]] = [
        [name for name in sources if depths[name] == n] for n in range(max(depths.values()) + 1)
    ]
    above: dict[object, list[object]] = defaultdict(list)
    routes = []
    for number, edge in enumerate(edges):
        lanes = [(number, depth) for depth in range(depths[edge.source] + 1, depths[edge.target])]
        routes.append([edge.source, *lanes, edge.target])
        for lane in lanes:
            layers[lane[1]].append(lane)
        for upper, lower in pairwise(routes[-1]):
            above[lower].append(upper)
    centres = _centres(layers, above)
    shift = _MARGIN - min(x - _width(item) // 2 for item, (x, _) in centres.items())
    centres = {item: (x + shift, y) for item, (x, y) in centres.items()}
    return Drawing(
        max(x + _width(item) // 2 for item, (x, _) in centres.items()) + _MARGIN,
        len(layers) * (NODE_HEIGHT + _GAP_DOWN) - _GAP_DOWN + 2 * _MARGIN,
        [(node, centres[node.id][0] - NODE_WIDTH // 2, centres[node.id][1]) for node in graph.nodes],
        [(edge, _path([centres[item] for item in route])) for edge, route in zip(edges, routes, strict=True)],
    )


def _width(item: object) -> int:
    return NODE_WIDTH + _GAP_ACROSS if isinstance(item, str) else _LANE


def _centres(layers: list[list[object]], above: dict[object, list[object]]) -> dict[object, tuple[int, int]]:
    """Each item stands as nearly under those that lead to it as its neighbours allow."""
    centres: dict[object, tuple[int, int]] = {}
    for depth, layer in enumerate(layers):
        wanted = {item: fmean([centres[each][0] for each in above[item]] or [0]) for item in layer}
        placed, edge = {}, -math.inf
        for item in sorted(layer, key=wanted.__getitem__):
            placed[item] = max(wanted[item], edge + _width(item) / 2)
            edge = placed[item] + _width(item) / 2
        drift = fmean(placed[item] - wanted[item] for item in layer)
        centres |= {item: (round(x - drift), _MARGIN + depth * (NODE_HEIGHT + _GAP_DOWN)) for item, x in placed.items()}
    return centres


def _path(points: list[tuple[int, int]]) -> str:
    path = f"M{points[0][0]} {points[0][1]}m0 {NODE_HEIGHT}"
    for (x, y), (next_x, next_y) in pairwise(points):
        middle = next_y - _GAP_DOWN // 2
        path += f"V{y + NODE_HEIGHT}C{x} {middle} {next_x} {middle - 6} {next_x} {next_y - 2}"
    return path
