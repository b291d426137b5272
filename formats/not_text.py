"""Which strings of a stored value are not text.

JSON has no decimal and no date, so a report holds them as strings. With their paths, a page can still tell "0" from 0.
"""

from collections.abc import Collection, Iterator

from modernize.formats.paths import spell
from modernize.formats.values import Deferred, Value, to_stored

_MOST_PATHS = 300
"""A map with a key for each account would have no end of them. The rest are shown as JSON has them."""


class NotText(str):
    """A string that stands for a decimal, a date or the like."""


def not_text_paths(values: dict[str, Value]) -> list[str]:
    """`[*]` stands for every index. A path is left out if any item has real text there."""
    is_text: dict[str, bool] = {}
    for name, value in values.items():
        for path, leaf in _leaves(name, value):
            if isinstance(leaf, str):
                is_text[path] = True
            elif isinstance(to_stored(leaf), str):
                is_text.setdefault(path, False)
    return [path for path, found in is_text.items() if not found][:_MOST_PATHS]


def with_not_text(stored: Value, path: str, paths: Collection[str]) -> Value:
    """The stored value that stands at `path`, with a `NotText` at each of `paths`."""
    if isinstance(stored, dict):
        return {key: with_not_text(item, _member(path, key), paths) for key, item in stored.items()}
    if isinstance(stored, list):
        return [with_not_text(item, f"{path}[*]", paths) for item in stored]
    if isinstance(stored, str) and path in paths:
        return NotText(stored)
    return stored


def _member(path: str, key: Value) -> str:
    """Spelled as in a difference's path."""
    name = to_stored(key) if isinstance(key, str) else repr(key)
    if path in ("legacy.files", "modern.files"):
        return path.removesuffix("files") + spell(("files", name))
    return path + spell(("", name))


def _leaves(path: str, value: Value) -> Iterator[tuple[str, Value]]:
    if isinstance(value, Deferred):
        yield from _leaves(path, value.value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(_member(path, key), item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(f"{path}[*]", item)
    else:
        yield path, value
