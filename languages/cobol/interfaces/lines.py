"""How a line of input must be written for a COBOL item to receive a value.

An elementary number is typed as people write it, but ACCEPT keeps no more characters than the field has digits. A
group takes the line as its bytes, so a number inside one is written as it is stored.
"""

from decimal import Decimal

from modernize.formats.pictures import Picture, parse_picture
from modernize.languages.cobol.interfaces.facts import leaves
from modernize.languages.cobol.interfaces.fields import Fields
from modernize.languages.cobol.schema import record_schema
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.templates import TemplateScope, literal_text

_ANY_AMOUNT = parse_picture("9(5)V99")


def picture_text(item: Item) -> str:
    schema = record_schema(item)
    return str(schema.get("items", schema).get("pic", f"X({item.length})"))


def _plain(number: Decimal) -> int | Decimal:
    return int(number) if number == int(number) else number


def typed_number(picture: Picture, width: int | None, limits: Table) -> Table:
    """The values whose usual spelling has at most `width` characters."""
    if "enum" in limits or limits.get("type") == "date":
        return limits
    low, high = Decimal(limits.get("minimum", picture.minimum)), Decimal(limits.get("maximum", picture.maximum))
    options: list[Table] = []
    for places in range(max(picture.places, 0), -1, -1):
        unit, whole = Decimal(1).scaleb(-places), (width or 99) - places - bool(places)
        top = min(high.quantize(unit, "ROUND_DOWN") if high.adjusted() < 20 else high, Decimal(10) ** whole - unit)
        # A minus sign takes one of the characters.
        lowest = min(unit - Decimal(10) ** (whole - 1), Decimal(0)) if whole > 1 else Decimal(0)
        bottom = low if options else max(low, lowest)
        if whole > 0 and bottom <= top:
            kind = {"type": "decimal", "places": places} if places else {"type": "integer"}
            options.append(kind | {"minimum": _plain(bottom), "maximum": _plain(top)})
            low = top + unit
            if int(top) == int(high):
                break
    ranges = [(option["minimum"], option["maximum"]) for option in options]
    if ranges in ([], [(picture.minimum, picture.maximum)]):
        return {"pic": picture.text}
    return {"anyOf": options} if options[1:] else options[0]


class InputLines:
    """Writes the template for the line that fills an item."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._facts = fields.facts
        self.unwritable: list[str] = []
        """Binary fields, for which there is no text."""
        self.narrowed: list[str] = []

    def layout_of(self, item: Item) -> Item:
        """The item, or the group that it is copied to if it is only a buffer."""
        twins = [each for each in item.record.walk() if each.redefines == item.name] if item.parent else []
        twins += [
            record
            for each in self._facts.procedures
            for record in each.program.records.values()
            if record.redefines == item.name
        ]
        numbers = [each for each in twins if each.storage is Storage.ZONED and not self._facts.literals(item)]
        groups = [each for each in (*self._facts.holders(item), *twins) if len(leaves(each)) > len(leaves(item))]
        is_buffer = all(leaf.storage is Storage.TEXT for leaf in leaves(item)) or len(leaves(item)) < 3
        fitting = [
            each for each in groups if is_buffer and each.length * 2 > item.length and each not in self._facts.stored
        ]
        return next(iter([*numbers, *(each for each in fitting if not any(leaf.value for leaf in leaves(each)))]), item)

    def number_in(self, item: Item) -> Picture | None:
        """The picture of the number that a field is, or spells."""
        if item.picture and item.picture.is_numeric:
            return parse_picture(picture_text(item))
        holders = self._facts.holders(item)
        if item.children or any(isinstance(each, str) and each.strip() for each in self._facts.literals(item)):
            return None
        numbers = [each for each in holders if each.picture and each.picture.is_numeric]
        if numbers:
            return parse_picture(picture_text(numbers[0]))
        return _ANY_AMOUNT if any(each in self._facts.spelled for each in holders) else None

    def subjects(self, item: Item) -> list[Item]:
        """The parts of a line whose value may decide what is asked next."""
        layout = self.layout_of(item)
        parts = dict.fromkeys([item, layout, *leaves(layout)])
        return [each for each in parts if self._facts.literals(each) and not each.occurs]

    def text(
        self, item: Item, scope: TemplateScope, chosen: dict[Item, Table] | None = None
    ) -> tuple[str, dict[Item, str]]:
        """The template of the line, and the expression for each field. `chosen` narrows some."""
        self._chosen, self._named = chosen or {}, dict[Item, str]()
        layout = self.layout_of(item)
        if unstrung := next(filter(None, map(self._facts.unstrung.get, self._facts.holders(item))), None):
            pieces = (self._typed(piece, scope, is_piece=True) for piece in unstrung.pieces)
            return literal_text(unstrung.delimiter).join(pieces), self._named
        is_text = all(leaf.storage is Storage.TEXT for leaf in leaves(layout))
        is_one_text = is_text and (bool(self._facts.literals(layout)) or len(leaves(layout)) == 1)
        if (layout.children or layout is not item) and not is_one_text:
            return self._stored(layout, scope, is_last=True).rstrip(" "), self._named
        return self._typed(item, scope, is_piece=False), self._named

    def _input(self, item: Item, scope: TemplateScope, schema: Table) -> str:
        self._named[item] = scope.add(item.name.removesuffix("-X"), schema)
        return self._named[item]

    def _limits(self, item: Item) -> Table:
        return self._chosen.get(item) or self._fields.limits(item)

    def _typed(self, item: Item, scope: TemplateScope, *, is_piece: bool) -> str:
        limits, size = self._limits(item), item.length
        if not (picture := self.number_in(item)):
            word = {"pattern": f"[A-Za-z0-9]{{1,{size}}}"} if is_piece and "enum" not in limits else {}
            schema = limits if "enum" in limits else {"pic": f"X({size})"} | word | limits
            return f"{{{{ {self._input(item, scope, schema)} }}}}"
        holders = self._facts.holders(item)
        is_text = not (item.picture and item.picture.is_numeric)
        if is_text and item in self._facts.class_tested and not any(each in self._facts.spelled for each in holders):
            digits = f"9({size})"
            return f'{{{{ {self._input(item, scope, {"pic": digits} | limits)} | pic("{digits}") }}}}'
        schema = typed_number(
            picture, size if is_text or (item.storage is Storage.ZONED and not is_piece) else None, limits
        )
        self.narrowed += [item.name] * (schema != typed_number(picture, None, limits))
        name = self._input(item, scope, schema)
        if schema.get("type") == "date":
            return f'{{{{ {name} | pic("9(8)") }}}}'
        has_comma = picture.places > 0 and self._facts.procedures[0].program.scope.decimal_comma
        return f'{{{{ {name} | replace(".", ",") }}}}' if has_comma else f"{{{{ {name} }}}}"

    def _stored(self, item: Item, scope: TemplateScope, *, is_last: bool, is_entry: bool = False) -> str:
        if item.occurs and not is_entry:
            inner = scope.inner("entry")
            body = self._stored(item, inner, is_last=False, is_entry=True)
            return scope.loop(item.name, inner, body, minItems=item.occurs.maximum, maxItems=item.occurs.maximum)
        if parts := [each for each in item.children if not each.redefines]:
            return "".join(self._stored(part, scope, is_last=is_last and part is parts[-1]) for part in parts)
        if item.name == "FILLER":
            return " " * item.length
        if item.storage not in (Storage.TEXT, Storage.ZONED, Storage.EDITED) or not item.picture:
            self.unwritable.append(item.name)
            return " " * item.length
        text = picture_text(item)
        if not item.picture.is_numeric and (spelled := self.number_in(item)) and item in self._facts.spelled:
            name = self._input(item, scope, typed_number(spelled, item.length, {}))
            return f'{{{{ {name} | pic("X({item.length})") }}}}'
        name = self._input(item, scope, {"pic": text} | self._limits(item))
        if is_last and not item.picture.is_numeric:
            return f"{{{{ {name} }}}}"
        if not (item.sign and item.sign.separate):
            return f'{{{{ {name} | pic("{item.picture.text if item.storage is Storage.EDITED else text}") }}}}'
        parts_of_number = [
            f'{{{{ "-" if {name} < 0 else "+" }}}}',
            f'{{{{ {name} | abs | pic("{text.lstrip("S")}") }}}}',
        ]
        return "".join(parts_of_number if item.sign.leading else reversed(parts_of_number))
