"""Turns an input's schema into its domain."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import Decimal

from modernize.formats.binary import Bytes, uploads
from modernize.formats.domains import (
    NULL,
    Arrays,
    Choice,
    Domain,
    Either,
    FieldPath,
    Floats,
    Objects,
    Scale,
    Seldom,
    Strings,
    exact_number,
)
from modernize.formats.errors import Place, suggest
from modernize.formats.manifest import Schema
from modernize.formats.patterns import PatternLimitError, parsed
from modernize.formats.pictures import Picture, PictureError, parse_picture
from modernize.formats.values import EXACT, Spelled, Value

RecordSchemas = Callable[[str, Place], Schema]
"""Gives the schema of a level-01 item of the legacy source."""

MAX_NESTING = 50
"""Generating, shrinking and comparing all recurse over an input, and must stay within Python's stack."""
MAX_REQUIRED_LENGTH = 1_000_000
"""For minLength and minItems, multiplied through the arrays around them: every case would be this large."""

_NESTING_KEYS = ("items", "properties", "anyOf", "unlikeSamples")
_BOUNDS = {"minimum", "maximum"}
_KEYS_OF_TYPE = {
    "integer": _BOUNDS | {"pic"},
    "number": _BOUNDS | {"pic"},
    "decimal": _BOUNDS | {"pic", "places"},
    "date": _BOUNDS | {"pic"},
    "string": {"pic", "pattern", "min_length", "max_length"},
    "bytes": {"min_length", "max_length"},
    "file": {"min_length", "max_length", "properties"},
    "array": {"items", "min_items", "max_items", "unique_by", "sort_by", "counted_by"},
    "object": {"properties"},
    "boolean": set(),
    "null": set(),
}
_TYPED_KEYS = set().union(*_KEYS_OF_TYPE.values())


def domain_of(schema: Schema, place: Place, records: RecordSchemas) -> Domain:
    if sum(key in _NESTING_KEYS for key in place.keys) >= MAX_NESTING:
        raise place.error(f"inputs nest at most {MAX_NESTING} deep. Flatten this one.")
    if schema.record:
        schema = _narrowed(records(schema.record, place / "record"), schema, place)
    domain = _without_null(schema, place, records)
    if schema.unlike_samples:
        others = domain_of(_unlike_samples(schema, schema.unlike_samples), place / "unlikeSamples", records)
        domain = Seldom([domain, others], "unlike-samples")
    return Either([NULL, domain]) if schema.nullable else domain


def _unlike_samples(usual: Schema, others: Schema) -> Schema:
    if others.type or others.enum or others.any_of or usual.enum or usual.any_of:
        return others
    said = {key: getattr(others, key) for key in others.model_fields_set}
    return usual.model_copy(update={"unlike_samples": None, "nullable": False, "record": None, **said})


def _narrowed(base: Schema, narrowing: Schema, place: Place) -> Schema:
    """What the narrowing leaves unsaid comes from the base."""
    said = {key: getattr(narrowing, key) for key in narrowing.model_fields_set - {"record"}}
    if narrowing.properties is not None:
        fields = dict(base.properties or {})
        for name, inner in narrowing.properties.items():
            key = name.lower().replace("-", "_")
            if key not in fields:
                raise (place / "properties" / name).error(f"the record has no such field. {suggest(key, fields)}")
            fields[key] = _narrowed(fields[key], inner, place / "properties" / name)
        said["properties"] = fields
    if narrowing.items and base.items:
        said["items"] = _narrowed(base.items, narrowing.items, place / "items")
    if narrowing.max_items is not None and base.max_items is not None:
        said["max_items"] = min(narrowing.max_items, base.max_items)
        said.setdefault("min_items", min(base.min_items or 0, narrowing.max_items))
    if narrowing.any_of:
        options = [_narrowed(base, option, place / "anyOf" / index) for index, option in enumerate(narrowing.any_of)]
        return narrowing.model_copy(update={"any_of": options, "record": None})
    return narrowing if narrowing.pic else base.model_copy(update=said)


def _without_null(schema: Schema, place: Place, records: RecordSchemas) -> Domain:
    if schema.any_of:
        shared = {key: getattr(schema, key) for key in schema.model_fields_set & (_TYPED_KEYS | {"type"})}
        options = [
            option.model_copy(update={key: shared[key] for key in shared.keys() - option.model_fields_set})
            for option in schema.any_of
        ]
        return Either([domain_of(option, place / "anyOf" / index, records) for index, option in enumerate(options)])
    picture = _picture(schema, place)
    kind = schema.type or _implied_type(schema, picture)
    listed = [schema.const] if schema.const is not None else schema.enum
    is_shapeless = kind in ("array", "object") and not (schema.items or schema.properties)
    if listed is not None and (kind is None or is_shapeless):
        return Choice([_literal(value, place) for value in listed])
    if kind is None:
        raise place.error("this input has no values. Give it a `type`, `enum`, `const`, `pic`, `record` or `anyOf`.")
    if strays := schema.model_fields_set & _TYPED_KEYS - _KEYS_OF_TYPE[kind]:
        key = min(strays)
        name = Schema.model_fields[key].alias or key
        raise (place / name).error(f"this key does not apply to type `{kind}`. Remove it, or change the type.")
    domain = _typed(kind, schema, picture, place, records)
    if listed is None:
        return domain
    return Choice([domain.read(value, place / ("enum" if schema.enum else "const")) for value in listed])


def _picture(schema: Schema, place: Place) -> Picture | None:
    try:
        return None if schema.pic is None else parse_picture(schema.pic)
    except PictureError as problem:
        raise (place / "pic").error(str(problem)) from None


def _implied_type(schema: Schema, picture: Picture | None) -> str | None:
    if picture:
        if not picture.is_numeric:
            return "string"
        return "decimal" if picture.places > 0 else "integer"
    for kind, keys in (("object", {"properties"}), ("array", {"items"}), ("decimal", {"places"})):
        if keys & schema.model_fields_set:
            return kind
    return "string" if _KEYS_OF_TYPE["string"] & schema.model_fields_set else None


def _literal(value: Value, place: Place) -> Value:
    if isinstance(value, list):
        return [_literal(item, place) for item in value]
    if isinstance(value, dict):
        return {key: _literal(item, place) for key, item in value.items()}
    if isinstance(value, Decimal):
        return Floats(None, None).read(value, place)
    if type(value) is date:
        return Spelled.of("date", value.isoformat())
    return value.isoformat() if hasattr(value, "isoformat") else value


def _typed(kind: str, schema: Schema, picture: Picture | None, place: Place, records: RecordSchemas) -> Domain:
    match kind:
        case "boolean":
            return Choice([False, True])
        case "null":
            return NULL
        case "date":
            low, high = (_day(schema, key, place) for key in ("minimum", "maximum"))
            return Scale("date", *_ordered(low or date.min.toordinal(), high or date.max.toordinal(), place))
        case "string":
            return _strings(schema, picture, place)
        case "bytes":
            return Bytes(*_lengths(schema.min_length, schema.max_length, place))
        case "file":
            return _uploads(schema, place, records)
        case "array":
            return _arrays(schema, place, records)
        case "object":
            return _objects(schema, place, records)
    return _numbers(kind, schema, picture, place)


def _ordered(low: Value, high: Value, place: Place) -> tuple[Value, Value]:
    if low is not None and high is not None and low > high:
        raise place.error("no value lies between its lower and its upper bound. Correct one of them.")
    return low, high


def _day(schema: Schema, key: str, place: Place) -> int | None:
    if (bound := getattr(schema, key)) is None:
        return None
    days = Scale("date", None, None)
    return days.units(days.read(bound, place / key))


def _numbers(kind: str, schema: Schema, picture: Picture | None, place: Place) -> Domain:
    bounds: list[Decimal | None] = []
    for key, tighter in (("minimum", max), ("maximum", min)):
        given = getattr(schema, key)
        bound = None if given is None else exact_number(given)
        if given is not None and bound is None:
            raise (place / key).error(f"`{given}` is not a finite number. Write it like 12.50.")
        if picture and picture.is_numeric:
            limit = getattr(picture, key)
            bound = limit if bound is None else tighter(bound, limit)
        bounds.append(bound)
    low, high = bounds
    if kind == "number":
        floats = [None if bound is None or math.isinf(bound) else float(bound) for bound in bounds]
        return Floats(*_ordered(floats[0], floats[1], place))
    places = schema.places
    if places is None and picture:
        places = picture.places
    if kind == "integer":
        places = min(places or 0, 0)
    elif places is None:
        raise (place / "places").error("a decimal needs this key. Add `places = 2`, for cents.")
    elif picture and picture.is_numeric and places > max(picture.places, 0):
        raise (place / "places").error(f"the picture {picture.text} holds only {picture.places}. Lower this.")
    first = None if low is None else math.ceil(low.scaleb(places, EXACT))
    last = None if high is None else math.floor(high.scaleb(places, EXACT))
    return Scale("integer" if kind == "integer" else "decimal", *_ordered(first, last, place), places)


def _lengths(fewest: int | None, most: int | None, place: Place) -> tuple[int, int | None]:
    if (fewest or 0) > MAX_REQUIRED_LENGTH:
        raise place.error(
            f"an input requires at most {MAX_REQUIRED_LENGTH:,} values or characters in all. "
            "Use a `source` file for bulk data."
        )
    return _ordered(fewest or 0, most, place)


def _least_size(domain: Domain) -> int:
    """In values and required characters. An array counts as if it had an item, as most that are tried do."""
    match domain:
        case Arrays(items, fewest):
            return max(fewest, 1) * _least_size(items)
        case Objects(fields):
            return sum(map(_least_size, fields.values())) or 1
        case Either(options):
            return max(map(_least_size, options))
        case Strings(shortest) | Bytes(shortest):
            return shortest or 1
    return 1


def _strings(schema: Schema, picture: Picture | None, place: Place) -> Strings:
    longest = schema.max_length
    if picture:
        room = picture.size if picture.is_numeric else picture.characters
        longest = room if longest is None else min(longest, room)
    pattern = None
    if schema.pattern is not None:
        pattern = re.compile(schema.pattern)
        try:
            parsed(pattern)
        except PatternLimitError as problem:
            raise (place / "pattern").error(str(problem)) from None
    return Strings(*_lengths(schema.min_length, longest, place), pattern, is_field=picture is not None)


def _uploads(schema: Schema, place: Place, records: RecordSchemas) -> Objects:
    """The lengths are those of the content. `properties` replaces any of the three parts."""
    domain = uploads(Bytes(*_lengths(schema.min_length, schema.max_length, place)))
    for name, inner in (schema.properties or {}).items():
        if name not in domain.fields:
            raise (place / "properties" / name).error(f"a file has no such part. {suggest(name, domain.fields)}")
        domain.fields[name] = domain_of(inner, place / "properties" / name, records)
    return domain


def _field_path(name: str, items: Domain, place: Place) -> FieldPath:
    path = []
    for key in name.split("."):
        if not isinstance(items, Objects):
            raise place.error(f"`{name}` is not a field, because the items are not objects there. Remove it.")
        key = key if key in items.fields else key.lower().replace("-", "_")
        if key not in items.fields:
            raise place.error(f"there is no field `{key}`. {suggest(key, items.fields)}")
        path.append(key)
        items = items.fields[key]
    return tuple(path)


def _arrays(schema: Schema, place: Place, records: RecordSchemas) -> Arrays:
    if schema.items is None:
        raise (place / "items").error('an array needs this key. Add one like `items = { type = "integer" }`.')
    items = domain_of(schema.items, place / "items", records)
    _lengths((schema.min_items or 0) * _least_size(items), None, place)
    return Arrays(
        items,
        *_lengths(schema.min_items, schema.max_items, place),
        unique_by=[_field_path(name, items, place / "uniqueBy") for name in schema.unique_by],
        sort_by=[_field_path(name, items, place / "sortBy") for name in schema.sort_by],
    )


def _objects(schema: Schema, place: Place, records: RecordSchemas) -> Objects:
    properties = schema.properties or {}
    domain = Objects(
        {name: domain_of(inner, place / "properties" / name, records) for name, inner in properties.items()}
    )
    for array_path, counter_path in _counted_arrays(schema):
        counter, array = _domain_at(domain, counter_path), _domain_at(domain, array_path)
        if counter is None or not isinstance(array, Arrays):
            continue  # The counter's path starts at an enclosing object.
        counts: list[Value] = [array.fewest, array.most]
        if isinstance(counter, Choice):
            counts = sorted(counter.values)
        elif isinstance(counter, Scale):
            counts = [counter.low, counter.high]
        fewest, most = _ordered(max(array.fewest, counts[0]), min(array.most or 0, counts[-1]), place)
        parent = _domain_at(domain, array_path[:-1])
        assert isinstance(parent, Objects)
        parent.fields[array_path[-1]] = replace(array, fewest=fewest, most=most)
        domain.counters[counter_path] = array_path
    return domain


def _counted_arrays(schema: Schema, path: FieldPath = ()) -> list[tuple[FieldPath, FieldPath]]:
    if schema.counted_by:
        return [(path, tuple(schema.counted_by))]
    return [
        found for name, inner in (schema.properties or {}).items() for found in _counted_arrays(inner, (*path, name))
    ]


def _domain_at(domain: Domain | None, path: FieldPath) -> Domain | None:
    for key in path:
        domain = domain.fields.get(key) if isinstance(domain, Objects) else None
    return domain
