"""Looks for a claim's exceptions, which lie where its `when` meets a branch that its author did not think of."""

import contextlib
import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count, islice

from modernize.engine.search.observations import Feature, Observation
from modernize.engine.spec.aiming import Aims
from modernize.engine.values.trees import OutsideDomainError, leaves_of, with_changes
from modernize.formats.domains import Domain, Strings
from modernize.formats.graph_checks import Claim
from modernize.formats.values import Value

EXERCISED, FAILED, NEAR_MISS = "claim", "failed", "near miss"
"""With a claim's id, each is a feature. In a near miss, `then` is false and the claim does not apply."""

_KINDS = (EXERCISED, FAILED, NEAR_MISS)
_MOST_WAITING = 5000
"""Bounds the memory. It is more than a default budget gets round to."""
_BOUNDS_FOR_A_CASE = 12
"""So that a claim with a long `when` does not hold up the others."""
_NEAREST_KEPT = 3
"""Near misses of each claim. Each is tried again with every code word that opens one of its branches."""


class Challenger:
    """A case that is the first to pair a claim with a branch is moved into the claim's `when`, and onto its bounds."""

    def __init__(self, domain: Domain, aims: Aims, own_branches: Mapping[Claim, frozenset[Feature]]) -> None:
        """`own_branches` has each claim to challenge, with the branches in its source lines."""
        self._domain = domain
        self._aims = aims
        self._claims = {claim.id: (claim, branches) for claim, branches in own_branches.items()}
        self._paired: dict[tuple[str, str], set[Feature]] = defaultdict(set)
        self._reached: set[int] = set()
        self._nearest: dict[str, list[tuple[int, int, Value]]] = defaultdict(list)
        self._waiting: list[tuple[int, int, str, Iterator[Value]]] = []
        self._order = count()

    def learn(self, value: Value, observation: Observation) -> None:
        reached = {each for each in observation.features if isinstance(each, int)}
        marks = (each for each in observation.features - reached if isinstance(each, tuple) and each[0] in _KINDS)
        for kind, name in sorted(marks):
            if kind == FAILED:
                self._claims.pop(name, None)
            elif name in self._claims and (new := reached - self._paired[kind, name]):
                self._paired[kind, name] |= new
                self._follow(kind, name, value, new)

        if first := reached - self._reached:
            self._reached |= first
            for name, (claim, branches) in self._claims.items():
                if not branches.isdisjoint(first):
                    self._queue(0, name, self._with_texts_of(value, claim))

    def _follow(self, kind: str, name: str, value: Value, new: set[int]) -> None:
        claim, branches = self._claims[name]
        is_in_its_lines = not branches.isdisjoint(new)
        if kind == NEAR_MISS:
            distance = self._aims.distance(claim, value)
            self._queue(0 if is_in_its_lines else 1 + distance, name, self._aims.into(claim, value))
            candidates = [*self._nearest[name], (distance, next(self._order), value)]
            self._nearest[name] = sorted(candidates)[:_NEAREST_KEPT]
            return
        if is_in_its_lines:
            self._queue(1, name, islice(self._aims.onto_bounds(claim, value), _BOUNDS_FOR_A_CASE))
        if self._aims.relates_amounts(claim):
            self._queue(2, name, self._aims.enlarged(claim, value))

    def _with_texts_of(self, donor: Value, claim: Claim) -> Iterator[Value]:
        """Chance soon brings a number or a listed value to a near miss, but not the code word that opened a branch."""
        texts = {leaf.path: leaf for leaf in leaves_of(self._domain, donor) if isinstance(leaf.domain, Strings)}
        if texts:
            for _, _, value in self._nearest[claim.id]:
                own = (leaf for leaf in leaves_of(self._domain, value) if leaf.path in texts)
                changes = {
                    leaf.path: texts[leaf.path].value for leaf in own if leaf.declared is texts[leaf.path].declared
                }
                with contextlib.suppress(OutsideDomainError):
                    yield from self._aims.into(claim, with_changes(self._domain, value, changes))

    def _queue(self, rank: int, name: str, values: Iterator[Value]) -> None:
        if len(self._waiting) < _MOST_WAITING:
            heapq.heappush(self._waiting, (rank, next(self._order), name, values))

    def propose(self) -> Value | None:
        while self._waiting:
            _, _, name, values = self._waiting[0]
            if name in self._claims and (value := next(values, None)) is not None:
                return value
            heapq.heappop(self._waiting)
        return None
