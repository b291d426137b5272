"""Imports the side's modules once for all cases, if that is the same as importing them in each."""

import io
import os
import signal
import sys

from modernize_loading import BUILTINS, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LONGEST_SECONDS = 20
"""For loading. A module that takes longer is most likely waiting for a case's input."""
TAKE_PATHS = [(BUILTINS, "open"), (io, "open")] + [
    (os, name) for name in ("open", "stat", "lstat", "access", "listdir", "scandir", "chdir") if hasattr(os, name)
]
READ_THE_CLOCK = {"now", "today", "utcnow", "time", "time_ns", "clock_gettime", "clock_gettime_ns"}
READ_THE_CLOCK |= {"localtime", "gmtime", "strftime", "ctime", "asctime"}
"""The names of functions written in C, which cannot all be wrapped. Those of `time` read it when given no moment."""

effects = []  # type: list[object]


class WatchedArguments(list):  # type: ignore[type-arg]
    """Stands for sys.argv, and notes any look at it."""


def _noting(function, is_effect):
    # type: (Any, Callable[..., bool]) -> Any
    def noted(*arguments, **options):
        # type: (*Any, **Any) -> Any
        if is_effect(*arguments[:1]):
            effects.append(function)
        return function(*arguments, **options)

    return noted


for method in ("__getitem__", "__getslice__", "__iter__", "__len__", "__contains__", "__repr__", "__add__", "pop"):
    if hasattr(list, method):
        setattr(WatchedArguments, method, _noting(getattr(list, method), lambda _: True))


def _belongs_to_a_case(path="."):
    # type: (object) -> bool
    text = path.decode("utf-8", "replace") if isinstance(path, bytes) else "%s" % (path,)
    return not isinstance(path, int) and (not text.startswith("/") or text.startswith(("/work", "/tmp", "/dev/std")))


def _note_reading_of_the_clock(frame, event, function):
    # type: (Any, str, Any) -> None
    """What a library reads as it is itself imported does not count, since libraries are loaded ahead in any case."""
    if event == "c_call" and function.__name__ in READ_THE_CLOCK:
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        if frame and is_own(frame.f_code.co_filename):
            effects.append(function)


def _state(outside):
    # type: (Any) -> list[object]
    folders = ["/proc/self/fd", "/proc/self/task", ".", "/tmp"]
    random = sys.modules.get("random")
    return [sorted(os.listdir(folder)) for folder in folders] + [
        os.lseek(0, 0, os.SEEK_CUR),
        outside.state() if outside else random and random.getstate(),
    ]


def _give_up(*_):
    # type: (*object) -> None
    raise KeyboardInterrupt


def loads_without_effect(load, kind, outside):
    # type: (Callable[[], None], str, Any) -> bool
    """False if loading read a case's input or clock, reached outside, printed, left a file or a thread, or failed.

    The process is then spoilt. A library is too slow to load for each case, so only what it prints counts.
    """
    os.write(0, b"\n")
    os.lseek(0, 0, os.SEEK_SET)
    stdout, (printed, trap) = os.dup(1), os.pipe()
    os.dup2(trap, 1)
    before = _state(outside)
    originals = [getattr(module, name) for module, name in TAKE_PATHS]
    for (module, name), original in zip(TAKE_PATHS, originals):
        setattr(module, name, _noting(original, _belongs_to_a_case))
    sys.argv = WatchedArguments(sys.argv)
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(LONGEST_SECONDS)
    sys.setprofile(None if kind == "library" else _note_reading_of_the_clock)
    try:
        load()
        sys.stdout.flush()
    except BaseException as problem:
        effects.append(problem)
    sys.setprofile(None)
    signal.alarm(0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for (module, name), original in zip(TAKE_PATHS, originals):
        setattr(module, name, original)
    is_same = _state(outside) == before
    os.write(trap, b".")
    is_silent = os.read(printed, 2) == b"."
    os.dup2(stdout, 1)
    for descriptor in (stdout, printed, trap):
        os.close(descriptor)
    if kind == "library":
        return is_silent and not any(isinstance(each, BaseException) for each in effects)
    return is_same and is_silent and not effects
