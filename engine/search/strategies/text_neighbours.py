"""Tries what is to a magic text as one more and one less are to a threshold."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import EQUAL, PATTERN
from modernize.engine.search.operand_sources import separators_among
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import Part, general, leaves_of
from modernize.formats.domains import Strings

_Edit = Callable[[str, str], str]
"""Is given a text, and the constant that it matched or a separator."""

_FIRST_MATCHES, _SHARE_OF_LATER_MATCHES, _MOST_MATCHES = 16, 0.3, 250
"""A text that is slightly off may matter only along with something else, which the first matches seldom have."""
_MOST_IN_VAIN = 80
"""Matches of a constant that no input held. It may well be one that none ever does, and looking takes time."""
_LONGER: tuple[_Edit, ...] = (lambda text, _: text + "1", lambda text, _: text + "A")
_OTHERS: tuple[_Edit, ...] = (
    lambda text, _: text[:-1],
    lambda text, _: "A" + text,
    lambda text, _: text.swapcase(),
    lambda _, constant: constant,
)
_DISGUISES: tuple[_Edit, ...] = (
    lambda text, _: text.lower(),
    lambda text, _: text.upper(),
    lambda text, _: text.title(),
    lambda text, _: " " + text,
    lambda text, _: text + " ",
    lambda text, _: "0" + text,
    lambda text, _: text.lstrip("0"),
    lambda text, separator: separator + text,
    lambda text, separator: text + separator,
    lambda text, separator: text + separator + "A",
    lambda text, separator: text[: len(text) // 2] + separator + text[len(text) // 2 :],
    lambda text, separator: _NOT_ALPHANUMERIC.sub(lambda _: separator, text),
    lambda text, _: _NOT_ALPHANUMERIC.sub(lambda found: found[0] * 2, text),
)
"""Code that tidies a text before it compares it takes these for the same, and a port that tidies less does not."""
_NOT_ALPHANUMERIC: re.Pattern[str] = re.compile(r"[\W_]")
_COMMONEST = 5
"""The first so many disguises."""
_CONSTANTS_DISGUISED, _DISGUISES_OF_OTHERS = 2, 2
"""The first constants that a field matches get every disguise, and later matches a few. One tidying serves them all."""


class TextNeighbours(Strategy):
    """Follows a case that matched a constant of the source with ones in which the text is slightly off."""

    name = "text-neighbours"
    weight = 12

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._keys = context.observer.sites_of("key")
        self._tried: Counter[bytes] = Counter()
        self._in_vain: Counter[bytes] = Counter()
        self._disguised: Counter[tuple[str, ...]] = Counter()
        self._separators = separators_among(context.sampler.hints.texts)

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
        bare = _bare(constant)
        holders = [] if is_first else [leaf for leaf in texts if bare == _bare(leaf.value)]
        holders = holders or [leaf for leaf in texts if bare in _bare(leaf.value) or _is_part(leaf.value, bare)]
        if is_first:
            edits = [(edit, constant) for edit in (*_LONGER, *_OTHERS)]
        else:
            edits = [(self.random.choice(each), constant) for each in (_LONGER, _OTHERS)]
        edits += self._disguises(holders, is_first=is_first)
        (self._tried if holders else self._in_vain)[matched] += 1
        # All change at once, since there is no telling which of them was compared.
        parts = list(dict.fromkeys(leaf.value for leaf in holders if bare not in _bare(leaf.value)))
        for edit, piece in edits:
            # But of those that were joined only one does, as the code may tidy that one alone.
            part = self.random.choice(parts) if parts else None
            chosen = (leaf for leaf in holders if leaf.value == part or leaf.value not in parts)
            nears = ((leaf, edit(leaf.value, piece)) for leaf in chosen)
            if changes := {leaf.path: near for leaf, near in nears if near != leaf.value and leaf.domain.holds(near)}:
                yield from self.changed(base.value, changes)

    def _disguises(self, holders: list[Part], *, is_first: bool) -> list[tuple[_Edit, str]]:
        every = [(disguise, separator) for separator in self._separators for disguise in _DISGUISES]
        names = {general(leaf.path) for leaf in holders}
        if not is_first or all(self._disguised[name] >= _CONSTANTS_DISGUISED for name in names):
            # A change of case or padding is what ports forget most.
            common = self.random.choice(every[:_COMMONEST])
            return [common, *self.random.sample(every, _DISGUISES_OF_OTHERS if is_first else 1)]
        self._disguised.update(names)
        return every


def _bare(text: str) -> str:
    """Less all that code may have added to it or changed in it, unless that is all there is."""
    return _NOT_ALPHANUMERIC.sub("", text.lower()).lstrip("0") or text.strip()


def _is_part(text: str, bare: str) -> bool:
    """Whether the text may have been joined to something else to give the constant."""
    return len(own := _bare(text)) > 1 and own in bare
