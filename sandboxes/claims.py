"""Tells what a live run holds from what a killed one left. The kernel lets go of a lock however its holder dies."""

import atexit
import contextlib
import functools
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from modernize.sandboxes.cache import UNFINISHED, cache_root, discard_unfinished, writing_the_cache
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.pruning import prune_builds

_CLAIMS, _SCRATCH = "claims", "scratch"
_NAME_BYTES = 12
"""Random ones. Its name is then as long as a key of the cache, and no two runs draw the same."""


class Lease:
    """A name for things that a run makes outside its own process."""

    def __init__(self, kind: str) -> None:
        self.name = secrets.token_hex(_NAME_BYTES)
        self._file = cache_root() / _CLAIMS / f"{kind}.{self.name}"
        self._lock = FileLock(self._file, thread_local=False)
        with writing_the_cache():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            while not self._file.exists():  # Another run saw it before it was locked, and cleared it.
                self._lock.release()
                self._lock.acquire()

    def give_up(self, *, is_cleared: bool = True) -> None:
        """What is not cleared is left to a later run."""
        self._lock.release()
        with contextlib.suppress(OSError):
            if is_cleared:
                self._file.unlink()
            else:
                self._file.touch()


def abandoned(kind: str) -> Iterator[str]:
    """The names that no live run holds. Each is forgotten once the caller asks for the next."""
    for file in (cache_root() / _CLAIMS).glob(f"{kind}.{'[0-9a-f]' * 2 * _NAME_BYTES}"):
        with contextlib.suppress(Timeout, PermissionError), FileLock(file, timeout=0):
            yield file.suffix[1:]
            file.unlink(missing_ok=True)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that does not pile up when runs are killed."""
    claim = Lease(_SCRATCH)
    folder = cache_root() / _SCRATCH / claim.name
    try:
        with writing_the_cache():
            folder.mkdir(mode=0o700, parents=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        claim.give_up()


@functools.cache
def _claim_the_builds(root: Path) -> None:
    """Until this process ends, no run prunes a build of that cache that is used from now on."""
    atexit.register(Lease(f"since-{int(time.time()) - 1}").give_up)


def _start_of_the_oldest_run() -> float:
    list(abandoned("since-*"))
    starts = (file.stem.removeprefix("since-") for file in (cache_root() / _CLAIMS).glob("since-*.*"))
    return min((int(start) for start in starts if start.isdecimal()), default=0)


def clear_abandoned_files() -> None:
    """What killed runs left, and the builds for which there is no more room."""
    with contextlib.suppress(OSError, SandboxError):  # It only frees space.
        _claim_the_builds(cache_root())
        for name in abandoned(_SCRATCH):
            shutil.rmtree(cache_root() / _SCRATCH / name, ignore_errors=True)
        for note in (cache_root() / UNFINISHED).glob("*"):
            with contextlib.suppress(Timeout):
                discard_unfinished(note)
        prune_builds(_start_of_the_oldest_run())
