"""Where PHP code first needs one of some extensions."""

import re
from collections.abc import Mapping
from contextlib import suppress

from modernize.languages.php.syntax.features import every_node
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError, line_starts
from modernize.languages.php.syntax.nodes import ClassSyntax, PhpNode
from modernize.languages.php.syntax.parser import parse


def first_use(files: Mapping[str, bytes], functions: str, classes: str, dialect: LexerSettings) -> str:
    """Such as "`mb_strlen` on line 3 of lib.php", or nothing. A name that the files define is their own.

    `functions` and `classes` are patterns for names in lower case.
    """
    named, nodes = re.compile(rf"\b({functions}|{classes})\b", re.IGNORECASE), {}
    for file, content in sorted(files.items()):
        if named.search(source := content.decode("latin-1")):
            with suppress(PhpSyntaxError):  # The build says what is wrong with it.
                nodes[file] = list(every_node(parse(source, dialect).tree))
    every = [node for own in nodes.values() for node in own]
    methods = {method for node in every if isinstance(node, ClassSyntax) for method in node.methods}
    defined = {node.text for node in every if node.kind in ("function", "class") and node not in methods}
    for file, own in nodes.items():
        for node in sorted(own, key=lambda each: each.start):
            for name, pattern in [(node.called, functions), *((each, classes) for each in _classes_loaded(node))]:
                if name not in defined and re.fullmatch(pattern, name):
                    return f"`{name}` on line {len(line_starts(node.source[: node.start]))} of {file}"
    return ""


def _classes_loaded(node: PhpNode) -> list[str]:
    if isinstance(node, ClassSyntax):
        return [name.lstrip("\\") for name in node.relatives]
    if node.kind == "new" or node.is_("member", "::"):
        return [part.text.lstrip("\\") for part in node.parts[:1] if part.kind == "name"]
    return []
