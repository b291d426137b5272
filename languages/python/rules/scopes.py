"""What a name or an attribute stands for in Python: modules, variables, classes and their instances."""

import builtins
from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from modernize.languages.python.rules.library import PythonLibrary
from modernize.languages.python.rules.modules import PythonModules
from modernize.languages.python.rules.operators import held
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.machine import Held
from modernize.languages.symbolic.manifest_terms import argv_terms
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.evaluator import Accessors, Frame, FunctionValue
from modernize.languages.symbolic.scripts.heap import ABSENT, thing
from modernize.languages.symbolic.scripts.streams import Input
from modernize.languages.symbolic.terms import (
    NONE,
    TRUE,
    Term,
    const,
    ite,
    list_of,
    unknown,
)

_LOADED = "<loaded>"
_HOOKS = {"__getattr__", "__getattribute__", "__setattr__", "__new__", "__metaclass__", "__slots__", "__del__"}


@dataclass(frozen=True, eq=False)
class OwnClass:
    """A class of the side's own, whose attributes are the variables of its body."""

    frame: Frame
    bases: "list[OwnClass]"
    has_special_methods: bool


@dataclass(frozen=True)
class BoundMethod:
    """A function with its first argument."""

    callee: Term
    first: Term


@dataclass(frozen=True)
class Descriptor:
    """A function under `staticmethod`, `classmethod` or `property`."""

    kind: str
    callee: Term


@cache
def names_bound(function: tree.ScriptFunction) -> set[str]:
    nodes = [*function.body.walk()]
    targets = [each for node in nodes if isinstance(node, tree.Assign) for each in node.targets]
    targets += [node.target for node in nodes if isinstance(node, tree.EachLoop)]
    for target in targets:
        if isinstance(target, tree.Container | tree.Unfollowed):
            targets += target.children()
    names = {target.name for target in targets if isinstance(target, tree.Name)}
    return (names | {parameter.name for parameter in function.parameters}) - function.shared


def foreign_name(value: Term) -> str:
    """The dotted name of what is not the side's own."""
    return value.detail if value.op == "thing" and isinstance(value.detail, str) and value is not ABSENT else ""


class PythonScopes(PythonLibrary, ABC):
    """The part of the executor that reads and writes variables and attributes, and runs imports and definitions."""

    def __init__(self, given: Given, modules: PythonModules, strings: str | None) -> None:
        super().__init__(given, modules.files)
        self.is_python_2, self.has_bytes = bool(strings), strings == "str"
        self._modules = modules
        self._frames: dict[str, Frame] = {}
        self._input = Input(given, self.machine)
        self._class_frames: set[Frame] = set()
        self._methods: dict[str, list[FunctionValue]] = {}
        for name, value in vars(builtins).items():
            if isinstance(value, type) and issubclass(value, BaseException):
                self.parents[name] = [base.__name__ for base in value.__bases__ if base is not object]
        for file in self.files.values():
            for each in tree.definitions(file.body):
                if isinstance(each, tree.Class):
                    self.parents[each.name] = [*map(tree.last_name, each.bases)]

    def _module(self, path: str, name: str) -> Term:
        if path not in self._frames:
            self._frames[path] = Frame(0, self.files[path], None)
        frame = self._frames[path]

        def run() -> None:
            self.machine.set(Held(frame, _LOADED), TRUE)
            self.machine.set(Held(frame, "__name__"), const(name))
            self.frame = getattr(self, "frame", frame)
            self.run(FunctionValue(frame.function, None, {}), frame, [])
            self._forget_earlier_steps(frame)

        self.machine.branch(self.heap.is_(self.machine.get(Held(frame, _LOADED)), ABSENT), run)
        return thing(frame)

    def _forget_earlier_steps(self, frame: Frame) -> None:
        if self.given.shares_state:
            for name in sorted(names_bound(frame.function)):
                if not name.isupper():
                    self.heap.let_go(self.machine.get(Held(frame, name)))

    def load(self, node: tree.Load) -> Term:
        assert isinstance(node.path, tree.FixedValue) and self.frame.function.lines
        name, importer = node.path.value.detail, self.frame.function.lines.file
        path = self._modules.find(importer, name)
        return self._module(path, name) if path else thing(name)

    def _home(self, name: str) -> Frame:
        frame = self.frame
        while frame.outer and name not in names_bound(frame.function):
            frame = frame.outer
        return frame

    def _variable(self, name: str) -> Term:
        frame = self._home(name)
        value = self.machine.get(Held(frame, name))
        if value is ABSENT and (not frame.outer or frame in self._class_frames):
            return unknown() if name in names_bound(frame.function) and frame.outer else thing(name)
        return self.required(value, "UnboundLocalError" if frame.outer else "NameError")

    def place(self, node: tree.ScriptNode) -> Accessors:
        cases = self.heap.cases
        match node:
            case tree.Name(name=name):
                return partial(self._variable, name), partial(self.machine.set, Held(self._home(name), name))
            case tree.ItemAccess():
                owner, key = self.evaluate(node.owner), self.evaluate(node.key)
                read = partial(cases, self.item, owner, key)
                return read, lambda value: cases(partial(self.store_item, value), owner, key)
            case tree.FieldAccess(name=name):
                owner = self.evaluate(node.owner)
                read = partial(cases, partial(self._field, name), owner)
                return read, lambda value: cases(partial(self._store_field, name, value), owner)
            case tree.Container(values=targets):
                return self.give_up, partial(cases, partial(self._unpack, targets))
        return self.give_up, lambda value: self.machine.lose()

    def _unpack(self, targets: list[tree.ScriptNode], value: Term) -> Term:
        def assign(content: Term) -> Term:
            items: Sequence[Term] = ()
            if content.op == "list":
                items = content.args
                self.fail(const(len(items) != len(targets)), "ValueError")
            else:
                self.unfollowed(value)
            for position, target in enumerate(targets):
                self.place(target)[1](items[position] if position < len(items) else unknown())
            return NONE

        whole = held(value, "list", "tuple")
        return self.heap.whole(assign, self.heap.content(whole)) if whole else assign(unknown())

    def _inherited(self, class_: OwnClass, name: str) -> Term:
        own = self.machine.get(Held(class_.frame, name))
        others = (self._inherited(base, name) for base in class_.bases)
        return own if own is not ABSENT else next((each for each in others if each is not ABSENT), ABSENT)

    def _field(self, name: str, owner: Term) -> Term:
        if foreign := foreign_name(owner):
            return self._argv() if (foreign, name) == ("sys", "argv") else thing(f"{foreign}.{name}")
        if isinstance(owner.detail, Frame):
            value = self.machine.get(Held(owner.detail, name))
            assert owner.detail.function.lines
            inner = self._modules.find(owner.detail.function.lines.file, f".{name}") if value is ABSENT else None
            return self._module(inner, name) if inner else self.required(value, "AttributeError")
        instance = held(owner, "instance")
        class_ = instance.class_ if instance else owner.detail
        if not isinstance(class_, OwnClass):
            self.fail(const(owner is NONE), "AttributeError")
            return self.unfollowed(owner)
        shared = self._inherited(class_, name)
        if isinstance(wrapped := shared.detail, Descriptor):
            if wrapped.kind == "property":
                return self.call_value(wrapped.callee, [owner])
            if wrapped.kind == "staticmethod":
                return wrapped.callee
            return thing(BoundMethod(wrapped.callee, thing(class_)))
        if instance and isinstance(shared.detail, FunctionValue):
            return thing(BoundMethod(shared, owner))
        own = self.lookup(instance, const(name)) if instance else ABSENT
        return self.required(ite(self.heap.is_(own, ABSENT), shared, self.present(own)), "AttributeError")

    def _store_field(self, name: str, value: Term, owner: Term) -> Term:
        instance = held(owner, "instance")
        if instance and not isinstance(self._inherited(instance.class_, name).detail, Descriptor):
            self.heap.set_field(instance, name, value)
        elif isinstance(scope := owner.detail, Frame | OwnClass):
            self.machine.set(Held(scope if isinstance(scope, Frame) else scope.frame, name), value)
        elif instance or foreign_name(owner) == "sys":
            self.machine.lose()
        else:
            self.unfollowed(value)
        return NONE

    def _argv(self) -> Term:
        words = argv_terms(self.given.binding.keys.argv or [], self.given.inputs)
        known = [word for word in words if word]
        return self.heap.of_input(list_of([self._input.script, *known])) if len(known) == len(words) else unknown()

    def define(self, node: tree.ScriptFunction | tree.Class) -> Term:
        outer = self.frame.outer if self.frame in self._class_frames else self.frame
        if isinstance(node, tree.ScriptFunction):
            defaults = {each.name: self.evaluate(each.default) for each in node.parameters if each.default}
            closure = FunctionValue(node, outer, defaults)
            self._methods.setdefault(node.name, []).extend([closure] if node.owner else [])
            return thing(closure)
        bases = [base for base in map(self.evaluate, node.bases) if foreign_name(base) != "object"]
        frame = Frame(self.machine.tick(), tree.ScriptFunction("", [], node.body, lines=node.lines), outer)
        self._class_frames.add(frame)
        self.run(FunctionValue(frame.function, outer, {}), frame, [])
        names, own = names_bound(frame.function), [base.detail for base in bases if isinstance(base.detail, OwnClass)]
        if len(own) < len(bases) or len(own) > 1 or names & _HOOKS:
            return unknown()
        is_special = bool(names & {"__len__", "__bool__", "__nonzero__"}) or any(b.has_special_methods for b in own)
        return thing(OwnClass(frame, own, is_special))
