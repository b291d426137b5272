"""Data items, as trees with the offsets and sizes that cobc gives them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from modernize.formats.pictures import Picture
from modernize.languages.cobol.syntax.tokens import Constant


class LayoutError(ValueError):
    """A record that cannot be laid out was used. The message starts with the file and the line."""


class Storage(Enum):
    """The form in which an item keeps its value."""

    GROUP = "group"
    TEXT = "text"
    EDITED = "edited"
    ZONED = "zoned"
    PACKED = "packed"
    UNSIGNED_PACKED = "packed with no sign nibble"
    BINARY = "binary"
    FLOAT = "float"
    POINTER = "pointer"


@dataclass(frozen=True)
class Sign:
    """A SIGN clause."""

    leading: bool = False
    separate: bool = False


@dataclass(frozen=True)
class Condition:
    """A level-88 name. A single value is a range whose ends are equal."""

    name: str
    ranges: tuple[tuple[Constant, Constant], ...]


@dataclass
class Occurs:
    """An OCCURS clause, with the item that it depends on."""

    minimum: int
    maximum: int
    depending_on: tuple[str, ...] = ()
    counter: "Item | None" = None


@dataclass(eq=False, repr=False, slots=True)
class Item:
    """An entry of the DATA DIVISION: a record, a group or an elementary field."""

    name: str
    """In upper case. FILLER if it has none."""
    level: int
    section: str
    """`file`, `working-storage`, `local-storage` or `linkage`."""
    file: str
    line: int
    parent: "Item | None" = None
    children: "list[Item]" = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    picture: Picture | None = None
    usage: str = ""
    sign: Sign | None = None
    occurs: Occurs | None = None
    redefines: str = ""
    value: Constant | None = None
    value_repeats: bool = False
    """VALUE ALL."""
    indexes: tuple[str, ...] = ()
    """The names that follow INDEXED BY."""
    is_based: bool = False
    is_external: bool = False
    justified: bool = False
    blank_when_zero: bool = False
    synchronized: bool = False
    fault: str = ""
    """On a record, why it has no layout."""

    storage: Storage = Storage.GROUP
    signed: bool = False
    big_endian: bool = False
    limited_by_picture: bool = True
    """False for a binary field that may use all its bits."""
    offset: int = 0
    """From the start of the record, within the first entry of each table."""
    length: int = 0
    """`size` without the check for a fault."""

    def __repr__(self) -> str:
        return f"<Item {self.level:02} {self.name} at {self.file}:{self.line}>"

    @property
    def record(self) -> "Item":
        return self.parent.record if self.parent else self

    @property
    def size(self) -> int:
        """Bytes in the item, or in one entry if it is a table. Tables inside it count at their largest."""
        self.check()
        return self.length

    @property
    def extent(self) -> int:
        """Bytes in all the entries."""
        return self.size * (self.occurs.maximum if self.occurs else 1)

    @property
    def may_lack_storage(self) -> bool:
        return self.section == "linkage" or self.record.is_based

    @property
    def path(self) -> tuple[str, ...]:
        """Its name with all its qualifiers."""
        return tuple(each.name for each in (self, *self.ancestors()) if each.name != "FILLER")

    @property
    def tables(self) -> "list[Item]":
        """The items with an OCCURS that it is, or lies in, from the outermost."""
        return [each for each in (self, *self.ancestors()) if each.occurs][::-1]

    def check(self) -> None:
        if fault := self.record.fault:
            raise LayoutError(fault)

    def refuse(self, reason: str) -> None:
        """Marks the record as unusable, which is an error only once somebody uses it."""
        record = self.record
        record.fault = record.fault or f"{self.file}:{self.line}: {record.name} cannot be laid out: {reason}"

    def walk(self) -> "Iterator[Item]":
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> "Iterator[Item]":
        item = self.parent
        while item:
            yield item
            item = item.parent
