"""Builds the graph from the analyses of the operations."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from modernize.engine.extraction.predicates import GuardPredicate
from modernize.engine.extraction.words import category_of, sentence
from modernize.formats.graph import MOST_ITEMS, Constraint, Edge, ErrorBehavior, Graph, Node, Resource, Rule, Source
from modernize.languages.symbolic.analysis import Analysis, Guard, Lines, Link, Routine, unique

_MOST_NAMES = 24
"""Of a rule's inputs, and of its effects. They are only for readers, and a rule over a whole record has hundreds."""
_STRENGTHS: tuple[Link, ...] = ("sequence", "conditional", "error")


@dataclass
class Analyzed:
    """One operation's analysis, with the predicate of each guard that has one."""

    operation: str
    analysis: Analysis
    predicates: Mapping[Guard, GuardPredicate]


def reached(entry: Routine) -> tuple[list[Routine], dict[tuple[Routine, Routine], Link]]:
    """Callers before those that they call, and the calls but for those that close a cycle."""
    seen, on_the_stack, links = {entry: None}, {entry}, dict[tuple[Routine, Routine], Link]()
    stack = [(entry, iter(entry.calls))]
    while stack:
        caller, calls = stack[-1]
        for callee, link in calls:
            if callee not in on_the_stack:
                links[caller, callee] = min(link, links.get((caller, callee), link), key=_STRENGTHS.index)
            if callee not in seen:
                seen[callee] = None
                on_the_stack.add(callee)
                stack.append((callee, iter(callee.calls)))
                break
        else:
            on_the_stack.remove(stack.pop()[0])
    return list(seen), links


def _worth_a_node(routines: list[Routine], links: Mapping[tuple[Routine, Routine], Link]) -> list[Routine]:
    callers: dict[Routine, list[Routine]] = {}
    for caller, callee in links:
        callers.setdefault(callee, []).append(caller)
    queue = [routines[0], *(routine for routine in routines if routine.guards or routine.uses)]
    kept = set(queue)
    for routine in queue:
        queue += [caller for caller in callers.get(routine, ()) if caller not in kept]
        kept.update(callers.get(routine, ()))
    return [routine for routine in routines if routine in kept]


def _source(lines: Lines) -> Source:
    return Source(file=lines.file, lines=(lines.first, max(lines.first, lines.last)))


class _Ids:
    """Makes ids from what a thing says and where it stands by name, so they outlive edits elsewhere in the file."""

    def __init__(self) -> None:
        self._ids: dict[tuple[object, ...], str] = {}
        self._taken: set[str] = set()

    def of(self, prefix: str, *identity: object) -> str:
        if identity not in self._ids:
            digest = hashlib.sha256(repr(identity).encode()).hexdigest()
            candidates = (f"{prefix}-{digest[:length]}" for length in range(6, 64))
            self._ids[identity] = next(each for each in candidates if each not in self._taken)
            self._taken.add(self._ids[identity])
        return self._ids[identity]

    def guards(self, routine: Routine) -> Iterator[tuple[str, Guard]]:
        seen = Counter[tuple[str, ...]]()
        for guard in routine.guards:
            says = (guard.inside, guard.condition, "not" if guard.form == "otherwise" else "")
            seen[says] += 1
            yield self.of("BR", routine.lines.file, routine.name, *says, seen[says]), guard


class Assembly:
    """Collects the nodes, edges, rules and constraints of all operations, up to what a graph may hold."""

    def __init__(self, analyzed: list[Analyzed]) -> None:
        self._ids = _Ids()
        self._rules: dict[str, Rule] = {}
        self._constraints: dict[str, Constraint] = {}
        self._nodes: dict[str, Node] = {}
        self._edges: list[Edge] = []
        structures = [reached(each.analysis.entry) for each in analyzed]
        self._users = Counter(routine.lines for routines, _ in structures for routine in routines)
        self.is_cut_short = False
        for each, (routines, links) in zip(analyzed, structures, strict=True):
            ids = {routine: self._add_node(each, routine) for routine in _worth_a_node(routines, links)}
            for (caller, callee), label in links.items():
                if ids.get(caller) and ids.get(callee) and self._has_room(len(self._edges)):
                    self._edges.append(Edge(source=ids[caller], target=ids[callee], label=label))
            for limit in each.analysis.limits:
                name = self._ids.of("DC", limit.lines.file, limit.field, limit.text)
                if self._has_room(len(self._constraints)):
                    self._constraints[name] = Constraint(
                        id=name, kind=limit.kind, field=limit.field, text=limit.text, source=_source(limit.lines)
                    )

    def graph(self) -> Graph:
        return Graph(
            rules=list(self._rules.values()),
            constraints=list(self._constraints.values()),
            nodes=list(self._nodes.values()),
            edges=self._edges,
            invariants=[],
        )

    def _has_room(self, count: int) -> bool:
        self.is_cut_short |= count >= MOST_ITEMS
        return count < MOST_ITEMS

    def _add_node(self, analyzed: Analyzed, routine: Routine) -> str:
        if not self._has_room(len(self._nodes)):
            return ""
        rules, errors = [], []
        for name, guard in self._ids.guards(routine):
            predicate = analyzed.predicates.get(guard)
            # A predicate speaks of one operation's inputs. Words are shared.
            if predicate and self._users[routine.lines] > 1:
                name = f"{name}-{analyzed.operation[:100]}"
            if self._has_room(len(self._rules)):
                rules.append(self._rules.setdefault(name, _rule(name, guard, predicate)))
                if predicate and predicate.is_error:
                    errors.append(ErrorBehavior(when=predicate.when, then=predicate.then, text=rules[-1].text))
        accesses: dict[tuple[str, str], list[str]] = {}
        for kind, name, access in routine.uses:
            accesses.setdefault((kind, name), []).append(access)
        uses = [Resource.model_validate({"kind": k, "name": n, "access": unique(a)}) for (k, n), a in accesses.items()]
        name = stem = f"{analyzed.operation[:60]}.{routine.name[:120]}"
        if name in self._nodes:
            name = f"{stem}-{self._ids.of('', routine.lines)[1:]}"
        self._nodes[name] = Node(
            id=name,
            operation=analyzed.operation,
            source=_source(routine.lines),
            inputs=unique(each for rule in rules for each in rule.inputs)[: 4 * _MOST_NAMES],
            outputs=unique(each for rule in rules for each in rule.effects)[: 4 * _MOST_NAMES],
            uses=uses,
            rules=[rule.id for rule in rules],
            pre=[],
            post=[],
            error_behavior=errors,
        )
        return name


def _rule(name: str, guard: Guard, predicate: GuardPredicate | None) -> Rule:
    keys: dict[str, object] = {"id": name, "text": sentence(guard), "category": category_of(guard), "confidence": "low"}
    inputs, effects = unique(guard.reads), unique(guard.writes)
    if predicate:
        inputs, effects = predicate.inputs, predicate.outputs
        keys |= {"confidence": "medium" if predicate.is_narrowed else "high", "then": predicate.then}
        if predicate.when:
            keys["when"] = predicate.when
    keys |= {"source": _source(guard.lines), "inputs": inputs[:_MOST_NAMES], "effects": effects[:_MOST_NAMES]}
    return Rule.model_validate(keys)
