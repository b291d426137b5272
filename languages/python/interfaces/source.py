"""Parses a Python side, and has its own interpreter do in a sandbox what this one cannot or must not."""

import ast
import json
import re
import shlex
import warnings
from typing import Any, get_args

from modernize.formats.entries import SUPPORT
from modernize.formats.errors import BuildError
from modernize.formats.manifest import RuntimeName
from modernize.languages.code import Root
from modernize.languages.python.side import interpreter_of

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
_PARTS_OF_EXEC = ("body", "globals", "locals")
_FIELDS_THAT_ARE_LISTS = ("posonlyargs", "kwonlyargs", "kw_defaults", "handlers", "orelse", "finalbody", "keywords")


class PythonSource:
    def __init__(self, root: Root) -> None:
        self._root = root
        self.modules = {file: tree for file in root.files if (tree := _parsed(root.entries[file].content))}
        unparsed = [file for file in root.files if file not in self.modules]
        named = _named_version(root)
        self.runtime = _runtime_for(named) if named and named >= (3, 0) else self._python_3()
        if root.side == "legacy" and (unparsed or not self._is_python_3(named)):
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
        return bool(_SAYS_PYTHON_3.search(self._root.source)) and not _SAYS_PYTHON_2.search(self._root.source)

    def _python_3(self) -> str:
        return _runtime_for(max(_least_version(self._root), _DEFAULT_VERSION))

    def _trees(self, runtime: str, files: list[str]) -> dict[str, ast.Module]:
        described = self._describe(runtime, ["trees", *files], f"Reading the {self._root.side} side's Python")
        trees = {file: _rebuilt(described[file]) for file in files if file in described}
        return {file: tree for file, tree in trees.items() if isinstance(tree, ast.Module)}

    def api(self, file: str, name: str) -> Any:
        """Raises BuildError if the application cannot be loaded."""
        return self._describe(self.runtime, ["api", f"{file}:{name}"], f"Reading the {self._root.side} side's API")

    def _describe(self, name: str, arguments: list[str], task: str) -> Any:
        script = shlex.join([interpreter_of(name), "-B", f"{SUPPORT}/python/describe.py", *arguments])
        made = self._root.tools(name).run_tool(task, script, {}, with_dependencies=arguments[0] == "api")
        try:
            return json.loads(made["described.json"].content)
        except (KeyError, ValueError, RecursionError):
            raise BuildError(f"{task} gave nothing that can be read.") from None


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


def _parsed(content: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _rebuilt(described: Any) -> Any:
    """This interpreter's tree for that of an older or a newer one."""
    if isinstance(described, list):
        return [_rebuilt(each) for each in described]
    if not isinstance(described, dict):
        return described
    kind, parts = described["_"], {name: _rebuilt(part) for name, part in described.items() if name != "_"}
    match kind:
        case "Index":
            return parts["value"]
        case "Repr":
            return ast.Call(ast.Name("repr"), [parts["value"]], [])
        case "Exec":
            return ast.Expr(ast.Call(ast.Name("exec"), [parts[key] for key in _PARTS_OF_EXEC if parts[key]], []))
        case "Print":
            named = [] if parts["nl"] else [ast.keyword("end", ast.Constant(" "))]
            named += [ast.keyword("file", parts["dest"])] if parts["dest"] else []
            return ast.Expr(ast.Call(ast.Name("print"), parts["values"], named))
        case "TryFinally" if len(parts["body"]) == 1 and isinstance(inner := parts["body"][0], ast.Try):
            return ast.Try(inner.body, inner.handlers, inner.orelse, [*inner.finalbody, *parts["finalbody"]])
        case "TryExcept" | "TryFinally":
            kind = "Try"
        case "ExceptHandler" if isinstance(parts["name"], ast.Name):
            parts["name"] = parts["name"].id
        case "With" if "context_expr" in parts:
            parts["items"] = [ast.withitem(parts["context_expr"], parts["optional_vars"])]
        case "Raise" if "type" in parts:
            arguments = [parts[key] for key in ("inst", "tback") if parts[key]]
            parts["exc"] = ast.Call(parts["type"], arguments, []) if arguments else parts["type"]
        case "Call":
            parts["args"] += [ast.Starred(parts["starargs"])] if parts.get("starargs") else []
            parts["keywords"] += [ast.keyword(None, parts["kwargs"])] if parts.get("kwargs") else []
        case "TypeAlias":
            return ast.Assign([parts["name"]], parts["value"])
        case "arguments":
            parts["args"] = [
                each if isinstance(each, ast.arg) else ast.arg(getattr(each, "id", "pair"), None)
                for each in parts["args"]
            ]
            for key in ("vararg", "kwarg"):
                parts[key] = ast.arg(parts[key], None) if isinstance(parts[key], str) else parts[key]
    if not (made := getattr(ast, kind, None)):
        return ast.Pass()
    node = made(**{name: parts.get(name, [] if name in _FIELDS_THAT_ARE_LISTS else None) for name in made._fields})
    node.lineno = parts.get("lineno", 0)
    return node
