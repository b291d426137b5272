"""A threshold that cases keep stepping over can be met exactly only on some paths, so each is tried."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from modernize.engine.search.observations import Site
from modernize.engine.search.solving import NumberSolver
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy

_MOST_STARTS = 200
"""In all, at about ten cases each. Many such thresholds cannot be met, and other goals need their turn."""


class Restarts(Strategy):
    """Solves for a stepped-over threshold from a case on a path that it has not been solved on."""

    name = "restarts"
    weight = 22

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._solver = NumberSolver(context)
        self._decisions = context.observer.sites_of("test")
        self._turns: Counter[Site] = Counter()
        self._tried: defaultdict[Site, set[tuple[int, int]]] = defaultdict(set)
        self._starts_left = _MOST_STARTS

    def propose(self) -> Iterator[Proposal]:
        if not self._starts_left:
            return
        corpus = self.corpus
        waiting = [site for site in corpus.near_misses if site in self._decisions and corpus.is_stepped_over(site)]
        if not waiting:
            return
        site = min(waiting, key=self._turns.__getitem__)
        self._turns[site] += 1
        # A left operand of zero mostly means that the amount played no part in the case.
        known = (each for each in (*corpus.novel, *corpus.recent) if each.observation.numbers.get(site, (0, 0))[1])
        starts = {each.observation.paths: each for each in known if each.observation.paths not in self._tried[site]}
        if starts:
            start = self.random.choice(list(starts.values()))
            self._tried[site].add(start.observation.paths)
            self._starts_left -= 1
            yield from self._solver.solve(start.value, start.observation.numbers, [site])
