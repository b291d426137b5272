"""Tries what production has only now and then, such as a line break in a text or blanks in a number."""

from collections import Counter
from collections.abc import Iterator

from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.extremes import edges_of_options
from modernize.engine.values.trees import Part, parts_of
from modernize.engine.values.unusual import OF_TEXTS_AND_LISTS, unusual_kinds
from modernize.formats.domains import Domain, Seldom
from modernize.formats.values import Value

_SHARE_OF_PAIRS = 0.3
"""Of the cases, those in which a second part is unusual too, since some faults need both."""
_LEFT_TO_OTHERS = {"clock", "timezone", "repeated-calls", "stored-data", "draws"}
"""Each has a strategy of its own."""


class UnusualValues(Strategy):
    """Proposes a case of the corpus with a `Seldom` part set to one of its other values: the edges first."""

    name = "unusual-values"
    weight = 20

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._tried: Counter[Domain] = Counter()

    def applies(self) -> bool:
        return bool(unusual_kinds(self.domain) - _LEFT_TO_OTHERS - OF_TEXTS_AND_LISTS)

    def propose(self) -> Iterator[Proposal]:
        if not self.context.are_ordinary_cases_done:
            return
        value = self.corpus.pick().value
        parts = [part for part in parts_of(self.domain, value) if _is_its_own(part.declared)]
        if not parts:
            return
        self.random.shuffle(parts)
        first = min(parts, key=lambda part: self._tried[part.declared])
        chosen = [first]
        if self.random.random() < _SHARE_OF_PAIRS:
            chosen += [part for part in parts if _are_apart(part, first)][:1]
        yield from self.changed(value, {part.path: self._other_value(part) for part in chosen})

    def _other_value(self, part: Part) -> Value:
        assert isinstance(part.declared, Seldom)
        others, turn = part.declared.others, self._tried[part.declared]
        self._tried[part.declared] += 1
        edges = edges_of_options(others)
        return edges[turn] if turn < len(edges) else self.context.sampler.value(others)


def _is_its_own(domain: Domain) -> bool:
    return isinstance(domain, Seldom) and domain.kind not in _LEFT_TO_OTHERS


def _are_apart(one: Part, other: Part) -> bool:
    """Whether neither lies inside the other."""
    return any(mine != theirs for mine, theirs in zip(one.path, other.path, strict=False))
