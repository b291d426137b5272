"""The quantities in a case that can be raised and lowered: numbers, days, digits inside text, and lengths."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from modernize.engine.values.edges import longest_of, most_of
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Part, Path, general, parts_of, tidied, with_changes
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Domain, Floats, Scale, Strings
from modernize.formats.values import Value

_DIGITS = re.compile(r"[0-9]{1,12}")
_FLOAT_UNITS = 1000
"""A float moves in thousandths, which is as fine as the thresholds of business code get."""
_FIRST_BYTES = 12
"""Of binary data, those that count as numbers. A header, with its types and sizes, comes first."""
_FAR = 10**30
"""Stands for the end of a range that has none."""


@dataclass(frozen=True)
class Quantity:
    """One number in a case, counted in whole units, with the means to change it."""

    name: tuple[str, ...]
    """The same in every case, and for every item of an array."""
    position: int
    low: int
    high: int
    moved: Callable[[int], Value]
    """The whole case with the quantity at another position. It may raise OutsideDomainError."""
    places: int = 0
    change: Callable[[int], dict[Path, Value]] | None = None
    """For a plain number, which can be moved together with others."""


def quantities_of(domain: Domain, value: Value, sampler: Sampler) -> list[Quantity]:
    return [
        quantity
        for part in parts_of(domain, value)
        for quantity in _quantities(domain, value, part, sampler)
        if quantity.low < quantity.high
    ]


def _quantities(whole: Domain, case: Value, part: Part, sampler: Sampler) -> Iterator[Quantity]:
    domain, value, name = part.domain, part.value, general(part.path)

    def setting(make: Callable[[int], Value]) -> Callable[[int], Value]:
        def moved(position: int) -> Value:
            new = make(position)
            if not isinstance(domain, Arrays | Scale) and not domain.holds(new):
                raise OutsideDomainError
            return with_changes(whole, case, {part.path: new})

        return moved

    if isinstance(domain, Scale):
        low, high = -_FAR if domain.low is None else domain.low, _FAR if domain.high is None else domain.high
        change = partial(_change_of, part.path, domain)
        yield Quantity(name, domain.units(value) or 0, low, high, setting(domain.value), domain.places, change)
    elif isinstance(domain, Floats) and abs(value) < _FAR:
        ends = [-_FAR if domain.low is None else domain.low, _FAR if domain.high is None else domain.high]
        low, high = (int(max(-_FAR, min(_FAR, end)) * _FLOAT_UNITS) for end in ends)
        yield Quantity(name, round(value * _FLOAT_UNITS), low, high, setting(lambda units: units / _FLOAT_UNITS), 3)
    elif isinstance(domain, Strings):
        for number, digits in enumerate(islice(_DIGITS.finditer(value), 4)):
            high = 10 ** (len(digits[0]) + 3) - 1
            yield Quantity(
                (*name, f"digits {number}"), int(digits[0]), 0, high, setting(partial(_with_digits, domain, digits))
            )
        if not domain.pattern:
            lengthened = setting(lambda length: (value + "a" * length)[:length])
            yield Quantity(
                (*name, "length"), len(value), domain.shortest, max(longest_of(domain), len(value)), lengthened
            )
    elif isinstance(domain, Bytes):
        lengthened = setting(lambda length: value.ljust(length, b"a")[:length])
        yield Quantity((*name, "length"), len(value), domain.shortest, max(longest_of(domain), len(value)), lengthened)
        for index, byte in enumerate(value[:_FIRST_BYTES]):
            yield Quantity((*name, f"byte {index}"), byte, 0, 255, setting(partial(_with_byte, value, index)))
    elif isinstance(domain, Arrays):
        resized = setting(lambda length: tidied(domain, _resized(domain, value, length, sampler)))
        yield Quantity((*name, "length"), len(value), domain.fewest, max(most_of(domain), len(value)), resized)


def _change_of(path: Path, scale: Scale, units: int) -> dict[Path, Value]:
    return {path: scale.value(units)}


def _with_byte(data: bytes, index: int, byte: int) -> bytes:
    return data[:index] + bytes([byte]) + data[index + 1 :]


def _with_digits(domain: Strings, digits: re.Match[str], number: int) -> str:
    """As wide as before where the pattern wants that. Where the number is too wide, the widest that fits."""
    before, after = digits.string[: digits.start()], digits.string[digits.end() :]
    spellings = (
        str(number),
        str(number).zfill(len(digits[0])),
        *("9" * width for width in range(len(str(number)) - 1, 0, -1)),
    )
    return next(
        (text for spelling in spellings if domain.holds(text := before + spelling + after)),
        before + str(number) + after,
    )


def _resized(domain: Arrays, items: list[Value], length: int, sampler: Sampler) -> list[Value]:
    # More of the same is what moves a count that looks only at items of one kind.
    repeats = items and not domain.unique_by
    extra = (
        sampler.random.choice(items) if repeats else sampler.value(domain.items) for _ in range(length - len(items))
    )
    return [*items[:length], *extra]
