"""Passes one request to a WSGI or an ASGI application."""

import binascii
import importlib
import io
import re
import sys

import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

asgi = None if values.PYTHON_2 else importlib.import_module("modernize_asgi")


def _latin_1(text):
    # type: (Any) -> Any
    """The engine sends each byte of a header as one character."""
    return (text.decode("utf-8") if isinstance(text, bytes) else text).encode("latin-1")


def _native(data):
    # type: (Any) -> Any
    return data if values.PYTHON_2 else data.decode("latin-1")


def _check_headers(headers):
    # type: (Any) -> None
    """Raises for what PEP 3333 forbids, as a server does."""
    for name, value in headers:
        if not isinstance(name, str) or not isinstance(value, str):
            raise TypeError("a header's name and value must be str, not %r" % ((name, value),))
        if re.search(r"[\r\n\0]|[^\0-\xff]", name + value):
            raise ValueError("a header must be one line of Latin-1, not %r" % ((name, value),))


def _call_wsgi(application, request, response):
    # type: (Any, dict[str, Any], dict[str, Any]) -> None
    environ = {
        "REQUEST_METHOD": str(request["method"]),
        "SCRIPT_NAME": "",
        "PATH_INFO": _native(request["path"]),
        "QUERY_STRING": _native(request["query"]),
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REMOTE_ADDR": "127.0.0.1",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(request["body"]),
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": False,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for name, value in request["headers"]:
        key = _native(name).upper().replace("-", "_")
        environ[key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else "HTTP_" + key] = _native(value)

    def start_response(status, headers, exc_info=None):
        # type: (str, list[tuple[str, str]], object) -> Any
        if not values.PYTHON_2:  # Servers of its time took more, and the legacy side has run under one of them.
            _check_headers(headers)
        response.update(status=int(status.split()[0]), headers=headers)
        return response["chunks"].append

    chunks = application(environ, start_response)
    try:
        response["chunks"].extend(chunks)
    finally:
        if hasattr(chunks, "close"):
            chunks.close()


def respond(application, sent, reply):
    # type: (Any, dict[str, Any], dict[str, Any]) -> None
    """Fills the reply. If the application raises before it has answered, that is a 500, as under a server."""
    raw_path, _, query = _latin_1(sent["target"]).partition(b"?")
    request = {
        "method": sent["method"],
        "raw_path": raw_path,
        "path": re.sub(b"%([0-9A-Fa-f]{2})", lambda escape: binascii.unhexlify(escape.group(1)), raw_path),
        "query": query,
        "headers": [(_latin_1(name), _latin_1(value)) for name, value in sent["headers"]],
        "body": binascii.a2b_base64(sent["body"]),
    }
    response = {"status": 500, "headers": [], "chunks": []}  # type: dict[str, Any]
    try:
        (asgi.call if asgi and asgi.speaks_asgi(application) else _call_wsgi)(application, request, response)
    finally:
        headers = [
            [each.decode("latin-1") if isinstance(each, bytes) else each for each in pair]
            for pair in response["headers"]
        ]
        body = b"" if sent["method"] == "HEAD" else b"".join(response["chunks"])
        reply.update(status=response["status"], headers=headers, body=values.base64(body))
