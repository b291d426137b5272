"""The I/O errors that a search injects, where the user has asked for them."""

from collections.abc import Mapping

from modernize.formats.domains import NULL, Choice, Domain, Either, Objects, Scale, Seldom
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.operations import CheckedOperation
from modernize.sandboxes.side import Side

_LAST_OPERATION = 200
"""The search makes few files with more records, and a number past the last operation is a case for nothing."""
_WHAT_CAN = {
    "legacy": "a COBOL `program` or `call`",
    "modern": "a `program` or a `call` in COBOL or Python, or a Python `app`",
}


def varied_io_errors(operation: CheckedOperation, running: Mapping[SideName, Side]) -> dict[str, Domain]:
    """Empty unless both sides run, since only the two together say what can be compared."""
    if not operation.has_io_errors or len(running) < len(SIDES):
        return {}
    _require_injection(operation, running["legacy"])
    is_for_cobol = running["legacy"].language is running["modern"].language
    possible = list(running["legacy"].drivers[operation.name].files.errors.possible(is_for_cobol=is_for_cobol))
    if not possible:
        return {}
    _require_injection(operation, running["modern"])
    nth = Scale("integer", 1, _LAST_OPERATION)
    options = [
        Objects({"file": Choice([file]), "on": Choice([on]), "nth": nth, "status": Choice(statuses)})
        for file, on, statuses in possible
    ]
    return {"io_error": Seldom([NULL, Either(options)], "io-errors")}


def _require_injection(operation: CheckedOperation, side: Side) -> None:
    if not side.runtime.takes_io_errors(operation) or (side.name == "legacy" and not side.language.has_records):
        raise operation.place.error(
            f"I/O errors cannot be injected into the {side.name} side, which would have to be {_WHAT_CAN[side.name]}. "
            "Put `io_errors = false` on this operation, or do not ask for them."
        )
