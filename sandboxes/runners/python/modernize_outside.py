"""Stands between a case and the outside world: chance, HTTP, other programs and figures.

A library is hooked as it is imported, and the file that hooks it is loaded only then.
"""

import importlib
import os
import re
import sys

import modernize_loading as loading
import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

    Fields = dict[str, Any]

HOOKS = {
    "random": ("chance", "hook_random"),
    "uuid": ("chance", "hook_uuid"),
    "numpy.random": ("chance", "hook_numpy"),
    "httplib": ("http", "hook_client"),
    "http.client": ("http", "hook_client"),
    "urllib3.connection": ("http", "hook_urllib3"),
    "requests.packages.urllib3.connection": ("http", "hook_urllib3"),
    "httpx": ("httpx", "hook_httpx"),
    "subprocess": ("commands", "hook_subprocess"),
    "matplotlib": ("figures", "hook_matplotlib"),
    "matplotlib.figure": ("figures", "hook_figure"),
    "matplotlib.pyplot": ("figures", "hook_pyplot"),
    "matplotlib.backend_bases": ("figures", "hook_canvas"),
    "matplotlib.backends.backend_agg": ("figures", "hook_agg"),
    "matplotlib.backends.backend_pdf": ("figures", "hook_pdf"),
}
"""For each library, the part of ours that hooks it, and the function that does so."""
FOLDER = os.path.dirname(os.path.abspath(__file__))
real_urandom, real_system, real_popen = os.urandom, os.system, os.popen


class Step(object):
    """What the step at hand was given, and what it has done."""

    def __init__(self, request):
        # type: (Fields) -> None
        self.seed, self.run_seed, self.number = request.get("seed", (0, 0, 0))
        self.stubs = request.get("outside", ())
        self.is_a_case = bool(request)
        """False while the host loads code ahead of the cases."""
        self.is_a_script = request.get("kind") == "program"
        self.goes_on = bool(request.get("goes_on"))
        self.process = os.getpid()
        self.streams = {}  # type: Fields
        """The generators that it has drawn from, by name."""
        self.turns = {}  # type: dict[int, int]
        """How often each stub has answered."""
        self.line = 0
        """That of a script, which is running."""
        self.lines = []  # type: list[int]
        """The line that made each record. They are numbered from 1."""
        self.leaves_state = False
        """It left something in a library, so no other case may run in this process."""


step = Step({})
parts = {}  # type: dict[str, Any]
"""Those of our files that are loaded. Each may have `begin`, `finish` and `state`."""


def part(name):
    # type: (str) -> Any
    if name not in parts:
        sys.path.append(FOLDER)
        try:
            parts[name] = importlib.import_module("modernize_" + name)
        finally:
            sys.path.remove(FOLDER)
    return parts[name]


def _of_each_part(function, *arguments):
    # type: (str, *Any) -> list[Any]
    return [getattr(each, function)(*arguments) for _, each in sorted(parts.items()) if hasattr(each, function)]


def begin(request, is_new_process):
    # type: (Fields, bool) -> None
    global step
    step = Step(request)
    _of_each_part("begin", is_new_process)


def finish():
    # type: () -> None
    if os.getpid() == step.process:
        _of_each_part("finish")


def state():
    # type: () -> list[object]
    """Changes when code draws, seeds a generator, makes a call or starts a figure."""
    return [len(step.lines), step.leaves_state, list(filter(None, _of_each_part("state")))]


def next_number():
    # type: () -> int
    step.lines.append(step.line)
    return len(step.lines)


def record(channel, number, fields):
    # type: (str, int, Fields) -> None
    """A later record with the same number takes the place of an earlier one."""
    if step.is_a_case:
        try:
            values.send({"outside": [channel, number, step.lines[number - 1] if number else 0, fields]})
        except EnvironmentError:  # The case has closed the descriptor, and will be missing its whole reply.
            pass


def stub_for(kind, text):
    # type: (str, str) -> int | None
    """The number of the first stub that answers it."""
    fitting = (n for n, stub in enumerate(step.stubs) if stub["kind"] == kind and re.match(stub["pattern"], text))
    return next(fitting, None)


def reply_of(stub):
    # type: (int) -> Any
    replies, turn = step.stubs[stub]["replies"], step.turns.get(stub, 0)
    step.turns[stub] = turn + 1
    return replies[min(turn, len(replies) - 1)]


def callers():
    # type: () -> Iterator[FrameType]
    """The frames that are not ours, the innermost first."""
    frame = sys._getframe(1)  # type: FrameType | None
    while frame:
        if not package_of(frame).startswith("modernize_"):
            yield frame
        frame = frame.f_back


def package_of(frame):
    # type: (FrameType) -> str
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def loading_module():
    # type: () -> str | None
    """Whose module is being imported: "own" or "library". A script that runs is not being imported."""
    for frame in callers():
        if frame.f_code.co_name == "<module>" and "__file__" in frame.f_globals:
            if package_of(frame) == "__main__":
                return None
            return "own" if loading.is_own(frame.f_code.co_filename) else "library"
    return None


def _hook(name):
    # type: (str) -> None
    module = sys.modules.get(name)
    path = str(getattr(module, "__file__", None))
    is_a_namesake = loading.is_own(path) and not path.startswith(loading.ROOT + "/vendor/")
    if module and path != "None" and not is_a_namesake and not vars(module).get("_modernize_hooked"):
        vars(module)["_modernize_hooked"] = True
        getattr(part(HOOKS[name][0]), HOOKS[name][1])(module)


class _Finder(object):
    """Lets the other finders find a library, and hooks it once it has loaded."""

    def __init__(self):
        # type: () -> None
        self._busy = set()  # type: set[str]

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name not in HOOKS:
            return None
        others = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)  # type: Any
        if spec and hasattr(spec.loader, "exec_module") and not isinstance(spec.loader, type):
            load = spec.loader.exec_module

            def load_and_hook(module):
                # type: (Any) -> None
                load(module)
                if module.__name__ == name:
                    _hook(name)

            spec.loader.exec_module = load_and_hook
        return spec

    def find_module(self, name, path=None):
        # type: (str, Any) -> _Finder | None
        return self if loading.PYTHON_2 and name in HOOKS and name not in self._busy else None

    def load_module(self, name):
        # type: (str) -> Any
        self._busy.add(name)
        try:
            __import__(name)
        finally:
            self._busy.discard(name)
        _hook(name)
        return sys.modules[name]


class _Later(object):
    """Stands for a built-in function. Like one, it does not become a method when a class holds it."""

    def __init__(self, name, function):
        # type: (str, str) -> None
        self._part, self.__name__ = name, function

    def __call__(self, *arguments, **options):
        # type: (*Any, **Any) -> Any
        return getattr(part(self._part), self.__name__)(*arguments, **options)


def install():
    # type: () -> None
    vars(os).update(urandom=_Later("chance", "urandom"), system=_Later("commands", "system"))
    if loading.PYTHON_2:  # Python 3's goes through `subprocess`.
        vars(os).update(popen=_Later("commands", "popen"))
    sys.meta_path.insert(0, _Finder())
    for name in HOOKS:
        _hook(name)
