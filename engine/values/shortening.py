"""Shrinks a long list or text in a few dozen tries, where cutting it piece by piece would take thousands."""

from collections.abc import Callable
from typing import TypeVar

from modernize.engine.values.simplest import simplest
from modernize.engine.values.trees import OutsideDomainError, general, leaves_of, with_changes
from modernize.formats.domains import Arrays
from modernize.formats.values import Value

LONG = 24
"""Items or characters. Up to this, trying each alone is cheap."""
_Cut = TypeVar("_Cut", list[Value], str)


def bisect(rejected: int, accepted: int, attempt: Callable[[int], bool]) -> int:
    while accepted - rejected > 1:
        middle = (rejected + accepted) // 2
        rejected, accepted = (rejected, middle) if attempt(middle) else (middle, accepted)
    return accepted


def shortened(value: _Cut, least: int, attempt: Callable[[_Cut], bool]) -> _Cut:
    """The shortest start that will do, then the shortest end of that, then that with the least of its middle."""
    cuts: tuple[Callable[[_Cut, int], _Cut], ...] = (
        lambda whole, length: whole[:length],
        lambda whole, length: whole[len(whole) - length :],
        lambda whole, length: whole[: length // 2] + whole[len(whole) - (length + 1) // 2 :],
    )
    for number, cut in enumerate(cuts):
        if len(value) > LONG:
            value = _least_cut(value, least, cut, attempt, may_be_least=number > 0)
    return value


def _least_cut(
    whole: _Cut, least: int, cut: Callable[[_Cut, int], _Cut], attempt: Callable[[_Cut], bool], *, may_be_least: bool
) -> _Cut:
    accepted = len(whole)
    if may_be_least:
        # Where the length itself is what matters, one try says so.
        if not attempt(cut(whole, accepted - 1)):
            return whole
        accepted -= 1
    return cut(whole, bisect(least - 1, accepted, lambda length: attempt(cut(whole, length))))


def make_alike(domain: Arrays, items: list[Value], attempt: Callable[[list[Value]], bool]) -> None:
    """Tries all the items as one and the same, and then each of their fields as that. The last item may stay apart."""
    count, plain = len(items), simplest(domain.items)
    if not domain.unique_by:
        for alike in ([plain] * count, [plain] * (count - 1) + items[-1:], items[-1:] * count, items[:1] * count):
            if attempt(alike):
                return
    for column in dict.fromkeys(general(leaf.path) for leaf in leaves_of(domain.items, items[-1])):
        for kept in (0, 1):
            try:
                reset = [_with_column_reset(domain, item, column) for item in items[: count - kept]]
            except OutsideDomainError:
                break
            if attempt(plainer := [*reset, *items[count - kept :]]):
                items = plainer
                break


def _with_column_reset(domain: Arrays, item: Value, column: tuple[str, ...]) -> Value:
    leaves = (leaf for leaf in leaves_of(domain.items, item) if general(leaf.path) == column)
    changes = {leaf.path: simplest(leaf.declared) for leaf in leaves}
    return with_changes(domain.items, item, changes) if changes else item
