"""Pairs the items of two sequences, so that one that is missing does not make all later ones differ."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

Pair = tuple[int | None, int | None]
Likeness = Callable[[int, int], float]

_MOST_CELLS = 10_000
"""A gap between equal items is paired by likeness up to this size, and in order above it."""
_MOST_REPEATS = 8


def aligned(first: Sequence[Hashable], second: Sequence[Hashable], likeness: Likeness) -> Iterator[Pair]:
    """Indexes into both, in order. `likeness` goes from 0 to 1. The time is near linear."""
    start, end = 0, 0
    shortest = min(len(first), len(second))
    while start < shortest and first[start] == second[start]:
        yield start, start
        start += 1
    while start + end < shortest and first[-1 - end] == second[-1 - end]:
        end += 1
    left, right = start, start
    for anchor_left, anchor_right in _anchors(
        first, second, range(start, len(first) - end), range(start, len(second) - end)
    ):
        yield from _gap(range(left, anchor_left), range(right, anchor_right), likeness)
        yield anchor_left, anchor_right
        left, right = anchor_left + 1, anchor_right + 1
    yield from _gap(range(left, len(first) - end), range(right, len(second) - end), likeness)
    yield from zip(range(len(first) - end, len(first)), range(len(second) - end, len(second)), strict=True)


def _anchors(
    first: Sequence[Hashable], second: Sequence[Hashable], lefts: range, rights: range
) -> list[tuple[int, int]]:
    """The longest run of equal pairs that keeps both orders."""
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


def _gap(lefts: range, rights: range, likeness: Likeness) -> Iterator[Pair]:
    if len(lefts) * len(rights) <= 1 or len(lefts) * len(rights) > _MOST_CELLS:
        yield from zip_longest(lefts, rights)
        return
    # Any pairing beats none, and one close pair beats several distant ones.
    gain = [[0.01 + likeness(left, right) ** 2 for right in rights] for left in lefts]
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
        return 1 if first[left] == second[right] else 0.9 * len(old & new) / max(len(old), len(new), 1)

    return likeness


def largest_matching(candidates: dict[int, list[int]]) -> dict[int, int]:
    """Nearness is not transitive, so the first match for one item may be the only one for another."""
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
