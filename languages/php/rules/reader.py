"""Reads a PHP side with the parser that the probes use."""

import posixpath
import re

from modernize.formats.bindings import Binding
from modernize.formats.entries import CODE
from modernize.formats.errors import BuildError
from modernize.languages.php.rules.execution import Execution
from modernize.languages.php.rules.files import conventions
from modernize.languages.php.rules.lowering import Lowering
from modernize.languages.php.side import ParsedPhp
from modernize.languages.php.syntax.lexer import PhpSyntaxError
from modernize.languages.rules import NoEntry, RuleReader, named_by_command, traced
from modernize.languages.symbolic.analysis import Analysis, Given, SymbolicRun
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.structure import ScriptStructure

_NOT_FOLLOWED = "the way to its code is not followed, so its rules have no predicates."


class PhpReader(RuleReader):
    """Reads rules from the functions, pages and views that each operation can reach."""

    def __init__(self, parsed: ParsedPhp) -> None:
        super().__init__()
        self._code, self._dialect = parsed.code, parsed.dialect
        source = parsed.code.built
        self._files: dict[str, tree.ScriptFunction] = {}
        for path in parsed.own_files:
            try:
                self._files[path] = Lowering(path, f"{CODE}/{path}", source[path].content, self._dialect).file
            except PhpSyntaxError as problem:
                self.unread[path] = f"{problem} on line {problem.line}"
            except RecursionError:
                self.unread[path] = "it nests too deeply"
        self._functions = [
            each
            for file in self._files.values()
            for each in tree.definitions(file.body)
            if isinstance(each, tree.ScriptFunction)
        ]

    def analyze(self, given: Given) -> Analysis:
        binding, structure = given.binding, ScriptStructure(self._files, conventions(self._files))
        if binding.kind == "http" and self._code.keys.framework:
            return Analysis(
                structure.entry(self._actions(binding), self._all_classes()), SymbolicRun(), [], [_NOT_FOLLOWED]
            )
        path, name = self._start(binding)
        if path in self.unread:
            raise BuildError(f"No rules can be read from {path}: {self.unread[path]}.")
        if path not in self._files:
            raise NoEntry
        if binding.kind == "command" or binding.keys.serve:
            return Analysis(structure.entry([self._files[path]]), SymbolicRun(), [], [_NOT_FOLLOWED])
        execution, notes = Execution(given, self._files, self._dialect.version, path), list[str]()
        if not name:
            helpers = [each for each in self._all_classes() if binding.kind == "view" and each.endswith("helper")]
            entry = structure.entry([self._files[path]], helpers)
            return Analysis(entry, traced(execution.of_script, SymbolicRun(), notes), [], notes)
        owner, _, own = name.lower().rpartition("\\")[2].rpartition("::")
        named = [each for each in self._functions if each.name == own and bool(each.owner) == bool(owner)]
        named.sort(key=lambda each: (each.owner != owner, not each.lines or each.lines.file != path))
        entry = structure.entry(named[:1] or [self._files[path]], [owner], loaded=[path])
        return Analysis(entry, traced(lambda: execution.of_call(name), SymbolicRun(), notes), [], notes)

    def _all_classes(self) -> list[str]:
        return [each.owner for each in self._functions]

    def _start(self, binding: Binding) -> tuple[str, str]:
        """The file, and the function in it."""
        keys = binding.keys
        if binding.kind == "command" or keys.serve:
            return named_by_command(binding, self._files), ""
        if binding.kind == "view":
            pattern = re.compile(rf"(app/views|templates)/{re.escape(str(keys.view))}\.\w+")
            return next(filter(pattern.fullmatch, [*self._files, *self.unread]), ""), ""
        if binding.kind == "http":
            root, path = keys.docroot or ".", re.sub(r"(?<=\.php)/.*", "", binding.request_path)
            pages = (posixpath.normpath(f"{root}/{each}") for each in (path, f"{path}/index.php", "index.php"))
            return next((page for page in pages if page in self._code.built and "." in page[1:]), ""), ""
        path, _, name = str(keys.program or keys.call).strip().partition(":")
        return posixpath.normpath(path), name

    def _actions(self, binding: Binding) -> list[tree.ScriptFunction]:
        """By CakePHP's default routes, the action and its template. With no such action, all that there are."""
        controller, action, *_ = [*binding.request_path.strip("/").lower().split("/"), "index"]
        every = [each for each in self._functions if each.owner.endswith("controller") and each.name]
        own = [each for each in every if each.owner == re.sub("[-_]", "", controller) + "controller"]
        named = [each for each in own if each.name.replace("_", "") == re.sub("[-_]", "", action)]
        views = [file for path, file in self._files.items() if f"/{controller}/{action}." in path.lower()]
        hooks = [
            each for each in every if each.name == "beforefilter" and (each in own or each.owner == "appcontroller")
        ]
        if not every:
            raise NoEntry
        return [*named, *hooks, *views] if named else own or every
