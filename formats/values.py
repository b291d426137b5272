"""The values that traces hold.

They are plain Python values, so that expressions can read them. The subclasses here carry what a
comparison has to know about where a value came from.
"""

import base64
import json
import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from decimal import Context, Decimal
from functools import cache, cached_property
from typing import Any, Self, TypeAlias

Value: TypeAlias = Any
"""None, bool, int, float, Decimal, str, bytes, or a list, tuple or dict of values."""

_CONTAINERS = (dict, list, tuple)

MAX_DEPTH = 150
"""How deep a value may nest. Comparisons recurse, and the code under test chooses the depth."""

LARGE_FILE = 256 * 1024
"""In bytes. Decoded records take ten to twenty times the memory of their file."""

EXACT = Context(prec=200)
"""Wide enough that no sum or product of real amounts is rounded, whatever the caller's own context is."""


class FieldText(str):
    """A COBOL text field without its trailing spaces. It matches the same text with any padding."""


class FieldNumber(Decimal):
    """A numeric COBOL field. It also matches text that spells its value."""


class Html(str):
    """Text that is compared as a parsed document."""


class Spelled(str):
    """A value that is known by its type and its text, such as a date."""

    kind: str

    @classmethod
    def of(cls, kind: str, text: str) -> Self:
        value = cls(text)
        value.kind = kind
        return value


class Closure(Spelled):
    """A function of which only the name can be read, though that does not tell what it does."""


class Members(list[Value]):
    """The members of a set, whose order does not count."""


class Yielded(list[Value]):
    """What an iterator gave."""


class Records(list[Value]):
    """A file's records. They are aligned before they are compared, so one missing record is one difference."""

    field_names: Mapping[str, str] = {}
    """How the legacy source spells each key."""


class Rows(list[Value]):
    """A table's rows, whose order does not count."""

    key: Sequence[str] = ()
    """The columns of its primary key."""


class Plotted(float):
    """A number of a figure. Some versions of matplotlib keep it in single precision."""


class StrayBlob(bytes):
    """A BLOB in an SQLite column that is not declared as one. No query for the same text finds it."""


class OrderedMap(dict[Value, Value]):
    """A PHP array that is not a list. Its order counts within PHP."""


class OrderedDictItems(dict[Value, Value]):
    """Python's OrderedDict, whose order the port has to keep."""


class Classed:
    """A value that has a class of its own, such as an object or an enumeration's member."""

    kind: str = ""
    """The bare name of the class. A member also has its own, as in Status.OPEN."""
    serves_as_plain: bool = False
    """It does all that the plain value does, as a subclass of dict does."""


@cache
def _classed_type(plain: type) -> type:
    return type(f"Classed{plain.__name__.title()}", (Classed, plain), {})


def with_class(value: Value, kind: str, *, serves_as_plain: bool) -> Value:
    """The same value, which also names its class. Some, such as None, cannot."""
    plain: type = type(value)
    if plain not in (int, float, str, UnicodeText, bytes, list, tuple, dict, Members, Yielded, OrderedDictItems):
        return value
    classed = _classed_type(plain)(value)
    classed.kind, classed.serves_as_plain = kind, serves_as_plain
    return classed


class Instance(Classed, dict[Value, Value]):
    """An object's fields, and what else a caller can see of it."""

    aliases: Collection[str] = ()
    """How code without namespaces would spell its class, such as Shop_Cart."""
    private: Collection[Value] = ()
    properties: Mapping[Value, Value] = {}
    """What a caller reads as it does a field, though the object does not store it."""


class NamedTupleFields(Instance):
    """A named tuple, which matches both an object with its fields and a tuple of its values."""

    serves_as_plain = True


class ScaledDecimal(Decimal):
    """A Decimal as the code gave it, so that its number of places is the code's own."""


class UnicodeText(str):
    """Python 2's `unicode`, which unlike its `str` is never binary."""


class Opaque(str):
    """An object that is not looked into, such as a logger or a connection."""


class Pieces(Members):
    """What lies too deep in a value to be sent in its place: pairs of a depth and the part that starts there."""


class Cut(str):
    """Stands for the rest of a value that was not read to its end, and says why."""


class ErrorName(str):
    """The bare name of an error's class."""

    module: str = ""
    caught_by: Collection[str] = ()
    """The names of the class and its bases, with their aliases."""
    bases: Sequence[tuple[str, str]] = ()
    """The module and name of each base that the side's own code chose."""
    fields: Mapping[str, Value] = {}
    """What a handler reads by name, such as `errno`."""
    details: Mapping[str, Value] = {}
    """What a port may keep in another way, such as a private field. Each counts where both errors have it."""


class RawRecords(Sequence[Value]):
    """A large file's records. Each is decoded when it is asked for, and not kept."""

    def __init__(self, raw: Sequence[bytes], decode: Callable[[bytes], Value], field_names: Mapping[str, str]) -> None:
        self.raw = raw
        self.field_names = field_names
        self._decode = decode

    def __len__(self) -> int:
        return len(self.raw)

    def __getitem__(self, index: Any) -> Value:
        return self._decode(self.raw[index])


class Deferred:
    """A file's content, decoded only when it is looked at. Most files are equal byte for byte, and never are."""

    def __init__(
        self,
        data: bytes,
        decode: Callable[[bytes], Value],
        form: Hashable,
        split: Callable[[bytes], RawRecords | None] = lambda _: None,
    ) -> None:
        self.data = data
        self.form = form
        """Equal data in an equal form is an equal value."""
        self._decode = decode
        self._split = split

    def split(self) -> RawRecords | None:
        """Only for a file with a layout."""
        return self._split(self.data)

    def raw_records(self) -> RawRecords | None:
        """Only for a file with a layout, and so large that its decoded form would be a burden."""
        return self._split(self.data) if len(self.data) > LARGE_FILE else None

    @cached_property
    def value(self) -> Value:
        return self._decode(self.data)


def text_or_bytes(data: bytes, encoding: str = "utf-8") -> str | bytes:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data


def encoded(text: str | bytes) -> bytes:
    """In UTF-8, with the raw bytes that an input's text may hold. Any other half of a character is spelled out."""
    if isinstance(text, bytes):
        return text
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "backslashreplace")


def to_stored(value: Value) -> Value:
    """A value as cases and reports hold it: JSON, with decimals as strings and bytes as {"$bytes": BASE64}."""
    if isinstance(value, Deferred):
        return to_stored(value.value)
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    if isinstance(value, Decimal):
        return format(value, "f") if abs(value.adjusted()) < EXACT.prec else str(value)
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, dict):
        return {to_stored(key) if isinstance(key, str) else repr(key): to_stored(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_stored(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    return value if value is None or isinstance(value, int | float) else str(value)


def parse_json(text: str | bytes) -> Value:
    """JSON with its numbers exact. Raises ValueError for all that is not JSON, or nests past MAX_DEPTH."""
    try:
        value = json.loads(text, parse_float=Decimal)
    except (RecursionError, ArithmeticError):
        raise ValueError("it is nested too deeply, or holds too large a number") from None
    check_depth(value)
    return value


def _inside(container: Value) -> Value:
    if isinstance(container, Instance):
        return [*container.values(), *container.properties.values()]
    return container.values() if isinstance(container, dict) else container


def check_depth(value: Value) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, _CONTAINERS)
            for inner in _inside(outer)
            if isinstance(inner, _CONTAINERS)
        ]
        if not level:
            return
    raise ValueError(f"it is nested more than {MAX_DEPTH} deep")


def dump_json(value: Value, *, is_sent: bool = False) -> str:
    """JSON in which a decimal is a number with its exact digits. If it `is_sent` to a side, bytes are Base64 text."""
    if isinstance(value, dict):
        members = (f"{json.dumps(str(key))}: {dump_json(item, is_sent=is_sent)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([dump_json(item, is_sent=is_sent) for item in value]) + "]"
    if isinstance(value, Decimal):
        return str(to_stored(value))
    if is_sent and isinstance(value, bytes):
        value = base64.b64encode(value).decode()
    return json.dumps(to_stored(value), ensure_ascii=False)


def plain_text(value: Value) -> str:
    """A value as a template or a form prints it."""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return "" if value is None else str(to_stored(value) if isinstance(value, Decimal) else value)
