"""The numbers that source text uses as sizes, found without parsing it. A stray one costs the search a case or two."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Size(NamedTuple):
    """A length at which the code or its runtime may begin to do something else."""

    length: int
    counts_items: bool = True
    """False where it can only be the length of a text."""


_NUMBER_OR_NAME = r"(?:(?:self|this|static)(?:\.|::|->)|\$this->)?\$?([A-Za-z_]\w{0,60}|\d[\d_]{0,8})(?![\w.(])"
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
"""`#` stands for a number, or the name of one."""
_USES = [
    (re.compile(pattern.replace("#", _NUMBER_OR_NAME), re.IGNORECASE), counts_items)
    for counts_items, patterns in ((True, _OF_ITEMS), (False, _OF_TEXT))
    for pattern in patterns
]
_DEFINITION = re.compile(r"""\b([A-Za-z_]\w{0,60})(?: ?(?:: ?int )?= ?|['"], ?)(\d[\d_]{0,8})(?!\w|\.\d)""")


def sizes_in(texts: Iterable[str]) -> list[Size]:
    """Each once, the least first."""
    named: defaultdict[str, set[str]] = defaultdict(set)
    used: set[tuple[str, bool]] = set()
    for text in texts:
        for name, number in _DEFINITION.findall(text):
            named[name].add(number)
        used.update((word, counts_items) for pattern, counts_items in _USES for word in pattern.findall(text))
    numbers = ((number, counts_items) for word, counts_items in used for number in named.get(word, [word]))
    plain = ((number.replace("_", ""), counts_items) for number, counts_items in numbers)
    return sorted({Size(int(digits), counts_items) for digits, counts_items in plain if digits.isdecimal()})
