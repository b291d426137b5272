"""Reads operands and arithmetic expressions."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeAlias

from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, Kind, Token, spelled

_RANKS = (("+", "-"), ("*", "/"), ("**", "^"))
_NESTING_WORDS = {"NOT", "LENGTH", "BYTE-LENGTH", "ADDRESS", *(sign for rank in _RANKS for sign in rank)}
_LEVELS_OF_A_PARENTHESIS = 6
MAX_DEPTH = 300
"""Levels of recursion that reading may take. With the deepest statements, more would pass Python's limit."""


@dataclass(frozen=True, slots=True)
class Literal:
    """A literal, a figurative constant or a named one."""

    text: str
    value: Constant
    repeats: bool = False
    """It is as long as what it is compared with."""


@dataclass(frozen=True, slots=True)
class Identifier:
    """A name of data, with its qualifiers and subscripts. An index, a register or a level-88 name has no item."""

    text: str
    names: tuple[str, ...]
    item: Item | None
    subscripts: "list[Expression]" = field(default_factory=list)
    part: "list[Expression]" = field(default_factory=list)
    """The start of a reference modification, and its length if it has one."""


@dataclass(frozen=True, slots=True)
class FunctionCall:
    """A function with its arguments. LENGTH OF and ADDRESS OF count as functions."""

    text: str
    name: str
    arguments: "list[Expression]"
    part: "list[Expression]" = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class BinaryOperation:
    """Arithmetic on two operands. A sign in front of one has zero as the other."""

    text: str
    operator: str
    left: "Expression"
    right: "Expression"


Expression: TypeAlias = Literal | Identifier | FunctionCall | BinaryOperation

ZERO = Literal("0", Decimal(0))


class NotUnderstood(ValueError):
    """Operands that cobc accepts and this reader does not. The statement keeps its branches."""


def number(value: int | Decimal) -> Literal:
    return Literal(str(value), Decimal(value))


def constant(value: Constant) -> Literal:
    """A value of a level-88 name."""
    if isinstance(value, Decimal):
        return number(value)
    figurative = {"\0": "LOW-VALUES", b"\xff": "HIGH-VALUES"}.get(value)
    shown = f'"{value}"' if isinstance(value, str) else f'X"{value.hex().upper()}"'
    return Literal(figurative or shown, value, repeats=bool(figurative))


def combined(operator: str, left: Expression, right: Expression) -> Expression:
    shown = f"({right.text})" if isinstance(right, BinaryOperation) else right.text
    return BinaryOperation(f"{left.text} {operator} {shown}", operator, left, right)


def parts_of(expression: Expression) -> list[Expression]:
    """It, and all that it is computed from, apart from subscripts."""
    match expression:
        case BinaryOperation(left=left, right=right):
            return [expression, *parts_of(left), *parts_of(right)]
        case FunctionCall(arguments=arguments):
            return [expression, *(part for argument in arguments for part in parts_of(argument))]
    return [expression]


def _depth_of(tokens: list[Token]) -> int:
    """At least how deep reading them recurses. A chain of operators is a tree that leans to one side."""
    deepest = parentheses = operators = 0
    for token in tokens:
        parentheses += (token.upper == "(") - (token.upper == ")")
        is_operator = token.upper in _NESTING_WORDS or (token.kind is Kind.NUMBER and token.text[0] in "+-")
        operators = 0 if token.upper in ("AND", "OR") and not parentheses else operators + is_operator
        deepest = max(deepest, _LEVELS_OF_A_PARENTHESIS * parentheses + operators)
    return deepest


class ExpressionReader:
    """Reads operands and expressions from a run of tokens. Raises NotUnderstood."""

    def __init__(self, tokens: list[Token], scope: Scope) -> None:
        self.cursor = Cursor(tokens)
        self.scope = scope
        self._is_too_deep = _LEVELS_OF_A_PARENTHESIS * len(tokens) > MAX_DEPTH and _depth_of(tokens) > MAX_DEPTH

    def _check_depth(self) -> None:
        if self._is_too_deep:
            raise NotUnderstood

    def _since(self, start: int) -> str:
        return spelled(self.cursor.tokens[start : self.cursor.index])

    def expression(self, rank: int = 0) -> Expression:
        self._check_depth()
        if rank == len(_RANKS):
            return self._signed()
        cursor, start = self.cursor, self.cursor.index
        left = self.expression(rank + 1)
        while cursor and not cursor.peek().follows_comma:
            token = cursor.peek()
            if not rank and token.kind is Kind.NUMBER and token.text[0] in "+-" and not token.gap:
                operator = "+"  # The sign in `I+1` was read as the number's.
            elif not (operator := cursor.accept(*_RANKS[rank])):
                break
            right = self.expression(rank + 1)
            left = BinaryOperation(self._since(start), operator.replace("**", "^"), left, right)
        return left

    def _signed(self) -> Expression:
        cursor, start = self.cursor, self.cursor.index
        if sign := cursor.accept("+", "-"):
            operand = self._signed()
            return BinaryOperation(self._since(start), sign, ZERO, operand)
        if cursor.accept("("):
            inner = self.expression()
            if not cursor.accept(")"):
                raise NotUnderstood
            return inner
        return self.operand()

    def operand(self) -> Expression:
        cursor, start = self.cursor, self.cursor.index
        first = cursor.peek()
        if (value := self.scope.take_literal(cursor)) is not None:
            is_figurative = first.kind is Kind.WORD and self.scope.constant(first.upper) is None
            return Literal(self._since(start), value, is_figurative and not isinstance(value, Decimal))
        if first.kind is not Kind.WORD or first.upper == "ALL":
            raise NotUnderstood
        if not self.scope.is_data(first.upper):
            if cursor.accept("LENGTH", "BYTE-LENGTH", "ADDRESS") and cursor.peek().upper != "(":
                self._check_depth()
                cursor.accept("OF")
                argument = self.operand()
                return FunctionCall(self._since(start), first.upper, [argument])
            cursor.index = start
            # REPOSITORY lets a program leave out the word FUNCTION.
            if cursor.accept("FUNCTION") or (cursor.peek(1).upper == "(" and "REPOSITORY" in self.scope.words):
                name = cursor.take().upper
                arguments, part = self._parentheses()
                return FunctionCall(self._since(start), name, arguments, part)
        names = cursor.qualified_name()
        subscripts, part = self._parentheses()
        return Identifier(self._since(start), names, self.scope.find(names), subscripts, part)

    def any_operand(self) -> Expression:
        """Never fails. What it does not understand is given as a reference to nothing."""
        cursor, start = self.cursor, self.cursor.index
        try:
            return self.operand()
        except NotUnderstood:
            cursor.index = start
        cursor.accept("FUNCTION")
        cursor.qualified_name()
        while cursor.peek().upper == "(":
            cursor.parenthesized()
        return Identifier(self._since(start), ("",), None)

    def _parentheses(self) -> tuple[list[Expression], list[Expression]]:
        """The subscripts or arguments, and the reference modification."""
        cursor = self.cursor
        listed: list[Expression] = []
        part: list[Expression] = []
        while not part and cursor.peek().upper == "(" and not cursor.peek().follows_comma:
            cursor.take()
            inside = []
            is_part = False
            while not cursor.accept(")"):
                if cursor.accept(":"):
                    is_part = True
                else:
                    inside.append(self.expression())
            if is_part:
                part = inside
            else:
                listed += inside
        return listed, part
