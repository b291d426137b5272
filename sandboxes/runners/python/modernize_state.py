"""Tells whether a case changed anything that the next one could see, so that a clean process can be used again."""

import atexit
import collections
import copy
import decimal
import os
import signal
import sys
import types

import modernize_loading as loading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_CONTAINERS = 5000
"""With more, checking them would cost what a fork does."""
STATEFUL_LIBRARIES = ("random", "sqlite3", "_io", "io", "StringIO", "cStringIO", "queue", "Queue", "array", "numpy")
CLASSES = (type, getattr(types, "ClassType", type))
SEQUENCES = (list, collections.deque, bytearray)


class UnwatchableError(Exception):
    """A module holds state that cannot be compared, such as an iterator."""


_own_exit_handlers = []  # type: list[object]
_register_at_exit = atexit.register


def _noting_register(function, *arguments, **options):
    # type: (Any, *Any, **Any) -> Any
    """A library registers its handler once, when it is first used, and that can wait. The side's own cannot."""
    if loading.is_own(sys._getframe(1).f_code.co_filename):
        _own_exit_handlers.append(function)
    return _register_at_exit(function, *arguments, **options)


atexit.register = _noting_register  # type: ignore[assignment]


def _is_own(thing):
    # type: (Any) -> bool
    return loading.is_own(getattr(sys.modules.get(getattr(thing, "__module__", None) or ""), "__file__", None))


def _shallow_copy(container):
    # type: (Any) -> Any
    if isinstance(container, dict):
        return dict(container)
    return set(container) if isinstance(container, set) else copy.copy(container)


class Snapshot(object):
    """The side's own modules and all that they hold, and the settings of the process.

    What lies inside a library is not watched. If that leaks, the engine notices when it confirms, and stops the reuse.
    """

    def __init__(self):
        # type: () -> None
        self._containers = []  # type: list[Any]
        self._copies = []  # type: list[Any]
        self._cells = []  # type: list[Any]
        self._caches = []  # type: list[Any]
        self._context = decimal.getcontext().copy()
        self._modules = set(sys.modules)
        pending = [vars(module) for module in sys.modules.values() if loading.is_own(getattr(module, "__file__", None))]
        seen = {id(vars(loading.BUILTINS))}
        while pending:
            thing = pending.pop()
            if id(thing) not in seen:
                seen.add(id(thing))
                pending += self._watch(thing)
            if len(self._containers) > MOST_CONTAINERS:
                raise UnwatchableError
        for shallow in (
            sys.path,
            vars(loading.BUILTINS),
            vars(os.environ).get("_data") or vars(os.environ)["data"],
        ):
            self._watch(shallow)
        self._settings = []  # type: list[object]

    def begin(self):
        # type: () -> None
        """To be called in the process that is to be watched."""
        self._settings = self._read_settings()

    def _watch(self, thing):
        # type: (Any) -> list[Any]
        """Returns what it holds."""
        held = []  # type: list[Any]
        if isinstance(thing, (dict, set) + SEQUENCES):
            self._containers.append(thing)
            self._copies.append(_shallow_copy(thing))
        if isinstance(thing, (dict, set, tuple, frozenset) + SEQUENCES):
            held += thing.values() if isinstance(thing, dict) else thing
        if isinstance(thing, types.FunctionType):
            cells = [cell for cell in thing.__closure__ or () if _is_own(thing) and "empty" not in repr(cell)]
            self._cells += cells
            defaults = [thing.__defaults__, getattr(thing, "__kwdefaults__", None), vars(thing)]
            return [cell.cell_contents for cell in cells] + defaults * _is_own(thing)
        if isinstance(thing, (staticmethod, classmethod, types.MethodType)):
            return [thing.__func__, getattr(thing, "__self__", None)]
        kind = type(thing)
        if hasattr(kind, "cache_clear") and not thing.cache_info().currsize:
            self._caches.append(thing)
        elif (
            hasattr(kind, "next" if loading.PYTHON_2 else "__next__")
            or kind.__module__.partition(".")[0] in STATEFUL_LIBRARIES
        ):
            if thing not in (sys.stdin, sys.stdout, sys.stderr):
                raise UnwatchableError
        elif hasattr(kind, "__slots__") and getattr(getattr(kind, "__dataclass_params__", None), "frozen", False):
            held += [getattr(thing, name) for name in kind.__dataclass_fields__]
        elif _is_own(thing if isinstance(thing, CLASSES) else thing.__class__) or isinstance(
            thing, getattr(types, "SimpleNamespace", ())
        ):
            if not hasattr(thing, "__dict__") and not isinstance(thing, tuple):
                raise UnwatchableError
            fields = getattr(thing, "__dict__", {})
            self._containers.append(fields)
            self._copies.append(dict(fields))
            # What a framework keeps on a class under a dunder name is its own, and large.
            held += [field for name, field in fields.items() if not name.startswith("__") or callable(field)]
        return held

    def _read_settings(self):
        # type: () -> list[object]
        streams = [(stream, stream.closed, stream.encoding) for stream in (sys.stdin, sys.stdout, sys.stderr)]
        process = [os.getpid(), os.getcwd(), loading.open_descriptors(), signal.alarm(0), sys.excepthook]
        return [streams, len(_own_exit_handlers), process, [id(cell.cell_contents) for cell in self._cells]]

    def restore(self):
        # type: () -> bool
        """Puts back what can be. False if the process is not as it was."""
        if len(sys.modules) != len(self._modules):
            for name in [name for name in sys.modules if name not in self._modules]:
                if loading.is_own(getattr(sys.modules[name], "__file__", None)):
                    del sys.modules[name]
            self._modules = set(sys.modules)
        for cache in self._caches:
            cache.cache_clear()
        decimal.setcontext(self._context.copy())
        try:
            return self._containers == self._copies and self._read_settings() == self._settings and not _has_children()
        except Exception:  # Whatever the case put in their place has no such attribute, or cannot be compared.
            return False


def snapshot():
    # type: () -> Snapshot | None
    if _own_exit_handlers:
        return None
    try:
        return Snapshot()
    except Exception:  # Beside UnwatchableError, the side's objects may raise anything when they are looked at.
        return None


def _has_children():
    # type: () -> bool
    try:
        os.waitpid(-1, os.WNOHANG)
    except OSError:
        return False
    return True
