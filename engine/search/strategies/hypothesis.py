"""Has Hypothesis draw values, which is good at what nobody thought of."""

from collections.abc import Iterator

from modernize.engine.search.strategy import Proposal, Strategy
from modernize.engine.values.trees import parts_of
from modernize.formats.values import Value

_PARENTS, _PARTS_OF_A_PARENT = 4, 4
"""For one call of Hypothesis, which costs as much as several draws. A larger batch would use older parents."""


class Hypothesis(Strategy):
    """Proposes a case of the corpus in which Hypothesis has drawn one part anew: a field, a record, or the whole.

    A whole case of many records takes longer to draw than to run, and seldom passes the program's own checks. Most
    parts are single fields, so this way the cost hardly grows with the case.
    """

    name = "hypothesis"
    weight = 10

    def propose(self) -> Iterator[Proposal]:
        from modernize.engine.values.drawing import draw  # Hypothesis takes a quarter of a second to load.

        parents = [self._parent() for _ in range(_PARENTS)]
        places = [
            (parent, part)
            for parent in parents
            for part in self.random.choices(parts_of(self.domain, parent), k=_PARTS_OF_A_PARENT)
        ]
        drawn = draw([part.declared for _, part in places], self.random)
        for (parent, part), new in zip(places, drawn, strict=False):
            if part.declared.holds(new):
                yield from self.changed(parent, {part.path: new})

    def _parent(self) -> Value:
        if self.corpus.cases:
            return self.corpus.pick().value
        return self.context.sampler.value(self.domain)
