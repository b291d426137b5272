"""Usage: host.py WARMTH SETUP, or host.py check SETUP... Runs cases in a loaded interpreter, or in forks of it.

The files in this folder run on Python 2.7 and 3, but for those whose docstring says otherwise.
"""

import sys

MODULES_AT_START = set(sys.modules)

import itertools
import json
import mmap
import os

import modernize_cases
import modernize_loading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from modernize_state import Snapshot

ORDERS, STATUS = 5, 6
ORDER_BYTES = 16
MODULES_LOADED, PROCESS_REUSED = 2, 3
WORTH_A_RESTART = 200
"""A reused process that ends after so many cases is replaced. One that ends sooner gives way to a fork for each."""


def make_way_for_the_side(folders):
    # type: (list[str]) -> list[object]
    """Lets a module of the side's own, such as its calendar.py, win over one that the host has imported."""
    sys.path[:1] = folders
    names = {name.partition(".")[0] for folder in folders + [modernize_loading.ROOT] for name in os.listdir(folder)}
    shadowed = [name for name in sys.modules if name.partition(".")[0] in names - MODULES_AT_START]
    return [sys.modules.pop(name) for name in shadowed if not name.startswith("modernize_")]


def mounted_watcher():
    # type: () -> Any
    """The probes or coverage.py, if the sandbox has the tree of either."""
    if os.path.isdir("/probes"):
        return __import__("modernize_probes").Probes()
    return __import__("modernize_coverage").Meter() if os.path.isdir("/coverage") else None


def serve(setup, warmth):
    # type: (modernize_cases.Fields, int) -> None
    # Without bytecode on disk each module is compiled at every start, so a fresh run goes without these two.
    if warmth >= MODULES_LOADED:
        import modernize_preloading
        import modernize_state
    kind = __import__("modernize_windows").WindowCases if "has_windows" in setup else modernize_cases.Cases
    cases = kind(setup)
    watcher = mounted_watcher()
    cases.displaced = make_way_for_the_side(cases.folders())
    if warmth:
        modernize_loading.import_libraries(cases.libraries())
        cases.compile_ahead()
    if watcher:
        watcher.before_preloading()
    if warmth >= MODULES_LOADED and not modernize_preloading.loads_without_effect(
        cases.preload, cases.kind, cases.outside
    ):
        os.execv(sys.executable, [sys.executable, __file__, str(MODULES_LOADED - 1), json.dumps(setup)])
    if watcher:
        watcher.before_cases()
    late_imports = modernize_loading.LateImports() if warmth else None
    modernize_loading.freeze_heap()
    snapshot = modernize_state.snapshot() if warmth == PROCESS_REUSED else None
    if snapshot:
        served, order_at_hand = mmap.mmap(-1, 1), mmap.mmap(-1, ORDER_BYTES)
        child = os.fork()
        if not child:
            return reuse(cases, snapshot, watcher, served, order_at_hand)
        status = os.waitpid(child, 0)[1]
        cases.disown_a_false_reply()
        if served[:1] == b"y" and os.WIFEXITED(status):
            modernize_cases.leave_at_once(os.WEXITSTATUS(status))
        report(status, order_at_hand[:].rstrip(b"\0"))
    else:
        os.write(STATUS, b"ready\n")
    for order in iter(lambda: os.read(ORDERS, ORDER_BYTES), b""):
        child = cases.pause.resume() or os.fork()
        if not child:
            os.close(ORDERS)
            os.close(STATUS)
            cases.run_and_exit(late_imports, watcher)
        status = cases.pause.status_of(child)
        cases.disown_a_false_reply()
        if late_imports:
            late_imports.catch_up()
        report(status, order)
    return None


def report(status, order):
    # type: (int, bytes) -> None
    ending = b"signal %d " % os.WTERMSIG(status) if os.WIFSIGNALED(status) else b"exit %d " % os.WEXITSTATUS(status)
    os.write(STATUS, ending + order)


def reuse(cases, snapshot, watcher, served, order_at_hand):
    # type: (modernize_cases.Cases, Snapshot, Any, mmap.mmap, mmap.mmap) -> None
    """Runs case after case in this process, until one leaves a trace in it. That case then ends as a program does."""
    snapshot.begin()
    os.write(STATUS, b"ready to sign\n")
    for number in itertools.count():
        order = os.read(ORDERS, ORDER_BYTES)
        if not order:
            return
        order_at_hand[:] = order.ljust(ORDER_BYTES, b"\0")
        is_rewound = modernize_cases.rewind_input()
        status = cases.run()
        is_rewound = is_rewound and not (cases.outside and cases.outside.step.leaves_state)
        if not (is_rewound and modernize_cases.come_to_rest() and snapshot.restore()):
            sys.exit(status)
        if watcher:
            watcher.after_case()
        if number == WORTH_A_RESTART:
            served[:1] = b"y"
        os.write(STATUS, b"exit %d %s" % (status, order))


if sys.argv[1] == "check":
    for text in sys.argv[2:]:
        modernize_loading.check(json.loads(text))
else:
    serve(json.loads(sys.argv[2]), int(sys.argv[1]))
