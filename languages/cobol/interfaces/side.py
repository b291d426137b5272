"""Pairs a legacy side's COBOL programs with the port's scripts, functions and routes."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from modernize.formats.entries import Entries
from modernize.formats.errors import BuildError
from modernize.languages.cobol.interfaces.calls import Subprogram, add_stubs
from modernize.languages.cobol.interfaces.facts import ItemFacts
from modernize.languages.cobol.interfaces.fields import Fields
from modernize.languages.cobol.interfaces.programs import (
    add_files,
    add_program_inputs,
    add_references,
    locate_files_of_port,
    takes_a_parm,
)
from modernize.languages.cobol.sources import CobolSource, Sources
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.cobol.syntax.procedure_division import ParseError
from modernize.languages.code import Root
from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.interfaces import Interfaces, Script, SideFunction, SideRoute
from modernize.languages.interfaces.names import best_pairs, dotted_paths, likeness, snake
from modernize.languages.interfaces.scripts import paired_scripts

_OTHER_DIALECTS = ("-std=ibm", "-std=mf")


class CobolSide:
    """The programs of a COBOL side that has no manifest."""

    def __init__(self, root: Root) -> None:
        """Raises BuildError if no program compiles."""
        self._sources, self._need_the_dialect = _examined(root)
        self.interfaces = Interfaces({"runtime": "gnucobol"}, root.source, own_operations=self.operations)
        if self._sources.flags:
            self.interfaces.keys["flags"] = self._sources.flags
        self._procedure = cache(Procedure)
        self._reached: dict[CobolSource, list[CobolSource]] = {}
        problems = {}
        for source in self._sources.by_path.values():
            try:
                self._reached[source] = self._sources.reached_from(source, ())
            except BuildError as problem:
                problems[source.path] = str(problem)
        if problems and not self._reached:
            raise BuildError(f"The {root.side} side does not build: {next(iter(problems.values()))}")
        for path, reason in problems.items():
            if "precompiler" in reason:
                self.interfaces.obstacles[path] = "its EXEC statements cannot run"
            else:
                self.interfaces.obstacles[path] = f"it does not build ({' '.join(reason.split())})"
        self._called = {
            other
            for source, others in self._reached.items()
            for other in others
            if source not in self._reached.get(other, [])
        }
        entries = [source for source in self._reached if source.programs and not source.programs[0].is_function]
        self._subprograms = [each for each in entries if each.programs[0].using and not takes_a_parm(each.programs[0])]
        self._mains = {
            each.path: each for each in entries if each not in self._subprograms and each not in self._called
        }
        self.interfaces.scripts = [Script(path) for path in self._mains]

    def operations(self, draft: Draft, port: Interfaces | None) -> Iterator[DraftOperation]:
        scripts = paired_scripts(self.interfaces.scripts, port, draft)
        for own, script in scripts:
            yield from self._described(self._mains[own.file], port, script, draft)
        # What a paired program calls is tested through it.
        covered = {each for own, _ in scripts for each in self._reached[self._mains[own.file]]}
        left = [each for each in self._subprograms if each not in covered]
        outermost = [each for each in left if not any(each in self._reached[other][1:] for other in left)]
        partners = self._partners(outermost, port) if port else dict.fromkeys(outermost)
        for source, partner in partners.items():
            yield from self._described(source, port, partner, draft)
        for source in outermost:
            if source not in partners:
                draft.obstacles[source.path] = "no function or route of the port fits it"
        self._settle_dialect(draft, {*covered, *(each for source in partners for each in self._reached[source])})

    def _settle_dialect(self, draft: Draft, running: set[CobolSource]) -> None:
        """Another dialect changes arithmetic too, so a program that does not run must not pick it."""
        if flags := self._sources.flags:
            if any(source.path in self._need_the_dialect for source in running):
                draft.guess(f"It compiles only with {flags[0]}, which also changes storage.", "legacy")
            else:
                del draft.tables["legacy"]["flags"]

    def _fields(self, source: CobolSource, port: Interfaces | None) -> Fields:
        procedures = [self._procedure(program) for each in self._reached[source] for program in each.programs]
        return Fields(ItemFacts(procedures), port.text if port else "")

    def _partners(
        self, sources: list[CobolSource], port: Interfaces
    ) -> dict[CobolSource, SideFunction | SideRoute | None]:
        inner = {reference for function in port.functions for reference in function.calls}
        candidates: list[SideFunction | SideRoute] = [
            *(port.routes or (each for each in port.functions if not each.is_private))
        ]
        subprograms = {}
        for source in sources:
            try:
                subprograms[source] = Subprogram(self._fields(source, port))
            except (ParseError, LayoutError):
                continue

        def score(source: CobolSource, candidate: SideFunction | SideRoute) -> float:
            place = candidate.path if isinstance(candidate, SideRoute) else PurePosixPath(candidate.file).stem
            by_name = max(
                likeness(source.programs[0].name, candidate.name), likeness(source.programs[0].name, place) / 2
            )
            is_helper = isinstance(candidate, SideFunction) and (
                candidate.reference in inner or bool(candidate.obstacle)
            )
            return by_name / 2 + subprograms[source].fit(candidate) - 0.15 * is_helper

        return dict(best_pairs(list(subprograms), candidates, score, 0.25))

    def _described(
        self,
        source: CobolSource,
        port: Interfaces | None,
        partner: Script | SideFunction | SideRoute | None,
        draft: Draft,
    ) -> Iterator[DraftOperation]:
        operation = DraftOperation(snake(source.programs[0].name) or "run", {"legacy": {}, "modern": {}})
        operation.longer_names = dotted_paths(source.path)
        try:
            fields = self._fields(source, port)
            if source.path in self._mains:
                operation.table("legacy")["program"] = source.path
                add_program_inputs(operation, fields)
            else:
                assert not isinstance(partner, Script)
                is_python = bool(port and port.keys["runtime"].startswith("python"))
                Subprogram(fields).describe(operation, partner, is_python=is_python)
            files = add_files(operation, fields)
            add_references(operation, fields, files)
            is_foreign = port is not None and port.keys["runtime"] != "gnucobol"
            add_stubs(operation, fields, list(self._sources.by_name), port.functions if port and is_foreign else None)
        except (ParseError, LayoutError, RecursionError) as problem:
            draft.obstacles[source.path] = f"it could not be read ({problem})"
            return
        if isinstance(partner, Script):
            operation.table("modern")["program"] = partner.file
        if port and is_foreign:
            script = partner if isinstance(partner, Script) else None
            locate_files_of_port(operation, files, port.text, script)
            _check_the_port_reads(operation, script)
        if isinstance(partner, SideRoute):
            draft.tables["modern"] |= partner.server
        yield operation


def _examined(root: Root) -> tuple[Sources, set[str]]:
    """In the dialect in which most compiles, and the files that do not compile in the default one."""
    tools = root.tools("gnucobol")

    def read(entries: Entries, flags: list[str]) -> Sources:
        sources = Sources(entries, (), [], flags)
        sources.examine(tools, f"Reading the {root.side} side's COBOL")
        return sources

    def failures(sources: Sources) -> dict[str, str]:
        return {path: source.problem for path, source in sources.by_path.items() if source.problem}

    best = read(root.entries, [])
    hopeful = {path for path, problem in failures(best).items() if not re.search("EXEC|No such file", problem)}
    # Reading them all again is slow, and is worth it only if the dialect mends one.
    sample = {name: entry for name, entry in root.entries.items() if name in hopeful or name not in best.by_path}
    if hopeful:
        for flag in _OTHER_DIALECTS:
            if len(failures(read(sample, [flag]))) < len(hopeful):
                best = min(best, read(root.entries, [flag]), key=lambda each: len(failures(each)))
    return best, hopeful


def _check_the_port_reads(operation: DraftOperation, script: Script | None) -> None:
    """A port that takes on its command line what the program reads from standard input must be given it there."""
    if not script or "stdin" not in operation.keys or script.stdin.is_read or "argv" in operation.table("modern"):
        return
    wanted = {each.value.name: each.flag for each in script.options if not each.is_switch}
    wanted |= {each.name or str(n): "" for n, each in sorted(script.operands.positions.items())}
    inputs = list(operation.table("inputs"))
    given = {key: name for name, key in best_pairs(inputs, list(wanted), likeness)}
    if len(wanted) == len(inputs) and "{%" not in operation.keys["stdin"]:
        rest = iter(name for name in inputs if name not in given.values())
        words = [f"{flag}{'=' * bool(flag)}{{{{ {given.get(key) or next(rest)} }}}}" for key, flag in wanted.items()]
        operation.table("legacy")["stdin"], operation.table("modern")["argv"] = operation.keys.pop("stdin"), words
        operation.guess("The port is given on its command line what the program reads.", "modern", "argv")
    elif wanted:
        operation.lacks("The port reads its command line, not standard input. Give it `modern.argv`.", "modern")
