"""The domains of records with several layouts, and of files with a header and a trailer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal
from functools import cached_property
from typing import NamedTuple

from modernize.formats.domains import (
    NULL,
    Arrays,
    Choice,
    Domain,
    Either,
    FieldPath,
    Objects,
    Scale,
    value_at,
    with_leaf,
)
from modernize.formats.errors import Place
from modernize.formats.values import EXACT, Value

MISPLACED = "$misplaced"
"""The key, in a header or a trailer, that lets it stand anywhere. No side or stored case sees a key with a `$`."""
SELDOM_MISPLACED = Choice([False] * 15 + [True])


class Role(NamedTuple):
    """The part that a layout plays in its file."""

    position: int
    """Below 0 for a header and above 0 for a trailer. Those further from 0 stand further out."""
    name: str


class Summand(NamedTuple):
    """What the records of one layout add to a total."""

    layout: int
    amount: FieldPath | None
    """None counts them."""
    sign: int = 1
    conditions: Sequence[tuple[FieldPath, Domain]] = ()


@dataclass(frozen=True)
class ControlTotal:
    """A field of a header or a trailer that the program checks against its own count or sum."""

    field: FieldPath
    scale: Scale
    summands: Sequence[Summand]
    surplus: Decimal = Decimal(0)
    """What the program expects it to have beyond that."""

    @property
    def error_key(self) -> str:
        """Of the field that says by how many units it is wrong."""
        return "$error of " + ".".join(self.field)

    def errors(self) -> Domain:
        reach = (self.scale.high or 0) - (self.scale.low or 0)
        right = Choice([0])
        return Either([*[right] * 14, Choice([1, -1]), Scale("integer", -reach, reach)])

    def right_units(self, records: Sequence[tuple[int | None, Value]]) -> int:
        total = self.surplus
        for layout, record in records:
            for summand in self.summands:
                if summand.layout == layout and all(d.holds(value_at(record, path)) for path, d in summand.conditions):
                    amount = 1 if summand.amount is None else value_at(record, summand.amount)
                    total = EXACT.add(total, EXACT.multiply(Decimal(amount or 0), summand.sign))
        return self.within(int(total.scaleb(self.scale.places, EXACT).to_integral_value(ROUND_DOWN)))

    def within(self, units: int) -> int:
        """As a COBOL field takes it: without the digits that it has no room for."""
        low, high = self.scale.low or 0, self.scale.high or 0
        if units < 0 <= low:
            return low
        if not self.scale.spans(units):
            units = abs(units) % (abs(high) + 1) * (-1 if units < 0 else 1)
        return min(max(units, low), high)


class LayoutKind(NamedTuple):
    """What is known of one layout besides its fields."""

    weight: int
    """Its share of the records that are drawn."""
    role: Role | None = None
    totals: Sequence[ControlTotal] = ()


@dataclass(frozen=True, eq=False)
class OneLayout(Either):
    """Records that each have one of several layouts."""

    kinds: Sequence[LayoutKind]
    """One for each option."""
    plain: Domain
    """The record under its first description, with no code kept to any value."""

    def number_of(self, record: Value) -> int | None:
        return next((number for number, option in enumerate(self.options) if option.holds(record)), None)

    def describe(self) -> str:
        return f"{self.plain.describe()}, or another layout of that record"


@dataclass(frozen=True, eq=False)
class Redefinition(Either):
    """Null, and a field that an object has only where its record has that layout."""


def as_one_object(layouts: OneLayout) -> Domain:
    """What code gets that takes the record as an object: the first description, and beside it any other."""
    whole = layouts.plain
    for option in layouts.options:
        whole = _with_fields_of(whole, option)
    return whole


def _with_fields_of(whole: Domain, layout: Domain) -> Domain:
    if not isinstance(whole, Objects) or not isinstance(layout, Objects):
        return whole
    fields = dict(whole.fields)
    for key, inner in layout.fields.items():
        if key in fields:
            fields[key] = _with_fields_of(fields[key], inner)
        elif key not in layout.implied:
            fields[key] = Redefinition([NULL, inner])
    return replace(whole, fields=fields)


def layouts_in(domain: Domain) -> OneLayout | None:
    """Also where the record may be null or blank."""
    if isinstance(domain, OneLayout) or not isinstance(domain, Either):
        return domain if isinstance(domain, OneLayout) else None
    return next(filter(None, map(layouts_in, domain.options)), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch(Arrays):
    """The records of a file that have several layouts.

    Its headers come first and its trailers last, each once, unless they are marked as misplaced. Its control totals
    are right, but for the error that each is marked with. So both hold through any change to the other records.
    """

    readable: Callable[[Value], Value]
    """Gives a record in which the fields of its first description can be read, for `unique_by` and `sort_by`."""

    @cached_property
    def layouts(self) -> OneLayout:
        found = layouts_in(self.items)
        assert found
        return found

    def _role(self, layout: int | None) -> Role | None:
        return None if layout is None else self.layouts.kinds[layout].role

    def tidy(self, items: list[Value]) -> list[Value]:
        placed: dict[Role, tuple[int | None, Value]] = {}
        body = []
        for layout, record in zip(map(self.layouts.number_of, items), items, strict=True):
            if (role := self._role(layout)) and not record[MISPLACED]:
                placed.setdefault(role, (layout, record))
            else:
                body.append((layout, record))
        headers = [placed[role] for role in sorted(placed) if role.position < 0]
        trailers = [placed[role] for role in sorted(placed) if role.position > 0]
        records = [*headers, *self._in_order(body), *trailers]
        return [self._with_totals(records, index) for index in range(len(records))]

    def _in_order(self, records: list[tuple[int | None, Value]]) -> list[tuple[int | None, Value]]:
        """A misplaced header or trailer has no key, and keeps its place."""
        if not self.unique_by and not self.sort_by:
            return records
        keyed = {index: self.readable(each[1]) for index, each in enumerate(records) if not self._role(each[0])}
        indexes = {id(each): index for index, each in keyed.items()}
        order = [indexes[id(each)] for each in super().tidy(list(keyed.values()))][::-1]
        tidied = []
        for index, record in enumerate(records):
            if index not in keyed:
                tidied.append(record)
            elif order:
                tidied.append(records[order.pop()])
        return tidied

    def _counted_by(
        self, records: Sequence[tuple[int | None, Value]], index: int
    ) -> Sequence[tuple[int | None, Value]]:
        """A trailer sums up what came since the last one like it, and a header what comes before the next."""
        role = self._role(records[index][0])
        assert role
        alike = [number for number, (layout, _) in enumerate(records) if self._role(layout) == role]
        if role.position > 0:
            return records[max((number + 1 for number in alike if number < index), default=0) : index + 1]
        return records[index : min((number for number in alike if number > index), default=len(records))]

    def _with_totals(self, records: Sequence[tuple[int | None, Value]], index: int) -> Value:
        layout, record = records[index]
        for total in () if layout is None else self.layouts.kinds[layout].totals:
            if total.scale.holds(value_at(record, total.field)):  # It may be blank.
                units = total.within(total.right_units(self._counted_by(records, index)) + record[total.error_key])
                record = with_leaf(record, total.field, total.scale.value(units))
        return record

    def convert(self, stored: Value, place: Place) -> Value:
        """Marks each header and trailer so that tidying leaves the records as they are."""
        if not isinstance(items := super().convert(stored, place), list):
            return items
        records = list(zip(map(self.layouts.number_of, items), items, strict=True))
        roles = [self._role(layout) for layout, _ in records]
        placed = {*_in_place(list(enumerate(roles)), -1), *_in_place(list(enumerate(roles))[::-1], 1)}
        marked = []
        for index, (layout, record) in enumerate(records):
            if layout is not None and roles[index]:
                record = {**record, MISPLACED: index not in placed}
                for total in self.layouts.kinds[layout].totals:
                    if (units := total.scale.units(value_at(record, total.field))) is not None:
                        record[total.error_key] = units - total.right_units(self._counted_by(records, index))
            marked.append(record)
        return marked


def _in_place(roles: Sequence[tuple[int, Role | None]], way: int) -> list[int]:
    """From one end of a file, the indexes of those that belong at that end and stand in their order."""
    found: list[tuple[int, Role]] = []
    for index, role in roles:
        if not role or role.position * way < 0:
            break
        if found and (role <= found[-1][1] if way < 0 else role >= found[-1][1]):
            break
        found.append((index, role))
    return [index for index, _ in found]
