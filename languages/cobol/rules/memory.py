"""The storage of the programs. Each elementary field is a variable, and any other view is cut from those."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from modernize.formats.values import encoded
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.members import (
    described_members,
    field_name,
    fillers_between,
    members,
    members_under,
    redefinitions,
    whole_span,
)
from modernize.languages.cobol.rules.contents import Contents, Pieces, constant, filled, joined, stored
from modernize.languages.cobol.rules.forms import NumberForm
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.tokens import Constant
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import member
from modernize.languages.symbolic.machine import Machine
from modernize.languages.symbolic.terms import (
    EMPTY,
    ZERO,
    Term,
    by_kind,
    const,
    fields_of,
    list_of,
    number,
    record_of,
    spread,
    unknown,
)

MAX_ENTRIES = 64
"""A longer table is one variable."""
MAX_TABLE_CELLS = 1000
"""So is one with more fields than this in all, since a subscript that is not known makes a choice for each."""
FIGURATIVE = ("\0", b"\xff", '"')


@dataclass(frozen=True, eq=False)
class Cell:
    """The bytes that one variable of the machine stands for: a field, a large table or a gap."""

    item: Item | None
    start: int
    width: int
    form: NumberForm | None = None


@dataclass(frozen=True)
class StorageSpan:
    """Bytes of a record."""

    record: Item
    start: int
    width: int


def as_bytes(value: str | bytes) -> str:
    return (value if isinstance(value, bytes) else encoded(value)).decode("latin-1")


def entries(item: Item) -> range:
    """The offset of each entry from the first."""
    return range(0, item.length * (item.occurs.maximum if item.occurs else 1), max(item.length, 1))


def _is_small(table: Item) -> bool:
    def cells(item: Item) -> int:
        return len(entries(item)) * (sum(map(cells, item.children)) or 1)

    return not table.occurs or (len(entries(table)) <= MAX_ENTRIES and cells(table) <= MAX_TABLE_CELLS)


def leaves(item: Item, shift: int = 0) -> Iterator[tuple[Item, int, int]]:
    """The fields of one entry of the item, without redefinitions, each with its offset in the record and its width."""
    if not item.children:
        yield item, item.offset + shift, item.length
    for child in item.children:
        if child.redefines:
            continue
        if not _is_small(child):
            yield child, child.offset + shift, entries(child).stop
        else:
            for entry in entries(child):
                yield from leaves(child, shift + entry)


class Memory:
    """The records of all the programs, as variables of one symbolic machine."""

    def __init__(self, dialect: Dialect, fuel: int, initial: Callable[[Hashable], Term]) -> None:
        """`initial` is for the variables that are not fields."""
        self.dialect = dialect
        self.contents = Contents()
        self.machine = Machine(lambda name: self._initial(name) if isinstance(name, Cell) else initial(name), fuel)
        self.aliases: dict[Item, tuple[Item, int]] = {}
        """Records that lie in another's storage, from some offset."""
        self._cells: dict[Item, tuple[list[int], list[Cell]]] = {}
        self._forms: dict[Item, NumberForm | None] = {}
        self._records: dict[str, Item] = {}
        """By the key under which an input names one as its layout."""

    def add_program(self, program: Program) -> None:
        self._records = {field_name(name): record for name, record in program.records.items()} | self._records
        for item in program.scope.visible_items():
            if not item.parent and item.redefines and (other := program.scope.find((item.redefines,))):
                self.aliases[item] = other.record, 0
        for file in program.files:
            self.aliases |= dict.fromkeys(file.records[1:], (file.records[0], 0)) if file.records else {}

    def form(self, item: Item) -> NumberForm | None:
        if item not in self._forms:
            self._forms[item] = NumberForm.of(item, self.dialect)
        return self._forms[item]

    def place(self, item: Item, start: int | None = None, width: int | None = None) -> StorageSpan:
        record, start = item.record, item.offset if start is None else start
        for _ in range(len(self.aliases)):
            if record not in self.aliases:
                break
            record, shift = self.aliases[record]
            start += shift
        return StorageSpan(record, start, item.length if width is None else width)

    def _overlapping(self, place: StorageSpan) -> list[Cell]:
        if place.record not in self._cells:
            cells, end, record = [], 0, place.record
            fields = [(record, 0, entries(record).stop)] if record.occurs else leaves(record)
            if not record.fault:
                for item, start, width in fields:
                    cells += [Cell(None, end, start - end)] * (start > end)
                    cells.append(Cell(item, start, width, self.form(item) if width == item.length else None))
                    end = start + width
            cells.append(Cell(None, end, 2**30))
            self._cells[record] = [cell.start for cell in cells], cells
        starts, cells = self._cells[place.record]
        found = cells[
            max(bisect_right(starts, place.start) - 1, 0) : bisect_right(starts, place.start + place.width - 1)
        ]
        self.machine.fuel -= len(found) // 4
        return found

    def _initial(self, cell: Cell) -> Term:
        item = cell.item
        if not item or item.section in ("linkage", "file"):
            return unknown("text")
        for group in item.ancestors():
            if group.value is not None:
                start = (cell.start - group.offset) % max(group.length, 1)
                part = self.contents.cut(self._declared(group, group.value), group.length, start, cell.width)
                return self.contents.value_of(part, cell.form)
        if cell.width != item.length or item.children:
            has_values = any(each.value is not None for each in item.walk())
            return unknown("text") if has_values else self.initialized(item, cell.width)
        if item.value is None:
            return self.initialized(item, cell.width)
        if cell.form and isinstance(item.value, Decimal):
            return cell.form.holding(number(item.value), wraps=False)
        return self.contents.value_of(self._declared(item, item.value), cell.form)

    def _declared(self, item: Item, value: Constant) -> Term:
        if isinstance(value, Decimal):
            return filled("0", item.length) if value == 0 and item.storage is not Storage.FLOAT else unknown("text")
        if value in FIGURATIVE or item.value_repeats:
            return filled(as_bytes(value), item.length)
        return unknown("text") if item.justified else constant(as_bytes(value)[: item.length])

    def initialized(self, item: Item, width: int) -> Term:
        """The value of one of `leaves` after INITIALIZE."""
        if width == item.length and not item.children and self.form(item):
            return ZERO
        is_text = all(each.children or (each.storage is Storage.TEXT and not _is_edited(each)) for each in item.walk())
        return EMPTY if is_text else unknown("text")

    def read(self, place: StorageSpan, form: NumberForm | None = None) -> Term:
        """A number, if the place holds one in that form. Otherwise a content."""
        cells, pieces = self._overlapping(place), Pieces()
        if len(cells) == 1 and (cells[0].start, cells[0].width, cells[0].form) == (place.start, place.width, form):
            value = self.machine.get(cells[0])
            return value if form else self.contents.content_of(value, None)
        for cell in cells:
            start = max(place.start, cell.start)
            width = min(place.start + place.width, cell.start + cell.width) - start
            content = self.contents.content_of(self.machine.get(cell), cell.form)
            pieces.append((self.contents.cut(content, cell.width, start - cell.start, width), width))
        return self.contents.value_of(joined(pieces), form)

    def write(self, place: StorageSpan, value: Term, form: NumberForm | None = None) -> None:
        cells, cut = self._overlapping(place), self.contents.cut
        if len(cells) == 1 and (cells[0].start, cells[0].width, cells[0].form) == (place.start, place.width, form):
            self.machine.set(cells[0], value)
            return
        content, end = self.contents.content_of(value, form), place.start + place.width
        for cell in cells:
            first, last = max(place.start, cell.start), min(end, cell.start + cell.width)
            part = cut(content, place.width, first - place.start, last - first)
            if last - first < cell.width:
                old = self.contents.content_of(self.machine.get(cell), cell.form)
                before, after = first - cell.start, cell.start + cell.width - last
                head = cut(old, cell.width, 0, before) if before else EMPTY
                tail = cut(old, cell.width, last - cell.start, after) if after else EMPTY
                part = joined([(head, before), (part, last - first), (tail, after)])
            self.machine.set(cell, self.contents.value_of(part, cell.form))

    def forget(self, item: Item) -> None:
        """With all the entries of the tables that it is in."""
        outermost = next(iter(item.tables), item)
        self.write(self.place(outermost, width=entries(outermost).stop), unknown("text"))

    def start_afresh(self, record: Item) -> None:
        for cell in self._overlapping(self.place(record)):
            self.machine.set(cell, self._initial(cell))

    def encoded(self, item: Item, value: Term | None) -> Term:
        """The content of one entry of the item, from an input. What that leaves out is initialized."""
        if form := self.form(item):
            return stored(form, ZERO if value is None else by_kind(lambda part: _given_number(part, form), value))
        if (
            value is not None
            and value.op == "ite"
            and value.kind != "text"
            and (not item.parent or redefinitions(item))
        ):
            return spread(lambda layout: self.encoded(item, layout), value)
        keys = fields_of(value) if value is not None and value.op == "record" else {}
        if len(keys) == 1 and not item.parent and (key := min(keys)) not in described_members(item):
            other = self._records.get(key)
            return self.encoded(other, keys[key]) if other else unknown("text")
        if not members(item) and value is not None:
            return self.contents.cut(by_kind(_given_text, value), 2**31, 0, item.length)
        if not item.children:
            return self.initialized(item, item.length)
        parts = members_under(item, [each for key, each in redefinitions(item).items() if key in keys])
        placed = [(whole_span(part), self._encoded_member(part, key, value)) for key, part in parts.items()]
        for key, span in fillers_between(item, parts).items():
            placed.append((span, by_kind(_given_text, keys[key]) if key in keys else EMPTY))
        return joined([(content, span.length) for span, content in sorted(placed, key=lambda pair: pair[0])])

    def _encoded_member(self, item: Item, key: str, group: Term | None) -> Term:
        own = group and member(group, const(key), _ABSENT)
        if not item.occurs:
            return self.encoded(item, None if own is _ABSENT else own)
        if not _is_small(item) or own is _ABSENT:
            return unknown("text")
        rows = [own and member(own, const(index), unknown()) for index in range(item.occurs.maximum)]
        return joined([(self.encoded(item, row), item.length) for row in rows])

    def decoded(self, item: Item, read: Callable[[Item, int], Term], shift: int = 0) -> Term:
        """The item as a result. `read` gives the value of a field at an offset."""
        if not (named := members(item)):
            value, form = read(item, item.offset + shift), self.form(item)
            if form:
                return self.contents.number_of(value, form)
            is_text = item.storage in (Storage.TEXT, Storage.GROUP)
            return spread(_shown_text, value, lambda part: part.is_ascii) if is_text else unknown()
        fields = {}
        for key, child in named.items():
            if not child.occurs:
                fields[key] = self.decoded(child, read, shift)
            elif _is_small(child) and not child.occurs.depending_on:
                fields[key] = list_of([self.decoded(child, read, shift + entry) for entry in entries(child)])
        return record_of(fields)


_ABSENT = unknown()


def _is_edited(item: Item) -> bool:
    return bool(item.picture and item.picture.is_edited)


def _given_number(value: Term, form: NumberForm) -> Term:
    """A run with a value that the field cannot hold is refused, so it needs no cutting."""
    return value if value.kind in ("int", "decimal") else form.anything()


def _given_text(value: Term) -> Term:
    return ops.trimmed(value) if value.kind == "text" and value.is_ascii else unknown("text")


def _shown_text(text: Term) -> Term:
    is_plain = text.is_ascii and not (text.is_constant and not text.detail.isprintable())
    return text if is_plain else unknown("text")
