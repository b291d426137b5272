"""Inserts the probes of one program. No line is added, so that libcob's messages keep their line numbers.

Each statement with arms gets its scope terminator, which makes room for the arms that are not written.
"""

import typing
from collections.abc import Sequence

from modernize.formats.probes import Branch
from modernize.languages.cobol.probes.comparisons import Comparisons, file_of, readable
from modernize.languages.cobol.probes.guards import Guards
from modernize.languages.cobol.probes.sites import Table, instruction
from modernize.languages.cobol.syntax.arithmetic import stores_of
from modernize.languages.cobol.syntax.conditions import RelationTest
from modernize.languages.cobol.syntax.expressions import Expression, Identifier, number
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import (
    Arm,
    EvaluateStatement,
    ExitStatement,
    GoToStatement,
    IfStatement,
    Paragraph,
    PerformStatement,
    RecordStatement,
    SearchStatement,
    Statement,
)
from modernize.languages.cobol.syntax.tokens import Token, spelled

Edit: typing.TypeAlias = tuple[int, int, str]
Way: typing.TypeAlias = tuple[Statement | Paragraph, Arm | str]
"""One way on from a statement: a written arm, or the label of one that is not. A paragraph's is `entry`."""

_MUTE, _UNMUTE = b"[", b"]"


class Insertion:
    """The edits that put probes into one program."""

    def __init__(self, table: Table, program: Program, guards: Guards, *, with_comparisons: bool) -> None:
        self.edits: list[Edit] = []
        """In the order of the text."""
        self.ways: dict[Way, int] = {}
        self._table = table
        self._program = program
        self._guards = guards
        self._with_comparisons = with_comparisons
        self._before_exit: dict[object, str] = {}
        """What goes in front of an EXIT PERFORM and of an EXIT PERFORM CYCLE, by what they leave."""

    def paragraph(self, paragraph: Paragraph) -> None:
        statements = paragraph.statements
        # ALTER needs the GO TO to stand first.
        if statements and not (statements[0].verb == "GO" and "ALTER" in self._program.scope.words):
            header = paragraph.header
            name = header.text if paragraph.name else self._program.name
            body = _lines(header, statements)
            entry = Branch(file_of(header), header.line, readable(name), "entry", body, "entry")
            self._before(statements[0].first, self._table.call(self._count((paragraph, "entry"), entry)))
        self._block(statements)

    def _before(self, token: Token, text: str) -> None:
        self.edits.append((token.start, token.start, text))

    def _after(self, token: Token, text: str) -> None:
        self.edits.append((token.end, token.end, text))

    def _site(self) -> Comparisons:
        return Comparisons(self._table, self._guards, is_wanted=self._with_comparisons)

    def _count(self, way: Way, branch: Branch) -> bytes:
        self.ways[way] = len(self._table.branches)
        self._table.branches.append(branch)
        return instruction("B", self.ways[way])

    def _branch(
        self, statement: Statement, arm: Arm | str, condition: str, comparisons: Sequence[int] = (), label: str = ""
    ) -> bytes:
        at = arm.first if isinstance(arm, Arm) and arm.whens else statement.first
        body = _lines(at, arm.statements) if isinstance(arm, Arm) else None
        label = label or (arm if isinstance(arm, str) else arm.label)
        branch = Branch(file_of(at), at.line, readable(condition), readable(label), body, "branch", tuple(comparisons))
        return self._count((statement, arm), branch)

    def _arm(self, arm: Arm, code: bytes) -> None:
        self._after(arm.opening, self._table.call(code))
        self._block(arm.statements)

    def _close(self, statement: Statement, inside: str = "", after: str = "") -> None:
        # CONTINUE ends the last inner statement, which could else take the phrase or the terminator for its own.
        if statement.terminator:
            self._before(statement.terminator, f" CONTINUE {inside} ")
            self._after(statement.terminator, after)
        else:
            self._after(statement.last, f" CONTINUE {inside} END-{statement.verb} {after}")

    def _block(self, statements: list[Statement]) -> None:
        for statement in statements:
            match statement:
                case IfStatement():
                    self._if(statement)
                case EvaluateStatement() | SearchStatement():
                    self._selection(statement)
                case PerformStatement(untils=[_, *_]):
                    self._perform_until(statement)
                case PerformStatement(arms=[body]):
                    self._block(body.statements)
                    self._close(statement)
                case GoToStatement(selector=selector) if selector:
                    self._go_to_depending(statement, selector)
                case ExitStatement():
                    self._before(statement.first, self._before_exit.get(statement.leaves, ""))
                case _:
                    self._with_phrases(statement)

    def _if(self, statement: IfStatement) -> None:
        at, site, condition = statement.first, self._site(), spelled(statement.condition.tokens)
        comparisons = site.test(at, statement.condition.test)
        self._before(at, site.source())
        for arm in statement.arms:
            self._arm(arm, self._branch(statement, arm, condition, comparisons))
        absent = ""
        if len(statement.arms) == 1:
            absent = "ELSE" + self._table.call(self._branch(statement, "false", condition, comparisons))
        self._close(statement, absent)

    def _selection(self, statement: Statement) -> None:
        site, arms, condition = self._site(), statement.arms, spelled(statement.head)
        is_search = isinstance(statement, SearchStatement)
        searched = statement.table if isinstance(statement, SearchStatement) else None
        comparisons: dict[Arm, list[int]] = {arm: [] for arm in arms}
        for arm in arms:
            for when in arm.whens:
                comparisons[arm] += site.test(when.tokens[0], when.test, searched)
        every = [each for found in comparisons.values() for each in found]
        self._before(statement.first, site.source())
        if is_search and arms[0].whens:
            probe = self._table.call(self._branch(statement, "AT END", condition, every))
            self._before(arms[0].first, f" AT END {probe}")
        for arm in arms:
            label = " ".join(f"WHEN {spelled(when.tokens)}" for when in arm.whens)
            own = every if arm.is_other or not arm.whens else comparisons[arm]
            self._arm(arm, self._branch(statement, arm, condition, own, label))
        absent = ""
        if not is_search and not arms[-1].is_other:
            absent = "WHEN OTHER" + self._table.call(self._branch(statement, "WHEN OTHER", condition, every))
        self._close(statement, absent)

    def _perform_until(self, statement: PerformStatement) -> None:
        """The body starts just after a test that failed, and what follows the loop just after one that held."""
        at, call, site = statement.first, self._table.call, self._site()
        condition = ", ".join(f"UNTIL {spelled(until.tokens)}" for until in statement.untils)
        comparisons = [each for test in statement.tests for each in site.test(at, test)]
        operands = site.source()
        ends = self._branch(statement, "true", condition, comparisons)
        goes_on = self._branch(statement, next(iter(statement.arms), "false"), condition, comparisons, "false")
        if statement.tests_after:
            self._before(at, call(_MUTE))
            top, bottom, after = call(goes_on + _UNMUTE), operands, call(ends + _UNMUTE)
        else:
            top, bottom, after = operands + call(goes_on), "", operands + call(ends + _UNMUTE)
        if statement.arms:
            self._after(statement.head[-1], top)
            self._before_exit |= {statement: call(_MUTE), statement.arms[0]: bottom}
            self._block(statement.arms[0].statements)
            self._close(statement, bottom, after)
        else:
            procedures = statement.procedure_tokens
            self.edits += [(token.start, token.end, " ") for token in procedures]
            self._after(statement.last, f"{top} PERFORM {spelled(procedures)} {bottom} END-PERFORM {after}")

    def _go_to_depending(self, statement: GoToStatement, selector: Expression) -> None:
        at, site, targets = statement.first, self._site(), [" OF ".join(name) for name in statement.procedures]
        if not site.add([selector], instruction("G", len(self._table.branches), len(targets))):
            return
        condition, every = f"GO TO DEPENDING ON {selector.text}", []
        for position, target in enumerate(targets, 1):
            comparisons = site.test(at, RelationTest(selector, "=", number(position)))
            self._branch(statement, str(position), condition, comparisons, f"{position}: {target}")
            every += comparisons
        self._before(at, site.source())
        self._after(statement.last, self._table.call(self._branch(statement, "out of range", condition, every)))

    def _with_phrases(self, statement: Statement) -> None:
        at, arms, call = statement.first, statement.arms, self._table.call
        first = len(self._table.comparisons)
        if self._with_comparisons:
            site = self._site()
            site.stores(at, stores_of(statement))
            if key := _key_sought(statement):
                site.lookup(at, key)
            self._before(at, site.source())
        if not arms:
            return
        condition, comparisons = spelled(statement.head), range(first, len(self._table.comparisons))
        for arm in arms:
            self._arm(arm, self._branch(statement, arm, condition, comparisons))
        arm = arms[0]
        if len(arms) == 2:
            self._close(statement)
        elif arm.is_success:
            # Writing the missing phrase would change what the statement does when it fails.
            failed = self._branch(statement, arm.opposite, condition, comparisons)
            self._close(statement, call(_MUTE), call(failed + _UNMUTE))
        else:
            written = "ON EXCEPTION" if statement.verb == "CALL" else arm.label
            probe = call(self._branch(statement, arm.opposite, condition, comparisons))
            self._close(statement, f"NOT {written} {probe}")


def _key_sought(statement: Statement) -> Identifier | None:
    """What a READ or a START of an indexed file looks for."""
    if not isinstance(statement, RecordStatement) or statement.verb not in ("READ", "START"):
        return None
    if not (file := statement.file) or not file.key or statement.options & {"NEXT", "PREVIOUS"}:
        return None
    item = (statement.key or file.key).fields[0]
    return Identifier(item.name, (*item.path, file.name), item)


def _lines(at: Token, statements: list[Statement]) -> tuple[int, int] | None:
    """Those in the file of `at`. A copybook's lines have other numbers."""
    lines = [token.line for each in statements for token in (each.first, each.last) if token.file == at.file]
    return (min(lines), max(lines)) if lines else None
