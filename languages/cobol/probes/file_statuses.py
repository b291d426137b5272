"""The statuses that an input can bring about in a file: by a missing file or key, a duplicate key, or the end of file.

Where the records differ in length, so do those of a record that is too long or too short. What follows from going on
after any of them is included too, such as the 47 of a READ after an OPEN that failed.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from modernize.languages.cobol.syntax.files import File
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.tokens import Cursor

FILE_VERBS = ("OPEN", "CLOSE", "READ", "WRITE", "REWRITE", "DELETE", "START")
OPEN_MODES = ("INPUT", "OUTPUT", "I-O", "EXTEND")

_MODES_OF = {
    "READ": (("INPUT", "I-O"), "47"),
    "START": (("INPUT", "I-O"), "47"),
    "WRITE": (("OUTPUT", "I-O", "EXTEND"), "48"),
    "REWRITE": (("I-O",), "49"),
    "DELETE": (("I-O",), "49"),
}


class FileState(NamedTuple):
    mode: str = ""
    """Empty while it is closed."""
    is_lost: bool = False
    """A READ or a START failed, so there is no next record."""


@dataclass(frozen=True, eq=False)
class WatchedFile:
    file: File
    status: Item
    access: str

    def after(self, verb: str, words: list[str], mode: str, state: FileState) -> list[tuple[str, FileState]]:
        """Each status that the statement can give, with the state that it leaves. `mode` is an OPEN's."""
        if verb == "OPEN":
            return self._after_open(mode, state)
        if verb == "CLOSE":
            return [("00" if state.mode else "42", FileState())]
        allowed, refusal = _MODES_OF[verb]
        if state.mode not in allowed:
            return [(refusal, state)]
        if verb in ("READ", "START"):
            return self._after_read(verb, words, state)
        return [(status, state) for status in self._after_change(verb, state)]

    def _after_open(self, mode: str, state: FileState) -> list[tuple[str, FileState]]:
        if state.mode:
            return [("41", state)]
        opened = FileState(mode)
        if self.file.optional:
            return [("00", opened), ("05", opened)]
        return [("00", opened)] if mode == "OUTPUT" else [("00", opened), ("35", state)]

    def _after_read(self, verb: str, words: list[str], state: FileState) -> list[tuple[str, FileState]]:
        file = self.file
        is_next = verb == "READ" and (self.access == "SEQUENTIAL" or bool({"NEXT", "PREVIOUS", "AT END"} & {*words}))
        found = ["00", *self._duplicates()]
        if verb == "READ" and (file.organization == "line" or file.is_variable):
            found += ["04", "06", "09"]
        missed = ["10", "14"][: 1 + (file.organization == "relative")] if is_next else ["23"]
        missed += ["46"] * (is_next and state.is_lost) + ["10"] * file.optional
        lost = FileState(state.mode, self.access != "RANDOM" or is_next)
        return [(status, FileState(state.mode)) for status in found] + [(status, lost) for status in missed]

    def _duplicates(self) -> list[str]:
        return ["02"] * any(key.duplicates for key in self.file.alternate_keys)

    def _after_change(self, verb: str, state: FileState) -> list[str]:
        file, in_sequence = self.file, self.access == "SEQUENTIAL"
        is_keyed = file.organization in ("indexed", "relative")
        statuses = ["00", *self._duplicates()]
        statuses += ["44"] * file.is_variable + ["09", "44", "71"] * (file.organization == "line")
        statuses += ["24"] * (file.organization == "relative")
        if verb == "WRITE":
            statuses += ["22"] * is_keyed + ["21"] * (is_keyed and (in_sequence or state.mode != "I-O"))
            return statuses + ["48"] * (state.mode != "OUTPUT" and in_sequence == (state.mode == "I-O"))
        statuses += ["21", "23"] * is_keyed + ["22"] * bool(file.alternate_keys)
        return statuses + ["43"] * in_sequence


def watched_files(names: Names) -> dict[str, WatchedFile]:
    """Those with a FILE STATUS whose statuses can be foreseen, by their names."""
    files = {file.name: file for file in names.program.files}
    assigned = Counter(file.assign for file in files.values())
    watched = {}
    cursor = Cursor(names.declarations)
    while cursor:
        if cursor.take().upper != "SELECT":
            continue
        select = cursor.until((".", "SELECT"))
        select.skip("NOT", "OPTIONAL")
        file, access, status = files.get(select.take().upper), "SEQUENTIAL", None
        while select:
            word = select.take().upper
            select.skip("MODE", "IS")
            if word == "ACCESS":
                access = select.take().upper
            elif word == "STATUS":
                status = names.scope.find(select.qualified_name())
        # A name that the program computes may be no file's, and a file that is selected twice may be locked.
        is_foreseeable = file and file.records and not file.assign_item and assigned[file.assign] == 1
        if file and status and is_foreseeable and not any(record.fault for record in file.records):
            watched[file.name] = WatchedFile(file, status, access)
    return watched
