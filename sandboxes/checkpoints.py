"""What one side holds after some steps of a case, in a form from which any of its sandboxes can go on."""

import stat
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from modernize.formats.entries import Entries, Entry
from modernize.formats.trace import Trace
from modernize.sandboxes.bindings.driver import Visit
from modernize.sandboxes.jobs import LENT, Flag, Job, JobResult

_PIECE_BYTES = 1024
"""A step changes a few hundred bytes of a database's file. Smaller pieces would cost more than they share."""
_BYTES_OF_A_TRACE, _GROWTH_WHEN_READ = 4000, 4
"""Roughly what a trace takes besides its content, and what a changed byte takes once it is also read as records."""
_BYTES_OF_A_ROW = 400
"""Each trace has its own copy of a database's rows."""


class _KeptFile(NamedTuple):
    """An entry of a folder. Pieces that a step leaves as they were are shared with the checkpoint before."""

    pieces: tuple[bytes, ...]
    mode: int


@dataclass(frozen=True)
class Checkpoint:
    """The files, sessions, cookies and clock of one side after some steps, and the traces of those steps."""

    visit: Visit
    """To be copied, since a step changes it."""
    files: Mapping[str, _KeptFile]
    traces: tuple[Trace, ...] = ()
    size: int = 0
    """Roughly, in bytes, what it holds beyond the checkpoint before."""

    def restore_for(self, job: Job) -> None:
        """Has the job start in an empty folder, with these files under its own."""
        kept = {path: Entry(b"".join(file.pieces), file.mode) for path, file in self.files.items()}
        job.files = kept | dict(job.files)
        job.flags = job.flags & ~Flag.KEEP_FOLDER | Flag.RESTORED

    def after(
        self, visit: Visit, given: Entries, result: JobResult, trace: Trace, unread: Collection[str]
    ) -> "Checkpoint | None":
        """The next one, or None if files cannot bring back what the step left. No trace holds the files `unread`."""
        if not result.is_restorable:
            return None
        files, changed = {}, 0
        # A sandbox lists the newest entry of a folder first, and a step that lists it is to find the same order.
        oldest_first = list((result.files | result.session_files).items())[::-1]
        for path, left in sorted(oldest_first, key=_depth):
            entry = given[path] if left.mode & LENT else left
            if stat.S_IFMT(entry.mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
                return None
            old = self.files[path].pieces if path in self.files else ()
            pieces = _in_pieces(entry.content) if path in unread else [entry.content]
            for number, piece in enumerate(pieces):
                if number < len(old) and old[number] == piece:
                    pieces[number] = old[number]
                elif not entry.mode & LENT:
                    changed += len(piece)
            files[path] = _KeptFile(tuple(pieces), entry.mode)
        printed = sum(map(len, (result.stdout, result.stderr, result.reply, result.probes, result.mail)))
        size = _BYTES_OF_A_TRACE + printed + _GROWTH_WHEN_READ * changed
        if isinstance(tables := trace.channels.get("db"), dict):
            size += _BYTES_OF_A_ROW * sum(map(len, tables.values()))
        if self.visit.needs_another_job:
            size += self.size  # Only the checkpoint at the end of a step is kept.
        return Checkpoint(visit, files, self.traces if visit.needs_another_job else (*self.traces, trace), size)


class Resumed(NamedTuple):
    """One side's run of a case that went on from a checkpoint."""

    traces: list[Trace]
    """Of all its steps."""
    checkpoints: list[Checkpoint]
    """After each step that ran, as far as there is one."""


def _depth(item: tuple[str, Entry]) -> int:
    return item[0].count("/")


def _in_pieces(content: bytes) -> list[bytes]:
    return [content[start : start + _PIECE_BYTES] for start in range(0, len(content), _PIECE_BYTES)]
