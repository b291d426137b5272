"""The changes that are meant: those that `--accept` names, and those in modernize.accept."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from modernize.formats.entries import Entries
from modernize.formats.report import ACCEPT_NAME, Accepted
from modernize.languages.code import text_of
from modernize.languages.interfaces.pieces import Piece


class Acceptances:
    """What is accepted, each with its reason, and which of that has applied."""

    def __init__(self, given: Collection[str], old: Entries, new: Entries) -> None:
        """A line that the base has too was for an earlier change, and would hide every later one. A pattern stays."""
        spent = Counter(line for line in _lines(old) if "*" not in line[0])
        self._reasons = {name.strip(): "" for name in given} | dict((Counter(_lines(new)) - spent).keys())
        self._used: set[str] = set()

    def of(self, *names: str) -> str | None:
        """The entry that accepts any of these labels, files or ids."""
        found = (each for each in self._reasons for name in names if name == each or fnmatchcase(name, each))
        if entry := next(found, None):
            self._used.add(entry)
        return entry

    def of_piece(self, piece: Piece) -> str | None:
        """A file stands for all that is in it, and a class for its methods."""
        return self.of(piece.label, piece.file, f"{piece.file}:{piece.owner}")

    def reason_of(self, entry: str) -> str:
        return self._reasons[entry]

    def used(self) -> list[Accepted]:
        return [Accepted(name=name, reason=reason) for name, reason in self._reasons.items() if name in self._used]

    def unused(self) -> list[str]:
        return [name for name in self._reasons if name not in self._used and "*" not in name]


def _lines(files: Entries) -> Iterable[tuple[str, str]]:
    for line in text_of(files, ACCEPT_NAME).splitlines():
        name, *reason = re.split(r"(?:^|\s)#", line, maxsplit=1)
        if name.strip():
            yield name.strip(), "".join(reason).strip()
