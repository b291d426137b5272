"""The user's cache, in which everything is named by its content."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs
from filelock import FileLock

from modernize.sandboxes.errors import SandboxError

UNFINISHED = "unfinished"
"""Holds a note for each folder that is being filled, so that nobody has to search for them."""


def cache_root() -> Path:
    return Path(os.environ.get("MODERNIZE_CACHE") or platformdirs.user_cache_dir("modernize")).absolute()


def digest(*parts: str | bytes) -> str:
    whole = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        whole.update(len(data).to_bytes(8, "little"))
        whole.update(data)
    return whole.hexdigest()


def lock(kind: str, key: str) -> FileLock:
    """Keeps two threads or two runs from making the same thing at once."""
    folder = cache_root() / kind
    with writing_the_cache():
        folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{key[:24]}.lock")


def finished_folder(kind: str, key: str) -> Path | None:
    """The folder for this key, if it has been filled. It then counts as just used, which keeps it from being pruned."""
    if not re.fullmatch(r"\w+", key):  # It may come from a stored file.
        return None
    folder = cache_root() / kind / key[:24]
    try:
        os.utime(folder.with_suffix(".done"))
    except OSError:
        if not os.path.exists(folder.with_suffix(".done")):  # Or else it is only another user's.
            return None
    return folder if folder.exists() else None


def cached_folder(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder for this key, filled if it has not been. What a killed run left half done is done again."""
    if folder := finished_folder(kind, key):
        return folder
    folder = cache_root() / kind / key[:24]
    finished = folder.with_suffix(".done")
    with writing_the_cache(), lock(kind, key):
        if not (finished.exists() and folder.exists()):
            note = cache_root() / UNFINISHED / f"{kind}.{folder.name}"
            note.parent.mkdir(exist_ok=True)
            note.touch()
            try:
                finished.unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                folder.chmod(0o755)
                fill(folder)
                finished.touch()
            finally:
                _settle(note, folder)
    return folder


def discard_unfinished(note: Path) -> None:
    """Raises filelock's Timeout if a live run is filling that folder."""
    if named := re.fullmatch(r"([\w-]+)\.([0-9a-f]{24})", note.name):
        kind, key = named.groups()
        with lock(kind, key).acquire(timeout=0):
            _settle(note, cache_root() / kind / key)


def _settle(note: Path, folder: Path) -> None:
    if not folder.with_suffix(".done").exists():
        shutil.rmtree(folder, ignore_errors=True)
    note.unlink(missing_ok=True)


@contextlib.contextmanager
def writing_the_cache() -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        raise SandboxError(
            f"The cache at {cache_root()} cannot be written: {problem.strerror or problem}. "
            "Free some space, or set MODERNIZE_CACHE to another folder."
        ) from None
