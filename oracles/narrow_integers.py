"""Tells whether a difference may come from the 32-bit integers of the built-in PHP 5.2, and not from the port.

runners/php/wasm_integers.mjs notes where a run computed what 64 bits would not. A sum that only becomes a float leaves
no note, and is told by the values that differ.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from modernize.formats.manifest import SideKeys
from modernize.formats.trace import Trace
from modernize.formats.values import Value
from modernize.formats.wire import wire_fields
from modernize.oracles.mismatch import Mismatch

_LARGEST_OF_32, _LARGEST_OF_64 = 2**31 - 1, 2**63 - 1
_PRINTED_IN_FULL = 10**14
"""PHP prints a float with 14 digits."""
_LONG_NUMBER = re.compile(r"(?<![\d.])(-?(?:\d\.\d+[eE]\+\d\d?|\d{10,19}(?:\.0)?))(?!\.?\d)")
_LONGEST_NOTE = 200


def has_narrow_integers(side: SideKeys) -> bool:
    return side.runtime == "php5.2" and not side.image


def narrow_cause(mismatches: Sequence[Mismatch], inputs: Value, traces: Sequence[Trace]) -> str:
    """What may have made all of the mismatches, or nothing. `traces` are those of the sides with 32 bits so far."""
    fields = (content for trace in traces for tag, content in wire_fields(trace.probes) if tag == b"W")
    texts = [content[:_LONGEST_NOTE].decode(errors="replace").partition(" ") for content in fields]
    notes = {kind: place for kind, _, place in reversed(texts)}
    if "value" in notes:
        return notes["value"]
    if "limit" in notes and any(map(_is_large, _leaves(inputs))):
        return notes["limit"]
    if any(isinstance(each, int) and _PRINTED_IN_FULL <= abs(each) <= _LARGEST_OF_64 for each in _leaves(inputs)):
        return "an input of more than 14 digits, which it takes as a float"
    if notes and all(_blanked(each.legacy) == _blanked(each.modern) is not None for each in mismatches):
        return next(iter(notes.values()))
    if all(not each.missing and _is_same_but_for_width(each.legacy, each.modern) for each in mismatches):
        return "a whole number past 2147483647, which it holds as a float"
    return ""


def _leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value


def _is_large(value: Value) -> bool:
    if isinstance(value, str):
        return any(_is_large(Decimal(each)) for each in _LONG_NUMBER.findall(value))
    size = Decimal(value).copy_abs() if isinstance(value, int | float | Decimal) else Decimal()
    return size.is_finite() and size >= _LARGEST_OF_32


def _blanked(value: Value) -> str | None:
    """With a mark for each large number. None if it has none."""
    return _LONG_NUMBER.sub("#", str(value)) if not isinstance(value, dict | list) and _is_large(value) else None


def _is_same_but_for_width(old: Value, new: Value) -> bool:
    if isinstance(old, bytes) and isinstance(new, bytes):
        old, new = old.decode("latin-1"), new.decode("latin-1")
    if isinstance(old, str) and isinstance(new, str):
        olds, news = _LONG_NUMBER.split(old), _LONG_NUMBER.split(new)
        pairs = [pair for pair in zip(olds[1::2], news[1::2], strict=False) if pair[0] != pair[1]]
        return olds[::2] == news[::2] and bool(pairs) and all(_is_float_of(Decimal(a), Decimal(b)) for a, b in pairs)
    if not (isinstance(old, int | float | Decimal) and isinstance(new, int | float | Decimal)):
        return False
    return _is_large(old) and _is_large(new) and _is_float_of(Decimal(old), Decimal(new))


def _is_float_of(narrow: Decimal, wide: Decimal) -> bool:
    """Or whether each is its own PHP_INT_MAX."""
    if not _LARGEST_OF_32 <= abs(wide) <= _LARGEST_OF_64 + 1 or wide != wide.to_integral_value():
        return False
    if abs(narrow) - _LARGEST_OF_32 in (0, 1) and abs(wide) >= _LARGEST_OF_64:
        return True
    return narrow == wide or (abs(wide) >= _PRINTED_IN_FULL and abs(narrow - wide) * _PRINTED_IN_FULL <= 5 * abs(wide))
