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
from modernize.languages.cobol.syntax.conditions import Relation, read_condition, read_when
from modernize.languages.cobol.syntax.expressions import ExpressionReader, NotUnderstood, Reference, number
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.statements import ARITHMETIC, Arm, Loop, Paragraph, Statement
from modernize.languages.cobol.syntax.tokens import Token

Edit: typing.TypeAlias = tuple[int, int, str]
Way: typing.TypeAlias = tuple[Statement | Paragraph, Arm | str]
"""One way on from a statement: a written arm, or the label of one that is not. A paragraph's is `entry`."""

_MUTE, _UNMUTE = b"[", b"]"


class Insertion:
    def __init__(self, table: Table, names: Names, guards: Guards, *, with_comparisons: bool) -> None:
        self.edits: list[Edit] = []
        """In the order of the text."""
        self.ways: dict[Way, int] = {}
        self._table = table
        self._names = names
        self._guards = guards
        self._with_comparisons = with_comparisons
        self._exits: list[dict[str, str]] = []
        """For each open inline PERFORM, what goes in front of an EXIT PERFORM and of an EXIT PERFORM CYCLE."""

    def paragraph(self, paragraph: Paragraph) -> None:
        statements = paragraph.statements
        # ALTER needs the GO TO to stand first.
        if statements and not (statements[0].verb == "GO" and "ALTER" in self._names.words):
            header = paragraph.header
            name = header.text if paragraph.name else self._names.program.name
            body = _lines(header, statements)
            entry = Branch(file_of(header), header.line, readable(name), "entry", body, "entry")
            self._before(statements[0].head[0], self._table.call(self._count((paragraph, "entry"), entry)))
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
        at = arm.first if isinstance(arm, Arm) and arm.whens else statement.head[0]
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
            match statement.verb:
                case "IF":
                    self._if(statement)
                case "EVALUATE" | "SEARCH":
                    self._selection(statement)
                case "PERFORM":
                    self._perform(statement)
                case "GO" if "DEPENDING" in statement.words:
                    self._go_to_depending(statement)
                case "EXIT" if self._exits:
                    self._before(statement.head[0], self._exits[-1].get(" ".join(statement.words), ""))
                case _:
                    self._with_phrases(statement)

    def _if(self, statement: Statement) -> None:
        at, tokens = statement.head[0], statement.head[1:]
        site, condition = self._site(), self._names.spelled(tokens)
        comparisons = site.test(at, read_condition(tokens, self._names))
        self._before(at, site.source())
        for arm in statement.arms:
            self._arm(arm, self._branch(statement, arm, condition, comparisons))
        absent = ""
        if len(statement.arms) == 1:
            absent = "ELSE" + self._table.call(self._branch(statement, "false", condition, comparisons))
        self._close(statement, absent)

    def _selection(self, statement: Statement) -> None:
        names, site, arms = self._names, self._site(), statement.arms
        condition, is_search = names.spelled(statement.head), statement.verb == "SEARCH"
        operands = statement.operands()
        operands.accept("ALL")
        searched = names.scope.find(operands.qualified_name()) if is_search else None
        comparisons: dict[Arm, list[int]] = {arm: [] for arm in arms}
        for arm in arms:
            for when in arm.whens:
                test = read_condition(when, names) if is_search else read_when(statement, when, names)
                comparisons[arm] += site.test(when[0], test, searched)
        every = [each for found in comparisons.values() for each in found]
        self._before(statement.head[0], site.source())
        if is_search and arms[0].whens:
            probe = self._table.call(self._branch(statement, "AT END", condition, every))
            self._before(arms[0].first, f" AT END {probe}")
        for arm in arms:
            label = " ".join(f"WHEN {names.spelled(when)}" for when in arm.whens)
            own = every if arm.is_other or not arm.whens else comparisons[arm]
            self._arm(arm, self._branch(statement, arm, condition, own, label))
        absent = ""
        if not is_search and not arms[-1].is_other:
            absent = "WHEN OTHER" + self._table.call(self._branch(statement, "WHEN OTHER", condition, every))
        self._close(statement, absent)

    def _perform(self, statement: Statement) -> None:
        loop = Loop.of(statement)
        if loop.tests:
            self._perform_until(statement, loop)
        elif statement.arms:
            self._loop_body(statement, {})
            self._close(statement)

    def _loop_body(self, statement: Statement, exits: dict[str, str]) -> None:
        self._exits.append(exits)
        self._block(statement.arms[0].statements)
        self._exits.pop()

    def _perform_until(self, statement: Statement, loop: Loop) -> None:
        """The body starts just after a test that failed, and what follows the loop just after one that held."""
        at, names, call, site = statement.head[0], self._names, self._table.call, self._site()
        condition = "UNTIL " + ", UNTIL ".join(map(names.spelled, loop.tests))
        comparisons = [each for tokens in loop.tests for each in site.test(at, read_condition(tokens, names))]
        operands = site.source()
        ends = self._branch(statement, "true", condition, comparisons)
        goes_on = self._branch(statement, next(iter(statement.arms), "false"), condition, comparisons, "false")
        if loop.tests_after:
            self._before(at, call(_MUTE))
            top, bottom, after = call(goes_on + _UNMUTE), operands, call(ends + _UNMUTE)
        else:
            top, bottom, after = operands + call(goes_on), "", operands + call(ends + _UNMUTE)
        if statement.arms:
            self._after(statement.head[-1], top)
            self._loop_body(statement, {"EXIT PERFORM": call(_MUTE), "EXIT PERFORM CYCLE": bottom})
            self._close(statement, bottom, after)
        else:
            self.edits += [(token.start, token.end, " ") for token in loop.procedures]
            self._after(statement.last, f"{top} PERFORM {names.spelled(loop.procedures)} {bottom} END-PERFORM {after}")

    def _go_to_depending(self, statement: Statement) -> None:
        at, operands, site = statement.head[0], statement.operands(), self._site()
        operands.skip("TO", "ENTRY")
        listed, targets = operands.until(("DEPENDING",)), []
        while listed:
            targets.append(" OF ".join(listed.qualified_name()))
        operands.skip("DEPENDING", "ON")
        try:
            selector = ExpressionReader(operands.tokens[operands.index :], self._names).operand()
        except NotUnderstood:
            return
        if not site.add([selector], instruction("G", len(self._table.branches), len(targets))):
            return
        condition, every = f"GO TO DEPENDING ON {selector.text}", []
        for position, target in enumerate(targets, 1):
            comparisons = site.test(at, Relation(selector, "=", number(position)))
            self._branch(statement, str(position), condition, comparisons, f"{position}: {target}")
            every += comparisons
        self._before(at, site.source())
        self._after(statement.last, self._table.call(self._branch(statement, "out of range", condition, every)))

    def _key_of(self, statement: Statement) -> Reference | None:
        """What a READ or a START of an indexed file looks for."""
        operands, names = statement.operands(), self._names
        name = operands.take().upper
        file = next((file for file in names.program.files if file.name == name), None)
        if not file or not file.key or {"NEXT", "PREVIOUS"} & {*statement.words}:
            return None
        operands.until(("KEY",))
        named = {token.upper for token in operands.tokens[operands.index :]}
        key = next((key for key in file.alternate_keys if key.name in named), file.key)
        item = key.fields[0]
        return Reference(item.name, (*names.path(item), file.name), item)

    def _with_phrases(self, statement: Statement) -> None:
        at, arms, call = statement.head[0], statement.arms, self._table.call
        first = len(self._table.comparisons)
        if self._with_comparisons and statement.verb in (*ARITHMETIC, "MOVE"):
            site = self._site()
            site.stores(at, stores_of(statement, self._names))
            self._before(at, site.source())
        elif self._with_comparisons and statement.verb in ("READ", "START") and (key := self._key_of(statement)):
            site = self._site()
            site.lookup(at, key)
            self._before(at, site.source())
        if not arms:
            return
        condition, comparisons = self._names.spelled(statement.head), range(first, len(self._table.comparisons))
        for arm in arms:
            self._arm(arm, self._branch(statement, arm, condition, comparisons))
        label = arms[0].label
        if len(arms) == 2:
            self._close(statement)
        elif label.startswith("NOT "):
            # Writing the missing phrase would change what the statement does when it fails.
            failed = self._branch(statement, label.removeprefix("NOT "), condition, comparisons)
            self._close(statement, call(_MUTE), call(failed + _UNMUTE))
        else:
            written = "ON EXCEPTION" if statement.verb == "CALL" else label
            probe = call(self._branch(statement, f"NOT {label}", condition, comparisons))
            self._close(statement, f"NOT {written} {probe}")


def _lines(at: Token, statements: list[Statement]) -> tuple[int, int] | None:
    """Those in the file of `at`. A copybook's lines have other numbers."""
    lines = [token.line for each in statements for token in (each.head[0], each.last) if token.file == at.file]
    return (min(lines), max(lines)) if lines else None
