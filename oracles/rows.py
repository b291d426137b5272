"""Pairs the rows of two tables by their primary key, and names a row or a record for the reader."""

from collections.abc import Callable, Iterator, Sequence

from modernize.formats.paths import Path
from modernize.formats.values import RawRecords, Records, Value, dump_json
from modernize.oracles.alignment import IndexPair


def paired_by_key(
    key: Sequence[str], legacy: Sequence[Value], modern: Sequence[Value], fingerprint: Callable[[Value], str]
) -> Iterator[IndexPair]:
    def key_of(row: Value) -> tuple[str, ...]:
        return tuple(fingerprint(row[column]) for column in key)

    waiting: dict[tuple[str, ...], list[int]] = {}
    for right, row in enumerate(modern):
        waiting.setdefault(key_of(row), []).append(right)
    for left, row in enumerate(legacy):
        rights = waiting.get(key_of(row))
        yield left, rights.pop(0) if rights else None
    yield from ((None, right) for rights in waiting.values() for right in rights)


def row_and_column(key: Sequence[str], row: Value, inner: Path) -> str:
    """`inner` is the path from the table on."""
    index, *columns = inner
    named = [f"{column} = {dump_json(row[column]):.60}" for column in key if isinstance(row, dict) and column in row]
    text = f"row {' and '.join(named) or index + 1}"
    return f"{text}, column {columns[0]}" if columns else text


def record_and_field(inner: Path, records: Records | RawRecords) -> str:
    index, *keys = inner
    names = [
        records.field_names.get(key, "FILLER" if key.startswith("filler_") else key)
        for key in keys
        if isinstance(key, str)
    ]
    subscripts = ", ".join(str(key + 1) for key in keys if isinstance(key, int))
    text = f"record {index + 1}"
    if names:
        text += f", {names[-1]}"
    return f"{text}({subscripts})" if subscripts else text
