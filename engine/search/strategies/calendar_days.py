"""Puts date inputs on the days on which date code goes wrong."""

from collections.abc import Iterator
from datetime import UTC, datetime, time

from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.dates import DateForm, awkward_day, change_of_clocks, dates_in, has_dates, later
from modernize.engine.values.trees import Part, Path, leaves_of
from modernize.formats.domains import Objects, Scale
from modernize.formats.moments import timing_in
from modernize.formats.values import Value
from modernize.formats.zones import zone_names

_HOUR, _DAY = 3600, 86400
_AROUND_A_CHANGE = (0, -1, _HOUR // 2, -_HOUR // 2, _HOUR, -_HOUR, -_DAY, -_DAY, _DAY)
_YEARS = range(1971, 2038)
"""Outside them, runtimes know different changes of the clocks."""
_SHARE_WITHOUT_ZONES = 0.03
"""Of a search's cases. The sampler and the solvers reach the ends of months too, but never a change of the clocks."""
_SHARE_OF_CHANGES, _SHARE_IN_ANOTHER_ZONE = 0.75, 0.4
_LAST_HOURS = (23, 24)
"""An integer that ends at one of these is taken for an hour."""


class CalendarDays(Strategy):
    """Proposes a case with a date on a leap day, at the end of a month, or where a zone's clocks change."""

    name = "calendar-days"
    weight = 10

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        timing = timing_in(self.domain.fields) if isinstance(self.domain, Objects) else None
        self._other_zones = timing.other_zones if timing and timing.is_named else ()
        self._named_zones: list[str] = []
        self._proposed = 0

    def applies(self) -> bool:
        if not has_dates(self.domain):
            return False
        self._named_zones = [text for text in self.context.sampler.hints.texts if "/" in text and text in zone_names()]
        return True

    def propose(self) -> Iterator[Proposal]:
        has_zones = self._named_zones or self._other_zones
        if not self.corpus.cases or (not has_zones and self._proposed > _SHARE_WITHOUT_ZONES * self.corpus.cases):
            return
        value = self.corpus.pick().value
        if self.random.random() < 0.5:
            value = self.context.sampler.value(self.domain)
        if not (dates := dates_in(self.domain, value)):
            return
        self._proposed += 1
        self.random.shuffle(dates)
        (leaf, form), changes = dates[0], {}
        year, moment = self._year_for(leaf, form), None
        if (zone := self._zone()) and (moment := change_of_clocks(self.random, zone, year)):
            changes = self._hours_near(value, moment)
            if zone not in self._named_zones:
                changes["timezone",] = zone
        moment = moment or datetime.combine(awkward_day(self.random, year), time(), UTC)
        # A second date nearby makes a span that has the day in it.
        for leaf, form in dates[: self.random.randint(1, 2)]:
            shift = self.random.choice(_AROUND_A_CHANGE) if zone or leaf is not dates[0][0] else 0
            if leaf.domain.holds(new := form.written(later(moment, shift))):
                changes[leaf.path] = new
        yield from self.changed(value, changes)

    def _year_for(self, leaf: Part, form: DateForm) -> int:
        """One that the input can hold: that of a value drawn for it, if that is a date."""
        drawn = form.read(self.context.sampler.value(leaf.domain))
        if drawn and drawn.year in _YEARS:
            return drawn.year
        return self.random.randint(2020, 2028)

    def _zone(self) -> str | None:
        if self.random.random() > _SHARE_OF_CHANGES:
            return None
        may_leave = self._other_zones and self.context.are_ordinary_cases_done
        if may_leave and (not self._named_zones or self.random.random() < _SHARE_IN_ANOTHER_ZONE):
            return self.random.choice(self._other_zones)
        return self.random.choice(self._named_zones) if self._named_zones else None

    def _hours_near(self, value: Value, change: datetime) -> dict[Path, Value]:
        changes: dict[Path, Value] = {}
        for path, domain, _, _ in leaves_of(self.domain, value):
            is_an_hour = isinstance(domain, Scale) and domain.high in _LAST_HOURS and path[0] != "clock"
            hour = (change.hour + self.random.choice((0, 0, -1, 1))) % 24
            if is_an_hour and domain.holds(hour) and self.random.random() < 0.5:
                changes[path] = hour
        return changes
