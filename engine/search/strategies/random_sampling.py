"""Starts anew, with no regard for what has been reached."""

from collections.abc import Iterator

from modernize.engine.search.strategy import Proposal, Strategy
from modernize.engine.values.mutation import Mutator


class RandomSampling(Strategy):
    """Proposes whole cases from the sampler. In every other one, like fields are made to agree, as keys must."""

    name = "random"
    weight = 12

    def propose(self) -> Iterator[Proposal]:
        sampler = self.context.sampler
        yield Proposal(sampler.value(self.domain))
        yield Proposal(Mutator(self.domain, sampler).linked(sampler.value(self.domain)))
