"""PHP's `program`, `call` and `view`."""

import re
from dataclasses import replace
from functools import cached_property
from urllib.parse import urlencode

from modernize.formats.bindings import view_variables
from modernize.formats.entries import CODE
from modernize.formats.expressions import EvaluationError, Expression
from modernize.formats.trace import Failure, Outcome, RequestContext, Trace
from modernize.formats.values import Html, Value, encoded
from modernize.sandboxes.bindings.driver import Scope, Visit
from modernize.sandboxes.bindings.hosted import HostedCall, HostedDriver, HostedProgram
from modernize.sandboxes.bindings.http import HOST_NAME, named_headers
from modernize.sandboxes.bindings.programs import ProcessDriver
from modernize.sandboxes.jobs import Flag, Job, JobResult
from modernize.sandboxes.runtimes.php_settings import SCRIPTS

MAX_WARNINGS = 20
"""For one step. A loop can raise the same few without end."""

COMPILING_SECONDS = 8
"""On top of the time limit. WebAssembly is compiled as it first runs, which is slow on a busy machine."""

_NO_SUCH_METHOD = re.compile(r"Method \S+ does not exist")
_DECLARED_TWICE = re.compile(r"Cannot redeclare |because the name is already in use")
_DEFAULT_HEADER = re.compile(r"x-powered-by:|content-type: *text/html", re.IGNORECASE)
_WARNING = re.compile(r"(?:PHP |\d )((?:Warning|Notice|Deprecated|Strict Standards): .*)")
_SANDBOX_LACKS = re.compile(rb"Warning:  [\w:]+\(\): the sandbox.*")
"""From runners/php/extensions. It decides the verdict, so no number of notices may crowd it out."""


def warnings_in(result: JobResult) -> list[str]:
    lacks = [line.decode(errors="replace") for line in _SANDBOX_LACKS.findall(result.stderr)[:1]]
    found = lacks + _WARNING.findall(result.stderr[:65536].decode(errors="replace"))
    return list(dict.fromkeys(" ".join(text.replace(f"{CODE}/", "").split())[:300] for text in found))[:MAX_WARNINGS]


def _seed(visit: Visit) -> dict[str, str]:
    return {"MODERNIZE_SEED": str(visit.seed)} if visit.seed else {}


class PhpHosted(HostedDriver):
    """Each job is one request to PHP, which starts with nothing from the request before."""

    cost = 3.0

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        super().fill(job, scope, visit, warmth)
        if job.flags & Flag.KEEP_FOLDER:
            job.flags &= ~Flag.NEW_HOST
        if job.command[0] == "node":
            job.limits = replace(job.limits, seconds=job.limits.seconds + COMPILING_SECONDS)

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        trace = super().read(result, scope, visit)
        trace.warnings = warnings_in(result)
        return trace

    def server(self, script: str, scope: Scope, visit: Visit) -> dict[str, str]:
        """The CGI variables of a plain GET."""
        return {
            "MODERNIZE_CLOCK": str(visit.clock),
            **_seed(visit),
            "MODERNIZE_ENV": urlencode({name: encoded(value) for name, value in self.env(scope).items()}),
            "GATEWAY_INTERFACE": "CGI/1.1",
            "SERVER_SOFTWARE": "modernize",
            "SERVER_PROTOCOL": "HTTP/1.1",
            "SERVER_NAME": HOST_NAME,
            "SERVER_ADDR": "127.0.0.1",
            "SERVER_PORT": "80",
            "REMOTE_ADDR": "127.0.0.1",
            "HTTP_HOST": HOST_NAME,
            "REQUEST_METHOD": "GET",
            "REQUEST_URI": "/",
            "QUERY_STRING": "",
            "DOCUMENT_ROOT": CODE,
            "SCRIPT_FILENAME": script,
            "SCRIPT_NAME": "/index.php",
            "PHP_SELF": "/index.php",
        }


class NativeProgram(ProcessDriver):
    """`program` on a native PHP, which is started anew for every case."""

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        super().fill(job, scope, visit, warmth)
        job.environment = {**job.environment, **_seed(visit)}

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        trace = super().read(result, scope, visit)
        trace.warnings = warnings_in(result)
        return trace


class WasmProgram(PhpHosted, HostedProgram):
    """`program` on PHP 5.2, whose host restores the interpreter for every case."""

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        return {**super().request(scope, visit), "env": self.env(scope) | _seed(visit)}


class PhpCall(PhpHosted, HostedCall):
    """`call`, with the headers that the function sends."""

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        return {**super().request(scope, visit), "server": self.server(f"{SCRIPTS}/call.php", scope, visit)}

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        trace = super().read_reply(reply, result, scope, visit)
        sent = reply.get("headers")
        if not isinstance(sent, list):
            sent = []
        lines = [encoded(line).decode(errors="backslashreplace") for line in sent if isinstance(line, str | bytes)]
        own = (line.partition(":") for line in lines if not _DEFAULT_HEADER.match(line))
        trace.channels["headers"] = named_headers([(name, value.strip()) for name, _, value in own])
        trace.asked = RequestContext(visit.clock)
        trace.cannot_share_process = bool(visit.process and _DECLARED_TWICE.search(str(trace.failure)))
        return trace


class PhpView(PhpHosted):
    """`view`: a template, rendered by its framework."""

    cost = 18.0

    @cached_property
    def _variables(self) -> Expression | None:
        return view_variables(self.binding)

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        keys = self.binding.keys
        variables = (
            self._variables(scope) if self._variables else {name: scope[name] for name in self.binding.input_names}
        )
        if not isinstance(variables, dict):
            problem = f"this gave {variables!r:.60}. Make it a dict, such as {{'title': title}}."
            raise EvaluationError(self.binding.place_of("variables"), problem)
        script = f"{SCRIPTS}/view_cakephp{'4' if self.runtime.keys.framework == 'cakephp4' else '12'}.php"
        return {
            "kind": "view",
            "view": keys.view,
            "variables": variables,
            "helpers": keys.helpers,
            "layout": keys.layout or None,
            "server": self.server(script, scope, visit),
        }

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        trace = Trace({"body": None, "error": None})
        if failure := self.failure(reply):
            trace.channels["error"], trace.failure = failure
        elif isinstance(body := reply.get("body"), str | bytes):
            trace.channels["body"] = Html(encoded(body).decode(errors="backslashreplace"))
            # A helper answers a method that it lacks with a warning and nothing else.
            lacking = (warning for warning in warnings_in(result) if _NO_SUCH_METHOD.search(warning))
            trace.failure = next((Failure(warning, is_fatal=True) for warning in lacking), None)
        elif result.outcome is Outcome.FINISHED:
            trace.channels["error"] = "exit"
            trace.failure = self.runtime.failure_of(result) or Failure("the view was not rendered")
        return trace
