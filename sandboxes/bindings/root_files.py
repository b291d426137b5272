"""The data files of a side's root that its code opens by a relative path.

A program is usually started in its own folder, and a case starts in an empty one. So each case is lent a copy of those
files. The whole root would cost every case dearly, and would show in a listing of the working folder.
"""

import posixpath
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from modernize.formats.bindings import Binding
from modernize.sandboxes.jobs import FOLDER_MODE, LENT, Entry
from modernize.sandboxes.private_files import LIBRARIES
from modernize.sandboxes.trees import Entries

_MOST_FILES, _MOST_BYTES = 256, 32 * 1024**2
_CODE = {".py", ".pyc", ".php", ".inc", ".ctp", ".phtml", ".thtml", ".cbl", ".cob", ".cpy", ".java", ".class", ".jar"}
_CODE |= {".js", ".mjs", ".cjs", ".ts", ".so"}
"""A runtime finds these by itself, and a copy would run without probes."""
_FOR_A_BROWSER = {".css", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".ttf", ".woff", ".woff2"}
_NOT_ITS_OWN = LIBRARIES | {"vendors", "__pycache__", ".git"}
_QUOTED = re.compile(r"""["'`]([^"'`\r\n]{1,200})(?=["'`])""")
_ANY_STEM = re.compile(r"(?:%s|%d|\{[^{}]*\}|\$\w+|^)(\.\w{1,8})$")
"""The end of a name that is made at run time, as in `"%s.txt" % region`."""

_LISTS_A_FOLDER = re.compile(r"\b(?:listdir|i?glob|scandir|iterdir|readdir\w*|opendir|walk|listFiles)\s*\(")


@dataclass(frozen=True)
class RootFile:
    entry: Entry
    is_on_both_sides: bool
    """The other root has the same content at the same path."""

    def as_left(self, left: Entry) -> Entry | None:
        """What there is to compare, given what the case left at its path."""
        if left.mode & LENT:
            return None
        old = self.entry.content
        if not self.is_on_both_sides and len(left.content) > len(old) and left.content.startswith(old):
            # A log of earlier runs, which only this root holds. What the case wrote is what it added.
            return Entry(left.content[len(old) :], left.mode)
        return left


class _Mentions:
    """The paths that a side's source and its binding spell out."""

    def __init__(self, source: Entries, suffixes: tuple[str, ...], binding: Binding, known: Collection[str]) -> None:
        keys = binding.keys
        texts = {*known, *(keys.argv or ()), *(keys.env or {}).values()}
        lists_folders = False
        for name, entry in source.items():
            is_code = name.lower().endswith(suffixes) or name == keys.program
            if is_code and _NOT_ITS_OWN.isdisjoint(PurePosixPath(name).parts):
                code = entry.content.decode(errors="replace")
                texts.update(_QUOTED.findall(code))
                lists_folders = lists_folders or bool(_LISTS_A_FOLDER.search(code))
        paths = {text.strip().removeprefix("./") for text in texts}
        self._whole = {path.rstrip("/") for path in paths}
        self._folders = {path.partition("/")[0] for path in paths}
        # Code that lists a folder uses an ending to pick its input, and must not be given a stray README.txt.
        self._endings = {found[1] for path in paths if not lists_folders and (found := _ANY_STEM.search(path))}

    def spells(self, path: str) -> bool:
        return path in self._whole

    def has_folder_of(self, path: str) -> bool:
        folder, slash, _ = path.partition("/")
        return bool(slash) and folder in self._folders

    def could_make(self, path: str) -> bool:
        return "/" not in path and PurePosixPath(path).suffix in self._endings


def _is_same(file: Path | None, content: bytes) -> bool:
    try:
        return file is not None and file.stat().st_size == len(content) and file.read_bytes() == content
    except OSError:
        return False


def _data_by_path(source: Entries, suffixes: tuple[str, ...], binding: Binding) -> dict[str, str]:
    """The name in the root for each relative path, which starts at the root or at the folder of the entry file."""
    unwanted = _CODE | (_FOR_A_BROWSER if binding.family in ("http", "view") else set())
    entry_file = binding.keys.program or (binding.keys.call or "").partition(":")[0]
    beside = posixpath.dirname(entry_file) + "/"
    found = {}
    for name, entry in source.items():
        path = PurePosixPath(name)
        is_code = path.suffix.lower() in unwanted or name.lower().endswith(suffixes) or name == entry_file
        if not is_code and _NOT_ITS_OWN.isdisjoint(path.parts) and b"<?php" not in entry.content:
            found[name] = name
    return {name.removeprefix(beside): name for name in found if name.startswith(beside)} | found


def root_files(
    source: Entries, suffixes: tuple[str, ...], binding: Binding, known: Collection[str], other_root: Path | None
) -> dict[str, RootFile]:
    """By their paths in the working folder. `known` are paths that the code is known to open."""
    data = _data_by_path(source, suffixes, binding)
    if not data:
        return {}
    mentions = _Mentions(source, suffixes, binding, known)
    lent: dict[str, RootFile] = {}
    room = _MOST_BYTES
    for path in sorted(data, key=lambda path: (not mentions.spells(path), path)):
        entry = source[data[path]]
        is_named = mentions.spells(path) or mentions.has_folder_of(path) or mentions.could_make(path)
        if not is_named or len(entry.content) > room or len(lent) >= _MOST_FILES:
            continue
        if stat.S_ISDIR(entry.mode):
            lent[path] = RootFile(Entry(b"", FOLDER_MODE), is_on_both_sides=False)
        elif stat.S_ISREG(entry.mode):
            is_shared = _is_same(other_root and other_root / data[path], entry.content)
            lent[path] = RootFile(Entry(entry.content, entry.mode | stat.S_IWUSR | LENT), is_shared)
            room -= len(entry.content)
    return lent
