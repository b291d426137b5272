"""Calls of functions, methods, closures and constructors, the side's own and PHP's."""

import re
from abc import ABC
from collections.abc import Mapping, Sequence
from functools import partial

from modernize.languages.php.rules.effects import ScriptEffects
from modernize.languages.php.rules.library import changes_argument
from modernize.languages.symbolic.machine import Held
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.evaluator import Frame, FunctionValue
from modernize.languages.symbolic.scripts.heap import thing
from modernize.languages.symbolic.terms import (
    NONE,
    Term,
    record_of,
    unknown,
)

_CHANGE_ANYTHING = re.compile(
    r"eval|extract|trigger_error|user_error|create_function|header_remove|register_shutdown_function"
)
_HARMLESS = re.compile(
    r"error_(reporting|log)|ini_set|date_default_timezone_set|session_start|setlocale|set_time_limit"
)
_HOOKS = {"__get", "__set", "__call", "__isset", "__destruct", "__tostring", "offsetget"}
"""A class with one of these is not followed."""
_MOST_NAMESAKES = 4
"""Functions that are run for a call that may mean any of them. Each costs fuel, and the result stays unknown."""


class FunctionCalls(ScriptEffects, ABC):
    """The layer of `Execution` that finds what a call means, and passes its arguments."""

    def define(self, node: tree.ScriptFunction | tree.Class) -> Term:
        return unknown() if node.name or isinstance(node, tree.Class) else thing(self._closure(node))

    def _closure(self, function: tree.ScriptFunction) -> FunctionValue:
        evaluate = partial(self.value_in_class, function.owner) if function.name else self.evaluate
        return FunctionValue(
            function, None, {each.name: evaluate(each.default) for each in function.parameters if each.default}
        )

    def instance(self, class_name: str, arguments: Sequence[tree.ScriptNode]) -> Term:
        members = [*self.definitions.members(class_name)]
        made = unknown()
        if all(self.definitions.lineage(class_name)) and not _HOOKS & {getattr(each, "name", "") for each in members}:
            fields = {}
            for each in reversed(members):
                if isinstance(each, tree.Assign) and (name := tree.last_name(each.targets[0])).startswith("$"):
                    fields[name[1:]] = self.value_in_class(class_name, each.value)
            made = self.heap.new("instance", record_of({**fields}), class_name)
        method = partial(self.definitions.method, class_name)
        if constructor := method("__construct") or method(class_name):
            self.call_function(constructor, made, arguments)
        elif made.op == "unknown":
            self.unfollowed(*map(self.evaluate, arguments))
        return made

    def call(self, node: tree.ScriptCall) -> Term:
        callee = node.callee
        if isinstance(callee, tree.FieldAccess):
            if (class_name := self.class_named(callee.owner)) is not None:
                return self._call_method(node, callee.name, class_name, self.variable("$this")[0]())

            def on(owner: Term) -> Term:
                return self._call_method(node, callee.name, getattr(owner.detail, "class_", ""), owner)

            return self.heap.cases(on, self.evaluate(callee.owner))
        if not isinstance(callee, tree.Name) or callee.name.startswith("$"):
            closure = self.evaluate(callee).detail
            if isinstance(closure, FunctionValue) and not node.is_spread:
                return self._run(closure, NONE, node.arguments)
            return self.give_up()
        if any(not each.owner for each in self.definitions.named(callee.name)):
            function = self.definitions.function(callee.name)
            return (
                self.call_function(function, NONE, node.arguments)
                if function and not node.is_spread
                else self.give_up()
            )
        return self._call_library(node, callee.name)

    def _call_method(self, node: tree.ScriptCall, name: str, class_name: str, this: Term) -> Term:
        if (method := self.definitions.method(class_name, name)) and not node.is_spread:
            return self.call_function(method, this, node.arguments)
        self.heap.let_go(this)
        for each in self.definitions.named(name)[:_MOST_NAMESAKES]:
            self.may_call(self._closure(each) if each.owner else None)
        return self.unfollowed(*self._passed(node, name))

    def _passed(self, node: tree.ScriptCall, name: str) -> list[Term]:
        """The arguments of a call that is not followed. Those that it may change are forgotten."""
        declared = [each.parameters for each in self.definitions.named(name)]
        values = []
        for position, (read, write) in enumerate(map(self.place, node.arguments)):
            values.append(read())
            is_own = any(each.kind == "reference" for own in declared for each in own[position : position + 1])
            if is_own or changes_argument(name, position):
                write(unknown())
        return values

    def invoke(
        self, closure: FunctionValue, arguments: Sequence[Term] | None, keywords: Mapping[str, Term] = {}
    ) -> Term:
        frame = Frame(self.machine.tick(), closure.function, None)
        self.machine.set(Held(frame, "$this"), unknown())
        return self.run(closure, frame, arguments, keywords)

    def call_function(self, function: tree.ScriptFunction, this: Term, arguments: Sequence[tree.ScriptNode]) -> Term:
        return self._run(self._closure(function), this, arguments)

    def _run(self, closure: FunctionValue, this: Term, arguments: Sequence[tree.ScriptNode]) -> Term:
        parameters = closure.function.parameters
        references = {at: each.name for at, each in enumerate(parameters[: len(arguments)]) if each.kind == "reference"}
        places, values = [], []
        for at, argument in enumerate(arguments):
            read, write = self.place(argument)
            places.append((read, write))
            values.append(read())
            if at in references and isinstance(argument, tree.ItemAccess) and argument.key:
                write(values[-1])  # Passing an item by reference makes it, and later arguments see that.
        for at in references:
            values[at] = places[at][0]()
        frame = Frame(self.machine.tick(), closure.function, None)
        self.machine.set(Held(frame, "$this"), this)
        result = self.run(closure, frame, values)
        for at, name in references.items():
            places[at][1](unknown() if name in closure.function.unfollowed else self.machine.get(Held(frame, name)))
        return result

    def _call_library(self, node: tree.ScriptCall, name: str) -> Term:
        if changes_argument(name, 0) and node.arguments:
            (read, write), others = self.place(node.arguments[0]), [*map(self.evaluate, node.arguments[1:])]

            def change(whole: Term) -> Term:
                followed = self.changed_array(name, whole, others)
                after, result = followed or (unknown(), self._with_callbacks(whole, *others))
                write(after)
                return result

            return self.heap.whole(change, read())
        if _CHANGE_ANYTHING.fullmatch(name) or (name == "parse_str" and len(node.arguments) == 1):
            return self.give_up()
        arguments = self._passed(node, name)
        self.is_buffered |= name == "ob_start"
        if _HARMLESS.fullmatch(name) or name.startswith("get_magic_quotes"):
            return unknown("bool")
        if node.is_spread or re.search("call_user_func|callback|array_(map|filter|reduce)|_handler", name):
            return self._with_callbacks(*arguments)
        return self.heap.cases(lambda *parts: self.effect(node, name, parts) or self.function(name, *parts), *arguments)

    def _with_callbacks(self, *arguments: Term) -> Term:
        names = [
            part.detail.lower()
            for each in arguments
            for part in (each, *each.args[:2])
            if part.is_constant and part.kind == "text"
        ]
        for function in [each for name in names if name for each in self.definitions.named(name)][:_MOST_NAMESAKES]:
            self.may_call(self._closure(function))
        return self.unfollowed(*arguments)
