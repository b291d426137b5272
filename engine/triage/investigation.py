"""Takes a case that differs to its cause: shrinks it, confirms it, and files it with its like."""

import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from modernize.engine.baselines.baseline import Baseline
from modernize.engine.conclusion.accounting import State
from modernize.engine.harness.sides import Harness, Result
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.observations import Observation, Observer
from modernize.engine.triage.causes import Cause, Causes
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.sandbox_gaps import gap_in
from modernize.engine.triage.spectrum import Spectrum, Tally
from modernize.engine.triage.symptoms import Symptom, symptoms_of
from modernize.engine.triage.witnesses import Witnesses
from modernize.engine.values.shrinking import OutOfTriesError, shrink
from modernize.formats.trace import Outcome
from modernize.formats.values import Value

MOST_CAUSES = 10
"""For one operation. A port with more is better mended and run again."""

_MOST_INVESTIGATIONS = 30
_SHRINKING_EFFORT = 1200
_EFFORT_OF_A_SLOW_CASE = 8
_EFFORT_OF_A_LIMIT = 40
_IMPATIENT_SECONDS = 0.4
"""The time limit while a hanging case is shrunk. The result is confirmed under the real one."""


class Ruling(NamedTuple):
    """What became of a case that differed."""

    ending: State | Cause
    is_new: bool = False
    """It is the first of its cause."""


class Investigator:
    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        confirmer: Confirmer,
        reader: Observer,
        spectrum: Spectrum,
        on_activity: Callable[[str], None],
        baseline: Baseline | None = None,
    ) -> None:
        self._harness = harness
        self._subject = subject
        self._confirmer = confirmer
        self._reader = reader
        self._spectrum = spectrum
        self._on_activity = on_activity
        self._baseline = baseline
        self.causes = Causes(subject.domain)
        self.tried: set[int] = set()
        """The cases that were run while shrinking."""
        self.passed_over = 0
        self.strays: list[Result] = []
        """Regressions that turned up while a known cause was shrunk. They are still to be judged."""
        self._investigations: Counter[bool] = Counter()
        """Of regressions and of the rest, so that known causes cannot use up the share of new ones."""

    def _symptoms(self, result: Result, *, doubting: bool = False) -> list[Symptom]:
        return symptoms_of(result.trial, self._confirmer.steady_mismatches(result), doubting=doubting)

    def _is_regression(self, result: Result) -> bool:
        return self._baseline is not None and self._baseline.is_regression(self._subject, result)

    def look_into(self, result: Result, observation: Observation, deadline: float | None) -> Ruling:
        """A case that does not survive confirmation loses its mismatches."""
        symptoms = self._symptoms(result)
        if not symptoms:
            return Ruling("unexplained")
        observation.is_regression = is_regression = self._is_regression(result)
        known = self.causes.explaining(symptoms, observation)
        if known := known or self.causes.explaining(self._symptoms(result, doubting=True), observation):
            known.cases += 1
            known.failing.add(observation)
            known.witnesses.add(result.trial, result.judgement.mismatches)
            return Ruling(known)
        found = [cause for cause in self.causes.found if cause.is_regression == is_regression]
        has_enough = sum(not cause.is_repeat for cause in found) >= MOST_CAUSES
        if found and (has_enough or self._investigations[is_regression] >= _MOST_INVESTIGATIONS):
            self.passed_over += 1
            return Ruling("known" if self._baseline and not is_regression else "unexplained")
        modes, unreproduced = dict(self._confirmer.modes), len(self._confirmer.unreproduced)
        self._investigations[is_regression] += 1
        failing, witnesses, smallest = Tally(), Witnesses(), result
        failing.add(observation)
        witnesses.add(result.trial, result.judgement.mismatches)
        # Shrinking is only as good as the runs that guide it, so a side whose warm runs may mislead is confirmed first.
        cause = None if self._confirmer.is_trusted else self._confirmed(result)
        if cause or self._confirmer.is_trusted:
            self._on_activity("shrinking")
            kept = (self.causes.novel(symptoms, observation) or symptoms)[0]
            smallest = self._shrunk(result, kept, is_regression, failing, witnesses, deadline)
            self._on_activity("confirming")
            if smallest is not result:
                cause = self._confirmed(smallest) or cause
            if not cause and self._symptoms(result):
                cause = self._confirmed(result)
        self._on_activity("searching")
        # Where a side lost its warmth or its probes, those were shown to be why fresh processes agree.
        is_explained = bool(cause) or modes != self._confirmer.modes
        del self._confirmer.unreproduced[unreproduced + (not is_explained) :]
        if not cause:
            result.judgement.mismatches = []
            return Ruling("agreed" if is_explained else "unexplained")
        cause.observation = (
            self._reader.read(smallest.traces) if cause.smallest.trial is smallest.trial else observation
        )
        cause.observation.is_regression = is_regression and self._is_regression(cause.smallest)
        cause.failing, cause.boundaries = failing, self._spectrum.boundaries_of(failing, cause.observation)
        cause.witnesses = witnesses
        filed = self.causes.add(cause)
        return Ruling(filed, is_new=filed is cause)

    def _confirmed(self, seen: Result) -> Cause | None:
        if not (confirmed := self._confirmer.confirm(seen)):
            return None
        fresh, is_intermittent = confirmed
        fresh.judgement.mismatches = self._confirmer.steady_mismatches(fresh)
        return Cause(fresh, self._symptoms(fresh), is_intermittent)

    def _shrunk(
        self,
        result: Result,
        kept: Symptom,
        is_regression: bool,
        failing: Tally,
        witnesses: Witnesses,
        deadline: float | None,
    ) -> Result:
        """The smallest case found that still shows the symptom."""
        subject = self._subject
        if result.trial.recorded or not subject.domain.holds(result.trial.value):
            return result
        if self._baseline and self._baseline.lists(result.trial) and not is_regression:
            return result
        modes = dict(self._confirmer.modes)
        for side, traces in result.traces.items():
            if any(trace.outcome is Outcome.TIMED_OUT for trace in traces) and not self._confirmer.is_slow:
                modes[side] = modes[side]._replace(seconds=_IMPATIENT_SECONDS)
        smallest, effort = result, 0

        def still_shows(value: Value) -> bool:
            nonlocal smallest, effort
            if effort > _SHRINKING_EFFORT or (deadline and time.monotonic() > deadline):
                raise OutOfTriesError
            if not subject.admits(value):
                return False
            tried = self._harness.run(subject.trial(value), modes)
            self.tried.add(hash(repr(value)))
            effort += _EFFORT_OF_A_SLOW_CASE if self._confirmer.is_slow else 1
            effort += _EFFORT_OF_A_LIMIT * any(outcome.is_limit for outcome in tried.outcomes())
            if not (symptoms := self._symptoms(tried)) or gap_in(tried.trial, tried.traces["legacy"]):
                shows = False
            elif self._is_regression(tried) == is_regression:
                shows = kept in symptoms
            else:
                shows = False
                self.strays += [] if is_regression else [tried]
            if shows:
                smallest = tried
                witnesses.add(tried.trial, tried.judgement.mismatches, is_shrunk=True)
            if shows or not tried.judgement.mismatches:
                (failing if shows else self._spectrum.passing).add(self._reader.read(tried.traces))
            return shows

        shrink(subject.domain, result.trial.value, still_shows)
        return smallest
