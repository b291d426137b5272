"""What the two sides store at one moment, as tables, and which rows a step has changed."""

import re
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from modernize.engine.search.states.cells import (
    Cell,
    LineReader,
    Row,
    Tables,
    cell_of,
    tables_of_file,
    tables_of_value,
    words_of,
)
from modernize.formats.trace import Trace
from modernize.formats.values import Deferred, Value

SESSION, OF_THE_PORT = "session", "modern "
"""The table of a side's session, and what stands before the name of a table that the port alone has so."""

_FILES_REMEMBERED = 256
"""Most steps leave most files as they were, and decoding one takes longer than the rest of a step."""
_MOST_CHANGES = 12
"""Rows of one table. A step that changes more treats them all alike."""
_LEAST_LIKENESS = 0.34
"""The share of cells that a new row must have in common with one that is gone, to be taken for the same row."""
_MOST_RETURNED, _TEXT_READ = 12, 4000
"""A new id is near the start of an answer."""
_TAG = re.compile(r"<[^>]*>")

_Files = Mapping[str, Value]


@dataclass(frozen=True)
class Snapshot:
    """The legacy side's tables, and those of the port that are not the same."""

    tables: Tables
    stored: tuple[Tables, Tables]
    """Each side's database and session."""
    given: tuple[_Files, _Files] = ({}, {})
    """The files as steps were given them. One that is lent and not touched is in no trace."""
    unshared: frozenset[Cell] = field(default_factory=frozenset)
    """What the legacy side has where the port has something else, such as an id of its own."""


class Change(NamedTuple):
    """A row that a step has added, removed or altered."""

    table: str
    old: Row | None
    new: Row | None


class SnapshotReader:
    """Makes snapshots from traces."""

    def __init__(self, read_line: LineReader | None = None) -> None:
        self._read_line = read_line
        self._files: OrderedDict[Hashable, Tables] = OrderedDict()

    def first(self, legacy: Value, modern: Value) -> Snapshot:
        """From each side's database as every case finds it."""
        stored = _tables_of_database(legacy, {}), _tables_of_database(modern or legacy, {})
        return self._snapshot(stored, ({}, {}), ({}, {}))

    def around(self, last: Snapshot, legacy: Trace, modern: Trace) -> tuple[Snapshot, Snapshot]:
        """Before a step, with the files that it is the first to be given, and after it."""
        old, new = legacy.given_files or {}, modern.given_files or {}
        if old or new:
            added = self._snapshot(({}, {}), (old, new), ({**last.given[0], **old}, {**last.given[1], **new}))
            last = replace(last, tables={**last.tables, **added.tables}, given=added.given)
        own = _tables_of_database(legacy.channels.get("db"), last.stored[0])
        other = own
        if modern.channels.get("db", own) is not own and modern.channels["db"] != legacy.channels.get("db"):
            other = _tables_of_database(modern.channels["db"], last.stored[1])
        stored = _with_session(own, legacy), _with_session(other, modern)
        files = {**last.given[0], **_files_of(legacy)}, {**last.given[1], **_files_of(modern)}
        after = self._snapshot(stored, files, last.given)
        return last, last if after.tables == last.tables else after

    def _snapshot(
        self, stored: tuple[Tables, Tables], files: tuple[_Files, _Files], given: tuple[_Files, _Files]
    ) -> Snapshot:
        tables, others = dict(stored[0]), dict(stored[1])
        for name, content in files[0].items():
            self._add_file(tables, name, content)
        for name, content in files[1].items():
            # In another form the same records are other bytes, and nothing would be learned from reading them twice.
            twin = files[0].get(name)
            if not isinstance(twin, Deferred) or (twin.form == content.form and twin.data != content.data):
                self._add_file(others, name, content)
        unshared: set[Cell] = set()
        for name, rows in others.items():
            if rows != tables.get(name):
                tables[OF_THE_PORT + name] = rows
                unshared |= _cells_in(tables.get(name, ())) - _cells_in(rows)
        return Snapshot(tables, stored, given, frozenset(unshared))

    def _add_file(self, tables: dict[str, tuple[Row, ...]], name: str, content: Deferred) -> None:
        key = name, len(content.data), hash(content.data)
        if (found := self._files.get(key)) is None:
            found = self._files[key] = tables_of_file(name, content, self._read_line)
            if len(self._files) > _FILES_REMEMBERED:
                self._files.popitem(last=False)
        self._files.move_to_end(key)
        for table, rows in found.items():
            tables[table] = tables[table] + rows if table in tables else rows


def _files_of(trace: Trace) -> dict[str, Value]:
    return {name: each for name, each in trace.channels.get("files", {}).items() if isinstance(each, Deferred)}


def _cells_in(rows: tuple[Row, ...]) -> set[Cell]:
    return {cell for row in rows for _, cell in row}


def _tables_of_database(database: Value, before: Tables) -> Tables:
    """Rows that are as `before` are shared with it, since thousands of snapshots are kept."""
    if not isinstance(database, dict):
        return {}
    tables = {}
    for name, records in database.items():
        old = before.get(name, ())
        rows = tuple([tuple(zip(record, map(cell_of, record.values()), strict=True)) for record in records])
        if rows != old:
            known = dict(zip(old, old, strict=True))
            old = tuple([known.get(row, row) for row in rows])
        tables[name] = old
    return tables


def _with_session(tables: Tables, trace: Trace) -> Tables:
    if not trace.session:
        return tables
    return {**tables, SESSION: (tuple((name, cell_of(value)) for name, value in sorted(trace.session.items())),)}


def changes_between(before: Tables, after: Tables) -> list[Change]:
    names = dict.fromkeys([*after, *before])
    return [change for name in names for change in _changes(name, before.get(name, ()), after.get(name, ()))]


def _changes(table: str, before: tuple[Row, ...], after: tuple[Row, ...]) -> Iterator[Change]:
    if before == after:
        return
    counts = Counter(after)
    counts.subtract(before)
    gone = [row for row, count in counts.items() if count < 0][:_MOST_CHANGES]
    for new in [row for row, count in counts.items() if count > 0][:_MOST_CHANGES]:
        old = max(gone, key=lambda row: _likeness(row, new), default=None)
        if old is not None and (_likeness(old, new) >= _LEAST_LIKENESS or len(before) == len(after) == 1):
            gone.remove(old)
            yield Change(table, old, new)
        else:
            yield Change(table, None, new)
    for old in gone:
        yield Change(table, old, None)


def _likeness(one: Row, other: Row) -> float:
    """The first cell is mostly the key, so it counts for as much as all the others."""
    return len(set(one).intersection(other)) / len(one) + (one[0] == other[0])


def returned_by(legacy: Trace, modern: Trace) -> list[tuple[str, Cell]]:
    """The ids and amounts that both sides gave back. Where the state cannot be read, nothing else names them."""
    own = list(islice(_returned(legacy), _MOST_RETURNED))
    if not own or not modern.channels:
        return own
    shared = {cell for _, cell in islice(_returned(modern), 4 * _MOST_RETURNED)}
    return [(name, cell) for name, cell in own if cell in shared]


def _returned(trace: Trace) -> Iterator[tuple[str, Cell]]:
    channels = trace.channels
    if channels.get("result") is not None:
        for rows in tables_of_value("", channels["result"]).values():
            yield from (pair for row in rows for pair in row)
    texts = {"location": (channels.get("headers") or {}).get("location"), "stdout": channels.get("stdout")}
    for channel, text in {**texts, "body": channels.get("body"), "result": channels.get("result")}.items():
        if isinstance(text, str):
            words = [word for word in words_of(_TAG.sub(" ", text[:_TEXT_READ])) if not word.isalpha()]
            yield from ((f"{channel} {number}", cell_of(word)) for number, word in enumerate(words))
