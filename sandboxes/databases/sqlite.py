"""SQLite: a file in the working folder, which is written before a case and read after each step."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from modernize.formats.database import DatabaseSetup
from modernize.formats.entries import Entry
from modernize.formats.values import Value
from modernize.sandboxes.databases.database import DatabaseEngine
from modernize.sandboxes.databases.sqlite_reading import read_tables
from modernize.sandboxes.databases.sqlite_seeding import seeded_file
from modernize.sandboxes.jobs import Job, JobResult
from modernize.sandboxes.trees import WORK

_FILE = "app.db"
_COPIES_OF_THE_SEED = 3
"""The file, its log and its journal. They do not use up a case's limit on output."""


class Sqlite(DatabaseEngine):
    """A database that is a file in the working folder. The engine seeds and reads it, outside the sandbox."""

    url = f"sqlite:///{WORK}/{_FILE}"
    own_files = tuple(_FILE + suffix for suffix in ("", "-wal", "-shm", "-journal"))
    is_in_files = True

    def __init__(self, setup: DatabaseSetup) -> None:
        super().__init__(setup)
        self._seeded = seeded_file(setup)
        # Most steps leave the file as it was.
        self._read = functools.lru_cache(maxsize=8)(functools.partial(read_tables, across_engines=setup.across_engines))

    def around(self, job: Job, clock: int | None, *, is_first: bool, is_fresh: bool) -> tuple[list[Job], list[Job]]:
        if is_first:
            job.files = {_FILE: Entry(self._seeded), **job.files}
        room = job.limits.output_bytes + _COPIES_OF_THE_SEED * len(self._seeded)
        job.limits = replace(job.limits, output_bytes=room)
        return [], []

    def tables(self, before: Sequence[JobResult], last: JobResult) -> Value:
        return self._read(*(last.files.get(_FILE + suffix, Entry()).content for suffix in ("", "-wal", "-journal")))
