"""Gives terms of the types that a hint allows. Python 3 only."""

from __future__ import annotations

import collections.abc
import enum
import types
import typing
from typing import Any

from modernize_terms import Indescribable, call, of_bytes, term, term_of

Term = typing.List[Any]
DEEPEST, MOST_OPTIONS = 4, 12
_ONE, _HALF, _WORD = term("int", "1"), term("float", "0.5"), term("str", "a")
_ANYTHING = [_ONE, _WORD]
_OF_NAMES: dict[str, list[Term]] = {
    "NoneType": [term("none")],
    "bool": [term("bool", "False")],
    "int": [_ONE],
    "float": [_HALF],
    "complex": [_HALF],
    "Number": [_ONE, _HALF],
    "Real": [_ONE, _HALF],
    "SupportsInt": [_ONE],
    "SupportsIndex": [_ONE],
    "SupportsFloat": [_HALF],
    "str": [_WORD],
    "AnyStr": [_WORD, of_bytes(b"a")],
    "bytes": [of_bytes(b"a")],
    "bytearray": [call(":bytearray", of_bytes(b"a"))],
    "Decimal": [call("decimal:Decimal", term("str", "1.50"))],
    "Fraction": [call("fractions:Fraction", _ONE, term("int", "3"))],
    "date": [call("datetime:date", *(term("int", each) for each in ("2024", "2", "29")))],
    "datetime": [call("datetime:datetime", *(term("int", each) for each in ("2024", "2", "29", "13", "14", "15")))],
    "time": [call("datetime:time", *(term("int", each) for each in ("13", "14", "15")))],
    "timedelta": [call("datetime:timedelta", _ONE, _ONE)],
    "tzinfo": [term("name", "datetime:timezone.utc")],
    "UUID": [call("uuid:UUID", term("keyword", "int", [_ONE]))],
    "Pattern": [call("re:compile", term("str", "a+"))],
    "ndarray": [call("numpy:array", term("list", None, [each])) for each in (_HALF, term("list", None, [_HALF] * 2))],
    "Series": [call("pandas:Series", term("list", None, [_HALF]))],
    "DataFrame": [call("pandas:DataFrame", term("list", None, [term("dict")]))],
    **{name: [call("pathlib:Path", term("str", "a/b.txt"))] for name in ("Path", "PosixPath", "PurePath", "PathLike")},
    **{name: [call("io:StringIO", _WORD)] for name in ("IO", "TextIO", "StringIO", "TextIOBase")},
    **{name: [call("io:BytesIO", of_bytes(b"a"))] for name in ("BinaryIO", "BytesIO")},
    **dict.fromkeys(("object", "Any", "Hashable"), _ANYTHING),
}
_FUNCTIONS = (
    ["lambda: 0", "lambda: 'a'"],
    ["lambda x: x", "lambda x: bool(x)", "lambda x: len(repr(x)) % 2", "lambda x: repr(x)"],
    ["lambda x, y: x", "lambda x, y: x == y", "lambda x, y: (x, y)"],
)
"""By the number of their arguments. They take any type."""
_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))


def _refuse(value: object, depth: int) -> Term:
    raise Indescribable


def patterns_of(hint: Any, names: dict[int, str], depth: int = 0) -> list[Term]:
    """`names` has the reference of each public object, by its id. Empty for a hint that is not understood."""

    def inner(part: Any) -> list[Term]:
        return patterns_of(part, names, depth + 1)[:MOST_OPTIONS] if depth < DEEPEST else []

    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if hint is None:
        return _OF_NAMES["NoneType"]
    if hasattr(hint, "__supertype__") or type(hint).__name__ == "TypeAliasType":
        return inner(getattr(hint, "__supertype__", None) or hint.__value__)
    if isinstance(hint, typing.TypeVar):
        limits = hint.__constraints__ or ([hint.__bound__] if hint.__bound__ else [])
        return [each for part in limits for each in inner(part)] or _ANYTHING
    if origin in _UNIONS:
        return [each for part in parts for each in inner(part)]
    if origin is typing.Literal:
        return [term("source", repr(each).replace("{", "{{").replace("}", "}}")) for each in parts if _is_plain(each)]
    if hasattr(hint, "__metadata__") or (origin and not isinstance(origin, type) and parts):
        return inner(parts[0])  # Annotated, Final, Required and their like.
    kind = origin or hint
    name = getattr(kind, "__name__", None) or getattr(kind, "_name", "")
    if isinstance(kind, enum.EnumMeta) and id(kind) in names:
        return [term("name", f"{names[id(kind)]}.{member}") for member in kind.__members__]
    if isinstance(kind, type) and hasattr(kind, "__total__"):
        fields = ((key, inner(part)) for key, part in hints_of(kind).items())
        return [term("dict", None, [term("pair", None, [term_of(key, _refuse), own[0]]) for key, own in fields if own])]
    if id(kind) in names and not getattr(kind, "_is_protocol", False):
        return [term("any", name)]
    if name in _OF_NAMES:
        return _OF_NAMES[name]
    if kind is collections.abc.Callable:
        count = len(parts[0]) if parts and isinstance(parts[0], list) else 1
        return [term("source", each) for each in (_FUNCTIONS[count] if count < 3 else ["lambda *x: x"])]
    return _of_a_collection(kind, [inner(part) for part in parts if part is not ...], ... not in parts)


def _is_plain(value: object) -> bool:
    return value is None or type(value) in (bool, int, str, bytes)


def _of_a_collection(kind: Any, parts: list[list[Term]], is_fixed: bool) -> list[Term]:
    if not isinstance(kind, type) or not issubclass(kind, collections.abc.Iterable):
        return []
    items = parts[0] if parts and parts[0] else _ANYTHING
    if issubclass(kind, collections.abc.Mapping):
        values = parts[1] if parts[1:] and parts[1] else _ANYTHING
        pairs = [term("pair", None, [items[-1], each]) for each in values]
        return [term("dict", "any", pairs)]
    if kind is tuple and is_fixed and parts and all(parts):
        turns = range(max(map(len, parts)))
        return [term("tuple", None, [each[turn % len(each)] for each in parts]) for turn in turns]
    # One of the library's own, or a type variable, keeps all items alike. A union lets them mix.
    groups = [[each] for each in items] if items is _ANYTHING else [items]
    if issubclass(kind, collections.abc.Set):
        sets = [term("set", None, each) for each in groups]
        return [call(":frozenset", each) for each in sets] if kind is frozenset else sets
    lists = [term("tuple", "any", each) if kind is tuple else term("list", None, each) for each in groups]
    if issubclass(kind, collections.abc.Iterator):
        return [call(":iter", each) for each in lists]
    if kind is collections.abc.Iterable:
        return lists + [call(":iter", lists[0])]
    return [call("collections:deque", each) for each in lists] if kind is collections.deque else lists


def hints_of(owner: Any) -> dict[str, Any]:
    """One hint that names something imported only for a type checker must not cost the others."""
    home = getattr(owner, "__globals__", None) or vars(__import__("sys").modules.get(owner.__module__, typing))
    fallbacks = _Fallbacks(home)
    found = {}
    for holder in reversed(getattr(owner, "__mro__", [owner])):
        for name, hint in getattr(holder, "__annotations__", {}).items():
            try:
                hint = getattr(hint, "__forward_arg__", hint)
                for _ in range(2):  # A quoted hint under `from __future__ import annotations` is quoted twice.
                    hint = eval(hint, home, fallbacks) if isinstance(hint, str) else hint
                single = types.SimpleNamespace(__annotations__={name: hint})
                found[name] = typing.get_type_hints(single, home, fallbacks)[name]
            except Exception:  # It is evaluated as the project wrote it, and may raise anything.
                continue
    return found


class _Fallbacks(typing.Dict[str, Any]):
    """The names that modules mostly import under TYPE_CHECKING."""

    def __init__(self, home: dict[str, Any]) -> None:
        for module in ("typing", "collections.abc", "decimal", "fractions", "pathlib", "datetime"):
            members = vars(__import__(module, fromlist=["_"]))
            self.update({name: each for name, each in members.items() if name[0] != "_" and name not in home})
        self.update({} if "dt" in home else {"dt": __import__("datetime")})
        for name in ("sys", "re", "os", "time") if "time" in home else ("sys", "re", "os"):
            self.pop(name, None)
