"""Changes a case so that its keys match across inputs, or so that one of them does not."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from modernize.engine.values.edges import most_of
from modernize.engine.values.lookups import Key, Lookup, as_held_by, key_at, lookups_of, records_by_key
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, Path, parts_of, tidied, with_changes
from modernize.formats.domains import Arrays, Objects, value_at
from modernize.formats.references import Column, Reference
from modernize.formats.values import Value

_PASSES = 4
"""Over all references. Matching one can undo another that shares a field with it, and seldom does so twice."""
_SHARE_OF_NEW_KEYS = 0.5
"""Of the unmatched keys, those that a record is given. The others become a key that is there, as a second
transaction for one account does."""
_SHARE_OF_UNUSED_RECORDS = 0.6
"""Of those others. After a change to one key, the record that nothing refers to is the one that it had matched."""
_SHARE_OF_REMOVALS = 0.5
"""A key is made to match nothing by taking its record away, or else by changing one part of it."""
_MOST_CANDIDATES = 12
"""Keys that are looked at in the place of one. To go through all would be quadratic in a long file."""
_ATTEMPTS = 8
"""At drawing a record with the key's fields, which one of another layout lacks."""


class KeyMatcher:
    """Works on the inputs of one operation."""

    def __init__(self, inputs: Objects, references: Sequence[Reference], sampler: Sampler) -> None:
        self._domain = inputs
        self._sampler = sampler
        self._random = sampler.random
        self.references = references
        self._spared: set[int] = set()

    def spare(self, inputs: Value) -> None:
        """Leaves these unmatched keys as they are in later cases, for as long as the records keep their keys."""
        for reference in self.references:
            if not reference.is_always_met:
                records = records_by_key(reference, inputs)
                unmatched = (each for each in lookups_of(reference, inputs) if each.key not in records)
                self._spared.update(_marks(reference, records, [each.key for each in unmatched]))

    def matched(self, inputs: Value) -> Value:
        """With a record for each key that is not spared, as far as the domains allow."""
        current = inputs
        for _ in range(_PASSES):
            before = current
            for reference in self.references:
                with contextlib.suppress(OutsideDomainError):
                    current = self._matched_by(reference, current)
            if current is before:
                break
        return current if current is inputs or self._domain.holds(current) else inputs

    def _matched_by(self, reference: Reference, inputs: Value) -> Value:
        records = records_by_key(reference, inputs)
        lookups = list(lookups_of(reference, inputs))
        unmatched: dict[Key, list[Lookup]] = {}
        for lookup in lookups:
            if lookup.key not in records:
                unmatched.setdefault(lookup.key, []).append(lookup)
        marks = _marks(reference, records, list(unmatched))
        wanted = [key for key, mark in zip(unmatched, marks, strict=True) if mark not in self._spared]
        if not wanted:
            return inputs
        unused = self._unused_records(reference, inputs)
        array = self._array_of(reference, inputs)
        room = most_of(array[1]) - len(value_at(inputs, array[0])) if array else 0
        changes: dict[Path, Value] = {}
        added: list[Key] = []
        for key in wanted:
            has_room = bool(unused or len(added) < room)
            can_be_given = has_room and _hold(reference.targets, key)
            others = self._other_keys(reference, records, unused)
            nearby = [each for each in others if _share_joined_parts(reference, each, key)]
            if nearby and not (can_be_given and self._should_keep_its_key(reference)):
                new = nearby[0]
            elif can_be_given:
                new = key
            elif others:
                new = others[0]
            else:
                new = tuple(self._sampler.value(target.domain) for target in reference.targets)
            if new in records:
                unused.pop(new, None)
            elif unused:
                old, place = unused.popitem()
                records[new] = records.pop(old)
                changes |= _with_key(reference, new, place)
            elif has_room:
                records[new] = ()
                added.append(new)
            if new != key and _hold(reference.sources, parts := _as_sources(reference, new)):
                for lookup in unmatched[key]:
                    changes |= zip(lookup.places, parts, strict=True)
        if changes:
            inputs = with_changes(self._domain, inputs, changes)
        return self._with_records(reference, inputs, added)

    def _should_keep_its_key(self, reference: Reference) -> bool:
        """A change to a field that an earlier reference has matched would undo that."""
        earlier = self.references[: self.references.index(reference)]
        settled = {column.name for each in earlier for column in (*each.sources, *each.targets)}
        if any(source.name in settled for source in reference.sources):
            return True
        if reference.start == reference.table:
            return False  # A new record would bring one more unmatched key.
        return self._random.random() < _SHARE_OF_NEW_KEYS

    def _other_keys(self, reference: Reference, records: Mapping[Key, Path], unused: Mapping[Key, Path]) -> list[Key]:
        keys = self._random.sample(list(records), min(len(records), _MOST_CANDIDATES))
        if self._random.random() < _SHARE_OF_UNUSED_RECORDS:
            keys = [*islice(unused, _MOST_CANDIDATES), *keys]
        return [key for key in keys if _hold(reference.sources, _as_sources(reference, key))]

    def _unused_records(self, reference: Reference, inputs: Value) -> dict[Key, Path]:
        """Those that no look-up finds, by this reference or by another."""
        used = set()
        for other in self.references:
            if other.table == reference.table:
                records = records_by_key(other, inputs)
                used |= {records.get(lookup.key) for lookup in lookups_of(other, inputs)}
        return {key: place for key, place in records_by_key(reference, inputs).items() if place not in used}

    def _array_of(self, reference: Reference, inputs: Value) -> tuple[Path, Arrays] | None:
        """Where a record can be added: the table, or the first of them if it lies inside another."""
        array = reference.targets[0].array
        assert array
        path: Path = ()
        for name in reference.table:
            while isinstance(value_at(inputs, path), list) and value_at(inputs, path):
                path = (*path, 0)
            if not isinstance(owner := value_at(inputs, path), dict) or name not in owner:
                return None
            path = (*path, name)
        return (path, array) if isinstance(value_at(inputs, path), list) else None

    def _with_records(self, reference: Reference, inputs: Value, keys: Sequence[Key]) -> Value:
        if not keys or not (found := self._array_of(reference, inputs)):
            return inputs
        path, array = found
        records = list(value_at(inputs, path))
        for key in keys:
            for record in self._record_with(reference, array, key):
                records.insert(self._random.randint(0, len(records)), record)
        return with_changes(self._domain, inputs, {path: tidied(array, records)})

    def _record_with(self, reference: Reference, array: Arrays, key: Key) -> Iterator[Value]:
        for _ in range(_ATTEMPTS):
            record = self._sampler.value(array.items)
            if key_at(record, [target.field for target in reference.targets]) is not None:
                yield with_changes(array.items, record, _with_key(reference, key, ()))
                return

    def with_unmatched_key(self, reference: Reference, inputs: Value) -> Value:
        """With one key of the reference that no record has. Raises OutsideDomainError if there is none to change."""
        random, records = self._random, records_by_key(reference, inputs)
        if not (lookups := [each for each in lookups_of(reference, inputs) if each.key in records]):
            raise OutsideDomainError
        place = records[random.choice(lookups).key]
        if random.random() < _SHARE_OF_REMOVALS:
            table = next(part for part in parts_of(self._domain, inputs) if part.path == place[:-1])
            rest = [record for index, record in enumerate(table.value) if index != place[-1]]
            changes = {table.path: tidied(table.domain, rest)}
        else:
            target = random.choice(reference.targets)
            changes = {(*place, *target.field): self._sampler.value(target.domain)}
        if not self._domain.holds(changed := with_changes(self._domain, inputs, changes)):
            raise OutsideDomainError
        return changed


def _marks(reference: Reference, records: Mapping[Key, Path], keys: Sequence[Key]) -> list[int]:
    """A key such as 0 is in many cases, so it is known together with the keys that it fails to match."""
    others = hash(frozenset(map(repr, records))) if keys else 0
    return [hash((reference, repr(key), others)) for key in keys]


def _share_joined_parts(reference: Reference, one: Key, other: Key) -> bool:
    """A part that comes from another record is in the keys of other look-ups too, and is best left as it is."""
    parts = zip(reference.sources, one, other, strict=True)
    return all(mine == theirs for source, mine, theirs in parts if source.table != reference.start)


def _hold(columns: Sequence[Column], key: Key) -> bool:
    return all(column.domain.holds(part) for column, part in zip(columns, key, strict=True))


def _as_sources(reference: Reference, key: Key) -> Key:
    return tuple(as_held_by(source.domain, part) for source, part in zip(reference.sources, key, strict=True))


def _with_key(reference: Reference, key: Key, record: Path) -> dict[Path, Value]:
    return {(*record, *target.field): part for target, part in zip(reference.targets, key, strict=True)}
