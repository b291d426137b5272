"""What is known of a few data items at one point of a run, and what a condition gives in its light."""

from decimal import Decimal
from functools import partial
from typing import NamedTuple, TypeAlias

from modernize.languages.cobol.syntax.conditions import RELATIONS, ClassTest, RelationTest, Test, truth_of
from modernize.languages.cobol.syntax.expressions import Expression, Identifier, Literal
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.scope import Scope

KnownValue: TypeAlias = bytes | Decimal

_AS_BYTES = (Storage.GROUP, Storage.TEXT, Storage.ZONED)


class ByteRange(NamedTuple):
    """Bytes of a record, or of the records that redefine it."""

    area: int
    start: int
    end: int

    def overlaps(self, other: "ByteRange") -> bool:
        return self.area == other.area and self.start < other.end and other.start < self.end


FlagValue: TypeAlias = tuple[ByteRange, KnownValue, Item | None]
"""Bytes hold for any item that lies in them. A number holds only for the item that is given."""
FlagValues: TypeAlias = frozenset[FlagValue]


class FlagMemory:
    """Reads and writes the known values of one program's items, by the bytes that they lie in."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._areas: dict[Item, int] = {}
        self._places: dict[Item, ByteRange] = {}
        self._is_ordered = "COLLATING" not in scope.words

    def _area(self, record: Item) -> int:
        original = self._scope.find((record.redefines,)) if record.redefines else None
        if original and original.record is not record:
            return self._area(original.record)
        return self._areas.setdefault(record, len(self._areas))

    def place(self, item: Item) -> ByteRange:
        """For an entry of a table, all of the table."""
        if item not in self._places:
            whole = next(iter(item.tables), item)
            start, end = (0, 2**62) if item.record.fault else (whole.offset, whole.offset + whole.extent)
            self._places[item] = ByteRange(self._area(item.record), start, end)
        return self._places[item]

    def can_follow(self, item: Item) -> bool:
        is_own = item.section in ("working-storage", "local-storage") and not item.may_lack_storage
        is_single = not any(each.occurs for each in (*item.walk(), *item.ancestors()))
        return is_own and is_single and not item.record.fault and not item.justified and not item.blank_when_zero

    def without(self, facts: FlagValues, items: list[Item]) -> FlagValues:
        places = [self.place(item) for item in items]
        return frozenset(fact for fact in facts if not any(map(fact[0].overlaps, places)))

    def moved(self, facts: FlagValues, value: KnownValue | None, item: Item) -> FlagValues:
        facts, place = self.without(facts, [item]), self.place(item)
        if value is None or not self.can_follow(item):
            return facts
        if isinstance(value, bytes):
            is_text = item.storage in (Storage.GROUP, Storage.TEXT)
            if is_text or (_is_digits(item) and value.isdigit() and len(value) == item.length):
                return facts | {(place, value[: item.length].ljust(item.length), None)}
        elif _holds_exactly(item, value):
            as_digits = b"%0*d" % (item.length, int(value))
            return facts | {(place, as_digits, None) if _is_digits(item) else (place, value, item)}
        return facts

    def value(self, facts: FlagValues, operand: Expression, *, as_bytes: bool = False) -> KnownValue | None:
        if isinstance(operand, Literal):
            if operand.repeats and operand.value != " ":
                return None
            return operand.value.encode() if isinstance(operand.value, str) else operand.value
        if not isinstance(operand, Identifier) or not (item := operand.item) or operand.subscripts:
            return None
        place = self.place(item)
        if operand.part:
            bounds = [each.value for each in operand.part if isinstance(each, Literal)]
            numbers = [int(bound) for bound in bounds if isinstance(bound, Decimal)]
            if len(numbers) != len(operand.part):
                return None
            start = place.start + numbers[0] - 1
            place = ByteRange(place.area, start, start + numbers[1] if numbers[1:] else place.end)
        for known, value, owner in facts:
            if owner is item and not operand.part:
                return value
            is_inside = known.area == place.area and known.start <= place.start and place.end <= known.end
            if isinstance(value, bytes) and is_inside and item.storage in _AS_BYTES:
                data = value[place.start - known.start : place.end - known.start]
                if item.storage is not Storage.ZONED or operand.part:
                    return data
                if _is_digits(item) and data.isdigit():
                    return data if as_bytes else Decimal(int(data))
        return None

    def outcome(self, facts: FlagValues, test: Test) -> bool | None:
        """None where it may go either way."""
        return truth_of(test, partial(self._simple_outcome, facts))

    def _simple_outcome(self, facts: FlagValues, test: RelationTest | ClassTest) -> bool | None:
        if isinstance(test, RelationTest):
            return self._holds(facts, test)
        value = self.value(facts, test.subject, as_bytes=True)
        return value.isdigit() if test.name == "NUMERIC" and isinstance(value, bytes) else None

    def _holds(self, facts: FlagValues, relation: RelationTest) -> bool | None:
        sides = relation.left, relation.right
        left, right = (self.value(facts, side) for side in sides)
        if isinstance(left, Decimal) and isinstance(right, Decimal):
            return RELATIONS[relation.operator](left, right)
        left, right = (self.value(facts, side, as_bytes=True) for side in sides)
        if (
            isinstance(left, bytes)
            and isinstance(relation.right, Literal)
            and relation.right.text.upper()[:4] == "ZERO"
        ):
            right = b"0" * len(left)
        if not isinstance(left, bytes) or not isinstance(right, bytes) or not self._is_ordered:
            return None
        size = max(len(left), len(right))
        return RELATIONS[relation.operator](left.ljust(size), right.ljust(size))


def _is_digits(item: Item) -> bool:
    return item.storage is Storage.ZONED and not item.signed and bool(item.picture and not item.picture.places)


def _holds_exactly(item: Item, value: Decimal) -> bool:
    picture = item.picture
    if not picture or not picture.is_numeric or picture.is_edited or picture.places:
        return False
    # A binary item of one byte may hold less than its picture says.
    return value == int(value) and picture.minimum <= value <= picture.maximum and abs(value) < 128
