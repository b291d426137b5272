"""A Python side with a manifest: its own files, where each operation enters them, and what it can reach."""

import json
import re
import stat
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from modernize.formats.bindings import Binding
from modernize.formats.entries import SUPPORT, Entries, Entry
from modernize.formats.errors import BuildError, Place
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.probes import Branch, Comparison, ProbeMap
from modernize.languages.code import SideCode
from modernize.languages.language import Instrumented
from modernize.languages.own_code import NOT_PROBED_IN_PYTHON
from modernize.languages.python.outline import Outline
from modernize.languages.python.reachability import Entry as EntryPoint
from modernize.languages.python.reachability import Reach


class Reference(NamedTuple):
    """A file that the manifest names, and perhaps something in it."""

    path: str
    name: str | None
    place: Place


class _StoredMap(BaseModel):
    """The map.json that instrument.py leaves."""

    branches: list[Branch]
    comparisons: list[Comparison]
    files: dict[str, Outline]
    failures: dict[str, str]


def interpreter_of(runtime: str) -> str:
    return "python2.7" if runtime == "python2.7" else "python3"


def is_hosted(binding: Binding) -> bool:
    """Whether our host loads its code. A `command` or a `serve` starts an interpreter of its own."""
    return binding.kind != "command" and not binding.keys.serve


def target_of(binding: Binding, source: Entries) -> Reference:
    if binding.kind == "program":
        return Reference(str(binding.keys.program), None, binding.place_of("program"))
    key = "call" if binding.kind == "call" else "app"
    return _reference(getattr(binding.keys, key) or "", binding.place_of(key), source)


def stubs_of(operation: CheckedOperation, side: SideName, source: Entries) -> dict[str, Reference]:
    """The function of the port that stands for each stubbed program."""
    if side != "modern":
        return {}
    stubs = (stub for stub in operation.stubs if stub.keys.modern)
    return {stub.program: _reference(str(stub.keys.modern), stub.place / "modern", source) for stub in stubs}


def _reference(text: str, place: Place, source: Entries) -> Reference:
    module, _, name = text.strip().replace("\\", "/").removeprefix("./").partition(":")
    if not module or not re.fullmatch(r"\w+(\(\))?(\.\w+(\(\))?)*", name):
        raise place.error('this must name a file and something in it, like "billing.py:rate" or "main:app".')
    stem = module.replace(".", "/")
    paths = [module] if module.endswith(".py") else [f"{stem}.py", f"{stem}/__init__.py", module]
    return Reference(next((path for path in paths if path in source), paths[0]), name, place)


class ParsedPython:
    """A Python side, of which its own interpreter reads each part when that is first asked for."""

    def __init__(self, code: SideCode) -> None:
        self.code = code
        hosted = (each for each in code.operations if is_hosted(code.bindings[each.name]))
        self.entries = {operation.name: self._entry(operation) for operation in hosted}
        """For each operation that is not a `command` or a `serve`."""

    def _entry(self, operation: CheckedOperation) -> EntryPoint:
        binding, source = self.code.bindings[operation.name], self.code.source
        target = target_of(binding, source)
        method, _, path = re.sub(r"{[{%].*?[%}]}", "{}", binding.keys.http or "").strip().partition(" ")
        stubs = stubs_of(operation, self.code.side, source).values()
        return EntryPoint(
            target.path,
            target.name,
            (method, path.strip()) if binding.kind == "http" else None,
            [(stub.path, str(stub.name).rpartition(".")[2]) for stub in stubs],
        )

    def _own_files(self) -> list[str]:
        built = self.code.built
        installed = tuple(name.partition("-")[0].lower() + "/" for name in built if name.endswith(".dist-info"))
        files = (name for name, entry in built.items() if name.endswith(".py") and stat.S_ISREG(entry.mode))
        own = (name for name in files if not NOT_PROBED_IN_PYTHON.search(name))
        return [name for name in own if not name.lower().startswith(installed)]

    def run_on_own_files(self, task: str, script: str) -> Entries:
        """Has the side's interpreter run one of our scripts on its own files and on those that the manifest names."""
        files = sorted({*self._own_files(), *(entry.file for entry in self.entries.values())})
        command = f"{interpreter_of(self.code.keys.runtime)} -B -E -s {SUPPORT}/python/{script} files.json"
        return self.code.tools.run_tool(task, command, {"files.json": Entry(json.dumps(files).encode())})

    @cached_property
    def _probed(self) -> tuple[Entries, _StoredMap]:
        side = self.code.side
        if not self.entries:
            raise BuildError("Python takes probes in `program`, `call` and `app` bindings, not `command` or `serve`")
        made = self.run_on_own_files(f"Adding probes to the {side} side", "instrument.py")
        try:
            return made, _StoredMap.model_validate_json(made.get("map.json", Entry()).content)
        except ValidationError:
            raise BuildError(f"the {side} side's interpreter left no readable map of its probes") from None

    @cached_property
    def reach(self) -> Mapping[str, Reach]:
        """For each operation that has probes."""
        outlines = self._probed[1].files
        return {name: Reach(outlines, entry) for name, entry in self.entries.items() if entry.file in outlines}

    @cached_property
    def instrumented(self) -> Instrumented:
        files, stored = self._probed
        known = set(range(len(stored.branches)))
        reachable = {name: each.branches() & known for name, each in self.reach.items()}
        reached = (stored.files[file] for each in self.reach.values() for file in each.files)
        imported = {word for outline in reached for each in outline.imports for word in each.target.split(".")}
        left_out = [
            f"{file} has no probes: {reason}"
            for file, reason in stored.failures.items()
            if file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] in imported
            or any(entry.file == file for entry in self.entries.values())
        ]
        return Instrumented(files, ProbeMap(stored.branches, stored.comparisons, reachable, left_out))

    def reachable_lines(self) -> Mapping[str, set[int] | None]:
        """By file. Where an operation's entry is not known, all of the side's own code counts, which None says."""
        if len(self.entries) < len(self.code.operations):
            return dict.fromkeys(self._own_files())
        lines: dict[str, set[int]] = defaultdict(set)
        for each in self.reach.values():
            for file, line in each.lines() | each.variable_lines():
                lines[file].add(line)
        return {file: found for file, found in lines.items() if file in self.code.built}
