"""Writes a term as an expression."""

from decimal import Decimal

from modernize.formats.expression_functions import METHODS
from modernize.formats.values import Value
from modernize.languages.symbolic.terms import Term, not_

_CONDITIONAL, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _ATOM = range(8)
_OPPOSITES = {"==": "!=", "<": ">=", "<=": ">", "in": "not in"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def literal(value: Value) -> str:
    return format(value, "f") if isinstance(value, Decimal) else repr(value)


def render(term: Term, least: int = _CONDITIONAL) -> str:
    text, rank = _ranked(term)
    return text if rank >= least else f"({text})"


def render_operand(term: Term) -> str:
    return render(term, _SUM)


def render_all(tests: list[Term]) -> str:
    return _junction("and", tests)[0]


def render_equality(source: str, value: Term) -> str:
    is_single = value.is_constant and value.kind in ("none", "bool")
    return f"{source} {'is' if is_single else '=='} {render(value, _SUM)}"


def _ranked(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    match op:
        case "const":
            return literal(term.detail), _SUM if term.is_number and term.detail < 0 else _ATOM
        case "input":
            is_relation = term.detail.source.endswith(" is None") or _is_test(term)
            return term.detail.source, _RELATION if is_relation else _ATOM
        case "output":
            return term.detail, _ATOM
        case "as" | "trimmed":
            return _ranked(args[0])
        case "not":
            return _negation(args[0])
        case "and" | "or":
            return _junction(op, list(args))
        case "ite":
            test, then, otherwise = args
            return f"{render(then, _OR)} if {render(test, _OR)} else {render(otherwise)}", _CONDITIONAL
        case "==" | "<" | "<=" | "in":
            return _relation(op, *args)
        case "+" | "-" | "*" | "/" | "//" | "%":
            rank = _SUM if op in "+-" else _PRODUCT
            if op == "-" and args[0].is_constant and args[0].detail == 0:
                return f"-{render(args[1], _ATOM)}", _SUM
            return f"{render(args[0], rank)} {op} {render(args[1], rank + 1)}", rank
        case "concat":
            return " + ".join(render(part, _SUM) for part in args), _SUM
        case "slice":
            start, stop = args[1].detail or "", "" if args[2].detail is None else args[2].detail
            return f"{render(args[0], _ATOM)}[{start}:{stop}]", _ATOM
    if op in METHODS:
        return f"{render(args[0], _ATOM)}.{op}({', '.join(map(render, args[1:]))})", _ATOM
    return f"{op}({', '.join(map(render, args))})", _ATOM


def _is_test(leaf: Term) -> bool:
    return leaf.kind == "bool" and leaf.detail.source != leaf.detail.name


def _relation(sign: str, left: Term, right: Term) -> tuple[str, int]:
    if left.is_constant and sign in _MIRRORED:
        left, sign, right = right, _MIRRORED[sign], left
    if right.kind == "none":
        sign = "is" if sign == "==" else "is not"
    return f"{render(left, _SUM)} {sign} {render(right, _SUM)}", _RELATION


def _negation(test: Term) -> tuple[str, int]:
    if test.op in _OPPOSITES:
        return _relation(_OPPOSITES[test.op], *test.args)
    if test.op in ("and", "or"):
        return _junction("or" if test.op == "and" else "and", [not_(part) for part in test.args])
    if test.op == "input" and _is_test(test) and test.detail.source.endswith(" is None"):
        return f"{test.detail.name} is not None", _RELATION
    return f"not {render(test, _ATOM)}", _NOT


def _flattened(op: str, tests: list[Term]) -> list[Term]:
    parts = []
    for test in tests:
        if test.op == op:
            parts += _flattened(op, list(test.args))
        elif test.op == "not" and test.args[0].op == ("or" if op == "and" else "and"):
            parts += _flattened(op, [not_(part) for part in test.args[0].args])
        else:
            parts.append(test)
    return parts


def _junction(op: str, tests: list[Term]) -> tuple[str, int]:
    """Comparisons of one value with several constants become one `in`."""
    listed: dict[Term, list[Term]] = {}
    for test in dict.fromkeys(_flattened(op, tests)):
        equality = test if op == "or" else not_(test)
        is_member = equality.op == "==" and equality.args[1].is_constant and equality.args[1].kind != "none"
        if is_member and equality.args[0].kind != "bool":
            listed.setdefault(equality.args[0], []).append(test)
        else:
            listed[test] = [test]
    rank = _AND if op == "and" else _OR
    texts = []
    for subject, members in listed.items():
        if len(members) == 1:
            texts.append(_ranked(members[0]))
        else:
            values = ", ".join(render((each if op == "or" else not_(each)).args[1]) for each in members)
            texts.append((f"{render(subject, _SUM)} {'in' if op == 'or' else 'not in'} [{values}]", _RELATION))
    if len(texts) == 1:
        return texts[0]
    return f" {op} ".join(text if own > _AND else f"({text})" for text, own in texts), rank
