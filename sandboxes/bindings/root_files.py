"""The data files of a side's root that its code opens by a relative path.

A program is usually started in its own folder, and a case starts in an empty one. So each case is lent a copy of those
files. The whole root would cost every case dearly, and would show in a listing of the working folder.
"""

import posixpath
import re
import stat
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from modernize.formats.bindings import Binding
from modernize.formats.entries import FOLDER_MODE, Entries, Entry
from modernize.sandboxes.jobs import LENT
from modernize.sandboxes.private_files import LIBRARIES

_MOST_FILES, _MOST_BYTES = 256, 32 * 1024**2
"""Lent to a case. More would reach more of a large root's data, and every case pays for writing them."""
_CODE = {".py", ".pyc", ".php", ".inc", ".ctp", ".phtml", ".thtml", ".cbl", ".cob", ".cpy", ".java", ".class", ".jar"}
_CODE |= {".js", ".mjs", ".cjs", ".ts", ".so"}
"""A runtime finds these by itself, and a copy would run without probes."""
_FOR_A_BROWSER = {".css", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".ttf", ".woff", ".woff2"}
_NOT_ITS_OWN = LIBRARIES | {"vendors", "__pycache__", ".git"}
_FOLDERS_OF_A_SITE = (".", "app", "app/webroot", "webroot", "public", "public_html", "htdocs", "www", "web", "html")
_QUOTED = re.compile(r"""["'`]([^"'`\r\n]{1,200})(?=["'`])""")
_ANY_STEM = re.compile(r"(?:%s|%d|\{[^{}]*\}|\$\w+|^)(\.\w{1,8})$")
"""The end of a name that is made at run time, as in `"%s.txt" % region`."""

_LISTS_A_FOLDER = re.compile(r"\b(?:listdir|i?glob|scandir|iterdir|readdir\w*|opendir|walk|listFiles)\s*\(")


@dataclass(frozen=True)
class RootFile:
    """A file of the root, as it is lent to a case."""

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
    """The paths that some texts spell out."""

    def __init__(self, texts: Iterable[str]) -> None:
        paths = {text.strip().removeprefix("./") for text in texts}
        self.whole = {path.rstrip("/") for path in paths}
        self._folders = {path.partition("/")[0] for path in paths}
        self._endings = {found[1] for path in paths if (found := _ANY_STEM.search(path))}

    def could_mean(self, path: str, *, by_ending: bool) -> bool:
        folder, slash, _ = path.partition("/")
        if path in self.whole or (slash and folder in self._folders):
            return True
        return by_ending and not slash and PurePosixPath(path).suffix in self._endings


class _Code:
    """What some source files say of paths."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        quoted: set[str] = set()
        self.lists_folders = False
        for entry in entries:
            code = entry.content.decode(errors="replace")
            quoted.update(_QUOTED.findall(code))
            self.lists_folders = self.lists_folders or bool(_LISTS_A_FOLDER.search(code))
        self.mentions = _Mentions(quoted)


def _is_same(file: Path | None, content: bytes) -> bool:
    try:
        return file is not None and file.stat().st_size == len(content) and file.read_bytes() == content
    except OSError:
        return False


class RootFiles:
    """Picks the files that one side's root lends to each operation. The root is read once for all of them."""

    def __init__(self, source: Entries, suffixes: tuple[str, ...], other_root: Path | None) -> None:
        self._source = source
        self._suffixes = suffixes
        self._other_root = other_root
        self._lent: dict[str, RootFile] = {}

    @cached_property
    def _own(self) -> Entries:
        return {name: entry for name, entry in self._source.items() if _NOT_ITS_OWN.isdisjoint(name.split("/"))}

    @cached_property
    def _code(self) -> _Code:
        return _Code(entry for name, entry in self._own.items() if name.lower().endswith(self._suffixes))

    @cached_property
    def _data(self) -> dict[str, str]:
        """The suffix of each name that is not code."""
        suffixes = {name: PurePosixPath(name).suffix.lower() for name in self._own}
        return {
            name: suffixes[name]
            for name, entry in self._own.items()
            if not (suffixes[name] in _CODE or name.lower().endswith(self._suffixes) or b"<?php" in entry.content)
        }

    def _names_by_path(self, binding: Binding) -> dict[str, str]:
        """The name in the root for each relative path, which starts at the root or at the folder of the entry file."""
        unwanted = _FOR_A_BROWSER if binding.family in ("http", "view") else set()
        entry_file = binding.keys.program or (binding.keys.call or "").partition(":")[0]
        beside = posixpath.dirname(entry_file) + "/"
        names = [name for name, suffix in self._data.items() if suffix not in unwanted and name != entry_file]
        from_beside = {name.removeprefix(beside): name for name in names if name.startswith(beside)}
        return from_beside | {name: name for name in names}

    def lent_to(self, binding: Binding, known: Collection[str]) -> dict[str, RootFile]:
        """By their paths in the working folder. `known` are paths that the code is known to open."""
        if not (names := self._names_by_path(binding)):
            return {}
        keys, codes = binding.keys, [self._code]
        if keys.program and keys.program in self._own and not keys.program.lower().endswith(self._suffixes):
            codes.append(_Code([self._own[keys.program]]))
        mentions = [_Mentions([*known, *(keys.argv or ()), *(keys.env or {}).values()])]
        mentions += [code.mentions for code in codes]
        # Code that lists a folder uses an ending to pick its input, and must not be given a stray README.txt.
        by_ending = not any(code.lists_folders for code in codes)
        meant = [path for path in names if any(each.could_mean(path, by_ending=by_ending) for each in mentions)]
        lent: dict[str, RootFile] = {}
        room = _MOST_BYTES
        for path in sorted(meant, key=lambda path: (not any(path in each.whole for each in mentions), path)):
            entry = self._source[names[path]]
            if len(entry.content) > room or len(lent) >= _MOST_FILES:
                continue
            if stat.S_ISDIR(entry.mode):
                lent[path] = RootFile(Entry(b"", FOLDER_MODE), is_on_both_sides=False)
            elif stat.S_ISREG(entry.mode):
                lent[path] = self._file(names[path])
                room -= len(entry.content)
        return lent

    def copies(self, names: Mapping[str, str | None]) -> dict[str, RootFile]:
        """Given the name in the root for each path of the working folder, or None for a folder."""
        lent = {}
        for path, name in names.items():
            if name is None:
                lent[path] = RootFile(Entry(b"", FOLDER_MODE), is_on_both_sides=False)
                continue
            file, root = self._file(name), self._other_root
            twins = [root / folder / path for folder in _FOLDERS_OF_A_SITE] if root else []
            lent[path] = RootFile(file.entry, any(_is_same(twin, file.entry.content) for twin in twins))
        return lent

    def _file(self, name: str) -> RootFile:
        if name not in self._lent:
            entry = self._source[name]
            is_shared = _is_same(self._other_root and self._other_root / name, entry.content)
            self._lent[name] = RootFile(Entry(entry.content, entry.mode | stat.S_IWUSR | LENT), is_shared)
        return self._lent[name]
