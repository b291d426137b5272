"""The calls that stand in the instrumented source, and the code that probes.c runs for each.

A call passes a site's number and the data items that it reads. The arithmetic is done in C, where a division by zero
or an overflow touches nothing of the program's. probes.c lists the instructions.
"""

import itertools
import struct
from dataclasses import dataclass, field
from decimal import Decimal

from modernize.formats.probes import Branch, Comparison
from modernize.languages.cobol.probes.guards import Guards
from modernize.languages.cobol.syntax.expressions import (
    BinaryOperation,
    Expression,
    FunctionCall,
    Literal,
    NotUnderstood,
)

ROUTINE = "modernize_probe"

_MAX_OPERANDS = 32
"""Of one call. It is well within what cobc takes, and a site that needs more gets a second call."""
_MAX_DEPTH = 24
"""Below the size of the stack in probes.c."""
_FOLDS = {"MIN": b"m", "MAX": b"M", "SUM": b"+", "MOD": b"%", "REM": b"r"}
_UNARY = {"ABS": b"a", "INTEGER": b"f", "INTEGER-PART": b"t"}


def instruction(letter: str, *numbers: int) -> bytes:
    return letter.encode() + struct.pack(f"<{len(numbers)}i", *numbers)


@dataclass
class Table:
    """The probes of all the sources of a side."""

    routine: str = ROUTINE
    branches: list[Branch] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    sites: list[bytes] = field(default_factory=list)

    def call(self, code: bytes, operands: str = "") -> str:
        self.sites.append(code + b"\0")
        return f' CALL "{self.routine}" USING BY VALUE {len(self.sites) - 1} {operands} RETURNING OMITTED END-CALL '

    def packed(self) -> bytes:
        starts = list(itertools.accumulate(map(len, self.sites), initial=0))[:-1]
        numbers = [len(self.branches), len(self.comparisons), len(self.sites), *starts]
        return struct.pack(f"<{len(numbers)}I", *numbers) + b"".join(self.sites)


@dataclass
class _Call:
    """One CALL of the routine, with the conditions under which its operands can be read."""

    guards: tuple[str, ...]
    operands: dict[str, int] = field(default_factory=dict)
    code: bytearray = field(default_factory=bytearray)


class Site:
    """What is recorded at one place in a program. Operands with the same guards share a call."""

    def __init__(self, table: Table, guards: Guards) -> None:
        self._table = table
        self._guards = guards
        self._calls: list[_Call] = []
        self._open: dict[tuple[str, ...], _Call] = {}

    def add(self, operands: list[Expression], code: bytes) -> bool:
        """Pushes the operands and runs the code, unless one of them cannot be read safely."""
        try:
            steps = [step for operand in operands for step in _postfix(operand, 0)]
            leaves = [step for step in steps if not isinstance(step, bytes)]
            guards = tuple(dict.fromkeys(guard for leaf in leaves for guard in self._guards.of(leaf)))
        except NotUnderstood:
            return False
        passed = set(map(_passed, leaves))
        if len(passed) > _MAX_OPERANDS:
            return False
        call = self._open.get(guards)
        if not call or len(passed | call.operands.keys()) > _MAX_OPERANDS:
            call = self._open[guards] = _Call(guards)
            self._calls.append(call)
        for step in steps:
            if isinstance(step, bytes):
                call.code += step
            else:
                call.code += instruction("F", call.operands.setdefault(_passed(step), len(call.operands) + 1))
        call.code += code
        return True

    def source(self) -> str:
        return "".join(
            "".join(f" IF {guard} " for guard in call.guards)
            + self._table.call(bytes(call.code), " ".join(call.operands))
            + " END-IF " * len(call.guards)
            for call in self._calls
        )


def _passed(leaf: Expression) -> str:
    if isinstance(leaf, FunctionCall | Literal | BinaryOperation) or not leaf.item:
        return f"BY CONTENT {leaf.text}"
    # The item of a level-88 name needs its qualifiers, which the text leaves out.
    return f"BY REFERENCE {' OF '.join(leaf.names)} {''.join(leaf.text.partition('(')[1:])}"


def _postfix(expression: Expression, depth: int) -> list[bytes | Expression]:
    """Instructions, and between them the operands that the program must pass."""
    if depth > _MAX_DEPTH:
        raise NotUnderstood
    match expression:
        case Literal(value=Decimal() as value):
            return [b"K" + struct.pack("<dd", float(value), float(value - Decimal(float(value))))]
        case Literal(value=str() | bytes() as text):
            data = text.encode() if isinstance(text, str) else text
            return [instruction("A" if expression.repeats and data else "S", len(data)) + data]
        case BinaryOperation():
            operands = [*_postfix(expression.left, depth), *_postfix(expression.right, depth + 1)]
            return [*operands, expression.operator.encode()]
        case FunctionCall(arguments=[first, *others]) if expression.name in _FOLDS:
            steps = _postfix(first, depth)
            for other in others:
                steps += [*_postfix(other, depth + 1), _FOLDS[expression.name]]
            return steps
        case FunctionCall(arguments=[only]) if expression.name in _UNARY:
            return [*_postfix(only, depth), _UNARY[expression.name]]
    return [expression]
