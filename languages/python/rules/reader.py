"""Reads a Python side from the syntax trees that its own interpreter gives."""

import json
from functools import partial

from modernize.engine.extraction.readers import Builder, Reader, named_by_command, traced
from modernize.languages.python.rules.execution import Execution
from modernize.languages.python.rules.lowering import Lowering
from modernize.languages.python.rules.modules import Modules
from modernize.languages.python.rules.trees import rebuilt
from modernize.languages.symbolic.analysis import Analysis, Given, Run
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.structure import Structure
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.errors import BuildError
from modernize.sandboxes.jobs import Entry
from modernize.sandboxes.runtimes.python import PythonRuntime
from modernize.sandboxes.runtimes.python_probes import own_files
from modernize.sandboxes.runtimes.runtime import Runtime
from modernize.sandboxes.trees import SUPPORT, key_of, read_folder


class PythonReader(Reader):
    runtime: PythonRuntime

    def __init__(self, runtime: Runtime, build: Builder) -> None:
        super().__init__(runtime, build)
        workshop, is_python_2 = build(), runtime.keys.runtime == "python2.7"
        self._strings = runtime.keys.strings if is_python_2 else None
        self._entries = self.runtime.entries()
        paths = sorted({*own_files(runtime.built_source()), *(entry.file for entry in self._entries.values())})
        made = workshop.make(
            "Reading the legacy side's Python",
            f"{runtime.version_command()[0]} -B -E -s {SUPPORT}/python/syntax_trees.py files.json",
            {"files.json": Entry(json.dumps(paths).encode())},
            "/trees",
            trees=[runtime.code],
            # The cache would not otherwise notice another version of the script.
            environment={"MODERNIZE_RUNNERS": key_of(read_folder(RUNNERS / "python"))},
        )
        self._files: dict[str, tree.Function] = {}
        for path, stored in json.loads(made.entries()["trees.json"].content).items():
            if isinstance(stored, str):
                self.unread[path] = stored
                continue
            try:
                self._files[path] = Lowering(path, rebuilt(stored, is_python_2=is_python_2), self._strings).file
            except RecursionError:
                self.unread[path] = "it nests too deeply"

    def analyze(self, given: Given) -> Analysis:
        entry, run, notes = self._entries.get(given.operation.name), Run(), []
        if entry and entry.file in self.unread:
            raise BuildError(f"No rules can be read from {entry.file}: {self.unread[entry.file]}.")
        path = entry.file if entry else named_by_command(given.binding, self._files)
        modules = Modules(self._files, path)
        starts = [self._files[path]]
        if given.binding.kind == "http":
            method, _, target = str(given.binding.keys.http).strip().partition(" ")
            served = modules.routed(method, target) or (modules.named(path, entry.name) if entry and entry.name else [])
            every = (each for file in self._files.values() for each in tree.definitions(file.body))
            starts = served or [*starts, *(each for each in every if isinstance(each, tree.Function) and each.name)]
            notes.append(
                "a request's way through a Python application is not followed, so its rules have no predicates."
            )
        elif entry and entry.name:
            starts = modules.named(path, entry.name) or starts
            run = traced(partial(Execution(given, modules, self._strings).of_call, path, entry.name), run, notes)
        elif entry:
            run = traced(partial(Execution(given, modules, self._strings).of_program, path), run, notes)
        return Analysis(Structure(self._files, modules.conventions()).entry(starts), run, [], notes)
