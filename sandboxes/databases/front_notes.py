"""What the server's front noted of a case's connections. It stands before the tables in a dump, and is untrusted."""

import re
from dataclasses import dataclass, field

from modernize.formats.database_keys import is_database_name

_NOTES = re.compile(rb"(?:#[^\n]*\n)*")
_DENIED = re.compile(r"to database '(.+)'$| for table `(.+)`\.`")


@dataclass(frozen=True)
class FrontNotes:
    """The notes of one dump."""

    other_names: list[str] = field(default_factory=list)
    """Of databases that the side connected to or named in a statement, and that its own could have."""
    denied_names: list[str] = field(default_factory=list)
    """Those among them for which a statement failed."""
    refusals: list[str] = field(default_factory=list)
    is_whole: bool = False
    """The dump has every table. Otherwise the others are as the seed left them."""


def split_notes(dump: bytes) -> tuple[FrontNotes, bytes]:
    """The notes, and the rest."""
    end = found.end() if (found := _NOTES.match(dump)) else 0
    lines = [line[1:].partition(" ")[::2] for line in dump[:end].decode(errors="replace").split("\n")]
    denials = (_DENIED.search(text) for kind, text in lines if kind == "denied")
    denied = list(filter(is_database_name, (each[1] or each[2] for each in denials if each)))
    asked = [text for kind, text in lines if kind == "asked" and is_database_name(text)]
    others = [*asked, *denied]
    if any(kind == "missing" for kind, _ in lines):  # A second name leads to the same tables, and not to its own.
        denied += asked
    refusals = [text for kind, text in lines if kind == "refused"]
    return FrontNotes(others, list(dict.fromkeys(denied)), refusals, ("all", "") in lines), dump[end:]
