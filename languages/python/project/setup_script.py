"""The arguments of `setup()` in a setup.py, as far as they can be told without running it."""

import ast
import re
from collections import Counter
from typing import Any

from modernize.languages.python.syntax import parse

UNREADABLE: Any = object()
"""Stands for a value that only running the script would give."""

_KEYS = re.compile(
    r"\b(install_requires|extras_require|tests_require|setup_requires|python_requires|ext_modules|rust_extensions"
    r"|cffi_modules|use_scm_version|package_dir|entry_points|use_2to3|name|version)\b"
)
_CHANGING_METHODS = {"append", "extend", "insert", "update", "remove", "pop", "setdefault", "add", "clear"}
_MOST_STEPS = 20_000


def setup_arguments(source: str) -> dict[str, Any]:
    mentioned = dict.fromkeys(_KEYS.findall(source), UNREADABLE)
    try:
        nodes = list(ast.walk(parse(source.encode(errors="replace"))))
    except SyntaxError:
        name = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']""", source)
        return mentioned | ({"name": name[1]} if name else {})
    calls = [node for node in nodes if isinstance(node, ast.Call) and _name_of(node.func) == "setup"]
    if len(calls) != 1:
        return mentioned
    constants, found = _Constants(nodes), {}
    for keyword in calls[0].keywords:
        value = constants.value(keyword.value)
        if keyword.arg:
            found[keyword.arg] = value
        elif isinstance(value, dict):
            found |= value
        else:
            found = mentioned | constants.first_entries(keyword.value) | found
    return found


def _name_of(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


class _Constants:
    """The script's names that are given one value, which nothing then changes."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self._assigned: dict[str, ast.expr] = {}
        self._writes: Counter[str] = Counter()
        self._steps = 0
        for node in nodes:
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    self._assigned.setdefault(name, value)
                case ast.Name(id=name, ctx=ast.Store()):
                    self._writes[name] += 1
                case ast.Subscript(ctx=ast.Store() | ast.Del()):
                    self._note_change(node)
                case ast.Attribute(attr=method) if method in _CHANGING_METHODS:
                    self._note_change(node)

    def _note_change(self, node: ast.expr) -> None:
        while isinstance(node, ast.Subscript | ast.Attribute):
            node = node.value
        self._writes[_name_of(node)] += 1

    def first_entries(self, node: ast.expr) -> dict[str, Any]:
        """What a dict of arguments begins with, of the kinds that a script does not go on to change."""
        first = self.value(self._assigned.get(_name_of(node)))
        kept = ("name", "version", "package_dir", "python_requires", "classifiers")
        return {key: first[key] for key in kept if key in first} if isinstance(first, dict) else {}

    def value(self, node: ast.expr | None) -> Any:
        try:
            return self._value(node)
        except RecursionError:
            return UNREADABLE

    def _value(self, node: ast.expr | None) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return UNREADABLE
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name) if self._writes[name] == 1:
                return self._value(self._assigned.get(name))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                values = list(map(self._value, items))
                return UNREADABLE if UNREADABLE in values else values
            case ast.Dict(keys=keys, values=items):
                names = list(map(self._value, keys))
                if all(isinstance(name, str) for name in names):
                    return dict(zip(names, map(self._value, items), strict=True))
            case ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords) if all(each.arg for each in keywords):
                return {each.arg: self._value(each.value) for each in keywords}
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                first, second = self._value(left), self._value(right)
                if type(first) is type(second) and isinstance(first, list | str) and len(first) < _MOST_STEPS:
                    return first + second
        return UNREADABLE
