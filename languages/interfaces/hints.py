"""Shapes from Python's type hints."""

import ast
from typing import Any

from modernize.languages.interfaces.definitions import Defined, Definitions, dotted, last_name
from modernize.languages.interfaces.shapes import DEEPEST, Kind, Shape

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("int", "conint", "PositiveInt", "NonNegativeInt"), "integer"),
    **dict.fromkeys(("float", "confloat"), "number"),
    **dict.fromkeys(("Decimal", "condecimal"), "decimal"),
    **dict.fromkeys(("str", "string", "constr"), "string"),
    **dict.fromkeys(("datetime", "Path", "Callable", "TextIO", "IO", "bytes", "callable"), "opaque"),
    "bool": "boolean",
    "date": "date",
}
_LISTS = {"list", "List", "Sequence", "Iterable", "Iterator", "Collection", "set", "Set", "tuple", "Tuple"}
_LIMITS = {"ge": "minimum", "le": "maximum", "min_length": "minLength", "max_length": "maxLength"}


def _constant(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError):
        return None


def hinted(node: ast.expr | None, code: Definitions, file: str, depth: int = DEEPEST) -> Shape:
    """A class that is no TypedDict has the use `instance`, since a `call` cannot make one."""

    def inner(part: ast.expr) -> Shape:
        return hinted(part, code, file, depth - 1)

    if node is None or not depth:
        return Shape()
    if isinstance(node, ast.BinOp):
        return _either([node.left, node.right], code, file, depth)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return inner(ast.Name(node.value))
    if isinstance(node, ast.Call):
        return limited(inner(node.func), node)
    name = last_name(node.value if isinstance(node, ast.Subscript) else node)
    index = node.slice if isinstance(node, ast.Subscript) else None
    parts = index.elts if isinstance(index, ast.Tuple) else [index] if index else []
    if name == "Optional" and parts:
        return _either([*parts, ast.Constant(None)], code, file, depth)
    if name == "Union" and parts:
        return _either(parts, code, file, depth)
    if name in ("Annotated", "Required", "NotRequired", "Final") and parts:
        return limited(inner(parts[0]), *parts[1:])
    if name == "Literal":
        return _choice([_constant(part) for part in parts])
    if name.lower() == "tuple" and parts and _constant(parts[-1]) is not ...:
        return Shape(declared="array", positions=dict(enumerate(map(inner, parts))))
    if name in _LISTS:
        return Shape(declared="array", items=inner(parts[0]) if parts else None)
    if ancestry := code.ancestry(name, file):
        return _of_class(ancestry, code, depth)
    if name not in _KINDS and (alias := code.value(name, file)):
        return inner(alias.node)
    return Shape(declared=_KINDS.get(name, ""), uses={"instance"} if name == "date" else set())


def _either(options: list[ast.expr], code: Definitions, file: str, depth: int) -> Shape:
    others = [each for each in options if not (isinstance(each, ast.Constant) and each.value is None)]
    shape = hinted(others[0] if others else None, code, file, depth - 1)
    shape.nullable |= len(others) < len(options)
    return shape


def _choice(values: list[Any]) -> Shape:
    values = [value for value in values if type(value) in (str, int)]
    return Shape(declared=Shape.of(values[0]).declared, limits={"enum": values}) if values else Shape()


def limited(shape: Shape, *settings: ast.expr | None) -> Shape:
    """With the bounds of any `Field(...)` or `Query(...)`."""
    for keyword in (each for call in settings if isinstance(call, ast.Call) for each in call.keywords):
        if keyword.arg in _LIMITS and type(limit := _constant(keyword.value)) in (int, float):
            key = _LIMITS[keyword.arg]
            shape.limits[key.replace("Length", "Items") if shape.declared == "array" else key] = limit
    return shape


def _of_class(ancestry: list[Defined[ast.ClassDef]], code: Definitions, depth: int) -> Shape:
    bases = {last_name(base) for each in ancestry for base in each.node.bases}
    if any(base.endswith("Enum") for base in bases):
        members = [_constant(each.value) for each in ancestry[0].node.body if isinstance(each, ast.Assign)]
        return _choice(members).used_as("instance")
    shape = Shape(declared="object", class_name=ancestry[0].name, uses=set() if "TypedDict" in bases else {"instance"})
    for defined in reversed(ancestry):
        for each in defined.node.body:
            if isinstance(each, ast.AnnAssign) and "ClassVar" not in ast.unparse(each.annotation):
                part = limited(hinted(each.annotation, code, defined.file, depth - 1), each.value)
                part.name, part.is_optional = dotted(each.target), each.value is not None
                shape.fields[part.name] = part
    return shape
