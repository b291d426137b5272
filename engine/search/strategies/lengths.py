"""Tries lists and texts as long as the manifest allows, and as long as the code asks."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from heapq import heappop, heappush

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import ABOVE, BELOW, EQUAL, Observation, Site
from modernize.engine.search.strategy import FollowUp, Proposal, SearchContext, Strategy
from modernize.engine.values.stretching import Stretch, cost_of, greatest_length, ordinary_length, stretches_of
from modernize.engine.values.trees import OutsideDomainError, Part, Path, parts_of
from modernize.formats.domains import Arrays, Domain, Either, Objects, value_at
from modernize.formats.lengths import Sized, has_maximum
from modernize.formats.trace import Outcome
from modernize.formats.values import Value

_FIRST_VALUES, _VALUES_FOR_A_CASE = 20_000, 12
"""What long cases may hold in all: so much at once, and more as the search goes on, for about a tenth of its time."""
_LARGEST_PLAIN_CONSTANT = 300
"""Any whole number in the source up to this may be a count. Larger ones are mostly amounts, and cost more to try."""
_LARGEST_INDIRECT = 1100
"""For a length at which a sum passes a threshold or a counter its picture. Neither is written as a limit on length."""
_TRIES_FOR_A_SITE = 2
"""The second is for when the items of the first took another path as they grew in number."""
_FIRST_MEASUREMENTS, _CASES_FOR_A_MEASUREMENT = 4, 60
"""For each input, and then one for any input now and again, as new cases reach new comparisons."""
_CASES_FOR_A_SPARE_ONE = 40
"""Once all the lengths have been tried, they are tried again this often, with other contents."""
_PARENTS_TRIED = 4
"""For one that has the input, and that the legacy side did not turn down."""
_LIMITS = {("ending", str(outcome)) for outcome in Outcome if outcome.is_limit}

_MODEST, _GREATEST, _MEASURE, _ASKED, _AGAIN, _MERELY_NAMED = range(6)
"""The order of goals. Most faults past some length show at any greater one, so a few cases cover many."""


@dataclass(order=True)
class _Goal:
    """A length to try for one input."""

    rank: int
    length: int
    number: int
    domain: Sized = field(compare=False)
    way: int = field(compare=False)
    """Which of its stretches."""


@dataclass(frozen=True)
class _DrawnOut:
    """One part of one case, and the way in which it is made longer."""

    base: Value
    path: Path
    domain: Sized
    stretch: Stretch

    @property
    def own_value(self) -> Value:
        return value_at(self.base, self.path)


class Lengths(Strategy):
    """Proposes a case of the corpus with one list or text drawn out.

    The lengths are the declared maximum, sizes and constants of the source, limits of the runtimes, and those at which
    a comparison that moves with the length would come out equal.
    """

    name = "lengths"
    weight = 14

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._goals: list[_Goal] = []
        self._planned: list[_Goal] = []
        self._spent = 0
        self._last_spare = self._last_measurement = 0
        self._followed: Counter[tuple[Domain, Site]] = Counter()
        self._greatest = {domain: greatest_length(domain) for domain in _stretchable(self.domain, is_input=False)}
        small = (each for each in context.sampler.hints.numbers if 0 < each <= _LARGEST_PLAIN_CONSTANT)
        constants = [int(each) for each in small if each == int(each)]
        for domain in self._greatest:
            self._plan(domain, constants)

    def applies(self) -> bool:
        return bool(self._greatest)

    def _plan(self, domain: Sized, constants: list[int]) -> None:
        hints, ordinary, greatest = self.context.sampler.hints, ordinary_length(domain), self._greatest[domain]
        sizes = [size.length for size in hints.sizes if size.counts_items or not isinstance(domain, Arrays)]
        if has_maximum(domain):
            sizes += [greatest - 1]

        def within(lengths: list[int]) -> list[int]:
            return sorted({length for length in lengths if ordinary < length <= greatest})

        asked = within([length for size in sizes for length in (size, size + 1)])
        named = within([length for size in constants for length in (size, size + 1)])
        # A second page or batch begins where the first one's counter was reset.
        small = [size for size in (*sizes, *constants) if size <= _LARGEST_PLAIN_CONSTANT]
        twice = within([length for size in small for length in (2 * size, 2 * size + 1)])
        modest = [length for length in (*asked, *named) if length <= _LARGEST_PLAIN_CONSTANT + 1]
        tops = {max(lengths): rank for rank, lengths in ((_GREATEST, asked), (_MODEST, modest)) if lengths}
        for length, rank in tops.items():
            self._add(rank, length, domain, 0)
            self._add(_MEASURE, length, domain, 1)
            self._add(_AGAIN, length, domain, 2)
        for way in range(_FIRST_MEASUREMENTS):
            self._add(_MEASURE if way < 2 else _AGAIN, 0, domain, 2 * way)
        for rank, lengths in ((_ASKED, asked), (_MERELY_NAMED, within(named + twice))):
            for length in lengths:
                self._add(rank, length, domain, 0)

    def _add(self, rank: int, length: int, domain: Sized, way: int) -> None:
        """A length of 0 stands for a measurement."""
        self._planned.append(goal := _Goal(rank, length, len(self._planned), domain, way))
        heappush(self._goals, goal)

    def propose(self) -> Iterator[Proposal]:
        cases = self.corpus.cases
        if not self.context.are_ordinary_cases_done:
            return
        if cases >= self._last_measurement + _CASES_FOR_A_MEASUREMENT:
            self._last_measurement = cases
            yield from self._pursue(self.random.choice(list(self._greatest)), 0, self.random.randrange(12))
        # The greatest length of each input is tried whatever it costs, since a pass claims as much.
        if self._goals and (self._goals[0].rank <= _GREATEST or self._has_room):
            goal = heappop(self._goals)
            yield from self._pursue(goal.domain, goal.length, goal.way)
        elif self._has_room and cases >= self._last_spare + _CASES_FOR_A_SPARE_ONE:
            self._last_spare = cases
            goal = self.random.choice(self._planned)
            yield from self._pursue(goal.domain, goal.length, self.random.randrange(12))

    @property
    def _has_room(self) -> bool:
        return self._spent <= _FIRST_VALUES + _VALUES_FOR_A_CASE * self.corpus.cases

    def _pursue(self, domain: Sized, length: int, way: int) -> Iterator[Proposal]:
        entries = [self.corpus.pick() for _ in range(_PARENTS_TRIED)]
        if not length and self.corpus.near_misses:
            # The case that came nearest to a counter's threshold has the most items of the kind that it counts.
            entries.insert(0, self.corpus.near_misses[self.corpus.pick_near_miss()].entry)
        base, part = self._parent_with(domain, sorted(entries, key=_was_turned_down))
        stretches = stretches_of(part, self.context.sampler)
        for turn in range(len(stretches)):
            drawn = _DrawnOut(base, part.path, domain, stretches[(way + turn) % len(stretches)])
            proposals = self._case(drawn, length) if length else self._measure(drawn)
            if proposals:
                yield from proposals
                return

    def _parent_with(self, domain: Sized, entries: list[CorpusEntry]) -> tuple[Value, Part]:
        drawn = (self.context.sampler.value(self.domain) for _ in range(10 * _PARENTS_TRIED))
        for values in ((entry.value for entry in entries), drawn):
            for value in values:
                if parts := [part for part in parts_of(self.domain, value) if part.domain is domain]:
                    return value, self.random.choice([part for part in parts if part.value] or parts)
        raise OutsideDomainError

    def _case(self, drawn: _DrawnOut, length: int, follow_up: FollowUp | None = None) -> list[Proposal]:
        if length > self._greatest[drawn.domain]:
            return []
        try:
            value = drawn.stretch(length)
        except OutsideDomainError:
            return []
        if not follow_up:
            self._spent += cost_of(drawn.domain, len(value))
        return self.changed(drawn.base, {drawn.path: value}, follow_up or partial(self._ran, drawn.domain, length))

    def _ran(self, domain: Sized, length: int, seen: Observation) -> Iterator[Proposal]:
        """One case that passes a limit says so. More of them would only use up the time."""
        if not _LIMITS.isdisjoint(seen.features):
            self._greatest[domain] = min(self._greatest[domain], length // 2)
        return iter(())

    def _measure(self, drawn: _DrawnOut) -> list[Proposal]:
        """Two short cases show which comparisons move with the length, and how fast."""
        longer = min(ordinary_length(drawn.domain), max(len(drawn.own_value), 6) + 6)
        shorter = longer - self.random.choice((3, 4))

        def after_shorter(first: Observation) -> list[Proposal]:
            return self._case(drawn, longer, partial(self._follow, drawn, shorter, longer, first))

        return self._case(drawn, shorter, after_shorter) if shorter > 0 else []

    def _follow(
        self, drawn: _DrawnOut, shorter: int, longer: int, first: Observation, second: Observation
    ) -> Iterator[Proposal]:
        observer, lengths = self.context.observer, set()
        for site in sorted(first.numbers.keys() & second.numbers.keys()):
            before, gap = (seen.numbers[site][1] - seen.numbers[site][2] for seen in (first, second))
            slope = (gap - before) / (longer - shorter)
            if not math.isfinite(slope) or slope * gap >= 0 or not self._is_open(drawn.domain, site):
                continue
            is_count, is_test = abs(slope) == 1, site in observer.sites_of("test")
            most = self._greatest[drawn.domain]
            if not (is_count and is_test):
                most = min(most, _LARGEST_INDIRECT)
            if (is_count or is_test) and longer < (length := longer - gap / slope) <= most:
                self._followed[drawn.domain, site] += 1
                lengths |= {math.ceil(length), math.ceil(length) + 1}
        for length in sorted(lengths):
            if self._has_room or length == max(lengths):
                yield from self._case(drawn, length)

    def _is_open(self, domain: Sized, site: Site) -> bool:
        if self._followed[domain, site] >= _TRIES_FOR_A_SITE:
            return False
        return not all(self.corpus.has_seen(site, outcome) for outcome in (BELOW, EQUAL, ABOVE))


def _was_turned_down(entry: CorpusEntry) -> bool:
    return any(isinstance(each, tuple) and each[0] == "ending" for each in entry.observation.features)


def _stretchable(domain: Domain, *, is_input: bool) -> Iterator[Sized]:
    """The steps of a workflow and the conditions of a case have lengths of their own."""
    if is_input and isinstance(domain, Sized) and greatest_length(domain) > ordinary_length(domain):
        yield domain
    match domain:
        case Objects(fields):
            for name, inner in fields.items():
                yield from _stretchable(inner, is_input=is_input or name == "inputs")
        case Either(options):
            for option in options:
                yield from _stretchable(option, is_input=is_input)
        case Arrays(items):
            yield from _stretchable(items, is_input=is_input)
