"""The files of one operation on one side: what is there before a step, and how what is left is read."""

import posixpath
import stat
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from modernize.formats.entries import FOLDER_MODE, Entry
from modernize.formats.expressions import EvaluationError
from modernize.formats.manifest import File, FileForm, SideName
from modernize.formats.operations import CheckedOperation, DeclaredFile
from modernize.formats.values import Deferred, Spelled, Value
from modernize.languages.cobol.layouts import Layouts, path_of
from modernize.languages.cobol.syntax import files as cobol
from modernize.sandboxes.bindings.file_forms import StoredForm, TextForm, form_of
from modernize.sandboxes.bindings.io_errors import ErrorPlan
from modernize.sandboxes.bindings.root_files import RootFile
from modernize.sandboxes.jobs import LENT

MAX_SOURCE_BYTES = 256 * 1024**2
"""Each case is sent the whole file, and the engine holds several copies of it."""


@dataclass
class _Planned:
    """A file that the manifest declares, or that a COBOL program selects."""

    declared: DeclaredFile
    path: str
    form: StoredForm
    """How this side stores it."""
    given_form: StoredForm
    """How its `source` or `template` is written."""

    @cached_property
    def fixed_content(self) -> bytes:
        source, place = self.declared.source, self.declared.place / "source"
        assert source
        if source.stat().st_size > MAX_SOURCE_BYTES:
            raise place.error(f"{source} is over {MAX_SOURCE_BYTES >> 20} MB. Use a sample of it.")
        try:
            return self.form.adopt(source.read_bytes(), self.given_form)
        except ValueError as problem:
            raise place.error(f"{source}: {problem}") from None

    def content(self, scope: Mapping[str, Value]) -> bytes | None:
        declared = self.declared
        try:
            if declared.input:
                records = declared.input(scope)
                return None if records is None else self.form.write(records)
            if declared.template:
                return self.form.adopt_text(declared.template(scope), self.given_form)
        except ValueError as problem:
            raise EvaluationError(declared.place, f"the file cannot be written: {problem}") from None
        return self.fixed_content


class FilePlan:
    """Writes the files that a step is given, and reads those that it leaves."""

    def __init__(
        self, operation: CheckedOperation, side: SideName, layouts: Layouts, of_root: Mapping[str, RootFile]
    ) -> None:
        """`of_root` are the files that the side's root lends, where the manifest does not declare them."""
        declared = {file.name: file for file in operation.files}
        self._named = {getattr(file.keys, side).path or file.name for file in operation.files}
        self._lent = {path: file for path, file in of_root.items() if path not in self._named}
        for name in layouts.file_names():
            declared.setdefault(name, DeclaredFile(name, File(), operation.place / "files" / name))
        self._lent_by_others: dict[str, RootFile] = {}
        self._planned: dict[str, _Planned] = {}
        for file in declared.values():
            override: FileForm = getattr(file.keys, side)
            path = override.path or file.name
            if path in self._planned:
                raise file.place.error(f"two files have the {side} path `{path}`. Give each its own.")
            self._planned[path] = _Planned(
                file, path, form_of(file, override, layouts), form_of(file, FileForm(), layouts)
            )
        self._own = [planned for planned in self._planned.values() if planned.declared.is_given]
        self._folders = {
            folder: Entry(b"", FOLDER_MODE) for path in self._planned if (folder := posixpath.dirname(path))
        }
        self._undeclared = {is_json: TextForm("utf-8", is_json=is_json) for is_json in (False, True)}
        self._names = {planned.declared.name for planned in self._planned.values()}
        self.errors = ErrorPlan(operation, side, layouts)
        self.left_out: Collection[str] = ()
        """Paths that are not compared as files."""

    @property
    def paths(self) -> Collection[str]:
        return self._planned.keys()

    @property
    def names(self) -> list[str]:
        """Of the files that the manifest declares, that a COBOL program selects, or that the root lends."""
        return sorted({*self._names, *self._lent})

    def _by_name(self, name: str) -> _Planned | None:
        return next((planned for planned in self._planned.values() if planned.declared.name == name), None)

    def given_form(self, name: str) -> StoredForm:
        """How a user's copy of a declared file is written."""
        planned = self._by_name(name)
        assert planned
        return planned.given_form

    def as_stored(self, files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        """A user's files, at this side's paths and in its forms. Raises ValueError for one that does not fit."""
        for name, data in files.items():
            if planned := self._by_name(name):
                yield planned.path, planned.form.adopt(data, planned.given_form)
            else:
                yield name, data

    def paths_opened_by(self, select: cobol.CobolFile, layouts: Layouts) -> list[str]:
        """`layouts` are those of this side, which may be COBOL of its own."""
        planned = [path for path, each in self._planned.items() if layouts.select_of(each.declared) is select]
        return planned or [path for path in [path_of(select)] if path]

    def share_with(self, other: "FilePlan") -> None:
        """Steps of a workflow share a folder, so each must know how to read the files of the others."""
        self._lent = {path: file for path, file in self._lent.items() if path not in other._named}
        self._lent_by_others |= other._lent
        for path, planned in other._planned.items():
            if path not in self._planned:
                self._planned[path] = planned
                self._names.add(planned.declared.name)

    def entries(self, scope: Mapping[str, Value], absent: Collection[str], given: set[str]) -> dict[str, Entry]:
        """The files to write for a step. `given` has those that an earlier step settled, and gains these."""
        entries = dict(self._folders)
        for path, file in self._lent.items():
            if path not in given and path not in self.left_out:
                given.add(path)
                entries[path] = file.entry
        for planned in self._own:
            if planned.path not in given:
                given.add(planned.path)
                if planned.declared.name not in absent and (content := planned.content(scope)) is not None:
                    entries[planned.path] = Entry(content)
        return entries

    def contents(self, entries: Mapping[str, Entry], *, is_whole: bool = True) -> dict[str, Value]:
        """The channel `files`. A file goes by its name in the manifest, whatever its path is on this side."""
        contents: dict[str, Value] = {}
        for path, file in self._lent.items():
            if is_whole and file.is_on_both_sides and path not in entries and path not in self.left_out:
                contents[path] = Spelled.of("removed file", "<removed>")
        if not entries:
            return contents
        for path, left in sorted(entries.items()):
            lent = self._lent.get(path) or self._lent_by_others.get(path)
            entry = lent.as_left(left) if lent else left
            if not entry or entry.mode & LENT or stat.S_ISDIR(entry.mode) or path in self.left_out:
                continue
            # A COBOL program's "/tmp/x" is led to "tmp/x" where the manifest declares it. A port may keep either.
            if path.startswith("/") and path[1:] in self._planned and path[1:] not in entries:
                path = path[1:]
            if planned := self._planned.get(path):
                name, form = planned.declared.name, planned.form
            else:
                name = f"./{path}" if path in self._names else path
                form = self._undeclared[path.lower().endswith(".json")]
            if stat.S_ISREG(entry.mode):
                contents[name] = Deferred(entry.content, form.read, form.identity, form.split)
                if not lent and (mode := _telling_mode(entry.mode)):
                    contents[f"{name} (mode)"] = mode
            else:
                kind = "link" if stat.S_ISLNK(entry.mode) else "special file"
                contents[name] = Spelled.of(kind, f"<{kind} {entry.content.decode(errors='replace')}>")
        return contents | dict.fromkeys(self._new_empty_folders(entries), Spelled.of("folder", "<empty folder>"))

    def _new_empty_folders(self, entries: Mapping[str, Entry]) -> list[str]:
        """Of the working folder. One that holds a file shows in that file's path."""
        folders = {path for path, entry in entries.items() if stat.S_ISDIR(entry.mode) and not path.startswith("/")}
        if not folders:
            return []
        lent = {*self._lent, *self._lent_by_others}
        parents = {str(parent) for path in (*entries, *self._planned, *lent) for parent in PurePosixPath(path).parents}
        return [f"{path}/" for path in sorted(folders - parents - lent)]


def _telling_mode(mode: int) -> str:
    """The rest of a mode follows the runtime's habits."""
    words = []
    if mode & stat.S_IXUSR:
        words.append("executable")
    if not mode & (stat.S_IRGRP | stat.S_IROTH):
        words.append("readable only by its owner")
    return ", ".join(words)
