"""Values that have an identity, and values whose kind depends on the inputs.

An object that goes where it cannot be followed is let go: its content becomes unknown and stays so. An unknown value
can therefore hold only objects that were let go, and changing it changes nothing that is known.
"""

from collections.abc import Callable, Hashable
from typing import Any

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import MAX_ITEMS, count_of, member
from modernize.languages.symbolic.machine import Held, Machine, Owner
from modernize.languages.symbolic.terms import (
    FALSE,
    TRUE,
    Term,
    const,
    entries_in,
    fields_of,
    ite,
    list_of,
    make,
    or_,
    pairs_of,
    record_of,
    unknown,
)

ABSENT = make("thing", (), "any", "absent")
"""The value of a variable that has not been set."""
MAX_ALTERNATIVES = 16
"""A value with more becomes unknown. An operation is run once for each combination, so the work is their product."""
MAX_PAIRS = 6
"""In a table whose keys depend on the inputs. Each look-up compares with all of them, which lengthens every rule."""
ITEMS_FOLLOWED = 2
"""Of an input array, in a loop or wherever the whole of it is needed. Two show how items combine."""
_COMPOSITE = ("any", "list", "record")

Alternatives = dict[Hashable, tuple[Term, Term]]
"""For each kind or shape, the test that the value has it, and the value then."""


class Object(Owner):
    """A list, a table or an instance, whose content is a variable of the machine."""

    def __init__(self, born: int, kind: str, content: Term, class_: Any = None) -> None:
        super().__init__(born)
        self.kind = kind
        self.first_content = content
        self.class_ = class_


def thing(detail: Hashable) -> Term:
    """An object, a function, a class or a module."""
    return make("thing", (), "any", detail)


def _inside(value: Term) -> list[Term]:
    """With all its alternatives and parts that may be or hold a thing."""
    found = [value] if value.kind in _COMPOSITE else []
    seen = set(found)
    for term in found:
        inner = dict.fromkeys(part for part in term.args if part.kind in _COMPOSITE and part not in seen)
        seen.update(inner)
        found += inner
    return found


def things_in(value: Term) -> list[Any]:
    return [term.detail for term in _inside(value) if term.op == "thing"]


def is_collection(value: Term) -> bool:
    return value.op in ("list", "record", "array", "pairs")


class Heap:
    """Makes and changes objects, and takes a value apart into its alternatives."""

    def __init__(self, machine: Machine, convert: Callable[[Term], Term]) -> None:
        """`convert` gives what an input becomes in the language, once its parts have been converted."""
        self._machine = machine
        self._convert = convert
        self._alternatives: dict[Term, Alternatives] = {}
        self._inputs: dict[Term, Term] = {}
        machine.on_forget = self.let_go

    def new(self, kind: str, content: Term, class_: Any = None) -> Term:
        return thing(Object(self._machine.tick(), kind, content, class_))

    def of_input(self, value: Term) -> Term:
        """The same each time, so that an item that is read twice is one object."""
        if value not in self._inputs:
            if value.op == "ite":
                self._inputs[value] = ite(value.args[0], *map(self.of_input, value.args[1:]))
            elif value.op in ("list", "record"):
                parts = tuple(map(self.of_input, value.args))
                self._inputs[value] = self._convert(make(value.op, parts, value.kind, value.detail))
            else:
                self._inputs[value] = self._convert(value)
        return self._inputs[value]

    def member(self, whole: Term, key: Term) -> Term:
        """Of one alternative. ABSENT where there is none."""
        if whole.op == "array" and key.is_constant and key.kind == "int" and key.detail >= 0:
            return ite(ops.compare("<", key, count_of(whole)), self.of_input(member(whole, key)), ABSENT)
        if whole.op in ("list", "record") and (key.is_constant or (key.is_known and len(whole.args) <= MAX_ITEMS)):
            return member(whole, key, ABSENT)
        if whole.op == "pairs" and key.kind == whole.args[0].kind:
            found = ABSENT
            for name, value in entries_in(whole):
                found = ite(ops.equal(key, name), value, found)
            return found
        self.let_go(whole)
        return unknown()

    def stored(self, whole: Term, key: Term, value: Term) -> Term | None:
        """A small table with an item whose key depends on the inputs. All its keys are text, or all are integers."""
        entries = entries_in(whole) if whole.op in ("list", "record", "pairs") else None
        if entries is None or len(entries) > MAX_PAIRS or key.kind not in ("text", "int") or not key.is_known:
            return None
        if any(name.kind != key.kind for name, _ in entries):
            return None
        tests = [ops.equal(key, name) for name, _ in entries]
        replaced = pairs_of((name, ite(test, value, old)) for test, (name, old) in zip(tests, entries, strict=True))
        return ite(or_(*tests), replaced, pairs_of([*entries, (key, value)]))

    def whole(self, action: Callable[[Term], Term], content: Term) -> Term:
        """Takes the action for each alternative. An input array is a list if it is short, and otherwise unknown."""

        def from_size(array: Term, size: int) -> Term:
            if size > ITEMS_FOLLOWED:
                self.let_go(array)
                return action(unknown())
            items = list_of(self.of_input(member(array, const(index))) for index in range(size))
            is_last = ops.compare("<=", count_of(array), const(size))
            return self._machine.either(is_last, lambda: action(items), lambda: from_size(array, size + 1))

        return self.cases(lambda part: from_size(part, 0) if part.op == "array" else action(part), content)

    def content(self, held: Object) -> Term:
        return self._machine.get(Held(held, ""))

    def put(self, held: Object, content: Term) -> None:
        self._machine.set(Held(held, ""), content)

    def set_field(self, instance: Object, name: str, value: Term) -> None:
        def store(content: Term) -> Term:
            if content.op == "record":
                return record_of(fields_of(content) | {name: value})
            self.let_go(value)
            return content

        self.put(instance, self.cases(store, self.content(instance)))

    def let_go(self, *values: Term) -> None:
        pending, seen = list(values), set[Object]()
        while pending and self._machine.state:
            for term in _inside(pending.pop()):
                if term.op == "array":
                    pending += [self._inputs[item] for item in term.detail.made.values() if item in self._inputs]
                elif isinstance(held := term.detail, Object) and held not in seen:
                    seen.add(held)
                    self._machine.fuel -= 1
                    pending.append(content := self.content(held))
                    if held.kind != "tuple" and content.op != "unknown":
                        self.put(held, unknown())

    def alternatives(self, value: Term) -> list[tuple[Term, Term]]:
        """Each with its test. None of them is a choice between kinds, shapes or things."""
        return list(self._grouped(value).values())

    def _grouped(self, value: Term) -> Alternatives:
        if value.op != "ite" or value.kind not in (*_COMPOSITE, "number"):
            is_single = value.op in ("thing", "array")
            shape = (value.op, value.detail) if is_collection(value) or value.op == "near" else value.kind
            return {value if is_single else shape: (TRUE, value)}
        if value not in self._alternatives:
            self._machine.fuel -= 1
            test, then, otherwise = value.args[0], self._grouped(value.args[1]), self._grouped(value.args[2])
            found: Alternatives = {}
            for key in then | otherwise:
                one, other = then.get(key), otherwise.get(key)
                holds = ite(test, one[0] if one else FALSE, other[0] if other else FALSE)
                found[key] = holds, _either(test, one[1], other[1]) if one and other else (then | otherwise)[key][1]
            self._alternatives[value] = found
        return self._alternatives[value]

    def mapped(self, action: Callable[[Term], Term], value: Term) -> Term:
        """For an action that has no effect."""
        parts = self.alternatives(value)
        results = [action(part) for _, part in parts]
        if all(result is part for result, (_, part) in zip(results, parts, strict=True)):
            return value
        whole = results[-1]
        for (test, _), result in reversed([*zip(parts[:-1], results, strict=False)]):
            whole = ite(test, result, whole)
        return whole

    def is_(self, value: Term, wanted: Term) -> Term:
        return or_(*[test for test, part in self.alternatives(value) if part is wanted])

    def cases(self, action: Callable[..., Term], *values: Term) -> Term:
        """Takes the action once for each combination of the values' alternatives, each on a way of its own."""
        for position, value in enumerate(values):
            if len(parts := self.alternatives(value)) > 1 or parts[0][1] is not value:
                if len(parts) > MAX_ALTERNATIVES:
                    self.let_go(value)
                    parts = [(TRUE, unknown())]
                before, after = values[:position], values[position + 1 :]
                return self._first_of(parts, lambda part: self.cases(action, *before, part, *after))  # noqa: B023
        return action(*values) if self._machine.spend() else unknown()

    def _first_of(self, parts: list[tuple[Term, Term]], action: Callable[[Term], Term]) -> Term:
        (test, value), *others = parts
        if not others:
            return action(value)
        return self._machine.either(test, lambda: action(value), lambda: self._first_of(others, action))


def _either(test: Term, one: Term, other: Term) -> Term:
    """Of two values in one group, such that the choice is in that group too."""
    if one.op == "near":
        return make("near", (ite(test, one.args[0], other.args[0]),), "any")
    if one is not other and one.kind in ("any", "number"):
        return unknown(one.kind)
    return ite(test, one, other)
