"""Files, of which the first few records are followed. What it does not know of an operation loses the way."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from modernize.formats.operations import DeclaredFile
from modernize.languages.cobol.rules.memory import Memory, StorageSpan
from modernize.languages.cobol.rules.operands import Operands
from modernize.languages.cobol.syntax.expressions import Identifier, NotUnderstood
from modernize.languages.cobol.syntax.files import CobolFile, Key
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import FileStatement, RecordStatement, Statement
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import count_of, member, observed, sized
from modernize.languages.symbolic.manifest_terms import expression_term
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Kind,
    Term,
    and_,
    const,
    ite,
    list_of,
    not_,
    or_,
    record_of,
    unknown,
)

RECORDS_FOLLOWED = 3
"""Enough for a first, a middle and a last record. Each further one multiplies the terms of every READ."""


@dataclass(frozen=True)
class StoredFile:
    """A file in the working folder."""

    name: str
    record: Item
    declared: DeclaredFile | None
    is_keyed: bool


@dataclass(frozen=True)
class FileVariable:
    """A variable of the machine that holds some of a file's state."""

    owner: StoredFile | CobolFile
    name: str | int
    """A number is that of a record."""


def files_made(statements: Iterable[Statement]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, FileStatement) and statement.verb == "OPEN":
            for file, mode in statement.files:
                if mode in ("OUTPUT", "EXTEND") or (mode == "I-O" and "OPTIONAL" in statement.scope.words):
                    yield file.name


class SymbolicFiles:
    """The files of a run unit, on symbols."""

    def __init__(self, memory: Memory, given: Given, stored: dict[CobolFile, StoredFile]) -> None:
        self._memory = memory
        self._machine = memory.machine
        self._given = given
        self._stored = stored
        self._inputs: dict[StoredFile, Term] = {}
        self._changed: dict[StoredFile, None] = {}
        self.made: set[str] = set()
        """The files that an OPEN may create."""

    def initial(self, variable: FileVariable) -> Term:
        file = variable.owner
        if isinstance(file, CobolFile):
            return ZERO if variable.name == "position" else EMPTY
        declared = file.declared
        if self._given.shares_state:
            return unknown()
        if declared and declared.keys.optional and variable.name == "exists":
            # No input says whether it is there. The trace does, unless the program can make it.
            is_made = any(each.name in self.made for each, own in self._stored.items() if own is file)
            return unknown("bool") if is_made else observed(f"{file.name!r} in trace.files", file.name)
        if file not in self._inputs:
            source = declared and declared.keys.input
            self._inputs[file] = expression_term(source, self._given.inputs) if source else unknown()
        records, is_given = self._inputs[file], bool(declared and declared.is_given)
        if variable.name == "exists":
            return unknown("bool") if declared and declared.input and records.kind != "list" else const(is_given)
        if variable.name == "count":
            return count_of(records) if is_given else ZERO
        if records.kind != "list":
            return unknown("text")
        return self._memory.encoded(file.record, member(records, const(variable.name)))

    def _get(self, owner: StoredFile | CobolFile, name: str | int) -> Term:
        value = self._machine.get(FileVariable(owner, name))
        kind: Kind = "int" if name in ("count", "position") else "bool" if name == "exists" else "text"
        return value if value.kind == kind else unknown(kind)

    def _set(self, owner: StoredFile | CobolFile, name: str | int, value: Term) -> None:
        self._machine.set(FileVariable(owner, name), value)

    def _require(self, test: Term) -> None:
        self._machine.branch(test, lambda: None, self._machine.lose)

    def _is_open(self, file: CobolFile, *modes: str) -> Term:
        return or_(*[ops.equal(self._get(file, "mode"), const(mode)) for mode in modes])

    def _report(self, statement: Statement, file: CobolFile, status: str, *, is_handled: bool = False) -> None:
        if file.status:
            self._memory.write(self._memory.place(file.status, width=2), const(status))
        if status != "00" and not is_handled and (not file.status or "DECLARATIVES" in statement.scope.words):
            self._machine.lose()

    def open_or_close(self, statement: FileStatement) -> None:
        if statement.options:
            raise NotUnderstood
        for file, mode in statement.files:
            if not (stored := self._stored.get(file)):
                raise NotUnderstood
            self._require(self._is_open(file, "") if mode else not_(self._is_open(file, "")))
            if mode == "OUTPUT":
                self._set(stored, "exists", TRUE)
                self._set(stored, "count", ZERO)
            self._require(self._get(stored, "exists"))
            if mode not in ("", "INPUT"):
                self._changed[stored] = None
            self._set(file, "mode", const(mode))
            self._set(file, "position", ZERO)
            self._report(statement, file, "00")

    def access(
        self, operands: Operands, statement: RecordStatement
    ) -> tuple[Term, Callable[[], None], Callable[[], None]]:
        """READ, WRITE or REWRITE. Gives the test for failure, what a failure does, and what a success does."""
        file, key, other, words = statement.file, statement.key, statement.buffer, statement.options
        if not file or file not in self._stored or words & {"FILE", "PREVIOUS"}:
            raise NotUnderstood
        if (file.key and (not key or len(key.fields) > 1)) or (file.alternate_keys and statement.verb != "READ"):
            raise NotUnderstood
        record = statement.record or file.records[0]
        whole = Identifier(record.name, (record.name,), record)
        area, stored = self._memory.place(record, width=file.max_length), self._stored[file]
        if statement.verb == "READ":
            self._require(self._is_open(file, "INPUT", "I-O"))
            is_keyed = stored.is_keyed and "NEXT" not in words and file.access != "SEQUENTIAL"
            if key is not file.key:
                # Which of several records with one alternate key comes first is not followed.
                self._require(and_(const(is_keyed), ops.compare("<=", self._get(stored, "count"), ONE)))
            fails, content = self._find(file, area, key) if is_keyed else self._next(file)
            status = "23" if is_keyed else "10"

            def succeed() -> None:
                self._memory.write(area, content)
                if other:
                    operands.write(other, partial(self._memory.contents.cut, content, area.width, 0))

        else:
            is_new = statement.verb == "WRITE"
            if (stored.is_keyed and file.access == "SEQUENTIAL") or not (is_new or stored.is_keyed):
                raise NotUnderstood
            modes = ("OUTPUT", "I-O" if stored.is_keyed else "EXTEND") if is_new else ("I-O",)
            self._require(self._is_open(file, *modes))
            if other:
                operands.move(other, whole)
            missing = self._find(file, area, key)[0] if stored.is_keyed else TRUE
            fails, status = (not_(missing), "22") if is_new else (missing, "23")
            is_plain = not {"BEFORE", "AFTER"} & words and record.length == area.width
            succeed = partial(self._put, file, area, is_new=is_new, is_plain=is_plain)

        def fail() -> None:
            if status == "10":
                self._memory.write(area, unknown("text"))
            wanted = "AT END" if status == "10" else "INVALID KEY"
            self._report(statement, file, status, is_handled=any(arm.label == wanted for arm in statement.arms))

        def complete() -> None:
            succeed()
            self._report(statement, file, "00")

        return fails, fail, complete

    def _next(self, file: CobolFile) -> tuple[Term, Term]:
        stored, position = self._stored[file], self._get(file, "position")
        count = self._get(stored, "count")
        self._require(ops.compare("<=", position, count))
        self._set(file, "position", ops.arithmetic("+", position, ONE))
        records = list_of([self._get(stored, index) for index in range(RECORDS_FOLLOWED)])
        content = member(records, position, unknown("text"))
        # The order of the keys is not followed.
        content = ite(ops.equal(count, ONE), content, unknown("text")) if stored.is_keyed else content
        return ops.compare(">=", position, count), content

    def _matches(self, file: CobolFile, area: StorageSpan, by: Key | None) -> list[Term]:
        assert by
        stored, contents = self._stored[file], self._memory.contents
        start, width = by.offset, by.length
        key = self._memory.read(StorageSpan(area.record, area.start + start, width))
        keys = [contents.cut(self._get(stored, index), area.width, start, width) for index in range(RECORDS_FOLLOWED)]
        count = self._get(stored, "count")
        return [and_(ops.compare(">", count, const(n)), contents.equal(own, key)) for n, own in enumerate(keys)]

    def _find(self, file: CobolFile, area: StorageSpan, key: Key | None) -> tuple[Term, Term]:
        stored, matches, content = self._stored[file], self._matches(file, area, key), unknown("text")
        for index in reversed(range(RECORDS_FOLLOWED)):
            content = ite(matches[index], self._get(stored, index), content)
        self._set(file, "position", unknown("int"))
        is_further = and_(ops.compare(">", self._get(stored, "count"), const(RECORDS_FOLLOWED)), unknown("bool"))
        return not_(or_(*matches, is_further)), content

    def _put(self, file: CobolFile, area: StorageSpan, *, is_new: bool, is_plain: bool) -> None:
        stored, count = self._stored[file], self._get(self._stored[file], "count")
        content = self._memory.read(area)
        places = (
            [ops.equal(count, const(n)) for n in range(RECORDS_FOLLOWED)]
            if is_new
            else self._matches(file, area, file.key)
        )
        for index, is_here in enumerate(places):
            self._set(stored, index, ite(is_here, content, self._get(stored, index)) if is_plain else unknown("text"))
        if is_new:
            self._set(stored, "count", ops.arithmetic("+", count, ONE) if is_plain else unknown("int"))

    def channel(self) -> Term:
        return record_of({file.name: self._as_output(file) for file in self._changed})

    def _as_output(self, file: StoredFile) -> Term:
        count, contents, records = self._get(file, "count"), self._memory.contents, []
        for index in range(1 if file.is_keyed else RECORDS_FOLLOWED):
            is_there = ops.equal(count, ONE) if file.is_keyed else ops.compare(">", count, const(index))
            content = self._get(file, index) if is_there is not FALSE else unknown("text")

            def read(item: Item, start: int, content: Term = content, is_there: Term = is_there) -> Term:
                part = contents.cut(content, 2**31, start, item.length)
                return ite(is_there, contents.value_of(part, self._memory.form(item)), unknown("text"))

            records.append(self._memory.decoded(file.record, read))
        return sized(ite(self._get(file, "exists"), count, unknown("int")), records)
