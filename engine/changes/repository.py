"""Reads a folder of a git repository, as a commit has it and as it is now.

Only plumbing is run, and none that reads a working file through a filter, so no setting or hook can run a command.
"""

import hashlib
import io
import os
import posixpath
import re
import stat
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from modernize.formats.entries import FILE_MODE, LINK_MODE, Entry
from modernize.formats.errors import BundleError, last_lines
from modernize.sandboxes.trees import MAX_CODE_BYTES, is_litter

_OPTIONS = ("--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")
_SETTINGS = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
"""They would lead every command to the hook's own repository, by a path from its top."""
_SECONDS = 300
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")
_FETCH = "In CI, fetch the history (`fetch-depth: 0`). Elsewhere, run `git fetch --unshallow`."


class _GitError(BundleError):
    """Git ran, and refused."""


class Repository:
    """The files under one folder of a working tree. All paths start at that folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            is_inside = self._git("rev-parse", "--is-inside-work-tree").strip() == b"true"
        except _GitError as problem:
            if "not a git repository" not in str(problem):
                raise
            is_inside = False
        if not is_inside:
            raise BundleError(f"--base: {folder} is not in a git working tree. Give a folder of a checkout.")

    def commit_of(self, ref: str) -> str:
        try:
            found = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", ref).decode().strip()
            # In two steps, since a name such as `:/text` takes all that follows it.
            if re.fullmatch("[0-9a-f]+", found):
                return self._git("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}").decode().strip()
        except _GitError:
            pass
        if self._git("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise BundleError(f"--base: this clone is shallow, and has no commit `{ref}`. {_FETCH}")
        raise BundleError(
            f"--base: the repository has no commit `{ref}`. Give one commit, branch or tag, such as HEAD or "
            "origin/main, and fetch it if it is not here."
        )

    def is_behind(self, commit: str) -> bool:
        """Whether the commit has others that HEAD lacks, whose changes then show as undone."""
        try:
            return self._git("merge-base", commit, "HEAD").decode().strip() != commit
        except _GitError:
            return False

    def versions(self, commit: str, without: Collection[Path] = ()) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """The files of the commit, and those of now that git does not ignore, less the untracked ones in `without`."""
        old, submodules = self._committed(commit)
        new: dict[str, Entry] = {}
        top, size = self.folder.resolve(), 0
        hidden = [path for each in without if (path := each.resolve()) not in (top, *top.parents)]
        for tag, name, has_crlf in self._listed():
            path = top / name
            if tag == "?" and (is_litter(path, top) or any(map(path.is_relative_to, hidden))):
                continue
            if os.path.realpath(path.parent) != str(path.parent):
                continue  # A link has taken the place of its folder.
            if path.is_symlink():
                new[name] = Entry(os.fsencode(os.readlink(path)), LINK_MODE)
            elif path.is_file():
                if (size := size + path.stat().st_size) > MAX_CODE_BYTES:
                    raise BundleError(f"{self.folder} holds over {MAX_CODE_BYTES >> 30} GB. Give a folder of it.")
                new[name] = _read(path)
                if name in old:
                    old[name] = self._as_checked_out(old[name], new[name], has_crlf=has_crlf)
            elif tag != "?" and os.path.lexists(path / ".git"):
                inner = Repository(path).versions(submodules.get(name, ""), without)
                for files, own in zip((old, new), inner, strict=True):
                    files.update({f"{name}/{file}": entry for file, entry in own.items()})
            elif tag == "S" and name in old:
                new[name] = old[name]  # A sparse checkout lacks it.
        return _contained(old), _contained(new)

    def _listed(self) -> Iterator[tuple[str, str, bool]]:
        """Each file with git's tag for it, and whether git takes its CRLF for LF."""
        converts = self._git("config", "--default", "false", "--get", "core.autocrlf").strip().lower()
        rows = self._git("ls-files", "-z", "-t", "--eol", "--cached", "--others", "--exclude-standard")
        for row in dict.fromkeys(rows.split(b"\0")[:-1]):
            head, _, name = row.partition(b"\t")
            is_text = b"attr/text" in head or (converts in (b"true", b"input") and b"attr/-text" not in head)
            yield chr(head[0]), os.fsdecode(name).rstrip("/"), is_text and b"w/crlf" in head

    def _committed(self, commit: str) -> tuple[dict[str, Entry], dict[str, str]]:
        """The files, and the commit of each submodule."""
        rows = self._git("ls-tree", "-rlz", commit).split(b"\0")[:-1] if commit else []
        listed = [[name, *head.split()] for head, _, name in (row.partition(b"\t") for row in rows)]
        blobs = [(os.fsdecode(name), mode, key, size) for name, mode, kind, key, size in listed if kind == b"blob"]
        if sum(int(size) for *_, size in blobs if size.isdigit()) > MAX_CODE_BYTES:
            raise BundleError(f"{self.folder} held over {MAX_CODE_BYTES >> 30} GB. Give a folder of it.")
        contents = io.BytesIO(self._git("cat-file", "--batch", given=b"".join(key + b"\n" for _, _, key, _ in blobs)))
        files = {}
        for name, mode, _, _ in blobs:
            if not (size := contents.readline().rpartition(b" ")[2].strip()).isdigit():
                raise BundleError(f"--base: this partial clone lacks {name} of that commit. Check it out once.")
            content = contents.read(int(size) + 1)[:-1]
            files[name] = Entry(content, LINK_MODE if mode == b"120000" else FILE_MODE | int(mode, 8) & 0o111)
        return files, {os.fsdecode(name): key.decode() for name, _, kind, key, _ in listed if kind == b"commit"}

    def _as_checked_out(self, old: Entry, new: Entry, *, has_crlf: bool) -> Entry:
        """A checkout converts line ends and fetches large files, and neither is a change."""
        if (pointer := _LFS_POINTER.match(old.content)) and not _LFS_POINTER.match(new.content):
            key = pointer[1].decode()
            if hashlib.sha256(new.content).hexdigest() == key:
                return new
            store = self.folder / os.fsdecode(self._git("rev-parse", "--git-common-dir").rstrip(b"\n"))
            if not (file := store / "lfs" / "objects" / key[:2] / key[2:4] / key).is_file():
                raise BundleError("--base: a large file of that commit is missing. Run `git lfs fetch origin REF`.")
            return _read(file)
        return old._replace(content=re.sub(rb"\r?\n", b"\r\n", old.content)) if has_crlf else old

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        settings = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS} | _SETTINGS
        command = ["git", *_OPTIONS, "-C", str(self.folder), *arguments]
        try:
            done = subprocess.run(command, input=given, capture_output=True, env=settings, timeout=_SECONDS)
        except FileNotFoundError:
            raise BundleError("--base needs git, which is not on the PATH. Install it.") from None
        except subprocess.TimeoutExpired:
            raise BundleError(f"--base: `git {arguments[0]}` did not end in {_SECONDS} s in {self.folder}.") from None
        if done.returncode:
            said = last_lines(done.stderr, 6)
            mend = "\nThis partial clone lacks files of that commit. Check it out once." * ("promisor" in said)
            raise _GitError(f"--base: `git {arguments[0]}` failed in {self.folder}: {said}{mend}")
        return done.stdout


def _read(path: Path) -> Entry:
    try:
        return Entry(path.read_bytes(), FILE_MODE | (0o111 if path.stat().st_mode & 0o100 else 0))
    except OSError as problem:
        raise BundleError(f"{path} cannot be read: {problem.strerror}.") from None


def _contained(files: dict[str, Entry]) -> dict[str, Entry]:
    """Less the links that lead out of the folder, and the paths that git itself would not check out."""

    def stays_inside(name: str, entry: Entry) -> bool:
        if not stat.S_ISLNK(entry.mode):
            return True
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(entry.content)))
        return not posixpath.isabs(target) and target.partition("/")[0] != ".."

    return {
        name: entry
        for name, entry in files.items()
        if stays_inside(name, entry) and {".git", ".modernize", "__pycache__"}.isdisjoint(PurePosixPath(name).parts)
    }
