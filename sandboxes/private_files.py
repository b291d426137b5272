"""Tells which files of a root are where people keep secrets. A sandbox gets them, and a report or a model does not."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

LIBRARIES = frozenset({"vendor", "node_modules", "cake"})
"""Folders of other people's code. Git mostly ignores them, though not to keep a secret."""

_NAMED_LIKE_A_SECRET = re.compile(
    r"\.(pem|key|env|p12|pfx)$|(^|/)(id_rsa|id_ed25519|(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|xml))?)$",
    re.IGNORECASE,
)
_HIDDEN_CODE = ".htaccess"


class PrivateFiles:
    """Those that git ignores, hidden ones, and those that are named like a key.

    Git itself is not run, since a root is untrusted and its `.git/config` can name commands.
    """

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        repositories = (each for each in (self._root, *self._root.parents) if os.path.exists(each / ".git"))
        # Outside a repository, the bundle's .gitignore still says what its owner would not share.
        self._top = next(repositories, self._root.parent)
        self._patterns: dict[Path, GitIgnoreSpec] = {}
        self._ignored_folders: dict[Path, bool] = {}
        if self._is_ignored(self._root, is_folder=True):
            # A root that is ignored whole, such as a build's output, would otherwise have nothing to show.
            self._top, self._ignored_folders = self._root, {}

    def __contains__(self, name: str) -> bool:
        """`name` is a path from the root."""
        parts = PurePosixPath(name).parts
        if any(part.startswith(".") and part != _HIDDEN_CODE for part in parts) or _NAMED_LIKE_A_SECRET.search(name):
            return True
        return LIBRARIES.isdisjoint(parts) and self._is_ignored(self._root / name, is_folder=False)

    def _is_ignored(self, path: Path, *, is_folder: bool) -> bool:
        if self._top not in path.parents:
            return False
        if path.parent not in self._ignored_folders:
            self._ignored_folders[path.parent] = self._is_ignored(path.parent, is_folder=True)
        if self._ignored_folders[path.parent]:
            return True
        for folder in path.parents:  # The nearest file that has a say decides.
            verdict = self._patterns_in(folder).check_file(f"{path.relative_to(folder)}{'/' * is_folder}").include
            if verdict is not None or folder == self._top:
                return bool(verdict)
        return False

    def _patterns_in(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._patterns:
            lines = [line for name in (".git/info/exclude", ".gitignore") for line in _lines_of(folder / name)]
            self._patterns[folder] = GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
        return self._patterns[folder]


def mark_as_private(root: Path, names: Iterable[str]) -> None:
    """For a copy of a root, alone in a scratch folder, which the rules around the original do not reach."""
    lines = (re.sub(r"[\\*?\[ ]", r"\\\g<0>", f"/{root.name}/{name}") + "\n" for name in names if "\n" not in name)
    (root.parent / ".gitignore").write_text("".join(lines), "utf-8", "surrogateescape")


def _lines_of(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig", "surrogateescape").splitlines() if file.is_file() else []
    except OSError:
        return []


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
