"""Pairs the fields of two objects. A caller knows the public ones by name, and the private ones by their effect."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from modernize.formats.values import Classed, Instance, Members, NamedTupleFields, Value

CLASS = "__class__"
"""The key under which a difference of class is reported, so that a rule can name it."""
_SHAPES = ((dict, "map"), (list | tuple, "list"), (str | bytes, "text"), (bool, "flag"), (type(None), "null"))


class Match(Enum):
    """How a field of one object was paired with one of the other."""

    PUBLIC = auto()
    PRIVATE = auto()
    RENAMED = auto()
    """Two private fields with different names."""
    ONLY_LEGACY = auto()
    ONLY_MODERN = auto()
    UNMATCHED = auto()
    """A private field with nothing like it on the other side."""


class FieldPair(NamedTuple):
    """A field's value on each side. A side that lacks the field has None."""

    match: Match
    name: Value
    legacy: Value
    modern: Value


def is_same_class(legacy: Value, modern: Value, renamed: tuple[str, str] | None) -> bool:
    """One of the two has a class of its own. `renamed` is a pair that the manifest binds to each other."""
    if isinstance(legacy, Classed) and isinstance(modern, Classed):
        if legacy.kind.lstrip("_") == modern.kind.lstrip("_") or (legacy.kind, modern.kind) == renamed:
            return True
        if legacy.kind.startswith("_") and modern.kind.startswith("_"):
            return True  # No caller knows a private class by its name.
        return isinstance(modern, Instance) and legacy.kind in modern.aliases
    if isinstance(modern, NamedTupleFields):
        return isinstance(legacy, tuple)
    return isinstance(modern, Classed) and modern.serves_as_plain


def _bare(name: Value, owner: Value) -> str:
    """Without the marks of privacy and of a language's habits: `_Cart__net_total` and `netTotal` are one name."""
    text = str(name)
    if isinstance(owner, Instance):
        text = text.removeprefix(f"_{owner.kind.lstrip('_')}__")
    return text.replace("_", "").lower()


def _private(value: Value, other: Value, *, is_recorded: bool) -> set[Value]:
    if isinstance(value, Instance):
        return set(value.private)
    if not is_recorded:
        return set()
    return {name for name in value if str(name).startswith("_") or name in other.private}


def _shape(value: Value) -> str:
    return next((name for kinds, name in _SHAPES if isinstance(value, kinds)), "number")


def paired_fields(
    legacy: dict[Value, Value],
    modern: dict[Value, Value],
    are_equal: Callable[[Value, Value, Value], bool],
    *,
    is_recorded: bool = False,
    names_differ: bool = False,
) -> Iterator[FieldPair]:
    """One of the two is an Instance. `are_equal` takes a name and two values.

    With `names_differ`, public names may also be spelled by another language's habits.
    """
    old_private = _private(legacy, modern, is_recorded=is_recorded)
    new_private = _private(modern, legacy, is_recorded=False)
    old_properties, new_properties = (
        each.properties if isinstance(each, Instance) else {} for each in (legacy, modern)
    )
    old, new = dict(legacy), dict(modern)

    for name in [name for name in old if name in new]:
        is_private = name in old_private and name in new_private
        first, second = old.pop(name), new.pop(name)
        if is_private and {_shape(first), _shape(second)} == {"map", "list"} and first and second:
            yield FieldPair(Match.UNMATCHED, name, first, second)  # The port keeps it in another form.
        else:
            yield FieldPair(Match.PRIVATE if is_private else Match.PUBLIC, name, first, second)

    for name in dict.fromkeys([*old_properties, *new_properties]):
        if (name in old or name in old_properties) and (name in new or name in new_properties):
            first, second = old.pop(name, old_properties.get(name)), new.pop(name, new_properties.get(name))
            yield FieldPair(Match.PUBLIC, name, first, second)
            # The property speaks for the field behind it.
            for side, owner, private in ((old, legacy, old_private), (new, modern, new_private)):
                for backing in [key for key in side if key in private and _bare(key, owner) == _bare(name, owner)]:
                    del side[backing]

    by_bare_name = {_bare(name, modern): name for name in new}
    for name in [name for name in old if name in old_private or names_differ]:
        if (partner := by_bare_name.get(_bare(name, legacy))) in new:
            yield FieldPair(
                Match.RENAMED if name in old_private else Match.PUBLIC, name, old.pop(name), new.pop(partner)
            )

    yield from (
        FieldPair(Match.ONLY_LEGACY, name, old.pop(name), None) for name in list(old) if name not in old_private
    )
    yield from (
        FieldPair(Match.ONLY_MODERN, name, None, new.pop(name)) for name in list(new) if name not in new_private
    )

    # What is left is private. A field that was renamed holds the same value, or failing that one of the same shape.
    for fits in (are_equal, lambda _, first, second: _shape(first) == _shape(second)):
        for name in sorted(old, key=str):
            partner = next((each for each in sorted(new, key=str) if fits(name, old[name], new[each])), None)
            if partner is not None:
                yield FieldPair(Match.RENAMED, name, old.pop(name), new.pop(partner))
    yield from (FieldPair(Match.UNMATCHED, name, value, None) for name, value in old.items())
    yield from (FieldPair(Match.UNMATCHED, name, None, value) for name, value in new.items())


def as_private(legacy: Value, modern: Value) -> tuple[Value, Value]:
    """Two private fields, without the kind of container that each side chose to keep its items in."""
    pair = legacy, modern
    if not all(isinstance(each, list | tuple | dict) for each in pair):
        return pair
    if any(isinstance(each, Instance) for each in pair):
        return pair
    if not (legacy or modern):
        return [], []
    if isinstance(legacy, dict) or isinstance(modern, dict):
        are_alike = type(legacy) is type(modern) and not isinstance(legacy, Classed)
        return pair if are_alike or _shape(legacy) != _shape(modern) else (dict(legacy), dict(modern))
    if any(isinstance(each, Members) for each in pair):
        return Members(legacy), Members(modern)
    return list(legacy), list(modern)


def with_private_marks(value: Value) -> Value:
    """For a recorded trace, where only an underscore can say that a field is private."""
    if isinstance(value, list | tuple):
        return [with_private_marks(item) for item in value]
    if not isinstance(value, dict):
        return value
    unmarked = {name for name in getattr(value, "private", ()) if not str(name).startswith("_")}
    return {f"_{name}" if name in unmarked else name: with_private_marks(item) for name, item in value.items()}
