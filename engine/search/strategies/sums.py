"""Makes a sum come out exactly where each of its terms moves in steps too large to do that alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

from modernize.engine.search.strategies.knobs import Knob

_REACH = 40
"""Steps each way that are tried for all the terms but the last, which is solved for."""
_MOST_OTHERS = 3


@dataclass(frozen=True)
class Term:
    knob: Knob
    slope: float
    """What one unit of the knob adds to the sum."""


def exact_turns(gap: float, last: Term, others: Sequence[Term]) -> Iterator[list[tuple[Knob, int]]]:
    """Positions of the last knob and of one or two others that close the gap, those that turn them least first."""
    for count in (1, 2):
        for terms in combinations(others[-_MOST_OTHERS:], count):
            for steps in product(*map(_steps, terms)):
                rest = gap + sum(step * term.slope for step, term in zip(steps, terms, strict=True))
                position = last.knob.position - rest / last.slope
                if last.knob.low < position <= last.knob.high and abs(position - round(position)) < 1e-6:
                    turns = [(term.knob, term.knob.position + step) for step, term in zip(steps, terms, strict=True)]
                    yield [*turns, (last.knob, round(position))]


def _steps(term: Term) -> list[int]:
    """The lowest position is left out, since zero often stands for something else."""
    knob = term.knob
    steps = (way * size for size in range(1, knob.high - knob.low + 1) for way in (1, -1))
    return [step for step in islice(steps, 2 * _REACH) if knob.low < knob.position + step <= knob.high]
