"""Parses what PHP declares: functions, classes, their parameters and members, constants and static variables."""

from abc import abstractmethod

from modernize.languages.php.syntax.expressions import ExpressionParser
from modernize.languages.php.syntax.lexer import Token
from modernize.languages.php.syntax.nodes import (
    ClassSyntax,
    DeclarationSyntax,
    Declarator,
    FunctionSyntax,
    PhpNode,
    last_name,
)

CLASS_KEYWORDS = ("class", "interface", "trait", "enum")
_OF_PARAMETERS = ("public", "protected", "private", "readonly")
_OF_MEMBERS = (*_OF_PARAMETERS, "static", "final", "abstract", "var")


class DeclarationParser(ExpressionParser):
    """The part of the grammar between expressions and statements."""

    @abstractmethod
    def braces(self) -> PhpNode: ...

    def spelled(self, token: Token) -> str:
        return self.source[token.start : token.end]

    def modifiers(self, words: tuple[str, ...], before: str = "") -> tuple[str, ...]:
        """Attributes are passed over. With `before`, a word is a modifier only if a token of that kind follows."""
        found = []
        while self.peek().text == "#[" or (self.peek().text in words and before in ("", self.peek(1).kind)):
            if self.peek().text != "#[":
                found.append(self.peek().text)
            self.skip()
        return tuple(found)

    def _types(self) -> tuple[str, ...]:
        types = []
        while self.peek().kind == "name" or self.peek().text in ("?", "|", "(") or self._is_intersection():
            if self.peek().kind == "name" or self.peek().text == "?":
                types.append(self.peek().text)
            self.skip()
        return tuple(types)

    def _is_intersection(self) -> bool:
        return self.peek().text == "&" and self.peek(1).kind == "name"

    def _declarator(self, modifiers: tuple[str, ...], types: tuple[str, ...]) -> Declarator:
        is_reference, is_rest, name = self.accept("&"), self.accept("..."), self.take()
        made = self.node_of(Declarator, name.kind, name.start, name.text, modifiers=modifiers, types=types)
        made.is_reference, made.is_rest = is_reference, is_rest
        if self.accept("="):
            made.value = self.expression()
        return made

    def declaration(self, kind: str, start: int, modifiers: tuple[str, ...] = ()) -> DeclarationSyntax:
        """From its type or its first name to its end."""
        types = self._types() if kind == "property" else ()
        # Since PHP 8.3 a class's constant may have a type, which looks like its name.
        while kind == "const" and self.peek(1).text != "=":
            self.skip()
        ends = (",", ";", "{") if kind == "property" else (",", ";")
        names: list[Declarator] = []
        while not names or self.accept(","):
            names.append(self._declarator(modifiers, types))
            self.skip_to(*ends)
        self.skip()  # The `;`, or the hooks of a property.
        return self.node_of(DeclarationSyntax, kind, start, "", names=names)

    def _parameters(self) -> list[Declarator]:
        self.take("(")
        parameters = []
        while not self.accept(")"):
            parameters.append(self._declarator(self.modifiers(_OF_PARAMETERS), self._types()))
            self.skip_to(",", ")")
            self.accept(",")
        return parameters

    def function(self, modifiers: tuple[str, ...] = ()) -> FunctionSyntax:
        start = self.take().start
        self.accept("&")
        name = self.peek().text if self.peek().kind == "name" else ""
        signature = {
            "spelling": self.spelled(self.take()) if name else "",
            "modifiers": modifiers,
            "parameters": self._parameters(),
            "captured": self._parameters() if self.accept("use") else [],
            "result_types": self._types() if self.accept(":") else (),
        }
        if self.accept("=>"):
            return self.node_of(FunctionSyntax, "arrow", start, "", parts=[self.expression()], **signature)
        if self.accept(";"):
            return self.node_of(FunctionSyntax, "abstract", start, name, **signature)
        return self.node_of(FunctionSyntax, "function", start, name, parts=[self.braces()], **signature)

    def class_(self, modifiers: tuple[str, ...] = ()) -> ClassSyntax:
        keyword = self.take()
        is_named = self.peek().kind == "name" and self.peek().text not in ("extends", "implements")
        name = self.peek().text if is_named else ""
        head = {"keyword": keyword.text, "spelling": self.spelled(self.take()) if name else "", "modifiers": modifiers}
        made = self.node_of(ClassSyntax, "class", keyword.start, name, **head)
        made.parts = self.items(")") if self.accept("(") else []
        self.skip_to("extends", "implements", "{")
        made.parents = self._names() if self.accept("extends") else []
        made.interfaces = self._names() if self.accept("implements") else []
        self.take("{")
        while self.peek().text != "}":
            if not self.accept(";"):
                made.members.append(self._member(made))
        made.parts += made.methods
        made.end = self.take().end
        return made

    def _member(self, owner: ClassSyntax) -> PhpNode:
        modifiers, start = self.modifiers(_OF_MEMBERS), self.peek().start
        if self.peek().text == "function":
            return self.function(modifiers)
        if self.accept("use"):
            owner.traits += self._names()
            self.skip()  # The `;`, or the rules that rename methods.
            return self.node("use", start)
        if self.accept("const"):
            return self.declaration("const", start, modifiers)
        return self.declaration("enum case" if self.accept("case") else "property", start, modifiers)

    def _names(self) -> list[str]:
        names = [last_name(self.take().text)]
        while self.accept(","):
            names.append(last_name(self.take().text))
        return names
