"""Tells whether a large number could make code run for long, so that a guess knows how large its numbers may be."""

import ast
from collections.abc import Iterable

from modernize.languages.interfaces.definitions import FunctionNode, last_name

_COUNTING = {"range", "xrange", "factorial", "pow", "comb", "str_repeat", "array_fill", "repeat", "count", "product"}
_READING = {"input", "raw_input", "readline", "read", "fgets", "fgetcsv", "feof", "next"}
_MEASURING = {"len", "strlen", "sizeof"}
_BY_A_FACTOR = (ast.Div, ast.FloorDiv, ast.Mod, ast.Mult, ast.LShift, ast.RShift)


def grows_with_numbers(modules: Iterable[ast.Module]) -> bool:
    """In doubt it says yes. A loop over the digits of a number, or over what was read, does not count."""
    return any(_grows(node) for module in modules for node in ast.walk(module))


def _grows(node: ast.AST) -> bool:
    match node:
        case ast.While():
            return not (_calls(node, _READING) or _calls(node.test, _MEASURING) or _moves_by_a_factor(node))
        case ast.Call(func=callee, args=arguments) if last_name(callee) in _COUNTING:
            is_a_tally = last_name(callee) == "count" and len(arguments) == 1
            counts = arguments[1:2] if last_name(callee) == "pow" else arguments
            return not is_a_tally and (not arguments or any(map(_is_open, counts)))
        case ast.BinOp(op=ast.Pow() | ast.LShift(), right=count):
            return _is_open(count)
        case ast.AugAssign(op=ast.Pow() | ast.LShift(), value=count):
            return _is_open(count)
        case ast.BinOp(op=ast.Mult(), left=left, right=right):
            return (_is_sequence(left) and _is_open(right)) or (_is_sequence(right) and _is_open(left))
        case ast.FunctionDef():
            return _is_recursive(node)
    return False


def _calls(node: ast.AST, names: set[str]) -> bool:
    return any(isinstance(each, ast.Call) and last_name(each.func) in names for each in ast.walk(node))


def _is_recursive(function: FunctionNode) -> bool:
    return _calls(function, {function.name})


def _is_sequence(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Tuple) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _is_open(node: ast.AST) -> bool:
    """Whether it is more than constants and lengths."""
    if isinstance(node, ast.Call) and last_name(node.func) in _MEASURING:
        return False
    return isinstance(node, ast.Name) or any(map(_is_open, ast.iter_child_nodes(node)))


def _moves_by_a_factor(loop: ast.While) -> bool:
    """Whether it divides or multiplies what it tests, and does not also count that up or down."""
    tested = {each.id for each in ast.walk(loop.test) if isinstance(each, ast.Name)}
    signs = []
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(id=name), op=sign) if name in tested:
                signs.append(sign)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp(op=sign)) if name in tested:
                signs.append(sign)
    return bool(signs) and all(isinstance(sign, _BY_A_FACTOR) for sign in signs)
