"""Records HTTP requests and answers them from the case.

It stands in for the socket of an `HTTPConnection`, so each client builds its request and reads the reply as it always
does: urllib, urllib2, http.client, and urllib3 under requests.
"""

import errno
import io
import re
import socket

import modernize_outside as outside
import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LOOPBACK = re.compile(r"localhost$|127\.|\[?::1\]?$|0\.0\.0\.0$")
USUAL_PORTS = {"http": 80, "https": 443}
REASONS = {}  # type: dict[int, str]


def answer(method, url, headers, body):
    # type: (str, str, list[tuple[str, str]], bytes) -> Any
    """Its `status` is a number, "timeout", "refused", or "unanswered" where no stub fits."""
    stub = outside.stub_for("http", "%s %s" % (method, url))
    fields = {"method": method, "url": url, "headers": headers, "body": values.base64(body), "stub": stub}
    reply = {"status": "unanswered"} if stub is None else outside.reply_of(stub)
    outside.record("http", outside.next_number(), dict(fields, status=reply["status"]))
    return reply


def _without_chunks(data):
    # type: (bytes) -> bytes | None
    """None until the last chunk is there."""
    chunks, at = [], 0  # type: tuple[list[bytes], int]
    while data.find(b"\r\n", at) > 0:
        start = data.index(b"\r\n", at) + 2
        size = int(data[at:start].split(b";")[0], 16)
        if not size:
            return b"".join(chunks) if data.endswith(b"\r\n\r\n") else None
        chunks.append(data[start : start + size])
        at = start + size + 2
    return None


def _socket_error(status):
    # type: (str) -> Exception
    if status == "timeout":
        return socket.timeout("timed out")
    if status == "refused":
        return socket.error(errno.ECONNREFUSED, "Connection refused")
    return socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")


class _Socket(object):
    """Takes one request. A failure comes as that ends, which to a client is while it connects."""

    def __init__(self, origin, error_for):
        # type: (str, Callable[[str], Exception]) -> None
        self._origin = origin
        self._error_for = error_for
        self._sent = bytearray()
        self._response = None  # type: bytes | None

    def sendall(self, data):
        # type: (Any) -> None
        self._sent += data.encode("ascii") if values.PYTHON_2 and isinstance(data, values.TEXT) else memoryview(data)
        if self._response is None and b"\r\n\r\n" in self._sent:
            self._answer(is_over=False)

    def _answer(self, is_over):
        # type: (bool) -> None
        head, _, rest = bytes(self._sent).partition(b"\r\n\r\n")
        lines = head.decode("latin-1").split("\r\n")
        headers = [(name.lower(), text.strip()) for name, _, text in (line.partition(":") for line in lines[1:])]
        length = dict(headers).get("content-length", "0")
        body = rest if len(rest) >= int(length if length.isdigit() else 0) else None
        if "chunked" in dict(headers).get("transfer-encoding", ""):
            body = _without_chunks(rest)
        if body is None and not is_over:
            return
        method, _, target = lines[0].rpartition(" ")[0].partition(" ")
        url = target if re.match(r"https?://", target) else self._origin + target
        reply = answer(method, url, headers, rest if body is None else body)
        self._response = b""
        if not isinstance(reply["status"], int):
            raise self._error_for(reply["status"])
        # After a response of HTTP/1.0 no client uses the connection again.
        start = "HTTP/1.0 %d %s\r\n" % (reply["status"], REASONS.get(reply["status"], "Unknown"))
        fields = [name + b": " + text + b"\r\n" for name, text in reply["headers"]]
        self._response = start.encode() + b"".join(fields) + b"\r\n" + reply["body"]

    def makefile(self, *_, **__):
        # type: (*object, **object) -> io.BytesIO
        if self._response is None:
            self._answer(is_over=True)
        return io.BytesIO(self._response or b"")

    def close(self, *_):
        # type: (*object) -> None
        pass

    settimeout = setsockopt = shutdown = close


def _hook_connect(kind, error_for):
    # type: (Any, Callable[[Any, str], Exception]) -> None
    native = kind.connect

    def connect(self):
        # type: (Any) -> None
        host, port = (self._tunnel_host, self._tunnel_port) if self._tunnel_host else (self.host, self.port)
        if LOOPBACK.match(host):
            try:
                return native(self)  # type: ignore[no-any-return]
            except Exception as problem:
                if not re.search(r"Errno (?:99|101|111)\]", str(problem)):
                    raise
        scheme = "https" if self.default_port == USUAL_PORTS["https"] else "http"
        place = "[%s]" % host if ":" in host else host.lower()
        origin = "%s://%s%s" % (scheme, place, "" if port in (None, USUAL_PORTS[scheme]) else ":%s" % port)
        self.sock, self.is_verified = _Socket(origin, lambda status: error_for(self, status)), True
        return None

    kind.connect = connect


def hook_client(module):
    # type: (Any) -> None
    REASONS.update(module.responses)
    for name in ("HTTPConnection", "HTTPSConnection"):
        if hasattr(module, name):
            _hook_connect(getattr(module, name), lambda _, status: _socket_error(status))


def hook_urllib3(module):
    # type: (Any) -> None
    def error_for(connection, status):
        # type: (Any, str) -> Any
        kind = getattr(module, "ConnectTimeoutError" if status == "timeout" else "NewConnectionError", None)
        return kind(connection, str(_socket_error(status))) if kind else _socket_error(status)

    for name in ("HTTPConnection", "HTTPSConnection"):
        if hasattr(getattr(module, name), "connect"):
            _hook_connect(getattr(module, name), error_for)
