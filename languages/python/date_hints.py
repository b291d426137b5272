"""Which `date` inputs of a `call` are passed as dates, and not as text.

A hint alone does not settle it, since code may take text in spite of its hint. The legacy side says what callers pass.
"""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from modernize.formats.bindings import Binding
from modernize.formats.entries import Entries
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation
from modernize.languages.python.side import target_of
from modernize.languages.python.syntax import parse

_Function = ast.FunctionDef | ast.AsyncFunctionDef

_OF_A_DATE = {"year", "month", "day", "weekday", "isoweekday", "isocalendar", "isoformat", "strftime", "toordinal"}
_OF_A_TEXT = set(dir(str)) - {"replace"}
_TAKES_TEXT = re.compile(
    r"isinstance|type|hasattr|len|int|strptime|fromisoformat|(iso)?parse\w*|(full)?match|search|split"
)
_LEAVES_ARGUMENTS = re.compile(r"(\w+\.)?(staticmethod|classmethod|cache|lru_cache)(\(.*\))?")
_OR_NONE = re.compile(r"\b(typing\.)?(Optional|Union)\b|\bNone\b|[\[\]|,'\" ]")


class _Parameter(NamedTuple):
    """What one side's function says of a parameter."""

    is_hinted: bool = False
    is_hinted_as_a_date: bool = False
    is_used_as_a_date: bool = False
    may_take_text: bool = False


def inputs_passed_as_dates(operation: CheckedOperation, source_of: Callable[[SideName], Entries]) -> set[str]:
    dates = [name for name, schema in operation.keys.inputs.items() if schema.type == "date"]
    calls = {side: binding for side, binding in operation.bindings.items() if binding.is_python_call}
    found = set()
    for name in dates:
        sides = {side: _parameter(binding, source_of(side), name) for side, binding in calls.items()}
        given = [each for each in sides.values() if each]
        hints = {each.is_hinted_as_a_date for each in given if each.is_hinted}
        if hints == {True}:
            first = given[0]
            if (first.is_hinted or first.is_used_as_a_date) and not first.may_take_text:
                found.add(name)
    return found


def _parameter(binding: Binding, source: Entries, name: str) -> _Parameter | None:
    """None if the input is not passed as it is."""
    if name not in binding.argument_sources:
        return None
    target = target_of(binding, source)
    with suppress(SyntaxError, LookupError, RecursionError):
        module = parse(source[target.path].content)
        function, skipped = _function(module, str(target.name), has_instance=bool(binding.instance))
        keyword = next((key for key, text in (binding.keyword_sources or {}).items() if text == name), None)
        parameter = _bound(function, keyword or skipped + binding.argument_sources.index(name))
        hint = _OR_NONE.sub("", ast.unparse(parameter.annotation)) if parameter.annotation else ""
        uses = set(_uses(module, function, parameter.arg, set()))
        # A decorator may convert text, as pydantic's does.
        is_wrapped = not all(_LEAVES_ARGUMENTS.fullmatch(ast.unparse(each)) for each in function.decorator_list)
        return _Parameter(bool(hint), hint in _spellings_of_date(module), "date" in uses, is_wrapped or "text" in uses)
    return _Parameter()


def _function(module: ast.Module, name: str, *, has_instance: bool) -> tuple[_Function, int]:
    """With the number of parameters that the call fills by itself. Raises LookupError."""
    node: ast.Module | ast.ClassDef | _Function = module
    for part in name.replace("()", "").split("."):
        node = _members(node)[part]
    if isinstance(node, ast.ClassDef):
        node, has_instance = _members(node)["__init__"], True
    if not isinstance(node, _Function):
        raise LookupError(name)
    decorators = set(map(ast.unparse, node.decorator_list))
    is_bound = has_instance or "()" in name or "classmethod" in decorators
    return node, int(is_bound and "staticmethod" not in decorators)


def _members(owner: ast.Module | ast.ClassDef | _Function) -> dict[str, ast.ClassDef | _Function]:
    return {each.name: each for each in owner.body if isinstance(each, ast.ClassDef | _Function)}


def _bound(function: _Function, place: int | str) -> ast.arg:
    """Raises LookupError."""
    positional = [*function.args.posonlyargs, *function.args.args]
    if isinstance(place, int):
        return positional[place]
    return {each.arg: each for each in (*positional, *function.args.kwonlyargs)}[place]


def _spellings_of_date(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (f"{each.asname or each.name}.date" for each in node.names if each.name == "datetime")
        elif isinstance(node, ast.ImportFrom) and node.module == "datetime":
            yield from (each.asname or "date" for each in node.names if each.name in ("date", "*"))


def _uses(module: ast.Module, function: _Function, name: str, seen: set[ast.arg]) -> Iterator[str]:
    """`date` or `text` for each use that only one of them allows, also in the file's functions that it is handed to."""

    def is_it(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == name

    for node in ast.walk(function):
        match node:
            case ast.Attribute(value=owner, attr=attribute) if is_it(owner):
                yield "date" if attribute in _OF_A_DATE else "text" if attribute in _OF_A_TEXT else ""
            case ast.Subscript(value=owner) if is_it(owner):
                yield "text"
            case ast.BinOp(op=ast.Add() | ast.Sub()) | ast.Compare() if any(map(is_it, ast.iter_child_nodes(node))):
                others = list(ast.iter_child_nodes(node))
                if any(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in others):
                    yield "text"
                elif any(isinstance(each, ast.Sub) or "timedelta" in ast.dump(each) for each in others):
                    yield "date"
            case ast.Call(func=ast.Name(id=callee) | ast.Attribute(attr=callee)):
                places: list[int | str] = [n for n, each in enumerate(node.args) if is_it(each)]
                for place in places + [each.arg for each in node.keywords if each.arg and is_it(each.value)]:
                    yield from _uses_by(module, callee, place, seen)


def _uses_by(module: ast.Module, callee: str, place: int | str, seen: set[ast.arg]) -> Iterator[str]:
    own = [each for each in ast.walk(module) if isinstance(each, _Function) and each.name == callee]
    if not own and _TAKES_TEXT.fullmatch(callee):
        yield "text"
    for function in own:
        with suppress(LookupError):
            is_method = _bound(function, 0).arg in ("self", "cls")
            parameter = _bound(function, place + is_method if isinstance(place, int) else place)
            if parameter not in seen:
                seen.add(parameter)
                yield from _uses(module, function, parameter.arg, seen)
