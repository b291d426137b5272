"""Where control goes in one program: fall-through, PERFORM THRU, GO TO, the EXIT forms and NEXT SENTENCE.

No other module looks up a paragraph, or knows what follows what.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from modernize.languages.cobol.syntax.conditions import Test
from modernize.languages.cobol.syntax.procedure_division import read_paragraphs
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import (
    Arm,
    EvaluateStatement,
    ExitStatement,
    GoToStatement,
    IfStatement,
    LeaveStatement,
    Paragraph,
    ParagraphRange,
    PerformStatement,
    ProcedureName,
    SearchStatement,
    Sentence,
    SortStatement,
    Statement,
    walk,
)


class Procedure:
    """The parsed PROCEDURE DIVISION of a program, in which each jump knows its target."""

    def __init__(self, program: Program) -> None:
        """Raises ParseError."""
        self.program = program
        self.scope = program.scope
        files = {file.name: file for file in program.files}
        self.paragraphs = read_paragraphs(program.procedure_tokens, program.scope, files)
        self.start = max((each.position + 1 for each in self.paragraphs if each.is_declarative), default=0)
        """The position of the paragraph that runs first."""
        self._section_ends = {each.section: each.position for each in self.paragraphs}
        self._ranges: dict[tuple[str, str | None], ParagraphRange] = {}
        for each in self.paragraphs:
            named = self._to_section_end(each) if each.is_section else ParagraphRange(each.position, each.position)
            self._ranges.setdefault((each.name, each.section), named)
            self._ranges.setdefault((each.name, None), named)
        self.handlers = [self._to_section_end(each) for each in self.paragraphs if each.serves]
        """The declarative sections."""
        for paragraph in self.paragraphs:
            for sentence in paragraph.sentences:
                self._resolve(paragraph, sentence)

    @cached_property
    def graph(self) -> "FlowGraph":
        return FlowGraph(self)

    def statements(self) -> Iterator[Statement]:
        return walk(statement for paragraph in self.paragraphs for statement in paragraph.statements)

    def in_order_of_running(self) -> Iterator[Statement]:
        """Each statement outside the declaratives once, with a paragraph's after the first PERFORM of it."""
        seen = set(self.paragraphs[: self.start])

        def unseen(paragraphs: list[Paragraph]) -> Iterator[Statement]:
            for paragraph in paragraphs:
                if paragraph not in seen:
                    seen.add(paragraph)
                    yield from walk(paragraph.statements)

        under_way = [unseen(self.paragraphs)]
        while under_way:
            if statement := next(under_way[-1], None):
                yield statement
                for first, last in reversed(performed_by(statement)):
                    under_way.append(unseen(self.paragraphs[first : max(first, last) + 1]))
            else:
                under_way.pop()

    def falling_through(self) -> Iterator[int]:
        """The paragraphs that seem to run on into the next: within a PERFORM THRU, or on from the start or a GO TO."""
        ranges = [*self.handlers, *(each for statement in self.statements() for each in performed_by(statement))]
        jumps = {target for each in self.statements() if isinstance(each, GoToStatement) for target in each.targets}
        ends, furthest = {last for _, last in ranges}, dict(sorted(ranges))
        reach, is_flowing = -1, False
        for position, paragraph in enumerate(self.paragraphs[:-1]):
            reach = max(reach, furthest.get(position, -1))
            is_flowing = position == self.opening or ((is_flowing or position in jumps) and position not in ends)
            is_flowing = is_flowing and not any(map(_never_goes_on, paragraph.statements))
            if is_flowing or position < reach:
                yield position

    @cached_property
    def opening(self) -> int:
        """The first paragraph from the start on that has a name or a statement."""
        return next((each.position for each in self.paragraphs[self.start :] if each.name or each.sentences), 0)

    def _to_section_end(self, paragraph: Paragraph) -> ParagraphRange:
        return ParagraphRange(paragraph.position, self._section_ends[paragraph.section])

    def _find(self, names: list[ProcedureName], here: Paragraph) -> ParagraphRange | None:
        """A name means the paragraph of the same section, before any other."""
        first, last = (
            self._ranges.get((name, section[0] if section else here.section)) or self._ranges.get((name, None))
            for name, *section in (names[0], names[-1])
        )
        return ParagraphRange(first.first, last.last) if first and last else None

    def _resolve(self, paragraph: Paragraph, sentence: Sentence) -> None:
        # cobc differs where the last paragraph ends a PERFORM of paragraphs: there an EXIT SECTION does not return.
        section_end = self.paragraphs[self._section_ends[paragraph.section]]
        around: dict[str, Sentence | Paragraph | PerformStatement | Arm]
        around = {"SENTENCE": sentence, "PARAGRAPH": paragraph, "SECTION": section_end}
        pending = [(statement, around) for statement in sentence.statements]
        while pending:
            statement, around = pending.pop()
            match statement:
                case PerformStatement(procedures=[]):
                    around = around | {"PERFORM": statement, "PERFORM CYCLE": statement.arms[0]}
                case PerformStatement():
                    statement.performed = self._find(statement.procedures, paragraph)
                case SortStatement():
                    statement.performed = [self._find(names, paragraph) for names in statement.procedures]
                case GoToStatement():
                    found = (self._find([name], paragraph) for name in statement.procedures)
                    statement.targets = [each.first if each else None for each in found]
                case ExitStatement():
                    statement.leaves = around.get(statement.extent)
            pending += [(inner, around) for arm in statement.arms for inner in arm.statements]


def performed_by(statement: Statement) -> list[ParagraphRange]:
    if isinstance(statement, PerformStatement) and statement.performed:
        return [statement.performed]
    return [each for each in statement.performed if each] if isinstance(statement, SortStatement) else []


def _never_goes_on(statement: Statement) -> bool:
    return isinstance(statement, LeaveStatement) or (isinstance(statement, GoToStatement) and not statement.selector)


class FlowEdge(NamedTuple):
    """One way on from a node."""

    node: "FlowNode"
    way: Arm | str = ""
    """Where that is a branch of the node's statement: a written arm, or the label of one that is not written."""


@dataclass(eq=False, slots=True)
class FlowNode:
    """A step of a run. Its kind says what its edges mean.

    do       The statement changes data. One edge.
    fork     Any edge may be taken: the phrases of a statement, or the targets of a GO TO.
    test     The first edge is taken if the test holds, and else the second.
    loop     As a test, for the end of a loop. The second edge leads into its body.
    perform  The first edge leads to the paragraphs, and the second is taken when they return.
    end      Of the one paragraph. A PERFORM that ends here returns, and else the edge is taken.
    return   To the caller. EXIT PROGRAM has an edge, since it does nothing in a main program.
    stop     The run ends.
    unknown  A jump whose target was not found, with an edge to what follows it.
    """

    kind: Literal["do", "fork", "test", "loop", "perform", "end", "return", "stop", "unknown"]
    statement: Statement | None = None
    edges: list[FlowEdge] = field(default_factory=list)
    test: Test = None
    paragraphs: ParagraphRange | None = None


class FlowGraph:
    """The steps of one program and the ways between them. An analysis that walks it keeps its own PERFORM stack."""

    def __init__(self, procedure: Procedure) -> None:
        paragraphs = procedure.paragraphs
        self.starts = [FlowNode("fork") for _ in paragraphs] + [FlowNode("return")]
        """Of each paragraph, by its position."""
        self.start = self.starts[procedure.start]
        self.loops: dict[Statement, FlowNode] = {}
        """The node that ends each loop."""
        self._ends: dict[Sentence | Paragraph | PerformStatement | Arm | None, FlowNode] = {}
        for position, paragraph in enumerate(paragraphs):
            onward = [FlowEdge(self.starts[position + 1])]
            self._ends[paragraph] = FlowNode("end", edges=onward, paragraphs=ParagraphRange(position, position))
        for paragraph in paragraphs:
            following = self._ends[paragraph]
            for sentence in reversed(paragraph.sentences):
                self._ends[sentence] = following
                following = self._block(sentence.statements, following)
            self.starts[paragraph.position].edges = [FlowEdge(following)]

    def _block(self, statements: list[Statement], after: FlowNode) -> FlowNode:
        for statement in reversed(statements):
            after = self._statement(statement, after)
        return after

    def _statement(self, statement: Statement, after: FlowNode) -> FlowNode:
        match statement:
            case PerformStatement():
                return self._perform(statement, after)
            case ExitStatement():
                return self._ends.get(statement.leaves) or FlowNode("unknown", statement, [FlowEdge(after)])
            case GoToStatement():
                return self._go_to(statement, after)
            case LeaveStatement():
                onward = [FlowEdge(after)] if statement.verb == "EXIT" else []
                return FlowNode("stop" if statement.verb == "STOP" else "return", statement, onward)
            case SortStatement():
                for paragraphs in reversed(statement.performed):
                    after = self._performing(statement, paragraphs, FlowNode("do", statement, [FlowEdge(after)]))
        arms = []
        for arm in statement.arms:
            arms.append(FlowEdge(self._block(arm.statements, after), arm))
        if isinstance(statement, IfStatement | EvaluateStatement):
            return _decision(statement, arms, after)
        if arms:
            unwritten = "AT END" if isinstance(statement, SearchStatement) else statement.arms[0].opposite
            after = FlowNode("fork", statement, [*arms, FlowEdge(after, unwritten)])
        return FlowNode("do", statement, [FlowEdge(after)])

    def _go_to(self, statement: GoToStatement, after: FlowNode) -> FlowNode:
        targets = [self.starts[target] for target in statement.targets if target is not None]
        if not targets or None in statement.targets:
            return FlowNode("unknown", statement, [FlowEdge(after)])
        edges = [FlowEdge(target, str(number)) for number, target in enumerate(targets, 1)]
        return FlowNode("fork", statement, [*edges, FlowEdge(after, "out of range")] if statement.selector else edges)

    def _performing(self, statement: Statement, paragraphs: ParagraphRange | None, after: FlowNode) -> FlowNode:
        if not paragraphs:
            return FlowNode("unknown", statement, [FlowEdge(after)])
        edges = [FlowEdge(self.starts[paragraphs.first]), FlowEdge(after)]
        return FlowNode("perform", statement, edges, paragraphs=paragraphs)

    def _perform(self, statement: PerformStatement, after: FlowNode) -> FlowNode:
        following = FlowNode("fork", statement) if statement.repeats else after
        if statement.arms:
            arm = statement.arms[0]
            self._ends |= {statement: after, arm: following}
            body = FlowEdge(self._block(arm.statements, following), arm)
        else:
            body = FlowEdge(self._performing(statement, statement.performed, following), "false")
        if not statement.repeats:
            return body.node
        following.edges = [body]
        if statement.untils or statement.times:
            following.kind, following.edges = "loop", [FlowEdge(after, "true"), body]
            following.test = statement.tests[0] if len(statement.untils) == 1 else None
            self.loops[statement] = following
        return FlowNode("do", statement, [FlowEdge(body.node if statement.tests_after else following)])


def _decision(statement: Statement, arms: list[FlowEdge], after: FlowNode) -> FlowNode:
    """A chain of tests, each of which leads to its arm or on to the next."""
    tests = statement.tests
    otherwise = FlowEdge(after, "false" if isinstance(statement, IfStatement) else "WHEN OTHER")
    if len(arms) > len(tests):
        otherwise = arms[-1]
    for test, arm in reversed(list(zip(tests, arms, strict=False))):
        otherwise = FlowEdge(FlowNode("test", statement, [arm, otherwise], test))
    return otherwise.node
