"""The states that sequences have led to."""

from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from modernize.engine.search.observations import Site, StepObservation
from modernize.engine.search.states.cells import Cell, Row, day_at
from modernize.engine.search.states.snapshots import (
    OF_THE_PORT,
    SESSION,
    Change,
    Snapshot,
    SnapshotReader,
    changes_between,
    returned_by,
)
from modernize.engine.search.states.sources import is_referred_to
from modernize.engine.search.states.start import Start
from modernize.engine.search.states.steps import StepOutline
from modernize.engine.search.states.traits import Traits, TraitSet
from modernize.formats.trace import Trace
from modernize.formats.values import Value

_MOST_NODES, _FEWEST_NODES, _ROWS_IN_ALL_NODES = 12_000, 200, 8_000_000
"""Each takes several kilobytes, and a list of its rows."""
_MOST_TOUCHED = 40
"""Rows that a node follows, the latest first."""
_MOST_TIMES = 4
"""That a kind of step is counted. The rows mostly count further."""
_ALWAYS_RELATED = (SESSION, OF_THE_PORT + SESSION)


class Touched(NamedTuple):
    """A row as it is after some steps that added or altered it."""

    table: str
    row: Row
    steps: int
    """One bit for each of those steps, by its depth."""


@dataclass(eq=False)
class Node:
    """A step that has run, and the state that it led to."""

    parent: "Node | None"
    step: Value
    outline: StepOutline
    before: Snapshot
    after: Snapshot
    today: int
    depth: int = 0
    length: int = 0
    """Its depth, in which a step counts double that changed nothing or strayed. Such steps are mostly in the way."""
    changes: Sequence[Change] = ()
    has_changed: bool = False
    """Also where what it changed cannot be seen."""
    has_differed: bool = False
    """The sides differ at it or before it, so no later step is compared."""
    touched: Sequence[Touched] = ()
    related: int = 0
    """The steps that are about the same rows or keys as the latest change, one bit for each."""
    returned: Sequence[tuple[str, Cell]] = ()
    effects: TraitSet = 0
    """What its step did, as the traits that later states have for it."""
    traits: TraitSet = 0
    """Of the related rows and steps. Those of others would make up combinations that no row has."""
    gaps: dict[Site, float] = field(default_factory=dict)
    """The left operand less the right, for each comparison of its step."""
    tried: TraitSet = 0
    """The moves that have been tried after it."""

    def history(self) -> list["Node"]:
        """From the first step to its own."""
        nodes, node = [], self
        while node.parent:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def related_history(self) -> list["Node"]:
        """The steps that changed something. One that changed no row may bear on anything."""
        return [
            node
            for node in self.history()
            if node.has_changed and (self.related >> node.depth & 1 or not _changes_rows(node.changes))
        ]

    def related_rows(self) -> list[tuple[str, Row]]:
        """The one that was touched last comes last."""
        related = self.related
        return [(table, row) for table, row, steps in self.touched if steps & related or table in _ALWAYS_RELATED]

    @property
    def is_stray(self) -> bool:
        """Whether its step turned to rows that no step before it was about."""
        return bool(self.parent and self.parent.related) and self.related == 1 << self.depth

    def follows_on(self) -> bool:
        """Whether its step is about what the steps before it were about, for all that can be told."""
        return not self.parent or not _changes_rows(self.changes) or bool(self.related & self.parent.related)


def _changes_rows(changes: Sequence[Change]) -> bool:
    return any(change.table not in _ALWAYS_RELATED for change in changes)


class StateTree:
    """Makes a node of each step that runs, and works out the traits of its state."""

    def __init__(self, start: Start) -> None:
        self._has_unseen_state = start.has_unseen_state
        self.traits = Traits()
        self._reader = SnapshotReader(start.read_line)
        first = self._reader.first(*start.seeded)
        self.root = Node(None, None, StepOutline(""), first, first, day_at(start.clock))
        self._nodes: OrderedDict[tuple[Node, str], Node] = OrderedDict()
        """Those that cases went through last. Another is made anew when a case next goes through it."""
        self.room = _MOST_NODES
        """How many nodes may be held for one purpose."""

    def set_up(self, steps: Sequence[StepObservation]) -> None:
        """For the steps that start every sequence."""
        root = self.root
        for seen in steps:
            root.after = self._reader.around(root.after, seen.legacy, seen.modern)[1]
            root.returned = [*root.returned, *returned_by(seen.legacy, seen.modern)]

    def known(self, parent: Node, step: Value) -> Node | None:
        if node := self._nodes.get(key := (parent, repr(step))):
            self._nodes.move_to_end(key)
        return node

    def find(self, steps: Sequence[Value]) -> Node | None:
        node = self.root
        for step in steps:
            if not (child := self.known(node, step)):
                return None
            node = child
        return node

    def grown(self, parent: Node, step: Value, outline: StepOutline, seen: StepObservation) -> Node:
        """A new node. Its traits are yet to be worked out, by `describe`."""
        before, after = self._reader.around(parent.after, seen.legacy, seen.modern)
        node = Node(parent, step, outline, before, after, parent.today + outline.days, parent.depth + 1)
        self._nodes[parent, repr(step)] = node
        rows = sum(map(len, after.tables.values()))
        self.room = max(min(self.room, _ROWS_IN_ALL_NODES // (rows + 1)), _FEWEST_NODES)
        while len(self._nodes) > self.room:
            self._nodes.popitem(last=False)
        node.touched, node.related = parent.touched, parent.related
        node.has_differed = parent.has_differed or seen.differs
        node.has_changed = before is not after or self._may_hide_a_change(seen.legacy)
        if before is not after:
            node.changes = changes_between(before.tables, after.tables)
            self.traits.learn(node.changes, outline.free_texts)
            self._follow_rows(node)
        if node.has_changed:
            node.returned = returned_by(seen.legacy, seen.modern)
        node.length = parent.length + (2 if node.is_stray or not node.has_changed else 1)
        return node

    def _may_hide_a_change(self, trace: Trace) -> bool:
        return "set-cookie" in (trace.channels.get("headers") or ()) or (self._has_unseen_state and not trace.failed)

    def _follow_rows(self, node: Node) -> None:
        own = related = 1 << node.depth
        rows = {(table, row): steps for table, row, steps in node.touched}
        for table, old, new in node.changes:
            steps = own | rows.pop((table, old or ()), 0)
            if table not in _ALWAYS_RELATED:
                related |= steps
            if new:
                rows[table, new] = steps | rows.pop((table, new), 0)
        node.touched = [Touched(table, row, steps) for (table, row), steps in rows.items()][-_MOST_TOUCHED:]
        if _changes_rows(node.changes):
            added = [pair for _, old, new in node.changes if new and not old for pair in new]
            for table, row, steps in node.touched:
                if table not in _ALWAYS_RELATED and is_referred_to(table, row, added):
                    related |= steps
            for earlier in reversed(node.history()[:-1]):
                shares_a_key = not node.outline.keys.isdisjoint(earlier.outline.mentions)
                if _changes_rows(earlier.changes) and (shares_a_key or related >> earlier.depth & 1):
                    related |= earlier.related
            node.related = related

    def describe(self, node: Node) -> None:
        bit = self.traits.bit
        traits = self.traits.of_rows(node.related_rows(), node.today)
        times: Counter[str] = Counter()
        last, related = None, node.related_history()
        for earlier in related:
            action = earlier.outline.action
            times[action] += 1
            traits |= earlier.effects | bit("times", action, min(times[action], _MOST_TIMES))
            if last:
                traits |= bit("then", last, action)
            last = action
        for earlier in node.history():
            if earlier.has_changed and earlier not in related:
                traits |= bit("elsewhere", earlier.outline.action)
        node.traits = traits | bit("last", last)

    def traits_before(self, node: Node) -> TraitSet:
        """Of what its step worked on, which may be rows that no earlier step had touched."""
        assert node.parent
        traits = self.traits.of_rows(((table, old) for table, old, _ in node.changes if old), node.today)
        return traits | node.parent.traits if node.follows_on() else traits

    def traits_of_changed_rows(self, node: Node) -> list[TraitSet]:
        rows = ((table, new) for table, _, new in node.changes if new)
        return [self.traits.of_rows([row], node.today) & self.traits.of_values for row in rows]
