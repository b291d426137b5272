"""What each statement tests and changes, as far as it bears on the file statuses of a program."""

from functools import cache

from modernize.languages.cobol.probes.file_statuses import FILE_VERBS
from modernize.languages.cobol.probes.knowledge import Memory
from modernize.languages.cobol.syntax.conditions import ClassTest, Combined, Relation, Test, read_condition, read_when
from modernize.languages.cobol.syntax.expressions import (
    Expression,
    ExpressionReader,
    NotUnderstood,
    Reference,
    constant,
)
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.statements import Loop, Statement, walk
from modernize.languages.cobol.syntax.tokens import Cursor, Kind


class Effects:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.tests = cache(self._tests)
        self.moves = cache(self._moves)
        self.mentioned = cache(self._mentioned)
        self.loop = cache(Loop.of)

    def _tests(self, statement: Statement) -> list[Test]:
        """One for an IF, for each arm of an EVALUATE, and for each UNTIL."""
        names = self._names
        if statement.verb == "IF":
            return [read_condition(statement.head[1:], names)]
        if statement.verb == "PERFORM":
            return [read_condition(tokens, names) for tokens in self.loop(statement).tests]
        arms = statement.arms if statement.verb == "EVALUATE" else []
        return [Combined("OR", [read_when(statement, when, names) for when in arm.whens]) for arm in arms]

    def _moves(self, statement: Statement) -> list[tuple[Expression | None, Item]] | None:
        """What a MOVE or a SET TO TRUE stores in which items. None for any other statement."""
        words, reader = statement.words, ExpressionReader(statement.head[1:], self._names)
        cursor = reader.cursor
        moves: list[tuple[Expression | None, Item]] = []
        if words[0] == "SET" and words[-2:] == ["TO", "TRUE"] and words.count("TO") == 1 and "(" not in words:
            while cursor and not cursor.accept("TO"):
                if not (found := self._names.condition(cursor.qualified_name())) or not found[1].ranges:
                    return None
                moves.append((constant(found[1].ranges[0][0]), found[0]))
            return moves
        if words[0] != "MOVE" or "FUNCTION" in words:
            return None
        try:
            value = reader.operand()
            if not cursor.accept("TO"):
                return None
            while cursor:
                if isinstance(target := reader.operand(), Reference) and target.item:
                    moves.append((None if target.part else value, target.item))
        except NotUnderstood:
            return None
        return moves

    def _mentioned(self, statement: Statement) -> list[Item]:
        """The items that it names, and so may change."""
        cursor, items = Cursor(statement.head[1:]), []
        if statement.verb == "PERFORM":
            cursor.until(("VARYING",))
        while cursor:
            if cursor.peek().kind is not Kind.WORD:
                cursor.take()
                continue
            names = cursor.qualified_name()
            # The OF of `LENGTH OF` and `ADDRESS OF` qualifies nothing.
            for spelling in (names, names[1:] or names):
                condition = self._names.condition(spelling)
                if item := condition[0] if condition else self._names.scope.find(spelling):
                    items.append(item)
                    break
        return items

    def followed(self, statements: list[Statement], statuses: list[Item], memory: Memory, rounds: int) -> set[Item]:
        """The items that get a value from a status, or because of one, in so many steps."""
        followed = set(statuses)
        every = list(walk(statements))
        for _ in range(rounds):
            places = {memory.place(item) for item in followed}
            is_followed = cache(lambda item, places=places: any(map(memory.place(item).overlaps, places)))
            for statement in every:
                moves = self.moves(statement) or []
                tested = [item for test in self.tests(statement) for item in _items_in(test)]
                followed.update(
                    item
                    for value, item in moves
                    if isinstance(value, Reference) and value.item and is_followed(value.item)
                )
                if statement.verb in FILE_VERBS or (statement.verb != "PERFORM" and any(map(is_followed, tested))):
                    inside = (inner for arm in statement.arms for inner in arm.statements)
                    moved = (move for inner in inside for move in self.moves(inner) or [])
                    followed.update(item for value, item in moved if not isinstance(value, Reference))
        tested_places = {memory.place(item) for each in every for test in self.tests(each) for item in _items_in(test)}
        return {item for item in followed if any(map(memory.place(item).overlaps, tested_places))}


def _items_in(test: Test) -> list[Item]:
    match test:
        case Combined():
            return [item for part in test.parts for item in _items_in(part)]
        case Relation():
            operands = [test.left, test.right]
        case ClassTest():
            operands = [test.subject]
        case _:
            operands = []
    return [operand.item for operand in operands if isinstance(operand, Reference) and operand.item]
