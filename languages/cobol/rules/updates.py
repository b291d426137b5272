"""The statements that change data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

from modernize.languages.cobol.rules.contents import joined
from modernize.languages.cobol.rules.forms import Form
from modernize.languages.cobol.rules.memory import leaves
from modernize.languages.cobol.rules.operands import Operands, calculated
from modernize.languages.cobol.syntax.expressions import (
    Expression,
    ExpressionReader,
    NotUnderstood,
    Operation,
    Reference,
    constant,
)
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.statements import Statement
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import FALSE, TRUE, ZERO, Term, and_, ite, not_, or_, unknown

_KEYWORDS = ("TO", "FROM", "BY", "INTO", "GIVING", "REMAINDER", "=", "EQUAL", "EQUALS")
_OPERATORS = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "DIVIDE": "/"}
_CORRESPONDING = ("CORR", "CORRESPONDING")


@dataclass(frozen=True)
class Result:
    target: Expression
    value: Expression
    rounding: str = ""
    """`ROUNDED`, or the name of a mode."""
    is_in_place: bool = False


def _listed(reader: ExpressionReader) -> list[tuple[Expression, str]]:
    cursor, operands = reader.cursor, []
    while cursor and cursor.peek().upper not in _KEYWORDS:
        operand, rounding = reader.operand(), cursor.accept("ROUNDED")
        if rounding and cursor.accept("MODE"):
            cursor.accept("IS")
            rounding = cursor.take().upper
        operands.append((operand, rounding))
    return operands


def _combined(operator: str, left: Expression, right: Expression) -> Expression:
    shown = f"({right.text})" if isinstance(right, Operation) else right.text
    return Operation(f"{left.text} {operator} {shown}", operator, left, right)


def results_of(statement: Statement, names: Names) -> tuple[list[Result], Expression | None]:
    """What an arithmetic statement stores, and the target of its REMAINDER. Raises NotUnderstood."""
    reader = ExpressionReader(statement.head[1:], names)
    cursor, verb = reader.cursor, statement.verb
    if cursor.peek().upper in _CORRESPONDING or not (first := _listed(reader)):
        raise NotUnderstood
    if verb == "COMPUTE":
        cursor.take()
        value = reader.expression()
        results = [Result(target, value, rounding) for target, rounding in first]
    else:
        value, operator = reduce(partial(_combined, "+"), (operand for operand, _ in first)), _OPERATORS[verb]
        keyword, second = cursor.accept("TO", "FROM", "BY", "INTO"), _listed(reader)
        if cursor.accept("GIVING"):
            for other, _ in second:
                value = _combined(operator, *((value, other) if keyword == "BY" else (other, value)))
            results = [Result(target, value, rounding) for target, rounding in _listed(reader)]
        else:
            results = [Result(each, _combined(operator, each, value), mode, operator in "+-") for each, mode in second]
    remainder = reader.operand() if cursor.accept("REMAINDER") else None
    if cursor or not results:
        raise NotUnderstood
    return results, remainder


def calculate(operands: Operands, statement: Statement, *, is_exact: bool) -> Term:
    """Gives the test for a size error. Without `is_exact`, the compiler cuts intermediate results short."""
    results, remainder = results_of(statement, operands.names)
    is_guarded, errors = bool(statement.arms), []
    values = [operands.number(result.value) for result in results]
    if remainder and isinstance(division := results[0].value, Operation) and not is_guarded:
        dividend, divisor = operands.number(division.left), operands.number(division.right)
        quotient = form.cut(values[0]) if (form := operands.form_of(results[0].target)) else unknown("number")
        results.append(Result(remainder, remainder))
        values.append(calculated("-", dividend, calculated("*", quotient, divisor)))
    elif remainder:
        raise NotUnderstood
    for position, (result, value) in enumerate(zip(results, values, strict=True)):
        form, is_rounded = operands.form_of(result.target), result.rounding in ("ROUNDED", "NEAREST-AWAY-FROM-ZERO")
        # Whether a later target sees an earlier one's new value is up to the compiler.
        is_affected = position and not remainder and operands.number(result.value) is not value and value.is_known
        if is_affected or (result.rounding and not is_rounded) or (statement.verb == "COMPUTE" and not is_exact):
            value = unknown("number")
        if not form:
            is_register = isinstance(result.target, Reference) and not result.target.item and value.places == 0
            operands.write(result.target, partial(_given, value)) if is_register else operands.forget(result.target)
            errors.append(unknown("bool"))
            continue
        held = form.holding(value, is_rounded=is_rounded, wraps=not (result.is_in_place or is_guarded))
        if is_guarded:
            errors.append(_size_error(form, form.cut(value, is_rounded=is_rounded)))
            held = ite(errors[-1], operands.number(result.target), held)
        operands.write(result.target, partial(_given, operands.machine.formula(statement, held)), form)
    return or_(*errors)


def _given(value: Term, width: int) -> Term:
    return value


def _size_error(form: Form, value: Term) -> Term:
    is_certain = and_(TRUE if form.signed else ops.compare(">=", value, ZERO), form.fits(value))
    if form.storage is Storage.BINARY:
        return ite(is_certain, FALSE, unknown("bool"))
    return or_(not_(form.fits(value)), ite(or_(is_certain, not_(form.fits(value))), FALSE, unknown("bool")))


def move(operands: Operands, reader: ExpressionReader) -> None:
    is_corresponding, source = reader.cursor.accept(*_CORRESPONDING), reader.operand()
    if not reader.cursor.accept("TO"):
        raise NotUnderstood
    while reader.cursor:
        target = reader.operand()
        for pair in _corresponding(source, target) if is_corresponding else [(source, target)]:
            operands.move(*pair)


def _corresponding(source: Expression, target: Expression) -> Iterator[tuple[Expression, Expression]]:
    def named(group: Expression) -> dict[str, Reference]:
        if not isinstance(group, Reference) or not group.item:
            raise NotUnderstood
        kept = (each for each in group.item.children if each.name != "FILLER" and not (each.redefines or each.occurs))
        return {each.name: Reference(each.name, (each.name,), each, group.subscripts) for each in kept}

    targets = named(target)
    for name, one in named(source).items():
        if other := targets.get(name):
            are_groups = one.item and one.item.children and other.item and other.item.children
            yield from _corresponding(one, other) if are_groups else [(one, other)]


def initialize(operands: Operands, reader: ExpressionReader) -> None:
    targets = []
    while reader.cursor and operands.names.is_data(reader.cursor.peek().upper):
        targets.append(reader.operand())
    memory = operands.memory
    for target in targets:
        if not isinstance(target, Reference) or not (item := target.item):
            raise NotUnderstood
        places = operands.places(target)
        if reader.cursor or target.part or not places or len(places) > 1 or places[0][0] is not TRUE:
            operands.forget(target)
            continue
        shift = places[0][1].start - memory.place(item).start
        for leaf, start, width in leaves(item, shift):
            if leaf is item or leaf.name != "FILLER" or leaf.children:
                is_field = width == leaf.length and not leaf.children
                value = memory.initialized(leaf, width) if is_field or not _has_filler(leaf) else unknown("text")
                memory.write(memory.place(leaf, start, width), value, memory.form(leaf) if is_field else None)
            elif any(group.occurs for group in leaf.ancestors()):
                # cobc may copy the first entry of a table over the others.
                memory.write(memory.place(leaf, start, width), unknown("text"))


def _has_filler(item: Item) -> bool:
    return any(each.name == "FILLER" for each in item.walk())


def set_(operands: Operands, reader: ExpressionReader, words: list[str]) -> None:
    cursor, targets = reader.cursor, []
    if words[1] == "ENVIRONMENT":
        return
    while cursor and cursor.peek().upper not in ("TO", "UP", "DOWN"):
        targets.append(reader.operand())
    direction = cursor.take().upper
    cursor.accept("BY")
    truth = cursor.accept("TRUE", "FALSE")
    value = None if truth else reader.operand()
    if cursor or "ADDRESS" in words:
        raise NotUnderstood
    for target in targets:
        if value:
            sign = "+" if direction == "UP" else "-"
            operands.move(value if direction == "TO" else _combined(sign, target, value), target)
        elif isinstance(target, Reference) and (found := operands.names.condition(target.names)) and found[1].ranges:
            field = Reference(target.text, (found[0].name,), found[0], target.subscripts)
            operands.move(constant(found[1].ranges[0][0]), field) if truth == "TRUE" else operands.forget(field)
        else:
            raise NotUnderstood


def string(operands: Operands, reader: ExpressionReader) -> Term:
    """Follows a STRING of whole operands. Gives the test for an overflow. Raises NotUnderstood for any other."""
    cursor, texts = reader.cursor, []
    while cursor and not cursor.accept("INTO"):
        if cursor.accept("DELIMITED"):
            cursor.accept("BY")
            if not cursor.accept("SIZE"):
                raise NotUnderstood
        else:
            texts.append(operands.text(reader.operand(), 1))
    target = reader.operand()
    old, used = operands.text(target), sum(text.width for text in texts)
    if cursor or not all(text.width for text in texts) or used > old.width:
        raise NotUnderstood
    rest = operands.memory.contents.cut(old.content, old.width, used, old.width - used)
    pieces = [*((text.content, text.width) for text in texts), (rest, old.width - used)]
    operands.write(target, partial(_given, joined(pieces)))
    return FALSE


def forget_named(operands: Operands, statement: Statement, mentioned: Callable[[Statement], list[Item]]) -> None:
    """For a statement that is not followed: whatever it may store in becomes unknown."""
    words = statement.words
    starts = [words.index(word) for word in ("INTO", "TALLYING") if word in words]
    is_read_only = statement.verb != "INSPECT" or not {"REPLACING", "CONVERTING"} & {*words}
    start = min(starts, default=0) if is_read_only else 0
    for item in mentioned(Statement(statement.head[start:], statement.last)):
        operands.memory.forget(item)
    for word in operands.names.integers.intersection(words):
        operands.machine.set((operands.names, word), unknown("number"))
