"""Makes the graph's comparisons goals of the guided search, as the probes make those of the source."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import accumulate

from modernize.engine.search.observations import ABOVE, BELOW, EQUAL, Feature, Observation, Site, feature_of
from modernize.formats.predicates import Predicate
from modernize.formats.values import Spelled, Value
from modernize.oracles.contracts import Compared

_FIRST_SITE = 1 << 30
"""Past those of any probes."""
_NUMBERS = (int, Decimal)
_LONGEST_TEXT = 64
"""As much as a probe records."""
_MOST_MEMBERS = 16
"""Of a list that a value is looked for in. Each costs time in every case."""


def _members(operand: Value) -> list[Value]:
    return operand[:_MOST_MEMBERS] if isinstance(operand, list) else [operand]


def _days(text: str) -> float | None:
    try:
        return date.fromisoformat(text).toordinal()
    except ValueError:
        return None


class Goals:
    """Gives each comparison in the graph's predicates a site, and adds its operands to observations."""

    def __init__(self, predicates: Iterable[Predicate]) -> None:
        listed = list(dict.fromkeys(predicates))
        starts = accumulate((each.comparisons for each in listed), initial=_FIRST_SITE)
        self._first_site = dict(zip(listed, starts, strict=False))
        self._constants = {each for predicate in listed for each in predicate.literals if isinstance(each, str)}
        self._matched: set[tuple[Site, str]] = set()

    def added_to(self, observation: Observation, compared: Compared, reached: Iterable[Feature]) -> Observation:
        """A copy. Only the strategies may see these sites, since no probe stands for them."""
        more = replace(
            observation,
            features={*observation.features, *reached},
            numbers=dict(observation.numbers),
            texts=[*observation.texts],
        )
        for predicate, number, left, right in compared:
            site = self._first_site[predicate] + number
            if isinstance(left, str):
                self._text(more, site, left, right)
            elif isinstance(left, _NUMBERS) and not isinstance(left, bool):
                for member in _members(right):
                    if isinstance(member, _NUMBERS):
                        _number(more, site, float(Decimal(left)), float(Decimal(member)))
        return more

    def _text(self, observation: Observation, site: Site, left: str, right: Value) -> None:
        is_date = isinstance(right, str) and any(isinstance(each, Spelled) for each in (left, right))
        if is_date and (first := _days(left)) and (second := _days(right)):
            _number(observation, site, first, second)
            return
        for member in _members(right):
            if isinstance(member, str):
                goal = site, member if member in self._constants else ""
                if left == member:
                    observation.features.add(goal)
                    self._matched.add(goal)
                elif goal not in self._matched:
                    operands = [each[:_LONGEST_TEXT].encode(errors="replace") for each in (left, member)]
                    observation.texts.append((site, BELOW, operands[0], operands[1]))


def _number(observation: Observation, site: Site, left: float, right: float) -> None:
    """Of a comparison that is made several times, the operands kept are the nearest that are not equal."""
    outcome = EQUAL if left == right else BELOW if left < right else ABOVE
    observation.features.add(feature_of(site, outcome))
    if kept := observation.numbers.get(site):
        is_nearer = kept[1] == kept[2] or 0 < abs(left - right) < abs(kept[1] - kept[2])
        outcome |= kept[0]
        left, right = (left, right) if is_nearer else kept[1:]
    observation.numbers[site] = outcome, left, right
