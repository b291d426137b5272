"""Parses PHP expressions, with PHP's own precedence."""

from abc import ABC, abstractmethod

from modernize.languages.php.syntax.lexer import Dialect, Lexer, PhpSyntaxError, Token
from modernize.languages.php.syntax.nodes import Node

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
_ENDS = {";", ")", "]", ",", ":"}


class ExpressionParser(ABC):
    def __init__(self, source: str, dialect: Dialect) -> None:
        self.tokens = list(Lexer(source, dialect).tokens())
        self._end = Token("end", "", len(source), len(source), len(source))
        self._version = dialect.version
        self.position = 0

    @abstractmethod
    def function(self) -> Node: ...

    @abstractmethod
    def class_(self) -> Node: ...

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
        return PhpSyntaxError(f"`{token.text[:20]}` is not expected" if token.text else "it ends early", token.start)

    def node(self, kind: str, start: int, text: str = "", *parts: Node) -> Node:
        """One that ends with the token last taken."""
        return Node(kind, start, self.tokens[self.position - 1].end, text, list(parts))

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

    def expression(self, least: int = 0) -> Node:
        left = self._operand()
        while (sign := self.peek().text) in _BINARY and _LEVEL[sign] >= least:
            self.take()
            if sign != "?":
                right = self.expression(_LEVEL[sign] + (sign not in ("??", "**")))
                left = self.node("binary", left.start, sign, left, right)
            elif self.accept(":"):
                left = self.node("elvis", left.start, sign, left, self.expression(_LEVEL["?"] + 1))
            else:
                chosen = self.expression()
                self.take(":")
                left = self.node("ternary", left.start, sign, left, chosen, self.expression(_LEVEL["?"] + 1))
        return left

    def parenthesized(self) -> Node:
        self.take("(")
        inner = self.expression()
        self.take(")")
        return inner

    def items(self, *closers: str) -> list[Node]:
        """Arguments or array items, and their closer. All but a plain one is wrapped in a group."""
        items = []
        while not self.accept(*closers):
            if self.accept(","):
                continue
            start = self.peek().start
            is_named = self.peek().kind == "name" and self.peek(1).text == ":" and ":" not in closers
            self.position += 2 * is_named
            is_spread = self.accept("...")
            parts = [] if is_spread and self.peek().text == ")" else [self.expression()]
            if "=>" not in closers and self.accept("=>"):
                parts.append(self.expression())
            is_plain = len(parts) == 1 and not is_named and not is_spread and parts[0].text != "&"
            items.append(parts[0] if is_plain else self.node("group", start, "item", *parts))
            if self.peek().text not in (",", *closers):
                raise self.unexpected()
        return items

    def _operand(self) -> Node:
        kind, text, start, _, _ = self.peek()
        if text in _PREFIXES or text in _INCLUDES or kind == "cast":
            self.take()
            if kind == "cast":
                return self.node("cast", start, text.strip("() \t"), self.expression(_LEVEL["~"]))
            operand = self.expression(_PREFIXES.get(text, 0))
            return self.node("include" if text in _INCLUDES else "unary", start, text, operand)
        if text == "yield" and self._version >= (5, 5):
            self.take()
            self.accept("from")
            parts = [] if self.peek().text in _ENDS else [self.expression(_LEVEL["="])]
            if self.accept("=>"):
                parts.append(self.expression(_LEVEL["="]))
            return self.node("group", start, text, *parts)
        operand = self._with_suffixes(self._primary())
        # An assignment binds to the variable before it whatever came earlier, as in `!$row = next($rows)`.
        if self.peek().text in _ASSIGNMENTS:
            return self.node("assign", start, self.take().text, operand, self.expression(_LEVEL["="]))
        return operand

    def _primary(self) -> Node:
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
            return self.node("group", start, "array", *self.items("]"))
        if self.accept("$"):
            return self.node("group", start, "$", self._name())
        if self.accept("new"):
            return self._new(start)
        if kind not in ("variable", "name", "number", "string", "heredoc"):
            raise self.unexpected()
        return self.node(kind, start, self.take().text)

    def _name(self) -> Node:
        """Of a member or a variable, where any keyword is a name."""
        kind, text, start, _, _ = self.peek()
        if kind == "name":
            return self.node(kind, start, self.take().text)
        if not self.accept("{"):
            return self._primary()
        inner = self.expression()
        self.take("}")
        return self.node("group", start, text, inner)

    def _new(self, start: int) -> Node:
        while self.peek().text == "#[" or (self.peek().text, self.peek(1).text) == ("readonly", "class"):
            self.skip()
        if self.peek().text == "class":
            return self.node("new", start, "", self.class_())
        made = self._name() if self.peek().kind == "name" else self._with_suffixes(self._primary())
        return self.node("new", start, "", made, *(self.items(")") if self.accept("(") else ()))

    def _match(self) -> Node:
        start = self.take().start
        parts = [self.parenthesized()]
        self.take("{")
        while not self.accept("}"):
            arm = self.peek().start
            labels = [label for label in self.items("=>") if label.text != "default"]
            parts.append(self.node("case", arm, "", self.expression(), *labels))
            self.accept(",")
        return self.node("match", start, "", *parts)

    def _with_suffixes(self, node: Node) -> Node:
        while True:
            sign, start = self.peek().text, node.start
            if self.accept("("):
                node = self.node("call", start, "", node, *self.items(")"))
            elif sign == "[" or (sign == "{" and node.kind in ("variable", "index", "member", "group")):
                node = self.node("index", start, self.take().text, node, *self.items(_CLOSERS[sign]))
            elif self.accept("->", "?->", "::"):
                node = self.node("member", start, sign, node, self._name())
            elif self.accept("++", "--"):
                node = self.node("unary", start, sign, node)
            else:
                return node
