"""Asks phply whether a file is PHP 5. Our own grammar takes every version, so it cannot tell.

phply's lexer refuses sound PHP 5, such as `<%` in a page or a name beyond ASCII, and is slow on unclosed comments. Its
grammar lacks parts of 5.3 to 5.6. So it is given our tokens, one on a line, with a stand-in for each of those.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from modernize.languages.php.syntax.features import every_node
from modernize.languages.php.syntax.lexer import Token
from modernize.languages.php.syntax.nodes import ClassSyntax, Declarator
from modernize.languages.php.syntax.parser import PhpFile

_SIGNS_OF_5_6 = {"**": "*", "**=": "*=", "...": ""}
_NAMES_IN_5_2 = ("finally", "namespace", "trait", "yield")


def line_beyond_php5(parsed: PhpFile) -> int | None:
    """The first line that no PHP 5 can read."""
    parser, lexer = _phply()
    tokens = list(_plain_tokens(parsed))
    try:
        parser.parse("<?php " + "\n".join(text for text, _ in tokens), lexer=lexer.clone())
    except SyntaxError as problem:
        return parsed.line(tokens[(problem.lineno or len(tokens)) - 1][1])
    return None


@cache
def _phply() -> tuple[Any, Any]:
    # Imported here to keep start-up quick: loading the grammar takes about 50 ms.
    from phply import phplex, phpparse  # type: ignore[import-untyped]
    from ply import yacc  # type: ignore[import-untyped]

    parser = yacc.yacc(module=phpparse, debug=False, write_tables=False, errorlog=yacc.NullLogger())
    # Only the answer is wanted. phply's own actions copy a list for each item added, which takes quadratic time.
    for production in parser.productions:
        production.callable = lambda symbols: None
    return parser, phplex.lexer


def _plain_tokens(parsed: PhpFile) -> Iterator[tuple[str, int]]:
    """Each with its offset."""
    stand_ins, hidden_up_to = _stand_ins(parsed), 0
    edge = Token("sign", ";", 0, 0, 0)
    padded = [edge, *parsed.tokens, edge]
    for before, token, after in zip(padded, padded[1:], padded[2:], strict=False):
        if token.start < hidden_up_to:
            continue
        if token.start in stand_ins:
            hidden_up_to, text = stand_ins[token.start]
        else:
            text = _plain(before.text, token, after)
        yield text, token.start


def _stand_ins(parsed: PhpFile) -> dict[int, tuple[int, str]]:
    """For the start of each construct that phply lacks, its end and what replaces it."""
    found: dict[int, tuple[int, str]] = {}
    for node in every_node(parsed.tree):
        if isinstance(node, Declarator) and node.value:
            found.setdefault(node.value.start, (node.value.end, "1"))
        elif isinstance(node, ClassSyntax):
            found.update((each.start, (each.end, "")) for each in node.members if each.kind == "use")
        elif node.kind in ("use", "goto", "label"):
            found.setdefault(node.start, (node.end, ";"))
        elif node.kind == "yield":
            found.setdefault(node.start, (node.end, "$a"))
        elif node.kind == "index":
            table = node.parts[0]
            if table.items is not None or table.bare().kind in ("string", "name", "new"):
                found.setdefault(table.start, (table.end, "$a"))
    return found


def _plain(before: str, token: Token, after: Token) -> str:
    if token.kind in ("string", "heredoc"):
        return "''"
    if token.kind == "number":
        return token.text.lower()
    if token.kind == "name" and before == "->":
        return "name"
    if token.text in _NAMES_IN_5_2:
        is_keyword = before in (";", "{", "}") and (after.kind == "name" or after.text == "{")
        return token.text if is_keyword else "name"
    is_closing_tag = token.start == token.end
    if (is_closing_tag and before == ";") or (token.text, after.text) == ("static", "function"):
        return ""
    return _SIGNS_OF_5_6.get(token.text, re.sub("[\x80-\xff]", "_", token.text))
