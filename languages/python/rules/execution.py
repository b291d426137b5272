"""Runs a Python operation on symbols, from its entry to its outputs."""

from functools import partial

from modernize.languages.python.rules.calls import PythonCalls
from modernize.languages.python.rules.operators import held, is_plain
from modernize.languages.python.rules.scopes import Descriptor, foreign_name, names_bound
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import SymbolicRun
from modernize.languages.symbolic.machine import END, Held
from modernize.languages.symbolic.manifest_terms import argument_terms
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.evaluator import ERROR, RESULT, Frame, FunctionValue
from modernize.languages.symbolic.scripts.heap import thing
from modernize.languages.symbolic.scripts.interpreter import LoopTurns
from modernize.languages.symbolic.terms import (
    NONE,
    ONE,
    ZERO,
    Term,
    const,
    entries_in,
    ite,
    list_of,
    make,
    record_of,
    unknown,
)

_EXPORTED_DEPTH = 6
"""Of a result's nested parts. A rule about a deeper one would be too long to read, and an object may hold itself."""


class PythonExecutor(PythonCalls):
    """Runs one operation of a Python side on symbols. Make a new one for each run."""

    def of_program(self, path: str) -> SymbolicRun:
        with self.machine.region(END):
            self._module(path, "__main__")
        return SymbolicRun.of(self.machine, {"exit": self.exit_status(1)})

    def of_call(self, path: str, name: str) -> SymbolicRun:
        machine = self.machine
        binding = self.given.binding
        arguments = [*map(self.heap.of_input, argument_terms(binding.keys.args, self.given.inputs))]
        named = binding.keyword_sources or {}
        given = map(self.heap.of_input, argument_terms([*named.values()], self.given.inputs))
        keywords = dict(zip(named, given, strict=True))
        with machine.region(END):
            callee = self._module(path, path.removesuffix(".py"))
            self.start_call()
            if binding.instance or binding.keyword_sources is None:
                self.give_up()
            for step in name.split("."):
                callee = self.heap.cases(partial(self._field, step), callee)
            machine.set(RESULT, self._exported(self.call_value(callee, arguments, keywords), _EXPORTED_DEPTH))
        afterwards = list_of([self._exported(each, _EXPORTED_DEPTH) for each in (*arguments, *keywords.values())])
        return SymbolicRun.of(machine, {"result": machine.get(RESULT), "error": machine.get(ERROR), "args": afterwards})

    def _exported(self, value: Term, depth: int) -> Term:
        def content(whole: Term) -> Term:
            if whole.op == "array":
                first = list_of([self._exported(self.present(self.heap.member(whole, ZERO)), depth - 1)])
                return ite(ops.equal(whole.detail.count, ONE), first, unknown())
            if whole.op not in ("list", "record") or (
                whole.op == "record" and not all(isinstance(k, str) for k in whole.detail)
            ):
                return unknown()
            return make(
                whole.op, tuple(self._exported(part, depth - 1) for part in whole.args), whole.kind, whole.detail
            )

        def exported(part: Term) -> Term:
            if (whole := held(part, "list", "tuple", "dict", "instance")) and depth and self.machine.spend(0):
                return self.heap.mapped(content, self.heap.content(whole))
            is_endless = part.kind == "decimal" and part.places is None  # Python keeps only 28 digits of it.
            return part if is_plain(part) and not is_endless else unknown()

        return self.heap.mapped(exported, value)

    def container(self, node: tree.Container) -> Term:
        pairs = [(self.evaluate(key), self.evaluate(value)) for key, value in zip(node.keys, node.values, strict=True)]
        values = [value for _, value in pairs]
        if node.kind != "dict":
            made = self.bag(values) if node.kind == "bag" else self.heap.new(node.kind, list_of(values))
            return made or self.unfollowed(*values)
        if all(key.is_constant and key.kind in ("text", "int", "none") for key, _ in pairs):
            return self.heap.new("dict", record_of({key.detail: value for key, value in pairs}))
        return self.unfollowed(*values)

    def items(self, subject: Term) -> LoopTurns:
        if foreign_name(subject) == "sys.stdin":
            subject = self.call_value(thing("sys.stdin.readlines"), [])
        if (span := held(subject, "range")) and (bounds := self.heap.content(span)).op == "list":
            start, stop = bounds.args
            return lambda: ops.arithmetic("-", stop, start), lambda n: (
                NONE,
                self.apply("+", start, const(n)) if n >= 0 else unknown("int"),
            )

        def ordered(content: Term) -> Term:
            keys = [key for key, _ in entries_in(content)] if content.op in ("record", "pairs") else None
            return list_of(keys) if keys is not None and (not self.is_python_2 or len(keys) < 2) else unknown()

        def content_of(value: Term) -> Term:
            if whole := held(value, "list", "tuple", "dict"):
                content = self.heap.content(whole)
                return self.heap.mapped(ordered, content) if whole.kind == "dict" else content
            return unknown()

        self.heap.cases(lambda part: NONE if held(part, "list", "tuple", "dict") else self.unfollowed(part), subject)
        return self.items_of(lambda: self.heap.mapped(content_of, subject))

    def combine(self, sign: str, old: Term, value: Term) -> Term:
        def in_place(part: Term) -> Term:
            if not held(part, "list", "dict", "bag"):
                return self.apply(sign, part, value)
            self.heap.cases(
                lambda more: (sign == "+" and self.method(part, "extend", [more], {})) or self.unfollowed(part, more),
                value,
            )
            return part

        return self.heap.cases(in_place, old)

    def operate(self, node: tree.ScriptOperation) -> Term:
        if node.name == "not":
            return self.test(node)
        operands = [*map(self.evaluate, node.operands)]
        match node.name, operands:
            case "concat", _:
                return ops.concat(*[each if each.kind == "text" else unknown("text") for each in operands])
            case "format", [value, spec]:
                return self.heap.cases(self.format, value, spec)
            case "import", [module, name, inner]:
                is_own = isinstance(inner.detail, Frame) and not isinstance(module.detail, Frame)
                return inner if is_own else self.heap.cases(partial(self._field, name.detail), module)
            case "import all", [module]:
                if isinstance(module.detail, Frame):
                    for bound in sorted(names_bound(module.detail.function)):
                        if not bound.startswith("_"):
                            self.machine.set(Held(self.frame, bound), self.machine.get(Held(module.detail, bound)))
                return NONE
            case "decorate", [decorator, decorated]:
                if (kind := foreign_name(decorator)) in ("staticmethod", "classmethod", "property"):
                    return thing(Descriptor(kind, decorated))
                is_own = isinstance(decorator.detail, FunctionValue)
                return self.call_value(decorator, [decorated]) if is_own else unknown()
        return self.apply(node.name, *operands)
