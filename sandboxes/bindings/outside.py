"""What a Python host is told of the outside world, and what it recorded there: calls, figures and draws."""

import base64
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from modernize.formats.expressions import EvaluationError
from modernize.formats.outside_stubs import OutsideStub
from modernize.formats.trace import Trace
from modernize.formats.values import Records, Value, dump_json, encoded, plain_text, text_or_bytes
from modernize.sandboxes.bindings.sent_requests import described_request

_FAILURES = {"http": ("timeout", "refused"), "command": ("timeout", "missing")}
_LACKS = {"refused": "network", "missing": "program"}
_CODES = {"http": range(200, 600), "command": range(256)}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TEMPORARY = re.compile(rb"/tmp/tmp\w{6,8}")


def stubs_for_the_host(stubs: Sequence[OutsideStub], scope: Mapping[str, Value]) -> list[Value]:
    return [{"kind": stub.kind, "pattern": stub.pattern, "replies": list(_replies(stub, scope))} for stub in stubs]


def _replies(stub: OutsideStub, scope: Mapping[str, Value]) -> Iterator[Value]:
    """One for each call, in order. Later calls get the last again."""
    values = {key: expression(scope) for key, expression in stub.expressions.items()}
    lists = {key: (each or [None]) if isinstance(each, list) else [each] for key, each in values.items()}
    for turn in range(max(map(len, lists.values()), default=1)):
        given = {key: each[min(turn, len(each) - 1)] for key, each in lists.items()}
        body = _as_bytes(given.get("replies"))
        reply = {"status": _status(stub, given), "body": body, "stderr": _as_bytes(given.get("stderr"))}
        yield reply | ({"headers": _headers(stub, given, len(body))} if stub.kind == "http" else {})


def _as_bytes(value: Value) -> bytes:
    if value is None or isinstance(value, bytes):
        return value or b""
    return encoded(value if isinstance(value, str) else dump_json(value, is_sent=True))


def _status(stub: OutsideStub, given: Mapping[str, Value]) -> Value:
    key, codes = "status" if stub.kind == "http" else "return_code", _CODES[stub.kind]
    if (status := given.get(key)) is None:
        return codes[0]
    if status in _FAILURES[stub.kind] or (type(status) is int and status in codes):
        return status
    failures = " or ".join(f"'{each}'" for each in _FAILURES[stub.kind])
    problem = f"this gave {status!r:.60}. Make it a number from {codes[0]} to {codes[-1]}, {failures}."
    raise EvaluationError(stub.expressions[key].place, problem)


def _headers(stub: OutsideStub, given: Mapping[str, Value], length: int) -> list[Value]:
    body, own = given.get("replies"), given.get("headers") or {}
    kind = "text/plain; charset=utf-8" if isinstance(body, str | None) else "application/json"
    headers = {"content-type": "application/octet-stream" if isinstance(body, bytes) else kind}
    if not isinstance(own, dict):
        raise EvaluationError(stub.expressions["headers"].place, f"this gave {own!r:.60}. Make it a dict.")
    for name, value in own.items():
        if not _HEADER_NAME.fullmatch(str(name)) or re.search("[\r\n\0]", plain_text(value)):
            problem = f"{name}: {value!r:.60} cannot be a header. Narrow it."
            raise EvaluationError(stub.expressions["headers"].place, problem)
        if value is not None:
            headers[str(name).lower()] = plain_text(value)
    headers["content-length"] = str(length)
    return [[encoded(name.title()), encoded(text)] for name, text in headers.items()]


def add_records(traces: Sequence[Trace], records: Sequence[Value], is_from_inputs: Callable[[str], bool]) -> None:
    """`traces` has one for each line of a script, and otherwise only one.

    A program whose name `is_from_inputs` is missing by the case's own doing, and needs no stub.
    """
    latest: dict[int, tuple[str, Trace, Value]] = {}
    for record in records:
        match record:
            case [str(kind), int(number), int(line), dict(fields)] if line >= 0:
                latest[number] = kind, traces[min(line, len(traces) - 1)], fields
    for _, (kind, trace, fields) in sorted(latest.items()):
        if kind == "draws":
            trace.draws = repr(sorted(fields.items()))
        elif kind == "figures":
            trace.channels.setdefault("figures", []).append(fields)
        else:
            with suppress(ValueError, TypeError, LookupError, AttributeError):  # The case itself wrote it.
                _add_call(trace, _request(fields) if kind == "http" else _command(fields), fields, is_from_inputs)


def _add_call(trace: Trace, call: Value, fields: Value, is_from_inputs: Callable[[str], bool]) -> None:
    calls = trace.channels.setdefault("calls", Records())
    needs_a_stub = fields.get("stub") is None and not ("program" in call and is_from_inputs(str(call["program"])))
    if needs_a_stub and trace.unanswered is None:
        trace.unanswered = len(calls)
    if fields.get("stub") is not None and (lack := _LACKS.get(fields["status"])):
        trace.staged_lacks = {*trace.staged_lacks, lack}
    calls.append(call)


def _request(fields: Value) -> Value:
    headers = [(str(name), str(text)) for name, text in fields["headers"]]
    return described_request(str(fields["method"]), fields["url"], headers, base64.b64decode(fields["body"]))


def _command(fields: Value) -> Value:
    program, *arguments = (_TEMPORARY.sub(b"/tmp/TEMPORARY", base64.b64decode(word)) for word in fields["words"])
    call = {"program": text_or_bytes(posixpath.basename(program)), "args": list(map(text_or_bytes, arguments))}
    call["input"] = text_or_bytes(base64.b64decode(fields["input"]))
    if fields["files"]:
        call["files"] = [text_or_bytes(base64.b64decode(content)) for content in fields["files"]]
    return call
