"""Makes a sum come out exactly where each of its terms moves in steps too large to do that alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

from modernize.engine.values.quantities import Quantity

_REACH = 40
"""Steps each way that are tried for all the terms but the last, which is solved for."""
_MOST_OTHERS = 3
"""Each pair of them costs up to 6,400 steps."""


@dataclass(frozen=True)
class Addend:
    """A quantity that moves a sum in step with itself."""

    quantity: Quantity
    slope: float
    """What one unit of the quantity adds to the sum."""


def exact_moves(gap: float, last: Addend, others: Sequence[Addend]) -> Iterator[list[tuple[Quantity, int]]]:
    """Positions of the last quantity and of one or two others that close the gap, those that move them least first."""
    for count in (1, 2):
        for terms in combinations(others[-_MOST_OTHERS:], count):
            for steps in product(*map(_steps, terms)):
                rest = gap + sum(step * term.slope for step, term in zip(steps, terms, strict=True))
                position = last.quantity.position - rest / last.slope
                if last.quantity.low < position <= last.quantity.high and abs(position - round(position)) < 1e-6:
                    moves = [
                        (term.quantity, term.quantity.position + step) for step, term in zip(steps, terms, strict=True)
                    ]
                    yield [*moves, (last.quantity, round(position))]


def _steps(term: Addend) -> list[int]:
    """The lowest position is left out, since zero often stands for something else."""
    quantity = term.quantity
    steps = (way * size for size in range(1, quantity.high - quantity.low + 1) for way in (1, -1))
    return [step for step in islice(steps, 2 * _REACH) if quantity.low < quantity.position + step <= quantity.high]
