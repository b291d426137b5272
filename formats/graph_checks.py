"""A graph, checked against its manifest and compiled: for each operation, what applies and what must hold."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, TypeAlias

from modernize.formats.domains import Objects
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.graph import GRAPH_NAME, Graph, Node, Relation, RuleCategory, Source
from modernize.formats.graph_structure import structural_problems
from modernize.formats.operations import CheckedOperation
from modernize.formats.predicates import FieldPath, Predicate, check_field, field_of
from modernize.formats.trace import CHANNELS

CHANGED = "changed"
_MOST_PROBLEMS = 20
"""Reported at once. One wrong name can spoil every predicate of a large graph, and each suggestion takes a search."""

ClaimKind: TypeAlias = Literal["rule", "post", "error", "invariant", "constraint", "relation"]


@dataclass(frozen=True, eq=False)
class Claim:
    """Anything in the graph that a run can find true or false."""

    id: str
    kind: ClaimKind
    text: str = ""
    when: str | None = None
    then: str | None = None
    source: Source | None = None
    category: RuleCategory = "explicit"


@dataclass(frozen=True, eq=False)
class ClaimCheck:
    """A claim with its predicates compiled for one node or operation. A rule that two nodes hold has two."""

    claim: Claim
    when: Predicate | None
    then: Predicate | None
    change: Mapping[FieldPath, Predicate] = field(default_factory=dict)

    @property
    def predicates(self) -> list[Predicate]:
        return [each for each in (self.when, self.then, *self.change.values()) if each]


@dataclass(frozen=True, eq=False)
class CheckedNode:
    """A node of the graph, with its predicates compiled."""

    keys: Node
    operation: str | None
    pre: list[Predicate]
    checks: list[ClaimCheck]


@dataclass
class Contract:
    """All that the graph says of one operation."""

    nodes: list[CheckedNode] = field(default_factory=list)
    invariants: list[ClaimCheck] = field(default_factory=list)
    relations: list[ClaimCheck] = field(default_factory=list)

    def checks(self) -> list[ClaimCheck]:
        return [*(each for node in self.nodes for each in node.checks), *self.invariants, *self.relations]

    def predicates(self) -> Iterator[Predicate]:
        for node in self.nodes:
            yield from node.pre
        for check in self.checks():
            yield from check.predicates


class CheckedGraph:
    """A graph that fits its manifest, compiled into a `Contract` for each operation."""

    def __init__(self, graph: Graph, operations: Mapping[str, CheckedOperation], file: str = GRAPH_NAME) -> None:
        """Raises BundleError, with a line for each problem. A record's fields are left to `check_inputs`."""
        self.keys = graph
        self.place = Place(file)
        self.contracts = {name: Contract() for name in operations}
        self.nodes: dict[str, CheckedNode] = {}
        self.claims = [
            Claim(rule.id, "rule", rule.text, rule.when, rule.then, rule.source, rule.category) for rule in graph.rules
        ]
        self._operations = operations
        self._rules = {claim.id: (claim, self.place / "rules" / n) for n, claim in enumerate(self.claims)}
        self._problems = list(islice(structural_problems(graph, self.place), _MOST_PROBLEMS))
        for number, node in enumerate(graph.nodes):
            with self._noting():
                self._add_node(node, self.place / "nodes" / number)
        for number, source in enumerate(graph.invariants):
            claim = Claim(f"invariants[{number}]", "invariant", then=source)
            self._add_invariant(claim, operations, self.place / "invariants" / number)
        for number, each in enumerate(graph.constraints):
            with self._noting():
                place = self.place / "constraints" / number
                names = [self._operation(each.operation, place)] if each.operation else list(operations)
                if each.holds is not None:
                    claim = Claim(each.id, "constraint", each.text, then=each.holds, source=each.source)
                    self._add_invariant(claim, names, place / "holds")
        for number, relation in enumerate(graph.relations):
            with self._noting():
                self._add_relation(relation, self.place / "relations" / number)
        self._raise_problems()
        self.check_inputs({name: operation.plain_inputs for name, operation in operations.items()})

    def check_inputs(self, inputs: Mapping[str, Objects]) -> None:
        """Refuses a field that an operation's inputs do not have."""
        for name, domain in inputs.items():
            for predicate in self.contracts[name].predicates():
                with self._noting():
                    predicate.check_inputs(domain)
            for relation in self.contracts[name].relations:
                for path, predicate in relation.change.items():
                    with self._noting():
                        check_field(path, domain, predicate.place)
        self._raise_problems()

    @contextlib.contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except BundleError as problem:
            self._problems.append(problem)

    def _raise_problems(self) -> None:
        if problems := list(dict.fromkeys(map(str, self._problems))):
            self._problems = []
            raise BundleError("\n".join(problems[:_MOST_PROBLEMS]))

    def _operation(self, name: str | None, place: Place) -> str:
        if name is None and len(self._operations) == 1:
            return next(iter(self._operations))
        if name is None:
            raise (place / "operation").error(f"this key is missing. {suggest('', self._operations)}")
        if name not in self._operations:
            raise (place / "operation").error(
                f"the manifest has no operation `{name}`. {suggest(name, self._operations)}"
            )
        return name

    def _names(self, operation: str) -> list[str]:
        return [*self._operations[operation].keys.inputs, *CHANNELS[1:], "trace", "previous"]

    def _predicate(self, source: str | None, place: Place, names: Collection[str]) -> Predicate | None:
        if source is not None and len(self._problems) < _MOST_PROBLEMS:
            with self._noting():
                return Predicate(source, place, names)
        return None

    def _check(self, claim: Claim, place: Place, names: Collection[str]) -> ClaimCheck:
        then = place if claim.kind == "post" else place / "then"
        return ClaimCheck(
            claim, self._predicate(claim.when, place / "when", names), self._predicate(claim.then, then, names)
        )

    def _add_node(self, node: Node, place: Place) -> None:
        own = [
            (Claim(f"{node.id}.post[{n}]", "post", then=text), place / "post" / n) for n, text in enumerate(node.post)
        ]
        for n, each in enumerate(node.error_behavior):
            if each.when is not None or each.then is not None:
                claim = Claim(f"{node.id}.error_behavior[{n}]", "error", each.text, each.when, each.then)
                own.append((claim, place / "error_behavior" / n))
        claims = [*(self._rules[name] for name in dict.fromkeys(node.rules) if name in self._rules), *own]
        has_predicates = node.pre or any(claim.when or claim.then for claim, _ in claims)
        # Code that several operations share can stand once, as long as nothing in it has to be evaluated.
        is_shared = node.operation is None and len(self._operations) > 1 and not has_predicates
        operation = None if is_shared else self._operation(node.operation, place)
        names = self._names(operation) if operation else []
        pre = (self._predicate(source, place / "pre" / n, names) for n, source in enumerate(node.pre))
        checks = [self._check(claim, at, names) for claim, at in claims]
        self.nodes[node.id] = CheckedNode(node, operation, [each for each in pre if each], checks)
        self.claims += [claim for claim, _ in own]
        owners = [operation] if operation else list(self._operations)
        for name in owners:
            self.contracts[name].nodes.append(self.nodes[node.id])

    def _add_invariant(self, claim: Claim, operations: Collection[str], place: Place) -> None:
        """It belongs to each operation that has the inputs it reads."""
        everything = {name for operation in operations for name in self._names(operation)}
        if not (then := self._predicate(claim.then, place, everything)):
            return
        owners = [name for name in operations if then.names_read <= set(self._names(name))]
        if not owners:
            self._problems.append(place.error("no one operation has all the inputs that this reads. Split it."))
        self.claims.append(claim)
        for name in owners:
            self.contracts[name].invariants.append(ClaimCheck(claim, None, then))

    def _add_relation(self, relation: Relation, place: Place) -> None:
        operation = self._operation(relation.operation, place)
        inputs, names = self._operations[operation].keys.inputs, self._names(operation)
        change = {}
        for target, source in relation.change.items():
            at = place / "change" / target
            path = field_of(Predicate(target, at, inputs).tree)
            if not path or None in path or ":" in target:
                raise at.error("this must name an input or a field of one, such as order.lines[0].quantity.")
            change[path] = Predicate(source, at, inputs)
        claim = Claim(relation.id, "relation", relation.text, relation.when, relation.then)
        when = self._predicate(relation.when, place / "when", names)
        then = Predicate(relation.then, place / "then", [*names, CHANGED])
        if CHANGED not in then.names_read:
            raise then.place.error(f"this says nothing of the second case. Read it like `{CHANGED}.result`.")
        self.claims.append(claim)
        self.contracts[operation].relations.append(ClaimCheck(claim, when, then, change))
