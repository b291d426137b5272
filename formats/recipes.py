"""The functions with which an expression has a Python side build a value of its own, such as a date or an instance."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from modernize.formats.errors import suggest
from modernize.formats.expression_semantics import Semantics
from modernize.formats.expressions import Expression
from modernize.formats.values import Value


class Recipe(NamedTuple):
    """A call of one of those functions, which the side's host carries out."""

    function: str
    operands: tuple[Value, ...]
    keywords: tuple[tuple[str, Value], ...] = ()


_KEYWORDS: dict[str, tuple[str, ...] | None] = {
    "date": (),
    "datetime": ("zone",),
    "time": ("zone",),
    "timedelta": ("weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds"),
    "path": (),
    "tuple": (),
    "set": (),
    "frozenset": (),
    "bytes": (),
    "array": ("dtype",),
    "series": ("index", "dtype", "name"),
    "frame": ("index", "columns", "dtype"),
    "named": (),
    "new": None,
}
"""Those that each takes. None for any."""
_NAME_CODE = ("new", "named")


def _recipe_for(function: str) -> Callable[..., Recipe]:
    def make(*operands: Value, **keywords: Value) -> Recipe:
        if function in _NAME_CODE and not (operands and isinstance(operands[0], str)):
            raise TypeError(f"{function}() first takes a name, such as 'shop.py:Cart'")
        if function in ("tuple", "frozenset"):  # These may be the keys of a dict.
            operands = tuple(tuple(each) if isinstance(each, list) else each for each in operands)
        return Recipe(function, operands, tuple(keywords.items()))

    return make


class WithRecipes(Semantics):
    """For the arguments of a Python `call`."""

    def __init__(self) -> None:
        super().__init__({function: _recipe_for(function) for function in _KEYWORDS})

    def refusal_of_keyword(self, function: str, keyword: str | None) -> str:
        if function not in _KEYWORDS:
            return super().refusal_of_keyword(function, keyword)
        if (known := _KEYWORDS[function]) is None or keyword is None or keyword in known:
            return ""
        return f"{function}() takes no `{keyword}=`. {suggest(keyword, known)}"


def _recipes_in(expression: Expression) -> Iterator[tuple[str, list[ast.expr]]]:
    for node in ast.walk(expression.tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _KEYWORDS:
            yield node.func.id, node.args


def has_recipes(expression: Expression) -> bool:
    return any(_recipes_in(expression))


def code_named_by(expression: Expression) -> Iterator[str]:
    """The classes, factories and values that it spells out."""
    for function, operands in _recipes_in(expression):
        match operands:
            case [ast.Constant(value=str(name)), *_] if function in _NAME_CODE:
                yield name


def entries_of(expression: Expression) -> dict[str, str] | None:
    """The source of each value, if the expression is a dict whose keys are spelled out."""
    if not isinstance(node := expression.tree, ast.Dict):
        return None
    keys = [key.value for key in node.keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
    sources = (str(ast.get_source_segment(f"({expression.source}\n)", value)) for value in node.values)
    return dict(zip(keys, sources, strict=True)) if len(keys) == len(node.keys) else None
