"""Puts the rows that an engine gave into the form in which they are compared."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal

from modernize.formats.values import FieldNumber, Rows, Spelled, Value, parse_json

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+]\d\d(:?\d\d)?)?", re.ASCII)
_TIME = re.compile(r"(\d\d:\d\d:\d\d)\.(\d*?)0*", re.ASCII)


class Tables(dict[str, Rows]):
    """The channel `db`: each table's rows, sorted. Across engines, names and cells are put in one spelling."""

    def __init__(self, *, across_engines: bool) -> None:
        super().__init__()
        self._across_engines = across_engines

    def add(self, name: str, columns: Sequence[str], key: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
        if self._across_engines:
            # PostgreSQL folds the case of names that are not quoted, and the others keep it.
            name, columns, key = name.lower(), [each.lower() for each in columns], [each.lower() for each in key]
            rows = (list(map(_portable, row)) for row in rows)
        table = self[name] = Rows(dict(zip(columns, row, strict=True)) for row in rows)
        table.key = [column for column in key if column in columns]
        table.sort(key=lambda row: [_rank(row[column]) for column in table.key or columns])

    def with_newer(self, newer: "Tables") -> "Tables":
        """The other tables are shared with this one."""
        merged = Tables(across_engines=self._across_engines)
        merged.update({**self, **newer})
        return merged


def unreadable(reason: object) -> Value:
    """Stands for the tables where a case left none that can be read."""
    return Spelled.of("unreadable database", f"<unreadable database: {reason}>")


def _rank(cell: Value) -> tuple[int, Value]:
    is_ordered = isinstance(cell, int | float | Decimal) and cell == cell
    return (0, cell) if is_ordered else (1, str(cell))


def _portable(cell: Value) -> Value:
    """One spelling for what engines store differently."""
    if isinstance(cell, bool):
        return FieldNumber(int(cell))
    if isinstance(cell, int | float | Decimal):
        return FieldNumber(str(cell)) if Decimal(cell).is_finite() else float(cell)
    if isinstance(cell, str):
        with contextlib.suppress(ValueError, OverflowError):
            if _MOMENT.fullmatch(cell):
                moment = datetime.fromisoformat(cell)
                return str(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
            if time := _TIME.fullmatch(cell):
                return f"{time[1]}.{time[2]}".rstrip(".")
            if cell.startswith(("{", "[")):
                return parse_json(cell)
    return cell
