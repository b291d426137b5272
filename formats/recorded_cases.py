"""Turns a row of real inputs and outputs into a case that carries its legacy trace."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from modernize.formats.cases import StepConditions
from modernize.formats.cells import CellReader, CsvCell
from modernize.formats.domains import NULL, Arrays, Domain, Objects
from modernize.formats.errors import Place, suggest
from modernize.formats.predicates import options_of
from modernize.formats.recordings import RecordedRow
from modernize.formats.trace import CHANNELS
from modernize.formats.values import Value

_KEY = re.compile(r"""\[\s*(\d{1,6})\s*\]|\["([^"]*)"\]|\['([^']*)'\]|([^.\[\]]+)""")
_MOST_KEYS = 50
"""In a column's name, such as `lines[0].price`. Each is a level of the case, which is built by recursion."""
_CASE_KEYS = ("absent", "after_days", *StepConditions.model_fields)
_OWN_KEYS = ("version", "operation", *_CASE_KEYS)
_PREFIXES = {
    **dict.fromkeys(("inputs", "input"), "inputs"),
    **dict.fromkeys(("legacy", "trace", "outputs", "output"), "legacy"),
}
_TEXT_CHANNELS = ("stdout", "stderr", "body")


class _Columns(dict[str | int, Value]):
    """What several columns make together, as opposed to an object that one of them holds."""


class _TextCell(CsvCell):
    """A cell of a column that is known to hold text."""


class _NullCell(CsvCell):
    """An empty cell or a `Null` in a column in which no cell is text, so that it stands for null."""


@lru_cache(4096)
def _plain(name: str) -> str:
    return re.sub(r"[-\s]+", "_", name.strip().lower())


def _matching(name: str, names: Iterable[str]) -> str:
    listed = list(names)
    return name if name in listed else next((each for each in listed if _plain(each) == _plain(name)), name)


def _keys(column: str) -> list[str | int]:
    return [int(index) if index else (one or other or bare.strip()) for index, one, other, bare in _KEY.findall(column)]


def _uncapitalized(key: str | int) -> str | int:
    return _plain(key) if isinstance(key, str) and (key.isupper() or key.istitle()) else key


class RowReader:
    """Turns the rows of a recording into cases, by matching its columns to inputs and channels."""

    def __init__(
        self,
        inputs: Mapping[str, Objects],
        cells: CellReader,
        *,
        operation: str | None = None,
        renamed: Mapping[str, str] = {},
        skipped: Collection[str] = (),
        texts: Collection[str] = (),
    ) -> None:
        """`inputs` are those of each operation, and `operation` is for rows that name none."""
        self.inputs = inputs
        self.operation = operation
        self._cells = cells
        self._renamed = {_plain(old): new for old, new in renamed.items()}
        self._skipped = set(map(_plain, skipped))
        self._texts = set(map(_plain, texts))
        fields = (name for domain in inputs.values() for name in domain.fields)
        self._known = {*map(_plain, fields), *CHANNELS[1:], *_PREFIXES, *_OWN_KEYS, *self._renamed, *self._skipped}

    def is_known(self, column: str) -> bool:
        return any(_plain(name) in self._known for name in (column, re.split(r"[.\[]", column, maxsplit=1)[0]))

    def typed(self, rows: Sequence[RecordedRow]) -> Iterator[RecordedRow]:
        """The rows, with what their columns say of each cell."""
        filled = [
            (name, cell) for row in rows for name, cell in row.values.items() if isinstance(cell, CsvCell) and cell
        ]
        textless = {name for name, _ in filled} - {name for name, cell in filled if cell.is_text}
        with_values = {name for name, cell in filled if cell.word != "null"}

        def kind(name: str, cell: CsvCell) -> type[CsvCell]:
            if _plain(name) in self._texts:
                return _TextCell
            is_null = not cell or (cell.word == "null" and name in with_values)
            return _NullCell if name in textless and is_null else CsvCell

        for row in rows:
            cells = {name: kind(name, cell)(cell) for name, cell in row.values.items() if isinstance(cell, CsvCell)}
            yield RecordedRow(row.place, row.values | cells)

    def case(self, row: RecordedRow) -> dict[str, Value]:
        """As it is stored, though not yet checked against its domain."""
        if "steps" in row.values and "workflow" in row.values:
            return row.values
        columns = [
            (self._renamed.get(_plain(name), name), value)
            for name, value in row.values.items()
            if _plain(name) not in self._skipped
        ]
        operation = self._operation(columns, row)
        tree = _Columns()
        for name, value in columns:
            _insert(tree, self._path(name, operation, row), value, row.place / name)
        if "legacy" not in tree:
            raise row.place.error("this row has no outputs. Add a column such as `stdout`, `result` or `result.total`.")
        case = {key: tree[key] for key in _CASE_KEYS if tree.get(key) not in (None, "")}
        if isinstance(case.get("absent"), CsvCell):
            case["absent"] = case["absent"].split()
        inputs = self._input(self.inputs[operation], tree.get("inputs", _Columns()), row.place)
        if not isinstance(tree["legacy"], dict):
            raise row.place.error("the outputs must be named by channel. Say which, like --column output=result.")
        channels = {name: self._channel(name, value, row.place / name) for name, value in tree["legacy"].items()}
        return {"operation": operation, "inputs": inputs, **case, "legacy": channels}

    def _operation(self, columns: list[tuple[str, Value]], row: RecordedRow) -> str:
        # An input may itself be called `operation`.
        is_an_input = "operation" in self.inputs[self.operation].fields if self.operation else False
        is_flat = not any(name == "inputs" for name, _ in columns)
        own = next((str(value).strip() for name, value in columns if _plain(name) == "operation"), "")
        if is_an_input and is_flat:
            own = ""
        name = _matching(own or self.operation or "", self.inputs)
        if not name:
            raise row.place.error(f"this row names no operation. Give --operation. {suggest('', self.inputs)}")
        if name not in self.inputs:
            raise row.place.error(f"the manifest has no operation `{name}`. {suggest(name, self.inputs)}")
        return name

    def _path(self, column: str, operation: str, row: RecordedRow) -> list[str | int]:
        keys = _keys(column)
        first = str(keys[0]) if 0 < len(keys) <= _MOST_KEYS else ""
        inputs = self.inputs[operation].fields
        is_a_case = isinstance(row.values.get("inputs"), dict) and "inputs" not in inputs
        if _matching(first, inputs) in inputs and not is_a_case:
            return ["inputs", *keys]
        if first and _plain(first) in _PREFIXES:
            return [_PREFIXES[_plain(first)], *keys[1:]]
        if _plain(first) == "result" and not first.islower():
            # A database or a spreadsheet changed the case of the whole header.
            return ["legacy", "result", *map(_uncapitalized, keys[1:])]
        if _plain(first) in CHANNELS[1:]:
            return ["legacy", _plain(first), *keys[1:]]
        if _plain(column) in _OWN_KEYS:
            return [_plain(column)]
        raise row.place.error(
            f"`{column}` is neither an input of {operation} nor a channel. {suggest(first, [*inputs, *CHANNELS[1:]])} "
            f"Say what it is, like --column '{column}=result.{_plain(column)}', or leave it out with --skip."
        )

    def _input(self, domain: Domain, node: Value, place: Place) -> Value:
        options = options_of(domain)
        if isinstance(node, CsvCell):
            return self._cells.input(node, options, place)
        if not isinstance(node, _Columns):
            return node
        if NULL in options and _is_blank(node):
            return None
        for option in options:
            if isinstance(option, Arrays):
                items = _listed(node, place)
                while len(items) > option.fewest and _is_blank(items[-1]):
                    items.pop()
                return [self._input(option.items, item, place / n) for n, item in enumerate(items)]
            if isinstance(option, Objects):
                named = {_matching(str(key), option.fields): item for key, item in node.items()}
                if len(named) < len(node):
                    raise place.error("two columns give the same input. Remove one.")
                return {
                    key: self._input(option.fields.get(key, NULL), item, place / key) for key, item in named.items()
                }
        raise place.error(f"this has no parts: it is {domain.describe()}. Give it one column.")

    def _channel(self, name: Value, node: Value, place: Place) -> Value:
        if not isinstance(node, CsvCell) or name not in ("error", "exit", "status", *_TEXT_CHANNELS):
            return self._output(node, place)
        if name in _TEXT_CHANNELS:
            return str(node)
        if name == "error":
            return node.strip() if node.word not in ("", "null") else None
        if not re.fullmatch(r"-?\d{1,9}(\.0*)?", node.word):
            raise place.error(f"`{node}` is not a whole number. Correct it.")
        return int(node.word.partition(".")[0])

    def _output(self, node: Value, place: Place) -> Value:
        if isinstance(node, _Columns) and all(isinstance(key, int) for key in node):
            items = _listed(node, place)
            while items and _is_blank(items[-1]):
                items.pop()
            return [self._output(item, place / n) for n, item in enumerate(items)]
        if isinstance(node, _Columns):
            return {str(key): self._output(item, place / key) for key, item in node.items()}
        if isinstance(node, _TextCell):
            return str(node)
        if isinstance(node, _NullCell):
            return None
        return self._cells.output(node, place) if isinstance(node, CsvCell) else node


def _insert(tree: _Columns, path: list[str | int], value: Value, place: Place) -> None:
    for key in path[:-1]:
        tree = tree.setdefault(key, _Columns())
        if not isinstance(tree, _Columns):
            break
    if not isinstance(tree, _Columns) or path[-1] in tree:
        raise place.error("another column gives this too, or a part of it. Remove one.")
    tree[path[-1]] = value


def _listed(node: _Columns, place: Place) -> list[Value]:
    if set(node) != set(range(len(node))):
        raise place.error("the columns of a list are numbered from 0 with no gaps, like lines[0].price. Rename them.")
    return [node[index] for index in range(len(node))]


def _is_blank(node: Value) -> bool:
    if isinstance(node, _Columns):
        return all(map(_is_blank, node.values()))
    return isinstance(node, CsvCell) and not node.strip()
