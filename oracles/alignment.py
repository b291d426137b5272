"""Pairs the items of two sequences, so that one that is missing does not make all later ones differ."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")
IndexPair = tuple[int | None, int | None]
"""An index into each sequence. None stands for an item that one of them lacks."""
Likeness = Callable[[int, int], float]

_MOST_CELLS = 10_000
"""A gap between equal items is paired by likeness up to this many pairs, which are all tried, and in order above it."""
_MOST_REPEATS = 8
"""An item that is more frequent, such as a blank line, is no anchor: it would often be tied to the wrong twin."""


def common_ends(first: Sequence[object], second: Sequence[object]) -> tuple[int, int]:
    """How many items the two share at their start, and how many more at their end."""
    start, end, shortest = 0, 0, min(len(first), len(second))
    while start < shortest and first[start] == second[start]:
        start += 1
    while start + end < shortest and first[-1 - end] == second[-1 - end]:
        end += 1
    return start, end


def aligned(first: Sequence[Hashable], second: Sequence[Hashable], likeness: Likeness) -> Iterator[IndexPair]:
    """Indexes into both, in order. `likeness` goes from 0 to 1. The time is near linear."""
    start, end = common_ends(first, second)
    lefts, rights = range(start, len(first) - end), range(start, len(second) - end)
    yield from enumerate(range(start))
    left, right = start, start
    for anchor_left, anchor_right in _anchors(first, second, lefts, rights):
        yield from _gap(range(left, anchor_left), range(right, anchor_right), likeness)
        yield anchor_left, anchor_right
        left, right = anchor_left + 1, anchor_right + 1
    yield from _gap(range(left, lefts.stop), range(right, rights.stop), likeness)
    yield from zip(range(lefts.stop, len(first)), range(rights.stop, len(second)), strict=True)


def _anchors(
    first: Sequence[Hashable], second: Sequence[Hashable], lefts: range, rights: range
) -> list[tuple[int, int]]:
    """The longest run of equal pairs that keeps both orders, by patience sorting."""
    if len(lefts) * len(rights) <= _MOST_CELLS:
        return []
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for right in rights:
        places[second[right]].append(right)
    common = {item for item, found in places.items() if len(found) > _MOST_REPEATS}
    pairs = [
        (left, places[first[left]].popleft()) for left in lefts if first[left] not in common and places.get(first[left])
    ]
    ends: list[int] = []
    last_of_length: list[int] = []
    before: list[int] = []
    for index, (_, right) in enumerate(pairs):
        length = bisect_left(ends, right)
        ends[length : length + 1] = [right]
        last_of_length[length : length + 1] = [index]
        before.append(last_of_length[length - 1] if length else -1)
    run, index = [], last_of_length[-1] if pairs else -1
    while index >= 0:
        run.append(pairs[index])
        index = before[index]
    return run[::-1]


def _gap(lefts: range, rights: range, likeness: Likeness) -> Iterator[IndexPair]:
    if not 1 < len(lefts) * len(rights) <= _MOST_CELLS:
        return zip_longest(lefts, rights)
    # Any pairing beats none, and one close pair beats several distant ones.
    return best_pairing(lefts, rights, lambda left, right: 0.01 + likeness(left, right) ** 2)


def best_pairing(
    lefts: Sequence[T], rights: Sequence[T], score: Callable[[T, T], float]
) -> Iterator[tuple[T | None, T | None]]:
    """The pairs, in order, whose scores have the greatest sum (Needleman-Wunsch). The time is quadratic."""
    gain = [[score(left, right) for right in rights] for left in lefts]
    best = [[0.0] * (len(rights) + 1) for _ in range(len(lefts) + 1)]
    for row in reversed(range(len(lefts))):
        for column in reversed(range(len(rights))):
            best[row][column] = max(
                gain[row][column] + best[row + 1][column + 1], best[row + 1][column], best[row][column + 1]
            )
    row = column = 0
    while row < len(lefts) and column < len(rights):
        if best[row][column] == gain[row][column] + best[row + 1][column + 1]:
            yield lefts[row], rights[column]
            row, column = row + 1, column + 1
        elif best[row][column] == best[row + 1][column]:
            yield lefts[row], None
            row += 1
        else:
            yield None, rights[column]
            column += 1
    yield from zip_longest(lefts[row:], rights[column:])


def word_likeness(first: Sequence[str], second: Sequence[str]) -> Likeness:
    """For sequences of text: the share of words that two items have in common."""

    @cache
    def words(text: str) -> set[str]:
        return set(text[:2000].replace(": ", ":").split())

    def likeness(left: int, right: int) -> float:
        old, new = words(first[left]), words(second[right])
        if first[left] == second[right]:
            return 1
        return 0.9 * len(old & new) / max(len(old), len(new), 1)

    return likeness


def largest_matching(candidates: dict[int, list[int]]) -> dict[int, int]:
    """A maximum bipartite matching. Greed will not do: one item's first match may be another's only one."""
    taken_by: dict[int, int] = {}

    def place(left: int, tried: set[int]) -> bool:
        for right in sorted(candidates[left], key=taken_by.__contains__):
            if right not in tried:
                tried.add(right)
                if right not in taken_by or place(taken_by[right], tried):
                    taken_by[right] = left
                    return True
        return False

    for left in candidates:
        place(left, set())
    return {left: right for right, left in taken_by.items()}
