"""Parses PHP expressions, with PHP's own precedence."""

from abc import ABC, abstractmethod
from typing import Any, TypeVar

from modernize.languages.php.syntax.lexer import Lexer, LexerSettings, PhpSyntaxError, Token
from modernize.languages.php.syntax.nodes import PhpNode

# From the loosest. `.` stands with `+` as before PHP 8, which moves no operand that a probe wraps.
_LEVELS = (
    "or", "xor", "and", "=", "?", "??", "||", "&&", "|", "^", "&", "== != <> === !== <=>", "< <= > >=",
    "<< >>", "+ - .", "* / %", "!", "instanceof", "~", "**", "clone",
)  # fmt: skip
_LEVEL = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_BINARY = _LEVEL.keys() - {"=", "!", "~", "clone"}
_PREFIXES = {
    **dict.fromkeys(("-", "+", "~", "@", "&"), _LEVEL["~"]),
    **dict.fromkeys(("++", "--", "clone"), _LEVEL["clone"]),
    "!": _LEVEL["!"],
    "print": _LEVEL["="],
    "throw": 0,
}
_ASSIGNMENTS = {f"{sign}=" for sign in ("", "+", "-", "*", "/", "%", ".", "&", "|", "^", "<<", ">>", "**", "??")}
_INCLUDES = {"include", "include_once", "require", "require_once"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "#[": "]"}
_SYNONYMS = {
    "<>": "!=", "and": "&&", "or": "||",
    "integer": "int", "double": "float", "real": "float", "boolean": "bool", "binary": "string",
}  # fmt: skip
"""The tree has one spelling for each operator and cast."""
_ENDS = {";", ")", "]", ",", ":"}

_Made = TypeVar("_Made", bound=PhpNode)


class ExpressionParser(ABC):
    """A cursor over a file's tokens, and the half of the grammar that reads expressions."""

    def __init__(self, source: str, dialect: LexerSettings) -> None:
        self.source = source
        self.tokens = list(Lexer(source, dialect).tokens())
        self._end = Token("end", "", len(source), len(source), len(source))
        self._version = dialect.version
        self.position = 0

    @abstractmethod
    def function(self) -> PhpNode: ...

    @abstractmethod
    def class_(self) -> PhpNode: ...

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else self._end

    def take(self, *expected: str) -> Token:
        token = self.peek()
        if token is self._end or (expected and token.text not in expected):
            raise self.unexpected()
        self.position += 1
        return token

    def accept(self, *texts: str) -> bool:
        found = self.peek().text in texts
        self.position += found
        return found

    def unexpected(self) -> PhpSyntaxError:
        token = self.peek()
        problem = f"`{token.text[:20]}` is not expected" if token.text else "it ends early"
        return PhpSyntaxError(problem, self.source, token.start)

    def node(self, kind: str, start: int, text: str = "", *parts: PhpNode) -> PhpNode:
        """One that ends with the token last taken."""
        return PhpNode(kind, start, self.tokens[self.position - 1].end, text, list(parts), source=self.source)

    def node_of(self, made: type[_Made], kind: str, start: int, text: str, **fields: Any) -> _Made:
        """The same for a subclass."""
        return made(kind, start, self.tokens[self.position - 1].end, text, source=self.source, **fields)

    def skip(self) -> None:
        """One token, or all up to the bracket that closes it."""
        if closer := _CLOSERS.get(self.take().text):
            while not self.accept(closer):
                self.skip()

    def skip_to(self, *texts: str) -> None:
        while self.peek().text not in texts:
            self.skip()

    def _after_brackets(self) -> str:
        """What follows the name and the brackets that come next. It tells a new keyword from an old function."""
        position = self.position
        self.take()
        self.accept("&")
        following = ""
        if self.peek().text == "(":
            self.skip()
            following = self.peek().text
        self.position = position
        return following

    def expression(self, least: int = 0) -> PhpNode:
        left = self._operand()
        while (sign := self.peek().text) in _BINARY and _LEVEL[sign] >= least:
            self.take()
            if sign != "?":
                right = self.expression(_LEVEL[sign] + (sign not in ("??", "**")))
                left = self.node("binary", left.start, _SYNONYMS.get(sign, sign), left, right)
            elif self.accept(":"):
                left = self.node("elvis", left.start, sign, left, self.expression(_LEVEL["?"] + 1))
            else:
                chosen = self.expression()
                self.take(":")
                left = self.node("ternary", left.start, sign, left, chosen, self.expression(_LEVEL["?"] + 1))
        return left

    def parenthesized(self) -> PhpNode:
        self.take("(")
        inner = self.expression()
        self.take(")")
        return inner

    def items(self, *closers: str) -> list[PhpNode]:
        """Arguments or array items, and their closer."""
        items = []
        while not self.accept(*closers):
            start = self.peek().start
            if self.accept(","):
                items.append(PhpNode("skipped", start, start))
                continue
            items.append(self._item(start, is_label="=>" in closers))
            if not self.accept(",") and self.peek().text not in closers:
                raise self.unexpected()
        return items

    def _item(self, start: int, *, is_label: bool) -> PhpNode:
        if self.peek().kind == "name" and self.peek(1).text == ":":
            self.position += 2
            return self.node("named", start, "", self.expression())
        if self.accept("..."):
            parts = [] if self.peek().text == ")" else [self.expression()]
            return self.node("spread", start, "", *parts)
        first = self.expression()
        if not is_label and self.accept("=>"):
            return self.node("pair", start, "", first, self.expression())
        return first

    def _operand(self) -> PhpNode:
        kind, text, start, _, _ = self.peek()
        if text in _PREFIXES or text in _INCLUDES or kind == "cast":
            self.take()
            if kind == "cast":
                name = text.strip("() \t")
                return self.node("cast", start, _SYNONYMS.get(name, name), self.expression(_LEVEL["~"]))
            operand = self.expression(_PREFIXES.get(text, 0))
            return self.node("include" if text in _INCLUDES else "unary", start, text, operand)
        if text == "yield" and self._version >= (5, 5):
            self.take()
            self.accept("from")
            parts = [] if self.peek().text in _ENDS else [self.expression(_LEVEL["="])]
            if self.accept("=>"):
                parts.append(self.expression(_LEVEL["="]))
            return self.node("yield", start, text, *parts)
        operand = self._with_suffixes(self._primary())
        # An assignment binds to the variable before it whatever came earlier, as in `!$row = next($rows)`.
        if self.peek().text in _ASSIGNMENTS:
            return self.node("assign", start, self.take().text, operand, self.expression(_LEVEL["="]))
        return operand

    def _primary(self) -> PhpNode:
        while self.peek().text == "#[" or (self.peek().text == "static" and self.peek(1).text in ("function", "fn")):
            self.skip()
        kind, text, start, _, _ = self.peek()
        if text == "function" or (text == "fn" and self._version >= (7, 4) and self._after_brackets() in ("=>", ":")):
            return self.function()
        if text == "match" and self._after_brackets() == "{":
            return self._match()
        if text == "(":
            return self.node("parens", start, "", self.parenthesized())
        if self.accept("["):
            return self.node("array", start, "", *self.items("]"))
        if self.accept("$"):
            return self.node("indirect", start, "", self._name())
        if self.accept("new"):
            return self._new(start)
        if kind not in ("variable", "name", "number", "string", "heredoc"):
            raise self.unexpected()
        return self.node(kind, start, self.take().text)

    def _name(self) -> PhpNode:
        """Of a member or a variable, where any keyword is a name."""
        kind, _, start, _, _ = self.peek()
        if kind == "name":
            return self.node(kind, start, self.take().text)
        if not self.accept("{"):
            return self._primary()
        inner = self.expression()
        self.take("}")
        return self.node("computed", start, "", inner)

    def _new(self, start: int) -> PhpNode:
        while self.peek().text == "#[" or (self.peek().text, self.peek(1).text) == ("readonly", "class"):
            self.skip()
        if self.peek().text == "class":
            return self.node("new", start, "", self.class_())
        made = self._name() if self.peek().kind == "name" else self._with_suffixes(self._primary())
        return self.node("new", start, "", made, *(self.items(")") if self.accept("(") else ()))

    def _match(self) -> PhpNode:
        start = self.take().start
        parts = [self.parenthesized()]
        self.take("{")
        while not self.accept("}"):
            arm = self.peek().start
            labels = [label for label in self.items("=>") if label.text != "default"]
            parts.append(self.node("case", arm, "", self.expression(), *labels))
            self.accept(",")
        return self.node("match", start, "", *parts)

    def _with_suffixes(self, node: PhpNode) -> PhpNode:
        while True:
            sign, start = self.peek().text, node.start
            if self.accept("("):
                node = self.node("call", start, "", node, *self.items(")"))
            elif sign == "[" or (sign == "{" and node.kind in ("variable", "index", "member", "array", "indirect")):
                node = self.node("index", start, self.take().text, node, *self.items(_CLOSERS[sign]))
            elif self.accept("->", "?->", "::"):
                node = self.node("member", start, sign, node, self._name())
            elif self.accept("++", "--"):
                node = self.node("unary", start, sign, node)
            else:
                return node
