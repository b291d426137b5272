"""The one parsed form of Python: the `ast` of the interpreter that runs the engine.

A side's own interpreter parses what this one cannot, which is Python 2 and any newer syntax. `converted` turns its tree
into ours, so that no reader of a tree knows of versions.
"""

import ast
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_NodeFields = dict[str, Any]
_AnyNode = TypeVar("_AnyNode", bound=ast.AST)

_LIST_FIELDS = {
    *("posonlyargs", "kwonlyargs", "kw_defaults", "keywords", "handlers", "orelse", "finalbody"),
    *("type_params", "type_ignores", "decorator_list"),
}
_LITERALS: dict[str, Callable[[str], object]] = {
    "text": str,
    "bytes": lambda text: text.encode("latin-1"),
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "bool": lambda text: text == "True",
    "NoneType": lambda text: None,
    "ellipsis": lambda text: ...,
}
_KEYWORD_VALUES = {"None": None, "True": True, "False": False}
_RENAMED = {"TryExcept": "Try", "TryFinally": "Try", "Param": "Store"}


def parse(source: str | bytes, version: tuple[int, int] | None = None) -> ast.Module:
    """Python 3, as far as this interpreter and that version both know it. Raises SyntaxError for all else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, feature_version=version)
    except (ValueError, RecursionError, MemoryError) as problem:
        raise SyntaxError(str(problem) or "it nests too deeply") from None


def converted(rows: list[tuple[str, _NodeFields]], *, is_python_2: bool) -> ast.Module:
    """The tree that runners/python/syntax_trees.py wrote. Raises ValueError if the rows are no such tree.

    Python 2's `print` becomes a call, its `str` is text where it is UTF-8, and its `unicode` has the kind `u`. It does
    not say where a node ends, so `end_lineno` is the last line on which a part starts.
    """
    nodes: dict[int, Any] = {}

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return [restored(each) for each in value]
        if not isinstance(value, dict):
            return value
        # A node is taken once, so that no rows can make a cycle or share a part.
        return nodes.pop(value["row"]) if "row" in value else _LITERALS[value["type"]](value["text"])

    try:
        for row, (kind, stored) in reversed([*enumerate(rows)]):
            fields = {name: restored(value) for name, value in stored.items()}
            node = _from_python_2(kind, fields) if is_python_2 else None
            nodes[row] = _placed(node or _node(kind, fields), fields)
    except (LookupError, TypeError, AttributeError) as problem:
        raise ValueError(repr(problem)) from None
    if not isinstance(module := nodes.get(0), ast.Module):
        raise ValueError("it is no module")
    return module


def text_if_utf_8(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _placed(node: _AnyNode, fields: _NodeFields) -> _AnyNode:
    if "lineno" in fields:
        vars(node).update(lineno=fields["lineno"], col_offset=fields["col_offset"])
    ends = [getattr(part, "end_lineno", None) or 0 for part in ast.iter_child_nodes(node)]
    vars(node)["end_lineno"] = fields.get("end_lineno") or max([fields.get("lineno", 0), *ends])
    return node


def _node(kind: str, fields: _NodeFields) -> Any:
    match kind:
        case "Index":
            return fields["value"]
        case "ExtSlice":
            return ast.Tuple(fields["dims"], ast.Load())
        case "TypeAlias":
            return ast.Assign([fields["name"]], fields["value"])
    class_ = getattr(ast, _RENAMED.get(kind, kind), None)
    if isinstance(class_, type) and issubclass(class_, ast.AST):
        return class_(**{name: fields.get(name, [] if name in _LIST_FIELDS else None) for name in class_._fields})
    # An expression of a newer Python reads as a call of something unknown, which keeps what it uses in sight.
    parts = [each for value in fields.values() for each in (value if isinstance(value, list) else [value])]
    return _call(kind, [each for each in parts if isinstance(each, ast.expr)])


def _call(function: str | ast.expr, arguments: Iterable[ast.expr | None], **keywords: ast.expr | None) -> ast.Call:
    """Without the arguments that are None."""
    callee = ast.Name(function, ast.Load()) if isinstance(function, str) else function
    named = [_placed(ast.keyword(name, value), {}) for name, value in keywords.items() if value]
    return _placed(ast.Call(callee, [each for each in arguments if each], named), {})


def _from_python_2(kind: str, fields: _NodeFields) -> ast.AST | None:
    """None where the node has the same class in Python 3. Its fields are then brought up to date."""
    match kind:
        case "Num":
            return ast.Constant(fields["n"])
        case "Str" if isinstance(fields["s"], bytes):
            return ast.Constant(text_if_utf_8(fields["s"]))
        case "Str":
            return ast.Constant(fields["s"], "u")
        case "Ellipsis":
            return ast.Constant(...)
        case "Name" if fields["id"] in _KEYWORD_VALUES and isinstance(fields["ctx"], ast.Load):
            return ast.Constant(_KEYWORD_VALUES[fields["id"]])
        case "Print":
            end = None if fields["nl"] else ast.Constant(" ")
            return ast.Expr(_call("print", fields["values"], end=end, file=fields["dest"]))
        case "Exec":
            return ast.Expr(_call("exec", [fields["body"], fields["globals"], fields["locals"]]))
        case "Repr":
            return _call("repr", [fields["value"]])
        case "Raise" if fields["inst"]:
            return ast.Raise(_call(fields["type"], [fields["inst"], fields["tback"]]), None)
        case "Raise":
            return ast.Raise(fields["type"], None)
        case "TryFinally" if fields["body"][0].lineno == fields["lineno"] and isinstance(fields["body"][0], ast.Try):
            # One statement with both `except` and `finally` is two nodes that start together.
            inner = fields["body"][0]
            return ast.Try(inner.body, inner.handlers, inner.orelse, fields["finalbody"])
        case "With":
            fields["items"] = [ast.withitem(fields["context_expr"], fields["optional_vars"])]
        case "ExceptHandler":
            fields["name"] = getattr(fields["name"], "id", None)
        case "Call":
            if fields["starargs"]:
                fields["args"].append(ast.Starred(fields["starargs"], ast.Load()))
            if fields["kwargs"]:
                fields["keywords"].append(ast.keyword(None, fields["kwargs"]))
        case "arguments":
            # A parameter that is a tuple has no name, so the names in it are not followed.
            fields["args"] = [ast.arg(getattr(each, "id", "pair"), None) for each in fields["args"]]
            fields |= {name: fields[name] and ast.arg(fields[name], None) for name in ("vararg", "kwarg")}
    return None


def dotted_name(node: ast.AST) -> str:
    """`a.b.c` for a name with attributes, or for a call or an item of one. Empty if it starts with no name."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([node.id, *reversed(attributes)]) if isinstance(node, ast.Name) else ""


def text_in(node: ast.AST) -> str | None:
    """Of a string literal. None for any other node."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def is_main_test(test: ast.expr) -> bool:
    match test:
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
            return "__name__" in map(dotted_name, (left, right)) and "__main__" in map(text_in, (left, right))
    return False


def imports_of(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the module and, after a dot, what is taken from it."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, ".".join(filter(None, [getattr(node, "module", None), alias.name]))


def files_by_module(files: Iterable[str]) -> dict[str, list[str]]:
    """Any folder may be on the path, so `a/b.py` is both `a.b` and `b`."""
    found = defaultdict(list)
    for file in files:
        words = file.removesuffix(".py").removesuffix("/__init__").split("/")
        for start in range(len(words)):
            found[".".join(words[start:])].append(file)
    return dict(found)
