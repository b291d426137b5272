"""What a script does outside its variables: its output, its headers, its input and its exit."""

import re
from abc import ABC
from collections.abc import Hashable, Mapping, Sequence

from modernize.languages.php.rules.variables import VariableAccess
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.machine import END
from modernize.languages.symbolic.scripts import texts, tree
from modernize.languages.symbolic.scripts.evaluator import EXIT
from modernize.languages.symbolic.scripts.heap import thing
from modernize.languages.symbolic.scripts.streams import Input
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    NONE,
    ZERO,
    Term,
    const,
    ite,
    unknown,
)

STATUS, LOCATION = "status", "location"
"""Variables of the machine, which hold the response."""


class ScriptEffects(VariableAccess, ABC):
    """The layer of `Execution` that knows the functions that act on the response and the streams."""

    def __init__(self, given: Given, files: Mapping[str, tree.ScriptFunction], version: tuple[int, int]) -> None:
        super().__init__(given, files, version)
        self._input = Input(given, self.machine)
        self.is_buffered = False

    def initial(self, name: Hashable) -> Term:
        if name == STATUS:
            return const(200)
        return NONE if name == LOCATION else super().initial(name)

    def effect(self, node: tree.ScriptCall, name: str, arguments: Sequence[Term]) -> Term | None:
        """None for a function that has none."""
        match name, arguments:
            case "exit" | "die", [] | [_]:
                if arguments and arguments[0].kind == "text":
                    self.show(node, arguments[0])
                return self.exit(arguments[0] if arguments and arguments[0].kind != "text" else ZERO)
            case "define", [Term(op="const", kind="text", detail=constant), value, *_] if constant.isidentifier():
                self.variable(constant.lower())[1](value)
                return unknown("bool")
            case "printf", [_, *_]:
                self.show(node, self.function("sprintf", *arguments))
                return unknown("int")
            case "header", [text, *others]:
                self._header(self.text_of(text), others[1] if others[1:] else None)
                return NONE
            case "http_response_code", [code]:
                self.machine.set(STATUS, code if code.kind == "int" else unknown("int"))
                return unknown()
            case "fgets", [Term(op="thing", detail="stdin")]:
                return ite(self._input.is_over(), FALSE, self._input.line(has_ending=True))
            case "fopen", [Term(detail="php://stdin"), _]:
                return thing("stdin")
        if thing("stdin") in arguments or const("php://stdin") in arguments or name == "readline":
            self._input.lose_place()
        return None

    def show(self, statement: tree.ScriptNode, text: Term) -> None:
        if not self.is_buffered:
            super().show(statement, text)

    def exit(self, status: Term) -> Term:
        if self.given.binding.kind in ("call", "view"):
            return self.give_up()
        self.machine.set(
            EXIT, status if status.kind == "int" and status.low >= 0 and status.high < 255 else unknown("int")
        )
        self.machine.jump(END)
        return NONE

    def _header(self, text: Term, code: Term | None) -> None:
        first, *rest = texts.parts_of(text) or [EMPTY]
        start, status = first.detail if first.is_constant else "", self.machine.get(STATUS)
        if found := re.match(r"(?:HTTP/\S+|Status:) +(\d{3})\b", start, re.IGNORECASE):
            status = const(int(found[1]))
        elif found := re.match(r"Location: *", start, re.IGNORECASE):
            target = ops.concat(const(start[found.end() :]), *rest)
            is_path = target.is_ascii and texts.lacks(target, ": \r\n")
            self.machine.set(LOCATION, target if is_path else unknown("text"))
            status = ite(ops.equal(status, const(200)), const(302), unknown("int"))
        elif not re.match(r"(?!WWW-)[\w-]+:", start, re.IGNORECASE):
            status = unknown("int")
            self.machine.set(LOCATION, unknown("text"))
        if code:
            status = code if code.kind == "int" else unknown("int")
        self.machine.set(STATUS, status)
