"""The functions, classes and constants of a side, found by name. PHP comes here as Python's syntax tree too."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import ClassVar, Generic, TypeVar

Node = TypeVar("Node", covariant=True)
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, eq=False)
class Defined(Generic[Node]):
    """A function, a class or a value, and where it stands."""

    file: str
    name: str
    node: Node
    owner: str = ""
    """The class of a method."""


def dotted(node: ast.AST | None) -> str:
    """`a.b.c`, or nothing for any other expression."""
    if isinstance(node, ast.Attribute):
        return (owner := dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    return node.attr if isinstance(node, ast.Attribute) else dotted(node)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if isinstance(statement, ast.If | ast.Try):
            yield from _statements([*statement.body, *statement.orelse])


class Definitions:
    """What a side defines. Its habits are Python's, and a language with others has a subclass."""

    constructor: ClassVar[str] = "__init__"
    member_separator: ClassVar[str] = "."
    passes_self: ClassVar[bool] = True
    """A method's first parameter is its object."""
    calls_texts: ClassVar[bool] = False
    """A text can be called, as the function of that name."""
    makes_arrays_on_storing: ClassVar[bool] = False
    """A variable that was never set becomes an array when something is stored in it."""

    def __init__(self, modules: Mapping[str, ast.Module]) -> None:
        self.modules = modules
        self.functions: list[Defined[FunctionNode]] = []
        self.classes: list[Defined[ast.ClassDef]] = []
        self.module_names = {part for file in modules for part in PurePosixPath(file).with_suffix("").parts}
        self._functions: defaultdict[tuple[str, str], list[Defined[FunctionNode]]] = defaultdict(list)
        self._classes: defaultdict[str, list[Defined[ast.ClassDef]]] = defaultdict(list)
        self._values: defaultdict[str, list[Defined[ast.expr]]] = defaultdict(list)
        for file, module in modules.items():
            self._read(file, module.body, "")

    def _folded(self, name: str) -> str:
        """What all the spellings of one name have in common."""
        return name

    def _read(self, file: str, body: list[ast.stmt], owner: str) -> None:
        for node in _statements(body):
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self.functions.append(Defined(file, node.name, node, owner))
                    self._functions[self._folded(owner), self._folded(node.name)].append(self.functions[-1])
                case ast.ClassDef() if not owner:
                    self.classes.append(Defined(file, node.name, node))
                    self._classes[self._folded(node.name)].append(self.classes[-1])
                    self._read(file, node.body, node.name)
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    self._values[f"{owner}.{name}" if owner else name].append(Defined(file, name, value))

    @staticmethod
    def _nearest(found: list[Defined[Node]], file: str) -> Defined[Node] | None:
        return next((each for each in found if each.file == file), found[0] if found else None)

    def function(self, name: str, file: str) -> Defined[FunctionNode] | None:
        return self._nearest(self._functions.get(("", self._folded(name)), []), file)

    def class_(self, name: str, file: str) -> Defined[ast.ClassDef] | None:
        return self._nearest(self._classes.get(self._folded(name), []), file)

    def value(self, name: str, file: str) -> Defined[ast.expr] | None:
        return self._nearest(self._values.get(name, []), file)

    def ancestry(self, name: str, file: str) -> list[Defined[ast.ClassDef]]:
        """The class, then those of the side's own that it inherits from."""
        found = list(filter(None, [self.class_(name, file)]))
        for each in found:
            bases = (self.class_(last_name(base), each.file) for base in each.node.bases)
            found += [base for base in bases if base and base not in found]
        return found

    def method(self, owner: str, name: str, file: str) -> Defined[FunctionNode] | None:
        keys = ((self._folded(each.name), self._folded(name)) for each in self.ancestry(owner, file))
        return next((self._nearest(self._functions[key], file) for key in keys if key in self._functions), None)

    def reference(self, function: Defined[FunctionNode]) -> str:
        if function.owner:
            return f"{function.file}:{function.owner}{self.member_separator}{function.name}"
        return f"{function.file}:{function.name}"
