"""Shrinks a case on which a claim did not hold, and repeats it in fresh processes."""

import time
from collections.abc import Callable

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import NOT_RUN, RunModes, TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.spec.assessing import Assessor, Breach, CaseAssessment
from modernize.engine.triage.confirmation import Confirmer, fresh_mode
from modernize.engine.values.shrinking import OutOfTriesError, shrink
from modernize.formats.manifest import SIDES
from modernize.formats.values import Value
from modernize.oracles.mismatch import Judgement

_EFFORT_FOR_A_CLAIM, _EFFORT_FOR_ALL = 500, 5000
"""For shrinking, in warm runs. A graph with more false claims than this pays for gets the rest as they were found."""
_EFFORT_OF_A_SLOW_CASE, _EFFORT_OF_A_LIMIT = 8, 250
"""What those count as. Effort stands in for time, which would make the result depend on the machine."""
_FRESH_TRIES = 2
"""Of the case as it was found, if the shrunk one does not show the breach. One may miss a breach that is by chance."""


class Examiner:
    """Turns a breach that a search saw into one that is small and confirmed."""

    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        assessor: Assessor,
        confirmer: Confirmer,
        on_activity: Callable[[str], None],
    ) -> None:
        self._harness = harness
        self._subject = subject
        self._assessor = assessor
        self._confirmer = confirmer
        self._on_activity = on_activity
        self._effort = 0

    def _run(self, trial: Trial, breach: Breach, modes: RunModes) -> TrialResult:
        if breach.side == "modern":
            return self._harness.run(trial, modes)
        [run] = self._harness.repeat(trial, "legacy", modes["legacy"], 1)
        return TrialResult(trial, modes, {"legacy": run, "modern": [NOT_RUN] * len(run)}, Judgement())

    def _assess(self, trial: Trial, breach: Breach, modes: RunModes) -> CaseAssessment | None:
        assessor, result = self._assessor, self._run(trial, breach, modes)
        self._effort += _EFFORT_OF_A_SLOW_CASE if self._confirmer.is_slow else 1
        if any(outcome.is_limit for outcome in result.outcomes()):
            self._effort += _EFFORT_OF_A_LIMIT
        if breach.second:
            pair = assessor.second_case(breach.check, result)
            return pair and assessor.relation(breach.check, result, self._run(pair[0], breach, modes), pair[1])
        assessment = assessor.first_look(result)
        assessor.look_at_the_port(result, assessment, self._confirmer.steady_mismatches(result))
        return assessment

    def shrunk(self, breach: Breach, deadline: float | None) -> Breach:
        subject, trial = self._subject, breach.result.trial
        if trial.recorded or not subject.domain.holds(trial.value):
            return breach
        smallest, limit = breach, min(self._effort + _EFFORT_FOR_A_CLAIM, _EFFORT_FOR_ALL)

        def still_fails(value: Value) -> bool:
            nonlocal smallest
            if self._effort >= limit or (deadline and time.monotonic() > deadline):
                raise OutOfTriesError
            tried = self._assess(subject.trial(value), breach, self._confirmer.modes) if subject.admits(value) else None
            again = tried and tried.breaches.get((breach.check.claim, breach.side))
            if again and again.is_difference == breach.is_difference:
                smallest = again
            return smallest is again

        self._on_activity("shrinking")
        shrink(subject.domain, trial.value, still_fails)
        self._on_activity("searching")
        return smallest

    def confirmed(self, breach: Breach, deadline: float | None) -> list[Breach]:
        """The breach on a small case in fresh processes, then the others of that side there. Empty if it is gone."""
        if breach.side == "legacy" and breach.result.trial.recorded:
            return [breach]
        for seen in (self.shrunk(breach, deadline), *[breach] * _FRESH_TRIES):
            fresh = self._assess(seen.result.trial, breach, {side: fresh_mode(seen.result, side) for side in SIDES})
            if fresh and (same := fresh.breaches.get((breach.check.claim, breach.side))):
                others = (each for each in fresh.breaches.values() if each.side == same.side and each is not same)
                return [same, *others]
        return []
