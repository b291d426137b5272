"""A threshold that cases keep stepping over can be met exactly only on some paths, so each is tried."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import Site
from modernize.engine.search.solving import NumberSolver
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy

_MOST_STARTS = 200
"""In all, at about ten cases each. Many such thresholds cannot be met, and other goals need their turn."""
_MOST_JUMPS = 150
"""For one threshold, at up to two cases each. A slope of another path predicts wrongly, so most of them fail."""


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
        self._waiting: list[Site] = []
        self._jumped: defaultdict[Site, set[tuple[float, tuple[int, int]]]] = defaultdict(set)

    def learn(self, entry: CorpusEntry) -> Iterator[Proposal]:
        """Solving can start from few cases, but every case can be asked whether one known step would land it."""
        seen = entry.observation
        for site in self._waiting:
            if (operands := seen.numbers.get(site)) and len(self._jumped[site]) < _MOST_JUMPS:
                gap = operands[1] - operands[2]
                if (gap, seen.paths) not in self._jumped[site] and self.corpus.slopes.could_close(site, gap):
                    self._jumped[site].add((gap, seen.paths))
                    yield from self._solver.jump_from(entry.value, site, operands)

    def propose(self) -> Iterator[Proposal]:
        corpus = self.corpus
        self._waiting = [
            site for site in corpus.near_misses if site in self._decisions and corpus.is_stepped_over(site)
        ]
        if not self._waiting or not self._starts_left:
            return
        site = min(self._waiting, key=self._turns.__getitem__)
        self._turns[site] += 1
        # A left operand of zero mostly means that the amount played no part in the case.
        known = (each for each in (*corpus.novel, *corpus.recent) if each.observation.numbers.get(site, (0, 0))[1])
        starts = {each.observation.paths: each for each in known if each.observation.paths not in self._tried[site]}
        if starts:
            start = self.random.choice(list(starts.values()))
            self._tried[site].add(start.observation.paths)
            self._starts_left -= 1
            yield from self._solver.solve(start.value, start.observation.numbers, [site])
