"""The graph's expressions. They also tell which fields they read, and how near each comparison came."""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise

from modernize.formats.domains import Arrays, Choice, Domain, Either, Objects
from modernize.formats.errors import Place, suggest
from modernize.formats.expression_semantics import Scope, Semantics
from modernize.formats.expressions import Expression
from modernize.formats.values import Value

FieldPath = tuple[str | int | None, ...]
"""None stands for any item or key."""

COMPARED = "comparisons made"
"""A list under this key of the scope gains (predicate, number of the comparison, left, right) for each one made."""


class _NotingComparisons(Semantics):
    """Evaluates on values, and notes the operands of each comparison for the search."""

    def __init__(self, predicate: "Predicate") -> None:
        super().__init__()
        self._predicate = predicate

    def comparison(self, sign: str) -> Callable[[Value, Value, Scope], bool]:
        predicate, test = self._predicate, self.operation(sign)
        number = predicate.comparisons
        predicate.comparisons += 1

        def noted(left: Value, right: Value, scope: Scope) -> bool:
            if (made := scope.get(COMPARED)) is not None:
                made.append((predicate, number, left, right))
            return bool(test(left, right))

        return noted


class Predicate(Expression):
    """An expression of the graph."""

    def __init__(self, source: str, place: Place, names: Collection[str]) -> None:
        self.comparisons = 0
        super().__init__(source, place, names, _NotingComparisons(self))
        self.fields = list(dict.fromkeys(_fields(self.tree, {})))
        wholes = {path[:-1] for path in self.fields}
        self.leaves = [path for path in self.fields if path not in wholes]
        """The fields of which no part is read."""

    def check_inputs(self, inputs: Objects) -> None:
        """Refuses a field that the inputs never have."""
        for path in self.fields:
            check_field(path, inputs, self.place)


def field_of(node: ast.expr, aliases: Mapping[str, FieldPath | None] = {}) -> FieldPath | None:
    """The path that a node reads, if it is no more than a name with fields and indexes."""
    match node:
        case ast.Name(id=name):
            return aliases.get(name, (name,))
        case ast.Attribute(value=owner, attr=key) | ast.Subscript(owner, ast.Constant(value=str() | int() as key)):
            return (whole := field_of(owner, aliases)) and (*whole, key)
        case ast.Subscript(owner, ast.UnaryOp(ast.USub(), ast.Constant(value=int() as from_the_end))):
            return (whole := field_of(owner, aliases)) and (*whole, -from_the_end)
        case ast.Subscript(owner, ast.Slice()):
            return (whole := field_of(owner, aliases)) and whole
        case ast.Subscript(owner):
            return (whole := field_of(owner, aliases)) and (*whole, None)
    return None


def _fields(node: ast.AST, aliases: dict[str, FieldPath | None]) -> Iterator[FieldPath]:
    """`aliases` has, for each variable of a comprehension, the path of what it runs over."""
    if isinstance(node, ast.Call):
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        children: list[ast.AST] = [*owner, *node.args, *node.keywords]
    elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp):
        for loop in node.generators:
            yield from _fields(loop.iter, aliases)
            whole = field_of(loop.iter, aliases) if isinstance(loop.target, ast.Name) else None
            names = (each.id for each in ast.walk(loop.target) if isinstance(each, ast.Name))
            aliases = aliases | dict.fromkeys(names, whole and (*whole, None))
        children = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        children += [test for loop in node.generators for test in loop.ifs]
    else:
        if isinstance(node, ast.expr) and (path := field_of(node, aliases)):
            yield path
        children = list(ast.iter_child_nodes(node))
    for child in children:
        yield from _fields(child, aliases)


def spell_field(path: FieldPath) -> str:
    keys = (
        "[*]" if key is None else f".{key}" if isinstance(key, str) and key.isidentifier() else f"[{key!r}]"
        for key in path
    )
    return "".join(keys).removeprefix(".")


def options_of(domain: Domain) -> list[Domain]:
    return (
        [each for option in domain.options for each in options_of(option)] if isinstance(domain, Either) else [domain]
    )


def check_field(path: FieldPath, inputs: Objects, place: Place) -> None:
    """A path that does not start at an input is let through."""
    if path[0] not in inputs.fields:
        return
    domains = [inputs.fields[str(path[0])]]
    for depth, (_, key) in enumerate(pairwise(path), 1):
        options = [option for domain in domains for option in options_of(domain)]
        listed = (value for option in options if isinstance(option, Choice) for value in option.values)
        if any(isinstance(value, dict | list) for value in listed):
            return
        objects = [option for option in options if isinstance(option, Objects)]
        if isinstance(key, str):
            if not (domains := [each.fields[key] for each in objects if key in each.fields]):
                known = [name for each in objects for name in each.fields]
                mend = suggest(key, known) if known else f"It is {options[-1].describe()}."
                raise place.error(f"`{spell_field(path[:depth])}` has no field `{key}`. {mend}")
        elif objects or not (domains := [option.items for option in options if isinstance(option, Arrays)]):
            return
