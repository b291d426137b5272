"""Tells a host which operation on which file is to fail, and reads from its output whether one did."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from modernize.formats.errors import suggest
from modernize.formats.expressions import EvaluationError
from modernize.formats.io_errors import FileOperation, InjectedError, MetError
from modernize.formats.manifest import File, FileForm, SideName
from modernize.formats.operations import CheckedOperation, DeclaredFile
from modernize.formats.values import Value
from modernize.languages.cobol.layouts import Layouts, path_of
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.sandboxes.jobs import JobResult

_MARK = re.compile(rb"\0modernize: I/O error (exact|rough|passed|endless)\0")
"""The hosts put it in standard output, since only there does it show what was printed because of the error."""

_STATUSES: dict[FileOperation, list[str]] = {"open": ["30", "37"], "write": ["30", "34"]}
_ERRNOS = {"30": "EIO", "34": "ENOSPC", "37": "EACCES"}
"""As libcob's `errno_cob_sts` pairs them."""
_OF_THE_IMPLEMENTOR = "91"
"""Programs print a status of this class in a way of its own."""
_INVALID_KEYS: dict[FileOperation, str] = {"write": "24", "rewrite": "23", "delete": "23"}
"""The file is full, or another job has deleted the record."""


class PossibleError(NamedTuple):
    """An operation that a program makes on a file, and the statuses with which it can fail."""

    file: str
    on: FileOperation
    statuses: list[str]


class ErrorPlan:
    """The files of one operation in which errors can be injected, as one side keeps them."""

    def __init__(self, operation: CheckedOperation, side: SideName, layouts: Layouts) -> None:
        """`layouts` are the legacy side's."""
        self._operation = operation
        self._side = side
        self._layouts = layouts
        declared = {file.name: file for file in operation.files}
        for name in layouts.file_names():
            declared.setdefault(name, DeclaredFile(name, File(), operation.place / "files" / name))
        self._files = {name: (file, select) for name, file in declared.items() if (select := layouts.select_of(file))}

    def possible(self, *, is_for_cobol: bool) -> Iterator[PossibleError]:
        """Some statuses stand for no error of the operating system, and only COBOL can be given those."""
        verbs = {word for program in self._layouts.programs for word in program.scope.words}
        for name, (_, select) in self._files.items():
            selects = [select, *(each for each in self._layouts.files() if path_of(each) == name)]
            for on in dict.fromkeys(on for each in selects for on in _operations_on(each) if on.upper() in verbs):
                statuses = list(_STATUSES.get(on, ["30"]))
                if is_for_cobol:
                    statuses.append(_OF_THE_IMPLEMENTOR)
                if is_for_cobol and select.organization in ("indexed", "relative") and on in _INVALID_KEYS:
                    statuses.append(_INVALID_KEYS[on])
                yield PossibleError(name, on, statuses)

    def _located(self, error: InjectedError) -> tuple[str, str, CobolFile]:
        """The side's path and organization, and the legacy side's SELECT."""
        if error.file not in self._files:
            mend = suggest(error.file, self._files)
            raise EvaluationError(self._operation.place, f"`io_error`: no COBOL program opens `{error.file}`. {mend}")
        file, select = self._files[error.file]
        own: FileForm = getattr(file.keys, self._side)
        return own.path or file.name, own.organization or file.keys.organization or select.organization, select

    def for_cobol(self, error: InjectedError, own: Layouts) -> str:
        """The value of MODERNIZE_IO_ERROR, as runners/cobol/io_errors.c reads it. `own` are this side's layouts."""
        path, _, _ = self._located(error)
        names = dict.fromkeys([path, *(file.assign for file in own.files() if file.assign and path_of(file) == path)])
        return f"{error.on} {error.nth} {error.status}\n" + "".join(f"{name}\n" for name in names)

    def for_python(self, error: InjectedError) -> dict[str, Value]:
        """What runners/python/modernize_io_errors.py is told. A port has only opens, reads, writes and closes.

        It can be hit at a certain record where both sides go through the file from its start. Otherwise its first
        read or its first write stands for any that COBOL makes.
        """
        path, organization, select = self._located(error)
        on = {"start": "read", "rewrite": "write", "delete": "write"}.get(error.on, error.on)
        order = {"path": path, "on": on, "nth": error.nth, "errno": _ERRNOS.get(error.status, "EIO")}
        if on in ("open", "close"):
            return order
        is_keyed = select.organization in ("indexed", "relative")
        is_in_sequence = error.on == on and not (is_keyed and (on == "write" or select.access != "SEQUENTIAL"))
        if is_in_sequence and organization in ("line", "csv", "jsonl"):
            return order | {"record_size": "line", "nth": error.nth + (organization == "csv")}
        if is_in_sequence and not select.is_variable:
            return order | {"record_size": select.max_length}
        return order | {"record_size": None}


def _operations_on(file: CobolFile) -> Iterator[FileOperation]:
    modes, is_keyed = file.open_modes, file.organization in ("indexed", "relative")
    if not modes:
        return
    yield "open"
    if modes & {"input", "i-o"}:
        yield "read"
        if is_keyed and file.access != "RANDOM":
            yield "start"
    if modes & {"output", "extend"} or ("i-o" in modes and file.access != "SEQUENTIAL"):
        yield "write"
    if "i-o" in modes:
        yield "rewrite"
        if is_keyed:
            yield "delete"
    yield "close"


def without_marks(result: JobResult, error: InjectedError) -> tuple[JobResult, MetError | None]:
    if not (first := _MARK.search(result.stdout)):
        return result, None
    marks = _MARK.findall(result.stdout)
    met = MetError(
        error.status,
        first[1] == b"exact",
        result.stdout[: first.start()],
        went_on=b"passed" in marks,
        is_endless=b"endless" in marks,
    )
    return replace(result, stdout=_MARK.sub(b"", result.stdout)), met
