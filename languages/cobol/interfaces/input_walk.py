"""Runs COBOL from one ACCEPT to the next, knowing only literals, to learn which question follows which answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from modernize.languages.cobol.interfaces.facts import ItemFacts, copied_by, overlap, whole_item
from modernize.languages.cobol.syntax.conditions import RELATIONS, ClassTest, RelationTest, truth_of
from modernize.languages.cobol.syntax.expressions import Expression, FunctionCall, Identifier, Literal
from modernize.languages.cobol.syntax.flow import FlowNode, Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import (
    AcceptStatement,
    Argument,
    CallStatement,
    InspectStatement,
    PerformStatement,
    Statement,
)
from modernize.languages.cobol.syntax.tokens import Constant

_MOST_STEPS = 300_000
"""Nodes followed for one program. More would serve larger menus, and delay the guess by seconds."""
_NOT_TYPED = {
    *("DATE", "DAY", "DAY-OF-WEEK", "TIME", "COMMAND-LINE", "ENVIRONMENT", "ENVIRONMENT-VALUE", "ARGUMENT-NUMBER"),
    *("ARGUMENT-VALUE", "ESCAPE", "EXCEPTION", "USER", "LINES", "COLUMNS", "COLS"),
}


class TooTangledError(Exception):
    """The order of a program's questions cannot be followed."""


@dataclass(eq=False)
class InputPoint:
    """A place at which the input decides what follows: an ACCEPT, or a counted loop with one inside."""

    is_count: bool
    after: list[FlowNode]
    """For a count, into the loop and past it."""
    item: Item | None
    """What is asked for, or what holds the count."""
    times: int | None = None


class _Invocation(NamedTuple):
    """A PERFORM or a CALL that has not returned."""

    origin: FlowNode
    start: FlowNode
    operands: tuple[tuple[Argument, Item], ...] = ()


Known: TypeAlias = dict[Item, Constant]
Stack: TypeAlias = tuple[_Invocation, ...]


def typed_item(statement: Statement | None) -> Item | None:
    """What an ACCEPT reads from standard input."""
    if not isinstance(statement, AcceptStatement) or statement.source in _NOT_TYPED:
        return None
    return next(iter(statement.writes), None)


def _count_of(statement: Statement | None) -> Expression | None:
    """What follows a loop's TIMES, or what its counter runs up to."""
    if not isinstance(statement, PerformStatement):
        return None
    if statement.counters != [] and statement.untils and isinstance(test := statement.tests[0], RelationTest):
        return test.right
    return statement.times


def _point_at(node: FlowNode) -> InputPoint | None:
    if node.kind == "do" and (item := typed_item(node.statement)):
        after = node.edges[0].node
        # Reading is taken to succeed.
        for arm, edge in zip(node.statement.arms if node.statement else (), after.edges, strict=False):
            if arm.is_success:
                return InputPoint(False, [edge.node], item)
        return InputPoint(False, [after.edges[-1].node if after.statement is node.statement else after], item)
    if node.kind == "loop" and (count := _count_of(node.statement)):
        point = InputPoint(True, [edge.node for edge in reversed(node.edges)], None)
        if isinstance(count, Identifier):
            point.item = count.item
        elif isinstance(count, Literal) and isinstance(count.value, Decimal):
            point.times = int(count.value)
        return point
    return None


class InputWalk:
    """A walk through the flow graphs of a program and of those it calls, with what is known of the tested items."""

    def __init__(self, facts: ItemFacts) -> None:
        self._procedures: dict[str, Procedure] = {each.program.name: each for each in facts.procedures}
        self._loops = {statement: node for each in facts.procedures for statement, node in each.graph.loops.items()}
        self._points: dict[FlowNode, InputPoint | None] = {}
        self.start = facts.procedures[0].graph.start
        items = [item for each in facts.procedures for item in each.program.scope.visible_items()]
        self._followed = {item for item in items if not facts.tested.isdisjoint(facts.holders(item))}
        self.initial: Known = {}
        for item in (item for item in items if item in self._followed and item.section == "working-storage"):
            if not item.children and not item.redefines:
                self.initial = self.stored(self.initial, item, " " if item.value is None else item.value)
        self._asking_loops: dict[InputPoint, bool] = {}
        self._steps = 0

    def stored(self, known: Known, item: Item, value: Constant | None) -> Known:
        kept = {other: held for other, held in known.items() if other is not item and not overlap(other, item)}
        if item.picture and item.picture.is_numeric:
            value = Decimal(0) if value == " " else _as_number(value)
        return kept | {item: value} if value is not None and item in self._followed else kept

    def next_stops(self, start: FlowNode, stack: Stack, known: Known) -> dict[tuple[InputPoint, Stack] | None, Known]:
        """The questions and counted loops that can come next, with what is known there. None is the program's end."""
        seen: dict[tuple[FlowNode, Stack], Known] = {}
        stops: dict[tuple[InputPoint, Stack] | None, Known] = {}
        pending = [(start, stack, known)]
        while pending:
            node, stack, known = pending.pop()
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise TooTangledError
            if (before := seen.get((node, stack))) is not None and (known := common(before, known)) == before:
                continue
            seen[node, stack] = known
            if node not in self._points:
                self._points[node] = _point_at(node)
            if (point := self._points[node]) and (not point.is_count or self._asks_inside(point, stack)):
                stops[point, stack] = known
            elif point:
                pending += [(each, stack, known) for each in reversed(point.after)]
            elif following := list(self._following(node, stack, known)):
                pending += reversed(following)
            else:
                stops[None] = {}
        return stops

    def _asks_inside(self, loop: InputPoint, stack: Stack) -> bool:
        if loop not in self._asking_loops:
            self._asking_loops[loop] = True  # So that the search stops on coming round.
            stops = self.next_stops(loop.after[0], stack, {})
            self._asking_loops[loop] = any(stop and stop[0] is not loop for stop in stops)
        return self._asking_loops[loop]

    def _following(self, node: FlowNode, stack: Stack, known: Known) -> Iterator[tuple[FlowNode, Stack, Known]]:
        innermost = stack[-1].origin if stack else None
        match node.kind, node.statement:
            case "test" | "loop", _ if (truth := truth_of(node.test, partial(_holds, known))) is not None:
                yield node.edges[not truth].node, stack, known
            case "do", CallStatement() as call if called := self._procedures.get(call.likely_target):
                operands = tuple(zip(call.using, (each.item for each in called.program.using), strict=False))
                yield self._enter(_Invocation(node, called.graph.start, operands), stack, known)
            case "do", Statement() as statement:
                # A counted loop is entered at its count, also where it tests after its body.
                following = self._loops[statement] if _count_of(statement) else node.edges[0].node
                yield following, stack, self._after(statement, known)
            case "perform", _:
                yield self._enter(_Invocation(node, node.edges[0].node), stack, known)
            case "end", _ if (
                innermost
                and innermost.paragraphs
                and node.paragraphs
                and innermost.paragraphs.last == node.paragraphs.last
            ):
                yield innermost.edges[-1].node, stack[:-1], known
            case "return", _:
                for depth in [n for n, each in enumerate(stack) if each.origin.kind == "do"][-1:]:
                    for argument, item in stack[depth].operands:
                        if argument.item:
                            known = self.stored(known, argument.item, known.get(item))
                    yield stack[depth].origin.edges[-1].node, stack[:depth], known
            case _:
                yield from ((edge.node, stack, known) for edge in node.edges)

    def _enter(self, invocation: _Invocation, stack: Stack, known: Known) -> tuple[FlowNode, Stack, Known]:
        for argument, item in invocation.operands:
            known = self.stored(known, item, known.get(argument.item) if argument.item else argument.literal)
        for depth, each in enumerate(stack):
            if each.start is invocation.start:
                # A menu that performs itself again is a loop.
                return each.start, stack[: depth + 1], known
        return invocation.start, (*stack, invocation), known

    def _after(self, statement: Statement, known: Known) -> Known:
        if isinstance(statement, InspectStatement) and statement.converts:
            # It nearly always changes the letter case, and the answers tried have the case that is tested.
            return known
        source = copied_by(statement)
        for value, item in statement.moves or [(source, item) for item in statement.writes]:
            known = self.stored(known, item, _value(value, known) if value else None)
        return known


def common(first: Known, second: Known) -> Known:
    return {item: value for item, value in first.items() if second.get(item) == value}


def _as_number(value: Any) -> Decimal | None:
    try:
        number = Decimal(value)
    except (InvalidOperation, TypeError):
        return None
    return number if number.is_finite() else None


def _through(function: str, value: Constant | None) -> Constant | None:
    if not isinstance(value, str):
        return value
    return {"UPPER-CASE": value.upper(), "LOWER-CASE": value.lower()}.get(function, value)


def _value(expression: Expression, known: Known) -> Constant | None:
    if isinstance(expression, Literal):
        return expression.value
    if isinstance(expression, FunctionCall) and expression.name.startswith("TEST-NUMVAL"):
        return Decimal(0) if isinstance(_value(expression.arguments[0], known), Decimal) else None
    item = whole_item(expression)
    return _through(getattr(expression, "name", ""), known.get(item)) if item else None


def _holds(known: Known, test: RelationTest | ClassTest) -> bool | None:
    values: list[Any] = [_value(operand, known) for operand in test.operands]
    if None in values:
        return None
    if isinstance(test, ClassTest):
        return (isinstance(values[0], Decimal) or values[0].isdigit()) if test.name == "NUMERIC" else None
    if any(isinstance(each, Decimal) for each in values):
        numbers = list(map(_as_number, values))
        values = list(map(str, values)) if None in numbers else numbers
    if type(values[0]) is not type(values[1]):
        return None
    return RELATIONS[test.operator](*(each.rstrip(" ") if isinstance(each, str) else each for each in values))
