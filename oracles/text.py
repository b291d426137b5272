"""Text under the manifest's looser rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from modernize.oracles.alignment import IndexPair, aligned, word_likeness

NUMBER = r"\d{1,100}(?:\.\d{1,100})?"
_TOKEN = re.compile(rf"(?:(?<![\w.)])\+\s*)?(?<![\d.])(?<!\d,)({NUMBER}|(?<!\w)\.\d{{1,100}})|\d+|\S", re.ASCII)
_SIGNED_NUMBER = re.compile(rf"(-?{NUMBER}(?:[eE][-+]?\d{{1,3}})?)", re.ASCII)
_MASKED = "\0masked\0"


def masked(text: str, masks: Iterable[re.Pattern[str]], by: str = _MASKED) -> str:
    for mask in masks:
        text = mask.sub(by, text)
    return text


def is_all_masked(text: str, masks: Iterable[re.Pattern[str]]) -> bool:
    rest = masked(text, masks, by="")
    return rest != text and not any(map(str.isalnum, rest))


def loose_tokens(text: str) -> list[str | Decimal]:
    """The text without white space, with each number as its value. So 0012.50 and +12.5 are one token."""
    return [Decimal(token[1]) if token[1] else token[0] for token in _TOKEN.finditer(text)]


def loose_spans(text: str) -> list[range]:
    """Where in the text each of its loose tokens stands."""
    return [range(*token.span()) for token in _TOKEN.finditer(text)]


def same_within(legacy: str, modern: str, tolerance: Decimal, *, is_loose: bool) -> bool:
    """Whether the texts differ only in numbers, and those by no more than the tolerance."""
    first, second = _SIGNED_NUMBER.split(legacy), _SIGNED_NUMBER.split(modern)
    if len(first) != len(second):
        return False
    words = zip(first[::2], second[::2], strict=True)
    if not all(loose_tokens(old) == loose_tokens(new) if is_loose else old == new for old, new in words):
        return False
    return all(
        abs(Decimal(old) - Decimal(new)) <= tolerance for old, new in zip(first[1::2], second[1::2], strict=True)
    )


def lines_of(text: str | bytes) -> list[str]:
    """With their ends. Bytes that are not text become lone surrogates, which `repr` shows apart from all else."""
    return re.findall(r"[^\n]*\n|[^\n]+", text.decode(errors="surrogateescape") if isinstance(text, bytes) else text)


def aligned_lines(legacy: Sequence[str], modern: Sequence[str]) -> Iterator[IndexPair]:
    return aligned(legacy, modern, word_likeness(legacy, modern))


def differing_lines(legacy: str | bytes, modern: str | bytes) -> Iterator[tuple[str | None, str | None]]:
    """None stands for a line that one side lacks."""
    old, new = lines_of(legacy), lines_of(modern)
    for left, right in aligned_lines(old, new):
        pair = None if left is None else old[left], None if right is None else new[right]
        if pair[0] != pair[1]:
            yield pair
