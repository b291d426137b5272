"""PHP's own functions, as far as they are followed."""

import posixpath
import re
from abc import ABC
from collections.abc import Sequence
from functools import partial, reduce

from modernize.languages.php.rules.operators import (
    Operators,
    entries_of,
    is_never_numeric,
    is_scalar,
)
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.inputs import count_of
from modernize.languages.symbolic.scripts import floats, texts
from modernize.languages.symbolic.scripts.heap import ABSENT, is_collection
from modernize.languages.symbolic.terms import (
    EMPTY,
    FALSE,
    NONE,
    TRUE,
    ZERO,
    Term,
    and_,
    const,
    ite,
    list_of,
    not_,
    or_,
    unknown,
    walk,
)

SORTS = re.compile(r"(r|a|ar|k|kr|u|ua|uk|nat|natcase)?sort|shuffle")
_CHANGES_FIRST = re.compile(
    rf"{SORTS.pattern}|array_(push|pop|shift|unshift|splice|walk\w*|multisort)|settype|mb_convert_variables"
)
_FILLS_THE_REST = re.compile(
    r"preg_match(_all)?|eregi?|[sf]scanf|(mb_)?parse_str|exec|system|passthru|p?fsockopen|headers_sent|flock"
    r"|similar_text|\w*bind_?(param|result|column|by_name)|array_multisort|getimagesize|openssl_\w+"
)
_COUNTS_AT = {"str_replace": 3, "str_ireplace": 3, "preg_replace": 4, "preg_replace_callback": 4}
_GIVES_TEXT = re.compile(
    r"[lr]?trim|ucfirst|lcfirst|ucwords|nl2br|htmlspecialchars|htmlentities|number_format|str_pad|str_repeat|md5|sha1"
    r"|(raw)?url(en|de)code|(add|strip)slashes|strip_tags|strto(upper|lower)|wordwrap|strrev"
)
_CASTS = {"intval": "(int)", "floatval": "(float)", "doubleval": "(float)", "strval": "(string)"}
_TYPE_TESTS = {"is_null": "none", "is_string": "text", "is_bool": "bool", "is_int": "int", "is_integer": "int"}
_CHARACTERS_ESCAPED = {"htmlspecialchars": "<>&\"'", "h": "<>&\"'", "addslashes": "\\\"'", "stripslashes": "\\"}


def changes_argument(name: str, position: int) -> bool:
    """Whether that function or method of PHP's takes the argument by reference."""
    is_rest = position and _FILLS_THE_REST.fullmatch(name) and (position > 1 or not name.startswith(("preg", "ereg")))
    return bool(is_rest or (not position and _CHANGES_FIRST.fullmatch(name)) or _COUNTS_AT.get(name) == position)


def _has_rare_space(term: Term) -> bool:
    """PHP also trims a null and a vertical tab."""
    return term.kind == "text" and any("\0" in each or "\v" in each for each in term.options or ())


class Library(Operators, ABC):
    """The layer of `Execution` that knows PHP's functions without effects."""

    def function(self, name: str, *arguments: Term) -> Term:
        if result := self._of_array(name, arguments) or self._of_scalar(name, arguments):
            return result
        if _GIVES_TEXT.fullmatch(name) and all(map(is_scalar, arguments)) and self.version < (8, 0):
            return unknown("text")
        return self.unfollowed(*arguments)

    def _of_array(self, name: str, arguments: Sequence[Term]) -> Term | None:
        def with_entries(position: int) -> Term:
            others = [*arguments[:position], *arguments[position + 1 :]]

            def take(whole: Term) -> Term:
                result = self._of_entries(name, entries_of(whole), others) if whole.op in ("list", "record") else None
                return result or self.unfollowed(*arguments)

            return self.heap.whole(take, arguments[position])

        match name, arguments:
            case "count" | "sizeof", [whole] if is_collection(whole):
                return count_of(whole)
            case "is_array", [value] if is_collection(value) or is_scalar(value):
                return const(is_collection(value))
            case "array_key_exists", [key, whole] if is_collection(whole):
                found = self.lookup(whole, key)
                return unknown("bool") if found.op == "unknown" else not_(self.heap.is_(found, ABSENT))
            case "in_array" | "implode" | "join", [_, whole, *_] if is_collection(whole):
                return with_entries(1)
            case "array_sum" | "array_keys" | "array_values" | "min" | "max", [whole] if is_collection(whole):
                return with_entries(0)
        return None

    def _of_entries(self, name: str, entries: dict[object, Term], others: list[Term]) -> Term | None:
        values = [*entries.values()]
        match name, others:
            case "in_array", [wanted] | [wanted, Term(op="const")]:
                sign = "===" if others[1:] and others[1].detail else "=="
                return or_(*[self.is_true(self.apply(sign, wanted, each)) for each in values])
            case "implode" | "join", [separator]:
                return self.apply("concat", *[part for each in values for part in (separator, each)][1:])
            case "array_sum", []:
                return reduce(partial(self.apply, "+"), values, ZERO)
            case "array_keys" | "array_values", []:
                return list_of(values if name == "array_values" else map(const, entries))
            case "min" | "max", [] if values:
                return self._extreme(name, values)
        return None

    def _extreme(self, name: str, values: Sequence[Term]) -> Term:
        def pick(best: Term, other: Term) -> Term:
            if best.kind == other.kind == "int":
                return ops.extreme(name, [best, other])
            is_better = self.is_true(self.apply("<" if name == "min" else ">", other, best))
            return ite(is_better, other, best) if floats.is_number(best) and floats.is_number(other) else unknown()

        return reduce(partial(self.heap.cases, pick), values)

    def _of_scalar(self, name: str, arguments: Sequence[Term]) -> Term | None:
        if not arguments or not all(map(is_scalar, arguments)):
            return None
        value, *others = arguments
        match name, others:
            case _, [] if name in _CASTS:
                return self.apply(_CASTS[name], value)
            case _, [] if name in _TYPE_TESTS:
                if "int" in name and floats.is_number(value) and value.kind != "int":
                    return unknown("bool")
                return const(value.kind == _TYPE_TESTS[name])
            case "is_numeric", []:
                return self._is_numeric(value)
            case "ctype_digit", [] if value.kind == "text" and value.op != "str":
                return ops.is_digits(value)
            case "min" | "max", [_, *_]:
                return self._extreme(name, arguments)
            case "abs" | "floor" | "ceil" | "round" | "number_format" | "intdiv", _:
                return self.heap.cases(
                    lambda number: self._of_number(name, number, others) or unknown(), self.number(value)
                )
            case "sprintf", _ if value.is_constant and value.kind == "text":
                return texts.formatted(value.detail, others, self.text_of)
            case "explode", [text] if value.is_constant and value.kind == text.kind == "text":
                return list_of(fields) if (fields := texts.split(text, value.detail)) else None
        return self._of_text(name, self.text_of(value), others)

    def _is_numeric(self, value: Term) -> Term:
        if value.kind != "text" or value.op == "str":
            return const(value.op == "str" or floats.is_number(value))
        if is_never_numeric(value) or not value.is_known:
            return FALSE if value.is_known else unknown("bool")
        has_no_digit = and_(*[not_(ops.contains(const(digit), value)) for digit in "0123456789"])
        is_word = or_(ops.equal(value, EMPTY), ops.consists_of(value, "abcdefghijklmnopqrstuvwxyz."))
        return or_(ops.is_digits(value), and_(not_(has_no_digit if value.is_constant else is_word), unknown("bool")))

    def _of_number(self, name: str, value: Term, others: Sequence[Term]) -> Term | None:
        if not floats.is_number(value) or value.kind == "number":
            return None
        if name == "intdiv" and len(others) == 1 and value.kind == others[0].kind == "int":
            self.fail(ops.equal(others[0], ZERO), "DivisionByZeroError")
            return ops.whole(ops.arithmetic("/", value, others[0]))
        if not all(each.is_constant for each in others):
            return None
        match name, [each.detail for each in others]:
            case "abs", [] if value.is_number:
                return ops.absolute(value)
            case "floor" | "ceil", []:
                return floats.of(floats.whole(value, "floor" if name == "floor" else "ceil"))
            case "round", [] | [0 | 1 | 2 | 3 | 4 | 5 | 6]:
                return floats.of(floats.rounded(value, others[0].detail if others else 0, half_up=True))
            case "number_format", [1 | 2 | 3 | 4 as places] | [1 | 2 | 3 | 4 as places, ".", _]:
                text = floats.fixed(value, places)
                if others[2:] == [EMPTY]:
                    return text
                is_short = and_(floats.compare("<", value, const(999)), floats.compare(">", value, const(-999)))
                return ite(is_short, text, unknown("text"))
        return None

    def _of_text(self, name: str, text: Term, others: Sequence[Term]) -> Term | None:
        match name, others:
            case "trim" | "rtrim" | "chop", _ if any(map(_has_rare_space, walk(text))):
                return None
            case "trim", []:
                return texts.stripped(text)
            case "rtrim" | "chop", [] | [Term(detail="\n" | "\r\n")] if texts.lacks(
                bare := texts.stripped(text), " \t\r\n"
            ):
                return bare if text in (bare, ops.concat(bare, const("\n"))) else unknown("text")
            case "strtoupper" | "strtolower", []:
                return texts.recased(name[-5:], text)
            case "strlen" | "mb_strlen", _:
                return ops.length(text) if text.is_ascii else ite(ops.equal(text, EMPTY), ZERO, unknown("int"))
            case "substr" | "mb_substr", [Term(op="const", kind="int"), *_] if text.is_ascii:
                start, length = others[0].detail, [*others, const(2**31)][1]
                if start >= 0 and length.is_constant and length.kind == "int" and length.detail > 0:
                    part = ops.sliced(text, start, start + length.detail if others[1:] else None)
                    return ite(ops.compare(">", ops.length(text), const(start)), part, unknown())
            case "str_contains", [Term(kind="text") as part]:
                return ops.contains(part, text)
            case "str_starts_with" | "str_ends_with", [Term(kind="text") as part]:
                return ops.method(name[4:].replace("_", ""), text, part)
            case "strpos", [Term(kind="text") as part] if part.low:
                later = ite(ops.contains(part, text), unknown("int").within(1, 2**31), FALSE)
                return ite(ops.method("startswith", text, part), ZERO, later)
            case "dirname", [] if text.is_constant and text.detail.count("/") > 1 and not text.detail.endswith("/"):
                return const(posixpath.dirname(text.detail))
            case _ if name in _CHARACTERS_ESCAPED and text.is_ascii and texts.lacks(text, _CHARACTERS_ESCAPED[name]):
                return text
        return None

    def changed_array(self, name: str, whole: Term, others: Sequence[Term]) -> tuple[Term, Term] | None:
        """For a function that changes its first argument: that argument afterwards, and the result."""
        if whole.op == "list" and name == "array_push":
            return list_of([*whole.args, *others]), const(len(whole.args) + len(others))
        if whole.op == "list" and name == "array_pop":
            return list_of(whole.args[:-1]), [NONE, *whole.args][-1]
        if whole.op == "list" and name == "array_shift":
            return list_of(whole.args[1:]), [*whole.args, NONE][0]
        return (whole, TRUE) if whole.op == "list" and len(whole.args) < 2 and SORTS.fullmatch(name) else None
