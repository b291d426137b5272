"""Runs cases that drew random numbers again, with other seeds."""

from collections import deque
from collections.abc import Iterable, Iterator

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.draws import FIRST_EDGY_SEED, LAST_SEED
from modernize.formats.values import Value

_SHARE_OF_EDGY_SEEDS = 0.25
_MOST_PARENTS = 200


class Draws(Strategy):
    """Proposes a case in which a side drew, with a new seed. It prefers those that reached something new."""

    name = "draws"
    weight = 60

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._novel: deque[Value] = deque(maxlen=_MOST_PARENTS)
        self._recent: deque[Value] = deque(maxlen=_MOST_PARENTS)

    def applies(self) -> bool:
        return "draws" in unusual_kinds(self.domain)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        # Its own cases would soon be all the recent ones.
        if entry.observation.has_drawn and (entry.new_features or not entry.value.get("seed")):
            (self._novel if entry.new_features else self._recent).append(entry.value)
        return ()

    def propose(self) -> Iterator[Proposal]:
        if pools := [each for each in (self._novel, self._recent) if each]:
            is_edgy = self.random.random() < _SHARE_OF_EDGY_SEEDS
            low, high = (FIRST_EDGY_SEED, LAST_SEED) if is_edgy else (1, FIRST_EDGY_SEED - 1)
            yield Proposal({**self.random.choice(self.random.choice(pools)), "seed": self.random.randint(low, high)})
