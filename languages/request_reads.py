"""The places at which code reads a part of an HTTP request by name."""

from typing import Literal, NamedTuple, TypeAlias

Part: TypeAlias = Literal["query", "form", "field", "upload", "cookie", "header"]
"""A `field` may come in the query or in the form."""


class RequestRead(NamedTuple):
    """One such place."""

    part: Part
    name: str
    """Empty for an upload whose name the place does not show."""
    line: int
    is_written: bool = False
    """The code supplies the value itself, as with a cookie that it sets."""
