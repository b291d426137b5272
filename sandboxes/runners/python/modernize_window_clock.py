"""The clock of a window's case. It moves only when the host lets time pass, or the program sleeps."""

import importlib
import itertools
import os
import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

SECOND = 10**6
MOST_WAKINGS = 1000
"""Of threads that the program waits for. One that sleeps more often is taken to go on for ever."""
CALM_LOOKS, SECONDS_BETWEEN_LOOKS = 3, 0.0003
WAITING_FOR_THE_SYSTEM = ("subprocess", "threading")
"""How often these modules sleep depends on the machine."""

real_sleep, real_join = time.sleep, threading.Thread.join
_threads = importlib.import_module("thread" if sys.version_info[0] == 2 else "_thread")  # type: Any


class Timer(object):
    """A script of `after`, or a thread that sleeps."""

    def __init__(self, due, number, run, script):
        # type: (int, int, Callable[[], object], str) -> None
        self.due, self.number, self.run, self.script = due, number, run, script
        self.name = "after#%d" % number


class Clock(object):
    """Counts microseconds from the case's start. clock.so shows them to `time`, `datetime` and Tcl."""

    def __init__(self, start):
        # type: (int) -> None
        self.now = 0
        self.slept = 0
        """By the main thread."""
        self.timers = {}  # type: dict[str, Timer]
        self._start = start * SECOND
        self._numbers = itertools.count(10**6)  # Clear of Tcl's own, which `after idle` still has.
        self._main = _threads.get_ident()

    def install(self):
        # type: () -> None
        replaced = {"sleep": self._sleep}  # type: dict[str, Any]
        for name in ("monotonic", "perf_counter"):
            if hasattr(time, name):
                replaced[name] = lambda: 1000 + self.now / float(SECOND)
                replaced[name + "_ns"] = lambda: (1000 * SECOND + self.now) * 1000
        vars(time).update(replaced)
        setattr(threading.Thread, "join", lambda thread, timeout=None: self._join(thread, timeout))  # noqa: B010

    def move_to(self, moment):
        # type: (int) -> None
        if moment > self.now:
            self.now = moment
            os.environ["MODERNIZE_CLOCK"] = "%d.%06d" % divmod(self._start + moment, SECOND)

    def add(self, delay, run, script=""):
        # type: (int, Callable[[], object], str) -> str
        timer = Timer(self.now + max(delay, 0), next(self._numbers), run, script)
        self.timers[timer.name] = timer
        return timer.name

    def due(self, moment):
        # type: (float) -> list[Timer]
        """In the order in which they fire."""
        timers = [each for each in list(self.timers.values()) if each.due <= moment]
        return sorted(timers, key=lambda each: (each.due, each.number))

    def fire(self, timer):
        # type: (Timer) -> None
        if self.timers.pop(timer.name, None):
            self.move_to(timer.due)
            timer.run()

    def _sleep(self, seconds):
        # type: (float) -> None
        if seconds < 0 or sys._getframe(1).f_globals.get("__name__") in WAITING_FOR_THE_SYSTEM:
            real_sleep(seconds)
        else:
            self.sleep(int(round(seconds * SECOND)))  # noqa: RUF046

    def sleep(self, delay):
        # type: (int) -> None
        if _threads.get_ident() != self._main:
            gate = _threads.allocate_lock()
            gate.acquire()
            self.add(delay, gate.release)
            gate.acquire()
            return
        end = self.now + delay
        self.slept += delay
        self.run_threads(end, lambda: True)
        self.move_to(end)

    def _join(self, thread, timeout):
        # type: (threading.Thread, float | None) -> None
        if _threads.get_ident() == self._main:
            self.run_threads(float("inf") if timeout is None else self.now + timeout * SECOND, thread.is_alive)
        real_join(thread, None if timeout is None else 0)

    def run_threads(self, end, is_wanted):
        # type: (float, Callable[[], bool]) -> None
        """While the main thread waits, only the other threads' time passes."""
        for _ in range(MOST_WAKINGS):
            let_threads_rest(lambda: False)
            sleepers = [each for each in self.due(end) if not each.script]
            if not sleepers or not is_wanted():
                return
            self.fire(sleepers[0])


def has_threads():
    # type: () -> bool
    return bool(_threads._count()) or threading.active_count() > 1


def let_threads_rest(serve):
    # type: (Callable[[], bool]) -> None
    """Waits until no other thread runs or waits for a core. `serve` does what they ask of this one, if anything."""
    calm = 0
    while calm < CALM_LOOKS and has_threads():
        real_sleep(SECONDS_BETWEEN_LOOKS)
        calm = 0 if serve() or any(map(_is_running, os.listdir("/proc/self/task"))) else calm + 1


def _is_running(task):
    # type: (str) -> bool
    try:
        with open("/proc/self/task/%s/stat" % task, "rb") as status:
            return int(task) != os.getpid() and status.read().rpartition(b") ")[2][:1] in (b"R", b"D")
    except EnvironmentError:  # It has just ended.
        return False
