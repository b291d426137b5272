"""Compares two SQLite files by what they hold. Their bytes also depend on the library's version."""

from modernize.formats.values import Value, encoded
from modernize.sandboxes.databases.sqlite_reading import read_file

_MAGIC = "SQLite format 3\0"


def as_databases(legacy: Value, modern: Value) -> tuple[Value, Value]:
    """The schema and rows of each file. The files as they are, unless both are databases that can be read."""
    if legacy == modern or not (_is_sqlite(legacy) and _is_sqlite(modern)):
        return legacy, modern
    old, new = read_file(encoded(legacy)), read_file(encoded(modern))
    return (old, new) if old and new else (legacy, modern)


def _is_sqlite(content: Value) -> bool:
    return isinstance(content, str | bytes) and content[: len(_MAGIC)] in (_MAGIC, _MAGIC.encode())
