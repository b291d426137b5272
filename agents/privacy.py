"""Keeps a side's private files out of prompts, diffs and logs, and out of the agents' reach."""

import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from modernize.agents.changes import Changes, Files
from modernize.agents.excerpts import texts_of
from modernize.formats.manifest import SideName
from modernize.sandboxes.private_files import LIBRARIES, PrivateFiles

_LARGEST_SETTINGS = 256 * 1024
"""A larger private file is data, and searching every text for its lines would be slow."""
_SETTING = re.compile(
    r"""(?:pass|pwd|secret|token|key|salt|credential)\w{0,40}["']?\]?[ \t]*(?:=>|[=:,])[ \t]*"""
    r"""(?:"([^"\n]{6,})"|'([^'\n]{6,})'|([^\s"'()\[\]{}]{6,})[ \t\r]*$)|://[^\s:/@]{1,100}:([^\s@]{6,200})@""",
    re.IGNORECASE | re.MULTILINE,
)


class Secrets:
    """Keeps both sides' private files, and the values in them, out of prompts and reports."""

    def __init__(self, roots: Mapping[SideName, Path], legacy: Files, port: Files) -> None:
        self._of_the_port = PrivateFiles(roots["modern"])
        of_the_legacy_side = PrivateFiles(roots["legacy"])
        self._legacy_names = {name for name in legacy if name in of_the_legacy_side}
        entries = [
            entry
            for files in (legacy, port)
            for name, entry in files.items()
            if stat.S_ISREG(entry.mode) and self.holds(name)
        ]
        self._contents = {entry.content for entry in entries if entry.content.strip()}
        values = {value for content in self._contents for value in _values_in(content)}
        # A word that the code has too is no secret, and its diffs would be the worse for hiding it.
        code = "\n".join(text for files in (legacy, port) for text in texts_of(self.public(files)).values())
        self._values = sorted((value for value in values if value not in code), key=len, reverse=True)

    def holds(self, name: str) -> bool:
        """Whether that file is private. A port may start as a copy of the legacy side, so either root's rules count."""
        is_private = name in self._legacy_names or name in self._of_the_port
        return is_private and LIBRARIES.isdisjoint(PurePosixPath(name).parts)

    def public(self, files: Files) -> Files:
        return {name: entry for name, entry in files.items() if not self.holds(name)}

    def touched_by(self, before: Files, changes: Changes) -> list[str]:
        """The private files that would be changed or deleted, and the files that would become copies of one."""
        return [
            name
            for name, entry in changes.items()
            if (name in before and self.holds(name)) or (entry and entry.content in self._contents)
        ]

    def redacted(self, text: str) -> str:
        """Without the passwords and keys that the private files set."""
        for value in self._values:
            text = text.replace(value, "[private]")
        return text


def _values_in(content: bytes) -> Iterator[str]:
    if len(content) <= _LARGEST_SETTINGS and b"\0" not in content:
        for found in _SETTING.finditer(content.decode(errors="replace")):
            yield from filter(None, found.groups())
