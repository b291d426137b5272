"""Whether a workflow's cases go on from checkpoints, and the checks that this changes nothing."""

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject

_CASES_FOR_A_CHECK = 200
"""One in so many is also run from its start. That costs a fortieth of the search."""
_REPEATS = 2
"""What a checkpoint lacks is lacking every time. A port that varies by chance seldom does so twice more alike."""


class Resuming:
    """Gives checkpoints up once a case goes otherwise from one than from its start.

    They hold neither the times of files nor anything outside the folders.
    """

    def __init__(self, harness: Harness, subject: Subject) -> None:
        self._harness = harness
        self.is_on = harness.can_resume(subject)

    def checked(self, result: TrialResult, number: int, *, is_new_difference: bool) -> TrialResult:
        """The case as it runs from its start, if that is not how it ran and checkpoints are to blame."""
        is_due = is_new_difference or not self.is_on or not number % _CASES_FOR_A_CHECK
        if not result.is_resumed or not is_due or any(outcome.is_limit for outcome in result.outcomes()):
            return result
        whole = self._harness.run(result.trial, result.modes)
        if not self.is_on:
            return whole
        if self._are_alike(result, whole):
            return result
        for _ in range(_REPEATS):
            resumed, again = (run(result.trial, result.modes) for run in (self._harness.resume, self._harness.run))
            if not (self._are_alike(resumed, result) and self._are_alike(again, whole)):
                return result
        self.is_on = False
        return whole

    def _are_alike(self, one: TrialResult, other: TrialResult) -> bool:
        sides = self._harness.running
        return not any(self._harness.variation(one.trial, one.traces[side], other.traces[side]) for side in sides)
