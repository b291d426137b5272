"""Runs the tree's statements on symbols: decisions, loops, jumps and exception handlers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import count_of
from modernize.languages.symbolic.machine import Held, Path
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.evaluator import ERROR, EXIT, THROWN, Evaluator
from modernize.languages.symbolic.scripts.heap import ABSENT, ITEMS_FOLLOWED, is_collection
from modernize.languages.symbolic.scripts.tree import ScriptNode
from modernize.languages.symbolic.terms import (
    FALSE,
    TRUE,
    Term,
    and_,
    const,
    entries_in,
    or_,
    unknown,
)

LoopTurns = tuple[Callable[[], Term], Callable[[int], tuple[Term, Term]]]
"""How many turns a loop takes, and the key and the item of a turn. The turn is -1 once it is no longer counted."""


class Interpreter(Evaluator, ABC):
    """Runs a script on symbols. Each language's executor derives from it."""

    @abstractmethod
    def items(self, subject: Term) -> LoopTurns: ...

    def _control(self, node: ScriptNode) -> None:
        machine, loops = self.machine, self.frame.loops
        match node:
            case tree.If(arms=arms):
                last = arms[-1] if arms[-1].test is None else None
                choices = [(partial(self._guard, a.test, a), partial(self.evaluate, a.body), a) for a in arms if a.test]
                machine.choose(choices, partial(self.evaluate, last and last.body), last)
            case tree.Switch():
                self._switch(node)
            case tree.Loop() | tree.EachLoop():
                self._loop(node)
            case tree.Jump(kind=kind, levels=levels) if levels <= len(loops):
                machine.jump((loops[-levels], kind))
            case tree.Return(value=value):
                machine.set(Held(self.frame, "return"), self._formula(node, self.evaluate(value)))
                machine.jump(self.frame)
            case tree.Raise(name=name, parts=parts):
                self.heap.let_go(*map(self.evaluate, parts))
                self.throw(const(name) if name else unknown("text"))
            case tree.Try():
                self._try(node)
            case tree.Print(value=value):
                self.show(node, self.evaluate(value))
            case _:
                machine.lose()

    def _guard(self, test: ScriptNode, arm: tree.ChoiceArm) -> Term:
        """An unknown reason to raise is one more risk. As a branch, it would hide all that follows."""
        holds = self.test(test)
        only_raises = isinstance(arm.body, tree.Block) and [*map(type, arm.body.parts)] == [tree.Raise]
        if only_raises and not holds.is_known and not self.catchers and not _may_be_known(holds):
            self.machine.risk(holds)
            return FALSE
        return holds

    def _switch(self, node: tree.Switch) -> None:
        machine, token = self.machine, object()
        subject, start = tree.FixedValue(self.evaluate(node.subject)), machine.position()
        last = next((arm for arm in node.arms if arm.test is None), None)
        tests = [(arm, tree.ScriptOperation("==", [subject, arm.test])) for arm in node.arms if arm.test]
        choices = [(partial(self.test, test), partial(machine.jump, (token, arm)), arm) for arm, test in tests]
        machine.choose(choices, partial(machine.jump, (token, last or "break")), last)
        self.frame.loops.append(token)
        for arm in node.arms:
            machine.arrive((token, arm), start)
            self.evaluate(arm.body)
        self.frame.loops.pop()
        machine.arrive((token, "continue"), start)
        machine.arrive((token, "break"), start)

    def _loop(self, node: tree.Loop | tree.EachLoop) -> None:
        machine, token, loops, turn_number = self.machine, object(), self.frame.loops, 0

        def test(number: int) -> Term:
            nonlocal turn_number
            turn_number = number
            if isinstance(node, tree.Loop):
                return self.test(node.test)
            return unknown("bool") if number < 0 else ops.compare("<", const(number), count())

        def turn() -> None:
            if isinstance(node, tree.EachLoop):
                for target, value in zip((node.key, node.target), item_of(turn_number), strict=True):
                    self.place(target)[1](value) if target else None
            loops.append(token)
            with machine.region((token, "continue")):
                self.evaluate(node.body)
            loops.pop()
            self.evaluate(node.step if isinstance(node, tree.Loop) else None)

        with machine.region((token, "break")):
            if isinstance(node, tree.EachLoop):
                count, item_of = self.items(self.evaluate(node.subject))
            elif node.tests_after:
                turn()
            machine.loop(test, turn, node, object(), ITEMS_FOLLOWED)
            self.evaluate(node.otherwise)

    def items_of(self, content: Callable[[], Term]) -> LoopTurns:
        """Of a list, a record or an input array, which may differ from way to way."""

        def item_of(number: int) -> tuple[Term, Term]:
            if number < 0:
                self.heap.let_go(content())
                return unknown(), unknown()
            entries = [self.heap.mapped(partial(self._entry, number, which), content()) for which in (0, 1)]
            return self.present(entries[0]), self.present(entries[1])

        return lambda: self.heap.mapped(count_of, content()), item_of

    def _entry(self, number: int, is_item: int, whole: Term) -> Term:
        if whole.op == "array":
            return self.heap.member(whole, const(number)) if is_item else const(number)
        if not is_collection(whole):
            return unknown()
        return entries[number][is_item] if number < len(entries := entries_in(whole)) else ABSENT

    def _try(self, node: tree.Try) -> None:
        machine, catcher, done = self.machine, object(), object()
        start = machine.position()
        self.catchers += [catcher] if node.handlers else []
        self.evaluate(node.body)
        del self.catchers[len(self.catchers) - bool(node.handlers) :]
        self.evaluate(node.otherwise)
        machine.jump(done)
        machine.arrive(catcher, start)
        if machine.state:
            thrown = machine.get(THROWN)
            arms = [
                (partial(self._catches, each, thrown), partial(self.evaluate, each.body), each)
                for each in node.handlers
            ]
            machine.choose(arms, partial(self.throw, thrown), None)
        machine.jump(done)
        if node.final:
            self._run_on_the_way_out(node.final, start, done)
        machine.arrive(done, start)
        self.evaluate(node.final)

    def _run_on_the_way_out(self, final: ScriptNode, start: tuple[Path, int], done: object) -> None:
        """Runs a `finally` for each way that has jumped out since the start, other than to `done`."""
        machine = self.machine
        targets = [each for each in dict.fromkeys(machine.awaited(start)) if each is not done]
        # They are set aside first, so that a way which jumps out of the `finally` does not run it again.
        for target in targets:
            machine.arrive(target, start)
            machine.jump((done, target))
        for target in targets:
            machine.arrive((done, target), start)
            # A jump out of the `finally` cancels the error or the exit that is under way.
            under_way = {name: machine.get(name) for name in (THROWN, ERROR, EXIT)}
            for name in under_way:
                machine.set(name, self.initial(name))
            self.evaluate(final)
            for name, value in under_way.items():
                machine.set(name, value)
            machine.jump(target)

    def _catches(self, handler: tree.Handler, thrown: Term) -> Term:
        if handler.names is None:
            return TRUE
        if not thrown.options or thrown.kind != "text":
            return unknown("bool")
        tests = []
        for name in sorted(thrown.options):
            lineage = [name]
            for each in lineage:
                lineage += [parent for parent in self.parents.get(each, ()) if parent not in lineage]
            is_sure = all(each in self.parents for each in (*lineage, *handler.names))
            holds = TRUE if {*lineage} & {*handler.names} else FALSE if is_sure else unknown("bool")
            tests.append(and_(ops.equal(thrown, const(name)), holds))
        return or_(*tests)


def _may_be_known(test: Term) -> bool:
    """Whether some inputs may decide it."""
    if test.op in ("not", "and", "or", "mark"):
        return any(map(_may_be_known, test.args))
    return test.is_known or (test.op != "unknown" and all(part.op != "unknown" for part in test.args))
