"""The search of one operation or workflow, in turns, so that all of a bundle's get an early one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, repeat, starmap
from random import Random
from typing import TYPE_CHECKING

from modernize.engine.events import Searching
from modernize.engine.harness.case_keys import CaseKeys
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.judging import has_parted
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import SHRINKING, Subject, Trial
from modernize.engine.search.accounting import Account
from modernize.engine.search.budget import MOST_LAG, lag_of
from modernize.engine.search.corpus import Corpus
from modernize.engine.search.observations import EQUAL, Observation, TakenOffer, side_and_id
from modernize.engine.search.resuming import Resuming
from modernize.engine.search.scheduler import Scheduler
from modernize.engine.search.states.start import start_of
from modernize.engine.search.stopping import StopRule
from modernize.engine.search.strategies import STRATEGIES
from modernize.engine.search.strategy import SearchContext
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.spectrum import Spectrum
from modernize.engine.triage.triage import Discovery, ExplorationOptions, Triage
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.journeys import key_of
from modernize.formats.report import StopReason, StrategyCounts
from modernize.formats.values import Value

if TYPE_CHECKING:
    from modernize.engine.spec.monitor import Monitor

_TURNS = (128, 384, 1024)
"""Cases in the first turns, and fewer where they are slow. Later turns are as long as the last.

Short turns find a plain fault in any operation early. Long ones waste less, as workers fall idle at the end of each.
"""
_PROGRESS_EVERY = 16
"""Cases. Telling the listener of each would cost more than some take to run."""
_FIRST_TRIALS = 40
"""Kept as ordinary cases for an exported suite, beside those that reached something new."""


class Exploration:
    """The search loop: takes cases from the scheduler, runs them, and hands each result to `Triage`."""

    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        saved: Sequence[Trial],
        from_corpus: Sequence[Value],
        options: ExplorationOptions,
    ) -> None:
        """`saved` are the bundle's own cases, and `from_corpus` those of `--corpus`."""
        self.subject = subject
        self.saved = saved
        self.first_trials: list[Trial] = []
        self.searched = 0
        """Each of these cases gets one state in the account."""
        self.stopped: StopReason | None = None
        self.manifest = harness.bundle.manifest
        self._harness = harness
        self._listener = options.listener
        self._turns = chain(_TURNS, repeat(_TURNS[-1]))
        self.triage = triage = Triage(harness, subject, options, self._show)
        self._resuming = Resuming(harness, subject)
        self._stop_rule = StopRule(harness, subject, options.budget, triage)
        budget = options.budget
        random = Random(f"{budget.seed} {subject.name}")
        self.corpus = Corpus(random, harness.private_values.numbers)
        sampler = Sampler(random, triage.hints)
        context = SearchContext(
            subject.domain,
            sampler,
            self.corpus,
            triage.observer,
            cases=budget.cases or self._stop_rule.default_cases,
            may_run_over=budget.is_default,
            start=start_of(harness, subject) if subject.is_workflow else None,
            private=harness.private_values,
            from_corpus=from_corpus,
            monitor=triage.monitor,
            harness=harness,
            subject=subject,
            keys=CaseKeys(subject, sampler) if subject.with_references else None,
        )
        strategies = [each for each in STRATEGIES if each.name not in options.switched_off]
        if subject.strategies:
            strategies = [each for each in strategies if each.name in subject.strategies]
        lag = lag_of(harness, subject, budget)
        self._scheduler = Scheduler(context, strategies, subject.admits, lag)
        self._proposed = starmap(subject.trial, self._scheduler.cases())
        if triage.monitor:
            triage.monitor.read_records(saved)

    @property
    def account(self) -> Account:
        return self.triage.account

    @property
    def spectrum(self) -> Spectrum:
        return self.triage.spectrum

    @property
    def confirmer(self) -> Confirmer:
        return self.triage.confirmer

    @property
    def monitor(self) -> "Monitor | None":
        return self.triage.monitor

    @property
    def most_cases(self) -> int | None:
        return self._stop_rule.most_cases(is_exhaustive=self._scheduler.is_exhaustive)

    @property
    def failing(self) -> int:
        """The cases on which the sides differ, or the port breaks the graph."""
        return self.account.whole.differing + self.triage.breaking_rules

    @property
    def cases(self) -> int:
        return self.searched + self.shrinking

    @property
    def shrinking(self) -> int:
        """The cases that ran only while another was shrunk."""
        return len(self.triage.investigator.tried - self._scheduler.ran)

    def by_strategy(self) -> dict[str, StrategyCounts]:
        """Their cases add up to `cases`."""
        cases, features = self.account.cases_by_strategy.copy(), self.account.features_by_strategy
        cases[SHRINKING] += self.shrinking
        return {name: StrategyCounts(cases=count, features=features[name]) for name, count in cases.items() if count}

    def private_comparisons(self) -> list[str]:
        """Where the code compares with a value from a private file, which no case has matched."""
        sites = [side_and_id(site) for site in sorted(self.corpus.withheld) if not self.corpus.has_seen(site, EQUAL)]
        # The goals of a graph have sites too, past those of the code.
        found = ((side, each) for side, n in sites for each in self._harness.sides[side].probes.comparisons[n : n + 1])
        return list(dict.fromkeys(f"{side} {each.file}:{each.line}" for side, each in found if each.kind == "test"))

    def observation_of(self, result: TrialResult) -> Observation:
        traces = result.traces
        if self._harness.reference_side != "legacy":
            # How a case ended, and what its steps changed, is then known only from the port.
            traces = {**traces, "legacy": [replace(trace, probes=b"") for trace in traces["modern"]]}
        observation = self.triage.observer.read(traces)
        observation.differs = has_parted(result.trial, result.judgement.mismatches)
        observation.has_passed_a_limit = any(outcome.is_limit for outcome in result.outcomes())
        observation.has_drawn = any(trace.draws for run in result.traces.values() for trace in run)
        observation.unusual = self.subject.unusual_in(result.trial)
        if self.subject.has_windows:
            taken = zip(result.trial.steps[1:], traces["legacy"][1:], strict=True)
            observation.features.update(TakenOffer(*key_of(step.inputs)) for step, run in taken if not run.lacks_offer)
        observation.is_bulky = self.subject.is_bulky(result.trial)
        if observation.steps and has_parted(result.trial, result.judgement.mismatches):
            observation.steps[result.judgement.mismatches[-1].step].differs = True
        return observation

    def cause_of(self, result: TrialResult) -> Cause | None:
        """The known cause to which a case that differs is put down."""
        return self.triage.cause_of(result, self.observation_of(result))

    def finish_counts(self) -> None:
        self.triage.finish_counts(self.searched)

    def run_saved(self) -> Iterator[Discovery]:
        return self._run(self.saved)

    def take_turn(self) -> Iterator[Discovery]:
        wanted = max(next(self._turns) * self._scheduler.lag // MOST_LAG, 1)
        if self.most_cases is not None:
            wanted = max(min(wanted, self.most_cases - self.searched), 0)
        before = self.searched
        try:
            yield from self._run(islice(self._proposed, wanted), is_search=True)
        except OutsideDomainError as problem:
            raise (self.subject.place / "inputs").error(f"{problem}. Loosen it.") from None
        if not self.stopped and self.searched - before < wanted:
            if self._scheduler.has_more():
                self._proposed = starmap(self.subject.trial, self._scheduler.cases())
            else:
                self.stopped = "exhausted"

    def _run(self, trials: Iterable[Trial], *, is_search: bool = False) -> Iterator[Discovery]:
        """`is_search`: the scheduler proposed the trials, and the search may stop among them."""
        self._show()
        confirmer = self.confirmer
        lag, resumes = self._scheduler.lag, is_search and self._resuming.is_on
        for result in self._harness.stream(trials, confirmer.modes, ahead=lag, use_cache=is_search, resumes=resumes):
            yield from self.take_result(result, is_search=is_search)
            if self.searched % _PROGRESS_EVERY == 0 or confirmer.is_slow:
                self._show()
            if is_search and self._should_stop():
                break
        if is_search:
            self._should_stop()
            self._scheduler.catch_up()
            self._stop_rule.last_novelty = max(self._stop_rule.last_novelty, self.corpus.last_progress)
        yield from self._run_side_cases()

    def _run_side_cases(self) -> Iterator[Discovery]:
        """Takes the cases that turned up beside the search: for a relation of the graph, or in shrinking."""
        if self.monitor:
            for each in self.monitor.follow_up():
                if isinstance(each, TrialResult):
                    yield from self.take_result(each)
                else:
                    yield each
        pending_regressions = self.triage.investigator.pending_regressions
        while pending_regressions:
            yield from self.take_result(self._harness.run(pending_regressions.pop().trial, dict(self.confirmer.modes)))

    def _should_stop(self) -> bool:
        self.stopped = self.stopped or self._stop_rule.reason(
            self.searched, is_exhaustive=self._scheduler.is_exhaustive
        )
        return self.stopped is not None

    def take_result(self, result: TrialResult, *, is_search: bool = False) -> Iterator[Discovery]:
        """Observes one case, tells the scheduler what it reached, and has it judged."""
        confirmer, monitor, trial = self.confirmer, self.monitor, result.trial
        if result.modes != confirmer.modes:
            result = self._harness.run(trial, dict(confirmer.modes))
        self.searched += 1
        if result.is_resumed:
            is_new_difference = bool(result.judgement.mismatches) and not self.cause_of(result)
            result = self._resuming.checked(result, self.searched, is_new_difference=is_new_difference)
        self._stop_rule.charge_steps(result)
        if self.searched <= _FIRST_TRIALS:
            self.first_trials.append(trial)
        observation = self.observation_of(result)
        new_features = self.spectrum.add(trial, observation)
        self.account.credit(trial.strategy, new_features)
        guidance = monitor.look(result, observation) if monitor else observation
        if is_search:
            self._scheduler.observe(guidance)
        else:
            self._scheduler.observe_other(trial.value, guidance)
        if new_features or (monitor and monitor.is_novel):
            self._stop_rule.last_novelty = self.searched
        if observation.has_passed_a_limit:
            result = confirmer.without_probes(result)
            self._stop_rule.charge(result)
        yield from self.triage.judge(result, observation, self.searched)

    def _show(self, activity: str = "searching") -> None:
        self._listener(Searching(self.subject.name, self.searched, self.most_cases, activity))
