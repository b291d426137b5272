"""Follows inputs through code without running it, and notes on their shapes how each is used.

Every branch is taken, once. A call of the side's own code is followed, and library.py knows the other calls.
"""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from modernize.languages.interfaces.definitions import Defined, Definitions, FunctionNode, dotted, last_name
from modernize.languages.interfaces.library import LibraryCall, call_library, element_of, joined, operate, subscript
from modernize.languages.interfaces.shapes import CHECKED, MAY_BE_NULL, Shape
from modernize.languages.interfaces.surroundings import Surroundings

_MOST_STEPS = 60_000
"""A call is followed anew each time, so the work can grow exponentially. Uses past this many go unseen."""
_DEEPEST_CALL = 10
"""An input is seldom handed down further, and each level takes several of the interpreter's own frames."""
_CONVERSIONS, _THEIR_ERRORS = {"int", "long", "float", "Decimal"}, {"ValueError", "InvalidOperation"}
_NO_ARGUMENTS = ast.arguments([], [], None, [], [], None, [])


@dataclass
class _Activation:
    """One call in progress, or a file's own statements."""

    file: str
    variables: dict[str, Shape] = field(default_factory=dict)
    owner: str = ""
    returned: list[Shape] = field(default_factory=list)


class Usage:
    """One walk through the code, from a function or from the top of a file."""

    def __init__(self, code: Definitions, free_variables: Shape | None = None) -> None:
        """A variable that is read and never set becomes a field of `free_variables`, as in a template."""
        self.code = code
        self.surroundings = Surroundings()
        self.reached: set[str] = set()
        self.included: set[str] = set()
        self._free = free_variables
        self._globals: dict[str, Shape] = {}
        self._callables: dict[Shape, tuple[ast.Lambda | Defined[FunctionNode], _Activation]] = {}
        self._active: list[ast.AST] = []
        self._steps = 0
        self._expects_bad_numbers = False
        self._frame = _Activation("")

    def run_file(self, file: str) -> None:
        self._frame = _Activation(file, self._globals)
        self.included.add(file)
        self._block(self.code.modules[file].body)

    def run_function(
        self, function: Defined[FunctionNode], arguments: Sequence[Shape], named: Mapping[str, Shape] | None = None
    ) -> Shape:
        self.reached.add(self.code.reference(function))
        return self._enter(function.node, _Activation(function.file, {}, function.owner), arguments, named or {})

    def _enter(
        self,
        node: FunctionNode | ast.Lambda,
        frame: _Activation,
        arguments: Sequence[Shape],
        named: Mapping[str, Shape],
    ) -> Shape:
        if node in self._active or len(self._active) > _DEEPEST_CALL:
            return Shape()
        names = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        frame.variables |= {name: Shape() for name in names} | dict(zip(names, arguments, strict=False)) | dict(named)
        outer, self._frame = self._frame, frame
        self._active.append(node)
        if isinstance(node, ast.Lambda):
            frame.returned.append(self.value(node.body))
        else:
            self._block(node.body)
        self._active.pop()
        self._frame = outer
        return _one_of(frame.returned)

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                shape = self.value(value)
                for target in targets:
                    self._assign(target, shape)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self.value(value))
            case ast.AugAssign(target=target, op=sign, value=value):
                operate(sign, self.value(target), self.value(value))
            case ast.For(target=target, iter=source) | ast.AsyncFor(target=target, iter=source):
                self._assign(target, self._element(whole := self.value(source)))
                self.surroundings.count = _turns_over(whole)
                self._loop([*node.body, *node.orelse])
                self.surroundings.count = None
            case ast.While(test=test, body=body):
                self._loop([ast.If(test, body, [])])
            case ast.If(test=test, body=body, orelse=otherwise):
                self._test(test)
                self._block([*body, *otherwise])
            case ast.Try(body=body, handlers=handlers, orelse=otherwise, finalbody=last):
                caught = {last_name(part) for each in handlers if each.type for part in ast.walk(each.type)}
                outer = self._expects_bad_numbers
                self._expects_bad_numbers = outer or bool(caught & _THEIR_ERRORS)
                self._block(body)
                self._expects_bad_numbers = outer
                self._block([*(statement for each in handlers for statement in each.body), *otherwise, *last])
            case ast.Return(value=ast.expr() as value):
                self._frame.returned.append(self.value(value))
            case ast.withitem(context_expr=value, optional_vars=ast.expr() as target):
                self._assign(target, self.value(value))
            case ast.FunctionDef(name=name) if self._active:
                self._frame.variables[name] = self._callable(Defined(self._frame.file, name, node))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                pass
            case ast.expr():
                self.value(node)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._statement(child)

    def _loop(self, body: Sequence[ast.stmt]) -> None:
        self.surroundings.loops += 1
        self._block(body)
        self.surroundings.loops -= 1

    def _element(self, source: Shape) -> Shape:
        return self.surroundings.line_of(source) or element_of(source)

    def _test(self, node: ast.expr) -> Shape:
        return self.value(node).used_as("truth")

    def _assign(self, target: ast.expr, shape: Shape) -> None:
        match target:
            case ast.Name(id=name):
                variables = self._frame.variables
                if shape.is_input and shape.name in ("", "line"):
                    shape.name = name.lstrip("$")
                # A default that replaces an input on one path must not hide the input on the others.
                if shape.is_constant and name in variables and variables[name].is_input:
                    variables[name].peers.append(shape)
                else:
                    variables[name] = shape
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                shape = self.surroundings.lines_of(shape, len(parts)) or shape
                spread = shape if shape.is_input else shape.items
                if spread and spread.is_input and not any(isinstance(part, ast.Starred) for part in parts):
                    spread.unpacked_as = [last_name(part).lstrip("$") for part in parts]
                for index, part in enumerate(parts):
                    self._assign(part, shape.position(index))
            case ast.Subscript(value=owner, slice=key):
                self._store(self._container(owner), self.value(key), shape)
            case ast.Attribute(value=owner, attr=name):
                self._store(self._container(owner), Shape.of(name), shape)

    def _container(self, node: ast.expr) -> Shape:
        makes_arrays = self.code.makes_arrays_on_storing and self._free is None
        if makes_arrays and isinstance(node, ast.Name) and node.id[1:2] != "_":
            return self._frame.variables.setdefault(node.id, Shape())
        return self.value(node)

    @staticmethod
    def _store(owner: Shape, key: Shape, shape: Shape) -> None:
        if not isinstance(key.constant, str):
            owner.items = owner.items or (None if owner.is_input else shape)
        elif not owner.is_input:
            owner.fields[key.constant] = _one_of([shape, *filter(None, [owner.fields.get(key.constant)])])
        elif key.constant not in owner.fields:
            owner.stored[key.constant] = shape

    def _callable(self, what: ast.Lambda | Defined[FunctionNode]) -> Shape:
        self._callables[shape := Shape()] = what, self._frame
        return shape

    def _apply(self, callee: Shape, arguments: Sequence[Shape]) -> Shape:
        if self.code.calls_texts and isinstance(callee.constant, str):
            return self._call_by_name(LibraryCall(callee.constant, list(arguments), {}, self._apply))
        if callee not in self._callables:
            return call_library(LibraryCall(callee.class_name, list(arguments), {}, self._apply))
        what, frame = self._callables[callee]
        node = what if isinstance(what, ast.Lambda) else what.node
        if isinstance(what, Defined) and what in self.code.functions:
            return self.run_function(what, arguments)
        return self._enter(node, _Activation(frame.file, dict(frame.variables), frame.owner), arguments, {})

    def _name(self, name: str) -> Shape:
        file = self._frame.file
        if shape := self._frame.variables.get(name) or self.surroundings.named(name) or self._globals.get(name):
            return shape
        if self._free is not None and name.startswith("$") and not self._active:
            return self._free.field(name[1:])
        if (defined := self.code.value(name, file)) and defined.node not in self._active:
            self._globals[name] = self._enter(
                ast.Lambda(_NO_ARGUMENTS, defined.node), _Activation(defined.file), [], {}
            )
            return self._globals[name]
        function = self.code.function(name, file)
        return self._callable(function) if function else Shape(class_name=name)

    def value(self, node: ast.expr) -> Shape:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return Shape()
        match node:
            case ast.Constant(value=value):
                return Shape.of(value)
            case ast.Name(id=name):
                return self._name(name)
            case ast.Attribute(value=owner, attr=name):
                return self.surroundings.named(dotted(node)) or self._attribute(owner, name)
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper)):
                bounds = [self.value(each).used_as("integer") for each in (lower, upper) if each]
                whole = self.value(owner)
                return self.surroundings.rest_of(whole, bounds) or whole.used_as("sized", "in part")
            case ast.Subscript(value=owner, slice=key):
                whole, index = self.value(owner), self.value(key)
                entry = self.surroundings.entry_of(whole, index) or subscript(whole, index)
                entry.is_indexed = True
                return entry
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left=left, op=sign, right=right):
                operands = [self.value(left), self.value(right)]
                return self.surroundings.union_of(operands) or operate(sign, *operands)
            case ast.Compare(left=left, ops=signs, comparators=others):
                operands = [self.value(each) for each in (left, *others)]
                for relation, first, second in zip(signs, operands, operands[1:], strict=False):
                    operate(relation, first, second)
                return Shape(declared="boolean")
            case ast.BoolOp(op=joiner, values=parts):
                shapes = [*map(self._test, parts[:-1]), self.value(parts[-1])]
                if isinstance(joiner, ast.Or) and shapes[-1].is_constant:
                    shapes[0].peers.append(shapes[-1])
                    if not isinstance(shapes[-1].constant, bool):
                        shapes[0].used_as(MAY_BE_NULL)
                return _one_of(shapes if isinstance(joiner, ast.Or) else shapes[-1:])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self._test(operand)
                return Shape(declared="boolean")
            case ast.UnaryOp(op=sign, operand=operand):
                shape = self.value(operand).used_as("number")
                return Shape.of(-shape.constant) if type(shape.constant) in (int, float) else shape
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                tested, arms = self._test(test), [self.value(body), self.value(otherwise)]
                if any(tested is each for each in (arms[0], *arms[0].embedded)):
                    tested.used_as(MAY_BE_NULL)
                return _one_of(arms)
            case ast.Dict(keys=keys, values=values):
                pairs = [(self.value(k), self.value(value)) for k, value in zip(keys, values, strict=True) if k]
                fields = {key.constant: value for key, value in pairs if isinstance(key.constant, str)}
                items = next((value for key, value in pairs if not isinstance(key.constant, str)), None)
                known = [key.constant for key, _ in pairs if key.is_constant]
                return Shape(declared="object", fields=fields, items=items, values=known)
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                shapes = [self.value(part) for part in parts]
                for shape, part in zip(shapes, parts, strict=True):
                    shape.name = shape.name or last_name(part).lstrip("$")
                known = [shape.constant for shape in shapes if shape.is_constant]
                return Shape(declared="array", positions=dict(enumerate(shapes)), values=known)
            case ast.ListComp(elt=item) | ast.GeneratorExp(elt=item) | ast.SetComp(elt=item) | ast.DictComp(value=item):
                return self._comprehension(node, item)
            case ast.NamedExpr(target=target, value=value):
                self._assign(target, shape := self.value(value))
                return shape
            case ast.Lambda():
                return self._callable(node)
            case ast.Await(value=value) | ast.FormattedValue(value=value):
                return self.value(value)
            case ast.Starred(value=value):
                return element_of(self.value(value))
            case ast.Yield(value=ast.expr() as value):
                self._frame.returned.append(Shape(declared="array", items=self.value(value)))
            case ast.JoinedStr(values=parts):
                return joined([self.value(part) for part in parts])
        return Shape()

    def _comprehension(
        self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp, item: ast.expr
    ) -> Shape:
        for loop in node.generators:
            self._assign(loop.target, self._element(whole := self.value(loop.iter)))
            self.surroundings.count = _turns_over(whole)
            for test in loop.ifs:
                self._test(test)
        if isinstance(node, ast.DictComp):
            self.value(node.key)
        self.surroundings.loops += 1
        made = Shape(declared="object" if isinstance(node, ast.DictComp) else "array", items=self.value(item))
        self.surroundings.loops -= 1
        return made

    def _attribute(self, owner: ast.expr, name: str) -> Shape:
        whole = self.value(owner)
        if whole.is_input:
            return whole.used_as("instance").field(name)
        if name in whole.fields:
            return whole.fields[name]
        if self.code.value(f"{whole.class_name}.{name}", self._frame.file):
            return self._name(f"{whole.class_name}.{name}")
        return self._name(name) if whole.class_name in self.code.module_names else Shape(class_name=name)

    def _call(self, node: ast.Call) -> Shape:
        callee, name = node.func, last_name(node.func)
        receiver = self.value(callee.value) if isinstance(callee, ast.Attribute) else None
        named = {keyword.arg: self.value(keyword.value) for keyword in node.keywords if keyword.arg}
        if dotted(callee).endswith("path.join"):
            name, receiver = "path.join", None
        call = LibraryCall(name, [self.value(each) for each in node.args], named, self._apply)
        self.surroundings.note_sql(call)
        is_own = receiver is None and self.code.function(name, self._frame.file)
        if not is_own and (reply := self.surroundings.outside.call(dotted(callee), receiver, call)):
            return reply
        if receiver is None:
            if not name or name in self._frame.variables:
                return self._apply(self.value(callee).used_as("opaque"), call.arguments)
            return self._call_by_name(call)
        owner = self._frame.owner if receiver.class_name in ("self", "static", "$this") else receiver.class_name
        if method := self.code.method(owner, name, self._frame.file):
            is_bound = self.code.passes_self and "staticmethod" not in map(last_name, method.node.decorator_list)
            return self.run_function(method, [receiver] * is_bound + call.arguments, named)
        if receiver.class_name and not receiver.is_input and not receiver.declared:
            is_own_module = receiver.class_name in self.code.module_names
            return self._call_by_name(call) if is_own_module else self._call_outside(call)
        return self._call_outside(LibraryCall(f".{name}", [receiver, *call.arguments], named, self._apply))

    def _call_by_name(self, call: LibraryCall) -> Shape:
        file = self._frame.file
        if function := self.code.function(call.name, file):
            return self.run_function(function, call.arguments, call.named)
        if call.name == "include":
            return self._include(str(call.argument(0).constant))
        if not (ancestry := self.code.ancestry(call.name, file)):
            return self._call_outside(call)
        made = Shape(declared="object", class_name=ancestry[0].name)
        if start := self.code.method(call.name, self.code.constructor, file):
            self.run_function(start, [made] * self.code.passes_self + call.arguments, call.named)
        else:
            names = [dotted(each.target) for each in ancestry[0].node.body if isinstance(each, ast.AnnAssign)]
            made.fields = dict(zip(names, call.arguments, strict=False)) | call.named
        return made

    def _call_outside(self, call: LibraryCall) -> Shape:
        if self._expects_bad_numbers and call.name in _CONVERSIONS:
            call.argument(0).used_as(CHECKED)
        return self.surroundings.call(call) or call_library(call)

    def _include(self, ending: str) -> Shape:
        ending = "/" + ending.lstrip("./")
        file = next((each for each in self.code.modules if f"/{each}".endswith(ending)), None)
        if file and file not in self.included:
            self.included.add(file)
            self._block(self.code.modules[file].body)
        return Shape()


def _turns_over(whole: Shape) -> Shape | None:
    """What says how often a loop over it turns."""
    if isinstance(whole.constant, str):
        return Shape.of(len(whole.constant))
    if whole.positions and not whole.is_input:
        return Shape.of(len(whole.positions))
    return whole.counter


def _one_of(shapes: Sequence[Shape]) -> Shape:
    """The one that says most. Objects that the code makes are joined, since each `return` may give some fields."""
    made = [shape for shape in shapes if shape.fields and not shape.is_input]
    if len(made) > 1:
        joined = Shape(declared="object", class_name=made[0].class_name)
        for key in dict.fromkeys(key for shape in made for key in shape.fields):
            joined.fields[key] = _best([shape.fields[key] for shape in made if key in shape.fields])
        return joined
    return _best(shapes)


def _best(shapes: Sequence[Shape]) -> Shape:
    def worth(shape: Shape) -> tuple[bool, ...]:
        return shape.is_input, bool(shape.parts()), not shape.is_constant, shape.constant is not None

    return max(shapes, key=worth, default=None) or Shape()
