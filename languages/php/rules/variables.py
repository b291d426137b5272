"""Reads and writes what PHP can assign to: variables, constants, items, properties and lists of them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from functools import cache, partial

from modernize.languages.php.rules.definitions import PhpDefinitions
from modernize.languages.php.rules.library import Library
from modernize.languages.php.rules.lowering import STATIC
from modernize.languages.php.rules.operators import is_scalar
from modernize.languages.php.rules.requests import SUPERGLOBALS, first_variables
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.machine import Held
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.evaluator import Accessors, Frame, FunctionValue
from modernize.languages.symbolic.scripts.heap import ABSENT, Object, is_collection, thing
from modernize.languages.symbolic.scripts.interpreter import LoopTurns
from modernize.languages.symbolic.terms import (
    NONE,
    ZERO,
    Term,
    const,
    ite,
    list_of,
    unknown,
)


def _unpacks_into_itself(node: tree.Assign) -> bool:
    """As in `list($a, $b) = $a`, where PHP 5 reads on from the array that it is changing."""
    if not isinstance(node.targets[0], tree.Container) or not isinstance(node.value, tree.Name | tree.FieldAccess):
        return False
    return node.value.name in map(tree.last_name, node.targets[0].walk())


class VariableAccess(Library, ABC):
    """The layer of `Execution` that knows scopes."""

    def __init__(self, given: Given, files: Mapping[str, tree.ScriptFunction], version: tuple[int, int]) -> None:
        super().__init__(given, files)
        self.version = version
        self.definitions = PhpDefinitions(files)
        self.frame = self.globals = Frame(0, tree.ScriptFunction("", [], tree.Block([])), None)
        self.first_values = first_variables(given, has_magic_quotes=version < (7, 0))

    @abstractmethod
    def exit(self, status: Term) -> Term:
        """`exit` with no brackets reads like a constant."""

    def initial(self, name: Hashable) -> Term:
        if not (isinstance(name, Held) and isinstance(name.owner, Frame) and name.name.startswith("$")):
            return super().initial(name)
        if name.owner is self.globals and name.name in self.first_values:
            return self.first_values[name.name]
        return unknown() if name.owner is self.globals and self.given.binding.kind == "view" else NONE

    def place(self, node: tree.ScriptNode) -> Accessors:
        match node:
            case tree.Name(name=name):
                return self.variable(name)
            case tree.ItemAccess():
                return self._item(node)
            case tree.FieldAccess(name=name):
                if (class_name := self.class_named(node.owner)) is not None:
                    return self._static(class_name, name)
                return self._property(self.evaluate(node.owner), name)
            case tree.Container(kind="tuple" | "bag"):
                return self.give_up, partial(self._unpack, node)
        value = self.evaluate(node)
        return lambda: value, self.heap.let_go

    def variable(self, name: str) -> Accessors:
        """Or a constant, whose name has no `$`."""
        function = self.frame.function
        is_global = self.frame is self.globals or name in function.shared or name in SUPERGLOBALS or name[0] != "$"
        if name in function.unfollowed or (is_global and name in self.definitions.unfollowed):
            return unknown, self.heap.let_go
        slot = Held(self.globals if is_global else self.frame, name)
        if name[0] == "$":
            return partial(self.machine.get, slot), partial(self.machine.set, slot)
        return partial(self._constant, slot), partial(self._define_constant, slot)

    def _constant(self, slot: Held) -> Term:
        if slot.name in ("exit", "die"):
            return self.exit(ZERO)
        built_in = thing("stdin") if slot.name == "stdin" else unknown()
        return self.heap.mapped(lambda part: built_in if part is ABSENT else part, self.machine.get(slot))

    def _define_constant(self, slot: Held, value: Term) -> None:
        old = self.machine.get(slot)
        self.machine.set(slot, ite(self.heap.is_(old, ABSENT), value, self.present(old)))

    def _item(self, node: tree.ItemAccess) -> Accessors:
        match node.owner, node.key, self.given.binding.method:
            case tree.Name(name="$_SERVER"), tree.FixedValue(value=Term(detail="REQUEST_METHOD")), str(method) if (
                method
            ):
                return lambda: const(method), lambda value: self.machine.lose()
        read_array, write_array = self.place(node.owner)
        key = cache(lambda: self.evaluate(node.key) if node.key else None)
        # PHP reads a plain variable only when it uses it, as in `$seen[$n] = $n++`.
        if not isinstance(node.key, tree.Name):
            key()

        def read() -> Term:
            return self.or_null(self.heap.cases(self.lookup, read_array(), key() or unknown()))

        return read, lambda value: write_array(self.with_item(read_array(), key(), value))

    def _property(self, owner: Term, name: str) -> Accessors:
        def read(one: Term) -> Term:
            if not isinstance(one.detail, Object):
                return NONE if is_scalar(one) else unknown()
            fields = self.heap.content(one.detail)
            return self.or_null(self.heap.cases(lambda content: self.heap.member(content, const(name)), fields))

        def write(value: Term, one: Term) -> Term:
            if isinstance(one.detail, Object):
                self.heap.set_field(one.detail, name, value)
            elif is_scalar(one):
                self.give_up()  # Before PHP 8, this makes an object out of null.
            else:
                self.heap.let_go(value)
            return NONE

        return partial(self.heap.cases, read, owner), lambda value: self.heap.cases(partial(write, value), owner)

    def class_named(self, node: tree.ScriptNode) -> str | None:
        """Nothing for a class that is not known, and None for what is no class's name."""
        if not isinstance(node, tree.Name) or node.name.startswith("$"):
            return None
        return self.definitions.class_meant(node.name, self.frame.function.owner)

    def value_in_class(self, class_name: str, value: tree.ScriptNode) -> Term:
        function = tree.ScriptFunction("", [], tree.Return(value), class_name)
        return self.invoke(FunctionValue(function, None, {}), [])

    def _static(self, class_name: str, name: str) -> Accessors:
        declared = (
            (class_.name, each.value)
            for class_ in filter(None, self.definitions.lineage(class_name))
            for each in class_.body.parts
            if isinstance(each, tree.Assign) and tree.last_name(each.targets[0]) == STATIC + name
        )
        if not (found := next(declared, None)):
            return unknown, self.heap.let_go
        machine, slot = self.machine, Held(self.globals, f"{found[0]}::{name}")
        machine.branch(self.heap.is_(machine.get(slot), ABSENT), lambda: machine.set(slot, self.value_in_class(*found)))
        return lambda: self.present(machine.get(slot)), partial(machine.set, slot)

    def _unpack(self, node: tree.Container, whole: Term) -> None:
        def item(position: int, array: Term) -> Term:
            return self.or_null(self.lookup(array, const(position))) if is_collection(array) else unknown()

        if node.kind == "bag":
            self.heap.let_go(whole)
        targets = list(enumerate(node.values))
        if self.version < (7, 0):
            targets.reverse()
        for position, target in targets:
            _, write = self.place(target)
            write(self.heap.cases(partial(item, position), whole) if node.kind == "tuple" else unknown())

    def unset(self, node: tree.ScriptNode) -> Term:
        if isinstance(node, tree.ItemAccess):
            read, write = self.place(node.owner)
            write(self.with_item(read(), self.evaluate(node.key), None))
        else:
            self.place(node)[1](NONE)
        return NONE

    def is_set(self, value: Term) -> Term:
        def of_one(part: Term) -> Term:
            return unknown("bool") if part.op == "unknown" and part.kind == "any" else const(part is not NONE)

        return self.is_true(self.heap.mapped(of_one, value))

    def container(self, node: tree.Container) -> Term:
        if not any(node.keys):
            return list_of([*map(self.evaluate, node.values)])
        whole = list_of([])
        for key, value in zip(node.keys, node.values, strict=True):
            self.machine.fuel -= len(whole.args) // 8
            whole = self.with_item(whole, self.evaluate(key) if key else None, self.evaluate(value))
        return whole

    def items(self, subject: Term) -> LoopTurns:
        self.heap.cases(lambda part: NONE if is_collection(part) else self.unfollowed(part), subject)
        return self.items_of(lambda: subject)

    def _assign(self, node: tree.Assign) -> Term:
        """PHP finds the target, then computes the right side, and only then reads the old value."""
        read, write = self.place(node.targets[0])
        if node.sign == "??":
            value = self.machine.either(self.is_set(read()), read, partial(self.evaluate, node.value))
        elif node.sign:
            operand = self.evaluate(node.value)
            value = self.combine(node.sign, read(), operand)
        elif self.version < (7, 0) and _unpacks_into_itself(node):
            self.heap.let_go(self.evaluate(node.value))
            value = unknown()
        else:
            value = self.evaluate(node.value)
        write(value := self._formula(node, value))
        return value

    def combine(self, sign: str, old: Term, value: Term) -> Term:
        return self.apply(sign, old, value)
