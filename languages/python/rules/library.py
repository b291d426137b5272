"""The built-in functions and methods that are followed. Each gives None if it cannot tell."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial, reduce
from itertools import count
from string import Formatter

from modernize.languages.python.rules.operators import PythonOperators, as_number, held, is_plain
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.scripts import floats, texts
from modernize.languages.symbolic.scripts.heap import ABSENT, Object
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    NONE,
    ONE,
    ZERO,
    Term,
    and_,
    const,
    entries_in,
    ite,
    list_of,
    not_,
    or_,
    record_of,
    unknown,
)

_MOST_IN_RANGE = 200
"""A longer range is kept as its bounds, so that only a loop can use it. Each item would cost fuel."""
_SEQUENCES = ("list", "tuple", "bag", "dict")
_TYPES = {
    "text": ("str", "basestring"),
    "int": ("int",),
    "bool": ("bool", "int"),
    "float": ("float",),
    "decimal": ("Decimal",),
}
_OF_ITEMS = {"min", "max", "sum", "any", "all", "list", "tuple", "enumerate", "reversed", "set", "frozenset"}
_GIVE_TEXT = {"lstrip", "rstrip", "strip", "title", "capitalize", "replace", "ljust", "rjust", "center", "zfill"}
_EXACT_TYPES = {"dict", "list", "tuple", "bool", "float", "Decimal", "basestring"}


class PythonLibrary(PythonOperators, ABC):
    """The part of the executor that knows built-in functions, and the methods of texts, lists and dicts."""

    @abstractmethod
    def call_value(self, callee: Term, arguments: Sequence[Term], keywords: Mapping[str, Term] = {}) -> Term: ...

    def function(self, name: str, arguments: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
        match name, arguments:
            case "dict", [] if "**" not in keywords:
                return self.heap.new("dict", record_of({**keywords}))
            case "sorted", [whole]:
                return self.with_items(
                    whole, lambda items: self._list(items) if len(items) < 2 else None, "bag", "dict"
                )
            case _ if keywords:
                return None
            case "len", [value]:
                if whole_ := held(value, *_SEQUENCES):
                    return self.size(whole_)
                if value.kind == "text":
                    return ops.length(value) if value.is_ascii or not self.has_bytes else unknown("int")
            case "bool", [value]:
                return self.is_true(value)
            case "str", [value] if is_plain(value):
                return self.text_of(value)
            case "format", [value, spec]:
                return self.format(value, spec)
            case "isinstance", [value, type_]:
                return self._is_instance(value, type_)
            case "range" | "xrange", [_, *_]:
                return self._range(*arguments)
            case "min" | "max", [_, _, *_]:
                return self._extreme(name, list(arguments))
            case "cmp", [left, right]:
                return ite(
                    self.is_true(self.apply("<", left, right)),
                    const(-1),
                    as_number(self.is_true(self.apply("!=", left, right))),
                )
            case "dict.fromkeys", [keys, value] if self.is_python_2 or not held(keys, "bag"):
                return self.with_items(keys, partial(self._from_keys, value), "dict", "bag")
            case "map" | "filter", [callee, whole]:
                return self.with_items(whole, partial(self._each, name, callee))
            case "zip", [first, second]:
                return self.with_items(first, lambda a: self.with_items(second, lambda b: self._pairs(a, b)))
            case _, [whole, *others] if name in _OF_ITEMS:
                is_ordered = name in ("list", "tuple", "enumerate", "reversed")
                return self.with_items(
                    whole, partial(self._of_items, name, others), *(() if is_ordered else ("bag", "dict"))
                )
            case _, [value, *others] if is_plain(value):
                return self._of_scalar(name, as_number(value), others)
        return None

    def _list(self, items: Sequence[Term]) -> Term:
        return self.heap.new("list", list_of(items))

    def _pairs(self, first: Sequence[Term], second: Sequence[Term]) -> Term:
        return self._list([self.surplus(pair) for pair in zip(first, second, strict=False)])

    def _from_keys(self, value: Term, keys: list[Term]) -> Term | None:
        if not all(key.is_constant for key in keys):
            return None
        return self.heap.new("dict", record_of({key.detail: value for key in keys}))

    def _each(self, name: str, callee: Term, items: list[Term]) -> Term:
        results = [item if callee is NONE else self.call_value(callee, [item]) for item in items]
        made = self._list(results if name == "map" else [])
        if name == "filter":
            for item, result in zip(items, results, strict=True):
                self.machine.branch(self.is_true(result), partial(self.method, made, "append", [item], {}))
        return made

    def _of_items(self, name: str, others: Sequence[Term], items: list[Term]) -> Term | None:
        match name, others:
            case "sum", [] | [_]:
                return reduce(partial(self.apply, "+"), items, others[0] if others else ZERO)
            case "any" | "all", []:
                return (or_ if name == "any" else and_)(*map(self.is_true, items))
            case "min" | "max", []:
                self.fail(const(not items), "ValueError")
                return self._extreme(name, items or [NONE])
            case "list" | "tuple" | "reversed", []:
                return self.heap.new(
                    "tuple" if name == "tuple" else "list", list_of(items[:: -1 if name == "reversed" else 1])
                )
            case "enumerate", [] | [_]:
                return self._pairs(
                    [self.apply("+", const(n), others[0] if others else ZERO) for n in range(len(items))], items
                )
            case "set" | "frozenset", []:
                return self.bag(items)
        return None

    def bag(self, items: Sequence[Term]) -> Term | None:
        distinct = [*dict.fromkeys(items)]
        if len(distinct) > 1 and not all(each.is_constant for each in items):
            return None
        return self.heap.new("bag", list_of(distinct))

    def _extreme(self, name: str, values: list[Term]) -> Term:
        def pick(best: Term, other: Term) -> Term:
            if best.kind == other.kind and best.kind in ("int", "decimal"):
                return ops.extreme(name, [best, other])
            return ite(self.is_true(self.apply("<" if name == "min" else ">", other, best)), other, best)

        return reduce(partial(self.heap.cases, pick), values)

    def _range(self, *bounds: Term) -> Term | None:
        start, stop, step = (ZERO, *bounds, ONE) if len(bounds) == 1 else (*bounds, ONE)[:3]
        if any(each.kind != "int" for each in bounds) or not step.is_constant or not step.detail:
            return None
        if (
            start.is_constant
            and stop.is_constant
            and len(numbers := range(start.detail, stop.detail, step.detail)[: _MOST_IN_RANGE + 1]) <= _MOST_IN_RANGE
        ):
            return self._list([*map(const, numbers)])
        return self.heap.new("range", list_of([start, stop])) if step is ONE else None

    def _is_instance(self, value: Term, type_: Term) -> Term:
        if (listed := held(type_, "tuple")) and (content := self.heap.content(listed)).op == "list":
            return or_(*[self._is_instance(value, each) for each in content.args])
        name = type_.detail.rpartition(".")[2] if type_.op == "thing" and isinstance(type_.detail, str) else ""
        whole = held(value, "dict", "list", "tuple")
        own = (whole.kind,) if whole else _TYPES.get("float" if floats.is_float(value) else value.kind, ())
        is_sure = name in _EXACT_TYPES or (name in ("int", "str") and (not self.is_python_2 or name not in own))
        return const(name in own) if is_sure and (own or value is NONE) else unknown("bool")

    def _of_scalar(self, name: str, value: Term, others: Sequence[Term]) -> Term | None:
        is_number = floats.is_number(value)
        match name, others:
            case "int" | "long", []:
                if value.kind == "text":
                    return self._integer(texts.stripped(value))
                return floats.whole(value, "zero") if is_number else None
            case "float", []:
                exact = _number_in(value) if value.kind == "text" else value
                return floats.of(exact) if exact and floats.is_number(exact) else None
            case "Decimal", []:
                exact = _number_in(value) if value.kind == "text" else value
                return ops.as_kind("decimal", exact) if exact and exact.kind in ("int", "decimal") else None
            case "abs", [] if value.is_number:
                return ops.absolute(value)
            case "math.floor" | "math.ceil", [] if is_number:
                result = floats.whole(value, "floor" if name == "math.floor" else "ceil")
                return floats.of(result) if self.is_python_2 else result
            case "round", [] | [Term(op="const", kind="int", detail=0 | 1 | 2 | 3 | 4 | 5 | 6)] if is_number:
                result = floats.rounded(
                    value, others[0].detail if others else 0, half_up=self.is_python_2 and value.kind != "decimal"
                )
                if self.is_python_2 or (others and floats.is_float(value)):
                    return floats.of(result)
                return result if others and value.kind == "decimal" else ops.whole(result)
        return None

    def _integer(self, text: Term) -> Term | None:
        if text.is_constant and not re.search(r"\d", text.detail):
            self.throw(const("ValueError"))
        if (value := texts.integer_in(text)) and not value.is_known:
            self.fail(and_(not_(ops.is_digits(text)), unknown("bool")), "ValueError")
        return value

    def format(self, value: Term, spec: Term) -> Term:
        if spec is EMPTY:
            return self.text_of(value)
        if spec.is_constant and spec.kind == "text" and (found := re.fullmatch(r"\.(\d)f|d", spec.detail)):
            exact = floats.of(value) if value.kind == "decimal" and found[1] else value
            if text := texts.formatted(f"%{found[0]}", [exact], self.text_of):
                return text
        self.uncertain()
        return unknown("text")

    def method(self, owner: Term, name: str, arguments: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
        if owner.kind == "decimal" and name == "quantize" and arguments:
            return _quantized(owner, arguments[0], keywords.get("rounding") or [*arguments, NONE][1])
        if owner.kind == "text":
            return self._fill(owner, arguments, keywords) if name == "format" else self._of_text(owner, name, arguments)
        if (whole := held(owner, "list")) and name == "sort":
            return self.with_items(owner, lambda items: NONE if len(items) < 2 else None)
        if whole and not keywords:
            return self.with_items(owner, partial(self._of_list, whole, name, arguments))
        return self._of_dict(owner, table, name, arguments) if (table := held(owner, "dict")) and not keywords else None

    def _fill(self, template: Term, arguments: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
        values, parts = {**{str(n): value for n, value in enumerate(arguments)}, **keywords}, []
        try:
            fields = [*Formatter().parse(template.detail)] if template.is_constant else None
        except ValueError:
            return None
        positions = count()
        for literal, name, spec, conversion in fields or ():
            parts.append(const(literal))
            if name is not None:
                if conversion or not (value := values.get(name or str(next(positions)))):
                    return None
                parts.append(self.heap.cases(self.format, value, const(spec or "")))
        return None if fields is None else ops.concat(*parts)

    def _of_text(self, text: Term, name: str, arguments: Sequence[Term]) -> Term | None:
        match name, arguments:
            case "upper" | "lower", []:
                return texts.recased(name, text)
            case "strip", []:
                return texts.stripped(text) if text.is_ascii or self.has_bytes else ops.method("strip", text)
            case "rstrip", [] | [Term(detail="\n" | "\r\n")] if texts.lacks(bare := texts.stripped(text), " \t\r\n"):
                return bare if text in (bare, ops.concat(bare, const("\n"))) else unknown("text")
            case "startswith" | "endswith", [Term(kind="text") as part]:
                return ops.method(name, text, part)
            case "startswith" | "endswith", [parts]:
                return self.with_items(
                    parts, lambda items: or_(*[self._of_text(text, name, [e]) or unknown("bool") for e in items])
                )
            case "isdigit", []:
                return ops.is_digits(text) if text.is_ascii else unknown("bool")
            case "encode" | "decode", [] | [Term(detail="utf-8" | "utf8" | "ascii"), *_] if (
                self.is_python_2 and text.is_ascii
            ):
                return text
            case "split", [] | [Term(op="const", kind="text")]:
                fields = texts.split(text, arguments[0].detail if arguments else None)
                return self.heap.new("list", unknown() if fields is None else list_of(fields))
            case "splitlines", [] if (
                (lines := texts.split(text, "\n")) and texts.lacks(text, "\r") and lines[-1] is EMPTY
            ):
                return self._list(lines[:-1])
            case "join", [parts]:
                return self.with_items(parts, partial(_joined, text))
            case _ if name in _GIVE_TEXT:
                return unknown("text") if all(each.kind in ("text", "int") for each in arguments) else None
        return None

    def _of_list(self, whole: Object, name: str, arguments: Sequence[Term], items: list[Term]) -> Term | None:
        def become(items: Sequence[Term], result: Term = NONE) -> Term:
            self.heap.put(whole, list_of(items))
            return result

        match name, arguments:
            case "append", [value]:
                return become([*items, value])
            case "extend", [more] if held(more, "list", "tuple"):
                return self.with_items(more, lambda others: become(items + others))
            case "insert", [Term(op="const", kind="int", detail=index), value]:
                return become([*items[:index], value, *items[index:]])
            case "reverse", []:
                return become(items[::-1])
            case "pop", [] if items:
                return become(items[:-1], items[-1])
        self.heap.let_go(*arguments)
        return None

    def _of_dict(self, owner: Term, table: Object, name: str, arguments: Sequence[Term]) -> Term | None:
        def listed(content: Term) -> Term:
            if content.op not in ("record", "pairs"):
                return self.unfollowed(owner)
            if name == "copy":
                return self.heap.new("dict", content)
            pairs = entries_in(content)
            parts = [self.surplus(pair) if name.endswith("items") else pair[name.endswith("values")] for pair in pairs]
            return self.heap.new("bag" if self.is_python_2 and len(parts) > 1 else "list", list_of(parts))

        match name.removeprefix("iter"), arguments:
            case "has_key", [key]:
                return self.apply("in", key, owner)
            case "get" | "setdefault", [key] | [key, _]:
                found, default = self.lookup(table, key), [*arguments, NONE][1]
                is_absent = self.heap.is_(found, ABSENT)
                if found.op == "unknown":
                    return self.unfollowed(owner if name == "setdefault" else NONE, default)
                self.machine.branch(
                    is_absent if name == "setdefault" else FALSE, partial(self.store_item, default, owner, key)
                )
                return ite(is_absent, default, self.present(found))
            case "keys" | "values" | "items" | "copy", []:
                return self.heap.cases(listed, self.heap.content(table))
        return None


def _joined(separator: Term, items: list[Term]) -> Term | None:
    parts = [part for item in items for part in (separator, item)][1:]
    return ops.concat(*parts) if all(item.kind == "text" for item in items) else None


def _number_in(text: Term) -> Term | None:
    text = texts.stripped(text)
    if text.is_constant:
        is_plain_number = re.fullmatch(r"-?(\d{1,20}\.?\d{0,20}|\.\d{1,20})", text.detail, re.ASCII)
        return const(Decimal(text.detail)) if is_plain_number else None
    return text.args[0] if text.op == "str" else None


def _quantized(value: Term, step: Term, mode: Term) -> Term | None:
    if not step.is_constant or step.kind != "decimal" or (places := -int(Decimal(step.detail).as_tuple().exponent)) < 0:
        return None
    name = mode.detail.rpartition(".")[2] if isinstance(mode.detail, str) else mode.detail
    if name in ("ROUND_HALF_UP", "ROUND_DOWN"):
        return ops.rounded("truncate" if name == "ROUND_DOWN" else "round_half_up", value, places)
    return floats.rounded(value, places) if mode is NONE or name in ("ROUND_HALF_EVEN", "ROUND_HALF_DOWN") else None
