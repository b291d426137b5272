"""A template as the parts that a text can be matched against."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from jinja2 import nodes

from modernize.formats.templates import Template
from modernize.formats.values import Value

Reference: TypeAlias = tuple[str | int, ...]
"""A name, and the fields and indexes after it. Empty for any other expression."""

_KEEP_THE_VALUE = ("resized", "string", "int", "trim", "default")


@dataclass(frozen=True)
class Wording:
    """Text that stands in the template."""

    text: str


@dataclass(frozen=True)
class Hole:
    """A `{{ }}`, with the filter that prints it and that filter's first argument."""

    reference: Reference
    filter: str = ""
    setting: Value = None


@dataclass(frozen=True)
class Loop:
    """A `{% for %}`."""

    variable: str
    reference: Reference
    body: Sequence["Part"]


@dataclass(frozen=True)
class Arm:
    """One way through an `{% if %}`. With `values`, it is taken where the reference has one of them."""

    body: Sequence["Part"]
    reference: Reference = ()
    values: Sequence[Value] = ()


@dataclass(frozen=True)
class Fork:
    """An `{% if %}`, or an argument that may be left out."""

    arms: Sequence[Arm]


Part: TypeAlias = Wording | Hole | Loop | Fork


def parts_of_template(template: Template) -> list[Part]:
    return _parts(template.tree.body)


def _parts(body: Sequence[nodes.Node]) -> list[Part]:
    parts: list[Part] = []
    for node in body:
        if isinstance(node, nodes.Output):
            parts += map(_printed, node.nodes)
        elif isinstance(node, nodes.For):
            variable = node.target.name if isinstance(node.target, nodes.Name) else ""
            parts.append(Loop(variable, _reference(node.iter), _parts(node.body)))
        elif isinstance(node, nodes.If):
            arms = [_arm(each.test, _parts(each.body)) for each in (node, *node.elif_)]
            parts.append(Fork([*arms, Arm(_parts(node.else_))]))
    return parts


def _printed(node: nodes.Expr) -> Part:
    if isinstance(node, nodes.TemplateData):
        return Wording(re.sub(r"\r+\n", "\n", node.data))
    if isinstance(node, nodes.Const):
        return Wording(str(node.value))
    if isinstance(node, nodes.Filter) and node.node and node.name not in _KEEP_THE_VALUE:
        settings = [each.value for each in node.args if isinstance(each, nodes.Const)]
        return Hole(_reference(node.node), node.name, next(iter(settings), None))
    return Hole(_reference(node))


def _reference(node: nodes.Node | None) -> Reference:
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr) and (owner := _reference(node.node)):
        return (*owner, node.attr)
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) and (owner := _reference(node.node)):
        return (*owner, node.arg.value)
    if isinstance(node, nodes.Filter) and node.name in _KEEP_THE_VALUE:
        return _reference(node.node)
    return ()


def _arm(test: nodes.Node, body: list[Part]) -> Arm:
    if isinstance(test, nodes.Compare) and len(test.ops) == 1:
        sign, other = test.ops[0].op, test.ops[0].expr
        listed = other.items if sign == "in" and isinstance(other, nodes.List | nodes.Tuple) else [other]
        if sign in ("eq", "in") and all(isinstance(each, nodes.Const) for each in listed):
            return Arm(body, _reference(test.expr), [each.as_const() for each in listed])
    return Arm(body, _reference(test), [True])
