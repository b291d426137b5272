"""What a call does in Python: of the side's own code, of a method, or of what ends the run or uses its streams."""

from abc import ABC
from collections.abc import Mapping, Sequence

from modernize.languages.python.rules.operators import held
from modernize.languages.python.rules.scopes import BoundMethod, OwnClass, PythonScopes, foreign_name
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.machine import END
from modernize.languages.symbolic.scripts import texts, tree
from modernize.languages.symbolic.scripts.evaluator import EXIT, FunctionValue
from modernize.languages.symbolic.scripts.heap import ABSENT, thing
from modernize.languages.symbolic.terms import (
    NONE,
    ONE,
    ZERO,
    Term,
    const,
    list_of,
    record_of,
    unknown,
)

_EXITS = ("sys.exit", "exit", "quit")
_CHANGE_ANYTHING = {
    *("exec", "execfile", "eval", "globals", "locals", "vars", "setattr", "__import__", "reload"),
    *("os._exit", "os.abort", "importlib.import_module", "decimal.getcontext", "getcontext", "decimal.setcontext"),
    *("decimal.localcontext", "localcontext", "contextlib.suppress", "suppress", "contextlib.redirect_stdout"),
}
_MAY_EXIT = ("parse_args", "parse_known_args", "exit", "abort", "run", "main", "mainloop")
_LOGGING = ("logging.", "warnings.warn", "sys.stderr.", "sys.stdout.flush")


class PythonCalls(PythonScopes, ABC):
    """The part of the executor that finds what is called, and follows it or accounts for not doing so."""

    def call(self, node: tree.ScriptCall) -> Term:
        callee = node.callee
        owner = self.evaluate(callee.owner if isinstance(callee, tree.FieldAccess) else callee)
        arguments = [*map(self.evaluate, node.arguments)]
        keywords = {name: self.evaluate(value) for name, value in node.keywords.items()}

        def call(target: Term) -> Term:
            if isinstance(callee, tree.FieldAccess):
                if not (held(target, "instance") or (target.op == "thing" and not held(target))):
                    return self._call_method(target, callee.name, node, arguments, keywords)
                target = self._field(callee.name, target)
            if node.is_spread:
                return self.unfollowed(target, *arguments, *keywords.values())
            if foreign_name(target) in ("print", "sys.stdout.write"):
                return self._print(node, arguments, keywords)
            return self.call_value(target, arguments, keywords)

        return self.heap.cases(call, owner)

    def _call_method(
        self, owner: Term, name: str, node: tree.ScriptCall, arguments: list[Term], keywords: dict[str, Term]
    ) -> Term:
        def call(*parts: Term) -> Term:
            return self.method(owner, name, parts, keywords) or self.unfollowed(owner, *parts, *keywords.values())

        self.fail(const(owner is NONE), "AttributeError")
        if owner.op == "unknown" and owner.kind == "any":
            if name in _MAY_EXIT or (name == "error" and "pars" in node.callee.text):
                return self.give_up()
            for closure in self._methods.get(name, [])[:4]:
                self.may_call(closure)
        if owner.op == "unknown" or node.is_spread:
            return self.unfollowed(owner, *arguments, *keywords.values())
        return call(*arguments) if name in ("append", "format") else self.heap.cases(call, *arguments)

    def may_call(self, callee: object) -> None:
        if isinstance(callee, BoundMethod):
            self.heap.let_go(callee.first)
            callee = callee.callee.detail
        super().may_call(callee)

    def call_value(self, callee: Term, arguments: Sequence[Term], keywords: Mapping[str, Term] = {}) -> Term:
        def call(target: Term) -> Term:
            match target.detail:
                case FunctionValue() as closure:
                    return self.invoke(closure, arguments, keywords)
                case BoundMethod(callee=function, first=first):
                    return self.call_value(function, [first, *arguments], keywords)
                case OwnClass() as class_:
                    made = self.heap.new("instance", record_of({}), class_)
                    if (constructor := self._inherited(class_, "__init__")) is not ABSENT:
                        self.call_value(constructor, [made, *arguments], keywords)
                    return made
            if name := foreign_name(target):
                return self.heap.cases(lambda *parts: self._call_foreign(name, parts, keywords), *arguments)
            return self.unfollowed(target, *arguments, *keywords.values())

        return self.heap.cases(call, callee)

    def _call_foreign(self, name: str, arguments: Sequence[Term], keywords: Mapping[str, Term]) -> Term:
        if name in _EXITS:
            return self.exit(arguments[0] if arguments else NONE)
        if name in _CHANGE_ANYTHING or name.rpartition(".")[2] in _MAY_EXIT:
            return self.give_up()
        if name.startswith(_LOGGING):
            return thing("logging.Logger") if name == "logging.getLogger" else NONE
        if name == "raw_input" or (name == "input" and not self.is_python_2):
            self.fail(self._input.is_over(), "EOFError")
            return self._input.line(has_ending=False)
        if name == "sys.stdin.readline" and not arguments:
            return self._input.line(has_ending=True)
        if (
            name in ("sys.stdin.read", "sys.stdin.readlines")
            and not arguments
            and (lines := self._input.rest()) is not None
        ):
            return ops.concat(*lines) if name.endswith("read") else self.heap.new("list", list_of(lines))
        if name in ("input", "fileinput.input") or name.startswith("sys.stdin") or thing("sys.stdin") in arguments:
            self._input.lose_place()
        result = self.function(name.removeprefix("decimal."), arguments, keywords)
        return result or self.unfollowed(*arguments, *keywords.values())

    def exit(self, status: Term) -> Term:
        if self.given.binding.kind == "call" or self.catchers:
            return self.give_up()
        is_byte = status.kind == "int" and status.low >= 0 and status.high < 256
        if status is NONE:
            status = ZERO
        elif not is_byte:
            status = ONE if status.kind == "text" else unknown("int")
        self.machine.set(EXIT, status)
        self.machine.jump(END)
        return NONE

    def throw(self, name: Term) -> None:
        if name is const("SystemExit"):
            self.machine.lose()
        else:
            super().throw(name)

    def _print(self, node: tree.ScriptCall, values: list[Term], keywords: dict[str, Term]) -> Term:
        if foreign_name(keywords.get("file", thing("sys.stdout"))) == "sys.stdout":
            # Python 2 leaves the space out after white space.
            gap = keywords.get("sep", const(" "))
            shown = [*map(self.text_of, values)]
            gaps = [gap if not self.is_python_2 or texts.lacks(each, "\t\n\r") else unknown("text") for each in shown]
            parts = [part for pair in zip(shown, gaps, strict=True) for part in pair][:-1]
            self.machine.print(node, ops.concat(*[part if part.kind == "text" else unknown("text") for part in parts]))
        return NONE
