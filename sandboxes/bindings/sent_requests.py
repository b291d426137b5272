"""An HTTP request that a side sent, as its server would read it. Which client sent it does not show."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote_to_bytes

from modernize.formats.values import Value, parse_json, text_or_bytes

_OF_THE_TRANSPORT = {"host", "content-length", "connection", "accept-encoding", "transfer-encoding", "proxy-connection"}
_OF_A_CLIENT = {
    "user-agent": re.compile(r"python-(?:urllib3?|requests|httpx|httplib2)/.*", re.IGNORECASE),
    "accept": re.compile(r"\*/\*"),
}
_FORM = "application/x-www-form-urlencoded"
_FIELDS = re.compile(rb"[^=&\s{<]+=[^&]*(?:&[^=&]*=[^&]*)*")


def described_request(method: str, url: str, headers: Iterable[tuple[str, str]], body: bytes) -> dict[str, Value]:
    """`url` and `headers` have one character for each byte."""
    own: dict[str, str] = {}
    for name, text in headers:
        if name not in _OF_THE_TRANSPORT and not (name in _OF_A_CLIENT and _OF_A_CLIENT[name].fullmatch(text)):
            own[name] = f"{own[name]}, {text}" if name in own else text
    if "cookie" in own:
        own["cookie"] = "; ".join(sorted(own["cookie"].split("; ")))
    content = _content(body, own.get("content-type", ""))
    kind = re.sub(r"(?i)\s*;\s*(?:charset=\"?utf-?8\"?|boundary=[^;]*)", "", own.pop("content-type", ""))
    # urllib calls every body a form, unless it is told otherwise.
    if kind and (kind != _FORM or _FIELDS.fullmatch(body)):
        own["content-type"] = kind
    address, _, query = url.partition("#")[0].partition("?")
    origin, path = re.split(r"(?<!:)(?<!:/)(?=/)|\Z", address, maxsplit=1)
    segments = (quote(unquote_to_bytes(each.encode("latin-1")), safe=":@!$&'()*+,;=") for each in path.split("/"))
    return {
        "method": method,
        "url": origin + ("/".join(segments) or "/"),
        "query": _form(query),
        "headers": {name: text_or_bytes(text.encode("latin-1")) for name, text in sorted(own.items())},
        "body": content,
    }


def _by_name(pairs: Iterable[tuple[Value, Value]]) -> dict[Value, Value]:
    """A name that comes several times has a list."""
    grouped: dict[Value, list[Value]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in grouped.items()}


def _form(text: str) -> dict[Value, Value]:
    pairs = parse_qsl(text, keep_blank_values=True, encoding="latin-1")
    return _by_name((text_or_bytes(name.encode("latin-1")), text_or_bytes(v.encode("latin-1"))) for name, v in pairs)


def _content(body: bytes, kind: str) -> Value:
    if boundary := re.match(r'(?i)multipart/.*boundary="?([^";]+)', kind):
        return _by_name(map(_part, (b"\r\n" + body).split(b"\r\n--" + boundary[1].encode("latin-1"))[1:-1]))
    if body.lstrip()[:1] in (b"{", b"["):
        with suppress(ValueError):
            return parse_json(body)
    if (not kind or kind.startswith(_FORM)) and _FIELDS.fullmatch(body):
        return _form(body.decode("latin-1"))
    return text_or_bytes(body)


def _part(part: bytes) -> tuple[Value, Value]:
    head, _, content = part.partition(b"\r\n\r\n")
    named = {key.lower(): text_or_bytes(text) for key, text in re.findall(rb'(?i)\b(name|filename)="([^"]*)"', head)}
    if b"filename" not in named:
        return named.get(b"name", ""), text_or_bytes(content)
    return named.get(b"name", ""), {"name": named[b"filename"], "content": text_or_bytes(content)}
