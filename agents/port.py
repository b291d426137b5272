"""The modern root on disk: the one place where a run changes a user's code."""

import os
import stat
import tempfile
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from modernize.agents.changes import Changes, Files, changed, changes_between
from modernize.agents.errors import BadReplyError, RunStoppedError
from modernize.agents.settings import secret
from modernize.formats.entries import Entry
from modernize.formats.errors import BundleError
from modernize.reports.files import OutputError
from modernize.sandboxes.trees import read_folder

_LONGEST_NAME, _LONGEST_PATH = 200, 1000
"""In bytes, with room to spare under what file systems allow. A model chooses the names."""
_NEVER_WRITTEN = {".git", ".hg", ".svn", ".modernize", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
"""No sandbox sees these, so no search would have judged the change."""


def write_whole(file: Path, content: bytes, mode: int | None = None) -> None:
    """A run that is killed leaves the old file or the new one."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".modernize-", dir=file.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.write_bytes(content)
            if mode is not None:
                draft.chmod(mode)
            draft.replace(file)
    except OSError as problem:
        raise OutputError(f"{file} cannot be written: {problem.strerror}.") from None


class PortFolder:
    """The modern root on disk. It checks each edit, and is the only writer there."""

    def __init__(self, root: Path, bundle_folder: Path, private: Collection[Path]) -> None:
        """The root need not exist yet. `private` is what it may hold that is no part of it."""
        self.root = root
        self._real = root.resolve()
        self._within = bundle_folder if self._real.is_relative_to(bundle_folder.resolve()) else root
        self._private = {path.resolve() for path in private} - {self._real, *self._real.parents}
        self.files = self._read()
        """As last read or written."""

    def _read(self) -> Files:
        try:
            return read_folder(self.root, within=self._within, without=self._private) if self.root.exists() else {}
        except OSError as problem:
            raise BundleError(f"{problem.filename} cannot be read: {problem.strerror}.") from None

    def check(self, before: Files, changes: Changes) -> None:
        """Raises BadReplyError for changes that may not be made."""
        after = changed(before, changes)
        folders = {str(parent) for name in after for parent in PurePosixPath(name).parents}
        key = secret()
        for name, entry in changes.items():
            self._check_path(name)
            if any(each and not stat.S_ISREG(each.mode) for each in (entry, before.get(name))):
                raise BadReplyError(f"`{name}` is a link or a folder. Only plain files can be written or deleted.")
            parents = (before.get(str(parent)) or after.get(str(parent)) for parent in PurePosixPath(name).parents)
            if entry and (name in folders or any(each and not stat.S_ISDIR(each.mode) for each in parents)):
                raise BadReplyError(f"`{name}` would make one path both a file and a folder. Choose another.")
            if entry and key and key.encode() in entry.content:
                raise BadReplyError(f"`{name}` holds the API key, which must not reach a sandbox. Leave it out.")

    def _check_path(self, name: str) -> None:
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts or not relative.parts or str(relative) != name:
            raise BadReplyError(f"`{name}` is outside the port's folder. Give a relative path with no `..`.")
        is_too_long = len(name) > _LONGEST_PATH or any(
            len(part.encode(errors="replace")) > _LONGEST_NAME for part in relative.parts
        )
        if is_too_long or not name.isprintable():
            raise BadReplyError(f"{name!r:.80} cannot be a file's name.")
        path = self._real / relative
        is_hidden = any(map(path.is_relative_to, self._private)) or _NEVER_WRITTEN & {
            part.lower() for part in relative.parts
        }
        in_environment = any((self._real / each / "pyvenv.cfg").is_file() for each in relative.parents[:-1])
        if is_hidden or in_environment or relative.name == "pyvenv.cfg":
            raise BadReplyError(f"`{name}` is no part of the port, and may not be changed.")
        if Path(os.path.realpath(path)) != path:
            raise BadReplyError(f"`{name}` is reached through a link, and may not be changed by that path.")

    def write(self, files: Files) -> None:
        changes = changes_between(self.files, files)
        if not changes:
            return
        if touched := changes.keys() & changes_between(self.files, self._read()).keys():
            raise RunStoppedError(
                "changed-on-disk",
                f"{self.root / min(touched)} changed during the run, so it was left as it is. "
                "The edit is among the run's diffs.",
            )
        for name, entry in sorted(changes.items(), key=lambda pair: pair[1] is not None):
            self._put(self._real / name, self.files.get(name), entry)
        self.files = files

    @staticmethod
    def _put(path: Path, old: Entry | None, new: Entry | None) -> None:
        if new:
            mode = path.stat().st_mode if old and old.mode == new.mode else new.mode
            return write_whole(path, new.content, stat.S_IMODE(mode))
        try:
            return path.unlink()
        except OSError as problem:
            raise OutputError(f"{path} cannot be deleted: {problem.strerror}.") from None
