"""Makes small changes to the cases that reached something."""

from collections.abc import Iterator

from modernize.engine.search.strategy import Proposal, Strategy
from modernize.engine.values.mutation import Mutator

_CHANGES = (1, 1, 1, 2, 3)
"""How many are stacked. One keeps most of what the parent reached, and more get past conditions that come in pairs."""
_SHARE_OF_CROSSOVERS = 0.3
"""Where a part is replaced, so often it comes from another case and not from elsewhere in the same one."""


class Mutation(Strategy):
    """Proposes a case of the corpus after one to three of the mutator's changes."""

    name = "mutation"
    weight = 30

    def propose(self) -> Iterator[Proposal]:
        if not self.corpus.cases:
            return
        mutator = Mutator(self.domain, self.context.sampler)
        value = self.corpus.pick().value
        for _ in range(self.random.choice(_CHANGES)):
            donor = value
            if self.random.random() < _SHARE_OF_CROSSOVERS:
                donor = self.corpus.pick_rare().value
            value = mutator.mutated(value, [donor])
        yield Proposal(value)
