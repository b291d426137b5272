"""Floating point, followed as far as exact arithmetic can speak for it.

A term of kind `float` is the double nearest to its exact value. A `near` one has been through several roundings, so it
is only close to that value: it decides a comparison or a rounding except at the very boundary.
"""

from decimal import Decimal
from typing import Literal

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import ONE, TRUE, ZERO, Term, and_, const, ite, make, number, or_, unknown, walk

_SAFE_DIGITS = 14
"""A double holds 15 decimal digits. One is left for the error of a few operations."""
_HALF = const(Decimal("0.5"))


def is_number(value: Term) -> bool:
    return value.is_number or value.op == "near"


def is_float(value: Term) -> bool:
    return value.kind == "float" or value.op == "near"


def literal(value: float) -> Term:
    exact = Decimal(repr(value))
    is_short = exact.is_finite() and len(exact.normalize().as_tuple().digits) <= _SAFE_DIGITS and abs(value) < 1e15
    return const(number(exact).detail, "float") if is_short else unknown("float")


def _exact(value: Term) -> Term:
    return value.args[0] if value.op in ("near", "as") else value


def if_small(value: Term, limit: Decimal | int, result: Term) -> Term:
    is_small = (
        TRUE if -limit < value.low and value.high < limit else ops.compare("<", ops.absolute(value), number(limit))
    )
    return ite(is_small, result, unknown(result.kind).within(result.low, result.high, result.places))


def of(value: Term, *, is_near: bool = False) -> Term:
    """Where a double has the digits to tell it from its neighbours."""
    if not is_near and is_float(value):
        return value
    places = 6 if value.places is None else value.places
    made = make("near", (value,), "any") if is_near else ops.as_kind("float", value)
    return if_small(value, Decimal(10) ** (_SAFE_DIGITS - places), made) if value.op != "unknown" else unknown("float")


def arithmetic(sign: str, left: Term, right: Term) -> Term:
    """`+`, `-`, `*` or `/`. A caller sees to division by zero."""
    first, second = _exact(left), _exact(right)
    if first.places is None or second.places is None:
        return unknown("float")
    are_whole = "near" not in (left.op, right.op) and first.places == second.places == 0
    return of(ops.arithmetic(sign, first, second), is_near=not are_whole)


def compare(sign: str, left: Term, right: Term) -> Term:
    first, second = _exact(left), _exact(right)
    answer = ops.compare(sign, first, second)
    return ite(ops.equal(first, second), unknown("bool"), answer) if "near" in (left.op, right.op) else answer


def whole(value: Term, towards: Literal["zero", "floor", "ceil"]) -> Term:
    exact = _exact(value)
    cut = result = ops.whole(exact)
    is_whole = TRUE if exact.places == 0 else ops.equal(cut, exact)
    if towards != "zero":
        is_right = ops.compare(">=" if towards == "floor" else "<=", exact, ZERO)
        result = ite(or_(is_right, is_whole), cut, ops.arithmetic("-" if towards == "floor" else "+", cut, ONE))
    return (
        ite(is_whole, unknown("int").within(result.low - 1, result.high + 1), result) if value.op == "near" else result
    )


def rounded(value: Term, places: int, *, half_up: bool = False) -> Term:
    """An exact decimal. With `half_up`, a half that the double holds exactly goes away from zero."""
    exact = _exact(value)
    if not places and exact.places == 0:
        return ops.whole(exact)
    result = ops.rounded("round_half_up", exact, places)
    if (exact.places is not None and exact.places <= places) or (half_up and not places and value.op != "near"):
        return result
    scaled = ops.arithmetic("*", ops.absolute(exact), const(10**places))
    return ite(
        ops.equal(ops.arithmetic("%", scaled, ONE), _HALF),
        unknown("decimal").within(result.low, result.high, places),
        result,
    )


def fixed(value: Term, places: int) -> Term:
    """As text with so many decimals. Languages differ on the sign of a negative number that rounds to zero."""
    digits = rounded(value, places)
    text = (
        ite(digits.args[0], unknown("text"), ops.spelled(digits.args[2]))
        if digits.op == "ite" and digits.args[1].op == "unknown"
        else ops.spelled(digits)
    )
    exact = _exact(value)
    is_plain = TRUE if exact.places is not None and exact.places <= places else ops.compare(">=", exact, ZERO)
    if is_float(value) and any(part.low < 0 for part in walk(exact) if part.is_number):
        # A product or a quotient of a negative number may be -0.0.
        is_plain = and_(is_plain, ops.compare("!=", exact, ZERO))
    return ite(is_plain, text, unknown("text"))
