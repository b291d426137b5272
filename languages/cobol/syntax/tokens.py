"""Tokens of the text that `cobc -E` prints, each with its place in that text and in the user's files."""

import re
import sys
from collections.abc import Container, Sequence
from decimal import Decimal
from enum import Enum
from typing import NamedTuple, TypeAlias

from modernize.formats.values import text_or_bytes

Constant: TypeAlias = Decimal | str | bytes
"""The value of a literal. Text that is not UTF-8 is bytes."""

QUOTED = r"""'(?:[^'\n]|'')*+'?|"(?:[^"\n]|"")*+"?"""
WORD = r"[\w\x80-\xff](?:[-\w\x80-\xff]*[\w\x80-\xff])?"


class Kind(Enum):
    """The lexical class of a token."""

    WORD = "word"
    NUMBER = "number"
    TEXT = "text"
    PICTURE = "picture"
    SYMBOL = "symbol"
    DEFINE = "define"
    """Stands for a `>>DEFINE CONSTANT`. The name and the value follow it."""
    END = "end"


class Token(NamedTuple):
    """A word, a literal or a symbol. A large program has 100,000, so their texts are interned."""

    kind: Kind
    text: str
    upper: str
    file: str
    line: int
    start: int
    gap: str
    """What parts it from the token before: nothing, a space, or a comma and a space."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def follows_comma(self) -> bool:
        return self.gap == ", "


def spelled(tokens: Sequence[Token]) -> str:
    """As the source has them, on one line."""
    return "".join(token.gap + token.text for token in tokens).removeprefix(tokens[0].gap) if tokens else ""


def _token_pattern(point: str) -> re.Pattern[str]:
    number = rf"[-+]?(?:\d*+{point}\d++(?:E[-+]?\d{{1,4}})?|\d++)(?![\w\x80-\xff]|-\w)"
    return re.compile(
        rf"(?P<text>(?:[NB]X|[NXZHBL])?(?:{QUOTED}))|(?P<number>{number})|(?P<word>{WORD})"
        r"|(?P<define>^#DEFLIT)|(?P<symbol>\*\*|[<>]=|<>|[^\s,;])",
        re.ASCII | re.IGNORECASE | re.MULTILINE,
    )


_WITH_POINT = _token_pattern(r"\.")
_WITH_COMMA = _token_pattern(",")
_PICTURE = re.compile(r"(?P<word>IS(?!\S))|(?P<picture>\S+?(?=[.,;]?(?!\S)))", re.ASCII | re.IGNORECASE)
_LINE_DIRECTIVE = re.compile(r'#line (\d{1,9}) "(.*)"')
_LISTING_STATEMENT = re.compile(r"\s*+(?:EJECT|SKIP[123])\s*+\.?\s*+", re.IGNORECASE)
_KINDS = {kind.value: kind for kind in Kind}


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    file, line, start = "", 1, 0
    pattern = _WITH_POINT
    expects_picture = False
    open_programs = previous_end = 0
    for source_line in text.split("\n"):
        position, end = start, start + len(source_line)
        start = end + 1
        if directive := _LINE_DIRECTIVE.match(source_line):
            line, file = int(directive[1]), directive[2].encode("latin-1", "replace").decode(errors="replace")
            continue
        is_directive = source_line.startswith("#")
        if (is_directive and not source_line.startswith("#DEFLIT")) or _LISTING_STATEMENT.fullmatch(source_line):
            position = end
        while match := (_PICTURE if expects_picture else pattern).search(text, position, end):
            kind, written = _KINDS[match.lastgroup or ""], sys.intern(match[0])
            upper, previous = sys.intern(written.upper()), tokens[-1].upper if tokens else ""
            tokens.append(
                Token(kind, written, upper, file, line, match.start(), _gap(text[previous_end : match.start()]))
            )
            position = previous_end = match.end()
            expects_picture = kind is Kind.WORD and (expects_picture or upper in ("PIC", "PICTURE"))
            if upper == "DECIMAL-POINT":
                pattern = _WITH_COMMA
            elif upper in ("PROGRAM-ID", "FUNCTION-ID"):
                open_programs += 1
            elif previous == "END" and upper in ("PROGRAM", "FUNCTION"):
                open_programs -= 1
                # Nested programs inherit the decimal point, and the next outer one does not.
                pattern = pattern if open_programs else _WITH_POINT
        # The preprocessor adds its directives between the lines of the source.
        line += not is_directive
    return tokens


def _gap(between: str) -> str:
    if between.lstrip().startswith((",", ";")):
        return ", "
    return " " if between else ""


def literal_value(token: Token) -> Constant | None:
    if token.kind is Kind.NUMBER:
        return Decimal(token.text.replace(",", "."))
    if token.kind is not Kind.TEXT:
        return None
    quoted = token.text.lstrip("BHLNXZbhlnxz")
    prefix, quote = token.upper[: -len(quoted)], quoted[0]
    body = quoted[1:].removesuffix(quote).replace(quote * 2, quote)
    try:
        if prefix in ("H", "BX", "B"):
            return Decimal(int(body, 2 if prefix == "B" else 16))
        data = bytes.fromhex(body) if prefix in ("X", "NX") else body.encode("latin-1")
    except ValueError:
        return None
    return text_or_bytes(data + b"\0" if prefix == "Z" else data)


class Cursor:
    """Reads a run of tokens. Past the end it gives an END token, so that faulty source needs no special care."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.index = 0

    def __bool__(self) -> bool:
        return self.index < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        index = self.index + ahead
        if index < len(self.tokens):
            return self.tokens[index]
        file, line = (self.tokens[-1].file, self.tokens[-1].line) if self.tokens else ("", 0)
        return Token(Kind.END, "", "", file, line, 0, "")

    def rest(self) -> list[Token]:
        return self.tokens[self.index :]

    def take(self) -> Token:
        token = self.peek()
        self.index += 1
        return token

    def accept(self, *words: str) -> str:
        """Takes the next token if it is one of the words, and gives it in upper case."""
        return self.take().upper if self.peek().upper in words else ""

    def skip(self, *words: str) -> None:
        while self.accept(*words):
            pass

    def until(self, words: Container[str]) -> "Cursor":
        """Takes the tokens in front of the next of the words."""
        start = self.index
        while self and self.peek().upper not in words:
            self.index += 1
        return Cursor(self.tokens[start : self.index])

    def sentence(self) -> "Cursor":
        tokens = self.until((".",))
        self.skip(".")
        return tokens

    def parenthesized(self) -> list[Token]:
        """Takes a pair of parentheses, and gives what is inside."""
        self.take()
        start, depth = self.index, 1
        while self and depth:
            depth += {"(": 1, ")": -1}.get(self.take().upper, 0)
        return self.tokens[start : self.index - 1]

    def qualified_name(self) -> tuple[str, ...]:
        """`A OF B IN C` gives A, B and C."""
        names = [self.take().upper]
        while self.accept("OF", "IN"):
            names.append(self.take().upper)
        return tuple(names)
