"""Parses PHP statements. One grammar takes every version, so it accepts more than any PHP does."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from modernize.languages.php.syntax.declarations import CLASS_KEYWORDS, DeclarationParser
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError, Token, line_starts
from modernize.languages.php.syntax.nodes import CatchSyntax, ForSyntax, PhpNode, last_name

_PAGE_TEXT = re.compile(r"\?>(?:\r\n?|\n)?(.*?)(?:<\?|\Z)", re.DOTALL)


@dataclass
class PhpFile:
    """A parsed file."""

    source: str
    """Decoded as Latin-1, so that an offset is that of a byte."""
    tokens: list[Token]
    tree: PhpNode
    first_code: Token | None
    """The token after the declarations that must come first in a file."""

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.source)

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def lines(self, first: PhpNode, last: PhpNode | None = None) -> tuple[int, int]:
        return self.line(first.start), self.line(max(first.start, (last or first).end - 1))

    def page_text(self, offset: int) -> str:
        """What is printed as it stands after a closing tag at that offset."""
        found = _PAGE_TEXT.match(self.source, offset)
        return found[1] if found else ""

    @property
    def opening_text(self) -> str:
        return self.source.partition("<?")[0]


def parse(source: str, dialect: LexerSettings) -> PhpFile:
    """`source` is decoded as Latin-1. Raises PhpSyntaxError."""
    try:
        parser = _StatementParser(source, dialect)
        return PhpFile(source, parser.tokens, parser.file(), parser.first_code())
    except RecursionError:
        raise PhpSyntaxError("it is nested too deeply", source, 0) from None


class _StatementParser(DeclarationParser):
    """The part of the grammar that reads statements."""

    def file(self) -> PhpNode:
        return PhpNode("block", 0, len(self.source), "", self._statements(""), source=self.source)

    def first_code(self) -> Token | None:
        self.position = 0
        while self.peek().text in (";", "declare") or self._is_namespace():
            self.skip_to(";", "{", ":")
            self.take()
        return self.peek() if self.peek().text else None

    def _is_namespace(self) -> bool:
        return self.peek().text == "namespace" and (self.peek(1).kind == "name" or self.peek(1).text == "{")

    def _statements(self, *ends: str) -> list[PhpNode]:
        statements = []
        while self.peek().text not in ends:
            statements.append(self._statement())
        return statements

    def _block(self, *ends: str) -> PhpNode:
        """From the token that opens it up to, and without, one that ends it."""
        opener = self.take("{", ":", ";")
        statements = self._statements(*ends)
        return PhpNode("block", opener.start, self.peek().gap, "", statements, opener.end, self.source)

    def braces(self) -> PhpNode:
        block = self._block("}")
        block.end = self.take().end
        return block

    def _body(self, end: str) -> PhpNode:
        if self.peek().text != ":":
            return self._statement()
        block = self._block(end)
        self.take()
        self.take(";")
        return block

    def _statement(self) -> PhpNode:
        modifiers = self.modifiers(("abstract", "final", "readonly"), before="name")
        kind, word, start, _, _ = self.peek()
        following = self.peek(1)
        match word:
            case "{":
                return self.braces()
            case "if":
                return self._if()
            case "switch":
                return self._switch()
            case "while" | "do" | "for" | "foreach":
                return self._loop()
            case "try" if following.text == "{":
                return self._try()
            case "function" if self.peek(1 + (following.text == "&")).kind == "name":
                return self.function()
            case _ if word in CLASS_KEYWORDS and following.kind == "name":
                return self.class_(modifiers)
            case "declare":
                self.take()
                self.skip()
                return self.node(word, start, "", self._body("enddeclare"))
            case "namespace" if self._is_namespace():
                self.skip_to(";", "{")
                name = self.spelled(following) if following.kind == "name" else ""
                return self.node(word, start, name, self._statement())
            case _ if kind == "name" and following.text == ":":
                self.position += 2
                return self.node("label", start)
            case _ if word in ("const", "global") or (word, following.kind) == ("static", "variable"):
                return self.declaration(self.take().text, start)
            case _ if word == "use" or (word, following.kind) == ("goto", "name"):
                self.skip_to(";")
                self.take()
                return self.node(word, start)
        self.accept("echo", "return", "break", "continue")
        return self.node("statement", start, word, *self.items(";"))

    def _try(self) -> PhpNode:
        start = self.take().start
        parts = [self.braces()]
        while self.peek().text == "catch":
            parts.append(self._catch())
        if (self.peek().text, self.peek(1).text) == ("finally", "{"):
            self.take()
            parts.append(self.braces())
        return self.node("try", start, "", *parts)

    def _catch(self) -> PhpNode:
        start, classes, variable = self.take().start, [], ""
        while self.peek().text != "{":
            token = self.take()
            if token.kind == "name":
                classes.append(last_name(self.spelled(token)))
            elif token.kind == "variable":
                variable = token.text
        return self.node_of(CatchSyntax, "catch", start, "", parts=[self.braces()], classes=classes, variable=variable)

    def _if(self) -> PhpNode:
        start = self.take().start
        condition = self.parenthesized()
        has_colon = self.peek().text == ":"
        parts = [self._block("elseif", "else", "endif") if has_colon else self._statement()]
        if self.peek().text == "elseif":
            parts.append(self._if())
        elif self.accept("else"):
            parts.append(self._body("endif"))
        elif has_colon:
            self.take("endif")
            self.take(";")
        return self.node("if", start, "", condition, *parts)

    def _switch(self) -> PhpNode:
        start = self.take().start
        parts = [self.parenthesized()]
        end = "}" if self.take("{", ":").text == "{" else "endswitch"
        while self.accept(";"):
            continue
        while not self.accept(end):
            keyword = self.take("case", "default")
            labels = [self.expression()] if keyword.text == "case" else []
            parts.append(self.node("case", keyword.start, "", self._block("case", "default", end), *labels))
        if end == "endswitch":
            self.take(";")
        return self.node("switch", start, "", *parts)

    def _loop(self) -> PhpNode:
        _, word, start, _, _ = self.take()
        if word == "while":
            return self.node("loop", start, word, self.parenthesized(), self._body("endwhile"))
        if word == "do":
            body = self._statement()
            self.take("while")
            condition = self.parenthesized()
            self.take(";")
            return self.node("loop", start, word, condition, body)
        self.take("(")
        if word == "foreach":
            subject = self.expression()
            self.take("as")
            targets = self.items(")")
            if len(targets) != 1:
                raise self.unexpected()
            return self.node("foreach", start, word, subject, self._body("endforeach"), *targets)
        first, tests, steps = self.items(";"), self.items(";"), self.items(")")
        body = self._body("endfor")
        kind, parts = "loop" if tests else "endless", [*tests[-1:], body, *first, *tests[:-1], *steps]
        return self.node_of(ForSyntax, kind, start, word, parts=parts, first=first, tests=tests, steps=steps, body=body)
