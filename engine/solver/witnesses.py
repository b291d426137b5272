"""The values of terms, once each input has one. Working them out runs no code of the user's."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal, localcontext

from modernize.engine.values.origins import clamped
from modernize.engine.values.simplest import simplest
from modernize.formats.domains import Scale
from modernize.formats.values import EXACT, Value
from modernize.languages.symbolic.operators import MEANINGS
from modernize.languages.symbolic.terms import Term

UNKNOWN: Value = object()

_DEEPEST_RECURSION = 12_000
"""A long chain of `elif` or `+` is a deep term. More would risk the interpreter's own stack."""


@contextmanager
def room_for_terms() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_RECURSION))
    try:
        with localcontext(EXACT):
            yield
    finally:
        sys.setrecursionlimit(limit)


class WorkCounter:
    """Counts work in terms visited, about 2 microseconds each, so that no result depends on the machine's speed."""

    def __init__(self) -> None:
        self.spent = 0


def _plain_value(leaf: Term) -> Value:
    """One is more telling than zero: it survives a multiplication, and a list of one item has an item."""
    if leaf.op != "input":
        return UNKNOWN
    domain = leaf.detail.domain
    if isinstance(domain, Scale) and domain.kind != "date":
        return domain.value(clamped(domain, 10 ** max(0, domain.places)))
    value = simplest(domain)
    return Decimal(repr(value)) if isinstance(value, float) else value


class Witness:
    """A value for each input. Called with a term, it gives that term's value, or UNKNOWN."""

    def __init__(
        self, meter: WorkCounter, chosen: dict[Term, Value], otherwise: Callable[[Term], Value] = _plain_value
    ) -> None:
        """`otherwise` is asked about the inputs that are not `chosen`, and about the unknowns."""
        self.meter = meter
        self.chosen = chosen
        self._otherwise = otherwise
        self._values: dict[Term, Value] = {}

    def changed(self, changes: dict[Term, Value]) -> "Witness":
        return Witness(self.meter, self.chosen | changes, self._otherwise)

    def forcing(self, mark: Term, value: Value) -> "Witness":
        forced = Witness(self.meter, self.chosen, self._otherwise)
        forced._values[mark] = value
        return forced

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
        if op in ("input", "unknown"):
            return self.chosen[term] if term in self.chosen else self._otherwise(term)
        return applied(op, [self(part) for part in term.args]) if op in MEANINGS else UNKNOWN


def applied(op: str, values: list[Value] | tuple[Value, ...]) -> Value:
    """The result of an operation, or UNKNOWN where it has none."""
    try:
        return UNKNOWN if UNKNOWN in values else MEANINGS[op](*values)
    except (ArithmeticError, TypeError, ValueError, AttributeError):
        return UNKNOWN
