"""A run's folder: all that it asked and was told, and what it takes to resume it.

A resumed run starts again from the original code, and finds each reply and each search already here.
"""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from modernize.agents.changes import Files, changed, changes_between, identity
from modernize.agents.port import PortFolder, write_whole
from modernize.agents.settings import redacted
from modernize.formats.agent_run import AgentRun, Command, ModelCall
from modernize.formats.entries import Entry
from modernize.formats.manifest import Version
from modernize.formats.rule_results import ReportPart
from modernize.sandboxes.cache import digest

Stored = TypeVar("Stored", bound=ReportPart)

_RUN_FOLDER = re.compile(r"(\d+)-[a-z]+")
_UNSEEN_FIELDS = {"version", "key", "messages", "reply"}


class StoredCall(ModelCall):
    """calls/N.json."""

    version: Version = 1
    key: str
    messages: list[dict[str, str]]
    reply: str


class _Resumption(ReportPart):
    """What a later call must match to go on with an unfinished run."""

    version: Version = 1
    key: str
    """Of the bundle and the options."""
    start: str
    seconds: float = 0
    modes: dict[str, int] = {}
    """Of the files under original/."""
    written: dict[str, list[str]] = {}
    """For each path, every content that it has had."""
    states: list[str] = []
    """The candidates that were written whole."""


def _mark(entry: Entry | None) -> str:
    return digest(entry.content)[:24] if entry else ""


def _load(model: type[Stored], file: Path) -> Stored | None:
    try:
        return model.model_validate(json.loads(file.read_bytes()))
    except (OSError, ValueError, ValidationError):
        return None


def stored_calls(folder: Path) -> list[StoredCall]:
    loaded = (_load(StoredCall, file) for file in sorted(folder.glob("calls/*.json")))
    return [call for call in loaded if call]


def _dump(stored: ReportPart, indent: int | None = None) -> bytes:
    return json.dumps(stored.model_dump(), indent=indent).encode()


class Journal:
    """A run's folder. It records each call and edit, and can take an interrupted run up again."""

    def __init__(self, runs: Path, command: Command, key: str, port: PortFolder) -> None:
        self._port = port
        numbered = {int(match[1]): path for path in runs.iterdir() if (match := _RUN_FOLDER.fullmatch(path.name))}
        self.is_resumed = any(self._resume(numbered[number], key) for number in sorted(numbered, reverse=True))
        if not self.is_resumed:
            self.folder = runs / f"{max(numbered, default=0) + 1:03}-{command}"
            self.original = port.files
            self._state = _Resumption(key=key, start=identity(port.files))
        self.earlier_seconds = self._state.seconds
        self._calls = stored_calls(self.folder)

    def _resume(self, folder: Path, key: str) -> bool:
        """Only where nobody but the run has changed the root."""
        state = _load(_Resumption, folder / "resume" / "state.json")
        if not state or state.key != key:
            return False
        if any(_mark(self._port.files.get(name)) not in marks for name, marks in state.written.items()):
            return False
        try:
            kept = {name: Entry((folder / "original" / name).read_bytes(), mode) for name, mode in state.modes.items()}
        except OSError:
            return False
        self.folder, self._state = folder, state
        self.original = changed(self._port.files, {**dict.fromkeys(state.written), **kept})
        return identity(self.original) == state.start

    def prepare(self) -> None:
        self._keep_state()

    def forget_if_empty(self) -> None:
        """A call that was refused before any work was done leaves no run behind."""
        if [path.name for path in self.folder.iterdir()] == ["resume"] and not self._state.written:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _keep_state(self, **fields: object) -> None:
        self._state = self._state.model_copy(update=fields)
        write_whole(self.folder / "resume" / "state.json", _dump(self._state))

    def note(self, name: str, text: str) -> Path:
        write_whole(self.folder / name, redacted(text).encode(errors="surrogateescape"))
        return self.folder / name

    def record(self, run: AgentRun) -> None:
        self.note("run.json", json.dumps(run.model_dump(exclude={"report"}), indent=2) + "\n")
        if run.is_finished:
            shutil.rmtree(self.folder / "resume", ignore_errors=True)
        else:
            self._keep_state(seconds=run.seconds)

    def leave(self, files: Files, *, is_last: bool = False) -> None:
        """Makes these the root's files, once the ones that they replace are safe."""
        key = identity(files)
        if key in self._state.states and not is_last:
            return  # A resumed run is catching up with what the root already holds.
        modes, written = dict(self._state.modes), dict(self._state.written)
        for name, entry in changes_between(self._port.files, files).items():
            if name not in written and (first := self.original.get(name)):
                write_whole(self.folder / "original" / name, first.content)
                modes[name] = first.mode
            written[name] = [*written.get(name, [_mark(self.original.get(name))]), _mark(entry)]
        self._keep_state(modes=modes, written=written)
        self._port.write(files)
        self._keep_state(states=[*self._state.states, key])

    def remembered(self, model: type[Stored], key: str, make: Callable[[], Stored]) -> Stored:
        file = self.folder / "resume" / f"{key[:32]}.json"
        if (stored := _load(model, file)) is None:
            stored = make()
            write_whole(file, redacted(_dump(stored).decode()).encode())
        return stored

    @property
    def calls(self) -> list[ModelCall]:
        return [ModelCall(**call.model_dump(exclude=_UNSEEN_FIELDS)) for call in self._calls]

    @property
    def tokens(self) -> int:
        return sum(call.input_tokens + call.output_tokens for call in self._calls)

    def call(self, key: str) -> StoredCall | None:
        """A reply that the token budget cut short is asked for again."""
        return next((call for call in self._calls if call.key == key and call.outcome != "token-budget"), None)

    def keep_call(self, call: StoredCall) -> None:
        self._calls.append(call)
        self.note(f"calls/{len(self._calls):04}.json", _dump(call, indent=2).decode() + "\n")
