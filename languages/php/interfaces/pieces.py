"""The pieces of a PHP side."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence

from modernize.languages.interfaces.pieces import ANY_OBJECT, Kind, Mention, Piece
from modernize.languages.php.syntax.lexer import NAME, Dialect, Token, line_starts
from modernize.languages.php.syntax.nodes import Node
from modernize.languages.php.syntax.parser import Parser

_MODIFIERS = ("public", "private", "protected", "static", "final", "abstract")
_INCLUDES = ("include", "include_once", "require", "require_once")
_TEMPLATE_CALLS = ("element", "renderelement")
_SAME_WORD = {"var": "public", "die": "exit"}
_MEMBER_IN_TEXT = re.compile(rf"->({NAME})")
_LONGEST_NAME = 200


def php_pieces(file: str, source: str, dialect: Dialect, files: Collection[str]) -> list[Piece]:
    """`source` is decoded as Latin-1. Raises PhpSyntaxError or RecursionError."""
    return list(_File(file, source.removeprefix("\xef\xbb\xbf").replace("\r\n", "\n"), dialect, files).pieces.values())


class _File:
    """Gives each token of one file to the innermost definition that holds it."""

    def __init__(self, file: str, source: str, dialect: Dialect, files: Collection[str]) -> None:
        parser = Parser(source, dialect)
        tree = parser.file()
        self._file = file
        self._files = files
        self._source = source
        self._tokens: Sequence[Token] = parser.tokens
        self._starts = [token.start for token in self._tokens]
        self._lines = line_starts(source)
        self.pieces: dict[tuple[Kind, str, str], Piece] = {}
        top = self._piece("file")
        self._holders = [top] * len(self._tokens)
        self._wiring: set[int] = set()
        """The tokens that only say where other code is, or who may call it."""
        for node in tree.walk():
            self._read(node)
        self._read_constants()
        self._fill_in(top)

    def _piece(self, kind: Kind, name: str = "", owner: str = "") -> Piece:
        return self.pieces.setdefault((kind, owner, name), Piece(self._file, kind, name, owner, ignores_case=True))

    def _span(self, node: Node) -> range:
        return range(bisect_left(self._starts, node.start), bisect_left(self._starts, node.end))

    def _read(self, node: Node) -> None:
        span = self._span(node)
        if not span or span.start >= len(self._tokens):
            return
        holder, first = self._holders[span.start], self._tokens[span.start].text
        if node.kind in ("class", "function") and node.text and holder.kind in ("file", "class"):
            self._define(node, span, holder)
        elif node.kind == "include":
            holder.loads.update(self._included(node))
        elif node.kind == "call":
            self._note_call(node, holder)
        elif node.kind == "group" and holder.kind == "file" and first in ("use", "declare", *_INCLUDES):
            self._wiring.update(span)
        elif node.kind == "group" and node.text == "namespace":
            self._wiring.update((span.start, span.start + 1))

    def _define(self, node: Node, span: range, holder: Piece) -> None:
        named = next(self._tokens[at] for at in span[1:] if self._tokens[at].kind == "name")
        name = self._source[named.start : named.end]
        if node.kind == "class":
            piece = self._piece("class", name)
        else:
            piece = self._piece("method" if holder.name else "function", name, holder.name)
        piece.lines.add(bisect_right(self._lines, node.start))
        start = span.start
        while start and (modifier := self._tokens[start - 1].text) in _MODIFIERS:
            start -= 1
            if modifier in ("private", "protected"):
                piece.is_public = False
            if modifier != "private":
                self._wiring.add(start)
        self._holders[start : span.stop] = [piece] * (span.stop - start)

    def _read_constants(self) -> None:
        """Others may read a class's constant, so making an instance says nothing about it."""
        constant = None
        for at, (token, holder) in enumerate(zip(self._tokens, self._holders, strict=True)):
            if token.text == "const" and holder.kind == "class" and self._tokens[at + 2 :]:
                named = self._tokens[at + 1]
                constant = self._piece("variable", self._source[named.start : named.end], holder.name)
                constant.is_public = self._tokens[at - 1].text not in ("private", "protected")
            if constant:
                self._holders[at] = constant
            if token.text == ";":
                constant = None

    def _note_call(self, call: Node, holder: Piece) -> None:
        callee = call.parts[0]
        member = callee.parts[1] if callee.kind == "member" else None
        if member and member.text in _TEMPLATE_CALLS and call.parts[1:] and call.parts[1].is_literal:
            wanted = f"/elements/{call.parts[1].text[1:-1].lstrip('/')}."
            holder.loads.update(file for file in self._files if wanted in file)
        if call.called in ("func_get_args", "func_get_arg"):
            holder.extra_arguments.add("func_get_args()")
        if (member or callee).kind != "name" or call.called.startswith("call_user_func"):
            holder.computes_names = True

    def _included(self, include: Node) -> list[str]:
        """By the last text in its path. The file beside this one goes before its namesakes."""
        texts = [each.text[1:-1] for each in include.walk() if each.kind == "string"]
        if not texts:
            return []
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(self._file), texts[-1].lstrip("/")))
        if beside in self._files:
            return [beside]
        return [file for file in self._files if f"/{file}".endswith("/" + texts[-1].lstrip("./"))]

    def _fill_in(self, top: Piece) -> None:
        words: dict[Piece, list[str]] = {piece: [] for piece in self.pieces.values()}
        bare: dict[Piece, list[str]] = {piece: [] for piece in self.pieces.values()}
        words[top].append(self._page_text(0, 0))
        for at, (token, holder) in enumerate(zip(self._tokens, self._holders, strict=True)):
            if token.start == token.end:
                words[holder].append(self._page_text(token.end, at + 1))
            elif at not in self._wiring and (token.text != ";" or holder is not top):
                words[holder].append(self._word(token))
            is_text = token.kind in ("string", "heredoc") and len(token.text) > 2
            bare[holder].append("'text'" if is_text else self._word(token))
            holder.mentions.update(self._mentions(token, self._tokens[at - 1].text if at else ""))
            is_only_asked_about = self._tokens[max(at - 2, 0)].text == "function_exists"
            if token.kind == "string" and len(token.text) < _LONGEST_NAME and not is_only_asked_about:
                holder.texts.update(token.text[1:-1].lower().split("::"))
        for piece, own in words.items():
            piece.text = " ".join(filter(None, own))
            piece.tokens = " ".join(bare[piece])
            piece.named_parameters = piece.tokens.partition("{")[0].count("$")

    def _page_text(self, start: int, next_token: int) -> str:
        """What is printed as it stands, between a closing tag and the next opening one."""
        end = self._starts[next_token] if next_token < len(self._starts) else len(self._source)
        return self._source[start:end].removeprefix("?>").partition("<?")[0].strip()

    @staticmethod
    def _word(token: Token) -> str:
        if token.kind == "string" and not re.search(r"[\\$]", token.text):
            return repr(token.text[1:-1])
        return _SAME_WORD.get(token.text, token.text)

    @staticmethod
    def _mentions(token: Token, before: str) -> Iterator[Mention]:
        if token.kind == "name" and before in ("->", "?->", "::"):
            yield Mention(token.text, ANY_OBJECT)
            yield Mention(f"{token.text}helper")
        elif token.kind == "name" and before not in ("function", "class"):
            yield Mention(token.text.rpartition("\\")[2])
        elif token.kind == "variable":
            yield Mention(f"{token.text[1:].lower()}helper")  # How a CakePHP view names a helper.
        elif token.kind in ("string", "heredoc"):
            yield from (Mention(name, ANY_OBJECT) for name in _MEMBER_IN_TEXT.findall(token.text.lower()))
