"""The statements that change data."""

from collections.abc import Iterator
from functools import partial

from modernize.languages.cobol.rules.contents import joined
from modernize.languages.cobol.rules.forms import NumberForm
from modernize.languages.cobol.rules.memory import leaves
from modernize.languages.cobol.rules.operands import Operands, calculated
from modernize.languages.cobol.syntax.expressions import (
    BinaryOperation,
    Expression,
    Identifier,
    NotUnderstood,
)
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.statements import (
    ArithmeticStatement,
    Assignment,
    InitializeStatement,
    MoveStatement,
    SetStatement,
    Statement,
    StringStatement,
)
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.terms import FALSE, TRUE, ZERO, Term, and_, ite, marked, not_, or_, unknown


def calculate(operands: Operands, statement: ArithmeticStatement, *, is_exact: bool) -> Term:
    """Gives the test for a size error. Without `is_exact`, the compiler cuts intermediate results short."""
    results, remainder = list(statement.assignments), statement.remainder
    is_guarded, errors = bool(statement.arms), []
    values = [operands.number(result.value) for result in results]
    if remainder and isinstance(division := results[0].value, BinaryOperation) and not is_guarded:
        dividend, divisor = operands.number(division.left), operands.number(division.right)
        quotient = form.cut(values[0]) if (form := operands.form_of(results[0].target)) else unknown("number")
        results.append(Assignment(remainder, remainder))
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
            if isinstance(result.target, Identifier) and not result.target.item and value.places == 0:
                operands.write(result.target, partial(_given, value))
            else:
                operands.forget(result.target)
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


def _size_error(form: NumberForm, value: Term) -> Term:
    is_certain = and_(TRUE if form.signed else ops.compare(">=", value, ZERO), form.fits(value))
    if form.storage is Storage.BINARY:
        return ite(is_certain, FALSE, unknown("bool"))
    return or_(not_(form.fits(value)), ite(or_(is_certain, not_(form.fits(value))), FALSE, unknown("bool")))


def move(operands: Operands, statement: MoveStatement) -> None:
    for target in statement.targets:
        if statement.is_corresponding:
            for pair in _corresponding(statement.source, target):
                operands.move(*pair)
        else:
            operands.move(statement.source, target)
            if (form := operands.form_of(target)) and operands.form_of(statement.source):
                # What a narrower field loses is a target for the solver.
                value = operands.number(statement.source)
                if (held := form.holding(value)) is not value:
                    operands.machine.visit(statement, marked(held))


def _corresponding(source: Expression, target: Expression) -> Iterator[tuple[Expression, Expression]]:
    def named(group: Expression) -> dict[str, Identifier]:
        if not isinstance(group, Identifier) or not group.item:
            raise NotUnderstood
        kept = (each for each in group.item.children if each.name != "FILLER" and not (each.redefines or each.occurs))
        return {each.name: Identifier(each.name, (each.name,), each, group.subscripts) for each in kept}

    targets = named(target)
    for name, one in named(source).items():
        if other := targets.get(name):
            are_groups = one.item and one.item.children and other.item and other.item.children
            yield from _corresponding(one, other) if are_groups else [(one, other)]


def initialize(operands: Operands, statement: InitializeStatement) -> None:
    memory = operands.memory
    for target in statement.targets:
        if not isinstance(target, Identifier) or not (item := target.item):
            raise NotUnderstood
        places = operands.places(target)
        if statement.has_options or target.part or not places or len(places) > 1 or places[0][0] is not TRUE:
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


def set_(operands: Operands, statement: SetStatement) -> None:
    for value, target in statement.settings:
        if value:
            operands.move(value, target)
        else:
            operands.forget(target)


def string(operands: Operands, statement: StringStatement) -> Term:
    """Follows a STRING of whole operands. Gives the test for an overflow. Raises NotUnderstood for any other."""
    if statement.has_options:
        raise NotUnderstood
    texts, target = [operands.text(source, 1) for source in statement.sources], statement.target
    old, used = operands.text(target), sum(text.width for text in texts)
    if not all(text.width for text in texts) or used > old.width:
        raise NotUnderstood
    rest = operands.memory.contents.cut(old.content, old.width, used, old.width - used)
    pieces = [*((text.content, text.width) for text in texts), (rest, old.width - used)]
    operands.write(target, partial(_given, joined(pieces)))
    return FALSE


def forget_written(operands: Operands, statement: Statement) -> None:
    """For a statement that is not followed: whatever it may store in becomes unknown."""
    for use in statement.uses:
        if use.is_written and use.item:
            operands.memory.forget(use.item)
        elif use.is_written and isinstance(use.operand, Identifier):
            operands.machine.set((operands.scope, use.operand.names[0]), unknown("number"))
