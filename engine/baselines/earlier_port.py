"""Finds the port of which a baseline was made. A report names it only by its digest."""

import base64
import io
import json
import os
import stat
import subprocess
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from modernize.formats.entries import CODE, FILE_MODE, FOLDER_MODE, Entries, Entry
from modernize.sandboxes.cache import finished_folder
from modernize.sandboxes.private_files import LIBRARIES, PrivateFiles
from modernize.sandboxes.trees import Tree, key_of

_LARGEST_UNPACKED = 28 * 1024**2
"""Bytes. A baseline may come with a pull request, and a few compressed kilobytes can unpack to gigabytes."""
_COMMITS_TRIED = 3
"""A baseline is often committed a little after it was made. Each commit that is tried reads the whole root."""
_GIT_SECONDS = 60
"""For one command. A git that hangs then costs the earlier port, and not the run."""


def earlier_port(digest: str, packed: str | None, today: Entries, root: Path, baseline: Path) -> Entries | None:
    """The files that have this digest: from the baseline's own `port`, the cache of builds, or git's history."""
    candidates = _candidates(digest, packed, today, root, baseline)
    return next((files for files in candidates if key_of(files) == digest), None)


def public_digest(files: Entries, root: Path) -> str:
    """Of what every checkout of a root has."""
    private = PrivateFiles(root)
    return key_of({name: each for name, each in files.items() if not stat.S_ISDIR(each.mode) and name not in private})


def committed_port(digest: str, today: Entries, root: Path, baseline: Path) -> Entries | None:
    """The files in git's history that have this public digest. No private file of today's is among them."""
    candidates = (each for files in _committed(root, baseline) for each in _completed(files, today, lambda name: False))
    return next((files for files in candidates if public_digest(files, root) == digest), None)


def _candidates(digest: str, packed: str | None, today: Entries, root: Path, baseline: Path) -> Iterator[Entries]:
    if own := unpacked(packed):
        yield from _completed(own, today, _is_hidden)
    if folder := finished_folder("trees", digest):
        yield Tree(digest, folder, CODE).entries()
    private = PrivateFiles(root)
    for files in _committed(root, baseline):
        yield from _completed(files, today, private.__contains__)


def unpacked(packed: str | None) -> dict[str, Entry]:
    """The files in a report's `port`, or none if that is missing or damaged."""
    try:
        files = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed or ""), _LARGEST_UNPACKED))
        return {name: Entry(text.encode("latin-1"), FILE_MODE | mode & 0o111) for name, (mode, text) in files.items()}
    except (ValueError, TypeError, AttributeError, RecursionError, zlib.error):
        return {}


def with_todays_libraries(own: Entries, today: Entries) -> Entries:
    """A packed port, with today's files in place of those that are never packed."""
    return next(_completed(own, today, _is_hidden))


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") for part in PurePosixPath(name).parts)


def _completed(own: Entries, today: Entries, is_local: Callable[[str], bool]) -> Iterator[Entries]:
    """What the whole root may have been, the fullest first. Neither git nor `port` keeps all that a root holds."""
    links, libraries, local, empty_folders = {}, {}, {}, {}
    parents = _folders_of(today)
    for name, entry in today.items():
        if name in parents:
            continue
        if not LIBRARIES.isdisjoint(PurePosixPath(name).parts):
            libraries[name] = entry
        elif stat.S_ISDIR(entry.mode):
            empty_folders[name] = entry
        elif is_local(name):
            local[name] = entry
        elif stat.S_ISLNK(entry.mode):
            links[name] = entry
    roots = [{**links, **own}]
    for extra in filter(None, [libraries, local, empty_folders]):
        roots = [each for files in roots for each in ({**extra, **files}, files)]
    for files in roots:
        yield {**files, **_folders_of(files)}


def _folders_of(files: Entries) -> dict[str, Entry]:
    return {str(parent): Entry(b"", FOLDER_MODE) for name in files for parent in PurePosixPath(name).parents[:-1]}


def _committed(root: Path, baseline: Path) -> Iterator[dict[str, Entry]]:
    """The root as it was when the baseline was committed, and in the few commits before that which changed it."""
    folder = baseline.resolve().parent
    if folder.is_relative_to(root.resolve()):
        return  # The root is untrusted, and a repository in it could have git run a command.
    path = os.path.relpath(root.resolve(), folder)
    start = _git(folder, "rev-list", "-1", "HEAD", "--", baseline.resolve().name).strip().decode() or "HEAD"
    for commit in _git(folder, "rev-list", f"-{_COMMITS_TRIED}", start, "--", path).decode().split():
        rows = _git(folder, "ls-tree", "-rz", "--full-tree", f"{commit}:./{path}").split(b"\0")[:-1]
        listed = (row.partition(b"\t") for row in rows if row.startswith(b"100"))  # Plain files, as `MODE blob ID`.
        plain = [(os.fsdecode(name), head.split()[0], head.split()[2]) for head, _, name in listed]
        contents = io.BytesIO(_git(folder, "cat-file", "--batch", given=b"".join(blob + b"\n" for *_, blob in plain)))
        files = {}
        for name, mode, _ in plain:
            size = contents.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                return  # A partial clone lacks the file.
            content = contents.read(int(size) + 1)[:-1]
            is_executable = mode == b"100755" or content.startswith(b"#!")
            files[name] = Entry(content, FILE_MODE | 0o111 if is_executable else FILE_MODE)
        yield files


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Its output, or nothing where there is no git or no repository. It fetches nothing."""
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    settings = {**os.environ, "GIT_ALLOW_PROTOCOL": "none"}
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=settings, timeout=_GIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return done.stdout if done.returncode == 0 else b""
