"""What is known of a value: from a declaration, a picture, or the ways in which code uses it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from modernize.languages.interfaces.draft import Table

Kind: TypeAlias = Literal["", "integer", "decimal", "number", "string", "boolean", "date", "array", "object", "opaque"]
"""`opaque` is what no input can be, such as an instance of a class or a function."""

NUMBERS: tuple[Kind, ...] = ("integer", "decimal", "number")
NO_VALUE: Any = object()
NARROWED = "narrowed for the port"
"""The use of a value that has a bound which only the port declares."""
CHECKED = "checked for a number"
"""The use of a value that the code does not trust to be a number, so that it may be any text."""
MAY_BE_NULL = "may be null"
"""The use of a value for which the code has a stand-in, as in `year or 0`."""
DEEPEST = 8
"""How far the parts of a shape are followed. A shape may hold itself, and real inputs are far shallower."""
_LAST_POSITION = 200
"""A larger index is taken for one into a list, since a tuple gets a field for every position before it."""


@dataclass(eq=False)
class Shape:
    """What is known of one value, and of its parts."""

    name: str = ""
    declared: Kind = ""
    is_input: bool = False
    """Its fields and items come into being as they are read."""
    uses: set[str] = field(default_factory=set)
    """Such as `text`, `number`, `integer`, `float`, `decimal`, `truth`, `date`, `list`, `map`, `sized` or `shown`."""
    fields: "dict[str, Shape]" = field(default_factory=dict)
    positions: "dict[int, Shape]" = field(default_factory=dict)
    items: "Shape | None" = None
    stored: "dict[str, Shape]" = field(default_factory=dict)
    """Fields of an input that the code writes before it reads them."""
    pieces: "Shape | None" = None
    """What splitting the text at `separator` gives."""
    separator: str = ""
    unpacked_as: list[str] = field(default_factory=list)
    """Of a text's pieces, or of each of them: the variables that they are spread over."""
    document: "Shape | None" = None
    """What decoding the text as JSON gives."""
    constant: Any = NO_VALUE
    values: list[Any] = field(default_factory=list)
    """The constants that it is compared with."""
    limits: Table = field(default_factory=dict)
    """Keys of its schema that are known and not guessed, such as `enum` and `maximum`."""
    nullable: bool = False
    is_optional: bool = False
    """A field or a parameter with a default."""
    fixed_default: str = ""
    """Of a parameter: its default, if that is a literal."""
    has_fallback: bool = False
    """A field that is read with a value for when it is absent."""
    is_indexed: bool = False
    """A field that is read with none."""
    peers: "list[Shape]" = field(default_factory=list)
    """Values that must be of its kind, since it is compared with them or added to them."""
    lengths: "list[Shape]" = field(default_factory=list)
    """Each place at which the code takes its length."""
    outline: str = ""
    """Of a text that is put together: its fixed parts, with `?` for each value that is `embedded`."""
    embedded: "list[Shape]" = field(default_factory=list)
    segments: "list[Shape]" = field(default_factory=list)
    """Of a text that is put together: all its parts in order, in case it is a path."""
    patterns: list[str] = field(default_factory=list)
    """The regular expressions that it is tested with."""
    default: Any = None
    picture: str = ""
    counter: "Shape | None" = None
    """For a table or a range, the value that says how many entries it has in use."""
    class_name: str = ""

    @staticmethod
    def of(value: Any) -> "Shape":
        return Shape(constant=value, declared=kind_of(value))

    @property
    def is_constant(self) -> bool:
        return self.constant is not NO_VALUE

    def used_as(self, *uses: str) -> "Shape":
        self.uses.update(uses)
        return self

    def _part(self, name: str) -> "Shape":
        return Shape(name, is_input=self.is_input)

    def field(self, key: str) -> "Shape":
        if key in self.stored:
            return self.stored[key]
        if key not in self.fields and not self.is_input:
            return self.items or Shape()
        return self.fields.setdefault(key, self._part(key))

    def position(self, index: int) -> "Shape":
        is_own = self.is_input and "pieces" in self.uses and index > 0
        is_any_item = index not in self.positions and (self.items or not self.is_input) and not is_own
        if is_any_item or abs(index) > _LAST_POSITION:
            return self.item()
        return self.positions.setdefault(index, self._part(""))

    def item(self) -> "Shape":
        if not self.items and not self.is_input:
            return next(iter([*self.positions.values(), *self.fields.values()]), None) or Shape()
        self.items = self.items or self._part("")
        return self.items

    def split(self, separator: str) -> "Shape":
        self.uses.add("text")
        if self.pieces is None:
            self.pieces, self.separator = self._part(self.name).used_as("list", "pieces"), separator
        return self.pieces if separator == self.separator else Shape()

    def decoded(self) -> "Shape":
        self.uses.add("text")
        self.document = self.document or self._part("")
        return self.document

    def compared_with(self, other: "Shape") -> None:
        if other.constant is None:
            self.nullable = True
        elif other.is_constant:
            if other.constant not in self.values:
                self.values.append(other.constant)
        elif other is not self and self.is_input:
            self.peers.append(other)

    def spread(self) -> "list[Shape]":
        """The items of a tuple that the code makes, or else the value itself."""
        return list(self.positions.values()) if self.positions and not self.is_input else [self]

    def parts(self) -> "list[Shape]":
        others = filter(None, (self.items, self.pieces, self.document))
        return [*self.fields.values(), *self.positions.values(), *others]

    def walk(self, depth: int = DEEPEST) -> "Iterator[Shape]":
        yield self
        if depth:
            for part in self.parts():
                yield from part.walk(depth - 1)

    def absorb(self, other: "Shape", *, with_values: bool = True, depth: int = DEEPEST) -> None:
        """Adds what is known of another use of the same value."""
        if other is self or not depth:
            return
        self.name, self.declared = self.name or other.name, self.declared or other.declared
        self.class_name = self.class_name or other.class_name
        self.uses |= other.uses
        self.limits = other.limits | self.limits
        self.peers += other.peers
        if with_values:
            self.lengths += other.lengths
            self.patterns += other.patterns
            self.nullable |= other.nullable
            self.values += [value for value in other.values if value not in self.values]
        else:
            self.peers += [Shape.of(value) for value in other.values[:1]]
        pairs = [(self.fields.setdefault(key, Shape(key, is_input=True)), each) for key, each in other.fields.items()]
        pairs += [(self.positions.setdefault(n, Shape(is_input=True)), each) for n, each in other.positions.items()]
        if other.items:
            self.items = self.items or Shape(is_input=True)
            pairs.append((self.items, other.items))
        if other.pieces and self.separator in ("", other.separator):
            self.pieces, self.separator = self.pieces or Shape(is_input=True), other.separator
            pairs.append((self.pieces, other.pieces))
        if other.document:
            pairs.append((self.decoded(), other.document))
        for mine, theirs in pairs:
            mine.absorb(theirs, with_values=with_values, depth=depth - 1)

    def settle(self, depth: int = DEEPEST) -> "Shape":
        """A list that is both walked and indexed has one kind of item, and so has one of which only an end is read."""
        if "pieces" in self.uses and self.items and max(self.positions, default=0) > 0:
            items, self.items = self.items, None  # A text with a third piece always has three.
            for index in range(max(self.positions) + 1):
                self.position(index).absorb(items)
        if self.positions and self.is_input and (self.items or self.positions.keys() <= {0, -1}):
            positions, self.positions = self.positions, {}
            if not self.items and "truth" not in self.uses:
                self.uses.add("not empty")
            for each in positions.values():
                self.item().absorb(each)
        if MAY_BE_NULL in self.uses and self.kind not in ("array", "object"):
            self.nullable = True
        if self.document:
            for part in self.document.walk():
                part.uses.discard("instance")  # PHP decodes JSON into objects.
        if depth:
            for part in self.parts():
                part.settle(depth - 1)
        return self

    @property
    def kind(self) -> Kind:
        """Empty if nothing tells."""
        own = self._own_kind()
        return own or next(filter(None, (peer._own_kind() for peer in self.peers)), "")

    @property
    def is_read_as_a_date(self) -> bool:
        if "date" in self.uses:
            return True
        if self.pieces:
            return self.separator == "-" and any("in a date" in each.uses for each in self.pieces.parts())
        return {"in a date", "sized"} <= self.uses

    def _own_kind(self) -> Kind:
        uses = self.uses
        if self.declared:
            return self.declared
        if "opaque" in uses:
            return "opaque"
        if self.fields or "map" in uses:
            return "object"
        if self.is_read_as_a_date:
            return "date"
        if "text" in uses:
            return "string"
        if self.items or self.positions or "list" in uses:
            return "array"
        kinds = {kind_of(value) for value in self.values if value != ""}
        if "decimal" in uses or "decimal" in kinds:
            return "decimal"
        if uses & {"integer", "float", "number"} or kinds & {"integer", "number"}:
            return "number" if "float" in uses and "integer" not in uses else "integer"
        return next((kind for kind in ("string", "boolean") if kind in kinds), "string" if self.values else "")


def kind_of(value: Any) -> Kind:
    kinds: dict[type, Kind] = {bool: "boolean", int: "integer", float: "number", Decimal: "decimal", str: "string"}
    return kinds.get(type(value), "")
