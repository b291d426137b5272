"""Reads the values of symbolic inputs from a case, and writes a solver's answer back into it."""

from decimal import Decimal
from functools import partial

from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, tidied
from modernize.formats.domains import Arrays, Domain, Floats, Objects
from modernize.formats.predicates import options_of
from modernize.formats.values import Value
from modernize.languages.symbolic.inputs import Fork, InputPath, Leaf
from modernize.languages.symbolic.terms import Term

_MOST_ITEMS = 200
"""That an array is lengthened to. Longer cases are slow to run and to shrink."""
_ATTEMPTS = 8
"""At an item whose key no other has."""


class CaseInputs:
    """The inputs of one step. A part that they lack, such as an item past the end of a list, is drawn at need."""

    def __init__(self, domain: Objects, inputs: Value, sampler: Sampler, meter: WorkCounter) -> None:
        self._domain = domain
        self._inputs = inputs
        self._sampler = sampler
        self._parts: dict[InputPath, tuple[Domain, Value]] = {(): (domain, inputs)}
        self._meter = meter

    def witness(self, unknown_tests: Value = UNKNOWN, unknown_numbers: Value = UNKNOWN) -> Witness:
        """The arguments stand in for what could not be followed. A solver may then choose such a test's outcome."""
        return Witness(self._meter, {}, partial(self._value_of, unknown_tests, unknown_numbers))

    def _value_of(self, unknown_tests: Value, unknown_numbers: Value, term: Term) -> Value:
        if term.op == "unknown" and term.is_number:
            return unknown_numbers
        if term.op == "unknown":
            return unknown_tests if term.kind == "bool" else UNKNOWN
        leaf: Leaf = term.detail
        if not leaf.path:
            return True
        try:
            _, value = self._part(leaf.path)
        except OutsideDomainError:
            return UNKNOWN
        if isinstance(leaf.shape, Fork):
            return leaf.shape.first.holds(value)
        if leaf.shape:
            return len(value)
        return Decimal(repr(value)) if isinstance(value, float) else value

    def _part(self, path: InputPath) -> tuple[Domain, Value]:
        if path not in self._parts:
            (domain, whole), step = self._part(path[:-1]), path[-1]
            if isinstance(step, Domain):
                self._parts[path] = step, whole if step.holds(whole) else self._sampler.value(step)
            elif isinstance(step, int):
                assert isinstance(domain, Arrays)
                is_there = step < len(whole)
                self._parts[path] = (
                    domain.items,
                    whole[step] if is_there else self._further_item(domain, path[:-1], step),
                )
            else:
                assert isinstance(domain, Objects)
                self._parts[path] = domain.fields[str(step)], whole[step]
        return self._parts[path]

    def _further_item(self, domain: Arrays, path: InputPath, count: int) -> Value:
        """One with a key of its own, if that is soon found."""
        before = [self._part((*path, index))[1] for index in range(count)]
        for _ in range(_ATTEMPTS):
            item = self._sampler.value(domain.items)
            if len(domain.tidy([*before, item])) > len(before):
                break
        return item

    def changed_to(self, witness: Witness) -> Value:
        """The inputs with what the witness has chosen. Raises OutsideDomainError."""
        changes = [(term.detail, value) for term, value in witness.chosen.items() if term.op == "input"]
        inputs = self._inputs
        # A list gets its length before its items get their values.
        for leaf, value in sorted(changes, key=lambda change: len(change[0].path)):
            if leaf.path:
                inputs = self._with(inputs, leaf.path, 0, self._stored(leaf, value))
        inputs = _retidied(self._domain, inputs)
        if not self._domain.holds(inputs):
            raise OutsideDomainError
        return inputs

    def _stored(self, leaf: Leaf, value: Value) -> Value:
        if isinstance(leaf.shape, Fork):
            return self._part((*leaf.path, leaf.shape.first if value else leaf.shape.other))[1]
        if leaf.shape:
            if value > max(_MOST_ITEMS, len(self._part(leaf.path)[1])):
                raise OutsideDomainError
            return [self._part((*leaf.path, index))[1] for index in range(value)]
        return float(value) if isinstance(leaf.domain, Floats) else value

    def _with(self, whole: Value, path: InputPath, depth: int, new: Value) -> Value:
        """A copy with a new value at the path. It stays as it is where the path leads to nothing."""
        if depth == len(path):
            return new
        step = path[depth]
        if isinstance(step, Domain):
            if not _is_shaped_like(whole, self._part(path[: depth + 1])[1]):
                return whole
            return self._with(whole, path, depth + 1, new)
        if isinstance(step, int) and step >= len(whole):
            return whole
        changed = whole.copy()
        changed[step] = self._with(whole[step], path, depth + 1, new)
        return changed


def _is_shaped_like(value: Value, other: Value) -> bool:
    """Whether they are of one option. A domain cannot tell, since a value that is half changed may be in none."""
    if isinstance(value, dict) and isinstance(other, dict):
        return value.keys() == other.keys()
    return type(value) is type(other)


def _retidied(declared: Domain, value: Value) -> Value:
    """With its lists in order again, and its counters right."""
    if isinstance(value, dict | list):
        for domain in options_of(declared):
            if isinstance(domain, Arrays) and isinstance(value, list):
                return tidied(domain, [_retidied(domain.items, item) for item in value])
            if isinstance(domain, Objects) and isinstance(value, dict) and value.keys() == domain.fields.keys():
                return tidied(domain, {name: _retidied(domain.fields[name], each) for name, each in value.items()})
    return value
