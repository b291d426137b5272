"""Comparisons, arithmetic and functions of terms. Each folds constants and keeps track of bounds."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from modernize.formats.expression_functions import METHODS, OPERATIONS
from modernize.formats.values import Value
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Kind,
    Term,
    and_,
    const,
    ite,
    make,
    marked,
    not_,
    or_,
    spread,
    unknown,
)

MAX_PUSHED = 60
"""A choice up to this size is compared with a constant alternative by alternative."""
MAX_TEXT = 10_000
"""A longer constant becomes an unknown, since a loop can double one at each turn."""

MEANINGS: dict[str, Callable[..., Value]] = {
    **OPERATIONS,
    "concat": lambda *parts: "".join(parts),
    "trimmed": lambda text: text.rstrip(" "),
    "as": lambda value: value,
}


def _folded(op: str, args: Sequence[Term], kind: Kind) -> Term | None:
    if not all([each.is_constant for each in args]):  # noqa: C419
        return None
    try:
        value = MEANINGS[op](*[each.detail for each in args])
    except (ArithmeticError, TypeError, ValueError):
        return unknown(kind)
    is_huge = len(value) > MAX_TEXT if kind == "text" else abs(value) > 10**100
    return unknown(kind) if is_huge else const(value, None if kind == "number" else kind)


def _relation(op: str, left: Term, right: Term) -> Term:
    if left is right:
        return const(op != "<")
    if left.options and right.options:
        try:
            answers = {MEANINGS[op](first, second) for first in left.options for second in right.options}
        except TypeError:
            return unknown("bool")
        if len(answers) == 1:
            return const(answers.pop())
    if left.is_number and right.is_number:
        if left.high < right.low or (op == "<=" and left.high == right.low):
            return const(op != "==")
        if left.low > right.high or (op == "<" and left.low == right.high):
            return FALSE
    elif op == "==" and "any" not in (left.kind, right.kind):
        is_apart = left.kind == "text" and (left.high < right.low or right.high < left.low)
        if is_apart or (left.kind != right.kind and {left.kind, right.kind} & {"text", "none"}):
            return FALSE
    for choice, other in ((left, right), (right, left)):
        is_mixed = choice.kind == "any"
        if choice.op == "ite" and (is_mixed or (other.is_constant and choice.size <= MAX_PUSHED)):
            if choice is left:
                return spread(lambda part: _relation(op, part, right), left)
            return spread(partial(_relation, op, left), right)
    if op == "==" and left.is_constant:
        left, right = right, left
    if op == "==" and left.kind == right.kind == "bool" and right.is_constant:
        return left if right.detail else not_(left)
    if op == "==" and left.op == "trimmed" and right.is_constant:
        whole = left.args[0]
        if whole.high == right.high and not right.detail.endswith(" "):
            return _relation(op, whole, right)
    return make(op, (left, right), "bool")


def equal(left: Term, right: Term) -> Term:
    return _relation("==", left, right)


def compare(sign: str, left: Term, right: Term) -> Term:
    if sign in (">", ">="):
        return not_(_relation("<=" if sign == ">" else "<", left, right))
    return not_(equal(left, right)) if sign in ("!=", "<>") else _relation(sign, left, right)


def _bounds(op: str, left: Term, right: Term) -> tuple[Decimal, Decimal]:
    if op == "+":
        return left.low + right.low, left.high + right.high
    if op == "-":
        return left.low - right.high, left.high - right.low
    if op == "%":
        most = max(-right.low, right.high)
        step = Decimal(1).scaleb(-max(left.places or 0, right.places or 0)) if left.places is not None else 0
        return (Decimal(0) if left.low >= 0 and right.low >= 0 else step - most), most - step
    ends = (left.low, left.high, right.low, right.high)
    if not all(end.is_finite() and abs(end) < 10**60 for end in ends):
        return (Decimal(0) if left.low >= 0 and right.low >= 0 else -INFINITY), INFINITY
    if op != "*" and right.low <= 0 <= right.high:
        most = INFINITY if right.places is None else max(-left.low, left.high).scaleb(right.places)
        return (Decimal(0) if left.low >= 0 and right.low >= 0 else -most), most
    corners = [first * second if op == "*" else first / second for first in ends[:2] for second in ends[2:]]
    return min(corners) - (op == "//" and min(corners) != 0), max(corners)


def _places(op: str, left: Term, right: Term) -> int | None:
    if op == "//":
        return 0
    if left.places is None or right.places is None:
        return None
    if op == "/":
        return left.places + (const(1 / Decimal(right.detail)).places or 0) if _divides_ten(right) else None
    if op != "*":
        return max(left.places, right.places)
    zeros = sum(
        int(Decimal(each.detail).normalize().as_tuple().exponent)
        for each in (left, right)
        if each.is_constant and not each.places
    )
    return max(0, left.places + right.places - zeros)


def _divides_ten(divisor: Term) -> bool:
    return divisor.is_constant and divisor.detail != 0 and 10**30 % Decimal(divisor.detail) == 0


def arithmetic(op: str, left: Term, right: Term) -> Term:
    """`op` is one of + - * / // %. A caller sees to division by zero."""
    kind: Kind = "int" if left.kind == right.kind == "int" and op != "/" else "number"
    if op == "/" or "decimal" in (left.kind, right.kind):
        kind = "decimal"
    if folded := _folded(op, (left, right), kind):
        is_endless = op == "/" and (folded.places or 0) > 100
        if not is_endless:
            return folded
    if left.op == "ite" and left.options and left.size <= MAX_PUSHED and right.is_constant and op in "+-":
        return spread(lambda part: arithmetic(op, part, right), left)
    if left.kind == kind and (right is ZERO if op in "+-" else right is ONE and op == "*"):
        return left
    if right.kind == kind and (left is ZERO if op == "+" else left is ONE and op == "*"):
        return right
    if op == "*" and kind == "int" and ZERO in (left, right):
        return ZERO
    return make(op, (left, right), kind).within(*_bounds(op, left, right), _places(op, left, right))


def rounded(name: str, value: Term, places: int) -> Term:
    """`name` is `truncate` or `round_half_up`."""
    args = (value, const(places))
    if folded := _folded(name, args, "decimal"):
        return folded
    low, high = (MEANINGS[name](end, places) if abs(end) < 10**60 else end for end in (value.low, value.high))
    return make(name, args, "decimal").within(low, high, max(places, 0))


def whole(value: Term) -> Term:
    """Towards zero."""
    if value.kind == "int":
        return value
    if folded := _folded("int", (value,), "int"):
        return folded
    if value.kind == "text":
        most = 10 ** int(value.high) - 1 if value.high < 60 else INFINITY
        return make("int", (value,), "int").within(0, most)
    inner = value.args[0] if value.op == "as" else value
    low, high = (int(end) if end.is_finite() else end for end in (value.low, value.high))
    return inner if inner.kind == "int" else make("int", (inner,), "int").within(low, high)


def absolute(value: Term) -> Term:
    if value.low >= 0:
        return value
    made = _folded("abs", (value,), value.kind)
    return made or make("abs", (value,), value.kind).within(0, max(-value.low, value.high), value.places)


def extreme(name: str, values: Sequence[Term]) -> Term:
    """`min` or `max` of numbers."""
    kind = values[0].kind if all(each.kind == values[0].kind for each in values) else "number"
    if decided := values[0] if len(values) == 1 else _folded(name, values, kind):
        return decided
    pick = min if name == "min" else max
    places = None if any(each.places is None for each in values) else max(each.places or 0 for each in values)
    bounds = pick(each.low for each in values), pick(each.high for each in values)
    return make(name, tuple(values), kind).within(*bounds, places)


def as_kind(kind: Kind, value: Term) -> Term:
    """The same value, which the language holds in another type."""
    if value.kind == kind:
        return value
    if value.is_constant:
        return const(value.detail, kind)
    return make("as", (value.args[0] if value.op == "as" else value,), kind).like(value)


def _text(op: str, args: tuple[Term, ...], shortest: Decimal | int, longest: Decimal | int) -> Term:
    if folded := _folded(op, args, "text"):
        return folded
    term = make(op, args, "text").within(shortest, longest)
    term.is_ascii = all(each.is_ascii or each.kind != "text" for each in args)
    if args[0].options and all(each.is_constant for each in args[1:]):
        term.options = frozenset(MEANINGS[op](each, *(other.detail for other in args[1:])) for each in args[0].options)
    return term


def concat(*texts: Term) -> Term:
    parts: list[Term] = []
    for text in texts:
        for part in text.args if text.op == "concat" and len(text.args) < 16 else (text,):
            if parts and part.is_constant and parts[-1].is_constant and parts[-1].high + part.high < MAX_TEXT:
                parts[-1] = const(parts[-1].detail + part.detail)
            elif part is not EMPTY:
                parts.append(part)
    if len(parts) < 2:
        return parts[0] if parts else EMPTY
    return _text("concat", tuple(parts), sum(each.low for each in parts), sum(each.high for each in parts))


def sliced(text: Term, start: int, stop: int | None) -> Term:
    if start == 0 and (stop is None or stop >= text.high):
        return text
    if start < 0 or stop is None or stop < 0:
        return _text("slice", (text, const(start), const(stop)), 0, text.high)
    low, high = (max(0, int(min(Decimal(stop), end)) - start) for end in (text.low, text.high))
    return _text("slice", (text, const(start), const(stop)), low, high) if high else EMPTY


def trimmed(text: Term) -> Term:
    """Without the spaces at its end."""
    is_field = text.op == "input" and getattr(text.detail.domain, "is_field", False)
    if (
        is_field
        or text.op in ("trimmed", "str")
        or (text.options and not any(each.endswith(" ") for each in text.options))
    ):
        return text
    return _text("trimmed", (text,), 0, text.high)


def method(name: str, text: Term, *others: Term) -> Term:
    """`strip`, `upper`, `lower`, `startswith` or `endswith`."""
    if name in ("startswith", "endswith"):
        return _folded(name, (text, *others), "bool") or make(name, (text, *others), "bool")
    longest = text.high if name == "strip" or text.is_ascii else INFINITY
    return _text(name, (text, *others), 0 if name == "strip" else text.low, longest)


def spelled(value: Term) -> Term:
    """An integer or a decimal, as text."""
    digits = len(str(int(max(-value.low, value.high)))) if max(-value.low, value.high) < 10**60 else INFINITY
    fraction = 0 if value.kind == "int" else 1 + value.places if value.op == "input" and value.places else INFINITY
    return _text("str", (value,), 1, digits + (value.low < 0) + fraction)


def length(text: Term) -> Term:
    return const(int(text.low)) if text.low == text.high else make("len", (text,), "int").within(text.low, text.high)


def contains(part: Term, text: Term) -> Term:
    return _folded("in", (part, text), "bool") or make("in", (part, text), "bool")


def consists_of(text: Term, characters: str) -> Term:
    """Also true of an empty text."""
    return equal(method("strip", text, const(characters)), EMPTY)


def is_digits(text: Term) -> Term:
    return TRUE if text.op == "str" and text.args[0].kind == "int" and text.args[0].low >= 0 else _all_digits(text)


def _all_digits(text: Term) -> Term:
    return and_(not_(equal(text, EMPTY)), consists_of(text, "0123456789"))


_BUILDERS: dict[str, Callable[..., Term]] = {
    "ite": ite,
    "not": not_,
    "and": and_,
    "or": or_,
    "mark": marked,
    "int": whole,
    "abs": absolute,
    "concat": concat,
    "trimmed": trimmed,
    "str": spelled,
    "len": length,
    "in": contains,
    "slice": lambda text, start, stop: sliced(text, start.detail, stop.detail),
    **{sign: partial(_relation, sign) for sign in ("==", "<", "<=")},
    **{sign: partial(arithmetic, sign) for sign in ("+", "-", "*", "/", "//", "%")},
    **{name: partial(method, name) for name in METHODS},
}


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other operands."""
    if tuple(args) == term.args:
        return term
    if term.op in ("truncate", "round_half_up"):
        return rounded(term.op, args[0], args[1].detail)
    if term.op in ("min", "max"):
        return extreme(term.op, args)
    if term.op == "as":
        return as_kind(term.kind, args[0])
    if term.op == "%" and 0 <= args[0].low <= args[0].high < args[1].low:
        return args[0]
    builder = _BUILDERS.get(term.op)
    return builder(*args) if builder else make(term.op, tuple(args), term.kind, term.detail)
