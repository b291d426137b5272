"""A Python side with a manifest: its own files, where each operation enters them, and what it can reach."""

import re
import stat
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from pydantic import AliasPath, BaseModel, Field, ValidationError

from modernize.formats.bindings import Binding
from modernize.formats.entries import Entries, Entry
from modernize.formats.errors import BuildError, Place
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.probes import Branch, Comparison, ProbeMap
from modernize.formats.recipes import code_named_by
from modernize.languages.code import SideCode
from modernize.languages.language import Instrumented
from modernize.languages.own_code import NOT_PROBED_IN_PYTHON
from modernize.languages.python.library.modules import files_under
from modernize.languages.python.outline import BranchesByStatement, FileOutline
from modernize.languages.python.parsing import SyntaxTrees, run_on_files
from modernize.languages.python.project.layout import import_folders
from modernize.languages.python.reachability import EntryCode, PythonReach

_IS_PRIVATE = re.compile(r"(^|/| )_(?!_init__)")


class CodeReference(NamedTuple):
    """A file that the manifest names, and perhaps something in it."""

    path: str
    name: str | None
    place: Place


class _BranchPlace(BaseModel):
    """Where instrument.py put a branch probe."""

    file: str
    statement: tuple[int, int]
    is_in_function: bool


class _StoredMap(BaseModel):
    """The map.json that instrument.py leaves."""

    branches: list[Branch]
    comparisons: list[Comparison]
    places: list[_BranchPlace] = Field(validation_alias=AliasPath("branches"))
    failures: dict[str, str]


def is_hosted(binding: Binding) -> bool:
    """Whether our host loads its code. A `command` or a `serve` starts an interpreter of its own."""
    return binding.kind != "command" and not binding.keys.serve


def target_of(binding: Binding, source: Entries) -> CodeReference:
    if binding.kind == "program":
        return CodeReference(str(binding.keys.program), None, binding.place_of("program"))
    if binding.keys.library:
        if not (files := files_under(binding.keys.library, source)):
            raise binding.place_of("library").error(
                "there is no Python module there. Give a path from the side's root."
            )
        return CodeReference(files[0], None, binding.place_of("library"))
    key = "call" if binding.kind == "call" else "app"
    return _reference(getattr(binding.keys, key) or "", binding.place_of(key), source)


def stubs_of(operation: CheckedOperation, side: SideName, source: Entries) -> dict[str, CodeReference]:
    """The function of the port that stands for each stubbed program."""
    if side != "modern":
        return {}
    stubs = (stub for stub in operation.stubs if stub.keys.modern)
    return {stub.program: _reference(str(stub.keys.modern), stub.place / "modern", source) for stub in stubs}


def code_of_recipes(binding: Binding, source: Entries) -> list[CodeReference]:
    """The side's own classes, factories and values that the arguments of a `call` name."""
    found = []
    for expression in binding.call_expressions if binding.has_recipes else ():
        for text in code_named_by(expression):
            spelled = text if ":" in text else f"{target_of(binding, source).path}:{text}"
            reference = _reference(spelled, expression.place, source)
            if reference.path in source or ".py:" in spelled:  # Any other is a library's.
                found.append(reference)
    return found


def _reference(text: str, place: Place, source: Entries) -> CodeReference:
    module, _, name = text.strip().replace("\\", "/").removeprefix("./").partition(":")
    if not module or not re.fullmatch(r"\w+(\(\))?(\.\w+(\(\))?)*", name):
        raise place.error('this must name a file and something in it, like "billing.py:rate" or "main:app".')
    stem = module.replace(".", "/")
    paths = [module] if module.endswith(".py") else [f"{stem}.py", f"{stem}/__init__.py", module]
    if not any(path in source for path in paths[:2]):
        paths[2:2] = [f"{folder}/{path}" for folder in import_folders(source) for path in paths[:2]]
    return CodeReference(next((path for path in paths if path in source), paths[0]), name, place)


class ParsedPython:
    """A Python side, each part of which is read when that is first asked for."""

    def __init__(self, code: SideCode) -> None:
        self.code = code
        hosted = (each for each in code.operations if is_hosted(code.bindings[each.name]))
        self.entries = {operation.name: self._entry(operation) for operation in hosted}
        """For each operation that is not a `command` or a `serve`."""
        self._outlines: dict[str, FileOutline] = {}

    def _entry(self, operation: CheckedOperation) -> EntryCode:
        binding, source = self.code.bindings[operation.name], self.code.source
        target = target_of(binding, source)
        method, _, path = re.sub(r"{[{%].*?[%}]}", "{}", binding.keys.http or "").strip().partition(" ")
        stubs = stubs_of(operation, self.code.side, source).values()
        return EntryCode(
            target.path,
            target.name,
            (method, path.strip()) if binding.kind == "http" else None,
            [(stub.path, str(stub.name).rpartition(".")[2]) for stub in stubs],
            files_under(binding.keys.library or (), source),
            [(each.path, str(each.name)) for each in code_of_recipes(binding, source)],
        )

    def _own_files(self) -> list[str]:
        built = self.code.built
        installed = tuple(name.partition("-")[0].lower() + "/" for name in built if name.endswith(".dist-info"))
        files = (name for name, entry in built.items() if name.endswith(".py") and stat.S_ISREG(entry.mode))
        own = (name for name in files if not NOT_PROBED_IN_PYTHON.search(name))
        return [name for name in own if not name.lower().startswith(installed)]

    @cached_property
    def files(self) -> list[str]:
        """Its own, and those that the manifest names."""
        return sorted({*self._own_files(), *(entry.file for entry in self.entries.values())})

    @cached_property
    def trees(self) -> SyntaxTrees:
        return SyntaxTrees(self.code.keys.runtime, self.code.built, self.files, lambda: self.code.tools)

    @cached_property
    def _probed(self) -> tuple[Entries, _StoredMap]:
        side = self.code.side
        if not self.entries:
            raise BuildError("Python takes probes in `program`, `call` and `app` bindings, not `command` or `serve`")
        task = f"Adding probes to the {side} side"
        made = run_on_files(self.code.tools, self.code.keys.runtime, task, "instrument.py", self.files)
        try:
            return made, _StoredMap.model_validate_json(made.get("map.json", Entry()).content)
        except ValidationError:
            raise BuildError(f"the {side} side's interpreter left no readable map of its probes") from None

    @cached_property
    def _branches(self) -> Mapping[str, BranchesByStatement]:
        """For each file that took probes."""
        stored = self._probed[1]
        branches: dict[str, dict[tuple[int, int], list[tuple[int, bool]]]] = defaultdict(dict)
        for branch, place in enumerate(stored.places):
            branches[place.file].setdefault(place.statement, []).append((branch, place.is_in_function))
        return {file: branches[file] for file in self.files if file not in stored.failures}

    def _outline(self, file: str) -> FileOutline:
        """Made only for a file that is reached, since most of a library is not."""
        if file not in self._outlines:
            if isinstance(tree := self.trees.of(file), str):
                raise BuildError(f"{file} took probes, but cannot be read: {tree}")
            self._outlines[file] = FileOutline(file, tree, self._branches[file])
        return self._outlines[file]

    @cached_property
    def reach(self) -> Mapping[str, PythonReach]:
        """For each operation that has probes."""
        entries = (pair for pair in self.entries.items() if pair[1].file in self._branches or pair[1].library)
        return {name: PythonReach(self._branches.keys(), self._outline, entry) for name, entry in entries}

    @cached_property
    def instrumented(self) -> Instrumented:
        files, stored = self._probed
        reachable = {name: each.branches() for name, each in self.reach.items()}
        reached = (self._outline(file) for each in self.reach.values() for file in each.files)
        imported = {word for outline in reached for _, target in outline.imports for word in target.split(".")}
        left_out = [
            f"{file} has no probes: {reason}"
            for file, reason in stored.failures.items()
            if file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] in imported
            or any(entry.file == file for entry in self.entries.values())
        ]
        doubtful = {name: self._doubtful(name, reachable[name]) for name in reachable}
        return Instrumented(files, ProbeMap(stored.branches, stored.comparisons, reachable, left_out, doubtful))

    def _doubtful(self, operation: str, reachable: set[int]) -> set[int]:
        """The entries of the functions to which only a computed name leads, or which a library keeps to itself."""
        branches, entry = self._probed[1].branches, self.entries[operation]
        entries = {each for each in reachable if branches[each].kind == "entry"}
        if focus := self.code.bindings[operation].keys.focus:
            return entries - ProbeMap(branches).branches_in(focus)
        if entry.library:
            return {each for each in entries if _IS_PRIVATE.search(f"{branches[each].file} {branches[each].condition}")}
        if not self.reach[operation].goes_by_computed_names:
            return set()
        return entries - PythonReach(self._branches.keys(), self._outline, entry, is_cautious=True).branches()

    def reachable_lines(self) -> Mapping[str, set[int] | None]:
        """By file. Where an operation's entry is not known, all of the side's own code counts, which None says."""
        if len(self.entries) < len(self.code.operations):
            return dict.fromkeys(self._own_files())
        lines: dict[str, set[int]] = defaultdict(set)
        for each in self.reach.values():
            for file, line in each.lines() | each.variable_lines():
                lines[file].add(line)
        return {file: found for file, found in lines.items() if file in self.code.built}
