"""Reads SQL with sqlglot: the tables of a schema and their rows, and the queries that stand in source code."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import sqlglot
from sqlglot import exp

# It warns of each statement that it keeps as text, and dumps are full of those.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_DIALECTS = {"sqlite": "sqlite", "postgresql": "postgres", "mysql": "mysql"}
_LONGEST_QUERY = 10_000
"""A longer text in source code is cut. Its tables and most of its conditions come well before that."""
_OPENINGS = {"select": "from", "insert": "into", "replace": "into", "update": "set", "delete": "from"}
"""A query starts with the one word and holds the other. A message such as "Delete this?" would parse too."""
_ACCESS: dict[type, str] = {exp.Select: "read", exp.Insert: "write", exp.Update: "update", exp.Delete: "delete"}
_REPLACE = re.compile(r"(?i)(?<!OR\s)\bREPLACE(?=\s+INTO\s)")
"""sqlglot does not parse REPLACE, which reads as an INSERT does."""
_COPY = re.compile(r"(?ms)^COPY ([^\n(]+ \([^\n)]*\)) FROM stdin;\n(.*?)(?:^\\\.|\Z)|^\\[a-z][^\n]*")
"""What pg_dump writes for psql, which is not SQL: rows as lines of text, and commands that start with a backslash."""
_MAKES_A_TABLE = re.compile(r"(?i)\bCREATE\s+(?:(?:OR\s+REPLACE|UNLOGGED|VIRTUAL)\s+)?TABLE\b")
_ADDS_ROWS = re.compile(
    r"(?im)\b(?:INSERT(?:\s+\w+){0,2}|REPLACE)\s+INTO\b|^INSERT\s|^COPY [^\n]* FROM stdin;\n(?!\\\.)"
)
_HOLE = re.compile(r"\?|%[sd]|(?<![:\w]):\w+")
"""Where a driver or the code's own formatting puts a value."""
_TEXT_OR_HOLE = re.compile(rf"'[^']*'|{_HOLE.pattern}")


@dataclass
class Column:
    """A column that a schema declares, with the integers and texts that its scripts put there."""

    is_integer: bool = False
    is_date: bool = False
    is_key: bool = False
    values: list[int | str] = field(default_factory=list)


class SqlScript:
    """A schema, a seed or a dump. With no engine known it is read as MySQL's, whose grammar takes the most."""

    def __init__(self, text: str, engine: str | None) -> None:
        self.text = text
        self._dialect = _DIALECTS[engine or "mysql"]
        # By their words, since the server may well load a script that sqlglot cannot read, or only slowly.
        self.is_schema = bool(_MAKES_A_TABLE.search(text))
        self.has_rows = bool(_ADDS_ROWS.search(text))

    @cached_property
    def _statements(self) -> list[exp.Expr]:
        return _parsed(_COPY.sub(_as_insert, self.text), self._dialect)

    @property
    def tables(self) -> list[exp.Schema]:
        return [each.this for each in self._statements if isinstance(each, exp.Create) and each.kind == "TABLE"]

    @property
    def inserts(self) -> list[exp.Insert]:
        return [each for each in self._statements if isinstance(each, exp.Insert)]


def _as_insert(copy: re.Match[str]) -> str:
    def cell(text: str) -> str:
        if re.fullmatch(r"0|-?[1-9]\d{0,17}", text):
            return text
        return "NULL" if "\\" in text else "'" + text.replace("'", "''") + "'"

    rows = [", ".join(map(cell, line.split("\t"))) for line in (copy[2] or "").split("\n") if line]
    return f"INSERT INTO {copy[1]} VALUES ({'), ('.join(rows)});" if rows else ""


def columns_of(scripts: list[SqlScript]) -> dict[str, Column]:
    """By `table.column`, in lower case."""
    tables = {_name(table.this): _columns(table) for script in scripts for table in script.tables if table.expressions}
    for insert in (insert for script in scripts for insert in script.inserts):
        columns = tables.get(_name(insert.this.find(exp.Table)), {})
        for name, cell in _cells(insert, list(columns)):
            if name in columns and (cell.is_string or cell.is_int):
                columns[name].values.append(cell.to_py())
    return {f"{table}.{name}": column for table, columns in tables.items() for name, column in columns.items()}


def _columns(table: exp.Schema) -> dict[str, Column]:
    constraints = table.find_all(exp.PrimaryKey, exp.ForeignKey)
    keys = {_name(key) for each in constraints for part in each.expressions if (key := part.find(exp.Identifier))}
    columns = {}
    for each in table.expressions:
        if isinstance(each, exp.ColumnDef | exp.Identifier):
            kind = each.args.get("kind") or exp.DataType.build("unknown")
            columns[_name(each)] = Column(
                is_integer=kind.is_type(*exp.DataType.INTEGER_TYPES) or kind.this.name.endswith("SERIAL"),
                is_date=kind.is_type("date"),
                is_key=_name(each) in keys or bool(each.find(exp.PrimaryKeyColumnConstraint, exp.Reference)),
            )
    return columns


def _cells(insert: exp.Insert, declared: list[str]) -> Iterator[tuple[str, exp.Expr]]:
    names = [_name(each) for each in insert.this.expressions] or declared
    if isinstance(insert.expression, exp.Values):
        for row in insert.expression.expressions:
            yield from zip(names, row.expressions, strict=False)


@dataclass(frozen=True)
class Query:
    """A statement in source code. It may be only the start of one, to which the code adds the rest."""

    tables: list[tuple[str, str]]
    """Each with how it is used: read, write, update or delete."""
    holes: list[tuple[str, str | None]]
    """Each placeholder as it is written, and the column that its value is compared with or stored in."""


@lru_cache(maxsize=1024)
def query_in(text: str) -> Query | None:
    """None if the text does not read as a query of some table."""
    text = text[:_LONGEST_QUERY].lstrip("( \t\r\n")
    verb, *words = text.lower().split() or [""]
    if _OPENINGS.get(verb) not in words:
        return None
    holes: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        inside = _HOLE.findall(found[0])
        if not inside:
            return found[0]
        holes.extend(inside)
        return f" :p{len(holes) - len(inside)} "

    sql = _TEXT_OR_HOLE.sub(numbered, text + "'" * (text.count("'") % 2))
    statement = next(iter(_parsed(sql, "sqlite")), None)
    if statement is None or not statement.find(*_ACCESS):
        return None
    tables = [(table.name, _access(table)) for table in statement.find_all(exp.Table, bfs=False) if table.name]
    if not tables:
        return None
    columns = dict(_columns_of_holes(statement))
    return Query(tables, [(hole, columns.get(f"p{number}")) for number, hole in enumerate(holes)])


def _access(table: exp.Table) -> str:
    statement = table.find_ancestor(exp.Join, *_ACCESS)
    return _ACCESS.get(type(statement), "read")


def _columns_of_holes(statement: exp.Expr) -> Iterator[tuple[str, str]]:
    for hole in statement.find_all(exp.Placeholder):
        if isinstance(hole.parent, exp.Predicate) and (column := hole.parent.find(exp.Column)):
            yield hole.name, _name(column)
    if isinstance(statement, exp.Insert):
        for name, cell in _cells(statement, []):
            yield from ((hole.name, name) for hole in cell.find_all(exp.Placeholder))


def _name(node: exp.Expr | None) -> str:
    return node.name.lower() if node else ""


def _parsed(text: str, dialect: str) -> list[exp.Expr]:
    """As much of each statement as can be read. A guess can do without the rest."""
    try:
        parsed = sqlglot.parse(_REPLACE.sub("INSERT", text), dialect, error_level=sqlglot.ErrorLevel.IGNORE)
    except Exception:  # Told to go on past errors, it can fail in any way on what it then holds.
        return []
    return [each for each in parsed if each]
