"""Tries the ends of each input's declared range."""

import contextlib
from collections.abc import Iterator
from itertools import islice

from modernize.engine.search.strategy import Strategy
from modernize.engine.values.edges import most_of
from modernize.engine.values.extremes import edges_of_options, extremes
from modernize.engine.values.trees import OutsideDomainError, Part, parts_of, with_changes
from modernize.formats.domains import Arrays, Domain
from modernize.formats.values import Value

_FEWEST, _MOST = 20, 300
"""A wide record has thousands of edges. Those that the opening has no room for are left to the sampler."""
_SHARE, _SHARE_IN_WORKFLOWS = 0.2, 0.04
"""Of the budget. A sequence drawn at random seldom gets past the login, so a workflow's search is guided sooner."""
_MOST_IDLE_ROUNDS = 10
"""Ordinary cases in a row with no edge left to try. An optional part may turn up only in some."""


class Boundaries(Strategy):
    """Opens with the simplest, largest and least case, and then each edge of each field."""

    name = "boundaries"

    def opening(self) -> Iterator[Value]:
        yield from map(self.context.with_matching_keys, extremes(self.domain))
        share = _SHARE_IN_WORKFLOWS if self.context.is_workflow else _SHARE
        edges = map(self.context.with_matching_keys, self._single_edges())
        yield from islice(edges, min(_MOST, max(int(self.context.cases * share), _FEWEST)))

    def _single_edges(self) -> Iterator[Value]:
        """Each is set in an ordinary case, since among zeros most edges have no effect."""
        pending: dict[tuple[Domain, Domain | None], list[Value]] = {}
        idle_rounds = 0
        while idle_rounds < _MOST_IDLE_ROUNDS:
            idle_rounds += 1
            with contextlib.suppress(OutsideDomainError):
                base = self.context.sampler.value(self.domain)
                for part in parts_of(self.domain, base):
                    key = part.declared, part.domain if isinstance(part.domain, Arrays) else None
                    if key not in pending:
                        pending[key] = self._edges(part)
                    if pending[key]:
                        idle_rounds = 0
                        with contextlib.suppress(OutsideDomainError):
                            yield with_changes(self.domain, base, {part.path: pending[key].pop()})

    def _edges(self, part: Part) -> list[Value]:
        domain = part.domain
        if not isinstance(domain, Arrays):
            return edges_of_options(part.declared)[::-1]
        lengths = {most_of(domain), domain.fewest, min(domain.fewest + 1, most_of(domain))}
        return [self.context.sampler.array(domain, length) for length in sorted(lengths)]
