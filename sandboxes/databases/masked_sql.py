"""Edits a SQL script by patterns that cannot match its data, since they see it with texts and comments masked."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Replacement = bytes | Callable[[re.Match[bytes]], bytes]

_ALL_BUT_LINE_ENDS = bytes(each if each == ord("\n") else ord(" ") for each in range(256))


def blanked(text: bytes) -> bytes:
    return text.translate(_ALL_BUT_LINE_ENDS)


@dataclass(frozen=True)
class Statement:
    """One statement with its terminator, or one command of the client."""

    start: int
    code: bytes
    """As long as the original, with blanks for comments and for the insides of texts."""


class Script:
    """A script and the edits that are to be made in it. Every line keeps its number, for the server's messages."""

    def __init__(self, content: bytes, statements: list[Statement]) -> None:
        self.content = content
        self.statements = statements
        self._edits: list[tuple[int, int, bytes]] = []

    def original(self, statement: Statement, found: re.Match[bytes], group: int | str = 0) -> bytes:
        return self.content[statement.start + found.start(group) : statement.start + found.end(group)]

    def remove(self, statement: Statement) -> None:
        self._edits.append((statement.start, statement.start + len(statement.code), b""))

    def remove_comments_between_statements(self) -> None:
        ends = [0, *(each.start + len(each.code) for each in self.statements)]
        starts = [*(each.start for each in self.statements), len(self.content)]
        self._edits += [(end, start, b"") for end, start in zip(ends, starts, strict=True) if end < start]

    def replace(self, statement: Statement, pattern: re.Pattern[bytes], new: Replacement) -> None:
        """Replaces the group `old` of each match."""
        for found in pattern.finditer(statement.code):
            start, end = (statement.start + each for each in found.span("old"))
            self._edits.append((start, end, new if isinstance(new, bytes) else new(found)))

    def edited(self) -> bytes:
        return b"".join(self._pieces())

    def _pieces(self) -> Iterator[bytes]:
        done = 0
        for start, end, new in sorted(self._edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done:
                yield from (self.content[done:start], new, b"\n" * self.content.count(b"\n", start, end))
                done = end
        yield self.content[done:]


def sql_pattern(source: bytes) -> re.Pattern[bytes]:
    """In any case, and with any white space where `source` has a blank."""
    return re.compile(source.replace(b" ", rb"\s+"), re.IGNORECASE | re.DOTALL)


def is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
