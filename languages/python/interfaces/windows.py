"""Tells which files of a Python side open a Tkinter window when they are run."""

import ast
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from modernize.languages.interfaces.definitions import last_name

_TOOLKITS = {"Tkinter", "tkinter", "ttk", "Tix", "customtkinter", "ttkbootstrap", "Pmw"}
_OPENING = {"Tk", "mainloop"}
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


def files_with_tk(modules: Mapping[str, ast.Module]) -> set[str]:
    """Those that import it, also by way of the side's other modules."""
    imported = {file: set(_imported(module)) for file, module in modules.items()}
    found, names = set[str](), set(_TOOLKITS)
    while more := {file for file in modules if file not in found and imported[file] & names}:
        found |= more
        names.update(path.parent.name if path.stem == "__init__" else path.stem for path in map(PurePosixPath, more))
    return found


def window_programs(modules: Mapping[str, ast.Module]) -> list[str]:
    """A file that another of them imports is a part of that one."""
    opening = [file for file in sorted(modules) if _opens_a_window(file, modules)]
    parts = {name for file in opening for name in _imported(modules[file]) if name != PurePosixPath(file).stem}
    return [file for file in opening if PurePosixPath(file).stem not in parts] or opening


def _opens_a_window(file: str, modules: Mapping[str, ast.Module]) -> bool:
    """Whether its top level can come to `Tk()` or `mainloop()`, going by names."""
    definitions: dict[str, list[ast.AST]] = {}
    for other, module in modules.items():
        loaded = (each for each in module.body if not (isinstance(each, ast.If) and "__name__" in ast.dump(each.test)))
        definitions.setdefault(PurePosixPath(other).stem, []).extend(_run(loaded))
        for node in ast.walk(module):
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                definitions.setdefault(node.name, []).append(node)
    pending, seen = list[ast.AST](_run(iter(modules[file].body))), set[str]()
    while pending:
        node = pending.pop()
        used = {last_name(each) for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute)}
        names = {*used, *_imported(node)} - seen
        if used & _OPENING:
            return True
        seen |= names
        pending += [definition for name in names for definition in definitions.get(name, ())]
    return False


def _run(statements: Iterator[ast.stmt]) -> Iterator[ast.stmt]:
    return (each for each in statements if not isinstance(each, (*_FUNCTIONS, ast.ClassDef)))


def _imported(tree: ast.AST) -> Iterator[str]:
    """Each part of each module's name."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in (getattr(node, "module", None) or "", *(alias.name for alias in node.names)):
                yield from filter(None, name.split("."))
