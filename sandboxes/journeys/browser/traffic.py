"""Carries requests and responses between the browser and the side's `http` driver, and words the channel `requests`."""

import base64
import re
from email.parser import BytesParser
from email.policy import HTTP
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel

from modernize.formats.trace import Trace
from modernize.formats.values import Value, parse_json, text_or_bytes
from modernize.sandboxes.bindings.cookies import parse_cookie
from modernize.sandboxes.bindings.http import HttpRequest
from modernize.sandboxes.journeys.browser.devtools import Fields
from modernize.sandboxes.journeys.forms import short_name

MARK = "modernize-mark"
"""What the engine adds to a page goes by this name, and none of it is compared."""
BY_SCRIPTS = ("XHR", "Fetch", "EventSource", "Ping")
FILES = ("Script", "Stylesheet", "Image", "Font", "Media")
"""With `BY_SCRIPTS`, Chromium's types of resource."""

_TOKEN = re.compile(r"csrf|xsrf|token|nonce|^_$", re.IGNORECASE)
"""Names of fields that each side fills in its own way. `_` only defeats caches."""
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\r\n\0]")
_NOT_FOR_THE_BROWSER = ("set-cookie", "content-length", "transfer-encoding", "refresh", "content-disposition")
_EXPIRY = re.compile(r";\s*(?:expires|max-age)\s*=[^;]*", re.IGNORECASE)
_LATE_REFRESH = re.compile(
    rb"""(<meta\b(?=[^<>]{0,2000}?\bcontent\s*=\s*["']?\s*[1-9])[^<>]{0,2000}?\bhttp-equiv\s*=\s*["']?)refresh""",
    re.IGNORECASE,
)


class _Part(BaseModel):
    bytes: str = ""


class _Request(BaseModel):
    url: str
    method: str
    headers: dict[str, str]
    postDataEntries: list[_Part] = []


class Paused(BaseModel):
    """A request that the browser holds until it is answered: the event Fetch.requestPaused."""

    requestId: str
    frameId: str = ""
    resourceType: str
    request: _Request

    @property
    def is_synchronous(self) -> bool:
        """The page stands still until it is answered. surroundings.js marks such a one."""
        return MARK in self.request.headers

    def as_request(self, target: str) -> HttpRequest:
        headers = {
            name.lower(): _CONTROL.sub("", value).encode(errors="replace").decode("latin-1")
            for name, value in self.request.headers.items()
            if _HEADER_NAME.fullmatch(name) and name != MARK
        }
        body = b"".join(base64.b64decode(part.bytes) for part in self.request.postDataEntries)
        return HttpRequest(
            self.request.method if _HEADER_NAME.fullmatch(self.request.method) else "GET", target, headers, body
        )


class Response(NamedTuple):
    """What the side's `http` driver made of one request."""

    request: HttpRequest
    trace: Trace
    body: bytes
    """As it was sent."""

    @property
    def status(self) -> int | None:
        status: int | None = self.trace.channels["status"]
        return status if status and 200 <= status < 600 else None

    def for_the_browser(self, *, is_document: bool, is_shown: bool = True) -> Fields:
        """The fields of Fetch.fulfillRequest. After a status of 204 a browser stays on its page."""
        named, asked = self.trace.channels["headers"], self.trace.asked
        headers = [(name, text) for name, text in named.items() if name not in _NOT_FOR_THE_BROWSER and is_shown]
        for line in named.get("set-cookie", ()):
            # Chromium would hold its date against the real clock. The case's clock stands still.
            expires = parse_cookie(line, asked.path, asked.clock).expires
            has_expired = expires is not None and expires <= asked.clock
            headers.append(("set-cookie", _EXPIRY.sub("", line) + "; Max-Age=0" * has_expired))
        # A page that moves on after some seconds would do so by the real clock.
        body = _LATE_REFRESH.sub(rb"\1" + MARK.encode(), self.body) if is_document else self.body
        return {
            "responseCode": self.status if is_shown else 204,
            "responsePhrase": "-",
            "responseHeaders": [
                {"name": name, "value": _CONTROL.sub("", text)}
                for name, text in headers
                if _HEADER_NAME.fullmatch(name)
            ],
            "body": base64.b64encode(body if is_shown else b"").decode(),
        }


def described_request(request: HttpRequest, status: Value) -> dict[str, Value]:
    """Fields go by their short names, as in a step, so that `data[Post][title]` matches `title`."""
    pairs = parse_qsl(request.target.partition("?")[2], keep_blank_values=True, errors="backslashreplace")
    # A bare number only defeats caches.
    query = urlencode(_fields([(name, text) for name, text in pairs if text or not name.isdigit()]), doseq=True)
    described: dict[str, Value] = {"method": request.method, "url": f"{request.path}?{query}".removesuffix("?")}
    if request.body and (sent := _sent(request)):
        described["sent"] = sent
    return described | {"status": status}


def _fields(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    listed: dict[str, list[Value]] = {}
    for name, value in pairs:
        if not _TOKEN.search(name) and not (name == "_method" and value in ("POST", "PUT")):
            listed.setdefault(short_name(name), []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in sorted(listed.items())}


def _sent(request: HttpRequest) -> Value:
    media_type = request.headers.get("content-type", "")
    text = text_or_bytes(request.body)
    if media_type.lower().startswith("multipart/"):
        message = BytesParser(policy=HTTP).parsebytes(
            f"content-type: {media_type}\r\n\r\n".encode("latin-1") + request.body
        )
        pairs: list[tuple[str, Value]] = []
        for part in message.iter_parts():
            content = part.get_payload(decode=True)
            value = text_or_bytes(content if isinstance(content, bytes) else b"")
            name = str(part.get_param("name", "", header="content-disposition"))
            pairs.append(
                (name, value if part.get_filename() is None else {"name": part.get_filename(), "content": value})
            )
        return _fields(pairs)
    if media_type.lower().startswith("application/x-www-form-urlencoded") and isinstance(text, str):
        return _fields(parse_qsl(text, keep_blank_values=True, errors="backslashreplace"))
    try:
        value = parse_json(text)
    except ValueError:
        return text
    return {name: each for name, each in value.items() if not _TOKEN.search(name)} if isinstance(value, dict) else value
