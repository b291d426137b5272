"""The search of one operation or workflow, in turns, so that all of a bundle's get an early one."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING, TypeAlias

from modernize.engine.baselines.baseline import Baseline
from modernize.engine.baselines.fingerprints import Fingerprints
from modernize.engine.conclusion.accounting import Account
from modernize.engine.events import Listener, Searching
from modernize.engine.harness.sides import Harness, Result
from modernize.engine.harness.subjects import Subject, Trial, WorkflowSubject
from modernize.engine.search.budget import QUIET_CASES, Budget, default_cases
from modernize.engine.search.guide import Guide
from modernize.engine.search.observations import Observation, Observer, side_and_id, site_of
from modernize.engine.search.proposals import Proposals
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.investigation import Investigator
from modernize.engine.triage.sandbox_gaps import gap_in
from modernize.engine.triage.spectrum import Spectrum
from modernize.engine.triage.symptoms import symptoms_of
from modernize.engine.values.hints import Hints
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.manifest import SIDES
from modernize.formats.report import StopReason
from modernize.formats.trace import Outcome
from modernize.formats.values import Value
from modernize.oracles.mismatch import Mismatch, Rule

if TYPE_CHECKING:
    from modernize.engine.spec.ledger import Ledger
    from modernize.engine.spec.monitor import Monitor, Violation

Discovery: TypeAlias = "Cause | Violation"

_COST_OF = {Outcome.TIMED_OUT: 30, Outcome.OUT_OF_MEMORY: 10, Outcome.FLOODED: 3}
_PATIENCE = 240
"""Cases that pass a limit are slow, so the search ends once their costs add up to this."""
_MOST_FALSE_STARTS = 200
_CALIBRATED_CASES = (2, 40)
_GRACE_SECONDS = 15
"""How long past `--time` a finding may still be shrunk."""
_PROGRESS_EVERY = 16
_LEAST_AHEAD, _MOST_AHEAD, _AHEAD_IN_A_BUDGET, _AHEAD_IN_A_SHORT_RUN = 12, 160, 40, 6
"""Cases under way at once. More keep the workers busier, and make the search slower to act on what it learns."""
_CASES_FOR_AN_AIMED_ONE = 2
_FIRST_TRIALS = 40
_STRETCH_FOR_A_WHOLE_DOMAIN = 1.5
"""The default budget is stretched so far, where that tries every value."""

OnCase = Callable[[Subject, Result, list[Mismatch]], None]
"""Is shown each case that was judged, with the mismatches that count."""


class Exploration:
    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        saved: Sequence[Trial],
        corpus: Iterable[Value],
        budget: Budget,
        listener: Listener,
        on_case: OnCase | None = None,
        baseline: Baseline | None = None,
        ledger: "Ledger | None" = None,
    ) -> None:
        self._on_case = on_case
        self._baseline = baseline
        self.subject = subject
        self.saved = saved
        self.first_side = harness.first_side
        self._harness = harness
        self._budget = budget
        self._listener = listener
        self.confirmer = Confirmer(harness, subject)
        probes = {name: side.probes for name, side in harness.sides.items()}
        is_workflow = isinstance(subject, WorkflowSubject)
        self._deadline = budget.deadline and budget.deadline + _GRACE_SECONDS
        self.monitor: Monitor | None = None
        if ledger:
            from modernize.engine.spec import monitor  # A bundle without a graph does not pay for loading it.

            self.monitor = monitor.Monitor(harness, subject, ledger, self.confirmer, self._deadline, self._show)
            self.monitor.read_records(saved)
        hints = Hints([*(self.monitor.literals if self.monitor else ()), *harness.literals(subject)])
        self._reader = Observer(probes, hints.texts, is_workflow=is_workflow)
        self.spectrum = Spectrum(probes)
        if baseline:
            baseline.watch(subject, self.spectrum.passing)
        self.investigator = Investigator(
            harness, subject, self.confirmer, self._reader, self.spectrum, self._show, baseline
        )
        self._default_cases = [default_cases(harness, subject, cold_sides) for cold_sides in range(len(SIDES) + 1)]

        sampler = Sampler(Random(f"{budget.seed} {subject.name}"), hints)
        halves = {
            site_of(side, n) for side in SIDES for n, each in enumerate(probes[side].comparisons) if each.kind == "half"
        }
        self.guide = Guide(
            subject.domain, sampler, self._reader, halves, is_workflow=is_workflow, private=harness.private_values
        )
        ahead = min(_MOST_AHEAD, self._default_cases[0] // _AHEAD_IN_A_BUDGET)
        # The guide learns that many cases late, so a short run would otherwise end before it had learned anything.
        self._ahead = max(_LEAST_AHEAD, min(ahead, budget.cases // _AHEAD_IN_A_SHORT_RUN) if budget.cases else ahead)
        self._proposals = Proposals(
            subject.domain, subject.admits, sampler, self.guide, budget.cases or self._default_cases[0], self._ahead
        )
        if budget.is_default:
            self._proposals.most_listed = int(self._default_cases[0] * _STRETCH_FOR_A_WHOLE_DOMAIN)
        if self.monitor:
            most = max((budget.cases or self._default_cases[0]) // _CASES_FOR_AN_AIMED_ONE, 1)
            aims, self._proposals.challenger = self.monitor.aims(budget.seed, hints)
            corpus = chain(corpus, islice(aims, most))
        self._values = self._proposals.values(corpus)
        self.first_trials: list[Trial] = []

        self.stopped: StopReason | None = None
        self._ran: set[int] = set()
        self.searched = 0
        """Each of these cases gets one state in the account."""
        self.account = Account(subject, harness.first_side)
        self.fingerprints = Fingerprints(subject)
        self.hidden: Counter[Rule] = Counter()
        self.warnings: dict[str, Counter[str]] = {"legacy": Counter(), "modern": Counter()}
        self.has_legacy_finished = False
        self.false_start: Result | None = None
        self._held_back: list[tuple[Result, Observation]] = []
        """Cases that the legacy side did not get through. They are judged only once it has got through one."""
        self._cost = 0
        self._last_novelty = 0

    @property
    def limit(self) -> int | None:
        if not self._budget.is_default:
            return self._budget.cases
        if self._proposals.is_enumerating and not self.confirmer.slowed:
            return None
        return self._default_cases[len(self.confirmer.slowed)]

    @property
    def differing(self) -> int:
        return self.account.whole.differing

    @property
    def failing(self) -> int:
        """The cases on which the sides differ, or the port breaks the graph."""
        return self.differing + (self.monitor.ledger.quietly_failing(self.subject.name) if self.monitor else 0)

    @property
    def cases(self) -> int:
        return self.searched + self.shrinking

    @property
    def shrinking(self) -> int:
        """The cases that ran only while another was shrunk."""
        return len(self.investigator.tried - self._ran)

    def private_comparisons(self) -> list[str]:
        """Where the code compares with a value from a private file, which no case has matched."""
        sites = map(side_and_id, self.guide.unmet_private_comparisons())
        # The goals of a graph have sites too, past those of the code.
        found = ((side, each) for side, n in sites for each in self._harness.sides[side].probes.comparisons[n : n + 1])
        return list(dict.fromkeys(f"{side} {each.file}:{each.line}" for side, each in found if each.kind == "test"))

    def _show(self, activity: str = "searching") -> None:
        self._listener(Searching(self.subject.name, self.searched, self.limit, activity))

    def run_saved(self) -> Iterator[Discovery]:
        return self._run(self.saved)

    def take_turn(self, cases: int) -> Iterator[Discovery]:
        cases = max(cases * self._ahead // _MOST_AHEAD, 1)
        wanted = cases if self.limit is None else max(min(cases, self.limit - self.searched), 0)
        before = self.searched
        try:
            yield from self._run(map(self.subject.trial, islice(self._values, wanted)), is_search=True)
        except OutsideDomainError as problem:
            raise (self.subject.place / "inputs").error(f"{problem}. Loosen it.") from None
        if not self.stopped and self.searched - before < wanted:
            self.stopped = "exhausted"
        if self.stopped:
            self._proposals.catch_up()

    def _run(self, trials: Iterable[Trial], *, is_search: bool = False) -> Iterator[Discovery]:
        self._show()
        for result in self._harness.stream(trials, self.confirmer.modes, ahead=self._ahead, may_recall=is_search):
            yield from self._consider(result, is_search)
            if self.searched % _PROGRESS_EVERY == 0 or self.confirmer.is_slow:
                self._show()
            if is_search and (reason := self._reason_to_stop()):
                self.stopped = reason
                break
        if is_search:
            self.stopped = self.stopped or self._reason_to_stop()
        for each in self.monitor.follow_up() if self.monitor else ():
            yield from self._consider(each, is_search=False) if isinstance(each, Result) else [each]
        while self.investigator.strays:
            stray = self.investigator.strays.pop()
            yield from self._consider(self._harness.run(stray.trial, dict(self.confirmer.modes)), is_search=False)

    def observation_of(self, result: Result) -> Observation:
        if self._harness.first_side == "legacy":
            return self._reader.read(result.traces)
        # How a case ended, and what its steps changed, is then known only from the port.
        stand_ins = [replace(trace, probes=b"") for trace in result.traces["modern"]]
        return self._reader.read({**result.traces, "legacy": stand_ins})

    def cause_of(self, result: Result) -> Cause | None:
        """The known cause to which a case that differs is put down."""
        symptoms = symptoms_of(result.trial, self.confirmer.steady_mismatches(result))
        return self.investigator.causes.explaining(symptoms, self.observation_of(result)) if symptoms else None

    def _reason_to_stop(self) -> StopReason | None:
        if self.limit is not None and self.searched >= self.limit:
            return "budget"
        is_quiet = self.searched - self._last_novelty >= max(QUIET_CASES, self._last_novelty)
        if self._budget.is_default and is_quiet and not self._proposals.is_enumerating:
            return "saturated"
        if self._budget.deadline and time.monotonic() > self._budget.deadline:
            return "time"
        if not self.has_legacy_finished and self.searched >= _MOST_FALSE_STARTS:
            return "limits"
        if self._cost < _PATIENCE:
            return None
        # One who asks for a number of cases gets them, unless there is already an answer.
        may_give_up = (
            not self._budget.cases
            or self.investigator.causes.found
            or self.failing > self.differing
            or not self.has_legacy_finished
        )
        return "limits" if may_give_up else None

    def _consider(self, result: Result, is_search: bool) -> Iterator[Discovery]:
        if result.modes != self.confirmer.modes:
            result = self._harness.run(result.trial, dict(self.confirmer.modes))
        self._ran.add(hash(repr(result.trial.value)))
        self.searched += 1
        if self.searched <= _FIRST_TRIALS:
            self.first_trials.append(result.trial)
        observation = self.observation_of(result)
        guidance = self.monitor.look(result, observation) if self.monitor else observation
        if is_search:
            self._proposals.take_in(guidance)
        else:
            self._proposals.take_in_saved(result.trial.value, guidance)
        if self.spectrum.add(result.trial, observation) or (self.monitor and self.monitor.is_novel):
            self._last_novelty = self.searched
        if any(outcome.is_limit for outcome in result.outcomes()):
            result = self.confirmer.without_probes(result)
            self._cost += max(_COST_OF.get(outcome, 0) for outcome in result.outcomes())
        legacy = result.traces["legacy"]
        if any(trace.is_complete for trace in legacy):
            self.has_legacy_finished = True
            while self._held_back:
                yield from self._judge(*self._held_back.pop(0))
        elif not self.has_legacy_finished:
            self.false_start = self.false_start or result
            # A flood has something to compare, where a hang or a failed start has not.
            if legacy[0].outcome is not Outcome.FLOODED:
                self._held_back.append((result, observation))
                return
        yield from self._judge(result, observation)

    def close_the_books(self) -> None:
        """Gives a state to the cases that were held back to the end."""
        while self._held_back:
            result, _ = self._held_back.pop(0)
            if (step := result.step_over_a_limit()) is not None:
                self.account.enter_limit(result, step)
            elif gap := gap_in(result.trial, result.traces["legacy"]):
                self.account.enter_gap(result, gap)
            else:
                self.account.enter(result, "not_run", 0)
        # An interruption can come while a case is being looked into.
        self.account.whole.states["unexplained"] += self.searched - self.account.whole.cases

    def _judge(self, result: Result, observation: Observation) -> Iterator[Discovery]:
        if self.searched in _CALIBRATED_CASES and not result.judgement.mismatches:
            result = self._calibrated(result)
        cause = self._settle(result, observation)
        self.fingerprints.add(result, observation, result.judgement.mismatches)
        self.hidden.update(result.judgement.hidden)
        for side, traces in result.traces.items():
            self.warnings[side].update({warning for trace in traces for warning in trace.warnings})
        if self._on_case:
            for each in (result, *([cause.smallest] if cause else [])):
                self._on_case(self.subject, each, self.confirmer.steady_mismatches(each))
        if self.monitor:
            yield from self.monitor.judge(result, observation, self.confirmer.steady_mismatches(result))
            if self._baseline and not result.judgement.mismatches:
                self._baseline.check_breaches(self.subject, result, self.monitor.observed_in_breaches)
        if cause:
            yield cause

    def _calibrated(self, result: Result) -> Result:
        """The case as it runs once the sides have been checked against fresh processes."""
        modes = dict(self.confirmer.modes)
        self.confirmer.calibrate(result)
        if modes == self.confirmer.modes:
            return result
        return self._harness.run(result.trial, dict(self.confirmer.modes))

    def _settle(self, result: Result, observation: Observation) -> Cause | None:
        """Enters the case in the account. Returns its cause, if that is a new one."""
        mismatches = self.confirmer.steady_mismatches(result) or result.judgement.mismatches
        gap = gap_in(result.trial, result.traces["legacy"])
        is_accepted = any(rule.key == "accept" and count for rule, count in result.judgement.hidden.items())
        if gap and (mismatches[0].step >= gap.step if mismatches else not is_accepted):
            result.judgement.mismatches = []
            self.account.enter_gap(result, gap)
        elif mismatches:
            ruling = self.investigator.look_into(result, observation, self._deadline)
            is_undecided = self._baseline and self._baseline.is_undecided(self.subject, result.trial)
            self.account.enter(result, "unexplained" if is_undecided else ruling.ending, mismatches[0].step)
            if ruling.is_new and isinstance(ruling.ending, Cause):
                return ruling.ending
        elif (step := result.step_over_a_limit()) is not None:
            self.account.enter_limit(result, step)
        else:
            self.spectrum.passing.add(observation)
            self.confirmer.recent.append(result)
            self.account.enter(result, "accepted" if is_accepted else "agreed")
        return None
