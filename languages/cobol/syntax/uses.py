"""What each statement reads and writes. One table gives that, also for a statement whose grammar is not understood."""

from collections.abc import Iterator
from typing import NamedTuple

from modernize.languages.cobol.syntax.expressions import (
    BinaryOperation,
    Expression,
    ExpressionReader,
    FunctionCall,
    Identifier,
    NotUnderstood,
)
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Token

ARITHMETIC = ("ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "COMPUTE")

_READ, _WRITTEN, _BOTH = (True, False), (False, True), (True, True)
_ROLES_OF_GROUPS = {
    "ADD SUBTRACT MULTIPLY DIVIDE": {"TO": _BOTH, "FROM": _BOTH, "BY": _BOTH, "INTO": _BOTH},
    "INITIALIZE INITIALISE": {"": _WRITTEN, "REPLACING": _READ},
    "STRING UNSTRING": {"INTO": _WRITTEN, "POINTER": _BOTH, "TALLYING": _BOTH},
    "READ RETURN": {"INTO": _WRITTEN, "KEY": _READ},
    "WRITE REWRITE RELEASE": {"": _BOTH, "FROM": _READ, "BEFORE": _READ, "AFTER": _READ},
    "ALLOCATE FREE JSON TRANSFORM XML": {"": _BOTH},
    "ACCEPT": {"": _WRITTEN, "FROM": _READ, "AT": _READ, "LINE": _READ, "COLUMN": _READ},
    "CALL": {"USING": _BOTH, "RETURNING": _WRITTEN, "GIVING": _WRITTEN},
    "COMPUTE": {"": _WRITTEN, "=": _READ, "EQUAL": _READ, "EQUALS": _READ},
    "INSPECT": {"TALLYING": _BOTH, "REPLACING": _READ, "CONVERTING": _READ},
    "MOVE": {"TO": _WRITTEN},
    "PERFORM": {"VARYING": _BOTH, "AFTER": _BOTH, "FROM": _READ, "UNTIL": _READ},
    "SEARCH": {"VARYING": _BOTH},
    "SET": {"": _WRITTEN, "TO": _READ, "UP": _READ, "DOWN": _READ},
}
"""For each verb, what happens to the operands that follow a keyword. "" is for the first, which are else only read."""
_ROLES = {verb: roles for verbs, roles in _ROLES_OF_GROUPS.items() for verb in verbs.split()}


class Use(NamedTuple):
    """A place at which a statement names data, or calls a function."""

    operand: Identifier | FunctionCall
    item: Item | None
    """For a level-88 name, the item that it tests. None for an index, a register or a function."""
    is_read: bool
    is_written: bool


def uses_in(verb: str, operands: list[Token], scope: Scope) -> list[Use]:
    """In the order of the source, with subscripts and arguments."""
    reader, roles = ExpressionReader(operands, scope), _roles(verb, {token.upper for token in operands})
    cursor, role, depth = reader.cursor, roles.get("", _READ), 0
    uses: list[Use] = []
    while cursor:
        word, start = cursor.peek().upper, cursor.index
        is_bare_function = cursor.peek(1).upper == "(" and not cursor.peek(1).gap and "REPOSITORY" in scope.words
        if scope.is_data(word) or word in scope.integers or word == "FUNCTION" or is_bare_function:
            try:
                operand = reader.operand()
            except NotUnderstood:
                cursor.index = start
                operand = Identifier(word, names := cursor.qualified_name(), scope.find(names))
            uses += _uses(operand, _READ if depth else role, scope)
        else:
            role = roles.get(cursor.take().upper, role)
            depth += (word == "(") - (word == ")")
    return uses


def _roles(verb: str, words: set[str]) -> dict[str, tuple[bool, bool]]:
    if verb in ARITHMETIC and "GIVING" in words:
        return {"GIVING": _WRITTEN}
    if verb == "INSPECT" and words & {"REPLACING", "CONVERTING"}:
        return {"": _BOTH, **_ROLES[verb]}
    return _ROLES.get(verb, {})


def _uses(operand: Expression, role: tuple[bool, bool], scope: Scope) -> Iterator[Use]:
    inner = []
    match operand:
        case Identifier():
            condition = scope.condition(operand.names)
            yield Use(operand, condition[0] if condition else operand.item, *role)
            inner = [*operand.subscripts, *operand.part]
        case FunctionCall():
            yield Use(operand, None, *_READ)
            inner = [*operand.arguments, *operand.part]
        case BinaryOperation():
            inner = [operand.left, operand.right]
    for each in inner:
        yield from _uses(each, _READ, scope)
