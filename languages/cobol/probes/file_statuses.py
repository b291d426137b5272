"""The statuses that an input can bring about in a file: by a missing file or key, a duplicate key, or the end of file.

Where the records differ in length, so do those of a record that is too long or too short. What follows from going on
after any of them is included too, such as the 47 of a READ after an OPEN that failed.
"""

from collections import Counter
from typing import NamedTuple

from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import FileStatement

FILE_VERBS = ("OPEN", "CLOSE", "READ", "WRITE", "REWRITE", "DELETE", "START")

_MODES_OF = {
    "READ": (("INPUT", "I-O"), "47"),
    "START": (("INPUT", "I-O"), "47"),
    "WRITE": (("OUTPUT", "I-O", "EXTEND"), "48"),
    "REWRITE": (("I-O",), "49"),
    "DELETE": (("I-O",), "49"),
}


class FileState(NamedTuple):
    """What earlier statements have left of a file."""

    mode: str = ""
    """Empty while it is closed."""
    is_lost: bool = False
    """A READ or a START failed, so there is no next record."""


def statuses_after(
    statement: FileStatement, file: CobolFile, mode: str, state: FileState
) -> list[tuple[str, FileState]]:
    """Each status that the statement can give, with the state that it leaves. `mode` is an OPEN's."""
    verb = statement.verb
    if verb == "OPEN":
        return _after_open(file, mode, state)
    if verb == "CLOSE":
        return [("00" if state.mode else "42", FileState())]
    allowed, refusal = _MODES_OF[verb]
    if state.mode not in allowed:
        return [(refusal, state)]
    if verb in ("READ", "START"):
        return _after_read(statement, file, state)
    return [(status, state) for status in _after_change(verb, file, state)]


def _after_open(file: CobolFile, mode: str, state: FileState) -> list[tuple[str, FileState]]:
    if state.mode:
        return [("41", state)]
    opened = FileState(mode)
    if file.optional:
        return [("00", opened), ("05", opened)]
    return [("00", opened)] if mode == "OUTPUT" else [("00", opened), ("35", state)]


def _after_read(statement: FileStatement, file: CobolFile, state: FileState) -> list[tuple[str, FileState]]:
    is_read = statement.verb == "READ"
    says_next = bool(statement.options & {"NEXT", "PREVIOUS"}) or any("AT END" in arm.label for arm in statement.arms)
    is_next = is_read and (file.access == "SEQUENTIAL" or says_next)
    found = _successes(file)
    if is_read and (file.organization == "line" or file.is_variable):
        found += ["04", "06", "09"]
    missed = ["10", "14"][: 1 + (file.organization == "relative")] if is_next else ["23"]
    missed += ["46"] * (is_next and state.is_lost) + ["10"] * file.optional
    lost = FileState(state.mode, file.access != "RANDOM" or is_next)
    return [(status, FileState(state.mode)) for status in found] + [(status, lost) for status in missed]


def _successes(file: CobolFile) -> list[str]:
    return ["00", "02"] if any(key.duplicates for key in file.alternate_keys) else ["00"]


def _after_change(verb: str, file: CobolFile, state: FileState) -> list[str]:
    in_sequence, is_keyed = file.access == "SEQUENTIAL", file.organization in ("indexed", "relative")
    statuses = _successes(file)
    statuses += ["44"] * file.is_variable + ["09", "44", "71"] * (file.organization == "line")
    statuses += ["24"] * (file.organization == "relative")
    if verb == "WRITE":
        statuses += ["22"] * is_keyed + ["21"] * (is_keyed and (in_sequence or state.mode != "I-O"))
        return statuses + ["48"] * (state.mode != "OUTPUT" and in_sequence == (state.mode == "I-O"))
    statuses += ["21", "23"] * is_keyed + ["22"] * bool(file.alternate_keys)
    return statuses + ["43"] * in_sequence


def watched_files(files: list[CobolFile]) -> dict[CobolFile, Item]:
    """Those whose statuses can be foreseen, each with its FILE STATUS."""
    assigned = Counter(file.assign for file in files)
    watched = {}
    for file in files:
        # A name that the program computes may be no file's, and a file that is selected twice may be locked.
        is_foreseeable = file.records and not file.assign_item and assigned[file.assign] == 1
        if file.status and is_foreseeable and not any(record.fault for record in file.records):
            watched[file] = file.status
    return watched
