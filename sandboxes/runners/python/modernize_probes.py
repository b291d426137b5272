"""Makes the host run the probed code that instrument.py has left in a tree, and write each case's record."""

import atexit
import importlib
import marshal
import os
import sys

import modernize_loading as loading
import modernize_observers as observers
import modernize_operands as operands
from modernize_record import take_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

FOLDER = "/probes"
RECORD = 7
PLACEHOLDER = "\0modernize:"
"""Probed code has constants that start so. Observers and latches replace them, so no name can hide or reveal one."""
CODE_FIELDS = "argcount nlocals stacksize flags code consts names varnames filename name firstlineno lnotab"


def _with_observers(constant):
    # type: (Any) -> Any
    if type(constant) is str and constant.startswith(PLACEHOLDER):
        name, _, number = constant[len(PLACEHOLDER) :].partition(" ")
        return observers.LATCHES[name][int(number)] if number else observers.OBSERVERS[name]
    if type(constant) is not type(_with_observers.__code__):
        return constant
    constants = tuple(map(_with_observers, constant.co_consts))
    if not loading.PYTHON_2:
        return constant.replace(co_consts=constants)
    fields = [constants if name == "consts" else getattr(constant, "co_" + name) for name in CODE_FIELDS.split()]
    make = type(constant)  # type: Any
    return make(*fields + [constant.co_freevars, constant.co_cellvars])


def _probed_code(path):
    # type: (str) -> Any
    stem = FOLDER + os.path.normpath(path)
    if not os.path.exists(stem + ".code"):
        return None
    if not loading.REWRITERS:
        with open(stem + ".code", "rb") as file:
            return _with_observers(marshal.loads(file.read()))
    with open(stem + ".tree", "rb") as file:
        tree = importlib.import_module("pickle").load(file)
    for rewrite in loading.REWRITERS:
        rewrite(tree, path)
    return _with_observers(compile_quietly(tree, path))


def compile_quietly(tree, path):
    # type: (Any, str) -> Any
    """The compiler warns of each call of a constant."""
    warnings = importlib.import_module("warnings")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(tree, path, "exec", 0, True)


class _Importer(object):
    """Python 2 has no loader to amend, so this one stands in front of its own search."""

    def __init__(self):
        # type: () -> None
        self._imp = importlib.import_module("imp")
        self._paths = {}  # type: dict[str, str]
        self._names = {name.partition(".")[0] for _, folders, files in os.walk(FOLDER) for name in folders + files}

    def find_module(self, name, folders=None):
        # type: (str, list[str] | None) -> _Importer | None
        if name.rpartition(".")[2] not in self._names:
            return None
        try:
            file, path, _ = self._imp.find_module(name.rpartition(".")[2], folders)
        except ImportError:
            return None
        if file:
            file.close()
        path = self._paths[name] = path if file else os.path.join(path, "__init__.py")
        return self if os.path.exists(FOLDER + os.path.normpath(path) + ".code") else None

    def load_module(self, name):
        # type: (str) -> Any
        path, is_new = self._paths[name], name not in sys.modules
        module = sys.modules.setdefault(name, type(sys)(name))
        module.__file__ = path
        if os.path.basename(path) == "__init__.py":
            module.__path__ = [os.path.dirname(path)]
        module.__dict__.setdefault("__package__", None)
        module.__dict__.setdefault("__builtins__", vars(sys.modules["__builtin__"]))
        try:
            eval(loading.compiled(path), module.__dict__)
        except BaseException:
            if is_new:
                sys.modules.pop(name, None)
            raise
        return sys.modules[name]


def write_record(record):
    # type: (bytes) -> None
    try:
        while record:
            record = record[os.write(RECORD, record) :]
    except EnvironmentError:  # The case has closed the descriptor.
        pass


def write_at_exit(make_record):
    # type: (Callable[[], bytes]) -> None
    """However the process ends, short of a signal."""
    leave = os._exit

    def write_last():
        # type: () -> None
        write_record(make_record())

    def _exit(status):
        # type: (int) -> Any
        write_last()
        leave(status)

    atexit.register(write_last)
    os._exit = _exit


class Probes(object):
    """What the host calls around loading and around each case, when the side has probes."""

    def __init__(self):
        # type: () -> None
        self._preloaded = b""
        loading.SUBSTITUTES.append(_probed_code)
        if loading.PYTHON_2:
            sys.meta_path.append(_Importer())  # type: ignore[arg-type]
        write_at_exit(self._take)

    def _take(self):
        # type: () -> bytes
        observers.settle()
        record, self._preloaded = self._preloaded + take_record(), b""
        return record

    def after_case(self):
        # type: () -> None
        """For a process that goes on to another case."""
        preloaded = self._preloaded
        write_record(self._take())
        self._preloaded = preloaded

    def before_preloading(self):
        # type: () -> None
        """Fills the tables of types, which each case would otherwise do again."""
        kinds = [bool, int, float, operands.LONG, bytes, operands.UNICODE, type(None)]  # type: list[type]
        kinds += [list, tuple, dict, set, frozenset]
        for module, name in (("decimal", "Decimal"), ("datetime", "date"), ("datetime", "datetime")):
            kinds.append(getattr(sys.modules.get(module), name, int))
        for table in (operands.READERS, operands.CONTAINERS, operands.RATIO_READERS, operands.DECIMALS):
            for kind in kinds:
                table.__missing__(kind)

    def before_cases(self):
        # type: () -> None
        """What loading recorded opens each case's record."""
        self._preloaded = self._take()
