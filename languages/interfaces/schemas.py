"""Chooses the values of an input from its shape and, where the code says too little, from its name."""

import re
import warnings
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.encoded_texts import NUMBER_LIKE, OF_DECODERS, json_pattern, number_pattern
from modernize.languages.interfaces.names import any_of, identifier, member_of, singular, words
from modernize.languages.interfaces.shapes import CHECKED, DEEPEST, MAY_BE_NULL, NUMBERS, Kind, Shape

MAP_KEYS = ("a", "b", "c")
_MOST_CHOICES = 40
"""A longer `enum` is too much to read, and spreads the cases thin."""
_WORD = "[A-Za-z0-9][A-Za-z0-9._]{0,11}"
_DATES = {"minimum": "2020-01-01", "maximum": "2025-12-31"}


_MONEY = any_of("amount price total balance cost fee salary income pence cents paid credit subtotal charge")
_COUNTS = any_of(
    "id count qty quantity number num age year years month months days hours minutes seconds size weight index page "
    "n people guests score level percent pct rate limit hits width height length"
)
_SIGNED = any_of("balance delta difference adjustment temperature")
_LABELS = any_of("name title label customer client user member author city country code key text word surname")
_PASSIVE_USES = {"text", "shown", "truth", "tested", "ordered", "sent", "key", "looked for", "passed on"}
_FLAGS = any_of("is has can should use with allow enabled disabled active flag")
_DAYS = any_of("date day due dob created modified birthday today")
_RANGES = {
    "age": (0, 120),
    "year": (1900, 2100),
    "month": (1, 12),
    "percent": (0, 100),
    "pct": (0, 100),
    "hour": (0, 23),
    "hours": (0, 100),
    "id": (1, 20),
}


def guessed_kind(shape: Shape) -> Kind:
    parts = words(shape.name) or [""]
    uses = {use for use in shape.uses if not use.startswith("column ")} - {MAY_BE_NULL}
    if shape.kind == "string" and shape.is_read_as_a_date and not shape.limits:
        return "date"
    if kind := shape.kind:
        # A parameter of a request is text to the code, whatever it spells.
        is_only_passed_on = uses <= _PASSIVE_USES and not any(shape.values) and not shape.pieces and not shape.limits
        if kind != "string" or not is_only_passed_on or shape.patterns or shape.document:
            return kind
        if parts[-1] in _DAYS:
            return "date"
        return "integer" if "sent" in uses and parts[-1] in _COUNTS else kind
    if CHECKED in uses:
        return "string"
    if uses - {"sent", "tested"} == {"truth"} or parts[0] in _FLAGS:
        return "boolean"
    if "sized" in shape.uses and singular(parts[-1]) != parts[-1]:
        return "array"
    if parts[-1] in _DAYS:
        return "date"
    is_ranked = "ordered" in uses and parts[-1] not in _LABELS
    return "integer" if parts[-1] in _MONEY | _COUNTS or is_ranked else "string"


def schema_of(shape: Shape, *, is_text: bool = False, depth: int = DEEPEST) -> Table:
    """`is_text` says that the value is printed, into a line or a word, so that it cannot be null."""
    kind = guessed_kind(shape) if depth else "string"
    if "enum" in shape.limits:
        schema = {"enum": shape.limits["enum"]}
    elif shape.document:
        schema = {"anyOf": [{"pattern": pattern_of(shape, depth)}, _free_text(shape)]}
    elif CHECKED in shape.uses and shape.declared in ("", "string") and kind in ("string", *NUMBERS):
        schema = _checked_number(shape, kind, is_text)
    elif kind == "object" or (kind == "array" and shape.positions):
        schema = {"type": "object", "properties": _properties(shape, is_text, depth - 1)}
    elif kind == "array":
        item = shape.items or Shape()
        item.name = item.name or singular(shape.name)
        fewest = {"minItems": 1} if "not empty" in shape.uses else {}
        schema = {"type": "array", **fewest, **shape.limits}
        schema["items"] = schema_of(item, is_text=is_text, depth=depth - 1)
    elif kind in NUMBERS or (kind == "string" and is_text and _spells_a_number(shape)):
        schema = _number(shape, kind, is_text)
    elif kind == "date":
        schema = {"type": "date", **{key: shape.limits.get(key, day) for key, day in _DATES.items()}}
    elif kind == "boolean":
        schema = {"enum": ["", "1"]} if is_text else {"type": "boolean"}
    else:
        schema = _text(shape, is_text)
    return schema | {"nullable": True} if shape.nullable and not is_text and kind != "array" else schema


def named_positions(shape: Shape) -> dict[str, Shape]:
    """The items of a tuple or the columns of a line, as fields."""
    named: dict[str, Shape] = {}
    for index in range(max(0, *shape.positions) + 1):
        part = shape.positions.get(index) or Shape()
        named[identifier(part.name or f"column_{index + 1}", named)] = part
    return named


def _properties(shape: Shape, is_text: bool, depth: int) -> Table:
    fields = shape.fields or (named_positions(shape) if shape.positions else dict.fromkeys(MAP_KEYS, shape.item()))
    return {key: schema_of(part, is_text=is_text, depth=depth) for key, part in fields.items()}


def as_passed(source: str, shape: Shape, depth: int = 0) -> str:
    """An input has no tuples, so one is declared as an object and made a list here."""
    if depth == DEEPEST or not any(each.positions and each.kind == "array" for each in shape.walk()):
        return source
    if shape.fields:
        fields = (
            f"{key!r}: {as_passed(member_of(source, key), each, depth + 1)}" for key, each in shape.fields.items()
        )
        return "{" + ", ".join(fields) + "}"
    if shape.kind != "array":
        return source
    if shape.positions:
        parts = named_positions(shape).items()
        return f"[{', '.join(as_passed(member_of(source, key), each, depth + 1) for key, each in parts)}]"
    each = f"item{depth or ''}"
    return f"[{as_passed(each, shape.item(), depth + 1)} for {each} in {source}]"


def _spells_a_number(shape: Shape) -> bool:
    is_compared_with_text = any(isinstance(value, str) and value for value in shape.values)
    return bool(shape.uses & {"integer", "float", "decimal", "number"}) and not is_compared_with_text


def _numbers(values: Iterable[Any]) -> list[Decimal]:
    numbers = (Decimal(str(value)) for value in values if type(value) in (int, float, Decimal))
    return [number for number in numbers if number.is_finite() and abs(number) < 10**15]


def _number(shape: Shape, kind: Kind, is_text: bool) -> Table:
    numbers = _numbers([*shape.values, *(peer.constant for peer in shape.peers)])
    last = (words(shape.name) or [""])[-1]
    low, high = _RANGES.get(last, (0, 100_000 if last in _MONEY else 1000))
    while any(number >= high for number in numbers):
        high *= 10
    if any(number < low for number in numbers) or "below zero" in shape.uses or last in _SIGNED:
        low = min(-high // 10, 2 * int(min(numbers, default=0)))
    has_fraction = kind in ("decimal", "number") or (kind == "string" and shape.uses & {"float", "decimal"})
    schema: Table = {"type": "integer"}
    if has_fraction:
        schema = {"type": "number"} if kind == "number" and not is_text else {"type": "decimal", "places": 2}
    limits = {key: value for key, value in shape.limits.items() if key in ("minimum", "maximum")}
    low = limits.get("minimum", min(low, limits.get("maximum", low)))
    return schema | {"minimum": low, "maximum": limits.get("maximum", high if high > low else low + high)}


def _checked_number(shape: Shape, kind: Kind, is_text: bool) -> Table:
    """Mostly a number, and otherwise what the code tests it for: nearly a number, or any text."""
    number = _number(shape, kind, is_text)
    if kind == "string" or is_text:
        number = {"pattern": number_pattern(number)}
    other = {"pattern": _WORD} if shape.uses & {"word", "column"} else _free_text(shape)
    texts = [{"enum": _texts_of(shape)}] if _texts_of(shape) else []
    return {"anyOf": [number, *texts, {"pattern": NUMBER_LIKE}, other]}


def _texts_of(shape: Shape) -> list[str]:
    return [value for value in shape.values if isinstance(value, str) and value.isprintable()][:_MOST_CHOICES]


def _text(shape: Shape, is_text: bool) -> Table:
    texts = _texts_of(shape)
    if shape.limits.keys() & {"pattern", "minLength"}:
        return {"type": "string", **shape.limits}
    if any(texts) and not shape.uses & {"in part", "integer", "float", "number"} and not shape.pieces:
        is_closed = "key" in shape.uses and "looked for" not in shape.uses
        choices = {"enum": texts if is_closed or "other" in texts else [*texts, "other"]}
        # What is trimmed or folded before it is compared comes in other spellings too.
        is_open = "text" in shape.uses and not is_closed and not is_text
        return {"anyOf": [choices, _free_text(shape)]} if is_open else choices
    if shape.pieces or shape.uses & {"integer", "float", "decimal", "number"}:
        return {"type": "string", "pattern": pattern_of(shape)}
    patterns = tested_patterns(shape)
    if is_text and "column" in shape.uses:
        return {"type": "string", "pattern": pattern_of(shape)}
    free = {"type": "string", "pattern": _WORD} if "word" in shape.uses else _free_text(shape)
    return {"anyOf": [*patterns, free]} if patterns else free


def _free_text(shape: Shape) -> Table:
    fewest = {"minLength": 1} if "not empty" in shape.uses else {}
    longest = {key: limit for key, limit in shape.limits.items() if key == "maxLength"}
    return {"type": "string", **fewest, **longest}


def tested_patterns(shape: Shape) -> list[Table]:
    """Schemas for the texts that the code's first few regular expressions for it match."""
    return [{"pattern": each} for each in dict.fromkeys(shape.patterns) if _can_be_drawn(each)][:3]


def _can_be_drawn(pattern: str) -> bool:
    """PHP's patterns are mostly Python's too. One that looks around or back is hard to make text for."""
    if pattern in OF_DECODERS.values():
        return True
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, Warning, OverflowError, RecursionError):
        return False
    return 0 < len(pattern) <= 200 and pattern.isprintable() and not re.search(r"\(\?[^:P]|\\[1-9bBx]|\[:", pattern)


def pattern_of(shape: Shape, depth: int = DEEPEST) -> str:
    """Text that the code can take apart."""
    texts = [re.escape(value) for value in shape.values if isinstance(value, str) and value.isprintable() and value]
    if shape.document and depth:
        return json_pattern(schema_of(shape.document, depth=depth - 1))
    if shape.separator == ":" and {"time", "clock"} & set(words(shape.name)):
        is_short = shape.pieces and len(shape.pieces.positions) == 2
        return "([01][0-9]|2[0-3]):[0-5][0-9]" + ":[0-5][0-9]" * (not is_short)
    if shape.pieces and depth:
        pieces, separator = shape.pieces, re.escape(shape.separator).replace("\\ ", " ").replace("\\\t", r"\t")
        separator = separator.replace("\\\n", r"\n")
        if pieces.positions:
            return separator.join(pattern_of(part, depth - 1) for part in named_positions(pieces).values())
        piece = pattern_of(pieces.items or Shape(), depth - 1)
        return f"{piece}({separator}{piece}){{0,3}}"
    if shape.uses & {"float", "decimal"}:
        free = number_pattern(_number(shape, "decimal", True))
    elif shape.uses & {"integer", "number"} or shape.kind in NUMBERS:
        free = number_pattern(_number(shape, "integer", True))
    elif shape.kind == "date":
        free = "202[0-5]-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])"
    else:
        free = "[A-Za-z0-9]{1,8}"
    if CHECKED in shape.uses:
        texts.append("[A-Za-z0-9]{1,8}")
    return f"({'|'.join([*texts[:_MOST_CHOICES], free])})" if texts else free
