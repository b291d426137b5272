"""Bytes that are not UTF-8, inside an input's text.

Each is held as Python holds one in a file's name: as a lone surrogate from U+DC80 to U+DCFF. Templates and expressions
can then treat the value as the text that it is, and `encoded` gives the bytes back.
"""

import base64
import re

from modernize.formats.values import Value, encoded, to_stored

RAW_BYTE = re.compile("[\udc80-\udcff]")


def with_raw_bytes(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def has_raw_bytes(value: Value) -> bool:
    if isinstance(value, dict):
        return any(map(has_raw_bytes, value.values()))
    if isinstance(value, list):
        return any(map(has_raw_bytes, value))
    return isinstance(value, str) and not value.isascii() and bool(RAW_BYTE.search(value))


def stored_inputs(value: Value) -> Value:
    """As `to_stored`, which spells such a text out for people. Here it is {"$bytes": BASE64}, and loses nothing."""
    if isinstance(value, dict):
        return {key: stored_inputs(item) for key, item in value.items()}
    if isinstance(value, list):
        return [stored_inputs(item) for item in value]
    return to_stored(encoded(value) if has_raw_bytes(value) else value)


def stored_bytes(stored: Value) -> bytes | None:
    """What {"$bytes": BASE64} stands for."""
    match stored:
        case bytes():
            return stored
        case {"$bytes": str(text), **rest} if not rest:
            try:
                return base64.b64decode(text, validate=True)
            except ValueError:
                return None
    return None
