"""Runs of a great many calls in one process, which take a counter to its limit and fill a table."""

from collections.abc import Callable, Iterator
from functools import partial

from modernize.engine.harness.repetition import EARLIER_CALLS, RepeatableSubject
from modernize.engine.search.observations import Observation, Site, StepObservation
from modernize.engine.search.strategy import Proposal, SearchContext
from modernize.formats.values import Value

_LEAST_LIMIT, _USUAL_LIMIT, _GREATEST_LIMIT = 128, 1024, 10_000
"""A run passes the first unasked, and any limit in the source up to the second.

Larger numbers are mostly amounts and cost seconds, so they count only as sizes, or where something is seen to count.
"""
_CALLS_FOR_A_CASE, _CALLS_FOR_A_CASE_WHILE_COUNTING = 8, 50
"""The longest run, for each case of the budget. So a short search stays short, and so does one whose cases are slow."""
_PAST_A_LIMIT = 4
"""Calls, since a counter may start below zero, and show its value a call late."""
_SPARE_SHARE, _MOST_REPEATED = 0.15, 300
"""Of different calls: so many more, as some come out alike, and so many of them again, once a table is full."""
_CALLS_TO_SEE_COUNTING = 4
"""The first may only set things up."""
_MOST_COUNTERS = 3
"""Each gets a long run of the call that moves it."""


class LongRuns:
    """Makes them as long as the constants and pictures of both sides ask, with one call and with different ones."""

    def __init__(self, context: SearchContext, subject: RepeatableSubject, ordinary: Callable[[], Value]) -> None:
        assert context.harness
        self._context = context
        self._subject = subject
        self._ordinary = ordinary
        hints = context.sampler.hints
        self._sizes = {size.length for size in hints.sizes if size.counts_items}
        self._limits = {int(each) for each in hints.numbers if 0 < each <= _GREATEST_LIMIT} | self._sizes
        self._limits.update(context.harness.counter_limits(subject))
        self._counters: set[frozenset[Site | str]] = set()

    def first(self) -> Iterator[Proposal]:
        """For state that shows nothing until it reaches its limit."""
        room = _CALLS_FOR_A_CASE * self._context.cases
        usual = {each for each in self._limits if each <= _USUAL_LIMIT}
        value = self._ordinary()
        yield Proposal(self._same(value, _greatest(usual, room) + _PAST_A_LIMIT))
        yield Proposal(self.different(value, _greatest(usual | self._sizes, room)))

    def look_for_a_counter(self, value: Value) -> Proposal:
        return Proposal(self._same(value, _CALLS_TO_SEE_COUNTING), partial(self._follow_counter, value))

    def _follow_counter(self, value: Value, seen: Observation) -> Iterator[Proposal]:
        moving = _still_moving(seen)
        if seen.differs or not moving or moving in self._counters or len(self._counters) >= _MOST_COUNTERS:
            return
        self._counters.add(moving)
        limit = _greatest(self._limits, _CALLS_FOR_A_CASE_WHILE_COUNTING * self._context.cases)
        yield Proposal(self._same(value, limit + _PAST_A_LIMIT))
        if len(self._counters) == 1 and limit > _USUAL_LIMIT:
            yield Proposal(self.different(value, limit))

    def _same(self, value: Value, count: int) -> Value:
        return {**value, EARLIER_CALLS: [self._subject.call_with(value["inputs"])] * (count - 1)}

    def different(self, value: Value, limit: int) -> Value:
        """Different calls and then some of them again, by when a full table has had to drop or overwrite some."""
        subject, sampler = self._subject, self._context.sampler
        calls = []
        for _ in range(limit + int(limit * _SPARE_SHARE) + _PAST_A_LIMIT):
            call = subject.call_with(sampler.value(subject.call_domains[subject.name])["inputs"])
            # One call that breaks an `assume` would keep the whole run out.
            if sampler.random.random() < 0.1 or not subject.admits({"inputs": value["inputs"] | call["inputs"]}):
                call = subject.call_with(self._ordinary()["inputs"])
            calls.append(call)
        again = sampler.random.sample(calls, min(limit // 2, _MOST_REPEATED))
        return {**value, EARLIER_CALLS: [*calls, *again]}


def _greatest(limits: set[int], room: int) -> int:
    """A run that passes it passes all the lesser ones too."""
    within = (each for each in limits if each <= min(room, _GREATEST_LIMIT))
    return max([min(_LEAST_LIMIT, room), *within])


def _still_moving(seen: Observation) -> frozenset[Site | str]:
    """The comparisons and channels that are not the same for the last calls, though the calls are."""
    if len(seen.steps) < _CALLS_TO_SEE_COUNTING:
        return frozenset()
    return frozenset(each for step in seen.steps[1:-1] for each in changes_between(step, seen.steps[-1]))


def changes_between(step: StepObservation, later: StepObservation) -> set[Site | str]:
    """The comparisons that have other operands in the later step, and the legacy side's channels that differ."""
    numbers, before, after = step.reached.numbers, step.legacy.channels, later.legacy.channels
    sites = (site for site, now in later.reached.numbers.items() if numbers.get(site, now)[1:] != now[1:])
    return {*sites, *(name for name in ("result", "stdout", "body") if before.get(name) != after.get(name))}
