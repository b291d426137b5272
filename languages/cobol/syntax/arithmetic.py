"""Reads what an arithmetic statement or a MOVE stores, and finds what can be lost when it does."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial, reduce

from modernize.languages.cobol.syntax.expressions import (
    Expression,
    ExpressionReader,
    Function,
    Literal,
    NotUnderstood,
    Operation,
    Reference,
    parts_of,
)
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.statements import Statement

_KEYWORDS = ("TO", "FROM", "BY", "INTO", "GIVING", "REMAINDER", "=", "EQUAL", "EQUALS")
_OPERATORS = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "DIVIDE": "/"}
_NUMBERS = (Storage.ZONED, Storage.PACKED, Storage.UNSIGNED_PACKED, Storage.BINARY, Storage.FLOAT)
_WHOLE_FUNCTIONS = ("INTEGER", "INTEGER-PART", "LENGTH", "BYTE-LENGTH", "ORD", "INTEGER-OF-DATE", "DATE-OF-INTEGER")
_CHOOSING_FUNCTIONS = ("MIN", "MAX", "ABS", "MOD", "REM", "SUM")
_ENDLESS = 99


@dataclass(frozen=True)
class Store:
    value: Expression
    target: Reference
    largest: Decimal | None
    """None where every value fits."""
    loses_sign: bool
    places: int | None
    """Those that are kept, if any can be dropped."""


def stores_of(statement: Statement, names: Names) -> list[Store]:
    if len(statement.head) < 2 or statement.head[1].upper in ("CORR", "CORRESPONDING"):
        return []
    try:
        pairs = list(_assignments(statement.verb, ExpressionReader(statement.head[1:], names)))
    except NotUnderstood:
        return []
    stores = (_store(value, target, is_move=statement.verb == "MOVE") for value, target in pairs)
    return [store for store in stores if store]


def _operands(reader: ExpressionReader) -> list[Expression]:
    cursor, operands = reader.cursor, []
    while cursor and cursor.peek().upper not in _KEYWORDS:
        operands.append(reader.operand())
        if cursor.accept("ROUNDED") and cursor.accept("MODE"):
            cursor.accept("IS")
            cursor.take()
    return operands


def _combined(operator: str, left: Expression, right: Expression) -> Expression:
    shown = f"({right.text})" if isinstance(right, Operation) else right.text
    return Operation(f"{left.text} {operator} {shown}", operator, left, right)


def _assignments(verb: str, reader: ExpressionReader) -> Iterator[tuple[Expression, Expression]]:
    cursor = reader.cursor
    first = _operands(reader)
    if verb == "COMPUTE":
        cursor.take()
        value = reader.expression()
        yield from ((value, target) for target in first if not cursor)
        return
    if not first:
        raise NotUnderstood
    total = reduce(partial(_combined, "+"), first)
    keyword = cursor.accept("TO", "FROM", "BY", "INTO")
    second = _operands(reader)
    if verb == "MOVE":
        yield from ((total, target) for target in second)
    elif cursor.accept("GIVING"):
        for other in second:
            pair = (total, other) if keyword == "BY" else (other, total)
            total = _combined(_OPERATORS[verb], *pair)
        yield from ((total, target) for target in _operands(reader))
    else:
        yield from ((_combined(_OPERATORS[verb], target, total), target) for target in second)


def _store(value: Expression, target: Expression, *, is_move: bool) -> Store | None:
    if not isinstance(target, Reference) or target.part or not target.item or isinstance(value, Literal):
        return None
    largest, picture = _largest(target.item), target.item.picture
    if largest is None:
        return None
    if is_move and isinstance(value, Reference):
        if value.part or not value.item or value.item.storage not in _NUMBERS:
            return None
        held = _largest(value.item)
        largest = None if held is not None and int(held) <= int(largest) else largest
    is_signed = target.item.signed or bool(picture and picture.signed)
    places = picture.places if picture else 0
    loses_sign = not is_signed and any(map(_may_bring_a_sign, parts_of(value)))
    return Store(value, target, largest, loses_sign, places if _places(value) > places else None)


def _largest(item: Item) -> Decimal | None:
    picture = item.picture
    if item.storage is Storage.BINARY and not (picture and item.limited_by_picture):
        return Decimal(2 ** (8 * item.length - item.signed) - 1).scaleb(-picture.places if picture else 0)
    return picture.maximum if picture and picture.is_numeric else None


def _may_bring_a_sign(part: Expression) -> bool:
    match part:
        case Literal(value=value):
            return isinstance(value, Decimal) and value < 0
        case Reference(item=item):
            return not item or item.signed or item.storage is Storage.FLOAT
        case Operation(operator=operator):
            return operator == "-"
    return part.name not in (*_WHOLE_FUNCTIONS, *_CHOOSING_FUNCTIONS)


def _places(expression: Expression) -> int:
    match expression:
        case Literal(value=Decimal() as value):
            return max(0, -int(value.as_tuple().exponent))
        case Reference(item=Item() as item) if item.storage is Storage.FLOAT:
            return _ENDLESS
        case Reference(item=item):
            return item.picture.places if item and item.picture else 0
        case Operation(operator="+" | "-"):
            return max(_places(expression.left), _places(expression.right))
        case Operation(operator="*"):
            return _places(expression.left) + _places(expression.right)
        case Function() if expression.name in _WHOLE_FUNCTIONS:
            return 0
        case Function() if expression.name in _CHOOSING_FUNCTIONS:
            return max(map(_places, expression.arguments), default=0)
    return _ENDLESS
