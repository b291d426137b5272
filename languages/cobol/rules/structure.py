"""The paragraphs of COBOL programs as routines: their guards in words, what they perform, and the files they use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from modernize.languages.cobol.syntax.arithmetic import stores_of
from modernize.languages.cobol.syntax.expressions import BinaryOperation, Identifier, constant
from modernize.languages.cobol.syntax.flow import Procedure, performed_by
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import (
    ArithmeticStatement,
    Arm,
    CallStatement,
    EvaluateStatement,
    GoToStatement,
    IfStatement,
    MoveStatement,
    PerformStatement,
    RecordStatement,
    SearchStatement,
    Statement,
)
from modernize.languages.cobol.syntax.tokens import Token, spelled
from modernize.languages.cobol.syntax.uses import ARITHMETIC, Use
from modernize.languages.symbolic.analysis import Form, Guard, Limit, Lines, Link, Routine, excerpt, unique

_ACCESS = {"READ": "read", "START": "read", "WRITE": "write", "REWRITE": "update", "DELETE": "delete"}
_FAILURES = {
    "AT END": ("finds no more", "finds one"),
    "INVALID KEY": ("meets an invalid key", "succeeds"),
    "ON SIZE ERROR": ("overflows", "fits"),
    "ON OVERFLOW": ("overflows", "fits"),
    "ON EXCEPTION": ("fails", "succeeds"),
    "AT END-OF-PAGE": ("fills the page", "leaves room on the page"),
}
_SKIPS = ("CONTINUE", "NEXT", "EXIT", "GO")
_STORES = ("MOVE", "SET", "INITIALIZE", "ACCEPT", "STRING", "UNSTRING", *ARITHMETIC)
_JOINERS = ("TO", "GIVING", "INTO", "FROM", "BY", "THRU", "USING", "PERFORM", "RUN", "UNTIL", "VARYING", "TRUE")
_MOST_TOKENS = 80
"""Of a statement that is put in words. An excerpt has room for fewer."""


class ProgramRoutines:
    """The routines of one program. `path_of` gives the path from the root of a file that the preprocessor names."""

    def __init__(self, procedure: Procedure, path_of: Callable[[str], str], *, is_entry: bool) -> None:
        self._procedure = procedure
        self._path_of = path_of
        self.routines = []
        program = procedure.program.name
        for paragraph in procedure.paragraphs:
            statements = paragraph.statements
            first = paragraph.header
            name = ".".join(filter(None, [program if not (is_entry and paragraph.name) else "", paragraph.name]))
            self.routines.append(Routine(name, self._lines(first, statements[-1].last if statements else first)))
        self.entry = self.routines[procedure.opening]

    def link(self, programs: "Mapping[str, ProgramRoutines]") -> None:
        for paragraph in self._procedure.paragraphs:
            self._read(paragraph.position, paragraph.statements, "", "sequence", programs)
            if paragraph.serves:
                self.entry.calls.append((self.routines[paragraph.position], "error"))
        for position in self._procedure.falling_through():
            self.routines[position].calls.append((self.routines[position + 1], "sequence"))

    def _lines(self, first: Token, last: Token) -> Lines:
        return Lines(self._path_of(first.file), first.line, last.line if last.file == first.file else first.line)

    def _read(
        self,
        here: int,
        statements: Sequence[Statement],
        inside: str,
        link: Link,
        programs: "Mapping[str, ProgramRoutines]",
    ) -> None:
        routine = self.routines[here]
        for position, statement in enumerate(statements):
            self._note_links(here, statement, link, programs)
            if isinstance(statement, PerformStatement) and statement.repeats:
                routine.guards.append(self._loop(statement, inside))
            elif statement.verb in ARITHMETIC and not inside and (formula := self._formula(statement)):
                routine.guards.append(formula)
            for arm in statement.arms:
                if arm.label == "loop":
                    self._read(here, arm.statements, inside, link, programs)
                    continue
                guard = self._guard(statement, arm, inside)
                if arm is statement.arms[0]:
                    self._widen(guard, statements[position - 1] if position else None, routine, is_outermost=not inside)
                routine.guards.append(guard)
                within = f"not ({guard.condition})" if guard.form == "otherwise" else guard.condition
                self._read(
                    here, arm.statements, within, "error" if guard.form == "handler" else "conditional", programs
                )

    def _widen(self, guard: Guard, before: Statement | None, routine: Routine, *, is_outermost: bool) -> None:
        """A reader needs the MOVE that loads what is tested, and the name of a paragraph that opens with the test."""
        start = guard.lines
        if before and before.verb == "MOVE" and {*_written([before])} & {*guard.reads}:
            start = self._lines(before.first, before.last)
        elif not before and is_outermost and routine.lines.first == guard.lines.first - 1:
            start = routine.lines
        if start.file == guard.lines.file:
            guard.lines = replace(guard.lines, first=min(start.first, guard.lines.first))

    def _note_links(
        self, here: int, statement: Statement, link: Link, programs: "Mapping[str, ProgramRoutines]"
    ) -> None:
        routine = self.routines[here]
        routine.calls += [(self.routines[first], link) for first, _ in performed_by(statement)]
        match statement:
            case GoToStatement():
                routine.calls += [(self.routines[target], link) for target in statement.targets if target is not None]
            case CallStatement() if statement.likely_target in programs:
                routine.calls.append((programs[statement.likely_target].entry, link))
            case CallStatement():
                routine.uses.append(("program", statement.likely_target or statement.callee.text, "call"))
            case RecordStatement(file=file) if file and statement.verb in _ACCESS:
                routine.uses.append(("file", (file.assign or file.name).strip(), _ACCESS[statement.verb]))

    def _guard(self, statement: Statement, arm: Arm, inside: str) -> Guard:
        condition, form = _condition(statement, arm)
        tested = [*statement.uses_of_whens(arm), *statement.uses]
        reads, writes = _names(tested), _written(arm.statements)
        if form == "guard" and all(each.verb in _SKIPS for each in arm.statements):
            form = "exemption"
        elif form == "guard" and len(arm.statements) == 1 and arm.statements[0].verb == "MOVE":
            by_own_name = [use for use in tested if isinstance(use.operand, Identifier) and use.operand.item]
            if set(writes) & set(_names(by_own_name)):
                form = "default"
        first = statement.first if arm is statement.arms[0] else arm.first
        last = arm.statements[-1].last if arm.statements else arm.opening
        lines = self._lines(first, statement.last if arm is statement.arms[-1] else last)
        is_later = _is_of_true(statement) and arm is not statement.arms[0] and not arm.is_other
        return Guard(arm, form, condition, _actions(arm.statements), lines, inside, reads, writes, is_later)

    def _loop(self, statement: PerformStatement, inside: str) -> Guard:
        procedures = statement.procedure_tokens
        body = statement.arms[0].statements if statement.arms else []
        actions = [f"perform {_excerpt(procedures)}"] if procedures else _actions(body)
        condition = f"repeating {_as_prose(statement.head[1 + len(procedures) :])}"
        lines = self._lines(statement.first, statement.last)
        return Guard(statement, "loop", condition, actions, lines, inside, _names(statement.uses), _written(body))

    def _formula(self, statement: Statement) -> Guard | None:
        """Counting is no rule."""
        form: Form = "formula"
        if isinstance(statement, ArithmeticStatement):
            if statement.counts:
                return None
            is_rounded = any(each.rounding for each in statement.assignments)
            if not is_rounded and any(store.places is not None for store in stores_of(statement)):
                form = "truncation"
        action, writes = _action(statement), _written([statement])
        reads = [name for name in _names(statement.uses) if name not in writes]
        lines = self._lines(statement.first, statement.head[-1])
        return Guard(statement, form, action, [action], lines, "", reads, writes)

    def limits(self) -> Iterator[Limit]:
        """Of the fields that cross the program's boundary, or that its statements name."""
        used = {token.upper for token in self._procedure.program.procedure_tokens}
        for record in self._procedure.program.records.values():
            for item in record.walk():
                is_used = item.name in used or any(condition.name in used for condition in item.conditions)
                if item.name != "FILLER" and (is_used or item.section in ("linkage", "file")):
                    yield from _limits(item, Lines(self._path_of(item.file), item.line, item.line))


def _names(uses: Sequence[Use]) -> list[str]:
    return unique(use.item.name for use in uses if use.item)


def _written(statements: Sequence[Statement]) -> list[str]:
    found = []
    for statement in statements[:50]:
        if statement.verb in _STORES:
            written = [use for use in statement.uses if use.is_written]
            found += _names(written) + [
                "RETURN-CODE" for use in written if use.operand.text.upper() == "RETURN-CODE" and not use.item
            ]
    return found


def _is_of_true(statement: Statement) -> bool:
    return isinstance(statement, EvaluateStatement) and statement.is_of_true


def _excerpt(tokens: list[Token]) -> str:
    return excerpt(spelled(tokens[:_MOST_TOKENS]))


def _as_prose(tokens: list[Token]) -> str:
    shown = tokens[:_MOST_TOKENS]
    return _excerpt([token._replace(text=token.text.lower()) if token.upper in _JOINERS else token for token in shown])


def _condition(statement: Statement, arm: Arm) -> tuple[str, Form]:
    if isinstance(statement, IfStatement):
        return _excerpt(statement.condition.tokens), "guard" if arm.label == "true" else "otherwise"
    if not arm.whens:
        outcome = _FAILURES[arm.label.removeprefix("NOT ")][arm.is_success]
        return f"{_excerpt(statement.head)} {outcome}", "guard" if arm.is_success else "handler"
    arms = statement.arms[:-1] if arm.is_other else [arm]
    condition = excerpt(" OR ".join(_excerpt(when.tokens) for each in arms[:8] for when in each.whens[:8]))
    if isinstance(statement, SearchStatement):
        condition = f"{_excerpt(statement.head)} finds {condition}"
    elif not _is_of_true(statement):
        condition = f"{_excerpt(statement.head[1:])} is {condition}"
    return condition, "otherwise" if arm.is_other else "guard"


def _actions(statements: Sequence[Statement]) -> list[str]:
    return [_action(each) if position < 6 else "" for position, each in enumerate(statements)]


def _action(statement: Statement) -> str:
    head = statement.head
    match statement:
        case MoveStatement(keyword_at=position):
            return f"set {_excerpt(head[position + 1 :])} to {_excerpt(head[1:position])}"
        case ArithmeticStatement(assignments=[only]) if not only.is_in_place:
            value = excerpt(only.value.text) if isinstance(only.value, BinaryOperation) else only.value.text
            action, stores = f"set {only.target.text} to {value}", stores_of(statement)
            if not stores or (places := stores[0].places) is None:
                return action
            kept = f"{places} places" if places else "a whole number"
            return f"{action} ({'rounded' if only.rounding else 'cut'} to {kept})"
        case IfStatement() | EvaluateStatement():
            return "choose a case" if _is_of_true(statement) else f"check {_excerpt(head[1:])}"
        case GoToStatement():
            return f"go to {head[-1].text}"
        case Statement(verb="CONTINUE" | "GOBACK" as verb):
            return "do nothing" if verb == "CONTINUE" else "return"
    return f"{statement.verb.lower()} {_as_prose(head[1:])}".strip()


def _limits(item: Item, lines: Lines) -> Iterator[Limit]:
    name, picture = item.name, item.picture
    if picture and picture.is_numeric:
        low, high = (format(Decimal(end), "f") for end in (picture.minimum, picture.maximum))
        yield Limit("range", name, f"{name} is PIC {picture.text}: a number from {low} to {high}.", lines)
    elif picture:
        yield Limit("type", name, f"{name} is PIC {picture.text}: text of length {picture.characters}.", lines)
    if item.occurs:
        count = (
            item.occurs.maximum if not item.occurs.depending_on else f"{item.occurs.minimum} to {item.occurs.maximum}"
        )
        yield Limit("range", name, f"{name} has {count} entries.", lines)
    for condition in item.conditions:
        ranges = ((constant(low).text, constant(high).text) for low, high in condition.ranges)
        values = excerpt(", ".join(low if low == high else f"{low} to {high}" for low, high in ranges))
        yield Limit("values", name, f"{condition.name} means that {name} is {values}.", lines)
