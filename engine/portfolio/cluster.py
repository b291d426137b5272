"""`--cluster`: each bundle is one task on Dask, whose scheduler runs it again if its worker is lost."""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import tempfile
import time
import uuid
from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from importlib import metadata
from pathlib import Path

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, Future, KilledWorker, get_worker, wait

from modernize.engine.events import Listener, Preparing
from modernize.engine.portfolio.attempts import BundleAttempt, Mishap, PortfolioOptions, mishap_of
from modernize.engine.portfolio.members import Member
from modernize.engine.portfolio.parcels import Parcel, WorkerAnswer
from modernize.formats.errors import BundleError, last_lines
from modernize.formats.report import Notice
from modernize.sandboxes.errors import SandboxError

_PARCELS_FOR_A_THREAD = 2
"""One to run and one at hand. The scheduler holds each in memory until it is done."""
_WAIT_FOR_A_WORKER = "5 minutes"
_POLL_SECONDS = 0.5
"""How soon a cancelled task or a new worker is noticed. More often asks the scheduler more, to no gain."""


class WorkerError(Exception):
    """The worker could not verify the bundle. It says nothing about the bundle."""


def attempts_on_cluster(
    address: str, members: Iterable[Member], search: PortfolioOptions, listener: Listener, without: Collection[Path]
) -> Generator[BundleAttempt, None, None]:
    """In the order in which they finish. `without` is never sent. Raises SandboxError if the cluster fails."""
    waiting, running = deque(members), dict[Future[tuple[str, WorkerAnswer]], Member]()
    with _connected(address) as client:
        while waiting or running:
            room = _PARCELS_FOR_A_THREAD * _threads(client, listener)
            while waiting and len(running) < room:
                member = waiting.popleft()
                try:
                    parcel = Parcel.of(member, search, without)
                except BundleError as problem:
                    yield BundleAttempt(name=member.name, result=mishap_of(problem))
                else:
                    # The parcel goes inside the task. Data that was scattered would be lost with its worker.
                    key = f"modernize-{uuid.uuid4().hex}"
                    running[client.submit(_verify_parcel, pickle.dumps(parcel), key=key, retries=1)] = member
            with contextlib.suppress(TimeoutError):
                wait(list(running), timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            for future in [each for each in running if each.done()]:
                if made := _collected(future, running[future]):
                    del running[future]
                    yield made


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Client]:
    """When the client closes, the scheduler cancels its tasks."""
    for name in ("distributed", "distributed.client"):  # They log a traceback for what is reported here in a line.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "2 GB"}):
            try:
                client = Client(address, name="modernize", set_as_default=True)
            except (ValueError, TypeError) as problem:
                raise BundleError(f"--cluster: {problem}. Give a scheduler, such as tcp://10.0.0.5:8786.") from None
            with client:
                yield client
    except (OSError, CancelledError) as problem:
        raise SandboxError(f"The Dask scheduler at {address} does not answer: {problem}") from None


def _threads(client: Client, listener: Listener) -> int:
    """Of all the workers, once there is one."""
    patience = parse_timedelta(dask.config.get("distributed.scheduler.no-workers-timeout", None) or _WAIT_FOR_A_WORKER)
    deadline = time.monotonic() + patience
    while True:
        if client.status != "running" or client.scheduler is None:
            raise ConnectionError("the connection was lost")
        if threads := sum(client.nthreads().values()):
            return int(threads)
        if time.monotonic() > deadline:
            raise SandboxError(f"The cluster has had no worker for {patience:g} s. Start one with `dask worker`.")
        listener(Preparing("Waiting for a worker", ""))
        time.sleep(_POLL_SECONDS)


def _collected(future: "Future[tuple[str, WorkerAnswer]]", member: Member) -> BundleAttempt | None:
    """None if the answer was lost with its worker, so that the task runs again."""
    try:
        worker, answer = future.result(timeout=_POLL_SECONDS)
        return answer.received(member).model_copy(update={"worker": worker})
    except TimeoutError:
        return None
    except CancelledError:
        raise
    except (KilledWorker, WorkerError, ImportError, OSError) as problem:
        mishap = Mishap(outcome="inconclusive", problem=Notice(name="worker-failed", message=str(problem)))
    except Exception as problem:
        mishap = mishap_of(problem)
    return BundleAttempt(name=member.name, result=mishap)


def _verify_parcel(pickled: bytes) -> tuple[str, WorkerAnswer]:
    """The task."""
    worker, parcel = get_worker(), pickle.loads(pickled)
    if (version := metadata.version("modernize-verify")) != parcel.modernize:
        raise WorkerError(f"The worker {worker.name} has modernize {version}. Install {parcel.modernize} there.")
    share_of_cores = max(1, (os.cpu_count() or 1) // worker.state.nthreads)
    search = parcel.search.model_copy(update={"jobs": parcel.search.jobs or min(share_of_cores, 8)})
    task = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryDirectory(prefix="modernize-") as folder, tempfile.TemporaryFile() as log:
        scratch = Path(folder).resolve()
        member = parcel.unpack(scratch)
        (scratch / "task").write_bytes(pickle.dumps((member, search)))
        command = [sys.executable, "-P", "-m", "modernize.engine.portfolio.apart", str(scratch)]
        # In a session of its own, since a Ctrl-C meant for the worker must not pass for the bundle's result.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True) as child:
            while child.poll() is None and task.state != "cancelled":
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
        if child.returncode:
            log.seek(0)
            raise WorkerError(f"Its process on {worker.name} ended with {child.returncode}. {last_lines(log.read())}")
        return str(worker.name), parcel.answer((scratch / "attempt.json").read_text(), member)
