"""All that the rest of the product asks of a language.

Every run loads a language's class, and few runs need all that it can do. So, to keep start-up quick, a method imports
the code that does its work.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from modernize.formats.entries import Entries
from modernize.formats.errors import BuildError
from modernize.formats.manifest import SideKeys
from modernize.formats.probes import ProbeMap
from modernize.languages.code import Root, SideCode
from modernize.languages.faults import Fault
from modernize.languages.request_reads import RequestRead

if TYPE_CHECKING:
    from modernize.languages.interfaces.interfaces import Interfaces
    from modernize.languages.interfaces.pieces import Piece, Upgrade
    from modernize.languages.rules import RuleReader
    from modernize.languages.statements import Listing

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Instrumented:
    """The files that give a side its probes, and what each probe stands for."""

    files: Entries
    map: ProbeMap


class Heading(NamedTuple):
    """Where a class, a function or a method starts."""

    line: int
    name: str
    rank: int
    """0 for a class, 1 for a function and 2 for what is inside either. A long file is cut at the lowest first."""


class Language(Generic[Parsed]):
    """What is known of a programming language, and the ways in which its source is read.

    It holds no state. What it has read of one side is that side's `Parsed` form, which no one else looks into but
    the language's `Runtime`. Each default is that of a language whose programs can only be run.
    """

    name: ClassVar[str] = ""
    suffixes: ClassVar[tuple[str, ...]] = ()
    """Of its source files."""

    has_rules: ClassVar[bool] = False
    """Whether it gives `rules`."""
    has_faults: ClassVar[bool] = False
    """Whether it gives `faults`."""
    needs_tools: ClassVar[bool] = False
    """Whether its source is read by its own compiler or interpreter, which takes a sandbox."""
    has_records: ClassVar[bool] = False
    """Its data lies in declared fields of fixed width, so text is padded and a result always has the same fields."""
    has_copybooks: ClassVar[bool] = False
    """Other files are copied into its source before it is read, and those may be private."""
    compares_loosely: ClassVar[bool] = False
    """Its `==` takes a text of digits for a number."""
    is_ported_to_itself: ClassVar[bool] = True
    """Whether a port is usually in a later version of the same language."""
    runs_in_browsers: ClassVar[bool] = False
    """Its files beside another language's are usually scripts for pages, and no part of the side's logic."""
    has_c_comments: ClassVar[bool] = False
    """They are `//` and `/* */`, and its indentation means nothing."""
    uncaught_exit: ClassVar[int | None] = None
    """The exit code after an error that nothing caught, if there is one such code."""

    # With a manifest.

    def parse(self, code: SideCode) -> Parsed:
        """Called once for a side, and only if something asks for what follows. Raises BuildError or BundleError."""
        raise BuildError(f"the source of {code.keys.runtime} is not read")

    def instrument(self, parsed: Parsed) -> Instrumented:
        """Raises BuildError if the side cannot take probes."""
        raise BuildError(f"there are no probes for {self.name}")

    def rules(self, parsed: Parsed) -> "RuleReader":
        raise BuildError(f"rules are not read from {self.name}")

    def faults(self, parsed: Parsed) -> list[Fault]:
        """Small faults for an audit, in the code that the operations can reach."""
        return []

    def headings(self, parsed: Parsed) -> dict[str, list[Heading]]:
        """By file, for the agents. They go by the look of its lines in a file that is not named."""
        return {}

    def may_keep_state(self, source: Entries) -> bool:
        """False only if no call of this code can leave anything in memory for a later one."""
        return True

    def request_reads(self, source: bytes, keys: SideKeys) -> Iterable[RequestRead]:
        """Where one file reads a part of an HTTP request by its name."""
        return ()

    # With none.

    def recognizes(self, text: str) -> bool:
        """Whether a file with no suffix is in this language."""
        return False

    def sets_return_code(self, source: bytes) -> bool:
        """Whether a subprogram in this file may hand its caller a code besides its result."""
        return False

    def changing_variables(self, text: str) -> dict[str, set[str]]:
        """By function of one file: the variables outside it that it uses, and that some function there changes."""
        return {}

    def precedence(self, side: str, entries: Entries) -> int:
        """Of the languages in a folder, the highest is its main one. Between equals, the larger source wins."""
        return 0

    def interfaces(self, root: Root) -> "Interfaces":
        """The runtime that the code is for, and the ways in which it can be run."""
        raise BuildError(f"no manifest can be guessed for {self.name}")

    def doubt(self, root: Root) -> str:
        """Why the runtime that `interfaces` gave the old code may not be the one that it ran on."""
        return ""

    def pieces(self, root: Root, *, ported_from: str = "") -> "list[Piece]":
        """The parts of the code that a port can lack or change. For a port, `ported_from` is the legacy runtime."""
        from modernize.languages.interfaces.pieces import whole_files

        return whole_files(root)

    def listing(self, root: Root, file: str) -> "Listing | None":
        """The statements of one of its files. None if that cannot be parsed."""
        from modernize.languages.statements import listing_by_lines

        return listing_by_lines(root.text(file), has_c_comments=self.has_c_comments)

    def runtime(self, root: Root) -> str:
        """The one that `interfaces` gives the code, if the language has several."""
        return ""

    def needs_an_old_runtime(self, root: Root) -> bool:
        """Whether there is a sign that today's runtimes cannot run the code."""
        return False

    def outdated(self, piece: "Piece", counterparts: "list[Piece]", upgrade: "Upgrade") -> set[str]:
        """What in a legacy piece does something else on the port's runtime, although the port has kept its text."""
        return set()


UNKNOWN: Language[Any] = Language()
"""That of a side with no code, or with `runtime = "none"`."""
