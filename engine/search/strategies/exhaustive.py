"""Tries every value of a small domain."""

from collections.abc import Iterable

from modernize.engine.search.strategy import Strategy
from modernize.engine.values.enumeration import every_value
from modernize.formats.values import Value

_STRETCH = 1.5
"""The default budget is stretched so far, where that tries every value."""
_MOST_VALUES = 200_000
"""They are all held in memory."""


class Exhaustive(Strategy):
    """Opens with the whole domain, where the budget has room. A guided search is better than a part of the list."""

    name = "exhaustive"

    def opening(self) -> Iterable[Value]:
        room = self.context.cases
        if self.context.may_run_over:
            room = int(room * _STRETCH)
        values = every_value(self.domain, min(room, _MOST_VALUES))
        if values is None:
            return ()
        self.is_exhaustive = True
        self.random.shuffle(values)
        return values
