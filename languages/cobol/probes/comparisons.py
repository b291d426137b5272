"""The probes that record operands: of relations, of arithmetic, and of the entries of a searched table."""

import contextlib
import itertools
from dataclasses import replace

from modernize.formats.probes import Comparison, ComparisonKind
from modernize.languages.cobol.probes.guards import Guards
from modernize.languages.cobol.probes.sites import Site, Table, instruction
from modernize.languages.cobol.syntax.arithmetic import NumericStore
from modernize.languages.cobol.syntax.conditions import RelationTest, Test, relations_in
from modernize.languages.cobol.syntax.expressions import (
    ZERO,
    BinaryOperation,
    Expression,
    FunctionCall,
    Identifier,
    Literal,
    NotUnderstood,
    constant,
    number,
    parts_of,
)
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.tokens import Token


def file_of(token: Token) -> str:
    return token.file.removeprefix("./")


def readable(text: str) -> str:
    """Source is read as Latin-1, so that its bytes are kept, though most of it is UTF-8."""
    with contextlib.suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


class Comparisons(Site):
    """A site that records the operands of its comparisons."""

    def __init__(self, table: Table, guards: Guards, *, is_wanted: bool) -> None:
        super().__init__(table, guards)
        self._is_wanted = is_wanted

    def _record(
        self,
        at: Token,
        text: str,
        operands: list[Expression],
        letter: str = "C",
        kind: ComparisonKind = "test",
        *more: int,
    ) -> list[int]:
        comparisons = self._table.comparisons
        is_constant = all(isinstance(operand, Literal) for operand in operands)
        if not self._is_wanted or is_constant or not self.add(operands, instruction(letter, len(comparisons), *more)):
            return []
        comparisons.append(Comparison(file_of(at), at.line, readable(text), kind))
        return [len(comparisons) - 1]

    def test(self, at: Token, test: Test, searched: Item | None = None) -> list[int]:
        """Gives the ids of its comparisons."""
        found = []
        for relation in relations_in(test):
            found += (searched and self._entries(at, relation, searched)) or self._relation(at, relation)
        return found

    def _relation(self, at: Token, relation: RelationTest) -> list[int]:
        operands = relation.operands
        for operand in operands:
            self._inside(at, operand)
        if isinstance(relation.left, Literal) and isinstance(relation.left.value, str | bytes):
            operands.reverse()
        return self._record(at, relation.text, operands, "C" if relation.operator in ("=", "<>") else "O")

    def _entries(self, at: Token, relation: RelationTest, table: Item) -> list[int]:
        """Compares what a SEARCH looks for with every entry. probes.c finds the others from the first."""
        sides = relation.operands
        entries = [side for side in sides if _is_entry_of(side, table)]
        if len(entries) != 1 or not isinstance(entry := entries[0], Identifier) or not table.occurs:
            return []
        try:
            count = self._guards.counter_of(table) or number(table.occurs.maximum)
        except NotUnderstood:
            return []
        wanted = sides[sides[0] is entry]
        first = _with_last_subscript(entry, 1)
        return self._record(at, relation.text, [wanted, first, count], "R", "test", table.length, table.occurs.maximum)

    def lookup(self, at: Token, key: Expression) -> None:
        self._record(at, f"the key {key.text}", [constant(b"\xff"), key], "C", "key")

    def _inside(self, at: Token, expression: Expression) -> None:
        for part in parts_of(expression):
            if isinstance(part, FunctionCall) and part.name in ("MIN", "MAX"):
                for left, right in itertools.islice(itertools.combinations(part.arguments, 2), 10):
                    self._record(at, f"{left.text} against {right.text} in {part.name}", [left, right], "O")
            elif isinstance(part, BinaryOperation) and part.operator == "/":
                self._record(at, f"the divisor {part.right.text} against 0", [part.right, ZERO], "C", "limit")

    def stores(self, at: Token, stores: list[NumericStore]) -> None:
        for value in {store.value.text: store.value for store in stores}.values():
            self._inside(at, value)
        for store in stores:
            value, target = store.value, store.target.text
            if store.largest is not None:
                operands: list[Expression] = [FunctionCall(value.text, "ABS", [value]), number(store.largest)]
                self._record(at, f"{value.text} against the largest {target}", operands, "C", "limit")
            if store.loses_sign:
                self._record(at, f"{value.text} against 0, as {target} has no sign", [value, ZERO], "C", "limit")
            if store.places is not None:
                self._record(at, f"what {target} drops of {value.text}", [value], "H", "half", store.places)


def _is_entry_of(side: Expression, table: Item) -> bool:
    if not isinstance(side, Identifier) or not side.item or not side.subscripts:
        return False
    index = side.subscripts[-1]
    return side.item.tables[-1:] == [table] and isinstance(index, Identifier) and not index.item


def _with_last_subscript(entry: Identifier, position: int) -> Identifier:
    subscripts = [*entry.subscripts[:-1], number(position)]
    text = f"{entry.names[0]} ({', '.join(each.text for each in subscripts)})"
    if entry.part:
        text += f" ({entry.part[0].text}:{''.join(length.text for length in entry.part[1:])})"
    return replace(entry, text=text, subscripts=subscripts)
