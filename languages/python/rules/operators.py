"""What Python's operators do. Each is given one alternative of each operand, and gives None if it cannot tell."""

from abc import ABC
from collections.abc import Callable, Sequence
from functools import partial

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import count_of
from modernize.languages.symbolic.scripts import floats, texts
from modernize.languages.symbolic.scripts.heap import Object, is_collection, thing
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

_ORDERS = ("<", "<=", ">", ">=")
_MOST_REPEATS = 200
"""Of a text or a list by `*`. That covers a rule across a page, and more would only make large terms."""
_MOST_KEYS_TRIED = 8
"""A store under a key with so few values is followed for each of them, and each is one more copy of the table."""


def held(value: Term, *kinds: str) -> Object | None:
    return value.detail if isinstance(value.detail, Object) and (not kinds or value.detail.kind in kinds) else None


def as_number(value: Term) -> Term:
    return ite(value, ONE, ZERO) if value.kind == "bool" else value


def is_plain(value: Term) -> bool:
    """It has one of the built-in scalar types."""
    return value.op == "near" or value.kind not in ("any", "number")


class PythonOperators(Interpreter, ABC):
    """The part of the executor that knows truth, comparisons, arithmetic, slices and items."""

    is_python_2: bool
    has_bytes: bool
    """Its inputs are texts of bytes, so that only ASCII can be counted and cut."""

    def converted(self, value: Term) -> Term:
        return thing(Object(0, "dict" if value.op == "record" else "list", value)) if is_collection(value) else value

    def surplus(self, values: Sequence[Term]) -> Term:
        return self.heap.new("tuple", list_of(values))

    def truth(self, value: Term) -> Term:
        if value.kind in ("bool", "none"):
            return value if value is not NONE else FALSE
        if floats.is_number(value) or value.kind == "text":
            return not_(ops.equal(value, EMPTY) if value.kind == "text" else floats.compare("==", value, ZERO))
        if whole := held(value, "list", "tuple", "dict", "bag"):
            return ops.compare(">", self.size(whole), ZERO)
        if instance := held(value, "instance"):
            return unknown("bool") if instance.class_.has_special_methods else TRUE
        return unknown("bool")

    def size(self, whole: Object) -> Term:
        return self.heap.mapped(count_of, self.heap.content(whole))

    def with_items(self, value: Term, action: Callable[[list[Term]], Term | None], *kinds: str) -> Term:
        """Of a list, a tuple, or one of the other kinds. A dict's items are its keys."""

        def take(content: Term) -> Term:
            if not is_collection(content):
                return self.unfollowed(value)
            return action([entry[content.op == "list"] for entry in entries_in(content)]) or self.unfollowed(value)

        whole = held(value, "list", "tuple", *kinds)
        return self.heap.whole(take, self.heap.content(whole)) if whole else self.unfollowed(value)

    def apply(self, sign: str, *operands: Term) -> Term:
        if sign in ("not in", "is not", "!="):
            return not_(self.is_true(self.apply({"not in": "in", "is not": "is", "!=": "=="}[sign], *operands)))
        if sign == "is" and NONE in operands:
            return self.heap.mapped(_is_none, operands[operands[0] is NONE])
        return self.heap.cases(lambda *parts: self._apply(sign, *parts) or self._unclear(sign, parts), *operands)

    def _unclear(self, sign: str, operands: Sequence[Term]) -> Term:
        if sign in ("==", "is") or (sign in _ORDERS and self.is_python_2):
            return unknown("bool")
        if sign in ("in", *_ORDERS):
            self.uncertain()
            return unknown("bool")
        return self.unfollowed(*operands)

    def _apply(self, sign: str, left: Term, right: Term = NONE, *others: Term) -> Term | None:
        if sign == "slice":
            return self._slice(left, right, *others)
        if sign == "negative":
            return self._arithmetic("-", ZERO, as_number(left))
        if sign == "is":
            if left.kind == right.kind == "bool":
                return ops.equal(left, right)
            return (
                const(left is right) if any(map(held, (left, right))) and "unknown" not in (left.op, right.op) else None
            )
        if sign == "in":
            return self._contains(right, left)
        if sign == "==" or sign in _ORDERS:
            return self._compare(sign, left, right)
        if left.kind == "text" or held(left, "list", "tuple"):
            return self._of_sequence(sign, left, right)
        if is_plain(left) and is_plain(right) and NONE in (left, right):
            self.throw(const("TypeError"))
        return self._arithmetic(sign, as_number(left), as_number(right))

    def _compare(self, sign: str, left: Term, right: Term) -> Term | None:
        if not (is_plain(left) and is_plain(right)):
            is_apart = any(
                held(a, "list", "tuple", "dict", "bag") and is_plain(b) for a, b in ((left, right), (right, left))
            )
            return FALSE if sign == "==" and is_apart else None
        if sign == "==" and left.kind == right.kind:
            return floats.compare(sign, left, right)
        left, right = as_number(left), as_number(right)
        if floats.is_number(left) and floats.is_number(right):
            is_mixed = "decimal" in (left.kind, right.kind) and any(
                floats.is_float(e) and e.places != 0 for e in (left, right)
            )
            return None if is_mixed else floats.compare(sign, left, right)
        if left.kind == right.kind == "text":
            return ops.compare(sign, left, right)
        if sign == "==":
            return FALSE
        if not self.is_python_2:
            self.throw(const("TypeError"))
        if NONE not in (left, right):
            return None
        # Python 2 puts None before everything else.
        return ops.compare(sign, const(int(left is not NONE)), const(int(right is not NONE)))

    def _arithmetic(self, sign: str, left: Term, right: Term) -> Term | None:
        if not (floats.is_number(left) and floats.is_number(right)) or "number" in (left.kind, right.kind):
            return None
        are_whole, is_decimal = left.kind == right.kind == "int", "decimal" in (left.kind, right.kind)
        is_float = floats.is_float(left) or floats.is_float(right)
        if sign == "**":
            is_small = (
                are_whole and left.is_constant and right.is_constant and 0 <= right.detail * abs(left.detail) < 999
            )
            return const(left.detail**right.detail) if is_small and right.detail >= 0 else None
        sign = ("//" if are_whole else "/") if sign == "classic /" else sign
        if (
            sign not in ("+", "-", "*", "/", "//", "%")
            or (is_decimal and is_float)
            or (is_float and sign in ("//", "%"))
        ):
            return None
        if sign in ("/", "//", "%"):
            self.fail(floats.compare("==", right, ZERO), None if is_decimal else "ZeroDivisionError")
        if is_float or (are_whole and sign == "/"):
            return floats.arithmetic(sign, left, right)
        if is_decimal and None in (left.places, right.places):
            return unknown("decimal")
        result = ops.arithmetic(sign, left, right)
        if is_decimal and sign in ("//", "%") and min(left.low, right.low) < 0:
            # A Decimal's quotient goes towards zero even if it is whole, where the term's would go down.
            quotient = ops.rounded("truncate", ops.arithmetic("/", left, right), 0)
            result = quotient if sign == "//" else ops.arithmetic("-", left, ops.arithmetic("*", quotient, right))
        # A Decimal keeps 28 digits.
        return floats.if_small(result, 10 ** max(0, 26 - (result.places or 12)), result) if is_decimal else result

    def _of_sequence(self, sign: str, left: Term, right: Term) -> Term | None:
        whole = held(left)
        if sign == "%" and left.is_constant:
            if held(right, "tuple"):
                return self.with_items(right, partial(self._formatted, left.detail))
            return self._formatted(left.detail, [right]) if is_plain(right) else None
        if sign == "+" and left.kind == right.kind == "text":
            return ops.concat(left, right)
        if sign == "+" and whole and held(right, whole.kind):
            return self.with_items(
                left, lambda a: self.with_items(right, lambda b: self.heap.new(whole.kind, list_of(a + b)))
            )
        if sign == "*" and right.is_constant and right.kind == "int" and right.detail <= _MOST_REPEATS:
            if whole:
                return self.with_items(left, lambda items: self.heap.new(whole.kind, list_of(items * right.detail)))
            return ops.concat(*[left] * right.detail)
        return None

    def _formatted(self, template: str, values: list[Term]) -> Term:
        def format_(*parts: Term) -> Term:
            if not (text := texts.formatted(template, parts, self.text_of)):
                self.uncertain()
            return text or unknown("text")

        are_single = all(value.op != "ite" or is_plain(value) for value in values)
        return self.heap.cases(format_, *values) if are_single or len(values) < 3 else format_(*values)

    def text_of(self, value: Term) -> Term:
        """As `str` gives it."""

        def text(part: Term) -> Term:
            if part.kind in ("bool", "none"):
                return const("None") if part is NONE else ite(part, const("True"), const("False"))
            inner = part.args[0] if part.op == "mark" else part
            if (
                part.kind == "decimal"
                and inner.op in ("input", "truncate", "round_half_up")
                and (part.places or 0) <= 6
            ):
                return ite(
                    TRUE if inner.op == "input" else ops.compare(">", part, ZERO), ops.spelled(part), unknown("text")
                )
            return ops.spelled(part) if part.kind == "int" else part if part.kind == "text" else unknown("text")

        return self.heap.mapped(text, value)

    def _contains(self, whole: Term, item: Term) -> Term | None:
        if whole.kind == item.kind == "text":
            return ops.contains(item, whole)

        def among(items: list[Term]) -> Term:
            return or_(*[self.is_true(self.apply("==", item, each)) for each in items])

        return self.with_items(whole, among, "dict", "bag") if held(whole, "list", "tuple", "dict", "bag") else None

    def _slice(self, whole: Term, start: Term, stop: Term, step: Term) -> Term | None:
        if step is not NONE or not all(end.is_constant and end.kind in ("int", "none") for end in (start, stop)):
            gives_text = whole.kind == "text" and all(end.kind in ("int", "none") for end in (start, stop))
            return unknown("text") if gives_text else None
        if whole.kind == "text":
            if self.has_bytes and not whole.is_ascii:
                return unknown("text")
            return ops.sliced(whole, start.detail or 0, stop.detail)
        if sequence := held(whole, "list", "tuple"):
            return self.with_items(
                whole, lambda items: self.heap.new(sequence.kind, list_of(items[start.detail : stop.detail]))
            )
        return None

    def lookup(self, whole: Object, key: Term) -> Term:
        """ABSENT where there is no such item."""

        def from_end(content: Term) -> Term:
            is_back = key.is_constant and content.op == "list"
            return self.heap.member(content, const(key.detail + len(content.args)) if is_back else unknown())

        is_sequence = whole.kind in ("list", "tuple")
        if key.kind not in (("int",) if is_sequence else ("text", "int", "none")):
            self.heap.let_go(self.heap.content(whole))
            return self.uncertain()
        if is_sequence and key.low < 0:
            found = self.heap.whole(from_end, self.heap.content(whole))
        else:
            found = self.heap.cases(lambda content: self.heap.member(content, key), self.heap.content(whole))
        if (
            is_unclear := or_(*[test for test, part in self.heap.alternatives(found) if _is_unclear(part)])
        ) is not FALSE:
            self.fail(and_(is_unclear, unknown("bool")), None)
        return found

    def item(self, owner: Term, key: Term) -> Term:
        if whole := held(owner, "list", "tuple", "dict"):
            return self.required(self.lookup(whole, key), "KeyError" if whole.kind == "dict" else "IndexError")
        if owner.kind == "text" and key.is_constant and key.kind == "int" and (owner.is_ascii or not self.has_bytes):
            self.fail(ops.compare("<=", ops.length(owner), const(max(key.detail, ~key.detail))), "IndexError")
            return ops.sliced(owner, key.detail, key.detail + 1 or None)
        if owner is NONE:
            self.throw(const("TypeError"))
        return self.unfollowed(owner)

    def store_item(self, value: Term, owner: Term, key: Term) -> Term:
        def stored(content: Term, name: object) -> Term:
            if content.op == "record":
                return record_of(fields_of(content) | {name: value})
            if content.op == "list" and isinstance(name, int) and 0 <= name < len(content.args):
                return list_of([*content.args[:name], value, *content.args[name + 1 :]])
            return store_any(content, const(name))

        def store_any(content: Term, key: Term = key) -> Term:
            if content.op != "list" and (table := self.heap.stored(content, key, value)):
                return table
            self.unfollowed(owner, value)
            return unknown()

        def store(content: Term, names: list[object]) -> Term:
            if len(names) == 1:
                return stored(content, names[0])
            is_first = ops.equal(key, const(names[0]))
            return self.machine.either(is_first, partial(stored, content, names[0]), partial(store, content, names[1:]))

        whole = held(owner, "list", "dict")
        if not whole or key.kind not in ("text", "int"):
            return self.unfollowed(owner, value)
        names = sorted(key.options or ())
        action = partial(store, names=names) if 0 < len(names) <= _MOST_KEYS_TRIED else store_any
        self.heap.put(whole, self.heap.whole(action, self.heap.content(whole)))
        return NONE


def _is_none(value: Term) -> Term:
    is_unclear = _is_unclear(value) or (value.op == "thing" and isinstance(value.detail, str))
    return unknown("bool") if is_unclear else const(value is NONE)


def _is_unclear(value: Term) -> bool:
    return value.op == "unknown" and value.kind == "any"
