"""Turns the comparisons of a journey's step, by typing what a text or a number was compared with."""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from itertools import islice

from modernize.engine.harness.journey_subject import fields_of, step_value
from modernize.engine.search.journeys.filling import Filler
from modernize.engine.search.journeys.site_map import Stop
from modernize.engine.search.observations import EQUAL, Observation
from modernize.formats.domains import exact_number
from modernize.formats.values import Value, plain_text
from modernize.sandboxes.private_values import PrivateValues

_SHORTEST_LIMIT, _LONGEST_TEXT = 5, 5000
"""A smaller number is mostly no limit on a length, and equals one by chance."""
_MOST_FOR_A_STEP = 9


class Retyping:
    """Tries each field once against each operand, whichever step of the journey it was typed in."""

    def __init__(self, filler: Filler, private: PrivateValues) -> None:
        self._filler = filler
        self._private = private
        self._tried: set[Hashable] = set()

    def journeys(self, stop: Stop, reached: Observation) -> Iterator[list[Value]]:
        steps = stop.steps()
        retyped = ((each.depth, step) for each in reversed(stop.history()) for step in self._retyped(each, reached))
        for depth, step in islice(retyped, _MOST_FOR_A_STEP):
            yield [*steps[: depth - 1], step, *steps[depth:]]

    def _retyped(self, stop: Stop, reached: Observation) -> Iterator[Value]:
        offer, filling = stop.taken, fields_of(stop.step)
        assert offer
        for field in offer.fields:
            name = field.names[0]
            if not isinstance(typed := filling.get(name), str) or not typed:
                continue
            number = exact_number(typed) if self._filler.is_numeric(field) else None
            for goal, text in self._replacements(typed, number, reached):
                if (offer.sort, name, goal) not in self._tried and text not in self._private:
                    self._tried.add((offer.sort, name, goal))
                    yield step_value(offer.key, self._filler.checked(offer, {**filling, name: text}))

    def _replacements(self, typed: str, number: Decimal | None, reached: Observation) -> Iterator[tuple[Hashable, str]]:
        """Each with what it is for. Both sides mostly have a comparison, so that does not name its site."""
        for _, flags, *operands in reached.texts:
            left, right = (each.decode(errors="replace") for each in operands)
            for text, wanted in ((left, right), (right, left)):
                if text.casefold() == typed.strip().casefold() and not flags & EQUAL and wanted.isprintable():
                    yield wanted, wanted
        for _, one, two in reached.numbers.values():
            for own, other in ((one, two), (two, one)):
                if not abs(other) < 10**15 or other in self._private.numbers or own == other:
                    continue
                bound = Decimal(repr(other)).normalize() + 0
                if number is not None and own == float(number):
                    unit = 1 if number == number.to_integral_value() else Decimal("0.01")
                    yield from (((other, side), plain_text(bound + side * unit)) for side in (0, 1, -1))
                elif number and number > 1 and own and (factor := Decimal(repr(own)) / number) % 1 == 0 and other > 9:
                    # A total is mostly a multiple of what was typed.
                    yield from (((other, "times", side), str(int(bound / factor) + side)) for side in (0, 1))
                elif own == len(typed.encode()) > 2 and _SHORTEST_LIMIT <= other < _LONGEST_TEXT:
                    sizes = (int(other) + side for side in (0, 1, -1))
                    yield from ((("length", size), typed.ljust(size, "x")[:size]) for size in sizes)
