"""Brings a comparison of a sequence's last step to equality, by moving a number in that step or in an earlier one."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from random import Random
from typing import NamedTuple

from modernize.engine.search.observations import EQUAL, Observation, Observer, Site
from modernize.engine.search.states.cells import day_of
from modernize.engine.search.states.steps import StepMaker
from modernize.engine.search.states.traits import Traits, TraitSet, sign
from modernize.engine.search.states.tree import Node
from modernize.engine.values.quantities import Quantity
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.values import Value

_WAITING = 16
"""The latest steps that missed a boundary in a state in which it has not been met."""
_BOUNDARIES_TRIED = 6
"""In one turn. Many can be moved by no input."""
_FEWEST_GAPS = 5
"""A comparison with fewer is of counters, flags or ids. More steps bring it to equality, and no other number does."""
_MOST_MOVES, _MOST_MOVES_IF_OPEN = 4, 7
"""In one approach. Rounding, or a bound of the first number, mostly takes a second or a third."""
_WEIGHT_OF_AN_EARLIER_STEP = 0.25
"""All the steps after it have to run again, and may no longer go the same way."""
_WEIGHT_OUT_OF_RANGE, _WEIGHT_OF_AN_UNKNOWN_SLOPE = 0.1, 0.3
_HOPE_AT_FIRST, _HOPE_FROM_EARLIER, _HOPE_FROM_ITS_OWN = 2, 4, 7
"""As so many landings: before any, and once a number of an earlier step or of its own is known to move it."""
_COST_OF_GIVING_UP = 0.4
"""Beside that of a move. It runs no case, and another start may offer a number to move."""
_WEIGHT_OF_A_LIMIT, _WEIGHT_OF_A_FAR_LIMIT = 0.25, 0.04
"""Most limits that no step has come to are those of fields which the inputs cannot fill."""
_HOPE_IF_OPEN, _WEIGHT_IF_OPEN = 40, 3
"""For a test that has gone both ways and never come out equal. A `>` for a `>=` shows nowhere else."""
_SHARE_OF_LEAPS = 0.3
"""Of the nudges for such a test. A small one shows no slope where a `min` or a `max` holds the operand still."""
_ENOUGH_WEIGHT = 0.03
"""About that of a number in an earlier step which has not been tried. With less, a start is mostly given up."""
_SHARE_AIMED_AT_ONCE = 0.4
"""Of the starts, those whose traits then count as met even if the approach fails. Many can never be."""
_NUDGES = (1, 1, 4, 40)
"""In units. The larger show a slope that rounding hides, as that of a percentage."""
_LANDINGS_WITH_NEIGHBOURS, _SHARE_OF_NEIGHBOURS = 4, 0.3
"""Both sides of a boundary are tried at its first landings, and now and then after those."""
_FARTHEST_HALF = 200
"""Units that a number is moved so that a rounding drops exactly a half."""
_STEPS_REMEMBERED = 512
_TOLERANCE = 1e-6
_DATES = range(19500101, 21000101)
"""As YYYYMMDD, whose differences are no numbers of days."""

Then = Callable[[Node], Iterator["Lead"]]


class Lead(NamedTuple):
    """Steps to run, and what to make of the node that they lead to."""

    steps: list[Value]
    known: Node
    """The last state on their way that has been seen."""
    then: Then | None = None


@dataclass
class _Slope:
    """How a comparison's gap has answered to one number."""

    value: float = 0
    moved: int = 0
    unmoved: int = 0


@dataclass(eq=False)
class _Boundary:
    """A comparison in one kind of step."""

    site: Site
    is_written: bool
    """It is in the source, and not a limit that the probes know of."""
    met_with: TraitSet = 0
    """The traits and the effects with which it has come out equal, or been aimed at."""
    hope: float = _HOPE_AT_FIRST
    times_equal: int = 0
    landings: int = 0
    spent: float = 0
    waiting: deque[Node] = field(default_factory=lambda: deque(maxlen=_WAITING))
    slopes: defaultdict[Hashable, _Slope] = field(default_factory=lambda: defaultdict(_Slope))
    gaps: set[float] = field(default_factory=set)
    """The first few that it has had."""
    signs: set[int] = field(default_factory=set)
    """Of all its gaps."""

    @property
    def is_open(self) -> bool:
        return self.is_written and self.signs == {-1, 1}

    @property
    def weight(self) -> float:
        """High where moves have landed on it, and it has still seldom been met."""
        if self.is_open:
            hope, factor = float(_HOPE_IF_OPEN), float(_WEIGHT_IF_OPEN)
        elif self.is_written:
            hope, factor = self.hope, 1
        else:
            hope, factor = self.hope, _WEIGHT_OF_A_LIMIT if len(self.signs) > 1 else _WEIGHT_OF_A_FAR_LIMIT
        odds = min((self.landings + hope) / (self.spent + 1), 1)
        return float(odds**2 / (self.times_equal + 3) ** 0.5 * factor)


class _Dial(NamedTuple):
    """A number in one step of a sequence."""

    name: Hashable
    owner: Node
    quantity: Quantity


def gaps_in(reached: Observation, private: Collection[float]) -> dict[Site, float]:
    """The distance to a private number gives it away as surely as a copy, so such a comparison has none."""
    gaps = {}
    for site, (flags, left, right) in reached.numbers.items():
        if abs(left) in private or abs(right) in private:
            continue
        if _DATES.start <= left < _DATES.stop and (one := day_of(int(left))) and right < _DATES.stop:
            left, right = one, day_of(int(max(right, 0))) or one + 1
        if abs(gap := left - right) < 2**53:
            gaps[site] = 0.0 if flags & EQUAL else gap
    for site, _, left_text, right_text in reached.texts:
        if left_text[4:5] == b"-" == right_text[4:5]:
            days = day_of(left_text.decode("latin-1")), day_of(right_text.decode("latin-1"))
            if days[0] and days[1]:
                gaps[site] = days[0] - days[1]
    return gaps


class Steering:
    """Aims to have each comparison come out equal with every trait of a state, and with every effect of its step."""

    def __init__(self, random: Random, maker: StepMaker, observer: Observer, traits: Traits) -> None:
        self._traits = traits
        self._random = random
        self._quantities = lru_cache(_STEPS_REMEMBERED)(lambda node: maker.quantities(node.step))
        self._halves, self._limits = observer.sites_of("half"), observer.sites_of("limit")
        self._of_action: defaultdict[str, dict[Site, _Boundary]] = defaultdict(dict)
        self._all: list[_Boundary] = []

    def learn(self, node: Node) -> None:
        boundaries, context = self._of_action[node.outline.action], self._context(node)
        for site, gap in node.gaps.items():
            boundary = boundaries.get(site) or boundaries.setdefault(site, _Boundary(site, site not in self._limits))
            if boundary.is_open and not gap:
                boundary.spent = 0  # It went on finding the way, which is now known.
            boundary.signs.add(sign(gap))
            is_wanted = boundary.is_open or context & ~boundary.met_with or len(boundary.gaps) < _FEWEST_GAPS
            if not gap:
                boundary.times_equal += 1
                boundary.met_with |= context
            elif is_wanted and not node.has_differed:
                boundary.waiting.append(node)
                if len(boundary.gaps) < _FEWEST_GAPS:
                    boundary.gaps.add(gap)
                    if len(boundary.gaps) == _FEWEST_GAPS:
                        self._all.append(boundary)

    def leads(self) -> list[Lead]:
        if not (waiting := [each for each in self._all if each.waiting]):
            return []
        for boundary in self._random.choices(waiting, [each.weight for each in waiting], k=_BOUNDARIES_TRIED):
            moves = _MOST_MOVES_IF_OPEN if boundary.is_open else _MOST_MOVES
            if boundary.waiting and (leads := list(self._approach(boundary, self._best_start(boundary), moves))):
                return leads
            boundary.spent += _COST_OF_GIVING_UP
        return []

    def _context(self, node: Node) -> TraitSet:
        """The values that its step found, or its history where none can be read, and what the step did."""
        before = node.parent.traits if node.parent else 0
        return node.effects | (before & self._traits.of_values or before)

    def mended(self, node: Node, example: Node, then: Then) -> Lead | None:
        """The node's step with a number moved, so that a comparison that went the other way goes as in the example."""
        boundaries = self._of_action[node.outline.action]
        options: list[Lead] = []
        wrong = [site for site, gap in node.gaps.items() if sign(example.gaps.get(site, gap)) != sign(gap)]
        for dial in self._dials(node, [node]) if wrong else ():
            for site in wrong:
                slope = boundaries[site].slopes.get(dial.name)
                if slope and slope.moved > slope.unmoved and site not in self._halves:
                    position = dial.quantity.position + round((example.gaps[site] - node.gaps[site]) / slope.value)
                    options += _with_dial_at(node, dial, position, then)
        return self._random.choice(options) if options else None

    def _best_start(self, boundary: _Boundary) -> Node:
        """One with much that the boundary has not been met with, in few steps. For an open one, any that may land."""
        unmet, random = ~boundary.met_with, self._random.random

        def worth(node: Node) -> float:
            if boundary.is_open:
                return sum(self._weight(boundary, node, dial) for dial in self._dials(node, node.history())) * random()
            return float((1 + random()) * (self._context(node) & unmet).bit_count() / node.length**1.5)

        node = max(boundary.waiting, key=worth)
        if random() < _SHARE_AIMED_AT_ONCE:
            boundary.met_with |= self._context(node)
        boundary.waiting.remove(node)
        return node

    def _dials(self, node: Node, owners: list[Node]) -> list[_Dial]:
        """The step just before is told from earlier ones, since what it stores has had no time to be overwritten."""
        return [
            _Dial((min(node.depth - owner.depth, 2), owner.outline.action, quantity.name), owner, quantity)
            for owner in owners
            for quantity in self._quantities(owner)
        ]

    def _approach(self, boundary: _Boundary, node: Node, moves: int) -> Iterator[Lead]:
        dials = self._dials(node, node.history())
        weights = [self._weight(boundary, node, dial) for dial in dials]
        if not dials or self._random.random() * _ENOUGH_WEIGHT > max(weights):
            return
        [dial] = self._random.choices(dials, weights)
        quantity = dial.quantity
        if boundary.is_open and self._random.random() < _SHARE_OF_LEAPS:
            position = round(quantity.low + (quantity.high - quantity.low) * self._random.random() ** 3)
            yield from self._move(boundary, node, dial, position, moves, is_nudge=True)
            return
        if slope := boundary.slopes[dial.name].value:
            yield from self._move(boundary, node, dial, self._landing(boundary, node, quantity, slope), moves)
            return
        nudge = min(self._random.choice(_NUDGES), max((quantity.high - quantity.low) // 50, 1))
        is_down = quantity.position - nudge > quantity.low and self._random.random() < 0.5
        if is_down or quantity.position + nudge > quantity.high:
            nudge = -nudge
        yield from self._move(boundary, node, dial, quantity.position + nudge, moves, is_nudge=True)

    def _weight(self, boundary: _Boundary, node: Node, dial: _Dial) -> float:
        slope, quantity = boundary.slopes[dial.name], dial.quantity
        weight = ((slope.moved + 0.5) / (slope.moved + slope.unmoved + 1)) ** 2
        if not slope.value:
            weight *= _WEIGHT_OF_AN_UNKNOWN_SLOPE
        elif boundary.site not in self._halves:
            landing = quantity.position - node.gaps[boundary.site] / slope.value
            if not quantity.low <= landing <= quantity.high:
                weight *= _WEIGHT_OUT_OF_RANGE
        return weight if dial.owner is node else weight * _WEIGHT_OF_AN_EARLIER_STEP

    def _landing(self, boundary: _Boundary, node: Node, quantity: Quantity, slope: float) -> int:
        """The position at which the gap would close."""
        gap = node.gaps[boundary.site]
        if boundary.site in self._halves:
            # What is dropped starts again at each whole unit.
            for distance in range(1, _FARTHEST_HALF):
                for move in (distance, -distance):
                    if abs((left := gap + slope * move) - round(left)) < _TOLERANCE:
                        return quantity.position + move
        return quantity.position - (round(gap / slope) or (1 if gap / slope > 0 else -1))

    def _move(
        self, boundary: _Boundary, node: Node, dial: _Dial, position: int, moves: int, *, is_nudge: bool = False
    ) -> Iterator[Lead]:
        position = min(max(position, dial.quantity.low), dial.quantity.high)
        if distance := position - dial.quantity.position:
            boundary.spent += 1
            then = partial(self._arrived, boundary, node, dial, distance, moves - 1, is_nudge)
            yield from _with_dial_at(node, dial, position, then)

    def _arrived(
        self, boundary: _Boundary, start: Node, dial: _Dial, distance: int, moves: int, is_nudge: bool, node: Node
    ) -> Iterator[Lead]:
        site = boundary.site
        if is_nudge:
            self._note_slopes(start, node, dial, distance)
        if (gap := node.gaps.get(site)) is None:
            return
        owner = node.history()[dial.owner.depth - 1]
        same = (each for each in self._quantities(owner) if each.name == dial.quantity.name)
        moved = next((_Dial(dial.name, owner, each) for each in same), None)
        if not gap:
            boundary.landings += 1
            is_early = boundary.landings <= _LANDINGS_WITH_NEIGHBOURS
            for side in (-1, 1):
                if moved and (is_early or self._random.random() < _SHARE_OF_NEIGHBOURS):
                    yield from _with_dial_at(node, moved, moved.quantity.position + side, None)
            return
        slope = (gap - start.gaps[site]) / distance
        if not slope and not is_nudge:
            boundary.slopes[dial.name].unmoved += 1
        is_nearer = abs(gap) < abs(start.gaps[site]) or sign(gap) != sign(start.gaps[site])
        if not moves or not moved or not slope or not (is_nudge or is_nearer):
            return
        landing = self._landing(boundary, node, moved.quantity, slope)
        leads = list(self._move(boundary, node, moved, landing, moves))
        yield from leads or self._approach(boundary, node, moves)

    def _note_slopes(self, start: Node, node: Node, dial: _Dial, distance: int) -> None:
        """One nudge shows how every comparison of the step answers."""
        boundaries = self._of_action[start.outline.action]
        hope = _HOPE_FROM_ITS_OWN if dial.owner is start else _HOPE_FROM_EARLIER
        for site, before in start.gaps.items():
            slope = boundaries[site].slopes[dial.name]
            if change := round(node.gaps.get(site, before) - before, 9):
                slope.value, slope.moved = change / distance, slope.moved + 1
                boundaries[site].hope = max(boundaries[site].hope, hope)
            else:
                slope.unmoved += 1


def _with_dial_at(node: Node, dial: _Dial, position: int, then: Then | None) -> Iterator[Lead]:
    assert dial.owner.parent
    if dial.quantity.low <= position <= dial.quantity.high:
        with contextlib.suppress(OutsideDomainError):
            steps = [dial.quantity.moved(position) if each is dial.owner else each.step for each in node.history()]
            yield Lead(steps, dial.owner.parent, then)
