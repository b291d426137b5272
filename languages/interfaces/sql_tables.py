"""What a bundle's SQL files say of its tables, so that inputs can name rows that exist."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from modernize.languages.interfaces.names import singular, snake
from modernize.languages.interfaces.shapes import Shape

LARGEST_SCRIPT = 2 * 1024**2
_MOST_VALUES = 8
_NAME = r"""[`"]?(\w+)[`"]?"""
_TEXT = r"'(?:[^'\\]|''|\\.)*+'"
_COMMENT = re.compile(rf"({_TEXT})|--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STATEMENT = re.compile(rf"(?:{_TEXT}|[^;])++", re.DOTALL)
_TOKEN = re.compile(rf"{_TEXT}|[(),]|[^(),']+")
_CREATE = re.compile(rf"\s*CREATE\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?(?:\w+\.)?{_NAME}\s*(\(.*)", re.I | re.S)
_INSERT = re.compile(
    rf"\s*(?:INSERT|REPLACE)\s+(?:\w+\s+){{0,2}}INTO\s+(?:\w+\.)?{_NAME}\s*(\([^)]*\))?\s*VALUES\s*(.*)", re.I | re.S
)
_CONSTRAINT = re.compile(r"(PRIMARY|FOREIGN|UNIQUE|CHECK|CONSTRAINT|KEY|INDEX)\b", re.I)
_QUERY = re.compile(r"\s*(SELECT\s.*\sFROM|UPDATE|DELETE\s+FROM|INSERT\s.*INTO|REPLACE\s+INTO)\s", re.I | re.S)
_TABLE = re.compile(rf"\b(?:FROM|JOIN|UPDATE|INTO)\s+{_NAME}", re.I)
_PLACEHOLDER = r"\?|%[sd]|(?<![:\w]):\w+"
_COMPARED = re.compile(r"""(\w+)[`"]?\s*(?:[<>=!]+|LIKE)\s*'?$""", re.I)
_USE = "column "


def sql_scripts(bundle: Path) -> dict[str, str]:
    files = [file for pattern in ("*.sql", "*/*.sql", "*/*/*.sql") for file in sorted(bundle.glob(pattern))]
    return {
        file.relative_to(bundle).as_posix(): file.read_text(encoding="utf-8-sig", errors="replace")
        for file in files
        if file.resolve().is_relative_to(bundle.resolve()) and file.is_file() and file.stat().st_size <= LARGEST_SCRIPT
    }


def _rows(text: str) -> Iterator[list[str]]:
    """The items of each list in parentheses."""
    depth, row = 0, [""]
    for token in _TOKEN.findall(text):
        depth -= token == ")"
        if token == ")" and depth == 0:
            yield [item.strip() for item in row]
            row = [""]
        elif token == "," and depth == 1:
            row.append("")
        elif depth > 0:
            row[-1] += token
        depth += token == "("


def is_query(text: object) -> bool:
    return isinstance(text, str) and bool(_QUERY.match(text[:2000]))


def note_query(query: str, values: Sequence[Shape], named: Mapping[str, Shape]) -> None:
    """Notes on each value the column that it is compared with or stored in."""
    tables, columns = _TABLE.findall(query), dict[int, str]()
    places = list(re.finditer(_PLACEHOLDER, query))
    if (insert := _INSERT.match(query)) and insert[2]:
        pairs = zip(next(_rows(insert[2])), next(_rows(insert[3]), []), strict=False)
        columns = dict(enumerate(name.strip('`"') for name, item in pairs for _ in re.findall(_PLACEHOLDER, item)))
    for number, place in enumerate(places):
        before = _COMPARED.search(query, max(place.start() - 80, 0), place.start())
        value = named.get(place[0]) or named.get(place[0][1:]) or (values[number] if number < len(values) else None)
        if value and (column := columns.get(number) or (before and before[1])):
            value.used_as(*(f"{_USE}{table}.{column}".lower() for table in tables))


class Tables:
    def __init__(self, scripts: Mapping[str, str]) -> None:
        self._declared: dict[str, str] = {}
        """By `table.column`."""
        self._values: defaultdict[str, list[int | str]] = defaultdict(list)
        texts = (_COMMENT.sub(lambda found: found[1] or " ", text) for text in scripts.values())
        statements = [statement for text in texts for statement in _STATEMENT.findall(text)]
        columns: defaultdict[str, list[str]] = defaultdict(list)
        for found in filter(None, map(_CREATE.match, statements)):
            table = found[1].lower()
            for item in next(_rows(found[2]), []):
                if (named := re.match(_NAME, item)) and not _CONSTRAINT.match(item):
                    columns[table].append(named[1].lower())
                    self._declared[f"{table}.{columns[table][-1]}"] = item[named.end() :].strip().lower()
        for found in filter(None, map(_INSERT.match, statements)):
            table = found[1].lower()
            names = [name.strip('`"').lower() for name in next(_rows(found[2]))] if found[2] else columns[table]
            for row in _rows(found[3]):
                for name, item in zip(names, row, strict=False):
                    if re.fullmatch(r"-?\d{1,15}", item):
                        self._values[f"{table}.{name}"].append(int(item))
                    elif re.fullmatch(_TEXT, item):
                        self._values[f"{table}.{name}"].append(item[1:-1].replace("''", "'"))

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
        values = list(dict.fromkeys(value for column in columns for value in self._values[column]))
        declared = " ".join(self._declared[column] for column in columns)
        numbers = [value for value in values if isinstance(value, int)]
        texts = [value for value in values if isinstance(value, str) and value.isprintable()]
        if days := _days(texts):
            shape.declared = "date"
            shape.limits = {"minimum": str(min(days)), "maximum": str(max(days) + timedelta(2))}
        elif re.match(r"date\b", declared):
            shape.declared = "date"
        elif re.match(r"\w*(int|serial)", declared):
            shape.used_as("integer")
            shape.declared = shape.declared or "integer"
            is_key = re.search("primary|references", declared) or any(re.search(r"[._]id$", each) for each in columns)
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
