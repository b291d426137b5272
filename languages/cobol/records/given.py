"""Turns a record as the search holds it into the record that a step is given, and that a case stores."""

from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from functools import lru_cache, partial

from modernize.formats.overlays import BLANK, Overlaid, for_port
from modernize.formats.values import Value
from modernize.languages.cobol.codec import decode, encode
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.members import described_members, members, redefinitions
from modernize.languages.cobol.overlaid import OtherRecord
from modernize.languages.cobol.records.family import is_number
from modernize.languages.cobol.syntax.items import Item


class GivenGroup(Overlaid):
    """An input's group with redefinitions, under the one that the case has."""

    def __init__(self, fields: Mapping[str, Value], item: Item, dialect: Dialect) -> None:
        super().__init__(fields)
        self._item, self._dialect = item, dialect

    def _redefinitions(self) -> list[str]:
        return [key for key in redefinitions(self._item) if key in self]

    def _bytes(self, value: Value) -> bytes:
        return encode(self._item, [value] if self._item.occurs else value, self._dialect)

    def under(self, keys: Collection[str]) -> Value:
        value = decode(self._item, self._bytes(self), self._dialect)
        value = value[0] if self._item.occurs else value
        return _as_input(self._item, value.under(keys) if isinstance(value, Overlaid) else value)

    def for_port(self, words: Collection[str]) -> Value:
        """With the fields of the first description. A redefinition is added if the port names it, or else lacks it."""
        own = {key: for_port(inner, words) for key, inner in self.items()}
        if not (chosen := self._redefinitions()):
            return _Widened(own, self)
        first = self.under(())
        if _is_printable(first) and self._bytes(first) == self._bytes(self):
            chosen = [key for key in chosen if key in words]
        if not isinstance(first, dict):
            return _Widened(own, self) if chosen else first
        return _Widened(
            {key: own.get(key, inner) for key, inner in first.items()} | {key: own[key] for key in chosen}, self
        )


class _GivenOtherRecord(GivenGroup):
    """An input's record under another level-01 item than the one that the manifest names."""

    def __init__(self, key: str, record: Item, fields: Value, item: Item, dialect: Dialect) -> None:
        super().__init__({key: fields}, item, dialect)
        self._stored = OtherRecord(key, record, fields, lambda keys: {})

    def _redefinitions(self) -> list[str]:
        return list(self)

    def to_store(self) -> Overlaid:
        return self._stored


class _Widened(Overlaid):
    """A group with the fields of several descriptions, of which one gives its bytes."""

    def __init__(self, fields: Mapping[str, Value], given: GivenGroup) -> None:
        super().__init__(fields)
        self._given = given

    def under(self, keys: Collection[str]) -> Value:
        return self._given.under(keys)

    def to_store(self) -> Overlaid:
        return self._given.to_store()


def _as_input(item: Item, decoded: Value) -> Value:
    """With the types that the inputs have. Bytes that are no number count as 0."""
    if isinstance(decoded, list):
        return [_as_input(item, entry) for entry in decoded]
    if isinstance(decoded, dict):
        parts = described_members(item)
        return {key: _as_input(parts[key], inner) for key, inner in decoded.items()}
    if not is_number(item) or isinstance(decoded, float):
        return str(decoded) if isinstance(decoded, str) else decoded
    number = Decimal(decoded) if isinstance(decoded, Decimal) else Decimal(0)
    return number if item.picture and item.picture.places > 0 else int(number)


def _is_printable(value: Value) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_printable, value.values() if isinstance(value, dict) else value))
    return value.isprintable() if isinstance(value, str) else not isinstance(value, bytes)


def given_record(value: Value, record: Item, others: Mapping[str, Item], dialect: Dialect) -> Value:
    """Without the search's own marks, and without FILLER that is blank."""
    if others and isinstance(value, dict) and (key := next((each for each in value if each in others), None)):
        return _GivenOtherRecord(key, others[key], _giver(others[key], dialect)(value[key]), record, dialect)
    return _giver(record, dialect)(value)


@lru_cache(maxsize=4096)
def _giver(item: Item, dialect: Dialect) -> Callable[[Value], Value]:
    """It runs for each record of each case, so all that can be is worked out once."""
    if not members(item):
        return _number_or_blank if is_number(item) else _as_it_is
    parts = {key: _giver(part, dialect) for key, part in described_members(item).items()}
    make = partial(GivenGroup, item=item, dialect=dialect) if redefinitions(item) else _as_it_is

    def given(value: Value) -> Value:
        if not isinstance(value, dict):
            return list(map(given, value)) if isinstance(value, list) else value
        return make(
            {
                key: parts[key](inner) if key in parts else inner
                for key, inner in value.items()
                if key in parts or (inner and key[0] != "$")
            }
        )

    return given


def _number_or_blank(value: Value) -> Value:
    if type(value) is list:
        return list(map(_number_or_blank, value))
    return BLANK if type(value) is str and not value else value


def _as_it_is(value: Value) -> Value:
    return value
