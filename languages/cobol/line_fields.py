"""Finds the fields of a record that its FD leaves as one text, by the group of the program that fits it.

A program may move each line into a table. The answer guides a search, and no comparison rests on it.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from modernize.formats.values import Value
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.syntax.items import Item, Storage

_ZONED = re.compile(r"([-+]?)(\d*)([\dp-y])([-+]?)", re.ASCII)
_FROM_NEGATIVE = str.maketrans("pqrstuvwxy", "0123456789")
"""GnuCOBOL keeps a minus in the last digit."""


class _Column(NamedTuple):
    """An elementary item, by its place in a line."""

    name: str
    span: slice
    places: int | None
    """None for a text."""


class LineFields:
    """Reads a line by the narrowest group that it fills with valid numbers, or among those by the finest."""

    def __init__(self, records: Iterable[Item]) -> None:
        groups = (item for record in records if not record.fault for item in record.walk() if item.children)
        found = ((group.length, _columns_of(group)) for group in groups)
        # Only a number can show that a group does not fit.
        usable = [(width, columns) for width, columns in found if any(each.places is not None for each in columns)]
        self._layouts = sorted(usable, key=lambda layout: (layout[0], -len(layout[1])))

    def __call__(self, line: str) -> dict[str, Value] | None:
        line = line.rstrip()
        fitting = (_fields(line.ljust(width), columns) for width, columns in self._layouts if width >= len(line))
        return next(filter(None, fitting), None)


def _columns_of(group: Item) -> list[_Column]:
    """Empty for a group with a table in it, or with a field that a line of text cannot hold."""
    columns: list[_Column] = []
    for item in list(group.walk())[1:]:
        if item.occurs or item.storage not in (Storage.GROUP, Storage.TEXT, Storage.EDITED, Storage.ZONED):
            return []
        start = item.offset - group.offset
        if not item.children and item.name != "FILLER" and (not columns or start >= columns[-1].span.stop):
            places = item.picture.places if item.picture and item.storage is Storage.ZONED else None
            columns.append(_Column(field_name(item.name), slice(start, start + item.length), places))
    return columns


def _fields(line: str, columns: list[_Column]) -> dict[str, Value] | None:
    fields: dict[str, Value] = {}
    for name, span, places in columns:
        if places is None:
            fields[name] = line[span].rstrip()
        elif number := _ZONED.fullmatch(line[span]):
            before, digits, last, after = number.groups()
            sign = "-" if "-" in (before, after) or not last.isdigit() else ""
            fields[name] = Decimal(sign + digits + last.translate(_FROM_NEGATIVE)).scaleb(-places)
        else:
            return None
    return fields
