"""The pieces of a Python side. Python 2's tree and Python 3's give the same text for the same code."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from modernize.languages.interfaces.definitions import FunctionNode, dotted, last_name
from modernize.languages.interfaces.pieces import ANY_OBJECT, Kind, Mention, Piece
from modernize.languages.python.interfaces.changes import (
    changed_in_python_3,
    dropped_imports,
    is_outdated_method,
    names_bound_in,
)
from modernize.languages.python.outline import LONGEST_NAME
from modernize.languages.python.syntax import files_by_module, imports_of, text_if_utf_8

_WITHOUT_EFFECT = {"ctx", "annotation", "returns", "type_comment", "type_params", "kind", "simple"}
_ABOUT_THE_PACKAGE = re.compile(r"__\w+__|\w*version\w*", re.IGNORECASE)


def python_pieces(modules: Mapping[str, ast.Module], *, bytes_are_text: bool) -> Iterator[Piece]:
    """`bytes_are_text` is for a port of Python 2, whose tree does not tell the two apart."""
    if bytes_are_text:
        for node in (node for module in modules.values() for node in ast.walk(module)):
            if isinstance(node, ast.Constant) and isinstance(node.value, bytes):
                node.value = text_if_utf_8(node.value)
    files_of_module = files_by_module(modules)
    for file, module in modules.items():
        yield from _FileCutter(file, module, files_of_module, is_port=bytes_are_text).pieces.values()


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def does_nothing(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _text(tree: object, private_fields: Mapping[str, str]) -> str:
    """Without docstrings and annotations. A long chain of `elif` or `+` is too deep for recursion."""
    words, pending = [], [tree]
    while pending:
        match node := pending.pop():
            case ast.Constant(value=value):
                words.append(repr(value))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value) | float(value))):
                words.append(repr(-value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                pending.append(ast.Assign([target], value))
            case ast.Attribute(value=owner, attr=name):
                words.append(f".{private_fields.get(name, name)}")
                pending.append(owner)
            case ast.AST():
                words.append(type(node).__name__)
                pending.append(")")
                for name in node._fields:
                    if name not in _WITHOUT_EFFECT and (part := getattr(node, name, None)):
                        pending += [part, name]
            case list():
                pending += [each for each in node if not does_nothing(each)]
            case _:
                words.append(str(node))
    return " ".join(words)


def spelled(tree: ast.AST) -> str:
    """The same for all code that differs only in layout, docstrings and annotations."""
    return _text(tree, {})


def _private_fields(owner: ast.ClassDef) -> dict[str, str]:
    """For each private field that the constructor sets, a name that a port which renames the field would also get."""
    names: dict[str, str] = {}
    seen: Counter[str] = Counter()
    constructors = (each for each in owner.body if isinstance(each, ast.FunctionDef) and each.name == "__init__")
    for node in (node for each in constructors for node in ast.walk(each)):
        match node:
            case (
                ast.Assign(targets=[ast.Attribute(attr=name)], value=value)
                | ast.AnnAssign(target=ast.Attribute(attr=name), value=ast.expr() as value)
            ) if _is_private(name) and name not in names:
                first_value = _text(value, names)
                seen[first_value] += 1
                names[name] = f"({first_value} {seen[first_value]})"
    return names


def _is_plain_data(node: ast.expr | None) -> bool:
    return node is not None and not any(isinstance(each, ast.Name) for each in ast.walk(node))


def _local_names(function: FunctionNode) -> set[str]:
    nodes = list(ast.walk(function))
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(getattr(node, "ctx", None), ast.Store):
            bound.add(node.id)
    return bound - {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _note_arguments(piece: Piece, function: FunctionNode) -> None:
    arguments = function.args
    is_bound = bool(piece.owner) and "staticmethod" not in map(last_name, function.decorator_list)
    piece.named_parameters = len(arguments.posonlyargs) + len(arguments.args) - is_bound
    read = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    for stars, parameter in (("*", arguments.vararg), ("**", arguments.kwarg)):
        if parameter and parameter.arg in read:
            piece.extra_arguments.add(stars + parameter.arg)
    for parameter, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        if default:
            piece.keyword_defaults[parameter.arg] = _text(default, {})


class _FileCutter:
    """Cuts one file into pieces."""

    def __init__(
        self, file: str, module: ast.Module, files_of_module: Mapping[str, list[str]], *, is_port: bool
    ) -> None:
        """`is_port` says that it is a port of Python 2."""
        self._is_port = is_port
        self._bound = names_bound_in(module.body)
        self._members = {
            each.name: names_bound_in(each.body) for each in ast.walk(module) if isinstance(each, ast.ClassDef)
        }
        self._file = file
        self._files_of_module = files_of_module
        imports = [pair for node in ast.walk(module) for pair in imports_of(node)]
        self._imported = {name: target for name, target in imports if name != "*"}
        self._starred = [target.split(".")[-2] for name, target in imports if name == "*" and "." in target]
        self._futures = {name for name, target in imports if target.startswith("__future__.") and not is_port}
        self.pieces: dict[tuple[Kind, str, str], Piece] = {}
        top = self._piece("file")
        top.loads = {str(folder / "__init__.py") for folder in PurePosixPath(file).parents}
        self._read(module.body, top, "", {})
        # Statements beside definitions set a module up. Without any, the file is a script.
        top.is_public = all(piece.kind in ("file", "variable") for piece in self.pieces.values())
        top.is_public |= any(isinstance(each, ast.Expr) and not does_nothing(each) for each in module.body)
        for piece in self.pieces.values():
            piece.outdated |= dropped_imports(module.body, files_of_module)

    def _piece(self, kind: Kind, name: str = "", owner: str = "") -> Piece:
        """A name that is defined twice, as a property is with its setter, makes one piece."""
        is_public = not _is_private(name) and not _is_private(owner)
        return self.pieces.setdefault((kind, owner, name), Piece(self._file, kind, name, owner, is_public=is_public))

    def _read(self, body: Sequence[ast.stmt], outer: Piece, owner: str, fields: Mapping[str, str]) -> None:
        for node in body:
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self._read_function(node, owner, fields)
                case ast.ClassDef(name=name) if not owner:
                    piece = self._piece("class", name)
                    bases = [base for base in node.bases if dotted(base) != "object"]
                    piece.text += "class"
                    self._add(piece, [*bases, *node.keywords, *node.decorator_list])
                    self._read(node.body, piece, name, _private_fields(node))
                case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                    self._add(self._piece("main"), node.body, runs_on_loading=False)
                case ast.Import() | ast.ImportFrom():
                    self._note(outer, node, set())
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=value)
                ) if not owner or (value and not name.startswith("_")):
                    piece = self._piece("variable", name, owner)
                    is_constant = _is_plain_data(value) and not _ABOUT_THE_PACKAGE.fullmatch(name)
                    piece.is_public &= is_constant or self._is_alias(value, owner)
                    self._add(piece, [node])
                    if owner and value:
                        # The class must not mention the name, or making an instance would count as reading it.
                        outer.text += name
                        self._add(outer, [value])
                case ast.If(test=test, body=chosen, orelse=otherwise):
                    self._add(outer, [test])
                    self._read([*chosen, *otherwise], outer, owner, fields)
                case ast.Try():
                    handled = [each for handler in node.handlers for each in handler.body]
                    self._read([*node.body, *handled, *node.orelse, *node.finalbody], outer, owner, fields)
                case _ if not does_nothing(node):
                    self._add(outer, [node])

    def _is_alias(self, value: ast.expr | None, owner: str) -> bool:
        """Whether it is a function or a class that was defined above."""
        name = dotted(value)
        keys = ("function", "", name), ("class", "", name), ("method", owner, name)
        return any(key in self.pieces for key in keys)

    def _read_function(self, node: FunctionNode, owner: str, fields: Mapping[str, str]) -> None:
        piece = self._piece("method" if owner else "function", node.name, owner)
        piece.lines.add(node.lineno)
        self._note(piece, node, _local_names(node))
        _note_arguments(piece, node)
        inner = [each for each in ast.walk(node) if isinstance(each, ast.stmt)]
        piece.outdated |= dropped_imports(inner, self._files_of_module)
        if owner and is_outdated_method(node.name, self._members[owner]):
            piece.outdated.add(node.name)
        libraries = self._libraries_of(piece)
        piece.text += _text(node, {}) + libraries
        piece.renamed_text += _text(node, fields) + libraries if fields else ""
        for decorator in node.decorator_list:
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            piece.called_on_loading.update(self._mentions(called, set()))
            match decorator:
                case ast.Call(args=[ast.Constant(value=str(path)), *_]) if path[:1] in ("", "/"):
                    piece.routes.add(path)

    def _libraries_of(self, piece: Piece) -> str:
        """What it takes from outside the side. The same code means something else once an import has changed."""
        targets = {
            self._imported[each.name] for each in piece.mentions if not each.qualifier and each.name in self._imported
        }
        return " ".join(sorted(each for each in targets if each.partition(".")[0] not in self._files_of_module))

    def _add(self, piece: Piece, nodes: Sequence[ast.AST], *, runs_on_loading: bool = True) -> None:
        for node in nodes:
            piece.text += _text(node, {})
            self._note(piece, node, set())
            for call in ast.walk(node):
                if runs_on_loading and isinstance(call, ast.Call):
                    piece.called_on_loading.update(self._mentions(call.func, set()))

    def _note(self, piece: Piece, tree: ast.AST, local_names: set[str]) -> None:
        bound = self._bound | local_names
        piece.outdated.update(changed_in_python_3(tree, bound, self._futures, is_port=self._is_port))
        hints = (getattr(node, key, None) for node in ast.walk(tree) for key in ("annotation", "returns"))
        in_hints = {part for hint in hints if hint for part in ast.walk(hint)}
        for node in ast.walk(tree):
            if node in in_hints:
                continue
            piece.mentions.update(self._mentions(node, local_names))
            for _, target in imports_of(node):
                words = target.split(".")
                for count in range(1, len(words) + 1):
                    piece.loads.update(self._files_of_module.get(".".join(words[:count]), ()))
            match node:
                case ast.Constant(value=str(text)) if len(text) < LONGEST_NAME:
                    piece.texts.add(text)
                case ast.Name(id="getattr" | "globals" | "locals" | "vars" | "eval" | "methodcaller"):
                    piece.computes_names = True

    def _mentions(self, node: ast.AST, local_names: set[str]) -> Iterator[Mention]:
        if isinstance(node, ast.Attribute):
            yield Mention(node.attr, ANY_OBJECT)
            if (holder := last_name(node.value)) and dotted(node).partition(".")[0] not in local_names:
                yield Mention(node.attr, self._imported.get(holder, holder).rpartition(".")[2])
        elif isinstance(node, ast.Name) and node.id not in local_names:
            yield Mention(node.id)
            yield from (Mention(node.id, module) for module in self._starred)
            if node.id in self._imported:
                module, _, name = self._imported[node.id].rpartition(".")
                yield Mention(name, module.rpartition(".")[2] or PurePosixPath(self._file).parent.name)
