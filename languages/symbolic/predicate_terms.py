"""The graph's predicates as terms, for a solver to meet.

They follow more than the manifest's expressions do, and less exactly: of a list, only the first items count. So an
answer is always checked against the predicate itself.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial, reduce
from itertools import islice, pairwise

from modernize.formats.expression_functions import METHODS
from modernize.formats.expression_semantics import Code, ForClause
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import count_of, member
from modernize.languages.symbolic.manifest_terms import OnTerms, Scope, expression_term, truth
from modernize.languages.symbolic.terms import (
    FALSE,
    NONE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    by_kind,
    const,
    entries_in,
    ite,
    list_of,
    make,
    not_,
    or_,
    spread,
    unknown,
)

_ITEMS_FOLLOWED = 12
"""Of a list whose length is an input. Two loops over one list cost the square of it."""
_MOST_TURNS = 400
"""Of one comprehension."""
_ARITHMETIC = ("+", "-", "*", "/", "//", "%")

Items = list[tuple[Term, Term]]
"""The items that a list may have, each after the test for its being there."""


def predicate_term(source: str, scope: Scope) -> Term:
    """A name that is not in the scope, such as an output, is an unknown."""
    return expression_term(source, scope, _OnPredicates())


class _OnPredicates(OnTerms):
    """Evaluates a predicate on terms. A test that it cannot follow is an unknown, and leaves the others as they are."""

    def operation(self, name: str) -> Callable[..., Term]:
        if name not in _OPERATIONS:
            return super().operation(name)

        def apply(*operands: Term, **options: Term) -> Term:
            if options.keys() - {"places"}:
                return unknown()
            return by_kind(lambda *parts: _OPERATIONS[name](*parts) or unknown(), *operands, *options.values())

        return apply

    def junction(self, operands: list[Code], *, is_or: bool) -> Code:
        return lambda scope: (or_ if is_or else and_)(*(truth(operand(scope)) for operand in operands))

    def comparisons(self, first: Code, others: list[tuple[str, Code]]) -> Code:
        def run(scope: dict[str, Term]) -> Term:
            operands = [("", first(scope)), *((sign, operand(scope)) for sign, operand in others)]
            return and_(*(comparison(sign, left, right) for (_, left), (sign, right) in pairwise(operands)))

        return run

    def comprehension(self, item: Code, clauses: list[ForClause], steps_a_turn: int) -> Code:
        def turns(scope: dict[str, Term], depth: int, is_there: Term) -> Iterator[tuple[Term, Term]]:
            if depth == len(clauses):
                yield is_there, item(scope)
                return
            source, _, _, _ = clauses[depth]
            yield from turns_over(source(scope), scope, depth, is_there)

        def turns_over(whole: Term, scope: dict[str, Term], depth: int, is_there: Term) -> Iterator[tuple[Term, Term]]:
            _, names, unpacks, tests = clauses[depth]
            if unpacks or (items := _items(whole)) is None:
                yield unknown("bool"), unknown()
                return
            for own, each in items:
                inner = {**scope, names[0]: each}
                yield from turns(inner, depth + 1, and_(is_there, own, *(truth(test(inner)) for test in tests)))

        def run(scope: dict[str, Term]) -> Term:
            # A list that may be null is followed where it is not.
            source, _, _, _ = clauses[0]
            return spread(
                lambda part: _some(list(islice(turns_over(part, scope, 0, TRUE), _MOST_TURNS))), source(scope)
            )

        return run


def _some(items: Items) -> Term:
    if all(is_there is TRUE for is_there, _ in items):
        return list_of(each for _, each in items)
    return make("some", tuple(part for pair in items for part in pair), "list")


def _items(whole: Term) -> Items | None:
    if whole.op in ("list", "record"):
        return [(TRUE, pair[whole.op == "list"]) for pair in entries_in(whole)]
    if whole.op == "some":
        return list(zip(whole.args[::2], whole.args[1::2], strict=True))
    if whole.op == "ite" and whole.args[1] is NONE:
        is_null, _, otherwise = whole.args
        items = _items(otherwise)
        return items and [(and_(not_(is_null), is_there), each) for is_there, each in items]
    if whole.op != "array":
        return None
    count = count_of(whole)
    positions = map(const, range(int(min(count.high, Decimal(_ITEMS_FOLLOWED)))))
    return [(ops.compare("<", each, count), member(whole, each)) for each in positions]


def comparison(sign: str, left: Term, right: Term) -> Term:
    if sign in ("!=", "not in", "is not"):
        return not_(comparison({"!=": "==", "not in": "in", "is not": "is"}[sign], left, right))
    return truth(by_kind(partial(_compared, "==" if sign == "is" else sign), left, right))


def _compared(sign: str, left: Term, right: Term) -> Term:
    if "any" in (left.kind, right.kind) or "unknown" in (left.op, right.op):
        return unknown("bool")
    if sign == "in":
        if (items := _items(right)) is not None:
            return or_(*(and_(is_there, comparison("==", left, each)) for is_there, each in items))
        return ops.contains(left, right) if left.kind == right.kind == "text" else unknown("bool")
    if (left.is_number and right.is_number) or left.kind == right.kind == "text":
        return ops.compare(sign, left, right)
    if sign != "==":
        return unknown("bool")
    if left.op == right.op and left.op in ("list", "record"):
        pairs = zip(left.args, right.args, strict=False)
        return and_(const(left.detail == right.detail), *(comparison(sign, *pair) for pair in pairs))
    if left.kind == right.kind == "list":
        is_against_empty = list_of(()) in (left, right)
        return ops.equal(_length(left), _length(right)) if is_against_empty else unknown("bool")
    return ops.equal(left, right) if left.kind == right.kind else FALSE


def _member(whole: Term, key: Term) -> Term:
    if whole.kind == "text" and key.is_constant and key.kind == "int":
        return ops.sliced(whole, key.detail, key.detail + 1 or None)
    if whole.kind != "list" or not key.is_number or whole.op == "some":
        return member(whole, key)
    count = count_of(whole)
    position = ite(ops.compare("<", key, ZERO), ops.arithmetic("+", key, count), key)
    if position.is_constant:
        found = member(whole, position)
    else:
        found = member(list_of(each for _, each in _items(whole) or ()), position)
    return ite(ops.compare("<", position, count), found, unknown())


def _slice(whole: Term, *bounds: Term) -> Term | None:
    start, stop, step = bounds
    if step is not NONE or not all(each is NONE or (each.is_constant and each.kind == "int") for each in bounds):
        return None
    if whole.kind == "text":
        return ops.sliced(whole, start.detail or 0, stop.detail)
    return _some(items[start.detail : stop.detail]) if (items := _items(whole)) else None


def _length(whole: Term) -> Term:
    if whole.op == "some":
        return _total([(is_there, ONE) for is_there, _ in _items(whole) or ()]) or unknown("int")
    return ops.length(whole) if whole.kind == "text" else count_of(whole)


def _total(items: Items) -> Term | None:
    numbers = [(is_there, ite(each, ONE, ZERO) if each.kind == "bool" else each) for is_there, each in items]
    if not all(each.is_number and "unknown" not in (each.op, is_there.op) for is_there, each in numbers):
        return None
    return reduce(partial(ops.arithmetic, "+"), (ite(is_there, each, ZERO) for is_there, each in numbers), ZERO)


def _of_items(action: Callable[[Items], Term | None]) -> Callable[..., Term | None]:
    def apply(whole: Term, *others: Term) -> Term | None:
        items = _items(whole)
        return None if items is None or others else action(items)

    return apply


def _extreme(name: str, *operands: Term) -> Term | None:
    items = [(TRUE, each) for each in operands] if operands[1:] else _items(operands[0])
    if not items or not all(each.is_number for _, each in items):
        return None
    return ops.extreme(name, [ite(is_there, each, items[0][1]) for is_there, each in items])


def _range(*bounds: Term) -> Term | None:
    start, stop = (ZERO, *bounds)[-2:]
    if bounds[2:] or not start.is_constant or not start.kind == stop.kind == "int":
        return None
    most = _MOST_TURNS if stop.is_constant else _ITEMS_FOLLOWED
    numbers = map(const, range(start.detail, int(min(stop.high, Decimal(start.detail + most)))))
    return _some([(ops.compare("<", each, stop), each) for each in numbers])


def _arithmetic(sign: str, left: Term, right: Term) -> Term | None:
    if left.is_number and right.is_number and "unknown" not in (left.op, right.op):
        return ops.arithmetic(sign, left, right)
    return ops.concat(left, right) if sign == "+" and left.kind == right.kind == "text" else None


def _rounded(name: str, value: Term, places: Term = ZERO) -> Term | None:
    is_plain = value.is_number and places.is_constant and places.kind == "int"
    return ops.rounded(name, value, places.detail) if is_plain else None


def _method(name: str, text: Term, *others: Term) -> Term | None:
    if name.endswith("with") and len(others) == 1 and others[0].op == "list":
        return or_(*(_method(name, text, each) or unknown("bool") for each in others[0].args))
    return ops.method(name, text, *others) if all(each.kind == "text" for each in (text, *others)) else None


_OPERATIONS: dict[str, Callable[..., Term | None]] = {
    **{sign: partial(_arithmetic, sign) for sign in _ARITHMETIC},
    **{name: partial(_method, name) for name in METHODS},
    **{name: partial(_rounded, name) for name in ("truncate", "round_half_up")},
    **{name: partial(_extreme, name) for name in ("min", "max")},
    "negative": partial(_arithmetic, "-", ZERO),
    "member": _member,
    "slice": _slice,
    "len": _length,
    "range": _range,
    "abs": lambda value: ops.absolute(value) if value.is_number else None,
    "int": lambda value: ops.whole(value) if value.is_number or value.kind == "text" else None,
    "float": lambda value: value if value.is_number else None,
    "sum": _of_items(_total),
    "any": _of_items(lambda items: or_(*(and_(is_there, truth(each)) for is_there, each in items))),
    "all": _of_items(lambda items: and_(*(or_(not_(is_there), truth(each)) for is_there, each in items))),
}
"""Each gives None for operands that it cannot follow."""
