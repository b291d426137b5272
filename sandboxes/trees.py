"""Folders that a sandbox sees read-only. Each is a copy in the cache, so an edit during a run changes nothing."""

import os
import stat
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from modernize.formats.entries import FILE_MODE, FOLDER_MODE, LINK_MODE, Entries, Entry
from modernize.formats.errors import BundleError
from modernize.sandboxes.cache import cache_root, cached_folder, digest

WORK = "/work"

MAX_CODE_BYTES = 1024**3
"""A root is read into memory whole."""
_NOT_CODE = {".git", ".hg", ".svn", ".modernize", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_MARKS_OF_TOOLS = (["pyvenv.cfg"], ["report.json", "report.sarif", "junit.xml"])


@dataclass(frozen=True)
class Tree:
    """A folder of the cache, named by its content, and the path at which a sandbox sees it."""

    key: str
    folder: Path
    mount: str

    @cached_property
    def names(self) -> dict[str, bool]:
        """Whether each path in the tree is a folder."""
        found = {}
        for parent, folders, files in os.walk(self.folder):
            for name in (*folders, *files):
                found[os.path.relpath(os.path.join(parent, name), self.folder)] = name in folders
        return found

    def entries(self) -> dict[str, Entry]:
        """Its content. Links are not followed, since a build made them."""
        return {name: _entry(self.folder / name) for name in sorted(self.names)}

    def read(self, name: str) -> bytes:
        """A file at its top. A link there may name any file of the host, so it gives nothing."""
        path = self.folder / name
        return path.read_bytes() if stat.S_ISREG(path.lstat().st_mode) else b""


def _entry(path: Path) -> Entry:
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return Entry(os.fsencode(os.readlink(path)), LINK_MODE)
    if stat.S_ISDIR(mode):
        return Entry(b"", FOLDER_MODE)
    content = path.read_bytes()
    return Entry(content, FILE_MODE | (0o111 if mode & 0o100 or content.startswith(b"#!") else 0))


def key_of(entries: Entries) -> str:
    return digest(*(part for name, entry in sorted(entries.items()) for part in (name, str(entry.mode), entry.content)))


def store(entries: Entries, mount: str, key: str | None = None) -> Tree:
    key = key or key_of(entries)
    return Tree(key, cached_folder("trees", key, lambda folder: write_entries(entries, folder)), mount)


def write_entries(entries: Entries, folder: Path) -> None:
    """The names may come from a sandbox. None leaves the folder, and nothing is written through a link."""
    links = {name for name, entry in entries.items() if stat.S_ISLNK(entry.mode)}
    folders = {folder}
    for name, entry in entries.items():
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts or str(relative) != name:
            continue
        if any(str(parent) in links for parent in relative.parents):
            continue
        path = folder / relative
        needed = [*reversed(relative.parents), *([relative] if stat.S_ISDIR(entry.mode) else [])]
        for parent in (folder / each for each in needed):
            if parent not in folders:
                parent.mkdir()
                parent.chmod(0o755)
                folders.add(parent)
        if name in links:
            path.symlink_to(os.fsdecode(entry.content))
        elif stat.S_ISREG(entry.mode):
            with path.open("xb") as file:
                file.write(entry.content)
            path.chmod(0o755 if entry.mode & 0o100 else 0o644)


def _is_made_by_a_tool(path: Path) -> bool:
    """A virtual environment, or a run's reports, which hold the legacy side's traces."""
    return os.path.isdir(path) and any(all(os.path.isfile(path / name) for name in names) for names in _MARKS_OF_TOOLS)


def is_litter(target: Path, boundary: Path) -> bool:
    """Whether it lies in what a tool has left inside the boundary."""
    inner = [path for path in (target, *target.parents) if boundary in path.parents]
    return any(path.name in _NOT_CODE or _is_made_by_a_tool(path) for path in inner)


def _may_be_copied(target: Path, boundary: Path) -> bool:
    return target.is_relative_to(boundary) and not is_litter(target, boundary)


def read_folder(root: Path, *, within: Path | None = None, without: Collection[Path] = ()) -> dict[str, Entry]:
    """A folder's content, less tools' litter and the paths in `without`.

    A link inside the folder stays a link. One to elsewhere `within` the bundle is replaced by what it names.
    """
    root = root.resolve()
    boundary = within.resolve() if within else root
    hidden = {path.resolve() for path in (*without, cache_root())} - {root, *root.parents}
    entries: dict[str, Entry] = {}
    size = 0
    pending = [(root, "", {root})]
    while pending:
        folder, prefix, followed = pending.pop()
        for path in sorted(folder.iterdir()):
            name = prefix + path.name
            if path.name in _NOT_CODE or path in hidden or _is_made_by_a_tool(path):
                continue
            target = Path(os.path.realpath(path)) if path.is_symlink() else path
            if target != path:
                is_hidden = any(map(target.is_relative_to, hidden))
                if target.is_relative_to(root) and not is_hidden:
                    entries[name] = Entry(os.fsencode(os.path.relpath(target, (root / name).parent)), LINK_MODE)
                    continue
                if is_hidden or not _may_be_copied(target, boundary) or target in followed:
                    raise BundleError(
                        f"{path} links to {target}, which this side may not read. Put a copy in its place."
                    )
            if target.is_dir():
                entries[name] = Entry(b"", FOLDER_MODE)
                pending.append((target, name + "/", followed | {target}))
            elif target.is_file():
                size += target.stat().st_size
                if size > MAX_CODE_BYTES:
                    raise BundleError(f"{root} holds over {MAX_CODE_BYTES >> 30} GB. Move its bulk data elsewhere.")
                entries[name] = _entry(target)
    return entries


def read_root(root: Path, bundle: Path, without: Collection[Path]) -> dict[str, Entry]:
    """A side's files. Its links may lead elsewhere in the bundle only if it lies there itself. Raises BundleError."""
    is_in_bundle = root.resolve().is_relative_to(bundle.resolve())
    try:
        return read_folder(root, within=bundle if is_in_bundle else root, without=without)
    except OSError as problem:
        raise BundleError(f"{problem.filename} cannot be read: {problem.strerror}.") from None
