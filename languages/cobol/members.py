"""A record seen as an object: which items are its members, and what they are called."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from modernize.languages.cobol.syntax.items import Item


class Span(NamedTuple):
    """Bytes of a record, in the first entry of any table."""

    start: int
    length: int

    @property
    def end(self) -> int:
        return self.start + self.length

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def entry_span(item: Item) -> Span:
    return Span(item.offset, item.length)


def whole_span(item: Item) -> Span:
    """With all its entries."""
    return Span(item.offset, item.length * (item.occurs.maximum if item.occurs else 1))


def field_name(name: str) -> str:
    return name.lower().replace("-", "_")


def members(group: Item) -> dict[str, Item]:
    """Empty for an elementary item and for a group of FILLERs alone, which is treated as text.

    The members of a FILLER group count as its parent's. A FILLER table cannot be merged so, and is called `table`.
    A name that occurs again gets `_2`, `_3` and so on.
    """
    return _named((("table" if item.name == "FILLER" else item.name, item) for item in _visible(group)), ())


def redefinitions(group: Item) -> dict[str, Item]:
    """The items that can stand in the place of some members. A FILLER is called after what it redefines."""
    if not (found := list(_redefining(group))) or not (taken := members(group)):
        return {}
    return _named(((item.redefines if item.name == "FILLER" else item.name, item) for item in found), taken)


def described_members(group: Item) -> dict[str, Item]:
    """Under all descriptions at once."""
    return members(group) | redefinitions(group)


def redefined_by(item: Item) -> Item:
    assert item.parent
    siblings = item.parent.children
    return next((each for each in reversed(siblings[: siblings.index(item)]) if not each.redefines), item)


def members_under(group: Item, chosen: Collection[Item]) -> dict[str, Item]:
    """With the chosen redefinitions in the place of what they redefine."""
    if not (own := {key: item for key, item in redefinitions(group).items() if item in chosen}):
        return members(group)
    taken = [whole_span(each) for item in own.values() for each in (item, redefined_by(item))]
    kept = {key: item for key, item in members(group).items() if not any(map(whole_span(item).overlaps, taken))}
    return dict(sorted((kept | own).items(), key=lambda pair: pair[1].offset))


def fillers_between(group: Item, parts: Mapping[str, Item]) -> dict[str, Span]:
    """Each run of bytes that none of the parts has, as `filler_1` and so on."""
    names = (name for number in count(1) if (name := f"filler_{number}") not in parts)
    found, end = {}, group.offset
    for span in (*map(whole_span, parts.values()), Span(entry_span(group).end, 0)):
        if span.start > end:
            found[next(names)] = Span(end, span.start - end)
        end = max(end, span.end)
    return found


def paths(root: Item, chosen: Collection[Item] = ()) -> dict[Item, tuple[str, ...]]:
    """The keys that lead from the root to each member that is not inside a table."""
    found: dict[Item, tuple[str, ...]] = {}
    for key, item in ({} if root.occurs else members_under(root, chosen)).items():
        found[item] = (key,)
        found.update({inner: (key, *path) for inner, path in paths(item, chosen).items()})
    return found


def _named(items: Iterable[tuple[str, Item]], taken: Collection[str]) -> dict[str, Item]:
    named: dict[str, Item] = {}
    uses: Counter[str] = Counter()
    for spelled, item in items:
        key = name = field_name(spelled)
        while key in named or key in taken:
            uses[name] += 1
            key = f"{name}_{uses[name] + 1}"
        named[key] = item
    return named


def _visible(group: Item) -> Iterator[Item]:
    for item in group.children:
        if item.redefines:
            continue
        if item.name != "FILLER" or (item.occurs and any(_visible(item))):
            yield item
        elif not item.occurs:
            yield from _visible(item)


def _redefining(group: Item) -> Iterator[Item]:
    for item in group.children:
        if item.redefines:
            if item.name != "FILLER" or any(_visible(item)):
                yield item
        elif item.name == "FILLER" and not item.occurs:
            yield from _redefining(item)
