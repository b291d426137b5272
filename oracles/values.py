"""Compares two values under an operation's `compare` rules, and notes which rules made a difference go away."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from modernize.formats.overlays import Overlaid, described_alike
from modernize.formats.paths import Path
from modernize.formats.report import TextRules
from modernize.formats.values import (
    Classed,
    Closure,
    Cut,
    Deferred,
    Html,
    Instance,
    Members,
    NamedTupleFields,
    Opaque,
    OrderedDictItems,
    OrderedMap,
    Pieces,
    RawRecords,
    Records,
    Rows,
    Spelled,
    Value,
    Yielded,
    to_stored,
)
from modernize.oracles.alignment import IndexPair, aligned, largest_matching, word_likeness
from modernize.oracles.built_in import BUILT_IN, CUT, UNREAD_RESULT
from modernize.oracles.mismatch import ComparisonRule, Mismatch
from modernize.oracles.objects import CLASS, Match, as_private, is_same_class, paired_fields
from modernize.oracles.python2_strings import as_the_port_has_it
from modernize.oracles.rows import paired_by_key, record_and_field, row_and_column
from modernize.oracles.scalars import CompareOptions, ScalarComparison, Types, fingerprint, type_name
from modernize.oracles.sqlite_files import as_databases

_MOST_PAIRS_TRIED = 40_000
"""Leftovers of two unordered lists are tried each against each up to this. Above it, near items may be missed."""
_RECENT_RECORDS = 1024
"""Fingerprints that are kept while a large file is aligned, which asks for each several times in a row."""
_SPECIAL = (Classed, Closure, Cut, Opaque, Overlaid, Pieces)
_RECORDED_CUTS = ("...", "*NESTED TOO DEEPLY*")
_DEPTH_OF_RECORDED_CUTS = 40
"""Stored cases may have one of those texts in place of what lay this deep."""


def _fingerprint_at(items: Sequence[Value], index: int) -> str:
    return fingerprint(items[index])


class ValueComparison(ScalarComparison):
    """Walks two values side by side, and yields their mismatches."""

    def mismatches(self, path: Path, legacy: Value, modern: Value) -> Iterator[Mismatch]:
        for pattern in self.rules.ignore:
            if pattern.names(path):
                apart = replace(self, rules=CompareOptions(), hidden=Counter())
                if found := next(apart.mismatches(path, legacy, modern), None):
                    self.hidden[ComparisonRule("ignore", pattern.source, example=found)] = 1
                elif any(rule.key == CUT for rule in apart.hidden):
                    self._hide("ignore", pattern.source, path, legacy, modern)
                return
        if len(path) >= _DEPTH_OF_RECORDED_CUTS and self.types is Types.RECORDED and legacy in _RECORDED_CUTS:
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
        if len(path) == 2 and path[0] == "files":
            legacy, modern = as_databases(legacy, modern)
        if isinstance(legacy, _SPECIAL) or isinstance(modern, _SPECIAL):
            yield from self._special(path, legacy, modern)
        else:
            yield from self._plain(path, legacy, modern)

    def _plain(self, path: Path, legacy: Value, modern: Value) -> Iterator[Mismatch]:
        if isinstance(legacy, dict | list | tuple) and isinstance(modern, dict | list | tuple):
            yield from self._containers(path, legacy, modern)
        elif self._has_other_places(path, legacy, modern):
            yield Mismatch(path, legacy, modern, note="the same number, which prints in another way")
        elif type(legacy) is type(modern) is not Spelled and legacy == modern:
            return
        elif isinstance(legacy, Html) and isinstance(modern, Html):
            yield from self._documents(path, legacy, modern)
        elif not self._scalars_match(path, legacy, modern):
            names = type_name(legacy), type_name(modern)
            looks_alike = names[0] != names[1] and fingerprint(legacy) == fingerprint(modern)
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

    def _special(self, path: Path, legacy: Value, modern: Value) -> Iterator[Mismatch]:
        """Where either side has a class of its own or several descriptions, or was not read whole."""
        pair = legacy, modern
        is_recorded = self.types is Types.RECORDED
        if isinstance(legacy, Overlaid) or isinstance(modern, Overlaid):
            yield from self.mismatches(path, *described_alike(legacy, modern))
        elif cut := next((each for each in pair if isinstance(each, Cut)), None):
            self._hide(CUT, "endless-value", path, cut, cut)
        elif isinstance(legacy, Opaque) or isinstance(modern, Opaque):
            # One version of a library may spell an object that another does not.
            is_spelled = any(isinstance(each, Spelled) and f"<{each.kind}>" in pair for each in pair)
            if is_recorded or is_spelled or all(isinstance(each, Opaque | Instance | Closure) for each in pair):
                self._count_unread(path, legacy, modern)
            else:
                yield Mismatch(path, legacy, modern)
        elif any(isinstance(each, Closure) for each in pair) and legacy == modern:
            self._count_unread(path, legacy, modern)
        elif isinstance(legacy, Pieces) != isinstance(modern, Pieces) and self.types is Types.IGNORED:
            self._hide(CUT, "endless-value", path, "only one side sends a value this deep in pieces", None)
        elif self._has_another_class(path, legacy, modern):
            names = [each.kind if isinstance(each, Classed) else type_name(each) for each in pair]
            found = list(self.mismatches((*path, CLASS), names[0], names[1]))
            yield from found or self._plain(path, legacy, modern)
        else:
            yield from self._plain(path, legacy, modern)

    def _count_unread(self, path: Path, legacy: Value, modern: Value) -> None:
        if path == ("result",):
            self._hide(CUT, UNREAD_RESULT, path, legacy, modern)
        else:
            self._hide(BUILT_IN, "library-object", path, legacy, modern)

    def _has_another_class(self, path: Path, legacy: Value, modern: Value) -> bool:
        with_a_class = [each for each in (legacy, modern) if isinstance(each, Classed)]
        # An expression can make only plain values. The class of `self` is the manifest's own choice.
        fewest = 1 if self.types is Types.STRICT else 2
        if not self._is_typed or len(with_a_class) < fewest or path == ("self",) or None in (legacy, modern):
            return False
        if not is_same_class(legacy, modern, self.renamed_class):
            return True
        if len(with_a_class) == 1:
            self._hide(BUILT_IN, "subclass", (*path, CLASS), type_name(legacy), modern.kind)
        return False

    def _matches(self, path: Path, legacy: Value, modern: Value) -> bool:
        """What the rules hid counts only if the two do match."""
        apart = replace(self, hidden=Counter())
        if next(apart.mismatches(path, legacy, modern), None):
            return False
        self.hidden |= apart.hidden
        return True

    def _absent(self, path: Path, legacy: Value, modern: Value, *, from_legacy: bool) -> Iterator[Mismatch]:
        mismatch = Mismatch(path, legacy, modern, missing="legacy" if from_legacy else "modern")
        if pattern := next((pattern for pattern in self.rules.ignore if pattern.names(path)), None):
            self.hidden[ComparisonRule("ignore", pattern.source, example=mismatch)] = 1
        else:
            yield mismatch

    def _objects(self, path: Path, legacy: dict[Value, Value], modern: dict[Value, Value]) -> Iterator[Mismatch]:
        if self.python2_str == "text result":
            yield from replace(self, python2_str="binary")._objects(path, legacy, modern)
            return

        def are_equal(name: Value, old: Value, new: Value) -> bool:
            return self._matches((*path, name), *as_private(old, new))

        are_objects = isinstance(legacy, Instance) and isinstance(modern, Instance)
        fields = paired_fields(
            legacy,
            modern,
            are_equal,
            is_recorded=self.types is Types.RECORDED,
            names_differ=are_objects and self.types is Types.IGNORED,
        )
        for match, name, old, new in fields:
            inner = (*path, name)
            if match is Match.PUBLIC:
                yield from self.mismatches(inner, old, new)
            elif match is Match.ONLY_MODERN and path == ("self",):
                self._hide(BUILT_IN, "added-field", inner, old, new)
            elif match in (Match.ONLY_LEGACY, Match.ONLY_MODERN):
                yield from self._absent(inner, old, new, from_legacy=match is Match.ONLY_MODERN)
            else:
                if match is not Match.PRIVATE:
                    self._hide(BUILT_IN, "private-field", inner, old, new)
                if match is not Match.UNMATCHED:
                    yield from self.mismatches(inner, *as_private(old, new))

    def _containers(self, path: Path, legacy: Value, modern: Value) -> Iterator[Mismatch]:
        if isinstance(legacy, dict) != isinstance(modern, dict):
            legacy, modern = (
                tuple(each.values()) if isinstance(each, NamedTupleFields) else each for each in (legacy, modern)
            )
        if isinstance(legacy, Yielded) or isinstance(modern, Yielded):
            legacy, modern = _cut_like(legacy, modern), _cut_like(modern, legacy)
        if isinstance(legacy, dict) and isinstance(modern, dict):
            if Instance in (type(legacy), type(modern)):
                yield from self._objects(path, legacy, modern)
            else:
                yield from self._maps(path, legacy, modern)
        elif isinstance(legacy, dict) or isinstance(modern, dict):
            # PHP has one empty array, for lists and maps alike.
            if legacy or modern or self.types is Types.STRICT:
                yield Mismatch(path, legacy, modern)
        elif self.types is Types.STRICT and type_name(legacy) != type_name(modern):
            yield Mismatch(path, legacy, modern, note=f"{type_name(legacy)} against {type_name(modern)}")
        elif isinstance(modern, Rows):
            yield from self._rows(path, legacy, modern)
        elif isinstance(legacy, Members) or isinstance(modern, Members):
            yield from self._in_any_order(path, legacy, modern)
        elif pattern := self._unordered_rule(path):
            found = list(self._in_any_order(path, legacy, modern))
            if not found and any(True for _ in replace(self, hidden=Counter())._in_order(path, legacy, modern)):
                self._hide("unordered", pattern.source, path, legacy, modern)
            yield from found
        else:
            yield from self._in_order(path, legacy, modern)

    def _maps(self, path: Path, legacy: dict[Value, Value], modern: dict[Value, Value]) -> Iterator[Mismatch]:
        has_order = isinstance(legacy, OrderedDictItems) or (
            isinstance(legacy, OrderedMap) and isinstance(modern, OrderedMap)
        )
        if self.python2_str and legacy.keys() != modern.keys():
            legacy = {self._key_in(modern, key): item for key, item in legacy.items()}
        if not self._is_typed and legacy.keys() != modern.keys():
            # JSON and PHP each change the type of a key.
            legacy, modern = ({_as_json_key(key): item for key, item in each.items()} for each in (legacy, modern))
        for key, item in legacy.items():
            if key in modern:
                yield from self.mismatches((*path, key), item, modern[key])
            else:
                yield from self._absent((*path, key), item, None, from_legacy=False)
        for key, item in modern.items():
            if key not in legacy:
                yield from self._absent((*path, key), None, item, from_legacy=True)
        if self._is_typed and has_order:
            orders = [key for key in legacy if key in modern], [key for key in modern if key in legacy]
            if orders[0] != orders[1] and (pattern := self._unordered_rule(path)):
                self._hide("unordered", pattern.source, path, orders[0], orders[1])
            elif orders[0] != orders[1]:
                yield Mismatch(path, *orders, note="the keys are in another order")

    def _key_in(self, modern: dict[Value, Value], key: Value) -> Value:
        """A key of Python 2 as the port spells it."""
        spelled = as_the_port_has_it(key, "" if isinstance(key, bytes) else b"", str(self.python2_str))
        return spelled if key not in modern and spelled in modern else key

    def _in_order(self, path: Path, legacy: Sequence[Value], modern: Sequence[Value]) -> Iterator[Mismatch]:
        pairs: Iterator[IndexPair] = zip(range(len(legacy)), range(len(legacy)), strict=True)
        if len(legacy) != len(modern) or isinstance(legacy, Records):
            prints = [list(map(fingerprint, each)) for each in (legacy, modern)]
            pairs = aligned(prints[0], prints[1], word_likeness(prints[0], prints[1]))
        return self._paired(path, legacy, modern, pairs)

    def _raw_records(self, path: Path, legacy: RawRecords, modern: RawRecords) -> Iterator[Mismatch]:
        """Records with the same bytes are never decoded."""
        old, new = (lru_cache(_RECENT_RECORDS)(partial(_fingerprint_at, each)) for each in (legacy, modern))
        pairs = aligned(legacy.raw, modern.raw, lambda left, right: word_likeness([old(left)], [new(right)])(0, 0))
        changed = ((a, b) for a, b in pairs if a is None or b is None or legacy.raw[a] != modern.raw[b])
        return self._paired(path, legacy, modern, changed)

    def _paired(
        self, path: Path, legacy: Sequence[Value], modern: Sequence[Value], pairs: Iterator[IndexPair]
    ) -> Iterator[Mismatch]:
        for left, right in pairs:
            if left is not None and right is not None:
                found = self.mismatches((*path, left), legacy[left], modern[right])
            elif left is not None:
                found = self._absent((*path, left), legacy[left], None, from_legacy=False)
            else:
                assert right is not None
                found = self._absent((*path, right), None, modern[right], from_legacy=True)
            for mismatch in found:
                if isinstance(legacy, Records | RawRecords) and path[0] == "files":
                    mismatch.field = record_and_field(mismatch.path[len(path) :], legacy)
                yield mismatch

    def _in_any_order(self, path: Path, legacy: Sequence[Value], modern: Sequence[Value]) -> Iterator[Mismatch]:
        def match(left: int, right: int) -> bool:
            return self._matches((*path, left), legacy[left], modern[right])

        by_print: dict[Hashable, list[int]] = defaultdict(list)
        for right in reversed(range(len(modern))):
            by_print[fingerprint(modern[right])].append(right)
        lefts = []
        for left, item in enumerate(legacy):
            candidates = by_print.get(fingerprint(item), [])
            found = next((n for n in reversed(range(len(candidates))) if match(left, candidates[n])), None)
            if found is None:
                lefts.append(left)
            else:
                del candidates[found]
        rights = sorted(right for candidates in by_print.values() for right in candidates)
        if len(lefts) * len(rights) <= _MOST_PAIRS_TRIED:
            # Under a tolerance or an ignored field, items can match whose fingerprints do not.
            near = largest_matching({left: [right for right in rights if match(left, right)] for left in lefts})
            yield from self._paired(path, legacy, modern, iter(near.items()))
            lefts, rights = [n for n in lefts if n not in near], [n for n in rights if n not in near.values()]
        lefts.sort(key=lambda left: fingerprint(legacy[left]))
        rights.sort(key=lambda right: fingerprint(modern[right]))
        old, new = [fingerprint(legacy[n]) for n in lefts], [fingerprint(modern[n]) for n in rights]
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
            found = self._paired(path, legacy, modern, paired_by_key(key, legacy, modern, fingerprint))
        for mismatch in found:
            inner = mismatch.path[len(path) :]
            rows = modern if len(inner) == 1 and mismatch.missing == "legacy" else legacy
            mismatch.field = row_and_column(key, rows[inner[0]], inner)
            yield mismatch

    def _documents(self, path: Path, legacy: str, modern: str) -> Iterator[Mismatch]:
        for mismatch in self.documents(path, legacy, modern, self.hidden):
            are_texts = isinstance(mismatch.legacy, str) and isinstance(mismatch.modern, str)
            if not are_texts or mismatch.note:
                yield mismatch
            elif not self._texts_match(path, mismatch.legacy, mismatch.modern, is_part=True):
                mismatch.text_rules = self._text_rules(path, mismatch.legacy, mismatch.modern)
                yield mismatch


def _as_json_key(key: Value) -> str:
    return repr(key) if isinstance(key, tuple) else str(to_stored(key))


def _cut_like(items: Value, other: Value) -> Value:
    """The items up to where the other side's iterator was cut, if it was."""
    if isinstance(other, Yielded) and other and isinstance(other[-1], Cut) and isinstance(items, list):
        return type(items)(items[: len(other)])
    return items
