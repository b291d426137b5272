"""Takes a case that differs to its cause: shrinks it, confirms it, and files it with its like."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from modernize.engine.baselines.baseline import Baseline
from modernize.engine.harness.case_keys import shrink_with_keys
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.accounting import State
from modernize.engine.search.observations import Observation, Observer
from modernize.engine.triage.causes import Cause, Causes
from modernize.engine.triage.confirmation import Confirmer, fresh_mode
from modernize.engine.triage.crashes import line_of_crash
from modernize.engine.triage.divergences import Divergences
from modernize.engine.triage.postponing import fails_on_legacy
from modernize.engine.triage.reordering import lists_with_one_order
from modernize.engine.triage.runtime_gaps import gap_of
from modernize.engine.triage.spectrum import Spectrum, Tally
from modernize.engine.triage.symptoms import Symptom, symptoms_of
from modernize.engine.values.shrinking import OutOfTriesError
from modernize.engine.values.simplest import simplest
from modernize.engine.values.unusual import ORDINARY, Kinds
from modernize.formats.moments import timing_in
from modernize.formats.trace import Outcome
from modernize.formats.values import Value

_INVESTIGATIONS_FOR_A_CAUSE = 3
"""Many end at an earlier cause, and each costs a shrinking and fresh processes."""
_SHRINKING_EFFORT = 1200
"""In runs of a quick case: a few seconds. More gives a smaller case only for large files and long workflows."""
_EFFORT_OF_A_SLOW_CASE = 8
"""One that needs fresh processes."""
_STEPS_FOR_AN_EFFORT = 10
"""Calls in one process, of which a case may have hundreds."""
_EFFORT_OF_A_LIMIT = 40
"""One that hangs or floods until it is stopped."""
_IMPATIENT_SECONDS = 0.4
"""The time limit while a hanging case is shrunk. The result is confirmed under the real one."""


class Ruling(NamedTuple):
    """What became of a case that differed."""

    state_or_cause: State | Cause
    is_new: bool = False
    """It is the first of its cause."""


class _Inquiry:
    """A case with new symptoms, and what its failing variants show while it is shrunk."""

    def __init__(self, first: TrialResult, observation: Observation, deadline: float | None) -> None:
        self.first = first
        self.observation = observation
        self.deadline = deadline
        self.failing = Tally()
        self.failing.add(observation)
        self.divergences = Divergences()
        self.divergences.add(first.trial, first.judgement.mismatches)


class Investigator:
    """Decides what a differing case shows: an earlier cause, a new one, or nothing that fresh processes repeat."""

    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        confirmer: Confirmer,
        observer: Observer,
        spectrum: Spectrum,
        on_activity: Callable[[str], None],
        baseline: Baseline | None = None,
    ) -> None:
        self._harness = harness
        self._subject = subject
        self._confirmer = confirmer
        self._observer = observer
        self._spectrum = spectrum
        self._on_activity = on_activity
        self._baseline = baseline
        self.causes = Causes(subject.domain)
        self.tried: set[int] = set()
        """A hash of each case that was run while shrinking."""
        self.passed_over = 0
        """Differing cases that were not looked into, because enough causes had been found."""
        self.pending_regressions: list[TrialResult] = []
        """Regressions that turned up in shrinking a difference that the baseline knows. They are yet to be judged."""
        self._investigations: Counter[tuple[bool, bool]] = Counter()
        """By whether it is a regression and a crash, so that lesser differences cannot use up the share of those."""

    def _symptoms(self, result: TrialResult, *, strict_overflow: bool = False) -> list[Symptom]:
        return symptoms_of(result.trial, self._confirmer.steady_mismatches(result), strict_overflow=strict_overflow)

    def _is_regression(self, result: TrialResult) -> bool:
        return self._baseline is not None and self._baseline.is_regression(self._subject, result)

    def look_into(self, result: TrialResult, observation: Observation, deadline: float | None) -> Ruling:
        """Puts a differing case down to an earlier cause, or else shrinks and confirms it.

        If it cannot be confirmed, the mismatches of `result` are cleared.
        """
        symptoms = self._symptoms(result)
        if not symptoms:
            return Ruling("unexplained")
        observation.is_regression = is_regression = self._is_regression(result)
        observation.lists_with_one_order = lists_with_one_order(result.trial)
        crash_line = line_of_crash(result, self._confirmer.steady_mismatches(result))
        earlier = self.causes.explaining(symptoms, observation, crash_line)
        earlier = earlier or self.causes.explaining(
            self._symptoms(result, strict_overflow=True), observation, crash_line
        )
        if earlier:
            earlier.cases += 1
            earlier.failing.add(observation)
            earlier.divergences.add(result.trial, result.judgement.mismatches)
            return Ruling(earlier)
        if self._has_found_enough(is_regression, is_crash=bool(crash_line)):
            self.passed_over += 1
            return Ruling("known" if self._baseline and not is_regression else "unexplained")
        self._investigations[is_regression, bool(crash_line)] += 1
        return self._investigate(_Inquiry(result, observation, deadline), symptoms)

    def _has_found_enough(self, is_regression: bool, *, is_crash: bool) -> bool:
        kind = is_regression, is_crash
        found = [cause for cause in self.causes.found if (cause.is_regression, bool(cause.crash_line)) == kind]
        if sum(not cause.is_repeat for cause in found) >= self._subject.most_causes:
            return True
        return bool(found) and self._investigations[kind] >= _INVESTIGATIONS_FOR_A_CAUSE * self._subject.most_causes

    def _investigate(self, inquiry: _Inquiry, symptoms: list[Symptom]) -> Ruling:
        modes_before, unreproduced_before = dict(self._confirmer.modes), len(self._confirmer.unreproduced)
        cause, smallest = self._shrunk_and_confirmed(inquiry, symptoms)
        self._on_activity("searching")
        # The modes change only if reuse or a probe was shown to have made the difference.
        is_explained = bool(cause) or modes_before != self._confirmer.modes
        # Each failed confirmation left an entry. An unexplained case keeps one of them.
        entries_kept = 0 if is_explained else 1
        del self._confirmer.unreproduced[unreproduced_before + entries_kept :]
        if not cause:
            inquiry.first.judgement.mismatches = []
            return Ruling("agreed" if is_explained else "unexplained")
        was_regression = inquiry.observation.is_regression
        # The confirming run had no probes, so what the case reached is read from its warm run.
        if cause.smallest.trial is smallest.trial:
            cause.observation = self._observer.read(smallest.traces)
        else:
            cause.observation = inquiry.observation
        cause.observation.unusual = self._subject.unusual_in(cause.smallest.trial)
        cause.observation.lists_with_one_order = lists_with_one_order(cause.smallest.trial)
        cause.observation.is_regression = was_regression and self._is_regression(cause.smallest)
        cause.failing, cause.divergences = inquiry.failing, inquiry.divergences
        cause.boundaries = self._spectrum.boundaries_of(cause.failing, cause.observation)
        filed = self.causes.add(cause)
        trial, mismatches = cause.smallest.trial, cause.smallest.judgement.mismatches
        self._confirmer.looking_past.add(trial, mismatches, is_simplest=trial.value == simplest(self._subject.domain))
        return Ruling(filed, is_new=filed is cause)

    def _shrunk_and_confirmed(self, inquiry: _Inquiry, symptoms: list[Symptom]) -> tuple[Cause | None, TrialResult]:
        first, cause = inquiry.first, None
        # Shrinking is only as good as the runs that guide it, so a side whose warm runs may mislead is confirmed first.
        if not self._confirmer.are_cases_isolated:
            cause = self._confirmed(first)
            if not cause and not self._confirmer.are_cases_isolated:
                return None, first
        self._on_activity("shrinking")
        telling = self.causes.novel(symptoms, inquiry.observation) or symptoms
        smallest = self._shrunk(inquiry, telling[0])
        self._on_activity("confirming")
        if smallest is not first:
            cause = self._unless_legacy_varies(self._confirmed(smallest), first) or cause
        if not cause and self._symptoms(first):
            cause = self._confirmed(first)
        return cause, smallest

    def _confirmed(self, seen: TrialResult) -> Cause | None:
        if not (confirmed := self._confirmer.confirm(seen)):
            return None
        fresh, is_intermittent = confirmed
        fresh.judgement.narrow_to(self._confirmer.steady_mismatches(fresh))
        return Cause(fresh, self._symptoms(fresh), is_intermittent)

    def _unless_legacy_varies(self, cause: Cause | None, first: TrialResult) -> Cause | None:
        """A port is not blamed for varying at a place where the legacy side varies on the case before shrinking.

        Shrinking a difference that comes by chance ends where the chance is slight, and repeats may then miss it.
        """
        if not cause or not cause.is_intermittent:
            return cause
        [fresh] = self._harness.repeat(first.trial, "legacy", fresh_mode(first, "legacy"), 1)
        self._confirmer.check_legacy(first, fresh)
        smallest = cause.smallest
        smallest.judgement.mismatches = self._confirmer.steady_mismatches(smallest)
        if not smallest.judgement.mismatches:
            return None
        return Cause(smallest, self._symptoms(smallest), is_intermittent=True)

    def _shrunk(self, inquiry: _Inquiry, symptom: Symptom) -> TrialResult:
        """The smallest case found that still shows the symptom."""
        subject, result, is_regression = self._subject, inquiry.first, inquiry.observation.is_regression
        if result.trial.recorded or not subject.domain.holds(result.trial.value):
            return result
        if self._baseline and self._baseline.lists(result.trial) and not is_regression:
            return result
        modes = dict(self._confirmer.modes)
        for side, traces in result.traces.items():
            if any(trace.outcome is Outcome.TIMED_OUT for trace in traces) and not self._confirmer.is_slow:
                modes[side] = modes[side]._replace(seconds=_IMPATIENT_SECONDS)
        smallest, effort = result, 0

        def still_shows(value: Value, may_gain: Kinds = ORDINARY) -> bool:
            nonlocal smallest, effort
            if effort > _SHRINKING_EFFORT or (inquiry.deadline and time.monotonic() > inquiry.deadline):
                raise OutOfTriesError
            trial = subject.trial(value)
            if (
                not subject.admits(value)
                or not subject.unusual_in(trial) <= subject.unusual_in(smallest.trial) | may_gain
            ):
                return False
            if _ends_before_the_difference(trial, smallest):
                return False
            tried = self._harness.run(trial, modes)
            self.tried.add(hash(repr(value)))
            effort += _EFFORT_OF_A_SLOW_CASE if self._confirmer.is_slow else 1
            if tried.trial.runs_apart:
                effort += len(tried.trial.steps) // _STEPS_FOR_AN_EFFORT
            if any(outcome.is_limit for outcome in tried.outcomes()):
                effort += _EFFORT_OF_A_LIMIT
            if not tried.judgement.mismatches:
                self._spectrum.passing.add(self._observer.read(tried.traces))
            if not (symptoms := self._symptoms(tried)) or gap_of(tried, self._harness.running):
                return False
            if self._is_regression(tried) != is_regression:
                if not is_regression:
                    self.pending_regressions.append(tried)
                return False
            if symptom not in symptoms or (fails_on_legacy(tried) and not fails_on_legacy(smallest)):
                return False
            smallest = tried
            inquiry.divergences.add(tried.trial, tried.judgement.mismatches, is_shrunk=True)
            inquiry.failing.add(self._observer.read(tried.traces))
            return True

        def take_a_shortcut() -> None:
            mismatches = self._confirmer.steady_mismatches(smallest) or smallest.judgement.mismatches
            with contextlib.suppress(OutOfTriesError):
                any(map(still_shows, subject.shortcuts(smallest.trial, mismatches[0].step)))

        take_a_shortcut()
        shrink_with_keys(subject, smallest.trial.value, still_shows)
        take_a_shortcut()
        # A zone may do no more than bring about a day or an hour, which then comes in every zone.
        timing = timing_in(subject.varied)
        if timing and (moved := timing.with_clock_for_zone(smallest.trial.value)):
            with contextlib.suppress(OutOfTriesError):
                if still_shows(moved, frozenset(["clock"])):
                    shrink_with_keys(subject, moved, still_shows)
        return smallest


def _ends_before_the_difference(trial: Trial, known: TrialResult) -> bool:
    """Whether its calls are the first of the known case, and agreed there. Files are compared only after the last."""
    first = known.judgement.mismatches[0]
    if not trial.has_leftovers or len(trial.steps) > first.step or first.path[:1] == ("files",):
        return False
    pairs = zip(trial.steps, known.trial.steps, strict=False)
    return all(replace(step, process=other.process) == other for step, other in pairs)
