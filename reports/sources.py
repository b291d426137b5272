"""The source files that a report points into."""

import os.path
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from modernize.formats.manifest import SideName
from modernize.formats.report import Finding, Report
from modernize.sandboxes.private_files import PrivateFiles

_LARGEST_FILE = 16 * 1024**2
"""A file is read whole, and the code under test can name any. One this large is data, and not source."""
_LONGEST_LOG = 16 * 1024
"""Characters that are searched for a stack frame. The innermost stands at one end, and a log may be megabytes long."""
_FRAME = re.compile(r"""(?<![\w./-])([\w./-]{1,300}\.\w{1,6})(?:", line | on line |, line |[:(])(\d{1,7})""")
_LIBRARIES = {"vendor", "node_modules"}


class SourceLines(NamedTuple):
    """A range of lines in a side's source, with a remark on them."""

    file: str
    line: int
    last_line: int
    text: str = ""


def suspected_lines(finding: Finding, side: SideName) -> list[SourceLines]:
    return [SourceLines(s.file, s.line, s.last_line, s.text) for s in finding.suspects if s.side == side]


class SourceFiles:
    """Reads a report's source files on demand. It can do without them, so one that is gone or private has no lines."""

    def __init__(self, report: Report) -> None:
        self._origin = report.origin
        self.roots = {name: Path(side.root) for name, side in report.sides.items() if side.root}
        if report.origin.modern_root:
            self.roots["modern"] = Path(report.origin.modern_root)
        self._private: dict[SideName, PrivateFiles] = {}
        self._read: dict[tuple[SideName, str], list[str]] = {}

    def lines(self, side: SideName, file: str) -> list[str]:
        if (side, file) not in self._read:
            path = self._path(side, file)
            text = path.read_bytes().decode("utf-8-sig", "surrogateescape") if path else ""
            self._read[side, file] = re.split(r"\r?\n", text.rstrip("\r\n")) if text else []
        return self._read[side, file]

    def _path(self, side: SideName, file: str) -> Path | None:
        """The name may come from the code under test, so it must not lead out of the root."""
        if side not in self.roots or os.path.isabs(file) or ".." in file.split("/") or "\0" in file:
            return None
        if side not in self._private:
            self._private[side] = PrivateFiles(self.roots[side])
        path = Path(os.path.realpath(self.roots[side] / file))
        real_name = os.path.relpath(path, self.roots[side].resolve())
        if file in self._private[side] or (not real_name.startswith("../") and real_name in self._private[side]):
            return None
        is_inside = any(path.is_relative_to(each.resolve()) for each in (self.roots[side], Path(self._origin.bundle)))
        is_readable = os.path.isfile(path) and os.access(path, os.R_OK) and path.stat().st_size <= _LARGEST_FILE
        return path if is_inside and is_readable else None

    def failing_line(self, finding: Finding) -> SourceLines | None:
        """Where the port's own error, or its compiler's, says that it failed."""
        if finding.category not in ("fatal", "runtime"):
            return None
        logs: list[object] = [note for note in finding.notes if note.startswith("The modern side")]
        logs += [each.modern for each in finding.differences if each.path == "build"]
        logs += [step.modern.get("stderr") for step in finding.steps[-1:]]
        return next((frame for log in logs if isinstance(log, str) for frame in self._frames(log)), None)

    def _frames(self, log: str) -> Iterator[SourceLines]:
        # Python lists the innermost frame last, and the others first.
        if '", line ' in log:
            frames = list(_FRAME.finditer(log[-_LONGEST_LOG:]))[::-1]
        else:
            frames = list(_FRAME.finditer(log[:_LONGEST_LOG]))
        for frame in frames:
            file, line = os.path.normpath(frame[1]).removeprefix("/app/"), int(frame[2])
            if _LIBRARIES.isdisjoint(file.split("/")) and 0 < line <= len(self.lines("modern", file)):
                yield SourceLines(file, line, line, "it fails here")

    def modern_lines(self, finding: Finding) -> list[SourceLines]:
        """Where to mend it, the likeliest first. With nothing better, that is where its operation starts."""
        places = suspected_lines(finding, "modern")
        if failing := self.failing_line(finding):
            return [failing, *places]
        entries = self._origin.entry_files
        entry = entries.get(finding.steps[-1].operation) if finding.steps else next(iter(entries.values()), None)
        if entry and not places:
            return [SourceLines(entry, 1, 1)]
        return places
