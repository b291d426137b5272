"""What a bundle's SQL files say of its tables, so that inputs can name rows that exist."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from modernize.languages.interfaces.names import singular, snake
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.sql import Query, SqlScript, columns_of

LARGEST_SCRIPT = 2 * 1024**2
"""Parsing takes a few seconds a megabyte, and a larger file is a dump of production data."""
_MOST_VALUES = 8
"""Of a column's texts that become an input's choices. More would thin out the cases that name one row twice."""
_USE = "column "


def sql_scripts(bundle: Path, engine: str | None) -> dict[str, SqlScript]:
    files = [file for pattern in ("*.sql", "*/*.sql", "*/*/*.sql") for file in sorted(bundle.glob(pattern))]
    return {
        file.relative_to(bundle).as_posix(): SqlScript(file.read_text(encoding="utf-8-sig", errors="replace"), engine)
        for file in files
        if file.resolve().is_relative_to(bundle.resolve()) and file.is_file() and file.stat().st_size <= LARGEST_SCRIPT
    }


def note_query(query: Query, values: Sequence[Shape], named: Mapping[str, Shape]) -> None:
    """Notes on each value the column that it is compared with or stored in."""
    for number, (hole, column) in enumerate(query.holes):
        value = named.get(hole) or named.get(hole[1:]) or (values[number] if number < len(values) else None)
        if value and column:
            value.used_as(*(f"{_USE}{table}.{column}".lower() for table, _ in query.tables))


class SeededColumns:
    """The columns of a bundle's tables, with the values that its scripts put in them."""

    def __init__(self, scripts: Mapping[str, SqlScript]) -> None:
        self._declared = columns_of(list(scripts.values()))

    def inform(self, whole: Shape) -> None:
        """Narrows each part that goes to a column, or has a column's name, to what the rows hold and a little more."""
        for shape in whole.walk():
            if not shape.parts() and not shape.limits and (columns := self._columns_of(shape)):
                self._narrow(shape, columns)

    def _columns_of(self, shape: Shape) -> list[str]:
        used = [use.removeprefix(_USE) for use in sorted(shape.uses) if use.startswith(_USE)]
        alike = [name for name in self._declared if singular(name.partition(".")[2]) == singular(snake(shape.name))]
        return [name for name in used if name in self._declared] or alike * (len(alike) == 1)

    def _narrow(self, shape: Shape, columns: list[str]) -> None:
        declared = [self._declared[column] for column in columns]
        values = list(dict.fromkeys(value for column in declared for value in column.values))
        numbers = [value for value in values if isinstance(value, int) and abs(value) < 10**15]
        texts = [value for value in values if isinstance(value, str) and value.isprintable()]
        if days := _days(texts):
            shape.declared = "date"
            shape.limits = {"minimum": str(min(days)), "maximum": str(max(days) + timedelta(2))}
        elif declared[0].is_date:
            shape.declared = "date"
        elif declared[0].is_integer:
            shape.used_as("integer")
            shape.declared = shape.declared or "integer"
            is_key = any(each.is_key for each in declared) or any(each.endswith((".id", "_id")) for each in columns)
            if is_key:  # Rows that a sequence of steps adds get the next numbers.
                shape.limits = {"minimum": min(numbers, default=1), "maximum": max(numbers, default=1) + 3}
            elif numbers and not shape.values:
                shape.limits = {"minimum": min(0, *numbers), "maximum": max(2 * max(numbers), 10)}
        elif texts and all(0 < len(text) <= 40 for text in texts):
            compared = [value for value in shape.values if isinstance(value, str)]
            shape.limits = {"enum": list(dict.fromkeys([*texts[:_MOST_VALUES], *compared, "other"]))}


def _days(texts: list[str]) -> list[date]:
    with suppress(ValueError):
        days = [date.fromisoformat(text) for text in texts if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", text)]
        return days if len(days) == len(texts) else []
    return []
