"""Runs cases at other times and in other zones."""

import calendar
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta, tzinfo
from functools import partial

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import ABOVE, BELOW, EQUAL, Observation, Site
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.dates import awkward_day, change_of_clocks, dates_in, later, moments_named
from modernize.engine.values.trees import with_changes
from modernize.formats.domains import Either, Objects
from modernize.formats.moments import Timing, timing_in, wall_clock
from modernize.formats.values import Value
from modernize.formats.zones import zone_names

_HOUR, _DAY = 3600, 86400
_LANDMARKS = (
    "2024-12-31T23:59:59",  # Day 366, in the next year's first ISO week.
    "2027-01-01T00:00:00",  # In week 53 of the year before.
    "2025-08-31T12:00:00",  # A Sunday in summer, before a shorter month.
    "2025-01-31T09:05:07",
    "2038-01-19T03:14:08",  # The first second that 32 bits do not hold.
    "2025-03-01T00:30:00",  # A Saturday, after a February of 28 days.
    "2025-12-01T18:00:00",
    "2026-06-15T06:00:00",
)
"""Tried first, in turn with the zones, so that a search of few cases has had the likeliest."""
_TIMES = (time(), time(23, 59, 59), time(12), time(0, 30), time(23, 30), time(11, 59, 59), time(12, 30))
_AROUND_A_CHANGE = (0, -1, _HOUR // 2, -_HOUR // 2, _HOUR, -_HOUR, -12 * _HOUR, -_DAY + 1800, _DAY - 1800)
_FREE_CASES, _CASES_FOR_A_PATH, _SHARE_WITHOUT_A_SIGN = 24, 3, 0.02
"""All that code gets which only may read the time, until a case shows that it does.

Each loads the side's modules anew. Past the free ones there are so many for each path, up to that share of the cases.
"""
_MOST_PATHS = 1000
"""That are counted. In some programs every case has its own."""
_SHARE_IN_ANOTHER_ZONE, _SHARE_NEAR_ITS_DATES = 0.4, 0.3
"""The rest stay plain, so that a fault which needs only a day is found without a zone."""
_UNITS = ("years", "months", "days", "hours", "minutes", "seconds")
_STARTS_FOR_A_COMPARISON = 3
"""Each takes a dozen cases or more, and some comparisons cannot go every way."""
_MOST_COMPARISONS_AT_ONCE = 2


class Clock(Strategy):
    """Proposes a case of the corpus at a time at which date code goes wrong, or at one that turns a comparison."""

    name = "clock"
    weight = 18

    _timing: Timing

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._proposed = 0
        self._has_had_an_effect = False
        self._paths: set[tuple[int, int]] = set()
        self._starts: Counter[Site] = Counter()
        self._least_gap: dict[Site, float] = {}

    def applies(self) -> bool:
        domain = self.domain.options[0] if isinstance(self.domain, Either) else self.domain
        if not isinstance(domain, Objects) or not (timing := timing_in(domain.fields)):
            return False
        self._timing, hints = timing, self.context.sampler.hints
        self._constants = [each for each in moments_named([*hints.texts, *hints.numbers]) if timing.spans(each)]
        self._day_counts = [int(each) for each in hints.numbers if 1 < each <= 1000 and each == int(each)]
        self._named_zones = [text for text in hints.texts if "/" in text and text in zone_names()]
        return True

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if not entry.observation.unusual and len(self._paths) < _MOST_PATHS:
            self._paths.add(entry.observation.paths)
        return ()

    @property
    def _is_worth_it(self) -> bool:
        allowance = _FREE_CASES + min(_CASES_FOR_A_PATH * len(self._paths), _SHARE_WITHOUT_A_SIGN * self.corpus.cases)
        return self._timing.is_named or self._has_had_an_effect or self._proposed < allowance

    def propose(self) -> Iterator[Proposal]:
        if self.context.are_ordinary_cases_done and self._is_worth_it:
            parent = self.corpus.pick()
            value = self._next(parent.value)
            self._proposed += 1
            yield Proposal(value, partial(self._look, parent, value))

    def _next(self, value: Value) -> Value:
        timing, (turn, is_for_a_zone) = self._timing, divmod(self._proposed, 2)
        zones = timing.other_zones
        if not timing.span:
            return {**value, "timezone": zones[self._proposed % len(zones)]}
        if is_for_a_zone and turn < len(zones):
            return {**value, "timezone": zones[turn]}
        if not is_for_a_zone and turn < len(_LANDMARKS):
            return self._at(value, datetime.fromisoformat(_LANDMARKS[turn]).replace(tzinfo=timing.zone_of(value)))
        if zones and self.random.random() < _SHARE_IN_ANOTHER_ZONE:
            value = {**value, "timezone": self.random.choice(zones)}
        if self.random.random() < _SHARE_NEAR_ITS_DATES and (near := self._near_its_dates(value)):
            return near
        return self._at(value, self._moment(value))

    def _at(self, value: Value, moment: datetime) -> Value:
        """The value as it is, if the clock may not go there."""
        moment = moment.astimezone(self._timing.zone_of(value))
        return {**value, "clock": wall_clock(moment)} if self._timing.spans(moment) else value

    def _moment(self, value: Value) -> datetime:
        timing, random = self._timing, self.random
        assert timing.span
        zone, roll = timing.zone_of(value), random.random()
        year = random.randint(timing.span[0].year, timing.span[1].year)
        if roll < 0.25 and self._constants:
            constant = random.choice(self._constants)
            if random.random() < 0.5:
                constant = constant.replace(tzinfo=zone)
            return later(constant, random.choice((0, -1, 1, _DAY - 1, _DAY, -_DAY)))
        names = [value.get("timezone") or timing.zone, *self._named_zones]
        if roll > 0.65 and (change := change_of_clocks(random, random.choice(names), year)):
            return later(change, random.choice(_AROUND_A_CHANGE))
        day = awkward_day(random, year)
        if random.random() < 0.3:
            day += timedelta(random.randrange(365))
        return self._some_time_on(datetime.combine(day, time()), zone)

    def _some_time_on(self, day: datetime, zone: tzinfo) -> datetime:
        hour, minute = self.random.randrange(24), self.random.choice((0, 59, self.random.randrange(60)))
        return datetime.combine(day, self.random.choice((self.random.choice(_TIMES), time(hour, minute))), zone)

    def _near_its_dates(self, value: Value) -> Value | None:
        """Brings the clock to one of the case's dates or to its anniversary, or else that date to the clock."""
        if not (dates := dates_in(self.domain, value)):
            return None
        leaf, form = self.random.choice(dates)
        days = self.random.choice((0, 0, 1, self.random.choice(self._day_counts or [7]) + self.random.randint(0, 1)))
        gap = timedelta(days * self.random.choice((1, -1)))
        zone, moment = self._timing.zone_of(value), self._moment(value)
        own = form.read(leaf.value)
        if own and self.random.random() < 0.6:
            if not self._timing.spans(own):
                own = _moved(own, "years", moment.year - own.year)
            if own.time() == time():
                own = self._some_time_on(own, zone)
            return self._at(value, own + gap)
        if not leaf.domain.holds(new := form.written(moment + gap)):
            return None
        return self._at(with_changes(self.domain, value, {leaf.path: new}), moment)

    def _look(self, parent: CorpusEntry, value: Value, seen: Observation) -> Iterator[Proposal]:
        """Finds the comparisons that the time has moved, and steers those that have not gone all three ways."""
        before = parent.observation
        moved = [site for site, now in seen.numbers.items() if before.numbers.get(site, now)[1:] != now[1:]]
        self._has_had_an_effect |= bool(moved) or seen.paths != before.paths
        if not self._timing.span:
            return
        open_sites = [site for site in moved if self._starts[site] < _STARTS_FOR_A_COMPARISON and self._is_open(site)]
        for site in open_sites[:_MOST_COMPARISONS_AT_ONCE]:
            self._starts[site] += 1
            self._least_gap.pop(site, None)
            yield from self._steer(site, value, seen)

    def _is_open(self, site: Site) -> bool:
        return not all(self.corpus.has_seen(site, outcome) for outcome in (BELOW, EQUAL, ABOVE))

    def _steer(self, site: Site, value: Value, seen: Observation) -> Iterator[Proposal]:
        """Takes one step in each unit, since the code may compare a year, a weekday or a timestamp."""
        gap = _gap_at(site, seen)
        if gap is None or abs(gap) >= self._least_gap.get(site, float("inf")):
            return
        self._least_gap[site] = abs(gap)
        for unit in _UNITS:
            if new := self._shifted(value, unit, 1):
                yield Proposal(new, partial(self._jump, site, value, gap, unit))
            if not gap and (new := self._shifted(value, unit, -1)):
                yield Proposal(new)

    def _jump(self, site: Site, value: Value, gap: float, unit: str, seen: Observation) -> Iterator[Proposal]:
        after_a_step = _gap_at(site, seen)
        if after_a_step is None or after_a_step == gap:
            return
        steps = round(gap / (gap - after_a_step))
        if not steps or not (new := self._shifted(value, unit, steps)):
            return
        if steps == 1:
            yield from self._steer(site, new, seen)
        else:
            yield Proposal(new, partial(self._steer, site, new))

    def _shifted(self, value: Value, unit: str, steps: int) -> Value | None:
        try:
            return self._at(value, _moved(self._timing.moment_of(value), unit, steps))
        except (OverflowError, ValueError):
            return None


def _gap_at(site: Site, seen: Observation) -> float | None:
    if site not in seen.numbers:
        return None
    _, left, right = seen.numbers[site]
    return left - right if abs(left - right) < float("inf") else None


def _moved(moment: datetime, unit: str, steps: int) -> datetime:
    """On the wall clock."""
    if unit not in ("years", "months"):
        return moment + timedelta(**{unit: steps})
    year, month = divmod(moment.year * 12 + moment.month - 1 + steps * (12 if unit == "years" else 1), 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))
