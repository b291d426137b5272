"""What the programs do with the bytes of one record: which fields they use, and what they test them for."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from modernize.languages.cobol.interfaces.facts import ItemFacts, items_in
from modernize.languages.cobol.members import Span, entry_span
from modernize.languages.cobol.records.codes import Code, CodeValue, codes_in
from modernize.languages.cobol.records.family import RecordFamily
from modernize.languages.cobol.records.reaching import nodes_of
from modernize.languages.cobol.syntax.conditions import ClassTest, RelationTest, simple_tests
from modernize.languages.cobol.syntax.expressions import Literal
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.flow import FlowNode, Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.procedure_division import ParseError
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import CallStatement, RecordStatement, Statement

Assumed: TypeAlias = Mapping[Code, Sequence[CodeValue]]
"""The values to which some codes of a record are kept."""


class Access(NamedTuple):
    """A step that names an item of the record."""

    item: Item
    node: FlowNode
    is_read: bool


class BlankTest(NamedTuple):
    """A step that tests some bytes for being NUMERIC, or for SPACES."""

    span: Span
    node: FlowNode
    is_for_digits: bool


def may_reach(node: FlowNode, assumed: Assumed) -> bool:
    return not any(code.at(node).isdisjoint(values) for code, values in assumed.items())


class RecordUsage:
    """What is known of the use of a record. Without the programs' statements, that is only how it is described."""

    def __init__(self, record: Item, file: CobolFile | None, programs: Sequence[Program]) -> None:
        self.facts, self.nodes = _read(tuple(programs))
        self.family = RecordFamily(record, file, programs, self.facts)
        self.tests = [(simple, node) for node in self.nodes for simple in simple_tests(node.test)]
        self._readers = {
            each.program.name for each in self.facts.procedures if any(map(self._is_read_by, each.statements()))
        }

    def _is_read_by(self, statement: Statement) -> bool:
        if not isinstance(statement, RecordStatement) or statement.verb not in ("READ", "RETURN"):
            return False
        return any(map(self.family.own, [*(statement.file.records if statement.file else ()), *statement.writes]))

    def _reads_anew(self, statement: Statement) -> bool:
        is_call = isinstance(statement, CallStatement) and statement.likely_target in self._readers
        return is_call or self._is_read_by(statement)

    @cached_property
    def accesses(self) -> list[Access]:
        return [
            Access(own, node, is_read)
            for node in self.nodes
            for item, is_read in _items_at(node)
            if (own := self.family.own(item))
        ]

    @cached_property
    def codes(self) -> list[Code]:
        relations = (simple for simple, _ in self.tests if isinstance(simple, RelationTest))
        return codes_in(relations, self.family, self.facts.procedures, self._reads_anew)

    @cached_property
    def _blank_tests(self) -> list[BlankTest]:
        found = []
        for simple, node in self.tests:
            is_for_digits = isinstance(simple, ClassTest) and simple.name == "NUMERIC"
            if is_for_digits or _is_for_spaces(simple):
                helds = (held for operand in simple.operands for held in self.family.held_by(operand))
                found += [BlankTest(held.span, node, is_for_digits) for held in helds]
        return found

    def blank_tests(self, assumed: Assumed) -> list[BlankTest]:
        return [test for test in self._blank_tests if may_reach(test.node, assumed)]

    def is_tested_for_digits(self, field: Item, assumed: Assumed) -> bool:
        return any(test.is_for_digits and test.span.holds(entry_span(field)) for test in self.blank_tests(assumed))


def _is_for_spaces(simple: RelationTest | ClassTest) -> bool:
    if not isinstance(simple, RelationTest) or simple.operator not in ("=", "<>", ">", "<="):
        return False
    constants = (each.value for each in simple.operands if isinstance(each, Literal))
    return any(isinstance(value, str) and not value.strip(" ") for value in constants)


def _items_at(node: FlowNode) -> Iterator[tuple[Item, bool]]:
    """Each with whether it is read."""
    if node.kind in ("test", "loop"):
        yield from ((item, True) for simple in simple_tests(node.test) for item in items_in(simple.operands))
    elif node.kind == "do" and node.statement:
        yield from ((item, True) for item in node.statement.reads)
        yield from ((item, False) for item in node.statement.writes)


@lru_cache(maxsize=16)
def _read(programs: tuple[Program, ...]) -> tuple[ItemFacts, list[FlowNode]]:
    """A program that cannot be parsed is left out. Whatever cannot do without it says so itself."""
    procedures = []
    for program in programs:
        with contextlib.suppress(ParseError, RecursionError):
            procedures += [Procedure(program)] if program.procedure_tokens else []
    return ItemFacts(procedures), [node for procedure in procedures for node in nodes_of(procedure)]


@lru_cache(maxsize=64)
def usage_of(record: Item, file: CobolFile | None, programs: tuple[Program, ...]) -> RecordUsage:
    return RecordUsage(record, file, programs)
