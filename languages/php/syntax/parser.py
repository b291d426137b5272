"""Parses PHP statements. One grammar takes every version, so it accepts more than any PHP does."""

from modernize.languages.php.syntax.expressions import ExpressionParser
from modernize.languages.php.syntax.lexer import Token
from modernize.languages.php.syntax.nodes import Node

_CLASSES = ("class", "interface", "trait", "enum")
_MODIFIERS = ("abstract", "final", "readonly")
_DECLARATIONS = (("static", "variable"), ("goto", "name"))


class Parser(ExpressionParser):
    def file(self) -> Node:
        return Node("block", 0, self.peek(len(self.tokens)).end, "", self._statements(""))

    def first_code(self) -> Token | None:
        """The token after the declarations that must come first in a file."""
        self.position = 0
        while self.peek().text in (";", "declare") or self._is_namespace():
            self.skip_to(";", "{", ":")
            self.take()
        return self.peek() if self.peek().text else None

    def _is_namespace(self) -> bool:
        return self.peek().text == "namespace" and (self.peek(1).kind == "name" or self.peek(1).text == "{")

    def _statements(self, *ends: str) -> list[Node]:
        statements = []
        while self.peek().text not in ends:
            statements.append(self._statement())
        return statements

    def _block(self, *ends: str) -> Node:
        """From the token that opens it up to, and without, one that ends it."""
        opener = self.take("{", ":", ";")
        statements = self._statements(*ends)
        return Node("block", opener.start, self.peek().gap, "", statements, opener.end)

    def _braces(self) -> Node:
        block = self._block("}")
        block.end = self.take().end
        return block

    def _body(self, end: str) -> Node:
        if self.peek().text != ":":
            return self._statement()
        block = self._block(end)
        self.take()
        self.take(";")
        return block

    def _statement(self) -> Node:
        while self.peek().text == "#[" or (self.peek().text in _MODIFIERS and self.peek(1).kind == "name"):
            self.skip()
        kind, word, start, _, _ = self.peek()
        following = self.peek(1)
        match word:
            case "{":
                return self._braces()
            case "if":
                return self._if()
            case "switch":
                return self._switch()
            case "while" | "do" | "for" | "foreach":
                return self._loop()
            case "try" | "catch" | "finally" if following.text == "{" or word == "catch":
                return self._try()
            case "function" if self.peek(1 + (following.text == "&")).kind == "name":
                return self.function()
            case _ if word in _CLASSES and following.kind == "name":
                return self.class_()
            case "declare":
                self.take()
                self.skip()
                return self.node("group", start, word, self._body("enddeclare"))
            case "namespace" if self._is_namespace():
                self.skip_to(";", "{")
                return self.node("group", start, word, self._statement())
            case _ if kind == "name" and following.text == ":":
                self.position += 2
            case _ if word in ("use", "const", "global") or (word, following.kind) in _DECLARATIONS:
                self.skip_to(";")
                self.take()
            case _:
                self.accept("echo", "return", "break", "continue")
                return self.node("group", start, word, *self.items(";"))
        return self.node("group", start)

    def _try(self) -> Node:
        parts: list[Node] = []
        start = self.peek().start
        while not parts or self.peek().text == "catch" or (self.peek().text, self.peek(1).text) == ("finally", "{"):
            keyword = self.take()
            self.skip_to("{")
            parts.append(self.node("catch" if keyword.text == "catch" else "group", keyword.start, "", self._braces()))
        return self.node("group", start, "", *parts)

    def _if(self) -> Node:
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

    def _switch(self) -> Node:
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

    def _loop(self) -> Node:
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
            return self.node("foreach", start, word, subject, self._body("endforeach"), *targets)
        first, tests, steps = self.items(";"), self.items(";"), self.items(")")
        body = self._body("endfor")
        return self.node("loop" if tests else "group", start, word, *tests[-1:], body, *first, *tests[:-1], *steps)

    def function(self) -> Node:
        keyword = self.take()
        self.accept("&")
        name = self.take().text if self.peek().kind == "name" else ""
        opening = self.position
        self.skip()
        parameters = tuple(token.text for token in self.tokens[opening : self.position] if token.kind == "variable")
        self.skip_to("{", ";", "=>")
        if self.accept("=>"):
            node = self.node("arrow", keyword.start, "", self.expression())
        elif self.accept(";"):
            return self.node("group", keyword.start)
        else:
            node = self.node("function", keyword.start, name, self._braces())
        node.variables = parameters
        return node

    def class_(self) -> Node:
        start = self.take().start
        is_named = self.peek().kind == "name" and self.peek().text not in ("extends", "implements")
        name = self.take().text if is_named else ""
        parts = self.items(")") if self.accept("(") else []
        properties: list[str] = []
        self._names_up_to("{", parts)
        self.take()
        while not self.accept("}"):
            token = self.peek()
            if token.text == "function":
                parts.append(self.function())
            elif token.text in ("=", "const", "case"):
                self.skip_to(";", ",", "{")
            elif self.accept("use"):
                self._names_up_to(";", parts)
            else:
                properties += [token.text] * (token.kind == "variable")
                self.skip()
        node = self.node("class", start, name, *parts)
        node.variables = tuple(properties)
        return node

    def _names_up_to(self, end: str, names: list[Node]) -> None:
        while self.peek().text not in (end, "{"):
            token = self.take()
            if token.kind == "name":
                names.append(self.node("name", token.start, token.text))
