"""What reads the rules out of a parsed side, and what the languages' readers share."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable
from typing import TypeVar

from modernize.formats.bindings import Binding
from modernize.formats.entries import CODE
from modernize.languages.symbolic.analysis import Analysis, Given, Lines, SymbolicRun

Result = TypeVar("Result")


class NoEntry(Exception):
    """The binding does not tell where the operation's code starts."""


class RuleReader(ABC):
    """Finds the decisions and formulas behind each operation of one side."""

    def __init__(self) -> None:
        self.unread: dict[str, str] = {}
        """The files that could not be parsed, each with the reason."""

    @abstractmethod
    def analyze(self, given: Given) -> Analysis:
        """Raises NoEntry."""

    def execute(self, given: Given) -> tuple[SymbolicRun, dict[Hashable, Lines]]:
        """The symbolic run alone, and where each guard that it may have visited stands. Raises NoEntry."""
        analysis = self.analyze(given)
        routines = [analysis.entry]
        seen = set(routines)
        for routine in routines:
            routines += (callee for callee, _ in routine.calls if callee not in seen)
            seen.update(callee for callee, _ in routine.calls)
        return analysis.run, {guard.key: guard.lines for routine in routines for guard in routine.guards}


def traced(action: Callable[[], Result], otherwise: Result, notes: list[str]) -> Result:
    """Predicates come on top of words and lines, so a failure to trace them is reported and costs nothing else."""
    try:
        return action()
    except RecursionError:
        note = "some code nests too deeply to follow, so its rules have no predicates."
    except Exception as problem:
        note = f"some rules have no predicates because of a fault in modernize ({problem!r:.200}). Please report it."
    notes += [note] * (note not in notes)
    return otherwise


def named_by_command(binding: Binding, files: Collection[str]) -> str:
    """The first source file that a `command` or a `serve` names, as a path or as a module. Raises NoEntry."""
    command = binding.keys.command or binding.keys.serve or ()
    for word in re.findall(r"[\w./-]+", command if isinstance(command, str) else " ".join(command)):
        path, module = posixpath.normpath(word.removeprefix(f"{CODE}/")), word.replace(".", "/")
        for candidate in (path, f"{module}.py", f"{module}/__main__.py"):
            if candidate in files:
                return candidate
    raise NoEntry
