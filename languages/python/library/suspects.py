"""Marks the callees whose code the port has changed, or that a new Python reads differently."""

import ast
from collections.abc import Iterable, Iterator

from modernize.languages.interfaces.definitions import Defined, Definitions, FunctionNode
from modernize.languages.library import Callee
from modernize.languages.python.interfaces.pieces import spelled

_CHANGED_IN_PYTHON_3 = frozenset(["round", "chr", "ord", "cmp", "sorted", "map", "filter"])


def mark_suspects(callees: Iterable[Callee], old: Definitions, new: Definitions, *, leaves_python_2: bool) -> None:
    """The private functions that a callee names count as its own code."""
    ported = {new.reference(each): each for each in new.functions}
    by_label = {old.reference(each): each for each in old.functions}

    def is_suspect(function: Defined[FunctionNode]) -> bool:
        other = ported.get(old.reference(function))
        if not other or spelled(other.node) != spelled(function.node):
            return True
        return leaves_python_2 and any(map(_is_read_differently, ast.walk(function.node)))

    for callee in callees:
        if own := by_label.get(callee.label):
            callee.is_suspect = any(map(is_suspect, (own, *_helpers_of(own, old))))


def _is_read_differently(node: ast.AST) -> bool:
    return isinstance(node, ast.Div) or (isinstance(node, ast.Name) and node.id in _CHANGED_IN_PYTHON_3)


def _helpers_of(function: Defined[FunctionNode], code: Definitions) -> Iterator[Defined[FunctionNode]]:
    names = {getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(function.node)}
    for name in (each for each in names if each.startswith("_") and not each.endswith("__")):
        if found := code.method(function.owner, name, function.file) or code.function(name, function.file):
            yield found
