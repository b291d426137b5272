"""The states from which the search may go on, ranked by what is new in them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from modernize.engine.search.states.traits import TraitSet, members
from modernize.engine.search.states.tree import Node, StateTree

_IN_ONE_ROW, _IN_THE_ROWS, _IN_THE_HISTORY = 1.0, 0.7, 0.2
"""The weight of two traits that are new together, by where they are. A history has many that mean nothing."""
_OF_NEW_CODE, _OF_A_DIVERGENCE = 0.9, 2.0
"""The least weight after a step that reached a new feature, and the factor for what only the port holds."""
_RARITY = 0.45
"""The weight falls by this power of how many states had the rarer of the two traits."""
LONGEST_USUAL_HISTORY, _FOR_A_STEP, _FOR_A_FURTHER_STEP = 5, 0.96, 0.35
"""A short history leaves room for more steps, and has less that gets in the way. Few faults need a long one."""
_FOR_AN_ACTION = 0.85
"""For each kind of step in a history. Most faults of state need the same few again and again."""
_FOR_A_DETOUR = 0.45
"""For each step in it that changed nothing, or turned to other rows."""
_WEAR = 0.8
"""The weight falls by this power of a state's visits."""
_GOLDEN_RATIO, _OFFSET_OF_A_STATE = (5**0.5 - 1) / 2, 2**0.5
_DEEPEST_COUNTED = 8
"""Longer histories count as equally long."""


class _Pairs:
    """For each depth, the traits that states of at most that depth have had together."""

    def __init__(self) -> None:
        self._together = [defaultdict[int, TraitSet](int) for _ in range(_DEEPEST_COUNTED + 1)]
        self._frequency = [Counter[int]() for _ in range(_DEEPEST_COUNTED + 1)]

    def add(self, traits: TraitSet, depth: int) -> float:
        """How new the set is: 1 with a new trait, less with a new pair of ever commoner ones, and otherwise 0."""
        depth = min(depth, _DEEPEST_COUNTED)
        listed, together = members(traits), self._together[depth]
        paired = [trait for trait in listed if traits & ~together[trait]]
        if not paired:
            return 0
        rarest = min(map(self._frequency[depth].__getitem__, paired))
        for together, frequency in zip(self._together[depth:], self._frequency[depth:], strict=True):
            frequency.update(listed)
            for trait in paired:
                together[trait] |= traits
        return float((rarest + 1) ** -_RARITY)


class Frontier:
    """Keeps each state with two traits that none of as short a history had together, and hands out the best first."""

    def __init__(self, random: Random, tree: StateTree) -> None:
        self._random = random
        self._tree, self._traits = tree, tree.traits
        self._of_a_row, self._of_the_rows, self._of_the_history = _Pairs(), _Pairs(), _Pairs()
        self._seen: TraitSet = 0
        self._weights: dict[Node, float] = {}
        self._kept: list[Node] = []
        self._waiting: list[tuple[float, int, int, Node]] = []

    def offer(self, node: Node, rows: Iterable[TraitSet], *, has_new_feature: bool) -> bool:
        """`rows` are the traits of each row that its step changed. Whether it has a trait that no kept state had."""
        traits, depth = node.traits, node.depth
        new = traits & ~self._seen
        if len(self._kept) >= self._tree.room and not new:
            return False
        self._seen |= traits
        weights = [
            *(_IN_ONE_ROW * self._of_a_row.add(row, depth) for row in rows),
            _IN_THE_ROWS * self._of_the_rows.add(traits & self._traits.of_values, depth),
            _IN_THE_HISTORY * self._of_the_history.add(traits, depth),
            _OF_NEW_CODE * (has_new_feature and node.has_changed),
        ]
        if weight := max(weights):
            further = max(depth - LONGEST_USUAL_HISTORY, 0)
            weight *= _FOR_A_STEP ** (depth - further) * _FOR_A_FURTHER_STEP**further
            weight *= _FOR_A_DETOUR ** (node.length - depth)
            weight *= _FOR_AN_ACTION ** len({each.outline.action for each in node.history()})
            self._weights[node] = weight * _OF_A_DIVERGENCE if new & self._traits.diverged else weight
            self._kept.append(node)
            heapq.heappush(self._waiting, (-self._weights[node], len(self._kept), 0, node))
        return bool(new)

    def visit(self) -> tuple[Node, float] | None:
        """The one of most weight, for how often it has been visited.

        It comes with a number from 0 to 1. Those of its visits are spread evenly, so that a few try every tactic.
        """
        if not self._waiting:
            return None
        _, order, visits, node = self._waiting[0]
        heapq.heapreplace(self._waiting, (-self._weights[node] / (visits + 2) ** _WEAR, order, visits + 1, node))
        return node, (order * _OFFSET_OF_A_STATE + visits * _GOLDEN_RATIO) % 1

    def pick(self) -> Node | None:
        """Any, but likelier one of weight."""
        rivals: Sequence[Node] = self._random.choices(self._kept, k=6) if self._kept else ()
        return max(rivals, key=self._weights.__getitem__, default=None)
