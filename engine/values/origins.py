"""The simplest number, day or text of a domain."""

from datetime import date
from functools import lru_cache
from itertools import islice
from random import Random

from modernize.engine.values.patterns import random_match, shortest_match
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.domains import Floats, Scale, Strings

_FIRST_DAY = date(2000, 1, 1).toordinal()
_ATTEMPTS = 2000
"""At a text that fits both a pattern and a length. With fewer, a narrow pair of them would be refused."""


def origin(scale: Scale) -> int:
    """The units of its simplest value."""
    return clamped(scale, _FIRST_DAY if scale.kind == "date" else 0)


def clamped(scale: Scale, units: int) -> int:
    units = units if scale.low is None else max(units, scale.low)
    return units if scale.high is None else min(units, scale.high)


def simplest_float(domain: Floats) -> float:
    if domain.low is not None and domain.low > 0:
        return domain.low
    return domain.high if domain.high is not None and domain.high < 0 else 0.0


@lru_cache(maxsize=65536)
def simplest_text(domain: Strings) -> str:
    if not domain.pattern:
        return "a" * domain.shortest
    if domain.holds(text := shortest_match(domain.pattern)):
        return text
    random = Random(0)
    attempts = (
        random_match(domain.pattern, random, random.choice((1, 1, attempt / 50))) for attempt in range(_ATTEMPTS)
    )
    if found := list(islice(filter(domain.holds, attempts), 20)):
        return min(found, key=len)
    raise OutsideDomainError(f"no text was found that is {domain.describe()}")
