"""GnuCOBOL."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from modernize.formats.errors import suggest
from modernize.formats.operations import CheckedOperation
from modernize.formats.user_files import inside
from modernize.formats.values import Value
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.generated import ABEND, abend_source, driver_program, stub_source, symbol_of
from modernize.languages.cobol.indexed import transfer_program
from modernize.languages.cobol.syntax.files import File
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.cobol.syntax.procedure_division import Entry as EntryPoint
from modernize.languages.cobol.syntax.procedure_division import Parameter
from modernize.languages.cobol.syntax.programs import Program
from modernize.sandboxes.backend import RUNNERS, Toolchain
from modernize.sandboxes.bindings.cobol import CobolCall, CobolProgram, Linkage
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.layouts import Layouts
from modernize.sandboxes.errors import BuildError, SandboxError
from modernize.sandboxes.jobs import LINK_MODE, Entry, JobResult
from modernize.sandboxes.runtimes.cobol_compilers import gnucobol
from modernize.sandboxes.runtimes.cobol_copybooks import reader_of, records_named_by
from modernize.sandboxes.runtimes.cobol_probes import ProbedBuild
from modernize.sandboxes.runtimes.cobol_sources import PROGRAM_SUFFIXES, SOURCE_FOLDER, Source, Sources
from modernize.sandboxes.runtimes.runtime import Check, Probed, Runtime
from modernize.sandboxes.trees import CODE, read_folder
from modernize.sandboxes.workshop import Workshop

_MODULES = "/cobol"
_HOST = "/cobol-host/host"
_ROUTINE_OF_LIBCOB = re.compile(r"CBL_|C\$|SYSTEM$|EXTFH$|[^ -~]$", re.IGNORECASE)


@dataclass
class _Plan:
    """What one operation runs."""

    name: str
    using: list[Parameter]
    sources: list[Source]
    """The entry's first."""


class CobolRuntime(Runtime):
    language = "cobol"
    suffixes = PROGRAM_SUFFIXES
    kinds = {"program", "call"}
    error_line = re.compile(r"^libcob: (?:.*?: )?error: (.*)", re.MULTILINE)
    fatal_error = re.compile(r"(module|entry point|function) '.*' not found")

    def toolchain(self) -> Toolchain:
        return gnucobol(self.keys.version)

    def version_command(self) -> list[str]:
        return ["cobc", "--version"]

    def environment(self) -> dict[str, str]:
        # conda-forge's build remembers the compiler of the machine that made it.
        return {"COB_CC": "gcc", "COB_LIBRARY_PATH": f"{_MODULES}/names:{CODE}"}

    def flags(self) -> list[str]:
        found = (option for plan in self._plans.values() for source in plan.sources for option in source.options)
        return [*self.keys.flags, *dict.fromkeys(found)]

    def notes(self) -> list[str]:
        return ["This is GnuCOBOL's behaviour. A mainframe's may differ, in arithmetic, collation and invalid data."]

    def build(self, workshop: Workshop) -> None:
        super().build(workshop)
        files, folders = dict(self.built_source()), []
        for number, folder in enumerate(self.keys.copybooks):
            folders.append(self._copybook_folder(folder, number, files))
        named = {str(binding.keys.program) for binding in self.bindings("program")}
        self._sources = Sources(files, named, folders, self.keys.flags)
        self._sources.examine(workshop, f"Reading the {self.side} side's COBOL", self.environment())
        self._plans = {
            operation.name: self._plan(operation)
            for operation in self.operations
            if operation.bindings[self.side].kind in self.kinds
        }
        self._copybook_readers = self._read_copybooks(workshop, files, folders) if self.side == "legacy" else []
        host = {name: Entry((RUNNERS / "cobol" / name).read_bytes()) for name in ("host.c", "reuse.c", "reuse.h")}
        # Restoring its memory would undo each lazy binding, and do so while the C library is half restored.
        command = "cobc -x -Q -Wl,-z,now host.c reuse.c -ldl"
        task = "Compiling the COBOL host"
        try:
            self.trees.insert(0, workshop.make(task, command, host, "/cobol-host", environment=self.environment()))
        except BuildError as problem:
            raise SandboxError(f"{problem}\nThis runtime needs GnuCOBOL 3 with its headers, and gcc.") from None
        try:
            self._compile(workshop)
        except LayoutError as problem:
            raise BuildError(str(problem)) from None

    def _copybook_folder(self, folder: str, number: int, files: dict[str, Entry]) -> str:
        """Its path among the files, to which it is added if it lies outside the root."""
        folder = posixpath.normpath(folder.replace("\\", "/"))
        if folder == "." or folder in files:
            return folder
        from_root = posixpath.normpath(posixpath.join(self.keys.root or self.side, folder))
        relative = from_root if (self.bundle.folder / from_root).is_dir() else folder
        path = inside(self.bundle.folder, relative, self.place / "copybooks" / number, is_folder=True)
        name = f".copybooks-{number}"
        outside = read_folder(path, within=self.bundle.folder, without=self.bundle.private_paths(self.side))
        files |= {f"{name}/{inner}": entry for inner, entry in outside.items()}
        return name

    def _read_copybooks(self, workshop: Workshop, files: dict[str, Entry], folders: list[str]) -> list[Source]:
        """Has cobc read the copybooks of the records that the manifest names and no program has."""
        sources = self._sources
        copybooks = {
            path: None
            for record in records_named_by(self.operations)
            if not any(source.has_record(record) for source in sources.by_path.values())
            for path in sources.copybooks_that_define(record)[:1]
        }
        if not copybooks:
            return []
        readers = {
            posixpath.join(posixpath.dirname(path), f".reader-{number}"): Entry(
                reader_of(posixpath.basename(path), number)
            )
            for number, path in enumerate(copybooks)
        }
        others = {name: entry for name, entry in files.items() if name not in sources.by_path}
        read = Sources(others | readers, readers, folders, self.keys.flags)
        read.examine(workshop, "Reading the copybooks", self.environment())
        for name, path in zip(readers, copybooks, strict=True):
            if problem := read.by_path[name].problem:
                raise BuildError(problem.replace(name, path))
        return list(read.by_path.values())

    def _plan(self, operation: CheckedOperation) -> _Plan:
        binding = operation.bindings[self.side]
        wanted = str(binding.keys.call or "").strip()
        if binding.keys.program:
            source = self._sources.by_path[binding.keys.program]
        else:
            names = self._sources.by_name
            wanted = (
                wanted if wanted in names else next((name for name in names if name.upper() == wanted.upper()), wanted)
            )
            if wanted not in names:
                raise binding.place_of("call").error(
                    f"no program has the PROGRAM-ID `{wanted}`. {suggest(wanted, names)}"
                )
            source = names[wanted]
        sources = self._sources.reached_from(source, operation.keys.stubs)
        programs = [program for program in source.programs if not program.is_function and not program.nested]
        entries: list[Program | EntryPoint] = [*programs, *(entry for each in programs for entry in each.entries)]
        for entry in entries:
            if wanted in ("", entry.name):
                return _Plan(entry.name, entry.using, sources)
        raise binding.place_of(binding.kind).error(
            f"{source.path} has no such program that can be called from outside."
        )

    def _keyed_files(self, operation: CheckedOperation) -> dict[str, File]:
        """Those that the operation's programs open, by the name of their transfer program."""
        files = [file for file in self.layouts(operation).files() if file.organization in ("indexed", "relative")]
        number = [each.name for each in self.operations].index(operation.name)
        return {f"MZ-TRANSFER-{number}-{index}": file for index, file in enumerate(files)}

    def _generated(self) -> Iterator[tuple[str, str, list[str]]]:
        """The path, the source and the flags of each module that we add."""
        if ABEND not in self._sources.by_name:
            yield f"names/{ABEND}.c", abend_source(), []
        storage_flags = [flag for flag in self.keys.flags if flag.startswith("-fbinary")]
        for number, (name, plan) in enumerate(self._plans.items()):
            operation = self.bundle.operations[name]
            for stub in operation.stubs:
                yield f"stubs/{number}/{symbol_of(stub.program)}.c", stub_source(stub.program), []
            if operation.bindings[self.side].kind == "call":
                yield (
                    f"names/MZ-DRIVER-{number}.cbl",
                    driver_program(f"MZ-DRIVER-{number}", plan.name, plan.using),
                    storage_flags,
                )
        for operation in self.operations:
            for program, file in self._keyed_files(operation).items():
                yield f"names/{program}.cbl", transfer_program(file, program, Dialect()), []

    def _compile(self, workshop: Workshop) -> None:
        sources = self._sources
        needed = dict.fromkeys(source for plan in self._plans.values() for source in plan.sources)
        is_open_ended = len(self._plans) < len(self.operations) and not self.keys.build
        if is_open_ended or any(call.target is None for source in needed for call in source.calls):
            needed |= dict.fromkeys(source for source in sources.by_path.values() if not source.problem)
        files = sources.staged()
        commands = [sources.command(source, source.options, "-m", "-o", f"../{source.number}.so") for source in needed]
        for name, source in sources.by_name.items():
            if source in needed and "/" not in name:
                files[f"names/{name}.so"] = Entry(f"../{source.number}.so".encode(), LINK_MODE)
        for path, text, flags in self._generated():
            files[path] = Entry(text.encode("latin-1"))
            commands.append(
                shlex.join(["cobc", "-m", "-free", *flags, "-o", f"../{path.rpartition('.')[0]}.so", f"../{path}"])
            )
        files["compile.sh"] = Entry(
            "\n".join([f"cd {SOURCE_FOLDER}", *commands, f"cd .. && rm -r {SOURCE_FOLDER}"]).encode()
        )
        task = f"Compiling the {self.side} side"
        self.trees.append(workshop.make(task, ". ./compile.sh", files, _MODULES, environment=self.environment()))

    def checks(self) -> list[Check]:
        checks = []
        for name, plan in self._plans.items():
            places: dict[str, str] = {}
            known = {
                *self.bundle.operations[name].keys.stubs,
                *(each for source in plan.sources for each in source.names),
            }
            for call in (call for source in plan.sources for call in source.calls if not call.has_on_exception):
                target = self._sources.target_of(call)
                if target and target not in known and not _ROUTINE_OF_LIBCOB.match(target):
                    places.setdefault(target, f"{call.file.removeprefix('./')}:{call.line}")
            if places:
                checks.append(Check([_HOST, "--missing", *places], partial(_missing_programs, name, places)))
        keyed = (file for operation in self.operations for file in self._keyed_files(operation).values())
        if any(file.organization == "indexed" for file in keyed):
            checks.append(Check(["cobc", "--info"], _require_indexed_files))
        return checks

    def probed(self, workshop: Workshop) -> Probed:
        reached = {name: plan.sources for name, plan in self._plans.items()}
        return ProbedBuild(self, self._sources, reached).make(workshop)

    def sources(self, operation: CheckedOperation) -> list[Source]:
        """The entry's source, then those that it can call."""
        return self._plans[operation.name].sources

    def own_path(self, file: str) -> str:
        """The path from the root of a file that the preprocessor names."""
        return self._sources.own_path(file)

    def layouts(self, operation: CheckedOperation) -> Layouts:
        everything = self._sources.by_path.values()
        sources = self._plans[operation.name].sources if operation.name in self._plans else everything
        programs = [program for source in sources for program in source.programs]
        others = [*everything, *self._copybook_readers]
        return Layouts(self._sources.dialect, programs, lambda: (each for source in others for each in source.programs))

    def literals(self, operation: CheckedOperation) -> list[Value]:
        return [literal for program in self.layouts(operation).programs for literal in program.literals]

    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        plan, number = self._plans[operation.name], list(self._plans).index(operation.name)
        is_call = operation.bindings[self.side].kind == "call"
        modules = [f"{_MODULES}/stubs/{number}/{symbol_of(stub.program)}.so" for stub in operation.stubs]
        modules += [f"{_MODULES}/{source.number}.so" for source in plan.sources]
        entry = [modules[len(operation.stubs)], symbol_of(plan.name)]
        if is_call:
            entry = [f"{_MODULES}/names/MZ-DRIVER-{number}.so", symbol_of(f"MZ-DRIVER-{number}")]
        linkage = Linkage([_HOST, *entry, *modules], plan.using, self.layouts(operation), self._keyed_files(operation))
        return (CobolCall if is_call else CobolProgram)(self, operation, files, linkage)

    def command_driver(self, operation: CheckedOperation, files: FilePlan, command: list[str]) -> Driver | None:
        keyed_files = self._keyed_files(operation)
        linkage = Linkage([_HOST, "--command", *command], [], self.layouts(operation), keyed_files)
        return CobolProgram(self, operation, files, linkage) if keyed_files else None


def _missing_programs(operation: str, places: dict[str, str], result: JobResult) -> str | None:
    missing = [name for name in result.stdout.decode(errors="replace").splitlines() if name in places]
    return "\n".join(
        f"{places[name]}: CALL '{name}' names a program that is not under the root. "
        f"Add its source, or declare [operations.{operation}.stubs.{name}]."
        for name in missing
    )


def _require_indexed_files(result: JobResult) -> None:
    if re.search(rb"(indexed file|ISAM) handler +: disabled", result.stdout):
        raise SandboxError(
            "This GnuCOBOL was built without indexed files. Remove the side's `version` and `image`: "
            "the default, 3.1.2, has them."
        )
