"""What steps can do, and in which states they do it."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from math import inf
from random import Random
from typing import NamedTuple

from modernize.engine.search.states.traits import TraitSet
from modernize.engine.search.states.tree import Node, StateTree

_EXAMPLES = 12
"""Of each effect. Several, so that they differ in their values and their histories."""
_MOST_EFFECTS, _MOST_PATHS = 1500, 100_000
"""They bound the time and the memory for a large program. Past them, features are no longer told apart."""
_FIRST_ODDS, _ODDS_FOR_EACH_DOUBLING = 0.8, 0.6
"""Of getting an effect where nothing that it seems to need is lacking, and for each doubling of what is."""
_WORTH_OF_NO_CHANGE = 0.3
"""Of a step that runs as much code as any of its kind. One that is turned down early is worth far less."""
_WORTH_OF_A_NEW_SUBJECT = 0.05
"""Of a step that is about other rows than those before it. It seldom bears on them."""
_FEW_CHANGES = 30
"""An action that seldom gets through, as one that undoes another, is aimed at more. Below this, no more still."""
_RIVALS = (2, 6, 16)
"""Sizes of tournaments for the rarest effect."""


@dataclass(eq=False)
class Effect:
    """Features that steps of one kind have only ever reached together, such as those of charging a late fee."""

    action: str
    features: set[Hashable]
    trait: TraitSet
    """That of a state in whose history it is."""
    needs: TraitSet = -1
    """The traits that every state had in which it came about."""
    examples: list[Node] = field(default_factory=list)
    hits: int = 0
    changes: int = 0
    size: int = 0
    """The features of all its hits together."""
    picks: int = 0
    prompt: int = 0
    """Hits before which no day passed."""
    strays: int = 0
    """Hits that were about other rows than the steps before them."""
    company: TraitSet = 0
    """The effects that it has come with."""
    worth: float = 0
    """Near 1 where it goes on changing the rows at hand."""
    record: dict[int, tuple[int, int]] = field(default_factory=dict)
    """Successes and tries, by the set of needs that were lacking. A negative key stands for all sets of a size."""

    def lacking(self, traits: TraitSet, values: TraitSet) -> TraitSet:
        """Where rows can be read, their values tell what is needed. Much else in a history is there by chance."""
        return (self.needs & values or self.needs) & ~traits

    def odds(self, lacking: TraitSet) -> float:
        doublings = lacking.bit_count().bit_length()
        successes, tries = self.record.get(-1 - doublings, (0, 0))
        by_size = (successes + 2 * _FIRST_ODDS * _ODDS_FOR_EACH_DOUBLING**doublings) / (tries + 2)
        successes, tries = self.record.get(lacking, (0, 0))
        return (successes + by_size) / (tries + 1)

    def count(self, lacking: TraitSet, successes: int, tries: int) -> None:
        for key in (lacking, -1 - lacking.bit_count().bit_length()):
            old = self.record.get(key, (0, 0))
            self.record[key] = old[0] + successes, old[1] + tries


class _Way(NamedTuple):
    """The feature of having changed the state, with one of the step's options."""

    option: Hashable


class Effects:
    """Sorts the features of steps into effects, and learns what a state needs for each."""

    def __init__(self, random: Random, tree: StateTree) -> None:
        self._random = random
        self._tree = tree
        self.all: list[Effect] = []
        self.of_action: defaultdict[str, list[Effect]] = defaultdict(list)
        self.moves: defaultdict[str, list[Effect]] = defaultdict(list)
        """By action: the effects of getting through, one for each of its options."""
        self.refused: defaultdict[str, dict[Hashable, Node]] = defaultdict(dict)
        """By action: each option with which no step has changed anything, and the step that got furthest with it."""
        self._furthest: dict[tuple[str, Hashable], float] = {}
        self._paths: set[int] = set()
        self._steps: Counter[str] = Counter()
        self._changes: Counter[str] = Counter()
        self._largest: Counter[str] = Counter()

    def learn(self, node: Node, features: frozenset[Hashable]) -> bool:
        """Gives the node its effects. Whether it has a feature that no step of its kind had."""
        action, is_new = node.outline.action, False
        self._steps[action] += 1
        if node.has_changed:
            self._changes[action] += 1
            features |= {_Way(option) for option in node.outline.options or [None]}
        if (path := hash((action, features))) not in self._paths and len(self._paths) < _MOST_PATHS:
            self._paths.add(path)
            is_new = self._refine(action, features)
        self._largest[action] = max(self._largest[action], len(features))
        self._note_options(node, len(features))
        traits = self._tree.traits_before(node)
        is_stray = node.is_stray
        reached = [effect for effect in self.of_action[action] if effect.features <= features]
        for effect in reached:
            node.effects |= effect.trait
            effect.hits += 1
            effect.changes += node.has_changed
            effect.prompt += not node.outline.days
            effect.strays += is_stray
            effect.size += len(features)
            effect.needs &= traits
            effect.worth = self._worth(effect)
            self._offer(effect, node)
        for effect in reached:
            effect.company |= node.effects
        return is_new

    def _note_options(self, node: Node, size: int) -> None:
        action = node.outline.action
        for option in node.outline.options:
            if node.has_changed:
                self._furthest[action, option] = inf
                self.refused[action].pop(option, None)
            elif size >= self._furthest.get((action, option), 0):
                self._furthest[action, option] = size
                self.refused[action][option] = node

    def _refine(self, action: str, features: frozenset[Hashable]) -> bool:
        """Splits each effect of which the step has only a part, and makes one of the features that are new."""
        new = set(features)
        for effect in list(self.of_action[action]):
            new -= effect.features
            lacking = effect.features - features
            if lacking and lacking != effect.features:
                effect.features -= lacking
                self._add(replace(effect, features=lacking, examples=[*effect.examples], record={}))
        if new:
            self._add(Effect(action, new, 0))
        effects = self.of_action[action]
        self.moves[action] = [each for each in effects if any(isinstance(one, _Way) for one in each.features)]
        return bool(new)

    def _add(self, effect: Effect) -> None:
        if len(self.all) < _MOST_EFFECTS:
            parted, effect.trait = effect.trait, self._tree.traits.bit("effect", len(self.all))
            for example in effect.examples:
                example.effects |= effect.trait
            for other in self.of_action[effect.action]:
                if other.company & parted:
                    other.company |= effect.trait
            self.all.append(effect)
            self.of_action[effect.action].append(effect)

    def _offer(self, effect: Effect, node: Node) -> None:
        """Examples drift towards short histories that end in a change, and keep being replaced."""
        examples = effect.examples
        if node.has_differed and examples:
            return
        if len(examples) < _EXAMPLES:
            examples.append(node)
            return
        place = self._random.randrange(_EXAMPLES)
        old = examples[place]
        if node.length - 2 * node.has_changed <= old.length - 2 * old.has_changed + place % 4:
            examples[place] = node

    def _worth(self, effect: Effect) -> float:
        changing, straying = effect.changes / effect.hits, effect.strays / (effect.hits + 3)
        size = effect.size / effect.hits / self._largest[effect.action]
        return changing - straying * (1 - _WORTH_OF_A_NEW_SUBJECT) + (1 - changing) * _WORTH_OF_NO_CHANGE * size**2

    def pick_rare(self) -> Effect:
        """One that has seldom come about, or been picked. There must be one."""
        # An action that loops over rows has far more effects than the others, and no more faults.
        actions = [action for action, effects in self.of_action.items() if effects]
        weights = [(self._changes.get(action, self._steps[action]) + _FEW_CHANGES) ** -0.7 for action in actions]
        effects = self.of_action[self._random.choices(actions, weights)[0]]
        rivals = self._random.choices(effects, k=self._random.choice(_RIVALS))
        effect = min(rivals, key=lambda each: (each.hits + each.picks + 2) / each.worth**2)
        effect.picks += 1
        return effect
