"""What all bindings share: files, limits, the clock and the `result` expression."""

import re
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from modernize.formats.entries import SUPPORT, Entries, Entry
from modernize.formats.expressions import EvaluationError
from modernize.formats.io_errors import InjectedError
from modernize.formats.moments import has_own_time, parse_clock
from modernize.formats.operations import CheckedOperation
from modernize.formats.overlays import OverlaidInputs
from modernize.formats.samples import bytes_of
from modernize.formats.scripts import Term
from modernize.formats.templates import Template
from modernize.formats.trace import Failure, Outcome, Trace, Unshaped
from modernize.formats.values import Value, encoded
from modernize.formats.zones import UTC_NAME
from modernize.sandboxes import zone_data
from modernize.sandboxes.bindings.cookies import CookieJar
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.io_errors import without_marks
from modernize.sandboxes.jobs import Flag, Job, JobResult, Limits
from modernize.sandboxes.runtimes.runtime import Runtime
from modernize.sandboxes.workshop import BASE_ENVIRONMENT

if TYPE_CHECKING:
    from modernize.sandboxes.journeys.served_forms import ServedForms

FRESH = 0
"""The warmth at which nothing is loaded beforehand. Each level above it reuses more, and runs faster."""

_OUTPUT_FOR_EACH_INPUT_BYTE = 4
"""On top of the manifest's limit, so that a batch job may write a few files as large as the one that it reads."""
_LARGEST_OUTPUT = 768 * 1024**2
"""It has to fit in a sandbox's folder, and several times in the engine's memory."""
_LARGEST_SPARE_STDIN = 4096
"""Where no second side takes it, it stays in memory for as long as its case does."""
_SECONDS_IN_A_DAY = 86400
_SAMPLE_ARGV = "arguments of the sample"
"""A key of the scope. No input's name has a space."""
_OTHER_ZONE = "time zone"
"""Its key in a step's scope. No input has such a name."""

# Joining flags and making limits would take a fifth of the time in which a job is put together.
_joined = lru_cache(Flag.__or__)
_limits = lru_cache(Limits)

Scope = Mapping[str, Value]
SharedHost = Callable[[Sequence[str], int], list[str]]
"""Gives the command of a host that runs all those operations in one process, for a warmth."""


class SharedProcess(NamedTuple):
    """The one process in which several steps of a case run."""

    operations: tuple[str, ...]
    """Those whose steps run in it, on a side whose binding allows that."""
    goes_on: bool
    """A later step runs in it. Otherwise it ends with this one."""


@dataclass(frozen=True)
class Step:
    """One run of an operation, with the values of its inputs."""

    operation: str
    inputs: dict[str, Value]
    absent: Collection[str] = ()
    after_days: int = 0
    conditions: Mapping[str, Value] = field(default_factory=dict)
    """Those of `formats.cases.StepConditions` that are set, the whole case's too."""
    process: SharedProcess | None = None
    handed_over: Entries | None = None
    """Files that the legacy side had stored by this step. The port finds them in place of its own."""
    is_pictured: bool = False
    """A side that can take a screenshot after the step does so."""
    line: Term | None = None
    """In a script, where it stands in for inputs."""
    is_generated: bool = False
    """No user wrote its line, which may so ask more than the code was ever meant to give."""
    too_much: list[bool] = field(default_factory=list, init=False, compare=False, repr=False)
    """Not empty once the legacy side has given its line up."""
    spare_stdin: dict[str, bytes] = field(default_factory=dict, init=False, compare=False, repr=False)
    """By its template: the input that one side has filled in, until the other takes it."""


@dataclass
class Visit:
    """What one side carries from step to step of a case."""

    clock: int
    """In seconds since 1970."""
    is_sequence: bool = False
    seed: int = 0
    """Picks the random numbers of a runtime that is seeded."""
    case_seed: int = 0
    """The case's own, which only Python heeds."""
    steps: int = 0
    """How many have begun. Each draws other numbers."""
    has_begun: bool = False
    is_last_step: bool = False
    """Known only where the case runs from its start."""
    previous: Trace | None = None
    cookies: CookieJar = field(default_factory=CookieJar)
    files_given: set[str] = field(default_factory=set)
    input_bytes: int = 0
    io_error: InjectedError | None = None
    """That of the step at hand."""
    process: SharedProcess | None = None
    """That of the step at hand, if this side runs the step in it."""
    has_shared_host: bool = False
    needs_another_job: bool = False
    """The step is not over, as after a redirect. The driver is asked for its next job, and the last trace counts."""
    carried: dict[str, Value] = field(default_factory=dict)
    """For a driver's own use."""

    def fork(self) -> "Visit":
        """A copy that can go another way."""
        return replace(
            self, cookies=self.cookies.copy(), files_given={*self.files_given}, carried=deepcopy(self.carried)
        )

    @property
    def keeps_process(self) -> bool:
        return self.process is not None and self.process.goes_on

    def scope(self, step: Step) -> dict[str, Value]:
        return {"previous": self.previous and self.previous.channels, **step.inputs}


class Driver(ABC):
    """Turns a step of one operation into a job for one side, and the job's result into a trace."""

    warmest = FRESH
    is_isolated = True
    """Even when warm, no case can leave anything for the next."""
    is_cached = True
    """Its results are worth keeping, since a later run may send the same jobs."""
    may_leak_from: int | None = None
    """The warmth from which the host itself watches for what a case leaves, and could miss something."""
    warmest_at_another_time = 1
    """A warmer host may have run the side's code, which can read the time as it loads."""
    shared_host: SharedHost | None = None
    """None where each step has to start a process, or a server answers."""
    forms: "ServedForms | None" = None
    """For a page or a view outside a journey."""
    cost = 1.0
    """Nominal milliseconds for one warm step. The default budget is worked out from these, and never from a clock."""

    def __init__(self, runtime: Runtime, operation: CheckedOperation, files: FilePlan) -> None:
        self.runtime = runtime
        self.operation = operation
        self.binding = operation.bindings[runtime.side]
        self.files = files
        self.untried: dict[str, str] = {}
        """What its steps have met and could not try, each with the reason."""
        self._run = runtime.bundle.manifest.run
        self.timezone = self._run.timezone or UTC_NAME
        self._environment = {
            **BASE_ENVIRONMENT,
            **zone_data.ENVIRONMENT,
            "TZ": self.timezone,
            "LD_PRELOAD": " ".join(f"{SUPPORT}/{name}.so" for name in (*runtime.preloads(), "clock")),
            **runtime.environment(),
        }
        if runtime.smtp_ports:
            self._environment["LD_PRELOAD"] = f"{SUPPORT}/mail.so {self._environment['LD_PRELOAD']}"
            self._environment["MODERNIZE_SMTP_PORTS"] = " ".join(map(str, runtime.smtp_ports))

    @abstractmethod
    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        """Gives the job its command and request."""

    @abstractmethod
    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        """The trace, with the channels that are the binding's own."""

    def as_one_step(self, steps: Sequence[Step]) -> Step:
        """For a case that runs in one job."""
        return steps[0]

    def traces_of(self, step: Step, whole: Trace) -> list[Trace]:
        """Of the steps that `as_one_step` joined."""
        return [whole]

    def job(self, step: Step, visit: Visit, warmth: int) -> Job:
        scope = self._scope(step, visit)
        if has_own_time(step.conditions):
            self._set_time(step, scope, visit)
            warmth = min(warmth, self.warmest_at_another_time)
        visit.case_seed, visit.steps = step.conditions.get("seed", 0), visit.steps + 1
        visit.clock += step.after_days * _SECONDS_IN_A_DAY
        visit.io_error = self._io_error(step) if "io_error" in step.conditions else None
        files = self.files.entries(scope, step.absent, visit.files_given)
        stdin = self._stdin(step, scope)
        if sample := step.conditions.get("sample"):
            files |= self._files_of(sample)
            stdin = bytes_of(sample["stdin"]) if "stdin" in sample else stdin
            scope[_SAMPLE_ARGV] = sample.get("argv")
        if step.handed_over and self.runtime.side == "modern":
            files |= step.handed_over
        visit.input_bytes += len(stdin) + sum(len(entry.content) for entry in files.values())
        output = min(self._run.output + _OUTPUT_FOR_EACH_INPUT_BYTE * visit.input_bytes, _LARGEST_OUTPUT)
        job = Job(
            command=(),
            limits=_limits(self._run.timeout, output, self._run.memory),
            environment={**self._environment, "MODERNIZE_CLOCK": str(visit.clock)},
            stdin=stdin,
            files=files,
            flags=_joined(Flag.EVERY_FOLDER, Flag.KEEP_FOLDER) if visit.has_begun else Flag.EVERY_FOLDER,
        )
        visit.has_begun = True
        is_shared = step.process and self.shared_host and step.operation in step.process.operations
        visit.process = step.process if is_shared else None
        self.fill(job, scope, visit, warmth)
        if is_shared:
            self._move_to_shared_host(job, visit, warmth)
        return job

    def _scope(self, step: Step, visit: Visit) -> dict[str, Value]:
        scope = visit.scope(step)
        if isinstance(step.inputs, OverlaidInputs) and self.runtime.side == "modern":
            scope |= step.inputs.for_port(self._words)
        return scope

    @cached_property
    def _words(self) -> set[str]:
        """Those in the side's own code."""
        code = (
            entry.content
            for name, entry in self.runtime.source.items()
            if name.endswith(self.runtime.language.suffixes)
        )
        return {word.decode() for text in code for word in re.findall(rb"\w+", text)}

    def _files_of(self, sample: Mapping[str, Value]) -> dict[str, Entry]:
        given = {name: bytes_of(content) for name, content in sample.get("files", {}).items()}
        try:
            return {path: Entry(data) for path, data in self.files.as_stored(given)}
        except ValueError as problem:
            raise EvaluationError(self.operation.place, f"a file of the sample cannot be written: {problem}") from None

    def _io_error(self, step: Step) -> InjectedError:
        if not self.runtime.takes_io_errors(self.operation):
            problem = f"the {self.runtime.side} side cannot be given an I/O error. Remove `io_error` from the case."
            raise EvaluationError(self.operation.place, problem)
        return InjectedError(**step.conditions["io_error"])

    def _move_to_shared_host(self, job: Job, visit: Visit, warmth: int) -> None:
        assert self.shared_host and visit.process
        job.command = self.shared_host(visit.process.operations, warmth)
        if visit.has_shared_host:
            job.flags &= ~Flag.NEW_HOST
        if visit.keeps_process:
            job.flags |= Flag.KEEP_PROCESS
        visit.has_shared_host = True

    def _set_time(self, step: Step, scope: dict[str, Value], visit: Visit) -> None:
        if "clock" in step.conditions and not visit.has_begun:
            visit.clock = int(parse_clock(step.conditions["clock"]).timestamp())
        if (zone := step.conditions.get("timezone", self.timezone)) != self.timezone:
            scope[_OTHER_ZONE] = zone

    def _stdin(self, step: Step, scope: Scope) -> bytes:
        """Filling the template is half the work of making a job, and both sides mostly have the same."""
        if not (template := self.binding.stdin):
            return b""
        source = str(self.binding.keys.stdin)
        if (stdin := step.spare_stdin.pop(source, None)) is None:
            stdin = encoded(template(scope))
            if len(stdin) <= _LARGEST_SPARE_STDIN and "previous" not in template.names_read:
                step.spare_stdin[source] = stdin
        return stdin

    def trace(self, step: Step, visit: Visit, result: JobResult, tables: Value = None) -> Trace:
        scope = self._scope(step, visit)
        met = None
        if visit.io_error:
            result, met = without_marks(result, visit.io_error)
        trace = self.read(result, scope, visit)
        trace.io_error = met
        if self.forms:
            self.forms.note(trace, visit)
        trace.channels["files"] = self.files.contents(result.files, is_whole=not result.outcome.is_limit)
        if result.mail or self.runtime.smtp_ports:
            trace.channels["mail"], trace.mail_as_sent = _messages(result.mail), result.mail
        if tables is not None:
            trace.channels["db"] = tables
        trace.channels["stderr"] = self.runtime.own_errors(result.stderr.decode(errors="replace"))
        trace.outcome, trace.probes = result.outcome, result.probes
        if result.outcome is Outcome.CRASHED:
            known = result.status in signal.valid_signals()
            trace.failure = Failure(f"ended by signal {result.status} ({known and signal.strsignal(result.status)})")
        if self.binding.result:
            try:
                trace.channels["result"] = self.binding.result(trace.scope(scope))
            except EvaluationError as problem:
                trace.channels["result"] = Unshaped(str(problem))
        visit.previous = trace
        if step.process and step.process.goes_on:
            # A process that lives on may hold files open, and when it writes its buffers is no behaviour.
            return replace(trace, channels={**trace.channels, "files": {}})
        return trace

    def argv(self, scope: Scope) -> list[str]:
        if scope.get(_SAMPLE_ARGV) is not None:
            return list(scope[_SAMPLE_ARGV])
        words = [self._without_nul(template, scope) for template in self.binding.argv]
        return [word for word in words if word]

    def env(self, scope: Scope) -> dict[str, str]:
        """What a step has on top of its host's environment. The binding's own TZ goes before the case's zone."""
        settings = {name: self._without_nul(template, scope) for name, template in self.binding.env.items()}
        if _OTHER_ZONE in scope:
            settings.setdefault("TZ", scope[_OTHER_ZONE])
        return settings

    @staticmethod
    def _without_nul(template: Template, scope: Scope) -> str:
        if "\0" in (text := template(scope)):
            raise EvaluationError(template.place, "a process cannot be given a NUL here. Keep it out of the input.")
        return text


def _messages(spool: bytes) -> list[Value]:
    if not spool:
        return []
    from modernize.sandboxes.mail.messages import messages_in  # Few runs need the email package.

    return messages_in(spool)


def in_host(job: Job, command: list[str], warmth: int) -> None:
    """Has the job run by that host, which for a fresh run is started anew."""
    job.command = command
    job.flags = _joined(job.flags, Flag.HOSTED)
    if warmth == FRESH:
        job.flags |= Flag.NEW_HOST
