"""Reads whatever a side stores as tables of plain cells: rows of a database, records, JSON, and lines of text."""

import contextlib
import csv
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache

from modernize.formats.values import Deferred, RawRecords, Value
from modernize.sandboxes.databases.sqlite_reading import read_file

Cell = int | float | str | bytes | None
"""Bytes are a digest. They stand for what cannot be read, and only tell whether it has changed."""
Row = tuple[tuple[str, Cell], ...]
"""Each cell with the name of its column."""
Tables = Mapping[str, tuple[Row, ...]]
LineReader = Callable[[str], Value]
"""Gives the fields of a line of fixed columns, or None."""

_LONGEST_TEXT, _MOST_COLUMNS = 80, 60
"""A longer text is no key and no status, and later columns are mostly the entries of a long table."""
_POSITIONS = [str(position) for position in range(_MOST_COLUMNS)]
_LARGEST_FILE = 128 * 1024
"""Reading the rows of a larger one would cost more than the step that changed it."""
_LINES_REMEMBERED = 16384
"""A step that changes a file leaves most of its lines, or records, as they were."""
_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d{1,9})?", re.ASCII)
_TOKEN = re.compile(r"(?=[a-f]*\d)[0-9a-f-]{20}|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20}", re.ASCII)
_WORD = re.compile(r"\d{4}-\d\d-\d\d|-?\d+(?:\.\d+)?|[^\W\d]\w*")
_NAME = re.compile(r"[A-Za-z_][A-Za-z_ -]*\d?")
_DIGITS = re.compile(r"\d+")
_DELIMITERS = "|\t;,:"
_SQLITE = b"SQLite format 3\0"
_FIRST_DAY, _LAST_DAY = date(1950, 1, 1), date(2099, 12, 31)
_EPOCH, _SECONDS_IN_A_DAY = date(1970, 1, 1).toordinal(), 86400
_LIKELY_MOMENTS = range(10**9 + 1, 2**32)
"""In seconds, from 2001 on. Smaller numbers are far more often amounts."""


def cell_of(value: Value) -> Cell:
    """One spelling for a value, whether it is an input or is stored."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, str):
        return _cell_of_text(value[: _LONGEST_TEXT + 1])
    if isinstance(value, int | float | Decimal) and (number := Decimal(value)).is_finite() and number.adjusted() < 18:
        return int(value) if value == int(value) else float(value)
    return _digest(value if isinstance(value, bytes) else repr(value).encode(errors="replace"))


@lru_cache(8192)
def _cell_of_text(text: str) -> Cell:
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return cell_of(Decimal(text))
    # A token is another on each run, so it must not steer the search.
    return b"token" if _TOKEN.search(text) else text


def _digest(data: bytes) -> bytes:
    return b"%x" % zlib.crc32(data)


@lru_cache(8192)
def day_of(cell: Cell) -> int | None:
    """The ordinal of the day that it stands for: as ISO text, YYYYMMDD, an ordinal, or seconds since 1970."""
    if isinstance(cell, int):
        if _FIRST_DAY.toordinal() <= cell <= _LAST_DAY.toordinal():
            return cell
        if cell in _LIKELY_MOMENTS:
            return day_at(cell)
    with contextlib.suppress(ValueError):
        if isinstance(cell, int | str) and _FIRST_DAY <= (day := date.fromisoformat(str(cell)[:10])) <= _LAST_DAY:
            return day.toordinal()
    return None


def day_at(clock: int) -> int:
    return _EPOCH + clock // _SECONDS_IN_A_DAY


def tables_of_file(name: str, content: Deferred, read_line: LineReader | None = None) -> Tables:
    """Files whose names differ only in a number, as with one for each order, give rows of the same tables."""
    numbers = _DIGITS.findall(name)
    table, key = _DIGITS.sub("#", name), cell_of(numbers[-1]) if numbers else None
    if len(content.data) > _LARGEST_FILE:
        return tables_of_value(table, content.data, key)
    if content.data.startswith(_SQLITE) and (database := read_file(content.data)):
        return tables_of_value(table, database["tables"], key)
    if (records := content.split()) is not None:
        tables = _tables_of_records(table, content.form, records, key)
        is_undivided = all(len(row) <= 1 + (key is not None) for rows in tables.values() for row in rows)
        lines = (raw.decode("latin-1") for raw in records.raw)
        return (is_undivided and _tables_of_columns(table, lines, read_line, key)) or tables
    if isinstance(text := content.value, str):
        return _tables_of_columns(table, text.splitlines(), read_line, key) or {table: _rows_of_lines(text, key)}
    return tables_of_value(table, content.value, key)


def tables_of_value(name: str, value: Value, key: Cell = None) -> Tables:
    found: defaultdict[str, list[Row]] = defaultdict(list)
    _add(found, name, value, key)
    return {table: tuple(rows) for table, rows in found.items()}


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


@dataclass(frozen=True)
class _Record:
    """One record of a file. It equals any other of the same bytes and form, so that it is decoded once."""

    form: Hashable
    raw: bytes
    records: RawRecords = field(compare=False)
    number: int = field(compare=False)


def _tables_of_records(table: str, form: Hashable, records: RawRecords, key: Cell) -> Tables:
    found: defaultdict[str, tuple[Row, ...]] = defaultdict(tuple)
    for number, raw in enumerate(records.raw):
        for name, rows in _tables_of_record(table, _Record(form, raw, records, number), key).items():
            found[name] += rows
    return found


@lru_cache(_LINES_REMEMBERED)
def _tables_of_record(table: str, record: _Record, key: Cell) -> Tables:
    return tables_of_value(table, record.records[record.number], key)


def _tables_of_columns(table: str, lines: Iterable[str], read_line: LineReader | None, key: Cell) -> Tables:
    """Empty unless every line can be read."""
    rows = [_row_of_columns(line, read_line, key) for line in lines if line.strip()] if read_line else []
    return {table: tuple(rows)} if rows and all(rows) else {}


@lru_cache(_LINES_REMEMBERED)
def _row_of_columns(line: str, read_line: LineReader, key: Cell) -> Row:
    cells = [(name, cell_of(value)) for name, value in (read_line(line) or {}).items()][:_MOST_COLUMNS]
    return tuple(cells) if key is None or not cells else (("key", key), *cells)


def _rows_of_lines(text: str, key: Cell) -> tuple[Row, ...]:
    lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    if not lines:
        return ()
    delimiter = max(_DELIMITERS, key=lines[0].count)
    if delimiter not in lines[0] or lines[0].startswith("{"):
        delimiter = ""
    header = tuple(_split(lines[0], delimiter))
    if not delimiter or len(header) < 3 or not all(map(_NAME.fullmatch, header)):
        header = ()
    return tuple([_row_of_line(line, delimiter, header, key) for line in lines[bool(header) :]])


def _split(line: str, delimiter: str) -> list[str]:
    if not delimiter:
        return words_of(line)
    with contextlib.suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter))
    return line.split(delimiter)


@lru_cache(_LINES_REMEMBERED)
def _row_of_line(line: str, delimiter: str, header: tuple[str, ...], key: Cell) -> Row:
    cells = zip([*header, *_POSITIONS[len(header) :]], map(cell_of, _split(line, delimiter) or [line]), strict=False)
    return tuple(cells) if key is None else (("key", key), *cells)


def _add(found: defaultdict[str, list[Row]], table: str, value: Value, key: Cell) -> None:
    """`key` is what the value is filed under: a name in a map, or the first cell of the record that holds it."""
    if isinstance(value, list | tuple):
        for item in value:
            _add(found, table, dict(enumerate(item)) if isinstance(item, list | tuple) else item, key)
    elif isinstance(value, dict) and _is_keyed(value):
        for name, item in value.items():
            _add(found, table, item, cell_of(name))
    else:
        cells: list[tuple[str, Cell]] = [] if key is None else [("key", key)]
        for column, item in _fields(value if isinstance(value, dict) else {"value": value}):
            if isinstance(item, dict | list | tuple):
                _add(found, f"{table}.{column}", item, cells[0][1] if cells else None)
            else:
                cells.append((column, cell_of(item)))
        if cells:
            found[table].append(tuple(cells[:_MOST_COLUMNS]))


def _fields(record: dict[Value, Value]) -> Iterator[tuple[str, Value]]:
    """With those of its groups."""
    for name, item in record.items():
        if isinstance(item, dict) and not _is_keyed(item):
            yield from ((f"{name}.{inner}", each) for inner, each in _fields(item))
        else:
            yield str(name), item


def _is_keyed(value: dict[Value, Value]) -> bool:
    """Whether its names are data, and not those of fields."""
    if not value:
        return True
    first = next(iter(value.values()))
    if isinstance(first, dict):
        return all(isinstance(item, dict) and item.keys() == first.keys() for item in value.values())
    name = str(next(iter(value)))
    return isinstance(first, list) and not name.replace("_", "").isalpha()
