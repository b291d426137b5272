"""Decides whether a probe may read an operand, and under which conditions.

A probe reads operands that the program itself may skip, as when an earlier part of a condition checks a subscript.
"""

from decimal import Decimal

from modernize.languages.cobol.syntax.expressions import (
    BinaryOperation,
    Expression,
    FunctionCall,
    Identifier,
    Literal,
    NotUnderstood,
)
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.scope import Scope

_HARMLESS_FUNCTIONS = {"UPPER-CASE", "LOWER-CASE", "REVERSE", "LENGTH", "BYTE-LENGTH", "ORD"}
_FUNCTIONS_THAT_RAISE = {
    *("TRIM", "NUMVAL", "NUMVAL-C", "TEST-NUMVAL", "TEST-NUMVAL-C", "STORED-CHAR-LENGTH", "TEST-DATE-YYYYMMDD"),
    *("INTEGER-OF-DATE", "INTEGER-OF-DAY", "DATE-OF-INTEGER", "DAY-OF-INTEGER", "TEST-DAY-YYYYDDD"),
}
_DECIMAL = (Storage.ZONED, Storage.PACKED)


class Guards:
    """Gives the conditions under which a probe may read an operand of one program."""

    def __init__(self, scope: Scope, *, keeps_exceptions: bool) -> None:
        """`keeps_exceptions` is for programs that ask which exception was the last."""
        self._scope = scope
        self._functions = _HARMLESS_FUNCTIONS | (set() if keeps_exceptions else _FUNCTIONS_THAT_RAISE)

    def of(self, operand: Expression) -> list[str]:
        """COBOL conditions, each of which is safe once those before it hold. Raises NotUnderstood if none will do."""
        match operand:
            case Literal():
                return []
            case BinaryOperation(operator="+" | "-" | "*"):
                return [*self._of_number(operand.left), *self._of_number(operand.right)]
            case FunctionCall(name="TRIM", arguments=[text, Identifier(names=("LEADING" | "TRAILING",))], part=[]):
                return self.of(FunctionCall(operand.text, "TRIM", [text]))
            case FunctionCall(part=[]) if operand.name in self._functions:
                return [guard for argument in operand.arguments for guard in self.of(argument)]
            case Identifier(item=Item() as item) if item.storage is not Storage.POINTER and item.name != "FILLER":
                return self._of_item(operand, item)
            case Identifier(item=None, subscripts=[], part=[]) if operand.names[0] in self._scope.integers:
                return []
        raise NotUnderstood

    def _of_number(self, operand: Expression) -> list[str]:
        guards = self.of(operand)
        if isinstance(operand, Identifier) and operand.item and (operand.item.storage in _DECIMAL or operand.part):
            guards.append(f"{operand.text} IS NUMERIC")
        return guards

    def _within(self, operand: Expression, low: int, high: int) -> list[str]:
        if isinstance(operand, Literal):
            if not isinstance(operand.value, Decimal) or not low <= operand.value <= high:
                raise NotUnderstood
            return []
        return [*self._of_number(operand), f"{operand.text} >= {low} AND {operand.text} <= {high}"]

    def counter_of(self, table: Item) -> Identifier | None:
        """The item of its OCCURS DEPENDING ON."""
        if not table.occurs or not table.occurs.depending_on:
            return None
        if not table.occurs.counter:
            raise NotUnderstood
        path = table.occurs.counter.path
        return Identifier(" OF ".join(path), path, table.occurs.counter)

    def _of_item(self, reference: Identifier, item: Item) -> list[str]:
        tables = [(each, each.occurs) for each in item.tables if each.occurs]
        if item.record.fault or len(tables) != len(reference.subscripts):
            raise NotUnderstood
        guards = []
        if item.may_lack_storage:
            if item.record.name == "FILLER":
                raise NotUnderstood
            guards.append(f"ADDRESS OF {item.record.name} NOT = NULL")
        for table in [*item.walk(), *item.ancestors()]:
            if table.occurs and (counter := self.counter_of(table)):
                guards += self._within(counter, table.occurs.minimum, table.occurs.maximum)
        for (table, occurs), subscript in zip(tables, reference.subscripts, strict=True):
            guards += self._within(subscript, 1, occurs.maximum)
            if counter := self.counter_of(table):
                guards.append(f"{subscript.text} <= {counter.text}")
        if reference.part and any(self.counter_of(inner) for inner in item.walk() if inner is not item):
            raise NotUnderstood
        for bound in reference.part:
            guards += self._within(bound, 1, item.length)
        if len(reference.part) == 2 and not all(isinstance(bound, Literal) for bound in reference.part):
            guards.append(f"{reference.part[0].text} + {reference.part[1].text} <= {item.length + 1}")
        return guards
