"""Tells which Python a side with no manifest is for, by what it says and by which version can parse it."""

import ast
import json
import re
import shlex
from collections import Counter
from contextlib import suppress
from typing import Any, get_args

from modernize.formats.entries import SUPPORT
from modernize.formats.errors import BuildError
from modernize.formats.manifest import RuntimeName
from modernize.languages.code import Root
from modernize.languages.python.interfaces.newer_library import needs_library_of_3
from modernize.languages.python.parsing import SyntaxTrees, interpreter_of
from modernize.languages.python.syntax import parse

_DEFAULT_VERSION = (3, 12)
_SERIES = [int(name.removeprefix("python3.")) for name in get_args(RuntimeName) if name.startswith("python3.")]
_ONLY_IN_3 = (ast.JoinedStr, ast.AnnAssign, ast.AsyncFunctionDef, ast.NamedExpr, ast.Nonlocal, ast.YieldFrom, ast.Match)
_SAYS_PYTHON_3 = re.compile(
    r"^#!.*python3|^\s*(?:from|import) (?:pathlib|dataclasses|typing|enum|asyncio|statistics)\b"
    r"|\burllib\.(?:parse|request)\b|\bsuper\(\)|\bnewline=|^\s*def .*\) *->",
    re.MULTILINE,
)
_SAYS_PYTHON_2 = re.compile(
    r"^#!.*python2|\b(?:xrange|raw_input|unicode|basestring|long|cmp)\(|\.(?:has_key|iter(?:items|values|keys))\("
    r"|^from __future__ import (?!annotations)",
    re.MULTILINE,
)


class PythonSource:
    """The runtime of a side that has no manifest, and the tree of each file that the runtime can parse."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self.modules: dict[str, ast.Module] = {}
        for file in root.files:
            with suppress(SyntaxError):
                self.modules[file] = parse(root.entries[file].content)
        unparsed = [file for file in root.files if file not in self.modules]
        named = _named_version(root)
        self.runtime = _runtime_for(named) if named and named >= (3, 0) else self._python_3()
        if root.may_be_old and (unparsed or not self._is_python_3(named)):
            old = self._trees("python2.7", root.files)
            if len(old) >= len(self.modules) + self._is_python_3(named):
                self.runtime, self.modules, unparsed = "python2.7", old, []
        self.doubt = ""
        """Why the runtime is not the one that the code is for."""
        if named and self.runtime != "python{}.{}".format(*named):
            self.doubt = "The code names Python {}.{}, and would run on {}.".format(*named, self.runtime)
            self.doubt += " Give the side an `image` that has its own version, or accept this one."
        if unparsed:
            self.modules = dict(sorted((self.modules | self._trees(self.runtime, unparsed)).items()))

    def _is_python_3(self, named: tuple[int, int] | None) -> bool:
        """Old code that could be either is taken for Python 2, since that is what gets ported."""
        if named:
            return named >= (3, 0)
        if _least_version(self._root) >= (3, 0):
            return True
        if any(isinstance(node, _ONLY_IN_3) for module in self.modules.values() for node in ast.walk(module)):
            return True
        says_3 = _SAYS_PYTHON_3.search(self._root.source) or any(map(_takes_input_for_text, self.modules.values()))
        says_3 = says_3 or needs_library_of_3(self.modules, self._root.source)
        return bool(says_3) and not _SAYS_PYTHON_2.search(self._root.source)

    def _python_3(self) -> str:
        return _runtime_for(max(_least_version(self._root), _DEFAULT_VERSION))

    def _trees(self, runtime: str, files: list[str]) -> dict[str, ast.Module]:
        return dict(SyntaxTrees(runtime, self._root.entries, files, lambda: self._root.tools(runtime)))

    def api(self, file: str, name: str) -> Any:
        """The application's OpenAPI document. Raises BuildError if it cannot be loaded."""
        task = f"Reading the {self._root.side} side's API"
        script = shlex.join([interpreter_of(self.runtime), "-B", f"{SUPPORT}/python/describe.py", file, name])
        made = self._root.tools(self.runtime).run_tool(task, script, {}, with_dependencies=True)
        try:
            return json.loads(made["described.json"].content)
        except (KeyError, ValueError, RecursionError):
            raise BuildError(f"{task} gave nothing that can be read.") from None


def _is_input(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "input"


def _takes_input_for_text(module: ast.Module) -> bool:
    """Python 2's `input` evaluates the line, so code for it computes with the result as it comes."""
    nodes = list(ast.walk(module))
    stored = Counter(each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    reads = (each for each in nodes if isinstance(each, ast.Assign) and _is_input(each.value))
    lines = {name.id for each in reads for name in each.targets if isinstance(name, ast.Name) and stored[name.id] == 1}
    numbers = (operand for node in nodes for operand in _taken_for_numbers(node))
    is_evaluated = any(_is_input(each) or (isinstance(each, ast.Name) and each.id in lines) for each in numbers)
    return any(map(_is_input, nodes)) and not is_evaluated


def _taken_for_numbers(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Pow()):
            return [node.left, node.right]
        case ast.BinOp(op=ast.Add() | ast.Mod(), right=ast.Constant(value=int() | float())):
            return [node.left]
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], comparators=[ast.Constant(value=int())]):
            return [node.left]
        case ast.Call(func=ast.Name(id="range")):
            return node.args
    return []


def _named_version(root: Root) -> tuple[int, int] | None:
    """The one version that the code is run with, where a file says so."""
    pinned = re.search(r"""^python_version\s*=\s*["'](.*)""", root.text("Pipfile"), re.MULTILINE)
    for text in (root.text(".python-version"), root.text("runtime.txt"), pinned[1] if pinned else ""):
        if found := re.search(r"^(?:python-)?([23])\.(\d+)", text, re.MULTILINE):
            return int(found[1]), int(found[2])
    return None


def _least_version(root: Root) -> tuple[int, int]:
    """The oldest that the package says it works with."""
    text = "\n".join(map(root.text, ("pyproject.toml", "setup.cfg", "setup.py")))
    found = re.search(
        r"""(?:requires-python|python_requires|^python)\s*=\s*["']?[>=~^ ]+(\d)(?:\.(\d+))?""", text, re.M
    )
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def _runtime_for(version: tuple[int, int]) -> str:
    """The nearest Python 3."""
    return f"python3.{min(_SERIES, key=lambda series: abs(series - version[1]))}"
