"""Jobs for the runner, and their form on the wire. All that comes back is untrusted."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from functools import lru_cache

from modernize.formats.entries import FILE_MODE, Entry
from modernize.formats.trace import Outcome
from modernize.formats.wire import wire_field, wire_fields

LENT = 1 << 16
"""In a file's mode: it comes back with this bit and no content, unless the job touches it."""

_Words = tuple[str, ...]

_SETTINGS = struct.Struct("<5Q")
_RESULT = struct.Struct("<Ii")
_END_OF_A_JOB = wire_field(b".", b"")
_OUTCOMES = (Outcome.FINISHED, Outcome.CRASHED, Outcome.TIMED_OUT, Outcome.FLOODED, Outcome.OUT_OF_MEMORY)


class ProtocolError(Exception):
    """The runner's reply makes no sense."""


class Flag(IntFlag):
    """How the runner is to run a job."""

    NONE = 0
    KEEP_FOLDER = 1
    """The job goes on in what the job before it left."""
    HOSTED = 2
    """The command is a long-lived host, which is started once and handed each job."""
    NEW_HOST = 4
    SERVICE = 8
    """The host's descendants outlive the job."""
    EVERY_FOLDER = 16
    """What the job leaves in /tmp and /dev/shm comes back too, by its absolute path."""
    SESSIONS = 32
    """So do the files in which a runtime keeps the application's sessions, apart from the others."""
    RESTORED = 64
    """The job's files are what earlier steps left, in this sandbox or in another."""
    KEEP_PROCESS = 128
    """The host's descendants outlive the job, for the next job of its case."""


@dataclass(frozen=True)
class Limits:
    """What a job may use before the runner ends it."""

    seconds: float
    """Of computing and sleeping. Waiting for a busy machine does not count."""
    output_bytes: int
    """For each stream, and for the files together."""
    memory_bytes: int
    stream_bytes: int | None = None
    """For each stream, where that is less than for the files."""


@dataclass
class Job:
    """One command for the runner, with all that it is given."""

    command: Sequence[str]
    limits: Limits
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: bytes = b""
    request: bytes = b""
    files: Mapping[str, Entry] = field(default_factory=dict)
    flags: Flag = Flag.NONE
    is_aside: bool = False
    """It runs none of the side's code, so the database is neither reset nor read for it. The runner is not told."""


@dataclass
class JobResult:
    """How a job ended, and all that it printed and left."""

    outcome: Outcome = Outcome.FINISHED
    status: int = 0
    """The exit status, or the signal of a crash."""
    stdout: bytes = b""
    stderr: bytes = b""
    reply: bytes = b""
    probes: bytes = b""
    files: dict[str, Entry] = field(default_factory=dict)
    session_files: dict[str, Entry] = field(default_factory=dict)
    is_restorable: bool = True
    """The files are all that it left. They do not show shared memory, or that two names are one file."""
    mail: bytes = b""
    """The spool: each message that it sent, after the arguments that sendmail had for it."""

    @property
    def succeeded(self) -> bool:
        return self.outcome is Outcome.FINISHED and self.status == 0


def _words(words: Sequence[str]) -> bytes:
    return "".join(word + "\0" for word in words).encode(errors="surrogateescape")


@lru_cache(maxsize=64)
def _standing_fields(flags: Flag, limits: Limits, command: _Words, names: _Words, values: _Words) -> bytes:
    """Those that are the same for most cases of an operation."""
    sizes = limits.output_bytes, limits.stream_bytes or limits.output_bytes, limits.memory_bytes
    settings = _SETTINGS.pack(flags, round(limits.seconds * 1000), *sizes)
    environment = [f"{name}={value}" for name, value in zip(names, values, strict=True)]
    return wire_field(b"S", settings) + wire_field(b"C", _words(command)) + wire_field(b"E", _words(environment))


def encode_job(job: Job) -> bytes:
    words = tuple(job.command), tuple(job.environment), tuple(job.environment.values())
    fields = [_standing_fields(job.flags, job.limits, *words)]
    fields += wire_field(b"I", job.stdin), wire_field(b"R", job.request)
    for name, entry in job.files.items():
        fields += wire_field(b"N", entry.mode.to_bytes(4, "little") + _words([name])), wire_field(b"D", entry.content)
    fields.append(_END_OF_A_JOB)
    return b"".join(fields)


def decode_results(message: bytes, jobs: Sequence[Job]) -> list[JobResult]:
    """The results of the first jobs. The runner cuts a batch short when it sees fit."""
    results: list[JobResult] = []
    result, name, mode = JobResult(), "", 0
    files = result.files
    try:
        for tag, content in wire_fields(message):
            match tag:
                case b"O":
                    result.stdout = content
                case b"E":
                    result.stderr = content
                case b"R":
                    result.reply = content
                case b"P":
                    result.probes = content
                case b"S":
                    result.mail = content
                case b".":
                    outcome, result.status = _RESULT.unpack(content)
                    result.outcome = _OUTCOMES[outcome]
                    results.append(result)
                    result = JobResult()
                case b"N":
                    name, files = content.decode(errors="surrogateescape"), result.files
                case b"H":
                    name, files = content.decode(errors="surrogateescape"), result.session_files
                case b"X":
                    result.is_restorable = False
                case b"M":
                    mode = int.from_bytes(content[:2], "little")
                case b"D":
                    files[name] = Entry(content, mode)
                case b"L":
                    files[name] = Entry(b"", FILE_MODE | LENT)
                case b"U":
                    files[name] = Entry(jobs[len(results)].files[name].content, mode)
                case _:
                    raise ProtocolError(f"unknown field {tag!r}")
    except (struct.error, LookupError) as problem:
        raise ProtocolError(f"malformed reply: {problem}") from None
    if not 0 < len(results) <= len(jobs):
        raise ProtocolError(f"{len(results)} results for {len(jobs)} jobs")
    return results
