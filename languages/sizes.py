"""The numbers that source text uses as sizes, found without parsing it. A stray one costs the search a case or two."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from modernize.languages.constant_arithmetic import EXPRESSION, Constants


class Size(NamedTuple):
    """A length at which the code or its runtime may begin to do something else."""

    length: int
    counts_items: bool = True
    """False where it can only be the length of a text."""


_OF_ITEMS = (
    r"\[[^\[\]\n:]{0,60}: ?-?#",
    r"\[-?# ?:",
    r"\] ?\* ?#",
    r"\bnew \w+ ?\[#",
    r"\bLIMIT\s+#",
    r"""\b(?:limit|maxlen|maxsize|max_?(?:items|length|rows)|chunk_?size|batch_?size)['"]? ?(?:=>|=|:) ?#""",
    r"\bx?range\([^,\n]{1,60},[^,\n]{1,60}, ?#",
    r"\b(?:array_(?:slice|splice|chunk|fill|pad)|islice|batched|slice|subList)\((?:[^,\n]{0,60}, ?){0,2}#\s*[,)]",
    r"\b(?:fetchmany|most_common|head|limit|take|nlargest|nsmallest|lru_cache)\(#",
    r"\b(?:(?:len|count|sizeof|size)\([^()\n]{0,60}\)|length) ?[<>=!]=?=? ?#",
    r"% ?# ?[=!]=",
)
_OF_TEXT = (
    r"\b(?:N?VAR)?CHAR ?\(#",
    r"\b(?:read|readline|recv|ljust|rjust|center|zfill|alloc|allocate)\(#",
    r"\b(?:(?:mb_)?substr|substring|fgets|fread|fgetcsv|str_split|chunk_split|wordwrap|str_pad|wrap|fill|truncate)"
    r"\((?:[^,\n]{0,60}, ?){1,2}#\s*[,)]",
    r"\b(?:(?:mb_)?strlen\([^()\n]{0,60}\)|length\(\)) ?[<>=!]=?=? ?#",
)
"""`#` stands for a number, the name of one, or arithmetic on those."""
_USES = {**dict.fromkeys(_OF_ITEMS, True), **dict.fromkeys(_OF_TEXT, False)}


def sizes_in(texts: Iterable[str]) -> list[Size]:
    """Each once, the least first."""
    texts = list(texts)
    constants = Constants(texts)
    used = {(each, _USES[pattern]) for text in texts for pattern in _USES for each in _expressions_in(text, pattern)}
    sizes = (Size(length, counts_items) for each, counts_items in sorted(used) for length in constants.within(each))
    return sorted(set(sizes))


def _expressions_in(text: str, pattern: str) -> list[str]:
    """The whole pattern is slow to compile, so what stands in front of its `#` is looked for first."""
    if not re.search(pattern.partition("#")[0], text, re.IGNORECASE):
        return []
    return re.findall(pattern.replace("#", f"({EXPRESSION})"), text, re.IGNORECASE)
