"""Makes the SQLite file that every case starts with."""

import contextlib
import functools
import random
import re
import sqlite3
import time
from collections.abc import Iterator
from datetime import datetime

from modernize.formats.database import DatabaseSetup, SetupScript
from modernize.formats.values import Value

_MOST_SECONDS = 120
"""The scripts run in the engine's own process, where no sandbox would stop an endless query."""
_MOST_PAGES = 65536
"""256 MB at SQLite's default page size. The file is held in memory, and sent to the sandbox for every case."""
_FUNCTIONS_OF_TIME = ("date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff")
_PRAGMAS_THAT_REACH_OUT = ("temp_store_directory", "data_store_directory", "max_page_count")
_BLANKS_AND_COMMENTS = re.compile(r"(?:\s+|--[^\n]*|/\*.*?\*/)*+", re.DOTALL)


def seeded_file(setup: DatabaseSetup) -> bytes:
    with (
        contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as database,
        contextlib.closing(sqlite3.connect(":memory:")) as untouched,
    ):
        database.execute("PRAGMA user_version = 0")  # A database with no page cannot be serialized.
        database.execute(f"PRAGMA max_page_count = {_MOST_PAGES}")
        _fix_clock(database, untouched, setup.clock)
        _fix_chance(database)
        database.set_authorizer(_keep_in_memory)
        deadline = time.monotonic() + _MOST_SECONDS
        database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        for script in setup.scripts:
            _load(database, script)
        return database.serialize()


def _load(database: sqlite3.Connection, script: SetupScript) -> None:
    for start, statement in _statements(script.text):
        try:
            for _ in database.execute(statement):
                pass
        except (sqlite3.Error, ValueError) as problem:
            lead = _BLANKS_AND_COMMENTS.match(script.text, start)
            line = script.text.count("\n", 0, lead.end() if lead else start) + 1
            raise script.does_not_load("SQLite", f"line {line}: {problem}") from None
    try:
        database.commit()
    except sqlite3.Error as problem:
        raise script.does_not_load("SQLite", str(problem)) from None


def _statements(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for semicolon in re.finditer(";", text):
        if sqlite3.complete_statement(statement := text[start : semicolon.end()]):
            yield start, statement
            start = semicolon.end()
    yield start, text[start:]


def _keep_in_memory(action: int, first: str | None, *_: str | None) -> int:
    """The scripts run outside the sandbox, so they may name no file. A plain VACUUM attaches one with no name."""
    attaches = action == sqlite3.SQLITE_ATTACH and first != ""
    reaches_out = action == sqlite3.SQLITE_PRAGMA and str(first).lower() in _PRAGMAS_THAT_REACH_OUT
    return sqlite3.SQLITE_DENY if attaches or reaches_out else sqlite3.SQLITE_OK


def _fix_clock(database: sqlite3.Connection, untouched: sqlite3.Connection, clock: datetime) -> None:
    """Each function of time is replaced by one that asks the real one about the fixed moment, in UTC."""
    now = clock.replace(tzinfo=None).isoformat(" ")

    def at_the_fixed_time(name: str, *given: Value) -> Value:
        words = [(each.lower() if isinstance(each, str) else None, each) for each in given]
        arguments = [now if word == "now" else each for word, each in words if word not in ("localtime", "utc")]
        if len(arguments) == (1 if name == "strftime" else 0):
            arguments.append(now)
        return untouched.execute(f"SELECT {name}({', '.join('?' * len(arguments))})", arguments).fetchone()[0]

    keywords = {"current_timestamp": "datetime", "current_date": "date", "current_time": "time"}
    for name, real in (keywords | {name: name for name in _FUNCTIONS_OF_TIME}).items():
        database.create_function(name, -1, functools.partial(at_the_fixed_time, real), deterministic=True)


def _fix_chance(database: sqlite3.Connection) -> None:
    chance = random.Random(0)
    database.create_function("random", 0, lambda: chance.getrandbits(64) - 2**63)
    database.create_function("randomblob", 1, lambda size: chance.randbytes(max(int(size), 1)))
