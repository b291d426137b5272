"""Tells whether a difference may come from the 32-bit integers of the built-in PHP 5.2, and not from the port."""

import re
from decimal import Decimal

from modernize.formats.manifest import SideKeys
from modernize.formats.values import Value
from modernize.oracles.mismatch import Mismatch

_CAVEAT = (
    "This may come from the 32-bit integers of the built-in PHP 5.2: a number or a date here is past their range. "
    "If the old server had 64 bits, bound the input or give the side an `image`."
)

_LARGEST_INTEGER = 2**31 - 1
_LONG_NUMBER = re.compile(r"(?<![\w.])\d{10,20}(?!\w)|\d\.\d+E\+(?:9|1\d)\b")
_DATE = re.compile(r"\b(\d{4})-\d\d-\d\d")
_YEARS = range(1902, 2038)
"""Those that a 32-bit timestamp holds in full."""


def has_narrow_integers(side: SideKeys) -> bool:
    return side.runtime == "php5.2" and not side.image


def _is_out_of_range(value: Value) -> bool:
    if isinstance(value, dict):
        return passes_32_bits(*value.values())
    if isinstance(value, list | tuple):
        return passes_32_bits(*value)
    if isinstance(value, int | float | Decimal):
        size = Decimal(value).copy_abs()
        return size.is_finite() and size >= _LARGEST_INTEGER
    if not isinstance(value, str):
        return False
    has_long_number = any(float(number) >= _LARGEST_INTEGER for number in _LONG_NUMBER.findall(value))
    return has_long_number or any(int(year) not in _YEARS for year in _DATE.findall(value))


def passes_32_bits(*values: Value) -> bool:
    return any(map(_is_out_of_range, values))


def mark_overflows(mismatches: list[Mismatch], inputs: dict[str, Value]) -> None:
    in_inputs = passes_32_bits(inputs)
    for mismatch in mismatches:
        if in_inputs or passes_32_bits(mismatch.legacy, mismatch.modern):
            mismatch.caveat = _CAVEAT
