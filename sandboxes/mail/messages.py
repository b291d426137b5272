"""Reads the spool, which is untrusted, into messages as their readers get them."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import Parser
from email.utils import getaddresses

from modernize.formats.values import Html, Value, text_or_bytes

_SIZES = re.compile(rb"(\d{1,10}) (\d{1,10})\n")
_ADDRESS_HEADERS = ("from", "to", "cc", "bcc", "reply-to", "sender")
_OF_TRANSPORT = ("date", "message-id", "x-mailer", "mime-version", "return-path")
_OF_A_PART = ("content-type", "content-transfer-encoding", "content-disposition")
_READ_BY_PEOPLE = ("subject", "from", "to")
_CHARSET, _LENGTH_OF_A_HEAD = re.compile(r"""(?i)charset\*?\s*=\s*["']?(?!us-ascii)\w"""), 1024
"""In a part's header, or in a `meta` element."""
_OPTIONS_WITH_A_VALUE = "BCFLNORVXfhpr"
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)
_LONE_DOT = re.compile(rb"^\.\r?$", re.MULTILINE)


@dataclass
class _Envelope:
    """What sendmail's arguments say."""

    sender: str | None = None
    recipients: list[str] = field(default_factory=list)
    reads_headers: bool = False
    ends_at_a_dot: bool = True


def messages_in(spool: bytes) -> list[Value]:
    """In the order of their recipients, since no reader can tell whose was sent first."""
    messages, at = [], 0
    while sizes := _SIZES.match(spool, at):
        middle = sizes.end() + int(sizes[1])
        at = middle + int(sizes[2])
        words = _text(spool[sizes.end() : middle]).split("\0")[:-1]
        messages.append(_read(_envelope(words), spool[middle:at]))
    return sorted(messages, key=lambda message: message["recipients"])


def _envelope(words: Sequence[str]) -> _Envelope:
    envelope, rest = _Envelope(), iter(words)
    for word in rest:
        if word == "--":
            envelope.recipients += rest
        elif not word.startswith("-"):
            envelope.recipients.append(word)
        elif re.fullmatch(r"-[tiv]*(?:oi)?", word):
            envelope.reads_headers |= "t" in word
            envelope.ends_at_a_dot &= "i" not in word
        elif word[1] in _OPTIONS_WITH_A_VALUE:
            value = word[2:] or next(rest, "")
            if word[1] in "fr":
                envelope.sender = value
    return envelope


def _read(envelope: _Envelope, data: bytes) -> dict[str, Value]:
    if envelope.ends_at_a_dot:
        data = _LONE_DOT.split(data, maxsplit=1)[0]
    # As Latin-1, so that every byte comes through the parser as it was.
    source = data.decode("latin-1")
    try:
        message = Parser().parsestr(source)
        parts = list(_leaves(message))
    except RecursionError:
        message = Parser().parsestr(source, headersonly=True)
        parts = [message]
    headers: dict[str, list[str]] = {}
    for name, value in message.items():
        unfolded = re.sub(r"\r?\n[ \t]+", " ", _text(str(value).encode("latin-1")))
        headers.setdefault(name.lower(), []).append(unfolded.strip())
    recipients = _addresses(envelope.recipients)
    if envelope.reads_headers:
        recipients += _addresses([*headers.get("to", ()), *headers.get("cc", ()), *headers.pop("bcc", ())])
    senders = _addresses(headers.get("from", []) if envelope.sender is None else [envelope.sender])
    shown = {name: _shown(name, values) for name, values in headers.items() if name not in _OF_TRANSPORT + _OF_A_PART}
    read = {
        "recipients": sorted({address for _, address in recipients}),
        "sender": senders[0][1] if senders else "",
        "subject": shown.pop("subject", ""),
        "headers": shown,
        **_content(parts),
    }
    undeclared = [name for name, values in headers.items() if name in _READ_BY_PEOPLE and not "".join(values).isascii()]
    undeclared += dict.fromkeys(part.get_content_type() for part in parts if _lacks_a_charset(part))
    return {**read, "no_charset": undeclared} if undeclared else read


def _lacks_a_charset(part: Message) -> bool:
    data = part.get_payload(decode=True)
    if part.get_content_maintype() != "text" or not isinstance(data, bytes) or data.isascii():
        return False
    return not _CHARSET.search(f"{part.get('content-type', '')} {data[:_LENGTH_OF_A_HEAD].decode('latin-1')}")


def _text(data: bytes, charset: str | None = None) -> str:
    """With no charset that fits, a reader's program tries UTF-8 and then a Western one."""
    if charset not in (None, "us-ascii"):
        with contextlib.suppress(LookupError, ValueError):
            return data.decode(str(charset), "backslashreplace")
    text = text_or_bytes(data)
    return text if isinstance(text, str) else data.decode("latin-1")


def _decoded(header: str) -> str:
    def decode(found: re.Match[str]) -> str:
        try:
            pieces = decode_header(found[0])
        except (HeaderParseError, ValueError):
            return found[0]
        return "".join(_text(each, charset) if isinstance(each, bytes) else each for each, charset in pieces)

    return _ENCODED_WORDS.sub(decode, header)


def _addresses(values: Sequence[str]) -> list[tuple[str, str]]:
    """Names with their addresses. What cannot be read as addresses stays as it is written."""
    found = []
    for value in filter(None, values):
        try:
            pairs = [pair for pair in getaddresses([value.strip(", ")]) if pair[1]]
        except RecursionError:
            pairs = []
        for name, address in pairs or [("", value)]:
            local, at, domain = address.rpartition("@")
            found.append(("" if name == address else _decoded(name), f"{local}@{domain.lower()}" if at else address))
    return found


def _shown(name: str, values: list[str]) -> str:
    if name in _ADDRESS_HEADERS:
        return ", ".join(f"{who} <{address}>" if who else address for who, address in _addresses(values))
    return "\n".join(map(_decoded, values))


def _leaves(part: Message) -> Iterator[Message]:
    inner = part.get_payload()
    if not isinstance(inner, list):
        yield part
        return
    for each in inner:
        if isinstance(each, Message):
            yield from _leaves(each)


def _content(parts: Sequence[Message]) -> dict[str, Value]:
    texts: dict[str, list[str]] = {"text/plain": [], "text/html": []}
    attachments, names_of_ids = [], {}
    for part in parts:
        # Python gives text back as the bytes of its code points, which for Latin-1 are the first bytes again.
        payload = part.get_payload(decode=True)
        data, media_type = payload if isinstance(payload, bytes) else b"", part.get_content_type()
        try:
            name, charset = part.get_filename(""), part.get_content_charset()
        except (ValueError, TypeError):
            name, charset = str(part.get("content-disposition", "")), None
        if media_type in texts and not name and part.get_content_disposition() != "attachment":
            # Each mailer has its own line ends, and its own blank lines around a part.
            texts[media_type].append(re.sub(r"\r+\n?", "\n", _text(data, charset)).strip("\n"))
            continue
        with contextlib.suppress(UnicodeError):
            name = name.encode("latin-1").decode()
        attachments.append({"name": _decoded(name), "media_type": media_type, "content": text_or_bytes(data)})
        if identity := str(part.get("content-id", "")).strip("<> "):
            names_of_ids[f"cid:{identity}"] = f"cid:attachment-{len(attachments)}"
    html = "\n".join(texts["text/html"])
    if names_of_ids:
        longest_first = sorted(names_of_ids, key=len, reverse=True)
        html = re.sub("|".join(map(re.escape, longest_first)), lambda found: names_of_ids[found[0]], html)
    return {"text": "\n".join(texts["text/plain"]), "html": Html(html) if html else "", "attachments": attachments}
