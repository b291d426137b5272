"""Usage: record_tests.py PLAN. Writes library.json: what a library offers, and what its tests and doctests do with it.

They run in a copy of the project, since tests write files. Whether they pass is of no account.
"""

import doctest
import importlib
import json
import os
import shutil
import signal
import sys
import time
import unittest

from modernize_loading import ROOT, native
from modernize_recorder import Recorder
from modernize_surface import Surface

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COPY = "/tmp/project"
SECONDS_OF_A_TEST = 1.0


class Overdue(Exception):
    """Ends a test that takes too long."""


def give_up(*_):
    # type: (*object) -> None
    raise Overdue


def _plain(name):
    # type: (str) -> str
    return name.lower().replace("_", "")


class Session(object):
    """Gives each test its turn, until the time is up. It is also a plugin of pytest."""

    def __init__(self, recorder, seconds, focus):
        # type: (Recorder, float, list[str]) -> None
        self._focus = list(map(_plain, focus))
        self._recorder = recorder
        self._left = seconds
        self.ran = self.passed_over = 0

    def run(self, test, *arguments):
        # type: (Any, *Any) -> None
        if self._begin():
            try:
                test(*arguments)
            except (Exception, SystemExit):
                pass
            self._end()

    def _begin(self):
        # type: () -> bool
        if self._left < 0:
            self.passed_over += 1
            return False
        self.ran += 1
        self._started = os.times()[4]
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, SECONDS_OF_A_TEST, SECONDS_OF_A_TEST)
        self._recorder.begin_test()
        return True

    def _end(self):
        # type: () -> None
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._left -= os.times()[4] - self._started

    def pytest_runtestloop(self, session):
        # type: (Any) -> bool
        items = sorted(session.items, key=lambda item: not any(name in _plain(item.nodeid) for name in self._focus))
        for item, following in zip(items, items[1:] + [None]):
            self.run(lambda: item.config.hook.pytest_runtest_protocol(item=item, nextitem=following))  # noqa: B023
        return True


def cases_in(suite):
    # type: (Any) -> list[Any]
    return [each for test in suite for each in (cases_in(test) if isinstance(test, unittest.TestSuite) else [test])]


def run_with_unittest(session, file):
    # type: (Session, str) -> None
    folder, name = os.path.split(os.path.join(COPY, file[:-3]))
    while os.path.exists(folder + "/__init__.py") and folder != COPY:
        folder, package = os.path.split(folder)
        name = package + "." + name
    sys.path.append(folder)
    loaded = []  # type: list[Any]
    session.run(lambda: loaded.append(importlib.import_module(name)))
    for test in cases_in(unittest.defaultTestLoader.loadTestsFromModule(loaded[0])) if loaded else ():
        session.run(unittest.TestSuite([test]).run, unittest.TestResult())


def run_doctests(session, surface, documents, sources):
    # type: (Session, Surface, list[str], dict[str, str]) -> None
    tests = []  # type: list[Any]
    for module in surface.modules:
        try:
            tests += doctest.DocTestFinder().find(module)
        except Exception:  # A docstring that is not a doctest after all.
            continue
    for file in documents:
        with open(file, "rb") as document:
            text = native(document.read().decode("utf-8", "replace")).replace("```", "\n")
        try:
            tests.append(doctest.DocTestParser().get_doctest(text, {}, file, file, 0))
        except ValueError:
            continue
    for test in (each for each in tests if each.examples):
        session.run(run_examples, test, sources)


def run_examples(test, sources):
    # type: (Any, dict[str, str]) -> None
    """Not by doctest's own runner, which takes over tracing."""
    for example in test.examples:
        name = "<doctest %d>" % len(sources)
        sources[name] = example.source
        try:
            exec(compile(example.source, name, "single"), test.globs)
        except Overdue:
            return
        except Exception:
            continue


def enter_a_copy(plan):
    # type: (dict[str, Any]) -> None
    shutil.copytree(ROOT, COPY, symlinks=True)
    for folder, _, files in os.walk(COPY):
        for path in [folder] + [os.path.join(folder, each) for each in files]:
            if not os.path.islink(path):
                os.chmod(path, os.stat(path).st_mode | 0o200)
    # Some suites expect to be run from their own folder.
    for folder in sorted({os.path.dirname(os.path.join(COPY, file)) for file in plan["tests"]}):
        for name in os.listdir(folder):
            if not name.endswith(".py") and not os.path.lexists(os.path.join(COPY, name)):
                os.symlink(os.path.join(folder, name), os.path.join(COPY, name))
    os.chdir(COPY)
    moved = [COPY + each[len(ROOT) :] if (each + "/").startswith(ROOT + "/") else each for each in sys.path[1:]]
    sys.path[:] = [os.path.normpath(os.path.join(COPY, native(each))) for each in plan["folders"]] + moved
    sys.path += ["/test-deps"] * os.path.isdir("/test-deps")


def main(plan_file):
    # type: (str) -> None
    with open(plan_file) as file:
        plan = json.load(file)
    plan["tests"] = list(map(native, plan["tests"]))
    output = open("library.json", "w")  # noqa: SIM115
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    time.sleep = lambda seconds: None
    enter_a_copy(plan)
    surface = Surface(COPY, plan["modules"])
    recorder = Recorder(surface, COPY, plan["labels"])
    session = Session(recorder, plan["seconds"], plan["focus"])
    run_doctests(session, surface, list(map(native, plan["documents"])), recorder.doctests)
    if plan["tests"] and os.path.isdir("/test-deps"):
        options = ["-o", "addopts=", "-o", "filterwarnings=", "-p", "no:cacheprovider", "--assert=plain", "--tb=no"]
        options += ["--capture=no", "--continue-on-collection-errors"]
        try:
            importlib.import_module("pytest").main(options + plan["tests"], plugins=[session])
        except (Exception, SystemExit) as problem:
            surface.notes.append("pytest did not run: %.200r" % problem)
    else:
        for test_file in plan["tests"]:
            run_with_unittest(session, test_file)
    found = {name: getattr(surface, name) for name in ("callees", "members", "lineage", "names", "facts", "notes")}
    json.dump(dict(found, lines=recorder.lines, ran=session.ran, passed_over=session.passed_over), output)
    output.close()
    os._exit(0)  # A test may have left a thread.


main(sys.argv[1])
