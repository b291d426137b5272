"""Tries line breaks, tabs and bytes that are not UTF-8 in the texts that can hold them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.trees import Part, leaves_of
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.domains import Domain, Extra, Strings
from modernize.formats.raw_bytes import with_raw_bytes

_PIECES: Mapping[Extra, Sequence[str]] = {
    "line-breaks": ("\r\n", "\n", "\r", "\n\n"),
    "not-utf8": tuple(with_raw_bytes(b"\xe9\xc9\xa0\x92\xff\xc3\xdf\x85\xa3")),
    "tabs": ("\t",),
}
"""The bytes are Latin-1 letters in both cases, what Latin-1 takes for a space or a line end, a quotation mark of
Windows, HIGH-VALUE, and a character of UTF-8 that was cut in half."""
_SHARE_OF_ANY_BYTES = 0.2
_SHARE_OF_ALL_TEXTS = 0.3
"""Of the cases, those in which every text gets the piece. A wide record has too many fields to try one by one."""
_PLACES = ("middle", "end", "start", "middle", "twice")


class UnusualTexts(Strategy):
    """Proposes a case of the corpus with a piece put into the text that has had the fewest, or into all of them."""

    name = "unusual-texts"
    weight = 12

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._tried: Counter[tuple[Domain, Extra]] = Counter()
        self._turns: Counter[Extra] = Counter()

    def applies(self) -> bool:
        return not unusual_kinds(self.domain).isdisjoint(["line-breaks", "not-utf8"])

    def propose(self) -> Iterator[Proposal]:
        if not self.context.are_ordinary_cases_done:
            return
        value = self.corpus.pick().value
        options = [
            (leaf, extra)
            for leaf in leaves_of(self.domain, value)
            if isinstance(leaf.domain, Strings)
            for extra in _PIECES
            if extra in leaf.domain.extras
        ]
        if not options:
            return
        self.random.shuffle(options)
        # Tabs have one piece to try, and the others several.
        first, extra = min(
            options, key=lambda each: self._tried[each[0].domain, each[1]] / len(_PIECES[each[1]]) ** 0.5
        )
        self._tried[first.domain, extra] += 1
        turn, self._turns[extra] = self._turns[extra], self._turns[extra] + 1
        piece, place = self._piece(extra, turn), _PLACES[turn % len(_PLACES)]
        leaves = [leaf for leaf, each in options if each == extra]
        if turn and self.random.random() > _SHARE_OF_ALL_TEXTS:
            # A key that stands in two places has to change in both.
            leaves = [leaf for leaf in leaves if leaf is first or (first.value and leaf.value == first.value)]
        if changes := {leaf.path: text for leaf in leaves if (text := _with_piece(leaf, piece, place))}:
            yield from self.changed(value, changes)

    def _piece(self, extra: Extra, turn: int) -> str:
        pieces = _PIECES[extra]
        if extra == "not-utf8" and turn >= len(pieces) and self.random.random() < _SHARE_OF_ANY_BYTES:
            return with_raw_bytes(bytes([self.random.randrange(0x80, 0x100)]))
        return pieces[turn % len(pieces)]


def _with_piece(leaf: Part, piece: str, place: str) -> str | None:
    """A text that is full gives up its end for it."""
    domain = leaf.domain
    assert isinstance(domain, Strings)
    text = leaf.value
    if place in ("middle", "twice") and len(text) < 2:
        text = (text + "ab")[:2]
    if domain.longest is not None:
        text = text[: max(domain.longest - len(piece) * (2 if place == "twice" else 1), 0)]
    at = {"start": 0, "end": len(text)}.get(place, (len(text) + 1) // 2)
    new = text[:at] + piece + text[at:] + piece * (place == "twice")
    return next(filter(domain.holds, (new, new.rstrip(" "), piece[:1])), None)
