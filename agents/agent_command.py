"""`--agent-command`: any coding agent, run in a scratch copy of the port."""

import base64
import contextlib
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

from modernize.agents.changes import Files, changed, changes_between, identity
from modernize.agents.errors import BadReplyError, RunStoppedError
from modernize.agents.session import AgentSession, listed
from modernize.agents.settings import redacted, secret
from modernize.formats.entries import Entry
from modernize.formats.errors import BundleError, last_lines
from modernize.formats.rule_results import ReportPart
from modernize.sandboxes.cache import digest
from modernize.sandboxes.trees import read_folder, write_entries

_DEFAULT_SECONDS = 3600
"""A coding agent runs tests of its own, so it takes far longer than one reply."""
_LONGEST_LOG = 4 * 1024**2
"""The end of the command's output is kept. All of it could fill the disk."""
_CANNOT_RUN = (126, 127)
"""A shell's exit codes for a command that is not executable, and for one that is not there."""


class _Work(ReportPart):
    """What an agent command did to its copy of the port. It is stored, so that a resumed run need not ask again."""

    changes: dict[str, tuple[str, int] | None] = {}
    """Each file's content in Base64, and its mode."""
    spared: list[str] = []
    """The private files that it changed, deleted or copied. None of that is among the changes."""
    problem: str | None = None
    seconds: float


class AgentCommand:
    """Runs the user's coding agent on a copy of the port, in place of a model."""

    def __init__(self, command: str, session: AgentSession) -> None:
        self._command = command
        self._session = session
        self.seconds = 0.0
        """Of its last round."""

    def __call__(self, files: Files, feedback: str) -> Files:
        """What the command leaves. Raises BadReplyError."""
        session = self._session
        session.journal.note(f"{session.step}.md", feedback)
        key = digest(session.step, identity(files), feedback)
        work = session.journal.remembered(_Work, key, lambda: self._work(files, feedback))
        self.seconds = work.seconds
        if work.spared:
            session.warn(
                "private-file",
                f"The agent command changed, deleted or copied a private file: {listed(work.spared)}. "
                "That part of its edit was left out.",
            )
        if work.problem:
            raise BadReplyError(work.problem)
        changes = {name: each and Entry(base64.b64decode(each[0]), each[1]) for name, each in work.changes.items()}
        return session.checked(files, changed(files, changes))

    def _work(self, files: Files, feedback: str) -> _Work:
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="modernize-agent-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "port")
            folder.mkdir()
            write_entries(files, folder)
            before = read_folder(folder)
            status, log = self._run(folder, feedback)
            log = self._session.secrets.redacted(log)
            self._session.journal.note(f"{self._session.step}.log", log)
            try:
                changes = changes_between(before, read_folder(folder))
            except (BundleError, OSError) as problem:
                said = str(problem).replace(f"{folder}/", "")
                return _Work(problem=f"What was left cannot be used: {said}", seconds=time.monotonic() - started)
        seconds = time.monotonic() - started
        if status in _CANNOT_RUN and not changes:
            raise RunStoppedError(
                "agent-error",
                f"The agent command cannot be run: {last_lines(log, 3)}\n"
                "It starts in a scratch folder, so name a script by its whole path.",
            )
        if status != 0 and not changes:
            ending = "ran out of time" if status is None else f"exited with {status}"
            return _Work(
                problem=f"The command {ending} and changed nothing. {last_lines(log, 3)}".strip(), seconds=seconds
            )
        if (key := secret()) and any(entry and key.encode() in entry.content for entry in changes.values()):
            return _Work(problem="A file holds the API key, which must not reach a sandbox.", seconds=seconds)
        spared = self._session.secrets.touched_by(before, changes)
        changes = {name: entry for name, entry in changes.items() if name not in spared}
        stored = {name: each and (base64.b64encode(each.content).decode(), each.mode) for name, each in changes.items()}
        return _Work(changes=stored, spared=spared, seconds=seconds)

    def _run(self, folder: Path, feedback: str) -> tuple[int | None, str]:
        """Files stand in for pipes, so that a child which the agent leaves behind cannot hold the run up."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as log:
            given.write(redacted(feedback).encode())
            given.seek(0)
            process = subprocess.Popen(
                self._command, shell=True, cwd=folder, stdin=given, stdout=log, stderr=log, start_new_session=True
            )
            try:
                status = process.wait(self._session.models.reply_time or _DEFAULT_SECONDS)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            return status, _end_of(log)


def _end_of(log: IO[bytes]) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - _LONGEST_LOG, 0))
    return redacted(log.read().decode(errors="replace"))
