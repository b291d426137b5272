"""A table whose samples have its header and no row."""

import re
from collections.abc import Sequence

from modernize.engine.samples.documents import documents_in
from modernize.engine.samples.lines import cells_of, column_of, separator_of
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.interfaces import Stream
from modernize.languages.interfaces.names import identifier
from modernize.languages.interfaces.schemas import schema_of
from modernize.languages.interfaces.templates import TemplateScope, literal_text

_TITLE = re.compile(r"[^\W\d_]")


def may_be_a_bare_header(texts: Sequence[str], stream: Stream | None, *, is_named_a_table: bool) -> bool:
    """`texts` have the longest last, and the others may be that one cut short."""
    if texts[-1].count("\n") > 1 or not all(texts[-1].startswith(text[:-1]) for text in texts) or documents_in(texts):
        return False
    line, row = texts[-1].rstrip("\n"), stream.repeated[0] if stream and stream.repeated else None
    separator = separator_of([line], row)
    if not all(_TITLE.search(cell) for cell in (cells_of(line, separator) if separator else [line]) if cell):
        return False
    if stream and _skips_a_line(stream):
        return bool(separator) or not stream.lines
    is_unread = not (stream and stream.is_read)
    return bool(separator and not re.search(r"\d", line) and ((row and row.pieces) or (is_unread and is_named_a_table)))


def _skips_a_line(stream: Stream) -> bool:
    """Whether the code takes the first line otherwise than the rows."""
    has_titles = any(row.pieces and row.pieces.fields for row in stream.repeated)
    return stream.has_header or has_titles or (len(stream.lines) == 1 and bool(stream.repeated) and not stream.count)


def table_under(header: str, stream: Stream | None, scope: TemplateScope, name: str) -> str | None:
    """The template, with rows as the code reads them. None where it does not show that."""
    if not (stream and stream.repeated and _skips_a_line(stream)):
        return None
    row = stream.repeated[0]
    if not row.pieces or len(row.separator) != 1:
        return None
    titles = cells_of(header, row.separator)
    columns = [column_of(row, index, titles, len(titles)) for index in range(len(titles))]
    if not any(part for _, part in columns) or not row.pieces.fields.keys() <= set(titles):
        return None
    properties: Table = {}
    for title, part in columns:
        schema = {"pattern": "[0-9A-Za-z]+"}
        if part:
            schema = schema_of(part.used_as("column", "text").settle(), is_text=True)
        properties[identifier(title, properties)] = schema
    rows = scope.add(name, {"type": "array", "items": {"type": "object", "properties": properties}})
    return f"{literal_text(header)}\n{{% for line in {rows} %}}{{{{ line | csv({row.separator!r}) }}}}\n{{% endfor %}}"
