"""Reads the values that probes see. Only the built-in types' own methods are called, never those of a subclass."""

import operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

UNICODE = type(b"".decode("ascii"))
LONG = type(2**64)
INTEGERS = frozenset([int, LONG])
NUMBERS = INTEGERS | {float}
SECONDS_IN_A_DAY = 86400.0
LONGEST_TUPLE = 6
"""Parts that are read. A sort key seldom has more, and each costs a call."""
LARGEST_EXACT, LEAST_EXACT = 1e40, 1e-40
"""A Decimal outside these would make a huge fraction."""
DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)


def _datetime_reader(base):
    # type: (Any) -> Callable[[Any], float]
    def days(moment):
        # type: (Any) -> Any
        time = base.time(moment)
        return base.toordinal(moment) + (time.hour * 3600 + time.minute * 60 + time.second) / SECONDS_IN_A_DAY

    return days


def _old_decimal(number):
    # type: (Any) -> float
    """Python 2's own conversion goes through `str`, which a subclass may replace."""
    return float("%s%se%s" % ("-" * number._sign, number._int, number._exp))


def _reader_for(base):
    # type: (Any) -> Any
    module, name = base.__module__, base.__name__
    if base is int or base is LONG or base is float:
        return base.__pos__
    if base is UNICODE:
        return lambda text: UNICODE.encode(text, "utf-8", "replace")
    if base is bytes:
        return lambda text: bytes.__getitem__(text, slice(None))
    if base is tuple:
        return lambda parts: tuple(map(plain, tuple.__getitem__(parts, slice(LONGEST_TUPLE))))
    if (module, name) == ("decimal", "Decimal"):
        return _old_decimal if hasattr(base, "_int") else base.__float__
    if (module, name) == ("fractions", "Fraction"):
        return lambda fraction: operator.truediv(fraction._numerator, fraction._denominator)
    if (module, name) == ("datetime", "datetime"):
        return _datetime_reader(base)
    if (module, name) == ("datetime", "date"):
        return base.toordinal
    if (module, name) == ("datetime", "timedelta"):
        return lambda span: base.total_seconds(span) / SECONDS_IN_A_DAY
    return None


class _ByType(dict):  # type: ignore[type-arg]
    """For each type, what `choose` gives for the first of its bases that it knows."""

    def __init__(self, choose):
        # type: (Callable[[Any], Any]) -> None
        self._choose = choose

    def __missing__(self, kind):
        # type: (Any) -> Any
        found = self[kind] = next(iter(filter(None, map(self._choose, type.mro(kind)))), None)
        return found


def _container_base(base):
    # type: (Any) -> Any
    return base if base in (dict, list, tuple, set, frozenset, bytes, UNICODE, type({}.keys())) else None


def _ratio_reader_for(base):
    # type: (Any) -> Any
    if (base.__module__, base.__name__) == ("fractions", "Fraction"):
        return lambda fraction: (fraction._numerator, fraction._denominator)
    if (base.__module__, base.__name__) != ("decimal", "Decimal"):
        return None
    if not hasattr(base, "_int"):
        return base.as_integer_ratio
    return lambda number: (
        (-1) ** number._sign * int(number._int) * 10 ** max(number._exp, 0),
        10 ** max(-number._exp, 0),
    )


READERS = _ByType(_reader_for)
CONTAINERS = _ByType(_container_base)
RATIO_READERS = _ByType(_ratio_reader_for)
DECIMALS = _ByType(lambda base: base if (base.__module__, base.__name__) == ("decimal", "Decimal") else None)


def plain(value):
    # type: (Any) -> Any
    """A number, UTF-8 bytes for text, a tuple of such values, or None for all else. Dates and spans are in days."""
    kind = type(value)
    if kind in NUMBERS or kind is bytes:
        return value
    read = READERS[kind]
    return read and read(value)


def ratio(value):
    # type: (Any) -> Any
    """A number's numerator and denominator, both whole unless it is a float. None for what is no number."""
    kind = type(value)
    if kind in NUMBERS:
        return value, 1
    read = RATIO_READERS[kind]
    return read(value) if read and LEAST_EXACT < abs(plain(value)) < LARGEST_EXACT else None


def length(value):
    # type: (Any) -> Any
    base = CONTAINERS[type(value)]
    return base and base.__len__(value)


def ordinal(text):
    # type: (bytes) -> int | None
    """The number of the day, if the text is an ISO date."""
    if len(text) != 10 or text[4::3] != b"--" or not (text[:4] + text[5:7] + text[8:]).isdigit():
        return None
    year, month = int(text[:4]), int(text[5:7])
    if not 1 <= month <= 12:
        return None
    leap_years_until = year if month > 2 else year - 1
    leap_days = leap_years_until // 4 - leap_years_until // 100 + leap_years_until // 400
    return (year - 1) * 365 + leap_days + DAYS_BEFORE_MONTH[month - 1] + int(text[8:])
