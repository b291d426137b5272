"""Compares two numbers or two texts under an operation's `compare` rules."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto

from modernize.formats.domains import exact_number
from modernize.formats.operations import CheckedOperation
from modernize.formats.paths import Path, PathPattern
from modernize.formats.values import (
    EXACT,
    FieldNumber,
    FieldText,
    Instance,
    Members,
    NamedTupleFields,
    OrderedMap,
    Plotted,
    ScaledDecimal,
    Spelled,
    StrayBlob,
    Value,
    Yielded,
    to_stored,
)
from modernize.oracles.built_in import BUILT_IN, CUT
from modernize.oracles.mismatch import WHOLE_MASK, ComparisonRule, Mismatch, built_in
from modernize.oracles.order import in_one_order
from modernize.oracles.python2_strings import as_the_port_has_it
from modernize.oracles.text import is_all_masked, loose_tokens, masked, same_within

_NUMBERS = (int, float, Decimal)
_SINGLE_PRECISION = 3e-7
_TYPE_NAMES: dict[type, str] = {
    Members: "set",
    Yielded: "iterator",
    NamedTupleFields: "tuple",
    OrderedMap: "array",
    type(None): "null",
    **{kind: kind.__name__ for kind in (bool, int, float, Decimal, str, bytes, list, tuple, dict)},
}
"""Each subclass stands before its base."""
_SPELLS_A_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?\s*", re.ASCII)

Documents = Callable[[Path, str, str, Counter[ComparisonRule]], Iterator[Mismatch]]
"""Compares two HTML texts."""


class Types(Enum):
    """How far the type of a value counts, besides the value."""

    STRICT = auto()
    """A call within one language."""
    RESHAPED = auto()
    """The same, but an expression made the value, and it has only decimals and lists to make it of."""
    IGNORED = auto()
    """Across languages or bindings, where only the value can be the same."""
    RECORDED = auto()
    """Also, the legacy value went through JSON, where a decimal is a string."""


@dataclass
class CompareOptions:
    """An operation's `compare` table, compiled."""

    ignore: Sequence[PathPattern] = ()
    unordered: Sequence[PathPattern] = ()
    tolerance: dict[PathPattern, Decimal] = field(default_factory=dict)
    masks: Sequence[re.Pattern[str]] = ()
    is_loose: bool = False

    @classmethod
    def of(cls, operation: CheckedOperation) -> "CompareOptions":
        compare = operation.keys.compare
        masks = [re.compile(mask) for mask in compare.mask]
        return cls(operation.ignore, operation.unordered, operation.tolerance, masks, compare.text == "loose")


def is_number(value: Value) -> bool:
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def type_name(value: Value) -> str:
    if isinstance(value, Spelled):
        return value.kind
    return next((name for kind, name in _TYPE_NAMES.items() if isinstance(value, kind)), "nothing")


def fingerprint(value: Value) -> str:
    """Equal for most values that match, and cheap. A pair with equal fingerprints is still compared."""
    if isinstance(value, Instance) and value.private:
        named = (("" if key in value.private else key, item) for key, item in value.items())
        return " ".join(sorted(f"{key}={fingerprint(item)}" for key, item in named))
    if isinstance(value, dict):
        return " ".join(sorted(f"{key}={fingerprint(item)}" for key, item in value.items()))
    if isinstance(value, list | tuple):
        return " ".join(map(fingerprint, value))
    number = exact_number(value) if is_number(value) or _spells_a_number(value) else None
    return str(value).rstrip(" ") if number is None else str(number.normalize(EXACT))


def _spells_a_number(value: Value) -> bool:
    return isinstance(value, str) and len(value) < 200 and bool(_SPELLS_A_NUMBER.fullmatch(value))


@dataclass
class ScalarComparison:
    """The rules of one comparison, what they have hidden so far, and how they apply to single values."""

    rules: CompareOptions
    types: Types
    documents: Documents
    hidden: Counter[ComparisonRule] = field(default_factory=Counter)
    python2_str: str | None = None
    """Set where the legacy side is a call in Python 2, and the port is not."""
    renamed_class: tuple[str, str] | None = None

    @property
    def _is_typed(self) -> bool:
        return self.types in (Types.STRICT, Types.RESHAPED)

    def _hide(self, key: str, value: str, path: Path, legacy: Value, modern: Value) -> None:
        example = Mismatch(path, legacy, modern)
        if key in (BUILT_IN, CUT):
            self.hidden[built_in(value, example, key)] = 1
        else:
            self.hidden[ComparisonRule(key, value, example=example)] = 1

    def _has_other_places(self, path: Path, legacy: Value, modern: Value) -> bool:
        """Two decimals of one value, which the code itself made, and which print differently."""
        if not (isinstance(legacy, ScaledDecimal) and isinstance(modern, ScaledDecimal) and self._is_typed):
            return False
        if legacy != modern or str(legacy) == str(modern):
            return False
        if found := self._tolerance(path):
            self._hide("tolerance", found[0].source, path, legacy, modern)
        return not found

    def _scalars_match(self, path: Path, legacy: Value, modern: Value) -> bool:
        spelled = as_the_port_has_it(legacy, modern, self.python2_str) if self.python2_str else legacy
        if spelled is not legacy and spelled == modern:
            self._hide(BUILT_IN, "python2-str", path, legacy, modern)
            return True
        pair = (legacy, modern)
        if self._is_typed and type_name(legacy) != type_name(modern):
            made = self.types is Types.RESHAPED and any(isinstance(each, Decimal) for each in pair)
            if not (made or any(isinstance(each, FieldNumber) for each in pair)):
                return False
        if isinstance(legacy, str) and isinstance(modern, str):
            if isinstance(legacy, FieldText) or isinstance(modern, FieldText):
                legacy, modern = legacy.rstrip(" "), modern.rstrip(" ")
            return legacy == modern or self._texts_match(path, legacy, modern)
        is_stray = any(isinstance(each, StrayBlob) for each in pair) and self.types is not Types.RECORDED
        if is_stray and any(isinstance(each, str) for each in pair):
            return False
        if isinstance(legacy, str | bytes) and isinstance(modern, str | bytes) and self.types is not Types.STRICT:
            texts = [each.decode(errors="surrogateescape") if isinstance(each, bytes) else each for each in pair]
            return texts[0] == texts[1] or self._texts_match(path, *texts)
        if self.types is Types.RECORDED and isinstance(modern, float) and legacy == to_stored(modern):
            return True  # JSON has no infinity and no NaN.
        text_may_spell = self.types is Types.RECORDED or any(isinstance(each, FieldNumber) for each in pair)
        if all(is_number(each) or (text_may_spell and _spells_a_number(each)) for each in pair):
            return self._numbers_match(path, legacy, modern)
        return False

    def _unordered_rule(self, path: Path) -> PathPattern | None:
        return next((pattern for pattern in self.rules.unordered if pattern.names(path) and not pattern.parts), None)

    def _tolerance(self, path: Path) -> tuple[PathPattern, Decimal] | None:
        covering = (entry for entry in self.rules.tolerance.items() if entry[0].covers(path))
        return max(covering, key=lambda entry: len(entry[0].keys), default=None)

    def _numbers_match(self, path: Path, legacy: Value, modern: Value) -> bool:
        old, new = exact_number(legacy), exact_number(modern)
        if old is None or new is None:
            are_nan = all(isinstance(each, float) and math.isnan(each) for each in (legacy, modern))
            return are_nan or bool(legacy == modern)
        if old == new:
            return True
        if isinstance(modern, Plotted) and math.isclose(old, new, rel_tol=_SINGLE_PRECISION):
            return True
        if (found := self._tolerance(path)) and EXACT.subtract(old, new).copy_abs() <= found[1]:
            self._hide("tolerance", found[0].source, path, legacy, modern)
            return True
        return False

    def _texts_match(self, path: Path, legacy: str, modern: str, *, is_part: bool = False) -> bool:
        """For texts that are not equal as they stand. `is_part` is for a piece of a document, such as a link."""
        rules = self.rules
        used = [
            ComparisonRule("mask", mask.pattern) for mask in rules.masks if mask.findall(legacy) != mask.findall(modern)
        ]
        old, new = masked(legacy, rules.masks), masked(modern, rules.masks)
        if used and len(path) == 1 and not is_part and is_all_masked(legacy, rules.masks):
            used += [rule._replace(key=WHOLE_MASK) for rule in used]
        if old != new and (by_parts := [each for each in rules.unordered if each.parts and each.names(path)]):
            old, new = (in_one_order(text, [each.parts for each in by_parts]) for text in (old, new))
            used += [ComparisonRule("unordered", each.source) for each in by_parts]
        if old != new and (pattern := self._unordered_rule(path)):
            key = (lambda line: str(loose_tokens(line))) if rules.is_loose else None
            old, new = ("\n".join(sorted(text.split("\n"), key=key)) for text in (old, new))
            used.append(ComparisonRule("unordered", pattern.source))
        if old == new:
            pass
        elif rules.is_loose and loose_tokens(old) == loose_tokens(new):
            used.append(ComparisonRule("text", "loose"))
        elif (found := self._tolerance(path)) and same_within(old, new, found[1], is_loose=rules.is_loose):
            used.append(ComparisonRule("tolerance", found[0].source))
        else:
            return False
        example = Mismatch(path, legacy, modern)
        self.hidden |= Counter(rule._replace(example=example) for rule in used)
        return True
