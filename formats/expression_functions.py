"""The operators and functions of expressions."""

import ast
import operator
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

from modernize.formats.errors import suggest
from modernize.formats.values import Deferred, Value, plain_text

MAX_ITEMS = 1_000_000
"""The longest text or list that repetition or `range` makes."""
MAX_BITS = 10_000
"""About 3,000 digits. Repeated products would otherwise take any time and memory."""

KEYWORDS = {"default", "reverse", "start", "places"}
MERGED: Value = object()
"""Stands for the key of a `**` entry in a record."""


def exact(value: Value) -> Value:
    """A float is the decimal that it prints as, so that it can meet a literal such as 0.1."""
    return Decimal(repr(value)) if isinstance(value, float) else value


def whole_number(value: Value) -> Value:
    return _int(value) if isinstance(value, Decimal) and value == value.to_integral_value() else value


def member(owner: Value, key: Value) -> Value:
    if isinstance(owner, dict):
        try:
            found = owner[key]
        except KeyError:
            raise LookupError(f"there is no `{key}`. {suggest(key, map(str, owner))}") from None
        return found.value if isinstance(found, Deferred) else found
    if isinstance(key, str) or owner is None:
        raise LookupError(f"{owner!r:.40} has no `{key}`")
    return owner[whole_number(key)]


def _multiply(left: Value, right: Value) -> Value:
    for items, times in ((left, right), (right, left)):
        if isinstance(items, str | bytes | list | tuple):
            if len(items) * times > MAX_ITEMS:
                raise ValueError(f"the result is longer than {MAX_ITEMS:,}")
            return items * whole_number(times)
    if isinstance(left, int) and isinstance(right, int) and left.bit_length() + right.bit_length() > MAX_BITS:
        raise ValueError("the product is too large")
    return left * right


def _sum(items: Value, start: Value = 0) -> Value:
    """Python's own would copy the list that it builds once for each item."""
    if isinstance(start, list):
        return [item for part in (start, *items) for item in operator.add([], part)]
    return sum(map(exact, items), exact(start))


def _number(value: Value) -> Decimal:
    if not isinstance(value, int | float | Decimal):
        raise TypeError(f"{value!r:.40} is not a number")
    return Decimal(exact(value))


def _remainder(left: Value, right: Value) -> Value:
    return left % right if isinstance(left, int) else _number(left) % right


def _power(base: Value, exponent: Value) -> Value:
    if not (isinstance(base, int) and isinstance(exponent, int) and exponent >= 0):
        return _number(base) ** exponent
    if base.bit_length() * exponent > MAX_BITS:
        raise ValueError("the power is too large")
    return base**exponent


def _range(*bounds: Value) -> list[int]:
    numbers = range(*map(whole_number, bounds))
    if len(numbers) > MAX_ITEMS:
        raise ValueError(f"the range is longer than {MAX_ITEMS:,}")
    return list(numbers)


def _int(value: Value) -> int:
    if isinstance(value, Decimal) and value.adjusted() > MAX_BITS:
        raise ValueError("the number is too large")
    return int(value)


def _rounding(mode: str) -> Callable[..., Decimal]:
    def to_places(value: Value, places: Value = 0) -> Decimal:
        number = Decimal(value) if isinstance(value, str) else _number(value)
        return number.quantize(Decimal(1).scaleb(-whole_number(places)), mode) + 0

    return to_places


def _contains(item: Value, whole: Value) -> bool:
    return item in (map(exact, whole) if isinstance(whole, list | tuple) else whole)


def _method(name: str) -> Callable[..., Value]:
    def call(text: Value, *arguments: Value) -> Value:
        if not isinstance(text, str):
            raise TypeError(f"{text!r:.40} is not text, so it has no `{name}`")
        return getattr(text, name)(*(tuple(each) if isinstance(each, list) else each for each in arguments))

    return call


def _record(*entries: tuple[Value, Value]) -> dict[Value, Value]:
    record = {}
    for key, value in entries:
        if key is MERGED:
            record.update(value.items())
        else:
            record[key] = value
    return record


SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Not: "not",
    ast.USub: "negative",
    ast.UAdd: "positive",
}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "len": len,
    "sum": _sum,
    "min": min,
    "max": max,
    "abs": abs,
    "any": any,
    "all": all,
    "sorted": sorted,
    "range": _range,
    "str": lambda value: "None" if value is None else plain_text(value),
    "int": _int,
    "float": float,
    "round_half_up": _rounding(ROUND_HALF_UP),
    "truncate": _rounding(ROUND_DOWN),
}
METHODS = {name: _method(name) for name in ("startswith", "endswith", "strip", "upper", "lower")}
OPERATIONS: dict[str, Callable[..., Value]] = {
    **FUNCTIONS,
    **METHODS,
    "+": operator.add,
    "-": operator.sub,
    "*": _multiply,
    "/": lambda left, right: _number(left) / right,
    "//": operator.floordiv,
    "%": _remainder,
    "**": _power,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": _contains,
    "not in": lambda item, whole: not _contains(item, whole),
    "not": operator.not_,
    "negative": operator.neg,
    "positive": operator.pos,
    "member": member,
    "slice": lambda whole, *bounds: whole[slice(*map(whole_number, bounds))],
    "make list": lambda *items: list(items),
    "make record": _record,
    "distinct": lambda items: list(dict.fromkeys(items)),
    "from pairs": dict,
}
"""The meaning of each operation. Symbolic terms have the same names, and are folded and evaluated by this table."""
