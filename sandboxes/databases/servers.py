"""PostgreSQL and MariaDB: a real server in the side's sandbox, kept by the host in runners/databases/."""

import functools
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from modernize.formats.database import DatabaseSetup
from modernize.formats.entries import SUPPORT, Entry
from modernize.formats.errors import last_lines
from modernize.formats.trace import Outcome
from modernize.formats.values import Value
from modernize.sandboxes import zone_data
from modernize.sandboxes.backend import Backend, SandboxLayout
from modernize.sandboxes.databases import mysql_scripts, postgresql_scripts
from modernize.sandboxes.databases.database import DatabaseEngine
from modernize.sandboxes.databases.dumps import read_dump
from modernize.sandboxes.databases.front_notes import split_notes
from modernize.sandboxes.databases.server_programs import server_tree
from modernize.sandboxes.databases.tables import Tables, unreadable
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.gap_signs import NO_CONNECTION, SECOND_DATABASE
from modernize.sandboxes.jobs import Flag, Job, JobResult, Limits
from modernize.sandboxes.sandbox import Sandbox, SandboxRestartedError
from modernize.sandboxes.trees import store
from modernize.sandboxes.workshop import BASE_ENVIRONMENT

_STATE = "/database"
_SCRIPTS = "/database-scripts"
_FIRST_NAME = "app"
_AS_MYSQL_5 = (
    "--sql-mode=NO_ENGINE_SUBSTITUTION",
    "--explicit-defaults-for-timestamp=0",
    "--innodb-strict-mode=0",
)
_FIRST_SCRIPT_FAILED = 10
"""The host exits with this plus the number of the script that did not load."""
_LOADING = Limits(seconds=120, output_bytes=128 * 1024**2, memory_bytes=2 * 1024**3)
"""For the server's own jobs. A seed may be far larger than a case, so the manifest's limits do not apply."""
_DUMP_SECONDS = 10
"""On top of a case's own time. A dump waits for any lock that the side's own server still holds."""


@dataclass(frozen=True)
class ServerKind:
    """What differs between PostgreSQL and MariaDB on this side of the host."""

    name: str
    scheme: str
    port: int
    other_ports: Collection[int]
    """Where development machines and hosting firms often have it."""
    packages: Sequence[str]
    """Debian's."""
    loadable: Callable[[DatabaseSetup], list[bytes]]


POSTGRESQL = ServerKind(
    "PostgreSQL",
    "postgresql",
    5432,
    [5433, 5434, 6432, 6543, 15432, 25060, 54320, 54321, 54322],
    ["postgresql-15", "postgresql-client-15", "tzdata", "libc-bin"],
    postgresql_scripts.loadable,
)
MARIADB = ServerKind(
    "MariaDB",
    "mysql",
    3306,
    [3307, 3308, 3309, 3310, 6033, 8889, 13306, 25060, 33060, 33061],
    ["mariadb-server-core", "mariadb-client-core"],
    mysql_scripts.loadable,
)


class ServerDatabase(DatabaseEngine):
    """A database that runs as a service in the sandbox, and takes its commands through a host script.

    Applications write their database's name into statements, so it has to be the real one. It is `app` until a case
    asks for another. That case then starts again, and the name stays for the rest of the run.
    """

    def __init__(self, setup: DatabaseSetup, kind: ServerKind, ports: Collection[int] = ()) -> None:
        super().__init__(setup)
        self._kind = kind
        self._scripts = kind.loadable(setup)
        rival = MARIADB if kind is POSTGRESQL else POSTGRESQL
        self._ports = {kind.port, *kind.other_ports, *ports} - {rival.port}
        self._is_named = setup.name is not None
        self._naming = threading.Lock()
        self._take_name(setup.name or _FIRST_NAME)
        self._seed: Value = Tables(across_engines=setup.across_engines)
        # Most steps leave the tables as they were.
        self._read = functools.lru_cache(maxsize=16)(self._read_anew)

    def _take_name(self, name: str) -> None:
        self.name = name
        self.url = f"{self._kind.scheme}://app:app@127.0.0.1:{self._kind.port}/{name}"
        self._environment = {
            **BASE_ENVIRONMENT,
            **zone_data.ENVIRONMENT,
            "TZ": self.setup.timezone,
            "FIRST_CLOCK": str(int(self.setup.clock.timestamp())),
            "DATABASE_NAME": name,
            "SERVER_OPTIONS": " ".join(self._options()),
        }

    def _options(self) -> Iterator[str]:
        if self._kind is MARIADB and self.setup.has_mysql5_defaults:
            yield from _AS_MYSQL_5
        if self._kind is MARIADB and self.setup.sql_mode is not None:
            yield f"--sql-mode={self.setup.sql_mode}"

    def added_to(self, layout: SandboxLayout, backend: Backend) -> SandboxLayout:
        server = server_tree(self._kind.name, self._kind.packages, backend)
        files = {f"{number}.sql": Entry(script) for number, script in enumerate(self._scripts)}
        files |= {f"leads/{name}": Entry() for name in (self.setup.engine, *(f"{port:05}" for port in self._ports))}
        trees = [server, store(files, _SCRIPTS), *layout.trees]
        return replace(layout, trees=trees, kept_folders=[*layout.kept_folders, _STATE])

    def start(self, sandbox: Sandbox) -> list[str]:
        result = sandbox.run_one(self._host_job("version"))
        self._require(result)
        version = result.reply.decode(errors="replace").removeprefix(self._kind.name).split()[0].partition("-")[0]
        seed = sandbox.run_one(self._host_job("seed"))
        self._seed = _problem_of(seed) or self._read(split_notes(seed.reply)[1], True)
        notes = [f"Its database is {self._kind.name} {version}."]
        if self._kind is MARIADB and self.setup.has_mysql5_defaults and self.setup.sql_mode is None:
            notes.append("Its SQL mode is not strict, as in MySQL 5.6. `sql_mode` in [database] sets another.")
        return notes

    def around(self, job: Job, clock: int | None, *, is_first: bool, is_fresh: bool) -> tuple[list[Job], list[Job]]:
        before = []
        if is_first:
            before.append(self._host_job(f"{'rebuild' if is_fresh else 'reset'} {clock} {self.name}"))
        elif clock is not None:
            before.append(self._host_job(f"clock {clock}", Flag.KEEP_FOLDER))
        # If the sandbox dies after the reset, the case has to start again.
        job.flags |= Flag.KEEP_FOLDER
        dump = self._host_job("dump", Flag.KEEP_FOLDER)
        dump.limits = replace(dump.limits, seconds=job.limits.seconds + _DUMP_SECONDS)
        return before, [dump]

    def tables(self, before: Sequence[JobResult], last: JobResult) -> Value:
        if before and not before[0].succeeded:
            reason = last_lines(before[0].stderr, 6) or before[0].outcome
            raise SandboxRestartedError(f"{self._kind.name} stopped in the sandbox: {reason}")
        notes, rest = split_notes(last.reply)
        with self._naming:
            if notes.other_names and not self._is_named:
                self._is_named = True
                self._take_name(notes.other_names[0])
        if self.name in notes.other_names:
            raise SandboxRestartedError(f"The database was not yet called {self.name}.")
        return _problem_of(last) or self._read(rest, notes.is_whole)

    def _read_anew(self, dump: bytes, is_whole: bool) -> Value:
        changed = read_dump(dump, across_engines=self.setup.across_engines)
        if is_whole or not isinstance(changed, Tables):
            return changed
        return self._seed.with_newer(changed) if isinstance(self._seed, Tables) else self._seed

    def obstacles(self, last: JobResult) -> list[str]:
        notes = split_notes(last.reply)[0]
        return [
            *(f"{NO_CONNECTION} {self._kind.name}: {reason}" for reason in notes.refusals),
            *(f"{SECOND_DATABASE} `{name}` beside `{self.name}`" for name in notes.denied_names),
        ]

    def _host_job(self, request: str, flags: Flag = Flag.NONE) -> Job:
        command = ["sh", f"{SUPPORT}/databases/host.sh", self.setup.engine]
        flags |= Flag.HOSTED | Flag.SERVICE
        return Job(command, _LOADING, self._environment, request=f"{request}\n".encode(), flags=flags)

    def _require(self, result: JobResult) -> None:
        if result.succeeded:
            return
        reason = last_lines(result.stderr, 6) or str(result.outcome)
        number = result.status - _FIRST_SCRIPT_FAILED
        if result.outcome is Outcome.FINISHED and 0 <= number < len(self.setup.scripts):
            raise self.setup.scripts[number].does_not_load(self._kind.name, reason.replace("psql:<stdin>:", "line "))
        raise SandboxError(f"{self._kind.name} does not start in the sandbox:\n{reason}")


def _problem_of(dump: JobResult) -> Value:
    if dump.outcome is not Outcome.FINISHED:
        return unreadable(f"reading it {dump.outcome}")
    if not dump.succeeded or dump.stderr:
        return unreadable(last_lines(dump.stderr, 1) or "the server stopped")
    return None
