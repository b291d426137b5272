"""Sums up what the probes see during one case. formats/probes.py describes the record."""

import itertools
import struct

from modernize_operands import NUMBERS, ordinal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BELOW, EQUAL, ABOVE, PATTERN = 1, 2, 4, 8
LONGEST_TEXT = 64
"""Bytes of an operand, as the format fixes them."""
MOST_RIGHT_OPERANDS = 32
"""At one site. More would give the search more to try, and make each record longer."""
LARGEST_NUMBER = 1e308
"""A larger integer does not fit the record's doubles."""
INFINITY = float("inf")

_pack_head = struct.Struct("<cI").pack
_pack_branch = struct.Struct("<II").pack
_pack_numbers = struct.Struct("<IIdd").pack
_pack_text = struct.Struct("<II").pack
_SIZES = [struct.pack("B", size) for size in range(LONGEST_TEXT + 1)]

counts = {}  # type: dict[int, int]
_numbers = {}  # type: dict[Any, list[Any]]
"""By site, or by site and member: the site, its flags, the nearest operands and their distance."""
_texts = {}  # type: dict[int, dict[bytes, tuple[int, bytes]]]
"""By site and right operand: the flags and a left operand."""


def note_numbers(site, left, right, key=None):
    # type: (int, Any, Any, Any) -> None
    if left < right:
        flag, distance = BELOW, right - left
    elif left > right:
        flag, distance = ABOVE, left - right
    elif left == right:
        flag, distance = EQUAL, INFINITY
    else:
        return
    key = key or site
    known = _numbers.get(key)
    if known is None:
        _numbers[key] = [site, flag, left, right, distance]
    elif distance < known[4]:
        known[1:] = known[1] | flag, left, right, distance
    else:
        known[1] |= flag


def note_text(site, left, right, flags):
    # type: (int, bytes, bytes, int) -> None
    rights = _texts.get(site)
    if rights is None:
        _texts[site] = {right: (flags, left)}
    elif right in rights:
        known, earlier = rights[right]
        if flags & ~known:
            rights[right] = known | flags, earlier if known & BELOW else left
    elif len(rights) < MOST_RIGHT_OPERANDS or (flags & EQUAL and len(rights) < 2 * MOST_RIGHT_OPERANDS):
        rights[right] = flags, left


def note(site, left, right, is_member=False):
    # type: (int, Any, Any, bool) -> None
    """Takes plain values. Two tuples stand for the first parts in which they differ."""
    kind = type(left)
    if kind is bytes:
        if type(right) is bytes:
            days = len(left) == 10 and ordinal(left)
            if days and ordinal(right):
                note_numbers(site, days, ordinal(right))
            else:
                note_text(site, left, right, EQUAL if left == right else BELOW)
    elif kind in NUMBERS:
        if type(right) in NUMBERS:
            note_numbers(site, left, right, (site, right) if is_member else None)
    elif kind is tuple and type(right) is tuple and left and right:
        for one, other in zip(left, right):
            if type(one) is not type(other) or one != other:
                break
        note(site, one, other)


def _field(tag, parts):
    # type: (bytes, Any) -> bytes
    content = b"".join(parts)
    return _pack_head(tag, len(content)) + content if content else b""


def _sized(text):
    # type: (bytes) -> bytes
    text = text[:LONGEST_TEXT]
    return _SIZES[len(text)] + text


def take_record():
    # type: () -> bytes
    """All that was noted since the last call. Other threads may still be adding to it, hence the copies."""
    record = (
        _field(b"B", itertools.starmap(_pack_branch, list(counts.items())))
        + _field(
            b"N",
            [
                _pack_numbers(site, flags, left, right)
                for site, flags, left, right, _ in list(_numbers.values())
                if abs(left) < LARGEST_NUMBER > abs(right)
            ],
        )
        + _field(
            b"T",
            [
                _pack_text(site, flags) + _sized(left) + _sized(right)
                for site, rights in list(_texts.items())
                for right, (flags, left) in list(rights.items())
            ],
        )
    )
    for table in (counts, _numbers, _texts):
        table.clear()
    return record
