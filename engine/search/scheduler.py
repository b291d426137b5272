"""Shares a search's cases among the strategies, by what each yields."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter, mul

from modernize.engine.search.observations import Observation
from modernize.engine.search.strategy import FollowUp, Proposal, SearchContext, Strategy
from modernize.engine.values.trees import OutsideDomainError
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.values import Value

_FLOOR = 0.6
"""The part of its weight that a strategy keeps whatever it yields. The rest is shared by yield.

It is high because yield is new features, and many faults lie where all the features are known.
"""
_CASES_FOR_A_REVIEW, _MEMORY = 32, 0.85
"""Shares are worked out anew this often, and then so much of the record is kept: it halves in about 140 cases."""
_PRIOR_CASES = 20
"""Added to each strategy's cases, so that one lucky find among three does not take the whole share."""
_BACKGROUND_YIELD = 0.005
"""Added to each yield, so that the shares return to the weights once finds are rarer than this."""
_LONGEST_REST = 16
"""Turns that a strategy skips while it has nothing to propose. Asking costs time, and waiting delays it."""
_MOST_QUEUED = 400
"""For each strategy. The oldest go first, as what prompted them is the most likely to be out of date."""
_MOST_MISSES = 20_000
"""Values in a row that were tried before or are assumed away, after which the domain counts as used up."""
_MOST_MISSES_AMONG_UNUSUAL = 2_000
"""Once the ordinary cases have run out. The few strategies that still have any do not need luck to find them."""
_MOST_IDLE_TURNS = 1_000
"""Turns in a row that gave nothing, after which no strategy is taken to have anything left."""


@dataclass(eq=False)
class _Lane:
    """A strategy, with its waiting cases and its record."""

    strategy: Strategy
    share: float
    queue: deque[Proposal] = field(default_factory=lambda: deque(maxlen=_MOST_QUEUED))
    due: float = 0
    """The lane with the least goes next. Each turn adds the inverse of its share: this is stride scheduling."""
    rest: int = 1
    cases: float = 0
    finds: float = 0
    """Those of its cases that reached a new feature."""

    def take(self, source: Callable[..., Iterable[Proposal]], *shown: object) -> None:
        """Queues what a method of the strategy gives."""
        try:
            self.queue.extend(source(*shown))
        except OutsideDomainError:
            return


class Scheduler:
    """Gives distinct cases that `admits` lets in: each strategy's opening, and then the strategies in turns.

    What a case reached is learned only `lag` cases later. So the same seed gives the same cases, however many of
    them are under way at once.
    """

    def __init__(
        self, context: SearchContext, strategies: Iterable[type[Strategy]], admits: Callable[[Value], bool], lag: int
    ) -> None:
        self._context = context
        self._admits = admits
        self.lag = lag
        made = (strategy(context) for strategy in strategies)
        self._lanes = [_Lane(each, each.weight) for each in made if each.applies()]
        self._taking_turns = [lane for lane in self._lanes if lane.share]
        self._learners = [lane for lane in self._lanes if type(lane.strategy).learn is not Strategy.learn]
        self._unopened = iter(self._lanes)
        self._proposed_when_dry = 0
        self._now = 0.0
        self._opener: Strategy | None = None
        self._under_way: deque[tuple[int, _Lane, Proposal]] = deque()
        self._observed: deque[tuple[_Lane, Proposal, Observation]] = deque()
        self._proposed: set[int] = set()
        self._slow_inputs: set[int] = set()
        self.ran: set[int] = set()
        """A hash of each case that it was told of."""

    @property
    def is_exhaustive(self) -> bool:
        """Whether every value of the domain is being tried."""
        return self._opener is not None and self._opener.is_exhaustive

    def cases(self) -> Iterator[tuple[Value, str]]:
        """Each with the name of its strategy. Each must be answered by `observe`, in turn, within `lag` more."""
        misses = 0
        candidates = self._candidates()
        most_misses = _MOST_MISSES_AMONG_UNUSUAL if self._context.corpus.has_every_ordinary_case else _MOST_MISSES
        while misses <= most_misses or self.is_exhaustive:
            while len(self._under_way) + len(self._observed) >= self.lag:
                self._learn_next()
            if (candidate := next(candidates, None)) is None:
                return
            lane, proposal = candidate
            key = hash(repr(proposal.value))
            if key in self._proposed or self._is_slow(proposal.value) or not self._admits(proposal.value):
                misses += 1
                continue
            misses = 0
            self._proposed.add(key)
            self._under_way.append((key, lane, proposal))
            yield proposal.value, lane.strategy.name

    def _is_slow(self, value: Value) -> bool:
        """Inputs that have passed a limit would mostly do so again, at another clock or after other calls."""
        return bool(self._slow_inputs) and hash(repr(value["inputs"])) in self._slow_inputs

    def has_more(self) -> bool:
        """Once `cases` has run dry and all have been answered: whether to ask for them again.

        A small domain runs dry before anything has been learned, and so before any unusual value has been tried.
        """
        has_grown, self._proposed_when_dry = len(self._proposed) > self._proposed_when_dry, len(self._proposed)
        if has_grown and any(lane.strategy.needs_feedback for lane in self._lanes):
            return True
        self._context.corpus.has_every_ordinary_case = True
        return has_grown and bool(unusual_kinds(self._context.domain))

    def observe(self, observation: Observation) -> None:
        """What the oldest case under way reached."""
        key, lane, proposal = self._under_way.popleft()
        self.ran.add(key)
        self._observed.append((lane, proposal, observation))

    def observe_other(self, value: Value, observation: Observation) -> None:
        """For a case that no strategy proposed, such as a saved one."""
        key = hash(repr(value))
        self._proposed.add(key)
        self.ran.add(key)
        if self._context.domain.holds(value):  # A saved workflow may be longer than the search's own.
            self._learn(value, observation)

    def catch_up(self) -> None:
        """Learns all that was observed. For a pause that comes after the same case in every run."""
        while self._observed:
            self._learn_next()

    def _candidates(self) -> Iterator[tuple[_Lane, Proposal]]:
        for lane in self._unopened:
            self._opener = lane.strategy
            for value in lane.strategy.opening():
                yield lane, Proposal(value)
            if self.is_exhaustive or lane.strategy.lists_the_ordinary:
                return
        idle_turns = 0
        while self._taking_turns and idle_turns < _MOST_IDLE_TURNS:
            lane = min(self._taking_turns, key=attrgetter("due"))
            self._now = lane.due
            if not lane.queue:
                lane.take(lane.strategy.propose)
            if lane.queue:
                idle_turns, lane.rest = 0, 1
                lane.due += 1 / lane.share
                yield lane, self._with_matching_keys(lane.queue.popleft(), lane.strategy)
            else:
                idle_turns += 1
                lane.due += lane.rest / lane.share
                lane.rest = min(2 * lane.rest, _LONGEST_REST)

    def _with_matching_keys(self, proposal: Proposal, strategy: Strategy) -> Proposal:
        if not self._context.keys or strategy.may_unmatch_keys:
            return proposal
        return proposal._replace(value=self._context.keys.matched(proposal.value))

    def _learn_next(self) -> None:
        lane, proposal, observation = self._observed.popleft()
        lane.cases += 1
        lane.finds += self._learn(proposal.value, observation, lane, proposal.follow_up)
        if not self._context.corpus.cases % _CASES_FOR_A_REVIEW:
            self._review()

    def _learn(
        self, value: Value, observation: Observation, lane: _Lane | None = None, follow_up: FollowUp | None = None
    ) -> bool:
        """Whether the case reached a new feature."""
        corpus = self._context.corpus
        # Each error path is rare, so cases that an I/O error cut short would be most of the parents.
        if (observation.is_bulky or observation.has_met_an_io_error) and corpus.cases:
            if lane and follow_up:
                lane.take(follow_up, replace(observation, numbers={}, texts=[]))
            return False
        entry = corpus.add(value, observation)
        if observation.has_passed_a_limit and not observation.unusual and "inputs" in value:
            self._slow_inputs.add(hash(repr(value["inputs"])))
        for learner in self._learners:
            learner.take(learner.strategy.learn, entry)
            self._wake(learner)
        if lane and follow_up:
            lane.take(follow_up, entry.observation)
            self._wake(lane)
        corpus.trim(entry)
        return bool(entry.new_features)

    def _wake(self, lane: _Lane) -> None:
        """Ends the rest of a lane that has been given cases."""
        if lane.queue and lane.rest > 1:
            lane.due, lane.rest = self._now, 1

    def _review(self) -> None:
        """Moves the part of the turns that is above the floors towards the strategies that have found most of late."""
        lanes = self._taking_turns
        yields = [lane.finds / (lane.cases + _PRIOR_CASES) + _BACKGROUND_YIELD for lane in lanes]
        weights = [lane.strategy.weight for lane in lanes]
        weighted = sum(map(mul, weights, yields))
        for lane, weight, own in zip(lanes, weights, yields, strict=True):
            lane.share = weight * (_FLOOR + (1 - _FLOOR) * own * sum(weights) / weighted)
            lane.cases *= _MEMORY
            lane.finds *= _MEMORY
