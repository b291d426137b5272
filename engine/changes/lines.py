"""Tells from the branches that a step took whether it ran a statement."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from modernize.formats.probes import Branch
from modernize.languages.statements import Statement

_MOST_COUNTED = 255
"""A probe may stop counting here."""


@dataclass
class Way:
    """The branches that decide whether control comes to one statement. Each is its id."""

    line: int
    own: list[int] = field(default_factory=list)
    """Of the statement itself. Any of them shows that it ran."""
    guards: list[int] = field(default_factory=list)
    """The innermost arm or function that holds it. There are several only on one line, and none at a file's top."""
    exits: list[int] = field(default_factory=list)
    """The arms before it that jump past it."""
    detours: list[int] = field(default_factory=list)
    """If a jump stands before it in its own block: the arms of which one must have led round that."""
    start: int = 0
    """The first line of its guard."""

    def was_taken(self, counts: Mapping[int, int], *, is_loaded: bool, failed_at: int | None = None) -> bool:
        """`failed_at` is the line of this file at which the step ended with an error."""
        if any(branch in counts for branch in self.own):
            return True
        entered = sum(counts.get(branch, 0) for branch in self.guards) if self.guards else int(is_loaded)
        if not entered or entered >= _MOST_COUNTED:
            return bool(entered)
        if self.detours:
            return any(branch in counts for branch in self.detours)
        has_failed = failed_at is not None and self.start <= failed_at < self.line
        return entered > sum(counts.get(branch, 0) for branch in self.exits) + has_failed


class Ways:
    """Finds the way to each statement of one file."""

    def __init__(self, statements: Sequence[Statement], branches: Mapping[int, Branch]) -> None:
        self._branches = branches
        self._bodies = {identity: each.body for identity, each in branches.items() if each.body}
        self._jumps = [each for each in statements if each.skips_to]
        self._guards: dict[Statement, list[int]] = {}
        self._inline: set[Statement] = set()
        """Those on the line of the decision that leads to them."""
        for before, each in pairwise(statements):
            if before.last_line == each.line and (before.opens or before.is_heading or before in self._inline):
                self._inline.add(each)

    def to(self, statement: Statement) -> Way:
        way = Way(statement.line, guards=self._guards_of(statement))
        way.start = min((self._bodies[each][0] for each in way.guards), default=0)
        if statement.is_heading:
            return way
        if statement not in self._inline or statement.opens:
            own = (n for n, each in self._branches.items() if statement.line <= each.line <= statement.last_line)
            way.own = [n for n in own if self._branches[n].kind != "entry"]
        exits: set[int] = set()
        for jump in (each for each in self._jumps if way.start <= each.line < statement.line <= each.skips_to):
            if self._guards_of(jump) == way.guards:
                way.detours = [n for n, body in self._bodies.items() if way.start < body[0] <= body[1] < way.line]
            else:
                exits.update(n for n in self._guards_of(jump) if self._bodies[n][1] < statement.line)
        way.exits = [each for each in exits if not self._lies_in_another(each, exits)]
        return way

    def _lies_in_another(self, arm: int, arms: Collection[int]) -> bool:
        first, last = self._bodies[arm]
        others = (self._bodies[each] for each in arms if self._bodies[each] != (first, last))
        return any(start <= first and last <= end for start, end in others)

    def _guards_of(self, statement: Statement) -> list[int]:
        if statement not in self._guards:
            self._guards[statement] = self._innermost(statement)
        return self._guards[statement]

    def _innermost(self, statement: Statement) -> list[int]:
        line, by_span = statement.line, defaultdict(list)
        for identity, branch in self._branches.items():
            is_entry = branch.kind == "entry" and branch.body is not None
            if statement.is_heading and is_entry and line <= branch.line <= statement.last_line:
                by_span[line + 1, 0].append(identity)
            elif branch.body and branch.body[0] <= line <= branch.body[1]:
                is_of_the_file = is_entry and branch.condition == branch.file
                if branch.line < line or is_of_the_file or (branch.line == line and statement in self._inline):
                    by_span[branch.body[0], -branch.body[1]].append(identity)
        return by_span[max(by_span)] if by_span else []
