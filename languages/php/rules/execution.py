"""Runs a PHP operation on symbols: its files, scopes, classes and response."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial

from modernize.languages.php.rules.library import Library, changes_argument
from modernize.languages.php.rules.lowering import STATIC
from modernize.languages.php.rules.operators import is_scalar
from modernize.languages.php.rules.requests import SUPERGLOBALS, first_variables
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given, Run
from modernize.languages.symbolic.machine import END, RISK, Held
from modernize.languages.symbolic.manifest_terms import argument_terms, expression_term
from modernize.languages.symbolic.scripts import texts, tree
from modernize.languages.symbolic.scripts.evaluator import ERROR, EXIT, Closure, Frame, Place
from modernize.languages.symbolic.scripts.heap import ABSENT, Object, is_collection, thing
from modernize.languages.symbolic.scripts.interpreter import Items
from modernize.languages.symbolic.scripts.streams import Input
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    NONE,
    TRUE,
    ZERO,
    Term,
    and_,
    const,
    fields_of,
    ite,
    list_of,
    make,
    not_,
    record_of,
    unknown,
)

_RESULT, _STATUS, _LOCATION = "result", "status", "location"
_ROOT = "/app/"
_CHANGE_ANYTHING = re.compile(
    r"eval|extract|trigger_error|user_error|create_function|header_remove|register_shutdown_function"
)
_HARMLESS = re.compile(
    r"error_(reporting|log)|ini_set|date_default_timezone_set|session_start|setlocale|set_time_limit"
)
_HOOKS = {"__get", "__set", "__call", "__isset", "__destruct", "__tostring", "offsetget"}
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


class Execution(Library):
    def __init__(self, given: Given, files: Mapping[str, tree.Function], version: tuple[int, int], path: str) -> None:
        super().__init__(given, files)
        self.version = version
        self.parents |= _LIBRARY_ERRORS
        self.frame = self._globals = Frame(0, tree.Function("", [], tree.Block([])), None)
        self._path = self._including = path
        self._first = first_variables(given, has_magic_quotes=version < (7, 0))
        self._input = Input(given, self.machine)
        self._loaded: set[str] = set()
        self._unfollowed = {name for file in files.values() for name in file.unfollowed}
        self._functions: defaultdict[str, list[tree.Function]] = defaultdict(list)
        self._classes: defaultdict[str, list[tree.Class]] = defaultdict(list)
        for each in (each for file in files.values() for each in tree.definitions(file.body)):
            (self._functions if isinstance(each, tree.Function) else self._classes)[each.name].append(each)  # type: ignore[arg-type]
        self._is_buffered = False

    def initial(self, name: Hashable) -> Term:
        if isinstance(name, Held) and name.owner is self._globals and name.name.startswith("$"):
            return self._first.get(name.name) or (unknown() if self.given.binding.kind == "view" else NONE)
        if isinstance(name, Held) and isinstance(name.owner, Frame) and name.name.startswith("$"):
            return NONE
        return const(200) if name == _STATUS else NONE if name == _LOCATION else super().initial(name)

    def of_script(self) -> Run:
        machine, binding = self.machine, self.given.binding
        if binding.kind == "view":
            variables = (
                expression_term(binding.keys.variables, self.given.inputs)
                if binding.keys.variables
                else record_of({**self.given.inputs})
            )
            self._first |= (
                {f"${name}": self.heap.of_input(value) for name, value in fields_of(variables).items()}
                if variables.op == "record"
                else {}
            )
        with machine.region(END):
            self._include(self._path)
        if binding.kind != "http":
            return Run.of(
                machine, {"error": machine.get(ERROR)} if binding.kind == "view" else {"exit": self.exit_status(255)}
            )
        is_sound = self.heap.is_(machine.get(ERROR), NONE)
        status, location = (ite(is_sound, machine.get(name), unknown()) for name in (_STATUS, _LOCATION))
        location = self.heap.mapped(lambda part: unknown() if part is NONE else part, location)
        return Run.of(machine, {"status": status, "headers": record_of({"location": location})})

    def of_call(self, name: str) -> Run:
        machine, (owner, _, own) = self.machine, name.lower().rpartition("\\")[2].rpartition("::")
        arguments = argument_terms(self.given.binding.keys.args, self.given.inputs)
        with machine.region(END):
            self._include(self._path)
            # What a file does as it loads is the same for all cases, and what it prints is not the call's.
            machine.set(RISK, FALSE)
            machine.forget_printed()
            machine.set(_RESULT, unknown())
            if not (function := self._method(owner, own) if owner else self._function(own)):
                self.give_up()
            else:
                uses_this = any(tree.last_name(node) == "$this" for node in function.body.walk())
                this = self._new(owner, []) if uses_this else NONE
                result = self._invoke(function, this, [tree.Constant(self.heap.of_input(each)) for each in arguments])
                machine.set(_RESULT, self._exported(result))
        return Run.of(machine, {"result": machine.get(_RESULT), "error": machine.get(ERROR)})

    def _exported(self, value: Term) -> Term:
        def exported(part: Term) -> Term:
            if part.op == "list" or (part.op == "record" and all(isinstance(key, str) for key in part.detail)):
                return make(part.op, tuple(map(self._exported, part.args)), part.kind, part.detail)
            return part if is_scalar(part) else unknown()

        return self.heap.mapped(exported, value) if self.machine.spend() else unknown()

    def _include(self, path: str) -> Term:
        self._loaded.add(path)
        self.machine.set(Held(self._globals, f"file {path}"), TRUE)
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
        is_new = self.heap.is_(self.machine.get(Held(self._globals, f"file {path}")), ABSENT)
        if not node.is_once and path == self._including:
            return self.give_up()
        return self.machine.either(is_new if node.is_once else TRUE, partial(self._include, path), lambda: TRUE)

    def _only(self, found: Sequence[tree.Node]) -> list[tree.Node]:
        """Of several with one name, those whose file has been loaded."""
        return [each for each in found if len(found) == 1 or (each.lines and each.lines.file in self._loaded)]

    def _function(self, name: str) -> tree.Function | None:
        found = self._only([each for each in self._functions.get(name, ()) if not each.owner])
        return found[0] if len(found) == 1 and isinstance(found[0], tree.Function) else None

    def _lineage(self, name: str) -> Iterator[tree.Class | None]:
        """The class, its traits and its parents. None stands for one that is not the side's own."""
        names = [name]
        for each in names:
            found = self._only(self._classes.get(each, ()))
            class_ = found[0] if len(found) == 1 and isinstance(found[0], tree.Class) else None
            names += (
                [base for base in map(tree.last_name, reversed(class_.bases)) if base not in names] if class_ else []
            )
            yield class_

    def _members(self, class_name: str) -> Iterator[tree.Node]:
        return (member for class_ in self._lineage(class_name) if class_ for member in class_.body.parts)

    def _method(self, class_name: str, name: str) -> tree.Function | None:
        return next((e for e in self._members(class_name) if isinstance(e, tree.Function) and e.name == name), None)

    def _class_named(self, node: tree.Node) -> str | None:
        """Nothing for a class that is not known, and None for what is no class's name."""
        if not isinstance(node, tree.Name) or node.name.startswith("$"):
            return None
        own = self.frame.function.owner
        if node.name == "parent":
            return next(
                (tree.last_name(each.bases[0]) for each in [next(self._lineage(own))] if each and each.bases), ""
            )
        has_heirs = node.name == "static" and any(
            own in map(tree.last_name, e.bases) for found in self._classes.values() for e in found
        )
        return "" if has_heirs else own if node.name in ("self", "static") else node.name

    def _in_class(self, class_name: str, value: tree.Node) -> Term:
        function = tree.Function("", [], tree.Return(value), class_name)
        return self.invoke(Closure(function, None, {}), [])

    def _static(self, class_name: str, name: str) -> Place:
        declared = (
            (class_.name, each.value)
            for class_ in filter(None, self._lineage(class_name))
            for each in class_.body.parts
            if isinstance(each, tree.Assign) and tree.last_name(each.targets[0]) == STATIC + name
        )
        if not (found := next(declared, None)):
            return unknown, self.heap.let_go
        machine, slot = self.machine, Held(self._globals, f"{found[0]}::{name}")
        machine.branch(self.heap.is_(machine.get(slot), ABSENT), lambda: machine.set(slot, self._in_class(*found)))
        return lambda: self.present(machine.get(slot)), partial(machine.set, slot)

    def _new(self, class_name: str, arguments: Sequence[tree.Node]) -> Term:
        members = [*self._members(class_name)]
        made = unknown()
        if all(self._lineage(class_name)) and not _HOOKS & {getattr(each, "name", "") for each in members}:
            assignments = (
                (tree.last_name(e.targets[0]), e.value) for e in reversed(members) if isinstance(e, tree.Assign)
            )
            fields = {name[1:]: self._in_class(class_name, value) for name, value in assignments if name[0] == "$"}
            made = self.heap.new("instance", record_of({**fields}), class_name)
        if constructor := self._method(class_name, "__construct") or self._method(class_name, class_name):
            self._invoke(constructor, made, arguments)
        elif made.op == "unknown":
            self.unfollowed(*map(self.evaluate, arguments))
        return made

    def place(self, node: tree.Node) -> Place:
        match node:
            case tree.Name(name=name):
                return self._variable(name)
            case tree.Item(
                owner=tree.Name(name="$_SERVER"), key=tree.Constant(value=Term(detail="REQUEST_METHOD"))
            ) if self.given.binding.method:
                return lambda: const(self.given.binding.method), lambda value: self.machine.lose()
            case tree.Item():
                (read, write), key = self.place(node.owner), self.evaluate(node.key) if node.key else None
                return lambda: self.or_null(
                    self.heap.cases(self.lookup, read(), key or unknown())
                ), lambda value: write(self.with_item(read(), key, value))
            case tree.Field(name=name):
                if (class_name := self._class_named(node.owner)) is not None:
                    return self._static(class_name, name)
                owner = self.evaluate(node.owner)
                return partial(self.heap.cases, partial(self._field, name), owner), lambda value: self.heap.cases(
                    partial(self._store_field, name, value), owner
                )
            case tree.Container(kind="tuple" | "bag"):
                return self.give_up, partial(self._unpack, node)
        value = self.evaluate(node)
        return lambda: value, self.heap.let_go

    def _variable(self, name: str) -> Place:
        function = self.frame.function
        is_global = self.frame is self._globals or name in function.shared or name in SUPERGLOBALS or name[0] != "$"
        if name in function.unfollowed or (is_global and name in self._unfollowed):
            return unknown, self.heap.let_go
        slot = Held(self._globals if is_global else self.frame, name)
        if name[0] == "$":
            return partial(self.machine.get, slot), partial(self.machine.set, slot)

        def constant() -> Term:
            if name in ("exit", "die"):
                return self._exit(ZERO)
            return self.heap.mapped(
                lambda part: (thing(name) if name == "stdin" else unknown()) if part is ABSENT else part,
                self.machine.get(slot),
            )

        return constant, lambda value: self.machine.set(
            slot, ite(self.heap.is_(self.machine.get(slot), ABSENT), value, self.present(self.machine.get(slot)))
        )

    def _field(self, name: str, owner: Term) -> Term:
        if not isinstance(owner.detail, Object):
            return NONE if is_scalar(owner) else unknown()
        return self.or_null(
            self.heap.cases(lambda content: self.heap.member(content, const(name)), self.heap.content(owner.detail))
        )

    def _store_field(self, name: str, value: Term, owner: Term) -> Term:
        def store(content: Term) -> Term:
            self.heap.let_go(value if content.op != "record" else NONE)
            return record_of(fields_of(content) | {name: value}) if content.op == "record" else content

        if isinstance(owner.detail, Object):
            self.heap.put(owner.detail, self.heap.cases(store, self.heap.content(owner.detail)))
        else:
            # Before PHP 8, this makes an object out of null.
            self.give_up() if is_scalar(owner) else self.heap.let_go(value)
        return NONE

    def _unpack(self, node: tree.Container, whole: Term) -> None:
        def item(position: int, array: Term) -> Term:
            return self.or_null(self.lookup(array, const(position))) if is_collection(array) else unknown()

        self.heap.let_go(whole if node.kind == "bag" else NONE)
        for position, target in [*enumerate(node.values)][:: -1 if self.version < (7, 0) else 1]:
            self.place(target)[1](
                self.heap.cases(partial(item, position), whole) if node.kind == "tuple" else unknown()
            )

    def define(self, node: tree.Function | tree.Class) -> Term:
        return unknown() if node.name or isinstance(node, tree.Class) else thing(self._closure(node))

    def _closure(self, function: tree.Function) -> Closure:
        evaluate = partial(self._in_class, function.owner) if function.name else self.evaluate
        return Closure(
            function, None, {each.name: evaluate(each.default) for each in function.parameters if each.default}
        )

    def container(self, node: tree.Container) -> Term:
        if not any(node.keys):
            return list_of([*map(self.evaluate, node.values)])
        whole = list_of([])
        for key, value in zip(node.keys, node.values, strict=True):
            self.machine.fuel -= len(whole.args) // 8
            whole = self.with_item(whole, self.evaluate(key) if key else None, self.evaluate(value))
        return whole

    def items(self, subject: Term) -> Items:
        self.heap.cases(lambda part: NONE if is_collection(part) else self.unfollowed(part), subject)
        return self.items_of(lambda: subject)

    def combine(self, sign: str, old: Term, value: Term) -> Term:
        return ite(self._is_set(old), old, value) if sign == "??" else self.apply(sign, old, value)

    def _is_set(self, value: Term) -> Term:
        return self.is_true(
            self.heap.mapped(
                lambda part: (
                    unknown("bool") if part.op == "unknown" and part.kind == "any" else const(part is not NONE)
                ),
                value,
            )
        )

    def operate(self, node: tree.Operation) -> Term:
        first, *others = node.operands or [tree.Constant(EMPTY)]
        match node.name:
            case "not" | "empty":
                return not_(self.test(first))
            case "(bool)":
                return self.test(first)
            case "isset":
                return and_(*[self._is_set(self.evaluate(each)) for each in node.operands])
            case "unset":
                return [*map(self._unset, node.operands)][-1]
            case "new":
                class_name = self._class_named(first)
                return self._new(class_name, others) if class_name else self.unfollowed(*map(self.evaluate, others))
        return self.apply(node.name, *map(self.evaluate, node.operands))

    def _unset(self, node: tree.Node) -> Term:
        if isinstance(node, tree.Item):
            read, write = self.place(node.owner)
            write(self.with_item(read(), self.evaluate(node.key), None))
        else:
            self.place(node)[1](NONE)
        return NONE

    def call(self, node: tree.Call) -> Term:
        callee = node.callee
        if isinstance(callee, tree.Field):
            if (class_name := self._class_named(callee.owner)) is not None:
                return self._call_method(node, callee.name, class_name, self._variable("$this")[0]())

            def on(owner: Term) -> Term:
                return self._call_method(node, callee.name, getattr(owner.detail, "class_", ""), owner)

            return self.heap.cases(on, self.evaluate(callee.owner))
        if not isinstance(callee, tree.Name) or callee.name.startswith("$"):
            closure = self.evaluate(callee).detail
            return (
                self._run(closure, NONE, node.arguments)
                if isinstance(closure, Closure) and not node.is_spread
                else self.give_up()
            )
        if any(not each.owner for each in self._functions.get(callee.name, ())):
            function = self._function(callee.name)
            return self._invoke(function, NONE, node.arguments) if function and not node.is_spread else self.give_up()
        return self._call_library(node, callee.name)

    def _call_method(self, node: tree.Call, name: str, class_name: str, this: Term) -> Term:
        if (method := self._method(class_name, name)) and not node.is_spread:
            return self._invoke(method, this, node.arguments)
        self.heap.let_go(this)
        for each in self._functions.get(name, [])[:4]:
            self.may_call(self._closure(each) if each.owner else None)
        return self.unfollowed(*self._passed(node, name))

    def _passed(self, node: tree.Call, name: str) -> list[Term]:
        """The arguments of a call that is not followed. Those that it may change are forgotten."""
        declared = [each.parameters for each in self._functions.get(name, ())]
        values = []
        for position, (read, write) in enumerate(map(self.place, node.arguments)):
            values.append(read())
            is_own = any(each.kind == "reference" for own in declared for each in own[position : position + 1])
            if is_own or changes_argument(name, position):
                write(unknown())
        return values

    def invoke(self, closure: Closure, arguments: Sequence[Term] | None, keywords: Mapping[str, Term] = {}) -> Term:
        frame = Frame(self.machine.tick(), closure.function, None)
        self.machine.set(Held(frame, "$this"), unknown())
        return self.run(closure, frame, arguments, keywords)

    def _invoke(self, function: tree.Function, this: Term, arguments: Sequence[tree.Node]) -> Term:
        return self._run(self._closure(function), this, arguments)

    def _run(self, closure: Closure, this: Term, arguments: Sequence[tree.Node]) -> Term:
        places, values = [], []
        for argument in arguments:
            places.append(self.place(argument))
            values.append(places[-1][0]())
        frame = Frame(self.machine.tick(), closure.function, None)
        self.machine.set(Held(frame, "$this"), this)
        result = self.run(closure, frame, values)
        for parameter, (_, write) in zip(closure.function.parameters, places, strict=False):
            if parameter.kind == "reference":
                is_followed = parameter.name not in closure.function.unfollowed
                write(self.machine.get(Held(frame, parameter.name)) if is_followed else unknown())
        return result

    def _call_library(self, node: tree.Call, name: str) -> Term:
        if changes_argument(name, 0) and node.arguments:
            (read, write), others = self.place(node.arguments[0]), [*map(self.evaluate, node.arguments[1:])]

            def change(whole: Term) -> Term:
                after, result = self.changed_array(name, whole, others) or (
                    unknown(),
                    self._with_callbacks(whole, *others),
                )
                write(after)
                return result

            return self.heap.whole(change, read())
        if _CHANGE_ANYTHING.fullmatch(name) or (name == "parse_str" and len(node.arguments) == 1):
            return self.give_up()
        arguments = self._passed(node, name)
        self._is_buffered |= name == "ob_start"
        if _HARMLESS.fullmatch(name) or name.startswith("get_magic_quotes"):
            return unknown("bool")
        if node.is_spread or re.search("call_user_func|callback|array_(map|filter|reduce)|_handler", name):
            return self._with_callbacks(*arguments)
        return self.heap.cases(
            lambda *parts: self._effect(node, name, parts) or self.function(name, *parts), *arguments
        )

    def _with_callbacks(self, *arguments: Term) -> Term:
        names = [
            part.detail.lower()
            for each in arguments
            for part in (each, *each.args[:2])
            if part.is_constant and part.kind == "text"
        ]
        for function in [each for name in names if name for each in self._functions.get(name, ())][:4]:
            self.may_call(self._closure(function))
        return self.unfollowed(*arguments)

    def _effect(self, node: tree.Call, name: str, arguments: Sequence[Term]) -> Term | None:
        match name, arguments:
            case "exit" | "die", [] | [_]:
                if arguments and arguments[0].kind == "text":
                    self.show(node, arguments[0])
                return self._exit(arguments[0] if arguments and arguments[0].kind != "text" else ZERO)
            case "define", [Term(op="const", kind="text", detail=constant), value, *_] if constant.isidentifier():
                self._variable(constant.lower())[1](value)
                return unknown("bool")
            case "printf", [_, *_]:
                self.show(node, self.function("sprintf", *arguments))
                return unknown("int")
            case "header", [text, *others]:
                self._header(self.text_of(text), others[1] if others[1:] else None)
                return NONE
            case "http_response_code", [code]:
                self.machine.set(_STATUS, code if code.kind == "int" else unknown("int"))
                return unknown()
            case "fgets", [Term(op="thing", detail="stdin")]:
                return ite(self._input.is_over(), FALSE, self._input.line(has_ending=True))
            case "fopen", [Term(detail="php://stdin"), _]:
                return thing("stdin")
        if thing("stdin") in arguments or const("php://stdin") in arguments or name == "readline":
            self._input.lose_place()
        return None

    def show(self, statement: tree.Node, text: Term) -> None:
        if not self._is_buffered:
            super().show(statement, text)

    def _exit(self, status: Term) -> Term:
        if self.given.binding.kind in ("call", "view"):
            return self.give_up()
        self.machine.set(
            EXIT, status if status.kind == "int" and status.low >= 0 and status.high < 255 else unknown("int")
        )
        self.machine.jump(END)
        return NONE

    def _header(self, text: Term, code: Term | None) -> None:
        first, *rest = texts.parts_of(text) or [EMPTY]
        start, status = first.detail if first.is_constant else "", self.machine.get(_STATUS)
        if found := re.match(r"(?:HTTP/\S+|Status:) +(\d{3})\b", start, re.IGNORECASE):
            status = const(int(found[1]))
        elif found := re.match(r"Location: *", start, re.IGNORECASE):
            target = ops.concat(const(start[found.end() :]), *rest)
            is_path = target.is_ascii and texts.lacks(target, ": \r\n")
            self.machine.set(_LOCATION, target if is_path else unknown("text"))
            status = ite(ops.equal(status, const(200)), const(302), unknown("int"))
        elif not re.match(r"(?!WWW-)[\w-]+:", start, re.IGNORECASE):
            status = unknown("int")
            self.machine.set(_LOCATION, unknown("text"))
        self.machine.set(_STATUS, status if not code else code if code.kind == "int" else unknown("int"))
