"""The fields of a record that a program compares with constants, such as the one that tells a record's kind."""

import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

from modernize.languages.cobol.members import entry_span
from modernize.languages.cobol.records.family import Held, RecordFamily, is_number
from modernize.languages.cobol.records.reaching import Reaching
from modernize.languages.cobol.syntax.conditions import RELATIONS, ClassTest, RelationTest, Test, truth_of
from modernize.languages.cobol.syntax.expressions import Identifier, Literal
from modernize.languages.cobol.syntax.flow import FlowNode, Procedure
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.statements import Statement
from modernize.languages.cobol.syntax.tokens import Constant

CodeValue: TypeAlias = str | None
"""As the field shows it, without trailing spaces. None stands for all that the program does not name."""

_MOST_VALUES = 64
"""A field that is compared with more is looked up, and tells no layout. The work grows with their square."""
_MOST_CODES = 24
"""The first in the record. Each costs a walk through the programs."""
_CHARACTERS = string.ascii_uppercase + string.digits + string.ascii_lowercase + string.punctuation + " "


class _Comparison(NamedTuple):
    """A relation of a code with a constant."""

    operator: str
    constant: str
    is_numeric: bool

    def truth(self, value: CodeValue) -> bool | None:
        if value is None:
            return {"=": False, "<>": True}.get(self.operator)
        if self.is_numeric and value.isdigit() and self.constant.isdigit():
            return RELATIONS[self.operator](int(value), int(self.constant))
        width = max(len(value), len(self.constant))
        return RELATIONS[self.operator](value.ljust(width), self.constant.ljust(width))


def spelled(constant: Constant | None, length: int, item: Item | None) -> str | None:
    """The constant as a code of that length in the item, if it can be one."""
    if isinstance(constant, Decimal):
        if constant < 0 or constant != int(constant) or (item and item.picture and item.picture.places):
            return None
        if item and item.storage in (Storage.PACKED, Storage.BINARY):
            return str(int(constant))
        constant = str(int(constant)).zfill(length)
    if not isinstance(constant, str) or not (constant.isascii() and constant.isprintable()):
        return None
    return constant.rstrip(" ") if len(constant.rstrip(" ")) <= length else None


class Code:
    """One such field, with the values that the program tells apart, and where each of them gets to."""

    def __init__(
        self,
        held: Held,
        comparisons: Mapping[int, _Comparison],
        procedures: Sequence[Procedure],
        reads_anew: Callable[[Statement], bool],
    ) -> None:
        """`comparisons` go by the `id` of their relations."""
        self.span, self.table = held
        self._comparisons = comparisons
        self._procedures = procedures
        self._reads_anew = reads_anew
        self.alike = self._values_alike()
        """For each value that is followed, all those that the program treats the same."""
        self.values = list(self.alike)

    def _values_alike(self) -> dict[CodeValue, list[str]]:
        comparisons = list(dict.fromkeys(self._comparisons.values()))
        is_numeric = all(each.is_numeric for each in comparisons)
        has_ranges = any(each.operator not in ("=", "<>") for each in comparisons)
        if not has_ranges or self.span.length > 1 + is_numeric:
            return {**{each.constant: [each.constant] for each in comparisons}, None: []}
        every = [each.rstrip(" ") for each in _CHARACTERS]
        if is_numeric:
            every = [str(number).zfill(self.span.length) for number in range(10**self.span.length)]
        by_truths: dict[tuple[bool | None, ...], list[str]] = {}
        for value in every:
            by_truths.setdefault(tuple(each.truth(value) for each in comparisons), []).append(value)
        return {values[0]: values for values in by_truths.values()}

    @property
    def named(self) -> list[str]:
        return [text for texts in self.alike.values() for text in texts]

    def at(self, node: FlowNode) -> set[CodeValue]:
        return self._reached.get(node, set())

    @cached_property
    def _reached(self) -> dict[FlowNode, set[CodeValue]]:
        return Reaching(self.values, self._truth, self._reads_anew).in_programs(self._procedures)

    def _truth(self, test: Test, value: CodeValue) -> bool | None:
        return truth_of(test, partial(self._truth_of_simple, value))

    def _truth_of_simple(self, value: CodeValue, simple: RelationTest | ClassTest) -> bool | None:
        comparison = self._comparisons.get(id(simple))
        return comparison.truth(value) if comparison else None


def codes_in(
    relations: Iterable[RelationTest],
    family: RecordFamily,
    procedures: Sequence[Procedure],
    reads_anew: Callable[[Statement], bool],
) -> list[Code]:
    numbers = [entry_span(each) for each in family.fields() if is_number(each)]
    found: dict[Held, dict[int, _Comparison]] = {}
    for relation in relations:
        for held, comparison in _comparisons_in(relation, family):
            # A test for blanks in a number is a check of the data.
            if comparison.constant or not any(map(held.span.overlaps, numbers)):
                found.setdefault(held, {})[id(relation)] = comparison
    codes = [Code(held, comparisons, procedures, reads_anew) for held, comparisons in found.items()]
    return sorted((each for each in codes if len(each.values) <= _MOST_VALUES), key=lambda each: each.span)[
        :_MOST_CODES
    ]


def _comparisons_in(relation: RelationTest, family: RecordFamily) -> Iterator[tuple[Held, _Comparison]]:
    field, operator, constant = relation.left, relation.operator, relation.right
    if isinstance(field, Literal):
        field, constant = constant, field
        operator = operator if operator == "<>" else operator.translate(str.maketrans("<>", "><"))
    item = field.item if isinstance(field, Identifier) and not field.part else None
    if isinstance(constant, Literal):
        for held in family.held_by(field):
            if (text := spelled(constant.value, held.span.length, item)) is not None:
                yield held, _Comparison(operator, text, bool(item and is_number(item)))
