"""Time zones, from the `tzdata` package and never from the machine, so that every run knows the same ones."""

import calendar
import re
import struct
from datetime import date
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from modernize.formats.errors import suggest

UTC_NAME = "UTC"
HEADER = struct.Struct(">4sc15x6l")
"""Of a block of a TZif file (RFC 8536)."""

_LAST_LISTED_YEAR = 2037
"""As in the files of `zic -b fat`. Later changes follow from the rule at a file's end, for those that read it."""
_ABBREVIATION, _TIME = r"(?:[A-Za-z]{3,}|<[\w+-]+>)", r"[+-]?\d+(?::\d+){0,2}"
_CHANGE = rf",M(\d+)\.(\d)\.(\d)(?:/({_TIME}))?"
_YEARLY_RULE = re.compile(rf"({_ABBREVIATION})({_TIME})({_ABBREVIATION})({_TIME})?{_CHANGE}{_CHANGE}")
_POSIX_ZONE = re.compile(rf"{_ABBREVIATION}{_TIME}.*")
_HOUR = 3600


class Offset(NamedTuple):
    """How far a zone's clocks are from UTC for a while, and what that is called."""

    seconds: int
    is_summer_time: bool
    abbreviation: str


class History(NamedTuple):
    """All the offsets of one zone."""

    first: Offset
    changes: list[tuple[int, Offset]]
    """Each with its time in seconds since 1970."""
    rule: str
    """For the time after the last change, as POSIX writes it."""


def zone_file(name: str) -> bytes:
    return files("tzdata.zoneinfo").joinpath(name).read_bytes()


@cache
def zone_names() -> dict[str, int]:
    """Each with its position in the alphabet."""
    names = files("tzdata").joinpath("zones").read_text().split()
    return {name: position for position, name in enumerate(sorted(names, key=str.lower))}


def known_zone(name: str) -> str:
    if name not in zone_names():
        raise ValueError(not_a_zone(name))
    return name


def not_a_zone(name: str) -> str:
    city = name.lower().replace(" ", "_").rpartition("/")[2]
    of_that_city = [each for each in zone_names() if each.lower().endswith(f"/{city}")]
    return f"`{name:.60}` is not a time zone. {suggest(name, of_that_city or zone_names())}"


def check_tz_variable(text: str) -> None:
    """Raises ValueError for a TZ that the C library would silently take for UTC."""
    name = text.removeprefix(":")
    if name and not name.startswith("/") and not _POSIX_ZONE.fullmatch(name):
        known_zone(name)


@cache
def zone_info(name: str) -> ZoneInfo:
    with files("tzdata.zoneinfo").joinpath(name).open("rb") as file:
        return ZoneInfo.from_file(file, name)


def history_of(name: str) -> History:
    """With the changes that the package's file leaves to its rule."""
    data = zone_file(name)
    _, _, universal, standard, leaps, count, kinds, letters = HEADER.unpack_from(data)
    start = HEADER.size + 5 * count + 6 * kinds + letters + 8 * leaps + standard + universal
    *_, count, kinds, letters = HEADER.unpack_from(data, start)
    *listed, table, names = struct.unpack_from(f">{count}q{count}B{6 * kinds}s{letters}s", data, start + HEADER.size)
    offsets = [
        Offset(seconds, is_summer_time, names[at:].partition(b"\0")[0].decode())
        for seconds, is_summer_time, at in struct.iter_unpack(">l?B", table)
    ]
    changes = [(time, offsets[kind]) for time, kind in zip(listed[:count], listed[count:], strict=True)]
    rule = data.rsplit(b"\n", 2)[1].decode()
    if changes:
        last = changes[-1][0]
        changes += [change for change in _changes_by(rule) if change[0] > last]
    return History(offsets[0], changes, rule)


@cache
def clock_changes(name: str) -> list[int]:
    """When a zone's clocks were or will be put forward or back, in seconds since 1970."""
    pairs = pairwise(history_of(name).changes)
    return [time for (_, before), (time, after) in pairs if before.seconds != after.seconds]


@cache
def _changes_by(rule: str) -> list[tuple[int, Offset]]:
    if not (match := _YEARLY_RULE.fullmatch(rule)):
        return []
    winter = Offset(-_seconds(match[2]), False, match[1].strip("<>"))
    summer = Offset(-_seconds(match[4]) if match[4] else winter.seconds + _HOUR, True, match[3].strip("<>"))
    changes = []
    for year in range(1970, _LAST_LISTED_YEAR + 1):
        changes.append((_local_time(year, *match.group(5, 6, 7, 8)) - winter.seconds, summer))
        changes.append((_local_time(year, *match.group(9, 10, 11, 12)) - summer.seconds, winter))
    return sorted(changes)


def _local_time(year: int, month: str, week: str, weekday: str, time: str | None) -> int:
    """Weekday 0 is Sunday, and week 5 is the last."""
    first = 1 + (int(weekday) - date(year, int(month), 1).isoweekday()) % 7
    days = range(first, calendar.monthrange(year, int(month))[1] + 1, 7)
    return calendar.timegm((year, int(month), days[: int(week)][-1], 0, 0, 0)) + _seconds(time or "2")


def _seconds(time: str) -> int:
    size = sum(int(part) * unit for part, unit in zip(time.lstrip("+-").split(":"), (_HOUR, 60, 1), strict=False))
    return -size if time.startswith("-") else size
