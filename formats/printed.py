"""What a template prints, and between what, as far as its syntax tells."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from jinja2 import nodes

_ENCODERS = ("json", "tojson", "urlencode")
_Words = frozenset[str]


class Printed(NamedTuple):
    """One `{{ value }}` of a template."""

    words: _Words
    """The names and keys that it is made from, those behind a loop's variable too."""
    spelling: Literal["plain", "quoted", "encoded"]
    """`quoted` is CSV in which a field may be quoted, and `encoded` is JSON or percent-encoding."""


def printed_by(node: nodes.Node, variables: dict[str, _Words] | None = None) -> Iterator[Printed]:
    variables = {} if variables is None else variables
    if isinstance(node, nodes.For):
        variables = variables | dict.fromkeys(_names(node.target), _words(node.iter, variables))
    elif isinstance(node, nodes.Assign):
        variables.update(dict.fromkeys(_names(node.target), _words(node.node, variables)))
    elif isinstance(node, nodes.With):
        for target, value in zip(node.targets, node.values, strict=True):
            variables = variables | dict.fromkeys(_names(target), _words(value, variables))
    elif isinstance(node, nodes.Output):
        before = ""
        for part in node.nodes:
            if isinstance(part, nodes.TemplateData):
                before = part.data
            else:
                yield Printed(_words(part, variables), _spelling(part, before))
                before = ""
        return
    for child in node.iter_child_nodes():
        yield from printed_by(child, variables)


def _walk(node: nodes.Node) -> list[nodes.Node]:
    return [node, *node.find_all(nodes.Node)]


def _names(node: nodes.Node) -> list[str]:
    return [each.name for each in _walk(node) if isinstance(each, nodes.Name | nodes.NSRef)]


def _words(node: nodes.Node, variables: Mapping[str, _Words]) -> _Words:
    words = {word for name in _names(node) for word in variables.get(name, [name])}
    for each in _walk(node):
        if isinstance(each, nodes.Getattr):
            words.add(each.attr)
        elif isinstance(each, nodes.Const) and isinstance(each.value, str):
            words.add(each.value)
    return frozenset(words)


def _spelling(node: nodes.Node, before: str) -> Literal["plain", "quoted", "encoded"]:
    if not isinstance(node, nodes.Filter):
        return "plain"
    if node.name in _ENCODERS:
        return "encoded"
    arguments = [each.value for each in node.args if isinstance(each, nodes.Const)]
    if node.name == "csv" or (node.name == "replace" and arguments == ['"', '""'] and before.endswith('"')):
        return "quoted"
    return "plain"


def is_one_value(tree: nodes.Template) -> bool:
    """Whether the template is a single `{{ value }}`, with not even a line end after it."""
    match tree.body:
        case [nodes.Output(nodes=[nodes.Name() | nodes.Getattr() | nodes.Getitem()])]:
            return True
    return False
