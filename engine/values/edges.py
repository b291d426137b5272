"""The boundaries of the declared inputs."""

import math
import sys
from datetime import date
from functools import lru_cache
from random import Random

from modernize.engine.values.binary import NOTABLE_BYTES
from modernize.engine.values.origins import origin, simplest_text
from modernize.engine.values.patterns import random_match
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Floats, Scale, Strings
from modernize.formats.lengths import USUAL_CHARACTERS, USUAL_ITEMS
from modernize.formats.values import Value

LONGEST_TEXT = 1000
MOST_ITEMS = 200
"""No ordinary case has anything larger, unless a `minLength` or a `minItems` asks for it. See stretching.py."""

_MACHINE_LIMITS = [sign * 2**bits + step for bits in (31, 32, 53, 63) for sign in (1, -1) for step in (-1, 0)]
_DAYS = [
    date(*day).toordinal() for day in ((1999, 12, 31), (2000, 2, 29), (2024, 2, 29), (2024, 12, 31), (1969, 12, 31))
]
_FLOATS = (
    0.0,
    1.0,
    -1.0,
    0.5,
    0.1,
    2.5,
    1e-7,
    1e16,
    2.675,
    sys.float_info.min,
    sys.float_info.max,
    -sys.float_info.max,
)
_TEXTS = ("", "a", " ", "0", "A", " a", "a ", "é", "-1", "'", '"', ",", "<b>&", "\\", "%", "😀", "0x1", "1e1", "00")


def longest_of(domain: Strings | Bytes) -> int:
    if domain.longest is None:
        return domain.shortest + USUAL_CHARACTERS
    return max(domain.shortest, min(LONGEST_TEXT, domain.longest))


def most_of(domain: Arrays) -> int:
    if domain.most is None:
        return domain.fewest + USUAL_ITEMS
    return max(domain.fewest, min(MOST_ITEMS, domain.most))


@lru_cache(maxsize=65536)
def edges_of(domain: Domain) -> list[Value]:
    """For a domain of single values. Containers have none of their own."""
    found: list[Value] = []
    match domain:
        case Scale(kind, low, high, places):
            one, zero = 10 ** max(places, 0), origin(domain)
            units = [
                zero,
                *(end + step for end, step in ((high, 0), (low, 0), (high, -1), (low, 1)) if end is not None),
            ]
            units += _DAYS if kind == "date" else [1, -1, 5 if places > 0 else 2, one, -one, one // 2, *_MACHINE_LIMITS]
            found = [domain.value(each) for each in units if domain.spans(each)]
        case Floats(low, high):
            ends = [(end, toward) for end, toward in ((low, math.inf), (high, -math.inf)) if end is not None]
            found = [*(end for end, _ in ends), *(math.nextafter(*each) for each in ends), *_FLOATS]
        case Strings(shortest, _, pattern):
            longest = longest_of(domain)
            found = [
                simplest_text(domain),
                *(each * length for each in "aZ9é" for length in (longest, shortest)),
                *_TEXTS,
            ]
            if pattern:
                found += [random_match(pattern, Random(seed), stretch) for seed in range(3) for stretch in (0, 1.001)]
        case Bytes(shortest):
            longest = longest_of(domain)
            found = [b"a" * shortest, *(each * longest for each in (b"a", b"\0", b"\xff"))]
            found += [each.ljust(shortest, b"a") for each in NOTABLE_BYTES]
        case Choice(values):
            found = list(values)
    return list({repr(value): value for value in found if domain.holds(value)}.values())
