"""Which unusual kinds of value a domain has, and which of them a value holds."""

from functools import lru_cache

from modernize.formats.domains import Arrays, Domain, Either, Objects, Seldom
from modernize.formats.unusual import Unusual
from modernize.formats.values import Value

Kinds = frozenset[Unusual]
ORDINARY: Kinds = frozenset()


@lru_cache(maxsize=65536)
def unusual_kinds(domain: Domain) -> Kinds:
    match domain:
        case Seldom(options):
            return ORDINARY.union([domain.kind], *map(unusual_kinds, options))
        case Either(options):
            return ORDINARY.union(*map(unusual_kinds, options))
        case Objects(fields):
            return ORDINARY.union(*map(unusual_kinds, fields.values()))
        case Arrays(items):
            return unusual_kinds(items)
    return ORDINARY


def unusual_in(domain: Domain, value: Value) -> Kinds:
    """It is asked of every case, so it passes over the parts that cannot hold any."""
    if not unusual_kinds(domain):
        return ORDINARY
    match domain:
        case Either():
            option = domain.option_of(value)
            if isinstance(domain, Seldom) and option is not domain.usual:
                return unusual_in(option, value) | {domain.kind}
            return unusual_in(option, value)
        case Objects(fields):
            return ORDINARY.union(*[unusual_in(inner, value[name]) for name, inner in fields.items()])
        case Arrays(items):
            return ORDINARY.union(*[unusual_in(items, item) for item in value])
    return ORDINARY
