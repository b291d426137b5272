"""The names that one program can see, and the literals and references that use them."""

from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from modernize.formats.values import text_or_bytes
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.items import Condition, Item
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, literal_value

_FIGURATIVE: dict[str, Constant] = {
    **dict.fromkeys(("ZERO", "ZEROS", "ZEROES"), Decimal(0)),
    **dict.fromkeys(("SPACE", "SPACES"), " "),
    **dict.fromkeys(("QUOTE", "QUOTES"), '"'),
    **dict.fromkeys(("LOW-VALUE", "LOW-VALUES"), "\0"),
    **dict.fromkeys(("HIGH-VALUE", "HIGH-VALUES"), b"\xff"),
}
_REGISTERS = ("RETURN-CODE", "SORT-RETURN", "TALLY", "NUMBER-OF-CALL-PARAMETERS")


class Scope:
    """What the words of one program stand for."""

    def __init__(self, dialect: Dialect, defined: dict[str, Constant], outer: "Scope | None") -> None:
        self.dialect = dialect
        self.outer = outer
        self.decimal_comma: bool = outer.decimal_comma if outer else False
        self.currency: str = outer.currency if outer else "$"
        self.defined = defined
        self.constants: dict[str, Constant] = {}
        self.literals: dict[Constant, None] = {}
        self.file_of: dict[Item, str] = {}
        self.integers = set(_REGISTERS)
        """Index names and registers, which have no data entry."""
        self.words: set[str] = set()
        """Every word of the program, by which an analysis sees a feature that it cannot follow."""
        self._items: defaultdict[str, list[Item]] = defaultdict(list)
        self._qualified: defaultdict[tuple[str, str], list[Item]] = defaultdict(list)

    def add(self, item: Item) -> None:
        self._items[item.name].append(item)
        for qualifier in self._qualifiers(item):
            self._qualified[item.name, qualifier].append(item)

    def find(self, names: tuple[str, ...]) -> Item | None:
        """The item that a qualified name refers to, here or in a program around this one."""
        name, *wanted = names
        for scope in self._outwards():
            candidates = [scope._qualified.get((name, each), []) for each in wanted] or [scope._items.get(name, [])]
            for item in min(candidates, key=len):
                qualifiers = iter(scope._qualifiers(item))
                if all(each in qualifiers for each in wanted):
                    return item
        return None

    def is_data(self, word: str) -> bool:
        return word in self._conditions or any(word in scope._items for scope in self._outwards())

    def condition(self, names: tuple[str, ...]) -> tuple[Item, Condition] | None:
        """The level-88 name, and the item that it tests."""
        for item, condition in self._conditions.get(names[0], ()):
            qualifiers = iter([*item.path, self.file_of.get(item.record, "")])
            if all(name in qualifiers for name in names[1:]):
                return item, condition
        return None

    @cached_property
    def _conditions(self) -> dict[str, list[tuple[Item, Condition]]]:
        """First asked for when the DATA DIVISION has been read."""
        found: dict[str, list[tuple[Item, Condition]]] = {}
        for item in self.visible_items():
            for condition in item.conditions:
                found.setdefault(condition.name, []).append((item, condition))
        return found

    def visible_items(self) -> list[Item]:
        """Its own first, then those of the programs around it."""
        return [item for scope in self._outwards() for items in scope._items.values() for item in items]

    def constant(self, name: str) -> Constant | None:
        for scope in self._outwards():
            if name in scope.constants:
                return scope.constants[name]
        return self.defined.get(name)

    def take_literal(self, cursor: Cursor) -> Constant | None:
        """Takes a literal, a figurative constant or a named one, or several of them joined by `&`."""
        cursor.accept("ALL")
        value = self._take_simple_literal(cursor)
        if value is None or cursor.peek().upper != "&":
            return value
        parts: list[Constant | None] = [value]
        while cursor.accept("&"):
            parts.append(self._take_simple_literal(cursor))
        return text_or_bytes(b"".join(part if isinstance(part, bytes) else str(part).encode() for part in parts))

    def take_integer(self, cursor: Cursor) -> int | None:
        value = self.take_literal(cursor)
        return int(value) if isinstance(value, Decimal) else None

    def note(self, literal: Constant | None) -> None:
        if literal is not None:
            self.literals[literal] = None

    def _take_simple_literal(self, cursor: Cursor) -> Constant | None:
        token = cursor.peek()
        value = literal_value(token)
        if value is None:
            value = _FIGURATIVE[token.upper] if token.upper in _FIGURATIVE else self.constant(token.upper)
        cursor.index += value is not None
        return value

    def _qualifiers(self, item: Item) -> list[str]:
        return [*(group.name for group in item.ancestors()), self.file_of.get(item.record, "")]

    def _outwards(self) -> "list[Scope]":
        scopes = [self]
        while outer := scopes[-1].outer:
            scopes.append(outer)
        return scopes
