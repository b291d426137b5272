"""What PHP's operators and conversions do. Each is given one alternative of each operand."""

import re
from abc import ABC
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from modernize.formats.values import Value
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import count_of
from modernize.languages.symbolic.scripts import floats, texts
from modernize.languages.symbolic.scripts.heap import ABSENT, is_collection
from modernize.languages.symbolic.scripts.interpreter import Interpreter
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    NONE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    const,
    entries_in,
    fields_of,
    ite,
    list_of,
    not_,
    or_,
    record_of,
    unknown,
)

LARGEST_INT = 2**31
"""Beyond it, an integer depends on the build of PHP."""
LARGEST_EXACT = 10**14
"""Below it, a sum or a product has the same value as an integer and as a float."""
_LARGEST_PLAIN_FLOAT = 10**5
"""From there on, PHP 5.2 prints some whole floats with an exponent."""
_MOST_KEYS_TRIED = 8
"""A store under a key with so few values is followed for each. More would multiply the shapes of the array."""
_COMPARISONS = ("==", "<", "<=", ">", ">=")
_OPPOSITES = {"!=": "==", "!==": "==="}


def entries_of(array: Term) -> dict[Value, Term]:
    return fields_of(array) if array.op == "record" else dict(enumerate(array.args))


def array_of(entries: dict[Value, Term]) -> Term:
    return list_of(entries.values()) if [*entries] == [*range(len(entries))] else record_of(entries)


def as_key(value: Value) -> Value:
    return int(value) if isinstance(value, str) and re.fullmatch(r"0|-?[1-9][0-9]{0,8}", value) else value


def is_scalar(value: Term) -> bool:
    return floats.is_number(value) or value.kind in ("text", "bool", "none")


def is_never_numeric(text: Term) -> bool:
    if text.options:
        return not any(re.match(r"\s*[-+]?\.?\d", option) for option in text.options)
    return text.op == "input" and texts.lacks(text, "0123456789")


def _is_date(text: Term) -> bool:
    return text.op == "input" and getattr(text.detail.domain, "kind", "") == "date"


def number_in(text: Term) -> Term | None:
    """Where all of the text is known to spell one."""
    if text.op == "str":
        return text.args[0] if text.args[0].kind == "int" else floats.of(text.args[0])
    if text.is_constant and re.fullmatch(r"-?[0-9]{1,9}\.[0-9]{1,5}", text.detail):
        return floats.of(const(Decimal(text.detail)))
    whole = None if is_never_numeric(text) else texts.integer_in(text)
    if whole and not whole.is_known:
        # Any other text may spell a float.
        return ite(ops.is_digits(text), ops.whole(text), unknown("number"))
    return whole


def _compared_as(value: Term) -> Term | None:
    """The number that it is or spells."""
    if value.kind == "text":
        return number_in(value)
    return value if floats.is_number(value) else None


class Operators(Interpreter, ABC):
    """The lowest layer of `Execution`: operators, conversions and the items of arrays."""

    version: tuple[int, int]

    def converted(self, value: Term) -> Term:
        if value.op == "record":
            return array_of({as_key(key): part for key, part in fields_of(value).items()})
        if value.kind != "decimal":
            return value
        return ops.spelled(value) if value.op in ("input", "const") else unknown("text")

    def surplus(self, values: Sequence[Term]) -> Term:
        return list_of(values)

    def truth(self, value: Term) -> Term:
        if value.kind in ("bool", "none"):
            return value if value is not NONE else FALSE
        if floats.is_number(value):
            return not_(floats.compare("==", value, ZERO))
        if value.op == "str":
            return TRUE if value.args[0].places else ops.compare("!=", value.args[0], ZERO)
        if value.kind == "text":
            return not_(
                or_(ops.equal(value, EMPTY), FALSE if is_never_numeric(value) else ops.equal(value, const("0")))
            )
        if is_collection(value):
            return ops.compare(">", count_of(value), ZERO)
        return TRUE if value.op == "thing" else unknown("bool")

    def number(self, value: Term) -> Term:
        if floats.is_number(value):
            return value
        if value.kind in ("bool", "none"):
            return ite(self.truth(value), ONE, ZERO)
        found = number_in(value) if value.kind == "text" else None
        if not (found and found.is_known) and (self.version >= (8, 0) or value.kind != "text"):
            self.uncertain()
        return found or unknown("number")

    def integer(self, value: Term) -> Term:
        number = self.number(value)
        whole = self.heap.mapped(
            lambda part: floats.whole(part, "zero") if floats.is_number(part) else unknown("int"), number
        )
        return floats.if_small(whole, LARGEST_INT, whole)

    def text_of(self, value: Term) -> Term:
        def text(part: Term) -> Term:
            if part.kind in ("bool", "none"):
                return ite(self.truth(part), const("1"), EMPTY)
            if part.kind == "int":
                return floats.if_small(part, LARGEST_INT, ops.spelled(part))
            if part.kind == "float" and part.places == 0:
                is_plain = and_(ops.compare(">", part, ZERO), ops.compare("<", part, const(_LARGEST_PLAIN_FLOAT)))
                return ite(is_plain, ops.spelled(ops.whole(part)), unknown("text"))
            return part if part.kind == "text" else unknown("text")

        return self.heap.mapped(text, value)

    def apply(self, sign: str, *operands: Term) -> Term:
        if sign in _OPPOSITES:
            return not_(self.is_true(self.apply(_OPPOSITES[sign], *operands)))
        if sign == "." or sign == "concat":
            return ops.concat(*map(self.text_of, operands))
        return self.heap.cases(partial(self._apply, sign), *operands)

    def _apply(self, sign: str, left: Term, right: Term = NONE) -> Term:
        match sign:
            case "(int)":
                return self.integer(left)
            case "(float)":
                return self.heap.mapped(
                    lambda part: floats.of(part) if floats.is_number(part) else unknown("float"), self.number(left)
                )
            case "(string)":
                return self.text_of(left)
            case "(array)" if is_collection(left) or is_scalar(left):
                return left if is_collection(left) else list_of([] if left is NONE else [left])
            case "as int" | "as float" | "as string" | "as bool":
                if left is NONE or left.kind == sign.removeprefix("as ").replace("string", "text"):
                    return left
                return floats.of(left) if sign == "as float" and floats.is_number(left) else self.uncertain()
            case "negative":
                return self._apply("-", ZERO, left)
            case "++" | "--":
                return self._apply(sign[0], left, ONE) if floats.is_number(left) else unknown()
            case "+" | "-" | "*" | "/" if is_scalar(left) and is_scalar(right):
                return self.heap.cases(partial(self._arithmetic, sign), self.number(left), self.number(right))
            case "%":
                first, second = self.integer(left), self.integer(right)
                self.fail(ops.equal(second, ZERO) if self.version >= (7, 0) else FALSE, "DivisionByZeroError")
                is_plain = and_(ops.compare(">=", first, ZERO), ops.compare(">", second, ZERO))
                return ite(is_plain, ops.arithmetic("%", first, second), unknown())
            case "xor":
                return not_(ops.equal(self.truth(left), self.truth(right)))
            case "===":
                return self._identical(left, right)
            case "instanceof":
                return FALSE if is_scalar(left) or is_collection(left) else unknown("bool")
        return self._compare(sign, left, right) if sign in _COMPARISONS else self.unfollowed(left, right)

    def _arithmetic(self, sign: str, left: Term, right: Term) -> Term:
        if not (floats.is_number(left) and floats.is_number(right)) or "number" in (left.kind, right.kind):
            return unknown("number")
        if sign == "/":
            is_zero = floats.compare("==", right, ZERO)
            self.fail(is_zero if self.version >= (8, 0) else FALSE, "DivisionByZeroError")
            return ite(is_zero, unknown(), floats.arithmetic(sign, left, right))
        if left.kind == right.kind == "int":
            return floats.if_small(result := ops.arithmetic(sign, left, right), LARGEST_EXACT, result)
        return floats.arithmetic(sign, left, right)

    def _identical(self, left: Term, right: Term) -> Term:
        if floats.is_number(left) and floats.is_number(right):
            # A quotient that comes out whole is an integer, and the terms do not tell which are.
            same = floats.compare("==", left, right)
            return same if left.kind == right.kind == "int" else and_(same, unknown("bool"))
        if is_scalar(left) and is_scalar(right):
            return ops.equal(left, right) if left.kind == right.kind else FALSE
        is_apart = any(
            is_scalar(a) and (is_collection(b) or b.op == "thing") for a, b in ((left, right), (right, left))
        )
        return FALSE if is_apart else unknown("bool")

    def _compare(self, sign: str, left: Term, right: Term) -> Term:
        kinds = {left.kind, right.kind}
        if kinds == {"none", "text"}:
            return ops.compare(sign, self.text_of(left), self.text_of(right))
        if "bool" in kinds or ("none" in kinds and "any" not in kinds):
            first, second = self.truth(left), self.truth(right)
            if sign == "==":
                return ops.equal(first, second)
            return ops.compare(sign, ite(first, ONE, ZERO), ite(second, ONE, ZERO))
        if kinds == {"text"} and any(is_never_numeric(each) or _is_date(each) for each in (left, right)):
            return ops.compare(sign, left, right)
        numbers = [_compared_as(left), _compared_as(right)]
        if numbers[0] and numbers[1]:
            answer = self.heap.cases(
                lambda *parts: floats.compare(sign, *parts) if all(map(floats.is_number, parts)) else unknown("bool"),
                numbers[0],
                numbers[1],
            )
            return answer if answer.kind == "bool" else unknown("bool")
        return or_(ops.equal(left, right), unknown("bool")) if kinds == {"text"} and sign == "==" else unknown("bool")

    def _key(self, array: Term, key: Term) -> Term:
        if key.kind == "text" and key.is_constant:
            return const(as_key(key.detail))
        if key.op == "str" and key.args[0].kind == "int":
            return key.args[0]
        has_numbers = array.op == "array" or any(name.kind == "int" for name, _ in entries_in(array))
        if key.kind == "int" or (key.kind == "text" and (not has_numbers or is_never_numeric(key))):
            return key
        return unknown()

    def lookup(self, array: Term, key: Term) -> Term:
        """ABSENT where there is no such item."""
        if is_collection(array):
            return self.heap.member(array, self._key(array, key))
        if array.kind == "text" and array.is_ascii and key.is_constant and key.kind == "int" and key.detail >= 0:
            return ite(
                ops.compare(">", ops.length(array), key), ops.sliced(array, key.detail, key.detail + 1), unknown()
            )
        self.heap.let_go(array)
        return ABSENT if is_scalar(array) and array.kind != "text" else unknown()

    def or_null(self, value: Term) -> Term:
        return self.heap.mapped(lambda part: NONE if part is ABSENT else part, value) if value.kind == "any" else value

    def with_item(self, array: Term, key: Term | None, value: Term | None) -> Term:
        """With no key, the value is appended. With no value, the item is removed."""

        def changed(whole: Term, names: list[Value]) -> Term:
            if key and len(names) > 1:
                return ite(ops.equal(key, const(names[0])), changed(whole, names[:1]), changed(whole, names[1:]))
            entries = entries_of(whole)
            name = as_key(names[0]) if key else max([-1, *(each for each in entries if isinstance(each, int))]) + 1
            if value:
                return array_of(entries | {name: value})
            # PHP remembers the largest number that was a key, and the term does not.
            return unknown() if isinstance(name, int) else array_of({k: v for k, v in entries.items() if k != name})

        def store(whole: Term) -> Term:
            whole = list_of([]) if whole is NONE and value else whole
            is_listed = not key or (key.kind in ("text", "int") and 0 < len(key.options or ()) <= _MOST_KEYS_TRIED)
            if whole.op in ("list", "record") and is_listed:
                return changed(whole, sorted(key.options or ()) if key else [None])
            is_plain = key and (key.kind == "int" or (key.kind == "text" and is_never_numeric(key)))
            if key and value and is_plain and (table := self.heap.stored(whole, key, value)):
                return table
            self.heap.let_go(whole, value or NONE)
            return unknown()

        return self.heap.whole(store, array)
