"""What kind of state a sequence has led to, as a set of traits such as "an invoice is late".

A set of traits is an integer with one bit for each, since millions of sets are compared in a search.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, compress, count

from modernize.engine.search.states.cells import Cell, Row, day_of
from modernize.engine.search.states.snapshots import OF_THE_PORT, Change

TraitSet = int

_MOST_TRAITS = 4000
"""Bounds the time and the memory where the names of files or fields are themselves data."""
_LARGEST_COUNT = 5
"""Limits and quotas that a short sequence can reach are below it. Larger numbers are only "many"."""
_MOST_STATUSES = 12
"""A column with more texts holds names or notes."""
_ROWS_REMEMBERED = 8192
_AWKWARD = re.compile(r"""[<>&"'\\%|;,]|[^ -~]""")
_DIGITS = re.compile(r"\d+")

_Column = tuple[str, str]


def members(traits: TraitSet) -> list[int]:
    """The position of each bit."""
    return list(compress(count(), f"{traits:b}"[::-1].encode().replace(b"0", b"\0")))


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


class Traits:
    """Gives each trait its bit, and finds those of rows. It learns what a column holds from how steps change it."""

    def __init__(self) -> None:
        self._bits: dict[Hashable, TraitSet] = {}
        self.of_values: TraitSet = 0
        """The traits that say what a cell holds, or how many rows there are. Not dates, since any step may wait."""
        self.diverged: TraitSet = 0
        """The traits of what only the port holds, where no comparison sees it."""
        self._counters: set[_Column] = set()
        """Those in which a step has altered a cell. Numbers in the others are ids and amounts that stay as given."""
        self._free_text: set[_Column] = set()
        self._statuses: defaultdict[_Column, set[str]] = defaultdict(set)
        self._of_row = lru_cache(_ROWS_REMEMBERED)(self._read_row)
        self._of_table = lru_cache(_ROWS_REMEMBERED)(self._read_table)

    def __len__(self) -> int:
        return len(self._bits)

    def bit(self, *trait: Hashable) -> TraitSet:
        if (bit := self._bits.get(trait)) is None:
            if len(self._bits) == _MOST_TRAITS:
                return 0
            bit = self._bits[trait] = 1 << len(self._bits)
            if str(trait[0]).startswith(OF_THE_PORT):
                self.diverged |= bit
        return bit

    def learn(self, changes: Iterable[Change], free_texts: Collection[Cell]) -> None:
        """`free_texts` are what the step was given to store as it is."""
        before = len(self._counters) + len(self._free_text)
        for table, old, new in changes:
            for column, cell in set(new or ()).difference(old or ()):
                if old:
                    self._counters.add((table, column))
                if isinstance(cell, str) and cell and cell in free_texts:
                    self._free_text.add((table, column))
        if len(self._counters) + len(self._free_text) > before:
            self._of_row.cache_clear()

    def of_rows(self, rows: Iterable[tuple[str, Row]], today: int) -> TraitSet:
        """Of each row, and of how those of one table stand to each other. The oldest comes first."""
        traits, by_table = 0, defaultdict(list)
        for table, row in rows:
            by_table[table].append(row)
            own, days = self._of_row(table, row)
            traits |= own
            for day, bits in days:
                traits |= bits[sign(day - today)]
        for table, listed in by_table.items():
            if len(listed) > 1:
                traits |= self._of_table(table, tuple(listed[-_LARGEST_COUNT:]))
        return traits

    def _read_row(self, table: str, row: Row) -> tuple[TraitSet, list[tuple[int, list[TraitSet]]]]:
        """The traits that hold on any day, and for each date those of its being today, to come and past."""
        traits, days, amounts = self.bit(table), [], []
        for column, cell in row:
            if (table, column) in self._free_text:
                cell = cell and str(cell)
            elif (day := day_of(cell)) is not None:
                days.append((day, [self.bit(table, column, when) for when in ("today", "to come", "past")]))
                continue
            traits |= self.bit(table, column, self._kind((table, column), cell))
            if isinstance(cell, int | float) and abs(cell) > _LARGEST_COUNT:
                amounts.append((column, cell))
        self.of_values |= traits
        for (one, left), (other, right) in combinations(amounts, 2):
            if left == right:
                traits |= self.bit(table, one, "equals", other)
        return traits, days

    def _kind(self, column: _Column, cell: Cell) -> Hashable:
        if isinstance(cell, int) and column in self._counters and 0 <= cell < _LARGEST_COUNT:
            return cell
        if isinstance(cell, int | float):
            return (0, "positive", "negative")[sign(cell)]
        if not isinstance(cell, str) or not cell:
            return bool(cell)
        statuses, status = self._statuses[column], _DIGITS.sub("#", cell)
        if column not in self._free_text and (status in statuses or len(statuses) < _MOST_STATUSES):
            statuses.add(status)
            return "is", status
        return "awkward" if _AWKWARD.search(cell) else "text"

    def _read_table(self, table: str, rows: Sequence[Row]) -> TraitSet:
        """Ties, and later rows with smaller values, are what tell one order from another."""
        traits = self.bit(table, len(rows))
        self.of_values |= traits
        columns = defaultdict(list)
        for row in rows:
            for column, cell in row:
                columns[column].append(cell)
        for column, cells in columns.items():
            if len(cells) < 2 or not any(cells):
                continue
            counts = Counter(cells)
            traits |= self.bit(table, column, "distinct", min(len(counts), 3))
            if any(times > 1 and cell for cell, times in counts.items()):
                traits |= self.bit(table, column, "tie")
            earlier, later = cells[-2:]
            if isinstance(earlier, int | float) and isinstance(later, int | float) and 0 < later < earlier:
                traits |= self.bit(table, column, "falls")
        return traits


def features_of(changes: Sequence[Change]) -> Iterator[Hashable]:
    """What a step did to the rows. They show what a query decided, and guide where a side has no probes."""
    kinds = Counter((table, old is None, new is None) for table, old, new in changes)
    yield from ((*kind, min(times, 2)) for kind, times in kinds.items())
    for table, old, new in changes:
        if old and new:
            yield from ((table, column, bool(cell)) for column, cell in set(new).difference(old))
