"""GnuCOBOL."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from modernize.formats.bindings import Binding, BindingKind
from modernize.formats.descriptions import Descriptions
from modernize.formats.entries import CODE, LINK_MODE, Entries, Entry
from modernize.formats.errors import BuildError
from modernize.formats.manifest import ReferenceKeys
from modernize.formats.operations import CheckedOperation
from modernize.formats.user_files import inside
from modernize.formats.values import Value
from modernize.languages.cobol.counters import counter_limits
from modernize.languages.cobol.descriptions import describe_unrun, descriptions_of
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.generated import ABEND, abend_source, driver_program, stub_source, symbol_of
from modernize.languages.cobol.indexed import transfer_program
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.line_fields import LineFields
from modernize.languages.cobol.references import inferred_references
from modernize.languages.cobol.side import ParsedCobol
from modernize.languages.cobol.sources import SOURCE_FOLDER
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.code import SideCode
from modernize.languages.sizes import Size
from modernize.sandboxes.backend import RUNNERS, Toolchain
from modernize.sandboxes.bindings.cobol import CobolCall, CobolProgram, Linkage
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import JobResult
from modernize.sandboxes.runtimes.cobol_compilers import gnucobol
from modernize.sandboxes.runtimes.cobol_probes import MODULES, probed_cobol
from modernize.sandboxes.runtimes.driven import DrivenRuntime
from modernize.sandboxes.runtimes.runtime import LoadCheck, Probed
from modernize.sandboxes.trees import read_folder
from modernize.sandboxes.workshop import Workshop

_HOST = "/cobol-host/host"
_ROUTINE_OF_LIBCOB = re.compile(r"CBL_|C\$|SYSTEM$|EXTFH$|[^ -~]$", re.IGNORECASE)


class CobolRuntime(DrivenRuntime):
    """Compiles each program to a module, which a host written in C loads and runs."""

    parsed: ParsedCobol
    injects_io_errors = True
    kinds = {"program", "call"}
    error_line = re.compile(r"^libcob: (?:.*?: )?error: (.*)", re.MULTILINE)
    fatal_error = re.compile(r"(module|entry point|function) '.*' not found")

    def toolchain(self) -> Toolchain:
        return gnucobol(self.keys.version)

    def version_command(self) -> list[str]:
        return ["cobc", "--version"]

    def environment(self) -> dict[str, str]:
        # conda-forge's build remembers the compiler of the machine that made it.
        return {"COB_CC": "gcc", "COB_LIBRARY_PATH": f"{MODULES}/names:{CODE}"}

    def flags(self) -> list[str]:
        return self.parsed.flags()

    def notes(self) -> list[str]:
        return ["This is GnuCOBOL's behaviour. A mainframe's may differ, in arithmetic, collation and invalid data."]

    def build(self, workshop: Workshop) -> None:
        super().build(workshop)
        self._units = self.parsed.units
        names = (
            "host.c",
            "reuse.c",
            "reuse.h",
            "random.c",
            "random.h",
            "io_errors.c",
            "io_errors.h",
            "pause.c",
            "pause.h",
        )
        host = {name: Entry((RUNNERS / "cobol" / name).read_bytes()) for name in names}
        # Restoring its memory would undo each lazy binding, and do so while the C library is half restored.
        command = "cobc -x -Q -Wl,-z,now host.c reuse.c io_errors.c pause.c -ldl"
        # libcob must come after this library even in a command that loads it late, or for itself alone.
        command += " && cobc -m -Q -Wl,--no-as-needed -o random.so random.c -ldl"
        task = "Compiling the COBOL host"
        try:
            self.trees.insert(0, workshop.make(task, command, host, "/cobol-host", environment=self.environment()))
        except BuildError as problem:
            raise SandboxError(f"{problem}\nThis runtime needs GnuCOBOL 3 with its headers, and gcc.") from None
        try:
            self._compile(workshop)
        except LayoutError as problem:
            raise BuildError(str(problem)) from None

    def side_code(self) -> SideCode:
        files = dict(self.built_source())
        folders = [self._copybook_folder(folder, number, files) for number, folder in enumerate(self.keys.copybooks)]
        return replace(super().side_code(), built=files, include_folders=folders)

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

    def _keyed_files(self, operation: CheckedOperation) -> dict[str, CobolFile]:
        """Those that the operation's programs open, by the name of their transfer program."""
        files = [file for file in self.layouts(operation).files() if file.organization in ("indexed", "relative")]
        number = [each.name for each in self.operations].index(operation.name)
        return {f"MZ-TRANSFER-{number}-{index}": file for index, file in enumerate(files)}

    def _generated(self) -> Iterator[tuple[str, str, list[str]]]:
        """The path, the source and the flags of each module that we add."""
        if ABEND not in self.parsed.sources.by_name:
            yield f"names/{ABEND}.c", abend_source(), []
        storage_flags = [flag for flag in self.keys.flags if flag.startswith("-fbinary")]
        for number, (name, unit) in enumerate(self._units.items()):
            operation = self.bundle.operations[name]
            for stub in operation.stubs:
                yield f"stubs/{number}/{symbol_of(stub.program)}.c", stub_source(stub.program), []
            if operation.bindings[self.side].kind == "call":
                yield (
                    f"names/MZ-DRIVER-{number}.cbl",
                    driver_program(f"MZ-DRIVER-{number}", unit.name, unit.using),
                    storage_flags,
                )
        for operation in self.operations:
            for program, file in self._keyed_files(operation).items():
                yield f"names/{program}.cbl", transfer_program(file, program, Dialect()), []

    def _compile(self, workshop: Workshop) -> None:
        sources = self.parsed.sources
        needed = dict.fromkeys(source for unit in self._units.values() for source in unit.sources)
        is_open_ended = len(self._units) < len(self.operations) and not self.keys.build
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
        self.trees.append(workshop.make(task, ". ./compile.sh", files, MODULES, environment=self.environment()))

    def checks(self) -> list[LoadCheck]:
        checks = []
        for name, unit in self._units.items():
            places: dict[str, str] = {}
            known = {
                *self.bundle.operations[name].keys.stubs,
                *(each for source in unit.sources for each in source.names),
            }
            for call in (call for source in unit.sources for call in source.calls if not call.has_on_exception):
                target = self.parsed.sources.target_of(call)
                if target and target not in known and not _ROUTINE_OF_LIBCOB.match(target):
                    places.setdefault(target, f"{call.first.file.removeprefix('./')}:{call.first.line}")
            if places:
                checks.append(LoadCheck([_HOST, "--missing", *places], partial(_missing_programs, name, places)))
        keyed = (file for operation in self.operations for file in self._keyed_files(operation).values())
        if any(file.organization == "indexed" for file in keyed):
            checks.append(LoadCheck(["cobc", "--info"], _require_indexed_files))
        return checks

    def probed(self) -> Probed:
        return probed_cobol(self, self.parsed)

    def layouts(self, operation: CheckedOperation) -> Layouts:
        return self.parsed.layouts(operation)

    def descriptions(self) -> Descriptions:
        return descriptions_of(self.parsed)

    def references(self, operation: CheckedOperation) -> list[ReferenceKeys]:
        return inferred_references(self.parsed, operation)

    def literals(self, operation: CheckedOperation) -> list[Value]:
        return [literal for program in self.layouts(operation).programs for literal in program.literals]

    def line_reader(self, operations: Sequence[CheckedOperation]) -> LineFields:
        programs = dict.fromkeys(program for each in operations for program in self.layouts(each).programs)
        return LineFields(record for program in programs for record in program.records.values())

    def sizes(self, operation: CheckedOperation) -> list[Size]:
        records = [record for program in self.layouts(operation).programs for record in program.records.values()]
        items = [item for record in records for item in record.walk()]
        tables = [Size(item.occurs.maximum) for item in items if item.occurs]
        return [*tables, *(Size(item.size, counts_items=False) for item in items if item.picture)]

    def counter_limits(self, operation: CheckedOperation) -> set[int]:
        return counter_limits(self.layouts(operation).programs)

    def _host(self, operation: CheckedOperation) -> list[str]:
        """The host's command: the module and the symbol that it calls, and then all that it loads."""
        unit, number = self._units[operation.name], list(self._units).index(operation.name)
        modules = [f"{MODULES}/stubs/{number}/{symbol_of(stub.program)}.so" for stub in operation.stubs]
        modules += [f"{MODULES}/{source.number}.so" for source in unit.sources]
        entry = [modules[len(operation.stubs)], symbol_of(unit.name)]
        if operation.bindings[self.side].kind == "call":
            entry = [f"{MODULES}/names/MZ-DRIVER-{number}.so", symbol_of(f"MZ-DRIVER-{number}")]
        return [_HOST, *entry, *modules]

    def _shared_host(self, names: Sequence[str], warmth: int) -> list[str]:
        calls = [each for each in self.operations if each.name in names and each.bindings[self.side].kind == "call"]
        hosts = [self._host(each) for each in calls]
        modules = dict.fromkeys(module for _, driver, _, *others in hosts for module in (driver, *others))
        # A stub stands in for a program only if it is loaded first.
        return [*hosts[0][:3], *sorted(modules, key=lambda module: not module.startswith(f"{MODULES}/stubs/"))]

    def reason_not_to_share(self, operations: Sequence[CheckedOperation]) -> str | None:
        stubs = [set(each.keys.stubs) for each in operations]
        if both := self.parsed.sources.by_name.keys() & (set.union(*stubs) - set.intersection(*stubs)):
            return f"{min(both)} has source here, and is a stub in only some of the operations"
        return None

    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        using = self._units[operation.name].using
        linkage = Linkage(self._host(operation), using, self.layouts(operation), self._keyed_files(operation))
        if operation.bindings[self.side].kind != "call":
            return CobolProgram(self, operation, files, linkage)
        driver = CobolCall(self, operation, files, linkage)
        driver.shared_host = cache(self._shared_host)
        return driver

    def command_driver(self, operation: CheckedOperation, files: FilePlan, command: list[str]) -> Driver | None:
        keyed_files = self._keyed_files(operation)
        linkage = Linkage([_HOST, "--command", *command], [], self.layouts(operation), keyed_files)
        return CobolProgram(self, operation, files, linkage) if keyed_files else None


class UnrunCobolRuntime(CobolRuntime):
    """For COBOL that is only read for its records. It may not compile, and no binding has to fit it."""

    def bindings(self, kind: BindingKind | None = None) -> list[Binding]:
        return []

    def built_source(self) -> Entries:
        return self.source

    def descriptions(self) -> Descriptions:
        return describe_unrun(self.side_code())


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
