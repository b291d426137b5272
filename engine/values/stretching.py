"""Draws a list, a text or binary data out to a length far beyond those of ordinary cases."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import cycle, islice

from modernize.engine.values.binary import random_bytes
from modernize.engine.values.edges import LONGEST_TEXT, longest_of, most_of
from modernize.engine.values.origins import origin
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Part, Path, leaves_of, tidied, with_changes
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Domain, Either, Objects, Scale, Strings
from modernize.formats.lengths import Sized, declared_lengths
from modernize.formats.values import Value

CEILING_OF_ITEMS, CEILING_OF_VALUES, CEILING_OF_CHARACTERS = 20_000, 100_000, 200_000
"""No list is drawn out to more items or more values in all, and no text to more characters.

At these, one case takes the engine about a second, and what is printed of it still fits the default output limit.
"""
_BULKY_VALUES = 400
"""As many as the sampler puts in the lists of one case. Past that, each change to a case takes milliseconds."""
_CHARACTERS_IN_A_VALUE = 20
"""So many cost about as much as one value, from proposing a case to comparing its traces."""
_TYPICAL_ITEMS = 3
"""Of a list inside the items of a long one, which get little room from the sampler."""
_UNITS_OF_TEXT = ("a", "ab ", "1", "é", "a\n", "a,", "<&>")
"""Code counts characters, words, digits, bytes, lines or fields, before or after it escapes them."""

Stretch = Callable[[int], Value]
"""Gives a value of so many items or units, or raises OutsideDomainError."""


@lru_cache(maxsize=65536)
def _values_in(domain: Domain) -> int:
    match domain:
        case Objects(fields):
            return sum(map(_values_in, fields.values())) or 1
        case Either(options):
            return max(map(_values_in, options))
        case Arrays(items, fewest):
            return max(fewest, min(most_of(domain), _TYPICAL_ITEMS), 1) * _values_in(items)
    return 1


def cost_of(domain: Sized, length: int) -> int:
    """In values."""
    if isinstance(domain, Arrays):
        return length * _values_in(domain.items)
    return math.ceil(length / _CHARACTERS_IN_A_VALUE)


@lru_cache(maxsize=65536)
def ordinary_length(domain: Sized) -> int:
    """The greatest that cases have without being drawn out."""
    if isinstance(domain, Arrays):
        return most_of(domain)
    most = declared_lengths(domain)[1]
    return longest_of(domain) if most is None else min(longest_of(domain), most)


@lru_cache(maxsize=65536)
def greatest_length(domain: Sized) -> int:
    """That is ever tried."""
    ceiling = CEILING_OF_CHARACTERS
    if isinstance(domain, Arrays):
        ceiling = min(CEILING_OF_ITEMS, CEILING_OF_VALUES // _values_in(domain.items))
    limits = (ceiling, declared_lengths(domain)[1], domain.room)
    return max(ordinary_length(domain), min(limit for limit in limits if limit is not None))


@lru_cache(maxsize=65536)
def _bulky_from(domain: Sized) -> int:
    if isinstance(domain, Arrays):
        return max(most_of(domain), _BULKY_VALUES // _values_in(domain.items)) + 1
    return max(longest_of(domain), LONGEST_TEXT) + 1


@lru_cache(maxsize=65536)
def _may_be_bulky(domain: Domain) -> bool:
    match domain:
        case Objects(fields):
            return any(map(_may_be_bulky, fields.values()))
        case Either(options):
            return any(map(_may_be_bulky, options))
        case Arrays(items) if _may_be_bulky(items):
            return True
        case Arrays() | Strings() | Bytes():
            most = declared_lengths(domain)[1]
            return most is None or most >= _bulky_from(domain)
    return False


def is_bulky(domain: Domain, value: Value) -> bool:
    """Whether it is so large that cases made from it would slow the search. It is asked of every case."""
    if not _may_be_bulky(domain):
        return False
    match domain:
        case Objects(fields):
            return any(is_bulky(inner, value[name]) for name, inner in fields.items())
        case Either():
            return is_bulky(domain.option_of(value), value)
        case Arrays(items) if len(value) < _bulky_from(domain):
            return _may_be_bulky(items) and any(is_bulky(items, item) for item in value)
    assert isinstance(domain, Sized)
    return len(value) >= _bulky_from(domain)


def stretches_of(part: Part, sampler: Sampler) -> list[Stretch]:
    """The ways to draw it out, the most telling first. Each keeps to the same material at every length."""
    domain, value, random = part.domain, part.value, sampler.random
    if isinstance(domain, Arrays):
        items = value or [sampler.value(domain.items)]
        at = random.randrange(len(items))
        # Different items fill a table or a dictionary, and like ones get past the checks that their model got past.
        return [
            partial(_numbered, domain, items, at, sampler),
            partial(_drawn, domain, sampler),
            partial(_repeated, domain, items, at, sampler),
        ]
    if isinstance(domain, Bytes):
        return [partial(_padded, domain, value, random_bytes(domain, 61, random)), partial(_in_units, domain, b"a\n")]
    assert isinstance(domain, Strings)
    own = [partial(_with_run, domain, value, random.randrange(len(value)))] if value else []
    if domain.pattern:
        return [*own, partial(_with_run, domain, value, 0), partial(_with_run, domain, value, len(value) - 1)]
    units = [unit for unit in _UNITS_OF_TEXT if domain.holds(unit + "a" * domain.shortest + "a")]
    return [partial(_padded, domain, value, "abcdefghijk"), *(partial(_in_units, domain, each) for each in units), *own]


def _held(domain: Domain, value: Value) -> Value:
    if not domain.holds(value):
        raise OutsideDomainError
    return value


def _padded(domain: Strings | Bytes, start: Value, padding: Value, length: int) -> Value:
    return _held(domain, (start + padding * (length // len(padding) + 1))[:length])


def _in_units(domain: Strings | Bytes, unit: Value, count: int) -> Value:
    return _held(domain, (unit * count)[: greatest_length(domain)])


def _with_run(domain: Strings, text: str, at: int, length: int) -> Value:
    """One character many times over, which keeps most patterns matched."""
    return _held(domain, text[:at] + text[at : at + 1] * (length - len(text)) + text[at:])


def _drawn(domain: Arrays, sampler: Sampler, length: int) -> Value:
    items = sampler.array(domain, length)
    if not items or len(items) == length:
        return items
    return _numbered(domain, items, len(items) // 2, sampler, length)


def _with_copies(domain: Arrays, items: list[Value], at: int, copies: list[Value], length: int) -> Value:
    """They follow their model, so that a header stays first and a trailer last."""
    if len(items) >= length:
        return tidied(domain, [items[at], *items[:at], *items[at + 1 :]][:length])
    return tidied(domain, [*items[: at + 1], *copies, *items[at + 1 :]])


def _repeated(domain: Arrays, items: list[Value], at: int, sampler: Sampler, length: int) -> Value:
    if domain.unique_by:
        return _numbered(domain, items, at, sampler, length)
    return _with_copies(domain, items, at, [items[at]] * (length - len(items)), length)


def _numbered(domain: Arrays, items: list[Value], at: int, sampler: Sampler, length: int) -> Value:
    """Copies of one item in which a key, or else the first field that can, counts up."""
    leaves = leaves_of(domain.items, items[at])
    if domain.unique_by:
        leaves = [leaf for leaf in leaves if any(leaf.path[: len(key)] == key for key in domain.unique_by)]
    wanted = max(length - len(items), 0)
    path: Path = ()
    column: list[Value] = []
    for leaf in leaves:
        taken = {repr(each.value) for item in items for each in leaves_of(domain.items, item) if each.path == leaf.path}
        free = [each for each in _counting(leaf.domain, wanted + len(taken), sampler) if repr(each) not in taken]
        if len(free) > len(column):
            path, column = leaf.path, free[:wanted]
        if len(column) == wanted:
            break
    if wanted and not column:
        raise OutsideDomainError
    numbers = column if domain.unique_by else islice(cycle(column), wanted)
    copies = [with_changes(domain.items, items[at], {path: number}) for number in numbers]
    return _with_copies(domain, items, at, copies, length)


def _counting(domain: Domain, count: int, sampler: Sampler) -> list[Value]:
    """Up to so many different values."""
    if isinstance(domain, Scale):
        start = origin(domain) + 1
        if not domain.spans(start + count) and domain.high is not None:
            start = domain.high - count + 1
        return [domain.value(units) for units in range(start, start + count) if domain.spans(units)]
    if isinstance(domain, Strings):
        width = max(len(str(count)), domain.shortest)
        if domain.holds("1".zfill(width)):
            return list(filter(domain.holds, (str(number).zfill(width) for number in range(1, count + 1))))
    drawn = (sampler.value(domain) for _ in range(2 * count))
    return list({repr(value): value for value in drawn}.values())[:count]
