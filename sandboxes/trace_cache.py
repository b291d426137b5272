"""What the legacy side answered to jobs in earlier runs, so that a run pays only for the side that changed."""

import contextlib
import hashlib
import marshal
import sqlite3
import threading
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from modernize.formats.entries import Entry
from modernize.formats.trace import Outcome
from modernize.sandboxes.cache import cache_root
from modernize.sandboxes.jobs import Job, JobResult, encode_job

_LARGEST_ENTRY = 256 * 1024
"""A larger case would push out hundreds of others, and is mostly the copying of its files."""
_LARGEST_FILE = 64 * 1024**2
"""For one build: room for the cases of a default run, and mostly of several."""
_LARGEST_FOLDER = 512 * 1024**2
"""For all builds. More would keep the traces of more bundles, on the user's disk."""
_LEAST_COMPRESSED = 1024
"""zlib gives up the interpreter's lock, and to get it back takes longer than a small case runs."""
_START_OF_A_LIST = b"["
"""In marshal's format. No zlib stream starts so."""
_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results_2 (key BLOB PRIMARY KEY, packed BLOB NOT NULL);
"""


def key_of_jobs(jobs: Sequence[Job], before: bytes) -> bytes | None:
    """`before` stands for all else that the results depend on. None for jobs too large to be worth keeping."""
    if sum(len(entry.content) for job in jobs for entry in job.files.values()) > _LARGEST_ENTRY:
        return None
    return hashlib.blake2b(b"".join([before, *map(encode_job, jobs)]), digest_size=16).digest()


def pack(results: Sequence[JobResult]) -> bytes:
    rows = [
        (
            each.outcome.value,
            (each.status, each.stdout, each.stderr, each.reply, each.probes),
            _as_tuples(each.files),
            _as_tuples(each.session_files),
            each.is_restorable,
            each.mail,
        )
        for each in results
    ]
    # Later versions of the format write equal values in different ways, and these bytes become part of a key.
    packed = marshal.dumps(rows, 2)
    return packed if len(packed) < _LEAST_COMPRESSED else zlib.compress(packed, 1)


def unpack(packed: bytes) -> list[JobResult]:
    if not packed.startswith(_START_OF_A_LIST):
        packed = zlib.decompress(packed)
    return [
        JobResult(Outcome(outcome), status, out, err, reply, probes, _as_entries(files), _as_entries(sessions), *rest)
        for outcome, (status, out, err, reply, probes), files, sessions, *rest in marshal.loads(packed)
    ]


def _as_tuples(files: Mapping[str, Entry]) -> dict[str, tuple[bytes, int]]:
    return {name: (entry.content, entry.mode) for name, entry in files.items()}


def _as_entries(files: Mapping[str, tuple[bytes, int]]) -> dict[str, Entry]:
    return {name: Entry(*entry) for name, entry in files.items()}


class TraceCache:
    """For one build of one side. It only saves time, so where it cannot be read or written it does nothing."""

    def __init__(self, identity: str) -> None:
        self.recalled = 0
        self._file = cache_root() / "traces" / f"{identity[:24]}.sqlite"
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        with contextlib.suppress(OSError, sqlite3.Error):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _make_room(self._file)
            self._file.touch()
            connection = sqlite3.connect(self._file, timeout=1, check_same_thread=False)
            connection.executescript(_SETUP)
            self._connection = connection

    def get(self, keys: Sequence[bytes | None]) -> dict[bytes, bytes]:
        query = f"SELECT key, packed FROM results_2 WHERE key IN ({','.join('?' * len(keys))})"
        with self._lock, contextlib.suppress(sqlite3.Error):
            return dict(self._connection.execute(query, keys)) if self._connection else {}
        return {}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        rows = [part for entry in entries.items() if len(entry[1]) <= _LARGEST_ENTRY for part in entry]
        # One statement, since each would give up the interpreter's lock and then wait for it.
        statement = f"INSERT OR REPLACE INTO results_2 VALUES {','.join(['(?, ?)'] * (len(rows) // 2))}"
        with self._lock, contextlib.suppress(OSError, sqlite3.Error):
            if rows and self._connection and self._file.stat().st_size < _LARGEST_FILE:
                with self._connection:
                    self._connection.execute(statement, rows)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None


def _make_room(own: Path) -> None:
    """Drops the files that were used longest ago, and any that is full, so that it can fill with today's cases."""
    room = _LARGEST_FOLDER
    for file in sorted(own.parent.glob("*.sqlite"), key=lambda file: (file != own, -file.stat().st_mtime)):
        size = file.stat().st_size
        room -= size
        if room < 0 or size >= _LARGEST_FILE:
            for part in own.parent.glob(f"{file.name}*"):
                part.unlink(missing_ok=True)
