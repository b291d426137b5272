"""A file as a list of statements, by which two versions of it are told apart."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from modernize.languages.interfaces.pieces import Kind

PieceKey: TypeAlias = tuple[Kind, str, str]
TOP: PieceKey = ("file", "", "")

_TEXT_OR_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)|(?<![\\:])//.*|/\*[\s\S]*?\*/""")


@dataclass(eq=False)
class Statement:
    """A simple statement, or the head of one that holds others."""

    line: int
    last_line: int
    text: str
    """Without comments and layout."""
    piece: PieceKey = TOP
    """The `key` of the piece that it belongs to."""
    place: str = ""
    """What it stands in, where the texts of the statements around it do not tell."""
    runs: bool = True
    """False for a bracket, an `else` and the like."""
    opens: bool = False
    """It is the head of a decision or a loop."""
    is_heading: bool = False
    """It starts a function or a paragraph, and counts as run once that is entered."""
    skips_to: int = 0
    """For a `return` or another jump: the last line that does not run because of it."""


@dataclass
class Listing:
    """The statements of one file, and the names that it takes from others and gives to them."""

    statements: list[Statement] = field(default_factory=list)
    imports: dict[str, str] = field(default_factory=dict)
    """What each name stands for. The imports at the top of a file are not among its statements."""
    offered: set[str] | None = None
    """The public names of a module. None in a language whose files share one name space."""
    defined: set[str] = field(default_factory=set)
    """All names that others can take from a module."""
    is_listed: bool = False
    """The module says itself what it offers."""
    starred: set[str] = field(default_factory=set)
    """The last names of the modules from which it takes everything."""


def listing_by_lines(text: str, *, has_c_comments: bool) -> Listing:
    """For a file that is not parsed."""
    if has_c_comments:
        text = _TEXT_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    tidy = str.strip if has_c_comments else str.rstrip
    lines = enumerate(map(tidy, text.split("\n")), 1)
    return Listing([Statement(number, number, line) for number, line in lines if line])
