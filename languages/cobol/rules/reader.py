"""Reads a COBOL side from what its compiler's preprocessor printed."""

import posixpath
from collections.abc import Hashable
from functools import cache

from modernize.formats.errors import BuildError
from modernize.formats.operations import CheckedOperation
from modernize.languages.cobol.layouts import Layouts, path_of
from modernize.languages.cobol.record_layout import RecordLayout
from modernize.languages.cobol.rules.execution import BuildSettings, CobolExecution
from modernize.languages.cobol.rules.filing import StoredFile
from modernize.languages.cobol.rules.structure import ProgramRoutines
from modernize.languages.cobol.side import ParsedCobol
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.procedure_division import ParseError
from modernize.languages.cobol.syntax.tokens import Token
from modernize.languages.rules import NoEntry, RuleReader, traced
from modernize.languages.symbolic.analysis import Analysis, Given, Lines, SymbolicRun


class CobolReader(RuleReader):
    """Reads rules from the programs that each operation can call."""

    def __init__(self, parsed: ParsedCobol) -> None:
        super().__init__()
        self._parsed = parsed
        self._procedure = cache(Procedure)

    def analyze(self, given: Given) -> Analysis:
        notes: list[str] = []
        entry, procedures = self._procedures(given, notes)
        structures = {
            name: ProgramRoutines(each, self._path, is_entry=name == entry) for name, each in procedures.items()
        }
        for structure in structures.values():
            structure.link(structures)
        run = self._run(given, entry, procedures, notes)
        limits = [limit for structure in structures.values() for limit in structure.limits()]
        return Analysis(structures[entry].entry, run, limits, notes)

    def execute(self, given: Given) -> tuple[SymbolicRun, dict[Hashable, Lines]]:
        """It puts nothing in words, and has every statement, at the line that its probes have."""
        entry, procedures = self._procedures(given, [])
        run = self._run(given, entry, procedures, [])
        firsts: dict[Hashable, Token] = {}
        for procedure in procedures.values():
            for statement in procedure.statements():
                firsts[statement] = statement.first
                firsts |= {arm: arm.first if arm.whens else statement.first for arm in statement.arms}
        visited = ((key, firsts[key]) for key in run.visits)
        return run, {key: Lines(self._path(first.file), first.line, first.line) for key, first in visited}

    def _procedures(self, given: Given, notes: list[str]) -> tuple[str, dict[str, Procedure]]:
        """The name of the program that the operation starts in, and all that it can call."""
        if not (unit := self._parsed.units.get(given.operation.name)):
            raise NoEntry
        sources, wanted = unit.sources, _called(given)
        outermost = [program for program in sources[0].programs if not program.nested and not program.is_function]
        called = (each for each in outermost if wanted in (each.name.upper(), *(e.name.upper() for e in each.entries)))
        entry = next(called, outermost[0])
        procedures: dict[str, Procedure] = {}
        for source in sources:
            for program in source.programs:
                try:
                    procedures.setdefault(program.name, self._procedure(program))
                except ParseError as problem:
                    if program is entry:
                        raise BuildError(f"{problem}, so no rules can be read from {program.name}.") from None
                    notes.append(f"{program.name} was left out: {problem}.")
        return entry.name, procedures

    def _run(self, given: Given, entry: str, procedures: dict[str, Procedure], notes: list[str]) -> SymbolicRun:
        if _called(given) not in ("", entry.upper()):
            notes.append("it starts at an ENTRY, so its rules have no predicates.")
            return SymbolicRun()
        layouts = self._parsed.layouts(given.operation)
        build = BuildSettings(layouts.dialect, self._parsed.flags(), _stored_files(given.operation, layouts))
        return traced(lambda: CobolExecution(given, build, procedures, entry).run(), SymbolicRun(), notes)

    def _path(self, file: str) -> str:
        # A copybook that comes with the compiler lies outside the root, where a graph cannot point.
        return posixpath.basename(file) if posixpath.isabs(file) else self._parsed.sources.own_path(file)


def _called(given: Given) -> str:
    return str(given.binding.keys.call or "").strip().upper()


def _stored_files(operation: CheckedOperation, layouts: Layouts) -> dict[CobolFile, StoredFile]:
    """Those with plain records of one length, and a key of one field."""
    declared = {file.name: file for file in operation.files}
    by_path: dict[str, StoredFile] = {}
    found = {}
    for file in layouts.files():
        path, own = path_of(file), declared.get(path_of(file) or "")
        if not path or file.assign_item or not file.records or any(record.fault for record in file.records):
            continue
        keys = own.keys if own else None
        is_recoded = keys and (keys.encoding or keys.legacy.model_fields_set)
        is_plain = file.organization != "relative" and not (file.is_variable and file.organization != "line")
        if not is_plain or is_recoded or (file.key and len(file.key.fields) > 1):
            continue
        if keys and keys.organization not in (None, file.organization):
            continue
        named = layouts.record(keys.record, own.place / "record") if own and keys and keys.record else None
        layout = RecordLayout.of(named, file, layouts.dialect, with_fillers=False)
        if layout and layout.item.length == file.max_length:
            found[file] = by_path.setdefault(path, StoredFile(path, layout.item, own, file.organization == "indexed"))
    return found
