"""What can be lost when an arithmetic statement or a MOVE stores a number: digits, decimals or the sign."""

from dataclasses import dataclass
from decimal import Decimal

from modernize.languages.cobol.syntax.expressions import (
    BinaryOperation,
    Expression,
    FunctionCall,
    Identifier,
    Literal,
    parts_of,
)
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.statements import ArithmeticStatement, MoveStatement, Statement

_NUMBERS = (Storage.ZONED, Storage.PACKED, Storage.UNSIGNED_PACKED, Storage.BINARY, Storage.FLOAT)
_WHOLE_FUNCTIONS = ("INTEGER", "INTEGER-PART", "LENGTH", "BYTE-LENGTH", "ORD", "INTEGER-OF-DATE", "DATE-OF-INTEGER")
_CHOOSING_FUNCTIONS = ("MIN", "MAX", "ABS", "MOD", "REM", "SUM")
_ENDLESS = 99
"""The decimals of a quotient or a float: more than any picture has."""


@dataclass(frozen=True)
class NumericStore:
    """A value that goes into a numeric item, and what the item may lose of it."""

    value: Expression
    target: Identifier
    largest: Decimal | None
    """None where every value fits."""
    loses_sign: bool
    places: int | None
    """Those that are kept, if any can be dropped."""


def stores_of(statement: Statement) -> list[NumericStore]:
    stores = []
    if isinstance(statement, ArithmeticStatement):
        stores = [_store(each.value, each.target, is_move=False) for each in statement.assignments]
    elif isinstance(statement, MoveStatement) and not statement.is_corresponding:
        stores = [_store(statement.source, target, is_move=True) for target in statement.targets]
    return [store for store in stores if store]


def _store(value: Expression, target: Expression, *, is_move: bool) -> NumericStore | None:
    if not isinstance(target, Identifier) or target.part or not target.item or isinstance(value, Literal):
        return None
    largest, picture = _largest(target.item), target.item.picture
    if largest is None:
        return None
    if is_move and isinstance(value, Identifier):
        if value.part or not value.item or value.item.storage not in _NUMBERS:
            return None
        held = _largest(value.item)
        largest = None if held is not None and int(held) <= int(largest) else largest
    is_signed = target.item.signed or bool(picture and picture.signed)
    places = picture.places if picture else 0
    loses_sign = not is_signed and any(map(_may_bring_a_sign, parts_of(value)))
    return NumericStore(value, target, largest, loses_sign, places if _places(value) > places else None)


def _largest(item: Item) -> Decimal | None:
    picture = item.picture
    if item.storage is Storage.BINARY and not (picture and item.limited_by_picture):
        return Decimal(2 ** (8 * item.length - item.signed) - 1).scaleb(-picture.places if picture else 0)
    return picture.maximum if picture and picture.is_numeric else None


def _may_bring_a_sign(part: Expression) -> bool:
    match part:
        case Literal(value=value):
            return isinstance(value, Decimal) and value < 0
        case Identifier(item=item):
            return not item or item.signed or item.storage is Storage.FLOAT
        case BinaryOperation(operator=operator):
            return operator == "-"
    return part.name not in (*_WHOLE_FUNCTIONS, *_CHOOSING_FUNCTIONS)


def _places(expression: Expression) -> int:
    match expression:
        case Literal(value=Decimal() as value):
            return max(0, -int(value.as_tuple().exponent))
        case Identifier(item=Item() as item) if item.storage is Storage.FLOAT:
            return _ENDLESS
        case Identifier(item=item):
            return item.picture.places if item and item.picture else 0
        case BinaryOperation(operator="+" | "-"):
            return max(_places(expression.left), _places(expression.right))
        case BinaryOperation(operator="*"):
            return _places(expression.left) + _places(expression.right)
        case FunctionCall() if expression.name in _WHOLE_FUNCTIONS:
            return 0
        case FunctionCall() if expression.name in _CHOOSING_FUNCTIONS:
            return max(map(_places, expression.arguments), default=0)
    return _ENDLESS
