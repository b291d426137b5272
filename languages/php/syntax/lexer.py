"""Splits PHP source into tokens. The source is decoded as Latin-1, so an offset is that of a byte."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

NAME = r"[A-Za-z_\x80-\xff][\w\x80-\xff]*"

_TOKEN = re.compile(
    rf"""(?P<variable>\${NAME})
    |(?P<string>[bB]?'(?:[^'\\]++|\\.)*+')
    |(?P<quote>[bB]?"|`)
    |(?P<heredoc>[bB]?<<<[ \t]*["']?(?P<label>{NAME})["']?(?=[\r\n]))
    |(?P<name>\\?{NAME}(?:\\{NAME})*)
    |(?P<number>0[xXbBoO][\da-fA-F_]+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)?)
    |(?P<cast>\([ \t]*(?i:int|integer|float|double|real|string|binary|array|object|bool|boolean|unset)[ \t]*\))
    |(?P<close>\?>(?:\r\n?|\n)?)
    |(?P<sign>\?->|\.\.\.|<=>|[=!]==|(?:<<|>>|\*\*|\?\?)=?|->|=>|::|\+\+|--|&&|\|\||<>|\#\[|[-+*/%.&|^<>=!]=|.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_GAP = r"(?:[ \t\r\n]+|/\*.*?(?:\*/|\Z)|(?://|%s)(?:[^\r\n?]+|\?(?!>))*+)*+"
_GAP_BEFORE_8 = re.compile(_GAP % "#", re.DOTALL)
_GAP_FROM_8 = re.compile(_GAP % r"#(?!\[)", re.DOTALL)
_LONG_TAG = re.compile(r"<\?(?:=|php(?:\r\n|[ \t\r\n]|\Z))", re.IGNORECASE)
_ANY_TAG = re.compile(_LONG_TAG.pattern + r"|<\?", re.IGNORECASE)
_IN_QUOTES = re.compile(r'\\.|\{\$|\$\{|["`]', re.DOTALL)
_LINE_END = re.compile(r"\r\n?|\n")


class PhpSyntaxError(Exception):
    """Source that cannot be parsed."""

    def __init__(self, problem: str, source: str, offset: int) -> None:
        super().__init__(problem)
        self.line = len(line_starts(source[:offset]))


@dataclass(frozen=True)
class LexerSettings:
    """What changes how PHP reads its source."""

    version: tuple[int, int]
    short_tags: bool


class Token(NamedTuple):
    """A word, a literal or a sign. A string is one token, with all that is interpolated in it."""

    kind: str
    text: str
    """A name is in lower case. `?>` is a `;` of no width."""
    start: int
    end: int
    gap: int
    """Where the white space and the comments before it begin."""


def line_starts(source: str) -> list[int]:
    return [0, *(found.end() for found in _LINE_END.finditer(source))]


class Lexer:
    """Gives the tokens of a file's code, and none for the text outside its tags."""

    def __init__(self, source: str, dialect: LexerSettings) -> None:
        self._source = source
        self._version = dialect.version
        self._gap = _GAP_FROM_8 if dialect.version >= (8, 0) else _GAP_BEFORE_8
        self._tag = _ANY_TAG if dialect.short_tags else _LONG_TAG

    def tokens(self) -> Iterator[Token]:
        position = 0
        while tag := self._tag.search(self._source, position):
            if tag[0] == "<?=":
                yield Token("name", "echo", tag.start(), tag.end(), tag.start())
            position = len(self._source)
            for token in self._code(tag.end()):
                if token.kind == "close":
                    yield Token("sign", ";", token.start, token.start, token.gap)
                    position = token.end
                    break
                if token.text == "__halt_compiler":
                    return
                yield token

    def _code(self, position: int) -> Iterator[Token]:
        source, kind = self._source, ""
        while (gap := self._gap.match(source, position)) and (found := _TOKEN.match(source, gap.end())):
            follows_heredoc, kind, end = kind == "heredoc", str(found.lastgroup), found.end()
            if kind == "quote":
                kind, end = "string", self._end_of_quotes(found[0][-1], end)
            elif kind == "heredoc":
                end = self._end_of_heredoc(found["label"], end)
            text = source[found.start() : end]
            # Before PHP 7.3 nothing else may stand on the line that ends a heredoc, so the `;` takes the line's end.
            if follows_heredoc and text == ";" and (line_end := _LINE_END.match(source, end)):
                end = line_end.end()
            yield Token(kind, text.lower() if kind in ("name", "cast") else text, found.start(), end, position)
            position = end

    def _end_of_quotes(self, quote: str, position: int) -> int:
        while found := _IN_QUOTES.search(self._source, position):
            if found[0] == quote:
                return found.end()
            is_code = found[0] in ("{$", "${")
            position = self._end_of_braces(found.start() + found[0].index("{")) if is_code else found.end()
        raise PhpSyntaxError("a string has no end", self._source, position)

    def _end_of_braces(self, position: int) -> int:
        depth = 0
        for token in self._code(position):
            depth += (token.text == "{") - (token.text == "}")
            if not depth:
                return token.end
        raise PhpSyntaxError("a string has no end", self._source, position)

    def _end_of_heredoc(self, label: str, position: int) -> int:
        is_flexible = self._version >= (7, 3)
        closer = rf"[\r\n][ \t]*{label}(?![0-9A-Za-z_\x80-\xff])" if is_flexible else rf"[\r\n]{label}(?=;?[\r\n]|;?\Z)"
        if found := re.compile(closer).search(self._source, position):
            return found.end()
        raise PhpSyntaxError("a heredoc has no end", self._source, position)
