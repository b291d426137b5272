"""Runs the lines of a script against a library, and describes what each gave and left."""

import binascii
import importlib
import itertools
import json
import os
import signal
import sys
import time

import modernize_loading as loading
import modernize_objects as objects
import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

FIRST_ITEMS = 200
"""Of an iterator. Libraries give endless ones on purpose."""
LARGEST_OUTCOME = 300000
"""In characters of JSON, for one line."""
PATIENCE = 2
"""The time that a generated line may take by the clock, as a multiple of its CPU time."""
TOO_MUCH = ("MemoryError", "RecursionError", "TooSlow")

_slept = [0]
_real_monotonic = getattr(time, "monotonic", None)  # type: Any


def _sleep(seconds):
    # type: (Any) -> None
    """Moves the case's clock, by whole seconds. A shorter wait is mostly one of a loop that polls."""
    _slept[0] += int(seconds)
    os.environ["MODERNIZE_CLOCK"] = str(int(os.environ.get("MODERNIZE_CLOCK", 0)) + int(seconds))


time.sleep = _sleep
if _real_monotonic:
    time.monotonic = lambda: _real_monotonic() + _slept[0]


class TooSlow(BaseException):
    """No `except Exception` of the library may swallow it."""


class _PublicWalk(values.Walk):
    """A script learns of private fields by calling on, so they are not read."""

    def _object(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        self.reads_private_fields = not objects.is_own(objects.class_of(value))
        return values.Walk._object(self, value, outer, is_state)

    def _known_value(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> list[Any]
        is_a_class = hasattr(value, "__bases__")
        if callable(value) and not is_a_class and hasattr(value, "__name__"):
            return [{"$spelled": ["callable", "function"]}]  # One may stand under another's name.
        if is_a_class and value.__name__.startswith("_"):
            return [{"$spelled": ["class", "private"]}]
        return values.Walk._known_value(self, value, outer, is_state)

    def _mapping(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        described = values.Walk._mapping(self, value, outer, is_state)
        for pair in next(iter(described.values())):
            if isinstance(pair[0], dict) and not set(pair[0]) & {"$bytes", "$unicode"}:
                pair[0] = _without_bytes(pair[0])
        return described

    def _iterator(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        return {"$iterator": self._each(itertools.islice(value, FIRST_ITEMS), outer, is_state)}


def _without_bytes(part):
    # type: (Any) -> Any
    """A key that is an object is matched by its spelling, which Python 2's `str` would not share with `bytes`."""
    if isinstance(part, dict) and "$bytes" in part:
        return binascii.a2b_base64(part["$bytes"]).decode("utf-8", "replace")
    if isinstance(part, dict):
        return {key: _without_bytes(item) for key, item in part.items()}
    return [_without_bytes(item) for item in part] if isinstance(part, (list, tuple)) else part


def _tagged(value, is_state):
    # type: (Any, bool) -> Any
    if isinstance(value, str) and " 0x" in value:
        value = values.ADDRESS.sub("", value)
    return _PublicWalk().tagged(value, (), is_state)


def _state_of(value, is_state=True):
    # type: (Any, bool) -> Any
    try:
        return _tagged(value, is_state)
    except Exception as problem:  # The line itself is over, and did not fail.
        return {"$spelled": ["exception", problem.__class__.__name__]}


def _give_up(*_):
    # type: (*object) -> None
    raise TooSlow


def preload(modules):
    # type: (list[Any]) -> None
    for name in modules:
        try:
            importlib.import_module(str(name))
        except (Exception, SystemExit):  # The line that needs it will meet this error itself.
            continue


def run(request):
    # type: (Fields) -> list[Fields]
    """One outcome for each line, up to the first that has a `stop`."""
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.signal(signal.SIGALRM, _give_up)
    variables = {}  # type: Fields
    outcomes = []  # type: list[Fields]
    outside = sys.modules.get("modernize_outside")
    for number, line in enumerate(request["lines"]):
        if outside:
            outside.step.line = number
        if all("_%d" % used in variables for used in line["uses"]):
            outcomes.append(_outcome(line, "_%d" % number, variables, request))
        else:
            outcomes.append({"skipped": True})
        if "stop" in outcomes[-1]:
            break
    return outcomes


def _outcome(line, name, variables, request):
    # type: (Fields, str, Fields, Fields) -> Fields
    given = []  # type: list[Any]
    outcome = {}  # type: Fields

    def watched(value):
        # type: (Any) -> Any
        given.append(value)
        return value

    variables["_watched"] = watched
    try:
        try:
            for module in map(str, line["imports"]):
                variables[module.partition(".")[0]] = __import__(module)
            signal.setitimer(signal.ITIMER_VIRTUAL, request["seconds"], request["seconds"])
            # A line may also wait, as for an answer that no server in the sandbox will give.
            signal.setitimer(signal.ITIMER_REAL, *[request["seconds"] * PATIENCE * request["is_bounded"]] * 2)
            result = _evaluated(line, variables)
            if type(result) is str and line["uses"]:  # An object's address may be a part of its repr in decimal too.
                result = result.replace(str(id(variables["_%d" % line["uses"][0]])), "")
            outcome["result"] = _tagged(result, line["is_used"] or any(result is each for each in variables.values()))
            variables[name] = result
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException as problem:
        outcome["error"] = error = values.described(problem, _tagged)
        if error["type"] in TOO_MUCH or "maximum recursion" in repr(error["message"]):
            return dict(outcome, stop="too much")
        if isinstance(problem, (TypeError, AttributeError)) and not error["is_raised"]:
            outcome["stop"] = "wrong type"
    held = [variables["_%d" % used] for used in line["uses"]]
    if held:
        outcome["self"] = _state_of(held[0])
        lineage = objects.lineage(objects.class_of(held[0]))
        own = [each for each in lineage if objects.is_own(each)] or lineage[:1]
        outcome["class"] = next((each for each in lineage if line["member"] in vars(each)), own[-1]).__name__
    outcome["args"] = [_state_of(each) for each in held[1:]] + [_state_of(each, False) for each in given]
    if request["is_bounded"] and len(json.dumps(outcome)) > LARGEST_OUTCOME:
        return {"stop": "too much"}
    return outcome


def _evaluated(line, variables):
    # type: (Fields, Fields) -> Any
    code = compile(line["source"], "<case>", "exec" if line["is_statement"] else "eval", 0, True)
    result = eval(code, variables)
    if not loading.PYTHON_2 and type(result).__name__ == "coroutine":
        return importlib.import_module("asyncio").run(result)
    return result
