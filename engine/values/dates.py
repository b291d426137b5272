"""The inputs and constants that are dates, however they are written, and the days on which date code goes wrong."""

import calendar
import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from random import Random
from typing import NamedTuple

from modernize.engine.values.trees import Part, general, leaves_of
from modernize.formats.domains import Arrays, Domain, Either, Objects, Scale, Strings, exact_number
from modernize.formats.values import Value
from modernize.formats.zones import clock_changes, zone_info

_EPOCH, _DIGITS, _ISO = "%s", "%Y%m%d", "%Y-%m-%d"
_WITH_TIMES = [f"{_ISO}{gap}{time}" for time in ("%H:%M:%S", "%H:%M:%SZ", "%H:%M") for gap in " T"]
_WITH_SEPARATORS = (*_WITH_TIMES, _ISO, "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y")
_NAME_OF_A_DATE = re.compile(r"date|stamp|birth|expir|(?<![a-z])(day|dt|time|ts|dob|due|at|on|when)(?![a-z])", re.I)
_EXAMPLE = datetime(2024, 12, 25, 10, 20, 30, tzinfo=UTC)
_TIMESTAMPS = range(10**9, 2**32)
_YEARS = range(1970, 2100)
_SIZES = (2000, 2048)
"""Numbers that are far more often an amount than a year."""


class DateForm(NamedTuple):
    """How one input holds a date."""

    domain: Scale | Strings
    layout: str
    """For strftime."""

    def written(self, moment: datetime) -> Value:
        """It may lie outside the domain."""
        text = str(int(moment.timestamp())) if self.layout == _EPOCH else moment.strftime(self.layout)
        if isinstance(self.domain, Strings):
            return text
        return self.domain.value(self.domain.units(text) or 0)

    def read(self, value: Value) -> datetime | None:
        return _parsed(str(value), self.layout)


def _parsed(text: str, layout: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if layout == _EPOCH:
            return datetime.fromtimestamp(int(text), UTC)
        return datetime.strptime(text, layout).replace(tzinfo=UTC)
    return None


@lru_cache(maxsize=65536)
def form_of(domain: Domain, name: str) -> DateForm | None:
    """A pattern can show that an input is a date. For a plain text or number, its name has to."""
    is_named = bool(_NAME_OF_A_DATE.search(name))
    layouts: Sequence[str] = ()
    if isinstance(domain, Scale):
        if domain.kind == "date":
            return DateForm(domain, _ISO)
        if is_named and not domain.places:
            layouts = (_EPOCH, _DIGITS)
    elif isinstance(domain, Strings):
        if is_named:
            layouts = (_ISO, *_WITH_SEPARATORS, _DIGITS)
        elif domain.pattern and not domain.holds("a" * len(_EXAMPLE.date().isoformat())):
            layouts = _WITH_SEPARATORS
    else:
        return None
    forms = (DateForm(domain, layout) for layout in layouts)
    return next((form for form in forms if domain.holds(form.written(_EXAMPLE))), None)


def has_dates(domain: Domain, name: str = "") -> bool:
    match domain:
        case Objects(fields):
            return any(has_dates(inner, key) for key, inner in fields.items())
        case Arrays(items):
            return has_dates(items, name)
        case Either(options):
            return any(has_dates(option, name) for option in options)
    return form_of(domain, name) is not None


def dates_in(domain: Domain, value: Value) -> list[tuple[Part, DateForm]]:
    forms = ((leaf, form_of(leaf.domain, ("", *general(leaf.path))[-1])) for leaf in leaves_of(domain, value))
    return [(leaf, form) for leaf, form in forms if form]


def moments_named(literals: Iterable[Value]) -> list[datetime]:
    """The constants that read as a date, a timestamp or a year."""
    found = (moment for literal in literals for moment in _readings(literal))
    return list(dict.fromkeys(moment for moment in found if moment and moment.year in _YEARS))


def _readings(literal: Value) -> Iterator[datetime | None]:
    text, number = str(literal), exact_number(literal)
    if number is None:
        if text[:1].isdigit():
            yield from (_parsed(text, layout) for layout in _WITH_SEPARATORS)
    elif int(number) in _TIMESTAMPS and int(number) % 10**6:
        yield _parsed(text, _EPOCH)
    elif len(text) == len("YYYYMMDD"):
        yield _parsed(text, _DIGITS)
    elif int(number) in _YEARS and number not in _SIZES:
        yield _parsed(text, "%Y")


def awkward_day(random: Random, year: int) -> date:
    """The end or the start of a month, mostly of February or December, or a day near New Year or in a weekend."""
    month = random.choice((2, 12, random.randint(1, 12), random.randint(1, 12)))
    if month == 2 and random.random() < 0.5:
        year -= year % 4
    last = date(year, month, calendar.monthrange(year, month)[1])
    to_saturday = -((last.weekday() - calendar.SATURDAY) % 7)
    return last + timedelta(random.choice((0, 0, 0, 1, 1, -1, random.randint(-3, 4), to_saturday, to_saturday + 1)))


def change_of_clocks(random: Random, zone: str, year: int) -> datetime | None:
    """The first second after one, in that year if it has any, or else in the nearest that has."""
    middle = datetime(year, 7, 1, tzinfo=UTC).timestamp()
    nearest = sorted(clock_changes(zone), key=lambda time: abs(time - middle))[:2]
    return datetime.fromtimestamp(random.choice(nearest), zone_info(zone)) if nearest else None


def later(moment: datetime, seconds: int) -> datetime:
    """By the time that passes. Adding to a datetime would move its wall clock."""
    return datetime.fromtimestamp(moment.timestamp() + seconds, moment.tzinfo)
