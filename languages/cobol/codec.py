"""Turns values into the bytes of a record, and back."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache, partial
from typing import NamedTuple

from modernize.formats.overlays import BLANK, Overlaid
from modernize.formats.values import Value
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.fields import Field, TextField, field_of
from modernize.languages.cobol.members import (
    described_members,
    field_name,
    fillers_between,
    members_under,
    redefinitions,
)
from modernize.languages.cobol.overlaid import Decoded, OtherRecord
from modernize.languages.cobol.syntax.items import Item, LayoutError, Occurs

SURPLUS = "$surplus"
"""The key of the bytes past the end of a record. No COBOL name gives it."""


class FieldError(ValueError):
    """A value does not fit its field, or names a field that the record lacks."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason, path)
        self.reason, self.path = reason, path

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"

    def inside(self, step: str) -> "FieldError":
        return FieldError(self.reason, step + self.path)


def encode(item: Item, value: Value, dialect: Dialect, *, trim: bool = False) -> bytes:
    """The item's storage holding the value. What the value leaves out is initialized.

    `trim` drops the unused end of an OCCURS DEPENDING ON, as a WRITE to a file of variable records does.
    """
    if isinstance(value, Overlaid) and isinstance(other := value.to_store(), OtherRecord):
        data = encode(other.record, other.fields, dialect, trim=trim)
        return data if trim else data.ljust(item.extent, dialect.space)
    try:
        return _compile(item, dialect).encode(value, trim)
    except FieldError as error:
        raise error.inside(field_name(item.name)) from None


def initial(item: Item, dialect: Dialect) -> bytes:
    """The item's storage after INITIALIZE, with spaces in FILLER."""
    return _compile(item, dialect).initial


def decode(item: Item, data: bytes, dialect: Dialect, *, fillers: bool = False, chosen: Collection[Item] = ()) -> Value:
    """The value in the data. A field that is not valid, or that the data ends in front of or inside, stays bytes.

    With `fillers`, no byte is passed over: each run of bytes between the fields gets a key such as `filler_1`, the
    unused entries of a table `NAME$unused`, and what follows the record `$surplus`. The `chosen` redefinitions are read
    in the place of what they redefine.
    """
    return _compile(item, dialect).decode(bytes(data), _Reading(fillers, chosen))


class _Reading(NamedTuple):
    """How a record is decoded."""

    fillers: bool = False
    chosen: Collection[Item] = ()


@dataclass
class _Writing:
    """The bytes of a record that is being encoded."""

    buffer: bytearray
    lengths: "dict[_Table, int]"
    """How many entries each table with a counter was given."""
    written: set[int]
    """The offsets of the fields that were given."""


class _CodecNode(ABC):
    """Encodes and decodes one item of a record."""

    size: int
    initial: bytes

    @abstractmethod
    def write(self, value: Value, start: int, writing: _Writing) -> None: ...

    @abstractmethod
    def read(self, data: bytes, start: int, reading: _Reading) -> Value: ...


class _Leaf(_CodecNode):
    """An elementary item."""

    def __init__(self, field: Field, space: bytes) -> None:
        self.field, self.size, self.initial = field, field.size, field.initial()
        self._space = space
        self._is_number = not isinstance(field, TextField)

    def write(self, value: Value, start: int, writing: _Writing) -> None:
        try:
            if self._is_number and (value is None or value is BLANK or (type(value) is str and not value)):
                data = self._space * self.size
            elif not isinstance(value, bytes):
                data = self.field.encode(value)
            elif len(value) <= self.size:
                data = value.ljust(self.size, self._space)
            else:
                raise ValueError(f"it has {len(value)} bytes, and the field has {self.size}")
        except ValueError as error:
            shown = value if isinstance(value, Decimal) else reprlib.repr(value)
            raise FieldError(f"cannot store {shown}: {str(error).rstrip('.')}.") from None
        writing.buffer[start : start + self.size] = data
        writing.written.add(start)

    def read(self, data: bytes, start: int, reading: _Reading) -> Value:
        part = data[start : start + self.size]
        return self.field.decode(part) if len(part) == self.size else part


class _Table(_CodecNode):
    """An item with an OCCURS, and its counter if it has one."""

    def __init__(self, entry: _CodecNode, occurs: Occurs, counter: tuple[int, _Leaf] | None) -> None:
        self.entry, self.occurs, self.counter = entry, occurs, counter
        self.size, self.initial = entry.size * occurs.maximum, entry.initial * occurs.maximum

    def write(self, value: Value, start: int, writing: _Writing) -> None:
        if not isinstance(value, list | tuple) or len(value) > self.occurs.maximum:
            raise FieldError(f"cannot store {reprlib.repr(value)}: give a list of at most {self.occurs.maximum}.")
        for index, entry in enumerate(value):
            try:
                self.entry.write(entry, start + index * self.entry.size, writing)
            except FieldError as error:
                raise error.inside(f"[{index}]") from None
        if self.occurs.depending_on:
            writing.lengths[self] = max(len(value), writing.lengths.get(self, 0))

    def read(self, data: bytes, start: int, reading: _Reading) -> Value:
        used = self.used(data)
        end = start + self.entry.size * (self.occurs.maximum if used is None else used)
        if used is None and self.occurs.depending_on:
            end = min(end, len(data))
        return [self.entry.read(data, offset, reading) for offset in range(start, end, self.entry.size)]

    def used(self, data: bytes) -> int | None:
        """What the counter says, if it is in the record and makes sense."""
        if self.counter is None:
            return None
        offset, leaf = self.counter
        number = leaf.read(data, offset, _Reading())
        return int(number) if isinstance(number, Decimal) and 0 <= number <= self.occurs.maximum else None


class _Arrangement(NamedTuple):
    """A group under some of its descriptions. Each part has its offset in the group."""

    parts: Mapping[str, tuple[int, _CodecNode]]
    with_fillers: Mapping[str, tuple[int, _CodecNode]]
    initial: bytes


class _Group(_CodecNode):
    """An item with other items in it."""

    def __init__(self, item: Item, nodes: Mapping[Item, _CodecNode], dialect: Dialect) -> None:
        """`nodes` has its members and their redefinitions."""
        self.size = item.size
        self._item, self._nodes, self._dialect = item, nodes, dialect
        self._redefinitions = redefinitions(item)
        self._arrangements: dict[tuple[Item, ...], _Arrangement] = {}
        self._first = self._arrangement(())
        self._as_text = _text(self.size, dialect)
        self.initial = self._first.initial

    def _arrangement(self, chosen: tuple[Item, ...]) -> _Arrangement:
        if chosen not in self._arrangements:
            group, named = self._item, members_under(self._item, chosen)
            parts = {key: (item.offset - group.offset, self._nodes[item]) for key, item in named.items()}
            fillers = {
                key: (span.start - group.offset, _text(span.length, self._dialect))
                for key, span in fillers_between(group, named).items()
            }
            blank = bytearray(self._dialect.space * self.size)
            for offset, node in parts.values():
                blank[offset : offset + node.size] = node.initial
            with_fillers = dict(sorted((parts | fillers).items(), key=lambda pair: pair[1][0]))
            self._arrangements[chosen] = _Arrangement(parts, with_fillers, bytes(blank))
        return self._arrangements[chosen]

    def write(self, value: Value, start: int, writing: _Writing) -> None:
        if isinstance(value, str | bytes):
            self._as_text.write(value, start, writing)
            return
        if not isinstance(value, Mapping):
            raise FieldError(f"cannot store {reprlib.repr(value)}: give an object of its fields, or text.")
        parts = self._first.with_fillers
        if self._redefinitions:
            value = value.to_store() if isinstance(value, Overlaid) else value
            arrangement = self._arrangement(tuple(item for key, item in self._redefinitions.items() if key in value))
            writing.buffer[start : start + self.size] = arrangement.initial
            parts = arrangement.with_fillers
        for key, member in value.items():
            if key not in parts:
                if key in self._first.parts:
                    continue  # A redefinition of it is given too.
                nearest = get_close_matches(field_name(str(key)), described_members(self._item), n=1, cutoff=0)
                raise FieldError(f"has no field {key!r}. The nearest is {nearest[0]!r}.")
            offset, node = parts[key]
            try:
                node.write(member, start + offset, writing)
            except FieldError as error:
                raise error.inside(f".{key}") from None

    def read(self, data: bytes, start: int, reading: _Reading) -> Value:
        if not self._redefinitions:
            return self._fields(self._first, data, start, reading)
        chosen = tuple(item for item in self._redefinitions.values() if item in reading.chosen)
        fields = self._fields(self._arrangement(chosen), data, start, reading)
        return Decoded(fields, partial(self.read_under, data, start, reading))

    def read_under(self, data: bytes, start: int, reading: _Reading, keys: Collection[str]) -> dict[str, Value]:
        """Where the keys name both a member and its redefinition, it gives both."""
        named = {key: item for key, item in self._redefinitions.items() if key in keys}
        wanted = self._first.parts.keys() & keys
        chosen = tuple(item for item in named.values() if wanted <= self._arrangement((item,)).parts.keys())
        fields = self._fields(self._arrangement(chosen), data, start, reading)
        for key, item in named.items():
            if key not in fields:
                fields[key] = self._nodes[item].read(data, start + item.offset - self._item.offset, reading)
        return fields

    @staticmethod
    def _fields(arrangement: _Arrangement, data: bytes, start: int, reading: _Reading) -> dict[str, Value]:
        if not reading.fillers:
            return {key: node.read(data, start + offset, reading) for key, (offset, node) in arrangement.parts.items()}
        value = {}
        for key, (offset, node) in arrangement.with_fillers.items():
            value[key] = node.read(data, start + offset, reading)
            if isinstance(node, _Table):
                first_unused = start + offset + len(value[key]) * node.entry.size
                if unused := data[first_unused : start + offset + node.size]:
                    value[f"{key}$unused"] = unused
        return value


def _text(size: int, dialect: Dialect) -> _Leaf:
    return _Leaf(TextField(size, dialect), dialect.space)


class _Codec:
    """Turns values into the bytes of one record, and back."""

    def __init__(self, item: Item, dialect: Dialect) -> None:
        item.check()
        self._item, self._dialect = item, dialect
        self._inside = set(item.walk())
        self._varying: dict[_Table, Item] = {}
        self._root = self._node(item)
        self._sliding = [table for table in self._varying if dialect.odo_slide and self._is_followed(table)]
        for table in self._sliding:
            self._check_slide(table)
        self.initial = self.encode({}, trim=False) if self._sliding else self._root.initial

    def _node(self, item: Item) -> _CodecNode:
        nodes = {member: self._node(member) for member in described_members(item).values()}
        if any(not 0 <= member.offset - item.offset <= item.size - node.size for member, node in nodes.items()):
            raise self._refusal(item, f"SYNCHRONIZED makes cobc put a field of {item.name} outside it. Add FILLER.")
        entry = _Group(item, nodes, self._dialect) if nodes else self._leaf(item)
        if not item.occurs:
            return entry
        counter = item.occurs.counter
        place = (counter.offset - self._item.offset, self._leaf(counter)) if counter in self._inside else None
        table = _Table(entry, item.occurs, place)
        if item.occurs.depending_on:
            self._varying[table] = item
        return table

    def _leaf(self, item: Item) -> _Leaf:
        return _Leaf(field_of(item, self._dialect), self._dialect.space)

    def _start(self, table: _Table) -> int:
        return self._varying[table].offset - self._item.offset

    def _is_followed(self, table: _Table) -> bool:
        return self._start(table) + table.size < self._root.size

    def _check_slide(self, table: _Table) -> None:
        item = self._varying[table]
        is_nested = any(group.occurs for group in item.ancestors() if group in self._inside)
        if is_nested or table.counter is None or table.counter[0] > self._start(table):
            raise self._refusal(item, f"with -fodoslide, {item.name} must follow its counter and be in no other table.")

    def _refusal(self, item: Item, reason: str) -> LayoutError:
        return LayoutError(f"{item.file}:{item.line}: {self._item.name} cannot be laid out: {reason}")

    def encode(self, value: Value, trim: bool) -> bytes:
        writing = _Writing(bytearray(self._root.initial), {}, set())
        self._root.write(value, 0, writing)
        if not self._varying:
            return bytes(writing.buffer)
        self._set_counters(writing)
        data = bytes(writing.buffer)
        is_raw = isinstance(value, str | bytes)
        for table in reversed(self._varying):
            if (table in self._sliding and not is_raw) or (trim and not self._is_followed(table)):
                used = table.used(data) if table.counter else writing.lengths.get(table)
                if used is not None:
                    start = self._start(table)
                    del writing.buffer[start + used * table.entry.size : start + table.size]
        return bytes(writing.buffer if trim else writing.buffer.ljust(self._root.size, self._dialect.space))

    def _set_counters(self, writing: _Writing) -> None:
        """A counter that was left out follows its table. One that was given stays, so that a case can be at odds."""
        for table, length in writing.lengths.items():
            if table.counter and table.counter[0] not in writing.written:
                offset, leaf = table.counter
                leaf.write(length, offset, writing)

    def decode(self, data: bytes, reading: _Reading) -> Value:
        spread = data
        for table in self._sliding:
            used = table.used(spread)
            end = self._start(table) + (used or 0) * table.entry.size
            if used is not None and end <= len(spread):
                spread = spread[:end] + table.initial[used * table.entry.size :] + spread[end:]
        value = self._root.read(spread, 0, reading)
        surplus = spread[self._root.size :]
        if not (reading.fillers and surplus):
            return value
        if isinstance(overlaid := value, Decoded):
            return Decoded({**value, SURPLUS: surplus}, lambda keys: {**overlaid.under(keys), SURPLUS: surplus})
        return {**value, SURPLUS: surplus} if isinstance(value, dict) else data


@lru_cache(maxsize=1024)
def _compile(item: Item, dialect: Dialect) -> _Codec:
    return _Codec(item, dialect)
