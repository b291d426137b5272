"""Runs a PHP operation on symbols, from its first file to its channels."""

import posixpath
import re
from collections.abc import Mapping
from functools import partial

from modernize.languages.php.rules.calls import FunctionCalls
from modernize.languages.php.rules.effects import LOCATION, STATUS
from modernize.languages.php.rules.operators import is_scalar
from modernize.languages.symbolic.analysis import Given, SymbolicRun
from modernize.languages.symbolic.machine import END, Held
from modernize.languages.symbolic.manifest_terms import argument_terms, expression_term
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.evaluator import ERROR, RESULT
from modernize.languages.symbolic.scripts.heap import ABSENT
from modernize.languages.symbolic.terms import (
    EMPTY,
    NONE,
    TRUE,
    Term,
    and_,
    fields_of,
    ite,
    make,
    not_,
    record_of,
    unknown,
)

_ROOT = "/app/"
_LIBRARY_ERRORS = {
    "Throwable": [],
    "Exception": ["Throwable"],
    "Error": ["Throwable"],
    "LogicException": ["Exception"],
    "RuntimeException": ["Exception"],
    "DivisionByZeroError": ["ArithmeticError"],
    **{name: ["LogicException"] for name in ("InvalidArgumentException", "DomainException", "OutOfRangeException")},
    **{name: ["RuntimeException"] for name in ("RangeException", "UnexpectedValueException", "OutOfBoundsException")},
}


class Execution(FunctionCalls):
    """One run of an operation. It stands on layers: operators, library, variables, effects and calls."""

    def __init__(
        self, given: Given, files: Mapping[str, tree.ScriptFunction], version: tuple[int, int], path: str
    ) -> None:
        super().__init__(given, files, version)
        self.parents |= _LIBRARY_ERRORS
        self._path = self._including = path

    def of_script(self) -> SymbolicRun:
        machine, binding = self.machine, self.given.binding
        if binding.kind == "view":
            variables = record_of({**self.given.inputs})
            if binding.keys.variables:
                variables = expression_term(binding.keys.variables, self.given.inputs)
            if variables.op == "record":
                self.first_values |= {
                    f"${name}": self.heap.of_input(each) for name, each in fields_of(variables).items()
                }
        with machine.region(END):
            self._include(self._path)
        if binding.kind == "view":
            return SymbolicRun.of(machine, {"error": machine.get(ERROR)})
        if binding.kind != "http":
            return SymbolicRun.of(machine, {"exit": self.exit_status(255)})
        is_sound = self.heap.is_(machine.get(ERROR), NONE)
        status, location = (ite(is_sound, machine.get(name), unknown()) for name in (STATUS, LOCATION))
        location = self.heap.mapped(lambda part: unknown() if part is NONE else part, location)
        return SymbolicRun.of(machine, {"status": status, "headers": record_of({"location": location})})

    def of_call(self, name: str) -> SymbolicRun:
        machine, (owner, _, own) = self.machine, name.lower().rpartition("\\")[2].rpartition("::")
        arguments = argument_terms(self.given.binding.keys.args, self.given.inputs)
        with machine.region(END):
            self._include(self._path)
            self.start_call()
            if not (function := self.definitions.method(owner, own) if owner else self.definitions.function(own)):
                self.give_up()
            else:
                uses_this = any(tree.last_name(node) == "$this" for node in function.body.walk())
                this = self.instance(owner, []) if uses_this else NONE
                result = self.call_function(
                    function, this, [tree.FixedValue(self.heap.of_input(each)) for each in arguments]
                )
                machine.set(RESULT, self._exported(result))
        return SymbolicRun.of(machine, {"result": machine.get(RESULT), "error": machine.get(ERROR)})

    def _exported(self, value: Term) -> Term:
        def exported(part: Term) -> Term:
            if part.op == "list" or (part.op == "record" and all(isinstance(key, str) for key in part.detail)):
                return make(part.op, tuple(map(self._exported, part.args)), part.kind, part.detail)
            return part if is_scalar(part) else unknown()

        return self.heap.mapped(exported, value) if self.machine.spend() else unknown()

    def _include(self, path: str) -> Term:
        self.definitions.loaded.add(path)
        self.machine.set(Held(self.globals, f"file {path}"), TRUE)
        outer, self._including = self._including, path
        self.machine.set(Held(self.frame, "return"), unknown())
        with self.machine.region(self.frame):
            self.evaluate(self.files[path].body)
        self._including = outer
        return self.machine.get(Held(self.frame, "return"))

    def load(self, node: tree.Load) -> Term:
        name = self.evaluate(node.path)
        if not name.is_constant or name.kind != "text":
            return self.give_up()
        folders = ("", posixpath.dirname(self._path), posixpath.dirname(self._including))
        paths = (
            posixpath.normpath(posixpath.join(_ROOT, folder, name.detail)).removeprefix(_ROOT) for folder in folders
        )
        if not (path := next((each for each in paths if each in self.files), None)):
            return self.uncertain() if re.search(r"vendors?/|autoload", name.detail) else self.give_up()
        is_new = self.heap.is_(self.machine.get(Held(self.globals, f"file {path}")), ABSENT)
        if not node.is_once and path == self._including:
            return self.give_up()
        return self.machine.either(is_new if node.is_once else TRUE, partial(self._include, path), lambda: TRUE)

    def operate(self, node: tree.ScriptOperation) -> Term:
        first, *others = node.operands or [tree.FixedValue(EMPTY)]
        match node.name:
            case "not" | "empty":
                return not_(self.test(first))
            case "(bool)":
                return self.test(first)
            case "isset":
                return and_(*[self.is_set(self.evaluate(each)) for each in node.operands])
            case "unset":
                return [*map(self.unset, node.operands)][-1]
            case "new":
                class_name = self.class_named(first)
                return self.instance(class_name, others) if class_name else self.unfollowed(*map(self.evaluate, others))
        values = [*map(self.evaluate, node.operands)]
        # In `$n + $n++` PHP reads the variable last, but not in `echo $n, $n++`, and the tree does not tell them apart.
        is_variable = isinstance(first, tree.Name) and first.name.startswith("$")
        if is_variable and others and self.place(first)[0]() is not values[0]:
            self.heap.let_go(values[0])
            values[0] = unknown()
        return self.apply(node.name, *values)
