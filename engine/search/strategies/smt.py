"""Hands what the other strategies have not reached to a solver, which works on the legacy source as symbolic terms."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy

if TYPE_CHECKING:
    from modernize.engine.solver.pursuit import Pursuit

_QUIET_CASES, _LATEST_SHARE, _LATEST_START = 400, 0.25, 1000
"""It waits until so many cases have reached nothing new, but for no more than this share, or so many cases."""
_FEWEST_CASES = 300
"""A user who asks for fewer wants a quick look, and reading the source on symbols would take longer than the cases."""
_FIRST_WORK, _WORK_FOR_A_CASE, _MOST_WORK = 600_000, 500, 6_000_000
"""In terms visited: a second to start with, then up to 0.7 ms for each case, to 8 seconds in all."""


class Smt(Strategy):
    """Proposes a case of the corpus, with those inputs changed that Z3 says will meet a branch or a boundary."""

    name = "smt"
    weight = 20

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._last_novelty = 0
        self._pursuit: Pursuit | None = None

    def applies(self) -> bool:
        context = self.context
        legacy = context.harness and context.harness.running.get("legacy")
        if not legacy or not legacy.language.has_rules or legacy.runtime.keys.framework:
            return False
        return bool(legacy.probes.comparisons) and (context.may_run_over or context.cases >= _FEWEST_CASES)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if entry.new_features:
            self._last_novelty = self.corpus.cases
        return ()

    def propose(self) -> Iterator[Proposal]:
        cases = self.corpus.cases
        if not self._pursuit:
            if cases < min(self._last_novelty + _QUIET_CASES, _LATEST_SHARE * self.context.cases, _LATEST_START):
                return
            # Symbolic execution takes long to load, and a short run ends without it.
            from modernize.engine.solver.pursuit import Pursuit

            self._pursuit = Pursuit(self.context)
        yield from map(Proposal, self._pursuit.cases(min(_FIRST_WORK + _WORK_FOR_A_CASE * cases, _MOST_WORK)))
