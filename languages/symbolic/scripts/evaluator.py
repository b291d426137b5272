"""Evaluates the tree on symbols: expressions, assignments, calls, and the errors that they raise."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.machine import END, RISK, Held, Machine, Owner
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.heap import ABSENT, Heap, Object, things_in
from modernize.languages.symbolic.scripts.tree import ScriptNode
from modernize.languages.symbolic.terms import (
    FALSE,
    NONE,
    TRUE,
    ZERO,
    Term,
    and_,
    const,
    has_one_kind,
    ite,
    not_,
    or_,
    unknown,
)

THROWN, ERROR, EXIT, RESULT = "thrown", "error", "exit", "result"
"""Variables: the class of the exception under way, of the one that ended the run, the exit status, a call's result."""
MAX_CALL_DEPTH = 24
"""A deeper call is given up. Each takes many of the engine's own frames, and business code seldom goes so deep."""
MAX_RECURSION = 2
"""Calls of one function that are under way. Each more multiplies the ways, and a symbol seldom ends the recursion."""
_FUEL_FOR_A_NODE = 2
"""Fuel is counted in statements, and is spent here on each node of one. More would only delay giving up."""

Accessors = tuple[Callable[[], Term], Callable[[Term], object]]
"""Reads and writes what an assignment names."""


class Frame(Owner):
    """The variables of one call, or of a file."""

    def __init__(self, born: int, function: tree.ScriptFunction, outer: "Frame | None") -> None:
        super().__init__(born)
        self.function = function
        self.outer = outer
        self.loops: list[object] = []


@dataclass(frozen=True, eq=False)
class FunctionValue:
    """A function as a value, with the scope in which it was defined."""

    function: tree.ScriptFunction
    outer: Frame | None
    defaults: Mapping[str, Term]


class Evaluator(ABC):
    """The lower half of `Interpreter`: all that gives a value. A language says what its own values do."""

    frame: Frame

    def __init__(self, given: Given, files: Mapping[str, tree.ScriptFunction]) -> None:
        self.given = given
        self.files = files
        self.machine = Machine(self.initial, _FUEL_FOR_A_NODE * given.fuel_for(0))
        self.heap = Heap(self.machine, self.converted)
        self.parents: dict[str, list[str]] = {}
        """Of the classes that can be raised."""
        self.catchers: list[object] = []
        self._running: list[tree.ScriptFunction] = []

    @abstractmethod
    def converted(self, value: Term) -> Term:
        """What an input arrives as."""

    @abstractmethod
    def truth(self, value: Term) -> Term:
        """Of one alternative."""

    @abstractmethod
    def operate(self, node: tree.ScriptOperation) -> Term: ...

    @abstractmethod
    def combine(self, sign: str, old: Term, value: Term) -> Term:
        """For an assignment such as `+=`."""

    @abstractmethod
    def place(self, node: ScriptNode) -> Accessors: ...

    @abstractmethod
    def call(self, node: tree.ScriptCall) -> Term: ...

    @abstractmethod
    def container(self, node: tree.Container) -> Term: ...

    @abstractmethod
    def define(self, node: tree.ScriptFunction | tree.Class) -> Term: ...

    @abstractmethod
    def load(self, node: tree.Load) -> Term: ...

    @abstractmethod
    def surplus(self, values: Sequence[Term]) -> Term:
        """The value of a parameter that takes the rest of the arguments."""

    @abstractmethod
    def _control(self, node: ScriptNode) -> None:
        """Runs a statement that has no value."""

    def initial(self, name: Hashable) -> Term:
        if isinstance(name, Held):
            return name.owner.first_content if isinstance(name.owner, Object) else ABSENT
        return NONE if name in (THROWN, ERROR) else ZERO

    def evaluate(self, node: ScriptNode | None) -> Term:
        if node is None or not self.machine.spend():
            return NONE if node is None else unknown()
        match node:
            case tree.FixedValue(value=value):
                return value if value.op != "unknown" else unknown(value.kind)
            case tree.Name() | tree.ItemAccess() | tree.FieldAccess():
                return self.place(node)[0]()
            case tree.ScriptOperation():
                return self.operate(node)
            case tree.ScriptCall():
                return self.call(node)
            case tree.Container():
                return self.container(node)
            case tree.Assign():
                return self._assign(node)
            case tree.Logic():
                return self._logic(node)
            case tree.Block(parts=parts):
                return [NONE, *map(self.evaluate, parts)][-1]
            case tree.If(arms=arms, is_expression=True):
                return self._choice(arms)
            case tree.ScriptFunction() | tree.Class():
                return self.define(node)
            case tree.Load():
                return self.load(node)
            case tree.Unfollowed(parts=parts, changes_anything=changes_anything):
                values = [*map(self.evaluate, parts)]
                return self.give_up() if changes_anything else self.unfollowed(*values)
        self._control(node)
        return NONE

    def test(self, node: ScriptNode) -> Term:
        """Its truth. The operands of `and` and `or` keep their own tests."""
        if isinstance(node, tree.Logic):
            tests = [self.test(node.left)]
            self.machine.branch(
                tests[0] if node.is_and else not_(tests[0]), lambda: tests.append(self.test(node.right))
            )
            return (and_ if node.is_and else or_)(*tests)
        if isinstance(node, tree.ScriptOperation) and node.name == "not":
            return not_(self.test(node.operands[0]))
        return self.is_true(self.evaluate(node))

    def is_true(self, value: Term) -> Term:
        truth = self.heap.mapped(self.truth, value)
        return truth if truth.kind == "bool" else unknown("bool")

    def unfollowed(self, *values: Term) -> Term:
        """The result of code that is not followed. It may fail, change the values, and call those that can be."""
        for each in [each for value in values for each in things_in(value)]:
            self.may_call(each)
        self.heap.let_go(*values)
        return self.uncertain()

    def uncertain(self) -> Term:
        """The result of an operation that may fail, and changes nothing."""
        self.fail(unknown("bool"), None)
        return unknown()

    def give_up(self) -> Term:
        self.machine.lose()
        return unknown()

    def may_call(self, callee: object) -> None:
        """Any number of times, with any arguments."""
        if not isinstance(callee, FunctionValue) or callee.function in self._running:
            return

        def turn() -> None:
            self.catchers.append(catcher := object())
            with self.machine.region(catcher):
                self.heap.let_go(self.invoke(callee, None))
            self.catchers.pop()

        self.machine.repeat(turn)

    def fail(self, test: Term, name: str | None) -> None:
        if test.is_known or self.catchers:
            self.machine.branch(test, partial(self.throw, const(name) if name else unknown("text")))
        else:
            self.machine.risk(test)

    def throw(self, name: Term) -> None:
        self.machine.set(THROWN if self.catchers else ERROR, name)
        self.machine.jump(self.catchers[-1] if self.catchers else END)

    def show(self, statement: ScriptNode, text: Term) -> None:
        self.machine.print(statement, text if text.kind == "text" else unknown("text"))

    def start_call(self) -> None:
        """Once the files are loaded. One that fails to load fails the build, and what it printed is not the call's."""
        self.machine.set(RISK, FALSE)
        self.machine.forget_printed()
        self.machine.set(RESULT, unknown())

    def exit_status(self, on_error: int) -> Term:
        return ite(self.heap.is_(self.machine.get(ERROR), NONE), self.machine.get(EXIT), const(on_error))

    def invoke(
        self, closure: FunctionValue, arguments: Sequence[Term] | None, keywords: Mapping[str, Term] = {}
    ) -> Term:
        """With no `arguments`, they are unknown."""
        return self.run(closure, Frame(self.machine.tick(), closure.function, closure.outer), arguments, keywords)

    def run(
        self, closure: FunctionValue, frame: Frame, arguments: Sequence[Term] | None, keywords: Mapping[str, Term] = {}
    ) -> Term:
        function, machine = closure.function, self.machine
        if len(self._running) >= MAX_CALL_DEPTH or self._running.count(function) >= MAX_RECURSION:
            return self.give_up()
        if function.is_generator and arguments is not None:
            self.heap.let_go(*arguments, *keywords.values())
            self.may_call(closure)
            return unknown()
        self._bind(closure, frame, arguments, dict(keywords))
        caller, self.frame = self.frame, frame
        self._running.append(function)
        with machine.region(frame):
            self.evaluate(function.body)
            machine.set(Held(frame, "return"), NONE)
        self._running.pop()
        self.frame = caller
        return machine.get(Held(frame, "return")) if machine.state else unknown()

    def _bind(
        self, closure: FunctionValue, frame: Frame, arguments: Sequence[Term] | None, keywords: dict[str, Term]
    ) -> None:
        waiting = list(arguments or ())
        for parameter in closure.function.parameters:
            if arguments is None or parameter.kind == "keywords":
                self.heap.let_go(*keywords.values())
                value = unknown()
            elif parameter.kind == "rest":
                value, waiting = self.surplus(waiting), []
            elif waiting:
                value = waiting.pop(0)
            elif parameter.name in keywords:
                value = keywords.pop(parameter.name)
            else:
                value = closure.defaults.get(parameter.name) or self.uncertain()
            self.machine.set(Held(frame, parameter.name), value)
        if waiting or keywords:
            self.unfollowed(*waiting, *keywords.values())

    def _assign(self, node: tree.Assign) -> Term:
        if node.sign:
            read, write = self.place(node.targets[0])
            value = self._formula(node, self.combine(node.sign, read(), self.evaluate(node.value)))
            write(value)
            return value
        value = self._formula(node, self.evaluate(node.value))
        for target in node.targets:
            self.place(target)[1](value)
        return value

    def _formula(self, node: tree.Assign | tree.Return, value: Term) -> Term:
        """Text is left unmarked, since later operations look at how it was put together."""
        is_marked = node.lines and value.is_number and has_one_kind(value) and tree.is_formula(node)
        return self.machine.formula(node, value) if is_marked else value

    def _logic(self, node: tree.Logic) -> Term:
        left = self.evaluate(node.left)
        goes_on = self.is_true(left) if node.is_and else not_(self.is_true(left))
        kept = self.heap.mapped(partial(self._kept, node.is_and), left)
        return self.machine.either(goes_on, partial(self.evaluate, node.right), lambda: self.present(kept), (node,))

    def _kept(self, is_and: bool, value: Term) -> Term:
        return ABSENT if self.truth(value) is const(is_and) else value

    def present(self, value: Term) -> Term:
        """The value on a way where it is not ABSENT."""
        if value.kind != "any" or self.heap.is_(value, ABSENT) is FALSE:
            return value
        alternatives = [(test, part) for test, part in self.heap.alternatives(value) if part is not ABSENT]
        *others, (_, whole) = alternatives or [(TRUE, NONE)]
        for test, part in reversed(others):
            whole = ite(test, part, whole)
        return whole

    def required(self, value: Term, error: str) -> Term:
        if value.kind == "any":
            self.fail(self.heap.is_(value, ABSENT), error)
        return self.present(value)

    def _choice(self, arms: list[tree.ChoiceArm]) -> Term:
        first, *others = arms
        if first.test is None:
            return self.evaluate(first.body)
        keys = (first, others[0] if others and others[0].test is None else None)
        otherwise = partial(self._choice, others) if others else self.uncertain
        return self.machine.either(self.test(first.test), partial(self.evaluate, first.body), otherwise, keys)
