"""What each language reports of the code behind one operation."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from modernize.formats.bindings import Binding
from modernize.formats.operations import CheckedOperation
from modernize.languages.symbolic.machine import LOST, RISK, Machine, Printed, Traversal
from modernize.languages.symbolic.terms import FALSE, TRUE, Term

Form: TypeAlias = Literal["guard", "otherwise", "exemption", "default", "handler", "loop", "formula", "truncation"]
"""`exemption`: an arm that skips work. `default`: one that replaces the value that it tests. `truncation`: a formula
whose target drops digits."""
Link: TypeAlias = Literal["sequence", "conditional", "error"]

LONGEST_EXCERPT = 160
"""Of source that a rule quotes, so that a rule stays one sentence."""


@dataclass(frozen=True)
class Lines:
    """A stretch of a source file."""

    file: str
    first: int
    last: int


@dataclass(eq=False)
class Guard:
    """An arm of a decision, a loop or a formula."""

    key: Hashable
    """Under which the machine notes its visits."""
    form: Form
    condition: str
    """In the source's words. For `otherwise`, what does not hold."""
    actions: list[str]
    lines: Lines
    inside: str = ""
    """The condition of the arm around it."""
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    is_later: bool = False
    """It is tested only if the arms before it were not taken."""


@dataclass(eq=False)
class Routine:
    """A paragraph, a function, or a file's own statements."""

    name: str
    lines: Lines
    guards: list[Guard] = field(default_factory=list)
    calls: "list[tuple[Routine, Link]]" = field(default_factory=list)
    uses: list[tuple[Literal["file", "table", "program"], str, str]] = field(default_factory=list)
    """What lies outside the code: its kind, its name, and how it is used."""


@dataclass(frozen=True)
class Limit:
    """What a declaration lets a field hold."""

    kind: Literal["type", "range", "values"]
    field: str
    text: str
    lines: Lines


@dataclass(frozen=True)
class Given:
    """How the manifest runs the operation."""

    operation: CheckedOperation
    inputs: dict[str, Term]
    shares_state: bool
    """It is a step of a workflow, so earlier steps may have left files and cookies."""
    most_fuel: int | None = None
    """A bound on the statements that are run, for a caller that cannot wait for all of a large program."""

    def fuel_for(self, statements: int) -> int:
        """Enough for loops and repeated calls in a small program, and in proportion to a large one."""
        fuel = 40_000 + 6 * statements
        return min(fuel, self.most_fuel or fuel)

    @property
    def binding(self) -> Binding:
        return self.operation.bindings["legacy"]


@dataclass
class SymbolicRun:
    """The result of running the operation on symbols."""

    channels: dict[str, Term] = field(default_factory=dict)
    printed: list[Term] = field(default_factory=list)
    """Pieces of the standard output or of the body. Each is null on a way that does not print it."""
    visits: Mapping[Hashable, Sequence[Traversal]] = field(default_factory=dict)
    lost: Term = TRUE
    risk: Term = FALSE
    ran_out: bool = False

    @staticmethod
    def of(machine: Machine, channels: dict[str, Term]) -> "SymbolicRun":
        if not machine.state:
            return SymbolicRun()
        printed = [machine.get(name) for name in machine.names() if isinstance(name, Printed)]
        return SymbolicRun(channels, printed, machine.visits, machine.get(LOST), machine.get(RISK), machine.fuel < 0)


@dataclass
class Analysis:
    """All that a language found out about one operation."""

    entry: Routine
    run: SymbolicRun
    limits: list[Limit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def excerpt(text: str) -> str:
    text = " ".join(text[: 4 * LONGEST_EXCERPT].split())
    return text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 3] + "..."


def unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def tables_in(sql: str) -> list[tuple[Literal["table"], str, str]]:
    """Those that a text names, if it reads like the start of an SQL statement."""
    # sqlglot takes a tenth of a second to load, and most code has no SQL.
    from modernize.languages.sql import query_in

    query = query_in(sql)
    return [("table", name, access) for name, access in query.tables] if query else []
