"""Finds the iterators that cannot be followed. The executor takes each for a list, made at once and in full."""

import ast
from collections.abc import Iterator

from modernize.languages.interfaces.definitions import last_name

_LAZY_IN_2 = {"enumerate", "reversed", "xrange", ".iterkeys", ".itervalues", ".iteritems"}
_LAZY_IN_3 = {"enumerate", "reversed", "range", "zip", "map", "filter", ".keys", ".values", ".items"}
_READ_ALL = {"list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max", ".join", ".extend"}
_READ_IN_TURN = {"any", "all", "len", "zip", "map", "filter", "enumerate", "reversed", ".fromkeys"}


def kept_iterators(module: ast.Module, *, is_python_2: bool) -> set[ast.AST]:
    """Those that are not used up where they are made: they may be read later, in part, or twice."""
    lazy = _LAZY_IN_2 if is_python_2 else _LAZY_IN_3
    nodes = list(ast.walk(module))
    made = {node for node in nodes if isinstance(node, ast.GeneratorExp) or _called(node) in lazy}
    return made - {each for node in nodes for each in _used_up_by(node)}


def short_circuit(call: ast.Call) -> ast.GeneratorExp | None:
    """The generator of an `any` or an `all`, which stop at the first item that decides."""
    match call.args:
        case [ast.GeneratorExp() as generator] if _called(call) in ("any", "all"):
            return generator
    return None


def _called(node: ast.AST) -> str:
    """The name of a function, or that of a method after a dot."""
    if not isinstance(node, ast.Call):
        return ""
    return node.func.id if isinstance(node.func, ast.Name) else f".{last_name(node.func)}"


def _used_up_by(node: ast.AST) -> Iterator[ast.expr]:
    in_turn: list[ast.expr] = []
    match node:
        case ast.Call(args=[first, *_]) if _called(node) in _READ_ALL:
            yield first
        case ast.Assign(targets=[ast.Tuple() | ast.List()], value=value) | ast.comprehension(iter=value):
            yield value
        case ast.Call(args=arguments) if _called(node) in _READ_IN_TURN:
            in_turn = arguments
        case ast.For(iter=subject) | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[subject]):
            in_turn = [subject]
    # What stops early would leave some of their code unrun, which may be the code that fails.
    yield from (each for each in in_turn if _called(each) not in ("", "map", "filter"))
