"""What a file's tree shows of the PHP that it needs. Of PHP 7 it knows little: php5.py finds the rest."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from modernize.languages.php.syntax.nodes import (
    CatchSyntax,
    ClassSyntax,
    DeclarationSyntax,
    Declarator,
    FunctionSyntax,
    PhpNode,
)

Version: TypeAlias = tuple[int, int]
OLDEST, LATE_5, PHP_7, PHP_8 = (5, 2), (5, 3), (7, 0), (8, 0)
"""No runtime lies between PHP 5.3 and 5.6, so LATE_5 stands for them all."""

_KINDS_OF_LATE_5 = ("array", "elvis", "goto", "label", "namespace", "spread", "use", "yield")
_LAST_COMMA = re.compile(r"\s*+,(?:\s|/\*.*?\*/|(?://|#)[^\n]*+)*+\)", re.DOTALL)
_TYPED_CONSTANT = re.compile(r"const\s+[?\w\\|]+\s+\w+\s*=", re.IGNORECASE)
_NULLSAFE_IN_TEXT = re.compile(r"(?<!\\)\{\$\w+(?:->\w+)*\?->")


def every_node(tree: PhpNode) -> Iterator[PhpNode]:
    """Those that `walk` gives, and also members, parameters and their values."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending += node.parts
        match node:
            case FunctionSyntax():
                pending += node.parameters
            case ClassSyntax():
                pending += (member for member in node.members if member.kind != "function")
            case DeclarationSyntax():
                pending += node.names
            case Declarator(value=PhpNode() as value):
                pending.append(value)


def version_needed(node: PhpNode) -> Version:
    """By this node alone."""
    if _is_of_8(node):
        return PHP_8
    if _is_everyday_7(node) or _only_looks_like_5(node):
        return PHP_7
    return LATE_5 if _is_of_late_5(node) else OLDEST


def _is_of_8(node: PhpNode) -> bool:
    match node:
        case FunctionSyntax():
            return _is_signature_of_8(node)
        case Declarator():
            is_made = node.value is not None and any(each.kind == "new" for each in node.value.walk())
            return is_made or _is_type_of_8(node.types) or "readonly" in node.modifiers
        case DeclarationSyntax(kind="const"):
            return "final" in node.names[0].modifiers or bool(_TYPED_CONSTANT.match(node.source, node.start))
        case ClassSyntax(keyword="trait"):
            return any(map(_is_trait_member_of_8, node.members))
        case ClassSyntax():
            return node.keyword == "enum" or "readonly" in node.modifiers
        case CatchSyntax():
            return not node.variable
    return _is_expression_of_8(node)


def _is_signature_of_8(function: FunctionSyntax) -> bool:
    if _is_type_of_8(function.result_types) or {"static", "never"} & set(function.result_types):
        return True
    lasts = [*function.parameters[-1:], *function.captured[-1:]]
    has_last_comma = any(_LAST_COMMA.match(function.source, (each.value or each).end) for each in lasts)
    return has_last_comma or any(each.modifiers for each in function.parameters)


def _is_trait_member_of_8(member: PhpNode) -> bool:
    if isinstance(member, FunctionSyntax):
        return member.kind == "abstract" and "private" in member.modifiers
    return member.kind == "const"


def _is_expression_of_8(node: PhpNode) -> bool:
    if node.kind != "statement" and any(each.is_("unary", "throw") for each in node.parts):
        return True
    match node:
        case PhpNode(kind="number"):
            return node.text.lower().startswith("0o")
        case PhpNode(kind="spread"):
            return not node.parts
        case PhpNode(kind="member", text="::", parts=[owner, PhpNode(kind="name", text="class")]):
            return owner.kind not in ("name", "string")
        case PhpNode(kind="new", parts=[named, *_]) | PhpNode(kind="binary", text="instanceof", parts=[_, named]):
            return named.kind == "parens"
        case PhpNode(kind="string"):
            return node.text.endswith('"') and bool(_NULLSAFE_IN_TEXT.search(node.text))
    return node.kind in ("match", "named") or node.is_("member", "?->")


def _is_type_of_8(types: tuple[str, ...]) -> bool:
    return bool({"mixed", "null", "false", "true"} & set(types)) or len(set(types) - {"?"}) > 1


def _is_everyday_7(node: PhpNode) -> bool:
    """phply refuses these too, but it also refuses a slip of the pen, and these are none."""
    return node.text in ("??", "??=", "<=>") or (isinstance(node, FunctionSyntax) and bool(node.result_types))


def _only_looks_like_5(node: PhpNode) -> bool:
    """PHP 5's grammar takes these, or php5.py hides them from it."""
    match node:
        case Declarator():
            return any(name in ("int", "float", "string", "bool") for name in node.types)
        case PhpNode(kind="declare"):
            return "strict_types" in node.source[node.start : node.parts[0].start]
        case PhpNode(kind="use"):
            return "\\{" in node.code
        case PhpNode(kind="yield"):
            return node.source[node.start : node.start + 11].lower() == "yield from "
    return any(item.kind == "spread" for item in node.items or ())


def _is_of_late_5(node: PhpNode) -> bool:
    match node:
        case FunctionSyntax():
            return not node.text or any(each.is_rest for each in node.parameters)
        case ClassSyntax():
            return node.keyword == "trait"
        case PhpNode(kind="block"):
            return any(each.kind == "const" for each in node.parts)
        case PhpNode(kind="try"):
            return len(node.parts) > 1 and node.parts[-1].kind != "catch"
        case PhpNode(kind="name"):
            return node.text == "__dir__" or "\\" in node.text
        case PhpNode(kind="heredoc"):
            return node.text.partition("\n")[0].rstrip().endswith(("'", '"'))
        case PhpNode(kind="index"):
            return node.parts[0].kind in ("call", "string", "parens", "name")
        case PhpNode(kind="member", text="::", parts=[owner, name]):
            return owner.kind != "name" or owner.text == "static" or name.text == "class"
        case PhpNode(kind="member"):
            return node.parts[0].bare().kind == "new"
        case PhpNode(kind="new"):
            return node.parts[0].text == "static"
    return node.kind in _KINDS_OF_LATE_5 or node.text in ("**", "**=")
