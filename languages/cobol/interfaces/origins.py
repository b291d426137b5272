"""Follows each field of the inputs through a program's MOVEs, byte by byte and in no order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from modernize.languages.cobol.interfaces.facts import copied_by, whole_item
from modernize.languages.cobol.members import described_members, members
from modernize.languages.cobol.records.usage import usage_of
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import MoveStatement, RecordStatement, Statement

_MOST_PLACES = 200
"""For one field. Groups that are moved into each other at an offset would carry it on without end."""


class Given(NamedTuple):
    """An input, and the item that describes it."""

    name: str
    layout: Item
    file: CobolFile | None = None
    """Where it is the records of a file."""
    is_unique: bool = False
    """The manifest gives it a `uniqueBy`."""


class InputField(NamedTuple):
    """An elementary field of an input."""

    name: str
    """As a reference names it."""
    table: str
    """The innermost array around it. Empty if there is none."""
    item: Item
    given: Given
    is_in_the_first_layout: bool


class RecordSpan(NamedTuple):
    """Bytes of a record, in the first entry of any table."""

    area: Item
    """The first of the records that share this storage."""
    start: int
    length: int

    def holds(self, other: "RecordSpan") -> bool:
        ends_inside = other.start + other.length <= self.start + self.length
        return self.area is other.area and self.start <= other.start and ends_inside


def _fields_of(given: Given, programs: tuple[Program, ...]) -> Iterator[InputField]:
    def inside(item: Item, name: str, table: str, is_first: bool) -> Iterator[InputField]:
        table = name if item.occurs else table
        if not (first := members(item)):
            yield InputField(name, table, item, given, is_first)
        for key, member in described_members(item).items():
            yield from inside(member, f"{name}.{key}", table, is_first and key in first)

    table = given.name if given.file else ""
    yield from inside(given.layout, given.name, table, True)
    if given.file:
        for key, record in usage_of(given.layout, given.file, programs).family.others.items():
            yield from inside(record, f"{given.name}.{key}", table, False)


class Origins:
    """Which fields of the inputs each place of a program can hold."""

    def __init__(self, procedures: Sequence[Procedure], inputs: Sequence[Given]) -> None:
        self.statements = [statement for each in procedures for statement in each.in_order_of_running()]
        self._areas = _shared_areas(procedures)
        self._copies: defaultdict[Item, list[tuple[Item, Item]]] = defaultdict(list)
        for source, target in dict.fromkeys(self._copied(procedures)):
            self._copies[self.span(source).area].append((source, target))
        self._held: defaultdict[Item, list[tuple[RecordSpan, InputField]]] = defaultdict(list)
        self._file_areas = {self.span(each.file.records[0]).area for each in inputs if each.file}
        programs = tuple(each.program for each in procedures)
        self.fields = [field for given in inputs for field in _fields_of(given, programs)]
        for field in self.fields:
            self._follow(field)

    def span(self, item: Item) -> RecordSpan:
        return RecordSpan(self._areas.get(item.record, item.record), item.offset, item.length)

    def home_of(self, field: InputField) -> RecordSpan:
        """Where it first stands: in its file's record, or in its own item."""
        file = field.given.file
        return self.span(field.item)._replace(area=self.span(file.records[0] if file else field.item).area)

    def within(self, span: RecordSpan) -> list[tuple[RecordSpan, InputField]]:
        return [(place, field) for place, field in self._held[span.area] if span.holds(place)]

    def _copied(self, procedures: Sequence[Procedure]) -> Iterator[tuple[Item, Item]]:
        for statement in self.statements:
            yield from _copies_in(statement)
        programs = {each.program.name: each.program for each in procedures}
        for call in (call for each in procedures for call in each.program.calls):
            if called := programs.get(call.likely_target):
                for argument, parameter in zip(call.using, called.using, strict=False):
                    if argument.item:
                        yield from ((argument.item, parameter.item), (parameter.item, argument.item))

    def _follow(self, field: InputField) -> None:
        home = self.home_of(field)
        places = [home]
        for place in places:
            self._held[place.area].append((place, field))
            if place.area in self._file_areas and place.area is not home.area:
                continue  # It is a key that is sought there, and the READ replaces it.
            for source, target in self._copies[place.area]:
                moved = self._moved(place, source, target)
                if moved and moved not in places and len(places) < _MOST_PLACES:
                    places.append(moved)

    def _moved(self, place: RecordSpan, source: Item, target: Item) -> RecordSpan | None:
        whole, into = self.span(source), self.span(target)
        if not whole.holds(place):
            return None
        if place == whole and not target.children:
            return into
        moved = RecordSpan(into.area, into.start + place.start - whole.start, place.length)
        return moved if into.holds(moved) else None


def _copies_in(statement: Statement) -> Iterator[tuple[Item, Item]]:
    if isinstance(statement, RecordStatement):
        buffer = whole_item(statement.buffer) if statement.buffer else None
        if buffer and statement.file and statement.verb in ("READ", "RETURN"):
            yield from ((record, buffer) for record in statement.file.records)
    elif statement.verb == "RELEASE":
        items = [use.item for use in statement.uses if use.item]
        yield from ((buffer, items[0]) for buffer in items[1:2])
    elif (copied := copied_by(statement)) and (source := whole_item(copied)):
        for target in statement.writes:
            if isinstance(statement, MoveStatement) and statement.is_corresponding:
                namesakes = {each.name: each for each in target.walk() if each.name != "FILLER"}
                yield from ((each, namesakes[each.name]) for each in source.walk() if each.name in namesakes)
            else:
                yield source, target


def _shared_areas(procedures: Sequence[Procedure]) -> Mapping[Item, Item]:
    """For each record under an FD or with a REDEFINES, the first one in the same storage."""
    areas: dict[Item, Item] = {}
    for program in (each.program for each in procedures):
        areas |= {record: file.records[0] for file in program.files for record in file.records}
        for record in program.records.values():
            if original := program.records.get(record.redefines):
                areas[record] = areas.get(original, original)
    return areas
