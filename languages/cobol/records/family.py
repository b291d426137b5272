"""Finds the level-01 items that describe the same bytes, and the fields that those bytes are moved to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from modernize.languages.cobol.interfaces.facts import EARLIER, ItemFacts, leaves
from modernize.languages.cobol.members import Span, entry_span, field_name, members, whole_span
from modernize.languages.cobol.syntax.expressions import Expression, FunctionCall, Identifier, Literal
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.programs import Program


class Held(NamedTuple):
    """The bytes of the record that an operand holds."""

    span: Span
    table: Item | None
    """The innermost one around them."""


def is_number(item: Item) -> bool:
    return item.storage not in (Storage.GROUP, Storage.TEXT)


def _structure(record: Item) -> list[object]:
    return [(whole_span(each), each.storage, each.signed, bool(each.redefines)) for each in list(record.walk())[1:]]


class RecordFamily:
    """A record with all its other descriptions: under its FD, by REDEFINES, and where it is moved to as a whole."""

    def __init__(self, record: Item, file: CobolFile | None, programs: Sequence[Program], facts: ItemFacts) -> None:
        self.record = record
        self._programs = programs
        self._copies = facts.copies
        self.sharing = list(dict.fromkeys([record, *self._sharing_storage(record), *(file.records if file else ())]))
        """Those that are declared for it."""
        self._room = max(each.length for each in self.sharing)
        self._first_like: dict[Item, Item] = {}
        self.others: dict[str, Item] = {}
        """Those that divide the bytes in another way, by their keys in a value."""
        everything = self._with_copies()
        if not facts.procedures:
            # Where the record is moved to is not known, so a stored case may name any.
            everything += [each for program in programs for each in program.records.values()]
        for each in dict.fromkeys(everything):
            self._add(each)
        self._held: defaultdict[Item, list[Held]] = defaultdict(list)
        for item, own in self._first_like.items():
            self._follow(item, Held(entry_span(own), next(reversed(own.tables), None)))

    def _sharing_storage(self, record: Item) -> Iterator[Item]:
        for program in self._programs:
            if program.records.get(record.name) is record:
                first = record.redefines or record.name
                yield from (each for each in program.records.values() if first in (each.name, each.redefines))
                yield from (each for file in program.files if record in file.records for each in file.records)

    def _with_copies(self) -> list[Item]:
        found = list(self.sharing)
        for each in found:
            for copy in () if is_number(each) else self._copies.get(each, ()):
                if not copy.parent and copy.section != "file" and not is_number(copy):
                    found += [other for other in (copy, *self._sharing_storage(copy)) if other not in found]
        return found

    def _add(self, record: Item) -> None:
        if record.fault or record.name == "FILLER":
            return
        known = (self.record, *self.others.values())
        twin = next((each for each in known if each.children and _structure(each) == _structure(record)), record)
        if record in self.sharing and record.section == self.record.section == "file":
            twin = record  # Two kinds of record may well have fields of the same sizes.
        self._first_like |= zip(record.walk(), twin.walk(), strict=True)
        key = field_name(record.name)
        fits = members(record) and not record.occurs and record.length <= self._room
        if twin is record and record is not self.record and fits and key not in members(self.record):
            self.others.setdefault(key, record)

    def _follow(self, item: Item, held: Held) -> None:
        if held in self._held[item]:
            return
        self._held[item].append(held)
        for copy in self._copies.get(item, ()):
            if copy in self._first_like or copy.section == "file" or EARLIER.search(copy.name):
                continue
            self._follow(copy, held)
            if item.storage in (Storage.GROUP, Storage.TEXT) or (copy.length, copy.children) == (item.length, []):
                self._follow_parts(copy, held)

    def _follow_parts(self, copy: Item, held: Held) -> None:
        moved = Span(copy.offset, min(copy.length, held.span.length))
        for record in (copy.record, *self._sharing_storage(copy.record)):
            for part in record.walk():
                if part is not copy and moved.holds(entry_span(part)) and part not in self._first_like:
                    span = Span(held.span.start + part.offset - copy.offset, part.length)
                    self._follow(part, Held(span, held.table))

    def own(self, item: Item | None) -> Item | None:
        """The item, or the one that it stands for in a record with the same fields. None if it is no part of these."""
        return self._first_like.get(item) if item else None

    def held_by(self, operand: Expression) -> list[Held]:
        if isinstance(operand, FunctionCall) and operand.name in ("UPPER-CASE", "TRIM") and not operand.part:
            return self.held_by(operand.arguments[0]) if operand.arguments else []
        if not isinstance(operand, Identifier) or not operand.item:
            return []
        whole = self._held.get(operand.item, [])
        if not operand.part:
            return whole
        numbers = [int(each.value) for each in operand.part if isinstance(each, Literal) and each.text.isdigit()]
        if len(numbers) < len(operand.part):
            return []
        skipped = numbers[0] - 1
        return [
            Held(Span(span.start + skipped, numbers[1] if numbers[1:] else span.length - skipped), table)
            for span, table in whole
        ]

    def fields(self) -> list[Item]:
        return [leaf for record in (self.record, *self.others.values()) for leaf in leaves(record)]
