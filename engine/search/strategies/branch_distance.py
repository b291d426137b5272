"""Steers towards the comparisons of numbers that have not yet gone all three ways."""

import contextlib
from collections.abc import Iterable, Iterator
from functools import partial

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import EQUAL, Observation, Site
from modernize.engine.search.solving import NumberSolver
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.values import Value

_FREE_EFFORT = 6
"""A near miss on which more has been spent is taken up ever more seldom, as many cannot be met at all."""
_ATTEMPTS_FROM_THE_NEAREST, _SHARE_OF_OTHER_STARTS = 3, 0.6
"""The nearest case may be a dead end, so after some attempts most start from the comparison's rarer side."""
_PLAINER_TRIES, _PLAINER_STARTS = 3, 2
"""Plainer cases that are run, and how many of those that still reach the comparison are solved from."""


class BranchDistance(Strategy):
    """Solves for equality, in turn at all the comparisons of a novel case and at the most promising near miss."""

    name = "branch-distance"
    weight = 22

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._solver = NumberSolver(context)
        self._unexplored: list[CorpusEntry] = []

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if entry.new_features and entry.observation.numbers:
            self._unexplored.append(entry)
        return ()

    def propose(self) -> Iterator[Proposal]:
        near_misses = self.corpus.near_misses
        if self._unexplored:
            entry = self._unexplored.pop()
            if not near_misses.keys().isdisjoint(entry.observation.numbers):
                yield from self._solver.solve(entry.value, entry.observation.numbers, [], is_open_ended=True)
        if near_misses:
            site = self.corpus.pick_near_miss()
            if self.random.random() * near_misses[site].effort < _FREE_EFFORT:
                yield from self._attempt(site)

    def _attempt(self, site: Site) -> Iterator[Proposal]:
        near = self.corpus.near_misses[site]
        near.attempts += 1
        value, numbers = near.entry.value, {**near.entry.observation.numbers, site: near.operands}
        is_stuck = near.attempts > _ATTEMPTS_FROM_THE_NEAREST and self.random.random() < _SHARE_OF_OTHER_STARTS
        if is_stuck and (other := self.corpus.pick_on_rarer_side(site)):
            value, numbers = other.value, other.observation.numbers
        yield from self._solver.solve(value, numbers, [site])
        if not self.corpus.has_seen(site, EQUAL):
            yield from self._plainer(value, site)

    def _plainer(self, start: Value, site: Site) -> Iterator[Proposal]:
        """Where every quantity moves a result in large steps, the nearest case is a dead end."""
        starts_left = _PLAINER_STARTS

        def solve_from(value: Value, seen: Observation) -> Iterator[Proposal]:
            nonlocal starts_left
            if starts_left and site in seen.numbers:
                starts_left -= 1
                yield from self._solver.solve(value, seen.numbers, [site])

        for _ in range(_PLAINER_TRIES):
            with contextlib.suppress(OutsideDomainError):
                value = Mutator(self.domain, self.context.sampler).plainer(start)
                yield Proposal(value, partial(solve_from, value))
