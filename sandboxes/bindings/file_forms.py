"""The forms in which a side stores a file. Writing raises ValueError for what does not fit. Reading never raises."""

import codecs
import csv
import io
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal
from pathlib import PurePosixPath

from modernize.formats.manifest import FileForm
from modernize.formats.operations import DeclaredFile
from modernize.formats.raw_bytes import with_raw_bytes
from modernize.formats.values import (
    FieldNumber,
    RawRecords,
    Records,
    Value,
    dump_json,
    parse_json,
    plain_text,
    text_or_bytes,
)
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.record_files import join_fixed, join_lines, join_variable
from modernize.languages.cobol.record_layout import RecordLayout
from modernize.languages.cobol.syntax.items import LayoutError

_TABLES = ("csv", "jsonl")


class StoredForm(ABC):
    """How one side lays out a file's records as bytes."""

    identity: Hashable
    """Forms with the same identity read the same bytes as the same value."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding

    @abstractmethod
    def read(self, data: bytes) -> Value: ...

    @abstractmethod
    def write(self, records: Value) -> bytes: ...

    def encoded(self, text: str) -> bytes:
        """With any raw bytes that an input's text holds."""
        return text.encode(self.encoding, "surrogateescape")

    def split(self, data: bytes) -> RawRecords | None:
        """The records that `read` would give, if each can be decoded alone."""
        return None

    def adopt(self, data: bytes, given: "StoredForm") -> bytes:
        """A user's file, written in the given form, as this form stores it."""
        return data if given.identity == self.identity else self.write(given.objects_of(data))

    def adopt_text(self, text: str, given: "StoredForm") -> bytes:
        return self.adopt(given.encoded(text), given)

    def records_of(self, data: bytes) -> Value:
        """What a user's file holds, fit to be written in another form."""
        if isinstance(records := self.read(data), bytes):
            raise ValueError(f"it is not {self.encoding} text. Correct the file's `encoding`.")
        return records

    def objects_of(self, data: bytes) -> Value:
        """The same for a form that has no layouts: each record under its first description."""
        return self.records_of(data)


def _listed(records: Value) -> list[Value]:
    return list(records) if isinstance(records, list | tuple) else [records]


class TextForm(StoredForm):
    """A file that is compared as text, or as the values of its JSON."""

    def __init__(self, encoding: str, *, is_json: bool = False, rows: "TableForm | None" = None) -> None:
        """`rows` writes records for a file that is compared as text."""
        super().__init__(encoding)
        self._is_json = is_json
        self._rows = rows
        self.identity = ("text", encoding, is_json)

    def read(self, data: bytes) -> Value:
        text = text_or_bytes(data, self.encoding)
        try:
            return parse_json(text) if self._is_json and isinstance(text, str) else text
        except ValueError:
            return text

    def write(self, records: Value) -> bytes:
        if self._is_json:
            return self.encoded(dump_json(records, is_sent=True))
        if isinstance(records, str | bytes):
            return self.encoded(records) if isinstance(records, str) else records
        lines = _listed(records)
        if not any(isinstance(line, dict | list) for line in lines):
            return self.encoded("".join(plain_text(line) + "\n" for line in lines))
        if not self._rows:
            raise ValueError('its records have no layout. Add `record`, or `organization = "csv"` or "jsonl".')
        return self._rows.write(lines)


class RecordForm(StoredForm):
    """Line, sequential and indexed files. An indexed one is its records in key order."""

    def __init__(self, layout: RecordLayout, organization: str, encoding: str) -> None:
        super().__init__(encoding)
        self._layout = layout
        self._organization = organization
        self._dialect = layout.dialect.with_encoding(encoding)
        self.identity = (layout.item, organization, encoding)

    def _join(self, records: list[bytes]) -> bytes:
        if self._organization == "line":
            return join_lines(self._layout.as_stored(records, self._dialect), self._dialect)
        records = self._layout.as_stored(records, self._dialect)
        if self._layout.is_variable:
            return join_variable(records)
        return join_fixed(records, self._layout.length, self._dialect)

    def read(self, data: bytes) -> Value:
        return self._layout.decoded(self._layout.split(data, self._organization, self._dialect), self._dialect)

    def split(self, data: bytes) -> RawRecords:
        return self._layout.undecoded(self._layout.split(data, self._organization, self._dialect), self._dialect)

    def write(self, records: Value) -> bytes:
        return self._join([self._layout.encoded(record, self._dialect) for record in _listed(records)])

    def adopt(self, data: bytes, given: StoredForm) -> bytes:
        if isinstance(given, RecordForm) and given.encoding == self.encoding:
            return self._join(self._layout.split_as_kept(data, given._organization, self._dialect))
        return self.write(given.records_of(data))

    def adopt_text(self, text: str, given: StoredForm) -> bytes:
        is_as_written = self._organization == "line" and self.identity == given.identity
        return self.encoded(text) if is_as_written else super().adopt_text(text, given)

    def objects_of(self, data: bytes) -> Value:
        records = self._layout.split_as_kept(data, self._organization, self._dialect)
        return [self._layout.fields_of(record, self._dialect) for record in records]

    def records_of(self, data: bytes) -> Value:
        records = self._layout.split_as_kept(data, self._organization, self._dialect)
        return [self._layout.as_input(record, self._dialect) for record in records]


def _columns(value: Value, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Value]]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _columns(item, (*path, key))
    else:
        yield path, value


def _column_names(paths: list[tuple[str | int, ...]]) -> list[str]:
    """A field's own name, with `_1` and so on inside tables. Names that would repeat get their groups' in front."""

    def name(path: tuple[str | int, ...], whole: bool) -> str:
        words = [key for key in path if isinstance(key, str)] or ["value"]
        return ".".join(words if whole else words[-1:]) + "".join(f"_{key + 1}" for key in path if isinstance(key, int))

    uses = Counter(name(path, False) for path in paths)
    return [name(path, uses[name(path, False)] > 1) for path in paths]


class TableForm(StoredForm):
    """CSV with a header row, or JSON Lines."""

    def __init__(
        self, layout: RecordLayout | None, organization: str, encoding: str, *, meets_csv: bool = False
    ) -> None:
        """`meets_csv` says that a side keeps this file as CSV, which has neither types nor nesting."""
        super().__init__(encoding)
        self._layout = layout
        self._is_csv = organization == "csv"
        self._is_read_as_cells = meets_csv and not (layout or self._is_csv)
        self.identity = (layout and layout.item, organization, encoding)
        self._blank = layout.blank() if layout else None
        paths = [path for path, _ in _columns(self._blank)] if layout else []
        self._names = dict(zip(paths, _column_names(paths), strict=True))

    def read(self, data: bytes) -> Value:
        text = text_or_bytes(data, self.encoding)
        if isinstance(text, bytes):
            if not self._is_csv or self.encoding != "utf-8":
                return text
            text = with_raw_bytes(text)  # A stray byte in one cell leaves the rest a table.
        text = text.removeprefix("\ufeff")
        try:
            records = (
                self._read_csv(text)
                if self._is_csv
                else [_json_or_text(line) for line in text.split("\n") if line.strip()]
            )
        except csv.Error:
            return text
        if self._is_read_as_cells:
            records = list(map(_as_cells, records))
        return self._layout.named(records) if self._layout else Records(records)

    def _read_csv(self, text: str) -> list[Value]:
        header = text.partition("\n")[0]
        separator = max(",;\t", key=header.count)
        rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=separator, restkey="$surplus")
        if not self._layout:
            return list(rows)
        records = []
        for row in rows:
            cells = {field_name(name.strip()): cell for name, cell in row.items()}
            record = self._nested(self._blank, (), cells)
            self._layout.drop_unused_entries(record)
            records.append({**record, **cells} if isinstance(record, dict) else record)
        return records

    def _nested(self, blank: Value, path: tuple[str | int, ...], cells: dict[str, Value]) -> Value:
        """Takes the layout's own columns out of the cells, into the record's shape."""
        if isinstance(blank, dict):
            return {key: self._nested(item, (*path, key), cells) for key, item in blank.items()}
        if isinstance(blank, list):
            return [self._nested(item, (*path, index), cells) for index, item in enumerate(blank)]
        return cells.pop(self._names[path], None)

    def write(self, records: Value) -> bytes:
        rows = self._layout.as_held(_listed(records)) if self._layout else _listed(records)
        if not self._is_csv:
            return self.encoded("".join(dump_json(row, is_sent=True) + "\n" for row in rows))
        flat = [dict(_columns(row)) for row in rows]
        paths = list(dict.fromkeys([*self._names, *(path for row in flat for path in row)]))
        if not rows:
            return b""
        table = [_column_names(paths), *([plain_text(row.get(path)) for path in paths] for row in flat)]
        return self.encoded("".join(map(_csv_line, table)))


def _csv_line(cells: list[str]) -> str:
    # Before Python 3.13, a cell with a CR is quoted only if the line's own end has one.
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _as_cells(record: Value) -> dict[str, Value]:
    columns = dict(_columns(record))
    cells = (FieldNumber(each) if type(each) in (int, Decimal) else plain_text(each) for each in columns.values())
    return dict(zip(_column_names(list(columns)), cells, strict=True))


def _json_or_text(line: str) -> Value:
    try:
        return parse_json(line)
    except ValueError:
        return line


def form_of(file: DeclaredFile, override: FileForm, layouts: Layouts) -> StoredForm:
    keys = file.keys
    encoding = codecs.lookup(override.encoding or keys.encoding or "utf-8").name
    select = layouts.select_of(file)
    organization = override.organization or keys.organization or (select and select.organization)
    organizations = {keys.organization, keys.legacy.organization, keys.modern.organization}
    suffix = PurePosixPath(override.path or file.name).suffix.lower().removeprefix(".")
    try:
        item = layouts.record(keys.record, file.place / "record") if keys.record else None
        layout = RecordLayout.of(
            item, select, layouts.dialect, with_fillers=organizations.isdisjoint(_TABLES), layouts=layouts
        )
        if organization in _TABLES:
            return TableForm(layout, str(organization), encoding, meets_csv="csv" in organizations)
        if layout:
            return RecordForm(layout, organization or "sequential", encoding)
    except LayoutError as problem:
        if keys.input:
            raise file.place.error(str(problem)) from None
    except ValueError as problem:
        raise file.place.error(str(problem)) from None
    return TextForm(
        encoding, is_json=suffix == "json", rows=TableForm(None, suffix, encoding) if suffix in _TABLES else None
    )
