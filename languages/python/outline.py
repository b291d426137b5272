"""Cuts a file into the units that run as a whole, and lists the names that each uses."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from modernize.languages.language import Heading
from modernize.languages.python.syntax import dotted_name, imports_of, is_main_test, text_in

_Function = ast.FunctionDef | ast.AsyncFunctionDef

ROUTING_CALLS = ("route", "api_route", "get", "post", "put", "patch", "delete", "head", "options", "websocket")
LONGEST_NAME = 80
"""A longer text is not taken for the name of something. Keeping all texts would only cost memory."""
_STORING_CALLS = ("append", "add", "insert", "setdefault", "register")

BranchesByStatement = Mapping[tuple[int, int], Sequence[tuple[int, bool]]]
"""For the line and column of a statement, each branch probe in it and whether that is inside a function."""


class RoutePattern(NamedTuple):
    """The requests that a decorator sends to its function."""

    path: str
    methods: list[str]
    """Empty if any may match."""


@dataclass(eq=False)
class CodeUnit:
    """A piece of a file that runs, or not, as a whole."""

    kind: Literal["module", "main", "variable", "class", "function"]
    """`main`: under `if __name__ == "__main__"`. `variable`: an assignment in the module."""
    file: str
    names: list[str] = field(default_factory=list)
    children: "list[CodeUnit]" = field(default_factory=list)
    uses: set[str] = field(default_factory=set)
    """Names that are not local, each with the attributes that follow it."""
    attributes: set[str] = field(default_factory=set)
    """Of any object. `*` stands for a `getattr` whose name is computed."""
    texts: set[str] = field(default_factory=set)
    decorators: Sequence[str] = ()
    bases: Sequence[str] = ()
    routes: Sequence[RoutePattern] = ()
    stores: Sequence[str] = ()
    """The variables in which a function keeps one of its arguments."""
    branches: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """On which its statements start."""
    loading_branches: list[int] = field(default_factory=list)
    """Those outside functions, which run as the file is loaded."""
    loading_lines: list[int] = field(default_factory=list)


class FileOutline:
    """The units and the imports of a file. It keeps nothing of the tree."""

    def __init__(self, file: str, tree: ast.Module, branches: BranchesByStatement) -> None:
        self.module = CodeUnit("module", file)
        self.units = [self.module]
        self.imports: list[tuple[str, str]] = []
        self._unplaced = dict(branches)
        # A long chain of `elif` or `+` is too deep for recursion.
        pending: list[tuple[ast.AST, CodeUnit, frozenset[str], bool]] = [(tree, self.module, frozenset(), False)]
        while pending:
            node, unit, hidden, is_in_function = pending.pop()
            if isinstance(node, _Function):
                hidden, is_in_function = hidden | _local_names(node), True
            if isinstance(node, ast.stmt | ast.excepthandler | ast.pattern):
                if opened := _unit_opened_by(node, unit):
                    unit.children.append(opened)
                    self.units.append(unit := opened)
                self._note_statement(node, unit, is_in_function)
            pending += [(part, unit, hidden, is_in_function) for part in _note_names(node, unit, hidden)[::-1]]
        # Where two interpreters place a statement differently, its branches count for all who load the file.
        self.module.branches += [branch for each in self._unplaced.values() for branch, _ in each]

    def _note_statement(self, node: ast.stmt | ast.excepthandler | ast.pattern, unit: CodeUnit, is_inner: bool) -> None:
        self.imports += imports_of(node)
        branches = self._unplaced.pop((node.lineno, node.col_offset), ())
        for branch, is_in_function in branches:
            (unit.branches if is_in_function else unit.loading_branches).append(branch)
        # An `if` has no probes where no input can sway it, and then neither coverage nor an audit should count it.
        if branches or not isinstance(node, ast.If):
            (unit.lines if is_inner else unit.loading_lines).append(node.lineno)


def headings_in(tree: ast.Module) -> list[Heading]:
    headings = []
    for node in ast.walk(tree):
        if isinstance(node, _Function | ast.ClassDef):
            line = min(each.lineno for each in (node, *node.decorator_list))
            headings.append(Heading(line, node.name, 2 if node.col_offset else int(isinstance(node, _Function))))
    return sorted(headings)


def _unit_opened_by(node: ast.AST, outer: CodeUnit) -> CodeUnit | None:
    if isinstance(node, _Function | ast.ClassDef):
        unit = CodeUnit("function", outer.file, [node.name], decorators=[*map(dotted_name, node.decorator_list)])
        unit.routes = [*filter(None, map(_route, node.decorator_list))]
        if isinstance(node, ast.ClassDef):
            unit.kind, unit.bases = "class", [*map(dotted_name, node.bases)]
        else:
            unit.stores = [*_stores(node)]
        return unit
    if outer.kind != "module":
        return None
    # A statement that fills a variable of the module matters only to code that uses the variable.
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return CodeUnit("variable", outer.file, [_root(each) for target in targets for each in _elements(target)])
    return CodeUnit("main", outer.file) if isinstance(node, ast.If) and is_main_test(node.test) else None


def _note_names(node: ast.AST, unit: CodeUnit, hidden: frozenset[str]) -> list[ast.AST]:
    """Gives the parts of the node that are still to be read."""
    match node:
        case ast.Attribute() | ast.Name(ctx=ast.Load()):
            names: list[str] = []
            while isinstance(node, ast.Attribute):
                names.append(node.attr)
                node = node.value
            unit.attributes.update(names)
            if not isinstance(node, ast.Name):
                return [node]
            if node.id not in hidden:
                unit.uses.add(".".join([node.id, *reversed(names)]))
            return []
        case ast.Constant(value=str(text)) if len(text) < LONGEST_NAME and " " not in text:
            unit.texts.add(text)
        case ast.Call(func=callee, args=[_, name, *_]) if dotted_name(callee) == "getattr" and text_in(name) is None:
            unit.attributes.add("*")
    return list(ast.iter_child_nodes(node))


def _root(node: ast.expr) -> str:
    return dotted_name(node).partition(".")[0]


def _elements(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]


def _route(decorator: ast.expr) -> RoutePattern | None:
    verb = dotted_name(decorator).rpartition(".")[2]
    if verb not in ROUTING_CALLS or not isinstance(decorator, ast.Call) or not decorator.args:
        return None
    if (path := text_in(decorator.args[0])) is None or path[:1] not in ("", "/"):
        return None
    if not verb.endswith("route"):
        return RoutePattern(path, [verb.upper()])
    listed = (keyword.value for keyword in decorator.keywords if keyword.arg in ("methods", "method"))
    methods = [(text_in(each) or "").upper() for value in listed for each in _elements(value)]
    return RoutePattern(path, methods if all(methods) else [])


def _stores(function: _Function) -> Iterator[str]:
    """The tables in which it keeps an argument, as a decorator that registers functions does."""
    nodes = list(ast.walk(function))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        match node:
            case ast.Assign(targets=targets, value=value):
                tables: list[ast.expr] = [each for each in targets if isinstance(each, ast.Subscript)]
                values = [value]
            case ast.Call(func=ast.Attribute(value=table, attr=method), args=values) if method in _STORING_CALLS:
                tables = [table]
            case _:
                continue
        if any(isinstance(each, ast.Name) and each.id in parameters for value in values for each in _elements(value)):
            yield from map(_root, tables)


def _local_names(function: _Function) -> set[str]:
    """Less those that its defaults and decorators read, which are outside it."""
    heading = [node for part in (function.args, *function.decorator_list) for node in ast.walk(part)]
    bound = {node.arg for node in heading if isinstance(node, ast.arg)}
    outer = {node.id for node in heading if isinstance(node, ast.Name)}
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                bound.add(node.id)
        elif isinstance(node, ast.Global):
            outer.update(node.names)
        elif isinstance(node, _Function | ast.ClassDef):
            outer.update(name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            pending += ast.iter_child_nodes(node)
    return bound - outer
