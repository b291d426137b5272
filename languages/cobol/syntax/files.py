"""A program's files, from their SELECT and FD entries."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from modernize.languages.cobol.syntax.data_division import FileDescription
from modernize.languages.cobol.syntax.items import Item, LayoutError
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Cursor, Kind, literal_value

Organization: TypeAlias = Literal["line", "sequential", "indexed", "relative"]

_SELECT_CLAUSES = {
    *("ASSIGN", "ORGANIZATION", "ORGANISATION", "LINE", "SEQUENTIAL", "INDEXED", "RELATIVE", "BINARY", "ACCESS"),
    *("RECORD", "ALTERNATE", "FILE", "SORT", "STATUS", "LOCK", "SHARING", "RESERVE", "PADDING", "COLLATING"),
    *("WITH", "DUPLICATES", "SUPPRESS", "PASSWORD", "NOMINAL", "ACTUAL", "TRACK-AREA", "TRACK-LIMIT", ""),
}
_PRINTERS = ("PRINTER", "PRINTER-1", "PRINT")
_DEVICES = ("DISK", "DISC", "TAPE", "RANDOM", "INPUT", "OUTPUT", "INPUT-OUTPUT", "CARD-READER", "CARD-PUNCH")


@dataclass(frozen=True)
class Key:
    """The RECORD KEY or an ALTERNATE KEY of an indexed file."""

    name: str
    fields: tuple[Item, ...]
    """Several for a split key."""
    duplicates: bool = False
    suppress: str = ""
    """What follows SUPPRESS WHEN, as COBOL source."""

    @property
    def parts(self) -> list[tuple[int, int]]:
        """The offset and length of each field."""
        return [(item.offset, item.size) for item in self.fields]

    @property
    def offset(self) -> int:
        return self.parts[0][0]

    @property
    def length(self) -> int:
        return sum(length for _, length in self.parts)

    def of(self, record: bytes) -> bytes:
        return b"".join(record[offset : offset + length] for offset, length in self.parts)


@dataclass(eq=False)
class CobolFile:
    """A file of a program, with its organization, keys and records."""

    name: str
    file: str
    line: int
    assign: str | None = None
    """The name that the program opens. None for the console, and for a data item with no VALUE."""
    assign_item: Item | None = None
    organization: Organization = "sequential"
    access: str = "SEQUENTIAL"
    """Or RANDOM, or DYNAMIC."""
    status: Item | None = None
    """Its FILE STATUS."""
    is_external: bool = False
    optional: bool = False
    is_sort: bool = False
    key: Key | None = None
    alternate_keys: list[Key] = field(default_factory=list)
    records: list[Item] = field(default_factory=list)
    open_modes: set[str] = field(default_factory=set)
    """Of `input`, `output`, `i-o` and `extend`. The USING and GIVING of a SORT or MERGE count."""
    declared_minimum: int = 0
    declared_maximum: int = 0

    @cached_property
    def max_length(self) -> int:
        length = max([self.declared_maximum, *(record.extent for record in self.records)])
        if not length:
            raise LayoutError(f"{self.file}:{self.line}: {self.name} has no record. Describe one under its FD.")
        return length

    @cached_property
    def min_length(self) -> int:
        return min([self.declared_minimum or self.max_length, *map(_shortest, self.records)])

    @property
    def is_variable(self) -> bool:
        return self.min_length != self.max_length


def _shortest(record: Item) -> int:
    for item in record.walk():
        if item.occurs and item.occurs.depending_on:
            return item.offset + item.size * item.occurs.minimum
    return record.extent


def read_file(select: Cursor, descriptions: dict[str, FileDescription], scope: Scope) -> CobolFile:
    """Reads what follows the word SELECT."""
    is_required = select.accept("NOT")
    optional = bool(select.accept("OPTIONAL") or scope.dialect.optional_files) and not is_required
    name = select.take()
    file = CobolFile(name.upper, name.file, name.line, assign=name.text, optional=optional)
    while select:
        _read_select_clause(file, select, scope)
    if description := descriptions.get(file.name):
        file.records, file.is_sort = description.records, description.is_sort
        file.is_external = any(token.upper == "EXTERNAL" for token in description.clauses.tokens)
        _read_record_clause(file, description.clauses, scope)
    return file


def _read_select_clause(file: CobolFile, select: Cursor, scope: Scope) -> None:
    match select.take().upper:
        case "ASSIGN":
            _read_assign(file, select, scope)
        case "ACCESS":
            select.skip("MODE", "IS")
            file.access = select.take().upper
        case "STATUS":
            select.accept("IS")
            file.status = scope.find(select.qualified_name())
        case "LINE" if select.accept("SEQUENTIAL"):
            file.organization = "line"
        case "LINE-SEQUENTIAL":
            file.organization = "line"
        case "SEQUENTIAL":
            file.organization = "sequential"
        case "INDEXED":
            file.organization = "indexed"
        case "RELATIVE":
            file.organization = "relative"
        case "LOCK":
            select.skip("MODE", "IS", "MANUAL", "AUTOMATIC", "WITH", "LOCK", "ON", "MULTIPLE", "RECORDS")
            if select.peek(1).upper != "KEY":
                select.accept("RECORD")
        case "ALTERNATE":
            select.accept("RECORD")
            file.alternate_keys.append(_read_key(file, select, scope))
        case "RECORD" if select.peek().upper not in {"DELIMITER", *_SELECT_CLAUSES}:
            file.key = _read_key(file, select, scope)


def _read_assign(file: CobolFile, select: Cursor, scope: Scope) -> None:
    is_external = scope.dialect.assign_external
    while word := select.accept("TO", "USING", "VARYING", "FROM", "DYNAMIC", "EXTERNAL", *_DEVICES, *_PRINTERS):
        if word in _PRINTERS:
            file.assign = word
        elif word not in ("TO", *_DEVICES):
            is_external = word == "EXTERNAL"
    if select.peek(1).upper == "ADVANCING":
        select.skip("LINE", "ADVANCING", "FILE")
    if select.accept("KEYBOARD", "DISPLAY"):
        file.organization, file.assign = "line", None
    target = select.peek()
    if target.upper in _SELECT_CLAUSES:
        return
    if target.kind is Kind.TEXT or scope.constant(target.upper) is not None:
        file.assign = _as_name(scope.take_literal(select))
    elif is_external:
        # UT-S-NAME is a device, an organization and then the DD name.
        file.assign = select.take().text.rpartition("-")[2]
    else:
        file.assign_item = scope.find(select.qualified_name())
        file.assign = _as_name(file.assign_item.value) if file.assign_item else target.text


def _as_name(value: object) -> str | None:
    return (value.rstrip(" \0") or None) if isinstance(value, str) else None


def _read_key(file: CobolFile, select: Cursor, scope: Scope) -> Key:
    select.skip("KEY", "IS")
    names = [select.qualified_name()]
    name = names[0][0]
    if select.accept("=", "SOURCE"):
        select.accept("IS")
        names = []
        while select.peek().upper not in _SELECT_CLAUSES:
            names.append(select.qualified_name())
    select.accept("WITH")
    is_unique = select.accept("NO")
    duplicates = bool(select.accept("DUPLICATES")) and not is_unique
    suppress = ""
    if select.accept("SUPPRESS"):
        select.skip("WHEN", "ALL")
        token = select.take()
        suppress = token.text if literal_value(token) is None else f"ALL {token.text}"
    fields = [scope.find((*each, file.name)) or scope.find(each) for each in names]
    return Key(name, tuple(item for item in fields if item), duplicates, suppress)


def _read_record_clause(file: CobolFile, clauses: Cursor, scope: Scope) -> None:
    while clauses:
        if clauses.take().upper != "RECORD":
            continue
        clauses.skip("IS", "CONTAINS")
        is_varying = clauses.accept("VARYING")
        clauses.skip("IN", "SIZE", "FROM")
        first = scope.take_integer(clauses) or 0
        if clauses.accept("TO"):
            file.declared_minimum, file.declared_maximum = first, scope.take_integer(clauses) or 0
        elif is_varying:
            file.declared_minimum = first
        elif first:
            file.declared_maximum = first
