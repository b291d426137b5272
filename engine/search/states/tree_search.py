"""Decides which sequence to run next: a walk from a kept state, a variation, or a move towards a boundary."""

from collections.abc import Iterable, Iterator, Sequence

from modernize.engine.search.observations import StepObservation
from modernize.engine.search.states.choices import Chooser
from modernize.engine.search.states.effects import Effects
from modernize.engine.search.states.frontier import Frontier
from modernize.engine.search.states.steering import Lead, Steering, gaps_in
from modernize.engine.search.states.steps import StepMaker
from modernize.engine.search.states.traits import features_of
from modernize.engine.search.states.tree import Node, StateTree
from modernize.engine.search.states.walks import Walker
from modernize.engine.search.strategy import SearchContext
from modernize.formats.values import Value

_SHARE_OF_STEERING, _SHARE_OF_VARIATIONS, _SHARE_OF_NEW_STEPS = 0.25, 0.16, 0.04
"""Of the turns. The others start a walk."""
_SHARE_WITH_OTHER_AMOUNTS = 0.3
"""Of the variations. Walks go on from few states, so most of their histories have the same first amounts."""
_OPENING_STEPS = 40
"""For each action. Until so many have run, ever fewer steps follow no example, since there is hardly one to follow."""
_SHARE_FROM_THE_START = 0.03
_MOST_AT_ONCE, _STEPS_OF_A_SHORT_RUN = 4, 3000
"""A case adds several steps where it has to run from its start, or where one for each case would come to fewer."""


class TreeSearch:
    """Searches the states that sequences of steps lead to, whatever a step is."""

    def __init__(self, context: SearchContext, maker: StepMaker) -> None:
        assert context.start
        self._context = context
        self._random = random = context.sampler.random
        self._maker = maker
        self._tree = StateTree(context.start)
        self._frontier = Frontier(random, self._tree)
        self._effects = Effects(random, self._tree)
        chooser = Chooser(random, self._effects, self._tree.traits)
        self._steering = Steering(random, maker, context.observer, self._tree.traits)
        steps_at_once = _MOST_AT_ONCE
        if context.start.has_checkpoints:
            steps_at_once = min(max(_STEPS_OF_A_SHORT_RUN // context.cases, 1), _MOST_AT_ONCE)
        self._walker = Walker(random, maker, self._effects, chooser, self._steering, steps_at_once)
        self._opening = min(_OPENING_STEPS * len(maker.actions), context.cases)
        self._steps_seen = 0

    def learn(self, steps: Sequence[Value], seen: Sequence[StepObservation]) -> list[Node]:
        """The node of each step. `seen` starts with the steps that every sequence has before its own."""
        if not self._steps_seen:
            self._tree.set_up(seen[: -len(steps)])
        nodes = [self._tree.root]
        for step, observed in zip(steps, seen[-len(steps) :], strict=True):
            nodes.append(self._tree.known(nodes[-1], step) or self._grown(nodes[-1], step, observed))
        return nodes[1:]

    def _grown(self, parent: Node, step: Value, seen: StepObservation) -> Node:
        tree, context = self._tree, self._context
        self._steps_seen += 1
        node = tree.grown(parent, step, self._maker.outline(step), seen)
        features = (seen.reached.features - context.observer.minor_features).union(features_of(node.changes))
        is_new = self._effects.learn(node, frozenset({*features, node.outline.action}))
        node.gaps = gaps_in(seen.reached, context.private.numbers)
        self._steering.learn(node)
        self._maker.learn(node)
        tree.describe(node)
        # Past a difference nothing is compared, so only new code is a reason to go on.
        is_worth_going_on = (node.has_changed or node.traits != parent.traits) and (is_new or not node.has_differed)
        if is_worth_going_on and node.depth < self._maker.most_steps:
            rows = tree.traits_of_changed_rows(node)
            if self._frontier.offer(node, rows, has_new_feature=is_new):
                context.corpus.note_progress()
        return node

    def leads(self) -> Iterator[Lead]:
        return self._unknown(self._first_leads())

    def follow(self, lead: Lead, reached: Node) -> Iterator[Lead]:
        """What comes of a lead, given the node of its last step."""
        return self._unknown(lead.then(reached) if lead.then else ())

    def _unknown(self, leads: Iterable[Lead]) -> Iterator[Lead]:
        """A lead whose steps have all run before is followed at once, and costs no case."""
        for lead in leads:
            if node := self._tree.find(lead.steps):
                yield from self.follow(lead, node)
            else:
                yield lead

    def _first_leads(self) -> list[Lead]:
        random = self._random
        if not self._effects.all or random.random() < max(1 - self._steps_seen / self._opening, _SHARE_OF_NEW_STEPS):
            return [self._new_step()]
        roll = random.random()
        if roll < _SHARE_OF_STEERING:
            return self._steering.leads() or [self._variation()]
        if roll < _SHARE_OF_STEERING + _SHARE_OF_VARIATIONS:
            return [self._variation()]
        visit = random.random() > _SHARE_FROM_THE_START and self._frontier.visit()
        return [self._walker.walk(*(visit or (self._tree.root, 1)))]

    def _new_step(self) -> Lead:
        node = (self._random.random() < 0.8 and self._frontier.pick()) or self._tree.root
        return self._walker.after(node, self._maker.new(self._random.choice(self._maker.actions_after(node)), node))

    def _is_idle(self, node: Node) -> bool:
        """The days that passed before a step which changed nothing may still matter."""
        return not node.has_changed and (not node.outline.days or self._random.random() < 0.7)

    def _variation(self) -> Lead:
        """A rare effect again: with other values, which is how a rounding goes wrong, or after another history."""
        random, maker = self._random, self._maker
        history = random.choice(self._effects.pick_rare().examples).history()
        steps = [node.step for node in history]
        # A late step is likelier to matter, and leaves less to run again.
        place = max(random.randrange(len(steps)), random.randrange(len(steps)))
        known, roll = history[place].parent, random.random()
        assert known
        idle = [number for number, node in enumerate(history[:-1]) if self._is_idle(node)]
        if random.random() < _SHARE_WITH_OTHER_AMOUNTS:
            steps, known = list(map(maker.with_other_amounts, steps)), self._tree.root
        elif roll < 0.45 or not maker.is_order_free:
            steps[place] = maker.varied(steps[place], known)
        elif roll < 0.9 and len(steps) - len(idle) < maker.most_steps:
            steps.insert(place, self._walker.likely_step(known))
            idle = [number + (number >= place) for number in idle]
        elif len(steps) > 1:
            idle = [random.randrange(len(steps) - 1)]
        if maker.is_order_free:
            steps = [step for number, step in enumerate(steps) if number not in idle]
        return Lead(steps, known)
