"""Tries what is to a magic text as one more and one less are to a threshold."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import EQUAL, PATTERN
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import Part, leaves_of
from modernize.formats.domains import Strings

_CASES_FOR_A_CONSTANT = 16
"""A near miss of a text may matter only along with something else, so it is tried in so many cases that match."""
_COST_OF_NO_HOLDER = 0.2
"""Of those, for a case in which no input holds the constant. It may well be one that none ever does."""
_LONGER: tuple[Callable[[str, str], str], ...] = (lambda text, _: text + "1", lambda text, _: text + "A")
_OTHERS: tuple[Callable[[str, str], str], ...] = (
    lambda text, _: text[:-1],
    lambda text, _: "A" + text,
    lambda text, _: text.swapcase(),
    lambda _, constant: constant,
)


class TextNeighbours(Strategy):
    """Follows a case that matched a constant of the source with ones in which the text is slightly off."""

    name = "text-neighbours"
    weight = 12

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._keys = context.observer.sites_of("key")
        self._spent: defaultdict[bytes, float] = defaultdict(float)

    def learn(self, entry: CorpusEntry) -> Iterator[Proposal]:
        constants, spent = self.context.observer.constants, self._spent
        matched: dict[bytes, bool] = {}
        for site, flags, _, right in entry.observation.texts:
            if flags & EQUAL and right and right in constants and not flags & PATTERN and site not in self._keys:
                # Elsewhere in the code, the same text may decide something else.
                is_first = (site, right) in entry.new_features
                if is_first or spent[right] < _CASES_FOR_A_CONSTANT:
                    matched[right] = matched.get(right) or is_first
        if not matched:
            return
        texts = [leaf for leaf in leaves_of(self.domain, entry.value) if isinstance(leaf.domain, Strings)]
        for constant, is_first in matched.items():
            if constant not in self.context.private:
                yield from self._neighbours(entry, texts, constant, is_first=is_first)

    def _neighbours(
        self, base: CorpusEntry, texts: list[Part], matched: bytes, *, is_first: bool
    ) -> Iterator[Proposal]:
        constant = matched.decode(errors="ignore")
        if is_first:
            holders = [leaf for leaf in texts if constant in leaf.value]
            edits = [*_LONGER, *_OTHERS]
        else:
            holders = [leaf for leaf in texts if constant == leaf.value.strip()]
            edits = [self.random.choice(_LONGER), self.random.choice(_OTHERS)]
        self._spent[matched] += 1 if holders else _COST_OF_NO_HOLDER
        # All change at once, since there is no telling which of them was compared.
        for edit in edits:
            nears = ((leaf, edit(leaf.value, constant)) for leaf in holders)
            if changes := {leaf.path: near for leaf, near in nears if near != leaf.value and leaf.domain.holds(near)}:
                yield from self.changed(base.value, changes)
