"""The order in which cases are tried: boundaries, then Hypothesis, then the guided search."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice, repeat
from typing import TYPE_CHECKING

from modernize.engine.search.guide import Guide
from modernize.engine.search.observations import Observation
from modernize.engine.values.edges import edges_of, extremes, most_of
from modernize.engine.values.enumeration import every_value
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, parts_of, with_changes
from modernize.formats.domains import Arrays, Domain
from modernize.formats.values import Value

if TYPE_CHECKING:
    from modernize.engine.spec.challenging import Challenger

_CASES_FOR_A_CHALLENGE = 4
_MOST_ENUMERATED = 200_000
_MOST_BOUNDARIES = 300
_HYPOTHESIS_DRAWS = 60
_GUIDED_FOR_EACH_DRAW = 1500
"""Hypothesis takes several times as long to draw a case as the sandboxes take to run it."""
_MOST_MISSES = 20_000
"""Values in a row that were tried before or are assumed away, after which the domain counts as used up."""

_Then = Callable[[Observation], None] | None


class Proposals:
    """Distinct values that the domain holds and `admits` lets in. The same seed gives the same ones.

    Observation is learned only `lag` cases later. So what is proposed never depends on how many cases are under way.
    """

    def __init__(
        self, domain: Domain, admits: Callable[[Value], bool], sampler: Sampler, guide: Guide, budget: int, lag: int
    ) -> None:
        self._domain = domain
        self._admits = admits
        self._budget = budget
        self._sampler = sampler
        self._random = sampler.random
        self._guide = guide
        self._lag = lag
        self._unlearned: deque[tuple[Value, _Then]] = deque()
        self._observation: deque[Observation] = deque()
        self._seen: set[int] = set()
        self.most_listed = budget
        """The largest domain of which every value is tried."""
        self.is_enumerating = False
        self.challenger: Challenger | None = None

    def take_in_saved(self, value: Value, observation: Observation) -> None:
        """For a case that was run before any is proposed."""
        self._seen.add(hash(repr(value)))
        if self._domain.holds(value):  # A saved workflow may be longer than the search's own.
            self._guide.learn(value, observation, None)

    def take_in(self, observation: Observation) -> None:
        """For each proposed case in turn."""
        self._observation.append(observation)

    def catch_up(self) -> None:
        """Learns what is left, once nothing more will be proposed."""
        while self._observation:
            self._learn_one()

    def _learn_one(self) -> None:
        value, then = self._unlearned.popleft()
        self._guide.learn(value, observation := self._observation.popleft(), then)
        if self.challenger:
            self.challenger.learn(value, observation)

    def values(self, corpus: Iterable[Value]) -> Iterator[Value]:
        misses = 0
        candidates = self._candidates(corpus)
        while misses <= _MOST_MISSES or self.is_enumerating:
            while len(self._unlearned) >= self._lag:
                self._learn_one()
            if (proposal := next(candidates, None)) is None:
                return
            key = hash(repr(proposal[0]))
            if key in self._seen or not self._admits(proposal[0]):
                misses += 1
                continue
            misses = 0
            self._seen.add(key)
            self._unlearned.append(proposal)
            yield proposal[0]

    def _candidates(self, corpus: Iterable[Value]) -> Iterator[tuple[Value, _Then]]:
        # A sequence drawn at random seldom gets past the login, so a workflow's search is guided sooner.
        opening = self._budget // 5 if self._guide.is_workflow else self._budget
        boundaries = islice(self._boundaries(), min(_MOST_BOUNDARIES, max(opening // 5, 20)))
        yield from zip(chain(corpus, extremes(self._domain), boundaries), repeat(None))
        # Only where the budget has room for all: a guided search is better than a part of the list.
        everything = every_value(self._domain, min(self.most_listed, _MOST_ENUMERATED))
        if everything is not None:
            self.is_enumerating = True
            self._random.shuffle(everything)
            yield from zip(everything, repeat(None))
            return
        from modernize.engine.search.strategies.hypothesis import (
            draw,  # Hypothesis takes a quarter of a second to load.
        )

        for turn in count():
            drawn = draw(self._domain, min(_HYPOTHESIS_DRAWS, opening // 8 + 5), self._random.getrandbits(64))
            yield from zip(drawn, repeat(None))
            for number in range(_GUIDED_FOR_EACH_DRAW * (turn + 1)):
                if self.challenger and not number % _CASES_FOR_A_CHALLENGE and (value := self.challenger.propose()):
                    yield value, None
                with contextlib.suppress(OutsideDomainError):
                    yield self._guide.propose()

    def _boundaries(self) -> Iterator[Value]:
        """Each edge of each field, set in an ordinary case, since among zeros most edges have no effect."""
        pending: dict[tuple[Domain, Domain | None], list[Value]] = {}
        idle_rounds = 0
        while idle_rounds < 10:
            idle_rounds += 1
            with contextlib.suppress(OutsideDomainError):
                base = self._sampler.value(self._domain)
                for part in parts_of(self._domain, base):
                    key = part.declared, part.domain if isinstance(part.domain, Arrays) else None
                    if key not in pending:
                        pending[key] = self._edges(part.declared, part.domain)
                    if pending[key]:
                        idle_rounds = 0
                        with contextlib.suppress(OutsideDomainError):
                            yield with_changes(self._domain, base, {part.path: pending[key].pop()})

    def _edges(self, declared: Domain, domain: Domain) -> list[Value]:
        if not isinstance(domain, Arrays):
            return edges_of(declared)[::-1]
        lengths = {most_of(domain), domain.fewest, min(domain.fewest + 1, most_of(domain))}
        return [self._sampler.array(domain, length) for length in sorted(lengths)]
