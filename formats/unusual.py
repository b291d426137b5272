"""The kinds of value that production may or may not have. A finding that needs one says so, and how to rule it out."""

from typing import Literal, NamedTuple, TypeAlias

Avoidable: TypeAlias = Literal[
    "line-breaks",
    "not-utf8",
    "long",
    "filler",
    "blank-numbers",
    "unmatched-keys",
    "repeated-calls",
    "stored-data",
    "unlike-samples",
]
"""What `never` may name."""

Unusual: TypeAlias = Avoidable | Literal["clock", "timezone", "io-errors", "draws"]
"""`draws` is a case's seed. Production has every seed, so no finding names it as a need."""


class UnusualKind(NamedTuple):
    """How a finding speaks of one kind."""

    words: str
    """Follows "This needs"."""
    line: str | None = None
    """The line of `[run]` that rules it out, where that is not `never`."""


KINDS: dict[Unusual, UnusualKind] = {
    "line-breaks": UnusualKind("a line break or a tab in a text"),
    "not-utf8": UnusualKind("bytes that are not UTF-8"),
    "long": UnusualKind("a long text or list, for which the manifest sets no maximum"),
    "filler": UnusualKind("data in FILLER"),
    "blank-numbers": UnusualKind("blanks in a numeric field"),
    "unmatched-keys": UnusualKind("a key that matches no record"),
    "repeated-calls": UnusualKind("several calls in one process"),
    "stored-data": UnusualKind("the port to read what the legacy side stored"),
    "unlike-samples": UnusualKind("a value unlike those of the samples"),
    "clock": UnusualKind("a particular date or time of day", "clock = 2024-02-29T13:14:15"),
    "timezone": UnusualKind("a time zone other than UTC", 'timezone = "UTC"'),
    "io-errors": UnusualKind("an I/O error", "io_errors = false"),
}


def ruling_out(kind: Unusual, never: list[Avoidable]) -> str:
    """The line of `[run]` that keeps the kind out of a search. `never` is what that table lists already."""
    return KINDS[kind].line or "never = [" + ", ".join(f'"{each}"' for each in dict.fromkeys([*never, kind])) + "]"
