"""The form that some lines of the samples share: one value, several, a list, a row of a table or a record."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from modernize.engine.samples.documents import document_schema, documents_in
from modernize.engine.samples.fields import (
    NUMBER,
    UNLIKE,
    Clues,
    character_class,
    columns_of,
    field_schema,
    is_taken_for_text,
)
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.names import identifier
from modernize.languages.interfaces.shapes import Shape

_SEPARATORS = "\t|;,"
_MOST_NAMED = 6
"""More words of one kind on a line are a list, unless the code takes them one by one."""
_MOST_KINDS_OF_LINE = 12
"""Lines of more kinds than this are taken for free text."""
_NARROWEST_RECORD = 12
_WIDEST_NUMBER = 18


@dataclass(frozen=True)
class LineForm:
    """The schema of a line as one value, and how that is printed."""

    schema: Table
    filter: str = ""
    columns: Sequence[str] = ()
    """For a record of fixed fields, in place of a filter: what follows the value's name in each `{{ }}`."""

    def template(self, value: str) -> str:
        if self.columns:
            return "".join(f"{{{{ {value}.{column} }}}}" for column in self.columns) + "\n"
        return f"{{{{ {value} | {self.filter} }}}}\n" if self.filter else f"{{{{ {value} }}}}\n"


def kinds_in(line: str) -> tuple[bool, ...]:
    """Whether each word is a number. Lines that agree in this are alike."""
    return tuple(bool(NUMBER.fullmatch(word)) for word in line.split())


def separator_of(lines: Sequence[str], shape: Shape | None) -> str | None:
    """What parts the fields of a table, if these are rows of one."""
    if shape and shape.pieces and len(shape.separator) == 1 and shape.separator not in ' "\n:':
        return shape.separator if any(shape.separator in line for line in lines) else None
    if shape and (shape.pieces or is_taken_for_text(shape)):
        return None
    for separator in _SEPARATORS:
        widths = {len(cells_of(line, separator)) for line in lines}
        is_prose = separator == "," and (len(widths) > 1 or all(", " in line for line in lines))
        if min(widths) > 1 and not is_prose:
            return separator
    return None


def cells_of(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator))
    except csv.Error:
        return line.split(separator)


def unpacked_names(shape: Shape | None) -> list[str]:
    """The variables that the code spreads the line's words over, if it does."""
    pieces = shape and shape.pieces
    if not pieces:
        return []
    if pieces.items and pieces.items.unpacked_as:
        return pieces.items.unpacked_as
    return pieces.unpacked_as


def list_form(rows: Sequence[Sequence[str]], shape: Shape | None, clues: Clues, **sizes: int) -> LineForm:
    words = [word for row in rows for word in row]
    item = shape.pieces.items if shape and shape.pieces else None
    return LineForm({"type": "array", **sizes, "items": field_schema(words, item, clues)}, "words")


def line_form(lines: Sequence[str], shape: Shape | None, clues: Clues, header: Sequence[str] = ()) -> LineForm:
    if documents := documents_in(lines):
        return LineForm(document_schema(documents, shape and shape.document, clues), "json")
    if separator := separator_of(lines, shape):
        schema = _rows_schema([cells_of(line, separator) for line in lines], shape, clues, header, is_word=False)
        return LineForm(schema or {"type": "array", "items": {"type": "string"}}, f"csv({separator!r})")
    if _are_records(lines, shape):
        return _record_form(lines)
    rows = [line.split() for line in lines]
    if all(len(row) <= 1 for row in rows):
        return LineForm(_whole_line([line.strip() for line in lines], shape, clues))
    kinds, widths = {kind for line in lines for kind in kinds_in(line)}, {len(row) for row in rows}
    is_split = bool(shape and shape.pieces)
    is_walked = bool(shape and shape.pieces and not (shape.pieces.positions or unpacked_names(shape)))
    is_prose = kinds == {False} and not is_split and max(widths) > 2
    if is_prose or (is_taken_for_text(shape) and kinds != {True}):
        return LineForm(field_schema(lines, shape, clues, is_word=False))
    is_sentence = is_walked and kinds == {False} and any(len(word) > 1 for row in rows for word in row)
    if is_sentence or (len(kinds) == 1 and len(widths) > 1 and (is_walked or kinds == {True})):
        return list_form(rows, shape, clues, minItems=min(*widths, 1))
    if len(kinds) == 1 and len(widths) == 1 and (is_walked or (max(widths) > _MOST_NAMED and not is_split)):
        form = list_form(rows, shape, clues, minItems=len(rows[0]), maxItems=len(rows[0]))
        return LineForm(form.schema | {UNLIKE: {"minItems": 1, "maxItems": 2 * len(rows[0]) + 4}}, form.filter)
    if schema := _rows_schema(rows, shape, clues, header, is_word=True):
        return LineForm(schema, "words")
    return LineForm(field_schema(lines, shape, clues, is_word=False))


def _whole_line(words: Sequence[str], shape: Shape | None, clues: Clues) -> Table:
    if shape and shape.pieces and shape.separator == " ":
        return field_schema(words, shape.pieces.items or shape.pieces.positions.get(0), clues)
    return field_schema(words, shape, clues, is_word=False)


def _rows_schema(
    rows: Sequence[Sequence[str]], shape: Shape | None, clues: Clues, header: Sequence[str], *, is_word: bool
) -> Table | None:
    """An object for each kind of row. A kind has one width, and may start with a word that the code knows."""
    has_keywords = len({len(row) for row in rows}) > 1 or len({kinds_in(" ".join(row[1:])) for row in rows}) > 1
    kinds: defaultdict[tuple[str, int], list[Sequence[str]]] = defaultdict(list)
    for row in rows:
        is_keyword = has_keywords and row and row[0] in clues.texts and not NUMBER.fullmatch(row[0])
        kinds[row[0] if is_keyword else "", len(row)].append(row)
    if len(kinds) > _MOST_KINDS_OF_LINE:
        return None
    options = []
    for (keyword, _), own in kinds.items():
        properties: Table = {}
        for index, texts in enumerate(zip(*own, strict=True)):
            name, part = column_of(shape, index, header, len(own[0]))
            schema = field_schema(texts, part if len(kinds) == 1 else None, clues, is_word=is_word)
            properties[identifier(name, properties)] = {"const": keyword} if keyword and not index else schema
        options.append({"type": "object", "properties": properties})
    return {"anyOf": options} if options[1:] else options[0]


def column_of(shape: Shape | None, index: int, header: Sequence[str], width: int) -> tuple[str, Shape | None]:
    """Its name, and how the code uses it."""
    pieces, names = shape and shape.pieces, unpacked_names(shape)
    title = header[index] if index < len(header) else ""
    part = pieces and (pieces.fields.get(title) or pieces.positions.get(index) or pieces.items)
    name = names[index] if len(names) == width else ""
    if not name and pieces and part and part is not pieces.items:
        name = part.name
    return title or name or f"field_{index + 1}", part


def _are_records(lines: Sequence[str], shape: Shape | None) -> bool:
    if (shape and shape.pieces) or min(map(len, lines)) < _NARROWEST_RECORD or len(columns_of(lines)) < 2:
        return False
    has_numbers = any(is_digits and end - start > 2 for start, end, is_digits in columns_of(lines))
    is_aligned = len(set(lines)) > 1 and len(set(map(len, lines))) == 1
    is_padded = any(re.search(r"\S  +\S", line) for line in lines)
    return has_numbers and (is_aligned or (is_padded and is_taken_for_text(shape)))


def _record_form(lines: Sequence[str]) -> LineForm:
    properties: Table = {}
    columns = []
    for start, end, is_digits in columns_of(lines):
        name, width = f"from_{start + 1}", end - start
        if is_digits and width <= _WIDEST_NUMBER:
            properties[name] = {"pic": f"9({width})"}
            columns.append(f'{name} | pic("9({width})")')
        else:
            written = "".join(line[start:end].ljust(width) for line in lines)
            usual = {"pattern": f"{character_class(written)}{{{width}}}"}
            properties[name] = usual | {UNLIKE: {"pattern": f".{{{width}}}"}}
            columns.append(name)
    return LineForm({"type": "object", "properties": properties}, columns=columns)
