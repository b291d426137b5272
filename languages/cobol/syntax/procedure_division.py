"""Finds the parameters, calls, OPEN modes and literals of a PROCEDURE DIVISION."""

from dataclasses import dataclass, replace

from modernize.languages.cobol.syntax.files import File
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, Kind

VERBS = frozenset(
    """ACCEPT ADD ALLOCATE ALTER CALL CANCEL CLOSE COMMIT COMPUTE CONTINUE DELETE DISPLAY DIVIDE ENTRY EVALUATE EXHIBIT
    EXIT FREE GENERATE GO GOBACK IF INITIALIZE INITIALISE INITIATE INSPECT JSON MERGE MOVE MULTIPLY NEXT OPEN PERFORM
    RAISE READ READY RELEASE RESET RETURN REWRITE ROLLBACK SEARCH SET SORT START STOP STRING SUBTRACT SUPPRESS TERMINATE
    TRANSFORM UNLOCK UNSTRING WRITE XML""".split()  # noqa: SIM905
)
_STATEMENT_ENDS = {
    *VERBS,
    *(f"END-{verb}" for verb in VERBS),
    *(".", "ELSE", "WHEN", "NOT", "ON", "AT", "END", "INVALID", "EXCEPTION", "OVERFLOW"),
}
_MODES = ("REFERENCE", "CONTENT", "VALUE")


@dataclass(frozen=True)
class Parameter:
    item: Item
    by_value: bool = False


@dataclass(frozen=True)
class Entry:
    name: str
    using: list[Parameter]
    file: str
    line: int


@dataclass(frozen=True)
class Argument:
    """An operand of CALL. OMITTED, ADDRESS OF, a function or a slice of varying length has no item and no literal."""

    mode: str
    """`reference`, `content` or `value`."""
    text: str
    item: Item | None = None
    literal: Constant | None = None


@dataclass(frozen=True)
class Call:
    target: str | None
    """None where the name is in a data item."""
    initial_target: str | None
    """The VALUE of that data item."""
    using: list[Argument]
    has_on_exception: bool
    file: str
    line: int


class ProcedureDivision:
    def __init__(self, cursor: Cursor, scope: Scope, files: dict[str, File]) -> None:
        self.entries: list[Entry] = []
        self.calls: list[Call] = []
        self._scope = scope
        self._files = files
        self.using = self._read_parameters(cursor.sentence())
        self._note_literals(Cursor(cursor.tokens[cursor.index :]))
        while cursor:
            verb = cursor.take()
            if verb.upper == "CALL":
                self.calls.append(self._read_call(cursor, verb.file, verb.line))
            elif verb.upper == "ENTRY" and (name := self._program_name(scope.take_literal(cursor))):
                using = self._read_parameters(cursor.until(_STATEMENT_ENDS))
                self.entries.append(Entry(name, using, verb.file, verb.line))
            elif verb.upper == "OPEN":
                modes = {mode: mode.lower() for mode in ("INPUT", "OUTPUT", "I-O", "EXTEND")}
                self._note_modes(cursor.until(_STATEMENT_ENDS), modes)
            elif verb.upper in ("SORT", "MERGE"):
                self._note_modes(cursor.until(_STATEMENT_ENDS - {"ON"}), {"USING": "input", "GIVING": "output"})

    def _note_literals(self, cursor: Cursor) -> None:
        while cursor:
            # A paragraph may be named by digits alone, but taking its name for a value does no harm.
            literal = self._scope.take_literal(cursor)
            self._scope.note(literal)
            cursor.index += literal is None

    def _note_modes(self, operands: Cursor, modes: dict[str, str]) -> None:
        mode = ""
        for token in operands.tokens:
            mode = modes.get(token.upper, mode)
            if mode and token.upper in self._files:
                self._files[token.upper].open_modes.add(mode)

    def _read_parameters(self, header: Cursor) -> list[Parameter]:
        header.until(("USING",))
        operands = header.until(("RETURNING",))
        parameters = []
        by_value = False
        while operands:
            if mode := operands.accept(*_MODES):
                by_value = mode == "VALUE"
            elif item := self._scope.find(operands.qualified_name()):
                parameters.append(Parameter(item, by_value))
        return parameters

    def _program_name(self, value: Constant | None) -> str | None:
        return (self._scope.dialect.program_name(value.strip(" \0")) or None) if isinstance(value, str) else None

    def _read_call(self, cursor: Cursor, file: str, line: int) -> Call:
        statement = cursor.until(_STATEMENT_ENDS)
        if statement.peek().kind is Kind.WORD and statement.peek(1).kind is Kind.TEXT:
            statement.take()  # A call convention.
        statement.accept("STATIC", "STDCALL", "EXTERN")
        target = self._read_argument(statement, "reference")
        statement.until(("USING",))
        statement.take()
        operands = statement.until(("RETURNING", "GIVING"))
        arguments = []
        mode = "reference"
        while operands:
            if operands.peek().upper in _MODES:
                mode = operands.take().upper.lower()
            elif operands.accept("SIZE"):
                operands.accept("IS")
                operands.take()
            elif not operands.accept("BY", "UNSIGNED"):
                arguments.append(self._read_argument(operands, mode))
        cursor.accept("ON")
        return Call(
            self._program_name(target.literal),
            self._program_name(target.item.value) if target.item else None,
            arguments,
            bool(cursor.accept("EXCEPTION", "OVERFLOW")),
            file,
            line,
        )

    def _read_argument(self, cursor: Cursor, mode: str) -> Argument:
        start = cursor.index
        item, literal = None, self._scope.take_literal(cursor)
        if literal is None:
            is_derived = cursor.accept("ADDRESS", "LENGTH", "FUNCTION")
            cursor.accept("OF")
            item = self._read_reference(cursor)
            item = None if is_derived else item
        return Argument(mode, " ".join(token.text for token in cursor.tokens[start : cursor.index]), item, literal)

    def _read_reference(self, cursor: Cursor) -> Item | None:
        item = self._scope.find(cursor.qualified_name())
        while cursor.peek().upper == "(":
            inside = Cursor(cursor.parenthesized())
            first = inside.until((":",))
            if item and inside.accept(":"):
                item = self._slice(item, first, inside)
            elif item:
                item = replace(item, occurs=None)
        return item

    def _slice(self, item: Item, first: Cursor, rest: Cursor) -> Item | None:
        start = self._scope.take_integer(first)
        start = None if first else start
        length = self._scope.take_integer(rest) if rest else (start and item.length - start + 1)
        if rest or not length or not 0 < length <= item.length:
            return None
        part = Item(item.name, item.level, item.section, item.file, item.line, item.parent, fault=item.fault)
        part.storage, part.offset, part.length = Storage.TEXT, item.offset + (start or 1) - 1, length
        return part
