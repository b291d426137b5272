"""Tries every value of a small domain."""

from collections.abc import Iterable

from modernize.engine.search.strategy import Strategy
from modernize.engine.values.enumeration import every_value
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.values import Value

_STRETCH = 1.5
"""The default budget is stretched so far, where that tries every value."""
_SHARE_BESIDE_UNUSUAL = 0.8
"""Of the budget, where the list leaves out unusual values. The search goes on with those."""
_MOST_VALUES = 200_000
"""They are all held in memory."""


class Exhaustive(Strategy):
    """Opens with the whole domain, where the budget has room. A guided search is better than a part of the list."""

    name = "exhaustive"

    def opening(self) -> Iterable[Value]:
        room = self.context.cases
        has_unusual_values = bool(unusual_kinds(self.domain))
        if has_unusual_values:
            room = int(room * _SHARE_BESIDE_UNUSUAL)
        elif self.context.may_run_over:
            room = int(room * _STRETCH)
        values = every_value(self.domain, min(room, _MOST_VALUES))
        if values is None:
            return ()
        self.is_exhaustive, self.lists_the_ordinary = not has_unusual_values, has_unusual_values
        self.random.shuffle(values)
        return values
