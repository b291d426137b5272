"""Runs decisions, loops, PERFORM and GO TO on symbols.

It goes by the nested statements and their resolved targets, and not from node to node of the flow graph, because
the ways through a statement must be merged again at its end.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from modernize.languages.cobol.rules.memory import MAX_ENTRIES, Memory
from modernize.languages.cobol.rules.operands import Operands
from modernize.languages.cobol.syntax.expressions import (
    BinaryOperation,
    Identifier,
    NotUnderstood,
)
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.statements import (
    Arm,
    EvaluateStatement,
    ExitStatement,
    GoToStatement,
    IfStatement,
    LoopCounter,
    Paragraph,
    ParagraphRange,
    PerformStatement,
    SearchStatement,
    Statement,
)
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.machine import Path
from modernize.languages.symbolic.terms import ONE, TRUE, Term, const, not_, unknown

MAX_PERFORM_DEPTH = 40
"""Real programs stay far below it. It ends a PERFORM that performs itself."""
MAX_ROUNDS = 4
"""How often a paragraph is entered within one PERFORM, where the inputs decide on a GO TO that leads back."""
MAX_FIXED_ROUNDS = 300
"""The same, where they do not. Such a round adds no alternatives, so it costs far less."""


@dataclass(eq=False)
class _Frame:
    """A PERFORM under way."""

    here: int
    pending: set[int] = field(default_factory=set)
    """The paragraphs at which ways wait."""


class Control(ABC):
    """The statements of one program that steer its flow. A subclass runs the others."""

    def __init__(self, memory: Memory, procedure: Procedure) -> None:
        self.procedure = procedure
        self.scope = procedure.scope
        self.machine = memory.machine
        self.operands = Operands(memory, self.scope)
        self._frames: list[_Frame] = []

    @abstractmethod
    def simple(self, statement: Statement) -> None: ...

    def run(self) -> None:
        with self.machine.region(self):
            self._perform(ParagraphRange(self.procedure.start, -1))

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
        match statement:
            case IfStatement():
                otherwise = arms[1] if arms[1:] else None
                test = self.operands.test(statement.condition.test)
                machine.branch(test, self.arm(arms[0]), self.arm(otherwise), (arms[0], otherwise))
            case EvaluateStatement():
                other = arms[-1] if arms[-1].is_other else None
                pairs = [pair for pair in zip(arms, statement.tests, strict=True) if pair[0] is not other]
                choices = [(partial(self.operands.test, test), self.arm(arm), arm) for arm, test in pairs]
                machine.choose(choices, self.arm(other), other)
            case SearchStatement():
                self._search(statement)
            case PerformStatement():
                self._repeat(statement)
            case GoToStatement():
                self._go_to(statement)
            case ExitStatement(leaves=Paragraph(position=position)) if position != frame.here:
                self._wait_at(~position)
            case ExitStatement(leaves=left) if left:
                machine.jump((frame, left))
            case _:
                self.simple(statement)

    def _wait_at(self, target: int | None) -> None:
        """At the start of that paragraph or, for its complement, at its end."""
        if target is None:
            raise NotUnderstood
        self._frames[-1].pending.add(target)
        self.machine.jump((self._frames[-1], target))

    def _go_to(self, statement: GoToStatement) -> None:
        targets = statement.targets
        if not targets or None in targets:
            raise NotUnderstood
        if not statement.selector:
            self._wait_at(targets[0])
            return
        chosen = self.operands.number(statement.selector)
        for position, target in enumerate(targets, 1):
            self.machine.branch(ops.equal(chosen, const(position)), partial(self._wait_at, target))

    def _perform(self, span: ParagraphRange) -> None:
        machine, frame, paragraphs = self.machine, _Frame(span.first), self.procedure.paragraphs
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
                    if rounds[here] <= MAX_FIXED_ROUNDS:
                        self._paragraph(frame, paragraphs[here])
                    else:
                        machine.lose()
                if ~here in frame.pending:
                    frame.pending.remove(~here)
                    machine.arrive((frame, ~here), start)
                if here == span.last or here >= len(paragraphs) - 1:
                    machine.jump(frame if here == span.last else self)
                frame.here += 1
        self._frames.pop()

    def _paragraph(self, frame: _Frame, paragraph: Paragraph) -> None:
        with self.machine.region((frame, paragraph)):
            for sentence in paragraph.sentences:
                with self.machine.region((frame, sentence)):
                    self.block(sentence.statements)

    def _repeat(self, statement: PerformStatement) -> None:
        frame, varied = self._frames[-1], statement.counters
        if varied is None or not (statement.performed or statement.arms):
            raise NotUnderstood

        def body() -> None:
            if statement.performed:
                self._perform(statement.performed)
                return
            with self.machine.region((frame, statement.arms[0])):
                self.block(statement.arms[0].statements)

        tests = [partial(self.operands.test, test) for test in statement.tests]
        with self.machine.region((frame, statement)):
            if not statement.repeats:
                body()
            elif statement.times:
                count = self.operands.number(statement.times)
                self.machine.loop(partial(_is_before, count), body, statement, object())
            elif statement.tests_after and len(tests) == 1:
                self._test_after(statement, body, tests[0], varied)
            elif statement.tests_after or (varied and len(varied) != len(tests)):
                raise NotUnderstood
            else:
                self._test_before(statement, body, tests or [partial(not_, TRUE)], varied)

    def _step(self, varied: list[LoopCounter]) -> None:
        for counter, _, step in varied[:1]:
            value, form = self.operands.number(BinaryOperation("", "+", counter, step)), self.operands.form_of(counter)
            self.operands.write(counter, lambda _: form.holding(value, wraps=False) if form else value, form)  # noqa: B023

    def _test_before(
        self, key: Statement, body: Callable[[], None], tests: Sequence[Callable[[], Term]], varied: list[LoopCounter]
    ) -> None:
        def turn() -> None:
            if tests[1:]:
                self._test_before(key, body, tests[1:], varied[1:])
            else:
                body()
            self._step(varied)
            for counter, first, _ in varied[1:]:
                self.operands.move(first, counter)

        for counter, first, _ in varied:
            self.operands.move(first, counter)
        self.machine.loop(lambda _: not_(tests[0]()), turn, key, object())

    def _test_after(
        self, key: Statement, body: Callable[[], None], test: Callable[[], Term], varied: list[LoopCounter]
    ) -> None:
        def turn() -> None:
            self._step(varied)
            body()

        for counter, first, _ in varied:
            self.operands.move(first, counter)
        body()
        self.machine.loop(lambda _: not_(test()), turn, key, object())

    def _search(self, statement: SearchStatement) -> None:
        """What SEARCH ALL finds depends on the order of the table, so only its arms are followed."""
        machine, table, done = self.machine, statement.table, object()
        if not table or not table.occurs or not table.indexes or statement.varying not in ("", table.indexes[0]):
            raise NotUnderstood
        index, counter = table.indexes[0], table.occurs.counter
        name = self.scope, index
        last = self.operands.number(Identifier("", (), counter)) if counter else const(table.occurs.maximum)
        at_end = next((arm for arm in statement.arms if arm.label == "AT END"), None)
        whens = [(arm, arm.whens[0].test) for arm in statement.arms if arm.whens]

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
            if table.occurs.maximum <= MAX_ENTRIES and not statement.is_binary:
                inside = partial(self.operands.number, Identifier(index, (index,), None))
                machine.loop(lambda _: ops.compare("<=", inside(), last), turn, None, object())
            else:
                machine.set(name, unknown("int"))
                machine.branch(unknown("bool"), turn)
            machine.set(name, unknown("int"))
            machine.visit(at_end, marks[-1] if marks else TRUE)
            self.arm(at_end)()


def _is_before(count: Term, turns: int) -> Term:
    return unknown("bool") if turns < 0 else ops.compare("<", const(turns), count)
