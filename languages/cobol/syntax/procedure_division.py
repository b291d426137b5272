"""Reads a PROCEDURE DIVISION into paragraphs and nested statements.

As in cobc's grammar, a phrase or a scope terminator belongs to the innermost open statement that can take it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from modernize.languages.cobol.syntax.conditions import read_condition, read_when
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.statements import (
    Arm,
    CallStatement,
    EvaluateStatement,
    FileStatement,
    IfStatement,
    Paragraph,
    PerformStatement,
    SearchStatement,
    Sentence,
    Statement,
    WrittenTest,
)
from modernize.languages.cobol.syntax.tokens import Cursor, Kind, Token
from modernize.languages.cobol.syntax.uses import ARITHMETIC
from modernize.languages.cobol.syntax.verbs import PASSING_MODES, program_name, read_statement

MAX_NESTING = 200
"""Each ELSE IF of a chain is a level. Those who read the statements recurse, within Python's own limit."""

VERBS = frozenset(
    """ACCEPT ADD ALLOCATE ALTER CALL CANCEL CLOSE COMMIT COMPUTE CONTINUE DELETE DISPLAY DIVIDE ENTRY EVALUATE EXHIBIT
    EXIT FREE GENERATE GO GOBACK IF INITIALIZE INITIALISE INITIATE INSPECT JSON MERGE MOVE MULTIPLY NEXT OPEN PERFORM
    RAISE READ READY RELEASE RESET RETURN REWRITE ROLLBACK SEARCH SET SORT START STOP STRING SUBTRACT SUPPRESS TERMINATE
    TRANSFORM UNLOCK UNSTRING WRITE XML""".split()  # noqa: SIM905
)
_TERMINATORS = {f"END-{verb}" for verb in VERBS}
_PHRASES = {
    "END": "AT END",
    "INVALID": "INVALID KEY",
    "SIZE": "ON SIZE ERROR",
    "OVERFLOW": "ON OVERFLOW",
    "EXCEPTION": "ON EXCEPTION",
    "ESCAPE": "ON EXCEPTION",
    "END-OF-PAGE": "AT END-OF-PAGE",
    "EOP": "AT END-OF-PAGE",
}
_PHRASE_STARTS = {"NOT", "AT", "ON", *_PHRASES}
_PHRASES_OF = {
    **dict.fromkeys(ARITHMETIC, ("ON SIZE ERROR",)),
    **dict.fromkeys(("REWRITE", "DELETE", "START"), ("INVALID KEY",)),
    **dict.fromkeys(("STRING", "UNSTRING"), ("ON OVERFLOW",)),
    **dict.fromkeys(("ACCEPT", "DISPLAY", "XML", "JSON"), ("ON EXCEPTION",)),
    "CALL": ("ON EXCEPTION", "ON OVERFLOW"),
    "READ": ("AT END", "INVALID KEY"),
    "RETURN": ("AT END",),
    "WRITE": ("INVALID KEY", "AT END-OF-PAGE"),
}
_IN_OUTLINE = ("CALL", "ENTRY", "OPEN", "SORT", "MERGE")
_WORDS_INSIDE = {
    "XML": ("GENERATE", "SUPPRESS"),
    "JSON": ("GENERATE", "SUPPRESS"),
}
_PAIRS_INSIDE = {
    *(("EXIT", "PERFORM"), ("UNTIL", "EXIT"), ("TO", "ENTRY"), ("GO", "ENTRY"), ("OF", "ENTRY")),
    *(("FROM", "EXCEPTION"), ("FROM", "ESCAPE"), ("LAST", "EXCEPTION"), ("RAISE", "EXCEPTION")),
    *(("RAISING", "EXCEPTION"), ("ERASE", "END"), ("TO", "END")),
}


class ParseError(ValueError):
    """The message starts with the file and the line."""


def _error(token: Token, problem: str) -> ParseError:
    return ParseError(f"{token.file.removeprefix('./')}:{token.line}: {problem}")


@dataclass(frozen=True)
class Parameter:
    """An item after the USING of a program or of an ENTRY."""

    item: Item
    by_value: bool = False


@dataclass(frozen=True)
class EntryPoint:
    """An ENTRY statement: another name by which the program can be called."""

    name: str
    using: list[Parameter]
    file: str
    line: int


@dataclass
class ProgramOutline:
    """How a program is called, and what it calls."""

    using: list[Parameter]
    entries: list[EntryPoint] = field(default_factory=list)
    calls: list[CallStatement] = field(default_factory=list)


def read_outline(tokens: list[Token], scope: Scope, files: Mapping[str, CobolFile]) -> ProgramOutline:
    """Also notes the literals in the scope, and the modes of the files.

    Every build needs this much, so it never fails, and reads only the few statements that bear on it.
    """
    return _Parser(tokens, scope, files).outline()


def read_paragraphs(tokens: list[Token], scope: Scope, files: Mapping[str, CobolFile]) -> list[Paragraph]:
    """Raises ParseError."""
    return _Parser(tokens, scope, files).paragraphs()


class _Parser:
    """Finds where each statement starts and ends, and which holds which."""

    def __init__(self, tokens: list[Token], scope: Scope, files: Mapping[str, CobolFile]) -> None:
        self._cursor = Cursor(tokens)
        self._scope = scope
        self._files = files
        self._depth = 0
        # Each dialect reserves other words, so a verb of one may be a name in another.
        self._verbs = {verb for verb in VERBS if not scope.is_data(verb)} - _paragraph_names(tokens)

    def outline(self) -> ProgramOutline:
        cursor, scope = self._cursor, self._scope
        outline = ProgramOutline(_parameters(cursor.sentence(), scope))
        _note_literals(Cursor(cursor.rest()), scope)
        while cursor:
            first = cursor.peek()
            if (
                first.upper not in _IN_OUTLINE
                or not self._at_verb()
                or (self._previous.upper, first.upper) in _PAIRS_INSIDE
            ):
                cursor.take()
                continue
            statement = read_statement(self._head(), scope, self._files)
            if isinstance(statement, CallStatement):
                statement.has_on_exception = self._phrase()[0] in _PHRASES_OF["CALL"]
                outline.calls.append(statement)
            elif isinstance(statement, FileStatement):
                for file, mode in statement.files:
                    file.open_modes |= {mode.lower()} - {""}
            elif name := program_name(scope.take_literal(operands := Cursor(statement.head[1:])), scope):
                outline.entries.append(EntryPoint(name, _parameters(operands, scope), first.file, first.line))
        return outline

    def paragraphs(self) -> list[Paragraph]:
        cursor = self._cursor
        found = [Paragraph("", "", cursor.peek(), 0)]
        is_declarative = False
        cursor.sentence()
        while cursor:
            token, following = cursor.peek(), cursor.peek(1).upper
            if token.upper in ("IDENTIFICATION", "ID") and following == "DIVISION":
                break
            if cursor.accept("."):
                continue
            if "DECLARATIVES" in (token.upper, following):
                is_declarative = token.upper != "END"
                cursor.sentence()
                found.append(Paragraph("", "", token, len(found), is_declarative=is_declarative))
            elif token.upper == "USE":
                is_for_errors = any(each.upper in ("ERROR", "EXCEPTION") for each in cursor.sentence().tokens)
                found[-1].serves = "errors" if is_for_errors else "other"
            elif self._at_verb():
                found[-1].sentences.append(Sentence(self._block()))
            elif token.kind in (Kind.WORD, Kind.NUMBER) and following in (".", "SECTION") and not self._at_stop():
                is_section = following == "SECTION"
                section = token.upper if is_section else found[-1].section
                found.append(Paragraph(token.upper, section, token, len(found), is_section, is_declarative))
                cursor.sentence()
            else:
                raise _error(token, f"{token.text} was not expected")
        return found

    @property
    def _previous(self) -> Token:
        return self._cursor.tokens[self._cursor.index - 1]

    def _at_verb(self) -> bool:
        word = self._cursor.peek().upper
        return word in self._verbs and (word != "NEXT" or self._cursor.peek(1).upper == "SENTENCE")

    def _at_stop(self) -> bool:
        word = self._cursor.peek().upper
        return word in (".", "ELSE", "WHEN", "") or word in _TERMINATORS or self._at_verb() or bool(self._phrase()[1])

    def _phrase(self) -> tuple[str, int]:
        """The phrase that starts here, and its number of tokens."""
        peek = self._cursor.peek
        if peek().upper not in _PHRASE_STARTS:
            return "", 0
        negation = "NOT " * (peek().upper == "NOT")
        size = bool(negation) + (peek(bool(negation)).upper in ("AT", "ON"))
        word, following = peek(size).upper, peek(size + 1).upper
        if word not in _PHRASES or (word == "SIZE" and following != "ERROR"):
            return "", 0
        if word == "ESCAPE" and peek(size - 1).upper != "ON":
            return "", 0
        return negation + _PHRASES[word], size + 1 + ((word, following) in (("SIZE", "ERROR"), ("INVALID", "KEY")))

    def _head(self) -> list[Token]:
        cursor = self._cursor
        head = [cursor.take()]
        inside = _WORDS_INSIDE.get(head[0].upper, ())
        is_suppressing = False
        while cursor:
            word = cursor.peek().upper
            is_inside = (head[-1].upper, word) in _PAIRS_INSIDE or word in inside or (is_suppressing and word == "WHEN")
            if not is_inside and self._at_stop():
                break
            is_suppressing |= word == "SUPPRESS"
            head.append(cursor.take())
        return head

    def _block(self) -> list[Statement]:
        if self._depth > MAX_NESTING:
            raise _error(self._previous, f"statements nest more than {MAX_NESTING} deep")
        statements = []
        self._depth += 1
        while self._at_verb():
            statements.append(self._statement())
        self._depth -= 1
        return statements

    def _arm(self, label: str, first: Token) -> Arm:
        return Arm(label, first, self._previous, self._block())

    def _statement(self) -> Statement:
        cursor, head = self._cursor, self._head()
        if head[0].upper == "IF" and head[-1].upper == "THEN":
            head.pop()
        statement = read_statement(head, self._scope, self._files)
        match statement:
            case IfStatement():
                statement.arms.append(self._arm("true", head[0]))
                if cursor.accept("ELSE"):
                    statement.arms.append(self._arm("false", self._previous))
            case EvaluateStatement() | SearchStatement():
                self._when_arms(statement)
            case PerformStatement(procedures=[]):
                statement.arms.append(self._arm("loop", head[0]))
            case PerformStatement():
                return statement
            case _:
                self._phrase_arms(statement)
        if cursor.accept(f"END-{statement.verb}"):
            statement.terminator = self._previous
        statement.last = self._previous
        return statement

    def _when_arms(self, statement: Statement) -> None:
        cursor, arms, is_search = self._cursor, statement.arms, isinstance(statement, SearchStatement)
        if is_search and self._phrase()[0] == "AT END":
            arms.append(self._phrase_arm())
        while cursor.peek().upper == "WHEN" and not (is_search and cursor.peek(1).upper == "OTHER"):
            first, whens = cursor.peek(), [self._when(statement)]
            while not is_search and cursor.peek().upper == "WHEN" and whens[-1].tokens[0].upper != "OTHER":
                whens.append(self._when(statement))
            arms.append(Arm("WHEN", first, self._previous, self._block(), whens))
            # A SEARCH ALL takes one WHEN, and nothing follows WHEN OTHER. A further one is the outer statement's.
            if arms[-1].is_other or (isinstance(statement, SearchStatement) and statement.is_binary):
                break
        if not arms or not arms[-1].whens:
            raise _error(statement.first, f"{statement.verb} has no WHEN")

    def _when(self, statement: Statement) -> WrittenTest:
        when, *choice = self._head()
        if not choice:
            raise _error(when, "WHEN has no condition")
        if isinstance(statement, SearchStatement):
            return WrittenTest(choice, read_condition(choice, self._scope))
        return WrittenTest(choice, read_when(statement.head[1:], choice, self._scope))

    def _phrase_arm(self) -> Arm:
        first = self._cursor.peek()
        label, size = self._phrase()
        self._cursor.index += size
        return self._arm(label, first)

    def _phrase_arms(self, statement: Statement) -> None:
        allowed, arms = _PHRASES_OF.get(statement.verb, ()), statement.arms
        while len(arms) < 2 and (label := self._phrase()[0]).removeprefix("NOT ") in allowed:
            if arms and arms[0].is_success == label.startswith("NOT "):
                return
            if arms and statement.verb != "CALL" and arms[0].opposite != label:
                return
            arms.append(self._phrase_arm())


def _paragraph_names(tokens: list[Token]) -> set[str]:
    """The words that stand alone between periods, less the verbs that can."""
    words = [token.upper for token in tokens]
    alone = {word for before, word, after in zip(words, words[1:], words[2:], strict=False) if before == after == "."}
    return alone - {"EXIT", "GOBACK", "CONTINUE", "COMMIT", "ROLLBACK", "GO", "SUPPRESS"}


def _note_literals(cursor: Cursor, scope: Scope) -> None:
    while cursor:
        # A paragraph may be named by digits alone, but taking its name for a value does no harm.
        literal = scope.take_literal(cursor)
        scope.note(literal)
        cursor.index += literal is None


def _parameters(header: Cursor, scope: Scope) -> list[Parameter]:
    header.until(("USING",))
    operands, parameters, by_value = header.until(("RETURNING",)), [], False
    while operands:
        if mode := operands.accept(*PASSING_MODES):
            by_value = mode == "VALUE"
        elif item := scope.find(operands.qualified_name()):
            parameters.append(Parameter(item, by_value))
    return parameters
