"""Tells an item that stands elsewhere from one that is lost."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

from modernize.formats.report import Difference
from modernize.formats.values import Value

_ITEM = re.compile(r"(.*)\[(\d+)\]", re.DOTALL)
_FRACTION = re.compile(r"-?\d+\.\d+")


def item_key(item: Value, *, is_record: bool) -> str:
    """The same for equal items. The two sides of a file may pad a field, or store its number, in different ways."""
    return json.dumps(_plain(item) if is_record else item, sort_keys=True)


def _plain(field: Value) -> Value:
    if isinstance(field, dict):
        return {name: _plain(value) for name, value in field.items()}
    if isinstance(field, list):
        return list(map(_plain, field))
    text = str(field).rstrip(" ")
    if _FRACTION.fullmatch(text):
        return text.rstrip("0").removesuffix(".")
    return text


def matched(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """For each index of `old` that has one, the index of an equal item of `new`. One that stayed is its own match."""
    stayed = {n: n for n, (left, right) in enumerate(zip(old, new, strict=False)) if left == right}
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for right, item in enumerate(new):
        if right not in stayed:
            waiting[item].append(right)
    moved = {left: waiting[item].popleft() for left, item in enumerate(old) if left not in stayed and waiting[item]}
    return dict(sorted((stayed | moved).items()))


def new_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int] | None:
    """Where each item went, if the two differ in nothing but their order."""
    if len(old) != len(new) or list(old) == list(new):
        return None
    places = matched(old, new)
    return places if len(places) == len(old) else None


def moves_in(differences: Sequence[Difference]) -> list[tuple[Difference, Difference]]:
    """Each item that the modern side lacks, with an equal one that it has at another place of the same list."""
    lost: list[tuple[Hashable, Difference]] = []
    added: list[tuple[Hashable, Difference]] = []
    for each in differences:
        # The rows of a table have no order.
        if each.missing and (found := _ITEM.fullmatch(each.path)) and not each.path.startswith("db"):
            listed, value = (lost, each.legacy) if each.missing == "modern" else (added, each.modern)
            listed.append(((each.step, found[1], item_key(value, is_record=each.path.startswith("files"))), each))
    places = matched([key for key, _ in lost], [key for key, _ in added])
    return [(lost[left][1], added[right][1]) for left, right in places.items()]


def with_moves_named(differences: Sequence[Difference]) -> list[Difference]:
    """The two halves of a move say so, where each alone would say that a side lacks the item."""
    messages = {}
    for lost, added in moves_in(differences):
        noun = "record" if lost.path.startswith("files") else "item"
        old, new = (int(each.path.rpartition("[")[2].removesuffix("]")) + 1 for each in (lost, added))
        messages[id(lost)] = f"moved: {noun} {old} of the legacy side is {noun} {new} of the modern side"
        messages[id(added)] = f"moved here from {noun} {old} of the legacy side"
    return [each.model_copy(update={"message": messages.get(id(each), each.message)}) for each in differences]
