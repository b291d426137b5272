"""An I/O error that a case injects, and what became of it on one side."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from modernize.formats.manifest import AnyCase, StrictModel, Text

FileOperation: TypeAlias = Literal["open", "read", "write", "rewrite", "delete", "start", "close"]


class InjectedError(StrictModel):
    """The nth operation of one kind on one file fails, once, with a FILE STATUS."""

    file: str
    on: Annotated[FileOperation, AnyCase]
    nth: Annotated[int, Field(ge=1, le=10**9)] = 1
    status: Annotated[Text, Field(pattern=r"^[2-9][0-9]$")] = "30"


@dataclass(frozen=True)
class MetError:
    """Says that a side made the operation that was to fail."""

    status: str
    is_exact: bool
    """The call that failed was for that one record, or was the file's first open. It was not for a whole file."""
    printed_before: bytes
    """Its standard output until then. Only COBOL is sure to have flushed all of that."""
    went_on: bool
    """The COBOL program used the file again, other than to close it."""
    is_endless: bool
    """It went on reading a file that had not opened, until the host stopped it."""
