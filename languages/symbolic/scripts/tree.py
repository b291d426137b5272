"""The tree to which each scripting language is lowered. A statement is a node whose value is not used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from modernize.languages.symbolic.analysis import Lines
from modernize.languages.symbolic.terms import Term

Collection: TypeAlias = Literal["list", "tuple", "dict", "bag"]
"""A `bag` has items in no known order."""


@dataclass(eq=False, kw_only=True)
class Node:
    text: str = ""
    """The source's words. A statement, a test and the target of an assignment have them."""
    lines: Lines | None = None

    def children(self) -> Iterator["Node"]:
        for value in vars(self).values():
            parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            yield from (part for part in parts if isinstance(part, Node))

    def walk(self) -> Iterator["Node"]:
        """Parents first. It does not go into a function or a class."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += () if isinstance(node, Function | Class) else reversed([*node.children()])


@dataclass(eq=False)
class Constant(Node):
    value: Term


@dataclass(eq=False)
class Name(Node):
    name: str


@dataclass(eq=False)
class Item(Node):
    owner: Node
    key: Node | None
    """None is the place after the last."""


@dataclass(eq=False)
class Field(Node):
    owner: Node
    name: str


@dataclass(eq=False)
class Operation(Node):
    """Its operands are evaluated in order. The language says what it means."""

    name: str
    operands: Sequence[Node]


@dataclass(eq=False)
class Logic(Node):
    """`and` and `or`, which give one of their operands."""

    is_and: bool
    left: Node
    right: Node


@dataclass(eq=False)
class Call(Node):
    callee: Node
    arguments: list[Node]
    keywords: dict[str, Node] = field(default_factory=dict)
    is_spread: bool = False
    """Which argument goes to which parameter is not known."""


@dataclass(eq=False)
class Container(Node):
    kind: Collection
    keys: list[Node | None]
    values: list[Node]


@dataclass(eq=False)
class Assign(Node):
    targets: list[Node]
    value: Node
    sign: str = ""
    """The operation that combines the old value with the new."""


@dataclass(eq=False)
class Opaque(Node):
    """Something that is not followed. Its parts are evaluated, and it may do anything to their values."""

    parts: list[Node]
    changes_anything: bool = False


@dataclass(eq=False)
class Block(Node):
    """Its value is that of its last part."""

    parts: list[Node]


@dataclass(eq=False)
class Arm(Node):
    test: Node | None
    body: Node


@dataclass(eq=False)
class If(Node):
    """Only the last arm may have no test. As an expression, it has the value of the arm that is taken."""

    arms: list[Arm]
    is_expression: bool = False


@dataclass(eq=False)
class Switch(Node):
    """An arm runs on into the next, until a `break`."""

    subject: Node
    arms: list[Arm]


@dataclass(eq=False)
class Loop(Node):
    test: Node
    body: Node
    step: Node | None = None
    otherwise: Node | None = None
    """Runs unless a `break` ends the loop."""
    tests_after: bool = False


@dataclass(eq=False)
class Each(Node):
    subject: Node
    target: Node
    body: Node
    key: Node | None = None
    otherwise: Node | None = None


@dataclass(eq=False)
class Jump(Node):
    kind: Literal["break", "continue"]
    levels: int = 1


@dataclass(eq=False)
class Return(Node):
    value: Node


@dataclass(eq=False)
class Raise(Node):
    name: str | None
    """Of the exception's class, if the source gives it."""
    parts: list[Node]


@dataclass(eq=False)
class Handler(Node):
    names: list[str] | None
    """The classes that it catches. None is all of them."""
    body: Node


@dataclass(eq=False)
class Try(Node):
    body: Node
    handlers: list[Handler]
    otherwise: Node | None = None
    final: Node | None = None


@dataclass(eq=False)
class Print(Node):
    value: Node


@dataclass(eq=False)
class Load(Node):
    """Runs another file."""

    path: Node
    is_once: bool = True


@dataclass(eq=False)
class Parameter(Node):
    name: str
    default: Node | None = None
    kind: Literal["value", "reference", "rest", "keywords"] = "value"


@dataclass(eq=False)
class Function(Node):
    """Also a file's own statements, which have no name."""

    name: str
    parameters: list[Parameter]
    body: Node
    owner: str = ""
    """The class of a method."""
    shared: set[str] = field(default_factory=set)
    """Variables of an outer scope, to which it may assign."""
    unfollowed: set[str] = field(default_factory=set)
    """Variables that may change where the tree does not show it."""
    is_generator: bool = False


@dataclass(eq=False)
class Class(Node):
    name: str
    bases: list[Node]
    body: Block


def last_name(node: Node) -> str:
    """`c` for `a.b.c`, and nothing for what is not a name."""
    return node.name if isinstance(node, Name | Field) else ""


def definitions(root: Node) -> Iterator[Function | Class]:
    """At any depth."""
    for node in root.walk():
        if isinstance(node, Function | Class):
            yield node
            yield from definitions(node.body)


def is_formula(node: Assign | Return) -> bool:
    """It multiplies or divides. Sums and counts are bookkeeping."""
    parts = [*node.value.walk()]
    if any(isinstance(each, Container) for each in parts):
        return False
    signs = [each.name for each in parts if isinstance(each, Operation)]
    return bool({"*", "/", "//", "classic /", "**"} & {*signs, getattr(node, "sign", "")})
