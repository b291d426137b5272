"""The Python source of an exported suite."""

import json
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from modernize.formats.values import Deferred, FieldNumber, Value, to_stored

MARK = "Written by `modernize export`."
_WIDTH = 120
"""Of a line of the suite's source."""
_INDENT = " " * 4
_LONGEST_NAME = 60
"""Of a test, so that pytest's line for it fits a terminal."""
_MOST_REASONS = 12
"""In a test's docstring. The first case of a program reaches dozens of branches."""

_CONFTEST = '''"""{mark}

The expected values are what the legacy code gave. The port runs in a sandbox, as modernize.toml here says.
"""

import os
from pathlib import Path

import pytest

from modernize.engine import Port

SUITE = Path(__file__).resolve().parent
MODERN = os.environ.get("MODERNIZE_MODERN", SUITE / {modern})
SANDBOX = os.environ.get("MODERNIZE_SANDBOX", {sandbox})


@pytest.fixture(scope="session")
def port():
    with Port(SUITE, MODERN, sandbox=SANDBOX) as built:
        yield built
'''


@dataclass(frozen=True)
class Test:
    """One case of an exported suite."""

    case: dict[str, Value]
    reasons: Sequence[str]
    """What it is the first to reach."""
    rules: Sequence[str]


def conftest_text(modern: str, sandbox: str) -> str:
    return _CONFTEST.format(mark=MARK, modern=_quoted(modern), sandbox=_quoted(sandbox))


def identifier(words: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")[:_LONGEST_NAME].strip("_")


def module_text(subject: str, tests: Sequence[Test]) -> str:
    functions = [_function(number, test, len(str(len(tests)))) for number, test in enumerate(tests, 1)]
    imports = "\n\nfrom decimal import Decimal" * any("Decimal(" in each for each in functions)
    heading = f'"""{_in_a_docstring(subject)}, against the traces of the legacy code. {MARK}"""{imports}'
    return "\n\n\n".join([heading, *functions]) + "\n"


def _function(number: int, test: Test, digits: int) -> str:
    words = identifier(" ".join(test.reasons[0].split()[:10])) if test.reasons else ""
    left_out = len(test.reasons) - _MOST_REASONS
    reasons = [*test.reasons[:_MOST_REASONS], *[f"And {left_out} more."] * (left_out > 0)]
    reasons += [f"Exercises {', '.join(test.rules)}."] * bool(test.rules)
    wrapped = (
        textwrap.wrap(_in_a_docstring(each), _WIDTH - 10, subsequent_indent="  ", break_long_words=False)
        for each in reasons
    )
    said = f"\n{_INDENT}".join(line for lines in wrapped for line in lines)
    docstring = [f'{_INDENT}"""{said}\n{_INDENT}"""'] if said else []
    arguments = [f"{_INDENT * 2}{key}={literal(value, 2, len(key) + 1)}," for key, value in test.case.items()]
    name = f"test_{number:0{digits}}_{words}".rstrip("_")
    return "\n".join([f"def {name}(port):", *docstring, f"{_INDENT}port.check(", *arguments, f"{_INDENT})"])


def _in_a_docstring(text: str) -> str:
    return _escaped(" ".join(text.split())[:400]).replace('"""', "'''")


def _escaped(text: str) -> str:
    return "".join(each if each.isprintable() and each != "\\" else ascii(each)[1:-1] for each in text)


def _quoted(text: str) -> str:
    return '"' + _escaped(text).replace('"', '\\"') + '"'


def _scalar(value: Value) -> str:
    if isinstance(value, FieldNumber) and value.as_tuple().exponent == 0:
        return str(int(value))
    if isinstance(value, Decimal):
        return f"Decimal({json.dumps(to_stored(value))})"
    if (
        isinstance(value, bytes)
        or value is None
        or isinstance(value, bool | int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return repr(value)
    return _quoted(value if isinstance(value, str) else str(to_stored(value)))


def _parts(value: Value) -> tuple[str, list[tuple[str, Value]]] | None:
    """The brackets of a container, and each item with what goes in front of it."""
    if isinstance(value, dict):
        return "{}", [(f"{_quoted(str(to_stored(key)))}: ", item) for key, item in value.items()]
    return ("[]", [("", item) for item in value]) if isinstance(value, list | tuple) else None


def _on_one_line(value: Value, room: int) -> str | None:
    value = value.value if isinstance(value, Deferred) else value
    if not (parts := _parts(value)):
        return text if len(text := _scalar(value)) <= room else None
    pieces = []
    for lead, item in parts[1]:
        if room < 2 or (piece := _on_one_line(item, room - len(lead) - 2)) is None:
            return None
        pieces.append(lead + piece)
        room -= len(pieces[-1]) + 2
    return parts[0][0] + ", ".join(pieces) + parts[0][1]


def literal(value: Value, depth: int = 0, taken: int = 0) -> str:
    """Python for a value of a case. `taken` is how much of its first line is used, after the indentation."""
    value = value.value if isinstance(value, Deferred) else value
    if short := _on_one_line(value, _WIDTH - len(_INDENT) * depth - taken - 1):
        return short
    inner, outer = _INDENT * (depth + 1), _INDENT * depth
    if parts := _parts(value):
        items = "".join(f"{inner}{lead}{literal(item, depth + 1, len(lead))},\n" for lead, item in parts[1])
        return f"{parts[0][0]}\n{items}{outer}{parts[0][1]}"
    if isinstance(value, str | bytes) and len(lines := value.splitlines(keepends=True)) > 1:
        return "(\n" + "".join(f"{inner}{_scalar(line)}\n" for line in lines) + f"{outer})"
    return _scalar(value)
