"""The tree to which each scripting language is lowered. A statement is a node whose value is not used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from modernize.languages.symbolic.analysis import Lines
from modernize.languages.symbolic.terms import Term

Collection: TypeAlias = Literal["list", "tuple", "dict", "bag"]
"""A `bag` has items in no known order."""


@dataclass(eq=False, kw_only=True)
class ScriptNode:
    """A statement or an expression. Each is equal only to itself, so it can name a guard."""

    text: str = ""
    """The source's words. A statement, a test and the target of an assignment have them."""
    lines: Lines | None = None

    def children(self) -> Iterator["ScriptNode"]:
        for value in vars(self).values():
            parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            yield from (part for part in parts if isinstance(part, ScriptNode))

    def walk(self) -> Iterator["ScriptNode"]:
        """Parents first. It does not go into a function or a class."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += () if isinstance(node, ScriptFunction | Class) else reversed([*node.children()])


@dataclass(eq=False)
class FixedValue(ScriptNode):
    """A literal."""

    value: Term


@dataclass(eq=False)
class Name(ScriptNode):
    """A variable, or the name of a function or a class."""

    name: str


@dataclass(eq=False)
class ItemAccess(ScriptNode):
    """`owner[key]`."""

    owner: ScriptNode
    key: ScriptNode | None
    """None is the place after the last."""


@dataclass(eq=False)
class FieldAccess(ScriptNode):
    """An attribute or a property of an object."""

    owner: ScriptNode
    name: str


@dataclass(eq=False)
class ScriptOperation(ScriptNode):
    """Its operands are evaluated in order. The language says what it means."""

    name: str
    operands: Sequence[ScriptNode]


@dataclass(eq=False)
class Logic(ScriptNode):
    """`and` and `or`, which give one of their operands."""

    is_and: bool
    left: ScriptNode
    right: ScriptNode


@dataclass(eq=False)
class ScriptCall(ScriptNode):
    """A call of a function or a method."""

    callee: ScriptNode
    arguments: list[ScriptNode]
    keywords: dict[str, ScriptNode] = field(default_factory=dict)
    is_spread: bool = False
    """Which argument goes to which parameter is not known."""


@dataclass(eq=False)
class Container(ScriptNode):
    """A list or a table that is written out."""

    kind: Collection
    keys: list[ScriptNode | None]
    values: list[ScriptNode]


@dataclass(eq=False)
class Assign(ScriptNode):
    """An assignment, whose value is the one assigned."""

    targets: list[ScriptNode]
    value: ScriptNode
    sign: str = ""
    """The operation that combines the old value with the new."""


@dataclass(eq=False)
class Unfollowed(ScriptNode):
    """Something that is not followed. Its parts are evaluated, and it may do anything to their values."""

    parts: list[ScriptNode]
    changes_anything: bool = False


@dataclass(eq=False)
class Block(ScriptNode):
    """Its value is that of its last part."""

    parts: list[ScriptNode]


@dataclass(eq=False)
class ChoiceArm(ScriptNode):
    """One way through a decision. With no test, it is taken when no other is."""

    test: ScriptNode | None
    body: ScriptNode


@dataclass(eq=False)
class If(ScriptNode):
    """Only the last arm may have no test. As an expression, it has the value of the arm that is taken."""

    arms: list[ChoiceArm]
    is_expression: bool = False


@dataclass(eq=False)
class Switch(ScriptNode):
    """An arm runs on into the next, until a `break`."""

    subject: ScriptNode
    arms: list[ChoiceArm]


@dataclass(eq=False)
class Loop(ScriptNode):
    """A loop that goes on while its test holds."""

    test: ScriptNode
    body: ScriptNode
    step: ScriptNode | None = None
    otherwise: ScriptNode | None = None
    """Runs unless a `break` ends the loop."""
    tests_after: bool = False


@dataclass(eq=False)
class EachLoop(ScriptNode):
    """A loop over the items of its subject."""

    subject: ScriptNode
    target: ScriptNode
    body: ScriptNode
    key: ScriptNode | None = None
    otherwise: ScriptNode | None = None


@dataclass(eq=False)
class Jump(ScriptNode):
    """A `break` or a `continue`, out of so many loops."""

    kind: Literal["break", "continue"]
    levels: int = 1


@dataclass(eq=False)
class Return(ScriptNode):
    """Ends a call with a value."""

    value: ScriptNode


@dataclass(eq=False)
class Raise(ScriptNode):
    """Raises an exception."""

    name: str | None
    """Of the exception's class, if the source gives it."""
    parts: list[ScriptNode]


@dataclass(eq=False)
class Handler(ScriptNode):
    """An arm of a `Try`."""

    names: list[str] | None
    """The classes that it catches. None is all of them."""
    body: ScriptNode


@dataclass(eq=False)
class Try(ScriptNode):
    """A body with its handlers, and what runs after it."""

    body: ScriptNode
    handlers: list[Handler]
    otherwise: ScriptNode | None = None
    final: ScriptNode | None = None


@dataclass(eq=False)
class Print(ScriptNode):
    """Writes a value to the standard output."""

    value: ScriptNode


@dataclass(eq=False)
class Load(ScriptNode):
    """Runs another file."""

    path: ScriptNode
    is_once: bool = True


@dataclass(eq=False)
class ScriptParameter(ScriptNode):
    """A parameter of a function, and how it takes its argument."""

    name: str
    default: ScriptNode | None = None
    kind: Literal["value", "reference", "rest", "keywords"] = "value"


@dataclass(eq=False)
class ScriptFunction(ScriptNode):
    """Also a file's own statements, which have no name."""

    name: str
    parameters: list[ScriptParameter]
    body: ScriptNode
    owner: str = ""
    """The class of a method."""
    shared: set[str] = field(default_factory=set)
    """Variables of an outer scope, to which it may assign."""
    unfollowed: set[str] = field(default_factory=set)
    """Variables that may change where the tree does not show it."""
    is_generator: bool = False


@dataclass(eq=False)
class Class(ScriptNode):
    """The definition of a class."""

    name: str
    bases: list[ScriptNode]
    body: Block


def last_name(node: ScriptNode) -> str:
    """`c` for `a.b.c`, and nothing for what is not a name."""
    return node.name if isinstance(node, Name | FieldAccess) else ""


def definitions(root: ScriptNode) -> Iterator[ScriptFunction | Class]:
    """At any depth."""
    for node in root.walk():
        if isinstance(node, ScriptFunction | Class):
            yield node
            yield from definitions(node.body)


def is_formula(node: Assign | Return) -> bool:
    """It multiplies or divides. Sums and counts are bookkeeping."""
    parts = [*node.value.walk()]
    if any(isinstance(each, Container) for each in parts):
        return False
    signs = [each.name for each in parts if isinstance(each, ScriptOperation)]
    return bool({"*", "/", "//", "classic /", "**"} & {*signs, getattr(node, "sign", "")})
