"""What it means for one value to be simpler than another."""

from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from random import Random

from modernize.engine.values.patterns import character_rank, random_match, shortest_match
from modernize.engine.values.trees import OutsideDomainError, leaves_of, tidied
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Strings
from modernize.formats.values import Value

_FIRST_DAY = date(2000, 1, 1).toordinal()
_ATTEMPTS = 2000


def origin(scale: Scale) -> int:
    """The units of its simplest value."""
    return clamped(scale, _FIRST_DAY if scale.kind == "date" else 0)


def clamped(scale: Scale, units: int) -> int:
    units = units if scale.low is None else max(units, scale.low)
    return units if scale.high is None else min(units, scale.high)


@lru_cache(maxsize=65536)
def simplest(domain: Domain) -> Value:
    """Shared between callers, so never to be changed in place."""
    match domain:
        case Scale():
            return domain.value(origin(domain))
        case Floats(low, high):
            return low if low is not None and low > 0 else high if high is not None and high < 0 else 0.0
        case Strings():
            return _simplest_text(domain)
        case Choice(values):
            return values[0]
        case Either(options):
            return simplest(options[0])
        case Objects(fields):
            return tidied(domain, {name: simplest(inner) for name, inner in fields.items()})
    assert isinstance(domain, Arrays)
    if domain.unique_by and domain.fewest > 1:
        from modernize.engine.values.sampling import Sampler

        return Sampler(Random(0)).array(domain, domain.fewest)
    return [simplest(domain.items)] * domain.fewest if domain.fewest else []


def _simplest_text(domain: Strings) -> str:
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


def complexity(domain: Domain, value: Value) -> tuple[int, int, int, list[float]]:
    """Orders values: fewest parts first, then fewest that are not at their simplest, then the smallest of those."""
    ranks: list[float] = []
    characters = unusual = 0
    leaves = leaves_of(domain, value)
    for _, leaf_domain, declared, leaf in leaves:
        unusual += leaf != simplest(declared) or type(leaf) is not type(simplest(declared))
        match leaf_domain:
            case Scale():
                distance = (leaf_domain.units(leaf) or 0) - origin(leaf_domain)
                ranks.append(2 * abs(distance) + (distance < 0))
            case Floats():
                places = 0 if leaf.is_integer() else -int(Decimal(repr(leaf)).as_tuple().exponent)
                ranks += [places, abs(leaf), leaf < 0]
            case Choice():
                ranks.append(leaf_domain.position(leaf))
            case _:
                characters += len(leaf)
                ranks += map(character_rank, leaf)
    return len(leaves), unusual, characters, ranks
