"""Parses what the probes have no use for: parameters, properties, constants, `global` and `static`."""

from dataclasses import dataclass, field

from modernize.languages.php.syntax.lexer import Dialect
from modernize.languages.php.syntax.nodes import Node
from modernize.languages.php.syntax.parser import Parser

_SCALARS = ("int", "float", "string", "bool")
_MODIFIERS = ("public", "protected", "private", "readonly")


@dataclass
class Declared:
    name: str
    value: Node | None = None
    is_reference: bool = False
    is_rest: bool = False
    is_static: bool = False
    is_promoted: bool = False
    type: str = ""
    """A scalar type, to which PHP converts the argument."""


@dataclass
class Declarations:
    """Of a function, a class or a statement."""

    names: list[Declared] = field(default_factory=list)
    captured: list[Declared] = field(default_factory=list)
    result_type: str = ""


class FullParser(Parser):
    def __init__(self, source: str, dialect: Dialect) -> None:
        super().__init__(source, dialect)
        self.declared: dict[Node, Declarations] = {}

    def function(self) -> Node:
        start, node = self.position, super().function()
        end, self.position = self.position, start
        self.skip_to("(")
        own = self.declared[node] = Declarations(self._parameters())
        own.captured = self._parameters() if self.accept("use") else []
        if self.accept(":"):
            self.accept("?")
            own.result_type = self.peek().text if self.peek().text in _SCALARS else ""
        self.position = end
        return node

    def _parameters(self) -> list[Declared]:
        self.take("(")
        found: list[Declared] = []
        while not self.accept(")"):
            start = self.position
            while self.peek().kind != "variable":
                self.skip()
            before = [token.text for token in self.tokens[start : self.position]]
            each = Declared(
                self.take().text, self.expression() if self.accept("=") else None, "&" in before, "..." in before
            )
            each.type = next((word for word in before if word in _SCALARS), "")
            each.is_promoted = any(word in _MODIFIERS for word in before)
            found.append(each)
            self.skip_to(",", ")")
            self.accept(",")
        return found

    def class_(self) -> Node:
        start, node = self.position, super().class_()
        end, self.position = self.position, start
        self.skip_to("{")
        self.take()
        own, is_static = Declarations(), False
        while not self.accept("}"):
            token = self.peek()
            if token.kind == "variable" or self.peek(1).text == "=":
                name, value = self.take().text, self.expression() if self.accept("=") else None
                own.names.append(Declared(name, value, is_static=is_static or token.kind != "variable"))
            else:
                is_static = token.text == "static" or (is_static and token.text not in (";", "function"))
                self.skip()
        self.declared[node], self.position = own, end
        return node

    def _statement(self) -> Node:
        _, word, start, _, _ = self.peek()
        if word not in ("global", "const") and (word, self.peek(1).kind) != ("static", "variable"):
            return super()._statement()
        self.take()
        own = Declarations()
        while not self.accept(";"):
            own.names.append(Declared(self.take().text, self.expression() if self.accept("=") else None))
            self.accept(",")
        self.declared[node := self.node(word, start)] = own
        return node
