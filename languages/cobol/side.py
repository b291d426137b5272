"""A COBOL side with a manifest: its sources, and which of them each operation runs."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass

from modernize.formats.bindings import Binding
from modernize.formats.entries import Entry
from modernize.formats.errors import BuildError, suggest
from modernize.formats.operations import CheckedOperation, records_named_by
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.sources import CobolSource, Sources
from modernize.languages.cobol.syntax.procedure_division import EntryPoint, Parameter
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.code import SideCode

_READER = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. MZ-COPYBOOK-{number}.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       COPY
       "{name}".
"""
"""A program that only copies a copybook, and reads the same in fixed and in free format."""


@dataclass
class RunUnit:
    """What one operation runs."""

    name: str
    """Of the program or the ENTRY at which it starts."""
    using: list[Parameter]
    sources: list[CobolSource]
    """The entry's first."""


class ParsedCobol:
    """A COBOL side after cobc's preprocessor. Each source is parsed when its programs are first asked for."""

    def __init__(self, code: SideCode, sources: Sources, units: dict[str, RunUnit]) -> None:
        self.code = code
        self.sources = sources
        self.units = units
        """For each operation that is a `program` or a `call`."""
        self.copybook_readers = _copybook_readers(code, sources) if code.side == "legacy" else []
        self.refusals: defaultdict[CobolSource, list[str]] = defaultdict(list)
        """Why cobc refused each copy of a source with probes. The next copy has fewer."""

    def flags(self) -> list[str]:
        """Those of the manifest, and those that were found to make a source compile."""
        found = (option for unit in self.units.values() for source in unit.sources for option in source.options)
        return [*self.code.keys.flags, *dict.fromkeys(found)]

    def layouts(self, operation: CheckedOperation) -> Layouts:
        everything = self.sources.by_path.values()
        sources = self.units[operation.name].sources if operation.name in self.units else everything
        programs = [program for source in sources for program in source.programs]
        others = [*everything, *self.copybook_readers]
        return Layouts(self.sources.dialect, programs, lambda: (each for source in others for each in source.programs))


def parse_cobol(code: SideCode) -> ParsedCobol:
    sources = examined(code)
    units = {
        operation.name: _run_unit(sources, operation, binding)
        for operation in code.operations
        if (binding := code.bindings[operation.name]).kind in ("program", "call")
    }
    return ParsedCobol(code, sources, units)


def examined(code: SideCode) -> Sources:
    named = {binding.keys.program for binding in code.bindings.values() if binding.keys.program}
    sources = Sources(code.built, named, code.include_folders, code.keys.flags)
    sources.examine(code.tools, f"Reading the {code.side} side's COBOL")
    return sources


def _run_unit(sources: Sources, operation: CheckedOperation, binding: Binding) -> RunUnit:
    wanted, names = str(binding.keys.call or "").strip(), sources.by_name
    if binding.keys.program:
        source = sources.by_path[binding.keys.program]
    else:
        if wanted not in names:
            wanted = next((name for name in names if name.upper() == wanted.upper()), wanted)
        if wanted not in names:
            raise binding.place_of("call").error(f"no program has the PROGRAM-ID `{wanted}`. {suggest(wanted, names)}")
        source = names[wanted]
    reached = sources.reached_from(source, operation.keys.stubs)
    programs = [program for program in source.programs if not program.is_function and not program.nested]
    entries: list[Program | EntryPoint] = [*programs, *(entry for each in programs for entry in each.entries)]
    for entry in entries:
        if wanted in ("", entry.name):
            return RunUnit(entry.name, entry.using, reached)
    raise binding.place_of(binding.kind).error(f"{source.path} has no such program that can be called from outside.")


def _copybook_readers(code: SideCode, sources: Sources) -> list[CobolSource]:
    """Has cobc read the copybooks of the records that the manifest names and no program has."""
    copybooks = {
        path: None
        for record in records_named_by(code.operations)
        if not any(source.has_record(record) for source in sources.by_path.values())
        for path in sources.copybooks_that_define(record)[:1]
    }
    if not copybooks:
        return []
    readers = {}
    for number, path in enumerate(copybooks):
        folder, name = posixpath.split(path)
        readers[posixpath.join(folder, f".reader-{number}")] = Entry(_READER.format(name=name, number=number).encode())
    others = {name: entry for name, entry in code.built.items() if name not in sources.by_path}
    read = Sources(others | readers, readers, code.include_folders, code.keys.flags)
    read.examine(code.tools, "Reading the copybooks")
    for name, path in zip(readers, copybooks, strict=True):
        if problem := read.by_path[name].problem:
            raise BuildError(problem.replace(name, path))
    return list(read.by_path.values())
