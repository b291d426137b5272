"""What becomes of each case of a search: its state in the account and, if the sides differ, its cause."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from modernize.engine.baselines.baseline import Baseline
from modernize.engine.baselines.fingerprints import Fingerprints
from modernize.engine.events import Listener
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.accounting import Account
from modernize.engine.search.budget import Budget
from modernize.engine.search.observations import Observation, Observer
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.crashes import line_of_crash
from modernize.engine.triage.investigation import Investigator
from modernize.engine.triage.order import rules_for_order
from modernize.engine.triage.postponing import Postponed, fails_on_legacy
from modernize.engine.triage.reordering import lists_with_one_order, reordered_input
from modernize.engine.triage.runtime_gaps import gap_of
from modernize.engine.triage.spectrum import Spectrum
from modernize.engine.triage.symptoms import symptoms_of
from modernize.engine.values.hints import Hints
from modernize.formats.trace import Outcome
from modernize.oracles.mismatch import Mismatch

if TYPE_CHECKING:
    from modernize.engine.spec.ledger import Ledger
    from modernize.engine.spec.monitor import Monitor, Violation

Discovery: TypeAlias = "Cause | Violation"

OnCase = Callable[[Subject, TrialResult, list[Mismatch]], None]
"""Is shown each case that was judged, with the mismatches that count."""

_CALIBRATED_CASES = (2, 40)
"""These are run again in fresh processes: an early one, and one after earlier cases may have left state behind."""
_HISTORIES_KEPT, _SHORT_HISTORY = 40, 8
"""Cases, and the steps of each. More would make a suite that nobody reads."""


@dataclass(frozen=True)
class ExplorationOptions:
    """What all the searches of one run have in common."""

    budget: Budget
    listener: Listener
    on_case: OnCase | None = None
    baseline: Baseline | None = None
    ledger: "Ledger | None" = None
    """Where the bundle has a graph."""
    switched_off: frozenset[str] = frozenset()
    """Strategies that propose nothing. It is for measuring what each adds, and no command sets it."""


class Triage:
    """Judges the cases of one search, and has those that differ shrunk and confirmed."""

    def __init__(
        self, harness: Harness, subject: Subject, options: ExplorationOptions, on_activity: Callable[[str], None]
    ) -> None:
        self._harness = harness
        self._subject = subject
        self._options = options
        self.confirmer = Confirmer(harness, subject)
        self.monitor: Monitor | None = None
        literals = harness.literals(subject)
        if options.ledger:
            from modernize.engine.spec import monitor  # A bundle without a graph does not pay for loading it.

            deadline = options.budget.shrinking_deadline
            self.monitor = monitor.Monitor(harness, subject, options.ledger, self.confirmer, deadline, on_activity)
            literals = [*self.monitor.literals, *literals]
        self.hints = Hints(literals, harness.sizes(subject))
        probes = {name: side.probes for name, side in harness.sides.items()}
        self.observer = Observer(
            probes, self.hints.texts, is_workflow=subject.is_workflow, has_scripts=subject.has_scripts
        )
        self.spectrum = Spectrum(probes)
        if options.baseline:
            options.baseline.watch(subject, self.spectrum.passing)
        self.investigator = Investigator(
            harness, subject, self.confirmer, self.observer, self.spectrum, on_activity, options.baseline
        )
        self.account = Account(subject, harness.reference_side)
        self.fingerprints = Fingerprints(subject)
        self.with_leftovers: list[Trial] = []
        """Some short cases whose calls share a process, for an exported suite."""
        self._held_back: list[tuple[TrialResult, Observation]] = []
        """Cases that the legacy side did not get through. They are judged only once it has got through one."""
        self._postponed = Postponed()
        # A baseline, a graph and a watcher each have to see every case.
        self._postpones = bool(subject.samples) and not (options.baseline or options.ledger or options.on_case)

    @property
    def breaking_rules(self) -> int:
        """The cases on which the sides agree, but the port breaks the graph."""
        return self.monitor.ledger.quietly_failing(self._subject.name) if self.monitor else 0

    @property
    def has_found_fault(self) -> bool:
        return bool(self.investigator.causes.found or self.breaking_rules)

    def cause_of(self, result: TrialResult, observation: Observation) -> Cause | None:
        """The known cause to which a case that differs is put down."""
        telling = self.confirmer.steady_mismatches(result)
        symptoms, crash_line = symptoms_of(result.trial, telling), line_of_crash(result, telling)
        observation.lists_with_one_order = lists_with_one_order(result.trial)
        return self.investigator.causes.explaining(symptoms, observation, crash_line) if symptoms else None

    def judge(self, result: TrialResult, observation: Observation, number: int) -> Iterator[Discovery]:
        """`number` counts the search's cases from 1."""
        account, legacy = self.account, result.traces["legacy"]
        if not account.has_legacy_finished:
            if any(trace.is_complete for trace in legacy):
                account.has_legacy_finished = True
                while self._held_back:
                    yield from self._judge(*self._held_back.pop(0), number)
            else:
                account.false_start = account.false_start or result
                # A flood has something to compare, where a hang or a failed start has not.
                if legacy[0].outcome is not Outcome.FLOODED:
                    self._held_back.append((result, observation))
                    return
        if self._postpones and result.judgement.mismatches and fails_on_legacy(result):
            self._postponed.add(result, observation)
        else:
            yield from self._judge(result, observation, number)

    def judge_postponed(self) -> Iterator[Discovery]:
        """For when the search is over."""
        for alike in self._postponed.take():
            for result, observation in alike.first:
                yield from self._judge(result, observation, 0)
            cause = self.cause_of(result, observation)
            for _ in range(alike.more):
                self.account.enter(result, cause or "unexplained")
            if cause:
                cause.cases += alike.more

    def finish_counts(self, searched: int) -> None:
        """Gives a state to the cases that were held back to the end."""
        while self._held_back:
            result, _ = self._held_back.pop(0)
            if (step := result.step_over_a_limit()) is not None:
                self.account.enter_limit(result, step)
            elif gap := gap_of(result, self._harness.running):
                self.account.enter_gap(result, gap)
            else:
                self.account.enter(result, "not_run", 0)
        # An interruption can come while a case is being looked into.
        self.account.whole.states["unexplained"] += searched - self.account.whole.cases

    def _judge(self, result: TrialResult, observation: Observation, number: int) -> Iterator[Discovery]:
        on_case, baseline = self._options.on_case, self._options.baseline
        if len(result.trial.steps) > 1:
            result = self._own_part(result)
        if number in _CALIBRATED_CASES and not result.judgement.mismatches:
            result = self._calibrated(result)
        cause = self._settle(result, observation)
        self.fingerprints.add(result, observation, result.judgement.mismatches)
        self.account.count_hidden_and_warnings(result)
        if on_case:
            on_case(self._subject, result, self.confirmer.steady_mismatches(result))
            if cause:
                on_case(self._subject, cause.smallest, self.confirmer.steady_mismatches(cause.smallest))
        if self.monitor:
            yield from self.monitor.judge(result, observation, self.confirmer.steady_mismatches(result))
            if baseline and not result.judgement.mismatches:
                baseline.check_breaches(self._subject, result, self.monitor.observed_in_breaches)
        if cause:
            yield cause

    def _own_part(self, result: TrialResult) -> TrialResult:
        """A call of another operation that differs is left to that one's search, which alone can shrink it."""
        trial, mismatches = result.trial, result.judgement.mismatches
        if trial.has_leftovers and len(trial.steps) <= _SHORT_HISTORY and len(self.with_leftovers) < _HISTORIES_KEPT:
            self.with_leftovers.append(trial)
        if mismatches and (last_call := self._subject.pass_on(trial, mismatches[0].step)):
            return self._harness.run(last_call, dict(self.confirmer.modes))
        return result

    def _calibrated(self, result: TrialResult) -> TrialResult:
        """The case as it runs once the sides have been checked against fresh processes."""
        modes = dict(self.confirmer.modes)
        self.confirmer.calibrate(result)
        if modes == self.confirmer.modes:
            return result
        return self._harness.run(result.trial, dict(self.confirmer.modes))

    def _settle(self, result: TrialResult, observation: Observation) -> Cause | None:
        """Enters the case in the account. Returns its cause, if that is a new one."""
        baseline = self._options.baseline
        mismatches = self.confirmer.steady_mismatches(result) or result.judgement.mismatches
        gap = gap_of(result, self._harness.running)
        is_accepted = any(rule.key == "accept" and count for rule, count in result.judgement.hidden.items())
        if gap and (mismatches[0].step >= gap.step if mismatches else not is_accepted):
            result.judgement.mismatches = []
            self.account.enter_gap(result, gap)
        elif mismatches:
            ruling = self.investigator.look_into(result, observation, self._options.budget.shrinking_deadline)
            is_undecided = baseline and baseline.is_undecided(self._subject, result.trial)
            self.account.enter(result, "unexplained" if is_undecided else ruling.state_or_cause, mismatches[0].step)
            if ruling.is_new and isinstance(cause := ruling.state_or_cause, Cause):
                cause.strategy = result.trial.strategy
                if not cause.is_intermittent and not any(each.is_limit for each in cause.smallest.outcomes()):
                    modes = self.confirmer.modes
                    cause.reordered_input = reordered_input(self._harness, self._subject, cause.smallest, modes)
                    cause.order_rules = rules_for_order(self._harness, cause.smallest)
                return cause
        elif (step := result.step_over_a_limit()) is not None:
            self.account.enter_limit(result, step)
        else:
            self.spectrum.passing.add(observation)
            self.confirmer.recent.append(result)
            self.account.enter(result, "accepted" if is_accepted else "agreed")
        return None
