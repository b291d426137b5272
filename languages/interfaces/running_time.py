"""Tells whether a large number could make code run for long, so that a guess knows how large its numbers may be."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable

from modernize.languages.interfaces.definitions import FunctionNode, last_name

_COUNTING = {"range", "xrange", "factorial", "pow", "comb", "str_repeat", "array_fill", "repeat", "count", "product"}
_READING = {"input", "raw_input", "readline", "read", "fgets", "fgetcsv", "feof", "next"}
_MEASURING = {"len", "strlen", "sizeof"}
_LONGEST_CHAIN = 4
"""Of variables that are each computed from the one before. One that is further on counts as open."""
_BY_A_FACTOR = (ast.Div, ast.FloorDiv, ast.Mod, ast.Mult, ast.LShift, ast.RShift)


def grows_with_numbers(modules: Iterable[ast.Module]) -> bool:
    """In doubt it says yes. A loop over the digits of a number, or over what was read, does not count."""
    nodes = [node for module in modules for node in ast.walk(module)]
    bounded = _bounded_names(nodes)
    return any(_grows(node, bounded) for node in nodes)


def _bounded_names(nodes: list[ast.AST]) -> set[str]:
    """The variables that only ever hold constants, lengths, and what is computed or counted from those."""
    sources: defaultdict[str, list[ast.expr | None]] = defaultdict(list)
    given: dict[ast.AST, ast.expr] = {}
    for node in nodes:
        match node:
            case ast.Assign(targets=[target], value=value):
                given[target] = value
            case ast.For(target=target, iter=value) | ast.comprehension(target=target, iter=value):
                given[target] = value
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                sources[name].append(given.get(node))
    bounded: set[str] = set()
    for _ in range(_LONGEST_CHAIN):
        bounded = {name for name, own in sources.items() if all(each and not _is_open(each, bounded) for each in own)}
    return bounded


def _grows(node: ast.AST, bounded: Collection[str]) -> bool:
    def is_open(part: ast.AST) -> bool:
        return _is_open(part, bounded)

    match node:
        case ast.While():
            return not (_calls(node, _READING) or _calls(node.test, _MEASURING) or _moves_by_a_factor(node))
        case ast.Call(func=callee, args=arguments) if last_name(callee) in _COUNTING:
            is_a_tally = last_name(callee) == "count" and len(arguments) == 1
            counts = arguments[1:2] if last_name(callee) == "pow" else arguments
            if last_name(callee) == "pow" and arguments[2:]:
                return False  # With a modulus it takes a step for each bit.
            return not is_a_tally and (not arguments or any(map(is_open, counts)))
        case ast.BinOp(op=ast.Pow() | ast.LShift(), right=count):
            return is_open(count)
        case ast.AugAssign(op=ast.Pow() | ast.LShift(), value=count):
            return is_open(count)
        case ast.BinOp(op=ast.Mult(), left=left, right=right):
            return (_is_sequence(left) and is_open(right)) or (_is_sequence(right) and is_open(left))
        case ast.FunctionDef():
            return _is_recursive(node)
    return False


def _calls(node: ast.AST, names: set[str]) -> bool:
    return any(isinstance(each, ast.Call) and last_name(each.func) in names for each in ast.walk(node))


def _is_recursive(function: FunctionNode) -> bool:
    return _calls(function, {function.name})


def _is_sequence(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Tuple) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _is_open(node: ast.AST, bounded: Collection[str]) -> bool:
    """Whether it is more than constants and lengths."""
    if isinstance(node, ast.Call) and last_name(node.func) in _MEASURING:
        return False
    if isinstance(node, ast.Call) and last_name(node.func) in ("range", "xrange"):
        return any(_is_open(each, bounded) for each in node.args)
    if isinstance(node, ast.Name):
        return node.id not in bounded
    return any(_is_open(each, bounded) for each in ast.iter_child_nodes(node))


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
