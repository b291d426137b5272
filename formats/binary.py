"""The domains of `bytes` and `file`."""

import re
from dataclasses import dataclass

from modernize.formats.domains import Arrays, Choice, Domain, Either, Objects, Strings, with_length
from modernize.formats.errors import Place
from modernize.formats.raw_bytes import stored_bytes
from modernize.formats.values import Value, encoded

_FILE_NAME = re.compile(r"[a-z]{1,8}|[A-Za-z0-9][\w (),'&<>é.-]{0,24}\.(txt|csv|png|jpg|pdf|PNG|php|[A-Za-z0-9]{1,5})")
"""A browser sends no folder and no empty name."""
_MEDIA_TYPE = re.compile(r"[a-z]{1,11}/[a-z0-9][a-z0-9.+-]{0,72}")
_COMMON_MEDIA_TYPES = (
    "text/plain",
    "text/csv",
    "image/png",
    "image/jpeg",
    "application/pdf",
    "application/octet-stream",
)
_PARTS_OF_AN_UPLOAD = frozenset(["name", "media_type", "content"])


@dataclass(frozen=True, eq=False)
class Bytes(Domain):
    """Binary data within bounds on its length."""

    shortest: int
    longest: int | None
    refused: bytes = b""
    """Those that a binding cannot send, such as a NUL in an argument."""
    room: int | None = None
    """As for `Strings`."""

    def holds(self, value: Value) -> bool:
        if type(value) is not bytes or len(value) < self.shortest:
            return False
        return (self.longest is None or len(value) <= self.longest) and not any(map(value.__contains__, self.refused))

    def convert(self, stored: Value, place: Place) -> Value:
        return encoded(stored) if isinstance(stored, str) else stored_bytes(stored)

    def describe(self) -> str:
        kind = 'bytes, as {"$bytes": "BASE64"} or as text'
        if self.refused:
            kind += f", without any of {self.refused!r}"
        return with_length(kind, self.shortest, self.longest)


def uploads(content: Bytes) -> Objects:
    media_types = Either([Choice(_COMMON_MEDIA_TYPES), Strings(0, None, _MEDIA_TYPE)])
    return Objects({"name": Strings(0, None, _FILE_NAME), "media_type": media_types, "content": content})


def is_upload(value: Value) -> bool:
    """It goes by the keys, so that a form's expression can make one too."""
    return isinstance(value, dict) and value.keys() == _PARTS_OF_AN_UPLOAD


def has_bytes(domain: Domain) -> bool:
    match domain:
        case Objects(fields):
            return any(map(has_bytes, fields.values()))
        case Either(options):
            return any(map(has_bytes, options))
        case Arrays(items):
            return has_bytes(items)
    return isinstance(domain, Bytes)
