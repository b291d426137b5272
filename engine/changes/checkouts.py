"""The two versions of a project, copied to the cache, where they serve as a bundle's roots."""

import os
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from modernize.engine.changes.repository import Repository
from modernize.formats.entries import CODE, FOLDER_MODE, Entries, Entry
from modernize.formats.errors import BundleError
from modernize.formats.manifest import MANIFEST_NAME
from modernize.sandboxes.cache import cache_root
from modernize.sandboxes.trees import store

OLD, NEW = "base", "working-tree"
"""The folders of the copy that hold them."""

_SETS_UP = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|Pipfile(\.lock)?|(uv|poetry|pdm|composer)\.lock|pylock\.toml"
    r"|\.python-version|runtime\.txt|(composer|package|package-lock)\.json|pom\.xml"
)
_FOR_DEVELOPERS = re.compile(r"requirements.*(dev|test|doc|lint)")
_REMARK_OR_VERSION = re.compile(rb'#|"?version"?\s*[=:]')
_MARKS_A_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "composer.json", "package.json")


class Checkouts:
    """A project's files at a commit and in the working tree. Raises BundleError."""

    def __init__(self, path: Path, ref: str, without: Collection[Path] = ()) -> None:
        """`without` are folders that the run itself writes to."""
        self.path = _folder(path)
        self.root = _project_around(self.path)
        """The folder at which all names of files start."""
        self.scope = PurePosixPath(self.path.resolve().relative_to(self.root.resolve()))
        """Only the changes in this folder are tested."""
        repository = Repository(self.root)
        self.ref, self.commit = ref, repository.commit_of(ref)
        self.is_behind = repository.is_behind(self.commit)
        self.old, self.new = repository.versions(self.commit, [cache_root(), self.root / ".cache", *without])
        if not self.old and not self.new:
            raise BundleError(f"--base: git has no file in {self.path}, or ignores them all. Give another folder.")

    def changed_files(self) -> list[str]:
        def content(files: Entries, name: str) -> bytes | None:
            return files[name].content if name in files else None

        names = (name for name in {*self.old, *self.new} if PurePosixPath(name).is_relative_to(self.scope))
        return sorted(name for name in names if content(self.old, name) != content(self.new, name))

    def copied(self, beside: Entries | None, root: str) -> Path:
        """A folder with both versions, each with the folder `root`, and with the files `beside` at its top."""
        files = {name: each for name, each in (beside or {}).items() if name.partition("/")[0] not in (OLD, NEW)}
        for folder, own in ((OLD, self.old), (NEW, self.new)):
            files |= {f"{folder}/{name}": entry for name, entry in own.items()}
            files.setdefault(str(PurePosixPath(folder, root)), Entry(b"", FOLDER_MODE))
        return store(files, CODE).folder


def commit_in(path: Path, ref: str) -> str:
    return Repository(_folder(path)).commit_of(ref)


def _folder(path: Path) -> Path:
    if not (folder := path.parent if path.name == MANIFEST_NAME else path).is_dir():
        raise BundleError(f"There is no folder {path}. With --base, give a folder of a git checkout, or none.")
    return folder


def changes_the_setup(name: str, old: Entries, new: Entries) -> bool:
    """Whether a changed file at the top may bring another runtime or other dependencies."""
    return is_setup(name) and not _FOR_DEVELOPERS.match(name) and _setup_in(name, old) != _setup_in(name, new)


def is_setup(name: str) -> bool:
    return bool(_SETS_UP.fullmatch(name))


def _setup_in(name: str, files: Entries) -> object:
    content = files[name].content if name in files else b""
    if name == "pyproject.toml":
        with suppress(ValueError, AttributeError, RecursionError):
            tables = tomllib.loads(content.decode("utf-8-sig"))
            project, poetry = tables.get("project", {}), tables.get("tool", {}).get("poetry", {})
            needs = [project.get("dependencies"), project.get("requires-python"), poetry.get("dependencies")]
            return [*needs, tables.get("build-system")]
    lines = (line.strip() for line in content.splitlines())
    return [line for line in lines if line and (name.endswith("lock") or not _REMARK_OR_VERSION.match(line))]


def _project_around(path: Path) -> Path:
    """A package, or the `src` of a project, is imported from further up."""
    root = path
    while not any(os.path.lexists(root / name) for name in (MANIFEST_NAME, ".git", *_MARKS_A_PROJECT)):
        parent = root.parent if root.name not in ("", "..") and not root.is_symlink() else root.resolve().parent
        is_source = root.resolve().name in ("src", "lib") and any(
            (parent / each).is_file() for each in _MARKS_A_PROJECT
        )
        if parent == root or not (is_source or (root / "__init__.py").is_file()):
            break
        root = parent
    return root
