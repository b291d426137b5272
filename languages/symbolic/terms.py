"""Terms: values as functions of an operation's inputs. Equal terms are one object, so `is` compares them.

Each operator means what it means in the manifest's expressions. A language whose own operator differs says so with
other terms, or with an unknown.
"""

from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from typing import Any, Literal, TypeAlias
from weakref import WeakValueDictionary

from modernize.formats.values import Value

Kind: TypeAlias = Literal["int", "decimal", "float", "number", "text", "bool", "none", "list", "record", "any"]
"""`number` is one of the three before it, depending on the inputs. `any` is the same for all kinds."""

NUMBERS = ("int", "decimal", "float", "number")
INFINITY = Decimal("Infinity")
MAX_DEPTH = 250
"""A deeper term becomes an unknown, which bounds the work on any one term."""
MAX_OPTIONS = 24
"""The most values that are tracked one by one. Comparing two terms costs the product of theirs."""
MAX_SPREAD = 400
"""The largest term over whose alternatives an operation is spread."""
_HUGE = 10**9
"""Sizes stop here. Shared parts can double a term's written size at each level."""
_KINDS: dict[type, Kind] = {int: "int", Decimal: "decimal", str: "text", bool: "bool", type(None): "none"}
_UNSPOKEN = ("unknown", "stored", "fields", "thing", "near", "pairs")


class Term:
    """An operation on other terms, an input or a constant, with what is known of its values."""

    __slots__ = (
        *("__weakref__", "args", "depth", "detail", "high", "is_ascii", "is_known"),
        *("kind", "low", "op", "options", "places", "size"),
    )

    def __init__(self, op: str, args: "tuple[Term, ...]", detail: Any, kind: Kind) -> None:
        self.op = op
        self.args = args
        self.detail = detail
        self.kind = kind
        self.size: int = min(_HUGE, 1 + sum([each.size for each in args]))
        """Of the term written out."""
        self.depth: int = 1 + max([each.depth for each in args], default=0)
        self.is_known: bool = op not in _UNSPOKEN and all([each.is_known for each in args])  # noqa: C419
        """An expression can say it."""
        self.low = Decimal(0) if kind == "text" else -INFINITY
        self.high = INFINITY
        """Bounds of a number, or of a text's length."""
        self.places: int | None = 0 if kind == "int" else None
        """None if the decimals may not end."""
        self.options: frozenset[Value] | None = None
        """All its values, if they are few."""
        self.is_ascii = False

    @property
    def is_constant(self) -> bool:
        return self.op == "const"

    @property
    def is_number(self) -> bool:
        return self.kind in NUMBERS

    def within(self, low: Decimal | int, high: Decimal | int, places: int | None = None) -> "Term":
        self.low, self.high = Decimal(low), Decimal(high)
        self.places = 0 if self.kind == "int" else places
        return self

    def like(self, other: "Term") -> "Term":
        self.options, self.is_ascii = other.options, other.is_ascii
        return self.within(other.low, other.high, other.places)


_made: WeakValueDictionary[Hashable, Term] = WeakValueDictionary()


def make(op: str, args: tuple[Term, ...], kind: Kind, detail: Hashable = None) -> Term:
    key = (op, args, detail, kind)
    if (term := _made.get(key)) is None:
        term = Term(op, args, detail, kind)
        if term.depth > MAX_DEPTH:
            term = unknown(kind)
        _made[key] = term
    return term


def unknown(kind: Kind = "any") -> Term:
    """A new one each time. Nothing is known of it, but that it equals itself."""
    return Term("unknown", (), None, kind)


def const(value: Value, kind: Kind | None = None) -> Term:
    kind = kind or _KINDS[type(value)]
    key = (kind, repr(value))
    if (term := _made.get(key)) is None:
        term = _made[key] = Term("const", (), value, kind)
        term.options = frozenset([value])
        if kind == "text":
            term.within(len(value), len(value)).is_ascii = value.isascii()
        elif term.is_number:
            term.within(value, value, len(format(Decimal(value), "f").partition(".")[2].rstrip("0")))
    return term


TRUE, FALSE, NONE, EMPTY, ZERO, ONE = const(True), const(False), const(None), const(""), const(0), const(1)


def number(value: Decimal | int) -> Term:
    """In its shortest form, for a language in which 2.0 is 2."""
    return const(int(value) if value == int(value) else Decimal(format(value, "f").rstrip("0")))


def marked(term: Term) -> Term:
    """The same value under a new identity, so that what depends on this one use of it can be found."""
    if term.depth >= MAX_DEPTH:
        term = unknown(term.kind)
    return Term("mark", (term,), None, term.kind).like(term)


def not_(test: Term) -> Term:
    if test.is_constant:
        return FALSE if test.detail else TRUE
    return test.args[0] if test.op == "not" else make("not", (test,), "bool")


def _joined(op: str, tests: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    parts: dict[Term, None] = {}
    for test in tests:
        if test is decisive:
            return decisive
        if test is not neutral:
            parts.update(dict.fromkeys(test.args if test.op == op and len(test.args) < 32 else (test,)))
    if any(part.op == "not" and part.args[0] in parts for part in parts):
        return decisive
    return make(op, tuple(parts), "bool") if len(parts) > 1 else next(iter(parts), neutral)


def and_(*tests: Term) -> Term:
    return _joined("and", tests, TRUE, FALSE)


def or_(*tests: Term) -> Term:
    return _joined("or", tests, FALSE, TRUE)


def conjuncts(test: Term) -> list[Term]:
    """Tests that all hold exactly where it does, taken apart as far as they can be."""
    is_negated = test.op == "not"
    inner = test.args[0] if is_negated else test
    if inner.op not in ("mark", "or" if is_negated else "and"):
        return [test]
    parts = (each for part in inner.args for each in conjuncts(not_(part) if is_negated else part))
    return list(dict.fromkeys(parts))


def ite(test: Term, then: Term, otherwise: Term) -> Term:
    if test.is_constant:
        return then if test.detail else otherwise
    if test.op == "not":
        test, then, otherwise = test.args[0], otherwise, then
    then = then.args[1] if then.op == "ite" and then.args[0] is test else then
    otherwise = otherwise.args[2] if otherwise.op == "ite" and otherwise.args[0] is test else otherwise
    if then is otherwise:
        return then
    kind: Kind = then.kind
    if kind != otherwise.kind:
        kind = "number" if then.is_number and otherwise.is_number else "any"
    elif kind == "bool" and then.is_constant:
        return or_(test, otherwise) if then.detail else and_(not_(test), otherwise)
    elif kind == "bool" and otherwise.is_constant:
        return or_(not_(test), then) if otherwise.detail else and_(test, then)
    elif then.op == otherwise.op and then.op in ("record", "list", "pairs") and then.detail == otherwise.detail:
        pairs = zip(then.args, otherwise.args, strict=True)
        return make(then.op, tuple([ite(test, *pair) for pair in pairs]), kind, then.detail)
    # Only the deep alternative is given up, so that an early way out keeps its value.
    then, otherwise = (each if each.depth < MAX_DEPTH - 8 else unknown(each.kind) for each in (then, otherwise))
    term = make("ite", (test, then, otherwise), kind)
    places = None if then.places is None or otherwise.places is None else max(then.places, otherwise.places)
    term.within(min(then.low, otherwise.low), max(then.high, otherwise.high), places)
    term.is_ascii = then.is_ascii and otherwise.is_ascii
    if then.options and otherwise.options and len(then.options) + len(otherwise.options) <= MAX_OPTIONS:
        term.options = then.options | otherwise.options
    return term


def spread(action: Callable[[Term], Term], term: Term, settled: Callable[[Term], bool] | None = None) -> Term:
    """Applies the action to each alternative of a term, down to those that are `settled`."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            if part.op != "ite" or (settled and settled(part)):
                done[part] = action(part)
            elif len(done) > MAX_SPREAD:
                return action(unknown())
            else:
                done[part] = ite(part.args[0], visit(part.args[1]), visit(part.args[2]))
        return done[part]

    return visit(term)


def has_one_kind(term: Term) -> bool:
    return term.kind not in ("any", "number", "list", "record")


def by_kind(action: Callable[..., Term], *terms: Term) -> Term:
    """Calls the action with operands whose kinds do not depend on the inputs."""
    for position, term in enumerate(terms):
        if term.op == "ite" and not has_one_kind(term):
            before, after = terms[:position], terms[position + 1 :]
            return spread(lambda part: by_kind(action, *before, part, *after), term, has_one_kind)  # noqa: B023
    return action(*terms)


def list_of(items: Iterable[Term]) -> Term:
    parts = tuple(items)
    return make("list", parts, "list", len(parts))


def record_of(fields: dict[Value, Term]) -> Term:
    return make("record", tuple(fields.values()), "record", tuple(fields))


def pairs_of(pairs: Iterable[tuple[Term, Term]]) -> Term:
    """A table whose keys depend on the inputs. They differ from each other."""
    parts = tuple(part for pair in pairs for part in pair)
    return make("pairs", parts, "record", len(parts) // 2)


def entries_in(table: Term) -> list[tuple[Term, Term]]:
    """Of a list, a record or pairs."""
    if table.op == "pairs":
        return list(zip(table.args[::2], table.args[1::2], strict=True))
    return list(zip(map(const, table.detail if table.op == "record" else range(table.detail)), table.args, strict=True))


def fields_of(record: Term) -> dict[Value, Term]:
    return dict(zip(record.detail, record.args, strict=True))


def walk(*roots: Term) -> list[Term]:
    """Each distinct part once, the nearest to a root first."""
    found = dict.fromkeys(roots)
    queue = list(found)
    for term in queue:
        for part in term.args:
            if part not in found:
                found[part] = None
                queue.append(part)
    return queue
