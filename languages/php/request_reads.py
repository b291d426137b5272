"""Where PHP code reads a request: in the superglobals, or through CakePHP."""

import re
from collections.abc import Iterator

from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError
from modernize.languages.php.syntax.nodes import PhpNode
from modernize.languages.php.syntax.parser import parse
from modernize.languages.php.syntax.strings import pieces_of, readable
from modernize.languages.request_reads import Part, RequestRead

_TABLES: list[tuple[re.Pattern[str], Part]] = [
    (re.compile(r"\$(_GET|HTTP_GET_VARS)|\$this->(request->query|params\[.url.\])"), "query"),
    (re.compile(r"\$(_POST|HTTP_POST_VARS)|\$this->params\[.form.\]"), "form"),
    (re.compile(r"\$_REQUEST"), "field"),
    (re.compile(r"\$(_FILES|HTTP_POST_FILES)"), "upload"),
    (re.compile(r"\$(_COOKIE|HTTP_COOKIE_VARS)"), "cookie"),
    (re.compile(r"\$(_SERVER|HTTP_SERVER_VARS)"), "header"),
]
_METHODS: dict[str, Part] = {"getquery": "query", "getuploadedfile": "upload", "getcookie": "cookie"}
_OF_UPLOADS = ("move_uploaded_file", "is_uploaded_file")
_MAY_READ = re.compile(r"\$_[GPRFCS]|HTTP_|->params|->query|->get[QUC]|tmp_name|_uploaded_file|(?i:cookie)")
_LONGEST_TABLE = 40


def request_reads(source: str, dialect: LexerSettings) -> Iterator[RequestRead]:
    """`source` is decoded as Latin-1."""
    if not _MAY_READ.search(source):
        return
    try:
        file = parse(source, dialect)
    except PhpSyntaxError:
        return  # It has no probes either, and the run says so.
    written = {node.parts[0] for node in file.tree.walk() if node.is_("assign", "=")}
    written |= {part for node in file.tree.walk() if node.called == "unset" for part in node.parts[1:]}
    for node in file.tree.walk():
        inner = [each for each in pieces_of(node) if isinstance(each, PhpNode)] if _may_embed(node) else []
        for each in (node, *(part for piece in inner for part in piece.walk())):
            if found := _read_by(each):
                is_written = each in written or each.called.startswith("set")
                yield RequestRead(*found, file.line(node.start), is_written)


def _may_embed(node: PhpNode) -> bool:
    return node.kind in ("string", "heredoc") and "$_" in node.text


def _literal(nodes: list[PhpNode]) -> str | None:
    if not nodes or nodes[0].kind != "string" or not nodes[0].is_literal:
        return None
    return readable(str(pieces_of(nodes[0])[0]))


def _read_by(node: PhpNode) -> tuple[Part, str] | None:
    if node.kind not in ("index", "call") or not node.parts:
        return None
    first, name = node.parts[0], _literal(node.parts[1:])
    if node.called in _OF_UPLOADS or (node.kind == "index" and name == "tmp_name"):
        return "upload", ""
    if node.called in ("setcookie", "setrawcookie"):
        return "cookie", name or ""
    part: Part | None = "header" if node.called in ("getenv", "env") else None
    if node.kind == "index":
        table = first.text if first.kind == "variable" else first.source[first.start : first.end][:_LONGEST_TABLE]
        part = next((part for pattern, part in _TABLES if pattern.fullmatch(table)), None)
    elif first.kind == "member":
        part = _METHODS.get(first.parts[1].text)
    if part == "header":
        is_header = name and name.startswith("HTTP_") and name != "HTTP_HOST"
        return (part, str(name).removeprefix("HTTP_").replace("_", "-").title()) if is_header else None
    return (part, name or "") if part and (name or part == "upload") else None
