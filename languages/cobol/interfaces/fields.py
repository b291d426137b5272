"""The values that a COBOL field can sensibly be given, which are sometimes fewer than its picture holds."""

import re
from collections.abc import Mapping
from decimal import Decimal

from modernize.formats.pictures import parse_picture
from modernize.languages.cobol.interfaces.facts import ItemFacts, leaves, overlap
from modernize.languages.cobol.members import described_members, field_name
from modernize.languages.cobol.schema import record_schema
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.names import words
from modernize.languages.interfaces.shapes import Shape

_DATES = {"type": "date", "minimum": "1950-01-01", "maximum": "2049-12-31"}
_PARSES_DATES = re.compile(r"strptime|fromisoformat|\bdate\(\s*(int|\*)|LocalDate\.(parse|of)")
_VALIDATES_DATES = "TEST-DATE-YYYYMMDD"


class Fields:
    """The shapes and schemas of a program's items."""

    def __init__(self, facts: ItemFacts, port: str) -> None:
        """`port` is the modern side's source."""
        self.facts = facts
        self.reasons: dict[str, str] = {}
        """Why a field was narrowed, by its name."""
        self.items: dict[Shape, Item] = {}
        self._port_parses_dates = bool(_PARSES_DATES.search(port))
        self._validates_dates = any(_VALIDATES_DATES in each.scope.words for each in facts.procedures)

    def shape(self, item: Item) -> Shape:
        shape = self._entry(item)
        tables = {self.items[part]: part for part in shape.walk() if part.declared == "array" and part in self.items}
        for part in shape.walk():
            if part.picture:
                for table in self.facts.counted.get(self.items[part], ()):
                    if table in tables:
                        tables[table].counter = part
        return shape

    def _entry(self, item: Item) -> Shape:
        parts = {key: self._entry(part) for key, part in described_members(item).items()}
        shape = Shape(field_name(item.name), "object", fields=parts)
        self.items[shape] = item
        if not shape.fields:
            schema = record_schema(item)
            shape.picture = schema.get("items", schema).get("pic", "")
            picture = parse_picture(shape.picture or "9V9")
            shape.declared = "string" if not picture.is_numeric else "decimal" if picture.places > 0 else "integer"
            named = [value for condition in item.conditions for pair in condition.ranges for value in pair]
            shape.values = [*named, *self.facts.literals(item), *self.facts.stored.get(item, ())]
            shape.limits = self._limits_in_a_record(item)
        if item.occurs:
            self.items[shape := Shape(shape.name, "array", items=shape)] = item
        return shape

    def limits(self, item: Item) -> Table:
        """For a field of a line. In a record, a number that redefines a text is made by its own name."""
        if limits := self._limits_in_a_record(item):
            return limits
        if item.picture and not item.picture.is_numeric:
            twins = (each for each in item.record.walk() if each.storage is Storage.ZONED and overlap(each, item))
            twin = next((each for each in twins if each.length == item.length), None)
            if twin and not {item, twin} & self.facts.class_tested and not self.facts.literals(item):
                return self._because(item, f"has digits, as {twin.name} must", {"pattern": f"[0-9]{{{item.length}}}"})
        return {}

    def _limits_in_a_record(self, item: Item) -> Table:
        picture, holders = item.picture, self.facts.holders(item)
        if picture is None:
            return {}
        if self._is_date(item, holders):
            return self._because(item, "is a real date", _DATES)
        if not picture.is_numeric:
            return {}
        numbers = [value for value in self.facts.literals(item) if isinstance(value, Decimal)]
        for uses, lowest in ((self.facts.counted, 0), (self.facts.subscripted, 1)):
            tables = [table for each in holders for table in uses.get(each, ()) if table.occurs]
            most = min((table.occurs.maximum for table in tables if table.occurs), default=None)
            # A program that checks the bound itself may be given any value.
            if most and most < picture.maximum and not any(number in (most, most + 1) for number in numbers):
                limits = {"minimum": lowest} if picture.minimum < lowest else {}
                return self._because(item, f"stays within the table {tables[0].name}", limits | {"maximum": most})
        return {}

    def _is_date(self, item: Item, holders: list[Item]) -> bool:
        assert item.picture
        if self._validates_dates or (item.picture.digits, item.picture.places) != (8, 0):
            return False
        is_named = bool({"date", "dob", "dt"} & set(words(item.name)))
        return bool(self.facts.dates & set(holders)) or (is_named and self._port_parses_dates)

    def _because(self, item: Item, reason: str, limits: Table) -> Table:
        self.reasons[item.name] = reason
        return dict(limits)

    def schema(self, shape: Shape, others: Mapping[str, Item] = {}) -> Table:
        """Of a level-01 item. `others` are those that may stand in its place, by their keys."""
        item = self.items[shape]
        base = {"pic": shape.picture} if shape.picture and not others else {"record": item.name}
        schema: Table = base | _narrowing(shape)
        for key, other in others.items():
            if narrowing := _narrowing(self.shape(other)):
                schema.setdefault("properties", {})[key] = narrowing
        return schema

    def reasons_in(self, item: Item) -> str:
        return "; ".join(f"{leaf.name} {self.reasons[leaf.name]}" for leaf in leaves(item) if leaf.name in self.reasons)


def _narrowing(shape: Shape) -> Table:
    if "const" in shape.limits:
        return {"const": shape.limits["const"]}
    properties = {key: inner for key, part in shape.fields.items() if (inner := _narrowing(part))}
    items = _narrowing(shape.items) if shape.items else {}
    return shape.limits | ({"properties": properties} if properties else {}) | ({"items": items} if items else {})
