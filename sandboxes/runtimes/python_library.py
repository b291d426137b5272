"""Has a Python side's interpreter list what a library offers, and record the project's tests."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import ValidationError

from modernize.formats.bindings import Binding
from modernize.formats.entries import SUPPORT, Entries, Entry
from modernize.formats.errors import BuildError
from modernize.languages.interfaces.definitions import Definitions
from modernize.languages.library import Library
from modernize.languages.python.library.modules import documents_with_examples, module_names, needs_pytest, test_files
from modernize.languages.python.library.reading import Found, LibraryReader
from modernize.languages.python.library.suspects import mark_suspects
from modernize.languages.python.parsing import interpreter_of

if TYPE_CHECKING:
    from modernize.sandboxes.runtimes.python import PythonRuntime

_SECONDS, _SECONDS_WITH_A_FOCUS = 40, 12
"""For all the tests. Those that name the focus run first."""


def library_of(legacy: "PythonRuntime", port: "PythonRuntime | None", name: str) -> Library:
    """That of the operation with this name. Raises BuildError."""
    found = _recorded(legacy, name)
    of_the_port = None
    leaves_python_2 = port is not None and legacy.keys.runtime == "python2.7" != port.keys.runtime
    if port and leaves_python_2:
        try:
            of_the_port = _recorded(port, name)
        except BuildError:
            of_the_port = None  # Its faults are for the search to show.
    code = Definitions(dict(legacy.parsed.trees))
    library = LibraryReader(found, legacy.built_source(), code, of_the_port).library()
    if port:
        mark_suspects(library.callees, code, Definitions(dict(port.parsed.trees)), leaves_python_2=leaves_python_2)
    return library


def _recorded(runtime: "PythonRuntime", name: str) -> Found:
    """A test may end the interpreter, and the library is then listed without any."""
    binding, source = runtime.side_code().bindings[name], runtime.built_source()
    tests = _most_telling_first(test_files(source), source, _names_in_focus(binding))
    try:
        return _found(runtime, binding, tests)
    except BuildError as problem:
        if not tests:
            raise
        found = _found(runtime, binding, [])
        found.notes.append(f"The project's tests could not be recorded: {str(problem).splitlines()[0]}")
        return found


def _found(runtime: "PythonRuntime", binding: Binding, tests: list[str]) -> Found:
    source = runtime.built_source()
    modules = module_names(binding.keys.library or (), source)
    plan = {
        "modules": list(modules),
        "folders": sorted(set(modules.values())),
        "tests": tests,
        "documents": documents_with_examples(source),
        "focus": _names_in_focus(binding),
        "labels": binding.keys.focus or [],
        "seconds": _SECONDS_WITH_A_FOCUS if binding.keys.focus else _SECONDS,
    }
    task = f"Reading the {runtime.side} side's library{' and recording its tests' * bool(tests)}"
    script = f"{interpreter_of(runtime.keys.runtime)} -B {SUPPORT}/python/record_tests.py plan.json"
    files = {"plan.json": Entry(json.dumps(plan).encode())}
    made = runtime.run_tool(task, script, files, with_dependencies=True, with_pytest=needs_pytest(source, tests))
    try:
        return Found.model_validate(json.loads(made.get("library.json", Entry()).content))
    except (ValidationError, ValueError, RecursionError):
        raise BuildError(f"{task} gave nothing that can be read.") from None


def _names_in_focus(binding: Binding) -> list[str]:
    paths = (label.partition(":")[2] for label in binding.keys.focus or ())
    return list(dict.fromkeys(path.rpartition(".")[2] for path in paths if path))


def _most_telling_first(files: list[str], source: Entries, names: Sequence[str]) -> list[str]:
    return sorted(files, key=lambda file: -sum(name.encode() in source[file].content for name in names))
