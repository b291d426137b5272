"""Tells whether two names mean the same thing, across the habits of two languages."""

import keyword
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TypeVar

from modernize.formats.expression_functions import FUNCTIONS
from modernize.languages.interfaces.draft import unused

Left = TypeVar("Left")
Right = TypeVar("Right")

ALIKE = 0.5
"""The likeness from which two names are taken for one."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STORAGE_PREFIXES = {"ws", "lk", "ls", "lnk", "wk", "w", "l", "in", "inp", "out"}
_WEAK_WORDS = _STORAGE_PREFIXES | {
    *("sw", "switch", "flag", "flg", "ind", "is", "has", "cd", "code", "amt", "amount", "value", "val", "x", "of"),
    *("get", "calc", "calculate", "compute", "do", "rec", "record", "data", "area", "file", "program", "input"),
}
_WEAK = 0.25
"""The weight of a word that many names have. It can settle a tie, but makes no two names alike by itself."""
_SYNONYMS = {"no": "number", "nbr": "number", "nr": "number", "kg": "kilos", "rc": "code", "msg": "message"}
_RESERVED = {
    *("previous", "result", "args", "trace", "loop", "self", "true", "false", "none", "null"),
    *keyword.kwlist,
    *FUNCTIONS,
}


def any_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def snake(name: str) -> str:
    """Digits stay where they are, as in `cbact01c` and `line_2`."""
    return "_".join(re.findall(r"[A-Z0-9]+(?![a-z])|[A-Z]?[a-z0-9]+", name)).lower()


def identifier(name: str, taken: Collection[str] = ()) -> str:
    """A name for an input, which templates and expressions can both read."""
    parts = snake(name).split("_")
    if len(parts) > 1 and parts[0] in _STORAGE_PREFIXES and not parts[1].isdigit():
        parts = parts[1:]
    spelled = "_".join(parts) or "value"
    if spelled[0].isdigit():
        spelled = f"value_{spelled}"
    elif spelled in _RESERVED:
        spelled += "_value"
    return unused(spelled, taken)


def dotted_paths(file: str) -> list[str]:
    """Ever more of a file's path, as in `fees`, `shop.fees`."""
    path = PurePosixPath(file)
    parts = [*path.parent.parts, path.name.partition(".")[0]]
    if len(parts) > 1 and parts[-1] in ("__init__", "__main__"):
        parts.pop()
    return [".".join(parts[-count:]) for count in range(1, len(parts) + 1)]


def singular(name: str) -> str:
    return re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", name))


def member_of(owner: str, key: str | int) -> str:
    """The expression for a field."""
    is_plain = isinstance(key, str) and key.isascii() and key.isidentifier() and not keyword.iskeyword(key)
    return f"{owner}.{key}" if is_plain else f"{owner}[{key!r}]"


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return 1 < len(short) < len(long) and short[0] == long[0] and all(letter in letters for letter in short)


def _word_likeness(first: str, second: str) -> float:
    first, second = (singular(_SYNONYMS.get(word, word)) for word in (first, second))
    if first == second:
        return 1
    short, long = sorted((first, second), key=len)
    return 0.8 if not short.isdigit() and _abbreviates(short, long) and len(short) * 4 >= len(long) else 0


@lru_cache(maxsize=65536)
def likeness(first: str, second: str) -> float:
    """From 0 to 1."""
    lefts, rights = words(first), words(second)
    if not lefts or not rights:
        return 0
    if "".join(lefts) == "".join(rights):
        return 1

    def weight(word: str) -> float:
        return _WEAK if word in _WEAK_WORDS else 1

    pairs = best_pairs(lefts, rights, _word_likeness, 0.1)
    shared = sum(_word_likeness(left, right) * (weight(left) + weight(right)) for left, right in pairs)
    by_words = 0.98 * shared / sum(map(weight, [*lefts, *rights]))
    # A mainframe's names have eight letters and no breaks, such as WATERBIL.
    short, long = sorted(("".join(lefts), "".join(rights)), key=len)
    is_squeezed = len(short) > 3 and len(short) * 5 >= len(long) * 2 and _abbreviates(short, long)
    return max(by_words, 0.6 if is_squeezed and 1 in (len(lefts), len(rights)) else 0)


def best_pairs(
    lefts: Sequence[Left], rights: Sequence[Right], score: Callable[[Left, Right], float], least: float = ALIKE
) -> list[tuple[Left, Right]]:
    """Each is in one pair at most. The pairs are in the order of `lefts`."""
    scored = [(-score(left, right), a, b) for a, left in enumerate(lefts) for b, right in enumerate(rights)]
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for points, a, b in sorted(scored):
        if -points >= least and a not in partners and b not in taken:
            partners[a] = b
            taken.add(b)
    return [(lefts[a], rights[partners[a]]) for a in sorted(partners)]


def listed(names: Iterable[object], most: int = 8) -> str:
    every = list(dict.fromkeys(map(str, names)))
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")
