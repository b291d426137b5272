"""One file's records, by its layout and by what its SELECT and FD say."""

import codecs
from collections.abc import Sequence
from functools import cached_property, partial, reduce
from operator import getitem
from typing import TYPE_CHECKING, Self

from modernize.formats.overlays import Overlaid
from modernize.formats.values import RawRecords, Records, Value
from modernize.languages.cobol.codec import decode, encode
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.members import described_members, field_name, members, paths
from modernize.languages.cobol.record_files import records_as_kept, split_fixed, split_lines, split_variable
from modernize.languages.cobol.signs import with_own_signs
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item

if TYPE_CHECKING:
    from modernize.languages.cobol.records.telling import LayoutTeller


def _shape(item: Item) -> Value:
    entry = {key: _shape(member) for key, member in members(item).items()} or None
    return [entry] * item.occurs.maximum if item.occurs else entry


def _described_like(held: Value, given: Value) -> Value:
    """Under the descriptions that the given value has. Where that has no number, it says what stands in."""
    if isinstance(held, Overlaid):
        held = held.under(given if isinstance(given, dict) else ())
    if isinstance(held, dict) and isinstance(given, dict):
        return {key: _described_like(inner, given[key]) if key in given else inner for key, inner in held.items()}
    if isinstance(held, list) and isinstance(given, list):
        return [*map(_described_like, held, given), *held[len(given) :]]
    return given if isinstance(held, bytes) and not isinstance(given, str) else held


class RecordLayout:
    """How the records of one file are turned into values, and back."""

    def __init__(
        self,
        item: Item,
        select: CobolFile | None,
        dialect: Dialect,
        *,
        with_fillers: bool,
        layouts: Layouts | None = None,
    ) -> None:
        """Without `layouts`, every record is decoded by the one item."""
        self.item = item
        self.dialect = dialect
        self._select, self._layouts = select, layouts
        self.length = select.max_length if select else item.extent
        self.is_variable = bool(select and select.is_variable and select.organization != "line")
        self._with_fillers = with_fillers
        self._key = select.key if select and select.organization == "indexed" else None
        alternates = select.alternate_keys if select else []
        self._unique_keys = [key for key in (self._key, *alternates) if key and not key.duplicates]
        records = [item, *(select.records if select else ())]
        self._field_names = {field_name(each.name): each.name for record in records for each in record.walk()}
        self._keys_by_record = {each: set(described_members(each)) for each in records if not each.fault}
        known = paths(item)
        self._counted = [
            (path, known[each.occurs.counter])
            for each, path in known.items()
            if each.occurs and each.occurs.counter in known
        ]

    @classmethod
    def of(
        cls,
        item: Item | None,
        select: CobolFile | None,
        dialect: Dialect,
        *,
        with_fillers: bool,
        layouts: Layouts | None = None,
    ) -> Self | None:
        if item is None and select and select.records:
            # Of an FD's several records, the longest and most finely divided says the most.
            item = max(select.records, key=lambda record: (record.extent, sum(1 for _ in record.walk())))
        return None if item is None else cls(item, select, dialect, with_fillers=with_fillers, layouts=layouts)

    @cached_property
    def _teller(self) -> "LayoutTeller | None":
        return self._layouts.teller_of(self.item, self._select, as_inputs=False) if self._layouts else None

    @cached_property
    def _teller_of_inputs(self) -> "LayoutTeller | None":
        return self._layouts.teller_of(self.item, self._select, as_inputs=True) if self._layouts else None

    def encoded(self, value: Value, dialect: Dialect) -> bytes:
        return encode(self._record_with_fields_of(value), value, dialect, trim=self.is_variable)

    def _record_with_fields_of(self, value: Value) -> Item:
        """An input may be of any record under the FD."""
        if len(self._keys_by_record) == 1 or not isinstance(value, dict):
            return self.item
        named = {key for key in value if not str(key).startswith("filler_")}
        return next((record for record, keys in self._keys_by_record.items() if named <= keys), self.item)

    def fields_of(self, record: bytes, dialect: Dialect) -> Value:
        """Under the first description, whatever its layout."""
        return decode(self.item, record, dialect)

    def as_input(self, record: bytes, dialect: Dialect) -> Value:
        """Under the layout that the program reads it by."""
        if teller := self._teller_of_inputs:
            return teller.decoded(record, dialect, fillers=False)
        return self.fields_of(record, dialect)

    def _as_output(self, record: bytes, dialect: Dialect) -> Value:
        if teller := self._teller:
            return teller.decoded(record, dialect, fillers=self._with_fillers)
        return decode(self.item, record, dialect, fillers=self._with_fillers)

    def blank(self) -> Value:
        """A record's shape, with every table at its largest."""
        return _shape(self.item)

    def drop_unused_entries(self, record: Value) -> None:
        """Cuts each table of a record in the shape of `blank` down to what its counter says."""
        for table, counter in self._counted:
            count = str(reduce(getitem, counter, record)).strip()
            if count.isdecimal() and len(count) < 10:
                del reduce(getitem, table, record)[int(count) :]

    def split(self, data: bytes, organization: str, dialect: Dialect) -> list[bytes]:
        if organization == "line":
            return split_lines(data, self.item.extent, dialect)
        return split_variable(data) if self.is_variable else split_fixed(data, self.length)

    def split_as_kept(self, data: bytes, organization: str, dialect: Dialect) -> list[bytes]:
        """The records of a user's data file, which is often lines of text whatever the program reads."""
        records = self._split_as_kept(data, organization, dialect)
        if not (teller := self._teller_of_inputs):
            return with_own_signs(self.item, records, dialect)
        layouts = (teller.layout_of(record, dialect) for record in records)
        return [
            with_own_signs(root, [record], dialect, chosen)[0]
            for record, (root, chosen) in zip(records, layouts, strict=True)
        ]

    def _split_as_kept(self, data: bytes, organization: str, dialect: Dialect) -> list[bytes]:
        if organization == "line":
            return split_lines(data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), 0, dialect)
        if self.is_variable:
            has_headers = data[2:4] == b"\0\0"
            return split_variable(data) if has_headers else split_lines(data, 0, dialect)
        return records_as_kept(data, self.length, dialect)

    def _native(self, record: bytes, dialect: Dialect) -> bytes:
        """The record as the legacy side's compiler would hold it, whose bytes decide the order of keys."""
        return self._native_of(self.fields_of(record, dialect)) if dialect.is_ebcdic else record

    def _native_of(self, value: Value) -> bytes:
        try:
            return self.encoded(value, self.dialect)
        except ValueError:
            return b""

    def as_stored(self, records: list[bytes], dialect: Dialect) -> list[bytes]:
        """An indexed file holds its records in key order, and refuses a record that repeats a key."""
        if not self._key:
            return records
        seen: set[tuple[int, bytes]] = set()
        kept = []
        for record in records:
            keys = {(number, key.of(record)) for number, key in enumerate(self._unique_keys)}
            if seen.isdisjoint(keys):
                seen |= keys
                kept.append(record)
        return self._in_key_order(kept, dialect)

    def _in_key_order(self, records: list[bytes], dialect: Dialect) -> list[bytes]:
        key = self._key
        return sorted(records, key=lambda record: key.of(self._native(record, dialect))) if key else records

    def as_held(self, values: Sequence[Value]) -> list[Value]:
        """The values as the legacy side would find them, for a side that is given CSV or JSON Lines."""
        encoded = [self.encoded(value, self.dialect) for value in values]
        given = dict(zip(encoded, values, strict=True))
        return [self._held(record, given[record]) for record in self.as_stored(encoded, self.dialect)]

    def _held(self, record: bytes, given: Value) -> Value:
        if isinstance(given, Overlaid):
            return _described_like(self.as_input(record, self.dialect), given)
        return _described_like(self.fields_of(record, self.dialect), given)

    def undecoded(self, records: list[bytes], dialect: Dialect) -> RawRecords:
        read = partial(self._as_output, dialect=dialect)
        return RawRecords(self._in_key_order(records, dialect), read, self._field_names)

    def decoded(self, records: list[bytes], dialect: Dialect) -> Records:
        ordered = self._in_key_order(records, dialect)
        return self._records([self._as_output(record, dialect) for record in ordered])

    def named(self, values: list[Value]) -> Records:
        key = self._key
        return self._records(sorted(values, key=lambda value: key.of(self._native_of(value))) if key else values)

    def _records(self, values: list[Value]) -> Records:
        records = Records(values)
        records.field_names = self._field_names
        return records
