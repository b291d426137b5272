"""Values on their way to and from a host: JSON, with a one-key object such as {"$decimal": "1.10"} for the rest."""

import base64
import json
from collections.abc import Callable
from decimal import Decimal

from modernize.formats.raw_bytes import stored_inputs
from modernize.formats.recipes import Recipe
from modernize.formats.values import (
    Closure,
    Cut,
    Deferred,
    Instance,
    Members,
    NamedTupleFields,
    Opaque,
    OrderedDictItems,
    OrderedMap,
    Pieces,
    Plotted,
    ScaledDecimal,
    Spelled,
    UnicodeText,
    Value,
    Yielded,
    check_depth,
    to_stored,
    with_class,
)

_SAFE_LENGTH = 300
"""JSON this short cannot nest too deeply."""


def _key(value: Value) -> Value:
    if isinstance(value, list | tuple):
        return tuple(map(_key, value))
    return repr(value) if isinstance(value, dict) else value


def _decimal(text: str) -> Value:
    number = ScaledDecimal(text)
    return number if number.is_finite() else Spelled.of("Decimal", str(number))


def _instance(described: dict[str, Value]) -> Instance:
    form = NamedTupleFields if "is_tuple" in described else Instance
    instance = form((_key(name), value) for name, value in described["fields"])
    instance.kind = str(described["class"])
    instance.aliases = frozenset(described.get("aliases", ()))
    instance.private = frozenset(described.get("private", ()))
    instance.properties = dict(described.get("properties", ()))
    return instance


def _drawing(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _drawing(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_drawing, value))
    return Plotted(value) if isinstance(value, float) else value


_READERS: dict[str, Callable[[Value], Value]] = {
    "$bytes": base64.b64decode,
    "$decimal": _decimal,
    "$float": float,
    "$drawing": _drawing,
    "$huge": lambda digits: Spelled.of("int", digits),
    "$tuple": tuple,
    "$set": Members,
    "$iterator": Yielded,
    "$map": lambda pairs: {_key(key): value for key, value in pairs},
    "$ordered": lambda pairs: OrderedMap((_key(key), value) for key, value in pairs),
    "$ordered_dict": lambda pairs: OrderedDictItems((_key(key), value) for key, value in pairs),
    "$object": _instance,
    "$classed": lambda parts: with_class(parts[0], str(parts[1]), serves_as_plain=bool(parts[2])),
    "$unicode": UnicodeText,
    "$opaque": lambda kind: Opaque(f"<{kind}>"),
    "$closure": lambda name: Closure.of("callable", str(name)),
    "$pieces": Pieces,
    "$cut": Cut,
    "$spelled": lambda pair: Spelled.of(str(pair[0]), str(pair[1])),
}


def _untag(fields: dict[str, Value]) -> Value:
    if len(fields) == 1:
        [(tag, content)] = fields.items()
        if tag in _READERS:
            return _READERS[tag](content)
    return fields


_DECODER = json.JSONDecoder(object_hook=_untag)


def _tag(value: Value) -> Value:
    if type(value) is int or (type(value) is str and value.isascii()):
        return value  # Most are, and the tests below take ten times as long.
    if isinstance(value, Decimal):
        return {"$decimal": to_stored(value)}
    if isinstance(value, dict):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: _tag(item) for key, item in value.items()}
        return {"$map": [[_tag(key), _tag(item)] for key, item in value.items()]}
    if isinstance(value, Recipe):
        return {"$recipe": _tag(list(value))}
    if isinstance(value, list | tuple):
        return [_tag(item) for item in value]
    return _tag(value.value) if isinstance(value, Deferred) else stored_inputs(value)


def dump_request(request: dict[str, Value]) -> bytes:
    return json.dumps(_tag(request)).encode()


def load_reply(reply: bytes, *, is_one_line: bool = False) -> dict[str, Value]:
    """Merges the reply's lines, less any that makes no sense. It lists those with a "call" under "calls", and those
    with an "outside" under that.

    Where the host answers in one line, a second is the code's own, and neither is believed.
    """
    merged: dict[str, Value] = {}
    calls, outside = [], []
    answers = 0
    for line in filter(None, reply.splitlines()):
        try:
            fields = _DECODER.decode(line.decode())
            if len(line) > _SAFE_LENGTH:
                check_depth(fields)
        except (ValueError, TypeError, ArithmeticError, LookupError, RecursionError):
            continue
        if isinstance(fields, dict) and "call" in fields:
            calls.append(fields["call"])
        elif isinstance(fields, dict) and "outside" in fields:
            outside.append(fields["outside"])
        elif isinstance(fields, dict):
            merged |= fields
            answers += 1
    return {**({} if is_one_line and answers > 1 else merged), "calls": calls, "outside": outside}
