"""The sets of values that inputs are drawn from."""

import math
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Literal, TypeAlias

from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.patterns import matcher
from modernize.formats.raw_bytes import RAW_BYTE, stored_bytes, with_raw_bytes
from modernize.formats.unusual import Unusual
from modernize.formats.values import EXACT, Spelled, Value, encoded, to_stored

_CONTROL_OR_SURROGATE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_SENDABLE = re.compile("[\ud800-\udfff]")
_PRINTABLE_ASCII = re.compile(r"(?:[ -~]*[!-~])?")
_MOST_DIGITS = 1000
"""Text such as `1e999999999` counts as no number, since making an integer of it would take all memory."""
_TYPE_OF = {"integer": int, "decimal": Decimal, "date": Spelled}

Extra: TypeAlias = Literal["tabs", "line-breaks", "not-utf8"]
"""What a text holds only where its bindings can carry it."""
EXTRAS: dict[Extra, re.Pattern[str]] = {
    "tabs": re.compile("\t"),
    "line-breaks": re.compile("[\r\n]"),
    "not-utf8": RAW_BYTE,
}


class Domain:
    """A set of values. It is no `ABC`, whose `isinstance` is several times slower, and the search asks all the time."""

    @abstractmethod
    def holds(self, value: Value) -> bool: ...

    @abstractmethod
    def describe(self) -> str: ...

    def convert(self, stored: Value, place: Place) -> Value:
        """A stored value as this domain's kind of value, as far as it can be."""
        return stored

    def read(self, stored: Value, place: Place) -> Value:
        """The value that a case's JSON, or a manifest, gives."""
        value = self.convert(stored, place)
        if not self.holds(value):
            shown = f"{to_stored(stored)!r:.80}"
            raise place.error(f"{shown} is not {self.describe()}. Correct it, or widen the input in the manifest.")
        return value


def exact_number(value: Value) -> Decimal | None:
    """The finite number that a value is or spells."""
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal | str):
        return None
    try:
        number = Decimal(repr(value) if isinstance(value, float) else value)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _MOST_DIGITS else None


@dataclass(frozen=True, eq=False)
class Scale(Domain):
    """Integers, decimals or dates. Each value is a whole count of units: ones, the last place, or days."""

    kind: Literal["integer", "decimal", "date"]
    low: int | None
    high: int | None
    places: int = 0

    def value(self, units: int) -> Value:
        if self.kind == "decimal":
            return Decimal(units).scaleb(-self.places, EXACT)
        if self.kind == "date":
            return Spelled.of("date", date.fromordinal(units).isoformat())
        return units * 10**-self.places

    def units(self, value: Value) -> int | None:
        """None for a value that is not on the scale. The bounds are not checked."""
        if self.kind == "date":
            try:
                return date.fromisoformat(value).toordinal()
            except (TypeError, ValueError):
                return None
        if type(value) is int and not self.places:
            return value
        if (number := exact_number(value)) is None:
            return None
        scaled = number.scaleb(self.places, EXACT)
        return int(scaled) if scaled == scaled.to_integral_value() else None

    def spans(self, units: int) -> bool:
        return (self.low is None or self.low <= units) and (self.high is None or units <= self.high)

    def holds(self, value: Value) -> bool:
        if type(value) is not _TYPE_OF[self.kind]:
            return False
        return (units := self.units(value)) is not None and self.spans(units)

    def convert(self, stored: Value, place: Place) -> Value:
        units = self.units(stored.isoformat() if isinstance(stored, date) else stored)
        return None if units is None else self.value(units)

    def describe(self) -> str:
        name = {"integer": "an integer", "decimal": f"a decimal of {self.places} places", "date": "a YYYY-MM-DD date"}
        bounds = [None if units is None else to_stored(self.value(units)) for units in (self.low, self.high)]
        return name[self.kind] + _between(*bounds)


@dataclass(frozen=True, eq=False)
class Floats(Domain):
    """Finite binary floats within bounds."""

    low: float | None
    high: float | None

    def holds(self, value: Value) -> bool:
        if type(value) is not float or not math.isfinite(value):
            return False
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)

    def convert(self, stored: Value, place: Place) -> Value:
        return None if (number := exact_number(stored)) is None else float(number)

    def describe(self) -> str:
        return "a finite number" + _between(self.low, self.high)


@dataclass(frozen=True, eq=False)
class Strings(Domain):
    """Texts within bounds on their length, which match the pattern if there is one."""

    shortest: int
    longest: int | None
    pattern: re.Pattern[str] | None = None
    is_field: bool = False
    """A COBOL text field: printable ASCII without trailing spaces."""
    extras: frozenset[Extra] = frozenset()
    room: int | None = None
    """The length past which its bindings cannot be relied on to carry it. The search makes none longer on purpose."""

    def holds(self, value: Value) -> bool:
        if type(value) is not str or len(value) < self.shortest:
            return False
        if self.longest is not None and len(value) > self.longest:
            return False
        if self.pattern:
            padded = self.is_field and value.endswith(" ")
            return not padded and not _NOT_SENDABLE.search(value) and bool(matcher(self.pattern)(value))
        return self._is_plain(value) or (bool(self.extras) and self._is_plain_but_for_extras(value))

    def _is_plain(self, text: str) -> bool:
        return bool(_PRINTABLE_ASCII.fullmatch(text)) if self.is_field else not _CONTROL_OR_SURROGATE.search(text)

    def _is_plain_but_for_extras(self, text: str) -> bool:
        if "not-utf8" in self.extras and RAW_BYTE.search(text):
            data = encoded(text)
            if with_raw_bytes(data) != text:
                return False  # Some of its bytes together are a character, and a stored case would give that back.
            if self.is_field:
                # A field holds bytes, whatever characters some of them spell.
                text = with_raw_bytes(re.sub(rb"[\x80-\xff]", b"a", data))
                if self.longest is not None and len(text) > self.longest:
                    return False
        for extra in self.extras:
            text = EXTRAS[extra].sub("a", text)
        return self._is_plain(text)

    def convert(self, stored: Value, place: Place) -> Value:
        if not isinstance(stored, str) and (data := stored_bytes(stored)) is not None:
            stored = with_raw_bytes(data)
        return stored.rstrip(" ") if self.is_field and isinstance(stored, str) else stored

    def describe(self) -> str:
        kind = "printable ASCII text" if self.is_field else "text without control characters"
        if self.pattern:
            kind = f"text that matches {self.pattern.pattern}"
        elif allowed := [extra.replace("-", " ") for extra in ("tabs", "line-breaks") if extra in self.extras]:
            kind += f" other than {' and '.join(allowed)}"
        return with_length(kind, self.shortest, self.longest)


@dataclass(frozen=True, eq=False)
class Choice(Domain):
    """One of a fixed list of values."""

    values: Sequence[Value]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {repr(value): position for position, value in reversed(list(enumerate(self.values)))}

    def position(self, value: Value) -> int:
        return self._positions[repr(value)]

    def holds(self, value: Value) -> bool:
        return repr(value) in self._positions

    def convert(self, stored: Value, place: Place) -> Value:
        if self.holds(stored):
            return self.values[self.position(stored)]
        number = exact_number(stored)
        for value in self.values:
            same_number = number is not None and not isinstance(value, str) and exact_number(value) == number
            if same_number or (isinstance(value, list | dict | Spelled) and to_stored(value) == to_stored(stored)):
                return value
        return stored

    def describe(self) -> str:
        return f"one of {to_stored(list(self.values))!r:.200}"


@dataclass(frozen=True, eq=False)
class Either(Domain):
    """The union of several domains."""

    options: Sequence[Domain]

    def option_of(self, value: Value) -> Domain:
        """The last if none holds the value, as in a saved case that has what `never` rules out."""
        for option in self.options[:-1]:
            if option.holds(value):
                return option
        return self.options[-1]

    def holds(self, value: Value) -> bool:
        return any(option.holds(value) for option in self.options)

    def convert(self, stored: Value, place: Place) -> Value:
        if self.holds(stored):
            return stored
        real_options = [option for option in self.options if option is not NULL]
        if len(real_options) == 1:
            return real_options[0].read(stored, place)
        for option in real_options:
            try:
                return option.read(stored, place)
            except BundleError:
                continue
        return stored

    def describe(self) -> str:
        return " or ".join(option.describe() for option in self.options)


@dataclass(frozen=True, eq=False)
class Seldom(Either):
    """Two options: the usual values, and others that production may never have.

    Whatever draws a new value keeps to the usual ones. The others come from a strategy that asks for them, and are
    then changed and shrunk like any value.
    """

    kind: Unusual

    @property
    def usual(self) -> Domain:
        return self.options[0]

    @property
    def others(self) -> Domain:
        return self.options[1]


FieldPath = tuple[str, ...]


def _order(value: Value) -> Value:
    """A sort key under which values of any types can be compared."""
    if isinstance(value, dict | list):
        return 3, tuple(map(_order, value.values() if isinstance(value, dict) else value))
    if value is None:
        return 0, 0
    if isinstance(value, str | bytes):
        return 2, encoded(value)  # The order of characters, in which a raw byte also has its place.
    return 1, value


def value_at(value: Value, path: Sequence[str | int]) -> Value:
    for key in path:
        value = value[key]
    return value


def _key(item: Value, fields: Sequence[FieldPath]) -> Value:
    return tuple(_order(value_at(item, path)) for path in fields)


@dataclass(frozen=True, eq=False)
class Arrays(Domain):
    """Lists of values from one domain, which may have to be unique or sorted by some fields."""

    items: Domain
    fewest: int
    most: int | None
    unique_by: Sequence[FieldPath] = ()
    sort_by: Sequence[FieldPath] = ()
    room: int | None = field(default=None, kw_only=True)
    """As for `Strings`."""

    def tidy(self, items: list[Value]) -> list[Value]:
        """The items without repeated keys, in their order. Too few may be left."""
        if self.unique_by:
            first_with_key: dict[Value, Value] = {}
            for item in items:
                first_with_key.setdefault(_key(item, self.unique_by), item)
            items = list(first_with_key.values())
        return sorted(items, key=lambda item: _key(item, self.sort_by)) if self.sort_by else items

    def allows(self, length: int) -> bool:
        return self.fewest <= length and (self.most is None or length <= self.most)

    def holds(self, value: Value) -> bool:
        if not isinstance(value, list) or not self.allows(len(value)):
            return False
        return all(map(self.items.holds, value)) and self.tidy(value) == value

    def convert(self, stored: Value, place: Place) -> Value:
        if not isinstance(stored, list):
            return stored
        return [self.items.read(item, place / index) for index, item in enumerate(stored)]

    def describe(self) -> str:
        length = _between(self.fewest or None, self.most)
        text = f"an array with a length{length}" if length else "an array"
        for rule, fields in (("unique", self.unique_by), ("sorted", self.sort_by)):
            if fields:
                text += f", {rule} by {', '.join(map('.'.join, fields))}"
        return text


@dataclass(frozen=True, eq=False)
class Objects(Domain):
    """Records with a fixed set of fields, each from its own domain."""

    fields: dict[str, Domain]
    counters: dict[FieldPath, FieldPath] = field(default_factory=dict)
    """For OCCURS DEPENDING ON: the path of each counter, and of the array whose length it holds."""
    implied: dict[str, Value] = field(default_factory=dict)
    """The fields that a stored case may leave out, each with the value that it then has."""

    def tidy(self, value: dict[str, Value]) -> dict[str, Value]:
        for counter, array in self.counters.items():
            value = with_leaf(value, counter, len(value_at(value, array)))
        return value

    def holds(self, value: Value) -> bool:
        if not isinstance(value, dict) or value.keys() != self.fields.keys():
            return False
        return all(domain.holds(value[name]) for name, domain in self.fields.items()) and self.tidy(value) == value

    def convert(self, stored: Value, place: Place) -> Value:
        if not isinstance(stored, dict):
            return stored
        stored = self.implied | stored
        for name in stored:
            if name not in self.fields:
                raise (place / name).error(f"the manifest has no such input. {suggest(name, self.fields)}")
        for name, domain in self.fields.items():
            if name not in stored:
                raise (place / name).error(f"this input is missing. Give {domain.describe()}.")
        return {name: domain.read(stored[name], place / name) for name, domain in self.fields.items()}

    def describe(self) -> str:
        counts = "".join(f", where {c[-1]} is the length of {a[-1]}" for c, a in self.counters.items())
        names = [name for name in self.fields if name not in self.implied]
        return f"an object of {', '.join(names) or 'no fields'}{counts}"


def with_leaf(value: dict[str, Value], path: FieldPath, leaf: Value) -> dict[str, Value]:
    return {**value, path[0]: with_leaf(value[path[0]], path[1:], leaf) if path[1:] else leaf}


def with_length(kind: str, shortest: int, longest: int | None) -> str:
    length = _between(shortest or None, longest)
    return f"{kind}, with a length{length}" if length else kind


def _between(low: object, high: object) -> str:
    if low is None:
        return "" if high is None else f" of at most {high}"
    return f" of at least {low}" if high is None else f" from {low} to {high}"


NULL = Choice([None])
