"""The verdict of a run. A pass needs evidence for every case and every operation, so a gap is never in its favour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from modernize.formats.report import CaseCounts, Verdict

GateStatus: TypeAlias = Literal["met", "missed", "unmeasured", "not-asked"]
"""`unmeasured`: the manifest sets a gate, and coverage is unknown. `not-asked`: it sets none, or 0."""


@dataclass(frozen=True)
class OperationSummary:
    """What the verdict needs to know of one operation or workflow."""

    counts: CaseCounts
    did_real_work: bool
    """The legacy side got through a case without failing."""
    gate: GateStatus


@dataclass(frozen=True)
class RunSummary:
    """All that the verdict depends on."""

    cases: int
    """How many ran. It is counted apart from `counts`, so that a case which got no state shows."""
    counts: CaseCounts
    operations: Sequence[OperationSummary]
    new_findings: int
    problems: int
    """Other reasons for doubt, such as an interruption or an unsteady legacy side."""


def _is_settled(counts: CaseCounts) -> bool:
    """Whether there were cases, and each is in a state that a pass allows. A state added later is not."""
    compared = counts.agreed + counts.accepted + counts.known
    return compared > 0 and compared + counts.shrinking == counts.total


def _has_earned_a_pass(operation: OperationSummary) -> bool:
    return _is_settled(operation.counts) and operation.did_real_work and operation.gate in ("met", "not-asked")


def decide(summary: RunSummary) -> Verdict:
    if summary.new_findings:
        return "fail"
    is_earned = (
        not summary.problems
        and summary.counts.total == summary.cases
        and _is_settled(summary.counts)
        and len(summary.operations) > 0
        and all(map(_has_earned_a_pass, summary.operations))
    )
    return "pass" if is_earned else "inconclusive"
