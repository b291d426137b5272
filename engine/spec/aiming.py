"""The cases that the graph asks for: one for each `when`, one along each path, and three at each bound."""

import ast
import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import Subject
from modernize.engine.spec.paths import NodePath
from modernize.engine.spec.wishes import Bound, Wish, WishSolver, bounds_in, conjuncts
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.simplest import simplest
from modernize.engine.values.trees import OutsideDomainError, general, leaves_of, with_changes
from modernize.formats.domains import Arrays, Domain, Either, Objects, Scale, value_at
from modernize.formats.graph_checks import CheckedGraph, CheckedNode, Claim, ClaimCheck
from modernize.formats.predicates import Predicate
from modernize.formats.values import Value

_ATTEMPTS = 4
"""Cases that are solved from for one aim. One that four do not meet is left to the guided search."""
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)

Plan = list[tuple[str, list[Wish]]]
"""The operations to run, in order, with what should be true of the inputs of each."""


def _wishes(predicates: Iterable[Predicate | None]) -> list[Wish]:
    return [Wish(each.tree) for each in predicates if each]


def _is_about_a_quantity(comparison: ast.Compare) -> bool:
    texts = (each for each in ast.walk(comparison) if isinstance(each, ast.Constant) and isinstance(each.value, str))
    return isinstance(comparison.ops[0], _ORDERINGS) or not any(texts)


class Aims:
    """Makes cases that meet conditions of the graph, for one operation or workflow."""

    def __init__(self, harness: Harness, subject: Subject, graph: CheckedGraph, sampler: Sampler) -> None:
        self._subject = subject
        self._graph = graph
        self._sampler = sampler
        self._solvers = {
            each.name: WishSolver(harness.operation_subject(each.name).inputs, sampler) for each in subject.operations
        }
        self._errors = {(edge.source, edge.target) for edge in graph.keys.edges if edge.label == "error"}

    def values(self, paths: Sequence[NodePath]) -> Iterator[Value]:
        places = list(self._places())
        for plan, check in places:
            if check.when or check.then:
                yield from self._case(_with(plan, _wishes([check.when])), is_plain=True)
        links = {link for path in paths for link in pairwise(path)}
        edges = [(edge.source, edge.target) for edge in self._graph.keys.edges]
        for path in (*paths, *(edge for edge in edges if edge not in links)):
            yield from self._case(self._plan(path))
        for plan, predicate in self._predicates(places):
            for bound in bounds_in(predicate.tree):
                if _is_about_a_quantity(bound.comparison):
                    for offset in (0, 1, -1):
                        yield from self._case(_with(plan, list(bound.context)), (bound, offset))

    @cached_property
    def _homes(self) -> dict[Claim, tuple[str, list[Predicate], ClaimCheck]]:
        """For each claim, an operation and what must hold there for the claim to apply."""
        nodes = ((name, node) for name in self._solvers for node in self._graph.contracts[name].nodes)
        return {
            check.claim: (name, [*node.pre, *filter(None, [check.when])], check)
            for name, node in nodes
            for check in node.checks
        }

    def _conditions(self, claim: Claim) -> tuple[str, list[Wish]]:
        operation, predicates, _ = self._homes[claim]
        return operation, _wishes(predicates)

    def relates_amounts(self, claim: Claim) -> bool:
        """Whether its `then` computes or orders anything, so that an overflow or a cap could make it false."""
        then = self._homes[claim][2].then
        return then is not None and any(isinstance(each, (ast.BinOp, *_ORDERINGS)) for each in ast.walk(then.tree))

    def enlarged(self, claim: Claim, value: Value) -> Iterator[Value]:
        """The value with each number that the claim's conditions leave free as large as it can be."""
        read = (path for each in self._homes[claim][1] for path in each.leaves)
        bound = {("inputs", *(key for key in path if isinstance(key, str))) for path in read}
        step = self._subject.step_paths(value)[-1][0]
        largest = {
            leaf.path: leaf.domain.value(leaf.domain.high)
            for leaf in leaves_of(self._subject.domain, value)
            if isinstance(leaf.domain, Scale) and leaf.domain.high is not None and leaf.domain.kind != "date"
            if leaf.path[: len(step)] == step and general(leaf.path[len(step) :]) not in bound
        }
        with contextlib.suppress(OutsideDomainError):
            yield with_changes(self._subject.domain, value, largest)

    def distance(self, claim: Claim, value: Value) -> int:
        """How many of the claim's conditions the value's last step of its operation does not meet."""
        operation, wishes = self._conditions(claim)
        steps = [path for path, name in self._subject.step_paths(value) if name == operation]
        inputs = value_at(value, steps[-1])["inputs"] if steps else {}
        terms = (Wish(term) for wish in wishes for term in conjuncts(wish.condition))
        return sum(not self._solvers[operation].are_met([term], inputs) for term in terms)

    def into(self, claim: Claim, value: Value) -> Iterator[Value]:
        """The value, changed only as far as the claim needs to apply."""
        with contextlib.suppress(OutsideDomainError):
            yield self._solved(value, [self._conditions(claim)], None)

    def onto_bounds(self, claim: Claim, value: Value) -> Iterator[Value]:
        """For a value to which the claim applies: others at the edges of where it does."""
        operation, wishes = self._conditions(claim)
        bounds = (bound for wish in wishes for bound in bounds_in(wish.condition))
        for bound in (each for each in bounds if _is_about_a_quantity(each.comparison)):
            for offset in (0, 1, -1):
                with contextlib.suppress(OutsideDomainError):
                    moved = self._solved(value, [(operation, [])], (bound, offset))
                    if not self.distance(claim, moved):
                        yield moved
                        break

    def _places(self) -> Iterator[tuple[Plan, ClaimCheck]]:
        """Each check, with the way to where it applies."""
        for name in self._solvers:
            contract = self._graph.contracts[name]
            for node in contract.nodes:
                plan = self._way_to(node, name) if node.checks else []
                yield from ((_with(plan, _wishes(node.pre)), check) for check in node.checks)
            anywhere: Plan = [(name, [])]
            yield from ((anywhere, check) for check in (*contract.invariants, *contract.relations))

    def _predicates(self, places: list[tuple[Plan, ClaimCheck]]) -> Iterator[tuple[Plan, Predicate]]:
        yield from ((plan, check.when) for plan, check in places if check.when)
        for name in self._solvers:
            for node in self._graph.contracts[name].nodes:
                for predicate in node.pre:
                    others = _wishes(each for each in node.pre if each is not predicate)
                    yield _with(self._way_to(node, name), others), predicate
        for plan, check in places:
            if check.then and not check.change:
                yield _with(plan, _wishes([check.when])), check.then

    @cached_property
    def _before(self) -> dict[str, list[str]]:
        before = defaultdict(list)
        for edge in self._graph.keys.edges:
            before[edge.target].append(edge.source)
        return before

    def _way_to(self, node: CheckedNode, operation: str) -> Plan:
        """The steps that the edges put before a node's own, and that step with nothing asked of it yet."""
        path = [node.keys.id]
        while len(self._solvers) > 1 and self._before[path[-1]]:
            path.append(self._sampler.random.choice(self._before[path[-1]]))
        plan = self._plan(tuple(reversed(path)))
        return [*(plan[:-1] if plan and plan[-1][0] == operation else plan), (operation, [])]

    def _plan(self, path: NodePath) -> Plan:
        asked = []
        for name, following in zip(path, (*path[1:], ""), strict=True):
            node = self._graph.nodes[name]
            errors = [
                each.when for each in node.checks if each.claim.kind == "error" and (name, following) in self._errors
            ]
            if node.operation in self._solvers:
                asked.append((str(node.operation), _wishes([*node.pre, *errors[:1]])))
        steps = groupby(asked, key=lambda pair: pair[0])
        return [(operation, [wish for _, wishes in own for wish in wishes]) for operation, own in steps]

    def _base(self, plan: Plan, is_plain: bool) -> Value:
        domain = self._subject.domain

        def draw(part: Domain) -> Value:
            return simplest(part) if is_plain else self._sampler.value(part)

        assert isinstance(domain, Objects)
        if isinstance(steps := domain.fields.get("steps"), Arrays):
            assert isinstance(steps.items, Either)
            options = {simplest(option)["operation"]: option for option in steps.items.options}
            planned = [draw(options[name]) for name, _ in plan if name in options][-(steps.most or 0) :]
            if not planned:
                raise OutsideDomainError
            value = {**simplest(domain), "steps": planned}
        else:
            value = draw(domain)
        # Steps that name the same customer or order are the ones that get anywhere.
        return value if is_plain else Mutator(domain, self._sampler).linked(value)

    def _case(self, plan: Plan, pin: tuple[Bound, int] | None = None, *, is_plain: bool = False) -> Iterator[Value]:
        """One value, if one is found."""
        for attempt in range(_ATTEMPTS if plan else 0):
            with contextlib.suppress(OutsideDomainError):
                value = self._solved(self._base(plan, is_plain and not attempt), plan, pin)
                if self._subject.admits(value):
                    yield value
                    return

    def _solved(self, value: Value, plan: Plan, pin: tuple[Bound, int] | None) -> Value:
        steps = self._subject.step_paths(value)
        for number, (operation, wishes) in reversed(list(enumerate(plan))):
            if not (own := [n for n, (_, name) in enumerate(steps) if name == operation]):
                continue  # It is a step of the setup.
            path, steps = steps[own[-1]][0], steps[: own[-1]]
            own_pin = pin if number == len(plan) - 1 else None
            inputs = self._solvers[operation].meeting(wishes, value_at(value, path)["inputs"], own_pin)
            value = with_changes(self._subject.domain, value, {(*path, "inputs"): inputs})
        return value


def _with(plan: Plan, wishes: list[Wish]) -> Plan:
    """The plan, asking more of its last step."""
    return [*plan[:-1], (plan[-1][0], [*plan[-1][1], *wishes])]
