"""A file of real inputs and outputs, in JSON Lines or CSV, as rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from modernize.formats.cells import CsvCell
from modernize.formats.errors import Place
from modernize.formats.user_files import MAX_DOCUMENT_BYTES, read_text
from modernize.formats.values import Value, parse_json

MOST_ROWS = 20_000
"""Each becomes a file, and runs in every `verify`."""

_SEPARATORS = ",;\t|"
_MOST_LINES_BEFORE_THE_HEADER = 20
"""Room for the title that an export puts there. With more, data is likelier to pass for a header."""
_MOST_COLUMNS = 5000
"""The check for a name that stands twice takes time with the square of this."""


@dataclass(frozen=True)
class RecordedRow:
    """One real run: a line of JSON Lines, or a row of a CSV file."""

    place: Place
    values: dict[str, Value]
    """By the column's name."""


def read_rows(file: Path, is_known: Callable[[str], bool]) -> list[RecordedRow]:
    """`is_known` tells the names of columns from a title above them."""
    place = Place(str(file))
    if file.is_file() and file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise place.error(f"it is over {MAX_DOCUMENT_BYTES >> 20} MB. Record a sample of its rows.")
    text = read_text(file)
    is_json = file.suffix.lower() in (".jsonl", ".ndjson") or text.lstrip().startswith(("{", "["))
    rows = list(islice(_json_rows(text, file) if is_json else _csv_rows(text, file, is_known), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise place.error(f"it has more than {MOST_ROWS:,} rows. Record a sample of them.")
    if not rows:
        raise place.error("it has no rows. Give one for each real run, with its inputs and outputs.")
    return rows


def _json_rows(text: str, file: Path) -> Iterator[RecordedRow]:
    for number, line in enumerate(text.split("\n"), 1):
        place = Place(f"{file}:{number}")
        if line.strip():
            try:
                values = parse_json(line)
            except ValueError as problem:
                raise place.error(f"this is not JSON: {problem}. Write one whole object on each line.") from None
            if not isinstance(values, dict):
                raise place.error("this is not a JSON object. Write one object on each line, with no list around them.")
            yield RecordedRow(place, values)


def _find_header(lines: list[str], is_known: Callable[[str], bool]) -> tuple[int, str]:
    """The line and the separator that give the most known names. Failing that, the first line and its commonest."""

    def likelihood(choice: tuple[int, str]) -> tuple[int, bool, int, int]:
        line = lines[choice[0]]
        names = line.split(choice[1], _MOST_COLUMNS)
        known = {name for name in names if not re.search(r"[,;\t|]", name) and is_known(name.strip('" '))}
        return len(known), bool(line.strip(f" {_SEPARATORS}")), -choice[0], len(names)

    return max(((number, separator) for number in range(len(lines)) for separator in _SEPARATORS), key=likelihood)


def _csv_rows(text: str, file: Path, is_known: Callable[[str], bool]) -> Iterator[RecordedRow]:
    lines = text.split("\n", _MOST_LINES_BEFORE_THE_HEADER + 1)
    start, separator = _find_header(lines[: _MOST_LINES_BEFORE_THE_HEADER + 1], is_known)
    if lines[start].count(separator) > _MOST_COLUMNS:
        raise Place(f"{file}:{start + 1}").error(f"there are over {_MOST_COLUMNS:,} columns. Use JSON Lines.")
    is_spaced = 0 < lines[start].count(f"{separator} ") == lines[start].count(separator)
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    source = io.StringIO("\n".join(lines[start:]))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    header: list[str] = []
    try:
        for cells in reader:
            place = Place(f"{file}:{start + reader.line_num}")
            if not "".join(cells).strip() or [cell.strip() for cell in cells] == header:
                continue
            if header:
                yield RecordedRow(place, _by_column(header, cells, place))
                continue
            header = [cell.strip() for cell in cells]
            if twice := next((name for name in header if name and header.count(name) > 1), None):
                raise place.error(f"two columns are called `{twice}`. Rename one.")
    except csv.Error as problem:
        raise Place(f"{file}:{start + reader.line_num}").error(f"this is not valid CSV: {problem}.") from None


def _by_column(header: list[str], cells: list[str], place: Place) -> dict[str, Value]:
    named = max(number for number, name in enumerate(header, 1) if name)
    if len(cells) < named or any(cell.strip() for cell in cells[len(header) :]):
        raise place.error(
            f"this row has {len(cells)} cells and the header names {named} columns. "
            "Remove it if it is no run, and quote any value that holds the separator."
        )
    pairs = list(zip(header, cells, strict=False))
    for number, (name, cell) in enumerate(pairs, 1):
        if cell.strip() and not name:
            raise place.error(f"column {number} has values and no name. Name it in the header, or remove it.")
    return {name: CsvCell(cell) for name, cell in pairs if name}
