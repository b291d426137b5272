"""Probes: where they stand in a side's source, and what they record during one step.

A record is a run of fields, each a tag byte, a 32-bit size and the content. All numbers are little-endian.

B  For each branch that was taken: its id and how often, 32 bits each. Counting may stop at 256.
N  For each comparison of numbers: its id and its flags, 32 bits each, then the left and the right operand as doubles.
   The operands are those of the evaluation that came nearest to equal without being so, or else the equal ones.
T  For each comparison of text: its id and its flags, then each operand as a size byte and at most 64 bytes. One id may
   stand several times, once for each right operand, as when a value is looked for among keys. The left operand is the
   one that depends on the input where that is known, and again one that was not equal if there was any.
W  From PHP 5.2, also without probes: a kind, a space, and where 64-bit integers would have given another value.

A whole number that is looked for among others is recorded in both ways, as text by its digits. Of a long list one
step records only some members, and which depends on what it looks for.

A comparison in a hot loop reports only some of its evaluations: at least the first 256, or 16 for a look-up.
"""

import re
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from operator import itemgetter
from typing import Any, Literal, TypeAlias, TypeVar

from modernize.formats.wire import wire_fields

_Entry = TypeVar("_Entry", bound=tuple[Any, ...])
ComparisonKind: TypeAlias = Literal["test", "limit", "half", "float", "key"]

_BRANCH = struct.Struct("<II")
_NUMBERS = struct.Struct("<IIdd")
_TEXT = struct.Struct("<IIB")
_ID = itemgetter(0)


class Seen(IntFlag):
    """A comparison's flags: how the left operand stood to the right, over the evaluations noted in the step."""

    BELOW = 1
    """For text: not equal."""
    EQUAL = 2
    ABOVE = 4
    PATTERN = 8
    """The right operand is a regular expression, and EQUAL means that it matched."""


@dataclass(frozen=True)
class Branch:
    """One way on from a decision in the source."""

    file: str
    """From the side's root."""
    line: int
    """Of the condition."""
    condition: str
    arm: str
    """Which way it went, such as `true`, `false`, `WHEN "GOLD"` or `AT END`."""
    body: tuple[int, int] | None = None
    """The first and the last line that run because of it. None for an arm that is not written out."""
    kind: Literal["branch", "device", "entry"] = "branch"
    """`device`: only a failing device leads here. `entry`: the start of a function or paragraph, which tells where
    a case went but is no branch. Only `branch` counts against the gate."""
    comparisons: Sequence[int] = ()
    """The ids of the comparisons in its condition."""


@dataclass(frozen=True)
class Comparison:
    """A place in the source whose two operands a probe records."""

    file: str
    line: int
    text: str
    kind: ComparisonKind = "test"
    """`test`: written in the source, or in a call such as `min`. `limit`: a result against the largest or least that
    its target holds. `half`: the part of a result that rounding drops, in units of the last place kept, against 0.5.
    `float`: a binary float that is about to be rounded, against the whole number or the half that it is within a
    rounding error of. `key`: the right operand is what a keyed read looks for, and the left one means nothing."""


@dataclass(frozen=True)
class ProbeMap:
    """The branches and the comparisons of one side. An id is a position in one of the two lists."""

    branches: Sequence[Branch] = ()
    comparisons: Sequence[Comparison] = ()
    reachable: Mapping[str, Collection[int]] = field(default_factory=dict)
    """For each operation, the branches of the programs and functions that it can call. One that is not listed has
    no probes."""
    left_out: Sequence[str] = ()
    """For each source that could not take probes, a sentence that names it and says why."""
    doubtful: Mapping[str, Collection[int]] = field(default_factory=dict)
    """For some operations, the entries of the functions that it may not be able to call after all."""

    def branches_in(self, labels: Collection[str]) -> set[int]:
        """In the functions with such labels as `cart.py:Cart.add`, and in their namesakes in the same file."""
        wanted = {(label.partition(":")[0], re.split(r"[:.]", label)[-1]) for label in labels}
        entries = (each for each in self.branches if each.kind == "entry")
        within = lines_of(each for each in entries if (each.file, each.condition.split()[-1]) in wanted)
        return {n for n, each in enumerate(self.branches) if (each.file, each.line) in within}


def lines_of(entries: Iterable[Branch]) -> set[tuple[str, int]]:
    """Of those functions, each with its file."""
    return {(each.file, line) for each in entries if each.body for line in range(each.line, each.body[1] + 1)}


@dataclass(frozen=True)
class Measured:
    """Coverage as the language's usual tool counts it."""

    branches: Sequence[Branch]
    covered: Collection[int]
    """Positions in `branches`."""


@dataclass
class Record:
    """What the probes of one side recorded."""

    branches: dict[int, int] = field(default_factory=dict)
    numbers: list[tuple[int, int, float, float]] = field(default_factory=list)
    texts: list[tuple[int, int, bytes, bytes]] = field(default_factory=list)

    def read(self, data: bytes, probes: ProbeMap) -> "Record":
        """Adds one step's record. The code under test can write anything here, so what makes no sense is dropped."""
        branches, comparisons = len(probes.branches), len(probes.comparisons)
        for tag, content in wire_fields(data):
            if tag == b"B" and not len(content) % _BRANCH.size:
                self._add_branches(dict(_BRANCH.iter_unpack(content)), branches)
            elif tag == b"N" and not len(content) % _NUMBERS.size:
                self.numbers += _with_known_ids(list(_NUMBERS.iter_unpack(content)), comparisons)
            elif tag == b"T":
                self.texts += _with_known_ids(_texts(content), comparisons)
        return self

    def _add_branches(self, counts: dict[int, int], known: int) -> None:
        if counts and max(counts) >= known:
            counts = {branch: count for branch, count in counts.items() if branch < known}
        if not self.branches:
            self.branches = counts
            return
        for branch in counts.keys() & self.branches.keys():
            counts[branch] += self.branches[branch]
        self.branches.update(counts)


def _with_known_ids(entries: list[_Entry], known: int) -> list[_Entry]:
    if not entries or max(map(_ID, entries)) < known:
        return entries
    return [entry for entry in entries if entry[0] < known]


def _texts(content: bytes) -> list[tuple[int, int, bytes, bytes]]:
    found, position, end = [], 0, len(content)
    while position + _TEXT.size < end:
        comparison, flags, size = _TEXT.unpack_from(content, position)
        middle = position + _TEXT.size + size
        if middle >= end:
            break
        position = middle + 1 + content[middle]
        found.append((comparison, flags, content[middle - size : middle], content[middle + 1 : position]))
    return found
