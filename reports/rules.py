"""What a run says about the graph, in lines of text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from rich.text import Text

from modernize.formats.report import Report
from modernize.formats.rule_results import GraphResult, NodeResult, RuleResult, RuleStatus
from modernize.reports.diffs import as_json, printable
from modernize.reports.wording import counted, lines_span, percent

NodeStatus: TypeAlias = Literal[
    "with a broken rule", "with a refuted rule", "in differing cases", "not reached", "with no difference", "reached"
]

_STYLES = {"broken": "red", "refuted": "yellow", "unexercised": "dim"}
_MOST_OF_A_STATUS = 12
"""An extracted graph can have hundreds of unexercised rules, which would push the findings off the screen."""


class NodeStanding(NamedTuple):
    """How a node of the graph fared."""

    node: NodeResult
    status: NodeStatus
    broken: list[str]
    """The ids of its rules and contracts that the port breaks, or with no port the legacy side."""
    is_suspect: bool
    """Whether the evidence tells it from the other nodes."""


def claims_of(node: NodeResult, graph: GraphResult) -> list[str]:
    """The ids of its rules, and of its contracts, which are named as in `charge.post[0]`."""
    return [*node.rules, *(each.id for each in graph.contracts if each.id.rpartition(".")[0] == node.id)]


def node_standings(report: Report) -> list[NodeStanding]:
    """A differing case counts against every node that may have caused it, which is often all that it ran."""
    graph = report.graph or GraphResult()
    failing: NodeStatus = "with a refuted rule" if report.is_graph_check else "with a broken rule"
    sound: NodeStatus = "reached" if report.is_graph_check else "with no difference"
    status = "refuted" if report.is_graph_check else "broken"
    broken = {rule.id for rule in [*report.rules, *graph.contracts] if rule.status == status}
    own = {node.id: [name for name in claims_of(node, graph) if name in broken] for node in graph.nodes}
    some_agree = any(node.cases and node.status == "PASS" for node in graph.nodes)
    differing_tells = some_agree and not any(own.values())
    standings = []
    for node in graph.nodes:
        if own[node.id]:
            standings.append(NodeStanding(node, failing, own[node.id], True))
        elif node.status != "PASS":
            standings.append(NodeStanding(node, "in differing cases", [], differing_tells))
        else:
            standings.append(NodeStanding(node, sound if node.cases else "not reached", [], False))
    return standings


def node_tally(standings: Sequence[NodeStanding]) -> str:
    counts = Counter(each.status for each in standings)
    return ", ".join(f"{counts[status]} {status}" for status in get_args(NodeStatus) if counts[status])


def rule_tally(rules: Sequence[RuleResult]) -> str:
    counts = Counter(rule.status for rule in rules)
    return ", ".join(f"{counts[status]} {status}" for status in get_args(RuleStatus) if counts[status])


def preservation(report: Report) -> str:
    """In sentences. The score counts an unexercised rule like a broken one, so it is given only where there is none."""
    if report.is_graph_check:
        return "No port was held to the rules."
    graph, counts = report.graph, Counter(rule.status for rule in report.rules)
    checked = counts["preserved"] + counts["broken"]
    if not checked:
        return "No rule could be checked."
    verb = "are" if counts["broken"] > 1 else "is"
    said = f"Of {counted(checked, 'rule')} checked, {counts['broken'] or 'none'} {verb} broken."
    if counts["unexercised"]:
        return f"{said} No case came to {counts['unexercised']} more."
    if not graph or graph.preservation.overall is None:
        return said
    kinds = {"explicit": graph.preservation.explicit, "implicit": graph.preservation.implicit}
    split = ", ".join(f"{kind} {percent(share)}" for kind, share in kinds.items() if share is not None)
    said += f" Preservation score {percent(graph.preservation.overall)}"
    return f"{said} ({split})." if split else f"{said}."


def failed_contracts(graph: GraphResult | None) -> list[RuleResult]:
    return [each for each in graph.contracts if each.status in ("broken", "refuted")] if graph else []


def rule_place(rule: RuleResult) -> str:
    if rule.file and rule.lines:
        return f"{rule.file}:{lines_span(*rule.lines)}"
    return rule.file or ""


def rule_lines(report: Report) -> Iterator[Text]:
    """The totals, with each rule and node that needs a look."""
    rules, graph = report.rules, report.graph
    if rules:
        yield Text.assemble(("Rules: ", "bold"), f"{rule_tally(rules)}. {preservation(report)}")
    for status in ("broken", "refuted", "unexercised"):
        listed = [rule for rule in [*rules, *failed_contracts(graph)] if rule.status == status]
        for rule in listed[:_MOST_OF_A_STATUS]:
            about = f" {rule.id}: {rule.text or rule.then or '':.200}".removesuffix(": ")
            if rule.file:
                about += f" ({rule_place(rule)})"
            yield Text.assemble((f"  {status}", _STYLES[status]), printable(about))
            if status == "refuted" and rule.case:
                yield Text(f"    the legacy side breaks it on {as_json(rule.case):.1000}", "dim")
        if len(listed) > _MOST_OF_A_STATUS:
            yield Text(f"  ... and {len(listed) - _MOST_OF_A_STATUS} more {status} in the report", "dim")
    if graph and graph.nodes:
        standings = node_standings(report)
        yield Text.assemble(("Nodes: ", "bold"), f"{node_tally(standings)}.")
        for each in [each for each in standings if each.is_suspect][:_MOST_OF_A_STATUS]:
            yield Text.assemble((f"  {each.status}", "red"), f": {printable(each.node.id)}")
