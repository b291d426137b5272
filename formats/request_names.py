"""The names of the fields that an `http` binding sends, as far as its expressions spell them out."""

import ast
import re
from collections.abc import Iterator

from modernize.formats.bindings import Binding
from modernize.formats.expressions import Expression

ANY_NAME = "*"
"""Stands for a key that is computed."""

FieldPath = tuple[str, ...]


def fields_of(expression: Expression | None) -> list[tuple[FieldPath, ast.expr]]:
    """Each field's keys, such as ("data", "Post", "title"), with the expression that gives its value."""
    return list(_fields(expression.tree, ())) if expression else []


def _fields(node: ast.expr, path: FieldPath) -> Iterator[tuple[FieldPath, ast.expr]]:
    match node:
        case ast.Dict(keys, values):
            for key, value in zip(keys, values, strict=True):
                if isinstance(key, ast.Constant):
                    yield from _fields(value, (*path, *keys_in(str(key.value))))
                elif key is None and isinstance(value, ast.Dict | ast.IfExp):
                    yield from _fields(value, path)
                else:
                    yield (*path, ANY_NAME), value
        case ast.IfExp(_, body, other) if not path or ast.Dict in (type(body), type(other)):
            yield from _fields(body, path)
            yield from _fields(other, path)
        case _ if path:
            yield path, node
        case ast.Constant(None):
            pass
        case _:
            yield (ANY_NAME,), node


def keys_in(name: str) -> FieldPath:
    """Those of `data[Post][title]`."""
    return tuple(re.findall(r"[^\[\]]+", name))


def path_pattern(binding: Binding) -> re.Pattern[str]:
    """Matches the paths, less a last slash, to which the binding may send its request."""
    pieces = re.split(r"\{[{%].*?[%}]\}", binding.request_path.rstrip("/"))
    return re.compile(".*".join(map(re.escape, pieces)))
