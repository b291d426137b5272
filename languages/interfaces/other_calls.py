"""The calls of a function that giving each parameter a whole value does not cover."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from modernize.languages.interfaces.interfaces import SideFunction
from modernize.languages.interfaces.names import snake
from modernize.languages.interfaces.shapes import DEEPEST, Shape


def other_calls(old: SideFunction, new: SideFunction, *, is_outermost: bool) -> Iterator[tuple[str, list[Shape]]]:
    """The end of each operation's name, and its arguments.

    A function that is tested through its callers is called directly only for a default that is sure to differ.
    """
    for index, (own, ported) in enumerate(zip(old.parameters, new.parameters, strict=False)):
        differs = own.fixed_default != ported.fixed_default or not ported.is_optional
        if own.is_optional and (differs or (is_outermost and not own.fixed_default)):
            yield f"without_{snake(own.name)}", old.parameters[:index]
    if not is_outermost:
        return
    if old.rest:
        yield f"with_{snake(old.rest.name)}", [*old.parameters, old.rest, copy(old.rest)]
    if any(_may_be_absent(field) for each in old.parameters for part in each.walk() for field in part.fields.values()):
        yield "without_optional_keys", [_required_part(each) for each in old.parameters]


def _may_be_absent(field: Shape) -> bool:
    return field.has_fallback and not field.is_indexed


def _required_part(shape: Shape, depth: int = DEEPEST) -> Shape:
    if not depth:
        return shape
    return replace(
        shape,
        declared="object" if shape.fields else shape.declared,
        fields={key: _required_part(each, depth - 1) for key, each in shape.fields.items() if not _may_be_absent(each)},
        items=shape.items and _required_part(shape.items, depth - 1),
    )
