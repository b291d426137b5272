"""The bytes of elementary items. `encode` raises ValueError for a misfit, and `decode` gives invalid bytes back."""

import math
import struct
from abc import ABC, abstractmethod
from contextlib import suppress
from decimal import Decimal
from typing import Literal

from modernize.formats.pictures import MAX_DIGITS, NEGATIVE_OVERPUNCH, Picture, to_number
from modernize.formats.values import FieldNumber, FieldText, Value
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.items import Item, Sign, Storage

_DIGITS = b"0123456789"
ASCII_SIGNS = (_DIGITS, NEGATIVE_OVERPUNCH.encode())
MAINFRAME_SIGNS = (b"{ABCDEFGHI", b"}JKLMNOPQR")
_EBCDIC_SIGNS = (bytes(range(0xC0, 0xCA)), bytes(range(0xD0, 0xDA)))


class Field(ABC):
    """The way in which one elementary item stores a value."""

    size: int

    @abstractmethod
    def encode(self, value: Value) -> bytes: ...

    @abstractmethod
    def decode(self, data: bytes) -> Value:
        """Reads exactly `size` bytes."""

    def initial(self) -> bytes:
        return self.encode(0)


def field_of(item: Item, dialect: Dialect) -> Field:
    picture = item.picture
    match item.storage:
        case Storage.BINARY | Storage.POINTER:
            return _Binary(item)
        case Storage.FLOAT:
            return _Float(item)
        case Storage.ZONED if picture:
            return _Zoned(item, picture, dialect)
        case Storage.PACKED | Storage.UNSIGNED_PACKED if picture:
            return _Packed(item, picture)
        case Storage.EDITED if picture:
            return _Edited(item, picture, dialect)
        case Storage.TEXT if picture and picture.is_edited:
            return _EditedText(picture, dialect)
    return TextField(item.size, dialect, justified=item.justified)


def binary_range(item: Item) -> tuple[int, int]:
    """What the bits hold, whatever the picture says."""
    count = 256**item.size
    return (-count // 2, count // 2 - 1) if item.signed else (0, count - 1)


class TextField(Field):
    """PIC X or PIC A."""

    def __init__(self, size: int, dialect: Dialect, *, justified: bool = False) -> None:
        self.size = size
        self._encoding = dialect.encoding
        self._space = dialect.space
        self._pad = bytes.rjust if justified else bytes.ljust

    def encode(self, value: Value) -> bytes:
        data = _as_text(value).encode(self._encoding, "surrogateescape")
        if len(data.rstrip(self._space)) > self.size:
            raise ValueError(f"it takes {len(data)} bytes, and the field has {self.size}")
        return self._pad(data[: self.size], self.size, self._space)

    def decode(self, data: bytes) -> Value:
        try:
            return FieldText(data.decode(self._encoding).rstrip(" "))
        except UnicodeDecodeError:
            return data

    def initial(self) -> bytes:
        return self.encode("")


class _EditedText(TextField):
    """Text with inserted blanks, zeros or slashes."""

    def __init__(self, picture: Picture, dialect: Dialect) -> None:
        super().__init__(picture.size, dialect)
        self._picture = picture

    def encode(self, value: Value) -> bytes:
        text, picture = _as_text(value), self._picture
        held = "".join(character for character, symbol in zip(text, picture.mask, strict=False) if symbol in "AX9")
        # Text that is edited already stays as it is, so that what was decoded can be encoded again.
        if picture.store(held) == text.ljust(self.size):
            return super().encode(text)
        if len(text.rstrip(" ")) > picture.characters:
            raise ValueError(f"{picture.text} holds {picture.characters} characters")
        return super().encode(picture.store(text))


def _as_text(value: Value) -> str:
    if value is None or isinstance(value, dict | list | tuple):
        raise ValueError("the field takes text")
    return format(value, "f") if isinstance(value, Decimal) else str(value)


class _FixedPoint(Field):
    """A number that is stored as a count of units of its last place."""

    def __init__(self, item: Item, picture: Picture | None) -> None:
        self.size = item.size
        self._digits, self._places = (picture.digits, picture.places) if picture else (0, 0)
        self._high = 10**self._digits - 1
        self._low = -self._high if item.signed else 0

    def _units(self, value: Value) -> int:
        number = to_number(value)
        # The test of the exponent keeps 1E+999999999 from being written out.
        if not number or abs(number.adjusted()) <= 2 * MAX_DIGITS:
            top, bottom = number.as_integer_ratio() if number else (0, 1)
            units, rest = divmod(top * 10 ** max(self._places, 0), bottom * 10 ** max(-self._places, 0))
            if not rest and self._low <= units <= self._high:
                return int(units)
        low, high, step = (self._number(units) for units in (self._low, self._high, 1))
        raise ValueError(f"the field holds {low:f} to {high:f} in steps of {step:f}")

    def _number(self, units: int) -> FieldNumber:
        return FieldNumber(f"{units}E-{self._places}" if self._places > 0 else units * 10**-self._places)


class _Binary(_FixedPoint):
    """COMP, COMP-5, COMP-X and their kin."""

    def __init__(self, item: Item) -> None:
        super().__init__(item, item.picture)
        if not item.limited_by_picture:
            self._low, self._high = binary_range(item)
        self._order: Literal["big", "little"] = "big" if item.big_endian else "little"
        self._signed = item.signed

    def encode(self, value: Value) -> bytes:
        return self._units(value).to_bytes(self.size, self._order, signed=self._signed)

    def decode(self, data: bytes) -> Value:
        return self._number(int.from_bytes(data, self._order, signed=self._signed))


class _Packed(_FixedPoint):
    """Two digits to a byte, as COMP-3 and COMP-6."""

    def __init__(self, item: Item, picture: Picture) -> None:
        super().__init__(item, picture)
        has_nibble = item.storage is Storage.PACKED
        self._width = 2 * self.size - has_nibble
        self._plus = ("c" if item.signed else "f") if has_nibble else ""
        self._signs = {"c": 1, "f": 1, "d": -1} if has_nibble else {"": 1}

    def encode(self, value: Value) -> bytes:
        units = self._units(value)
        return bytes.fromhex(str(abs(units)).zfill(self._width) + ("d" if units < 0 else self._plus))

    def decode(self, data: bytes) -> Value:
        nibbles = data.hex()
        digits, sign = nibbles[: self._width], self._signs.get(nibbles[self._width :])
        if sign and digits.isdigit() and self._low <= (units := sign * int(digits)) <= self._high:
            return self._number(units)
        return data


class _Zoned(_FixedPoint):
    """One digit to a byte, with the sign in a digit or beside them."""

    def __init__(self, item: Item, picture: Picture, dialect: Dialect) -> None:
        super().__init__(item, picture)
        sign = (item.sign if item.signed else None) or Sign()
        digits = _DIGITS.decode().encode(dialect.encoding)
        self._to_stored = bytes.maketrans(_DIGITS, digits)
        self._from_stored = bytes(_DIGITS[digits.index(byte)] if byte in digits else 0 for byte in range(256))
        self._leading, self._separate = sign.leading, sign.separate

        # The end of the field that has the sign is one byte, which stands for a sign and perhaps a digit.
        conventions = [(digits, b"")]
        if sign.separate:
            conventions = [("+".encode(dialect.encoding), "-".encode(dialect.encoding))]
        elif item.signed and dialect.is_ebcdic:
            conventions.insert(0, _EBCDIC_SIGNS)
        elif item.signed:
            conventions = [MAINFRAME_SIGNS, *conventions] if dialect.ebcdic_sign else [ASCII_SIGNS]
        self._written = conventions[0]
        self._meanings = {
            byte: (factor, b"" if sign.separate else b"%d" % digit)
            for convention in conventions
            for factor, punches in zip((1, -1), convention, strict=True)
            for digit, byte in enumerate(punches)
        }

    def encode(self, value: Value) -> bytes:
        units = self._units(value)
        digits = b"%0*d" % (self._digits, abs(units))
        if self._separate:
            end, rest = self._written[units < 0], digits
        else:
            digit, rest = (digits[0], digits[1:]) if self._leading else (digits[-1], digits[:-1])
            end = bytes([self._written[units < 0][digit - _DIGITS[0]]])
        rest = rest.translate(self._to_stored)
        return end + rest if self._leading else rest + end

    def initial(self) -> bytes:
        # Unlike a MOVE of zero, INITIALIZE overpunches no sign.
        return self.encode(0) if self._separate else (b"0" * self.size).translate(self._to_stored)

    def decode(self, data: bytes) -> Value:
        end, rest = (data[0], data[1:]) if self._leading else (data[-1], data[:-1])
        if end not in self._meanings:
            return data
        factor, digit = self._meanings[end]
        rest = rest.translate(self._from_stored)
        digits = digit + rest if self._leading else rest + digit
        return self._number(factor * int(digits)) if digits.isdigit() else data


class _Edited(_FixedPoint):
    """A number as it is printed."""

    def __init__(self, item: Item, picture: Picture, dialect: Dialect) -> None:
        super().__init__(item, picture)
        self._picture = picture
        self._blank_when_zero = item.blank_when_zero
        self._text = TextField(item.size, dialect)
        shown = picture.mask.replace("V", "") or "9" * picture.digits
        self._digit_places = [index for index, symbol in enumerate(shown) if symbol in "9Z*F"]

    def encode(self, value: Value) -> bytes:
        # What decodes as text has to encode again.
        if isinstance(value, FieldText) or value == "":
            return self._text.encode(value)
        return self._text.encode(self._edit(self._units(value)))

    def decode(self, data: bytes) -> Value:
        text = self._text.decode(data)
        if isinstance(text, bytes):
            return text
        shown = text.ljust(self.size)
        units = int("".join(shown[index] if "0" <= shown[index] <= "9" else "0" for index in self._digit_places))
        for candidate in (units, -units):
            if self._edit(candidate) == shown:
                return self._number(candidate)
        return text

    def _edit(self, units: int) -> str:
        if self._blank_when_zero and not units:
            return " " * self.size
        digits = str(abs(units)).zfill(self._digits)
        return (
            self._picture.edit(digits, negative=units < 0) if self._picture.is_edited else digits.ljust(self.size, "0")
        )


class _Float(Field):
    """COMP-1 or COMP-2."""

    def __init__(self, item: Item) -> None:
        self.size = item.size
        self._format = struct.Struct("=f" if item.size == 4 else "=d")

    def encode(self, value: Value) -> bytes:
        number = float(to_number(value))
        with suppress(OverflowError):
            if math.isfinite(number):
                return self._format.pack(number)
        raise ValueError(f"it is too large for a float of {self.size} bytes")

    def decode(self, data: bytes) -> Value:
        (number,) = self._format.unpack(data)
        if not math.isfinite(number):
            return data
        # Widened, the single-precision 0.1 would be 0.10000000149, so the shortest spelling with these bits is used.
        if self.size == 4:
            for digits in range(1, 10):
                short = float(f"{number:.{digits}g}")
                with suppress(OverflowError):
                    if self._format.pack(short) == data:
                        return short
        return number
