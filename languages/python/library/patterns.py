"""What a parameter takes, for one that no hint and no recorded call tells of: by how the code uses it."""

from modernize.formats.scripts import Term, call, literal
from modernize.languages.interfaces.schemas import guessed_kind, named_positions
from modernize.languages.interfaces.shapes import Shape

_DEEPEST = 4
_OF_KINDS = {
    "integer": literal(1),
    "number": literal(0.5),
    "decimal": call("decimal:Decimal", literal("1.50")),
    "string": literal("a"),
    "boolean": literal(False),
    "date": literal("2024-02-29"),
}


def pattern_for(shape: Shape, depth: int = _DEEPEST) -> Term | None:
    """None for what is no plain data."""
    kind = guessed_kind(shape) if depth else "string"
    if kind == "opaque" or "instance" in shape.uses:
        return None
    if kind == "array" and shape.positions:
        parts = [pattern_for(each, depth - 1) for each in named_positions(shape).values()]
        return Term("tuple", None, tuple(filter(None, parts))) if all(parts) else None
    if kind == "array":
        item = pattern_for(shape.items or Shape(), depth - 1)
        return item and Term("list", None, (item,))
    if kind == "object":
        fields = {key: pattern_for(each, depth - 1) for key, each in (shape.fields or {"a": shape.item()}).items()}
        pairs = tuple(Term("pair", None, (literal(key), each)) for key, each in fields.items() if each)
        return Term("dict", None if shape.fields else "any", pairs)
    return _OF_KINDS[kind]


def examples_for(shape: Shape) -> list[Term]:
    """The constants that it is compared with."""
    return [literal(each) for each in shape.values if type(each) in (str, int, float)]


def with_columns(pattern: Term, shape: Shape | None) -> Term:
    """A data frame gets the columns that the code reads."""
    if pattern.kind != "call" or pattern.parts[0].label != "pandas:DataFrame":
        return pattern
    columns = (shape.fields if shape else {}) or {"a": Shape(), "b": Shape()}
    cells = {key: literal("a" if each.kind == "string" else 0.5) for key, each in columns.items()}
    row = Term("dict", None, tuple(Term("pair", None, (literal(key), each)) for key, each in cells.items()))
    return call("pandas:DataFrame", Term("list", None, (row,)))
