"""A PHP syntax tree that holds only code that runs. Constant expressions, types and parameters are not in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Node:
    """The kinds that are told apart, with their parts:

    if, ternary: condition, then, else     loop: condition, body, the rest     foreach: subject, body, targets
    switch, match: subject, cases          case: body, labels                  catch: body
    function, arrow: body                  class: names in its head, methods   elvis, binary, assign: left, right
    call: callee, arguments                member: owner, name                 index: table, key
    unary, cast, include, parens: operand  new: class, arguments               block, group: anything
    variable, name, number, string, heredoc: none. A plain statement is a group, with its first token as text.
    """

    kind: str
    start: int
    end: int
    text: str = ""
    """The operator, the name or the literal."""
    parts: list["Node"] = field(default_factory=list)
    inside: int = 0
    """For a block, where a first statement can be put."""
    variables: tuple[str, ...] = ()
    """A function's parameters, or a class's properties."""

    def walk(self) -> Iterator["Node"]:
        """In the order of `parts`, parents first. A long concatenation is too deep for recursion."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)

    def bare(self) -> "Node":
        node = self
        while node.kind == "parens":
            node = node.parts[0]
        return node

    @property
    def called(self) -> str:
        """The name of the function, if this is a call of one by name."""
        return self.parts[0].text.lstrip("\\") if self.kind == "call" and self.parts[0].kind == "name" else ""

    @property
    def is_literal(self) -> bool:
        if self.kind == "string":
            return self.text[-1] == "'" or (self.text[-1] == '"' and "$" not in self.text)
        return self.kind == "number" or (self.kind == "name" and self.text in ("true", "false", "null"))
