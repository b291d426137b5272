"""A step's inputs, laid out by their shape."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from modernize.formats.report import stored_text
from modernize.formats.values import Value
from modernize.reports.html.rows import Room, as_text, quoted
from modernize.reports.html.text import visible

_DEEPEST = 3
"""Each level of records is a table inside a cell, and narrower than the last. What lies deeper is shown as JSON."""


class InputView(NamedTuple):
    """One value, the fields of one record, or a table of records."""

    name: str
    value: Markup | None = None
    fields: Sequence["InputView"] = ()
    columns: Sequence[str] = ()
    records: Sequence[Sequence[Markup | None]] = ()
    """None stands for a field that a record lacks."""
    left_out: int = 0


def input_views(inputs: dict[str, Value], room: Room, depth: int = 0) -> list[InputView]:
    return [_input(name, value, room, depth) for name, value in list(inputs.items())[: room.rows * 4]]


def _is_record(value: Value) -> bool:
    return isinstance(value, dict) and bool(value) and stored_text(value) is None


def _shown(value: Value, room: Room) -> Markup | None:
    return quoted(visible(as_text(value), room.characters), value)


def _input(name: str, value: Value, room: Room, depth: int) -> InputView:
    records = value if isinstance(value, list) else [value]
    if not (records and all(map(_is_record, records)) and room.has_context and depth < _DEEPEST):
        return InputView(name, _shown(value, room))
    if len(records) == 1:
        return InputView(name if records[0] is value else f"{name}[0]", fields=input_views(records[0], room, depth + 1))
    columns = list(dict.fromkeys(key for record in records for key in record))[: room.rows]
    cells = [[_shown(each[key], room) if key in each else None for key in columns] for each in records[: room.rows]]
    return InputView(name, columns=columns, records=cells, left_out=len(records) - len(cells))
