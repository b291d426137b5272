"""Counts, for one operation or workflow, the claims, nodes, edges and paths that its cases exercise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.observations import Feature, Observation
from modernize.engine.spec.assessing import CaseAssessment, ends_the_step, touches
from modernize.engine.spec.ledger import BreachSite, Counterexample, Ledger
from modernize.formats.graph_checks import Claim, ClaimCheck
from modernize.formats.trace import CHANNELS
from modernize.oracles.mismatch import Mismatch

_EXAMPLES_WEIGHED = 12
"""Of a claim's first cases, the shortest is the one that is shown."""


@dataclass(frozen=True)
class Exercised:
    """What one case exercised of the graph: its claims, each step's nodes, and those as features for the search."""

    claims: set[Claim]
    visits: tuple[frozenset[str], ...]
    features: list[Feature]


def _output_path(name: str) -> list[str | None] | None:
    keys = re.findall(r"""(?<=\[["'])[^"']+|[^.\[\]"'\s]+""", name.removeprefix("trace."))
    return [None if key == "*" or key.isdigit() else key for key in keys] if keys and keys[0] in CHANNELS else None


class LedgerWriter:
    """Adds each case of one search to the `Ledger`."""

    def __init__(self, subject: Subject, ledger: Ledger) -> None:
        self._subject = subject
        self._ledger = ledger
        nodes = [node for each in subject.operations for node in ledger.graph.contracts[each.name].nodes]
        self._node_of: dict[ClaimCheck, str] = {check: node.keys.id for node in nodes for check in node.checks}
        self._outputs = {node.keys.id: list(filter(None, map(_output_path, node.keys.outputs))) for node in nodes}
        self._needed = frozenset().union(*(each.needed for each in ledger.footprints.values()))

    def reach(self, assessment: CaseAssessment, observation: Observation) -> Exercised:
        footprints, features = self._ledger.footprints, observation.features

        def has_run(key: Claim | str) -> bool:
            return key in footprints and not footprints[key].signs.isdisjoint(features)

        exercised = [check for step in assessment.steps for check in (*step.held, *step.failed)]
        # Without `then`, only a legacy trace can say whether the port did right.
        claims = {
            check.claim
            for check in exercised
            if check.then or (assessment.side == "legacy" and (check.when or has_run(check.claim)))
        }
        visits = tuple(
            frozenset(name for node in step.applied if (name := node.keys.id) not in footprints or has_run(name))
            for step in assessment.steps
        )
        erring = frozenset(self._node_of[check] for check in exercised if check.claim.kind == "error")
        nodes = (("node", name) for name in frozenset().union(*visits))
        return Exercised(claims, visits, [*nodes, *self._ledger.routes.followed(visits, erring)])

    def count(
        self, result: TrialResult, assessment: CaseAssessment, reach: Exercised, observation: Observation
    ) -> None:
        ledger, stored = self._ledger, None
        ledger.reached.update([*reach.features, *(self._needed & observation.features)])
        for claim in reach.claims:
            standing = ledger.standings[claim]
            standing.cases += 1
            if standing.cases <= _EXAMPLES_WEIGHED:
                stored = stored or self._subject.stored(result.trial)
                standing.example = min(standing.example or stored, stored, key=lambda case: len(repr(case)))
        for claim, problem in assessment.evasions.items():
            standing = ledger.standings[claim]
            standing.evasion = standing.evasion or Counterexample(
                self._subject.stored(result.trial), {}, problem=problem
            )
        for step in assessment.steps:
            for check, problem in (*step.valueless.items(), *step.undecided.items()):
                standing = ledger.standings[check.claim]
                standing.valueless += check in step.valueless
                if not standing.first_valueless:
                    standing.first_valueless = Counterexample(self._subject.stored(result.trial), {}, problem=problem)

    def count_failures(self, assessment: CaseAssessment, reach: Exercised, mismatches: Sequence[Mismatch]) -> None:
        ledger = self._ledger
        sites = frozenset(
            BreachSite(
                each.check.claim, each.result.trial.steps[each.step].operation, self._node_of.get(each.check, "")
            )
            for each in assessment.breaches.values()
            if each.side == "modern"
        )
        if not mismatches:
            if sites:
                ledger.quiet_breaches[self._subject.name, sites] += 1
            return
        for claim in reach.claims:
            ledger.standings[claim].differing += 1
        applied = reach.visits[mismatches[0].step]
        writers = {
            name for name in applied for path in self._outputs[name] if any(touches(path, each) for each in mismatches)
        }
        # A difference that no node owns up to may be the doing of any.
        failing = applied if not writers or any(map(ends_the_step, mismatches)) else writers
        ledger.node_failures.update({*failing, *(each.node for each in sites if each.node in applied)})
