"""The statements of a Python file, without its docstrings and the annotations that nothing reads."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from modernize.languages.interfaces.definitions import FunctionNode, dotted, last_name
from modernize.languages.python.interfaces.changes import names_bound_in
from modernize.languages.python.interfaces.pieces import does_nothing, spelled
from modernize.languages.statements import TOP, Listing, PieceKey, Statement

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_READS_ANNOTATIONS = re.compile(r"register|validate\w*|get|post|put|patch|delete|api_route|command|callback|beartype")
"""Decorators that convert, check or dispatch by a function's annotations."""
_HOLDS_FIELDS = re.compile(r"dataclass|define|frozen|s|NamedTuple")
_CONVERTS_FIELDS = re.compile(r"\b(pydantic|msgspec|sqlmodel|BaseModel)\b")
_ONLY_FOR_TYPES = ("typing", "typing_extensions")
_EXITS = ("sys.exit", "exit", "quit", "os._exit")


@dataclass(frozen=True)
class _Scope:
    """Where a statement stands."""

    piece: PieceKey = TOP
    place: str = ""
    is_in_function: bool = False
    owner: ast.ClassDef | None = None
    returns_to: int = 0
    raises_to: int = 0
    breaks_to: int = 0


def python_listing(file: str, module: ast.Module) -> Listing:
    reader = _Reader(module)
    listing, path = reader.listing, PurePosixPath(file)
    listing.defined = {*names_bound_in(module.body), *listing.imports}
    listing.defined.update(name for kind, owner, name in (each.piece for each in listing.statements) if not owner)
    named = _named_in_all(module)
    listing.is_listed = named is not None
    if named is None:
        own = (each.piece for each in listing.statements if each.piece[0] in ("function", "class"))
        named = {name for _, _, name in own}
        if path.stem == "__init__":
            inner = (".", *(f"{folder}." for folder in path.parent.parts))
            named.update(name for name, target in listing.imports.items() if target.startswith(inner))
    listing.offered = {name for name in named if name.isidentifier() and not name.startswith("_")}
    return listing


def _named_in_all(module: ast.Module) -> set[str] | None:
    """None unless `__all__` is written out."""
    values = []
    for node in module.body:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id="__all__")], value=value)
                | ast.AugAssign(target=ast.Name(id="__all__"), value=value)
                | ast.AnnAssign(target=ast.Name(id="__all__"), value=ast.expr() as value)
            ):
                values.append(value)
    lists = [each for each in values if isinstance(each, ast.List | ast.Tuple)]
    if not values or lists != values:
        return None
    return {str(item.value) for each in lists for item in each.elts if isinstance(item, ast.Constant)}


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    source = ""
    if isinstance(node, ast.ImportFrom):
        source = "." * (node.level or 0) + (f"{node.module}." if node.module else "")
    for alias in node.names:
        yield (source + "*" if alias.name == "*" else alias.asname or alias.name), source + alias.name


def _end(node: ast.AST) -> int:
    return getattr(node, "end_lineno", None) or max(getattr(each, "lineno", 0) for each in ast.walk(node))


def _called(decorator: ast.expr) -> str:
    return last_name(decorator.func if isinstance(decorator, ast.Call) else decorator)


def _annotations(node: ast.AST) -> str:
    hints = (getattr(each, key, None) for each in ast.walk(node) for key in ("annotation", "returns"))
    return "".join(f" : {spelled(hint)}" for hint in hints if hint)


class _Reader:
    """Lists the statements of one module."""

    def __init__(self, module: ast.Module) -> None:
        self.listing = Listing()
        imports = (each for each in ast.walk(module) if isinstance(each, ast.Import | ast.ImportFrom))
        self._converts_fields = any(_CONVERTS_FIELDS.search(target) for each in imports for _, target in _imports(each))
        last = _end(module.body[-1]) if module.body else 0
        # An explicit stack, since a long chain of `elif` is too deep for recursion.
        pending = [self._block(module.body, _Scope(returns_to=last, raises_to=last))]
        while pending:
            if inner := next(pending[-1], None):
                pending.append(self._block(*inner))
            else:
                pending.pop()

    def _block(self, nodes: Sequence[ast.AST], scope: _Scope) -> Iterator[tuple[Sequence[ast.AST], _Scope]]:
        """Adds the statements, and yields each block inside them in its turn."""
        for node in nodes:
            if isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
                yield node.orelse, scope
            elif isinstance(node, ast.Import | ast.ImportFrom) and not scope.place:
                for name, target in _imports(node):
                    if target.endswith("*"):
                        self.listing.starred.add(target.rstrip(".*").rpartition(".")[2])
                    if target != "__future__.annotations" and target.partition(".")[0] not in _ONLY_FOR_TYPES:
                        self.listing.imports[name] = target
            elif not self._is_idle(node, scope):
                own = self._scope_of(node, scope)
                self._add(node, own)
                yield from self._inner(node, own)

    def _is_idle(self, node: ast.AST, scope: _Scope) -> bool:
        if isinstance(node, FunctionNode):
            return "overload" in map(last_name, node.decorator_list)
        if isinstance(node, ast.AnnAssign) and not node.value:
            owner = scope.owner
            makers = map(_called, [*owner.decorator_list, *owner.bases]) if owner else ()
            return not (owner and self._converts_fields) and not any(map(_HOLDS_FIELDS.fullmatch, makers))
        return does_nothing(node)

    def _scope_of(self, node: ast.AST, scope: _Scope) -> _Scope:
        """With the piece that pieces.py gives the statement to."""
        kind, _, owner = scope.piece
        if scope.is_in_function or kind not in ("file", "class"):
            return scope
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                return replace(scope, piece=("method" if owner else "function", owner, name))
            case ast.ClassDef(name=name) if not owner:
                return replace(scope, piece=("class", "", name))
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                return replace(scope, piece=("main", "", ""))
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)) if not owner:
                return replace(scope, piece=("variable", "", name))
        return scope

    def _add(self, node: ast.AST, scope: _Scope) -> None:
        head = copy.copy(node)
        blocks = [name for name in _BLOCKS if isinstance(getattr(node, name, None), list)]
        for name in blocks:
            setattr(head, name, [])
        text = spelled(head)
        if isinstance(node, FunctionNode):
            if any(_READS_ANNOTATIONS.fullmatch(_called(each)) for each in node.decorator_list):
                text += _annotations(head)
        elif isinstance(node, ast.AnnAssign) and scope.owner and self._converts_fields:
            text += _annotations(head)
        lines = [each.lineno for each in ast.walk(head) if hasattr(each, "lineno")]
        first = getattr(node, "lineno", None) or min(lines)
        statement = Statement(first, max(lines) if blocks else _end(node), text, scope.piece, scope.place)
        statement.is_heading = isinstance(node, FunctionNode)
        statement.opens = bool(blocks)
        statement.runs = not isinstance(node, ast.Try | ast.Global | ast.Nonlocal)
        match node:
            case ast.Return():
                statement.skips_to = scope.returns_to
            case ast.Break() | ast.Continue():
                statement.skips_to = scope.breaks_to
            case ast.Raise():
                statement.skips_to = scope.raises_to
            case ast.Expr(value=ast.Call(func=callee)) if dotted(callee) in _EXITS:
                statement.skips_to = scope.raises_to
        self.listing.statements.append(statement)

    def _inner(self, node: ast.AST, scope: _Scope) -> Iterator[tuple[Sequence[ast.AST], _Scope]]:
        if isinstance(node, FunctionNode):
            scope = _Scope(scope.piece, scope.place, True, None, _end(node), _end(node))
        elif isinstance(node, ast.ClassDef):
            scope = replace(scope, owner=node)
        for name in _BLOCKS:
            if not (block := getattr(node, name, None)) or not isinstance(block, list):
                continue
            inner = replace(scope, place=f"{scope.place}/{name}")
            if name == "body" and isinstance(node, ast.For | ast.AsyncFor | ast.While):
                inner = replace(inner, breaks_to=_end(block[-1]))
            if name == "body" and getattr(node, "handlers", None):
                inner = replace(inner, raises_to=_end(block[-1]))
            if name != "finalbody" and (final := getattr(node, "finalbody", None)):
                last = final[0].lineno - 1
                ends = (min(last, each) for each in (inner.returns_to, inner.raises_to, inner.breaks_to))
                inner = _Scope(inner.piece, inner.place, inner.is_in_function, inner.owner, *ends)
            yield block, inner
