"""Starts from the bundle's samples, and stays like them."""

from collections.abc import Iterator
from contextlib import suppress

from modernize.engine.harness.subjects import SAMPLES
from modernize.engine.samples.variants import Variants
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.values import Value

_SHARE, _MOST_OPENING = 0.2, 1000
"""Of the budget. A finding that is like a sample is the easiest to believe, so these come before any edge."""
_SHARE_FROM_THE_CORPUS = 0.5
"""Of later variants, those of a case that reached something. The others go back to a sample."""
_SHARE_OF_UNLIKE = 0.3


class Samples(Strategy):
    """Opens with variants of the samples that stray ever further, and then varies them and the corpus in that way."""

    name = SAMPLES
    weight = 60

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._samples = context.subject.samples if context.subject else ()
        self._variants = Variants(self.domain, context.sampler)

    def applies(self) -> bool:
        return bool(self._samples)

    def opening(self) -> Iterator[Value]:
        count = min(int(self.context.cases * _SHARE), _MOST_OPENING)
        for number in range(count):
            with suppress(OutsideDomainError):
                yield self._variants.variant(self.random.choice(self._samples), number / count)

    def propose(self) -> Iterator[Proposal]:
        parent = self.random.choice(self._samples)
        if self.corpus.cases and self.random.random() < _SHARE_FROM_THE_CORPUS:
            parent = self.corpus.pick().value
        may_be_unlike = self.context.are_ordinary_cases_done and self.random.random() < _SHARE_OF_UNLIKE
        yield Proposal(self._variants.variant(parent, 1, may_be_unlike=may_be_unlike))
