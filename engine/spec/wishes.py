"""Conditions of the graph that a case should meet, and the changes to its inputs that meet them."""

import ast
import contextlib
import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from modernize.engine.solver.case_inputs import CaseInputs
from modernize.engine.solver.solver import Solver
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter, room_for_terms
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.domains import Objects, Scale
from modernize.formats.errors import BundleError, Place
from modernize.formats.expressions import EvaluationError
from modernize.formats.predicates import Predicate
from modernize.formats.values import Value
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic import terms
from modernize.languages.symbolic.inputs import symbol
from modernize.languages.symbolic.manifest_terms import truth
from modernize.languages.symbolic.predicate_terms import comparison, predicate_term
from modernize.languages.symbolic.terms import TRUE, ZERO, Term, and_, by_kind, const, not_, or_

_WORK = 20_000
"""For one case. A condition that takes more is left to the guided search."""
_ANSWERS_KEPT = 3
"""For one test. Trying an earlier answer takes a tenth of the time of a query, and a few keep the cases varied."""
_MOST_FAILURES = 4
"""Of the same tests. The graph asks for some thousands of times, whether or not they can be met."""
_MOST_REMEMBERED = 4096
"""Conditions that are kept compiled."""
_FLOAT_STEP = Decimal("0.000001")
_DAYS = Scale("date", 1, date.max.toordinal())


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


class WishSolver:
    """Changes the inputs of one operation to meet conditions. What reads an output is left to the guided search."""

    def __init__(self, inputs: Objects, sampler: Sampler) -> None:
        self._inputs = inputs
        self._sampler = sampler
        self._random = sampler.random
        self._symbols = {name: symbol(name, domain) for name, domain in inputs.fields.items()}
        self._meter = WorkCounter()
        self._solver = Solver(self._meter, self._random)
        self._compiled = lru_cache(_MOST_REMEMBERED)(self._compile)
        self._term = lru_cache(_MOST_REMEMBERED)(lambda node: predicate_term(ast.unparse(node), self._symbols))
        self._answers: defaultdict[Term, list[dict[Term, Value]]] = defaultdict(list)
        self._failures: defaultdict[frozenset[Term], int] = defaultdict(int)

    def _compile(self, node: ast.expr) -> Predicate | None:
        try:
            return Predicate(ast.unparse(node), Place(""), self._inputs.fields)
        except BundleError:
            return None

    def are_met(self, wishes: Sequence[Wish], inputs: Value) -> bool:
        try:
            return all(bool(test(inputs)) is way for node, way in wishes if (test := self._compiled(node)))
        except EvaluationError:
            return False

    def meeting(self, wishes: Sequence[Wish], inputs: Value, pin: tuple[Bound, int] | None = None) -> Value:
        """With `pin`, its operands are also that many units apart. Raises OutsideDomainError."""
        with room_for_terms():
            case = CaseInputs(self._inputs, inputs, self._sampler, self._meter)
            start = case.witness()
            tests = (truth(self._term(node)) if way else not_(truth(self._term(node))) for node, way in wishes)
            goals = [_as_far_as_known(test) or TRUE for test in tests]
            found = None
            if pin:
                # A bound is worth a case even where the other conditions cannot hold with it.
                pinned = self._at_bound(pin[0].comparison, pin[1], start)
                found = self._solved([*goals, pinned], start)
                if not found and (start := self._solved(goals, start) or start):
                    found = self._solved([pinned], start)
            elif found := self._solved(goals, start):
                inputs = case.changed_to(found)
                if self.are_met(wishes, inputs):
                    return inputs
            if not found or not pin:
                raise OutsideDomainError
            return case.changed_to(found)

    def _solved(self, tests: list[Term], start: Witness) -> Witness | None:
        goals = terms.conjuncts(and_(*tests))
        failing = [goal for goal in goals if start(goal) is not True]
        if all(len(self._answers[goal]) >= _ANSWERS_KEPT for goal in failing):
            answers = [self._random.choice(self._answers[goal]) for goal in failing]
            guess = start.changed({leaf: value for answer in answers for leaf, value in answer.items()})
            if all(guess(goal) is True for goal in goals):
                return guess
        if terms.FALSE in goals or self._failures[frozenset(goals)] >= _MOST_FAILURES:
            return None
        found = self._solver.solve(goals, start, _WORK)
        self._solver.rest()
        if not found:
            self._failures[frozenset(goals)] += _MOST_FAILURES if self._solver.is_hopeless else 1
            return None
        for goal in failing:
            answer = {leaf: found(leaf) for leaf in terms.walk(goal) if leaf.op == "input"}
            if UNKNOWN not in answer.values():
                self._answers[goal] = [*self._answers[goal], answer][-_ANSWERS_KEPT:]
        return found

    def _at_bound(self, node: ast.Compare, offset: int, start: Witness) -> Term:
        """The test that the left operand is so many of its own units above the right."""
        left, right = self._term(node.left), self._term(node.comparators[0])
        if isinstance(node.ops[0], ast.In | ast.NotIn):
            if not (members := terms.entries_in(right) if right.op in ("list", "record") else []):
                return terms.FALSE
            right = self._random.choice(members)[right.op == "list"]
        if left.is_constant:
            left, right = right, left

        def apart(one: Term, other: Term) -> Term:
            if one.is_number and other.is_number:
                return _units_apart(one, other, offset)
            if not offset:
                return comparison("==", one, other)
            with contextlib.suppress(TypeError, ValueError):
                day = _DAYS.value(_DAYS.units(start(other)) + offset)  # type: ignore[operator]
                return and_(ops.equal(other, const(str(start(other)))), ops.equal(one, const(str(day))))
            return terms.FALSE

        return _as_far_as_known(truth(by_kind(apart, left, right))) or terms.FALSE


def _units_apart(left: Term, right: Term, offset: int) -> Term:
    """A bound that lies between two values of the left operand has the lower for its own."""
    unit = _FLOAT_STEP if left.places is None else Decimal(1).scaleb(-left.places)
    gap = ops.arithmetic("-", ops.arithmetic("-", left, const(offset * unit)), right)
    if right.is_constant or offset:
        return and_(ops.compare("<=", gap, ZERO), ops.compare(">", gap, const(-unit)))
    return ops.equal(gap, ZERO)


def _as_far_as_known(test: Term) -> Term | None:
    """The test without its parts that read outputs. None if that leaves nothing."""
    if test.op == "not":
        return (inner := _as_far_as_known(test.args[0])) and not_(inner)
    if test.op in ("and", "or"):
        parts = list(filter(None, map(_as_far_as_known, test.args)))
        return (and_ if test.op == "and" else or_)(*parts) if parts else None
    return None if test.op == "unknown" else test
