"""The schema of JSON samples."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from modernize.engine.samples.fields import Clues, field_schema, number_schema
from modernize.formats.values import Value, parse_json
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.schemas import schema_of
from modernize.languages.interfaces.shapes import Shape

_DEEPEST = 12
"""Deeper parts are made as null. An input nests only so far, and each level takes up to three of its schema's."""
_MOST_KEY_SETS, _MOST_KEYS = 8, 200
"""An object with more is a table whose keys are data, and a part of it will do."""


def documents_in(texts: Sequence[str]) -> list[Value] | None:
    """None unless each text is a JSON object or array."""
    if not texts or not all(text.lstrip()[:1] in ("{", "[") for text in texts):
        return None
    try:
        return list(map(parse_json, texts))
    except ValueError:
        return None


def document_schema(values: Sequence[Value], shape: Shape | None, clues: Clues, depth: int = _DEEPEST) -> Table:
    """`shape` is how the code reads them. It fills in what the samples lack, such as the items of an empty list."""
    by_type: defaultdict[type, list[Value]] = defaultdict(list)
    for value in values:
        if value is not None:
            by_type[Decimal if type(value) in (int, float) else type(value)].append(value)
    if not depth:
        return {"type": "null"}
    options = [each for kind, own in by_type.items() for each in _options(kind, own, shape, clues, depth - 1)]
    options = options or [schema_of(shape or Shape())]
    schema = {"anyOf": options} if options[1:] else options[0]
    return schema | {"nullable": True} if None in values or (shape and shape.nullable) else schema


def _options(kind: type, values: list[Value], shape: Shape | None, clues: Clues, depth: int) -> list[Table]:
    if kind is bool:
        return [{"type": "boolean"}]
    if kind is str:
        return [field_schema(values, _as_text(shape), clues, is_word=False)]
    if kind is list:
        items = [item for value in values for item in value]
        return [{"type": "array", "items": document_schema(items, shape and shape.items, clues, depth)}]
    if kind is dict:
        return _objects(values, shape, clues, depth)
    numbers = [Decimal(value) for value in values if Decimal(value).is_finite() and abs(value) < 10**30] or [Decimal(0)]
    places = max(-min(int(number.as_tuple().exponent) for number in numbers), 0)
    return [number_schema(list(map(float, numbers)), min(places, 18), shape, clues)]


def _as_text(shape: Shape | None) -> Shape:
    """JSON says what is text, whatever it spells."""
    return Shape(uses={"in part"}, values=shape.values if shape else [])


def _objects(values: list[dict[str, Value]], shape: Shape | None, clues: Clues, depth: int) -> list[Table]:
    """One for each set of keys, since an object has exactly its properties."""
    key_sets = list({frozenset(value): list(value)[:_MOST_KEYS] for value in values}.values())[:_MOST_KEY_SETS]
    read = shape.fields if shape else {}
    schemas = {
        key: document_schema([value[key] for value in values if key in value], read.get(key), clues, depth)
        for key in dict.fromkeys(key for keys in key_sets for key in keys)
    }
    options: list[Table] = [{"type": "object", "properties": {key: schemas[key] for key in keys}} for keys in key_sets]
    if unseen := {key: schema_of(each) for key, each in read.items() if key not in schemas}:
        options.append({"type": "object", "properties": schemas | unseen})
    return options
