"""Reads the tables of an SQLite file that the code under test left. The file may be anything."""

import contextlib
import functools
import itertools
import re
import sqlite3
from collections.abc import Iterator, Sequence

from modernize.formats.values import StrayBlob, Value, text_or_bytes
from modernize.sandboxes.cache import writing_the_cache
from modernize.sandboxes.claims import scratch_folder
from modernize.sandboxes.databases.tables import Tables, unreadable

_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_SPARE_BYTES = 16 * 1024**2
"""What any file may yield besides, so that a small one with generated columns can still be read."""
_GROWTH = 16
"""How many times its own size a file may yield. A generated column can compute a value of any size."""
_INSTRUCTIONS_A_TICK = 1000
"""SQLite's work is checked this often. More often slows every read, since each check calls Python."""
_COST_OF_A_CELL = 8
"""In bytes, on top of its content, so that endless rows of nulls or numbers also use up the room."""
_MARKS = ("user_version", "application_id")
_BINARY_TYPE = re.compile("blob|binary|bytea", re.IGNORECASE)
_SQL_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+|\S""")
_INDEX_PARTS = ("data", "idx", "docsize", "config", "segments", "segdir", "stat", "node", "parent")
"""The tables in which a virtual table keeps its index. Their bytes depend on SQLite's version."""


def read_tables(main: bytes, log: bytes, journal: bytes, *, across_engines: bool) -> Value:
    if not main:
        return {}
    try:
        with _opened(main, log, journal) as database:
            return _Reader(database, _SPARE_BYTES + _GROWTH * (len(main) + len(log))).tables(across_engines)
    except (sqlite3.Error, ValueError, MemoryError) as problem:
        return unreadable(problem)


def read_file(main: bytes) -> dict[str, Value] | None:
    """All that a program can find in a database which it keeps as a file of its own. None if it cannot be read."""
    try:
        with _opened(main, b"", b"") as database:
            reader = _Reader(database, _SPARE_BYTES + _GROWTH * len(main))
            marks = {name: database.execute(f"PRAGMA {name}").fetchone()[0] for name in _MARKS}
            return {"schema": reader.schema(), "tables": reader.tables(across_engines=False), **marks}
    except (sqlite3.Error, ValueError, MemoryError):
        return None


@contextlib.contextmanager
def _opened(main: bytes, log: bytes, journal: bytes) -> Iterator[sqlite3.Connection]:
    if not log and not journal:
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            # These two bytes ask for a write-ahead log, which a database in memory cannot have.
            database.deserialize(main[:18] + b"\1\1" + main[20:])
            yield database
        return
    if journal.endswith(_JOURNAL_MAGIC):
        # Such a journal ends with the path of another, which SQLite would open on this machine, and delete.
        journal += b"\0"
    with scratch_folder() as folder, writing_the_cache():
        for suffix, content in (("", main), ("-wal", log), ("-journal", journal)):
            if content:
                (folder / f"db{suffix}").write_bytes(content)
        with contextlib.closing(sqlite3.connect(folder / "db")) as database:
            try:
                yield database
            except sqlite3.OperationalError as problem:
                if getattr(problem, "sqlite_errorcode", None) in _NO_ROOM:  # It must not pass for a difference.
                    raise OSError(problem) from None
                raise


class _Reader:
    """Reads an untrusted database. `room` bounds both the bytes that it yields and the work that SQLite does."""

    def __init__(self, database: sqlite3.Connection, room: int) -> None:
        self._database = database
        self._room = room
        ticks = itertools.count(step=_INSTRUCTIONS_A_TICK)
        database.text_factory = text_or_bytes
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(room // _GROWTH, 2**30))
        database.set_progress_handler(lambda: next(ticks) > room, _INSTRUCTIONS_A_TICK)
        for setting in ("trusted_schema = OFF", "cell_size_check = ON", "query_only = ON"):
            database.execute(f"PRAGMA {setting}")

    def tables(self, across_engines: bool) -> Tables:
        listing = "SELECT name, rootpage FROM sqlite_master WHERE type = 'table' ORDER BY name"
        listed = [(str(name), page) for name, page in self._database.execute(listing)]
        indexes = {f"{name}_{part}" for name, page in listed if not page for part in _INDEX_PARTS}
        tables = Tables(across_engines=across_engines)
        for name, page in listed:
            if page and name not in indexes and not name.startswith("sqlite_"):
                quoted = '"' + name.replace('"', '""') + '"'
                described = self._database.execute(f"PRAGMA table_info({quoted})").fetchall()
                key = [column[1] for column in sorted(described, key=lambda column: column[5]) if column[5]]
                cursor = self._database.execute(f"SELECT * FROM {quoted}")
                columns = [column[0] for column in cursor.description]
                binary = {column[1] for column in described if _BINARY_TYPE.search(str(column[2]))}
                rows = map(self._counted, cursor)
                if not across_engines:
                    rows = map(functools.partial(_with_stray_blobs, [each in binary for each in columns]), rows)
                tables.add(name, columns, key, rows)
        return tables

    def schema(self) -> dict[str, Value]:
        """The statement that made each table, index, view and trigger, without the spaces that mean nothing."""
        listing = "SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL AND substr(name, 1, 7) != 'sqlite_'"
        return {str(name): " ".join(_SQL_TOKEN.findall(str(sql))) for name, sql in self._database.execute(listing)}

    def _counted(self, row: Sequence[Value]) -> Sequence[Value]:
        self._room -= sum(_COST_OF_A_CELL + (len(cell) if isinstance(cell, str | bytes) else 0) for cell in row)
        if self._room < 0:
            raise ValueError("its rows are far larger than the file")
        return row


def _with_stray_blobs(are_binary: Sequence[bool], row: Sequence[Value]) -> Sequence[Value]:
    cells = zip(row, are_binary, strict=True)
    return [StrayBlob(cell) if isinstance(cell, bytes) and not is_binary else cell for cell, is_binary in cells]
