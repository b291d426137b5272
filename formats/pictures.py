"""COBOL pictures: what they hold, and how GnuCOBOL stores a value in them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property, lru_cache

MAX_SIZE = 16 * 1024 * 1024
"""Bytes in one field. cobc allows 256 MiB, but every case would carry a value of that size."""

MAX_DIGITS, MAX_TEXT_LENGTH = 38, 255
"""GnuCOBOL's own limits, on a number's digits and on the characters of a picture as it is written."""

NEGATIVE_OVERPUNCH = "pqrstuvwxy"

_SYMBOL = re.compile(r"(CR|DB|[^()])(?:\((\d+)\))?", re.ASCII)
_KNOWN = {*"9AXNSVPZ*+-$B0/,.", "CR", "DB"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SWAP_POINT_AND_COMMA = str.maketrans(".,", ",.")


class PictureError(ValueError):
    """A picture is not valid, or a value is not of its kind."""


@dataclass(frozen=True)
class Picture:
    """A parsed PICTURE clause."""

    text: str
    is_numeric: bool
    """True for numeric and numeric-edited pictures."""
    is_edited: bool
    digits: int
    """Digits that are stored, so without those of P."""
    places: int
    """Decimal places. Trailing Ps make it negative."""
    signed: bool
    size: int
    """Bytes in USAGE DISPLAY."""
    characters: int
    """The length of the longest text that a text picture holds."""
    mask: str = field(default="", repr=False)
    """An edited picture written out, as `_numeric_mask` describes. Empty for the others."""
    floating: str = field(default="", repr=False)
    decimal_comma: bool = field(default=False, repr=False)
    currency: str = field(default="$", repr=False)

    @cached_property
    def maximum(self) -> Decimal:
        return self.number(10**self.digits - 1)

    @cached_property
    def minimum(self) -> Decimal:
        return self.maximum.copy_negate() if self.signed else self.number(0)

    def number(self, units: int) -> Decimal:
        """The value of the stored digits, read as an integer."""
        return Decimal(f"{units}E-{self.places}") if self.places > 0 else Decimal(units * 10**-self.places)

    def store(self, value: object) -> str:
        """The field after a MOVE of the value. Null leaves it blank.

        Editing follows the standard where GnuCOBOL 3.1 departs from it: there, digits that were cut off can still
        show as zeros or a sign, and a sign in front of a currency symbol comes out wrong.
        """
        if value is None:
            return " " * self.size
        if not self.is_numeric:
            return self._store_text(format(value, "f") if isinstance(value, Decimal) else str(value))
        number = to_number(value)
        digits = self._truncate(number)
        if self.is_edited:
            return self.edit(digits, negative=number < 0)
        if self.signed and number < 0:
            return digits[:-1] + NEGATIVE_OVERPUNCH[int(digits[-1])]
        return digits

    def edit(self, digits: str, *, negative: bool) -> str:
        """Exactly `self.digits` digits, shown as this numeric-edited picture shows them."""
        is_zero = not digits.strip("0")
        fill = "*" if "*" in self.mask else " "
        point = "," if self.decimal_comma else "."
        if is_zero and "9" not in self.mask:
            return "".join(point if symbol == "." and fill == "*" else fill for symbol in self.mask if symbol != "V")
        negative = negative and not is_zero
        inserted = {
            "+": "-" if negative else "+",
            "-": "-" if negative else " ",
            "$": self.currency,
            ".": point,
            ",": "." if self.decimal_comma else ",",
            "B": " ",
            "V": "",
            **{letter: letter.upper() if negative else " " for letter in "CRDb"},
        }
        pending = iter(digits)
        shown = ""
        suppressing = True
        for symbol in self.mask:
            digit = next(pending) if symbol in "9Z*F" else "0"
            if suppressing and (digit != "0" or symbol in "9.V"):
                suppressing = False
                if self.floating:
                    before, _, after = shown.rpartition(" ")
                    shown = before + inserted[self.floating] + after
            if suppressing and symbol in "Z*F<B,":
                shown += fill
            else:
                shown += digit if symbol in "9Z*F" else inserted.get(symbol, symbol)
        return shown

    def _truncate(self, number: Decimal) -> str:
        _, digit_values, exponent = number.as_tuple()
        shift = int(exponent) + self.places
        digits = "".join(map(str, digit_values))
        digits = digits + "0" * min(shift, self.digits) if shift >= 0 else digits[:shift]
        return digits[-self.digits :].zfill(self.digits)

    def _store_text(self, text: str) -> str:
        if not self.is_edited:
            return text[: self.size].ljust(self.size)
        pending = iter(text)
        return "".join(next(pending, " ") if symbol in "AX9" else symbol for symbol in self.mask.replace("B", " "))


def to_number(value: object) -> Decimal:
    """A number, numeric text or a date (as YYYYMMDD, also from ISO text) as an exact, finite decimal."""
    if isinstance(value, date):
        return Decimal(value.year * 10000 + value.month * 100 + value.day)
    if isinstance(value, str) and _ISO_DATE.fullmatch(value):
        return Decimal(value.replace("-", ""))
    try:
        number = Decimal(value if isinstance(value, int | Decimal) else str(value))
    except InvalidOperation:
        raise PictureError(f"{value!r} is not a number.") from None
    if not number.is_finite():
        raise PictureError(f"{value!r} is not a finite number.")
    return number


@lru_cache(maxsize=4096)
def parse_picture(text: str, *, decimal_comma: bool = False, currency: str = "$") -> Picture:
    text = text.strip().upper()
    spelled = text.replace(currency.upper(), "$")
    runs = _runs(text, spelled.translate(_SWAP_POINT_AND_COMMA) if decimal_comma else spelled)
    counts: Counter[str] = Counter()
    for symbol, count in runs:
        counts[symbol] += count
    size = counts.total() + counts["CR"] + counts["DB"] + counts["N"] - counts["S"] - counts["V"] - counts["P"]
    if size > MAX_SIZE:
        raise _error(text, f"takes {size:,} bytes", f"Keep it to {MAX_SIZE:,}")

    if counts.keys() & {"A", "X", "N"}:
        if strays := counts.keys() - set("AXN9B0/"):
            raise _error(text, f"mixes text with {min(strays)}", "Use only A, X, 9, B, 0 and / for text")
        is_edited = bool(counts.keys() & set("B0/"))
        if counts["N"] and len(counts) > 1:
            raise _error(text, "mixes N with other symbols", "Use N alone, or X in its place")
        mask = "".join(symbol * count for symbol, count in runs) if is_edited else ""
        return Picture(text, False, is_edited, 0, 0, False, size, size - sum(counts[symbol] for symbol in "B0/"), mask)

    if counts["S"] > 1 or counts["V"] + counts["."] > 1:
        raise _error(text, "has more than one S or decimal point", "Keep one of each")
    if counts.total() > MAX_TEXT_LENGTH:
        raise _error(text, "is too long for a number", f"Keep it to {MAX_DIGITS} digits")
    symbols = "".join(symbol * count for symbol, count in runs).replace("DB", "Db")
    is_edited = bool(counts.keys() - set("9SVP"))
    if counts["S"] and (is_edited or symbols[0] != "S"):
        raise _error(text, "has a misplaced S", "Put S first, or use + or - in an edited picture")
    mask, floating = _numeric_mask(text, symbols.removeprefix("S"))
    digits, places = _digits_and_places(text, mask)
    signed = bool(counts.keys() & {"S", "+", "-", "CR", "DB"})
    mask = mask.replace("P", "") if is_edited else ""
    return Picture(text, True, is_edited, digits, places, signed, size, 0, mask, floating, decimal_comma, currency)


def _error(text: str, fault: str, mend: str) -> PictureError:
    return PictureError(f"The picture {text[:40]!r} {fault}. {mend}.")


def _runs(text: str, spelled: str) -> list[tuple[str, int]]:
    if not 0 < len(text) <= MAX_TEXT_LENGTH:
        raise _error(text, f"has {len(text)} characters", f"Use 1 to {MAX_TEXT_LENGTH}, with counts as in X(300)")
    if _SYMBOL.sub("", spelled):
        raise _error(text, "has a faulty repeat count", "Write it after its symbol, as in 9(5)")
    runs = [(symbol, int(count or 1)) for symbol, count in _SYMBOL.findall(spelled)]
    for symbol, count in runs:
        if symbol not in _KNOWN:
            raise _error(text, f"has the unknown symbol {symbol!r}", "Use 9 X A S V P Z * + - $ CR DB B 0 / , or .")
        if count == 0:
            raise _error(text, "repeats a symbol 0 times", "Use a count of at least 1")
    return runs


def _numeric_mask(text: str, symbols: str) -> tuple[str, str]:
    """Marks a floating string: `$$,$$9` gives `<F,FF9` and `$`, since the first of them holds no digit."""
    floating = "".join(symbol for symbol in "+-$" if symbols.count(symbol) > 1)
    if len(floating) + ("Z" in symbols) + ("*" in symbols) > 1:
        raise _error(text, "suppresses zeros in two ways", "Use only one of Z, * and a floating +, - or $")
    mask = symbols.replace(floating, "<", 1).replace(floating, "F") if floating else symbols
    if len(re.findall("[-+CD]", mask + floating)) > 1:
        raise _error(text, "has more than one sign", "Keep one of +, -, CR and DB")
    if re.search("9.*[Z*F<]|[9Z*F].*[-+$CD].*[9Z*F]|[.V].*<|[Rb].", mask):
        raise _error(
            text, "has its symbols out of order", "Put Z, * and floating symbols before 9, and signs at an end"
        )
    return mask, floating


def _digits_and_places(text: str, mask: str) -> tuple[int, int]:
    shape = re.sub("[^9PV]", "", re.sub("[Z*F]", "9", mask).replace(".", "V"))
    digits, scaling = shape.count("9"), shape.count("P")
    if not 0 < digits <= MAX_DIGITS - scaling:
        raise _error(text, f"has {digits and digits + scaling} digits", f"Use 1 to {MAX_DIGITS}")
    if not scaling:
        return digits, len(shape.partition("V")[2])
    if re.fullmatch("V?P+9+", shape):
        return digits, digits + scaling
    if re.fullmatch("9+P+V?", shape):
        return digits, -scaling
    raise _error(text, "has a misplaced P", "Put all Ps at one end of the digits, as in 99PP or VPP99")
