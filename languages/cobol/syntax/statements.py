"""The typed statements of a PROCEDURE DIVISION, and the paragraphs that hold them.

verbs.py reads their operands, procedure_division.py nests them, and flow.py fills in where they lead.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from modernize.languages.cobol.syntax.conditions import CombinedTest, Test
from modernize.languages.cobol.syntax.expressions import Expression, Identifier
from modernize.languages.cobol.syntax.files import CobolFile, Key
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Constant, Token
from modernize.languages.cobol.syntax.uses import Use, uses_in

ProcedureName: TypeAlias = tuple[str, ...]
"""The name of a paragraph or a section, and that of its section if it is given."""


class ParagraphRange(NamedTuple):
    """The paragraphs that a PERFORM runs, by their positions in the program."""

    first: int
    last: int


class WrittenTest(NamedTuple):
    """What follows an IF, a WHEN or an UNTIL."""

    tokens: list[Token]
    test: Test


@dataclass(eq=False, slots=True)
class Arm:
    """Statements that run only if their statement goes that way."""

    label: str
    """`true`, `false`, `WHEN`, `loop`, or a phrase such as `NOT AT END`."""
    first: Token
    opening: Token
    """The last token in front of its statements."""
    statements: "list[Statement]"
    whens: list[WrittenTest] = field(default_factory=list)
    """Several WHENs may share the statements."""

    @property
    def is_other(self) -> bool:
        return any(when.tokens[0].upper == "OTHER" for when in self.whens)

    @property
    def is_success(self) -> bool:
        """It is a phrase with NOT."""
        return self.label.startswith("NOT ")

    @property
    def opposite(self) -> str:
        """The label of the other phrase of its pair."""
        return self.label.removeprefix("NOT ") if self.is_success else f"NOT {self.label}"


@dataclass(eq=False, slots=True)
class Statement:
    """Any statement. One of this very class has no operands that matter, or has some that are not understood."""

    head: list[Token]
    """From the verb to the first arm. It serves to show the statement and to place probes, and not for its grammar."""
    scope: Scope
    last: Token = field(init=False)
    arms: list[Arm] = field(init=False, default_factory=list)
    terminator: Token | None = field(init=False, default=None)
    _uses: list[Use] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.last = self.head[-1]

    @property
    def first(self) -> Token:
        return self.head[0]

    @property
    def verb(self) -> str:
        return self.head[0].upper

    @property
    def uses(self) -> list[Use]:
        """Apart from those of its arms. Probes seldom need them, so they are found on demand."""
        if self._uses is None:
            self._uses = uses_in(self.verb, self.head[1:], self.scope)
        return self._uses

    def uses_of_whens(self, arm: Arm) -> list[Use]:
        return [use for when in arm.whens for use in uses_in("WHEN", when.tokens, self.scope)]

    @property
    def reads(self) -> list[Item]:
        uses = [*self.uses, *(use for arm in self.arms for use in self.uses_of_whens(arm))]
        return [use.item for use in uses if use.item and use.is_read]

    @property
    def writes(self) -> list[Item]:
        return [use.item for use in self.uses if use.item and use.is_written]

    @property
    def calls_function(self) -> bool:
        return any(token.upper == "FUNCTION" for token in self.head)

    @property
    def tests(self) -> list[Test]:
        """One for an IF, for each arm of an EVALUATE, and for each UNTIL."""
        return []

    @property
    def moves(self) -> list[tuple[Expression | None, Item]] | None:
        """What a MOVE or a SET TO TRUE stores in which items, with None for a part of one. None for all others."""
        return None


@dataclass(eq=False, slots=True)
class Sentence:
    """Statements up to a period."""

    statements: list[Statement]


@dataclass(eq=False, slots=True)
class Paragraph:
    """A paragraph, or what stands between a section's header and its first paragraph."""

    name: str
    section: str
    header: Token
    position: int
    is_section: bool = False
    is_declarative: bool = False
    serves: str = ""
    """For a section with a USE: `errors` of files, or `other` events."""
    sentences: list[Sentence] = field(default_factory=list)

    @property
    def statements(self) -> list[Statement]:
        return [statement for sentence in self.sentences for statement in sentence.statements]


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    pending = list(statements)[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        pending += [inner for arm in statement.arms for inner in arm.statements][::-1]


class Assignment(NamedTuple):
    """One value that an arithmetic statement stores."""

    target: Expression
    value: Expression
    rounding: str = ""
    """`ROUNDED`, or the name of a mode."""
    is_in_place: bool = False
    """It adds to the target, or subtracts from it."""


@dataclass(eq=False, slots=True)
class ArithmeticStatement(Statement):
    """ADD, SUBTRACT, MULTIPLY, DIVIDE or COMPUTE."""

    assignments: list[Assignment]
    remainder: Expression | None = None
    counts: bool = False
    """It adds or subtracts 1."""


@dataclass(eq=False, slots=True)
class MoveStatement(Statement):
    """MOVE, also with CORRESPONDING."""

    source: Expression
    targets: list[Expression]
    is_corresponding: bool
    keyword_at: int
    """Where TO stands in the head."""

    @property
    def moves(self) -> list[tuple[Expression | None, Item]] | None:
        if self.is_corresponding or self.calls_function:
            return None
        targets = (each for each in self.targets if isinstance(each, Identifier))
        return [(None if each.part else self.source, each.item) for each in targets if each.item]


@dataclass(eq=False, slots=True)
class SetStatement(Statement):
    """SET of indexes, numbers or level-88 names."""

    settings: list[tuple[Expression | None, Expression]]
    """Each value with its target. The value of TO FALSE is not known."""
    is_to_true: bool = False

    @property
    def moves(self) -> list[tuple[Expression | None, Item]] | None:
        pairs = [(value, each) for value, each in self.settings if isinstance(each, Identifier)]
        if not self.is_to_true or any(each.subscripts for _, each in pairs):
            return None
        return [(value, each.item) for value, each in pairs if each.item]


@dataclass(eq=False, slots=True)
class InitializeStatement(Statement):
    """INITIALIZE. Its options are such as REPLACING."""

    targets: list[Expression]
    has_options: bool


@dataclass(eq=False, slots=True)
class StringStatement(Statement):
    """STRING."""

    sources: list[Expression]
    target: Expression
    has_options: bool
    """A pointer, or a delimiter other than SIZE."""


@dataclass(eq=False, slots=True)
class UnstringStatement(Statement):
    """UNSTRING."""

    delimiters: list[Expression]
    pieces: list[Expression]


@dataclass(eq=False, slots=True)
class InspectStatement(Statement):
    """INSPECT."""

    converts: bool


@dataclass(eq=False, slots=True)
class AcceptStatement(Statement):
    """ACCEPT."""

    target: Expression
    source: str
    """The word after FROM, if there is one."""
    setting: str | None
    """The literal after FROM ENVIRONMENT."""
    options: frozenset[str]
    """The words that follow these."""


@dataclass(eq=False, slots=True)
class DisplayStatement(Statement):
    """DISPLAY."""

    operands: list[Expression]
    is_to_stdout: bool


@dataclass(eq=False, slots=True)
class FileStatement(Statement):
    """A statement on files. OPEN and CLOSE are of this very class."""

    files: list[tuple[CobolFile, str]]
    """Each with the mode in which the statement opens it, if it does."""
    options: frozenset[str]
    """Its other words, such as NEXT or LOCK, and the names of files of other programs."""


@dataclass(eq=False, slots=True)
class RecordStatement(FileStatement):
    """READ, WRITE, REWRITE, DELETE, START or RETURN."""

    record: Item | None
    """What a WRITE or a REWRITE names."""
    buffer: Expression | None
    """What follows INTO or FROM."""
    key: Key | None
    """The one that it names, or else the primary one. None if it names only a part of a key."""

    @property
    def file(self) -> CobolFile | None:
        return self.files[0][0] if self.files else None


@dataclass(eq=False, slots=True)
class SortStatement(FileStatement):
    """SORT or MERGE. It opens the files after USING for input, and those after GIVING for output."""

    procedures: list[list[ProcedureName]]
    """The ends of its INPUT PROCEDURE and of its OUTPUT PROCEDURE."""
    performed: list[ParagraphRange | None] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Argument:
    """An operand of CALL. OMITTED, ADDRESS OF, a function or a slice of varying length has no item and no literal."""

    mode: str
    """`reference`, `content` or `value`."""
    operand: Expression
    item: Item | None = None
    """With the size of what is passed, where that is one entry of a table, or a slice."""
    literal: Constant | None = None


@dataclass(eq=False, slots=True)
class CallStatement(Statement):
    """CALL."""

    callee: Expression
    target: str | None
    """The program's name. None where that is in a data item."""
    initial_target: str | None
    """The VALUE of that data item."""
    using: list[Argument]
    has_options: bool
    """Such as RETURNING."""
    has_on_exception: bool = False

    @property
    def likely_target(self) -> str:
        return self.target or self.initial_target or ""


@dataclass(eq=False, slots=True)
class IfStatement(Statement):
    """IF. Its second arm, if it has one, is the ELSE."""

    condition: WrittenTest

    @property
    def tests(self) -> list[Test]:
        return [self.condition.test]


@dataclass(eq=False, slots=True)
class EvaluateStatement(Statement):
    """EVALUATE. The test of each WHEN has the subjects in it."""

    is_of_true: bool

    @property
    def tests(self) -> list[Test]:
        return [CombinedTest("OR", [when.test for when in arm.whens]) for arm in self.arms]


@dataclass(eq=False, slots=True)
class SearchStatement(Statement):
    """SEARCH, or SEARCH ALL, which is binary."""

    table: Item | None
    is_binary: bool
    varying: str
    """The name after VARYING, if there is one."""


class LoopCounter(NamedTuple):
    """VARYING or AFTER, with its FROM and its BY."""

    counter: Expression
    first: Expression
    step: Expression


@dataclass(eq=False, slots=True)
class PerformStatement(Statement):
    """PERFORM. An inline one has its body as its one arm."""

    procedures: list[ProcedureName]
    """One, or the two around THRU. None at all where it is inline."""
    procedure_tokens: list[Token]
    repeats: bool
    tests_after: bool
    times: Expression | None
    counters: list[LoopCounter] | None
    """None where they are not understood."""
    untils: list[WrittenTest]
    performed: ParagraphRange | None = None

    @property
    def tests(self) -> list[Test]:
        return [until.test for until in self.untils]


@dataclass(eq=False, slots=True)
class GoToStatement(Statement):
    """GO TO, with a selector if it has DEPENDING ON."""

    procedures: list[ProcedureName]
    selector: Expression | None
    targets: list[int | None] = field(default_factory=list)
    """The position of each paragraph, if it was found."""


@dataclass(eq=False, slots=True)
class ExitStatement(Statement):
    """NEXT SENTENCE, or an EXIT that goes to the end of something around it."""

    extent: str
    """SENTENCE, PARAGRAPH, SECTION, PERFORM, or PERFORM CYCLE."""
    leaves: Sentence | Paragraph | PerformStatement | Arm | None = None
    """For a section that is its last paragraph, and for a cycle the loop's body."""


@dataclass(eq=False, slots=True)
class LeaveStatement(Statement):
    """STOP RUN, GOBACK, EXIT PROGRAM or EXIT FUNCTION."""

    code: Expression | None
    """What follows RETURNING."""
    has_options: bool
