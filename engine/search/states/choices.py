"""Chooses the next step of a walk: a kind that may well get through in the state, and is new to it."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from random import Random
from typing import NamedTuple

from modernize.engine.search.states.effects import Effect, Effects
from modernize.engine.search.states.traits import Traits, TraitSet
from modernize.engine.search.states.tree import Node

_CURIOSITY = (1.5, 0.7, 0.5)
"""Added to an action's weight of 1 in a state with a value that it has never, once or twice been tried with."""
_ODDS_OUT_OF_CURIOSITY = 0.015
"""The least, where an action has not been tried with some value. A port may let through what should be turned down."""
_WEIGHT_OF_AN_OPTION, _AFTER_CURIOSITY = 0.25, 0.3
"""Of an option that has never changed anything, and a factor once it has met all the state's values."""
_JUST_ENABLED, _TRIED_BEFORE = 4, 0.35
"""Factors for a move that the last step has made possible, and at most for one tried in this very state."""
_RARITY, _USUAL_HITS = 0.55, 30
"""The weight of a move falls by this power of its hits, once it has had about so many."""
_SHARE_PROMPT, _SELDOM_PROMPT = 0.5, 0.15
"""Most steps do not wait, unless their effect has seldom come without. Days close more ways than they open."""
_LIKENESS = 0.7
"""Options that share so much of their effects are one move, as the ways to pay mostly are."""
_SHARE_AIMED = 0.6
"""Of the steps, those that try for a rare effect. The others take any example of their move."""


class Attempt(NamedTuple):
    """A try for a move in a state. It counts as a failure until it is known to have succeeded."""

    action: str
    example: Node | None = None
    move: Effect | None = None
    lacking: TraitSet = 0
    is_prompt: bool = False
    """No day is to pass before it, whatever passed before the example."""

    def settle(self, result: Node) -> None:
        if self.move and result.effects & self.move.trait:
            self.move.count(self.lacking, 1, 0)


class Chooser:
    """Weighs the moves of each action by what has been learned of their needs."""

    def __init__(self, random: Random, effects: Effects, traits: Traits) -> None:
        self._random = random
        self._effects = effects
        self._traits = traits
        self._tried_with: defaultdict[str, list[TraitSet]] = defaultdict(lambda: [0] * len(_CURIOSITY))
        """By action: the traits that it has been tried with once, twice and so on."""

    def choose(self, node: Node, taste: Mapping[str, float]) -> Attempt:
        """`taste` has a weight for each action that may follow."""
        values = node.traits & self._traits.of_values
        options: list[tuple[str, Effect | None]] = []
        weights: list[float] = []
        for action, liking in taste.items():
            untried = [bool(values & ~tried) for tried in self._tried_with[action]]
            liking *= 1 + sum(bonus for bonus, is_untried in zip(_CURIOSITY, untried, strict=True) if is_untried)
            moves, refused = self._effects.moves[action], self._effects.refused[action]
            options += [(action, move) for move in moves]
            weights += [liking * self._weight(move, node, is_curious=untried[0]) for move in moves]
            if not moves:
                options.append((action, None))
                weights.append(liking * self._weight_without_moves(action, node, is_curious=untried[0]))
            elif refused:
                options.append((action, None))
                weights.append(liking * _WEIGHT_OF_AN_OPTION * (1 if untried[0] else _AFTER_CURIOSITY))
        [(action, move)] = self._random.choices(options, weights)
        tried = self._tried_with[action]
        tried[:] = [tried[0] | values, *(more | fewer & values for fewer, more in pairwise(tried))]
        if not move:
            return self._without_a_move(action)
        move.count(lacking := move.lacking(node.traits, self._traits.of_values), 0, 1)
        node.tried |= move.trait
        aim, example = self._aim(move, node)
        is_prompt = aim.prompt > _SELDOM_PROMPT * aim.hits and self._random.random() < _SHARE_PROMPT
        return Attempt(action, example, move, lacking, is_prompt)

    def is_possible(self, example: Node, node: Node) -> bool:
        """Whether the state may well let a step through that is like the example."""
        moves = [move for move in self._effects.moves[example.outline.action] if move.trait & example.effects]
        odds = (move.worth * move.odds(move.lacking(node.traits, self._traits.of_values)) for move in moves)
        return self._random.random() < 2.5 * max(odds, default=_WEIGHT_OF_AN_OPTION) ** 2

    def _weight(self, move: Effect, node: Node, *, is_curious: bool) -> float:
        values = self._traits.of_values
        lacking = move.lacking(node.traits, values)
        weight = max(move.odds(lacking) ** 1.5, _ODDS_OUT_OF_CURIOSITY * is_curious)
        if not lacking and node.parent and node.parent.related and move.lacking(node.parent.traits, values):
            weight *= _JUST_ENABLED
        if node.tried & move.trait:
            weight *= _TRIED_BEFORE * move.odds(lacking)
        alike = [each for each in self._effects.moves[move.action] if _are_alike(move, each)]
        weight *= (1 + sum(each.hits for each in alike) / _USUAL_HITS) ** -_RARITY / len(alike)
        return float(weight * (move.worth if node.related else 1))

    def _aim(self, move: Effect, node: Node) -> tuple[Effect, Node]:
        """An effect that the move may have in that state, and an example of both."""
        random, traits, values = self._random, node.traits, self._traits.of_values
        if random.random() < _SHARE_AIMED:
            effects = self._effects.of_action[move.action]
            if possible := [each for each in effects if each.company & move.trait and not each.lacking(traits, values)]:
                [aim] = random.choices(possible, [each.hits**-0.7 for each in possible])
                if examples := [each for each in aim.examples if each.effects & move.trait]:
                    return aim, random.choice(examples)
        return move, random.choice(move.examples)

    def _furthest(self, action: str) -> Effect | None:
        """For an action that has never changed anything: the effect of the steps that ran the most code."""
        return max(self._effects.of_action[action], key=lambda each: each.size / each.hits, default=None)

    def _weight_without_moves(self, action: str, node: Node, *, is_curious: bool) -> float:
        """It shows the state, or has yet to get through. Either is best tried where it has got furthest."""
        furthest = self._furthest(action)
        if not furthest:
            return 1
        odds = furthest.odds(furthest.lacking(node.traits, self._traits.of_values))
        weight = max(odds * (1 + furthest.hits / _USUAL_HITS) ** -_RARITY, _WEIGHT_OF_AN_OPTION / 2)
        return float(weight if is_curious else weight * _AFTER_CURIOSITY)

    def _without_a_move(self, action: str) -> Attempt:
        random, effects = self._random, self._effects
        if (refused := effects.refused[action]) and (effects.moves[action] or random.random() < 0.3):
            return Attempt(action, random.choice(list(refused.values())))
        if not (aim := self._furthest(action)) or random.random() < 0.2:
            return Attempt(action)
        if random.random() < 0.4:
            [aim] = random.choices(effects.of_action[action], [each.worth**2 for each in effects.of_action[action]])
        return Attempt(action, random.choice(aim.examples))


def _are_alike(one: Effect, other: Effect) -> bool:
    return (one.company & other.company).bit_count() >= _LIKENESS * (one.company | other.company).bit_count()
