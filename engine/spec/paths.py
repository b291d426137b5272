"""The ways through the graph, and which of them a case followed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

from modernize.formats.graph import Graph

MOST_PATHS = 200
"""A graph can have more than there are cases. Each edge is a goal too, however many paths are left out."""

NodePath = tuple[str, ...]
Visits = tuple[frozenset[str], ...]
"""For each step of a case, the nodes that applied."""


def paths_of(graph: Graph) -> list[NodePath]:
    after: dict[str, dict[str, None]] = defaultdict(dict)
    for edge in graph.edges:
        after[edge.source][edge.target] = None
    targets = {edge.target for edge in graph.edges}
    starts = [name for name in after if name not in targets]
    for_each = max(MOST_PATHS // max(len(starts), 1), 1)
    return [path for start in starts[:MOST_PATHS] for path in islice(_paths_from(start, after), for_each)]


def _paths_from(start: str, after: dict[str, dict[str, None]]) -> Iterator[NodePath]:
    trail: list[str] = []
    pending = [(start, 0)]
    while pending:
        name, depth = pending.pop()
        trail[depth:] = [name]
        if after.get(name):
            pending += [(target, depth + 1) for target in reversed(after[name])]
        else:
            yield tuple(trail)


def _follows(path: NodePath, visits: Sequence[Collection[str]]) -> bool:
    """Whether each node applied in the same step as the one before it, or in a later one."""
    step = 0
    for name in path:
        step = next((number for number in range(step, len(visits)) if name in visits[number]), -1)
        if step < 0:
            return False
    return True


class GraphPaths:
    """The graph's paths. `followed` gives the edges and paths that a case took, from the nodes that applied."""

    def __init__(self, graph: Graph) -> None:
        self.paths = paths_of(graph)
        self._edges = graph.edges
        self._fallible = {node.id for node in graph.nodes if any(each.when for each in node.error_behavior)}
        self.followed = lru_cache(4096)(self._followed)

    def _followed(self, visits: Visits, erring: frozenset[str]) -> list[tuple[str, int]]:
        """("edge", n) and ("path", n). `erring` are the nodes at which an error behaviour came into force."""
        visited = frozenset().union(*visits)
        taken = {
            number: (edge.source, edge.target)
            for number, edge in enumerate(self._edges)
            if edge.source in visited
            and edge.target in visited
            and (edge.label == "parallel" or _follows((edge.source, edge.target), visits))
            and (edge.label != "error" or edge.source in erring or edge.source not in self._fallible)
        }
        links = set(taken.values())
        paths = (
            number
            for number, path in enumerate(self.paths)
            if links.issuperset(pairwise(path)) and _follows(path, visits)
        )
        return [*(("edge", number) for number in taken), *(("path", number) for number in paths)]
