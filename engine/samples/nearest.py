"""The value of a domain that comes nearest to what was read from a sample."""

from typing import NamedTuple

from modernize.engine.values.edges import most_of
from modernize.engine.values.origins import clamped
from modernize.engine.values.simplest import simplest
from modernize.formats.batches import Batch
from modernize.formats.domains import Arrays, Choice, Domain, Either, Objects, Scale, Strings, exact_number
from modernize.formats.errors import BundleError, Place
from modernize.formats.values import Value, plain_text

UNREAD: Value = object()
"""Stands for a part that the sample says nothing of."""
_NOWHERE = Place("")


class Nearest(NamedTuple):
    """A value of the domain, and how many of its parts are not what was read."""

    value: Value
    misfits: int = 0


def nearest(domain: Domain, read: Value, window: int | None = None) -> Nearest:
    """`read` is a text, or a list or a dict of what was read.

    With a `window`, each list that is longer than generated ones is cut into such lengths, and gives that one of them.
    """
    if read is UNREAD:
        return Nearest(simplest(domain))
    match domain:
        case Either(options):
            return _of_options(list(options), read, window)
        case Arrays():
            return _list(domain, read, window)
        case Objects():
            return _record(domain, read, window)
    return _single(domain, read)


def _of_options(options: list[Domain], read: Value, window: int | None) -> Nearest:
    found = []
    # A text that is taken as it stands keeps its spelling.
    for option in sorted(options, key=lambda each: isinstance(read, list | dict) or not each.holds(read)):
        found.append(nearest(option, read, window))
        if not found[-1].misfits:
            break
    return min(found, key=lambda each: (each.misfits, each.value is None))


def _list(domain: Arrays, read: Value, window: int | None) -> Nearest:
    if isinstance(read, str):
        read = read.splitlines()
    if not isinstance(read, list):
        return Nearest(simplest(domain), int(read is not None))
    kept = read[: domain.most]
    if window is not None and len(read) > (length := most_of(domain)) > 0:
        start = min(window * length % len(read), len(read) - length)
        read = kept = read[start : start + length]
    parts = [nearest(domain.items, item, window) for item in kept]
    items = [each.value for each in parts]
    if isinstance(domain, Batch):
        items = domain.convert(items, _NOWHERE)  # A sample's order and totals stay as they are, right or wrong.
    tidy = domain.tidy([*items, *[simplest(domain.items)] * (domain.fewest - len(items))])
    misfits = sum(each.misfits for each in parts) + (len(tidy) != len(read) or tidy != items)
    return Nearest(tidy if domain.allows(len(tidy)) else simplest(domain), misfits)


def _folded(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def _record(domain: Objects, read: Value, window: int | None) -> Nearest:
    misfits = 0
    if isinstance(read, list):
        misfits, read = abs(len(read) - len(domain.fields)), dict(zip(domain.fields, read, strict=False))
    if not isinstance(read, dict):
        return Nearest(simplest(domain), len(domain.fields))
    read = domain.implied | read
    folded = {_folded(key): part for key, part in read.items()}
    given = {name: read.get(name, folded.get(_folded(name), UNREAD)) for name in domain.fields}
    parts = {name: nearest(domain.fields[name], part, window) for name, part in given.items()}
    unread = sum(part is UNREAD for part in given.values())
    misfits += sum(each.misfits for each in parts.values()) + len(read) - (len(given) - unread)
    value = domain.tidy({name: each.value for name, each in parts.items()})
    return Nearest(value, misfits + unread) if domain.holds(value) else Nearest(simplest(domain), misfits + len(given))


def _single(domain: Domain, read: Value) -> Nearest:
    if domain.holds(read):
        return Nearest(read)
    if isinstance(domain, Choice):
        for value in domain.values:
            if isinstance(read, str) and plain_text(value) == read.strip():
                return Nearest(value)
    try:
        return Nearest(domain.read(read, _NOWHERE))
    except BundleError:
        pass
    if isinstance(domain, Scale) and domain.kind != "date" and (number := exact_number(read)) is not None:
        return Nearest(domain.value(clamped(domain, int(number.scaleb(domain.places)))), 1)
    if isinstance(domain, Strings) and isinstance(read, str):
        for text in (read.strip(), read[: domain.longest].strip()):
            if domain.holds(text):
                return Nearest(text, 1)
    return Nearest(simplest(domain), int(read is not None))
