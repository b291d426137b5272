"""Builds the values that a manifest's expressions ask for, from this side's own classes and libraries."""

import calendar
import datetime
import decimal
import importlib
import os
import re
import sys
import time

import modernize_loading as loading
from modernize_values import INTEGERS, TEXT, Recipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](.+))?\Z")
TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6}))?)?(Z|[-+]\d\d:?\d\d)?\Z")
OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)\Z")
SECONDS_IN_A_DAY = 86400


class _Zone(datetime.tzinfo):
    """Where `timezone` or `zoneinfo` is missing. A time that occurs twice, or never, takes the earlier offset."""

    def __init__(self, key=0):
        # type: (Any) -> None
        self._key = key

    def _at(self, seconds):
        # type: (int) -> tuple[int, str, int]
        """The offset, the name, and whether it is summer time."""
        if isinstance(self._key, INTEGERS):
            hours, minutes = divmod(abs(self._key), 60)
            sign = "-" if self._key < 0 else "+"
            return self._key * 60, "UTC%s%02d:%02d" % (sign, hours, minutes) if self._key else "UTC", 0
        before = os.environ.get("TZ", "UTC")
        os.environ["TZ"] = self._key
        time.tzset()
        try:
            local = time.localtime(seconds)
            return calendar.timegm(local) - seconds, time.strftime("%Z", local), local.tm_isdst
        finally:
            os.environ["TZ"] = before
            time.tzset()

    def _of(self, moment):
        # type: (Any) -> tuple[int, str, int]
        wall = calendar.timegm(moment.replace(tzinfo=None).timetuple()) if moment else 0
        early, late = self._at(wall - SECONDS_IN_A_DAY), self._at(wall + SECONDS_IN_A_DAY)
        return late if self._at(wall - early[0]) != early and self._at(wall - late[0]) == late else early

    def utcoffset(self, moment):
        # type: (Any) -> Any
        is_known = moment or isinstance(self._key, INTEGERS)
        return datetime.timedelta(seconds=self._of(moment)[0]) if is_known else None

    def tzname(self, moment):
        # type: (Any) -> str
        return self._of(moment)[1]

    def dst(self, moment):
        # type: (Any) -> Any
        return None if isinstance(self._key, INTEGERS) else datetime.timedelta(hours=self._of(moment)[2])

    def fromutc(self, moment):
        # type: (Any) -> Any
        seconds = calendar.timegm(moment.replace(tzinfo=None).timetuple())
        return moment + datetime.timedelta(seconds=self._at(seconds)[0])

    def __str__(self):
        # type: () -> str
        return self.tzname(None) if isinstance(self._key, INTEGERS) else str(self._key)


def _is_text(value):
    # type: (Any) -> bool
    return isinstance(value, (str, TEXT))


def _matched(pattern, text, example):
    # type: (Any, Any, str) -> Any
    found = pattern.match(text)
    if not found:
        raise ValueError("%r is not written like %r" % (text, example))
    return found.groups()


def _zone(given):
    # type: (Any) -> Any
    """From a name, an offset as text, or minutes east of UTC."""
    if given is None or isinstance(given, datetime.tzinfo):
        return given
    if given in ("Z", "UTC"):
        given = 0
    elif _is_text(given) and OFFSET.match(given):
        sign, hours, minutes = _matched(OFFSET, given, "+01:00")
        given = int(sign + "1") * (int(hours) * 60 + int(minutes))
    if not _is_text(given):
        offset = datetime.timedelta(minutes=int(given))
        return _Zone(int(given)) if loading.PYTHON_2 else datetime.timezone(offset)
    if sys.version_info >= (3, 9):
        return importlib.import_module("zoneinfo").ZoneInfo(given)
    if not os.path.isfile(os.path.join(os.environ.get("TZDIR", "/usr/share/zoneinfo"), given)):
        raise KeyError("No time zone found with key %s" % given)
    return _Zone(str(given))


def _date(first, *rest):
    # type: (Any, *Any) -> Any
    return datetime.date(first, *rest) if rest else _datetime(first).date()


def _time(first, *rest, **options):
    # type: (Any, *Any, **Any) -> Any
    zone = options.get("zone")
    if _is_text(first):
        hour, minute, second, fraction, offset = _matched(TIME_OF_DAY, first, "13:05:00")
        plain = datetime.time(int(hour), int(minute), int(second or 0), int((fraction or "").ljust(6, "0")))
        zone = offset if zone is None else zone
    elif rest:
        plain = datetime.time(first, *rest)
    elif not 0 <= first < SECONDS_IN_A_DAY:
        raise ValueError("a day has no second %s" % first)
    else:
        plain = (datetime.datetime.min + datetime.timedelta(seconds=float(first))).time()
    return plain.replace(tzinfo=_zone(zone))


def _datetime(first, *rest, **options):
    # type: (Any, *Any, **Any) -> Any
    zone = _zone(options.get("zone"))
    if _is_text(first):
        year, month, day, of_the_day = _matched(DAY, first, "2024-02-29T13:05:00")
        later = rest[0] if rest else of_the_day or 0
        later = later if isinstance(later, datetime.time) else _time(later)
        moment = datetime.datetime.combine(datetime.date(int(year), int(month), int(day)), later)
    elif rest:
        moment = datetime.datetime(first, *rest)
    else:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=float(first))
        moment = moment.replace(tzinfo=zone and _zone(0))
    if not zone:
        return moment
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _timedelta(*amounts, **named):
    # type: (*Any, **Any) -> Any
    return datetime.timedelta(*_with_floats(list(amounts)), **_with_floats(named))


def _with_floats(value):
    # type: (Any) -> Any
    """An expression's 0.5 is a Decimal, which neither `timedelta` nor numpy takes for a number."""
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    return float(value) if isinstance(value, decimal.Decimal) else value


def _path(*parts):
    # type: (*Any) -> Any
    try:
        module = importlib.import_module("pathlib")
    except ImportError:
        module = importlib.import_module("pathlib2")
    return module.Path(*parts)


def _bytes(given, encoding="utf-8"):
    # type: (Any, str) -> bytes
    if not isinstance(given, (bytes, TEXT)):
        return bytes(bytearray(list(given)))
    if isinstance(given, bytes):  # In Python 2 text arrives so, in UTF-8.
        return given if encoding == "utf-8" or not loading.PYTHON_2 else given.decode("utf-8").encode(encoding)
    return bytes(given.encode(encoding))


def _numbers(items, options):
    # type: (Any, dict[str, Any]) -> Any
    return items if options.get("dtype") == "object" else _with_floats(items)


def _array(items, dtype=None):
    # type: (Any, Any) -> Any
    return importlib.import_module("numpy").array(_numbers(items, {"dtype": dtype}), dtype=dtype and str(dtype))


def _series(items, **options):
    # type: (Any, **Any) -> Any
    return importlib.import_module("pandas").Series(_numbers(items, options), **options)


def _frame(rows, **options):
    # type: (Any, **Any) -> Any
    types = options.pop("dtype") if isinstance(options.get("dtype"), dict) else None
    frame = importlib.import_module("pandas").DataFrame(_numbers(rows, options), **options)
    return frame.astype(types) if types else frame


FUNCTIONS = {
    "date": _date,
    "datetime": _datetime,
    "time": _time,
    "timedelta": _timedelta,
    "path": _path,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "bytes": _bytes,
    "array": _array,
    "series": _series,
    "frame": _frame,
}  # type: dict[str, Any]


class Builder(object):
    """Carries out recipes for the calls of one module."""

    def __init__(self, entry, module):
        # type: (loading.Entry, Any) -> None
        self._entry = entry
        self._module = module

    def built(self, value):
        # type: (Any) -> Any
        if isinstance(value, list):
            return [self.built(item) for item in value]
        if isinstance(value, dict):
            return {self.built(key): self.built(item) for key, item in value.items()}
        if not isinstance(value, Recipe):
            return value
        operands = self.built(value.operands)
        keywords = {name: self.built(item) for name, item in value.keywords}
        if value.function == "new":
            return self._named(operands[0])(*operands[1:], **keywords)
        if value.function == "named":
            return self._named(*operands)
        # An input that may be null stays so.
        return None if operands and operands[0] is None else FUNCTIONS[value.function](*operands, **keywords)

    def _named(self, reference, *members):
        # type: (Any, *Any) -> Any
        place, _, name = reference.replace("\\", "/").rpartition(":")
        names = name.split(".")
        found = self._home(place.strip()) if place else self._module  # type: Any
        if not place and not hasattr(found, names[0]) and hasattr(loading.BUILTINS, names[0]):
            found = loading.BUILTINS
        for each in names:
            found = getattr(found, each)
        for each in members:
            if each is None:
                return None
            found = found[each] if each in getattr(found, "__members__", ()) else getattr(found, each)
        return found

    def _home(self, place):
        # type: (Any) -> Any
        if not place.endswith(".py"):
            return importlib.import_module(place)
        place = os.path.normpath(place)
        entry = loading.Entry(place.decode("utf-8") if isinstance(place, bytes) else place, is_script=False)
        if entry.path == self._entry.path:
            return self._module
        sys.path.extend(folder for folder in entry.folders if folder not in sys.path)
        return entry.module()
