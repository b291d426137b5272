"""A case's clock and time zone: as they are stored, and as the domains in which a search varies them."""

import calendar
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from modernize.formats.domains import NULL, Choice, Domain, Objects, Scale, Seldom
from modernize.formats.errors import Place
from modernize.formats.values import Value
from modernize.formats.zones import zone_info

_YEARS = range(1970, 10_000 - 101)
"""A process cannot be shown an earlier time, and `after_days` may add a century."""
_FIELDS = ("year", "month", "day", "hour", "minute", "second", "fold")


def parse_clock(text: str) -> datetime:
    """With no offset it is in UTC, as in the manifest."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f'`{text:.40}` is not a date and time. Write it like "2024-12-31T23:59:59+01:00".') from None
    if moment.microsecond or moment.year not in _YEARS:
        raise ValueError(f"the clock stands at a whole second, in the years {_YEARS[0]} to {_YEARS[-1]}. Correct it.")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def has_own_time(conditions: Mapping[str, Value]) -> bool:
    return "clock" in conditions or "timezone" in conditions


def wall_clock(moment: datetime) -> dict[str, Value]:
    """As a search holds it. `fold` is 1 in the second pass of an hour that comes twice."""
    return {name: getattr(moment, name) for name in _FIELDS}


@dataclass(frozen=True, eq=False)
class TimeCondition(Seldom):
    """The clock or the zone, which is null where it is the manifest's."""

    timing: "Timing"

    def convert(self, stored: Value, place: Place) -> Value:
        """A saved case may have one that no search would try."""
        return stored


@dataclass(frozen=True)
class Timing:
    """The usual time of an operation or a workflow, and how far a search may stray from it.

    A search holds a clock as it reads in the case's own zone. A case then stays at midnight when its zone changes,
    so shrinking can tell whether it needs the zone.
    """

    clock: datetime
    zone: str
    has_zone_of_a_side: bool
    """A binding or a side sets `zone` for itself, so it is not that of the case."""
    other_zones: tuple[str, ...]
    span: tuple[datetime, datetime] | None
    """The first and last clock that may be tried. None where the manifest sets it."""
    is_named: bool
    """A side's own code names the time, and not only a library that it may use."""

    def varied(self) -> dict[str, Domain]:
        varied: dict[str, Domain] = {}
        if self.span:
            bounds = [(self.span[0].year, self.span[1].year), (1, 12), (1, 31), (0, 23), (0, 59), (0, 59), (0, 1)]
            fields: dict[str, Domain] = {
                name: Scale("integer", low, high) for name, (low, high) in zip(_FIELDS, bounds, strict=True)
            }
            varied["clock"] = TimeCondition([NULL, Objects(fields)], "clock", self)
        if self.other_zones:
            varied["timezone"] = TimeCondition([NULL, Choice(self.other_zones)], "timezone", self)
        return varied

    def zone_of(self, conditions: Mapping[str, Value]) -> tzinfo:
        return zone_info(conditions.get("timezone") or self.zone)

    def spans(self, moment: datetime) -> bool:
        if not self.span:
            return False
        first, last = self.span
        return first.year <= moment.year <= last.year and moment <= last

    def moment_of(self, conditions: Mapping[str, Value]) -> datetime:
        """The clock of a search's value, in its zone."""
        zone, clock = self.zone_of(conditions), conditions.get("clock")
        if not isinstance(clock, dict):
            return (parse_clock(clock) if clock else self.clock).astimezone(zone)
        assert self.span
        day = min(clock["day"], calendar.monthrange(clock["year"], clock["month"])[1])
        local = datetime(**{**clock, "day": day}, tzinfo=zone)
        return min(local.astimezone(UTC), self.span[1]).astimezone(zone)

    def with_clock_for_zone(self, value: dict[str, Value]) -> dict[str, Value] | None:
        """For a search's value that has only another zone: the same time on the wall, in the usual zone."""
        if not value.get("timezone") or value.get("clock") or not self.spans(moment := self.moment_of(value)):
            return None
        return {**value, "timezone": None, "clock": wall_clock(moment)}

    def stored(self, conditions: dict[str, Value]) -> dict[str, Value]:
        """A case that has one of the two is given both, so that it means the same under any manifest."""
        if not has_own_time(conditions):
            return conditions
        stored = conditions | {"clock": self.moment_of(conditions).isoformat()}
        if not self.has_zone_of_a_side:
            stored.setdefault("timezone", self.zone)
        return stored

    def held(self, stored: dict[str, Value]) -> dict[str, Value]:
        """Undoes `stored`."""
        conditions = dict(stored)
        if conditions.get("timezone") == self.zone and not self.has_zone_of_a_side:
            del conditions["timezone"]
        if "clock" in conditions:
            moment = self.moment_of(conditions)
            if moment.timestamp() == self.clock.timestamp():
                del conditions["clock"]
            elif self.spans(moment):
                conditions["clock"] = wall_clock(moment)
        return conditions


def timing_in(varied: Mapping[str, Domain]) -> Timing | None:
    return next((each.timing for each in varied.values() if isinstance(each, TimeCondition)), None)
