"""Finds inputs that make some tests hold, by mending one that does not at a time. It runs no code of the user's."""

from collections.abc import Sequence
from decimal import Decimal
from random import Random

from modernize.engine.values.origins import clamped
from modernize.engine.values.patterns import random_match
from modernize.engine.values.simplest import simplest
from modernize.formats.domains import Choice, Domain, Floats, Scale, Strings
from modernize.formats.values import Value
from modernize.languages.symbolic.operators import MEANINGS
from modernize.languages.symbolic.terms import Term

UNKNOWN: Value = object()
_PASSED_ON = ("mark", "as", "trimmed", "strip", "upper", "truncate", "round_half_up", "abs", "%")


class WorkCounter:
    """Counts work in terms visited, so that the result does not depend on the machine's speed."""

    def __init__(self) -> None:
        self.spent = 0


class Witness:
    """A value for each input. Called with a term, it gives that term's value, or UNKNOWN."""

    def __init__(self, meter: WorkCounter, chosen: dict[Term, Value], forced: dict[Term, Value] | None = None) -> None:
        self.meter = meter
        self.chosen = chosen
        self._values: dict[Term, Value] = dict(forced or {})

    def forcing(self, mark: Term, value: Value) -> "Witness":
        return Witness(self.meter, self.chosen, {mark: value})

    def __call__(self, term: Term) -> Value:
        if term.op == "const":
            return term.detail
        if term not in self._values:
            self.meter.spent += 1
            self._values[term] = self._evaluate(term)
        return self._values[term]

    def _evaluate(self, term: Term) -> Value:
        op = term.op
        if op == "mark":
            return self(term.args[0])
        if op == "ite":
            test = self(term.args[0])
            return UNKNOWN if test is UNKNOWN else self(term.args[1 if test else 2])
        if op == "not":
            test = self(term.args[0])
            return UNKNOWN if test is UNKNOWN else not test
        if op in ("and", "or"):
            decisive, answer = op == "or", op == "and"
            for part in term.args:
                if (value := self(part)) is decisive:
                    return decisive
                answer = UNKNOWN if value is UNKNOWN else answer
            return answer
        if op == "input":
            return self.chosen[term] if term in self.chosen else _usual(term.detail.domain)
        if op not in MEANINGS:
            return UNKNOWN
        values = [self(part) for part in term.args]
        try:
            return UNKNOWN if UNKNOWN in values else MEANINGS[op](*values)
        except (ArithmeticError, TypeError, ValueError, AttributeError):
            return UNKNOWN


def _usual(domain: Domain) -> Value:
    """One is more telling than zero: it survives a multiplication, and a list of one item has an item."""
    if isinstance(domain, Scale) and domain.kind != "date":
        return domain.value(clamped(domain, 10 ** max(0, domain.places)))
    value = simplest(domain)
    return Decimal(repr(value)) if isinstance(value, float) else value


class Solver:
    """A local search for a `Witness`: each step changes some inputs so that one failing test may come to hold."""

    def __init__(self, meter: WorkCounter, random: Random) -> None:
        self._meter = meter
        self._random = random
        self._now = Witness(meter, {})
        self._changes: dict[Term, Value] = {}

    def solve(self, goals: Sequence[Term], starts: Sequence[Witness], steps: int, until: int) -> Witness | None:
        """Gives up after so many steps, or once the meter reads `until`."""

        def failing(witness: Witness) -> list[Term]:
            return [goal for goal in goals if witness(goal) is not True]

        self._now = min(starts, key=lambda start: len(failing(start)))
        failed = failing(self._now)
        for _ in range(steps):
            if not failed or self._meter.spent > until:
                break
            self._changes = {}
            self._mend(failed[0] if self._random.random() < 0.7 else self._random.choice(failed), True)
            self._meter.spent += 20 + len(self._now.chosen) // 50
            if self._changes:
                changed = Witness(self._meter, self._now.chosen | self._changes)
                now_failed = failing(changed)
                if len(now_failed) <= len(failed) or self._random.random() < 0.25:
                    self._now, failed = changed, now_failed
        return None if failed else self._now

    def _mend(self, test: Term, wanted: bool) -> None:
        now, args = self._now, test.args
        if test.op in ("mark", "not"):
            self._mend(args[0], wanted != (test.op == "not"))
        elif test.op in ("and", "or"):
            parts = [part for part in args if now(part) is not wanted and part.op != "unknown"]
            if parts and (test.op == "and") == wanted:
                for part in parts[:4]:
                    self._mend(part, wanted)
            elif parts:
                self._mend(min(self._random.choices(parts, k=2), key=lambda part: part.size), wanted)
        elif test.op in ("==", "<", "<=") and now(test) is not UNKNOWN:
            self._mend_relation(test, wanted)
        elif test.op in ("startswith", "endswith", "in") and wanted and now(test) is not UNKNOWN:
            whole, part = reversed(args) if test.op == "in" else args
            self._aim(whole, now(part) + (now(whole)[len(now(part)) :] if test.op == "startswith" else ""))
        else:
            self._aim(test, wanted)

    def _mend_relation(self, test: Term, wanted: bool) -> None:
        random, (left, right) = self._random, test.args
        moves_left = right.is_constant or (not left.is_constant and random.random() < 0.5)
        moved, other = (left, self._now(right)) if moves_left else (right, self._now(left))
        if test.op == "==" and wanted:
            self._aim(moved, other)
        elif moved.is_number and other is not None and not isinstance(other, str):
            is_upwards = random.random() < 0.7 if test.op == "==" else moves_left != wanted
            step = random.choice([Decimal(1), Decimal(1), abs(other) / Decimal(20) + 1, abs(other) + 2, Decimal(0)])
            step = step or Decimal(1).scaleb(-(moved.places or 0))
            self._aim(moved, other + step if is_upwards else other - step)
        else:
            self._aim(moved, UNKNOWN)

    def _aim(self, term: Term, target: Value) -> None:
        """Moves the term towards the target, or to any other value if that is UNKNOWN."""
        now, random, op = self._now, self._random, term.op
        free = [part for part in term.args if not part.is_constant and part.op != "unknown"]
        if op == "input":
            self._changes.setdefault(term, self._nearest(term.detail.domain, target))
        elif op == "ite":
            self._aim_choice(term, target)
        elif not free:
            return
        elif now(term) is UNKNOWN:
            self._aim(random.choice([part for part in free if now(part) is UNKNOWN] or free), UNKNOWN)
        elif term.kind == "bool" and op in ("mark", "not", "and", "or", "==", "<", "<="):
            self._mend(term, not now(term))
        else:
            part = random.choice(free)
            try:
                wanted = UNKNOWN if target is UNKNOWN else self._operand_for(term, part, target)
            except (ArithmeticError, TypeError, ValueError):
                wanted = UNKNOWN
            self._aim(part, wanted)

    def _aim_choice(self, choice: Term, target: Value) -> None:
        test = self._now(choice.args[0])
        if test is UNKNOWN:
            self._mend(choice.args[0], self._random.random() < 0.5)
            return
        _, taken, other = choice.args
        if not test:
            taken, other = other, taken
        may_stay = not taken.is_constant and _can_be(taken, target)
        if may_stay and (not _can_be(other, target) or self._random.random() < 0.65):
            self._aim(taken, target)
        else:
            self._mend(choice.args[0], not test)
            if not other.is_constant and target is not UNKNOWN and self._random.random() < 0.5:
                self._aim(other, target)

    def _operand_for(self, term: Term, part: Term, target: Value) -> Value:
        is_first = part is term.args[0]
        other = self._now(term.args[-1 if is_first else 0])
        match term.op:
            case "+":
                return target - other
            case "-":
                return target + other if is_first else other - target
            case "*":
                return Decimal(target) / other
            case "/" | "//":
                return target * other if is_first else Decimal(other) / target
            case "len":
                return (self._now(part) + "a" * min(int(target), 1000))[: max(0, int(target))]
            case "int":
                return str(int(target)).zfill(int(part.high)) if part.kind == "text" and part.high < 40 else target
            case "str":
                return Decimal(target)
            case "slice" if term.args[1].detail >= 0:
                text, start = self._now(part), term.args[1].detail
                return text[:start].ljust(start, "0") + target + text[start + len(target) :]
            case "strip" if len(term.args) == 2 and target == "":
                return other[-1] * max(len(self._now(part)), int(min(part.high, Decimal(10))))
        return target if term.op in (*_PASSED_ON, "min", "max", "lower") else UNKNOWN

    def _nearest(self, domain: Domain, target: Value) -> Value:
        random = self._random
        is_number = isinstance(target, int | Decimal) and not isinstance(target, bool)
        match domain:
            case Choice(values=values):
                return values[values.index(target)] if target in values else random.choice(values)
            case Scale(kind="date"):
                units = domain.units(target) or (domain.units(simplest(domain)) or 0) + random.randint(-400, 400)
                return domain.value(clamped(domain, units))
            case Scale():
                wanted = Decimal(target) if is_number else Decimal(random.randint(-1, 9) * 10 ** random.randint(0, 4))
                near = wanted.scaleb(domain.places).to_integral_value(random.choice(["ROUND_UP", "ROUND_DOWN"]))
                return domain.value(clamped(domain, int(near)))
            case Floats():
                value = float(target) if is_number else float(random.randint(-10, 1000))
                return Decimal(repr(value)) if domain.holds(value) else _usual(domain)
            case Strings(pattern=pattern):
                tries = [str(target)] if isinstance(target, str) else []
                tries += [random_match(pattern, random, 1) for _ in range(4)] if pattern else [random.choice("A1b")]
                return next(filter(domain.holds, tries), _usual(domain))
        return _usual(domain)


def _can_be(term: Term, target: Value) -> bool:
    if term.op == "unknown":
        return False
    if target is UNKNOWN:
        return True
    if term.options and not term.is_number:
        return target in term.options
    return not term.is_number or not isinstance(target, int | Decimal) or term.low <= target <= term.high
