"""What the parts of an expression mean. `Expression` walks the syntax, and asks a `Semantics` for each part."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from modernize.formats.expression_functions import KEYWORDS, OPERATIONS, exact
from modernize.formats.values import MAX_DEPTH, Value

MAX_STEPS = 5_000_000
"""What one evaluation may visit or make, so that a short expression can take neither hours nor gigabytes."""
STEPS_LEFT = "steps left"
"""The key of the scope under which they are counted. No name in an expression has a space."""

Scope = dict[str, Value]
Code = Callable[[Scope], Value]
_TEXTS, _CONTAINERS = (str, bytes), (list, tuple, dict)


class ForClause(NamedTuple):
    """One `for` of a comprehension, with the `if` clauses after it."""

    items: Code
    names: list[str]
    unpacks: bool
    tests: list[Code]


class Semantics:
    """Evaluates on plain values. Subclasses evaluate on symbols, or note each comparison."""

    def __init__(self, extra_functions: Mapping[str, Callable[..., Value]] | None = None) -> None:
        self.extra_functions = extra_functions or {}

    def constant(self, value: Value) -> Value:
        return value

    def operation(self, name: str) -> Callable[..., Value]:
        return self.extra_functions.get(name) or OPERATIONS[name]

    def refusal_of_keyword(self, function: str, keyword: str | None) -> str:
        """Empty if the function takes it. None stands for `**`."""
        spelled = f"{keyword}=" if keyword else "**"
        return "" if keyword in KEYWORDS else f"`{spelled}` is not allowed in an expression. Use a comprehension."

    def keywords(self, merged: Value) -> dict[str, Value]:
        """Those that stand after `**` in a call."""
        if not isinstance(merged, dict) or not all(isinstance(key, str) for key in merged):
            raise TypeError(f"keyword arguments are a dict with texts for keys, and not {merged!r:.40}")
        return merged

    def conditional(self, test: Code, then: Code, otherwise: Code) -> Code:
        return lambda scope: then(scope) if test(scope) else otherwise(scope)

    def junction(self, operands: list[Code], *, is_or: bool) -> Code:
        def run(scope: Scope) -> Value:
            for operand in operands:
                if bool(value := operand(scope)) is is_or:
                    break
            return value

        return run

    def comparisons(self, first: Code, others: list[tuple[str, Code]]) -> Code:
        """A chain such as `a < b <= c`. Each of the others comes with the sign before it."""
        links = [(self.comparison(sign), operand) for sign, operand in others]

        def run(scope: Scope) -> bool:
            left = exact(first(scope))
            for test, operand in links:
                if not test(left, right := exact(operand(scope)), scope):
                    return False
                left = right
            return True

        return run

    def comparison(self, sign: str) -> Callable[[Value, Value, Scope], bool]:
        test = OPERATIONS[sign]
        return lambda left, right, _: test(left, right)

    def comprehension(self, item: Code, clauses: list[ForClause], steps_a_turn: int) -> Code:
        def walk(scope: Scope, depth: int) -> Iterator[Value]:
            if depth == len(clauses):
                yield item(scope)
                return
            items, names, unpacks, tests = clauses[depth]
            for value in items(scope):
                _spend(steps_a_turn, scope)
                scope.update(zip(names, value if unpacks else [value], strict=True))
                if all(test(scope) for test in tests):
                    yield from walk(scope, depth + 1)

        return lambda scope: list(walk(dict(scope), 0))


def _spend(steps: int, scope: Scope) -> None:
    scope[STEPS_LEFT][0] -= steps
    if scope[STEPS_LEFT][0] < 0:
        raise ValueError(f"it takes more than {MAX_STEPS:,} steps")


def paid_for(value: Value, scope: Scope) -> Value:
    """Spends a step for each item at any depth, as often as it occurs, and for every 32 characters."""
    if isinstance(value, _TEXTS):
        _spend(len(value) >> 5, scope)
    elif isinstance(value, _CONTAINERS):
        level = [value]
        for _ in range(MAX_DEPTH):
            _spend(sum(map(len, level)), scope)
            items = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
            _spend(sum(len(item) >> 5 for item in items if isinstance(item, _TEXTS)), scope)
            if not (level := [item for item in items if isinstance(item, _CONTAINERS)]):
                return value
        raise ValueError(f"a value is nested more than {MAX_DEPTH} deep")
    return value
