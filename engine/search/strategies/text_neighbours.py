"""Tries what is to a magic text as one more and one less are to a threshold."""

from collections import Counter
from collections.abc import Callable, Iterator

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import EQUAL, PATTERN
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import Part, leaves_of
from modernize.formats.domains import Strings

_FIRST_MATCHES, _SHARE_OF_LATER_MATCHES, _MOST_MATCHES = 16, 0.3, 250
"""A text that is slightly off may matter only along with something else, which the first matches seldom have."""
_MOST_IN_VAIN = 80
"""Matches of a constant that no input held. It may well be one that none ever does, and looking takes time."""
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
        self._tried: Counter[bytes] = Counter()
        self._in_vain: Counter[bytes] = Counter()

    def learn(self, entry: CorpusEntry) -> Iterator[Proposal]:
        constants = self.context.observer.constants
        matched: dict[bytes, bool] = {}
        for site, flags, _, right in entry.observation.texts:
            if flags & EQUAL and right and right in constants and not flags & PATTERN and site not in self._keys:
                # Elsewhere in the code, the same text may decide something else.
                is_first = (site, right) in entry.new_features
                matched[right] = matched.get(right) or is_first
        matched = {constant: is_first for constant, is_first in matched.items() if is_first or self._is_due(constant)}
        if not matched:
            return
        texts = [leaf for leaf in leaves_of(self.domain, entry.value) if isinstance(leaf.domain, Strings)]
        for constant, is_first in matched.items():
            if constant not in self.context.private:
                yield from self._neighbours(entry, texts, constant, is_first=is_first)

    def _is_due(self, constant: bytes) -> bool:
        tried = self._tried[constant]
        if tried >= _MOST_MATCHES or self._in_vain[constant] >= _MOST_IN_VAIN + tried:
            return False
        return tried < _FIRST_MATCHES or self.random.random() < _SHARE_OF_LATER_MATCHES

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
        (self._tried if holders else self._in_vain)[matched] += 1
        # All change at once, since there is no telling which of them was compared.
        for edit in edits:
            nears = ((leaf, edit(leaf.value, constant)) for leaf in holders)
            if changes := {leaf.path: near for leaf, near in nears if near != leaf.value and leaf.domain.holds(near)}:
                yield from self.changed(base.value, changes)
