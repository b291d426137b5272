"""What the words of one program's PROCEDURE DIVISION stand for."""

from collections import defaultdict

from modernize.languages.cobol.syntax.items import Condition, Item
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.tokens import Cursor, Token

_REGISTERS = ("RETURN-CODE", "SORT-RETURN", "TALLY", "NUMBER-OF-CALL-PARAMETERS")
_AFTER_INDEXES = (".", "PIC", "PICTURE", "VALUE", "USAGE", "ASCENDING", "DESCENDING", "DEPENDING")


class Names:
    def __init__(self, program: Program, text: str) -> None:
        self.program = program
        self.scope = program.scope
        self._text = text
        self.words = {token.upper for token in program.tokens}
        self.integers = set(_REGISTERS)
        """Index names and registers, which have no data entry."""
        self.based: set[str] = set()
        self._conditions: defaultdict[str, list[tuple[Item, Condition]]] = defaultdict(list)
        for item in self.scope.visible_items():
            for condition in item.conditions:
                self._conditions[condition.name].append((item, condition))
        cursor = Cursor(program.tokens)
        self.declarations = cursor.until(("PROCEDURE",)).tokens
        self.procedure = program.tokens[cursor.index :]
        self._read_declarations(Cursor(self.declarations))

    def _read_declarations(self, cursor: Cursor) -> None:
        while cursor:
            entry = cursor.sentence()
            if not entry.peek().text.isdigit():
                continue
            if any(token.upper == "BASED" for token in entry.tokens):
                self.based.add(entry.peek(1).upper)
            entry.until(("INDEXED",))
            entry.skip("INDEXED", "BY")
            self.integers.update(token.upper for token in entry.until(_AFTER_INDEXES).tokens)

    def is_data(self, word: str) -> bool:
        return word in self._conditions or self.scope.find((word,)) is not None

    def condition(self, names: tuple[str, ...]) -> tuple[Item, Condition] | None:
        """The level-88 name, and the item that it tests."""
        for item, condition in self._conditions.get(names[0], ()):
            qualifiers = iter([*self.path(item), self.scope.file_of.get(item.record, "")])
            if all(name in qualifiers for name in names[1:]):
                return item, condition
        return None

    def path(self, item: Item) -> list[str]:
        return [each.name for each in (item, *item.ancestors()) if each.name != "FILLER"]

    def may_lack_storage(self, item: Item) -> bool:
        return item.section == "linkage" or item.record.name in self.based

    def has_comma_between(self, first: Token, second: Token) -> bool:
        return self._text[first.end : second.start].lstrip()[:1] in (",", ";")

    def spelled(self, tokens: list[Token]) -> str:
        """As the source has them, on one line."""
        parts = [token.text for token in tokens[:1]]
        for previous, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
            gap = ", " if self.has_comma_between(previous, token) else " " * (previous.end < token.start)
            parts += [gap, token.text]
        return "".join(parts)
