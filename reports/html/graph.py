"""The rules and the nodes of the graph, and the links between them and the findings."""

from collections import defaultdict
from collections.abc import Sequence

from modernize.formats.report import Finding, Report
from modernize.formats.rule_results import GraphResult, NodeResult, RuleResult
from modernize.reports.html.drawings import graph_drawing
from modernize.reports.rules import NodeStanding, claims_of, node_standings, node_tally
from modernize.reports.wording import counted

_MOST_ROWS = 500
"""In each table of rules or nodes. A graph may have 20,000, which would take the page past its size."""
_LONGEST_LABEL = 22
"""The characters that fit in a node's box in the drawing."""
_WORST_FIRST = ("broken", "refuted", "unexercised", "preserved")


class GraphView:
    """The graph as the page shows it. What needs a look comes first, so that it is there however many rules are."""

    def __init__(self, report: Report, findings: Sequence[Finding]) -> None:
        """`findings` are those that the page has."""
        graph = report.graph or GraphResult()
        standings = node_standings(report)
        self.rules, self.contracts = _worst_first(report.rules), _worst_first(graph.contracts)
        self.nodes = sorted(standings, key=lambda each: not each.is_suspect)[:_MOST_ROWS]
        self.node_tally = node_tally(standings)
        self.standings = {each.node.id: each for each in standings}
        self.drawing = graph_drawing(report.graph)
        self.rule_ids = {rule.id for rule in [*self.rules, *self.contracts]}
        self.claims = {each.node.id: claims_of(each.node, graph) for each in self.nodes}
        self.nodes_of: dict[str, list[str]] = defaultdict(list)
        for node, claims in self.claims.items():
            for claim in claims:
                self.nodes_of[claim].append(node)
        self.findings_of: dict[str, list[str]] = defaultdict(list)
        for finding in findings:
            for rule in dict.fromkeys(rule for part in finding.parts for rule in part.rule_ids):
                self.findings_of[rule].append(finding.id)

    @staticmethod
    def label(node: NodeResult) -> str:
        """Extracted nodes all start with their operation's name, and differ at their ends."""
        name = node.id if len(node.id) <= _LONGEST_LABEL else node.id.removeprefix(f"{node.operation}.")
        if len(name) <= _LONGEST_LABEL:
            return name
        return f"{name[: _LONGEST_LABEL // 2]}…{name[1 - _LONGEST_LABEL // 2 :]}"

    @staticmethod
    def tone(standing: NodeStanding) -> str:
        if standing.is_suspect:
            return "bad"
        return {"with no difference": "good", "not reached": "plain unreached"}.get(standing.status, "plain")

    @staticmethod
    def words(standing: NodeStanding) -> str:
        if standing.broken:
            return counted(len(standing.broken), standing.status.removeprefix("with a "))
        return standing.status.removeprefix("with ")


def _worst_first(rules: Sequence[RuleResult]) -> list[RuleResult]:
    return sorted(rules, key=lambda rule: _WORST_FIRST.index(rule.status))[:_MOST_ROWS]
