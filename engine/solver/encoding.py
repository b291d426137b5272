"""Turns terms into linear formulas over the inputs that are free. All other inputs keep the values of a start.

A number stays a number. Anything else, such as a text, is one of a few values, each under a condition, so that no
theory of strings is needed. Where an operation would not be linear, one operand is pinned at its value in the start.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce
from random import Random

from modernize.engine.solver.formulas import NO, NO_NUMBER, YES, Number, Script, constant, literal, negated
from modernize.engine.solver.witnesses import UNKNOWN, Witness, applied
from modernize.formats.domains import Scale
from modernize.formats.values import Value
from modernize.languages.symbolic.operators import MEANINGS
from modernize.languages.symbolic.terms import Term

Alternatives = dict[Value, str]
"""The values that a term can have, each with the condition for it. Where none holds, the value is not known."""

_RELATIONS = {"==": "=", "<": "<", "<=": "<="}
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "abs", "min", "max", "int", "as", "truncate", "round_half_up")
_FEW_VALUES = 16
"""An input with no more, such as a month, is tracked value by value."""
_MOST_COMBINATIONS = 600
"""Of the alternatives of an operation's operands. With more, the operand that has most is pinned."""
_EXACT_PLACES = 24
"""A cut after so many places stands for an exact quotient, and is left out."""
_LARGEST_SCALE = 10**15
"""Of a quotient by any of several divisors. Z3 is slow on larger factors, so the divisor is then pinned."""
_SHARE_OF_NARROWER_PINS = 0.75
"""Of two factors, the one with fewer values is mostly a rate, and the other has the room to meet a goal."""


class Encoding:
    """The formulas of one query."""

    def __init__(self, start: Witness, is_free: Callable[[Term], bool], random: Random) -> None:
        """`is_free` tells which terms the query can change."""
        self.script = Script()
        self.has_pins = False
        self._start = start
        self._is_free = is_free
        self._random = random
        self._numbers: dict[Term, Number] = {}
        self._alternatives: dict[Term, Alternatives] = {}
        self._tests: dict[Term, tuple[str, str]] = {}

    def free_number(self, leaf: Term, scale: Scale) -> str:
        """Gives the variable that counts its units."""
        name, options = self.script.variable("Int"), None
        if scale.low is not None:
            self.script.require(f"(<= {literal(scale.low)} {name})")
        if scale.high is not None:
            self.script.require(f"(<= {name} {literal(scale.high)})")
        if scale.low is not None and scale.high is not None and scale.high - scale.low < _FEW_VALUES:
            options = frozenset(range(scale.low, scale.high + 1))
        self._numbers[leaf] = self.script.times(Number(name, 1, YES, options), Fraction(10) ** -scale.places)
        return name

    def free_choice(self, leaf: Term, values: Sequence[Value]) -> list[str]:
        """Gives a variable for each value, of which exactly one is true."""
        names = [self.script.variable("Bool") for _ in values]
        self.script.require(self.script.any_of(*names))
        self.script.require(f"((_ at-most 1) {' '.join(names)})")
        self._alternatives[leaf] = dict(zip(values, names, strict=True))
        return names

    def test(self, term: Term) -> tuple[str, str]:
        """Where it is known to be true, and where it is known to be false."""
        if term not in self._tests:
            self._tests[term] = self._test(term)
        return self._tests[term]

    def _test(self, term: Term) -> tuple[str, str]:
        script, op, args = self.script, term.op, term.args
        if not (self._is_free(term) and _is_logic(term)):
            found = self.alternatives(term)
            return found.get(True, NO), found.get(False, NO)
        if op in _RELATIONS:
            return script.compared(_RELATIONS[op], self.number(args[0]), self.number(args[1]))
        if op == "ite":
            arms = [(test, self.test(arm)) for test, arm in self._arms(term)]
            holds, fails = (script.any_of(*(script.all_of(test, arm[way]) for test, arm in arms)) for way in (0, 1))
            return holds, fails
        trues, falses = zip(*map(self.test, args), strict=True)
        if op == "and":
            return script.all_of(*trues), self._otherwise(script.all_of(*trues), trues, falses, script.any_of)
        if op == "or":
            return script.any_of(*trues), self._otherwise(script.any_of(*trues), trues, falses, script.all_of)
        return (falses[0], trues[0]) if op == "not" else (trues[0], falses[0])

    @staticmethod
    def _otherwise(holds: str, trues: Sequence[str], falses: Sequence[str], join: Callable[..., str]) -> str:
        """Where every part is always known, so is the whole, and one formula serves both ways."""
        if all(one == negated(other) or other == negated(one) for one, other in zip(trues, falses, strict=True)):
            return negated(holds)
        return join(*falses)

    def _arms(self, choice: Term) -> list[tuple[str, Term]]:
        arms = zip(self.test(choice.args[0]), choice.args[1:], strict=True)
        return [(test, arm) for test, arm in arms if test != NO]

    def alternatives(self, term: Term) -> Alternatives:
        if term not in self._alternatives:
            self._alternatives[term] = self._alternatives_of(term)
        return self._alternatives[term]

    def _alternatives_of(self, term: Term) -> Alternatives:
        script = self.script
        if not self._is_free(term):
            value = self._start(term)
            return {} if value is UNKNOWN or isinstance(value, list | dict) else {value: YES}
        if _is_logic(term):
            return {value: test for value, test in zip((True, False), self.test(term), strict=True) if test != NO}
        if term.op == "mark":
            return self.alternatives(term.args[0])
        if term.op == "input" or _is_arithmetic(term):
            return {_as_value(value, term): test for value, test in self._values(term).items()}
        ways: defaultdict[Value, list[str]] = defaultdict(list)
        if term.op == "ite":
            for test, arm in self._arms(term):
                for value, own in self.alternatives(arm).items():
                    ways[value].append(script.all_of(test, own))
        elif term.op in MEANINGS:
            for operands in itertools.product(*(each.items() for each in self._operands(term))):
                if (value := applied(term.op, [value for value, _ in operands])) is not UNKNOWN:
                    ways[value].append(script.all_of(*(test for _, test in operands)))
        return {value: script.any_of(*tests) for value, tests in ways.items()}

    def _operands(self, term: Term) -> list[Alternatives]:
        operands = [self.alternatives(part) for part in term.args]
        while math.prod(map(len, operands)) > _MOST_COMBINATIONS:
            widest = max(range(len(operands)), key=lambda position: len(operands[position]))
            pinned = self._start(term.args[widest])
            operands[widest] = {value: test for value, test in operands[widest].items() if value == pinned}
            self.has_pins = True
        return operands

    def number(self, term: Term) -> Number:
        if term not in self._numbers:
            self._numbers[term] = self._number(term)
        return self._numbers[term]

    def _number(self, term: Term) -> Number:
        if self._is_free(term):
            if term.op == "mark":
                return self.number(term.args[0])
            if term.op == "ite":
                return self.script.chosen([(test, self.number(arm)) for test, arm in self._arms(term)])
            if _is_arithmetic(term):
                return self._calculated(term)
        ratios = ((test, _ratio(value)) for value, test in self.alternatives(term).items())
        return self.script.chosen([(test, constant(ratio)) for test, ratio in ratios if ratio is not None])

    def _calculated(self, term: Term) -> Number:
        script, op, first = self.script, term.op, term.args[0]
        numbers = [self.number(part) for part in term.args]
        if any(each.known == NO for each in numbers):
            return NO_NUMBER
        match op:
            case "+":
                return script.plus(*numbers)
            case "-":
                return script.minus(*numbers)
            case "*":
                factor, other = self._factors(*term.args)
                return self._for_each(self._values(factor), partial(script.times, self.number(other)))
            case "/" | "//" | "%":
                return self._for_each(self._divisors(term.args[1]), partial(self._divided, term))
            case "min" | "max":
                return reduce(partial(self._extreme, is_least=op == "min"), numbers)
            case "abs":
                return self._by_sign(numbers[0], lambda size: size, sign=1)
            case "int":
                return self._rounded(numbers[0], 0, Fraction(0), has_sign=first.low < 0)
            case "truncate" | "round_half_up" if term.args[1].detail < _EXACT_PLACES:
                added = Fraction(op == "round_half_up", 2)
                return self._rounded(numbers[0], term.args[1].detail, added, has_sign=first.low < 0)
        return numbers[0]

    def _factors(self, left: Term, right: Term) -> tuple[Term, Term]:
        """First the one whose values are gone through, or which is pinned."""
        listed = [(len(options), each) for each in (left, right) if (options := self.number(each).options)]
        if listed:
            factor = min(listed, key=lambda pair: pair[0])[1]
        else:
            narrower, wider = sorted((left, right), key=lambda each: (each.high - each.low).scaleb(each.places or 0))
            factor = narrower if self._random.random() < _SHARE_OF_NARROWER_PINS else wider
        return (left, right) if factor is left else (right, left)

    def _values(self, term: Term, *, is_pinned: bool = False) -> dict[Fraction, str]:
        """All that a number can be if those are few, and else its value in the start. Each has its condition."""
        number = self.number(term)
        if number.options is not None and not is_pinned:
            values = [Fraction(units, number.scale) for units in sorted(number.options)]
            if len(values) == 1:
                return {values[0]: number.known}
        else:
            self.has_pins = True
            values = [] if (pinned := _ratio(self._start(term))) is None else [pinned]
        return {value: self.script.compared("=", number, constant(value))[0] for value in values}

    def _divisors(self, term: Term) -> dict[Fraction, str]:
        values = self._values(term)
        if values.keys() - {0} and math.lcm(*(value.numerator for value in values if value)) > _LARGEST_SCALE:
            values = self._values(term, is_pinned=True)
        return {value: test for value, test in values.items() if value}

    def _for_each(self, values: Mapping[Fraction, str], action: Callable[[Fraction], Number]) -> Number:
        return self.script.chosen([(test, action(value)) for value, test in values.items()])

    def _divided(self, term: Term, divisor: Fraction) -> Number:
        script, dividend = self.script, self.number(term.args[0])
        quotient = script.times(dividend, 1 / divisor)
        if term.op == "/":
            return quotient
        # Integers are divided towards minus infinity, and decimals towards zero.
        has_sign = term.kind != "int" and (term.args[0].low < 0 or divisor < 0)
        whole = self._rounded(quotient, 0, Fraction(0), has_sign=has_sign)
        return whole if term.op == "//" else script.minus(dividend, script.times(whole, divisor))

    def _rounded(self, number: Number, places: int, added: Fraction, *, has_sign: bool) -> Number:
        script, unit = self.script, Fraction(10) ** -places

        def rounded(size: Number) -> Number:
            return script.times(script.floor(script.plus(script.times(size, 1 / unit), constant(added))), unit)

        return self._by_sign(number, rounded, sign=-1) if has_sign else rounded(number)

    def _by_sign(self, number: Number, action: Callable[[Number], Number], sign: int) -> Number:
        """The action on the number's size, times `sign` where the number is negative."""
        script = self.script
        is_negative = script.named("Bool", f"(< {number.units} 0)")
        turned = script.times(action(script.times(number, Fraction(-1))), Fraction(sign))
        return script.chosen([(is_negative, turned), (negated(is_negative), action(number))])

    def _extreme(self, left: Number, right: Number, *, is_least: bool) -> Number:
        tests = self.script.compared("<", left, right)
        return self.script.chosen(list(zip(tests, (left, right) if is_least else (right, left), strict=True)))


def _is_logic(term: Term) -> bool:
    """Whether it is a test that is made of other tests, or of numbers."""
    if term.op in _RELATIONS:
        return all(part.is_number for part in term.args)
    return term.kind == "bool" and term.op in ("not", "and", "or", "ite", "mark")


def _is_arithmetic(term: Term) -> bool:
    return term.op in _ARITHMETIC and all(part.is_number for part in term.args)


def _ratio(value: Value) -> Fraction | None:
    if isinstance(value, bool) or not isinstance(value, int | Decimal) or not Decimal(value).is_finite():
        return None
    # A quotient that does not end comes with as many digits as there is room for.
    return Fraction(value).limit_denominator(10**_EXACT_PLACES)


def _as_value(ratio: Fraction, term: Term) -> Value:
    if term.kind == "int":
        return int(ratio)
    value = Decimal(ratio.numerator) / ratio.denominator
    return value.quantize(Decimal(1).scaleb(-term.places)) if term.places and term.places < _EXACT_PLACES else value
