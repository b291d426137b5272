"""Walks two stored values together, and gives a pair for each field."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from modernize.formats.paths import Path, spell
from modernize.formats.report import Difference, stored_text
from modernize.formats.values import Value
from modernize.oracles.alignment import aligned, word_likeness
from modernize.oracles.moves import item_key, matched, new_order
from modernize.reports.html.rows import ABSENT, ValuePair, numbered, spans_under

_Key: TypeAlias = tuple[str, str | None]
"""A difference's path, and the side that has nothing there."""
_ADDED = -1
"""Stands for the legacy index of an item that only the modern side has."""


class _Item(NamedTuple):
    """An item of a list, by its index on each side that has it."""

    left: int | None
    right: int | None
    is_moved: bool = False

    def values(self, old: Value, new: Value) -> tuple[Value, Value]:
        return ABSENT if self.left is None else old[self.left], ABSENT if self.right is None else new[self.right]

    @property
    def key(self) -> int:
        """Its index, as a difference's path has it."""
        return self.left if self.left is not None else self.right or 0

    def heading(self, noun: str) -> str:
        old, new = numbered(self.left, self.right)
        if self.is_moved:
            return f"Moved: {noun} {old} of the legacy side is {noun} {new} of the modern side"
        if old == new:
            return f"{noun.title()} {old}"
        if old and new:
            return f"{noun.title()} {old} of the legacy side, and {noun} {new} of the modern side"
        return f"{noun.title()} {old or new}, which only the {'legacy' if old else 'modern'} side has"


def noun_for_items(channel: object) -> str:
    return {"db": "row", "files": "record"}.get(str(channel), "item")


def sides_of(difference: Difference) -> tuple[Value, Value]:
    return (
        ABSENT if difference.missing == "legacy" else difference.legacy,
        ABSENT if difference.missing == "modern" else difference.modern,
    )


class FieldPairer:
    """Pairs the fields of two stored values. One is marked only if the oracle named it, as only it knows the rules."""

    def __init__(self, differences: Sequence[Difference]) -> None:
        self.unplaced: dict[_Key, Difference] = {(each.path, each.missing): each for each in differences}

    def pairs(self, path: Path, old: Value, new: Value) -> Iterator[ValuePair]:
        if not (isinstance(old, list) and isinstance(new, list) and (old or new)):
            yield from self._walk(path, len(path), old, new, None)
            return
        for item in self._items(path, old, new):
            a, b = item.values(old, new)
            for pair in self._walk((*path, item.key), len(path) + 1, a, b, None):
                if _is_container(a) or _is_container(b):
                    pair.record = item.heading(noun_for_items(path[0]))
                else:
                    pair.labels = numbered(item.left, item.right)
                if item.is_moved:
                    pair.is_changed = pair.is_moved = True
                yield pair

    def _walk(self, path: Path, depth: int, old: Value, new: Value, within: Difference | None) -> Iterator[ValuePair]:
        missing = None
        if old is ABSENT or new is ABSENT:
            missing = "legacy" if old is ABSENT else "modern"
        if self.unplaced and not within and (within := self.unplaced.pop((spell(path), missing), None)):
            old, new = sides_of(within)
        if not (both := _as_containers(old, new)):
            label = _label(path[depth:])
            is_changed = bool(within and (old != new or within.path == spell(path) or within.note))
            note, rules = (within.note, within.text_rules) if within else (None, None)
            yield ValuePair((label, label), old, new, is_changed, note=note, spans=spans_under(rules, old, new))
        elif isinstance(both[0], dict):
            for key in {**both[0], **both[1]}:
                yield from self._walk((*path, key), depth, both[0].get(key, ABSENT), both[1].get(key, ABSENT), within)
        else:
            for item in self._items(path, *both):
                a, b = item.values(*both)
                if item.is_moved:
                    labels = _label((*path[depth:], item.key)), _label((*path[depth:], item.right or 0))
                    yield ValuePair(labels, a, b, is_changed=True, is_moved=True)
                else:
                    yield from self._walk((*path, item.key), depth, a, b, within)

    def _items(self, path: Path, old: list[Value], new: list[Value]) -> list[_Item]:
        """The differences that only say that an item has moved are placed here."""
        first, second = ([item_key(item, is_record=path[0] == "files") for item in each] for each in (old, new))
        items = [_Item(left, right) for left, right in aligned(first, second, word_likeness(first, second))]
        named = self._named_items(path)
        if not named or path[0] == "db":  # The rows of a table have no order.
            return items
        if order := new_order(first, second):
            self._forget(named, list(named))
            return [_Item(left, right, left != right) for left, right in order.items()]
        if len(old) == len(new) and _is_by_index(first, second, items, named):
            items = [_Item(n, n) for n in range(len(old))]
        if not all(map(_is_container, old)):  # Two plain values are too often equal by chance.
            return items
        equal = {each for each in items if len({*each.values(first, second)}) == 1}
        lefts = [each.left for each in items if each.left is not None and each not in equal and each.left in named]
        rights = [each.right for each in items if each.right is not None and each not in equal]
        places = matched([first[n] for n in lefts], [second[n] for n in rights])
        if moves := {lefts[left]: rights[right] for left, right in places.items()}:
            self._forget(named, [*moves, *(each.key for each in equal if each.left != each.right)])
            return list(self._with_moves(path, old, new, items, moves))
        return items

    def _with_moves(
        self, path: Path, old: list[Value], new: list[Value], items: list[_Item], moves: dict[int, int]
    ) -> Iterator[_Item]:
        """An item that was paired with one that has moved is left alone, and differs as a whole."""
        named, arrived = self._named_items(path), set(moves.values())
        for item in items:
            if item.left not in moves and item.right not in arrived:
                yield item
                continue
            if item.left is None:
                self.unplaced.pop((spell((*path, item.key)), "legacy"), None)
            elif item.left in moves:
                yield _Item(item.left, moves[item.left], is_moved=True)
            else:
                self._forget(named, [item.left])
                self._expect(Difference(path=spell((*path, item.left)), legacy=old[item.left], missing="modern"))
                yield _Item(item.left, None)
            if item.right is not None and item.right not in arrived:
                self._expect(Difference(path=spell((*path, item.right)), modern=new[item.right], missing="legacy"))
                yield _Item(None, item.right)

    def _named_items(self, path: Path) -> dict[int, list[_Key]]:
        """The differences within a list, by the index of their legacy item."""
        start, named = spell(path) + "[", defaultdict(list)
        for key in self.unplaced:
            index = key[0].removeprefix(start).partition("]")[0]
            is_added = key == (f"{start}{index}]", "legacy")
            if key[0].startswith(start) and index.isdigit():
                named[_ADDED if is_added else int(index)].append(key)
        return dict(named)

    def _forget(self, named: dict[int, list[_Key]], indexes: Sequence[int]) -> None:
        for index in indexes:
            for key in named.get(index, ()):
                self.unplaced.pop(key, None)

    def _expect(self, difference: Difference) -> None:
        self.unplaced[difference.path, difference.missing] = difference


def _is_by_index(first: list[str], second: list[str], items: list[_Item], named: Collection[int]) -> bool:
    """Whether the oracle held each item against the one at its index, as it does where order counts."""
    if _ADDED in named:
        return False
    if set(named) == {n for n, (left, right) in enumerate(zip(first, second, strict=True)) if left != right}:
        return True
    return any(each.left in named and len({*each.values(first, second)}) == 1 for each in items)


def _label(keys: Path) -> str:
    return spell(("", *keys)).removeprefix(".")


def _is_container(value: Value) -> bool:
    return isinstance(value, dict | list) and stored_text(value) is None


def _as_containers(old: Value, new: Value) -> tuple[Value, Value] | None:
    """Two maps or two lists, not both empty. A side that has nothing gets an empty one."""
    present = [each for each in (old, new) if each is not ABSENT]
    if not all(map(_is_container, present)) or len(set(map(type, present))) != 1 or not any(present):
        return None
    empty = type(present[0])()
    return empty if old is ABSENT else old, empty if new is ABSENT else new
