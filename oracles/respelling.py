"""Describes how a value was rewritten without the value, so that one change is known wherever it shows."""

import contextlib
import re
from collections.abc import Hashable
from datetime import datetime, timedelta

from modernize.formats.values import Value, plain_text
from modernize.oracles.alignment import common_ends
from modernize.oracles.scalars import type_name

_LONGEST_LINE = 600
"""A longer text is hardly one value that was rewritten, and this is asked of every differing case."""
_LONGEST_EDIT = 12
"""Room for an entity or a short word. Higher, and two different messages count as one respelling."""
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
    rf"(?:\d{{1,4}}(?P<mark>[-/.])\d\d?(?P=mark)\d{{1,4}}|{_DAY}[ -]{_MONTH},?[ -]\d{{2,4}}|{_MONTH} {_DAY},? \d{{4}})"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[AP]M)?(?:Z| ?[-+]\d\d:?\d\d| UTC| GMT)?"
_MOMENT = re.compile(rf"(?<!\d)(?:{_DATE}(?:(?:T|,? | at ){_TIME})?|{_TIME})(?!\d)", re.ASCII | re.IGNORECASE)


def time_change(old: Value, new: Value) -> Hashable | None:
    """How a date or a time is written differently, or moved to another zone, in texts that are otherwise the same.

    None for one that is merely another day, since two unrelated faults often do that.
    """
    first, second = _line(old), _line(new)
    if not first or not second:
        return None
    moments = _changed_moments(first, second) or [pair[::-1] for pair in _changed_moments(second, first)]
    changes = {_moment_change(one, other) for one, other in moments}
    return changes.pop() if len(changes) == 1 else None


def same_edit(old: Value, new: Value) -> Hashable | None:
    """The few characters, other than digits, that were put in place of others. Or the change of type alone."""
    first, second = _line(old), _line(new)
    if first is None or second is None:
        return None
    if first == second:
        return None if type_name(old) == type_name(new) else (type_name(old), type_name(new))
    start, end = common_ends(first, second)
    edit = first[start : len(first) - end], second[start : len(second) - end]
    is_small = max(map(len, edit)) <= _LONGEST_EDIT and not re.search(r"\d", "".join(edit))
    return edit if is_small else None


def _line(value: Value) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if value is None or isinstance(value, dict | list | tuple):
        return None
    text = plain_text(value)
    return text if len(text) <= _LONGEST_LINE else None


def _changed_moments(known: str, other: str) -> list[tuple[str, str]]:
    """Each moment of one text that differs from what stands in its place in the other, if all the rest is the same."""
    moments = list(_MOMENT.finditer(known))
    if not moments or not other.startswith(known[: moments[0].start()]):
        return []
    pairs, position = [], moments[0].start()
    for moment, following in zip(moments, [*moments[1:], None], strict=True):
        between = known[moment.end() : following.start() if following else None]
        if following:
            # What stands between two moments may also stand inside one, as a space does.
            whole = _MOMENT.match(other, position)
            end = other.find(between, whole.end() if whole else position + 1)
        elif other.endswith(between):
            end = len(other) - len(between)
        else:
            return []
        if end <= position:
            return []
        pairs.append((moment[0], other[position:end]))
        position = end + len(between)
    return [(one, two) for one, two in pairs if one != two]


def _moment_change(old: str, new: str) -> Hashable | None:
    numbers = [re.findall(r"\d+", each) for each in (old, new)]
    if not all(numbers):
        return None
    if _shape(old) != _shape(new):
        return _shape(old), _shape(new)
    if sorted(map(int, numbers[0])) == sorted(map(int, numbers[1])) and numbers[0] != numbers[1]:
        return _shape(old), "padded" if [*map(int, numbers[0])] == [*map(int, numbers[1])] else "in another order"
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        shift = datetime.fromisoformat(new) - datetime.fromisoformat(old)
        if shift and abs(shift) <= timedelta(hours=14) and not shift % timedelta(minutes=30):
            return _shape(old), shift
    return None


def _shape(moment: str) -> str:
    """With `9` for a number, `Y` for a year of four digits and `a` for a word."""
    words = re.sub(r"[^\W\d]{2,}", "a", moment)
    return re.sub(r"\d+", lambda number: "Y" if len(number[0]) == 4 else "9", words)
