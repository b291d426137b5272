"""Expressions: Python syntax, interpreted with exact decimals. Nothing here is ever passed to `eval`."""

import ast
from collections.abc import Collection, Mapping
from decimal import localcontext

from modernize.formats.domains import exact_number
from modernize.formats.errors import Place, suggest
from modernize.formats.expression_functions import FUNCTIONS, MAX_BITS, MERGED, METHODS, SIGNS, exact
from modernize.formats.expression_semantics import MAX_STEPS, STEPS_LEFT, Code, ForClause, Scope, Semantics, paid_for
from modernize.formats.values import EXACT, Value

MAX_LENGTH = 100_000
"""Far more than people write, and quick to parse."""
MAX_NESTING = 100
"""Compiling and evaluating recurse, and must stay within Python's stack."""
MAX_LOOPS = 10
"""Evaluating recurses once for each."""
_NODES_IN_A_STEP = 4
"""Visiting so many nodes takes about as long as copying one item, which is a step."""

_OTHER_SPELLINGS = {"true": "True", "false": "False", "null": "None", "none": "None"}


class EvaluationError(Exception):
    """An expression or a template has no value for what it was given."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
        self.place = place
        self.problem = problem


class Expression:
    """An expression of a manifest or a graph, checked and compiled once.

    `names` are all that it may read. None is for a source that has been checked already.
    """

    def __init__(
        self, source: str, place: Place, names: Collection[str] | None, semantics: Semantics | None = None
    ) -> None:
        self.source = source
        self.place = place
        self.names_read: set[str] = set()
        self.literals: list[Value] = []
        self._semantics = semantics or Semantics()
        if len(source) > MAX_LENGTH:
            raise place.error(f"an expression has at most {MAX_LENGTH:,} characters. Shorten it.")
        if not source.strip():
            raise place.error("the expression is empty. Write one, or remove the key.")
        # The brackets let an expression run over several lines.
        text = f"({source}\n)"
        self._lines = text.encode().splitlines()
        try:
            self.tree = ast.parse(text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as problem:
            reason = problem.msg if isinstance(problem, SyntaxError) else "it is nested too deeply"
            raise place.error(f"`{source:.200}` is not an expression: {reason}. Use Python's syntax.") from None
        self._names = None if names is None else set(names)
        self._depth = 0
        # A comprehension can hold one value many times over, which costs nothing until somebody reads the result.
        has_loop = any(isinstance(node, ast.comprehension) for node in ast.walk(self.tree))
        self._code = (self._weighed if has_loop else self._compile)(self.tree, frozenset())

    def __call__(self, scope: Mapping[str, Value]) -> Value:
        try:
            with localcontext(EXACT):
                return self._code({**scope, STEPS_LEFT: [MAX_STEPS]})
        except (ZeroDivisionError, ArithmeticError) as problem:
            reason = "division by zero" if isinstance(problem, ZeroDivisionError) else "the arithmetic has no result"
        except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as problem:
            reason = str(problem.args[0]) if problem.args else type(problem).__name__
        raise EvaluationError(self.place, f"`{self.source.strip():.200}` cannot be evaluated: {reason:.300}")

    def _compile(self, node: ast.expr, local: frozenset[str]) -> Code:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.place.error(f"an expression nests at most {MAX_NESTING} deep. Split it, or use `sum([...])`.")
        try:
            return self._compile_node(node, local)
        finally:
            self._depth -= 1

    def _weighed(self, node: ast.expr, local: frozenset[str]) -> Code:
        """For a value that is about to be read through or copied."""
        code = self._compile(node, local)
        return lambda scope: paid_for(code(scope), scope)

    def _compile_node(self, node: ast.expr, local: frozenset[str]) -> Code:
        semantics = self._semantics

        def inner(child: ast.expr | None) -> Code:
            return self._fixed(None) if child is None else self._compile(child, local)

        match node:
            case ast.Constant(value=None | int() | float() | str()):
                return self._constant(node)
            case ast.Name(id=name):
                return self._name(name, local)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return self._applied("make list", *map(inner, items))
            case ast.Dict():
                return self._record(node, local)
            case ast.Attribute(value=owner, attr=name):
                return self._applied("member", inner(owner), self._fixed(name))
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper, step=step)):
                sliced = self._applied("slice", *map(inner, (owner, lower, upper, step)))
                return lambda scope: paid_for(sliced(scope), scope)
            case ast.Subscript(value=owner, slice=index):
                return self._applied("member", inner(owner), inner(index))
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in SIGNS:
                return self._applied(SIGNS[type(sign)], inner(operand))
            case ast.BinOp(left=first, op=symbol, right=second) if type(symbol) in SIGNS:
                apply, left, right = semantics.operation(SIGNS[type(symbol)]), inner(first), inner(second)
                return lambda scope: paid_for(apply(exact(left(scope)), exact(right(scope))), scope)
            case ast.BoolOp(op=joiner, values=operands):
                return semantics.junction(list(map(inner, operands)), is_or=isinstance(joiner, ast.Or))
            case ast.Compare(left=first, ops=symbols, comparators=others):
                left, pairs = inner(first), zip(symbols, others, strict=True)
                links = [(SIGNS[type(symbol)], self._weighed(other, local)) for symbol, other in pairs]
                return semantics.comparisons(left, links)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return semantics.conditional(inner(test), inner(body), inner(orelse))
            case ast.ListComp(elt=item, generators=loops) | ast.GeneratorExp(elt=item, generators=loops):
                return self._comprehension(item, loops, local)
            case ast.SetComp(elt=item, generators=loops):
                return self._applied("distinct", self._comprehension(item, loops, local))
            case ast.DictComp(key=key, value=item, generators=loops):
                return self._applied("from pairs", self._comprehension(ast.List([key, item], ast.Load()), loops, local))
            case ast.Call():
                return self._call(node, local)
        raise self.place.error(f"`{ast.unparse(node):.80}` is not allowed in an expression. See docs/manifest.md.")

    def _fixed(self, value: Value) -> Code:
        constant = self._semantics.constant(value)
        return lambda _: constant

    def _applied(self, name: str, *operands: Code) -> Code:
        apply = self._semantics.operation(name)
        if len(operands) == 2:  # Most are fields, which a graph reads hundreds of in each case.
            first, second = operands
            return lambda scope: apply(first(scope), second(scope))
        return lambda scope: apply(*[operand(scope) for operand in operands])

    def _record(self, node: ast.Dict, local: frozenset[str]) -> Code:
        entries: list[tuple[Code, Code]] = []
        for key, value in zip(node.keys, node.values, strict=True):
            if key:
                entries.append((self._compile(key, local), self._compile(value, local)))
            else:
                entries.append((lambda _: MERGED, self._weighed(value, local)))
        make = self._semantics.operation("make record")
        return lambda scope: make(*[(key(scope), value(scope)) for key, value in entries])

    def _constant(self, node: ast.Constant) -> Code:
        value: Value = node.value
        if isinstance(value, float):
            value = exact_number(self._lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode())
        if (value is None and node.value is not None) or (isinstance(value, int) and value >> MAX_BITS):
            raise self.place.error("a number in the expression has too many digits. Keep it under 1,000.")
        self.literals.append(value)
        return self._fixed(value)

    def _name(self, name: str, local: frozenset[str]) -> Code:
        if name not in local:
            if self._names is not None and name not in self._names:
                mend = f"Write `{_OTHER_SPELLINGS[name]}`." if name in _OTHER_SPELLINGS else None
                raise self.place.error(f"`{name}` is not known here. {mend or suggest(name, sorted(self._names))}")
            self.names_read.add(name)
        return lambda scope: scope[name]

    def _call(self, node: ast.Call, local: frozenset[str]) -> Code:
        operands = node.args
        if isinstance(node.func, ast.Attribute):
            name, known, operands = node.func.attr, [*METHODS], [node.func.value, *operands]
        else:
            name, known = ast.unparse(node.func), [*FUNCTIONS, *self._semantics.extra_functions]
        if self._names is not None and name not in known:
            raise self.place.error(f"`{name:.80}` cannot be called in an expression. {suggest(name, known)}")
        function = self._semantics.operation(name)
        arguments = [(self._compile if name == "len" else self._weighed)(operand, local) for operand in operands]
        options = [(keyword.arg, self._weighed(keyword.value, local)) for keyword in node.keywords]
        for key, _ in options if self._names is not None else ():
            if refusal := self._semantics.refusal_of_keyword(name, key):
                raise self.place.error(refusal)
        merge = self._semantics.keywords

        def call(scope: Scope) -> Value:
            named: dict[str, Value] = {}
            for key, option in options:
                named |= {key: option(scope)} if key else merge(option(scope))
            return paid_for(function(*(argument(scope) for argument in arguments), **named), scope)

        return call

    def _comprehension(self, item: ast.expr, loops: list[ast.comprehension], local: frozenset[str]) -> Code:
        if len(loops) > MAX_LOOPS:
            raise self.place.error(f"a comprehension has at most {MAX_LOOPS} `for` clauses. Split it.")
        nodes = sum(isinstance(node, ast.expr) for part in (item, *loops) for node in ast.walk(part))
        clauses = []
        for loop in loops:
            source = self._compile(loop.iter, local)
            targets = loop.target.elts if isinstance(loop.target, ast.Tuple | ast.List) else [loop.target]
            names = [target.id for target in targets if isinstance(target, ast.Name)]
            if len(names) < len(targets):
                raise self.place.error(f"`for {ast.unparse(loop.target)}` is not allowed. Loop over plain names.")
            local |= set(names)
            unpacks = not isinstance(loop.target, ast.Name)
            clauses.append(ForClause(source, names, unpacks, [self._compile(test, local) for test in loop.ifs]))
        return self._semantics.comprehension(self._compile(item, local), clauses, 1 + nodes // _NODES_IN_A_STEP)
