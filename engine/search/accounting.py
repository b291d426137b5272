"""The counts of one search: the state in which each case ended, and what each operation did."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.observations import rejection_of
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.sandbox_gaps import Gap
from modernize.formats.manifest import SideName
from modernize.formats.report import CaseCounts
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Deferred
from modernize.oracles.mismatch import ComparisonRule

State: TypeAlias = Literal["agreed", "accepted", "known", "differing", "unexplained", "over_limit", "not_run"]
"""The fields of CaseCounts, less `shrinking`."""

_CASES_FOR_ENDINGS = 1500
"""The cases whose outputs are hashed to see whether all end alike. More would cost time and change no share much."""


@dataclass(frozen=True)
class KnownToBaseline:
    """The causes and broken rules of this run that the baseline has too."""

    causes: Collection[int] = ()
    """By their `id`."""
    has_breaches: bool = False
    """Whether it has every rule of the graph that the port breaks."""


@dataclass
class StateCounts:
    """Counts cases by the state in which they ended: those of a search, or those in which one operation was a step."""

    states: Counter[State] = field(default_factory=Counter)
    causes: Counter[int] = field(default_factory=Counter)
    """Differing cases by the `id` of their cause. Whether that is known is settled at the end of the run."""

    @property
    def cases(self) -> int:
        return self.states.total() + self.causes.total()

    @property
    def differing(self) -> int:
        return self.causes.total() + self.states["known"] + self.states["differing"] + self.states["unexplained"]

    def enter(self, ending: State | Cause) -> None:
        if isinstance(ending, Cause):
            self.causes[id(ending)] += 1
        else:
            self.states[ending] += 1

    def counts(self, known: KnownToBaseline, *, breaking_rules: int = 0, shrinking: int = 0) -> CaseCounts:
        """`breaking_rules` are cases on which the sides agree, but the port breaks the graph."""
        states = self.states.copy()
        for cause, cases in self.causes.items():
            states["known" if cause in known.causes else "differing"] += cases
        for state in ("agreed", "accepted"):
            moved = min(breaking_rules, states[state])
            breaking_rules -= moved
            states[state] -= moved
            states["known" if known.has_breaches else "differing"] += moved
        return CaseCounts.model_validate({**states, "shrinking": shrinking})


@dataclass
class WorkDone:
    """Whether the legacy side did real work on some step of one operation, or only failed and refused."""

    is_real: bool = False
    first: tuple[Trial, Trace] | None = None
    _quiet_outputs: set[str] = field(default_factory=set)

    def see(self, trial: Trial, trace: Trace, given_files: Collection[str]) -> None:
        self.first = self.first or (trial, trace)
        if self.is_real or trace.failed or trace.outcome is not Outcome.FINISHED:
            return
        if not trace.channels.get("exit"):
            self.is_real = True
        elif not trace.channels.get("stderr"):
            # Some programs always end with a code of their own. One that only refuses says the same every time.
            self._quiet_outputs.add(output_of(trace, given_files))
            self.is_real = len(self._quiet_outputs) > 1


class Account:
    """All that one search has counted, from which its part of the report and of the verdict is drawn."""

    def __init__(self, subject: Subject, side: SideName) -> None:
        """`side` is the one that says what became of a case: the legacy side, unless it does not run."""
        self.side = side
        self._given = {file.name for operation in subject.operations for file in operation.files if file.is_given}
        self.whole = StateCounts()
        self.steps: dict[str, StateCounts] = defaultdict(StateCounts)
        self.work: dict[str, WorkDone] = defaultdict(WorkDone)
        self.first_of: dict[State, Trial] = {}
        self.limits: dict[Outcome, Trial] = {}
        """The first case that was over each."""
        self.gaps: dict[tuple[str, str], tuple[Gap, Trial]] = {}
        """The first of each kind, for each operation."""
        self.endings: Counter[str] = Counter()
        """How the first cases ended."""
        self.most_calls = 1
        """That one case made in one process."""
        self.has_legacy_finished = False
        self.false_start: TrialResult | None = None
        """The first case that the legacy side did not get through, while it had got through none."""
        self.hidden: Counter[ComparisonRule] = Counter()
        """The cases in which each comparison rule hid a difference."""
        self.warnings: dict[SideName, Counter[str]] = {"legacy": Counter(), "modern": Counter()}
        self.unlike_forms: dict[str, str] = {}
        """By operation: how a form that the port served names a field otherwise."""
        self.sent_as_served: set[str] = set()
        """The operations that some case sent as the port's own form."""
        self.cases_by_strategy: Counter[str] = Counter()
        self.features_by_strategy: Counter[str] = Counter()

    def credit(self, strategy: str, new_features: int) -> None:
        """Once for each case."""
        self.cases_by_strategy[strategy] += 1
        self.features_by_strategy[strategy] += new_features

    def count_hidden_and_warnings(self, result: TrialResult) -> None:
        """Counts what the rules hid in a case, and what each side warned of."""
        if result.judgement.hidden:
            self.hidden.update(result.judgement.hidden)
        for side, traces in result.traces.items():
            if warnings := {warning for trace in traces for warning in trace.warnings}:
                self.warnings[side].update(warnings)
        for step, trace in zip(result.trial.steps, result.traces.get("modern", ()), strict=False):
            if trace.unlike_forms:
                self.unlike_forms |= trace.unlike_forms
            if trace.is_as_served:
                self.sent_as_served.add(step.operation)

    def enter(self, result: TrialResult, ending: State | Cause, last_step: int | None = None) -> None:
        """Once for each case. `last_step` is where it differed or was given up. The steps before it agreed."""
        trial = result.trial
        steps = trial.steps if last_step is None else trial.steps[: last_step + 1]
        self.whole.enter(ending)
        if len(steps) > self.most_calls:
            self.most_calls = max(self.most_calls, sum(bool(step.conditions.get("one_process")) for step in steps))
        for name in {step.operation for step in steps}:
            self.steps[name].enter(ending if last_step is None or name == steps[-1].operation else "agreed")
        if not isinstance(ending, Cause):
            self.first_of.setdefault(ending, trial)
        traces = result.traces[self.side]
        for step, trace in zip(steps, traces, strict=False):
            self.work[step.operation].see(trial, trace, self._given)
        if self.whole.cases <= _CASES_FOR_ENDINGS:
            self.endings[rejection_of(traces[-1]) or output_of(traces[-1])] += 1

    def enter_gap(self, result: TrialResult, gap: Gap) -> None:
        self.gaps.setdefault((result.trial.steps[gap.step].operation, gap.kind), (gap, result.trial))
        self.enter(result, "not_run", gap.step)

    def enter_limit(self, result: TrialResult, step: int) -> None:
        self.limits.setdefault(result.traces[self.side][step].outcome, result.trial)
        self.enter(result, "over_limit", step)


def output_of(trace: Trace, given_files: Collection[str] = ()) -> str:
    """The start of the output in words, then a NUL and a hash of all of it."""
    channels = trace.channels
    files = [
        content.data if isinstance(content, Deferred) else content
        for name, content in channels.get("files", {}).items()
        if name not in given_files
    ]
    names = "result", "stdout", "body", "windows"
    shown = repr([channels[name] for name in names if channels.get(name) not in (None, "")])
    return f"the output {shown[1:-1]:.100}\0{hash((shown, repr(files), repr(channels.get('db'))))}"
