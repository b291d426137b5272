"""`library`: all the lines of a script run in one job, and each gets a trace of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from modernize.formats.script_text import modules_in, spelled
from modernize.formats.scripts import Term, subject_of
from modernize.formats.trace import Failure, Intent, Outcome, Trace
from modernize.formats.values import Closure, ErrorName, Opaque, Spelled, Value, encoded, text_or_bytes
from modernize.sandboxes.bindings.binary_strings import makes_binary
from modernize.sandboxes.bindings.driver import Scope, Step, Visit
from modernize.sandboxes.bindings.hosted import HostedDriver
from modernize.sandboxes.jobs import JobResult

_LINES = "lines of the script"
"""A key of the scope."""
_LEGACY_SHARE, _MODERN_SHARE = 0.05, 0.9
"""Of the time limit, for one line. A generated call that takes the legacy side longer is asking too much."""
_OF_THE_WHOLE_CASE = ("stdout", "calls", "mail", "files", "db", "stderr")
_MUTABLE = ("list", "set", "dict")
_BUFFERS = ("io:BytesIO", "io:StringIO", ":bytearray", "numpy:array", "pandas:DataFrame", "collections:deque")


class _Variables(dict[int, str]):
    def __missing__(self, number: int) -> str:
        return f"_{number}"


class ScriptDriver(HostedDriver):
    """Spells the lines for its side's interpreter, and reads an outcome for each."""

    cost = 2.5

    def as_one_step(self, steps: Sequence[Step]) -> Step:
        return replace(steps[0], inputs={_LINES: steps}) if steps[0].line else steps[0]

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        steps: Sequence[Step] = scope[_LINES]
        is_bounded = self.runtime.side == "legacy" and steps[0].is_generated
        # The port need not spend its whole time limit on a line that is not going to be compared.
        last = next((n for n, step in enumerate(steps) if step.too_much and self.runtime.side == "modern"), len(steps))
        return {
            "kind": "library",
            "lines": [self._line(steps, number) for number in range(last)],
            "seconds": self._run.timeout * (_LEGACY_SHARE if is_bounded else _MODERN_SHARE),
            "is_bounded": is_bounded,
        }

    def _line(self, steps: Sequence[Step], number: int) -> dict[str, Value]:
        line = steps[number].line
        assert line
        subject = subject_of(line)
        watched = line.with_parts(map(_watched, line.parts)) if line.kind == "call" else line
        return {
            "source": spelled(watched, _Variables(), self._text).encode("ascii", "backslashreplace").decode(),
            "imports": modules_in([line]),
            "uses": line.uses(),
            "is_used": any(step.line and number in step.line.uses() for step in steps[number + 1 :]),
            "is_statement": line.kind in ("assign", "delete"),
            "member": subject.label if subject.kind == "member" else "",
        }

    def _text(self, term: Term) -> str:
        if not self._is_python_2 or term.kind == "unicode" or self.runtime.keys.strings == "unicode":
            return f"u{term.label!a}"
        return repr(encoded(term.label))

    @cached_property
    def _is_python_2(self) -> bool:
        return self.runtime.keys.runtime == "python2.7"

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        steps: Sequence[Step] = scope[_LINES]
        whole = Trace({"stdout": text_or_bytes(result.stdout)})
        outcomes = reply.get("lines")
        if not isinstance(outcomes, list) or not all(isinstance(each, dict) for each in outcomes):
            ended = Failure(f"the process ended with {result.status}", intent=Intent.EXITED)
            whole.failure = self.runtime.failure_of(result) or ended if result.outcome is Outcome.FINISHED else None
            whole.channels |= {"error": "exit", "exit": result.status, "result": None, "args": None}
            return whole
        whole.parts = [self._of_a_line(step, outcome) for step, outcome in zip(steps, outcomes, strict=False)]
        return whole

    def _of_a_line(self, step: Step, outcome: dict[str, Value]) -> Trace:
        assert step.line
        result = outcome.get("result")
        if isinstance(result, Opaque | Closure):
            result = Spelled.of("object", "not read")  # Later lines may still use it.
        trace = Trace({"result": result, "args": outcome.get("args"), "error": None, "files": {}, "stderr": ""})
        if "self" in outcome:
            trace.channels["self"] = outcome["self"]
        subject = subject_of(step.line)
        name = _name_of(step.line)
        trace.site = f"{outcome['class']!s:.80}.{name}" if "class" in outcome else name
        if self._is_python_2:
            is_call = step.line.kind == "call" and subject.kind in ("name", "member")
            trace.python2_str = "text result" if is_call and not self._makes_binary(name) else "binary"
        if failure := self.failure(outcome):
            trace.channels["error"], trace.failure = failure
        elif "result" not in outcome:
            trace.channels["error"] = ErrorName("not run")
        if stop := outcome.get("stop"):
            trace.script_stop = "wrong type" if stop == "wrong type" else "too much"
            if trace.script_stop == "too much" and self.runtime.side == "legacy":
                step.too_much.append(True)
            elif trace.channels["error"] == "TooSlow":
                trace.outcome, trace.failure = Outcome.TIMED_OUT, None
        return trace

    @cached_property
    def _makes_binary(self) -> Callable[[str], bool]:
        return cache(lambda name: makes_binary(self.runtime.code, name.rpartition(".")[2]))

    def traces_of(self, step: Step, whole: Trace) -> list[Trace]:
        """What belongs to no one line stands with the last that ran. A case that was cut earns no coverage."""
        count = len(step.inputs[_LINES])
        first: Step = step.inputs[_LINES][0]
        if whole.parts is None and whole.outcome.is_limit and self.runtime.side == "legacy" and first.is_generated:
            # One call in C may take all the memory or time, before the host can stop its line.
            first.too_much.append(True)
            return [replace(_NOT_RUN, script_stop="too much"), *[_NOT_RUN] * (count - 1)]
        if whole.parts is None:
            return [whole, *[replace(whole, probes=b"")] * (count - 1)]
        parts = list(whole.parts) or [_NOT_RUN]
        last = parts[-1]
        channels = last.channels | {name: each for name, each in whole.channels.items() if name in _OF_THE_WHOLE_CASE}
        is_cut = len(whole.parts) < count and not last.script_stop
        probes = b"" if last.script_stop or is_cut else whole.probes
        parts[-1] = replace(last, channels=channels, probes=probes, warnings=whole.warnings)
        if is_cut:
            parts[-1] = replace(last, probes=b"")
        return [*parts, *[_NOT_RUN] * (count - len(parts))]


_NOT_RUN = Trace({"result": None, "args": None, "error": ErrorName("not run"), "files": {}, "stderr": ""})


def _name_of(line: Term) -> str:
    """Names that a module has lost are one fault, and so are the ways of ordering two objects."""
    subject = subject_of(line)
    if line.kind == "name":
        return str(line.label).partition(":")[0]
    if subject.kind == "operator" and subject.label in ("<", "<=", ">", ">="):
        return "order"
    return str(subject.label or subject.kind).strip(":").replace(":", ".")


def _watched(argument: Term) -> Term:
    """So that the host sees what the call does to it."""
    if argument.kind == "keyword":
        return argument.with_parts(map(_watched, argument.parts))
    if argument.kind in _MUTABLE or (argument.kind == "call" and argument.parts[0].label in _BUFFERS):
        return Term("call", None, (Term("name", ":_watched"), argument))
    return argument
