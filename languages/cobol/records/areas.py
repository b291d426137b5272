"""The stretches of a record that have several descriptions, and what each description can hold."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from modernize.formats.batches import Role
from modernize.languages.cobol.interfaces.facts import leaves
from modernize.languages.cobol.members import Span, entry_span, members_under, redefined_by, redefinitions, whole_span
from modernize.languages.cobol.records.codes import Code, CodeValue
from modernize.languages.cobol.records.family import is_number
from modernize.languages.cobol.syntax.items import Item, Storage

_HEADER = re.compile(r"(^|-)(HEADER|HEAD|HDR|HEADING)(-|$)")
_TRAILER = re.compile(r"(^|-)(TRAILER|TRAIL|TRL|TRLR|TLR|FOOTER|FTR)(-|$)")
_INNER = re.compile("BATCH|GROUP")


@dataclass(frozen=True)
class Area:
    """Bytes with several descriptions. The first is the one that a value has unless it names another."""

    descriptions: tuple[Item, ...]

    @property
    def first(self) -> Item:
        return self.descriptions[0]

    @property
    def span(self) -> Span:
        return max(map(whole_span, self.descriptions), key=lambda span: span.length)


def areas_in(group: Item, chosen: Collection[Item]) -> Iterator[Area]:
    """Outer before inner, under the chosen descriptions, and in no table."""
    by_first: dict[Item, list[Item]] = {}
    for item in redefinitions(group).values():
        by_first.setdefault(redefined_by(item), []).append(item)
    present = members_under(group, chosen).values()
    for first, others in by_first.items():
        area = Area((first, *others))
        if not any(each.redefines and each not in others and area.span.overlaps(whole_span(each)) for each in present):
            yield area
    for member in present:
        if not member.occurs:
            yield from areas_in(member, chosen)


def lies_in(item: Item, description: Item) -> bool:
    return item is description or description in item.ancestors()


def role_by_name(name: str) -> Role | None:
    distance = 1 if _INNER.search(name) else 2
    if _HEADER.search(name):
        return Role(-distance, "")
    return Role(distance, "") if _TRAILER.search(name) else None


def has_numbers(description: Item) -> bool:
    return any(map(is_number, leaves(description)))


def is_printable(description: Item) -> bool:
    return all(leaf.storage in (Storage.TEXT, Storage.ZONED, Storage.EDITED) for leaf in leaves(description))


def _starts(field: Item, description: Item) -> list[int]:
    """Of each entry, for the tables around the field that lie in the description."""
    starts = [field.offset]
    for table in field.tables:
        if table.occurs and lies_in(table, description):
            starts = [start + entry * table.length for start in starts for entry in range(table.occurs.maximum)]
    return starts


@lru_cache(maxsize=1024)
def _digit_places(description: Item) -> frozenset[int]:
    fields = (leaf for leaf in leaves(description) if leaf.storage is Storage.ZONED and not leaf.signed)
    return frozenset(start + n for leaf in fields for start in _starts(leaf, description) for n in range(leaf.length))


def keeps_valid(description: Item, field: Item, within: Item) -> bool:
    """Whether each value of the description leaves a valid number in a field of `within`, which is another one."""
    if field.storage is Storage.BINARY:
        return any(is_number(leaf) and entry_span(leaf).overlaps(entry_span(field)) for leaf in leaves(description))
    if field.storage is Storage.ZONED and not (field.sign and field.sign.separate):
        places = {start + n for start in _starts(field, within) for n in range(field.length)}
        if places <= _digit_places(description):
            return True
    return any(
        (entry_span(leaf), leaf.storage) == (entry_span(field), field.storage) and leaf.signed <= field.signed
        for leaf in leaves(description)
    )


def keeps_all_valid(description: Item, other: Item) -> bool:
    return all(keeps_valid(description, leaf, other) for leaf in leaves(other) if is_number(leaf))


def can_hold(description: Item, area: Area, code: Code, value: CodeValue) -> bool:
    if not area.span.overlaps(code.span):
        return True
    if not whole_span(description).holds(code.span):
        return False
    fields = [each for each in leaves(description) if each.name != "FILLER" and whole_span(each).overlaps(code.span)]
    return not fields or any(_field_can_hold(field, code, value) for field in fields)


def _field_can_hold(field: Item, code: Code, value: CodeValue) -> bool:
    if is_number(field):
        return entry_span(field) == code.span and (value is None or value.isdigit())
    return entry_span(field).holds(code.span)
