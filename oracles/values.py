"""Compares two values under an operation's `compare` rules, and notes which rules made a difference go away."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import islice

from modernize.formats.domains import exact_number
from modernize.formats.operations import CheckedOperation
from modernize.formats.paths import Path, PathPattern
from modernize.formats.report import TextRules
from modernize.formats.values import (
    EXACT,
    Deferred,
    FieldNumber,
    FieldText,
    Html,
    Members,
    NamedTupleFields,
    OrderedMap,
    RawRecords,
    Records,
    Rows,
    Spelled,
    Value,
    Yielded,
    to_stored,
)
from modernize.oracles.alignment import aligned, word_likeness
from modernize.oracles.mismatch import Mismatch, Rule
from modernize.oracles.rows import paired_by_key, row_and_column
from modernize.oracles.text import loose_tokens, masked, same_within

_NUMBERS = (int, float, Decimal)
_SPELLS_A_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?\s*", re.ASCII)
_MOST_PAIRS_TRIED = 40_000
_RECENT_RECORDS = 1024

Documents = Callable[[Path, str, str, Counter[Rule]], Iterator[Mismatch]]
"""Compares two HTML texts."""


class Types(Enum):
    COUNT = auto()
    """A call within one language."""
    RESHAPED = auto()
    """The same, but an expression made the value, and it has only decimals and lists to make it of."""
    IGNORED = auto()
    RECORDED = auto()
    """Also, the legacy value went through JSON, where a decimal is a string."""


@dataclass
class Rules:
    ignore: Sequence[PathPattern] = ()
    unordered: Sequence[PathPattern] = ()
    tolerance: dict[PathPattern, Decimal] = field(default_factory=dict)
    masks: Sequence[re.Pattern[str]] = ()
    is_loose: bool = False

    @classmethod
    def of(cls, operation: CheckedOperation) -> "Rules":
        compare = operation.keys.compare
        masks = [re.compile(mask) for mask in compare.mask]
        return cls(operation.ignore, operation.unordered, operation.tolerance, masks, compare.text == "loose")


def is_number(value: Value) -> bool:
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def type_name(value: Value) -> str:
    if isinstance(value, Spelled):
        return value.kind
    special = {Members: "set", Yielded: "iterator", NamedTupleFields: "tuple", OrderedMap: "array", type(None): "null"}
    plain = (bool, int, float, Decimal, str, bytes, list, tuple, dict)
    return special.get(type(value)) or next((kind.__name__ for kind in plain if isinstance(value, kind)), "nothing")


def _fingerprint(value: Value) -> str:
    """Equal for most values that match, and cheap. A pair with equal fingerprints is still compared."""
    if isinstance(value, dict):
        return " ".join(sorted(f"{key}={_fingerprint(item)}" for key, item in value.items()))
    if isinstance(value, list | tuple):
        return " ".join(map(_fingerprint, value))
    number = exact_number(value) if is_number(value) or _spells_a_number(value) else None
    return str(value).rstrip(" ") if number is None else str(number.normalize(EXACT))


def _fingerprint_at(items: Sequence[Value], index: int) -> str:
    return _fingerprint(items[index])


def _spells_a_number(value: Value) -> bool:
    return isinstance(value, str) and len(value) < 200 and bool(_SPELLS_A_NUMBER.fullmatch(value))


@dataclass
class Comparison:
    rules: Rules
    types: Types
    documents: Documents
    hidden: Counter[Rule] = field(default_factory=Counter)

    def mismatches(self, path: Path, legacy: Value, modern: Value) -> Iterator[Mismatch]:
        for pattern in self.rules.ignore:
            if pattern.names(path):
                if self._differs(path, legacy, modern, Rules()):
                    self.hidden[Rule("ignore", pattern.source)] = 1
                return
        if isinstance(legacy, Deferred) or isinstance(modern, Deferred):
            both = isinstance(legacy, Deferred) and isinstance(modern, Deferred)
            if both and legacy.form == modern.form:
                if legacy.data == modern.data:
                    return
                if not self._unordered_rule(path) and (old := legacy.raw_records()) and (new := modern.raw_records()):
                    yield from self._raw_records(path, old, new)
                    return
            legacy, modern = (each.value if isinstance(each, Deferred) else each for each in (legacy, modern))
        if isinstance(legacy, dict | list | tuple) and isinstance(modern, dict | list | tuple):
            yield from self._containers(path, legacy, modern)
        elif type(legacy) is type(modern) is not Spelled and legacy == modern:
            return
        elif isinstance(legacy, Html) and isinstance(modern, Html):
            yield from self._documents(path, legacy, modern)
        elif not self._scalars_match(path, legacy, modern):
            names = type_name(legacy), type_name(modern)
            looks_alike = names[0] != names[1] and _fingerprint(legacy) == _fingerprint(modern)
            note = " against ".join(names) if looks_alike else ""
            yield Mismatch(path, legacy, modern, note=note, text_rules=self._text_rules(path, legacy, modern))

    def _text_rules(self, path: Path, legacy: Value, modern: Value) -> TextRules | None:
        if not (isinstance(legacy, str | bytes) and isinstance(modern, str | bytes)):
            return None
        tolerance, is_unordered = self._tolerance(path), self._unordered_rule(path) is not None
        if not (self.rules.is_loose or self.rules.masks or tolerance or is_unordered):
            return None
        return TextRules(
            is_loose=self.rules.is_loose,
            is_unordered=is_unordered,
            masks=[mask.pattern for mask in self.rules.masks],
            tolerance=str(tolerance[1]) if tolerance else None,
        )

    def _differs(self, path: Path, legacy: Value, modern: Value, rules: Rules) -> bool:
        apart = Comparison(rules, self.types, self.documents)
        return any(True for _ in islice(apart.mismatches(path, legacy, modern), 1))

    def _absent(self, path: Path, legacy: Value, modern: Value, *, from_legacy: bool) -> Iterator[Mismatch]:
        if pattern := next((pattern for pattern in self.rules.ignore if pattern.names(path)), None):
            self.hidden[Rule("ignore", pattern.source)] = 1
        else:
            yield Mismatch(path, legacy, modern, missing="legacy" if from_legacy else "modern")

    def _containers(self, path: Path, legacy: Value, modern: Value) -> Iterator[Mismatch]:
        if isinstance(legacy, dict) != isinstance(modern, dict):
            legacy, modern = (
                tuple(each.values()) if isinstance(each, NamedTupleFields) else each for each in (legacy, modern)
            )
        if isinstance(legacy, dict) and isinstance(modern, dict):
            yield from self._maps(path, legacy, modern)
        elif isinstance(legacy, dict) or isinstance(modern, dict):
            # PHP has one empty array, for lists and maps alike.
            if legacy or modern or self.types is Types.COUNT:
                yield Mismatch(path, legacy, modern)
        elif self.types is Types.COUNT and type_name(legacy) != type_name(modern):
            yield Mismatch(path, legacy, modern, note=f"{type_name(legacy)} against {type_name(modern)}")
        elif isinstance(modern, Rows):
            yield from self._rows(path, legacy, modern)
        elif isinstance(legacy, Members) or isinstance(modern, Members):
            yield from self._in_any_order(path, legacy, modern)
        elif pattern := self._unordered_rule(path):
            found = list(self._in_any_order(path, legacy, modern))
            if not found and any(True for _ in self._in_order(path, legacy, modern)):
                self.hidden[Rule("unordered", pattern.source)] = 1
            yield from found
        else:
            yield from self._in_order(path, legacy, modern)

    def _unordered_rule(self, path: Path) -> PathPattern | None:
        return next((pattern for pattern in self.rules.unordered if pattern.names(path)), None)

    def _maps(self, path: Path, legacy: dict[Value, Value], modern: dict[Value, Value]) -> Iterator[Mismatch]:
        is_typed = self.types in (Types.COUNT, Types.RESHAPED)
        if not is_typed and legacy.keys() != modern.keys():
            # JSON and PHP each change the type of a key.
            legacy, modern = ({str(to_stored(key)): item for key, item in each.items()} for each in (legacy, modern))
        for key, item in legacy.items():
            if key in modern:
                yield from self.mismatches((*path, key), item, modern[key])
            else:
                yield from self._absent((*path, key), item, None, from_legacy=False)
        for key, item in modern.items():
            if key not in legacy:
                yield from self._absent((*path, key), None, item, from_legacy=True)
        if is_typed and isinstance(legacy, OrderedMap) and isinstance(modern, OrderedMap):
            orders = [key for key in legacy if key in modern], [key for key in modern if key in legacy]
            if orders[0] != orders[1] and (pattern := self._unordered_rule(path)):
                self.hidden[Rule("unordered", pattern.source)] = 1
            elif orders[0] != orders[1]:
                yield Mismatch(path, *orders, note="the keys are in another order")

    def _in_order(self, path: Path, legacy: Sequence[Value], modern: Sequence[Value]) -> Iterator[Mismatch]:
        pairs: Iterator[tuple[int | None, int | None]] = zip(range(len(legacy)), range(len(legacy)), strict=True)
        if len(legacy) != len(modern) or isinstance(legacy, Records):
            prints = [list(map(_fingerprint, each)) for each in (legacy, modern)]
            pairs = aligned(prints[0], prints[1], word_likeness(prints[0], prints[1]))
        return self._paired(path, legacy, modern, pairs)

    def _raw_records(self, path: Path, legacy: RawRecords, modern: RawRecords) -> Iterator[Mismatch]:
        """Records with the same bytes are never decoded."""
        old, new = (lru_cache(_RECENT_RECORDS)(partial(_fingerprint_at, each)) for each in (legacy, modern))
        pairs = aligned(legacy.raw, modern.raw, lambda left, right: word_likeness([old(left)], [new(right)])(0, 0))
        changed = ((a, b) for a, b in pairs if a is None or b is None or legacy.raw[a] != modern.raw[b])
        return self._paired(path, legacy, modern, changed)

    def _paired(
        self,
        path: Path,
        legacy: Sequence[Value],
        modern: Sequence[Value],
        pairs: Iterator[tuple[int | None, int | None]],
    ) -> Iterator[Mismatch]:
        for left, right in pairs:
            index = right if left is None else left
            old, new = None if left is None else legacy[left], None if right is None else modern[right]
            if left is None or right is None:
                found = self._absent((*path, index), old, new, from_legacy=left is None)
            else:
                found = self.mismatches((*path, index), old, new)
            for mismatch in found:
                if isinstance(legacy, Records | RawRecords) and path[0] == "files":
                    mismatch.field = _record_and_field(mismatch.path[len(path) :], legacy)
                yield mismatch

    def _in_any_order(self, path: Path, legacy: Sequence[Value], modern: Sequence[Value]) -> Iterator[Mismatch]:
        def match(left: int, right: int) -> bool:
            return not self._differs((*path, left), legacy[left], modern[right], self.rules)

        by_print: dict[Hashable, list[int]] = defaultdict(list)
        for right in reversed(range(len(modern))):
            by_print[_fingerprint(modern[right])].append(right)
        partners: dict[int, int] = {}
        for left, item in enumerate(legacy):
            candidates = by_print.get(_fingerprint(item), [])
            found = next((n for n in reversed(range(len(candidates))) if match(left, candidates[n])), None)
            if found is not None:
                partners[left] = candidates.pop(found)
        lefts = [left for left in range(len(legacy)) if left not in partners]
        rights = sorted(right for candidates in by_print.values() for right in candidates)
        if len(lefts) * len(rights) <= _MOST_PAIRS_TRIED:
            # Under a tolerance or an ignored field, items can match whose fingerprints do not.
            near = _largest_matching({left: [right for right in rights if match(left, right)] for left in lefts})
            partners |= near
            yield from self._paired(path, legacy, modern, iter(near.items()))
            lefts, rights = [n for n in lefts if n not in near], [n for n in rights if n not in near.values()]
        lefts.sort(key=lambda left: _fingerprint(legacy[left]))
        rights.sort(key=lambda right: _fingerprint(modern[right]))
        old, new = [_fingerprint(legacy[n]) for n in lefts], [_fingerprint(modern[n]) for n in rights]
        rest = aligned(old, new, word_likeness(old, new))
        pairs = ((None if a is None else lefts[a], None if b is None else rights[b]) for a, b in rest)
        yield from self._paired(path, legacy, modern, pairs)

    def _rows(self, path: Path, legacy: Sequence[Value], modern: Rows) -> Iterator[Mismatch]:
        if legacy == modern:
            return
        key = (legacy.key if isinstance(legacy, Rows) else ()) or modern.key
        if not all(isinstance(row, dict) and row.keys() >= set(key) for row in (*legacy, *modern)):
            key = ()
        is_ignored = any(pattern.covers((*path, 0, column)) for pattern in self.rules.ignore for column in key)
        is_masked = any(mask.search(str(row[each])) for mask in self.rules.masks for row in legacy for each in key)
        if not key or is_ignored or is_masked:
            found = self._in_any_order(path, legacy, modern)
        else:
            found = self._paired(path, legacy, modern, paired_by_key(key, legacy, modern, _fingerprint))
        for mismatch in found:
            inner = mismatch.path[len(path) :]
            rows = modern if len(inner) == 1 and mismatch.missing == "legacy" else legacy
            mismatch.field = row_and_column(key, rows[inner[0]], inner)
            yield mismatch

    def _documents(self, path: Path, legacy: str, modern: str) -> Iterator[Mismatch]:
        for mismatch in self.documents(path, legacy, modern, self.hidden):
            are_texts = isinstance(mismatch.legacy, str) and isinstance(mismatch.modern, str)
            if not (are_texts and not mismatch.note and self._texts_match(path, mismatch.legacy, mismatch.modern)):
                if not mismatch.note:
                    mismatch.text_rules = self._text_rules(path, mismatch.legacy, mismatch.modern)
                yield mismatch

    def _scalars_match(self, path: Path, legacy: Value, modern: Value) -> bool:
        pair = (legacy, modern)
        if self.types in (Types.COUNT, Types.RESHAPED) and type_name(legacy) != type_name(modern):
            made = self.types is Types.RESHAPED and any(isinstance(each, Decimal) for each in pair)
            if not (made or any(isinstance(each, FieldNumber) for each in pair)):
                return False
        if isinstance(legacy, str) and isinstance(modern, str):
            if isinstance(legacy, FieldText) or isinstance(modern, FieldText):
                legacy, modern = legacy.rstrip(" "), modern.rstrip(" ")
            return legacy == modern or self._texts_match(path, legacy, modern)
        if isinstance(legacy, str | bytes) and isinstance(modern, str | bytes) and self.types is not Types.COUNT:
            texts = [each.decode(errors="surrogateescape") if isinstance(each, bytes) else each for each in pair]
            return texts[0] == texts[1] or self._texts_match(path, *texts)
        if self.types is Types.RECORDED and isinstance(modern, float) and legacy == to_stored(modern):
            return True  # JSON has no infinity and no NaN.
        text_may_spell = self.types is Types.RECORDED or any(isinstance(each, FieldNumber) for each in pair)
        if all(is_number(each) or (text_may_spell and _spells_a_number(each)) for each in pair):
            return self._numbers_match(path, legacy, modern)
        return False

    def _tolerance(self, path: Path) -> tuple[PathPattern, Decimal] | None:
        covering = (entry for entry in self.rules.tolerance.items() if entry[0].covers(path))
        return max(covering, key=lambda entry: len(entry[0].keys), default=None)

    def _numbers_match(self, path: Path, legacy: Value, modern: Value) -> bool:
        old, new = exact_number(legacy), exact_number(modern)
        if old is None or new is None:
            return bool(
                legacy == modern or all(isinstance(each, float) and math.isnan(each) for each in (legacy, modern))
            )
        if old == new:
            return True
        if (found := self._tolerance(path)) and EXACT.subtract(old, new).copy_abs() <= found[1]:
            self.hidden[Rule("tolerance", found[0].source)] = 1
            return True
        return False

    def _texts_match(self, path: Path, legacy: str, modern: str) -> bool:
        """For texts that are not equal as they stand."""
        rules = self.rules
        used = [Rule("mask", mask.pattern) for mask in rules.masks if mask.findall(legacy) != mask.findall(modern)]
        old, new = masked(legacy, rules.masks), masked(modern, rules.masks)
        if used and len(path) == 1 and not any(map(str.isalnum, masked(legacy, rules.masks, by=""))):
            used += [rule._replace(key="whole-mask") for rule in used]
        if old != new and (pattern := self._unordered_rule(path)):
            key = (lambda line: str(loose_tokens(line))) if rules.is_loose else None
            old, new = ("\n".join(sorted(text.split("\n"), key=key)) for text in (old, new))
            used.append(Rule("unordered", pattern.source))
        if old == new:
            pass
        elif rules.is_loose and loose_tokens(old) == loose_tokens(new):
            used.append(Rule("text", "loose"))
        elif (found := self._tolerance(path)) and same_within(old, new, found[1], is_loose=rules.is_loose):
            used.append(Rule("tolerance", found[0].source))
        else:
            return False
        self.hidden |= Counter(used)
        return True


def _largest_matching(candidates: dict[int, list[int]]) -> dict[int, int]:
    """Nearness is not transitive, so the first match for one item may be the only one for another."""
    taken_by: dict[int, int] = {}

    def place(left: int, tried: set[int]) -> bool:
        for right in sorted(candidates[left], key=taken_by.__contains__):
            if right not in tried:
                tried.add(right)
                if right not in taken_by or place(taken_by[right], tried):
                    taken_by[right] = left
                    return True
        return False

    for left in candidates:
        place(left, set())
    return {left: right for right, left in taken_by.items()}


def _record_and_field(inner: Path, records: Records | RawRecords) -> str:
    index, *keys = inner
    names = [
        records.field_names.get(key, "FILLER" if key.startswith("filler_") else key)
        for key in keys
        if isinstance(key, str)
    ]
    subscripts = ", ".join(str(key + 1) for key in keys if isinstance(key, int))
    return f"record {index + 1}" + (f", {names[-1]}" if names else "") + (f"({subscripts})" if subscripts else "")
