"""How a numeric field holds a number: what it drops, and the bytes that stand for it."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache

from modernize.formats.pictures import MAX_DIGITS, parse_picture
from modernize.languages.cobol.codec import decode, encode
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import TRUE, ZERO, Term, and_, const, ite, number, unknown

NUMERIC = (Storage.ZONED, Storage.PACKED, Storage.UNSIGNED_PACKED, Storage.BINARY, Storage.EDITED)


@dataclass(frozen=True)
class NumberForm:
    """The way in which a field stores a number. Fields with equal forms hold the same number in the same bytes."""

    storage: Storage
    width: int
    places: int
    largest: Decimal
    signed: bool
    details: object
    item: Item = field(compare=False)
    dialect: Dialect = field(compare=False)

    @staticmethod
    def of(item: Item, dialect: Dialect) -> "NumberForm | None":
        picture = item.picture
        if item.storage not in NUMERIC or item.record.fault:
            return None
        if picture and picture.is_numeric:
            places, largest = picture.places, picture.maximum
        else:
            places, largest = 0, Decimal(2 ** (8 * item.length - 1) - 1)
        mask = picture and (picture.mask, picture.floating, picture.decimal_comma, picture.currency)
        details = (item.signed and item.sign, item.big_endian, item.blank_when_zero, mask)
        alone = replace(item, occurs=None, redefines="", parent=None, offset=0)
        signed = item.signed or bool(picture and picture.signed)
        return NumberForm(item.storage, item.length, places, largest, signed, details, alone, dialect)

    @property
    def is_digits(self) -> bool:
        return self.storage is Storage.ZONED and not self.signed and 0 <= self.places <= self.width

    def text_of(self, value: Decimal | int) -> str | None:
        """Each byte is a character."""
        try:
            return encode(self.item, Decimal(value), self.dialect).decode("latin-1").rstrip(" ")
        except ValueError:
            return None

    def number_in(self, text: str) -> Term | None:
        """Only where the text is the one way to store that number."""
        value = decode(self.item, text.ljust(self.width).encode("latin-1"), self.dialect)
        return number(Decimal(value)) if isinstance(value, Decimal) and self.text_of(value) == text else None

    def cut(self, value: Term, *, is_rounded: bool = False) -> Term:
        """Without the decimals for which it has no room."""
        if value.places is not None and value.places <= self.places:
            return value
        return plain(ops.rounded("round_half_up" if is_rounded else "truncate", value, self.places))

    def fits(self, value: Term) -> Term:
        return and_(ops.compare("<=", value, number(self.largest)), ops.compare(">=", value, number(-self.largest)))

    def holding(self, value: Term, *, is_rounded: bool = False, wraps: bool = True) -> Term:
        """What the field holds after it is given the value. Without `wraps`, nothing is known of an overflow."""
        if value.op == "unknown":
            return self.anything()
        value = self.cut(value, is_rounded=is_rounded)
        if not wraps or self.storage in (Storage.BINARY, Storage.EDITED):
            fits = and_(self.fits(value), TRUE if self.signed else ops.compare(">=", value, ZERO))
            return self._if_it_fits(fits, value)
        value = value if self.signed else plain(ops.absolute(value))
        if self.fits(value) is TRUE:
            return value
        # The remainder of a decimal has its sign, as the field keeps it. That of an integer would not.
        if value.low < 0 and value.op not in ("truncate", "round_half_up"):
            value = ops.rounded("truncate", value, self.places)
        return plain(ops.arithmetic("%", value, number(self.largest + Decimal(1).scaleb(-self.places))))

    def anything(self) -> Term:
        value = unknown("number")
        if self.storage is Storage.BINARY:
            return value.within(value.low, value.high, max(self.places, 0))
        return value.within(-self.largest if self.signed else 0, self.largest, max(self.places, 0))

    def _if_it_fits(self, fits: Term, value: Term) -> Term:
        held = ite(fits, value, otherwise := self.anything())
        return held if held.op != "ite" or fits.is_constant else held.within(otherwise.low, otherwise.high, held.places)


def plain(value: Term) -> Term:
    return number(value.detail) if value.is_constant else value


def scaled(value: Term, power: int) -> Term:
    """Times that power of ten."""
    return plain(ops.arithmetic("*" if power > 0 else "/", value, const(10 ** abs(power)))) if power else value


@cache
def form_of_picture(text: str) -> NumberForm | None:
    picture = parse_picture(text)
    if not picture.is_numeric or picture.is_edited:
        return None
    item = Item("FILLER", 1, "", "", 0, picture=picture, storage=Storage.ZONED, signed=picture.signed)
    item.length = picture.size
    return NumberForm.of(item, Dialect())


def digits_form(width: int) -> NumberForm | None:
    return form_of_picture(f"9({width})") if 0 < width <= MAX_DIGITS else None
