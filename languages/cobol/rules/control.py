"""The flow of control in one program: decisions, loops, PERFORM and GO TO."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from modernize.languages.cobol.rules.memory import MAX_ENTRIES, Memory
from modernize.languages.cobol.rules.operands import Operands
from modernize.languages.cobol.rules.procedures import Procedures, Span
from modernize.languages.cobol.syntax.conditions import read_condition
from modernize.languages.cobol.syntax.expressions import (
    Expression,
    ExpressionReader,
    NotUnderstood,
    Operation,
    Reference,
)
from modernize.languages.cobol.syntax.statements import Arm, Statement
from modernize.languages.cobol.syntax.tokens import Cursor
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.machine import Path
from modernize.languages.symbolic.terms import ONE, TRUE, Term, const, not_, unknown

MAX_PERFORM_DEPTH = 40
MAX_ROUNDS = 4
"""How often a paragraph is entered within one PERFORM, where the inputs decide on a GO TO that leads back."""
MAX_FIXED_ROUNDS = 300

Varied = tuple[Expression, Expression, Expression]
"""VARYING, FROM and BY."""


@dataclass(eq=False)
class _Frame:
    """A PERFORM under way."""

    here: int
    pending: set[int] = field(default_factory=set)
    """The paragraphs at which ways wait."""


class Control(ABC):
    def __init__(self, memory: Memory, procedures: Procedures) -> None:
        self.names = procedures.names
        self.machine = memory.machine
        self.operands = Operands(memory, self.names)
        self.procedures = procedures
        self._frames: list[_Frame] = []
        self._loops: list[object] = []

    @abstractmethod
    def simple(self, statement: Statement) -> None: ...

    def run(self) -> None:
        with self.machine.region(self):
            self._perform((self.procedures.start, -1))

    def block(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            if not self.machine.spend():
                return
            try:
                self._statement(statement)
            except NotUnderstood:
                self.machine.lose()

    def arm(self, arm: Arm | None) -> Callable[[], None]:
        return partial(self.block, arm.statements if arm else ())

    def _statement(self, statement: Statement) -> None:
        machine, arms, frame = self.machine, statement.arms, self._frames[-1]
        tests = self.procedures.effects.tests
        match statement.words[:3]:
            case ["IF", *_]:
                otherwise = arms[1] if arms[1:] else None
                test = self.operands.test(tests(statement)[0])
                machine.branch(test, self.arm(arms[0]), self.arm(otherwise), (arms[0], otherwise))
            case ["EVALUATE", *_]:
                other = arms[-1] if arms and arms[-1].is_other else None
                pairs = [pair for pair in zip(arms, tests(statement), strict=True) if pair[0] is not other]
                choices = [(partial(self.operands.test, test), self.arm(arm), arm) for arm, test in pairs]
                machine.choose(choices, self.arm(other), other)
            case ["SEARCH", *_]:
                self._search(statement)
            case ["PERFORM", *_]:
                self._repeat(statement)
            case ["GO", *_]:
                self._go_to(statement)
            case ["NEXT", *_]:
                machine.jump((frame, "sentence"))
            case ["EXIT", "PARAGRAPH"]:
                machine.jump((frame, "paragraph"))
            case ["EXIT", "SECTION"]:
                section = self.procedures.paragraphs[frame.here].section
                self._wait_at(~self.procedures.section_ends[section])
            case ["EXIT", "PERFORM", *cycle] if self._loops:
                machine.jump((self._loops[-1], "cycle") if cycle else self._loops[-1])
            case ["CONTINUE", *_] | ["EXIT"] | ["ENTRY", *_]:
                pass
            case _:
                self.simple(statement)

    def _wait_at(self, target: int | None) -> None:
        """At the start of that paragraph or, for its complement, at its end."""
        if target is None:
            raise NotUnderstood
        self._frames[-1].pending.add(target)
        self.machine.jump((self._frames[-1], target))

    def _go_to(self, statement: Statement) -> None:
        targets = self.procedures.gone_to(statement, self._frames[-1].here)
        if not targets or None in targets:
            raise NotUnderstood
        if "DEPENDING" not in statement.words:
            self._wait_at(targets[0])
            return
        reader = ExpressionReader(statement.head[statement.words.index("DEPENDING") + 1 :], self.names)
        reader.cursor.accept("ON")
        chosen = self.operands.number(reader.operand())
        for position, target in enumerate(targets, 1):
            self.machine.branch(ops.equal(chosen, const(position)), partial(self._wait_at, target))

    def _perform(self, span: Span) -> None:
        machine, frame, paragraphs = self.machine, _Frame(span[0]), self.procedures.paragraphs
        if len(self._frames) >= MAX_PERFORM_DEPTH:
            machine.lose()
            return
        self._frames.append(frame)
        start, rounds, paths = machine.position(), Counter[int](), dict[int, Path]()
        with machine.region(frame):
            while machine.state or frame.pending:
                if not machine.state:
                    frame.here = min(max(target, ~target) for target in frame.pending)
                here = frame.here
                if here in frame.pending:
                    frame.pending.remove(here)
                    machine.arrive((frame, here), start)
                if machine.state and here < len(paragraphs):
                    rounds[here] += 1 if paths.get(here) is machine.state.path else MAX_FIXED_ROUNDS // MAX_ROUNDS
                    paths[here] = machine.state.path
                    self._paragraph(frame) if rounds[here] <= MAX_FIXED_ROUNDS else machine.lose()
                if ~here in frame.pending:
                    frame.pending.remove(~here)
                    machine.arrive((frame, ~here), start)
                if here == span[1] or here >= len(paragraphs) - 1:
                    machine.jump(frame if here == span[1] else self)
                frame.here += 1
        self._frames.pop()

    def _paragraph(self, frame: _Frame) -> None:
        with self.machine.region((frame, "paragraph")):
            for sentence in self.procedures.paragraphs[frame.here].sentences:
                with self.machine.region((frame, "sentence")):
                    self.block(sentence)

    def _repeat(self, statement: Statement) -> None:
        loop, leave = self.procedures.effects.loop(statement), object()
        span = self.procedures.performed(loop.procedures, self._frames[-1].here) if loop.procedures else None
        if loop.procedures and not span:
            raise NotUnderstood

        def body() -> None:
            if span:
                self._perform(span)
                return
            self._loops.append(leave)
            with self.machine.region((leave, "cycle")):
                self.block(statement.arms[0].statements)
            self._loops.pop()

        options = Cursor(statement.head[1 + len(loop.procedures) :])
        tests = [partial(self.operands.test, test) for test in self.procedures.effects.tests(statement)]
        varied = self._varied(Cursor(options.tokens))
        with self.machine.region(leave):
            if not loop.repeats:
                body()
            elif statement.words[-1] == "TIMES":
                count = self.operands.number(ExpressionReader(options.tokens, self.names).operand())
                self.machine.loop(partial(_is_before, count), body, statement, object())
            elif loop.tests_after and len(tests) == 1:
                self._test_after(statement, body, tests[0], varied)
            elif loop.tests_after or (varied and len(varied) != len(tests)):
                raise NotUnderstood
            else:
                self._test_before(statement, body, tests or [partial(not_, TRUE)], varied)

    def _varied(self, options: Cursor) -> list[Varied]:
        reader, varied = ExpressionReader(options.tokens, self.names), []
        cursor = reader.cursor
        cursor.until(("VARYING",))
        while cursor.accept("VARYING", "AFTER"):
            counter = reader.operand()
            if not cursor.accept("FROM"):
                raise NotUnderstood
            first = reader.expression()
            if not cursor.accept("BY"):
                raise NotUnderstood
            varied.append((counter, first, reader.expression()))
            cursor.until(("AFTER",))
        return varied

    def _step(self, varied: list[Varied]) -> None:
        for counter, _, step in varied[:1]:
            value, form = self.operands.number(Operation("", "+", counter, step)), self.operands.form_of(counter)
            self.operands.write(counter, lambda _: form.holding(value, wraps=False) if form else value, form)  # noqa: B023

    def _test_before(
        self, key: Statement, body: Callable[[], None], tests: Sequence[Callable[[], Term]], varied: list[Varied]
    ) -> None:
        def turn() -> None:
            self._test_before(key, body, tests[1:], varied[1:]) if tests[1:] else body()
            self._step(varied)
            for counter, first, _ in varied[1:]:
                self.operands.move(first, counter)

        for counter, first, _ in varied:
            self.operands.move(first, counter)
        self.machine.loop(lambda _: not_(tests[0]()), turn, key, object())

    def _test_after(
        self, key: Statement, body: Callable[[], None], test: Callable[[], Term], varied: list[Varied]
    ) -> None:
        def turn() -> None:
            self._step(varied)
            body()

        for counter, first, _ in varied:
            self.operands.move(first, counter)
        body()
        self.machine.loop(lambda _: not_(test()), turn, key, object())

    def _search(self, statement: Statement) -> None:
        """What SEARCH ALL finds depends on the order of the table, so only its arms are followed."""
        machine, words, done = self.machine, statement.words, object()
        is_binary = words[1] == "ALL"
        table = self.names.scope.find(Cursor(statement.head[1 + is_binary :]).qualified_name())
        index = table and self.procedures.indexes.get((table.file, table.line))
        if not table or not table.occurs or not index or ("VARYING" in words and words[-1] != index):
            raise NotUnderstood
        name, counter = (self.names, index), table.occurs.counter
        last = self.operands.number(Reference("", (), counter)) if counter else const(table.occurs.maximum)
        at_end = next((arm for arm in statement.arms if arm.label == "AT END"), None)
        whens = [(arm, read_condition(arm.whens[0], self.names)) for arm in statement.arms if arm.whens]

        marks: list[Term] = []

        def leave(arm: Arm | None) -> None:
            self.arm(arm)()
            machine.jump(done)

        def turn() -> None:
            for arm, test in whens:
                marks.append(machine.branch(self.operands.test(test), partial(leave, arm), None, (arm,)))
            position = machine.get(name)
            machine.set(name, ops.arithmetic("+", position, ONE) if position.is_number else unknown("int"))

        with machine.region(done):
            if table.occurs.maximum <= MAX_ENTRIES and not is_binary:
                inside = partial(self.operands.number, Reference(index, (index,), None))
                machine.loop(lambda _: ops.compare("<=", inside(), last), turn, None, object())
            else:
                machine.set(name, unknown("int"))
                machine.branch(unknown("bool"), turn)
            machine.set(name, unknown("int"))
            machine.visit(at_end, marks[-1] if marks else TRUE)
            self.arm(at_end)()


def _is_before(count: Term, turns: int) -> Term:
    return unknown("bool") if turns < 0 else ops.compare("<", const(turns), count)
