"""Puts what a run has learned of the graph into the report's words."""

import json
import os.path
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from modernize.engine.spec.ledger import Counterexample, Ledger, Stored
from modernize.engine.triage.clipping import clipped
from modernize.formats.bundle import Bundle
from modernize.formats.errors import suggest
from modernize.formats.graph_checks import Claim
from modernize.formats.report import Notice
from modernize.formats.rule_results import (
    BrokenRule,
    EdgeResult,
    GraphResult,
    NodeResult,
    Preservation,
    RuleResult,
    RuleStatus,
    status_of,
)

_LONGEST_OBSERVED = 2000
"""Characters of an output that is stored with a broken rule. Each of many rules may read the same large file."""
_LONGEST_IN_A_SENTENCE = 80
"""Characters of a value in a message, which has to stay readable with several of them."""
_MOST_WARNINGS = 10
"""Of each kind. One mistake in a graph can repeat in each of its rules."""


def _status(ledger: Ledger, claim: Claim) -> RuleStatus:
    if ledger.standings[claim].refutation:
        return "refuted"
    if ledger.is_broken(claim):
        return "broken"
    return "preserved" if ledger.is_exercised(claim) else "unexercised"


def _result(ledger: Ledger, claim: Claim) -> RuleResult:
    standing, status = ledger.standings[claim], _status(ledger, claim)
    exhibit = standing.refutation or (standing.breach if status == "broken" else None)
    observed = exhibit.observed if exhibit else {}
    return RuleResult(
        id=claim.id,
        status=status,
        text=claim.text,
        category=claim.category,
        file=claim.source and claim.source.file,
        lines=claim.source and claim.source.lines,
        when=claim.when,
        then=claim.then,
        case=exhibit.case if exhibit else standing.example,
        cases=standing.cases,
        observed={path: clipped(value, _LONGEST_OBSERVED) for path, value in observed.items()},
    )


def rule_results(ledger: Ledger) -> list[RuleResult]:
    return [_result(ledger, claim) for claim in ledger.graph.claims if claim.kind == "rule"]


def _score(rules: Iterable[RuleResult]) -> float | None:
    standing = [rule.status for rule in rules if rule.status != "refuted"]
    return standing.count("preserved") / len(standing) if standing else None


def graph_result(ledger: Ledger, rules: Sequence[RuleResult]) -> GraphResult:
    graph, failures = ledger.graph, ledger.node_failures.copy()
    for (_, sites), count in ledger.quiet_breaches.items():
        failures.update(dict.fromkeys((each.node for each in sites if ledger.is_broken(each.claim)), count))
    return GraphResult(
        nodes=[
            NodeResult(
                id=name,
                operation=node.operation,
                status=status_of(ledger.reached["node", name], failures[name]),
                cases=ledger.reached["node", name],
                rules=node.keys.rules,
            )
            for name, node in graph.nodes.items()
        ],
        edges=[
            EdgeResult(source=edge.source, target=edge.target, label=edge.label, cases=ledger.reached["edge", number])
            for number, edge in enumerate(graph.keys.edges)
        ],
        preservation=Preservation(
            overall=_score(rules),
            explicit=_score(rule for rule in rules if rule.category == "explicit"),
            implicit=_score(rule for rule in rules if rule.category == "implicit"),
        ),
        contracts=[_result(ledger, claim) for claim in graph.claims if claim.kind != "rule"],
        paths=len(ledger.routes.paths),
        paths_followed=sum(bool(ledger.reached["path", number]) for number in range(len(ledger.routes.paths))),
    )


def brief(stored: object, most: int = _LONGEST_IN_A_SENTENCE) -> str:
    text = json.dumps(stored, ensure_ascii=False)
    return text if len(text) <= most else text[:most] + "..."


def _listed(observed: Stored) -> str:
    return ", ".join(f"{path} = {brief(value)}" for path, value in observed.items())


def broken_rule(claim: Claim, exhibit: Counterexample) -> BrokenRule:
    where = f"Where `{claim.when}`, make" if claim.when else "Make"
    sentences = [f"{where} `{claim.then}` hold." if claim.then else f"{where} the port do as the legacy code does."]
    if exhibit.observed:
        legacy = f", and the legacy side {_listed(exhibit.on_legacy)}" if exhibit.on_legacy else ""
        sentences.append(f"The port gave {_listed(exhibit.observed)}{legacy}.")
    if claim.source:
        first, last = claim.source.lines
        lines = f"{first}-{last}" if last > first else first
        sentences.append(f"See {claim.source.file}:{lines}.")
    return BrokenRule(id=claim.id, text=claim.text or claim.then or "", change=" ".join(sentences))


def graph_warnings(ledger: Ledger, bundle: Bundle) -> list[Notice]:
    kinds = (_of_values(ledger), _of_repeats(ledger), _of_sources(ledger, bundle))
    return [notice for notices in kinds for notice in islice(notices, _MOST_WARNINGS)]


def _of_values(ledger: Ledger) -> Iterator[Notice]:
    for claim in ledger.graph.claims:
        standing = ledger.standings[claim]
        if not standing.first_valueless or standing.refutation or standing.breach:
            continue
        # An invariant speaks only of the steps that have its fields, and a `when` need not apply to every case.
        if not standing.cases or (standing.valueless and claim.kind in ("rule", "post", "error")):
            how_often = f"in {standing.valueless} steps to which it applied" if standing.cases else "in any case"
            message = f"{claim.id} could not be checked {how_often}: {standing.first_valueless.problem}"
            yield Notice(name="rule-without-value", message=message, case=standing.first_valueless.case)


def _of_repeats(ledger: Ledger) -> Iterator[Notice]:
    for claim in ledger.graph.claims:
        standing = ledger.standings[claim]
        if (cases := standing.unconfirmed.get("legacy")) and not (standing.refutation or standing.breach):
            message = f"The legacy side broke {claim.id} once, and not when the case was run again."
            yield Notice(name="not-reproduced", message=f"{message} It is not held against the port.", case=cases[0])


def _of_sources(ledger: Ledger, bundle: Bundle) -> Iterator[Notice]:
    root = bundle.roots.get("legacy")
    for file in dict.fromkeys(claim.source.file for claim in ledger.graph.claims if claim.source):
        if root and bundle.sides["legacy"].runtime != "none" and not os.path.isfile(root / file):
            mend = suggest(file, sorted(str(path.relative_to(root)) for path in root.rglob("*.*")))
            yield Notice(name="no-such-source", message=f"{ledger.graph.place}: there is no {file} in {root}. {mend}")
