"""The claims that a run did not hold against the port, and why."""

from collections import defaultdict
from collections.abc import Iterator

from modernize.engine.harness.harness import Harness
from modernize.engine.spec.assessing import reads_what_is_ignored
from modernize.engine.spec.ledger import Ledger
from modernize.formats.graph_checks import CheckedNode, Claim, ClaimCheck
from modernize.formats.report import Notice

_MOST_NAMED = 8
"""Ids in one message. A node whose `pre` never holds can leave hundreds of claims unchecked."""


def unchecked_claims(ledger: Ledger, harness: Harness) -> tuple[list[Notice], list[Notice]]:
    """The problems and the warnings of a search that ran to its end.

    An unchecked claim is a problem where nothing else judges the port: with no legacy code, or on an ignored value.
    """
    causes: dict[Claim, str] = {}
    only_judges: set[Claim] = set()
    for operation in harness.selection.operations:
        contract = ledger.graph.contracts[operation.name]
        node_of = {check: node for node in contract.nodes for check in node.checks}
        for check in contract.checks():
            if not check.then or ledger.standings[check.claim].refutation:
                continue
            if "legacy" not in harness.running or (
                "modern" in harness.running and reads_what_is_ignored(check, operation.ignore)
            ):
                only_judges.add(check.claim)
            if not ledger.standings[check.claim].cases:
                causes.setdefault(check.claim, _cause(ledger, check, node_of.get(check)))
    problems = list(_notices({claim: cause for claim, cause in causes.items() if claim in only_judges}, is_grave=True))
    others = {claim: cause for claim, cause in causes.items() if claim not in only_judges}
    return [*problems, *_evaded(ledger), *_broken_once(ledger)], list(_notices(others, is_grave=False))


def _cause(ledger: Ledger, check: ClaimCheck, node: CheckedNode | None) -> str:
    valueless = ledger.standings[check.claim].first_valueless
    if node and node.pre and not ledger.reached["node", node.keys.id]:
        if valueless:
            return f"the `pre` of the node {node.keys.id} has no value: {valueless.problem.rstrip('.')}"
        return f"the `pre` of the node {node.keys.id} held in no case"
    if valueless:
        return "a predicate has no value"
    if check.claim.kind == "relation":
        return "no case had a second one within the inputs"
    if node and node.pre:
        return f"no case met both the `when` and the `pre` of the node {node.keys.id}"
    return "no case met the `when`"


def _named(claims: list[Claim]) -> str:
    names = ", ".join(claim.id for claim in claims[:_MOST_NAMED])
    return f"{names} and {len(claims) - _MOST_NAMED} more" if claims[_MOST_NAMED:] else names


def _notices(causes: dict[Claim, str], *, is_grave: bool) -> Iterator[Notice]:
    by_cause: defaultdict[str, list[Claim]] = defaultdict(list)
    for claim, cause in causes.items():
        by_cause[cause].append(claim)
    for cause, claims in by_cause.items():
        message = f"{_named(claims)} went unchecked, since {cause}."
        if is_grave:
            message += " Nothing else judges the port there. Correct the graph, widen the inputs, or save a case."
        yield Notice(name="unchecked-claim" if is_grave else "unexercised-claim", message=message)


def _evaded(ledger: Ledger) -> Iterator[Notice]:
    standings = ledger.standings
    claims = [claim for claim in ledger.binding(ledger.graph.claims) if standings[claim].evasion]
    if claims := [claim for claim in claims if not standings[claim].breach]:
        evasion = standings[claims[0]].evasion
        assert evasion
        message = (
            f"What the port gave switched off {_named(claims)}: {evasion.problem}. "
            "Mend the port, or state the condition in terms of the inputs."
        )
        yield Notice(name="claim-switched-off", message=message, case=evasion.case)


def _broken_once(ledger: Ledger) -> Iterator[Notice]:
    standings = ledger.standings
    claims = [claim for claim in ledger.binding(ledger.graph.claims) if "modern" in standings[claim].unconfirmed]
    if claims := [claim for claim in claims if not standings[claim].breach]:
        message = (
            f"The port broke {_named(claims)} once, and not when the case was run again. "
            "Look for chance, or for state that outlives a call."
        )
        yield Notice(name="not-reproduced", message=message, case=standings[claims[0]].unconfirmed["modern"][0])
