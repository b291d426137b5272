"""Tells from a side's source whether one call could leave anything in memory for the next.

It errs one way only: whatever is not plainly a constant, or a table that is only read, counts as state.
"""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from modernize.formats.entries import Entries
from modernize.languages.own_code import NOT_PROBED_IN_PYTHON

_STATELESS_LIBRARIES = {
    *("__future__", "base64", "bisect", "calendar", "collections", "copy", "csv", "dataclasses", "datetime", "decimal"),
    *("enum", "fractions", "functools", "hashlib", "itertools", "json", "math", "operator", "re", "string", "struct"),
    *("sys", "textwrap", "time", "typing", "unicodedata"),
}
_REACH_SHARED_STATE = {
    *("getcontext", "setcontext", "DefaultContext", "setfirstweekday", "register_dialect", "field_size_limit"),
    *("globals", "vars", "setattr", "exec", "eval", "__import__", "__dict__", "modules", "setrecursionlimit"),
    *("set_int_max_str_digits", "setdefaultencoding", "tzset"),
}
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "dataclass"}
_MAKE_CONSTANTS = {"Decimal", "Fraction", "compile", "frozenset", "date", "timedelta", "namedtuple", "int", "float"}
_READING_METHODS = {"get", "items", "keys", "values", "index", "count"}
_READING_FUNCTIONS = {"len", "sorted", "sum", "min", "max", "enumerate", "reversed", "zip", "list", "dict", "set"}

# By the look of the lines, since a guess may be for Python 2.
_FUNCTION = re.compile(r"^(?:async )?def (\w+)(.*(?:\n(?![^\s#)]).*)*)", re.MULTILINE)
_OF_THE_MODULE = re.compile(r"^(\w+)\s*(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_GLOBAL = re.compile(r"^[ \t]+global ([\w, ]+)", re.MULTILINE)
_CHANGED_IN_PLACE = re.compile(
    r"(?<![\w.])(\w+)(?:\[[^\n=]{0,200}\][ \t]*[-+*/|]?=(?!=)"
    r"|\.(?:append|add|extend|insert|update|setdefault|pop\w*|remove|discard|clear)\()"
)


def changing_variables(text: str) -> dict[str, set[str]]:
    bodies = dict(_FUNCTION.findall(text))
    inside = "\n".join(bodies.values())
    changed = set(_OF_THE_MODULE.findall(text)) & set(_CHANGED_IN_PLACE.findall(inside))
    changed.update(name.strip() for names in _GLOBAL.findall(inside) for name in names.split(","))
    return {name: changed.intersection(re.findall(r"(?<![\w.])\w+", body)) for name, body in bodies.items()}


def may_keep_state(source: Entries) -> bool:
    paths = [path for path in source if path.endswith(".py") and not NOT_PROBED_IN_PYTHON.search(path)]
    modules = _STATELESS_LIBRARIES | {part for path in paths for part in PurePosixPath(path).with_suffix("").parts}
    trees, tables = [], set[str]()
    try:
        for path in paths:
            with warnings.catch_warnings(action="ignore"):
                trees.append(tree := ast.parse(source[path].content))
            if not _holds_only_constants(tree.body, tables) or any(_reaches_state(n, modules) for n in ast.walk(tree)):
                return True
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return not trees or any(_may_change_a_table(node, tables) for tree in trees for node in ast.walk(tree))


def _name(node: ast.AST) -> str | None:
    """Its last name, where it is one or calls one."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=function):
            return _name(function)
    return None


def _is_constant(node: ast.expr | None) -> bool:
    match node:
        case None | ast.Constant() | ast.Name() | ast.Attribute():
            return True
        case ast.Tuple(elts=parts):
            return all(map(_is_constant, parts))
        case ast.UnaryOp(operand=operand):
            return _is_constant(operand)
        case ast.BinOp(left=left, right=right):
            return _is_constant(left) and _is_constant(right)
        case ast.Call():
            return _name(node) in _MAKE_CONSTANTS
    return False


def _is_flat_table(node: ast.expr | None) -> bool:
    match node:
        case ast.List(elts=parts) | ast.Set(elts=parts) | ast.Dict(values=parts):
            return all(map(_is_constant, parts))
    return False


def _holds_only_constants(body: Sequence[ast.stmt], tables: set[str]) -> bool:
    """Of a module or a class. `tables` gains the names of its lists, sets and dicts of constants."""
    for statement in body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if _is_flat_table(value):
                tables.add(name)
            case ast.AnnAssign(target=ast.Name(id=name), value=value) if _is_flat_table(value):
                tables.add(name)
            case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.Expr(value=value) if _is_constant(value):
                pass
            case ast.ClassDef(body=inner) if _holds_only_constants(inner, tables):
                pass
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]), orelse=[]):
                pass
            case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Pass():
                pass
            case _:
                return False
    return True


def _reaches_state(node: ast.AST, modules: Collection[str]) -> bool:
    match node:
        case ast.Global() | ast.Nonlocal():
            return True
        case ast.Import(names=names):
            return any(alias.name.partition(".")[0] not in modules for alias in names)
        case ast.ImportFrom(module=str(module), level=0):
            return module.partition(".")[0] not in modules
        case ast.alias(name=name):
            return name in _REACH_SHARED_STATE
        case ast.arguments(defaults=defaults, kw_defaults=keyword_defaults):
            return not all(map(_is_constant, [*defaults, *keyword_defaults]))
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return any(_name(each) not in _PLAIN_DECORATORS for each in node.decorator_list)
        case ast.Attribute(value=owner, ctx=ast.Store() | ast.Del()):
            return not (isinstance(owner, ast.Name) and owner.id == "self")
    return _name(node) in _REACH_SHARED_STATE


def _may_change_a_table(parent: ast.AST, tables: Collection[str]) -> bool:
    """Whether it does anything with one but read it."""
    if isinstance(parent, ast.alias):
        return parent.name in tables and parent.asname is not None
    read = list(_read_by(parent))
    return any(
        isinstance(child, ast.Name | ast.Attribute) and _name(child) in tables and child not in read
        for child in ast.iter_child_nodes(parent)
    )


def _read_by(node: ast.AST) -> Iterator[ast.AST]:
    """Those of its children that it cannot change, or hand on to code that could."""
    match node:
        case ast.Subscript(value=table, ctx=ast.Load()) | ast.For(iter=table) | ast.comprehension(iter=table):
            yield table
        case ast.Attribute(value=table, attr=method) if method in _READING_METHODS:
            yield table
        case ast.Compare(comparators=tables) | ast.Assign(targets=tables):
            yield from tables
        case ast.AnnAssign(target=table):
            yield table
        case ast.Call(func=ast.Name(id=function), args=tables) if function in _READING_FUNCTIONS:
            yield from tables
