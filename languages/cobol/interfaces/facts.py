"""What the procedures of a COBOL program, and of those it calls, do with each data item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from modernize.languages.cobol.syntax.conditions import ClassTest, Combined, Relation, Test, relations_in
from modernize.languages.cobol.syntax.effects import Effects
from modernize.languages.cobol.syntax.expressions import Expression, Function, Literal, Reference, parts_of
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import ARITHMETIC, Loop, Paragraph, Statement, parse_procedure, walk
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, Kind, Token

SPELLING_FUNCTIONS = ("NUMVAL", "NUMVAL-C")
KEEPING_FUNCTIONS = ("UPPER-CASE", "LOWER-CASE", "TRIM", *SPELLING_FUNCTIONS)
_WRITES_AFTER = {"MOVE": "TO", **dict.fromkeys(("STRING", "UNSTRING", "READ", "RETURN"), "INTO")}
_WRITES_UP_TO = {
    "COMPUTE": ("=", "EQUAL"),
    "INITIALIZE": ("REPLACING",),
    "SET": ("TO", "UP", "DOWN"),
    "ACCEPT": ("FROM",),
}


class Procedure:
    def __init__(self, program: Program, text: str) -> None:
        self.program = program
        self.names = Names(program, text)
        self.effects = Effects(self.names)
        self.paragraphs = [each for each in parse_procedure(self.names) if not each.is_declarative]

    def range_of(self, tokens: list[Token]) -> list[Paragraph]:
        """The paragraphs that `A`, `A THRU B` or a section's name stands for."""
        cursor, ends = Cursor(tokens), []
        while cursor:
            name, *section = cursor.qualified_name()
            named = (
                n for n, each in enumerate(self.paragraphs) if each.name == name and section in ([], [each.section])
            )
            ends.append(next(named, 0))
            cursor.accept("THRU", "THROUGH")
        if not ends:
            return []
        last = ends[-1]
        if self.paragraphs[last].is_section:
            last = max(n for n, each in enumerate(self.paragraphs) if each.section == self.paragraphs[last].name)
        return self.paragraphs[ends[0] : max(last, ends[0]) + 1]

    def in_order_of_running(self) -> list[Statement]:
        found: list[Statement] = []
        seen: set[Paragraph] = set()

        def visit(paragraphs: list[Paragraph]) -> None:
            for paragraph in paragraphs:
                if paragraph not in seen:
                    seen.add(paragraph)
                    for statement in walk(paragraph.statements):
                        found.append(statement)
                        if statement.verb == "PERFORM":
                            visit(self.range_of(Loop.of(statement).procedures))

        visit(self.paragraphs)
        return found

    def items_in(self, tokens: list[Token]) -> list[Item]:
        """Those outside parentheses."""
        cursor, items = Cursor(tokens), []
        while cursor:
            if cursor.peek().upper == "(":
                cursor.parenthesized()
            elif cursor.peek().kind is not Kind.WORD:
                cursor.take()
            elif found := self.names.condition(names := cursor.qualified_name()):
                items.append(found[0])
            elif item := self.names.scope.find(names):
                items.append(item)
        return items

    def accesses(self, statement: Statement) -> tuple[list[Item], list[Item]]:
        """The items that it reads, and those that it writes."""
        verb, cursor = statement.verb, statement.operands()
        mentioned = self.effects.mentioned(statement)
        if verb in _WRITES_UP_TO:
            written = self.items_in(cursor.until(_WRITES_UP_TO[verb]).tokens)
        elif verb in _WRITES_AFTER or "GIVING" in statement.words:
            cursor.until((_WRITES_AFTER.get(verb, "GIVING"),))
            written = self.items_in(cursor.until(("KEY",)).tokens)
        elif verb in ARITHMETIC:
            cursor.until(("TO", "FROM", "BY", "INTO"))
            return mentioned, self.items_in(cursor.tokens[cursor.index :])
        else:
            varied = [after for token, after in pairwise(statement.head) if token.upper in ("VARYING", "AFTER")]
            tested = [item for test in self.effects.tests(statement) for item in _items_tested(test)]
            return [*mentioned, *tested], mentioned if verb in ("CALL", "INSPECT") else self.items_in(varied)
        return [item for item in mentioned if mentioned.count(item) > written.count(item)], written

    def copy_in(self, statement: Statement) -> tuple[Item, list[Item], str] | None:
        """The source, the targets and the function, if the statement only hands a value on."""
        read, written = self.accesses(statement)
        words = statement.words
        functions = [word for word in words if word in KEEPING_FUNCTIONS]
        is_plain = ":" not in words and words.count("FUNCTION") <= len(functions)
        if read and is_plain and (statement.verb == "MOVE" or (statement.verb == "COMPUTE" and functions)):
            is_exact = statement.verb == "MOVE" or not set(words) & {"+", "-", "*", "/"}
            return (read[0], written, functions[0] if functions else "") if is_exact else None
        return None


def _class_tests(test: Test) -> Iterator[ClassTest]:
    if isinstance(test, ClassTest):
        yield test
    for part in test.parts if isinstance(test, Combined) else ():
        yield from _class_tests(part)


def _items_tested(test: Test) -> list[Item]:
    operands = [each for relation in relations_in(test) for each in (relation.left, relation.right)]
    parts = (part for each in (*operands, *(found.subject for found in _class_tests(test))) for part in parts_of(each))
    return [part.item for part in parts if isinstance(part, Reference) and part.item]


def whole_item(expression: Expression) -> Item | None:
    if isinstance(expression, Function) and expression.name in KEEPING_FUNCTIONS and expression.arguments:
        return whole_item(expression.arguments[0])
    return expression.item if isinstance(expression, Reference) and not expression.part else None


def leaves(item: Item) -> list[Item]:
    return [each for each in item.walk() if not each.children]


def overlap(first: Item, second: Item) -> bool:
    ends = (each.offset + each.length * (each.occurs.maximum if each.occurs else 1) for each in (first, second))
    return first.record is second.record and max(first.offset, second.offset) < min(ends)


@dataclass(frozen=True)
class Unstrung:
    delimiter: str
    pieces: list[Item]


class Facts:
    def __init__(self, procedures: Sequence[Procedure]) -> None:
        """The entry comes first."""
        self.procedures = procedures
        self.statements = [(each, statement) for each in procedures for statement in each.in_order_of_running()]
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
        for procedure, statement in self.statements:
            self._note_accesses(procedure, statement)
            self._note_operands(procedure, statement)
            for test in procedure.effects.tests(statement):
                self._note_test(test)
        for procedure, statement in self.statements:
            self._note_counter(procedure, statement)
        by_name = {each.program.name: each.program for each in procedures}
        for call in (call for each in procedures for call in each.program.calls):
            if called := by_name.get(call.target or call.initial_target or ""):
                for argument, parameter in zip(call.using, called.using, strict=False):
                    self.copies[argument.item].append(parameter.item) if argument.item else None

    def _note_accesses(self, procedure: Procedure, statement: Statement) -> None:
        read, written = procedure.accesses(statement)
        for leaf in (leaf for item in read for leaf in leaves(item)):
            self.read.add(leaf)
            self.read_first |= {leaf} - self.written
        self.written.update(leaf for item in written for leaf in leaves(item))
        for value, item in procedure.effects.moves(statement) or ():
            self.stored[item] += [value.value] if isinstance(value, Literal) else []
        if copy := procedure.copy_in(statement):
            self.copies[copy[0]] += copy[1]
            if copy[2] in SPELLING_FUNCTIONS:
                self.spelled[copy[0]] = next(iter(copy[1]), None)
        elif statement.verb in ("READ", "RETURN"):
            files = (file for file in procedure.program.files if file.name == statement.words[1])
            for record in (record for file in files for record in file.records):
                self.copies[record] += written
        elif statement.verb == "UNSTRING" and read:
            texts = [token for token in statement.head if token.kind is Kind.TEXT]
            delimiter = texts[0].text[1:-1] if texts else " "
            self.unstrung.setdefault(read[0], Unstrung(delimiter, written))

    def _note_operands(self, procedure: Procedure, statement: Statement) -> None:
        for tokens in (statement.head, *(when for arm in statement.arms for when in arm.whens)):
            for index, token in enumerate(tokens[:-2]):
                if tokens[index + 1].upper != "(":
                    continue
                inside = Cursor(tokens[index + 1 :]).parenthesized()
                operands = procedure.items_in(inside)
                if token.upper in SPELLING_FUNCTIONS and operands:
                    self.spelled.setdefault(operands[0], None)
                elif token.upper == "INTEGER-OF-DATE":
                    self.dates.update(operands[:1])
                elif len(inside) == 1 and (owner := procedure.items_in([token])):
                    tables = [each for each in (owner[0], *owner[0].ancestors()) if each.occurs]
                    self.subscripted[operands[0] if operands else inside[0].upper] += tables[-1:]

    def _note_test(self, test: Test) -> None:
        self.tested.update(_items_tested(test))
        self.class_tested.update(filter(None, (whole_item(each.subject) for each in _class_tests(test))))
        for relation in relations_in(test):
            for one, other in ((relation.left, relation.right), (relation.right, relation.left)):
                if (item := whole_item(one)) and isinstance(other, Literal):
                    self._compared[item].append(other.value)

    def _note_counter(self, procedure: Procedure, statement: Statement) -> None:
        for test in procedure.effects.tests(statement) if statement.verb == "PERFORM" else ():
            for relation in relations_in(test):
                if isinstance(relation, Relation) and isinstance(index := relation.left, Reference):
                    tables = self.subscripted.get(index.item or index.names[0], [])
                    if relation.operator == ">" and (bound := whole_item(relation.right)):
                        self.counted[bound] += tables

    def holders(self, item: Item) -> list[Item]:
        """The item, and all that its value is handed on to."""
        found = [item]
        for each in found:
            found += [copy for copy in dict.fromkeys(self.copies.get(each, ())) if copy not in found]
        return found

    def literals(self, item: Item) -> list[Constant]:
        """What its value is compared with."""
        return list(dict.fromkeys(value for each in self.holders(item) for value in self._compared.get(each, ())))
