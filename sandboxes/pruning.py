"""Keeps the cache of builds within a size, by dropping those that were used longest ago."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import Timeout

from modernize.formats.errors import BundleError
from modernize.sandboxes.cache import UNFINISHED, cache_root, lock

_BUILDS = ("trees", "probes", "php-probes")
"""The kinds that gain a folder with each edit of a side. Runtimes are few, and slow to install again."""
_MARK = re.compile(r"[0-9a-f]{24}\.done")
_DEFAULT_MEGABYTES = 2000
"""Room for a few large bundles with their dependencies. Less would have them built again."""
_MOST_BUILDS = 2000
"""Every run reads the mark of each, which for this many takes a few hundredths of a second."""


def prune_builds(spared_since: float) -> None:
    """A build that was used at that time or later stays, since a live run may have it mounted."""
    room = _most_bytes()
    builds = []
    for mark in _marks():
        with contextlib.suppress(FileNotFoundError):  # Another run is pruning too.
            builds.append((os.stat(mark).st_mtime, _size_of(mark), mark))
    for number, (used, size, mark) in enumerate(sorted(builds, reverse=True)):
        room -= size
        if (room < 0 or number >= _MOST_BUILDS) and used < spared_since:
            with contextlib.suppress(Timeout, FileNotFoundError):
                _drop(Path(mark), spared_since)


def _marks() -> Iterator[str]:
    """As plain strings, since with `Path` a full cache would add a tenth of a second to every run."""
    for kind in _BUILDS:
        with contextlib.suppress(FileNotFoundError), os.scandir(cache_root() / kind) as entries:
            yield from (entry.path for entry in entries if _MARK.fullmatch(entry.name))


def _most_bytes() -> int:
    setting = os.environ.get("MODERNIZE_CACHE_MB", "").strip() or str(_DEFAULT_MEGABYTES)
    if not setting.isdecimal():
        raise BundleError(f"MODERNIZE_CACHE_MB is `{setting}`. Give a whole number of megabytes, such as 500.")
    return int(setting) * 10**6


def _size_of(path_of_mark: str) -> int:
    """A build never changes, so it is measured once, and its mark keeps the figure."""
    with open(path_of_mark, "rb", buffering=0) as kept:
        if (text := kept.read()).isdigit():
            return int(text)
    mark = Path(path_of_mark)
    paths = (
        Path(parent, name) for parent, folders, files in os.walk(mark.with_suffix("")) for name in (*folders, *files)
    )
    size = sum(path.lstat().st_size for path in paths)
    times = mark.stat()
    with mark.open("r+") as file:  # It must not come back if it has just been dropped.
        file.write(str(size))
    os.utime(mark, ns=(times.st_atime_ns, times.st_mtime_ns))
    return size


def _drop(mark: Path, spared_since: float) -> None:
    folder = mark.with_suffix("")
    note = cache_root() / UNFINISHED / f"{folder.parent.name}.{folder.name}"
    with lock(folder.parent.name, folder.name).acquire(timeout=0):
        # From here on a run that wants it waits for the lock. If this one is killed, the note has it cleared.
        note.parent.mkdir(exist_ok=True)
        mark.rename(note)
        if note.stat().st_mtime >= spared_since:
            note.rename(mark)
            return
        shutil.rmtree(folder, ignore_errors=True)
        note.unlink()
        folder.with_suffix(".lock").unlink(missing_ok=True)
