"""The lines and characters in which two texts differ, less those that the manifest's rules let differ.

This only points at a difference. Whether there is one is decided in values.py, on the whole texts.
"""

import difflib
import os.path
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from modernize.formats.report import TextRules
from modernize.oracles.alignment import aligned, common_ends, word_likeness
from modernize.oracles.text import aligned_lines, lines_of, loose_spans, loose_tokens, same_within

_BLANK = "\U0010fffd"
"""Stands for each masked character, so that the others keep their positions. It is a private-use character."""
_BLANKS = re.compile(f"{_BLANK}+")
_STRICT_TOKEN = re.compile(r"\d+(?:\.\d+)?|.", re.ASCII | re.DOTALL)
_MOST_TOKENS_MATCHED = 600
"""Between their common start and end, longer lines are marked whole. The time to match grows with the square."""


class LinePair(NamedTuple):
    """The index of a line of each text. None stands for a line that one side lacks."""

    left: int | None
    right: int | None
    differs: bool


class _Token(NamedTuple):
    """A number or a character of a line: what it is compared by, and where it stands."""

    key: str | Decimal
    span: range


class TextDifference:
    """Two texts with their lines paired, and which of the pairs differ."""

    def __init__(self, legacy: str | bytes, modern: str | bytes, rules: TextRules | None = None) -> None:
        self.old, self.new = lines_of(legacy), lines_of(modern)
        self._rules = rules
        self._blanked = [_blanked(lines, rules.masks) if rules else lines for lines in (self.old, self.new)]
        self.pairs = self._pairs_under(rules) if rules else []
        if not any(pair.differs for pair in self.pairs):
            # With no rule, or one that cannot be followed line by line, all that differs is shown.
            self._rules = None
            self.pairs = [
                LinePair(left, right, left is None or right is None or self.old[left] != self.new[right])
                for left, right in aligned_lines(self.old, self.new)
            ]

    def differing(self) -> Iterator[LinePair]:
        return (pair for pair in self.pairs if pair.differs)

    def lines(self, pair: LinePair) -> tuple[str | None, str | None]:
        return None if pair.left is None else self.old[pair.left], None if pair.right is None else self.new[pair.right]

    def masked_lines(self, pair: LinePair) -> tuple[str | None, str | None]:
        """With one character in place of each masked part."""
        if self._rules is None:
            return self.lines(pair)
        old, new = (
            None if index is None else _BLANKS.sub(_BLANK, lines[index])
            for index, lines in zip((pair.left, pair.right), self._blanked, strict=True)
        )
        return old, new

    def spans(self, pair: LinePair) -> tuple[list[range], list[range]] | None:
        """The characters of each line that make the difference. None where no rule applies, so that all count."""
        if self._rules is None or pair.left is None or pair.right is None:
            return None
        old = _tokens(self._blanked[0][pair.left], self._rules)
        new = _tokens(self._blanked[1][pair.right], self._rules)
        lefts: list[range] = []
        rights: list[range] = []
        for old_run, new_run in _unequal_runs(old, new):
            if not _are_near(old_run, new_run, self._rules):
                lefts += [token.span for token in old_run]
                rights += [token.span for token in new_run]
        return (lefts, rights) if lefts or rights else None

    def parting(self, pair: LinePair) -> tuple[int, int]:
        """Where in each line the first difference that counts begins."""
        old, new = (line or "" for line in self.lines(pair))
        if not (spans := self.spans(pair)):
            same = len(os.path.commonprefix([old, new]))
            return same, same
        # Where one line only lacks something, it parts at about the same place as the other.
        return (spans[0] or spans[1])[0].start, (spans[1] or spans[0])[0].start

    def _pairs_under(self, rules: TextRules) -> list[LinePair]:
        old, new = ([_key(line, rules) for line in lines] for lines in self._blanked)
        # Under `loose` an empty line is white space, and is nobody's partner.
        lefts, rights = ([n for n, key in enumerate(keys) if key] for keys in (old, new))
        if rules.is_unordered:
            lefts, rights = _unmatched(lefts, old, new), _unmatched(rights, new, old)
        likeness = word_likeness([self.old[n] for n in lefts], [self.new[n] for n in rights])
        pairs = []
        for first, second in aligned([old[n] for n in lefts], [new[n] for n in rights], likeness):
            left, right = None if first is None else lefts[first], None if second is None else rights[second]
            is_same = left is not None and right is not None and old[left] == new[right]
            pairs.append(LinePair(left, right, not (is_same or self._is_within_tolerance(left, right, rules))))
        return list(_less_rewrapped(pairs, old, new)) if rules.is_loose else pairs

    def _is_within_tolerance(self, left: int | None, right: int | None, rules: TextRules) -> bool:
        if left is None or right is None or rules.tolerance is None:
            return False
        old, new = (_BLANKS.sub(_BLANK, line) for line in (self._blanked[0][left], self._blanked[1][right]))
        return same_within(old, new, Decimal(rules.tolerance), is_loose=rules.is_loose)


def _blanked(lines: list[str], masks: Sequence[str]) -> list[str]:
    if not masks:
        return lines
    text = "".join(lines)
    for mask in masks:
        text = re.sub(mask, lambda found: re.sub(r"[^\n]", _BLANK, found[0]), text)
    return lines_of(text)


def _key(line: str, rules: TextRules) -> tuple[str | Decimal, ...]:
    """Equal for lines that match."""
    line = _BLANKS.sub(_BLANK, line)
    if rules.is_loose:
        return tuple(loose_tokens(line))
    return (line.removesuffix("\n") if rules.is_unordered else line,)


def _unmatched(indexes: list[int], own: Sequence[object], other: Sequence[object]) -> list[int]:
    """The lines that the other text lacks, wherever its own stand."""
    waiting, left_over = Counter(other), []
    for index in indexes:
        if waiting[own[index]]:
            waiting[own[index]] -= 1
        else:
            left_over.append(index)
    return left_over


def _less_rewrapped(
    pairs: list[LinePair], old: Sequence[Sequence[object]], new: Sequence[Sequence[object]]
) -> Iterator[LinePair]:
    """Lines that only break in other places do not differ."""
    for differs, group in groupby(pairs, lambda pair: pair.differs):
        run = list(group)
        lefts = [token for pair in run if pair.left is not None for token in old[pair.left]]
        rights = [token for pair in run if pair.right is not None for token in new[pair.right]]
        yield from (pair._replace(differs=differs and lefts != rights) for pair in run)


def _tokens(line: str, rules: TextRules) -> list[_Token]:
    if rules.is_loose:
        tokens = [_Token(key, span) for key, span in zip(loose_tokens(line), loose_spans(line), strict=True)]
    else:
        tokens = [_Token(found[0], range(*found.span())) for found in _STRICT_TOKEN.finditer(line)]
    return [token for token in tokens if token.key != _BLANK]


def _unequal_runs(old: list[_Token], new: list[_Token]) -> Iterator[tuple[list[_Token], list[_Token]]]:
    start, end = common_ends([each.key for each in old], [each.key for each in new])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MOST_TOKENS_MATCHED:
        yield old, new
        return
    matcher = difflib.SequenceMatcher(None, [each.key for each in old], [each.key for each in new], autojunk=False)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        if tag == "replace" and old_stop - old_start == new_stop - new_start:
            # One by one, since a tolerance may cover one number of a run and not the next.
            yield from (([a], [b]) for a, b in zip(old[old_start:old_stop], new[new_start:new_stop], strict=True))
        elif tag != "equal":
            yield old[old_start:old_stop], new[new_start:new_stop]


def _are_near(old: list[_Token], new: list[_Token], rules: TextRules) -> bool:
    if rules.tolerance is None or len(old) != 1 or len(new) != 1:
        return False
    return same_within(str(old[0].key), str(new[0].key), Decimal(rules.tolerance), is_loose=rules.is_loose)
