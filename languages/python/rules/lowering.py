"""Lowers Python's syntax tree to the one that the scripting languages share."""

import ast
import re
from collections.abc import Sequence
from itertools import count
from typing import TypeVar

from modernize.formats.expression_functions import SIGNS
from modernize.languages.interfaces.definitions import last_name
from modernize.languages.python.rules.iterators import kept_iterators, short_circuit
from modernize.languages.python.syntax import is_main_test
from modernize.languages.symbolic.analysis import Lines, excerpt
from modernize.languages.symbolic.scripts import floats, tree
from modernize.languages.symbolic.scripts.tree import ScriptNode
from modernize.languages.symbolic.terms import NONE, TRUE, const, unknown

_SIGNS = {operator: sign for operator, sign in SIGNS.items() if operator is not ast.UAdd}
_COLLECTIONS: dict[type, tree.Collection] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "bag"}
_CATCH_ALL = {"BaseException"}

_Comprehension = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
Lowered = TypeVar("Lowered", bound=ScriptNode)


def _text(value: str) -> tree.FixedValue:
    return tree.FixedValue(const(value))


class PythonLowering:
    """Lowers one file. `strings` is the type in which Python 2 gets its inputs, and None for Python 3."""

    def __init__(self, path: str, module: ast.Module, strings: str | None) -> None:
        self._path = path
        self._strings = strings
        futures = (each for each in module.body if isinstance(each, ast.ImportFrom) and each.module == "__future__")
        self._is_classic = bool(strings) and not any(name.name == "division" for each in futures for name in each.names)
        self._kept_iterators = kept_iterators(module, is_python_2=bool(strings))
        self._temporaries = (f"<{number}>" for number in count())
        self._renamed: dict[str, str] = {}
        self._owner = ""
        last = max((each.end_lineno or 1 for each in module.body), default=1)
        self._function = self.file = tree.ScriptFunction("", [], tree.Block([]), lines=Lines(path, 1, last))
        self.file.body = self._block(module.body)

    def _lines(self, first: ast.AST, last: ast.AST | None = None) -> Lines:
        start = getattr(first, "lineno", 1)
        return Lines(self._path, start, getattr(last or first, "end_lineno", None) or start)

    def _worded(self, node: Lowered, source: ast.AST) -> Lowered:
        node.text = excerpt(ast.unparse(source))
        return node

    def _said(self, source: ast.expr) -> ScriptNode:
        return self._worded(self._expression(source), source)

    def _block(self, statements: Sequence[ast.stmt]) -> tree.Block:
        return tree.Block([each for statement in statements if (each := self._statement(statement))])

    def _statement(self, source: ast.stmt) -> ScriptNode | None:
        match source:
            case ast.If():
                return self._if(source)
            case ast.For(target=target, iter=subject) | ast.AsyncFor(target=target, iter=subject):
                parts = self._expression(subject), self._expression(target), self._block(source.body)
                words = f"go through {excerpt(ast.unparse(subject))}"
                return tree.EachLoop(*parts, otherwise=self._block(source.orelse), text=words)
            case ast.While(test=test, body=body, orelse=orelse):
                loop = tree.Loop(
                    self._said(test), self._block(body), None, self._block(orelse), lines=self._lines(source)
                )
                loop.text = f"repeat while {loop.test.text}"
                return loop
            case ast.Try() | ast.TryStar():
                caught = [*map(self._handler, source.handlers)]
                final = self._block(source.finalbody) if source.finalbody else None
                return tree.Try(self._block(source.body), caught, self._block(source.orelse), final)
            case ast.With(items=items, body=body) | ast.AsyncWith(items=items, body=body):
                return tree.Block([*map(self._entered, items), self._block(body)])
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return self._definition(source)
            case ast.Match():
                return self._match(source)
            case ast.Import() | ast.ImportFrom():
                return tree.Block([self._import(source, alias) for alias in source.names])
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                self._function.shared.update(names)
                return None
            case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                return None
        node = self._simple(source)
        node.lines = node.lines or self._lines(source)
        return self._worded(node, source)

    def _simple(self, source: ast.stmt) -> ScriptNode:
        match source:
            case ast.Expr(value=value):
                return self._expression(value)
            case ast.Assign(targets=targets, value=value):
                return tree.Assign([*map(self._said, targets)], self._said(value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return tree.Assign([self._said(target)], self._said(value))
            case ast.AugAssign(target=target, op=sign, value=value):
                return tree.Assign([self._said(target)], self._said(value), self._sign(sign))
            case ast.Return(value=value):
                return tree.Return(self._expression(value) if value else tree.FixedValue(NONE))
            case ast.Break() | ast.Continue():
                return tree.Jump("break" if isinstance(source, ast.Break) else "continue")
            case ast.Raise(exc=raised):
                name = _class_name(raised.func if isinstance(raised, ast.Call) else raised)
                parts = (
                    raised.args if isinstance(raised, ast.Call) and name else [raised] if raised and not name else []
                )
                return tree.Raise(name or None, [*map(self._expression, parts)])
            case ast.Assert(test=test):
                fails = self._worded(tree.ScriptOperation("not", [self._said(test)]), ast.UnaryOp(ast.Not(), test))
                raises = tree.Block([tree.Raise("AssertionError", [], text="raise AssertionError")])
                return tree.If([tree.ChoiceArm(fails, raises, lines=self._lines(source))])
            case ast.Delete(targets=targets):
                owners = [getattr(each, "value", each) for each in targets]
                return tree.Unfollowed([*map(self._expression, owners)])
        return tree.Unfollowed([], changes_anything=True)

    def _if(self, source: ast.If) -> tree.If:
        arms = []
        while True:
            lines = None if is_main_test(source.test) else self._lines(source, source.body[-1])
            arms.append(tree.ChoiceArm(self._said(source.test), self._block(source.body), lines=lines))
            if len(rest := source.orelse) != 1 or not isinstance(rest[0], ast.If):
                break
            source = rest[0]
        if rest:
            # The tree has no line for `else`. The one before its first statement is that line, or a comment under it.
            first = min(rest[0].lineno, max(rest[0].lineno - 1, (source.body[-1].end_lineno or 0) + 1))
            arms.append(
                tree.ChoiceArm(
                    None, self._block(rest), lines=lines and Lines(self._path, first, rest[-1].end_lineno or first)
                )
            )
        return tree.If(arms)

    def _match(self, source: ast.Match) -> ScriptNode:
        subject, arms = tree.Name(next(self._temporaries)), []
        for case in source.cases:
            test = self._matches(subject, case.pattern)
            test = tree.Logic(True, test, self._expression(case.guard)) if case.guard else test
            test.text = excerpt(f"{ast.unparse(source.subject)} matches {ast.unparse(case.pattern)}")
            test.text += f" if {excerpt(ast.unparse(case.guard))}" if case.guard else ""
            start = self._lines(case.guard or case.body[0], case.body[-1])
            first = min(getattr(part, "lineno", start.first) for part in ast.walk(case.pattern))
            arms.append(
                tree.ChoiceArm(
                    test, self._block(case.body), lines=Lines(self._path, min(first, start.first), start.last)
                )
            )
        return tree.Block([tree.Assign([subject], self._expression(source.subject)), tree.If(arms)])

    def _matches(self, subject: tree.Name, pattern: ast.pattern) -> ScriptNode:
        match pattern:
            case ast.MatchValue(value=value):
                return tree.ScriptOperation("==", [subject, self._expression(value)])
            case ast.MatchOr(patterns=[first, *others]):
                rest = ast.MatchOr(others) if others[1:] else others[0]
                return tree.Logic(False, self._matches(subject, first), self._matches(subject, rest))
            case ast.MatchAs(pattern=None, name=name):
                return tree.Block([tree.Assign([tree.Name(name or "_")], subject), tree.FixedValue(TRUE)])
        return tree.Unfollowed([], changes_anything=True)

    def _handler(self, source: ast.ExceptHandler) -> tree.Handler:
        names = (
            [_class_name(each) or "?" for each in getattr(source.type, "elts", [source.type])] if source.type else []
        )
        body = self._block(source.body)
        body.parts[:0] = [tree.Assign([tree.Name(source.name)], tree.FixedValue(unknown()))] if source.name else []
        words = excerpt(" or ".join(names)) or "any error"
        return tree.Handler(
            None if {*names} & _CATCH_ALL or not names else names, body, text=words, lines=self._lines(source)
        )

    def _entered(self, item: ast.withitem) -> ScriptNode:
        entered = tree.Unfollowed([self._expression(item.context_expr)])
        return tree.Assign([self._expression(item.optional_vars)], entered) if item.optional_vars else entered

    def _import(self, source: ast.Import | ast.ImportFrom, alias: ast.alias) -> ScriptNode:
        if isinstance(source, ast.Import):
            bound = alias.name if alias.asname else alias.name.partition(".")[0]
            loads = tree.Block([tree.Load(_text(alias.name)), tree.Load(_text(bound))])
            return tree.Assign([tree.Name(alias.asname or bound)], loads)
        module = "." * (source.level or 0) + (source.module or "")
        if alias.name == "*":
            return tree.ScriptOperation("import all", [tree.Load(_text(module))])
        inner = tree.Load(_text(f"{module}{'.' * bool(source.module)}{alias.name}"))
        member = tree.ScriptOperation("import", [tree.Load(_text(module)), _text(alias.name), inner])
        return tree.Assign([tree.Name(alias.asname or alias.name)], member)

    def _definition(self, source: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> ScriptNode:
        made: ScriptNode
        if isinstance(source, ast.ClassDef):
            owner, self._owner = self._owner, source.name
            bases = [*map(self._expression, [*source.bases, *(each.value for each in source.keywords)])]
            made = tree.Class(source.name, bases, self._block(source.body), lines=self._lines(source))
            self._owner = owner
        else:
            made = self._function_of(source.name, source)
        for decorator in reversed(source.decorator_list):
            made = tree.ScriptOperation("decorate", [self._expression(decorator), made])
        return tree.Assign([tree.Name(source.name)], made)

    def _function_of(
        self, name: str, source: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    ) -> tree.ScriptFunction:
        declared = source.args
        plain = [*declared.posonlyargs, *declared.args]
        defaults = [*[None] * (len(plain) - len(declared.defaults)), *declared.defaults, *declared.kw_defaults]
        parameters = [
            tree.ScriptParameter(each.arg, self._expression(default) if default else None)
            for each, default in zip([*plain, *declared.kwonlyargs], defaults, strict=True)
        ]
        parameters[len(plain) : len(plain)] = (
            [tree.ScriptParameter(declared.vararg.arg, kind="rest")] if declared.vararg else []
        )
        parameters += [tree.ScriptParameter(declared.kwarg.arg, kind="keywords")] if declared.kwarg else []
        made = tree.ScriptFunction(
            name, parameters, tree.Block([]), self._owner * bool(name), lines=self._lines(source)
        )
        made.is_generator = isinstance(source, ast.AsyncFunctionDef)
        outer = self._function, self._owner, self._renamed
        self._function, self._owner = made, ""
        self._renamed = {old: new for old, new in self._renamed.items() if old not in (p.name for p in parameters)}
        made.body = (
            self._block(source.body) if isinstance(source.body, list) else tree.Return(self._expression(source.body))
        )
        self._function, self._owner, self._renamed = outer
        return made

    def _sign(self, operator: ast.AST) -> str:
        return "classic /" if self._is_classic and isinstance(operator, ast.Div) else _SIGNS.get(type(operator), "?")

    def _expression(self, source: ast.expr) -> ScriptNode:
        lower = self._expression
        match source:
            case ast.Constant():
                return self._constant(source)
            case ast.Name(id=name):
                return tree.Name(self._renamed.get(name, name), text=name)
            case ast.Attribute(value=owner, attr=name):
                inner = lower(owner)
                return tree.FieldAccess(inner, name, text=inner.text and f"{inner.text}.{name}")
            case ast.Subscript(value=owner, slice=ast.Slice(lower=start, upper=stop, step=step)):
                bounds = [lower(each) if each else tree.FixedValue(NONE) for each in (start, stop, step)]
                return tree.ScriptOperation("slice", [lower(owner), *bounds])
            case ast.Subscript(value=owner, slice=key):
                return self._worded(tree.ItemAccess(lower(owner), lower(key)), source)
            case ast.BinOp(left=left, op=sign, right=right):
                return tree.ScriptOperation(self._sign(sign), [lower(left), lower(right)])
            case ast.UnaryOp(op=unary, operand=operand):
                return tree.ScriptOperation(self._sign(unary), [lower(operand)])
            case ast.BoolOp():
                return self._logic(source)
            case ast.Compare(left=left, ops=signs, comparators=others):
                return self._comparison(lower(left), signs, others)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                lines = self._lines(source)
                arms = [
                    tree.ChoiceArm(self._said(test), self._said(body), lines=lines),
                    tree.ChoiceArm(None, self._said(orelse), lines=lines),
                ]
                return tree.If(arms, is_expression=True)
            case ast.Call():
                return self._call(source)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                if not any(isinstance(item, ast.Starred) for item in items):
                    return tree.Container(_COLLECTIONS[type(source)], [None] * len(items), [*map(lower, items)])
            case ast.Dict(keys=keys, values=values) if all(keys):
                return tree.Container("dict", [lower(key) if key else None for key in keys], [*map(lower, values)])
            case ast.GeneratorExp() if source in self._kept_iterators:
                later = tree.Return(self._comprehension(source))
                return tree.ScriptCall(
                    tree.ScriptFunction("", [], later, is_generator=True, lines=self._lines(source)), []
                )
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(source)
            case ast.Lambda():
                return self._function_of("", source)
            case ast.NamedExpr(target=target, value=value):
                return tree.Assign([lower(target)], lower(value))
            case ast.JoinedStr(values=parts):
                return tree.ScriptOperation("concat", [*map(lower, parts)])
            case ast.FormattedValue(value=value, conversion=-1 | 115, format_spec=spec):
                return tree.ScriptOperation("format", [lower(value), lower(spec) if spec else _text("")])
            case ast.Yield() | ast.YieldFrom():
                self._function.is_generator = True
        return tree.Unfollowed([lower(each) for each in ast.iter_child_nodes(source) if isinstance(each, ast.expr)])

    def _constant(self, source: ast.Constant) -> ScriptNode:
        value = source.value
        if isinstance(value, str):
            # Beyond ASCII, Python 2's two kinds of text do not compare as equal.
            is_foreign = self._strings and not value.isascii() and (source.kind == "u") != (self._strings == "unicode")
            return tree.FixedValue(
                unknown("text") if is_foreign or re.search("[\ud800-\udfff]", value) else const(value)
            )
        if isinstance(value, float):
            return tree.FixedValue(floats.literal(value))
        return tree.FixedValue(const(value) if value is None or isinstance(value, int) else unknown())

    def _logic(self, source: ast.BoolOp) -> ScriptNode:
        *others, last = source.values
        node, is_and = self._said(last), isinstance(source.op, ast.And)
        is_default = (
            not is_and
            and not isinstance(others[-1], ast.BoolOp)
            and isinstance(last, ast.Constant | ast.List | ast.Dict | ast.Tuple)
        )
        for position, other in enumerate(reversed(others)):
            node = tree.Logic(
                is_and, self._said(other), node, lines=self._lines(source) if is_default and not position else None
            )
        return node

    def _comparison(self, left: ScriptNode, signs: Sequence[ast.cmpop], others: Sequence[ast.expr]) -> ScriptNode:
        if len(signs) == 1:
            return tree.ScriptOperation(self._sign(signs[0]), [left, self._expression(others[0])])
        middle = tree.Name(next(self._temporaries))
        first = tree.ScriptOperation(self._sign(signs[0]), [left, tree.Assign([middle], self._expression(others[0]))])
        return tree.Logic(True, first, self._comparison(middle, signs[1:], others[1:]))

    def _call(self, source: ast.Call) -> ScriptNode:
        if generator := short_circuit(source):
            return self._comprehension(generator, until=last_name(source.func) == "any")
        is_spread = any(isinstance(each, ast.Starred) for each in source.args)
        is_spread |= any(each.arg is None for each in source.keywords)
        arguments = [self._expression(each.value if isinstance(each, ast.Starred) else each) for each in source.args]
        if arguments and not arguments[0].text and getattr(source.func, "id", "") in ("open", "file"):
            self._worded(arguments[0], source.args[0])
        keywords = {each.arg or "**": self._expression(each.value) for each in source.keywords}
        return tree.ScriptCall(
            self._expression(source.func), arguments, keywords, is_spread or source in self._kept_iterators
        )

    def _comprehension(self, source: _Comprehension, *, until: bool | None = None) -> ScriptNode:
        """With `until`, it gives that truth at the first item that has it, and the other one if none does."""
        made, outer = tree.Name(next(self._temporaries)), self._renamed
        subjects = [self._expression(source.generators[0].iter)]
        if not (self._strings and isinstance(source, ast.ListComp)):
            names = (each for loop in source.generators for each in ast.walk(loop.target) if isinstance(each, ast.Name))
            self._renamed = outer | {each.id: next(self._temporaries) for each in names}
        subjects += [self._expression(loop.iter) for loop in source.generators[1:]]
        body: ScriptNode
        if isinstance(source, ast.DictComp):
            kept = self._said(source.key)
            body = tree.Assign([tree.ItemAccess(made, kept)], self._expression(source.value))
        elif until is None:
            kept = self._said(source.elt)
            body = tree.ScriptCall(tree.FieldAccess(made, "append"), [kept])
        else:
            kept = self._said(source.elt)
            stop = [tree.Assign([made], tree.FixedValue(const(until))), tree.Jump("break", len(subjects))]
            body = tree.If([tree.ChoiceArm(kept if until else tree.ScriptOperation("not", [kept]), tree.Block(stop))])
        for loop, subject in reversed([*zip(source.generators, subjects, strict=True)]):
            for test in reversed(loop.ifs):
                keeps = tree.Block([tree.Block([body], text=f"keep {kept.text}")])
                body = tree.If([tree.ChoiceArm(self._said(test), keeps, lines=self._lines(source))])
            body = tree.EachLoop(subject, self._expression(loop.target), body)
        self._renamed = outer
        start: ScriptNode = tree.Container("dict" if isinstance(source, ast.DictComp) else "list", [], [])
        if until is not None:
            start = tree.FixedValue(const(not until))
        result = tree.Unfollowed([made]) if isinstance(source, ast.SetComp) else made
        return tree.Block([tree.Assign([made], start), body, result])


def _class_name(source: ast.expr | None) -> str:
    """Nothing for what reads like a variable or a function."""
    name: str = getattr(source, "attr", None) or getattr(source, "id", "")
    return name if name.lstrip("_")[:1].isupper() else ""
