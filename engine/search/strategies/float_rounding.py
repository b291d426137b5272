"""Looks for a binary float that falls just short of a whole number or a half, and so rounds the wrong way.

Nothing measures how near a case is to that. So cases that land exactly are varied in ways that keep them there.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import ABOVE, BELOW, Observation, Operands, Site
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.origins import clamped
from modernize.engine.values.trees import Part, general, leaves_of
from modernize.formats.domains import Scale
from modernize.formats.values import Value

_BURST = 12
"""Cases for one site before another gets its turn."""
_MOST_TRIES = 600
"""For one site. About one landing in thirty falls short, where any can."""
_SMALL_RANGE = 400
"""Such as a percentage or a count. Any value of it is likely to keep a product exact."""
_BASES = 6
"""The latest cases that landed exactly, for each site."""
_SHARE_OF_MOVERS = 0.8
"""So often the field that is varied is one known to move the float. The other tries find more of those."""
_SEQUELS = 3
"""More values for a field whose change landed exactly again. Most bases land only by luck, and such a one by design."""


class FloatRounding(Strategy):
    """Proposes round amounts in cases where a float was within a rounding error of a whole number or a half."""

    name = "float-rounding"
    weight = 40
    """High, since its tries are bounded for each site, and a short search would otherwise end before they do."""

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._sites = context.observer.sites_of("float")
        self._bases: dict[Site, deque[tuple[Value, Operands]]] = {}
        self._movers: defaultdict[Site, set[tuple[str, ...]]] = defaultdict(set)
        self._tries: Counter[Site] = Counter()

    def applies(self) -> bool:
        return bool(self._sites)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        numbers = entry.observation.numbers
        for site in sorted(numbers.keys() & self._sites):
            if numbers[site][1]:
                self._bases.setdefault(site, deque(maxlen=_BASES)).append((entry.value, numbers[site]))
        return ()

    def propose(self) -> Iterator[Proposal]:
        site = min(self._bases, key=self._effort, default=None)
        if site is None or self._effort(site) >= _MOST_TRIES:
            return
        self._tries[site] += _BURST
        for _ in range(_BURST):
            yield from self._varied(site, *self.random.choice(self._bases[site]))

    def _effort(self, site: Site) -> int:
        """A float that has been off one way can be off the other. One that never has may be exact by design."""
        if self.corpus.has_seen(site, BELOW):
            return self._tries[site] * _MOST_TRIES // (3 * _BURST)
        return self._tries[site] * (1 if self.corpus.has_seen(site, ABOVE) else 6)

    def _varied(self, site: Site, base: Value, operands: Operands) -> Iterator[Proposal]:
        leaves = [leaf for leaf in leaves_of(self.domain, base) if _is_amount(leaf)]
        movers = [leaf for leaf in leaves if general(leaf.path) in self._movers[site]]
        if leaves:
            leaf = self.random.choice(movers if movers and self.random.random() < _SHARE_OF_MOVERS else leaves)
            yield from self._with_new_amount(site, base, operands, leaf)

    def _with_new_amount(self, site: Site, base: Value, operands: Operands, leaf: Part) -> list[Proposal]:
        follow_up = partial(self._follow, site, base, operands, leaf)
        return self.changed(base, {leaf.path: self._round_value(leaf)}, follow_up)

    def _follow(self, site: Site, base: Value, before: Operands, leaf: Part, seen: Observation) -> Iterator[Proposal]:
        after = seen.numbers.get(site)
        if after and after[1:] == before[1:]:
            return
        self._movers[site].add(general(leaf.path))
        if after and after[1] and self._effort(site) < _MOST_TRIES:
            self._tries[site] += _SEQUELS
            for _ in range(_SEQUELS):
                yield from self._with_new_amount(site, base, before, leaf)

    def _round_value(self, leaf: Part) -> Value:
        scale, random = leaf.domain, self.random
        assert isinstance(scale, Scale)
        if scale.low is not None and scale.high is not None and scale.high - scale.low <= _SMALL_RANGE:
            return scale.value(random.randint(scale.low, scale.high))
        units = scale.units(leaf.value) or 0
        step = 10 ** random.randint(0, max(len(str(abs(units))) - 1, 2))
        return scale.value(clamped(scale, (units // step + random.randint(-9, 30)) * step))


def _is_amount(leaf: Part) -> bool:
    return isinstance(leaf.domain, Scale) and leaf.domain.kind != "date"
