"""Changes a step's inputs until conditions over them come out as wanted. Nothing has to run for that."""

import ast
import contextlib
import copy
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from modernize.engine.values.mutation import fitted
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Part, narrowed, with_changes
from modernize.formats.domains import Arrays, Domain, Floats, Objects, Scale, exact_number
from modernize.formats.errors import BundleError, Place
from modernize.formats.expressions import EvaluationError
from modernize.formats.predicates import FieldPath, Predicate, field_of, options_of
from modernize.formats.values import Value

_ROUNDS = 3
"""Over all the conditions, since meeting one can undo another. More seldom settle what three do not."""
_GUESSES = 8
"""Random values for a field whose condition cannot be solved for."""
_MOST_ITEMS = 200
_FLOAT_STEP = 1e-6


class Wish(NamedTuple):
    """A condition, and how it should come out."""

    condition: ast.expr
    outcome: bool = True


class Bound(NamedTuple):
    """A comparison, and what must be so for it to decide its predicate."""

    comparison: ast.Compare
    context: tuple[Wish, ...]


def _links(node: ast.Compare) -> list[ast.Compare]:
    pairs = pairwise([node.left, *node.comparators])
    return [ast.Compare(left, [symbol], [right]) for symbol, (left, right) in zip(node.ops, pairs, strict=True)]


def _quantified(node: ast.expr) -> tuple[bool, ast.expr, str, ast.expr] | None:
    """For `any` or `all` over one list: whether it is `any`, the list, the variable, and what is asked of an item."""
    match node:
        case ast.Call(
            ast.Name("any" | "all" as name),
            [ast.GeneratorExp(test, [loop]) | ast.ListComp(test, [loop])],
        ) if isinstance(loop.target, ast.Name):
            filters = [each if name == "any" else ast.UnaryOp(ast.Not(), each) for each in loop.ifs]
            joined = ast.BoolOp(ast.And() if name == "any" else ast.Or(), [*filters, test])
            return name == "any", loop.iter, loop.target.id, joined if filters else test
    return None


def _for_item(test: ast.expr, variable: str, items: ast.expr, index: int) -> ast.expr:
    class Substitution(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return ast.Subscript(items, ast.Constant(index), ast.Load()) if node.id == variable else node

    return ast.BoolOp(ast.And(), [Substitution().visit(copy.deepcopy(test))])


def conjuncts(node: ast.expr) -> list[ast.expr]:
    return node.values if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) else [node]


def bounds_in(node: ast.expr, context: tuple[Wish, ...] = ()) -> Iterator[Bound]:
    if isinstance(node, ast.BoolOp):
        for operand in node.values:
            others = (Wish(each, isinstance(node.op, ast.And)) for each in node.values if each is not operand)
            yield from bounds_in(operand, (*context, *others))
    elif isinstance(node, ast.UnaryOp):
        yield from bounds_in(node.operand, context)
    elif isinstance(node, ast.Compare):
        yield from (Bound(link, context) for link in _links(node))
    elif quantified := _quantified(node):
        _, items, variable, test = quantified
        yield from bounds_in(_for_item(test, variable, items, 0), context)


class Steering:
    """Changes the inputs of one operation to meet conditions.

    What reads an output, or a sum of several inputs, is left to the guided search.
    """

    def __init__(self, inputs: Objects, sampler: Sampler) -> None:
        self._inputs = inputs
        self._sampler = sampler
        self._random = sampler.random
        self._compiled = lru_cache(4096)(self._compile)

    def _compile(self, node: ast.expr) -> Predicate | None:
        try:
            return Predicate(ast.unparse(node), Place(""), self._inputs.fields)
        except BundleError:
            return None

    def _value(self, node: ast.expr, inputs: Value) -> Value:
        if not (predicate := self._compiled(node)):
            raise EvaluationError(Place(""), "it reads an output")
        return predicate(inputs)

    def _is_met(self, wish: Wish, inputs: Value) -> bool:
        try:
            return bool(self._value(wish.condition, inputs)) is wish.outcome
        except EvaluationError:
            return False

    def are_met(self, wishes: Sequence[Wish], inputs: Value) -> bool:
        return all(self._is_met(wish, inputs) for wish in wishes if self._compiled(wish.condition))

    def steered(self, wishes: Sequence[Wish], inputs: Value) -> Value:
        for _ in range(_ROUNDS):
            for wish in wishes:
                inputs = self._granted(wish, inputs)
            if self.are_met(wishes, inputs):
                break
        return inputs

    def _granted(self, wish: Wish, inputs: Value) -> Value:
        node, outcome = wish
        if self._is_met(wish, inputs):
            return inputs
        if isinstance(node, ast.Compare) and node.ops[1:]:
            node = ast.BoolOp(ast.And(), list(_links(node)))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self._granted(Wish(node.operand, not outcome), inputs)
        if isinstance(node, ast.BoolOp):
            needs_all = isinstance(node.op, ast.And) is outcome
            for operand in node.values if needs_all else [self._random.choice(node.values)]:
                inputs = self._granted(Wish(operand, outcome), inputs)
            return inputs
        if not self._compiled(node):
            return inputs
        with contextlib.suppress(EvaluationError, OutsideDomainError):
            if quantified := _quantified(node):
                is_any, items, variable, test = quantified
                listed = self._value(items, inputs)
                every = range(min(len(listed), _MOST_ITEMS) if isinstance(listed, list) else 0)
                for index in [0] if is_any is outcome else every:
                    inputs = self._granted(Wish(_for_item(test, variable, items, index), outcome), inputs)
                return inputs
            return next((each for each in self._attempts(node, inputs) if self._is_met(wish, each)), inputs)
        return inputs

    def _attempts(self, node: ast.expr, inputs: Value) -> Iterator[Value]:
        predicate = self._compiled(node)
        assert predicate
        parts = []
        for path in predicate.leaves:
            inputs, part = self._part(path, inputs)
            parts.append(part)
        if isinstance(node, ast.Compare):
            for offset in (0, *self._random.sample((1, -1), 2)):
                yield from self.at_bound(node, offset, inputs)
        for _ in range(_GUESSES * len(parts)):
            part = self._random.choice(parts)
            with contextlib.suppress(OutsideDomainError):
                yield with_changes(self._inputs, inputs, {part.path: self._guess(part, predicate.literals)})

    def _guess(self, part: Part, literals: Sequence[Value]) -> Value:
        if literals and self._random.random() < 0.4:
            return fitted(part.declared, self._random.choice(literals))
        return self._sampler.value(part.declared)

    def _part(self, path: FieldPath, inputs: Value) -> tuple[Value, Part]:
        """The inputs, with any list on the way made long enough, and as much of the path as they have."""
        part = Part((), self._inputs, self._inputs, inputs)
        for key in path:
            if isinstance(part.domain, Arrays) and isinstance(key, int):
                if not -len(part.value) <= key < len(part.value):
                    inputs = self._resized(inputs, part, key + 1 if key >= 0 else -key)
                    return self._part(path, inputs)
                key, declared = key % len(part.value), part.domain.items
            elif isinstance(part.domain, Objects) and isinstance(key, str) and key in part.domain.fields:
                declared = part.domain.fields[key]
            else:
                break
            part = Part((*part.path, key), narrowed(declared, part.value[key]), declared, part.value[key])
        return inputs, part

    def _resized(self, inputs: Value, part: Part, length: int) -> Value:
        if not isinstance(part.domain, Arrays):
            return with_changes(
                self._inputs, inputs, {part.path: fitted(part.declared, (str(part.value) + "a" * length)[:length])}
            )
        if not part.domain.allows(length) or length > _MOST_ITEMS:
            raise OutsideDomainError
        more = (self._sampler.value(part.domain.items) for _ in range(length - len(part.value)))
        if len(items := part.domain.tidy([*part.value[:length], *more])) != length:
            raise OutsideDomainError
        return with_changes(self._inputs, inputs, {part.path: items})

    def at_bound(self, comparison: ast.Compare, offset: int, inputs: Value) -> Iterator[Value]:
        """The inputs with one operand, a field or its length, that many units from the other."""
        left, right = comparison.left, comparison.comparators[0]
        for own, other in ((left, right), (right, left)):
            is_length = isinstance(own, ast.Call) and ast.unparse(own.func) == "len" and len(own.args) == 1
            path = field_of(own.args[0] if is_length and isinstance(own, ast.Call) else own)
            if not path or path[0] not in self._inputs.fields:
                continue
            with contextlib.suppress(EvaluationError, OutsideDomainError):
                grown, part = self._part(path, inputs)
                bound = self._value(other, grown)
                if isinstance(comparison.ops[0], ast.In | ast.NotIn) and isinstance(bound, list | dict) and bound:
                    bound = self._random.choice(list(bound))
                if is_length and isinstance(bound, int) and 0 <= bound + offset <= _MOST_ITEMS:
                    yield self._resized(grown, part, bound + offset)
                elif not is_length and len(part.path) == len(path):
                    yield with_changes(self._inputs, grown, {part.path: _near(part.declared, bound, offset)})


def _near(declared: Domain, bound: Value, offset: int) -> Value:
    number = exact_number(bound)
    for domain in options_of(declared):
        if isinstance(domain, Scale) and domain.kind != "date" and number is not None:
            # A bound between two values of the scale has the lower for its own.
            units: int | None = int(number.scaleb(domain.places).to_integral_value("ROUND_FLOOR"))
        elif isinstance(domain, Floats) and number is not None:
            return fitted(domain, float(number) + offset * _FLOAT_STEP * max(abs(float(number)), 1))
        else:
            units = domain.units(bound) if isinstance(domain, Scale) else None
        if isinstance(domain, Scale) and units is not None and domain.spans(units + offset):
            return domain.value(units + offset)
    if offset:
        raise OutsideDomainError
    return fitted(declared, bound)
