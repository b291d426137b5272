"""Pairs two lists of siblings, so that one missing element is one difference."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from modernize.oracles.alignment import best_pairing, common_ends
from modernize.oracles.html.tree import HtmlNode, unmarked

NodePair = tuple[HtmlNode | None, HtmlNode | None]

MAX_COMPARISONS = 40_000
"""Unequal stretches with more possible pairs than this are paired by their tags alone, since all are tried."""


class Aligner:
    """Pairs the children of two elements. It keeps a hash of each subtree that it has seen."""

    def __init__(self) -> None:
        self._fingerprints: dict[HtmlNode, int] = {}

    def fingerprint(self, node: HtmlNode) -> int:
        if node not in self._fingerprints:
            attributes = frozenset((name, node.get(name)) for name in node.attributes)
            content = (node.tag, unmarked(node.text), attributes, *map(self.fingerprint, node.children))
            self._fingerprints[node] = hash(content)
        return self._fingerprints[node]

    def pairs(self, legacy: Sequence[HtmlNode], modern: Sequence[HtmlNode]) -> Iterator[NodePair]:
        old, new = [*map(self.fingerprint, legacy)], [*map(self.fingerprint, modern)]
        start, end = common_ends(old, new)
        yield from zip(legacy[:start], modern[:start], strict=True)
        yield from self._unequal(legacy[start : len(old) - end], modern[start : len(new) - end])
        yield from zip(legacy[len(old) - end :], modern[len(new) - end :], strict=True)

    def _unequal(self, legacy: Sequence[HtmlNode], modern: Sequence[HtmlNode]) -> Iterator[NodePair]:
        old_tags, new_tags = [node.tag for node in legacy], [node.tag for node in modern]
        if old_tags == new_tags:
            yield from zip(legacy, modern, strict=True)
        elif len(legacy) * len(modern) <= MAX_COMPARISONS:
            yield from best_pairing(legacy, modern, self._likeness)
        else:
            for kind, a, b, c, d in SequenceMatcher(None, old_tags, new_tags).get_opcodes():
                if kind == "equal" or old_tags[a:b] == new_tags[c:d]:
                    yield from zip(legacy[a:b], modern[c:d], strict=True)
                else:
                    yield from ((node, None) for node in legacy[a:b])
                    yield from ((None, node) for node in modern[c:d])

    def _likeness(self, old: HtmlNode, new: HtmlNode) -> float:
        """Negative where the two must not be paired. An equal pair outweighs any that is only similar."""
        if old.tag != new.tag:
            return -1
        if self.fingerprint(old) == self.fingerprint(new):
            return 4
        first, second = ({*node.attributes.items(), *map(self.fingerprint, node.children)} for node in (old, new))
        return 1 + 2 * len(first & second) / (len(first | second) or 1)
