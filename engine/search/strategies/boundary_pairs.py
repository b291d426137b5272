"""A boundary may matter only along with something else, so each is met again with features that it never came with."""

import heapq
from collections import Counter
from collections.abc import Iterator

from modernize.engine.search.observations import EQUAL, Site, feature_of
from modernize.engine.search.solving import NumberSolver
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy

_GOALS = 5
"""For one case. They share the cases that find which quantities move what, and more would wait too long."""
_WORTH_OF_A_HALF = 0.5
"""As much as a feature of four cases. Which halves round wrongly depends on their digits, so another always helps."""
_LEAST_LUCK = 0.3
"""Each worth is scaled by chance between this and 1, so that the same few do not always win."""
_SHARE_OF_OPEN_ENDED = 0.2
"""So often the comparisons that were never equal are followed too, since this path may be the one that allows it."""


class BoundaryPairs(Strategy):
    """Moves a case of the corpus onto the boundaries that have not yet been met together with its rare features."""

    name = "boundary-pairs"
    weight = 28

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._solver = NumberSolver(context)
        self._halves = context.observer.sites_of("half")
        self._visits: Counter[Site] = Counter()

    def propose(self) -> Iterator[Proposal]:
        if not self.corpus.cases:
            return
        entry = self.corpus.pick()
        numbers, promise = entry.observation.numbers, {}
        for site in numbers:
            worth = self.corpus.unpaired_rarity(feature_of(site, EQUAL), entry)
            if site in self._halves and self.corpus.times_equal(site):
                worth += _WORTH_OF_A_HALF
            if worth:
                promise[site] = worth * self.random.uniform(_LEAST_LUCK, 1) / (2 + self._visits[site])
        if sites := heapq.nlargest(_GOALS, promise, key=promise.__getitem__):
            self._visits.update(sites)
            is_open_ended = self.random.random() < _SHARE_OF_OPEN_ENDED
            yield from self._solver.solve(entry.value, numbers, sites, is_open_ended=is_open_ended)
