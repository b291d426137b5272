"""Leads what a PHP site writes in its own root, which is read-only, to the working folder of the case."""

import posixpath
import stat
from collections.abc import Iterator, Mapping

from modernize.formats.entries import LINK_MODE, Entries, Entry
from modernize.sandboxes.trees import WORK

_MOST_FILES, _MOST_BYTES = 256, 8 * 1024**2
"""Every case is sent a copy. A folder with more stays read-only."""


class Storage:
    """Each written path becomes a link into the working folder, where a case finds a copy of what the root had."""

    def __init__(self, source: Entries, written: Mapping[str, bool], docroot: str, app: str) -> None:
        """`written` says of each path whether it is a folder."""
        self._source = source
        self.links: dict[str, str] = {}
        """For each path in the root, the one in the working folder."""
        self.copied: dict[str, str | None] = {}
        """For each path in the working folder, the file in the root. None for a folder."""
        # Public paths go by their URLs, so that `app/webroot/files` and `webroot/files` are compared as one.
        for path in sorted(written, key=lambda path: (not _is_under(path, docroot), path)):
            top = next((each for each in (*reversed([*_parents(path)]), path) if each not in source), path)
            if not any(_is_under(path, link) for link in self.links):
                name = posixpath.relpath(top, next(each for each in (docroot, app, ".") if _is_under(top, each)))
                is_taken = any(_is_under(name, each) or _is_under(each, name) for each in self.links.values())
                self._link(top, f"private/{name}" if is_taken else name)
            if name_in_work := self.in_working_folder(path):
                folders = [*_parents(name_in_work), *[name_in_work] * written[path]]
                self.copied |= {folder: None for folder in folders if folder not in self.copied}

    def _link(self, path: str, name: str) -> None:
        inside = {each: entry for each, entry in self._source.items() if _is_under(each, path)}
        size = sum(len(entry.content) for entry in inside.values())
        has_links = any(stat.S_ISLNK(entry.mode) for entry in inside.values())
        is_in_a_link = any(not stat.S_ISDIR(self._source[each].mode) for each in _parents(path))
        if len(self.copied) + len(inside) <= _MOST_FILES and size <= _MOST_BYTES and not (has_links or is_in_a_link):
            self.links[path] = name
            for each, entry in inside.items():
                self.copied[name + each.removeprefix(path)] = None if stat.S_ISDIR(entry.mode) else each

    def in_working_folder(self, path: str) -> str | None:
        """Where a path of the root leads, if it is led there."""
        return next(
            (name + path.removeprefix(link) for link, name in self.links.items() if _is_under(path, link)), None
        )

    def linked(self, entries: Entries) -> Entries:
        if not self.links:
            return entries
        kept = {name: entry for name, entry in entries.items() if not self.in_working_folder(name)}
        return kept | {path: Entry(f"{WORK}/{name}".encode(), LINK_MODE) for path, name in self.links.items()}


def _is_under(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def _parents(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path
