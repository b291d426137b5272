"""What a library's source tells of the arguments and the members that are worth trying."""

import ast
from collections.abc import Iterable, Iterator
from keyword import iskeyword

from modernize.formats.scripts import Term, literal

_LONGEST_TEXT = 40
_OF_A_TYPE = {"int": 1, "float": 0.5, "bool": True, "str": "a", "basestring": "a"}
_CLOCKS = ("now", "utcnow", "today", "time", "monotonic")


def texts_in(function: ast.AST) -> list[str]:
    """Less its docstring and the messages of its errors."""
    found, pending = [], [function]
    for node in pending:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and 0 < len(node.value) <= _LONGEST_TEXT:
            found.append(node.value)
        elif not isinstance(node, ast.Raise) and not (isinstance(node, ast.Expr) and type(node.value) is ast.Constant):
            pending += ast.iter_child_nodes(node)
    return list(dict.fromkeys(found))


def settings_in(function: ast.AST) -> list[str]:
    """The environment variables that it reads by name."""
    found = []
    for node in ast.walk(function):
        match node:
            case (
                ast.Call(func=reader, args=[ast.Constant(value=str(name)), *_])
                | ast.Subscript(value=reader, slice=ast.Constant(value=str(name)))
            ) if name.isidentifier() and ast.unparse(reader).endswith(("environ", "environ.get", "getenv")):
                found.append(name)
    return list(dict.fromkeys(found))


def options_in(function: ast.AST, options: str) -> Iterator[Term]:
    """A keyword argument for each name that it looks up in its `**options`, of its default's type if that tells."""
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), "get" | "pop" | "setdefault"), [ast.Constant(key), *rest]):
                defaults = [each.value for each in rest if isinstance(each, ast.Constant)]
            case ast.Subscript(ast.Name(owner), ast.Constant(key)) | ast.Compare(
                ast.Constant(key), _, [ast.Name(owner)]
            ):
                defaults = []
            case _:
                continue
        if owner == options and isinstance(key, str) and key.isidentifier() and not iskeyword(key):
            values = [each for each in defaults if isinstance(each, str | int | float)] or [1, "a"]
            yield from (Term("keyword", key, (literal(value),)) for value in values)


def types_tested(function: ast.AST, parameter: str) -> Iterator[Term]:
    """A pattern for each plain type for which it asks `isinstance` of that parameter."""
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), kinds]) if name == parameter:
                names = (getattr(each, "id", "") for each in ast.walk(kinds))
                yield from (literal(_OF_A_TYPE[each]) for each in names if each in _OF_A_TYPE)


def reads_the_clock(modules: Iterable[ast.Module]) -> bool:
    attributes = (node for module in modules for node in ast.walk(module) if isinstance(node, ast.Attribute))
    return any(node.attr in _CLOCKS and ast.unparse(node.value).endswith(("time", "date")) for node in attributes)


def attached_to_functions(modules: Iterable[ast.Module]) -> list[str]:
    """The public attributes of returned functions, as in `wrapper.cache_info = f`."""
    found: set[str] = set()
    for function in (node for module in modules for node in ast.walk(module) if isinstance(node, ast.FunctionDef)):
        inner = [node for statement in function.body for node in ast.walk(statement)]
        if any(isinstance(node, ast.FunctionDef | ast.Lambda) for node in inner):
            returned = {getattr(node.value, "id", None) for node in inner if isinstance(node, ast.Return)} - {None}
            stored = (node for node in inner if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
            found.update(node.attr for node in stored if getattr(node.value, "id", "self") in returned - {"self"})
    return sorted(name for name in found if not name.startswith("_"))
