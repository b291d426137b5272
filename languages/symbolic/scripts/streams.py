"""The standard input of a script, line by line."""

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import member
from modernize.languages.symbolic.machine import Machine
from modernize.languages.symbolic.manifest_terms import template_lines
from modernize.languages.symbolic.terms import EMPTY, FALSE, ONE, Term, const, ite, list_of, not_, unknown

_LINES_READ = "lines read"


class Input:
    """The lines that the binding's template gives, and how many of them each way has read."""

    def __init__(self, given: Given, machine: Machine) -> None:
        template = given.binding.keys.stdin or ""
        lines = template_lines(template, given.inputs)
        self.script = unknown("text")
        """The first word of the command line."""
        self._machine = machine
        self._is_whole = None not in lines
        self._bare = [
            ops.concat(*[part if part.is_known else unknown("text") for part in line])
            for line in lines
            if line is not None
        ]
        self._ended = [ops.concat(line, const("\n")) for line in self._bare]
        if self._is_whole and not template.endswith("\n"):
            self._ended[-1:] = self._bare[-1:]

    def _position(self) -> Term:
        position = self._machine.get(_LINES_READ)
        return position if position.kind == "int" else unknown("int")

    def is_over(self) -> Term:
        has_more = ops.compare("<", self._position(), const(len(self._bare)))
        return not_(has_more) if self._is_whole else ite(has_more, FALSE, unknown("bool"))

    def line(self, *, has_ending: bool) -> Term:
        """Empty at the end."""
        position, lines = self._position(), self._ended if has_ending else self._bare
        self._machine.set(_LINES_READ, ops.arithmetic("+", position, ONE))
        line = member(list_of(lines), position, EMPTY if self._is_whole else unknown("text"))
        return line if line.kind == "text" else unknown("text")

    def rest(self) -> list[Term] | None:
        position = self._position()
        self._machine.set(_LINES_READ, const(len(self._bare)) if self._is_whole else unknown("int"))
        return self._ended[position.detail :] if self._is_whole and position.is_constant else None

    def lose_place(self) -> None:
        self._machine.set(_LINES_READ, unknown("int"))
