"""PHP's `http`: what a web server does before and after a script runs."""

import base64
import mimetypes
import posixpath
import re
import stat
from urllib.parse import quote, unquote

from modernize.formats.entries import CODE
from modernize.formats.operations import CheckedOperation
from modernize.formats.trace import Failure, Trace
from modernize.formats.values import Value
from modernize.languages.php.cakephp.layout import CAKEPHP_1
from modernize.sandboxes.bindings.driver import Scope, Visit
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.hosted import HostCommand
from modernize.sandboxes.bindings.http import build_request, response_trace
from modernize.sandboxes.bindings.php import PhpHosted, warnings_in
from modernize.sandboxes.jobs import JobResult
from modernize.sandboxes.runtimes.php_settings import SCRIPTS
from modernize.sandboxes.runtimes.php_storage import Storage
from modernize.sandboxes.runtimes.runtime import Runtime

_SCRIPT_SUFFIXES = (".php", ".phtml", ".php3", ".php4", ".php5")
_MEDIA_TYPES = mimetypes.MimeTypes(filenames=())
"""Python's own table, so that a verdict does not depend on this machine's."""
_FRONT_CONTROLLER = "/index.php"


class PhpHttp(PhpHosted):
    """`http`: finds the script that a path leads to, and reads its CGI response."""

    cost = 5.0

    def __init__(
        self,
        runtime: Runtime,
        operation: CheckedOperation,
        files: FilePlan,
        host: HostCommand,
        target: dict[str, Value],
        storage: Storage,
    ) -> None:
        super().__init__(runtime, operation, files, host, target)
        self._storage = storage
        self._stored_at_first = frozenset(path for path, file in storage.copied.items() if file)

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        request = build_request(self, scope, visit)
        server = self.server("", scope, visit)
        server |= {f"HTTP_{name.upper().replace('-', '_')}": _as_text(value) for name, value in request.headers.items()}
        server |= {
            name: server.pop(f"HTTP_{name}") for name in ("CONTENT_TYPE", "CONTENT_LENGTH") if f"HTTP_{name}" in server
        }
        server |= {"REQUEST_METHOD": request.method, "REQUEST_URI": request.target}
        server |= self._route(unquote(request.path).replace("\0", ""), request.target.partition("?")[2], visit)
        return {
            "kind": "http",
            "server": server,
            "body": base64.b64encode(request.body).decode(),
            "output_bytes": self._run.output,
        }

    def _is_file(self, path: str) -> bool:
        """Of the read-only root."""
        name = posixpath.normpath(self.target["docroot"] + path)
        return self.runtime.code.names.get(name) is False and name not in self._storage.links

    def _route(self, path: str, query: str, visit: Visit) -> dict[str, str]:
        root = posixpath.normpath(f"{CODE}/{self.target['docroot']}")
        clean = posixpath.normpath("/" + path.lstrip("/"))
        variables = {"DOCUMENT_ROOT": root, "QUERY_STRING": query}
        stored = self._storage.in_working_folder(posixpath.normpath(self.target["docroot"] + clean))
        is_stored = stored in visit.carried.get("stored files", self._stored_at_first)
        with_path_info = re.fullmatch(r"(.*?\.php)(/.*)", clean)
        if is_stored or (stored and not self.runtime.keys.framework):
            script = clean
        elif with_path_info and self._is_file(with_path_info[1]):
            script, variables["PATH_INFO"] = with_path_info.groups()
        else:
            index = clean.rstrip("/") + _FRONT_CONTROLLER
            script = next((each for each in (clean, index) if self._is_file(each)), _FRONT_CONTROLLER)
            if script == _FRONT_CONTROLLER != clean and self.runtime.keys.framework in CAKEPHP_1:
                # Its .htaccess passes the path on like this.
                variables["QUERY_STRING"] = "&".join(filter(None, (f"url={quote(path[1:])}", query)))
        variables |= {"SCRIPT_NAME": script, "PHP_SELF": script + variables.get("PATH_INFO", "")}
        if self._is_file(script) and script.endswith(_SCRIPT_SUFFIXES):
            return {**variables, "SCRIPT_FILENAME": root + script}
        media_type = _MEDIA_TYPES.guess_type(script)[0] or "application/octet-stream"
        static = {"MODERNIZE_FILE": root + script, "MODERNIZE_TYPE": media_type}
        return {**variables, **static, "SCRIPT_FILENAME": f"{SCRIPTS}/static_file.php"}

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        """The reply is a CGI response, and no JSON."""
        trace = self.read_reply({}, result, scope, visit)
        trace.warnings = warnings_in(result)
        if self._storage.links:
            stored = (path for path, entry in result.files.items() if stat.S_ISREG(entry.mode))
            visit.carried["stored files"] = frozenset(stored)
        return trace

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        head, is_whole, body = result.reply.partition(b"\r\n\r\n")
        lines = (line.partition(":") for line in head.decode(errors="backslashreplace").split("\r\n"))
        headers = [(name, value.strip()) for name, _, value in lines if name]
        stated = [
            code[0] for name, value in headers if name.lower() == "status" and (code := re.match(r"\d{3}", value))
        ]
        status = int(stated[-1] if stated else 200) if is_whole else None
        trace = response_trace(status, [each for each in headers if each[0].lower() != "status"], body, visit)
        if status is None:
            trace.failure = self.runtime.failure_of(result) or Failure("the application sent no response")
        elif status >= 500 or b"PHP Fatal error" in result.stderr:
            trace.failure = self.runtime.failure_of(result) or trace.failure
        return trace


def _as_text(header: str) -> str:
    return header.encode("latin-1", "replace").decode(errors="replace")
