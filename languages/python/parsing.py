"""Gives the syntax trees of a side's files, and has the side's own interpreter parse what ours cannot."""

import ast
import json
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from modernize.formats.entries import SUPPORT, Entries, Entry
from modernize.formats.errors import BuildError
from modernize.languages.code import Tools
from modernize.languages.python.syntax import converted, parse


def interpreter_of(runtime: str) -> str:
    return "python2.7" if runtime == "python2.7" else "python3"


def run_on_files(tools: Tools, runtime: str, task: str, script: str, files: list[str]) -> Entries:
    """Has the side's interpreter run one of our scripts on some of the side's files."""
    command = f"{interpreter_of(runtime)} -B -E -s {SUPPORT}/python/{script} files.json"
    return tools.run_tool(task, command, {"files.json": Entry(json.dumps(files).encode())})


@dataclass(frozen=True, eq=False)
class SyntaxTrees:
    """The trees of some files of a side. One takes far more memory than its source, so none is kept here."""

    runtime: str
    source: Entries
    files: list[str]
    tools: Callable[[], Tools]

    def __iter__(self) -> Iterator[tuple[str, ast.Module]]:
        """Each file that has a tree, with that tree."""
        for file in self.files:
            if not isinstance(tree := self.of(file), str):
                yield file, tree

    def of(self, file: str) -> ast.Module | str:
        """The file's tree, or why it has none. Raises BuildError."""
        major, minor = map(int, self.runtime.removeprefix("python").split("."))
        if major == 3 and file in self.source and stat.S_ISREG(self.source[file].mode):
            # What our interpreter reads has the same tree in the side's, so it needs no sandbox.
            with suppress(SyntaxError):
                return parse(self.source[file].content, (major, minor))
        written = self._written
        try:
            rows = json.loads(written[file].content)
            return rows if isinstance(rows, str) else converted(rows, is_python_2=major == 2)
        except (ValueError, RecursionError):
            raise BuildError(f"{self.runtime} gave no readable syntax tree of {file}") from None

    @cached_property
    def _written(self) -> Entries:
        made = run_on_files(self.tools(), self.runtime, "Reading Python source", "syntax_trees.py", self.files)
        return {file: made.get(f"{number}.json", Entry()) for number, file in enumerate(self.files)}
