"""`http`: one request to an application in a host, or to a side's own server."""

import base64
import http.client
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from email.message import Message
from typing import Any, cast
from urllib.parse import quote, urlencode

from modernize.formats.binary import is_upload
from modernize.formats.expressions import EvaluationError, Expression
from modernize.formats.operations import CheckedOperation
from modernize.formats.trace import Failure, RequestContext, Trace
from modernize.formats.values import Html, Value, dump_json, encoded, parse_json, plain_text, text_or_bytes
from modernize.formats.zones import zone_names
from modernize.sandboxes.backend import RUNNER
from modernize.sandboxes.bindings.driver import FRESH, Driver, Scope, Visit, in_host
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.hosted import HostedDriver
from modernize.sandboxes.bindings.multipart import multipart
from modernize.sandboxes.bindings.programs import anchored_script
from modernize.sandboxes.jobs import Flag, Job, JobResult
from modernize.sandboxes.runtimes.runtime import Runtime

HOST_NAME = "localhost"
NEXT_REQUEST = "next request"
"""In a journey, the key of the scope that has the request to send. No input's name has a space."""
RAW_BODY = "raw body"
"""A driver that puts this key in `Visit.carried` finds there the bytes of the latest response."""
_FIRST_PORT = 8080
"""Each further server of a side gets the next, since they share a sandbox."""
_PORTS_OF_A_ZONE = 32
"""With this many for each zone that there is, all stay below those that the kernel hands out."""
_CLOCK_BYTES = 20
"""As in the runner's serve.c."""
_WITHOUT_A_BODY = (None, 204, 304)
_OWN_ORIGIN = re.compile(rf"^https?://(?:{HOST_NAME}|127\.0\.0\.1)(?::\d+)?(?=/|$)")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
UNRESERVED_IN_TARGET = "/%?=&:@!$'()*+,;~[]"

Headers = Sequence[tuple[str, str]]


@dataclass
class HttpRequest:
    """A request, ready to be sent."""

    method: str
    target: str
    headers: dict[str, str]
    """With lower-case names, and values as Latin-1 text of their bytes."""
    body: bytes
    form: list[tuple[bytes, Value]] = field(default_factory=list)
    """What the body was made of. Each value is bytes or an upload."""

    def set_form(self, fields: list[tuple[bytes, Value]]) -> None:
        self.form = fields
        if any(is_upload(value) for _, value in fields):
            self.headers["content-type"], self.body = multipart(fields)
        else:
            self.headers.setdefault("content-type", "application/x-www-form-urlencoded")
            self.body = urlencode(fields).encode()

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


def _fields(value: Value, name: str | None, brackets: bool) -> Iterator[tuple[bytes, Value]]:
    if name is not None and is_upload(value):
        yield encoded(name), value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, str(key) if name is None else f"{name}[{key}]", brackets)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            is_nested = isinstance(item, dict | list) and not is_upload(item)
            suffix = f"[{index}]" if is_nested else "[]" if brackets and not str(name).endswith("[]") else ""
            yield from _fields(item, f"{name}{suffix}", brackets)
    elif value is not None:
        yield encoded(str(name)), encoded(plain_text(int(value) if isinstance(value, bool) else value))


def _table(expression: Expression | None, scope: Scope) -> dict[Value, Value]:
    table = expression(scope) if expression else None
    if expression and table is not None and not isinstance(table, dict):
        raise EvaluationError(expression.place, f"this gave {table!r:.60}. Make it a dict, such as {{'id': id}}.")
    return table or {}


def build_request(driver: Driver, scope: Scope, visit: Visit) -> HttpRequest:
    request: HttpRequest = scope.get(NEXT_REQUEST) or _declared_request(driver, scope)
    if driver.forms:
        request = driver.forms.as_served(request, visit)
    headers = {"host": HOST_NAME}
    if cookies := visit.cookies.header(request.path, visit.clock):
        headers["cookie"] = cookies
    headers |= request.headers
    if request.body or request.method in ("POST", "PUT", "PATCH"):
        headers["content-length"] = str(len(request.body))
    visit.carried |= {"path": request.path, "method": request.method}
    return replace(request, headers=headers)


def _declared_request(driver: Driver, scope: Scope) -> HttpRequest:
    binding = driver.binding
    assert binding.target
    # PHP reads a list from `tag[]=a&tag[]=b`, and everything else from `tag=a&tag=b`.
    brackets = driver.runtime.nests_form_names
    target = quote(encoded(_OWN_ORIGIN.sub("", binding.target(scope))), safe=UNRESERVED_IN_TARGET)
    target = target if target.startswith("/") else f"/{target}"
    if query := list(_fields(_table(binding.query, scope), None, brackets)):
        if any(is_upload(value) for _, value in query):
            raise EvaluationError(binding.place_of("query"), "a query cannot hold a file. Send it in `form`.")
        target += ("&" if "?" in target else "?") + urlencode(query)
    request = HttpRequest(binding.method, target, {}, b"")
    if binding.json:
        request.body = encoded(dump_json(binding.json(scope), is_sent=True))
        request.headers["content-type"] = "application/json"
    elif binding.form:
        request.set_form(list(_fields(_table(binding.form, scope), None, brackets)))
    for name, value in _table(binding.headers, scope).items():
        text = encoded(plain_text(value)).decode("latin-1")
        if not _HEADER_NAME.fullmatch(str(name)) or re.search("[\r\n\0]", text):
            raise EvaluationError(binding.place_of("headers"), f"{name}: {text!r:.60} cannot be a header. Narrow it.")
        if value is not None:
            request.headers[str(name).lower()] = text.strip(" \t")
    return request


def named_headers(headers: Headers) -> dict[str, Value]:
    """The channel `headers` has lower-case names, and a list under "set-cookie"."""
    named: dict[str, Value] = {}
    for name, value in headers:
        if (name := name.lower()) == "set-cookie":
            named.setdefault(name, []).append(value)
        elif name in ("location", "content-location"):
            named[name] = _OWN_ORIGIN.sub("", value) or "/"
        elif name in named and name != "content-type":
            named[name] += f", {value}"  # HTTP gives a repeated header this meaning.
        else:
            named[name] = value
    return named


def response_trace(status: int | None, headers: Headers, body: bytes, visit: Visit) -> Trace:
    named = named_headers(headers)
    for cookie in named.get("set-cookie", ()):
        visit.cookies.store(re.sub("[\r\n\0]", "", cookie), visit.carried["path"], visit.clock)
    failure = None
    if re.fullmatch(r"[0-9]{1,12}", length := named.get("content-length", "").strip()):
        has_body = visit.carried["method"] != "HEAD" and status not in _WITHOUT_A_BODY
        if has_body and len(body) < int(length):
            # A client waits for the rest, and ends with an error in place of a response.
            status, failure = None, Failure(f"Content-Length is {length}, and the body has only {len(body)} bytes")
        # A client reads no more than this, so a length that counts characters in place of bytes cuts the body.
        body = body[: int(length)]
    if RAW_BODY in visit.carried:
        visit.carried[RAW_BODY] = body
    described = Message()
    described["content-type"] = named.get("content-type", "application/octet-stream")
    try:
        text: str | bytes = text_or_bytes(body, described.get_content_charset("utf-8"))
    except (LookupError, ValueError):
        text = text_or_bytes(body)
    channels: dict[str, Value] = {"status": status, "headers": named, "body": text}
    if described.get_content_type() in ("text/html", "application/xhtml+xml"):
        channels["body"] = Html(body.decode(errors="backslashreplace") if isinstance(text, bytes) else text)
    try:
        channels["result"] = parse_json(text)
    except ValueError:
        channels["result"] = None
    asked = RequestContext(visit.clock, visit.carried["path"])
    return Trace(channels, failure=failure, body_as_json=channels["result"], asked=asked)


class HostedHttp(HostedDriver):
    """`http`, where a host calls the application with no server in between."""

    cost = 2.0

    def http_request(self, scope: Scope, visit: Visit) -> HttpRequest:
        return build_request(self, scope, visit)

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        request = self.http_request(scope, visit)
        return {
            "kind": "http",
            "method": request.method,
            "target": request.target,
            "headers": list(request.headers.items()),
            "body": base64.b64encode(request.body).decode(),
        }

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        try:
            status: int | None = int(reply["status"])
            headers = [(str(name), str(value)) for name, value in reply["headers"]]
            body = base64.b64decode(reply["body"])
        except (LookupError, TypeError, ValueError, OverflowError):
            status, headers, body = None, [], b""
        trace = response_trace(status, headers, body, visit)
        if failure := self.failure(reply):
            trace.failure = failure[1]
        elif status is None:
            trace.failure = self.runtime.failure_of(result) or Failure("the application sent no response")
        return trace


class _ReplySocket(io.BytesIO):
    """Stands in for the socket that http.client expects."""

    def makefile(self, mode: str) -> io.BytesIO:
        return self


class ServedHttp(Driver):
    """The side's own server stays up between cases, so findings are confirmed on a new one."""

    warmest = 1
    is_isolated = False

    def __init__(self, runtime: Runtime, operation: CheckedOperation, files: FilePlan, script: str) -> None:
        super().__init__(runtime, operation, files)
        self._script = runtime.with_commands(anchored_script(script, runtime.code, files.paths))
        self._port = _FIRST_PORT + runtime.servers.setdefault(script, len(runtime.servers))

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        if visit.is_sequence or self.runtime.bundle.manifest.database:
            # State is the point here, and an old server would hold the last case's memory and connections.
            warmth = FRESH
        script, port, settings = self._script, self._port, self.env(scope)
        # A server reads its zone once, so each zone has a server of its own.
        if "TZ" not in self.binding.env and (zone := settings.get("TZ")):
            script, port = f"{script}\n# {zone}", port + _PORTS_OF_A_ZONE * (zone_names()[zone] + 1)
        # One server answers all the steps of a case.
        in_host(job, [RUNNER, "serve", script], self.warmest if self._script in visit.carried else warmth)
        visit.carried[self._script] = True
        job.flags |= Flag.SERVICE
        job.environment = {**job.environment, **settings, "PORT": str(port)}
        request = build_request(self, scope, visit)
        lines = [f"{request.method} {request.target} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in {**request.headers, "connection": "close"}.items()]
        head = "\r\n".join([*lines, "", ""])
        job.request = f"{visit.clock:<{_CLOCK_BYTES}}{head}".encode("latin-1") + request.body

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        response = http.client.HTTPResponse(cast(Any, _ReplySocket(result.reply)), method=self.binding.method)
        try:
            response.begin()
            return response_trace(response.status, response.getheaders(), response.read(), visit)
        except (http.client.HTTPException, OSError, ValueError, OverflowError):
            trace = response_trace(None, [], b"", visit)
            trace.failure = self.runtime.failure_of(result) or Failure("the server sent no valid response")
            return trace
