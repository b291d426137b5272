"""What it means for one value to be simpler than another."""

from decimal import Decimal
from functools import lru_cache
from random import Random

from modernize.engine.values.origins import origin, simplest_float, simplest_text
from modernize.engine.values.patterns import character_rank
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import leaves_of, tidied
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Strings
from modernize.formats.values import Value


@lru_cache(maxsize=65536)
def simplest(domain: Domain) -> Value:
    """Shared between callers, so never to be changed in place."""
    match domain:
        case Scale():
            return domain.value(origin(domain))
        case Floats():
            return simplest_float(domain)
        case Strings():
            return simplest_text(domain)
        case Bytes(shortest):
            return b"a" * shortest
        case Choice(values):
            return values[0]
        case Either(options):
            return simplest(options[0])
        case Objects(fields):
            return tidied(domain, {name: simplest(inner) for name, inner in fields.items()})
    assert isinstance(domain, Arrays)
    if domain.unique_by and domain.fewest > 1:
        return Sampler(Random(0)).array(domain, domain.fewest)
    return [simplest(domain.items)] * domain.fewest if domain.fewest else []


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
            case Bytes():
                characters += len(leaf)
                ranks += map(character_rank, leaf.decode("latin-1"))
            case _:
                characters += len(leaf)
                ranks += map(character_rank, leaf)
    return len(leaves), unusual, characters, ranks
