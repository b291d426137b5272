"""The manifest's expressions and templates, applied to terms."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

from jinja2 import Environment, nodes

from modernize.formats.errors import Place
from modernize.formats.expression_functions import MERGED
from modernize.formats.expression_semantics import Code, ForClause, Semantics
from modernize.formats.expressions import Expression
from modernize.formats.values import Value
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import MAX_ITEMS, count_of, member
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    NONE,
    ZERO,
    Term,
    and_,
    by_kind,
    const,
    fields_of,
    ite,
    list_of,
    make,
    not_,
    or_,
    record_of,
    unknown,
)

_ARITHMETIC = ("+", "-", "*", "/", "//", "%")
_ORDERINGS = ("==", "!=", "<", "<=", ">", ">=")
_JINJA_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="}
Scope = Mapping[str, Term]


def truth(value: Term) -> Term:
    """As Python has it."""

    def test(part: Term) -> Term:
        if part.kind in ("list", "record"):
            return ops.compare(">", count_of(part), ZERO)
        if part.is_number or part.kind == "text":
            return ops.compare("!=", part, ZERO if part.is_number else EMPTY)
        return part if part.kind == "bool" else FALSE if part is NONE else unknown("bool")

    return by_kind(test, value)


def expression_term(source: str, scope: Scope, semantics: Semantics | None = None) -> Term:
    """`source` is from a manifest or a graph, which has been checked."""
    expression = Expression(source, Place("the manifest"), None, semantics or OnTerms())
    term: Term = expression({name: scope.get(name) or unknown() for name in expression.names_read})
    return term


class OnTerms(Semantics):
    """Evaluates an expression on terms. What it cannot follow is an unknown."""

    def constant(self, value: Value) -> Term:
        return const(value)

    def operation(self, name: str) -> Callable[..., Term]:
        return _ON_TERMS.get(name, lambda *_operands, **_options: unknown())

    def keywords(self, merged: Term) -> dict[str, Term]:
        return {}  # Only a recipe takes them, and its value is unknown.

    def conditional(self, test: Code, then: Code, otherwise: Code) -> Code:
        return lambda scope: ite(truth(test(scope)), then(scope), otherwise(scope))

    def junction(self, operands: list[Code], *, is_or: bool) -> Code:
        return lambda scope: _joined(or_ if is_or else and_, [operand(scope) for operand in operands])

    def comparisons(self, first: Code, others: list[tuple[str, Code]]) -> Code:
        def run(scope: dict[str, Term]) -> Term:
            operands = [("", first(scope)), *((sign, operand(scope)) for sign, operand in others)]
            return _joined(and_, [_binary(sign, left, right) for (_, left), (sign, right) in pairwise(operands)])

        return run

    def comprehension(self, item: Code, clauses: list[ForClause], steps_a_turn: int) -> Code:
        def run(scope: dict[str, Term]) -> Term:
            items, names, unpacks, tests = clauses[0]
            whole = items(scope)
            if clauses[1:] or unpacks or tests or whole.op != "list" or len(whole.args) > MAX_ITEMS:
                return unknown()
            return list_of([item({**scope, names[0]: each}) for each in whole.args])

        return run


def _joined(join: Callable[..., Term], tests: list[Term]) -> Term:
    return join(*tests) if all(test.kind == "bool" for test in tests) else unknown()


def _record(*entries: tuple[Term, Term]) -> Term:
    fields: dict[Value, Term] = {}
    for key, value in entries:
        if key is MERGED and value.op == "record":
            fields |= fields_of(value)
        elif key is not MERGED and key.is_constant:
            fields[key.detail] = value
        else:
            return unknown()
    return record_of(fields)


def _binary(sign: str, left: Term, right: Term) -> Term:
    are_exact = left.is_number and right.is_number and "float" not in (left.kind, right.kind)
    are_texts = left.kind == right.kind == "text"
    if sign in _ARITHMETIC and are_exact:
        return ops.arithmetic(sign, left, right)
    if sign in _ORDERINGS and (are_exact or are_texts):
        return ops.compare(sign, left, right)
    return ops.concat(left, right) if sign == "+" and are_texts else unknown()


def _as_text(*operands: Term) -> Term:
    is_plain = len(operands) == 1 and operands[0].kind in ("int", "decimal", "text")
    return printed(operands[0]) if is_plain else unknown("text")


_ON_TERMS: dict[str, Callable[..., Term]] = {
    **{sign: partial(_binary, sign) for sign in _ARITHMETIC},
    "not": lambda test: not_(truth(test)),
    "negative": partial(_binary, "-", ZERO),
    "member": member,
    "make list": lambda *items: list_of(items),
    "make record": _record,
    "str": _as_text,
}


def printed(value: Term) -> Term:
    """As a template prints it."""

    def text(part: Term) -> Term:
        if part.kind == "bool":
            return ite(part, const("True"), const("False"))
        if part.kind == "int" or (part.kind == "decimal" and part.op in ("input", "const")):
            return ops.spelled(part)
        return part if part.kind == "text" else EMPTY if part is NONE else unknown("text")

    return by_kind(text, value)


def template_parts(source: str, scope: Scope) -> list[Term | None]:
    """Its texts in order. None stands for a part that may be anything, over any number of lines."""
    parts: list[Term | None] = []
    for statement in Environment(keep_trailing_newline=True).parse(source).body:
        if not isinstance(statement, nodes.Output):
            return [*parts, None]
        parts += [_template_part(node, scope) for node in statement.nodes]
    return parts


def _template_part(node: nodes.Node, scope: Scope) -> Term | None:
    if isinstance(node, nodes.TemplateData):
        return const(node.data)
    if isinstance(node, nodes.Filter) and node.name == "pic" and node.node and isinstance(node.args[0], nodes.Const):
        value = _template_value(node.node, scope)
        return make("stored", (value,), "text", str(node.args[0].value))
    value = _template_value(node, scope)
    return None if value.op == "unknown" else printed(value)


def _template_value(node: nodes.Node, scope: Scope) -> Term:
    if isinstance(node, nodes.Name):
        return scope.get(node.name) or unknown()
    if isinstance(node, nodes.Getattr):
        return member(_template_value(node.node, scope), const(node.attr))
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) and type(node.arg.value) in (int, str):
        return member(_template_value(node.node, scope), const(node.arg.value))
    if isinstance(node, nodes.Const) and type(node.value) in (int, str, bool):
        return const(node.value)
    if isinstance(node, nodes.CondExpr):
        otherwise = _template_value(node.expr2, scope) if node.expr2 else EMPTY
        return ite(truth(_template_value(node.test, scope)), _template_value(node.expr1, scope), otherwise)
    if isinstance(node, nodes.Compare) and len(node.ops) == 1 and (sign := _JINJA_SIGNS.get(node.ops[0].op)):
        return _binary(sign, _template_value(node.expr, scope), _template_value(node.ops[0].expr, scope))
    if isinstance(node, nodes.Filter) and node.name == "abs" and node.node:
        value = _template_value(node.node, scope)
        return ops.absolute(value) if value.is_number else unknown()
    return unknown()


def template_text(source: str, scope: Scope) -> Term:
    return ops.concat(*[part or unknown("text") for part in template_parts(source, scope)])


def template_lines(source: str, scope: Scope) -> list[list[Term] | None]:
    """The parts of each line. None at the end stands for lines of which nothing is known."""
    if "\r" in source:
        return [None]
    lines: list[list[Term]] = [[]]
    for part in template_parts(source, scope):
        if part is None or (not part.is_constant and _may_break_line(part)):
            return [*lines[:-1], None]
        first, *others = [const(text) for text in part.detail.split("\n")] if part.is_constant else [part]
        lines[-1].append(first)
        lines += [[other] for other in others]
    kept = [[part for part in line if part is not EMPTY] for line in lines]
    return [*kept] if kept[-1] else [*kept[:-1]]


def _may_break_line(text: Term) -> bool:
    if text.op == "input" and (pattern := getattr(text.detail.domain, "pattern", None)):
        return any(sign in pattern.pattern for sign in ("\\s", "\\n", "\n", "[^", "\\W", "\\D", "(?s"))
    return any("\n" in option for option in text.options or () if isinstance(option, str))


def argument_terms(sources: list[str] | None, scope: Scope) -> list[Term]:
    return list(scope.values()) if sources is None else [expression_term(source, scope) for source in sources]


def argv_terms(templates: list[str], scope: Scope) -> list[Term | None]:
    """None at the end stands for the rest, where an entry may come out empty and so be left out."""
    words: list[Term | None] = []
    for template in templates:
        word = template_text(template, scope)
        if word.low == 0 and word is not EMPTY:
            return [*words, None]
        words += [] if word is EMPTY else [word]
    return words
