"""What the search has learned of how inputs move comparisons, so that it can reach a boundary in one case."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from modernize.engine.search.observations import Operands, Site
from modernize.engine.values.quantities import Quantity

_MOST_SLOPES = 6
"""For one quantity at one comparison, such as a price for each product. On a curve each is new, and none helps."""


class Prediction(NamedTuple):
    """A position at which a quantity would make a comparison equal, if a slope that was seen before holds."""

    quantity: Quantity
    position: int
    times_seen: int


class Slopes:
    """For each comparison, the quantities that have moved it, and by how much for each unit."""

    def __init__(self) -> None:
        self._seen: defaultdict[Site, dict[tuple[str, ...], Counter[float]]] = defaultdict(dict)

    def note(
        self, quantity: Quantity, step: int, before: Mapping[Site, Operands], after: Mapping[Site, Operands]
    ) -> None:
        """From two cases that differ only by `step` units of the quantity."""
        for site, (_, left, right) in before.items() - after.items():
            if site not in after:
                continue
            slope = (after[site][1] - after[site][2] - left + right) / step
            if slope and math.isfinite(slope):
                slopes = self._seen[site].setdefault(quantity.name, Counter())
                slopes[float(f"{slope:.9g}")] += 1
                if len(slopes) > _MOST_SLOPES:
                    del slopes[min(slopes, key=slopes.__getitem__)]

    def movers(self, site: Site) -> Collection[tuple[str, ...]]:
        """The names of the quantities."""
        return self._seen[site].keys()

    def could_close(self, site: Site, gap: float) -> bool:
        """Whether the gap is a whole number of steps of some quantity. It is far quicker to ask than `jumps`."""
        return any(_whole_steps(gap, slope) for slopes in self._seen[site].values() for slope in slopes)

    def jumps(self, site: Site, gap: float, quantities: Iterable[Quantity]) -> Iterator[Prediction]:
        """Those that close the gap exactly, and stay in their quantity's range."""
        seen = self._seen[site]
        for quantity in quantities:
            for slope, times in seen.get(quantity.name, {}).items():
                if steps := _whole_steps(gap, slope):
                    position = quantity.position + steps
                    if quantity.low <= position <= quantity.high:
                        yield Prediction(quantity, position, times)


def _whole_steps(gap: float, slope: float) -> int:
    """How many close the gap exactly, or 0 if no whole number does."""
    steps = -gap / slope
    return round(steps) if math.isfinite(steps) and abs(steps - round(steps)) < 1e-4 else 0
