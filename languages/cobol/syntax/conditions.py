"""Reads conditions, with their abbreviations and level-88 names written out."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from modernize.languages.cobol.syntax.expressions import (
    ZERO,
    Expression,
    ExpressionReader,
    Identifier,
    NotUnderstood,
    constant,
)
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Cursor, Token

RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_OPERATORS = {
    **{symbol: symbol for symbol in RELATIONS},
    "EQUAL": "=",
    "EQUALS": "=",
    "GREATER": ">",
    "LESS": "<",
}
_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_SIGNS = {"POSITIVE": ">", "NEGATIVE": "<", "ZERO": "=", "ZEROS": "=", "ZEROES": "="}
_CLASSES = ("NUMERIC", "ALPHABETIC", "ALPHABETIC-LOWER", "ALPHABETIC-UPPER", "OMITTED")
_ENDS = ("AND", "OR", ")", "")


@dataclass(frozen=True, slots=True)
class RelationTest:
    """A comparison of two operands."""

    left: Expression
    operator: str
    right: Expression

    @property
    def text(self) -> str:
        return f"{self.left.text} {self.operator} {self.right.text}"

    @property
    def operands(self) -> list[Expression]:
        return [self.left, self.right]


@dataclass(frozen=True, slots=True)
class ClassTest:
    """A test such as IS NUMERIC."""

    subject: Expression
    name: str

    @property
    def operands(self) -> list[Expression]:
        return [self.subject]


@dataclass(frozen=True, slots=True)
class CombinedTest:
    """Tests joined by a logical operator."""

    operator: str
    """AND, OR, or NOT with one part."""
    parts: "list[Test]"


Test: TypeAlias = RelationTest | ClassTest | CombinedTest | None
"""None is a test of which nothing is known, such as that of a switch."""

ALWAYS = CombinedTest("AND", [])


def simple_tests(test: Test) -> list[RelationTest | ClassTest]:
    if isinstance(test, CombinedTest):
        return [simple for part in test.parts for simple in simple_tests(part)]
    return [test] if test else []


def relations_in(test: Test) -> list[RelationTest]:
    return [simple for simple in simple_tests(test) if isinstance(simple, RelationTest)]


def truth_of(test: Test, truth_of_simple: Callable[[RelationTest | ClassTest], bool | None]) -> bool | None:
    """None, here and from the function, is for a test that may go either way."""
    if not isinstance(test, CombinedTest):
        return truth_of_simple(test) if test else None
    truths, deciding = {truth_of(part, truth_of_simple) for part in test.parts}, test.operator == "OR"
    if deciding in truths:
        truth = deciding
    elif None in truths:
        return None
    else:
        truth = not deciding
    return not truth if test.operator == "NOT" else truth


def read_condition(tokens: list[Token], scope: Scope, subject: Expression | None = None) -> Test:
    """With a subject, the tokens are what follows a WHEN."""
    reader = _ConditionReader(tokens, scope, subject)
    try:
        test = reader.combination()
    except NotUnderstood:
        return None
    return None if reader.cursor else test


def read_when(subjects: list[Token], when: list[Token], scope: Scope) -> Test:
    if when[0].upper == "OTHER":
        return ALWAYS
    pairs = zip(_split_at_also(subjects), _split_at_also(when), strict=False)
    return CombinedTest("AND", [_selection(subject, choice, scope) for subject, choice in pairs])


def _split_at_also(tokens: list[Token]) -> list[list[Token]]:
    cursor = Cursor(tokens)
    parts = [cursor.until(("ALSO",)).tokens]
    while cursor.accept("ALSO"):
        parts.append(cursor.until(("ALSO",)).tokens)
    return parts


def _selection(subject: list[Token], choice: list[Token], scope: Scope) -> Test:
    if not subject or not choice:
        return None
    if choice[0].upper == "ANY":
        return ALWAYS
    for truth, condition in ((subject, choice), (choice, subject)):
        if truth[0].upper in ("TRUE", "FALSE"):
            return _negated(read_condition(condition, scope), truth[0].upper == "FALSE")
    reader = ExpressionReader(subject, scope)
    try:
        value = reader.expression()
    except NotUnderstood:
        return None
    return None if reader.cursor else read_condition(choice, scope, value)


def _negated(test: Test, is_negated: bool) -> Test:
    return CombinedTest("NOT", [test]) if is_negated else test


def _between(subject: Expression, low: Expression, high: Expression) -> Test:
    if low == high:
        return RelationTest(subject, "=", low)
    return CombinedTest("AND", [RelationTest(subject, ">=", low), RelationTest(subject, "<=", high)])


class _ConditionReader(ExpressionReader):
    """Reads one condition. It remembers the last subject and operator, which an abbreviation leaves out."""

    def __init__(self, tokens: list[Token], scope: Scope, subject: Expression | None) -> None:
        super().__init__(tokens, scope)
        self._subject = subject
        self._operator = "="

    def combination(self, operator: str = "OR") -> Test:
        self._check_depth()
        parts: list[Test] = []
        while not parts or self.cursor.accept(operator):
            parts.append(self.combination("AND") if operator == "OR" else self._simple())
        return CombinedTest(operator, parts) if len(parts) > 1 else parts[0]

    def _simple(self) -> Test:
        cursor, start = self.cursor, self.cursor.index
        if self._subject and (test := self._predicate(self._subject, is_abbreviated=True)):
            return test
        if cursor.accept("NOT"):
            return CombinedTest("NOT", [self._simple()])
        try:
            operand = self.expression()
        except NotUnderstood:
            cursor.index = start
            return self._group()
        if test := self._predicate(operand, is_abbreviated=False):
            return test
        return self._bare(operand)

    def _group(self) -> Test:
        if not self.cursor.accept("("):
            raise NotUnderstood
        test = self.combination()
        if not self.cursor.accept(")"):
            raise NotUnderstood
        return test

    def _bare(self, operand: Expression) -> Test:
        """A condition name, or the object of an abbreviated relation."""
        if isinstance(operand, Identifier) and not operand.item:
            if found := self.scope.condition(operand.names):
                item, condition = found
                listed = ", ".join(subscript.text for subscript in operand.subscripts)
                text = f"{item.name}({listed})" if listed else item.name
                subject = Identifier(text, item.path, item, operand.subscripts)
                tests = [_between(subject, constant(low), constant(high)) for low, high in condition.ranges]
                return CombinedTest("OR", tests) if tests else None
            if operand.names[0] not in self.scope.integers:
                return None
        if not self._subject:
            raise NotUnderstood
        if self.cursor.accept("THRU", "THROUGH"):
            return _between(self._subject, operand, self.expression())
        return RelationTest(self._subject, self._operator, operand)

    def _predicate(self, subject: Expression, *, is_abbreviated: bool) -> Test:
        """Takes what follows a subject, or nothing."""
        cursor, start = self.cursor, self.cursor.index
        has_is = cursor.accept("IS")
        is_negated = bool(cursor.accept("NOT"))
        word = cursor.peek().upper
        if operator := self._relational_operator():
            self._subject, self._operator = subject, _OPPOSITES[operator] if is_negated else operator
            after = cursor.index
            try:
                return RelationTest(subject, self._operator, self.expression())
            except NotUnderstood:
                cursor.index = after
                return self._group()
        if word in _SIGNS and (has_is or not is_abbreviated or _SIGNS[word] != "="):
            cursor.take()
            self._subject = subject
            return RelationTest(subject, _OPPOSITES[_SIGNS[word]] if is_negated else _SIGNS[word], ZERO)
        if word in _CLASSES or (not is_abbreviated and word not in (*_ENDS, "THRU", "THROUGH")):
            self._subject = subject
            return _negated(ClassTest(subject, cursor.take().upper), is_negated)
        cursor.index = start
        return None

    def _relational_operator(self) -> str:
        cursor = self.cursor
        operator = _OPERATORS.get(cursor.accept(*_OPERATORS), "")
        if operator:
            cursor.accept("THAN")
            if operator in ("<", ">") and cursor.peek().upper == "OR" and _OPERATORS.get(cursor.peek(1).upper) == "=":
                cursor.index += 2
                operator += "="
            cursor.accept("TO")
        return operator
