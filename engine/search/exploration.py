"""The search of one operation or workflow, in turns, so that all of a bundle's get an early one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING

from modernize.engine.conclusion.accounting import Account
from modernize.engine.events import Searching
from modernize.engine.harness.sides import Harness, Result
from modernize.engine.harness.subjects import SHRINKING, Subject, Trial
from modernize.engine.search.guide import Guide
from modernize.engine.search.judging import Discovery, ExplorationOptions, Judging
from modernize.engine.search.observations import Observation, side_and_id
from modernize.engine.search.proposals import Proposals
from modernize.engine.search.stopping import StopRule
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.spectrum import Spectrum
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.report import StopReason, StrategyCounts
from modernize.formats.values import Value

if TYPE_CHECKING:
    from modernize.engine.spec.monitor import Monitor

_PROGRESS_EVERY = 16
_LEAST_AHEAD, _MOST_AHEAD, _AHEAD_IN_A_BUDGET, _AHEAD_IN_A_SHORT_RUN = 12, 160, 40, 6
"""Cases under way at once. More keep the workers busier, and make the search slower to act on what it learns."""
_FIRST_TRIALS = 40
"""Kept as ordinary cases for an exported suite, beside those that reached something new."""


class Exploration:
    """The search loop: takes cases from the scheduler, runs them, and hands each result to `Judging`."""

    def __init__(
        self,
        harness: Harness,
        subject: Subject,
        saved: Sequence[Trial],
        stored: Iterable[Value],
        options: ExplorationOptions,
    ) -> None:
        """`saved` are the bundle's own cases, and `stored` those of `--corpus`."""
        self.subject = subject
        self.saved = saved
        self.first_trials: list[Trial] = []
        self.searched = 0
        """Each of these cases gets one state in the account."""
        self.stopped: StopReason | None = None
        self._harness = harness
        self._listener = options.listener
        self._ran: set[int] = set()
        self.judging = judging = Judging(harness, subject, options, self._show)
        self._stop_rule = StopRule(harness, subject, options.budget, judging)
        budget, default = options.budget, self._stop_rule.default_cases
        sampler = Sampler(Random(f"{budget.seed} {subject.name}"), judging.hints)
        self._guide = Guide(
            subject.domain,
            sampler,
            judging.observer,
            judging.observer.sites_of("half"),
            is_workflow=subject.is_workflow,
            private=harness.private_values,
        )
        self.corpus = self._guide.atlas
        ahead = min(_MOST_AHEAD, default // _AHEAD_IN_A_BUDGET)
        self._ahead = max(_LEAST_AHEAD, min(ahead, budget.cases // _AHEAD_IN_A_SHORT_RUN) if budget.cases else ahead)
        self._proposals = Proposals(
            subject.domain, subject.admits, sampler, self._guide, budget.cases or default, self._ahead
        )
        if budget.is_default:
            self._proposals.most_listed = int(default * 1.5)
        if judging.monitor:
            judging.monitor.read_records(saved)
            aims, self._proposals.challenger = judging.monitor.aims(budget.seed, judging.hints)
            stored = chain(stored, islice(aims, max((budget.cases or default) // 2, 1)))
        self._values = self._proposals.values(stored)

    @property
    def account(self) -> Account:
        return self.judging.account

    @property
    def spectrum(self) -> Spectrum:
        return self.judging.spectrum

    @property
    def confirmer(self) -> Confirmer:
        return self.judging.confirmer

    @property
    def monitor(self) -> "Monitor | None":
        return self.judging.monitor

    @property
    def limit(self) -> int | None:
        return self._stop_rule.limit(is_exhaustive=self._proposals.is_enumerating)

    @property
    def failing(self) -> int:
        """The cases on which the sides differ, or the port breaks the graph."""
        return self.account.whole.differing + self.judging.breaking_rules

    @property
    def cases(self) -> int:
        return self.searched + self.shrinking

    @property
    def shrinking(self) -> int:
        """The cases that ran only while another was shrunk."""
        return len(self.judging.investigator.tried - self._ran)

    def by_strategy(self) -> dict[str, StrategyCounts]:
        """Their cases add up to `cases`."""
        cases, features = self.account.cases_by_strategy.copy(), self.account.features_by_strategy
        cases[SHRINKING] += self.shrinking
        return {name: StrategyCounts(cases=count, features=features[name]) for name, count in cases.items() if count}

    def private_comparisons(self) -> list[str]:
        """Where the code compares with a value from a private file, which no case has matched."""
        sites = map(side_and_id, self._guide.unmet_private_comparisons())
        # The goals of a graph have sites too, past those of the code.
        found = ((side, each) for side, n in sites for each in self._harness.sides[side].probes.comparisons[n : n + 1])
        return list(dict.fromkeys(f"{side} {each.file}:{each.line}" for side, each in found if each.kind == "test"))

    def observation_of(self, result: Result) -> Observation:
        if self._harness.first_side == "legacy":
            return self.judging.observer.read(result.traces)
        # How a case ended, and what its steps changed, is then known only from the port.
        stand_ins = [replace(trace, probes=b"") for trace in result.traces["modern"]]
        return self.judging.observer.read({**result.traces, "legacy": stand_ins})

    def cause_of(self, result: Result) -> Cause | None:
        """The known cause to which a case that differs is put down."""
        return self.judging.cause_of(result, self.observation_of(result))

    def close_the_books(self) -> None:
        self.judging.close_the_books(self.searched)

    def run_saved(self) -> Iterator[Discovery]:
        return self._run(self.saved)

    def take_turn(self, cases: int) -> Iterator[Discovery]:
        """Searches on for about so many cases, or fewer where they are slow."""
        wanted = max(cases * self._ahead // _MOST_AHEAD, 1)
        if self.limit is not None:
            wanted = max(min(wanted, self.limit - self.searched), 0)
        before = self.searched
        try:
            yield from self._run(
                (self.subject.trial(each, "search") for each in islice(self._values, wanted)), is_search=True
            )
        except OutsideDomainError as problem:
            raise (self.subject.place / "inputs").error(f"{problem}. Loosen it.") from None
        if not self.stopped and self.searched - before < wanted:
            self.stopped = "exhausted"
        if self.stopped:
            self._proposals.catch_up()

    def _run(self, trials: Iterable[Trial], *, is_search: bool = False) -> Iterator[Discovery]:
        """`is_search`: the scheduler proposed the trials, and the search may stop among them."""
        self._show()
        confirmer = self.confirmer
        for result in self._harness.stream(trials, confirmer.modes, ahead=self._ahead, may_recall=is_search):
            yield from self._take(result, is_search=is_search)
            if self.searched % _PROGRESS_EVERY == 0 or confirmer.is_slow:
                self._show()
            if is_search and self._should_stop():
                break
        if is_search:
            self._should_stop()
        yield from self._follow_up()

    def _follow_up(self) -> Iterator[Discovery]:
        """Takes the cases that turned up beside the search: for a relation of the graph, or in shrinking."""
        if self.monitor:
            for each in self.monitor.follow_up():
                if isinstance(each, Result):
                    yield from self._take(each)
                else:
                    yield each
        strays = self.judging.investigator.strays
        while strays:
            yield from self._take(self._harness.run(strays.pop().trial, dict(self.confirmer.modes)))

    def _should_stop(self) -> bool:
        self.stopped = self.stopped or self._stop_rule.reason(
            self.searched, is_exhaustive=self._proposals.is_enumerating
        )
        return self.stopped is not None

    def _take(self, result: Result, *, is_search: bool = False) -> Iterator[Discovery]:
        """Observes one case, tells the scheduler what it reached, and has it judged."""
        confirmer, monitor, trial = self.confirmer, self.monitor, result.trial
        if result.modes != confirmer.modes:
            result = self._harness.run(trial, dict(confirmer.modes))
        self._ran.add(hash(repr(trial.value)))
        self.searched += 1
        if self.searched <= _FIRST_TRIALS:
            self.first_trials.append(trial)
        observation = self.observation_of(result)
        new_features = self.spectrum.add(trial, observation)
        self.account.credit(trial.strategy, new_features)
        guidance = monitor.look(result, observation) if monitor else observation
        if is_search:
            self._proposals.take_in(guidance)
        else:
            self._proposals.take_in_saved(trial.value, guidance)
        if new_features or (monitor and monitor.is_novel):
            self._stop_rule.last_novelty = self.searched
        if any(outcome.is_limit for outcome in result.outcomes()):
            result = confirmer.without_probes(result)
            self._stop_rule.charge(result)
        yield from self.judging.judge(result, observation, self.searched)

    def _show(self, activity: str = "searching") -> None:
        self._listener(Searching(self.subject.name, self.searched, self.limit, activity))
