"""The specifier: from the inventory to the graph. Its replies only ever add to a draft, so no rule can be lost."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from modernize.agents.asking import Reply, complaint_of
from modernize.agents.errors import BadReplyError, ContextFullError
from modernize.agents.migration.analyzer import Inventory, in_lines
from modernize.agents.migration.claims import with_ids
from modernize.agents.migration.material import Material, fitting, require_room
from modernize.agents.migration.splitting import PromptPart
from modernize.agents.prompting import render
from modernize.formats.errors import BundleError, suggest
from modernize.formats.graph import Edge, EdgeLabel, ErrorBehavior, Graph, Id, Node, Rule, Source
from modernize.formats.graph_checks import CheckedGraph
from modernize.formats.manifest import AnyCase, Texts


class _Node(Reply):
    """A step of the graph, as the model gives it."""

    id: Id
    operation: str | None = None
    text: str = ""
    source: Source | None = None
    inputs: Texts = []
    outputs: Texts = []
    pre: Texts = []
    post: Texts = []
    error_behavior: list[ErrorBehavior] = []


class _Edge(Reply):
    """A link between two steps, as the model gives it."""

    source: str = Field(alias="from")
    target: str = Field(alias="to")
    label: Annotated[EdgeLabel, AnyCase] = "sequence"


class _Placement(Reply):
    """The node and the predicates that the model gives a rule."""

    id: str
    node: str | None = None
    when: str | None = None
    then: str | None = None


class _Holds(Reply):
    """The predicate that the model gives a constraint."""

    id: str
    holds: str | None = None


class _Specification(Reply):
    """The specifier's reply."""

    nodes: list[_Node] = []
    edges: list[_Edge] = []
    rules: list[_Placement]
    constraints: list[_Holds] = []
    invariants: Texts = []


def specify(material: Material, static: Graph, inventory: Inventory) -> Graph:
    session = material.session
    graph = _draft(material, static, inventory)

    def ask_about(part: PromptPart) -> None:
        nonlocal graph
        session.say(f"Asking the specifier about {part.title:.200}")
        try:
            graph = session.asker.ask_json(
                "specifier",
                f"specifier/{part.title:.200}",
                lambda room: _prompt(material, graph, part, room),
                _Specification,
                lambda reply: _checked(material, _merged(graph, reply)),
            )
        except ContextFullError:
            raise
        except BadReplyError as problem:
            session.warn("specifier", f"The rules of {part.title} were placed by their lines alone. {problem}")

    material.each_part("specifier", material.code_of(material.endpoints, static), ask_about)
    return graph


def _draft(material: Material, static: Graph, inventory: Inventory) -> Graph:
    """Each operation has a node, and each rule is held by the smallest one around its lines."""
    described = {node.operation for node in static.nodes}
    nodes = [
        *static.nodes,
        *(Node(id=e.name[:200], operation=e.name) for e in material.endpoints if e.name not in described),
    ]
    held = {name for node in nodes for name in node.rules}
    for rule in (each for each in inventory.rules.values() if each.id not in held):
        home = _home_of(rule, nodes, [each.name for each in material.endpoints])
        nodes = [_holding(node, [*node.rules, rule.id]) if node is home else node for node in nodes]
    found = {"rules": list(inventory.rules.values()), "constraints": list(inventory.constraints.values())}
    return static.model_copy(update={**found, "nodes": nodes})


def _home_of(rule: Rule, nodes: Sequence[Node], operations: Sequence[str]) -> Node:
    def distance(node: Node) -> tuple[bool, int, int]:
        if not (rule.source and node.source and rule.source.file == node.source.file):
            return node.operation not in operations, 2, 0
        first, last = node.source.lines
        is_inside = first <= rule.source.lines[0] <= last
        return node.operation not in operations, 0 if is_inside else 1, last - first if is_inside else 0

    return min(nodes, key=distance)


def _holding(node: Node, rules: list[str]) -> Node:
    return node.model_copy(update={"rules": rules})


def _prompt(material: Material, graph: Graph, part: PromptPart, room: int) -> str:
    require_room(part, room)
    rules = {rule.id: rule for rule in graph.rules if part.holds(rule.source)}
    nodes = [each for each in graph.nodes if part.holds(each.source) or not each.source or rules.keys() & each.rules]
    ids = {node.id for node in nodes}
    endpoints = [e for e in material.endpoints if any(node.operation == e.name for node in nodes)] or material.endpoints
    observed = {each.name: material.observations.operations[each.name] for each in endpoints}
    constraints = (each for each in graph.constraints if part.holds(each.source) or not each.source)
    return render(
        "migrate/specifier",
        side=material.session.bundle.sides["legacy"],
        source=part.listing(),
        inputs={name: fitting(each.inputs, room * 0.08 / len(observed)) for name, each in observed.items()},
        examples=[
            text for each in observed.values() for text in fitting(each.examples[:3], room * 0.12 / len(observed))
        ],
        nodes=fitting(
            (f"{e.id} (operation `{e.operation}`) holds {', '.join(e.rules) or 'no rule'}" for e in nodes), room * 0.06
        ),
        edges=fitting((f"{e.source} -> {e.target} ({e.label})" for e in graph.edges if e.source in ids), room * 0.03),
        rules=in_lines(sorted(rules.values(), key=lambda rule: bool(rule.then)), room * 0.25),
        # The analyzer's come last in the inventory, and are the ones that most need a predicate.
        constraints=in_lines(list(constraints)[::-1], room * 0.08),
    )


def _merged(graph: Graph, reply: _Specification) -> Graph:
    nodes, rules = {node.id: node for node in graph.nodes}, {rule.id: rule for rule in graph.rules}
    constraints = {each.id: each for each in graph.constraints}
    for each in reply.nodes:
        said = {key: value for key, value in each if value}
        if known := nodes.get(each.id):
            longer = {
                key: [*getattr(known, key), *(e for e in said[key] if e not in getattr(known, key))]
                for key in said
                if isinstance(said[key], list)
            }
            nodes[each.id] = known.model_copy(update={"text": each.text or known.text, **longer})
        else:
            operations = {node.operation for node in nodes.values()}
            nodes[each.id] = Node(**({"operation": operations.pop()} if len(operations) == 1 else {}) | said)
            if not nodes[each.id].operation:
                raise BadReplyError(f"The new node `{each.id}` needs its `operation`.")
    for placement in reply.rules:
        if not (rule := rules.get(placement.id)):
            raise BadReplyError(f"rules: there is no rule `{placement.id}`. {suggest(placement.id, rules)}")
        if placement.node and placement.node not in nodes:
            raise BadReplyError(f"rules: there is no node `{placement.node}`. {suggest(placement.node, nodes)}")
        if not rule.then:  # What extraction proved stays as it is.
            rules[rule.id] = rule.model_copy(update=placement.model_dump(include={"when", "then"}, exclude_none=True))
            _place(rules[rule.id], placement.node, nodes)
    for claim in reply.constraints:
        if claim.id not in constraints:
            raise BadReplyError(f"constraints: there is no `{claim.id}`. {suggest(claim.id, constraints)}")
        if claim.holds:
            constraints[claim.id] = constraints[claim.id].model_copy(update={"holds": claim.holds})
    edges = {(each.source, each.target): each for each in graph.edges}
    edges |= {(e.source, e.target): Edge(source=e.source, target=e.target, label=e.label) for e in reply.edges}
    tables: dict[str, dict[Any, Any]] = {"nodes": nodes, "rules": rules, "constraints": constraints, "edges": edges}
    invariants = list(dict.fromkeys([*graph.invariants, *reply.invariants]))
    return graph.model_copy(
        update={**{key: list(each.values()) for key, each in tables.items()}, "invariants": invariants}
    )


def _place(rule: Rule, node: str | None, nodes: dict[str, Node]) -> None:
    """A predicate speaks of one operation's inputs, so a rule that has one leaves the nodes of the others."""
    holders = [each for each in nodes.values() if rule.id in each.rules]
    home = nodes[node] if node else holders[0]
    for each in holders:
        if rule.when or rule.then or each.operation == home.operation:
            nodes[each.id] = _holding(each, [name for name in each.rules if name != rule.id])
    nodes[home.id] = _holding(home, list(dict.fromkeys([*home.rules, rule.id])))


def _checked(material: Material, graph: Graph) -> Graph:
    try:
        CheckedGraph(graph, material.session.bundle.operations)
    except BundleError as problem:
        raise complaint_of(BundleError(with_ids(str(problem), graph))) from None
    return graph
