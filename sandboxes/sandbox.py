"""One warm sandbox, which takes jobs in batches."""

import contextlib
import threading
from collections.abc import Iterable, Sequence

from modernize.formats.errors import last_lines
from modernize.sandboxes.backend import Backend, Connection, SandboxLayout
from modernize.sandboxes.cache import digest
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Flag, Job, JobResult, ProtocolError, decode_results, encode_job

_BATCH_BYTES = 8 * 1024**2
"""As in the runner's main.c. Larger batches would save few round trips, and are held in memory twice."""
_SILENCE_SECONDS = 90
"""How long a runner may say nothing, on top of a job's own time. It covers a host's start on a busy machine."""
_BACKSTOP_FACTOR = 10
"""As in the runner's timer.c: on a busy machine a job may take so many times its limit."""
_ATTEMPTS = 3
"""A sandbox that dies once may have been the machine's victim. One that dies so often will not recover."""
_STREAMS = 5
"""Each may be as large as the output limit: standard output and error, the reply, the probes' record and the files."""


class SandboxRestartedError(SandboxError):
    """The sandbox died, and with it the working folder that a job needed. Its case has to start again."""


class Sandbox:
    """An isolated runner, for one thread at a time. Started on first use, and again if it dies."""

    def __init__(self, backend: Backend, layout: SandboxLayout) -> None:
        self._backend = backend
        self._layout = layout
        self._connection: Connection | None = None
        self._starting = threading.Lock()

    @property
    def identity(self) -> str:
        """The same for any two that would give a job the same result."""
        layout = self._layout
        trees = (part for tree in (self._backend.support, *layout.trees) for part in (tree.key, tree.mount))
        return digest(self._backend.name, layout.installed.identity, *trees)

    def start(self) -> None:
        """If that fails, it is tried again on first use, which reports why."""
        with contextlib.suppress(SandboxError):
            self._connected()

    def start_ahead(self) -> "Sandbox":
        """Starts it in the background."""
        threading.Thread(target=self.start, daemon=True).start()
        return self

    def _connected(self) -> Connection:
        with self._starting:
            self._connection = self._connection or self._backend.connect(self._layout)
            return self._connection

    def run(self, jobs: Iterable[Job]) -> list[JobResult]:
        """The results of the first jobs, and of at least one. A batch ends at the first job that passes a limit."""
        batch, parts, size = [], [], 0
        for job in jobs:
            batch.append(job)
            parts.append(encode_job(job))
            size += len(parts[-1])
            if size > _BATCH_BYTES:
                break
        message = b"".join([size.to_bytes(4, "little"), *parts])
        for _ in range(_ATTEMPTS):
            connection = self._connected()
            try:
                connection.send(message)
                return decode_results(_receive(connection, batch), batch)
            except (OSError, ProtocolError) as problem:
                self.close()
                reason = last_lines(connection.complaint()) or str(problem)
            if batch[0].flags & Flag.KEEP_FOLDER:
                raise SandboxRestartedError(f"The {self._backend.name} sandbox stopped: {reason}")
        raise SandboxError(f"The {self._backend.name} sandbox stopped {_ATTEMPTS} times in a row: {reason}")

    def run_one(self, job: Job) -> JobResult:
        return self.run([job])[0]

    def close(self) -> None:
        if self._connection:
            self._backend.disconnect(self._connection)
            self._connection = None


def _receive(connection: Connection, jobs: Sequence[Job]) -> bytes:
    patience = _SILENCE_SECONDS + 2 * _BACKSTOP_FACTOR * max(job.limits.seconds for job in jobs)
    largest = 2 * _BATCH_BYTES + 2 * _STREAMS * max(job.limits.output_bytes for job in jobs)
    message = bytearray()
    while len(message) < 4 or len(message) < 4 + int.from_bytes(message[:4], "little"):
        if not (more := connection.receive(patience)):
            raise ConnectionError("its runner ended")
        message += more
        if len(message) > largest:
            raise ProtocolError("its runner sent more than the jobs could have made")
    return bytes(memoryview(message)[4:])
