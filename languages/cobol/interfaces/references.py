"""Finds the fields by which a program looks up the records of another input."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from modernize.formats.manifest import ReferenceKeys
from modernize.languages.cobol.interfaces.facts import whole_item
from modernize.languages.cobol.interfaces.origins import Given, InputField, Origins, RecordSpan
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.syntax.conditions import RelationTest, relations_in
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import AcceptStatement, RecordStatement, SearchStatement, Statement

_SOUGHT = re.compile("MAST|MSTR|OLD|REF|RATE|TAB|LOOKUP")
_SEEKING = re.compile("TRAN|TRN|TXN|UPD|DETAIL|DAILY|CHANGE")
_DIRECTIONS = {"=": "<>", "<>": "<>", "<": "<", "<=": "<", ">": ">", ">=": ">"}
"""What a relation can tell apart. One that tells both ways finds the equal keys."""


class _Pair(NamedTuple):
    """A field, and the part of a key that it is matched with."""

    source: InputField
    target: InputField


def accepted_inputs(procedures: Sequence[Procedure], names: Sequence[str]) -> list[Given]:
    """The inputs that are named after an item which the program ACCEPTs, with or without its prefix."""
    statements = (each for procedure in procedures for each in procedure.statements())
    items = [item for each in statements if isinstance(each, AcceptStatement) for item in each.writes[:1]]
    return [
        Given(name, item)
        for item in dict.fromkeys(items)
        for name in names
        if name in (field_name(item.name), field_name(item.name).partition("_")[2])
    ]


def references_among(procedures: Sequence[Procedure], inputs: Sequence[Given]) -> list[ReferenceKeys]:
    origins = Origins(procedures, inputs)
    keys = [key for statement in origins.statements for key in _keys_read(statement, origins)]
    # What is compared between two records that a READ has paired is a check, and no key.
    joined = {frozenset((source.table, target.table)) for key in keys for source, target in key}
    by_tables: defaultdict[tuple[str, str], list[_Pair]] = defaultdict(list)
    for pair in _compared(origins):
        if frozenset(tables := (pair.source.table, pair.target.table)) not in joined:
            by_tables[tables].append(pair)
    keys += [key for pairs in by_tables.values() for key in _whole_keys(pairs)]
    return [
        ReferenceKeys.model_validate({"from": [each.name for each, _ in key], "to": [each.name for _, each in key]})
        for key in dict.fromkeys(keys)
    ]


def _keys_read(statement: Statement, origins: Origins) -> Iterator[tuple[_Pair, ...]]:
    if not (isinstance(statement, RecordStatement) and (file := statement.file) and statement.key):
        return
    is_in_sequence = file.access == "SEQUENTIAL" or bool(statement.options & {"NEXT", "PREVIOUS"})
    if statement.verb != "START" and (statement.verb not in ("READ", "DELETE") or is_in_sequence):
        return
    key = [origins.span(item) for item in statement.key.fields]
    targets = (field for field in origins.fields if field.given.file is file and field.is_in_the_first_layout)
    pairs = [
        _Pair(source, target)
        for target in targets
        if any(part.holds(origins.home_of(target)) for part in key)
        for place, source in origins.within(origins.home_of(target))
        if place == origins.home_of(target) and source.table != target.table
    ]
    yield from _whole_keys(pairs)


def _whole_keys(pairs: Sequence[_Pair]) -> Iterator[tuple[_Pair, ...]]:
    """A part may have several sources, as the two accounts of a transfer do. The nth of each go together."""
    by_target: defaultdict[InputField, list[_Pair]] = defaultdict(list)
    for pair in dict.fromkeys(pairs):
        by_target[pair.target].append(pair)
    leading = max(by_target.values(), key=len, default=[])
    for lead in leading:
        number = _of_its_layout(lead, leading).index(lead)
        choices = (_of_its_layout(lead, options) for options in by_target.values())
        key = [options[min(number, len(options) - 1)] for options in choices]
        # One field that is sought in two columns, such as a card's old and new number, need be only in the first.
        yield tuple({pair.source: pair for pair in reversed(key)}.values())[::-1]


def _of_its_layout(lead: _Pair, options: list[_Pair]) -> list[_Pair]:
    """All of them if none is in that record."""
    return [each for each in options if each.source.item.record is lead.source.item.record] or options


def _relations(statement: Statement) -> Iterator[RelationTest]:
    tests = statement.tests
    if isinstance(statement, SearchStatement):
        tests = [when.test for arm in statement.arms for when in arm.whens]
    return (relation for test in tests for relation in relations_in(test))


def _compared(origins: Origins) -> Iterator[_Pair]:
    """The fields that a match-merge or the search of a table tests for being equal."""
    directions: defaultdict[_Pair, set[str]] = defaultdict(set)
    for relation in (each for statement in origins.statements for each in _relations(statement)):
        left, right = whole_item(relation.left), whole_item(relation.right)
        if not left or not right:
            continue
        for one, other in _side_by_side(origins, left, right):
            direction = _DIRECTIONS[relation.operator]
            if _likeness_to_a_master(one, left) > _likeness_to_a_master(other, right):
                one, other, direction = other, one, direction.translate(str.maketrans("<>", "><"))
            directions[_Pair(one, other)].update(direction)
    return (pair for pair, seen in directions.items() if len(seen) == 2)


def _side_by_side(origins: Origins, left: Item, right: Item) -> Iterator[tuple[InputField, InputField]]:
    lefts, rights = _by_position(origins, left), _by_position(origins, right)
    for position, fields in lefts.items():
        for one in fields:
            yield from ((one, other) for other in rights.get(position, ()) if one.table != other.table)


def _by_position(origins: Origins, item: Item) -> Mapping[tuple[int, int] | None, list[InputField]]:
    """The fields in an operand that could be keys. One that fills the operand has no position."""
    whole: RecordSpan = origins.span(item)
    found = defaultdict(list)
    for place, field in origins.within(whole):
        if not (field.item.picture and field.item.picture.places > 0):
            found[None if place == whole else (place.start - whole.start, place.length)].append(field)
    return found


def _likeness_to_a_master(field: InputField, operand: Item) -> tuple[bool, bool, bool, int, int]:
    """Of two fields that are compared, the higher is the one that is sought."""
    file = field.given.file
    names = f"{file.name if file else ''} {field.given.layout.name}"
    has_a_key = field.given.is_unique or bool(file and file.key)
    by_name = bool(_SOUGHT.search(names)) - bool(_SEEKING.search(names))
    return bool(field.table), bool(operand.tables), has_a_key, by_name, -(file or field.item).line
