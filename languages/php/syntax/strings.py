"""Reads PHP's string literals: their escapes, and the expressions that are interpolated in them."""

import re

from modernize.languages.php.syntax.lexer import NAME, LexerSettings, PhpSyntaxError
from modernize.languages.php.syntax.nodes import PhpNode
from modernize.languages.php.syntax.parser import parse

_IN_QUOTES = re.compile(
    rf"""\\(?P<escape>[0-7]{{1,3}}|x[0-9A-Fa-f]{{1,2}}|u\{{\w*\}}|.)
    |\{{(?P<braced>\$[^{{}}]*+)\}}
    |\$\{{(?P<name>{NAME})\}}
    |(?P<variable>\${NAME})(?:\[(?P<key>[-$]?\w+)\]|(?P<field>->{NAME}))?
    |(?P<nested>\$\{{|\{{\$)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "v": "\v", "f": "\f", "\\": "\\", "$": "$"}
_LINE_END = re.compile(r"\r\n?|\n")
_MEMBER = re.compile(rf"->({NAME})(\(?)")


def pieces_of(literal: PhpNode) -> list[str | PhpNode]:
    """Texts as Latin-1, with a node between each two. That is of kind `unread` where its text is not known."""
    code = literal.text.lstrip("bB")
    if code[0] == "'":
        return [re.sub(r"\\([\\'])", r"\1", code[1:-1])]
    if code[0] == '"':
        return _interpolated(code[1:-1], _ESCAPES | {'"': '"'})
    if code[0] == "`":
        inner = [piece for piece in _interpolated(code[1:-1], _ESCAPES) if isinstance(piece, PhpNode)]
        return ["", PhpNode("unread", 0, 0, "", inner), ""]
    opening, rest = _LINE_END.split(code, maxsplit=1)
    body = rest[: max(rest.rfind("\n"), rest.rfind("\r")) + 1]
    closing = rest[len(body) :]
    indent = closing[: len(closing) - len(closing.lstrip(" \t"))]
    body = "\n".join(line.removeprefix(indent) for line in body.split("\n")).removesuffix("\n").removesuffix("\r")
    return [body] if "'" in opening else _interpolated(body, _ESCAPES)


def members_in(literal: str) -> list[tuple[str, bool]]:
    """Each name after `->`, and whether it is called. Plain text counts too, since `eval` may run it."""
    return [(name, bool(bracket)) for name, bracket in _MEMBER.findall(literal.lower())]


def readable(latin: str) -> str:
    """The text that source means, if it is UTF-8."""
    return latin.encode("latin-1").decode(errors="replace")


def _interpolated(body: str, escapes: dict[str, str]) -> list[str | PhpNode]:
    pieces: list[str | PhpNode] = []
    text, position = [], 0
    for found in _IN_QUOTES.finditer(body):
        text.append(body[position : found.start()])
        position = found.end()
        if found["escape"] and (meaning := _unescaped(found["escape"], escapes)) is not None:
            text.append(meaning)
            continue
        pieces += ["".join(text), _embedded(found)]
        text = []
        if found["nested"]:  # Where it ends is not known.
            return [*pieces, ""]
    return [*pieces, "".join(text) + body[position:]]


def _unescaped(code: str, escapes: dict[str, str]) -> str | None:
    """None for one that depends on the version."""
    if code == "e" or code.startswith("u{"):
        return None
    if code[0] in "01234567":
        return chr(int(code, 8) % 256)
    return chr(int(code[1:], 16)) if code[1:] else escapes.get(code, f"\\{code}")


def _embedded(found: re.Match[str]) -> PhpNode:
    """It is parsed by itself, so its offsets are not those of the file."""
    if key := found["key"]:
        is_text = key[0] != "$" and not re.fullmatch(r"0|-?[1-9]\d*", key)
        code = f"{found['variable']}['{key}']" if is_text else f"{found['variable']}[{key}]"
    elif found["variable"]:
        code = found["variable"] + (found["field"] or "")
    else:
        code = f"${found['name']}" if found["name"] else found["braced"] or ""
    try:
        return parse(f"<?php ({code});", LexerSettings((8, 0), False)).tree.parts[0].parts[0].bare()
    except PhpSyntaxError:
        return PhpNode("unread", 0, 0)
