"""Reads the rules of a Python side from its syntax trees."""

from functools import partial

from modernize.formats.errors import BuildError
from modernize.languages.python.rules.execution import PythonExecutor
from modernize.languages.python.rules.lowering import PythonLowering
from modernize.languages.python.rules.modules import PythonModules
from modernize.languages.python.side import ParsedPython
from modernize.languages.rules import RuleReader, named_by_command, traced
from modernize.languages.symbolic.analysis import Analysis, Given, SymbolicRun
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.structure import ScriptStructure


class PythonReader(RuleReader):
    """Reads rules from the scripts, functions and routes that each operation can reach."""

    def __init__(self, parsed: ParsedPython) -> None:
        super().__init__()
        is_python_2 = parsed.code.keys.runtime == "python2.7"
        self._strings = parsed.code.keys.strings if is_python_2 else None
        self._entries = parsed.entries
        self._files: dict[str, tree.ScriptFunction] = {}
        for path in parsed.files:
            if isinstance(module := parsed.trees.of(path), str):
                self.unread[path] = module
                continue
            try:
                self._files[path] = PythonLowering(path, module, self._strings).file
            except RecursionError:
                self.unread[path] = "it nests too deeply"

    def analyze(self, given: Given) -> Analysis:
        entry, run, notes = self._entries.get(given.operation.name), SymbolicRun(), []
        if entry and entry.file in self.unread:
            raise BuildError(f"No rules can be read from {entry.file}: {self.unread[entry.file]}.")
        path = entry.file if entry else named_by_command(given.binding, self._files)
        modules = PythonModules(self._files, path)
        starts = [self._files[path]]
        if given.binding.kind == "http":
            method, _, target = str(given.binding.keys.http).strip().partition(" ")
            served = modules.routed(method, target) or (modules.named(path, entry.name) if entry and entry.name else [])
            every = (each for file in self._files.values() for each in tree.definitions(file.body))
            starts = served or [
                *starts,
                *(each for each in every if isinstance(each, tree.ScriptFunction) and each.name),
            ]
            notes.append(
                "a request's way through a Python application is not followed, so its rules have no predicates."
            )
        elif entry and entry.name:
            starts = modules.named(path, entry.name) or starts
            run = traced(partial(PythonExecutor(given, modules, self._strings).of_call, path, entry.name), run, notes)
        elif entry:
            run = traced(partial(PythonExecutor(given, modules, self._strings).of_program, path), run, notes)
        return Analysis(ScriptStructure(self._files, modules.conventions()).entry(starts), run, [], notes)
