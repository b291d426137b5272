"""Chooses the descriptions under which a record is made, by the codes that the program tests."""

import os.path
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from modernize.formats.batches import Role
from modernize.languages.cobol.interfaces.facts import leaves
from modernize.languages.cobol.members import entry_span
from modernize.languages.cobol.records.areas import (
    Area,
    areas_in,
    can_hold,
    has_numbers,
    is_printable,
    keeps_all_valid,
    keeps_valid,
    lies_in,
    role_by_name,
)
from modernize.languages.cobol.records.codes import Code, CodeValue, spelled
from modernize.languages.cobol.records.family import is_number
from modernize.languages.cobol.records.usage import Access, Assumed, RecordUsage, may_reach
from modernize.languages.cobol.syntax.items import Item

_MOST_LAYOUTS = 48
"""Of one record. Past it, further areas take their descriptions in turn, and not in every combination."""
_TRAILER_CODES = ("T", "TR", "TRL", "TLR", "TRAILER")
_HEADER_CODES = ("H", "HD", "HDR", "HEADER")


@dataclass(frozen=True)
class Layout:
    """One way to fill a record, or an entry of a table."""

    root: Item
    chosen: tuple[Item, ...] = ()
    """The redefinitions that it has."""
    assumed: Assumed = field(default_factory=dict)
    role: Role | None = None
    settled: tuple[Area, ...] = ()

    @property
    def is_stray(self) -> bool:
        """It has a code that the program does not name."""
        return any(list(values) == [None] for values in self.assumed.values())


class Wishes(NamedTuple):
    """What the manifest says of a record."""

    narrowed: Collection[Item] = ()
    reaches_sides_as_bytes: bool = True


class _Pick(NamedTuple):
    """The descriptions of an area that go with one value of a code."""

    descriptions: tuple[Item, ...]
    role: Role | None = None


def layouts_of(start: Layout, usage: RecordUsage, wishes: Wishes, others: Sequence[Item] = ()) -> list[Layout]:
    """`others` are the level-01 items that may stand in the place of the root."""
    layouts = [start]
    if others:
        layouts = list(AreaChoice(Area((start.root, *others)), start, usage, wishes).layouts())
    while areas := {number: area for number, each in enumerate(layouts) if (area := _next_area(each))}:
        choices = [[each] for each in layouts]
        for number, area in areas.items():
            choices[number] = list(AreaChoice(area, layouts[number], usage, wishes).layouts())
        if len(layouts) > 1 and sum(map(len, choices)) > _MOST_LAYOUTS:
            choices = [[own[number % len(own)]] for number, own in enumerate(choices)]
        layouts = [each for own in choices for each in own]
    return layouts


def _next_area(layout: Layout) -> Area | None:
    return next((area for area in areas_in(layout.root, layout.chosen) if area not in layout.settled), None)


class AreaChoice:
    """The choice among the descriptions of one area, in a layout that is settled up to there."""

    def __init__(self, area: Area, layout: Layout, usage: RecordUsage, wishes: Wishes) -> None:
        self._area, self._layout, self._usage, self._wishes = area, layout, usage, wishes
        self._accesses: dict[Item, list[Access]] = {
            each: [access for access in usage.accesses if lies_in(access.item, each)] for each in area.descriptions
        }

    def layouts(self) -> Iterator[Layout]:
        if not (found := self.by_code):
            yield from (self._with(each, self._layout) for each in self._untied(self._usable, self._layout.assumed))
            return
        code, picks = found
        groups: dict[tuple[Item, Role | None, bool], list[CodeValue]] = {}
        for value, pick in picks.items():
            for description in pick.descriptions:
                groups.setdefault((description, pick.role, value is None), []).append(value)
        for (description, role, _), values in groups.items():
            assumed = {**self._layout.assumed, code: values}
            yield self._with(description, replace(self._layout, assumed=assumed, role=self._layout.role or role))

    def _with(self, description: Item, layout: Layout) -> Layout:
        layout = replace(layout, settled=(*layout.settled, self._area))
        if not description.parent:
            return replace(layout, root=description)
        return layout if description is self._area.first else replace(layout, chosen=(*layout.chosen, description))

    @cached_property
    def by_code(self) -> tuple[Code, dict[CodeValue, _Pick]] | None:
        """The code that tells the most descriptions apart, and of several such the first in the record."""
        first = self._area.first
        if not has_numbers(first) and not first.children and self._is_first_narrowed():
            return None  # The manifest itself says what these bytes hold.
        table = next(reversed(self._layout.root.tables), None)
        options = [(code, self._picks(code)) for code in self._usage.codes if code.table is table]
        best = max(options, key=lambda option: len(set(option[1].values())), default=None)
        return best if best and len(set(best[1].values())) > 1 else None

    def _is_first_narrowed(self, code: Code | None = None) -> bool:
        narrowed = [each for each in self._wishes.narrowed if not (code and entry_span(each) == code.span)]
        first, *others = (any(lies_in(item, each) for item in narrowed) for each in self._area.descriptions)
        return first and not any(others)

    @cached_property
    def _usable(self) -> list[Item]:
        """Less the text by which a program checks a number, which would fill that number with anything."""
        first = self._area.first

        def is_twin(other: Item) -> bool:
            if other.children or is_number(other) or not has_numbers(first):
                return False
            is_namesake = os.path.commonprefix([first.name, other.name]) in (first.name, other.name)
            return is_namesake or other in self._usage.facts.class_tested or not other.parent

        return [each for each in self._area.descriptions if each is first or not is_twin(each)]

    def _picks(self, code: Code) -> dict[CodeValue, _Pick]:
        values = self._layout.assumed.get(code, code.values)
        roles = {value: self._role_of_value(code, value) for value in values}
        declared = {each: self._declared_values(each, code, roles) for each in self._area.descriptions}
        tied = {each: declared[each] or self._values_at_its_uses(each, code, values) for each in declared}
        picks = {}
        for value in values:
            assumed = {**self._layout.assumed, code: [value]}
            holding = [each for each in self._area.descriptions if can_hold(each, self._area, code, value)]
            usable = [each for each in holding if each in self._usable] or holding
            claims = [
                ((value in declared[each], self._serves(each, assumed), -len(tied[each]), len(leaves(each))), each)
                for each in usable
                if value in tied[each]
            ]
            free = [each for each in usable if not tied[each]]
            if claims:
                best = max(claims, key=lambda claim: claim[0])[1]
                role = roles[value] or role_by_name(best.name)
                is_settled = bool(role) or value in declared[best]
                is_first_open = self._area.first in (*free, *(each for _, each in claims))
                descriptions = self._claimed(best, free, assumed, code, is_first_open and not is_settled)
            else:
                role, descriptions = roles[value], self._untied(free or usable[:1], assumed, code)
            if descriptions:
                is_placed = role and value is not None
                picks[value] = _Pick(
                    descriptions, role._replace(name=descriptions[0].name) if role and is_placed else None
                )
        return picks

    def _claimed(
        self, best: Item, free: Sequence[Item], assumed: Assumed, code: Code, is_first_open: bool
    ) -> tuple[Item, ...]:
        """`best` is used only with some values, of which this is one."""
        first = self._area.first
        if best is first or not is_first_open:
            return (best,)
        if self._is_first_narrowed(code) or (has_numbers(first) and self._serves(first, assumed)):
            return (first,)  # The other only reads the same data in parts.
        if not self._serves(best, assumed) and (serving := [each for each in free if self._serves(each, assumed)]):
            return self._untied(serving, assumed, code)
        # With no blanks to give, only text gets to where the program refuses a number.
        if has_numbers(best) and not self._wishes.reaches_sides_as_bytes and self._serves(first, assumed):
            return best, first
        return (best,)

    def _untied(self, descriptions: Sequence[Item], assumed: Assumed, code: Code | None = None) -> tuple[Item, ...]:
        """Of descriptions that no code tells apart, those that leave valid numbers in all the fields in use."""
        first = self._area.first
        if first in descriptions and self._is_first_narrowed(code):
            return (first,)
        serving = [each for each in descriptions if self._serves(each, assumed)]
        if first in serving:
            return first, *(each for each in serving[1:] if self._adds_to_the_first(each))
        in_use = [each for each in descriptions if self._numbers_in_use(each, assumed)]
        return tuple(serving or in_use or descriptions[:1])

    def _adds_to_the_first(self, other: Item) -> bool:
        first = self._area.first
        if not other.parent and other not in self._usage.family.sharing:
            return False
        if has_numbers(first) and keeps_all_valid(first, other):
            return False
        return is_printable(other) or self._wishes.reaches_sides_as_bytes or bool(self._accesses[other])

    def _numbers_in_use(self, description: Item, assumed: Assumed) -> list[Item]:
        reads = (each for each in self._accesses[description] if each.is_read and is_number(each.item))
        return [access.item for access in reads if may_reach(access.node, assumed)]

    def _serves(self, description: Item, assumed: Assumed) -> bool:
        """Text may stand for a number that the program checks."""
        is_text = description is self._area.first and not has_numbers(description)
        return all(
            keeps_valid(description, each, other) or (is_text and self._usage.is_tested_for_digits(each, assumed))
            for other in self._area.descriptions
            if other is not description
            for each in self._numbers_in_use(other, assumed)
        )

    def _values_at_its_uses(self, description: Item, code: Code, values: Sequence[CodeValue]) -> set[CodeValue]:
        """A use that every value gets to tells nothing: such a field is common to all kinds of record."""
        uses = (
            each for each in self._accesses[description] if entry_span(each.item) != code.span or each.item.children
        )
        reaching = (code.at(use.node).intersection(values) for use in uses if may_reach(use.node, self._layout.assumed))
        return {value for each in reaching if len(each) < len(values) for value in each}

    @staticmethod
    def _declared_values(description: Item, code: Code, roles: dict[CodeValue, Role | None]) -> set[CodeValue]:
        """By the VALUE of its own field for the code, or by its name."""
        own = (leaf for leaf in leaves(description) if entry_span(leaf) == code.span)
        if values := {spelled(leaf.value, leaf.length, leaf) for leaf in own} & roles.keys() - {None, ""}:
            return values
        role = role_by_name(description.name)
        return {value for value in roles if role and roles[value] == role}

    def _role_of_value(self, code: Code, value: CodeValue) -> Role | None:
        if value is None:
            return None
        fields = [each for each in self._usage.family.fields() if entry_span(each) == code.span]
        for each in fields:
            for condition in each.conditions:
                named = {spelled(end, each.length, each) for ends in condition.ranges for end in ends}
                if named == {value} and (role := role_by_name(condition.name)):
                    return role
        # A lone T is as likely a transfer, and a lone H an hourly rate.
        has_header = any(each in _HEADER_CODES for each in code.values)
        has_trailer = any(each in _TRAILER_CODES for each in code.values)
        if value in _HEADER_CODES and (has_trailer or "D" in code.values or len(value) > 2):
            return role_by_name("HEADER")
        return role_by_name("TRAILER") if value in _TRAILER_CODES and (has_header or len(value) > 2) else None
