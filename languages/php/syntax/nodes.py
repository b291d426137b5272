"""PHP's syntax tree. The `parts` of a node are the code that runs, and a declaration keeps the rest in its own fields.

Probes are numbered in the order of `parts`, and baselines store those numbers, so that order must not change.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

TEMPLATE_CALLS = ("element", "renderelement")
"""The methods with which a CakePHP view runs another template."""
NAMED_VALUES = {"true": True, "false": False, "null": None}


@dataclass(eq=False, slots=True)
class PhpNode:
    """A statement or an expression. The kinds, with their parts:

    if, ternary: condition, then, else       loop: condition, body           foreach: subject, body, target
    switch, match: subject, cases            case: body, labels              try: body, catches, a block for finally
    block: statements                        declare, namespace: body        statement: expressions
    binary, elvis, assign: left, right       call: callee, arguments         new: class, arguments
    member: owner, name                      index: table, key               yield: key, value
    array: items                             pair: key, value                named, spread: an argument or an item
    unary, cast, include, parens: operand    indirect (`$$a`), computed (`{...}` as a name): what gives the name
    variable, name, number, string, heredoc, skipped (a gap in `list(, $b)`), label, goto, use: none

    The subclasses list the other kinds.
    """

    kind: str
    start: int
    end: int
    text: str = ""
    """The operator, the literal, a statement's first token, or the name. Only a namespace's keeps its case."""
    parts: list["PhpNode"] = field(default_factory=list)
    inside: int = 0
    """For a block, where a first statement can be put."""
    source: str = field(default="", repr=False)
    """What `start` and `end` count in."""

    @property
    def code(self) -> str:
        """As it is written."""
        return self.source[self.start : self.end]

    def walk(self) -> Iterator["PhpNode"]:
        """In the order of `parts`, parents first. A long concatenation is too deep for recursion."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)

    def bare(self) -> "PhpNode":
        node = self
        while node.kind == "parens":
            node = node.parts[0]
        return node

    def is_(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and self.text in texts

    def joined(self) -> list["PhpNode"]:
        """The operands of a chain of `.`, or else this node alone."""
        node, later = self, []
        while node.is_("binary", "."):
            node, last = node.parts
            later.append(last)
        return [node, *reversed(later)]

    @property
    def called(self) -> str:
        """The name of the function, if this is a call of one by name. `array`, `list` and `isset` count as such."""
        return self.parts[0].text.lstrip("\\") if self.kind == "call" and self.parts[0].kind == "name" else ""

    @property
    def items(self) -> list["PhpNode"] | None:
        """Of `[...]`, `array(...)` or `list(...)`."""
        if self.called in ("array", "list"):
            return self.parts[1:]
        return self.parts if self.kind == "array" else None

    @property
    def entry(self) -> tuple["PhpNode | None", "PhpNode"]:
        """The key and the value of an array's item, or of the target of a foreach."""
        return (self.parts[0], self.parts[1]) if self.kind == "pair" else (None, self)

    @property
    def is_literal(self) -> bool:
        if self.kind == "string":
            return self.text[-1] == "'" or (self.text[-1] == '"' and "$" not in self.text)
        return self.kind == "number" or self.is_("name", *NAMED_VALUES)

    @property
    def number(self) -> int | float | None:
        """The value of a number. None for one that is malformed, or that no 64 bits hold."""
        digits = self.text.replace("_", "").lower()
        try:
            if digits.isdigit() or digits.startswith(("0x", "0b", "0o")):
                whole = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
                return whole if whole < 2**63 else None
            return float(digits) if math.isfinite(float(digits)) else None
        except ValueError:
            return None


@dataclass(eq=False, slots=True, kw_only=True)
class Declarator(PhpNode):
    """The name in a declaration: of a parameter, a property, a constant, or a global or static variable."""

    value: PhpNode | None = None
    types: tuple[str, ...] = ()
    """The alternatives, in lower case. `?int` is `?` and `int`."""
    modifiers: tuple[str, ...] = ()
    is_reference: bool = False
    is_rest: bool = False


@dataclass(eq=False, slots=True, kw_only=True)
class DeclarationSyntax(PhpNode):
    """A statement or a class's member that declares names: `global`, `static`, `const`, `property` or `enum case`."""

    names: list[Declarator]


@dataclass(eq=False, slots=True, kw_only=True)
class FunctionSyntax(PhpNode):
    """A `function` or an `arrow` function, whose one part is its body, or an `abstract` one. From its keyword on."""

    spelling: str
    """Of its name. A closure has none."""
    modifiers: tuple[str, ...]
    parameters: list[Declarator]
    captured: list[Declarator]
    result_types: tuple[str, ...]


@dataclass(eq=False, slots=True, kw_only=True)
class ClassSyntax(PhpNode):
    """A `class`, from its keyword on. Its parts are an anonymous class's arguments, and the methods with a body."""

    keyword: str
    """`class`, `interface`, `trait` or `enum`."""
    spelling: str
    modifiers: tuple[str, ...]
    parents: list[str] = field(default_factory=list)
    """In lower case and without their namespaces, as are the next two."""
    interfaces: list[str] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)
    members: list[PhpNode] = field(default_factory=list)
    """Its declarations, all its methods, and each `use` of traits."""

    @property
    def relatives(self) -> list[str]:
        return [*self.parents, *self.interfaces, *self.traits]

    @property
    def methods(self) -> list[FunctionSyntax]:
        """Those with a body."""
        return [each for each in self.members if isinstance(each, FunctionSyntax) and each.parts]

    def declared(self, kind: str) -> list[Declarator]:
        members = (each for each in self.members if isinstance(each, DeclarationSyntax) and each.kind == kind)
        return [name for each in members for name in each.names]


@dataclass(eq=False, slots=True, kw_only=True)
class ForSyntax(PhpNode):
    """A `for`, of kind `loop`, or `endless` if it has no test. Its parts are its last test, its body and the rest."""

    first: list[PhpNode]
    tests: list[PhpNode]
    steps: list[PhpNode]
    body: PhpNode


@dataclass(eq=False, slots=True, kw_only=True)
class CatchSyntax(PhpNode):
    """A `catch`. Its one part is its body."""

    classes: list[str]
    """As they are written, without their namespaces."""
    variable: str


def last_name(name: str) -> str:
    """Without its namespace."""
    return name.rpartition("\\")[2]
