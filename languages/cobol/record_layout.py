"""One file's records, by its layout and by what its SELECT and FD say."""

import codecs
from collections.abc import Sequence
from functools import partial, reduce
from operator import getitem
from typing import Self

from modernize.formats.values import RawRecords, Records, Value
from modernize.languages.cobol.codec import decode, encode
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.members import field_name, members, paths
from modernize.languages.cobol.record_files import records_as_kept, split_fixed, split_lines, split_variable
from modernize.languages.cobol.signs import with_own_signs
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item


def _shape(item: Item) -> Value:
    entry = {key: _shape(member) for key, member in members(item).items()} or None
    return [entry] * item.occurs.maximum if item.occurs else entry


class RecordLayout:
    """How the records of one file are turned into values, and back."""

    def __init__(self, item: Item, select: CobolFile | None, dialect: Dialect, *, with_fillers: bool) -> None:
        self.item = item
        self.dialect = dialect
        self.length = select.max_length if select else item.extent
        self.is_variable = bool(select and select.is_variable and select.organization != "line")
        self._with_fillers = with_fillers
        self._key = select.key if select and select.organization == "indexed" else None
        alternates = select.alternate_keys if select else []
        self._unique_keys = [key for key in (self._key, *alternates) if key and not key.duplicates]
        self._field_names = {field_name(each.name): each.name for each in item.walk()}
        known = paths(item)
        self._counted = [
            (path, known[each.occurs.counter])
            for each, path in known.items()
            if each.occurs and each.occurs.counter in known
        ]

    @classmethod
    def of(cls, item: Item | None, select: CobolFile | None, dialect: Dialect, *, with_fillers: bool) -> Self | None:
        if item is None and select and select.records:
            # Of an FD's several records, the longest and most finely divided says the most.
            item = max(select.records, key=lambda record: (record.extent, sum(1 for _ in record.walk())))
        return None if item is None else cls(item, select, dialect, with_fillers=with_fillers)

    def encoded(self, value: Value, dialect: Dialect) -> bytes:
        return encode(self.item, value, dialect, trim=self.is_variable)

    def fields_of(self, record: bytes, dialect: Dialect) -> Value:
        return decode(self.item, record, dialect)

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
        return with_own_signs(self.item, self._split_as_kept(data, organization, dialect), dialect)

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
        records = self.as_stored([self.encoded(value, self.dialect) for value in values], self.dialect)
        return [self.fields_of(record, self.dialect) for record in records]

    def undecoded(self, records: list[bytes], dialect: Dialect) -> RawRecords:
        read = partial(decode, self.item, dialect=dialect, fillers=self._with_fillers)
        return RawRecords(self._in_key_order(records, dialect), read, self._field_names)

    def decoded(self, records: list[bytes], dialect: Dialect) -> Records:
        ordered = self._in_key_order(records, dialect)
        return self._records([decode(self.item, record, dialect, fillers=self._with_fillers) for record in ordered])

    def named(self, values: list[Value]) -> Records:
        key = self._key
        return self._records(sorted(values, key=lambda value: key.of(self._native_of(value))) if key else values)

    def _records(self, values: list[Value]) -> Records:
        records = Records(values)
        records.field_names = self._field_names
        return records
