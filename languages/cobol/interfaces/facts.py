"""What the procedures of a COBOL program, and of those it calls, do with each data item."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from modernize.languages.cobol.syntax.conditions import ClassTest, Test, relations_in, simple_tests
from modernize.languages.cobol.syntax.expressions import Expression, FunctionCall, Identifier, Literal, parts_of
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import (
    ArithmeticStatement,
    MoveStatement,
    PerformStatement,
    RecordStatement,
    Statement,
    UnstringStatement,
)
from modernize.languages.cobol.syntax.tokens import Constant

EARLIER = re.compile("PREV|PRIOR|LAST|OLD|SAVE")
"""In the name of an item that keeps a field of an earlier record."""
SPELLING_FUNCTIONS = ("NUMVAL", "NUMVAL-C")
KEEPING_FUNCTIONS = ("UPPER-CASE", "LOWER-CASE", "TRIM", *SPELLING_FUNCTIONS)


def copied_by(statement: Statement) -> Expression | None:
    """The source of a statement that only hands an item's value on to whole items."""
    match statement:
        case MoveStatement() if not any(isinstance(each, Identifier) and each.part for each in statement.targets):
            source = statement.source
        case ArithmeticStatement(verb="COMPUTE") if isinstance(statement.assignments[0].value, FunctionCall):
            source = statement.assignments[0].value
        case _:
            return None
    return source if whole_item(source) else None


def items_in(operands: Sequence[Expression]) -> list[Item]:
    return [part.item for each in operands for part in parts_of(each) if isinstance(part, Identifier) and part.item]


def whole_item(expression: Expression) -> Item | None:
    if isinstance(expression, FunctionCall) and expression.name in KEEPING_FUNCTIONS and expression.arguments:
        return whole_item(expression.arguments[0])
    return expression.item if isinstance(expression, Identifier) and not expression.part else None


def leaves(item: Item) -> list[Item]:
    return [each for each in item.walk() if not each.children]


def overlap(first: Item, second: Item) -> bool:
    ends = (each.offset + each.length * (each.occurs.maximum if each.occurs else 1) for each in (first, second))
    return first.record is second.record and max(first.offset, second.offset) < min(ends)


@dataclass(frozen=True)
class Unstrung:
    """How an UNSTRING takes a text apart."""

    delimiter: str
    pieces: list[Item]


class ItemFacts:
    """How each item is read, written, copied and tested."""

    def __init__(self, procedures: Sequence[Procedure]) -> None:
        """The entry comes first."""
        self.procedures = procedures
        self.statements = [statement for each in procedures for statement in each.in_order_of_running()]
        self.copies: defaultdict[Item, list[Item]] = defaultdict(list)
        self.stored: defaultdict[Item, list[Constant]] = defaultdict(list)
        self.tested: set[Item] = set()
        self.class_tested: set[Item] = set()
        self.spelled: dict[Item, Item | None] = {}
        """Text that goes through NUMVAL, with the item that gets the number."""
        self.dates: set[Item] = set()
        self.unstrung: dict[Item, Unstrung] = {}
        self.counted: defaultdict[Item, list[Item]] = defaultdict(list)
        """The tables whose used entries an item counts."""
        self.subscripted: defaultdict[Item | str, list[Item]] = defaultdict(list)
        self.read: set[Item] = set()
        self.written: set[Item] = set()
        self.read_first: set[Item] = set()
        self._compared: defaultdict[Item, list[Constant]] = defaultdict(list)
        for statement in self.statements:
            self._note_accesses(statement)
            self._note_copies(statement)
            self._note_operands(statement)
            for test in statement.tests:
                self._note_test(test)
        for statement in self.statements:
            self._note_counter(statement)
        by_name = {each.program.name: each.program for each in procedures}
        for call in (call for each in procedures for call in each.program.calls):
            if called := by_name.get(call.likely_target):
                for argument, parameter in zip(call.using, called.using, strict=False):
                    if argument.item:
                        self.copies[argument.item].append(parameter.item)

    def _note_accesses(self, statement: Statement) -> None:
        read = {leaf for item in statement.reads for leaf in leaves(item)}
        self.read |= read
        self.read_first |= read - self.written
        self.written.update(leaf for item in statement.writes for leaf in leaves(item))
        for value, item in statement.moves or ():
            self.stored[item] += [value.value] if isinstance(value, Literal) else []

    def _note_copies(self, statement: Statement) -> None:
        if (source := copied_by(statement)) and (item := whole_item(source)):
            self.copies[item] += statement.writes
            if isinstance(source, FunctionCall) and source.name in SPELLING_FUNCTIONS:
                self.spelled[item] = next(iter(statement.writes), None)
        elif isinstance(statement, RecordStatement) and statement.verb in ("READ", "RETURN") and statement.file:
            for record in statement.file.records:
                self.copies[record] += statement.writes
        elif isinstance(statement, UnstringStatement) and statement.reads:
            literals = (each for each in statement.delimiters if isinstance(each, Literal) and not each.repeats)
            delimiter = next((each.value for each in literals if isinstance(each.value, str)), " ")
            self.unstrung.setdefault(statement.reads[0], Unstrung(delimiter, items_in(statement.pieces)))

    def _note_operands(self, statement: Statement) -> None:
        for use in (*statement.uses, *(use for arm in statement.arms for use in statement.uses_of_whens(arm))):
            match use.operand:
                case FunctionCall(name=name, arguments=arguments) if name in SPELLING_FUNCTIONS:
                    for item in items_in(arguments)[:1]:
                        self.spelled.setdefault(item, None)
                case FunctionCall(name="INTEGER-OF-DATE", arguments=arguments):
                    self.dates.update(items_in(arguments)[:1])
                case Identifier(subscripts=[Identifier() as index]) if use.item:
                    self.subscripted[index.item or index.names[0]] += use.item.tables[:1]

    def _note_test(self, test: Test) -> None:
        for simple in simple_tests(test):
            self.tested.update(items_in(simple.operands))
            if isinstance(simple, ClassTest) and (subject := whole_item(simple.subject)):
                self.class_tested.add(subject)
        for relation in relations_in(test):
            for one, other in ((relation.left, relation.right), (relation.right, relation.left)):
                if (item := whole_item(one)) and isinstance(other, Literal):
                    self._compared[item].append(other.value)

    def _note_counter(self, statement: Statement) -> None:
        if isinstance(statement, PerformStatement):
            for test in statement.tests:
                for relation in relations_in(test):
                    if isinstance(index := relation.left, Identifier):
                        tables = self.subscripted.get(index.item or index.names[0], [])
                        if relation.operator == ">" and (bound := whole_item(relation.right)):
                            self.counted[bound] += tables

    def holders(self, item: Item) -> list[Item]:
        """The item, and all that its value is handed on to."""
        found, seen = [item], {item}
        for each in found:
            fresh = [copy for copy in dict.fromkeys(self.copies.get(each, ())) if copy not in seen]
            seen.update(fresh)
            found += fresh
        return found

    def literals(self, item: Item) -> list[Constant]:
        """What its value is compared with."""
        return list(dict.fromkeys(value for each in self.holders(item) for value in self._compared.get(each, ())))
