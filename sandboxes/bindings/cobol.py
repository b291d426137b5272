"""`program` and `call` for COBOL, through the host in runners/cobol."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from modernize.formats.expressions import EvaluationError
from modernize.formats.operations import CheckedOperation
from modernize.formats.trace import Failure, Outcome, Trace
from modernize.formats.values import Value, encoded, text_or_bytes
from modernize.formats.wire import wire_field, wire_fields
from modernize.languages.cobol.codec import decode, encode, initial
from modernize.languages.cobol.indexed import transfer_argument
from modernize.languages.cobol.layouts import Layouts, path_of
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.procedure_division import Parameter
from modernize.sandboxes.bindings.cobol_stubs import CobolStubs
from modernize.sandboxes.bindings.driver import Driver, Scope, Visit, in_host
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.programs import read_process
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Job, JobResult
from modernize.sandboxes.runtimes.runtime import Runtime
from modernize.sandboxes.trees import WORK

_FORKED, _PROCESS_REUSED = 1, 2
"""The warmths above FRESH: each case is a fork of the host; or all run in one process, which is restored after each."""

_LONGEST_PARM = 32760
"""The most that z/OS passes to a program, by PARMDD."""
_COST_OF_A_KEYED_FILE = 1.5
"""Added to `Driver.cost`: it is loaded before each case and unloaded after it."""
_CAUGHT_SIGNAL = re.compile(rb"\(signal (SIG(?:SEGV|BUS|FPE|ABRT))\)|caught signal")


@dataclass(frozen=True)
class Linkage:
    """How the host is started on one operation's program, and what that program takes and opens."""

    host: list[str]
    using: Sequence[Parameter]
    layouts: Layouts
    keyed_files: Mapping[str, CobolFile]
    """By the name of their transfer program."""


@dataclass
class _HostReply:
    """What the host says of a case, beside its streams and its exit code."""

    using: list[bytes]
    calls: list[tuple[str, list[bytes]]]
    return_code: int | None = None
    abend: int | None = None


def _word(tag: bytes, text: str) -> bytes:
    return wire_field(tag, encoded(text) + b"\0")


class _CobolDriver(Driver):
    """What a COBOL program and a call share: the host, indexed files, stubs and abends."""

    warmest = may_leak_from = _PROCESS_REUSED

    def __init__(self, runtime: Runtime, operation: CheckedOperation, files: FilePlan, linkage: Linkage) -> None:
        super().__init__(runtime, operation, files)
        self._linkage = linkage
        self._dialect = linkage.layouts.dialect
        self._stubs = CobolStubs(operation, linkage.layouts, runtime.side)
        if self.binding.kind == "command":
            self.warmest = _FORKED
        self.cost += _COST_OF_A_KEYED_FILE * len(linkage.keyed_files)
        self._transfer_fields = self._transfers()
        self._standing_fields = b"".join([*self._renamings(), *self._redirections()])

    def _transfers(self) -> dict[str, bytes]:
        """Indexed files are flat between cases, and in libcob's own format while the program runs."""
        fields = {}
        for program, file in sorted(self._linkage.keyed_files.items(), key=lambda pair: len(pair[1].alternate_keys)):
            for path in self.files.paths_opened_by(file, self._linkage.layouts):
                keyed, flat = f"{WORK}/{path}", f"{WORK}/{path}.flat"
                tail = b"\0" + encoded(flat) + b"\0" + encoded(keyed) + b"\0"
                fields[path] = b"".join(
                    wire_field(tag, program.encode() + b"\0" + transfer_argument(direction, keyed, flat) + tail)
                    for tag, direction in _DIRECTIONS
                )
        return fields

    def _renamings(self) -> list[bytes]:
        """libcob takes a DD name for an environment variable if there is one, such as HOME or PATH."""
        names = (path for path in self.files.paths if re.fullmatch(r"\w+", path) and path not in self.binding.env)
        return [_word(b"E", f"DD_{name}=./{name}") for name in names if name in (*self._environment, "PATH")]

    def _redirections(self) -> list[bytes]:
        """Paths of the program's old machine, which are led into the working folder."""
        paths = {file.assign: path_of(file) for file in self._linkage.layouts.files() if file.assign}
        return [
            wire_field(b"R", name.encode("latin-1", "replace") + b"\0" + encoded(f"{WORK}/{path}") + b"\0")
            for name, path in paths.items()
            if path in self.files.paths and re.search(r"[/\\]", name) and name != path and "$" not in name
        ]

    def _send(self, job: Job, scope: Scope, visit: Visit, warmth: int, fields: list[bytes]) -> None:
        host = list(self._linkage.host)
        # libcob reads the arguments and the environment as it starts.
        if warmth >= _FORKED and self.binding.kind != "command" and not self.binding.argv and not self.binding.env:
            host.append("--start-libcob")
        if warmth == _PROCESS_REUSED:
            host.append("--reuse")
        in_host(job, host, warmth)
        settings = {"MODERNIZE_CLOCK": str(visit.clock), **self.env(scope)}
        if visit.io_error:
            settings["MODERNIZE_IO_ERROR"] = self.files.errors.for_cobol(visit.io_error, self._linkage.layouts)
        fields += [_word(b"E", f"{name}={value}") for name, value in settings.items()]
        transfers = self._transfer_fields
        if visit.process:
            # The files of earlier calls may still be open, and are unloaded when the process ends.
            transfers = visit.carried["transfers"] = visit.carried.get("transfers", {}) | transfers
            fields.append(_word(b"P", self._linkage.host[2]))
        if visit.keeps_process:
            fields.append(wire_field(b"G", b""))
        job.request = b"".join([*transfers.values(), self._standing_fields, *fields, *self._stubs.replies(scope)])

    def _receive(self, result: JobResult) -> _HostReply:
        reply = _HostReply([], [])
        for tag, content in wire_fields(result.reply):
            number = int.from_bytes(content[:4], "little", signed=True)
            match tag:
                case b"U":
                    reply.using.append(content)
                case b"C":
                    reply.return_code = number
                case b"A":
                    reply.abend = number
                case b"K":
                    reply.calls.append((content.decode(errors="replace"), []))
                case b"k" if reply.calls:
                    reply.calls[-1][1].append(content)
                case b"F":
                    raise SandboxError(f"An indexed file of `{self.operation.name}` cannot be loaded: status {number}.")
        # libcob catches a fatal signal, says so, and may then end as if by STOP RUN.
        if result.status and result.outcome is Outcome.FINISHED and _CAUGHT_SIGNAL.search(result.stderr[-4096:]):
            result.outcome = Outcome.CRASHED
        return reply

    def _completed(self, trace: Trace, reply: _HostReply) -> Trace:
        if reply.abend is not None:
            trace.channels["error"] = f"U{reply.abend:04}"
            trace.failure = Failure(f"abend U{reply.abend:04}, through CEE3ABD")
        if self._stubs:
            trace.channels["calls"] = self._stubs.calls(reply.calls)
        return trace


_DIRECTIONS: tuple[tuple[bytes, Literal["load", "unload"]], ...] = ((b"L", "load"), (b"D", "unload"))


class CobolProgram(_CobolDriver):
    """`program`, and a `command` that needs indexed files."""

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        argv = self.argv(scope)
        fields = [_word(b"A", word) for word in argv]
        if using := self._linkage.using:
            # As JCL passes a PARM: a big-endian halfword with its length, then its text.
            parm = encoded(" ".join(argv))[:_LONGEST_PARM]
            fields.append(wire_field(b"U", (len(parm).to_bytes(2, "big") + parm).ljust(using[0].item.extent)))
        self._send(job, scope, visit, warmth, fields)

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        reply = self._receive(result)
        return self._completed(read_process(result, self.runtime), reply)


class CobolCall(_CobolDriver):
    """`call`: the arguments are stored in the USING items, which are read back afterwards."""

    def __init__(self, runtime: Runtime, operation: CheckedOperation, files: FilePlan, linkage: Linkage) -> None:
        super().__init__(runtime, operation, files, linkage)
        self._items = [parameter.item for parameter in linkage.using]
        self._given = len(self.binding.input_names if self.binding.keys.args is None else self.binding.args)
        if self._given > len(self._items):
            names = ", ".join(item.name for item in self._items) or "none"
            raise self.binding.place_of("args").error(
                f"the program is given {self._given} arguments, and has {len(self._items)} USING items ({names}). "
                "List one expression for each item to fill."
            )

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        storage = []
        for item, value in zip(self._items, self.binding.arguments(scope), strict=False):
            try:
                storage.append(encode(item, value, self._dialect))
            except ValueError as problem:
                raise EvaluationError(self.binding.place_of("args"), f"{item.name} cannot hold it: {problem}") from None
        visit.carried["given"] = list(storage)
        storage += [initial(item, self._dialect) for item in self._items[self._given :]]
        self._send(job, scope, visit, warmth, [wire_field(b"U", data) for data in storage])

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        reply = self._receive(result)
        after = [
            (item, decode(item, data, self._dialect)) for item, data in zip(self._items, reply.using, strict=False)
        ]
        has_returned = reply.return_code is not None
        failure = None if has_returned else self.runtime.failure_of(result)
        channels = {
            "result": one_or_by_name(after[self._given :] or after),
            "args": [value for _, value in after[: self._given]],
            "error": "runtime error" if failure else None,
            "stdout": text_or_bytes(result.stdout),
            "exit": reply.return_code if has_returned else result.status if reply.abend is None else reply.abend,
        }
        pairs = enumerate(zip(visit.carried["given"], reply.using, after, strict=False))
        # A MOVE may store the same value in other bytes.
        changed = [
            n for n, (old, new, (item, value)) in pairs if old != new and decode(item, old, self._dialect) != value
        ]
        if len(self._items) == self._given:
            changed = []  # They are the result, and are compared as that.
        trace = Trace(channels, failure=failure, changed_args=changed)
        trace.ends_shared_process = visit.keeps_process and not has_returned
        return self._completed(trace, reply)


def one_or_by_name(values: Sequence[tuple[Item, Value]]) -> Value:
    return values[0][1] if len(values) == 1 else {field_name(item.name): value for item, value in values} or None
