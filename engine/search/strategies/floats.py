"""Looks for a binary float that falls just short of a whole number or a half, and so rounds the wrong way.

Nothing measures how near a case is to that. So cases that land exactly are varied in ways that keep them there.
"""

import contextlib
from collections import Counter, deque
from collections.abc import Collection
from functools import partial

from modernize.engine.search.atlas import Atlas, Entry
from modernize.engine.search.observations import ABOVE, BELOW, Observation, Site
from modernize.engine.search.strategies.numbers import Submit
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.simplest import clamped
from modernize.engine.values.trees import OutsideDomainError, Part, general, leaves_of, with_changes
from modernize.formats.domains import Domain, Scale
from modernize.formats.values import Value

_BURST = 12
_MOST_TRIES = 600
"""For one site. About one landing in thirty falls short, where any can."""
_SMALL_RANGE = 400
_BASES = 6


class FloatSweeper:
    def __init__(self, domain: Domain, atlas: Atlas, sampler: Sampler, sites: Collection[Site], submit: Submit) -> None:
        self._domain = domain
        self._atlas = atlas
        self._random = sampler.random
        self._sites = frozenset(sites)
        self._submit = submit
        self._bases: dict[Site, deque[Entry]] = {}
        self._movers: dict[Site, set[tuple[str, ...]]] = {}
        self._tries: Counter[Site] = Counter()

    def learn(self, entry: Entry) -> None:
        for site in sorted(self._sites & entry.observation.numbers.keys()):
            if entry.observation.numbers[site][1]:
                self._bases.setdefault(site, deque(maxlen=_BASES)).append(entry)

    def sweep(self) -> bool:
        """Whether there was anything left to try."""
        effort = {site: self._tries[site] * self._doubt(site) for site in self._bases}
        site = min(effort, key=effort.__getitem__, default=None)
        if site is None or effort[site] >= _MOST_TRIES:
            return False
        self._tries[site] += _BURST
        for _ in range(_BURST):
            with contextlib.suppress(OutsideDomainError):
                self._vary(site, self._random.choice(self._bases[site]))
        return True

    def _doubt(self, site: Site) -> int:
        """A float that has been off one way can be off the other. One that never has may be exact by design."""
        if self._atlas.has_seen(site, BELOW):
            return _MOST_TRIES // (3 * _BURST)
        return 1 if self._atlas.has_seen(site, ABOVE) else 3

    def _vary(self, site: Site, base: Entry) -> None:
        leaves = [leaf for leaf in leaves_of(self._domain, base.value) if _is_amount(leaf)]
        movers = [leaf for leaf in leaves if general(leaf.path) in self._movers.get(site, ())]
        if leaves:
            leaf = self._random.choice(movers if movers and self._random.random() < 0.8 else leaves)
            value = with_changes(self._domain, base.value, {leaf.path: self._round_value(leaf)})
            self._submit(value, partial(self._varied, site, base, leaf))

    def _varied(self, site: Site, base: Entry, leaf: Part, seen: Observation) -> None:
        if seen.numbers.get(site, ())[1:] != base.observation.numbers[site][1:]:
            self._movers.setdefault(site, set()).add(general(leaf.path))

    def _round_value(self, leaf: Part) -> Value:
        scale, random = leaf.domain, self._random
        assert isinstance(scale, Scale)
        if scale.low is not None and scale.high is not None and scale.high - scale.low <= _SMALL_RANGE:
            return scale.value(random.randint(scale.low, scale.high))
        units = scale.units(leaf.value) or 0
        step = 10 ** random.randint(0, max(len(str(abs(units))) - 1, 2))
        return scale.value(clamped(scale, (units // step + random.randint(-9, 30)) * step))


def _is_amount(leaf: Part) -> bool:
    return isinstance(leaf.domain, Scale) and leaf.domain.kind != "date"
