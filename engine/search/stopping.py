"""When the search of one operation or workflow ends."""

import time

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.judging import has_parted
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.budget import FEWEST_CASES, RESUMED_STEPS, Budget, default_cases
from modernize.engine.triage.triage import Triage
from modernize.formats.manifest import SIDES
from modernize.formats.report import StopReason
from modernize.formats.trace import Outcome

QUIET_CASES = 3_000
"""The default search ends once this many in a row have reached nothing new, and as many as came before them.

Fewer would end small programs sooner, and miss faults that need two known boundaries in one case.
"""
_QUIET_CASES_FOR_A_FEATURE = 8
"""A program with many features has many more pairs of them, so it gets a longer quiet spell than `QUIET_CASES`."""
_COST_OF = {Outcome.TIMED_OUT: 30, Outcome.OUT_OF_MEMORY: 10, Outcome.FLOODED: 3}
"""Roughly in step with how long a case takes to pass each limit."""
_PATIENCE = 240
"""Cases that pass a limit are slow, so the search ends once their costs add up to this: eight time-outs."""
_MOST_FALSE_STARTS = 200
"""Cases without one that the legacy side gets through. Enough for a program that needs a rare input to start."""


class StopRule:
    """Says how many cases a search may run, and why it should end before that."""

    def __init__(self, harness: Harness, subject: Subject, budget: Budget, triage: Triage) -> None:
        self._budget = budget
        self._triage = triage
        self._default_cases = [default_cases(harness, subject, cold_sides) for cold_sides in range(len(SIDES) + 1)]
        self._can_resume = harness.can_resume(subject)
        self._surcharge = 0.0
        """In cases: what those cost on top that had to run steps again, where the budget counts on checkpoints."""
        self._cost_of_limits = 0
        self.last_novelty = 0
        """The number of the latest case that reached something new."""

    @property
    def default_cases(self) -> int:
        """The default budget, while both sides stay warm."""
        return self._default_cases[0]

    def most_cases(self, *, is_exhaustive: bool) -> int | None:
        """None where only the clock, or the end of the domain, ends the search."""
        if not self._budget.is_default:
            return self._budget.cases
        cold_sides = len(self._triage.confirmer.slowed)
        if is_exhaustive and not cold_sides:
            return None
        return max(self._default_cases[cold_sides] - int(self._surcharge), FEWEST_CASES)

    def charge_steps(self, result: TrialResult) -> None:
        """No checkpoint is kept past a difference, and a case with a new one runs from its start too."""
        if self._can_resume and (has_parted(result.trial, result.judgement.mismatches) or not result.is_resumed):
            self._surcharge += max(len(result.trial.steps) / RESUMED_STEPS - 1, 0)

    def charge(self, result: TrialResult) -> None:
        """For a case that passed a limit."""
        self._cost_of_limits += max(_COST_OF.get(outcome, 0) for outcome in result.outcomes())

    def reason(self, searched: int, *, is_exhaustive: bool) -> StopReason | None:
        """None while the search should go on."""
        budget, has_legacy_finished = self._budget, self._triage.account.has_legacy_finished
        limit = self.most_cases(is_exhaustive=is_exhaustive)
        if limit is not None and searched >= limit:
            return "budget"
        features = len(self._triage.spectrum.first)
        quiet = max(QUIET_CASES, self.last_novelty, _QUIET_CASES_FOR_A_FEATURE * features)
        is_quiet = searched - self.last_novelty >= quiet
        if is_quiet and budget.is_default and not is_exhaustive:
            return "saturated"
        if budget.deadline and time.monotonic() > budget.deadline:
            return "time"
        if not has_legacy_finished and searched >= _MOST_FALSE_STARTS:
            return "limits"
        if self._cost_of_limits < _PATIENCE:
            return None
        # One who asks for a number of cases gets them, unless there is already an answer.
        if not budget.cases or self._triage.has_found_fault or not has_legacy_finished:
            return "limits"
        return None
