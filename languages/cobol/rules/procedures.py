"""The paragraphs of one program, and where its PERFORMs and GO TOs lead."""

from modernize.languages.cobol.syntax.effects import Effects
from modernize.languages.cobol.syntax.names import Names
from modernize.languages.cobol.syntax.statements import Statement, parse_procedure
from modernize.languages.cobol.syntax.tokens import Cursor, Token

Span = tuple[int, int]
"""The first and the last paragraph."""


class Procedures:
    def __init__(self, names: Names) -> None:
        """Raises ParseError."""
        self.names = names
        self.paragraphs = parse_procedure(names)
        self.effects = Effects(names)
        self.section_ends: dict[str, int] = {each.section: index for index, each in enumerate(self.paragraphs)}
        self.start = max((index + 1 for index, each in enumerate(self.paragraphs) if each.is_declarative), default=0)
        self.indexes: dict[tuple[str, int], str] = {}
        """The first index of each table, by the file and the line of its entry."""
        cursor = Cursor(names.declarations)
        while cursor:
            entry = cursor.sentence()
            level = entry.take()
            entry.until(("INDEXED",))
            entry.skip("INDEXED", "BY")
            self.indexes |= {(level.file, level.line): entry.peek().upper} if entry else {}
        self._spans: dict[tuple[str, str | None], Span] = {}
        for index, each in enumerate(self.paragraphs):
            span = (index, self.section_ends[each.section] if each.is_section else index)
            self._spans.setdefault((each.name, each.section), span)
            self._spans.setdefault((each.name, None), span)

    def _take(self, cursor: Cursor, here: int) -> Span | None:
        name, *section = cursor.qualified_name()
        own = self._spans.get((name, section[0] if section else self.paragraphs[here].section))
        return own or self._spans.get((name, None))

    def performed(self, procedures: list[Token], here: int) -> Span | None:
        cursor = Cursor(procedures)
        first = self._take(cursor, here)
        last = self._take(cursor, here) if cursor.accept("THRU", "THROUGH") else first
        return (first[0], last[1]) if first and last else None

    def gone_to(self, statement: Statement, here: int) -> list[int | None]:
        cursor, targets = statement.operands(), []
        cursor.accept("TO")
        while cursor and cursor.peek().upper != "DEPENDING":
            span = self._take(cursor, here)
            targets.append(span[0] if span else None)
        return targets
