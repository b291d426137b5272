"""The look-ups that a case's references make: which key each seeks, and whether a record has it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from modernize.engine.values.trees import Path, general
from modernize.formats.domains import NULL, Choice, Domain, Either, FieldPath, Scale, Strings, value_at
from modernize.formats.references import Column, Reference
from modernize.formats.values import Value, plain_text

Key = tuple[Value, ...]


class Lookup(NamedTuple):
    """One key that a reference seeks."""

    places: Sequence[Path]
    """Where its parts stand among the inputs."""
    key: Key
    """As the target's fields would hold it."""


def as_held_by(domain: Domain, value: Value) -> Value:
    """The same key in another field, such as "007" for 7. It stays as it is if the field has no such form."""
    if domain.holds(value):
        return value
    match domain:
        case Either(options):
            return as_held_by(next((each for each in options if each is not NULL), NULL), value)
        case Scale() if (units := domain.units(value)) is not None:
            return domain.value(units)
        case Strings() if isinstance(value, int | Decimal):
            return plain_text(value).zfill(domain.longest or 0) if domain.is_field else plain_text(value)
        case Choice(values):
            return next((each for each in values if plain_text(each) == plain_text(value)), value)
    return value


def parts_named(value: Value, names: FieldPath, path: Path = ()) -> Iterator[tuple[Path, Value]]:
    """What the names lead to, through every item of the arrays on the way and at the end."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from parts_named(item, names, (*path, index))
    elif not names:
        yield path, value
    elif isinstance(value, dict) and names[0] in value:
        yield from parts_named(value[names[0]], names[1:], (*path, names[0]))


def key_at(value: Value, places: Sequence[Path]) -> Key | None:
    """None where a part is null, or the record has another layout. It then refers to nothing."""
    try:
        key = tuple(value_at(value, place) for place in places)
    except (LookupError, TypeError):
        return None
    return None if any(part is None or isinstance(part, dict | list) for part in key) else key


def records_by_key(reference: Reference, inputs: Value) -> dict[Key, Path]:
    """Where the first record with each key stands."""
    fields = [target.field for target in reference.targets]
    found: dict[Key, Path] = {}
    for path, record in parts_named(inputs, reference.table):
        if (key := key_at(record, fields)) is not None:
            found.setdefault(key, path)
    return found


def lookups_of(reference: Reference, inputs: Value) -> Iterator[Lookup]:
    """An item whose route ends at an unmatched key makes none."""
    route = [(step, records_by_key(step, inputs)) for step in reference.route]
    for path, _ in parts_named(inputs, reference.start):
        records = [path]
        for step, by_key in route:
            if (lookup := _lookup(step, inputs, records)) and lookup.key in by_key:
                records.append(by_key[lookup.key])
        if lookup := _lookup(reference, inputs, records):
            yield lookup


def _lookup(reference: Reference, inputs: Value, records: Sequence[Path]) -> Lookup | None:
    places = []
    for source in reference.sources:
        record = next((each for each in records if source.is_seen_from(general(each))), None)
        if record is None:
            return None
        places.append(_place_of(source, record))
    if (key := key_at(inputs, places)) is None:
        return None
    pairs = zip(reference.targets, key, strict=True)
    return Lookup(places, tuple(as_held_by(target.domain, part) for target, part in pairs))


def _place_of(column: Column, record: Path) -> Path:
    """The record is an item of the column's table, or lies inside one."""
    while len(general(record)) > len(column.table):
        record = record[:-1]
    return (*record, *column.field)


def unmatched_keys(references: Sequence[Reference], inputs: Value) -> Counter[Reference]:
    """How many look-ups of each reference find no record."""
    counts: Counter[Reference] = Counter()
    for reference in references:
        records = records_by_key(reference, inputs)
        counts.update(reference for lookup in lookups_of(reference, inputs) if lookup.key not in records)
    return counts
