"""Formulas of linear integer arithmetic, as SMT-LIB text. Z3 reads that far faster than its Python API builds them."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

YES, NO = "true", "false"

MOST_OPTIONS = 64
"""Values of a number that are tracked one by one. A product with it is then a choice among so many linear ones."""
_MOST_PAIRS = 1024
"""Of two numbers' options. More seldom come to few enough results."""
_MOST_DEFINITIONS = 12_000
"""In one script. Z3 would use up its limit on a larger one before it had begun to search."""


class TooLargeError(Exception):
    """A script has grown past what is worth solving."""


class Number(NamedTuple):
    """A rational number, as a whole count of units."""

    units: str
    scale: int
    """The units in one."""
    known: str = YES
    """Where this does not hold, the formula says nothing of the number."""
    options: frozenset[int] | None = None
    """All the counts that it can have where it is known, if they are few."""


NO_NUMBER = Number("0", 1, NO, frozenset())


def literal(integer: int) -> str:
    return str(integer) if integer >= 0 else f"(- {-integer})"


def constant(value: Fraction) -> Number:
    return Number(literal(value.numerator), value.denominator, YES, frozenset([value.numerator]))


def negated(test: str) -> str:
    return {YES: NO, NO: YES}.get(test) or f"(not {test})"


class Script:
    """Declarations and definitions. Each compound formula gets a name, so that a shared part is written once."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[str, str] = {}

    def variable(self, sort: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"(declare-const {name} {sort})")
        return name

    def require(self, test: str) -> None:
        self.lines.append(f"(assert {test})")

    def named(self, sort: str, formula: str) -> str:
        if formula not in self._names:
            if len(self._names) > _MOST_DEFINITIONS:
                raise TooLargeError
            self._names[formula] = f"d{len(self.lines)}"
            self.lines.append(f"(define-fun {self._names[formula]} () {sort} {formula})")
        return self._names[formula]

    def all_of(self, *tests: str) -> str:
        return self._joined("and", tests, YES, NO)

    def any_of(self, *tests: str) -> str:
        return self._joined("or", tests, NO, YES)

    def _joined(self, word: str, tests: Iterable[str], neutral: str, decisive: str) -> str:
        parts = [each for each in dict.fromkeys(tests) if each != neutral]
        if decisive in parts:
            return decisive
        if len(parts) < 2:
            return parts[0] if parts else neutral
        return self.named("Bool", f"({word} {' '.join(parts)})")

    def _derived(self, formula: str, scale: int, known: str, options: frozenset[int] | None) -> Number:
        if options is not None and len(options) < 2:
            return Number(literal(min(options)), scale, known, options) if options else NO_NUMBER
        if options and len(options) > MOST_OPTIONS:
            options = None
        return Number(self.named("Int", formula), scale, known, options)

    def _mapped(self, number: Number, formula: str, scale: int, action: Callable[[int], int]) -> Number:
        """`action` does to one count what the formula does."""
        options = None if number.options is None else frozenset(map(action, number.options))
        return self._derived(formula, scale, number.known, options)

    def _multiplied(self, number: Number, factor: int, scale: int) -> Number:
        if factor == 1:
            return number._replace(scale=scale)
        formula = f"(* {literal(factor)} {number.units})"
        return self._mapped(number, formula, scale, lambda units: units * factor) if factor else constant(Fraction(0))

    def on_one_scale(self, numbers: Sequence[Number]) -> list[Number]:
        scale = math.lcm(*(each.scale for each in numbers))
        return [self._multiplied(each, scale // each.scale, scale) for each in numbers]

    def times(self, number: Number, factor: Fraction) -> Number:
        ratio = factor / number.scale
        return self._multiplied(number, ratio.numerator, ratio.denominator)._replace(known=number.known)

    def plus(self, left: Number, right: Number) -> Number:
        left, right = self.on_one_scale([left, right])
        options = None
        if left.options and right.options and len(left.options) * len(right.options) <= _MOST_PAIRS:
            options = frozenset(one + other for one in left.options for other in right.options)
        known = self.all_of(left.known, right.known)
        return self._derived(f"(+ {left.units} {right.units})", left.scale, known, options)

    def minus(self, left: Number, right: Number) -> Number:
        return self.plus(left, self.times(right, Fraction(-1)))

    def floor(self, number: Number) -> Number:
        if number.scale == 1:
            return number
        return self._mapped(number, f"(div {number.units} {number.scale})", 1, lambda units: units // number.scale)

    def compared(self, sign: str, left: Number, right: Number) -> tuple[str, str]:
        """Where the comparison is known to hold, and where it is known not to. `sign` is `=`, `<` or `<=`."""
        left, right = self.on_one_scale([left, right])
        known = self.all_of(left.known, right.known)
        if known == NO:
            return NO, NO
        holds = self.named("Bool", f"({sign} {left.units} {right.units})")
        return self.all_of(known, holds), self.all_of(known, negated(holds))

    def chosen(self, cases: Sequence[tuple[str, Number]]) -> Number:
        """The number of the one test that holds. It is not known where none does."""
        cases = [(test, number) for test, number in cases if NO not in (test, number.known)]
        if not cases:
            return NO_NUMBER
        tests, numbers = [test for test, _ in cases], self.on_one_scale([number for _, number in cases])
        known = self.any_of(*(self.all_of(test, number.known) for test, number in cases))
        if len(cases) == 2 and tests[1] == negated(tests[0]) and numbers[0].known == numbers[1].known:
            known = numbers[0].known
        if len(cases) == 1:
            return numbers[0]._replace(known=known)
        formula = numbers[-1].units
        for test, number in zip(tests[-2::-1], numbers[-2::-1], strict=True):
            formula = f"(ite {test} {number.units} {formula})"
        options = None
        if all(each.options is not None for each in numbers):
            options = frozenset(units for each in numbers for units in each.options or ())
        return self._derived(formula, numbers[0].scale, known, options)
