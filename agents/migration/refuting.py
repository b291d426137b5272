"""Holds the graph to the legacy side, and sends what is refuted back to the specifier."""

from collections import defaultdict
from collections.abc import Mapping

from modernize.agents.asking import Reply, complaint_of
from modernize.agents.errors import BadReplyError
from modernize.agents.excerpts import listing
from modernize.agents.migration.claims import Correction, blamed_in, corrected, with_ids
from modernize.agents.migration.material import Material, fitting
from modernize.agents.prompting import laid_out, render, shortened
from modernize.engine.spec.checking import check_graph
from modernize.formats.errors import BundleError, suggest
from modernize.formats.graph import Graph, Node, Rule, dump_graph
from modernize.formats.graph_checks import CheckedGraph
from modernize.formats.rule_results import ReportPart, RuleResult
from modernize.reports.wording import counted
from modernize.sandboxes.cache import digest

CORRECTIONS = 2
"""How often the specifier may correct rules that the legacy side refutes. Each costs a prompt and a search."""
_LONGEST_CASE = 2000
"""In characters, so that one large case leaves room for the other refuted rules."""


class Check(ReportPart):
    """The outcome of holding a graph to the legacy side."""

    refuted: list[RuleResult] = []
    error: str | None = None
    """Why the graph could not be checked."""


class _Corrections(Reply):
    """The specifier's reply to refuted rules."""

    corrections: list[Correction]


def check(material: Material, graph: Graph) -> Check:
    session = material.session

    def run() -> Check:
        session.say("Checking the graph against the legacy side")
        try:
            report = check_graph(session.bundle, graph, **session.options.keywords(), listener=session.referee.pass_on)
        except BundleError as problem:
            return Check(error=str(problem))
        session.require_sound_legacy(report)
        results = [*report.rules, *(report.graph.contracts if report.graph else ())]
        return Check(refuted=[each for each in results if each.status == "refuted"])

    return session.journal.remembered(Check, digest("check", dump_graph(graph)), run)


def settle(material: Material, graph: Graph) -> tuple[Graph, list[RuleResult]]:
    """A graph that can be checked, and what the legacy side still refutes in it."""
    chances = CORRECTIONS
    while True:
        found = check(material, graph)
        unusable = blamed_in(found.error or "", graph)
        if found.error and not unusable:
            raise BundleError(found.error)
        if chances and (complaints := unusable or {each.id: _refutation(each) for each in found.refuted}):
            chances -= 1
            graph = _ask(material, graph, complaints)
        elif unusable:
            material.session.warn("specifier", f"A claim was withdrawn. {' '.join(unusable.values())}")
            if (left := corrected(graph, {name: Correction(id=name) for name in unusable})) == graph:
                raise BundleError(found.error)
            graph = left
        else:
            return graph, found.refuted


def _refutation(result: RuleResult) -> str:
    claim = "".join(f" {key} `{text}`" for key, text in (("when", result.when), ("then", result.then)) if text)
    case, observed = (shortened(laid_out(each), _LONGEST_CASE) for each in (result.case, result.observed))
    return f"{result.id}: {result.text}{claim}\nIn the case {case}\nthe legacy code gave {observed}"


def _ask(material: Material, graph: Graph, complaints: Mapping[str, str]) -> Graph:
    session = material.session
    session.say(f"Asking the specifier to correct {counted(len(complaints), 'claim')}")
    focus: dict[str, set[int]] = defaultdict(set)
    items: list[Rule | Node] = [*graph.rules, *graph.nodes]
    for item in items:
        if item.source and any(name.startswith(item.id) for name in complaints):
            focus[item.source.file] |= set(item.source.lines)
    code = {piece.file: session.legacy[piece.file] for piece in material.code_of(material.endpoints, graph).pieces}
    observed = material.observations.operations.values()

    def prompt(room: int) -> str:
        return render(
            "migrate/correction",
            side=session.bundle.sides["legacy"],
            complaints=fitting(complaints.values(), room * 0.35)
            or [shortened(next(iter(complaints.values())), room // 3)],
            examples=fitting((text for each in observed for text in each.examples[:1]), room * 0.1),
            source=listing(code, focus, int(room * 0.45), is_numbered=True),
        )

    def use(reply: _Corrections) -> Graph:
        for each in reply.corrections:
            if each.id not in complaints:
                raise BadReplyError(f"`{each.id}` is not one of the claims to correct. {suggest(each.id, complaints)}")
        changed = corrected(graph, {each.id: each for each in reply.corrections})
        try:
            CheckedGraph(changed, session.bundle.operations)
        except BundleError as problem:
            raise complaint_of(BundleError(with_ids(str(problem), changed))) from None
        return changed

    try:
        return session.asker.ask_json("specifier", "specifier/correction", prompt, _Corrections, use)
    except BadReplyError as problem:
        session.warn("specifier", f"No correction could be used. {problem}")
        return graph
