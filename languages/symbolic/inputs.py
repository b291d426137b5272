"""An operation's inputs as terms, and the parts of lists and records."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from keyword import iskeyword
from typing import NamedTuple

from modernize.formats.batches import OneLayout
from modernize.formats.domains import NULL, Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.values import Value
from modernize.languages.symbolic.layouts import layout_test
from modernize.languages.symbolic.operators import compare, equal
from modernize.languages.symbolic.terms import (
    INFINITY,
    MAX_OPTIONS,
    NONE,
    TRUE,
    Kind,
    Term,
    and_,
    const,
    entries_in,
    fields_of,
    ite,
    list_of,
    make,
    not_,
    record_of,
    spread,
    unknown,
)

MAX_ITEMS = 64
"""Of an input array. Later items are unknown."""
_BEYOND_ASCII = re.compile(r"\[\^|\\[wWSDxuUN]")
_CLASS_OR_ESCAPE = re.compile(r"\\.|\[(?:\\.|[^\]])*\]")
_BOOLEANS = Choice([False, True])

InputPath = tuple[str | int | Domain, ...]
"""The way to a part of the inputs: keys, indexes and, where there are several options, the one that is meant."""


class Fork(NamedTuple):
    """The options between which a leaf chooses: one if it is true, and the other if it is false."""

    first: Domain
    other: Domain


@dataclass(frozen=True, eq=False)
class Leaf:
    """One value that a case is free to choose."""

    source: str
    """The expression that reads it."""
    name: str
    """The input that it tells of."""
    domain: Domain
    exists: Term
    """What must hold for the expression to have a value."""
    path: InputPath = ()
    """Empty for a choice that a case makes beside its inputs."""
    shape: Arrays | Fork | None = None
    """Where it is not the value at that path, but the length of that array, or which option the value is of."""


def path_to(owner: str, key: Value) -> str:
    return (
        f"{owner}.{key}" if isinstance(key, str) and key.isidentifier() and not iskeyword(key) else f"{owner}[{key!r}]"
    )


def _leaf(source: str, domain: Domain, kind: Kind, exists: Term, path: InputPath) -> Term:
    return Term("input", (), Leaf(source, source, domain, exists, path), kind)


def observed(test: str, name: str) -> Term:
    """A choice that a case makes beside its inputs, and that this test reads from the trace."""
    return Term("input", (), Leaf(test, name, Choice([True, False]), TRUE), "bool")


def symbol(source: str, domain: Domain, exists: Term = TRUE, path: InputPath = ()) -> Term:
    """An input, or with `path` a part of one. A `Seldom` stands for its usual values."""
    path = path or (source,)
    match domain:
        case Objects(fields=fields):
            named = {key: inner for key, inner in fields.items() if key not in domain.implied}
            return record_of(
                {key: symbol(path_to(source, key), inner, exists, (*path, key)) for key, inner in named.items()}
            )
        case Arrays():
            return _array(source, domain, exists, path)
        case Seldom(usual=usual):
            return symbol(source, usual, exists, (*path, usual))
        case OneLayout() if len(domain.options) > 1:
            return _one_layout(source, domain, exists, path)
        case Either(options=options):
            return _either(source, list(options), exists, path)
        case Choice():
            return _choice(source, domain, exists, path)
        case Scale(kind="date"):
            date = _leaf(source, domain, "text", exists, path).within(10, 10)
            date.is_ascii = True
            return date
        case Scale(low=least, high=most):
            low = -INFINITY if least is None else domain.value(least)
            high = INFINITY if most is None else domain.value(most)
            kind: Kind = "int" if domain.kind == "integer" else "decimal"
            return _leaf(source, domain, kind, exists, path).within(low, high, max(0, domain.places))
        case Floats():
            return _leaf(source, domain, "float", exists, path)
        case Strings(shortest=shortest, longest=longest):
            text = _leaf(source, domain, "text", exists, path)
            text.within(shortest, INFINITY if longest is None else longest)
            text.is_ascii = domain.is_field or bool(domain.pattern and _matches_only_ascii(domain.pattern.pattern))
            return text
    return unknown()


def _matches_only_ascii(pattern: str) -> bool:
    has_wildcard = "." in _CLASS_OR_ESCAPE.sub("", pattern)
    return pattern.isascii() and not has_wildcard and not _BEYOND_ASCII.search(pattern)


def _array(source: str, domain: Arrays, exists: Term, path: InputPath) -> Term:
    if domain.fewest == domain.most and domain.fewest <= MAX_ITEMS:
        return list_of(symbol(f"{source}[{n}]", domain.items, exists, (*path, n)) for n in range(domain.fewest))
    lengths = Scale("integer", domain.fewest, domain.most)
    count = Term("input", (), Leaf(f"len({source})", source, lengths, exists, path, domain), "int")
    count.within(domain.fewest, INFINITY if domain.most is None else domain.most)
    array = Term("array", (), _Array(source, domain.items, exists, path, count, {}), "list")
    array.is_known = False
    return array


@dataclass(frozen=True, eq=False)
class _Array:
    """An input that is a list. Its items are made as they are asked for."""

    source: str
    items: Domain
    exists: Term
    path: InputPath
    count: Term
    made: dict[int, Term]

    def item(self, index: int) -> Term:
        if index not in self.made:
            exists = and_(self.exists, compare(">", self.count, const(index)))
            self.made[index] = unknown()
            if index < MAX_ITEMS:
                self.made[index] = symbol(f"{self.source}[{index}]", self.items, exists, (*self.path, index))
        return self.made[index]


def _one_layout(source: str, domain: OneLayout, exists: Term, path: InputPath) -> Term:
    first, *others = domain.options
    if not (test := layout_test(source, first, others, path_to)):
        return unknown()
    fork = Fork(first, replace(domain, options=others, kinds=domain.kinds[1:]))
    is_first = Term("input", (), Leaf(test, source, _BOOLEANS, exists, path, fork), "bool")
    rest = symbol(source, fork.other, and_(exists, not_(is_first)), (*path, fork.other))
    return ite(is_first, symbol(source, first, and_(exists, is_first), (*path, first)), rest)


def _either(source: str, options: list[Domain], exists: Term, path: InputPath) -> Term:
    if len(options) == 1:
        return symbol(source, options[0], exists, (*path, options[0]))
    options = [option.usual if isinstance(option, Seldom) else option for option in options]
    texts = [option for option in options if isinstance(option, Strings)]
    if NULL in options:
        test, first = f"{source} is None", NULL
    elif len(options) == 2 and len(texts) == 1 and any(isinstance(o, Scale) and o.kind != "date" for o in options):
        test, first = f"{source} == str({source})", texts[0]  # type: ignore[assignment]
    else:
        return unknown()
    others = [option for option in options if option is not first]
    fork = Fork(first, Either(others) if others[1:] else others[0])
    is_first = Term("input", (), Leaf(test, source, _BOOLEANS, exists, path, fork), "bool")
    rest = symbol(source, fork.other, and_(exists, not_(is_first)), (*path, fork.other))
    return ite(is_first, symbol(source, first, and_(exists, is_first), (*path, first)), rest)


def _choice(source: str, domain: Choice, exists: Term, path: InputPath) -> Term:
    if not all(value is None or type(value) in (str, int, bool, Decimal) for value in domain.values):
        return unknown()
    values = [const(value) for value in domain.values]
    if len(values) == 1:
        return values[0]
    if NONE in values:
        others = Choice([value for value in domain.values if value is not None])
        return _either(source, [NULL, others], exists, path)
    if len({value.kind for value in values}) > 1:
        return unknown()
    term = _leaf(source, domain, values[0].kind, exists, path)
    term.within(min(v.low for v in values), max(v.high for v in values), max(v.places or 0 for v in values))
    term.is_ascii = all(value.is_ascii for value in values)
    term.options = frozenset(domain.values) if len(values) <= MAX_OPTIONS else None
    return term


def count_of(whole: Term) -> Term:
    """How many items a list or a record has."""

    def count(part: Term) -> Term:
        if part.op == "array":
            return part.detail.count  # type: ignore[no-any-return]
        return const(len(entries_in(part))) if part.op in ("list", "record", "pairs") else unknown("int")

    return spread(count, whole)


def sized(count: Term, first_items: list[Term]) -> Term:
    """A list as an output, of which only the length and the first items are known."""
    return make("sized", (count, record_of(dict(enumerate(first_items)))), "any")


def member(whole: Term, key: Term, absent: Term | None = None) -> Term:
    """An item or a field. Where there is none it is `absent`, or unknown."""
    missing = absent or unknown()

    def pick(part: Term) -> Term:
        if part.op == "array":
            if not (key.is_constant and key.kind == "int" and key.detail >= 0):
                return missing if key.is_constant and key.kind == "text" else unknown()
            item: Term = part.detail.item(key.detail)
            return ite(compare("<", key, part.detail.count), item, absent) if absent else item
        if part.op not in ("list", "record"):
            return unknown()
        fields = fields_of(part) if part.op == "record" else dict(enumerate(part.args))
        if key.is_constant:
            return fields.get(key.detail, missing)
        if len(fields) > MAX_ITEMS:
            return unknown()
        found = missing
        if key.options and key.options <= fields.keys():
            fields = {name: value for name, value in fields.items() if name in key.options}
            found = fields.popitem()[1]
        for name, value in reversed(fields.items()):
            found = ite(equal(key, const(name)), value, found)
        return found

    return spread(pick, whole)
