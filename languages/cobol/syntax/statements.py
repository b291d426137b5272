"""Reads a PROCEDURE DIVISION into paragraphs and nested statements.

As in cobc's grammar, a phrase or a scope terminator belongs to the innermost open statement that can take it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.procedure_division import VERBS
from modernize.languages.cobol.syntax.tokens import Cursor, Kind, Token

MAX_NESTING = 200
"""Each ELSE IF of a chain is a level. Reading and inserting recurse, within Python's own limit."""

ARITHMETIC = ("ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "COMPUTE")
LOOP_WORDS = ("WITH", "TEST", "UNTIL", "VARYING", "FOREVER")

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


@dataclass(eq=False)
class Arm:
    label: str
    """`true`, `false`, `WHEN`, `loop`, or a phrase such as `NOT AT END`."""
    first: Token
    opening: Token
    """The last token in front of its statements."""
    statements: "list[Statement]"
    whens: list[list[Token]] = field(default_factory=list)
    """What follows each of the WHENs that share the statements."""

    @property
    def is_other(self) -> bool:
        return any(when[0].upper == "OTHER" for when in self.whens)


@dataclass(eq=False)
class Statement:
    head: list[Token]
    """From the verb to the first arm."""
    last: Token
    arms: list[Arm] = field(default_factory=list)
    terminator: Token | None = None

    @property
    def verb(self) -> str:
        return self.head[0].upper

    @property
    def words(self) -> list[str]:
        return [token.upper for token in self.head]

    def operands(self) -> Cursor:
        return Cursor(self.head[1:])


@dataclass(eq=False)
class Paragraph:
    """Or what stands between a section's header and its first paragraph."""

    name: str
    section: str
    header: Token
    is_section: bool = False
    use: list[str] = field(default_factory=list)
    """The words of a declarative section's USE."""
    is_declarative: bool = False
    sentences: list[list[Statement]] = field(default_factory=list)

    @property
    def statements(self) -> list[Statement]:
        return [statement for sentence in self.sentences for statement in sentence]


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    pending = list(statements)[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        pending += [inner for arm in statement.arms for inner in arm.statements][::-1]


def parse_procedure(names: Names) -> list[Paragraph]:
    return _Parser(names).paragraphs()


class _Parser:
    def __init__(self, names: Names) -> None:
        self._cursor = Cursor(names.procedure)
        self._depth = 0
        # Each dialect reserves other words, so a verb of one may be a name in another.
        self._verbs = {verb for verb in VERBS if not names.is_data(verb)} - self._paragraphs_named_as_verbs(names)

    @staticmethod
    def _paragraphs_named_as_verbs(names: Names) -> set[str]:
        words = [token.upper for token in names.procedure]
        alone = {
            word for before, word, after in zip(words, words[1:], words[2:], strict=False) if before == after == "."
        }
        return alone - {"EXIT", "GOBACK", "CONTINUE", "COMMIT", "ROLLBACK", "GO", "SUPPRESS"}

    def paragraphs(self) -> list[Paragraph]:
        cursor = self._cursor
        found = [Paragraph("", "", cursor.peek())]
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
                found.append(Paragraph("", "", token, is_declarative=is_declarative))
            elif token.upper == "USE":
                found[-1].use = [each.upper for each in cursor.sentence().tokens]
            elif self._at_verb():
                found[-1].sentences.append(self._block())
            elif token.kind in (Kind.WORD, Kind.NUMBER) and following in (".", "SECTION") and not self._at_stop():
                is_section = following == "SECTION"
                section = token.upper if is_section else found[-1].section
                found.append(Paragraph(token.upper, section, token, is_section, is_declarative=is_declarative))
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
        cursor = self._cursor
        head = self._head()
        statement = Statement(head, head[-1])
        verb, arms = statement.verb, statement.arms
        if verb == "IF":
            if head[-1].upper == "THEN":
                head.pop()
            arms.append(self._arm("true", head[0]))
            if cursor.accept("ELSE"):
                arms.append(self._arm("false", self._previous))
        elif verb in ("EVALUATE", "SEARCH"):
            if verb == "SEARCH" and self._phrase()[0] == "AT END":
                arms.append(self._phrase_arm())
            # A SEARCH ALL takes one WHEN, and nothing follows WHEN OTHER. A further one is the outer statement's.
            is_complete = False
            while cursor.peek().upper == "WHEN" and not is_complete:
                if verb == "SEARCH" and cursor.peek(1).upper == "OTHER":
                    break
                arms.append(self._when_arm(may_stack=verb == "EVALUATE"))
                is_complete = arms[-1].is_other or statement.words[:2] == ["SEARCH", "ALL"]
            if not arms or not arms[-1].whens:
                raise _error(head[0], f"{verb} has no WHEN")
        elif verb == "PERFORM":
            if not _is_inline(statement):
                return statement
            arms.append(self._arm("loop", head[0]))
        else:
            self._phrase_arms(statement)
        if cursor.accept(f"END-{verb}"):
            statement.terminator = self._previous
        statement.last = self._previous
        return statement

    def _when_arm(self, *, may_stack: bool) -> Arm:
        first = self._cursor.peek()
        whens = [self._when()]
        while may_stack and self._cursor.peek().upper == "WHEN" and whens[-1][0].upper != "OTHER":
            whens.append(self._when())
        return Arm("WHEN", first, self._previous, self._block(), whens)

    def _when(self) -> list[Token]:
        when, *choice = self._head()
        if not choice:
            raise _error(when, "WHEN has no condition")
        return choice

    def _phrase_arm(self) -> Arm:
        first = self._cursor.peek()
        label, size = self._phrase()
        self._cursor.index += size
        return self._arm(label, first)

    def _phrase_arms(self, statement: Statement) -> None:
        allowed, arms = _PHRASES_OF.get(statement.verb, ()), statement.arms
        while len(arms) < 2 and (label := self._phrase()[0]).removeprefix("NOT ") in allowed:
            if arms and arms[0].label.startswith("NOT ") == label.startswith("NOT "):
                return
            if arms and statement.verb != "CALL" and arms[0].label.removeprefix("NOT ") != label.removeprefix("NOT "):
                return
            arms.append(self._phrase_arm())


def _is_inline(perform: Statement) -> bool:
    operands = perform.operands()
    if not operands or operands.peek().upper in (*LOOP_WORDS, "FUNCTION", "LENGTH"):
        return True
    operands.qualified_name()
    while operands.peek().upper == "(":
        operands.parenthesized()
    return operands.peek().upper == "TIMES"


@dataclass(frozen=True)
class Loop:
    """The options of a PERFORM."""

    procedures: list[Token]
    """Such as `A THRU B`. Empty where it is inline."""
    tests: list[list[Token]]
    """What follows each UNTIL."""
    tests_after: bool
    repeats: bool

    @staticmethod
    def of(perform: Statement) -> "Loop":
        cursor = perform.operands()
        if not perform.arms:
            cursor.qualified_name()
            if cursor.accept("THRU", "THROUGH"):
                cursor.qualified_name()
        procedures, repeats = cursor.tokens[: cursor.index], bool(cursor)
        cursor.skip("WITH", "TEST")
        tests_after = bool(cursor.accept("AFTER"))
        tests = []
        cursor.until(("UNTIL",))
        while cursor.accept("UNTIL") and not cursor.accept("EXIT"):
            tests.append(cursor.until(("AFTER",)).tokens)
            cursor.until(("UNTIL",))
        return Loop(procedures, tests, tests_after, repeats)
