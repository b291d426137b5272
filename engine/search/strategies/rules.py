"""Tries what the bundle's graph says of the code."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.strategy import Proposal, Strategy
from modernize.formats.values import Value

if TYPE_CHECKING:
    from modernize.engine.spec.challenging import Challenger

_SHARE_OF_AIMS = 0.5
"""Of the budget, at most. A large graph would otherwise leave nothing for what its author did not think of."""


class Rules(Strategy):
    """Opens with a case for each rule, path and bound of the graph, and then looks for the rules' exceptions."""

    name = "rules"
    weight = 30

    def applies(self) -> bool:
        return self.context.monitor is not None

    @cached_property
    def _sources(self) -> tuple[Iterator[Value], "Challenger"]:
        assert self.context.monitor
        return self.context.monitor.aims(self.context.sampler)

    def opening(self) -> Iterable[Value]:
        aims, _ = self._sources
        return islice(aims, max(int(self.context.cases * _SHARE_OF_AIMS), 1))

    def propose(self) -> Iterator[Proposal]:
        _, challenger = self._sources
        if (value := challenger.propose()) is not None:
            yield Proposal(value)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        _, challenger = self._sources
        challenger.learn(entry.value, entry.observation)
        return ()
