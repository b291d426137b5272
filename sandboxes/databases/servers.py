"""PostgreSQL and MariaDB: a real server in the side's sandbox, kept by the host in runners/databases/."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from modernize.formats.database import DatabaseSetup
from modernize.formats.entries import SUPPORT, Entry
from modernize.formats.errors import last_lines
from modernize.formats.trace import Outcome
from modernize.formats.values import Value
from modernize.sandboxes import zone_data
from modernize.sandboxes.backend import Backend, SandboxLayout
from modernize.sandboxes.databases.database import DatabaseEngine
from modernize.sandboxes.databases.dumps import read_dump
from modernize.sandboxes.databases.server_programs import server_tree
from modernize.sandboxes.databases.tables import unreadable
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Flag, Job, JobResult, Limits
from modernize.sandboxes.sandbox import Sandbox, SandboxRestartedError
from modernize.sandboxes.trees import store
from modernize.sandboxes.workshop import BASE_ENVIRONMENT

_STATE = "/database"
_SCRIPTS = "/database-scripts"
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
    url: str
    packages: Sequence[str]
    """Debian's."""


POSTGRESQL = ServerKind(
    "PostgreSQL",
    "postgresql://app:app@127.0.0.1:5432/app",
    ["postgresql-15", "postgresql-client-15", "tzdata", "libc-bin"],
)
MARIADB = ServerKind("MariaDB", "mysql://app:app@127.0.0.1:3306/app", ["mariadb-server-core", "mariadb-client-core"])


class ServerDatabase(DatabaseEngine):
    """A database that runs as a service in the sandbox, and takes its commands through a host script."""

    def __init__(self, setup: DatabaseSetup, kind: ServerKind) -> None:
        super().__init__(setup)
        self.url = kind.url
        self._kind = kind
        self._environment = {
            **BASE_ENVIRONMENT,
            **zone_data.ENVIRONMENT,
            "TZ": setup.timezone,
            "FIRST_CLOCK": str(int(setup.clock.timestamp())),
        }
        # Most steps leave the tables as they were.
        self._read = functools.lru_cache(maxsize=8)(functools.partial(read_dump, across_engines=setup.across_engines))

    def added_to(self, layout: SandboxLayout, backend: Backend) -> SandboxLayout:
        server = server_tree(self._kind.name, self._kind.packages, backend)
        scripts = {f"{number}.sql": Entry(script.text.encode()) for number, script in enumerate(self.setup.scripts)}
        return replace(layout, trees=[server, store(scripts, _SCRIPTS), *layout.trees], kept_folders=[_STATE])

    def start(self, sandbox: Sandbox) -> list[str]:
        result = sandbox.run_one(self._host_job("version"))
        self._require(result)
        version = result.reply.decode(errors="replace").removeprefix(self._kind.name).split()[0].partition("-")[0]
        return [f"Its database is {self._kind.name} {version}."]

    def around(self, job: Job, clock: int, *, is_first: bool, is_fresh: bool) -> tuple[list[Job], list[Job]]:
        if is_first:
            before = self._host_job(f"{'rebuild' if is_fresh else 'reset'} {clock}")
        else:
            before = self._host_job(f"clock {clock}", Flag.KEEP_FOLDER)
        # If the sandbox dies after the reset, the case has to start again.
        job.flags |= Flag.KEEP_FOLDER
        dump = self._host_job("dump", Flag.KEEP_FOLDER)
        dump.limits = replace(dump.limits, seconds=job.limits.seconds + _DUMP_SECONDS)
        return [before], [dump]

    def tables(self, before: Sequence[JobResult], last: JobResult) -> Value:
        if not before[0].succeeded:
            reason = last_lines(before[0].stderr, 6) or before[0].outcome
            raise SandboxRestartedError(f"{self._kind.name} stopped in the sandbox: {reason}")
        if last.outcome is not Outcome.FINISHED:
            return unreadable(f"reading it {last.outcome}")
        if not last.succeeded or last.stderr:
            return unreadable(last_lines(last.stderr, 1) or "the server stopped")
        return self._read(last.reply)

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
