"""A record seen as an object: which items are its members, and what they are called."""

from collections import Counter
from collections.abc import Iterator

from modernize.languages.cobol.syntax.items import Item


def field_name(name: str) -> str:
    return name.lower().replace("-", "_")


def members(group: Item) -> dict[str, Item]:
    """Empty for an elementary item and for a group of FILLERs alone, which is treated as text.

    The members of a FILLER group count as its parent's. A FILLER table cannot be merged so, and is called `table`.
    A name that occurs again gets `_2`, `_3` and so on.
    """
    named: dict[str, Item] = {}
    uses: Counter[str] = Counter()
    for item in _visible(group):
        key = name = "table" if item.name == "FILLER" else field_name(item.name)
        while key in named:
            uses[name] += 1
            key = f"{name}_{uses[name] + 1}"
        named[key] = item
    return named


def paths(root: Item) -> dict[Item, tuple[str, ...]]:
    """The keys that lead from the root to each member that is not inside a table."""
    found: dict[Item, tuple[str, ...]] = {}
    for key, item in ({} if root.occurs else members(root)).items():
        found[item] = (key,)
        found.update({inner: (key, *path) for inner, path in paths(item).items()})
    return found


def _visible(group: Item) -> Iterator[Item]:
    for item in group.children:
        if item.redefines:
            continue
        if item.name != "FILLER" or (item.occurs and any(_visible(item))):
            yield item
        elif not item.occurs:
            yield from _visible(item)
