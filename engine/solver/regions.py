"""Picks the part of some terms that one query may change, so that a query stays small however large the program."""

import heapq
from collections.abc import Sequence
from functools import reduce
from itertools import count
from operator import or_
from typing import NamedTuple

from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.languages.symbolic.terms import Term

_COST_OF_A_TEST, _COST_OF_THE_OTHER_ARM = 3, 4
"""Of a choice, where a step along the way that the start takes costs 1. So a long sum is followed to its inputs."""


class Region(NamedTuple):
    """The terms that a query may change, the nearest to its goals first. Any other is taken to keep its value."""

    terms: dict[Term, None]
    is_whole: bool
    """No term was left out that depends on an input."""

    @property
    def leaves(self) -> list[Term]:
        return [term for term in self.terms if not term.args]


class Regions:
    """Knows which inputs each term depends on, and finds the region around some goals."""

    def __init__(self, meter: WorkCounter) -> None:
        self._meter = meter
        self._leaves: dict[Term, int] = {}
        self._bits = count()

    def _leaves_of(self, term: Term) -> int:
        """The inputs and the unknown tests in it, as bits."""
        if (bits := self._leaves.get(term)) is None:
            bits = 0
            if term.op == "input" or (term.op == "unknown" and term.kind == "bool"):
                bits = 1 << next(self._bits)
            for part in term.args:
                bits |= self._leaves_of(part)
            self._leaves[term] = bits
            self._meter.spent += 1
        return bits

    def connected(self, terms: Sequence[Term], others: Sequence[Term]) -> list[Term]:
        """Those of the terms that share an input with one of the others."""
        bits = reduce(or_, map(self._leaves_of, others), 0)
        return [term for term in terms if self._leaves_of(term) & bits]

    def around(self, goals: Sequence[Term], start: Witness, room: int, only: Sequence[Term] = ()) -> Region:
        """It has up to `room` terms, and the inputs that those read. With `only`, all other inputs are fixed."""
        free = sum(map(self._leaves_of, only)) or -1
        order = count()
        waiting = [(0, next(order), goal) for goal in goals]
        terms: dict[Term, None] = {}
        is_whole = not only
        while waiting:
            distance, _, term = heapq.heappop(waiting)
            if term in terms or not self._leaves_of(term) & free:
                continue
            if not term.args:
                if start(term) is not UNKNOWN:
                    terms[term] = None
            elif len(terms) >= room:
                is_whole = False
            else:
                terms[term] = None
                for part, cost in zip(term.args, _costs(term, start), strict=True):
                    heapq.heappush(waiting, (distance + cost, next(order), part))
        self._meter.spent += 2 * len(terms)
        return Region(terms, is_whole)


def _costs(term: Term, start: Witness) -> Sequence[int]:
    if term.op != "ite":
        return [1] * len(term.args)
    if start(term.args[0]) is True:
        return _COST_OF_A_TEST, 0, _COST_OF_THE_OTHER_ARM
    return _COST_OF_A_TEST, _COST_OF_THE_OTHER_ARM, 0
