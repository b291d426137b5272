"""Which unusual kinds of value a domain has, and which of them a value holds."""

import math
from functools import lru_cache

from modernize.formats.binary import Bytes
from modernize.formats.domains import EXTRAS, Arrays, Domain, Either, Objects, Seldom, Strings
from modernize.formats.lengths import Sized, has_maximum, usual_limit
from modernize.formats.unusual import Unusual
from modernize.formats.values import Value
from modernize.formats.widening import KIND_OF_EXTRA

Kinds = frozenset[Unusual]
ORDINARY: Kinds = frozenset()
_LONG: Kinds = frozenset(["long"])
OF_TEXTS_AND_LISTS: Kinds = _LONG.union(KIND_OF_EXTRA.values())
"""No `Seldom` stands for these."""


@lru_cache(maxsize=65536)
def _long_from(domain: Sized) -> float:
    return math.inf if has_maximum(domain) else usual_limit(domain) + 1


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
            return unusual_kinds(items) | _kinds_of_length(domain)
        case Strings():
            return _kinds_of_length(domain).union(KIND_OF_EXTRA[extra] for extra in domain.extras)
        case Bytes():
            return _kinds_of_length(domain)
    return ORDINARY


def _kinds_of_length(domain: Sized) -> Kinds:
    return ORDINARY if has_maximum(domain) else _LONG


def unusual_in(domain: Domain, value: Value) -> Kinds:
    """It is asked of every case, so it passes over the parts that cannot hold any."""
    if not unusual_kinds(domain):
        return ORDINARY
    match domain:
        case Strings() | Bytes():
            kinds = _LONG if len(value) >= _long_from(domain) else ORDINARY
            if isinstance(domain, Bytes) or value.isprintable():
                return kinds
            return kinds.union(KIND_OF_EXTRA[extra] for extra in domain.extras if EXTRAS[extra].search(value))
        case Either():
            option = domain.option_of(value)
            if isinstance(domain, Seldom) and option is not domain.usual:
                return unusual_in(option, value) | {domain.kind}
            return unusual_in(option, value)
        case Objects(fields):
            return ORDINARY.union(*[unusual_in(inner, value[name]) for name, inner in fields.items()])
        case Arrays(items):
            kinds = _LONG if len(value) >= _long_from(domain) else ORDINARY
            return kinds.union(*[unusual_in(items, item) for item in value]) if unusual_kinds(items) else kinds
    return ORDINARY
