"""Python 2's `str` is both text and bytes. Which of Python 3's two it matches depends on what it holds."""

import re

from modernize.formats.raw_bytes import has_raw_bytes, with_raw_bytes
from modernize.formats.values import Value

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]")
_NOT_LATIN_1 = re.compile(rb"[\x80-\x9f]")


def as_the_port_has_it(legacy: Value, modern: Value, use: str) -> Value:
    """The legacy `str` in the port's type, where that is a right one for it. `use` is a trace's `python2_str`.

    A host sends a `str` as text if it is UTF-8, and as bytes if not. `unicode` has a class of its own.
    """
    if type(legacy) is str and isinstance(modern, bytes):
        data = legacy.encode(errors="replace")
        return data if use == "binary" or _CONTROL.search(data) else legacy
    if isinstance(legacy, bytes) and type(modern) is str and has_raw_bytes(modern):
        return with_raw_bytes(legacy)  # The port keeps what is not UTF-8 by `surrogateescape`.
    if isinstance(legacy, bytes) and type(modern) is str and use != "binary":
        return legacy if _CONTROL.search(legacy) or _NOT_LATIN_1.search(legacy) else legacy.decode("latin-1")
    return legacy
