"""The values of operands and conditions, and MOVE."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial, reduce

from modernize.languages.cobol.rules.contents import constant, filled, is_printable, stored
from modernize.languages.cobol.rules.forms import NumberForm, digits_form, plain
from modernize.languages.cobol.rules.memory import MAX_ENTRIES, Memory, StorageSpan, as_bytes
from modernize.languages.cobol.syntax.conditions import ClassTest, CombinedTest, RelationTest, Test
from modernize.languages.cobol.syntax.expressions import BinaryOperation, Expression, FunctionCall, Identifier, Literal
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import (
    TRUE,
    ZERO,
    Term,
    and_,
    const,
    ite,
    not_,
    number,
    or_,
    spread,
    unknown,
)

_QUOTIENT_PLACES = 37
"""GnuCOBOL cuts a quotient off about there, where an expression would round it."""
_NUMERIC_FUNCTIONS = {
    *("LENGTH", "BYTE-LENGTH", "NUMVAL", "NUMVAL-C", "INTEGER", "INTEGER-PART"),
    *("MIN", "MAX", "ABS", "SUM", "MOD", "REM"),
}
_UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_ALPHABETS = {"ALPHABETIC": _UPPER + _UPPER.lower(), "ALPHABETIC-UPPER": _UPPER, "ALPHABETIC-LOWER": _UPPER.lower()}


@dataclass(frozen=True)
class TextOperand:
    """An operand as characters. A width of 0 is not known."""

    content: Term
    width: int
    is_group: bool = False


class Operands:
    """Reads, writes and compares the operands of one program, on symbols."""

    def __init__(self, memory: Memory, scope: Scope) -> None:
        self.memory = memory
        self.scope = scope
        self.machine = memory.machine
        self._contents = memory.contents

    def form_of(self, operand: Expression) -> NumberForm | None:
        if isinstance(operand, Identifier) and operand.item and not operand.part:
            return self.memory.form(operand.item)
        return None

    def is_numeric(self, operand: Expression) -> bool:
        match operand:
            case Literal(value=value):
                return isinstance(value, Decimal)
            case Identifier(item=None):
                return True
            case Identifier(item=Item(storage=storage), part=part):
                return not part and storage not in (Storage.TEXT, Storage.GROUP, Storage.EDITED)
            case FunctionCall(name=name, part=part):
                return not part and name in _NUMERIC_FUNCTIONS
        return True

    def places(self, reference: Identifier) -> list[tuple[Term, StorageSpan]] | None:
        """Where it may lie, each with the test for that. None where that is not known."""
        item = reference.item
        assert item
        tables = item.tables
        is_varying = any(each.occurs and each.occurs.depending_on for each in item.walk() if each is not item)
        if len(tables) != len(reference.subscripts) or item.record.fault or is_varying:
            return None
        found = [(TRUE, item.offset)]
        for table, subscript in zip(tables, reference.subscripts, strict=True):
            index, count = self.number(subscript), table.occurs.maximum if table.occurs else 1
            low, high = int(max(index.low, Decimal(1))), int(min(index.high, Decimal(count)))
            if index.op == "unknown" or len(found) * (high - low + 1) > MAX_ENTRIES:
                return None
            found = [
                (and_(test, ops.equal(index, const(entry))), offset + (entry - 1) * table.length)
                for test, offset in found
                for entry in range(low, high + 1)
            ]
        start, *length = [self.number(bound) for bound in reference.part] or [const(1)]
        if not all(bound.is_constant and bound.kind == "int" for bound in (start, *length)):
            return None
        width = length[0].detail if length else item.length - start.detail + 1
        if start.detail < 1 or not 0 < width <= item.length - start.detail + 1:
            return None
        return [(test, self.memory.place(item, offset + start.detail - 1, width)) for test, offset in found]

    def read(self, reference: Identifier, form: NumberForm | None) -> Term:
        value = form.anything() if form else unknown("text")
        for test, place in reversed(self.places(reference) or []):
            value = ite(test, self.memory.read(place, form), value)
        return value

    def write(self, target: Expression, value: Callable[[int], Term], form: NumberForm | None = None) -> None:
        """`value` is given the target's width."""
        if not isinstance(target, Identifier) or not (target.item or target.names[0] in self.scope.integers):
            self.machine.lose()
        elif not target.item:
            self.machine.set((self.scope, target.names[0]), value(0))
        elif (places := self.places(target)) is None:
            self.memory.forget(target.item)
        else:
            writes = [partial(self.memory.write, place, value(place.width), form) for _, place in places]
            arms = [(partial(and_, test), write, None) for (test, _), write in zip(places, writes, strict=True)]
            if len(places) == 1 and places[0][0] is TRUE:
                writes[0]()
            else:
                self.machine.choose(arms, self.machine.lose, None)

    def forget(self, target: Expression) -> None:
        self.write(target, lambda width: unknown("text" if width else "number"))

    def number(self, operand: Expression) -> Term:
        match operand:
            case Literal(value=Decimal() as value):
                return number(value)
            case Identifier(item=None, names=[name]) if name in self.scope.integers:
                held = self.machine.get((self.scope, name))
                return held if held.is_number else unknown("number")
            case Identifier() if (form := self.form_of(operand)) and form.storage is not Storage.EDITED:
                return self._contents.number_of(self.read(operand, form), form)
            case BinaryOperation(operator=operator, left=left, right=right):
                return calculated(operator, self.number(left), self.number(right))
            case FunctionCall(part=[]):
                return self._function(operand)
        return unknown("number")

    def _function(self, call: FunctionCall) -> Term:
        name, arguments = call.name, call.arguments
        if name in ("LENGTH", "BYTE-LENGTH") and len(arguments) == 1 and not isinstance(arguments[0], FunctionCall):
            return const(width) if (width := self.text(arguments[0]).width) else unknown("number")
        if name in ("NUMVAL", "NUMVAL-C") and arguments and not self.scope.decimal_comma:
            inner = arguments[0]
            inner = inner.arguments[0] if isinstance(inner, FunctionCall) and inner.name == "TRIM" else inner
            return spread(number_spelled, self.text(inner).content)
        values = [self.number(argument) for argument in arguments]
        # A function's argument has passed through a field, which may have cut an endless quotient short.
        if not values or any(value.places is None for value in values[name.startswith("INTEGER") :]):
            return unknown("number")
        first, last = values[0], values[-1]
        if name in ("MIN", "MAX"):
            return plain(ops.extreme(name.lower(), values))
        if name == "ABS":
            return plain(ops.absolute(first))
        if name == "SUM":
            return plain(reduce(partial(ops.arithmetic, "+"), values))
        if name == "INTEGER-PART":
            return ops.whole(first)
        if name == "INTEGER":
            return ite(ops.compare(">=", first, ZERO), ops.whole(first), unknown("number"))
        if name in ("MOD", "REM"):
            is_plain = and_(ops.compare(">=", first, ZERO), ops.compare(">", last, ZERO))
            return ite(is_plain, plain(ops.arithmetic("%", first, last)), unknown("number"))
        return unknown("number")

    def text(self, operand: Expression, width: int = 0) -> TextOperand:
        """As the other side of a MOVE or a comparison sees it, which is `width` wide. A width of 0 is not known."""
        match operand:
            case Literal(value=Decimal(), text=spelled):
                if spelled.upper().removeprefix("ALL ").startswith("ZERO"):
                    return TextOperand(filled("0", width) if width else unknown("text"), width)
                # A level-88 value has lost its leading zeros.
                return (
                    TextOperand(const(spelled), len(spelled))
                    if spelled.isdigit() and len(spelled) >= width
                    else _any_text()
                )
            case Literal(value=str() | bytes() as value, repeats=repeats):
                text = as_bytes(value)
                if repeats and not width and text != " ":
                    return _any_text()
                return TextOperand(filled(text, width), width) if repeats else TextOperand(constant(text), len(text))
            case Identifier(item=Item() as item):
                places = self.places(operand)
                is_group = bool(item.children) and not operand.part
                return TextOperand(self.read(operand, None), places[0][1].width if places else 0, is_group)
            case FunctionCall(name="UPPER-CASE" | "LOWER-CASE" as name, arguments=[argument], part=[]):
                inner = self.text(argument)
                if inner.content.is_known and inner.content.is_ascii:
                    return TextOperand(ops.method(name[:5].lower(), inner.content), inner.width)
            case FunctionCall(name="TRIM", arguments=[argument], part=[]):
                inner = self.text(argument)
                if inner.content.is_known:
                    return TextOperand(ops.method("strip", inner.content, const(" ")), 0)
        return _any_text()

    def _as_text(self, operand: Expression, other: TextOperand) -> TextOperand:
        """An integer meets text as its digits."""
        form = self.form_of(operand)
        if not form or form.storage is Storage.EDITED or other.is_group:
            return self.text(operand, other.width)
        if form.is_digits:
            return _any_text() if form.places else self.text(operand, other.width)
        digits = len(str(int(form.largest))) if not form.places and form.item.limited_by_picture else 0
        return TextOperand(stored(digits_form(digits), plain(ops.absolute(self.number(operand)))), digits)

    def move(self, source: Expression, target: Expression) -> None:
        item = target.item if isinstance(target, Identifier) else None
        if form := self.form_of(target):
            value = self._moved_to_number(source, form)
            self.write(target, lambda _: value, form)
        elif not item:
            value = self.number(source)
            self.write(target, lambda _: value if value.places == 0 else unknown("number"))
        else:
            is_whole = isinstance(target, Identifier) and not target.part
            is_special = item.justified or item.storage not in (Storage.TEXT, Storage.GROUP)
            if is_whole and (is_special or (item.picture and item.picture.is_edited)):
                self.forget(target)
                return

            def content(width: int) -> Term:
                text = self._as_text(source, TextOperand(ZERO, width, is_whole and bool(item.children)))
                return self._contents.cut(text.content, text.width or 2**31, 0, width)

            self.write(target, content)

    def _moved_to_number(self, source: Expression, form: NumberForm) -> Term:
        if self.is_numeric(source):
            return form.holding(self.number(source))
        text = self.text(source, form.width)
        if text.is_group:
            return self._contents.value_of(self._contents.cut(text.content, text.width, 0, form.width), form)
        digits = None if self.form_of(source) else digits_form(text.width)
        return form.holding(self._contents.number_of(text.content, digits)) if digits else unknown("text")

    def test(self, test: Test) -> Term:
        match test:
            case CombinedTest(operator="NOT", parts=[part]):
                return not_(self.test(part))
            case CombinedTest(operator=operator, parts=parts):
                return (and_ if operator == "AND" else or_)(*[self.test(part) for part in parts])
            case RelationTest():
                return self._relation(test)
            case ClassTest(subject=Identifier(item=Item()) as subject, name=name):
                form, text = self.form_of(subject), self.text(subject)
                if name == "NUMERIC" and text.width and not (form and form.storage is Storage.EDITED):
                    return self._contents.holds_number(self.read(subject, form), form, text.width)
                if name in _ALPHABETS and text.content.is_known:
                    return ops.consists_of(text.content, _ALPHABETS[name] + " ")
        return unknown("bool")

    def _relation(self, relation: RelationTest) -> Term:
        left, right, sign = relation.left, relation.right, "==" if relation.operator == "=" else relation.operator
        if self.is_numeric(left) and self.is_numeric(right):
            return ops.compare(sign, self.number(left), self.number(right))
        forms = [form for side in (left, right) if (form := self.form_of(side))]
        if any(not form.is_digits and form.storage is not Storage.EDITED for form in forms):
            return unknown("bool")
        first = self._as_text(left, self.text(right))
        second = self._as_text(right, first)
        if sign in ("==", "<>"):
            same = self._contents.equal(first.content, second.content)
            return same if sign == "==" else not_(same)
        if "COLLATING" in self.scope.words:
            return unknown("bool")
        is_plain = and_(is_printable(first.content), is_printable(second.content))
        return ite(is_plain, ops.compare(sign, first.content, second.content), unknown("bool"))


def _any_text() -> TextOperand:
    return TextOperand(unknown("text"), 0)


def number_spelled(text: Term) -> Term:
    """The number that a text was printed from, or that its digits spell."""
    if text.op == "str":
        return text.args[0]
    if text.op == "stored" and text.detail.is_digits and not text.detail.places:
        return text.args[0]
    if text.is_known and text.kind == "text" and text.high <= 18:
        return ite(ops.is_digits(text), ops.whole(text), unknown("number"))
    return unknown("number")


def calculated(operator: str, left: Term, right: Term) -> Term:
    if operator == "^":
        is_small = right.is_constant and right.detail in (1, 2, 3, 4)
        return reduce(partial(calculated, "*"), [left] * int(right.detail)) if is_small else unknown("number")
    left, right = (_as_kept(side) for side in (left, right))
    if operator == "/":
        return ite(ops.equal(right, ZERO), unknown("number"), plain(ops.arithmetic("/", left, right)))
    return plain(ops.arithmetic(operator, left, right))


def _as_kept(operand: Term) -> Term:
    is_endless = operand.places is None and operand.op != "unknown"
    return plain(ops.rounded("truncate", operand, _QUOTIENT_PLACES)) if is_endless else operand
