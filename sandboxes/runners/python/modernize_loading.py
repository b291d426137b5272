"""Finds, compiles and imports the side's modules."""

import ast
import gc
import importlib
import os
import re
import select
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import CodeType, ModuleType
    from typing import Any

ROOT = "/app"
INNER_FOLDERS = [each for each in sys.path if each.startswith(ROOT + "/") and each != ROOT + "/vendor"]
"""Those in which the project keeps its packages, such as src."""
PYTHON_2 = sys.version_info[0] == 2
BUILTINS = sys.modules[type.__module__]
# Importing these does something that a case should see for itself.
NEVER_AHEAD = frozenset(["__main__", "__future__", "antigravity", "this", "readline"])

if "/deps" in sys.path:
    site.addsitedir("/deps")  # Python 2's namespace packages, such as zope.interface, need their .pth files read.


def native(text):
    # type: (Any) -> Any
    return text.encode("utf-8") if PYTHON_2 else text


def _source(path):
    # type: (str) -> Any
    with open(path, "rU" if PYTHON_2 else "rb") as source:
        return source.read()


def parse(path):
    # type: (str) -> ast.Module
    text = _source(path)  # type: bytes
    return ast.parse(text, path)


def imports_on_loading(statements, only_certain):
    # type: (Iterable[ast.AST], bool) -> Iterator[tuple[int, str]]
    """The level and the name of all that may be a module, outside functions."""
    for node in statements:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield 0, alias.name
        elif isinstance(node, ast.ImportFrom):
            yield node.level, node.module or ""
            for alias in node.names:
                yield node.level, ".".join(filter(None, [node.module, alias.name]))
        elif not only_certain and "FunctionDef" not in type(node).__name__ and not isinstance(node, ast.expr):
            for found in imports_on_loading(ast.iter_child_nodes(node), only_certain):
                yield found


def _has_relative_imports(path):
    # type: (str) -> bool
    return os.path.isfile(path) and bool(re.search(b"(?m)^from \\.[\\w. ]*import", _source(path)))


class Entry(object):
    """The file that an operation starts in."""

    def __init__(self, path, is_script):
        # type: (str, bool) -> None
        self.path = os.path.join(ROOT, native(path))
        folder = top = os.path.dirname(self.path)
        is_module = not is_script or _has_relative_imports(self.path)
        while is_module and top != ROOT and os.path.exists(os.path.join(top, "__init__.py")):
            top = os.path.dirname(top)
        self.folders = [top] if os.path.isdir(top) else []
        # In Python 3 a plain folder is a package too, and its modules may use relative imports.
        start = ROOT if top == folder and not PYTHON_2 else top
        if not PYTHON_2:
            start = max([each for each in INNER_FOLDERS if self.path.startswith(each + "/")] or [start], key=len)
        name = os.path.splitext(os.path.relpath(self.path, start))[0]
        self.module_name = name.replace("/__init__", "").replace("/", ".")
        self.package = self.module_name.rpartition(".")[0] if is_script and is_module else ""
        """Of a script that only `python -m` can start."""

    def _own_files(self, level, name, importer):
        # type: (int, str, str) -> list[str]
        beside = os.path.normpath(os.path.join(importer, *[".."] * max(level, 1)))
        starts = self.folders + [ROOT] + INNER_FOLDERS
        if level:
            starts = [beside]
        elif PYTHON_2:
            starts.insert(0, beside)
        for start in starts:
            parts = name.split(".")
            stems = [os.path.join(start, *parts[: count + 1]) for count in range(len(parts))]
            files = [stem + end for stem in stems for end in (".py", "/__init__.py") if os.path.isfile(stem + end)]
            if files:
                return files
        return []

    def walk(self, only_certain):
        # type: (bool) -> Iterator[tuple[str, str]]
        """Each ("own", file) and ("library", name) that loading the entry may import."""
        pending, seen = [self.path], {self.path}
        while pending:
            path = pending.pop()
            yield "own", path
            try:
                tree = parse(path)
            except (SyntaxError, ValueError, EnvironmentError):
                continue
            for level, name in imports_on_loading(tree.body, only_certain):
                files = self._own_files(level, name, path)
                pending += [each for each in files if each not in seen]
                seen.update(files)
                if not files and not level:
                    yield "library", name

    def libraries(self):
        # type: () -> list[str]
        return [name for kind, name in self.walk(only_certain=False) if kind == "library"]

    def module(self):
        # type: () -> ModuleType
        if self.path.endswith(".py") and self.module_name.count(".") <= self.path.count("/") - 2:
            module = importlib.import_module(self.module_name)
            if getattr(module, "__file__", None) == self.path:
                return module
        # Its name is not one that `import` can take, or belongs to a built-in module.
        module = sys.modules["modernize_entry"] = type(sys)("modernize_entry")
        module.__file__ = self.path
        exec(compiled(self.path), module.__dict__)
        return module


REWRITERS = []  # type: list[Any]
"""Functions that may change the syntax tree of one of the side's files, given its path."""
SUBSTITUTES = []  # type: list[Any]
"""Functions that may give other code for one of the side's files, given its path. They apply the rewriters too."""
_compiled = {}  # type: dict[str, CodeType]


def compiled(path):
    # type: (str) -> CodeType
    if path not in _compiled:
        substitutes = filter(None, (substitute(path) for substitute in SUBSTITUTES))
        _compiled[path] = next(iter(substitutes), None) or _compile(path)
    return _compiled[path]


def _compile(path):
    # type: (str) -> CodeType
    if not REWRITERS:  # By way of a tree it takes three times as long.
        return compile(_source(path), path, "exec", 0, True)
    tree = parse(path)
    for rewrite in REWRITERS:
        rewrite(tree, path)
    return compile(tree, path, "exec", 0, True)


def import_from_memory():
    # type: () -> None
    """The root is read-only, so there is no bytecode on disk, and each case would compile its modules again."""
    if PYTHON_2:
        return
    loader = importlib.import_module("importlib.machinery").SourceFileLoader
    from_disk = loader.get_code
    loader.get_code = lambda self, name: compiled(self.path) if is_own(self.path) else from_disk(self, name)


def is_own(path):
    # type: (object) -> bool
    return str(path).startswith(ROOT + "/")


def import_libraries(names):
    # type: (Iterable[str]) -> None
    for name in names:
        if name not in sys.modules and name not in NEVER_AHEAD:
            try:
                importlib.import_module(name)
            except Exception:  # It was no module, or the case will meet this error itself.
                pass


def open_descriptors():
    # type: () -> int
    """How many there are. Since Linux 6.2 the folder's size says so, in a fifth of the time that a listing takes."""
    return os.stat("/proc/self/fd").st_size or len(os.listdir("/proc/self/fd"))


def freeze_heap():
    # type: () -> None
    """Keeps the collector off the host's objects, whose pages each child would otherwise have to copy."""
    getattr(gc, "freeze", gc.collect)()


class LateImports(object):
    """Libraries that a case imported by itself. The host imports them too, so that later cases need not."""

    def __init__(self):
        # type: () -> None
        self._read_end, self.write_end = os.pipe()
        fcntl = importlib.import_module("fcntl")
        for end in (self._read_end, self.write_end):
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_NONBLOCK)
        self._known = set(sys.modules)
        self._expected = len(sys.modules)

    def report(self):
        # type: () -> None
        if len(sys.modules) == self._expected:
            return
        names = [name for name in sys.modules if name not in self._known and not _is_own_module(name)]
        try:
            os.write(self.write_end, (" ".join(names)[:60000] + " ").encode())
        except (EnvironmentError, UnicodeError):
            pass

    def catch_up(self):
        # type: () -> None
        if select.select([self._read_end], [], [], 0)[0]:
            names = [str(name) for name in os.read(self._read_end, 65536).decode("ascii", "ignore").split()]
            import_libraries(names)
            self._known.update(names, sys.modules)
            self._expected = len(sys.modules)
            freeze_heap()


def _is_own_module(name):
    # type: (str) -> bool
    top = sys.modules.get(name.partition(".")[0])
    places = [getattr(top, "__file__", None)] + list(getattr(top, "__path__", None) or [])
    return top is None or any(map(is_own, places))


def check(setup):
    # type: (dict[str, Any]) -> None
    """Exits with a message if the entry, or a module that it is sure to import, has a syntax error."""
    files = list(Entry(setup["path"], setup["kind"] == "program").walk(only_certain=True))
    if "has_windows" in setup:
        try:
            importlib.import_module("modernize_tk")
        except (ImportError, EnvironmentError) as problem:
            sys.exit("This Python has no Tkinter (%s). Install it in the side's `image`, or name none." % problem)
    if setup["stubs"]:
        importlib.import_module("modernize_stubs").Stubs(setup["stubs"])
        files += [("own", os.path.join(ROOT, stub["path"])) for stub in setup["stubs"]]
    for kind, path in files:
        try:
            if kind == "own":
                compiled(path)
        except (SyntaxError, ValueError, EnvironmentError) as problem:
            place = "%s:%s" % (os.path.relpath(path, ROOT), getattr(problem, "lineno", 1))
            sys.exit("%s: %s: %s" % (place, type(problem).__name__, getattr(problem, "msg", problem)))
