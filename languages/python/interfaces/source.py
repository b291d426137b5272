"""Tells which Python a side with no manifest is for, by what it says and by which version can parse it."""

import ast
import json
import re
import shlex
from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from modernize.formats.entries import SUPPORT
from modernize.formats.errors import BuildError
from modernize.languages.code import Root, text_of
from modernize.languages.python.interfaces.newer_library import needs_library_of_3
from modernize.languages.python.interfaces.unloadable import SAMPLE_FOLDERS, imported_words
from modernize.languages.python.parsing import SyntaxTrees, interpreter_of
from modernize.languages.python.project.interpreters import Interpreters, nearest_runtime
from modernize.languages.python.syntax import parse

_NEARLY_ALL = 0.6
"""Of the old lines, which the port still has. A small project loses a good share to any change."""
_SERVES_BOTH = re.compile(
    r"^\s*(?:from|import) (?:six|future)\b|^\s*_?(?:IS_)?(?i:py(?:thon)?_?[23]k?) *=.*\bversion_info", re.MULTILINE
)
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
        self._said = Interpreters(root.entries)
        minor = self._said.minor(root.source)
        self.runtime = nearest_runtime(minor)
        is_python_3 = not root.may_be_old or self._is_python_3()
        if root.may_be_old and (not is_python_3 or self._matter(unparsed)):
            old = self._trees("python2.7", root.files)
            if len(old) >= len(self.modules) + is_python_3:
                self.runtime, self.modules, unparsed = "python2.7", old, []
        named = self._said.named or ((3, minor) if self.runtime != "python2.7" else None)
        self.doubt = ""
        """Why the runtime is not the one that the code is for."""
        if named and self.runtime != "python{}.{}".format(*named):
            self.doubt = "The code names Python {}.{}, and would run on {}.".format(*named, self.runtime)
            self.doubt += " Give the side an `image` that has its own version, or accept this one."
        if unparsed:
            self.modules = dict(sorted((self.modules | self._trees(self.runtime, unparsed)).items()))

    def _matter(self, unparsed: list[str]) -> bool:
        """Whether files that Python 3 cannot parse tell which Python the rest is for. A stray example does not."""
        if not (unparsed and self.modules):
            return bool(unparsed)
        imported = imported_words(self.modules)
        if any(PurePosixPath(file.removesuffix("/__init__.py")).stem in imported for file in unparsed):
            return True
        return not self._said.needs_python_3 and not all(map(SAMPLE_FOLDERS.search, unparsed))

    def _is_a_change_to_code_for_both(self) -> bool:
        """On two interpreters, such a pair would differ in much that the change has not touched."""
        root = self._root
        ported = "\n".join(text_of(root.counterpart, file) for file in root.files)
        if not (self._said.claims_python_3 or all(map(_SERVES_BOTH.search, (root.source, ported)))):
            return False
        old, new = (Counter(filter(None, map(str.strip, text.splitlines()))) for text in (root.source, ported))
        return (old & new).total() >= _NEARLY_ALL * old.total()

    def _is_python_3(self) -> bool:
        """Old code that could be either is taken for Python 2, since that is what gets ported."""
        if self._said.named or self._said.needs_python_3:
            return self._said.needs_python_3
        if self._is_a_change_to_code_for_both():
            return True
        if any(isinstance(node, _ONLY_IN_3) for module in self.modules.values() for node in ast.walk(module)):
            return True
        says_3 = _SAYS_PYTHON_3.search(self._root.source) or any(map(_takes_input_for_text, self.modules.values()))
        says_3 = says_3 or needs_library_of_3(self.modules, self._root.source)
        return bool(says_3) and not _SAYS_PYTHON_2.search(self._root.source)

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
