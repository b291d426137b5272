"""Bindings that a host serves from a JSON request. docs/architecture.md gives the requests and replies."""

import re
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Literal

from modernize.formats.binary import has_bytes
from modernize.formats.operations import CheckedOperation
from modernize.formats.trace import Failure, Intent, Outcome, Trace
from modernize.formats.values import ErrorName, Records, Value, dump_json, text_or_bytes, to_stored
from modernize.languages.registry import language_of
from modernize.sandboxes.bindings.binary_strings import makes_binary, with_bytes_as_given
from modernize.sandboxes.bindings.driver import Driver, Scope, Visit, in_host
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.outside import add_records, stubs_for_the_host
from modernize.sandboxes.bindings.programs import read_process
from modernize.sandboxes.bindings.stubs import stub_replies
from modernize.sandboxes.bindings.tagged import dump_request, load_reply
from modernize.sandboxes.jobs import Job, JobResult
from modernize.sandboxes.runtimes.runtime import Runtime

HostCommand = Callable[[int], list[str]]
"""Gives the host's command for a warmth."""

_EXITS = ("SystemExit", "exit")
"""The error's name where Python or PHP ended the process on purpose."""


class HostedDriver(Driver):
    """Sends each step to a long-lived host as a JSON request, and reads the reply."""

    def __init__(
        self,
        runtime: Runtime,
        operation: CheckedOperation,
        files: FilePlan,
        host: HostCommand,
        target: dict[str, Value],
        *,
        warmest: int = 1,
    ) -> None:
        """`target` is the part of the request that is the same for every case."""
        super().__init__(runtime, operation, files)
        self.host = host
        self.target = target
        self.warmest = warmest
        self._stubs = [stub for stub in operation.stubs if stub.keys.modern] if runtime.side == "modern" else []

    @abstractmethod
    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]: ...

    @abstractmethod
    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace: ...

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        in_host(job, self.host(warmth), warmth)
        request = {**self.target, "clock": visit.clock, "env": self.env(scope), **self.request(scope, visit)}
        if self._stubs:
            request["replies"] = {stub.program: stub_replies(stub, scope) for stub in self._stubs}
        if self.runtime.may_reach_outside():
            request["seed"] = [visit.case_seed, visit.seed, visit.steps]
        if self.operation.outside_stubs:
            request["outside"] = stubs_for_the_host(self.operation.outside_stubs, scope)
        if visit.io_error:
            request["io_error"] = self.files.errors.for_python(visit.io_error)
        if visit.keeps_process:
            request["goes_on"] = True
        job.request = dump_request(request)

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        reply = load_reply(result.reply, is_one_line=self.runtime.replies_in_one_line)
        trace = self.read_reply(reply, result, scope, visit)
        trace.ends_shared_process = visit.keeps_process and not reply.get("goes_on")
        if self._stubs:
            trace.channels["calls"] = Records(reply["calls"])
        traces = trace.parts or [trace]
        for each in traces:
            each.is_watched = self.runtime.is_watched
            if self.operation.outside_stubs:
                each.channels.setdefault("calls", Records())
        if reply["outside"] and self.runtime.is_watched:
            add_records(traces, reply["outside"], lambda name: self._is_named_by_the_case(name, scope))
        return trace

    def _is_named_by_the_case(self, program: str, scope: Scope) -> bool:
        inputs = dump_json([scope.get(name) for name in self.binding.input_names])
        words = re.findall(r"\w+", program)
        return all(word in inputs for word in words) and not (words and self._words.issuperset(words))

    def failure(self, reply: dict[str, Value]) -> tuple[str, Failure] | None:
        """The bare name of the error in a reply, and what it means."""
        if not isinstance(error := reply.get("error"), dict):
            return None
        name = ErrorName(error.get("type"))
        name.module = str(error.get("module", ""))
        if isinstance(names := error.get("names"), list):
            name.caught_by = frozenset(map(str, names))
        if isinstance(bases := error.get("bases"), list):
            name.bases = [(str(each[0]), str(each[1])) for each in bases if isinstance(each, list) and len(each) == 2]
        if isinstance(data := error.get("data"), dict):
            name.fields, name.details = _by_name(data.get("fields")), _by_name(data.get("details"))
        intent = Intent.RAISED if error.get("is_raised") else Intent.NONE
        if name in _EXITS or "SystemExit" in name.caught_by:
            intent = Intent.EXITED
        message = f"{name}: {error.get('message', '')}".removesuffix(": ")
        place = None
        match error.get("at"):
            case [str(file), int(line)]:
                place = f"{file:.300}, line {line}"
        return name, Failure(message, self.runtime.is_fatal(message), place, intent)


class HostedProgram(HostedDriver):
    """`program`, where a host runs the script."""

    cost = 1.5
    """Each case also runs the script's own definitions and the parsing of its options, which a call is spared."""

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        return {"kind": "program", "argv": self.argv(scope)}

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        return read_process(result, self.runtime)


class HostedCall(HostedDriver):
    """`call`, where a host calls the function and replies with its result and its arguments."""

    @cached_property
    def _python2_str(self) -> Literal["text", "binary"] | None:
        if self.runtime.keys.runtime != "python2.7":
            return None
        is_binary = makes_binary(self.runtime.code, str(self.binding.keys.call), is_given_binary=self._takes_bytes)
        return "binary" if is_binary else "text"

    @cached_property
    def _takes_bytes(self) -> bool:
        return has_bytes(self.operation.plain_inputs)

    @cached_property
    def _has_unlike_partner(self) -> bool:
        languages = {language_of(side.runtime) for side in self.runtime.bundle.sides.values()}
        return len(languages) > 1 or any(binding.kind != "call" for binding in self.operation.bindings.values())

    def given(self, scope: Scope) -> list[Value]:
        """The channel `args` before the call."""
        return self.binding.arguments(scope)

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        return {"kind": "call", "args": self.binding.arguments(scope)}

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        channels = {"result": reply.get("result"), "args": reply.get("args"), "error": None}
        channels |= {name: reply[name] for name in ("self", "exit") if name in reply}
        if self._python2_str and self._takes_bytes:
            channels["args"] = with_bytes_as_given(channels["args"], self.given(scope))
        trace = Trace({**channels, "stdout": text_or_bytes(result.stdout)}, python2_str=self._python2_str)
        if failure := self.failure(reply):
            trace.channels["error"], trace.failure = failure
        elif "result" not in reply and result.outcome is Outcome.FINISHED:
            trace.channels |= {"error": "exit", "exit": result.status}
            ended = Failure(f"the process ended with {result.status}", intent=Intent.EXITED)
            trace.failure = self.runtime.failure_of(result) or ended
        if self._has_unlike_partner and isinstance(after := reply.get("args"), list):
            pairs = enumerate(zip(self.given(scope), after, strict=False))
            trace.changed_args = [n for n, (old, new) in pairs if _content(old) != _content(new)]
        return trace


def _by_name(fields: Value) -> dict[str, Value]:
    return {str(name): value for name, value in fields.items()} if isinstance(fields, dict) else {}


def _content(value: Value) -> Value:
    """What is left of a value after a trip to a host and back. PHP, for one, cannot tell an empty map from a list."""
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {str(key): _content(item) for key, item in items}
    return to_stored(text_or_bytes(value) if isinstance(value, bytes) else value)
