"""Finds the fields that a program checks against what it has counted or summed over a file's records."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from modernize.languages.cobol.members import Span
from modernize.languages.cobol.records.family import is_number
from modernize.languages.cobol.records.usage import RecordUsage
from modernize.languages.cobol.syntax.conditions import RelationTest
from modernize.languages.cobol.syntax.expressions import BinaryOperation, Expression, Identifier, Literal
from modernize.languages.cobol.syntax.flow import FlowNode
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import ArithmeticStatement

_Terms = list[tuple[int, Expression]]
"""What an expression adds up, each with its sign."""


class Addition(NamedTuple):
    """A step that adds to a counter or a sum."""

    node: FlowNode
    amounts: list[Span] | None
    """Where the record may hold what is added. None where that is 1."""
    sign: int


class Check(NamedTuple):
    """A field that should equal the additions and the surplus together."""

    field: Span
    item: Item | None
    """The field itself, unless the program checks a copy of it."""
    node: FlowNode
    additions: list[Addition]
    surplus: Decimal


def _terms(expression: Expression, sign: int = 1) -> _Terms:
    if isinstance(expression, BinaryOperation) and expression.operator in ("+", "-"):
        right_sign = sign if expression.operator == "+" else -sign
        return [*_terms(expression.left, sign), *_terms(expression.right, right_sign)]
    return [(sign, expression)]


def _item(expression: Expression) -> Item | None:
    return expression.item if isinstance(expression, Identifier) and not expression.subscripts else None


def checks_in(usage: RecordUsage) -> list[Check]:
    additions: defaultdict[Item, list[Addition]] = defaultdict(list)
    differences: list[tuple[_Terms, FlowNode]] = []
    for node in usage.nodes:
        if node.kind == "do" and isinstance(node.statement, ArithmeticStatement):
            for assignment in node.statement.assignments:
                terms = _terms(assignment.value)
                differences += [(terms, node)] if any(sign < 0 for sign, _ in terms) else []
                if target := _item(assignment.target):
                    additions[target] += _additions(target, terms, node, usage)
    for simple, node in usage.tests:
        if isinstance(simple, RelationTest):
            differences.append(([*_terms(simple.left), *_terms(simple.right, -1)], node))
    sums = {copy: own for item, own in additions.items() if own for copy in usage.facts.holders(item)}
    sums |= {item: own for item, own in additions.items() if own}
    return [check for terms, node in differences for check in _checks(terms, node, sums, usage)]


def _additions(target: Item, terms: _Terms, node: FlowNode, usage: RecordUsage) -> Iterator[Addition]:
    if usage.family.own(target) or not any(sign > 0 and _item(each) is target for sign, each in terms):
        return
    for sign, each in terms:
        if isinstance(each, Literal) and each.value == 1:
            yield Addition(node, None, sign)
        elif _item(each) is not target and (spans := [held.span for held in usage.family.held_by(each)]):
            yield Addition(node, spans, sign)


def _checks(terms: _Terms, node: FlowNode, sums: dict[Item, list[Addition]], usage: RecordUsage) -> Iterator[Check]:
    """The terms should come to 0."""
    summed = [(sign, sums[item]) for sign, each in terms if (item := _item(each)) and item in sums]
    constants = [
        sign * each.value for sign, each in terms if isinstance(each, Literal) and isinstance(each.value, Decimal)
    ]
    rest = [(sign, each) for sign, each in terms if _item(each) not in sums and not isinstance(each, Literal)]
    if not summed or len(rest) != 1:
        return
    [(own_sign, field)] = rest
    if not (item := _item(field)) or not is_number(item):
        return
    additions = [each._replace(sign=-own_sign * sign * each.sign) for sign, own in summed for each in own]
    for held in usage.family.held_by(field):
        yield Check(held.span, usage.family.own(item), node, additions, -own_sign * sum(constants, Decimal(0)))
