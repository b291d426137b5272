"""Runs COBOL from one ACCEPT to the next, knowing only literals, to learn which question follows which answer."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, TypeAlias

from modernize.languages.cobol.interfaces.facts import Facts, Procedure, overlap, whole_item
from modernize.languages.cobol.syntax import expressions
from modernize.languages.cobol.syntax.conditions import ClassTest, Combined, Relation, Test
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.procedure_division import Argument
from modernize.languages.cobol.syntax.statements import Loop, Paragraph, Statement
from modernize.languages.cobol.syntax.tokens import Constant, literal_value

Known: TypeAlias = dict[Item, Constant]
Stack: TypeAlias = "tuple[Point, ...]"
"""The PERFORMs and CALLs that have not returned."""

_MOST_STEPS = 300_000
_NOT_TYPED = {
    *("DATE", "DAY", "DAY-OF-WEEK", "TIME", "COMMAND-LINE", "ENVIRONMENT", "ENVIRONMENT-VALUE", "ARGUMENT-NUMBER"),
    *("ARGUMENT-VALUE", "ESCAPE", "EXCEPTION", "USER", "LINES", "COLUMNS", "COLS"),
}
_RELATIONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class TooTangledError(Exception):
    pass


@dataclass(eq=False)
class Point:
    kind: Literal["go", "do", "test", "ask", "count", "perform", "end of paragraph", "call", "return", "stop"]
    after: "list[Point]" = field(default_factory=list)
    """For a test, where it goes if true and if false. For a count, into the loop and past it."""
    source: "tuple[Procedure, Statement] | None" = None
    test: Test = None
    item: Item | None = None
    """What is asked for, or what holds the count."""
    times: int | None = None
    last: "Point | None" = None
    """Where a PERFORM ends."""
    operands: list[tuple[Argument, Item]] = field(default_factory=list)


def typed_item(procedure: Procedure, statement: Statement) -> Item | None:
    """What an ACCEPT reads from standard input."""
    words = statement.words
    if statement.verb != "ACCEPT" or ("FROM" in words[:-1] and words[words.index("FROM") + 1] in _NOT_TYPED):
        return None
    return next(iter(procedure.accesses(statement)[1]), None)


class _Graph:
    def __init__(self, procedure: Procedure, entries: dict[str, tuple[Point, Procedure]]) -> None:
        self._procedure = procedure
        self._entries = entries
        self._starts = {paragraph: Point("go") for paragraph in procedure.paragraphs}
        self._ends = {paragraph: Point("end of paragraph") for paragraph in procedure.paragraphs}
        self._loops: list[tuple[Point, Point]] = []
        following = Point("return")
        for self._paragraph in reversed(procedure.paragraphs):
            self._ends[self._paragraph].after = [following]
            following = self._ends[self._paragraph]
            for sentence in reversed(self._paragraph.sentences):
                self._next_sentence = following
                following = self._block(sentence, following)
            self._starts[self._paragraph].after = [following]
            following = self._starts[self._paragraph]
        entries[procedure.program.name][0].after = [following]

    def _block(self, statements: list[Statement], after: Point) -> Point:
        for statement in reversed(statements):
            after = self._statement(statement, after)
        return after

    def _statement(self, statement: Statement, after: Point) -> Point:
        procedure, words = self._procedure, statement.words
        match words:
            case ["IF" | "EVALUATE", *_]:
                tests, arms = procedure.effects.tests(statement), statement.arms
                otherwise = self._block(arms[-1].statements, after) if len(arms) > len(tests) else after
                for test, arm in reversed(list(zip(tests, arms, strict=False))):
                    otherwise = Point("test", [self._block(arm.statements, after), otherwise], test=test)
                return otherwise
            case ["PERFORM", *_]:
                return self._perform(statement, after)
            case ["GO", *_]:
                names = statement.operands().until(("DEPENDING",)).tokens
                targets = [
                    self._starts[each[0]]
                    for name in names
                    if name.upper != "TO" and (each := procedure.range_of([name]))
                ]
                return Point("go", targets + [after] * ("DEPENDING" in words or not targets))
            case ["STOP", *_]:
                return Point("stop")
            case ["GOBACK", *_] | ["EXIT", "PROGRAM", *_]:
                return Point("return")
            case ["EXIT", "PARAGRAPH"]:
                return self._ends[self._paragraph]
            case ["EXIT", "SECTION"]:
                return self._ends[[each for each in self._starts if each.section == self._paragraph.section][-1]]
            case ["EXIT", "PERFORM", *rest] if self._loops:
                return self._loops[-1][not rest]
            case ["NEXT", *_]:
                return self._next_sentence
        arms_taken = [self._block(arm.statements, after) for arm in statement.arms]
        if item := typed_item(procedure, statement):
            usual = [
                point for point, arm in zip(arms_taken, statement.arms, strict=True) if arm.label.startswith("NOT")
            ]
            return Point("ask", usual or [after], item=item)
        after = Point("go", [*arms_taken, after]) if arms_taken else after
        return self._call(statement, after) or Point("do", [after], (procedure, statement))

    def _call(self, statement: Statement, after: Point) -> Point | None:
        verb = statement.head[0]
        for call in self._procedure.program.calls if statement.verb == "CALL" else ():
            name = call.target or call.initial_target or ""
            if (call.file, call.line) == (verb.file, verb.line) and name in self._entries:
                start, called = self._entries[name]
                items = [parameter.item for parameter in called.program.using]
                return Point("call", [start, after], operands=list(zip(call.using, items, strict=False)))
        return None

    def _perform(self, statement: Statement, after: Point) -> Point:
        loop, words, head = Loop.of(statement), statement.words, Point("go")
        following = head if loop.repeats else after
        if statement.arms:
            self._loops.append((following, after))
            body = self._block(statement.arms[0].statements, following)
            self._loops.pop()
        else:
            paragraphs: list[Paragraph] = self._procedure.range_of(loop.procedures)
            body = Point("perform", [self._starts[paragraphs[0]], following], last=self._ends[paragraphs[-1]])
        tests = self._procedure.effects.tests(statement)
        if not loop.repeats:
            return body
        if "TIMES" in words or (tests and "VARYING" in words and isinstance(tests[0], Relation)):
            bound = statement.head[words.index("TIMES") - 1] if "TIMES" in words else loop.tests[0][-1]
            times, item = literal_value(bound), next(iter(self._procedure.items_in([bound])), None)
            head.after = [
                Point("count", [body, after], item=item, times=int(times) if isinstance(times, Decimal) else None)
            ]
            return head
        head.after = [Point("test", [after, body], test=tests[0]) if tests else body]
        return Point("do", [body if loop.tests_after else head], (self._procedure, statement))


class Flow:
    def __init__(self, facts: Facts) -> None:
        entries = {each.program.name: (Point("go"), each) for each in facts.procedures}
        for procedure in facts.procedures:
            _Graph(procedure, entries)
        self.start = entries[facts.procedures[0].program.name][0]
        items = [item for each in facts.procedures for item in each.program.scope.visible_items()]
        self._followed = {item for item in items if not facts.tested.isdisjoint(facts.holders(item))}
        self.initial: Known = {}
        for item in (item for item in items if item in self._followed and item.section == "working-storage"):
            if not item.children and not item.redefines:
                self.initial = self.stored(self.initial, item, " " if item.value is None else item.value)
        self._asking_loops: dict[Point, bool] = {}
        self._steps = 0

    def stored(self, known: Known, item: Item, value: Constant | None) -> Known:
        kept = {other: held for other, held in known.items() if other is not item and not overlap(other, item)}
        if item.picture and item.picture.is_numeric:
            value = Decimal(0) if value == " " else _as_number(value)
        return kept | {item: value} if value is not None and item in self._followed else kept

    def next_stops(self, start: Point, stack: Stack, known: Known) -> dict[tuple[Point, Stack] | None, Known]:
        """The questions and counted loops that can come next, with what is known there. None is the program's end."""
        seen: dict[tuple[Point, Stack], Known] = {}
        stops: dict[tuple[Point, Stack] | None, Known] = {}
        pending = [(start, stack, known)]
        while pending:
            point, stack, known = pending.pop()
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise TooTangledError
            if (before := seen.get((point, stack))) is not None and (known := common(before, known)) == before:
                continue
            seen[point, stack] = known
            if point.kind == "ask" or (point.kind == "count" and self._asks_inside(point, stack)):
                stops[point, stack] = known
            elif not (following := list(self._following(point, stack, known))):
                stops[None] = {}
            else:
                pending += reversed(following)
        return stops

    def _asks_inside(self, loop: Point, stack: Stack) -> bool:
        if loop not in self._asking_loops:
            self._asking_loops[loop] = True  # So that the search stops on coming round.
            stops = self.next_stops(loop.after[0], stack, {})
            self._asking_loops[loop] = any(stop and stop[0] is not loop for stop in stops)
        return self._asking_loops[loop]

    def _following(self, point: Point, stack: Stack, known: Known) -> Iterator[tuple[Point, Stack, Known]]:
        match point.kind:
            case "test" if (truth := _holds(point.test, known)) is not None:
                yield point.after[not truth], stack, known
            case "do":
                assert point.source
                yield point.after[0], stack, self._after(*point.source, known)
            case "perform" | "call":
                for argument, item in point.operands:
                    known = self.stored(known, item, known.get(argument.item) if argument.item else argument.literal)
                # A menu that performs itself again is a loop.
                again = next((n for n, each in enumerate(stack) if each.after[0] is point.after[0]), None)
                yield point.after[0], (*stack, point) if again is None else stack[: again + 1], known
            case "end of paragraph" if stack and stack[-1].last is point:
                yield stack[-1].after[1], stack[:-1], known
            case "return":
                for depth in [n for n, each in enumerate(stack) if each.kind == "call"][-1:]:
                    for argument, item in stack[depth].operands:
                        known = self.stored(known, argument.item, known.get(item)) if argument.item else known
                    yield stack[depth].after[1], stack[:depth], known
            case _:
                yield from ((each, stack, known) for each in point.after)

    def _after(self, procedure: Procedure, statement: Statement, known: Known) -> Known:
        if statement.verb == "INSPECT" and "CONVERTING" in statement.words:
            return (
                known  # It nearly always changes the letter case, and the answers tried have the case that is tested.
            )
        if moves := procedure.effects.moves(statement):
            for value, item in moves:
                known = self.stored(known, item, _value(value, known) if value else None)
            return known
        source, targets, function = procedure.copy_in(statement) or (None, procedure.accesses(statement)[1], "")
        for item in targets:
            known = self.stored(known, item, _through(function, known.get(source)) if source else None)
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


def _value(expression: expressions.Expression, known: Known) -> Constant | None:
    if isinstance(expression, expressions.Literal):
        return expression.value
    if isinstance(expression, expressions.Function) and expression.name.startswith("TEST-NUMVAL"):
        return Decimal(0) if isinstance(_value(expression.arguments[0], known), Decimal) else None
    item = whole_item(expression)
    return _through(getattr(expression, "name", ""), known.get(item)) if item else None


def _holds(test: Test, known: Known) -> bool | None:
    match test:
        case Combined(operator="NOT", parts=[part]):
            return None if (truth := _holds(part, known)) is None else not truth
        case Combined(operator=joiner, parts=parts):
            truths, decisive = [_holds(part, known) for part in parts], joiner == "OR"
            return decisive if decisive in truths else None if None in truths else not decisive
        case ClassTest(subject=subject, name="NUMERIC") if (value := _value(subject, known)) is not None:
            return isinstance(value, Decimal) or value.isdigit()
        case Relation(left=left, operator=sign, right=right):
            pair: list[Any] = [_value(left, known), _value(right, known)]
            if any(isinstance(each, Decimal) for each in pair) and None not in pair:
                numbers = list(map(_as_number, pair))
                pair = list(map(str, pair)) if None in numbers else numbers
            if None not in pair and type(pair[0]) is type(pair[1]):
                return bool(_RELATIONS[sign](*(each.rstrip(" ") if isinstance(each, str) else each for each in pair)))
    return None
