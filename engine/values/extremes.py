"""The boundaries of whole cases, and of fields that can be of several kinds."""

import contextlib
from collections.abc import Iterator

from modernize.engine.values.edges import MOST_ITEMS, edges_of, most_of
from modernize.engine.values.simplest import simplest
from modernize.engine.values.trees import OutsideDomainError, tidied
from modernize.formats.batches import OneLayout
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.values import Value


def edges_of_options(domain: Domain) -> list[Value]:
    """The edges of a field, and where it has options, the simplest value and the edges of each."""
    if isinstance(domain, Seldom):
        return edges_of_options(domain.usual)
    if not isinstance(domain, Either):
        return edges_of(domain)
    found = [edge for option in domain.options for edge in (simplest(option), *edges_of_options(option))]
    return list({repr(value): value for value in found}.values())


def extremes(domain: Domain) -> Iterator[Value]:
    """The simplest value, then those with every part at its top, and at its bottom."""
    yield simplest(domain)
    for is_top in (True, False):
        with contextlib.suppress(OutsideDomainError):
            yield _extreme(domain, is_top, 0, MOST_ITEMS)


def _extreme(domain: Domain, is_top: bool, inward: int, room: int) -> Value:
    """`inward` steps back from the end, so that the items of an array have keys of their own."""
    match domain:
        case Scale(_, low, high) if (end := high if is_top else low) is not None:
            units = end - inward if is_top else end + inward
            return domain.value(units if domain.spans(units) else end)
        case Floats(low, high) if (limit := high if is_top else low) is not None:
            return limit
        case Strings() | Bytes() if is_top:
            return max(edges_of(domain), key=len)
        case Choice(values):
            return values[(-1 - inward if is_top else inward) % len(values)]
        case Seldom():
            return _extreme(domain.usual, is_top, inward, room)
        case OneLayout(options):
            return _extreme(options[0], is_top, inward, room)
        case Either(options):
            return _extreme(options[-1], is_top, inward, room)
        case Objects(fields):
            return tidied(domain, {name: _extreme(inner, is_top, inward, room) for name, inner in fields.items()})
        case Arrays(items, fewest):
            count = max(fewest, min(most_of(domain), room if is_top else 1))
            steps = range(count) if domain.unique_by else [0] * count
            return tidied(domain, [_extreme(items, is_top, step, room // count or 1) for step in steps])
    return simplest(domain)
