"""Values of records whose bytes have several descriptions, as with REDEFINES."""

from collections.abc import Collection
from decimal import Decimal

from modernize.formats.values import Value


class Overlaid(dict[str, Value]):
    """A record or a group under one of its descriptions. An expression can read the fields of the others too."""

    def under(self, keys: Collection[str]) -> Value:
        """The same bytes under the descriptions that the keys name, and elsewhere under the first."""
        raise NotImplementedError

    def to_store(self) -> "Overlaid":
        """The form that gives its bytes."""
        return self

    def for_port(self, words: Collection[str]) -> Value:
        """The form for code that takes it as an object. `words` are those in that code."""
        return self

    def __missing__(self, key: str) -> Value:
        if isinstance(other := self.under([key]), dict) and key in other:
            return other[key]
        raise KeyError(key)


class OverlaidInputs(dict[str, Value]):
    """A step's inputs, some of which reach the port as objects and may hold an `Overlaid`."""

    as_objects: Collection[str] = ()

    def for_port(self, words: Collection[str]) -> dict[str, Value]:
        return {name: for_port(self[name], words) for name in self.as_objects}


def for_port(value: Value, words: Collection[str]) -> Value:
    if isinstance(value, Overlaid):
        return value.for_port(words)
    if isinstance(value, dict):
        return {key: for_port(inner, words) for key, inner in value.items()}
    return [for_port(inner, words) for inner in value] if isinstance(value, list) else value


def described_alike(legacy: Value, modern: Value) -> tuple[Value, Value]:
    """One of the two is `Overlaid`, and is read as the other is. Neither result is one."""
    if isinstance(modern, Overlaid):
        modern = modern.under(legacy if isinstance(legacy, dict) else ())
    else:
        legacy = legacy.under(modern if isinstance(modern, dict) else ())
    return _plain(legacy), _plain(modern)


def _plain(value: Value) -> Value:
    return dict(value) if isinstance(value, Overlaid) else value


class _Blank(Decimal):
    """Spaces in a numeric field. It counts as 0, so that no expression fails on it, and is stored as empty text."""

    def __eq__(self, other: object) -> bool:
        return other == "" if isinstance(other, str) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return 0

    def __format__(self, specifier: str, context: Value = None, /) -> str:
        return ""

    def __repr__(self) -> str:
        return "''"


BLANK = _Blank(0)
