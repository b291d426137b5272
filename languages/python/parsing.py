"""Gives the syntax trees of a side's files, and has the side's own interpreter parse what ours cannot."""

import ast
import json
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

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


def syntax_trees(
    runtime: str, source: Entries, files: Iterable[str], tools: Callable[[], Tools]
) -> Iterator[tuple[str, ast.Module | str]]:
    """Each file with its tree, or with why it has none. Raises BuildError.

    Python 3 that our interpreter reads has the same tree in the side's, so it costs no sandbox. The other files come
    last. A tree takes far more memory than its source, so they are made one at a time.
    """
    major, minor = map(int, runtime.removeprefix("python").split("."))
    left = []
    for file in files:
        if major == 3 and file in source and stat.S_ISREG(source[file].mode):
            with suppress(SyntaxError):
                yield file, parse(source[file].content, (major, minor))
                continue
        left.append(file)
    if not left:
        return
    written = run_on_files(tools(), runtime, "Reading Python source", "syntax_trees.py", left)
    for number, file in enumerate(left):
        try:
            rows = json.loads(written[f"{number}.json"].content)
            tree = rows if isinstance(rows, str) else converted(rows, is_python_2=major == 2)
        except (KeyError, ValueError, RecursionError):
            raise BuildError(f"{runtime} gave no readable syntax tree of {file}") from None
        yield file, tree
