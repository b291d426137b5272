"""Reads PHP's string literals."""

import re
from collections.abc import Iterator

from modernize.languages.php.syntax.lexer import NAME
from modernize.languages.symbolic.terms import Term, const, unknown

_IN_QUOTES = re.compile(
    rf"""(?P<escape>\\(?:[0-7]{{1,3}}|x[0-9A-Fa-f]{{1,2}}|.))
    |\{{(?P<braced>\$[^{{}}]*)\}}
    |(?P<variable>\${NAME})(?:\[(?P<key>\$?\w+)\]|(?P<field>->{NAME}))?
    |(?P<other>\$\{{[^}}]*\}}|\{{\$)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "$": "$"}
_HEREDOC = re.compile(r"[^\r\n]*(?:\r\n?|\n)(.*?)(?:\r\n?|\n)?([ \t]*)\w+", re.DOTALL)


def text_of(latin: str) -> Term:
    """Of bytes that were read as Latin-1."""
    try:
        return const(latin.encode("latin-1").decode())
    except UnicodeDecodeError:
        return unknown("text")


def pieces_of(literal: str) -> Iterator[Term | str]:
    """Its texts, and the source of each expression between them."""
    literal = literal.lstrip("bB")
    if literal[0] == "'":
        yield text_of(re.sub(r"\\([\\'])", r"\1", literal[1:-1]))
        return
    heredoc = _HEREDOC.fullmatch(literal) if literal[0] == "<" else None
    if literal[0] != '"' and (not heredoc or heredoc[2]):
        yield unknown("text")
        return
    body, position, text = heredoc[1] if heredoc else literal[1:-1], 0, ""
    for found in () if re.match(r"<<<\s*'", literal) else _IN_QUOTES.finditer(body):
        text, position = text + body[position : found.start()], found.end()
        if (escape := found["escape"]) and (meaning := _escaped(escape[1:], is_quoted=not heredoc)) is not None:
            text += meaning
            continue
        yield text_of(text)
        key, text = found["key"], ""
        index = "" if not key else f"[{key}]" if key[0] == "$" or key.isdigit() else f"['{key}']"
        yield (
            found["braced"]
            or (found["variable"] and found["variable"] + index + (found["field"] or ""))
            or unknown("text")
        )
    yield text_of(text + body[position:])


def _escaped(code: str, *, is_quoted: bool) -> str | None:
    """None for one that depends on the version."""
    if code[0] in "01234567" or len(code) > 1:
        return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8) % 256)
    return None if code in "evfu{" else '"' if code == '"' and is_quoted else _ESCAPES.get(code, f"\\{code}")
