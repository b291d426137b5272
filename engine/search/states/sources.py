"""How the inputs of a step stand to stored cells: by their values, and by their names."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from modernize.engine.search.states.cells import Cell, Row, cell_of, day_of
from modernize.engine.values.mutation import fitted
from modernize.engine.values.trees import OutsideDomainError, Part, general
from modernize.formats.domains import Choice, Scale
from modernize.formats.values import Value

_MOST_OPTIONS = 12
"""A longer list is of codes or names, which are all treated alike."""
HUNDREDTHS = 100
"""Money is as often stored in cents as not."""
_LARGEST_SMALL_KEY = 100
_WORD = re.compile(r"[a-z]+")


class Source(NamedTuple):
    """Where an argument can be found: a column of a table, or an input or an output of an earlier step."""

    table: str
    column: str
    factor: int = 1
    """What is stored is so many times the argument."""


def is_option(leaf: Part) -> bool:
    return isinstance(leaf.domain, Choice) and 1 < len(leaf.domain.values) <= _MOST_OPTIONS and len(leaf.path) == 1


def name_of(leaf: Part) -> str:
    return general(leaf.path)[-1]


def as_row(inputs: dict[str, Value]) -> Row:
    return tuple((name, cell_of(value)) for name, value in inputs.items() if not isinstance(value, dict | list))


def as_cells(leaf: Part) -> Iterator[tuple[Cell, int]]:
    """The ways in which an argument may be stored, each with its factor."""
    if not (cell := cell_of(leaf.value)):
        return
    yield cell, 1
    if isinstance(leaf.value, Decimal):
        yield cell_of(leaf.value * HUNDREDTHS), HUNDREDTHS
    elif isinstance(cell, str) and (day := day_of(cell)):
        yield from ((day, 1), (int(cell[:10].replace("-", "").partition("W")[0]), 1))


def input_from(leaf: Part, cell: int | float | str, factor: int) -> Value:
    domain = leaf.domain
    if isinstance(domain, Scale) and domain.kind == "date":
        if (day := day_of(cell)) is None or not domain.spans(day):
            raise OutsideDomainError
        return domain.value(day)
    if isinstance(domain, Choice):
        for value in domain.values:
            if cell_of(value) == cell:
                return value
    if isinstance(cell, str) or (factor == 1 and isinstance(cell, int)):
        return fitted(leaf.declared, cell)
    return fitted(leaf.declared, Decimal(repr(cell)) / factor)


def is_named_like(leaf: Part, source: Source) -> bool:
    return are_names_alike(name_of(leaf), source.table if source.column == "id" else source.column)


def is_referred_to(table: str, row: Row, cells: Iterable[tuple[str, Cell]]) -> bool:
    """Whether one of the cells holds the row's key, as an order's line holds the number that the order was given.

    A small number is equal to much by chance, so its column also has to be named like the table.
    """
    if not row or not (key := dict(row).get("id", row[0][1])):
        return False
    is_telling = isinstance(key, int) and key > _LARGEST_SMALL_KEY and not day_of(key)
    return any(cell == key and (is_telling or are_names_alike(column, table)) for column, cell in cells)


@lru_cache(4096)
def are_names_alike(name: str, column: str) -> bool:
    """`room` is like `room_id`, `account` like `acct_no`, and `order_id` like `id`."""
    starts = [{word[:3] for word in _WORD.findall(each.lower())} for each in (name, column)]
    return not starts[0].isdisjoint(starts[1])
