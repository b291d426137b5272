"""Goes on from a state for a few steps, each made for the state that the one before it has led to."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from modernize.engine.search.states.choices import Attempt, Chooser
from modernize.engine.search.states.effects import Effects
from modernize.engine.search.states.frontier import LONGEST_USUAL_HISTORY
from modernize.engine.search.states.steering import Lead, Steering, Then
from modernize.engine.search.states.steps import StepMaker
from modernize.engine.search.states.tree import Node
from modernize.formats.values import Value

_ELSEWHERE, _REPEAT, _TO_A_RARE_EFFECT = 0.14, 0.32, 0.64
"""The shares of the walks, each with those before it, that follow earlier steps. The rest are free."""
_LONGEST_REPEAT, _LONGEST_ROUTE, _ROUTES_TRIED = 4, 3, 8
_FREE_STEPS, _SHARE_OF_LONG_WALKS = 3, 0.3
"""A walk goes on from states that are not new, as a fault may need a history that no trait tells from others."""
_LIKINGS, _LIKINGS_IF_USED = (0.3, 1, 1), (0.5, 2, 2)
"""Each walk leans to a few actions, above all to those that led to its start."""
_SHARE_PATIENT = 0.2
"""Of the walks. What lapses or falls due needs several long waits in a row."""
_SHARE_VARIED, _SHARE_VARIED_ON_A_ROUTE = 0.25, 0.1
"""Of the steps that follow an example. More would get its effect less often."""


class _Plan(NamedTuple):
    """What is left of a walk."""

    route: Sequence[Node]
    """Examples to follow, in order."""
    free_steps: int
    """To take after those."""
    taste: Mapping[str, float]
    is_patient: bool
    """Days pass before most of its steps."""


class Walker:
    """Makes the steps of walks, and mends one that is turned down where its example got through."""

    def __init__(
        self,
        random: Random,
        maker: StepMaker,
        effects: Effects,
        chooser: Chooser,
        steering: Steering,
        steps_at_once: int,
    ) -> None:
        self._random = random
        self._maker = maker
        self._effects = effects
        self._chooser = chooser
        self._steering = steering
        self._steps_at_once = steps_at_once

    def walk(self, start: Node, roll: float) -> Lead:
        """`roll` is from 0 to 1, and picks the tactic."""
        plan = _Plan((), _FREE_STEPS, self._taste(start), self._random.random() < _SHARE_PATIENT)
        if self._maker.is_order_free and (history := start.related_history()):
            room = self._maker.most_steps - start.depth
            if roll < _ELSEWHERE:
                return self._repeat_elsewhere(start, history[:room], plan)
            if roll < _REPEAT:
                return self._repeat(start, history, room, plan)
            if roll < _TO_A_RARE_EFFECT and (route := self._route(start, room)):
                return self._step(start, plan._replace(route=route, free_steps=1))
        return self._step(start, plan)

    def _taste(self, node: Node) -> dict[str, float]:
        used, choice = {each.outline.action for each in node.history()}, self._random.choice
        return {action: choice(_LIKINGS_IF_USED if action in used else _LIKINGS) for action in self._maker.actions}

    def _repeat(self, start: Node, history: list[Node], room: int, plan: _Plan) -> Lead:
        """The same steps again take a counter to its limit, and meet what the first round failed to clear."""
        if places := [place for place, node in enumerate(history) if self._chooser.is_possible(node, start)]:
            route = list(islice(cycle(history[self._random.choice(places) :]), min(room, _LONGEST_REPEAT)))
            plan = plan._replace(route=route, free_steps=1)
        return self._step(start, plan)

    def _repeat_elsewhere(self, start: Node, history: list[Node], plan: _Plan) -> Lead:
        """The same steps about another row meet what the first has left behind, as in a customer's total."""
        first, *rest = history[: self._random.randint(1, 2 * len(history))]
        attempt, plan = Attempt(first.outline.action, first), plan._replace(route=rest, free_steps=0, is_patient=False)
        return self.after(start, self._maker.elsewhere(first.step, start), partial(self._go_on, start, attempt, plan))

    def _route(self, start: Node, room: int) -> Sequence[Node]:
        """The last steps of a way to a rare effect, from one that is possible in this state."""
        for _ in range(_ROUTES_TRIED):
            example = self._random.choice(self._effects.pick_rare().examples)
            way = [*(each for each in example.related_history() if each is not example), example]
            way = way[-min(room, _LONGEST_ROUTE) :]
            if places := [place for place, node in enumerate(way) if self._chooser.is_possible(node, start)]:
                return way[self._random.choice(places) :]
        return ()

    def _step(self, node: Node, plan: _Plan) -> Lead:
        if plan.route:
            attempt = Attempt(plan.route[0].outline.action, plan.route[0])
            step = self._made(attempt, node, _SHARE_VARIED_ON_A_ROUTE)
            plan = plan._replace(route=plan.route[1:])
        else:
            attempt = self._choose(node, plan.taste)
            step = self._made(attempt, node, _SHARE_VARIED)
            plan = plan._replace(free_steps=plan.free_steps - 1)
        if plan.is_patient and self._random.random() < 0.7:
            step = self._maker.later(step)
        return self.after(node, step, partial(self._go_on, node, attempt, plan))

    def _go_on(self, start: Node, attempt: Attempt, plan: _Plan, reached: Node) -> Iterator[Lead]:
        node, example = reached.history()[start.depth], attempt.example
        attempt.settle(node)
        if node.has_differed:
            return
        if not node.has_changed:
            then = partial(self._go_on, start, Attempt(attempt.action), plan)
            if mended := example and example.has_changed and self._steering.mended(node, example, then):
                yield mended
            elif plan.free_steps > 0 and not plan.route:
                yield self._step(start, plan)
        elif node.depth < self._maker.most_steps and (plan.route or self._has_free_steps(node, plan)):
            yield self._step(node, plan)

    def _has_free_steps(self, node: Node, plan: _Plan) -> bool:
        is_short = node.depth <= LONGEST_USUAL_HISTORY
        return plan.free_steps > 0 and (is_short or self._random.random() < _SHARE_OF_LONG_WALKS)

    def _choose(self, node: Node, taste: Mapping[str, float]) -> Attempt:
        return self._chooser.choose(node, {action: taste[action] for action in self._maker.actions_after(node)})

    def _made(self, attempt: Attempt, after: Node, share_varied: float) -> Value:
        if not attempt.example:
            return self._maker.new(attempt.action, after)
        step = self._maker.like(attempt.example, after, is_prompt=attempt.is_prompt)
        # An example that was turned down is mostly turned down again as it is.
        if self._random.random() < (share_varied if attempt.example.has_changed else 0.6):
            step = self._maker.varied(step, after)
        return step

    def likely_step(self, after: Node) -> Value:
        return self._made(self._choose(after, self._taste(after)), after, _SHARE_VARIED)

    def after(self, node: Node, step: Value, then: Then | None = None) -> Lead:
        steps = [*(each.step for each in node.history()), step]
        if self._maker.is_order_free:
            room = min(self._steps_at_once - 1, self._maker.most_steps - len(steps))
            steps += [self.likely_step(node) for _ in range(room)]
        return Lead(steps, node, then)
