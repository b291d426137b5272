"""What is worth solving for in a program: its branches, its boundaries where they decide something, and its losses."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Literal, NamedTuple

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Lines
from modernize.languages.symbolic.machine import Path, Traversal
from modernize.languages.symbolic.terms import FALSE, TRUE, ZERO, Term, and_, const, not_

TargetKind = Literal["branch", "equal", "beside", "half", "at limit", "past limit"]
"""`beside`: one unit from equal, on the side where the comparison comes out the other way."""
SourceLine = tuple[str, int]
"""A file's name without its folders, which probes and rules spell differently, and a line of it."""

_MOST_COMPARISONS = 64
"""Of one decision. A list of codes is seldom longer."""
_MOST_PARTS = 150
"""That are looked at in one formula or decision. Its own operations come first, and the rest is earlier code's."""
_READERS_OF_A_HALF = 2
"""Decisions on a rounded value, such as a minimum, that a half is tried with. One of their ways may hide it."""


class Way(NamedTuple):
    """One pass through a place, and what should hold there."""

    path: Path | None
    tests: tuple[Term, ...]

    def goals(self) -> list[Term]:
        return [self.path.since(None) if self.path else TRUE, *self.tests]


@dataclass(eq=False)
class Target:
    """Something to bring about at one line. In a loop there are several ways to it."""

    line: SourceLine
    kind: TargetKind
    needs_more: bool
    """It takes more than the one comparison that a probe sees, so the probe cannot tell that it was met."""
    ways: list[Way] = field(default_factory=list)


def source_line(file: str, line: int) -> SourceLine:
    return posixpath.basename(file), line


def targets_in(visits: Mapping[Hashable, Sequence[Traversal]], lines: Mapping[Hashable, Lines]) -> list[Target]:
    """`visits` are those of a symbolic run, and `lines` says where each guard stands."""
    found: dict[Hashable, Target] = {}

    def add(line: SourceLine, kind: TargetKind, name: Hashable, way: Way, *, needs_more: bool = False) -> None:
        if FALSE not in way.tests and not any(test.op == "unknown" for test in way.tests):
            target = found.setdefault((line, kind, name), Target(line, kind, needs_more))
            target.needs_more |= needs_more
            target.ways.append(way)

    decisions: dict[Term, tuple[SourceLine, Path | None]] = {}
    formulas: list[tuple[SourceLine, Traversal]] = []
    for key, own in visits.items():
        for visit in own if key in lines else ():
            line = source_line(lines[key].file, lines[key].first)
            if visit.mark.kind != "bool":
                formulas.append((line, visit))
            elif visit.path.test in (visit.mark, not_(visit.mark)):
                decisions.setdefault(visit.mark, (line, visit.path.before))
    readers: defaultdict[Term, list[Term]] = defaultdict(list)
    for mark, (line, path) in decisions.items():
        for outcome in (True, False):
            add(line, "branch", outcome, Way(path, (mark if outcome else not_(mark),)))
        for comparison, context in islice(_comparisons(mark.args[0], ()), _MOST_COMPARISONS):
            name = comparison.op, *(part if part.is_constant else None for part in comparison.args)
            for kind, test in _boundaries(comparison):
                add(line, kind, name, Way(path, (*context, test)), needs_more=bool(context) and kind == "equal")
        for part in _own_parts(mark, is_through_choices=True):
            if part.op == "mark" and len(readers[part]) < _READERS_OF_A_HALF:
                readers[part].append(mark)
    seen: set[Term] = set()
    for line, visit in formulas:
        for part in _own_parts(visit.mark, is_through_choices=False):
            for kind, loss, test in () if part in seen else _losses(part):
                add(line, kind, loss, Way(visit.path, (test,)))
                for reader in readers[visit.mark] if kind == "half" else ():
                    where, path = decisions[reader]
                    for arm in (reader, not_(reader)):
                        way = Way(path, (visit.path.since(None), arm, test))
                        add(line, kind, (loss, where, arm is reader), way, needs_more=True)
            seen.add(part)
    return list(found.values())


def _comparisons(test: Term, context: tuple[Term, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each with what the rest of the condition must be for that comparison to decide it."""
    if test.op in ("==", "<", "<="):
        yield test, context
    elif test.op == "not":
        yield from _comparisons(test.args[0], context)
    elif test.op in ("and", "or"):
        rivals = () if _is_a_list(test) else test.args
        for part in test.args:
            others = (each if test.op == "and" else not_(each) for each in rivals if each is not part)
            yield from _comparisons(part, (*context, *others))


def _is_a_list(test: Term) -> bool:
    """Whether it looks for one value among several, so that each match rules out the others."""
    return test.op == "or" and all(each.op == "==" and each.args[0] is test.args[0].args[0] for each in test.args)


def _boundaries(comparison: Term) -> Iterator[tuple[TargetKind, Term]]:
    left, right = comparison.args
    yield "equal", ops.equal(left, right)
    if comparison.op != "==" and left.is_number and left.places is not None and right.places is not None:
        unit = const(Decimal(1).scaleb(-max(left.places, right.places)))
        yield "beside", ops.equal(left, ops.arithmetic("-" if comparison.op == "<" else "+", right, unit))


def _own_parts(mark: Term, *, is_through_choices: bool) -> list[Term]:
    """The operations of one statement, down to the marks of those before it."""
    parts = {mark.args[0]: None}
    waiting = list(parts)
    for term in waiting:
        is_a_meeting_of_ways = term.op == "ite" and _is_marked(term.args[0])
        if term.op == "mark" or (is_a_meeting_of_ways and not is_through_choices) or len(parts) > _MOST_PARTS:
            continue
        for part in term.args[is_a_meeting_of_ways:]:
            if part not in parts:
                parts[part] = None
                waiting.append(part)
    return list(parts)


def _is_marked(test: Term) -> bool:
    return test.op == "mark" or (test.op in ("not", "and", "or") and _is_marked(test.args[0]))


def _losses(term: Term) -> Iterator[tuple[TargetKind, str, Term]]:
    """Where an operation drops something that a port may keep, or drop in another way."""
    if term.op == "round_half_up" and term.args[0].is_number:
        value, places = term.args
        # Rounding to even differs only where the digit that is kept is even.
        units = ops.arithmetic("*", ops.absolute(value), const(Decimal(10) ** places.detail))
        is_half = ops.equal(ops.arithmetic("%", units, const(2)), const(Decimal("0.5")))
        yield "half", "even", is_half
        if value.low < 0 < value.high:
            yield "half", "negative", and_(is_half, ops.compare("<", value, ZERO))
    elif term.op == "%" and term.args[0].is_number and term.args[1].is_constant:
        size = ops.absolute(term.args[0])
        yield "past limit", "size", ops.compare(">=", size, term.args[1])
        yield "at limit", "size", ops.equal(size, term.args[1])
    elif term.op == "ite" and term.args[2].op == "unknown" and term.args[0].op in ("and", "<=", "<"):
        # A value of which nothing is known unless it fits.
        yield "past limit", "fit", not_(term.args[0])
    elif term.op in ("min", "max"):
        yield "equal", "tie", ops.equal(*term.args[:2])
