"""The functions and scripts of a Python or PHP side, with the shapes of what they take and give."""

import ast
from contextlib import suppress
from dataclasses import replace

from modernize.languages.interfaces.definitions import Defined, Definitions, FunctionNode, last_name
from modernize.languages.interfaces.hints import hinted, limited
from modernize.languages.interfaces.interfaces import Script, SideFunction, new_input
from modernize.languages.interfaces.running_time import grows_with_numbers
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.interfaces.usage import Usage

MOST_FUNCTIONS = 400
"""Following each takes a few milliseconds, and no manifest should have so many operations."""


def _as_input(shape: Shape, name: str) -> Shape:
    made = new_input(name)
    made.absorb(shape)
    made.nullable = shape.nullable
    for part, declared in zip(made.walk(), shape.walk(), strict=False):
        part.is_optional = declared.is_optional
    return made


def parameters_of(function: Defined[FunctionNode], code: Definitions) -> list[Shape]:
    arguments = function.node.args
    listed = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(listed) - len(arguments.defaults)), *arguments.defaults]
    shapes = []
    for parameter, default in zip(listed, defaults, strict=True):
        hint = limited(hinted(parameter.annotation, code, function.file), default)
        shapes.append(_as_input(hint, parameter.arg.lstrip("$")))
        shapes[-1].is_optional = default is not None
        if isinstance(default, ast.Constant):
            shapes[-1].fixed_default = repr(default.value)
            shapes[-1].compared_with(Shape.of(default.value))
            shapes[-1].used_as("in part").default = default.value
    return shapes


def result_of(function: Defined[FunctionNode], code: Definitions, returned: Shape) -> Shape:
    hint = hinted(function.node.returns, code, function.file)
    if not hint.kind and returned.class_name and not returned.is_input:
        hint = hinted(ast.Name(returned.class_name), code, function.file)
    is_told = hint.parts() or hint.kind not in ("", "array", "object")
    if is_told and hint.positions:
        for index, part in hint.positions.items():
            part.name = returned.positions.get(index, part).name
    return hint if is_told else returned


def _obstacle(function: Defined[FunctionNode], code: Definitions, parameters: list[Shape]) -> str:
    decorators = set(map(last_name, function.node.decorator_list))
    if function.owner and not decorators & {"staticmethod", "classmethod"}:
        start = code.method(function.owner, code.constructor, function.file)
        needed = start and len(start.node.args.args) - len(start.node.args.defaults) - code.passes_self
        if needed or (not start and _has_required_fields(function, code)):
            return "its class takes arguments"
    if None in function.node.args.kw_defaults:
        return "it has keyword-only parameters"
    for parameter in parameters:
        if any(part.kind == "opaque" or "instance" in part.uses for part in parameter.walk()):
            return f"`{parameter.name}` needs an instance of a class"
    return ""


def _has_required_fields(method: Defined[FunctionNode], code: Definitions) -> bool:
    """A dataclass, a named tuple or a model gets a constructor that takes them."""
    classes = [each.node for each in code.ancestry(method.owner, method.file)]
    is_plain = not any(each.decorator_list or each.bases for each in classes[-1:])
    fields = (each for node in classes for each in node.body if isinstance(each, ast.AnnAssign))
    return not is_plain and any(each.value is None or "default" not in _field_call(each.value) for each in fields)


def _field_call(value: ast.expr) -> str:
    """The text of a call that describes a field. Any other value is a default."""
    is_described = isinstance(value, ast.Call) and last_name(value.func).lower() in ("field", "ib")
    return ast.unparse(value) if is_described else "default"


def functions_of(code: Definitions) -> list[SideFunction]:
    return [described(function, code) for function in code.functions[:MOST_FUNCTIONS]]


def described(function: Defined[FunctionNode], code: Definitions) -> SideFunction:
    usage, parameters = Usage(code), parameters_of(function, code)
    decorators = set(map(last_name, function.node.decorator_list))
    is_bound = bool(function.owner) and code.passes_self and "staticmethod" not in decorators
    if is_bound and parameters:
        parameters[0] = Shape(declared="object", class_name=function.owner)
    returned, starred = Shape(), function.node.args.vararg
    rest = new_input(starred.arg if starred else "")
    with suppress(RecursionError):
        returned = usage.run_function(function, parameters, {rest.name: rest} if starred else {})
    extra = rest.settle().items
    parameters = [each.settle() for each in parameters[is_bound:]]
    reference = code.reference(function)
    found = SideFunction(
        reference,
        function.file,
        function.name.rpartition("\\")[2],
        parameters,
        result_of(function, code, returned),
        calls={each.replace("().", ".") for each in usage.reached - {reference}},
        is_private=function.name.startswith("_") or bool(decorators & {"private", "property"}),
        obstacle=_obstacle(function, code, parameters),
        owner=function.owner.rpartition("\\")[2],
        outside=list(usage.surroundings.outside.found.values()),
    )
    if is_bound and "classmethod" not in decorators:
        found.reference = reference.replace(f":{function.owner}.", f":{function.owner}().")
    if not parameters and usage.surroundings.stdin.is_read:
        found.obstacle = "it only reads standard input"
    if extra and extra.kind and not _obstacle(function, code, [extra]):
        found.rest = replace(extra, name=rest.name)
    return found


def run_file(file: str, code: Definitions, free_variables: Shape | None = None) -> Usage:
    usage = Usage(code, free_variables)
    with suppress(RecursionError):
        usage.run_file(file)
    return usage


def script_of(file: str, usage: Usage, *, is_certain: bool) -> Script:
    around = usage.surroundings
    files = {*usage.included, *(reference.partition(":")[0] for reference in usage.reached)}
    return Script(
        file,
        around.options,
        around.operands,
        around.stdin,
        around.files,
        usage.reached,
        is_certain,
        around.settings,
        around.written,
        around.makes_folders,
        grows_with_numbers(module for name, module in usage.code.modules.items() if name in files),
        list(around.outside.found.values()),
    )
