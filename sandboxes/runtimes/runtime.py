"""What has to be provided to build and run one side of a bundle."""

import inspect
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from modernize.formats.bindings import Binding, BindingKind
from modernize.formats.bundle import Bundle
from modernize.formats.descriptions import Descriptions
from modernize.formats.entries import CODE, Entries
from modernize.formats.errors import BuildError, Place, last_lines, suggest
from modernize.formats.manifest import ReferenceKeys, SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.probes import Branch, Comparison, Measured, ProbeMap
from modernize.formats.trace import Failure
from modernize.formats.values import Value
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.code import SideCode
from modernize.languages.constant_arithmetic import Constants
from modernize.languages.literals import literals_in
from modernize.languages.own_code import NOT_FOR_HINTS
from modernize.languages.registry import language_of
from modernize.languages.sizes import Size, sizes_in
from modernize.sandboxes.backend import Toolchain
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.jobs import JobResult
from modernize.sandboxes.mail.catching import smtp_ports
from modernize.sandboxes.private_files import PrivateFiles
from modernize.sandboxes.runtimes.length_limits import length_limits, recursion_limits
from modernize.sandboxes.trees import Tree, store, write_entries
from modernize.sandboxes.workshop import Workshop

if TYPE_CHECKING:
    from modernize.languages.library import Library

_NOT_FOUND = 127
TOOL_FOLDER = "/made"


def _errors_if_failed(result: JobResult) -> str | None:
    return None if result.succeeded else last_lines(result.stdout + result.stderr, 8) or str(result.outcome)


@dataclass(frozen=True)
class LoadCheck:
    """A command that tells whether a side can load its code."""

    command: list[str]
    problem: Callable[[JobResult], str | None] = _errors_if_failed
    """Gives the reason why the side does not build, or nothing."""


@dataclass(frozen=True)
class Probed:
    """A second build of a side, which does the same and also records where it went."""

    trees: Sequence[Tree]
    """In place of the runtime's own. The same jobs run on them."""
    map: ProbeMap


Metered = tuple[Sequence[str], Sequence[bytes]]
"""Operations that are measured as one, and the records that their cases left."""


class CoverageTool(ABC):
    """A language's usual coverage tool."""

    tree: Tree
    """With it beside the runtime's own trees, each job leaves the tool's record where probes would leave theirs."""

    @abstractmethod
    def measured(self, groups: Sequence[Metered], run: Callable[[list[str], bytes], JobResult]) -> list[Measured]:
        """`run` runs a command on a standard input, in the same sandbox."""


class Runtime(ABC):
    """Builds and runs one side of a bundle. Reading its source is left to its `language`."""

    kinds: ClassVar[set[BindingKind]] = {"program"}
    """The bindings that it serves itself. `command`, and `http` with `serve`, work for every runtime."""
    error_line: ClassVar[re.Pattern[str]]
    """Finds an uncaught error in standard error."""
    fatal_error: ClassVar[re.Pattern[str]]
    """Tells from an error's text that code does not load, or uses something that does not exist."""

    uncaught_report: ClassVar[re.Pattern[bytes] | None] = None
    """What it prints after an error that nothing caught, and not when the code prints one and exits."""
    is_seeded: ClassVar[bool] = False
    """Its random numbers are the same in every run, unless the run is given another seed."""
    is_watched: ClassVar[bool] = False
    """Its host takes a case's seed, and records calls to the outside and figures."""
    nests_form_names: ClassVar[bool] = False
    """It reads a form's `a[b]` as a field of `a`."""
    injects_io_errors: ClassVar[bool] = False
    """Its host can make an operation on a file fail."""
    drives_windows: ClassVar[bool] = False
    """Its host can take a `program` through a journey."""
    replies_in_one_line: ClassVar[bool] = False
    """Its host's reply to a case is a single line."""

    workshop: Workshop
    """Where its tools run. `build` sets it."""

    def __init__(self, bundle: Bundle, side: SideName, source: Entries, operations: Sequence[CheckedOperation]) -> None:
        self.bundle = bundle
        self.side = side
        self.keys = bundle.sides[side]
        self.language = language_of(self.keys.runtime)
        self.place = bundle.place / side
        self.source = source
        self.operations = operations
        self.trees: list[Tree] = []
        """All that its sandboxes hold. The tree that changes most often comes last."""
        self.servers: dict[str, int] = {}
        for binding in self.bindings():
            self.check_binding(binding)

    def bindings(self, kind: BindingKind | None = None) -> list[Binding]:
        every = (operation.bindings[self.side] for operation in self.operations)
        return [binding for binding in every if kind in (None, binding.kind)]

    @property
    def has_windows(self) -> bool:
        return any(binding.has_windows for binding in self.bindings())

    def check_binding(self, binding: Binding) -> None:
        """Refuses what this runtime cannot run, before anything is built."""
        if binding.kind == "command" or binding.keys.serve:
            return
        if binding.has_windows and not self.drives_windows:
            problem = f"a journey's `program` has to use Python's Tkinter, and this side is {self.keys.runtime}."
            raise binding.place_of("program").error(f"{problem} Bind it in an operation.")
        if binding.kind not in self.kinds:
            mend = "Add `serve`, a command that listens on $PORT." if binding.kind == "http" else "Use `program`."
            raise binding.place_of(binding.kind).error(f"{self.keys.runtime} has no such binding of its own. {mend}")
        if binding.keys.program and not self.keys.build:
            self.require_file(binding.keys.program, binding.place_of("program"))

    def takes_io_errors(self, operation: CheckedOperation) -> bool:
        """A process that the manifest starts runs in no host."""
        binding = operation.bindings[self.side]
        return self.injects_io_errors and binding.kind != "command" and not binding.keys.serve

    def require_file(self, path: str, place: Place) -> None:
        if path not in self.source:
            files = [name for name, entry in self.source.items() if entry.content]
            raise place.error(f"there is no {path} in {self.bundle.roots[self.side]}. {suggest(path, files)}")

    @abstractmethod
    def toolchain(self) -> Toolchain: ...

    @abstractmethod
    def version_command(self) -> list[str]:
        """A command whose first line of output names the compiler or interpreter."""

    def environment(self) -> dict[str, str]:
        """For builds and cases alike."""
        return {}

    @cached_property
    def smtp_ports(self) -> list[int]:
        """Those on which a connection to any host is taken for mail. Empty for a side with no way to send any."""
        commands = [f"{each.keys.command} {each.keys.serve} {each.keys.env}".encode() for each in self.bindings()]
        return smtp_ports([*commands, *(entry.content for entry in self.source.values())])

    def may_reach_outside(self) -> bool:
        """Whether its host has to watch. Where it need not, a case pays nothing for that."""
        return False

    def may_draw(self) -> bool:
        """Whether a search should vary the case's seed."""
        return False

    def dependencies(self, workshop: Workshop) -> list[Tree]:
        return []

    def build(self, workshop: Workshop) -> None:
        self.workshop = workshop
        self.trees = self.dependencies(workshop)
        if self.keys.build:
            task = f"The {self.side} side's `build`"
            script = self.with_commands(self.keys.build)
            self.code = workshop.make(task, script, self.source, CODE, trees=self.trees, environment=self.environment())
            for binding in self.bindings("program"):
                if binding.keys.program not in self.code.names:
                    raise BuildError(f"{task} did not make {binding.keys.program}.")
        self.trees.append(self.code)

    def preloads(self) -> list[str]:
        """The libraries of the support tree that its jobs need beside the clock."""
        return []

    def command_folders(self) -> list[str]:
        """Where its dependencies keep their commands."""
        return []

    def with_commands(self, script: str) -> str:
        """A shell script that also finds those commands."""
        folders = self.command_folders()
        return f'PATH="{":".join(folders)}:$PATH"\n{script}' if folders else script

    @cached_property
    def code(self) -> Tree:
        """The root after its build."""
        return store(self.source, CODE)

    def built_source(self) -> Entries:
        return self._built if self.keys.build else self.source

    @cached_property
    def _built(self) -> Entries:
        return self.code.entries()

    def copied_to_each_case(self) -> Mapping[str, str | None]:
        """Paths of the working folder to which its root leads, each with the file that it copies. None for a folder."""
        return {}

    def run_tool(self, task: str, script: str, files: Entries, *, with_dependencies: bool = False) -> Entries:
        """As the `Tools` of its language."""
        trees = self.dependencies(self.workshop) if with_dependencies else []
        made = self.workshop.make(task, script, files, TOOL_FOLDER, trees=trees, environment=self.environment())
        return made.entries()

    def side_code(self) -> SideCode:
        return SideCode(self.side, self.keys, self.operations, self.source, self.built_source(), self)

    @cached_property
    def parsed(self) -> Any:
        """What its language has read of it. `build` comes first, if there is one or the language `needs_tools`."""
        return self.language.parse(self.side_code())

    def checks(self) -> list[LoadCheck]:
        """What to ask in a sandbox before the run, to learn whether the operations' code can be loaded."""
        return []

    def reason_not_to_share(self, operations: Sequence[CheckedOperation]) -> str | None:
        """Why their steps cannot run in one process, if they cannot."""
        return None

    def probed(self) -> Probed:
        """Called after `build`. Raises BuildError if the side cannot take probes, and the run goes on without."""
        raise BuildError(f"there are no probes for {self.keys.runtime}")

    def instrumented(self, mount: str, *sources: str) -> tuple[Tree, ProbeMap]:
        """The language's `instrument`, kept in the cache so that a later run parses nothing.

        `sources` stand for all of the side's files that it reads.
        """
        own = (each.keys.model_dump_json(warnings=False) for each in self.bindings())
        stubs = [(each.name, list(each.keys.stubs)) for each in self.operations]
        # A new release makes new probes.
        package = Path(inspect.getfile(type(self.language))).parent
        release = map(Path.read_bytes, sorted([*package.rglob("*.py"), *package.parent.glob("*.py")]))
        key = digest(self.keys.model_dump_json(warnings=False), repr(stubs), *own, *sources, *release)

        def fill(folder: Path) -> None:
            made = self.language.instrument(self.parsed)
            (folder / "map.json").write_text(json.dumps(made.map, default=vars))
            (folder / "files").mkdir()
            (folder / "files").chmod(0o755)
            write_entries(made.files, folder / "files")

        folder = cached_folder("probes", key, fill)
        return Tree(key, folder / "files", mount), _read_map(json.loads((folder / "map.json").read_text()))

    def meter(self) -> CoverageTool | None:
        """Called after `build`. None where the report gives the probes' own figures."""
        return None

    def library(self, operation: str, port: "Runtime | None") -> "Library":
        """For a runtime that has the binding `library`. Raises BuildError."""
        raise BuildError(f"{self.keys.runtime} has no libraries")

    def descriptions(self) -> Descriptions | None:
        """What can stand in for the source where only its `layouts` are needed."""
        return None

    def layouts(self, operation: CheckedOperation) -> Layouts:
        return Layouts()

    def references(self, operation: CheckedOperation) -> list[ReferenceKeys]:
        """Those between the operation's inputs that the source shows."""
        return []

    def literals(self, operation: CheckedOperation) -> list[Value]:
        """The constants in the source, as hints for the search."""
        return self._literals

    @cached_property
    def _literals(self) -> list[Value]:
        return literals_in(self._own_texts())

    def line_reader(self, operations: Sequence[CheckedOperation]) -> Callable[[str], Value] | None:
        """Gives the fields of a line of fixed columns, or None, where the source describes such lines."""
        return None

    def sizes(self, operation: CheckedOperation) -> list[Size]:
        """The lengths at which the code, or this runtime, may treat a list or a text differently."""
        return [*self._sizes, *length_limits(self.keys, operation.bindings[self.side])]

    @cached_property
    def _sizes(self) -> list[Size]:
        texts = self._own_texts()
        return [*sizes_in(texts), *recursion_limits(self.keys, texts)]

    def counter_limits(self, operation: CheckedOperation) -> set[int]:
        """The numbers, beside the literals, at which a counter may wrap or stop."""
        return self._computed_constants

    @cached_property
    def _computed_constants(self) -> set[int]:
        return Constants(self._own_texts()).computed()

    def _own_texts(self) -> list[str]:
        suffixes = self.language.suffixes
        own = (name for name in self.source if name.endswith(suffixes) and not NOT_FOR_HINTS.search(name))
        # A hint ends up in cases, and cases in reports, so none is taken from where passwords are kept.
        private = PrivateFiles(self.bundle.roots[self.side])
        return [self.source[name].content.decode(errors="replace") for name in own if name not in private]

    def flags(self) -> list[str]:
        return []

    def notes(self) -> list[str]:
        """What every report must say of this runtime."""
        return []

    def mend_for_lack(self, complaint: str) -> str:
        """How to get a part of the runtime, if the text says that code wanted one that this install lacks."""
        return ""

    def own_errors(self, stderr: str) -> str:
        """Standard error, less what the runtime says because of our settings."""
        return stderr

    def is_fatal(self, message: str) -> bool:
        return bool(self.fatal_error.search(message))

    def failure_of(self, result: JobResult) -> Failure | None:
        """The uncaught error that ended a process, if one did."""
        errors = result.stderr[-8192:].decode(errors="replace")
        if found := self.error_line.findall(errors):
            return Failure(found[-1].strip()[:500], self.is_fatal(found[-1]))
        if result.status == _NOT_FOUND and errors:
            return Failure(last_lines(errors, 3), is_fatal=True)
        return None


def _read_map(stored: dict[str, Any]) -> ProbeMap:
    branches = [
        Branch(**{**each, "body": each["body"] and tuple(each["body"]), "comparisons": tuple(each["comparisons"])})
        for each in stored["branches"]
    ]
    comparisons = [Comparison(**each) for each in stored["comparisons"]]
    return ProbeMap(branches, comparisons, stored["reachable"], stored["left_out"])
