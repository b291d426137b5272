"""The pieces of a PHP side."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

from modernize.languages.interfaces.pieces import ANY_OBJECT, Kind, Mention, Piece
from modernize.languages.php.syntax.lexer import Token
from modernize.languages.php.syntax.nodes import (
    TEMPLATE_CALLS,
    ClassSyntax,
    DeclarationSyntax,
    FunctionSyntax,
    PhpNode,
    last_name,
)
from modernize.languages.php.syntax.parser import PhpFile
from modernize.languages.php.syntax.strings import members_in

_INCLUDES = ("include", "include_once", "require", "require_once")
_SAME_WORD = {"var": "public", "die": "exit"}
_LONGEST_NAME = 200
"""A longer string is taken to name no callback. Keeping those would only cost memory."""


def php_pieces(file: str, parsed: PhpFile, files: Collection[str]) -> list[Piece]:
    return list(_Cutter(file, parsed, files).pieces.values())


def holders_of_tokens(file: str, parsed: PhpFile) -> list[Piece]:
    return _Cutter(file, parsed, ()).holders


def word_of(token: Token) -> str:
    """The same for the spellings that mean the same."""
    if token.kind == "string" and not re.search(r"[\\$]", token.text):
        return repr(token.text[1:-1])
    return _SAME_WORD.get(token.text, token.text)


def _is_public(modifiers: tuple[str, ...]) -> bool:
    return "private" not in modifiers and "protected" not in modifiers


class _Cutter:
    """Gives each token of one file to the innermost definition that holds it."""

    def __init__(self, file: str, parsed: PhpFile, files: Collection[str]) -> None:
        self._parsed = parsed
        self._file = file
        self._files = files
        self._tokens = self._parsed.tokens
        self._starts = [token.start for token in self._tokens]
        self.pieces: dict[tuple[Kind, str, str], Piece] = {}
        top = self._piece("file")
        self.holders = [top] * len(self._tokens)
        self._wiring: set[int] = set()
        """The tokens that only say where other code is, or who may call it."""
        for node in self._parsed.tree.walk():
            self._read(node)
        self._fill_in(top)

    def _piece(self, kind: Kind, name: str = "", owner: str = "") -> Piece:
        return self.pieces.setdefault((kind, owner, name), Piece(self._file, kind, name, owner, ignores_case=True))

    def _span(self, node: PhpNode) -> range:
        return range(bisect_left(self._starts, node.start), bisect_left(self._starts, node.end))

    def _read(self, node: PhpNode) -> None:
        span = self._span(node)
        if not span or span.start >= len(self._tokens):
            return
        holder = self.holders[span.start]
        if isinstance(node, ClassSyntax | FunctionSyntax) and node.text and holder.kind in ("file", "class"):
            self._define(node, span, holder)
        elif node.kind == "include":
            holder.loads.update(self._included(node))
        elif node.kind == "call":
            self._note_call(node, holder)
        elif holder.kind == "file" and (node.kind in ("use", "declare") or node.is_("statement", *_INCLUDES)):
            self._wiring.update(span)
        elif node.kind == "namespace":
            self._wiring.update((span.start, span.start + 1))

    def _define(self, node: ClassSyntax | FunctionSyntax, span: range, holder: Piece) -> None:
        if isinstance(node, ClassSyntax):
            piece = self._piece("class", node.spelling)
        else:
            piece = self._piece("method" if holder.name else "function", node.spelling, holder.name)
        piece.lines.add(self._parsed.line(node.start))
        piece.is_public &= _is_public(node.modifiers)
        start = span.start - len(node.modifiers)
        self._wiring.update(at for at, word in enumerate(node.modifiers, start) if word not in ("private", "readonly"))
        self._give(range(start, span.stop), piece)
        if isinstance(node, ClassSyntax):
            self._define_constants(node)

    def _define_constants(self, owner: ClassSyntax) -> None:
        """Others may read a class's constant, so making an instance says nothing about it."""
        for member in owner.members:
            if isinstance(member, DeclarationSyntax) and member.kind == "const":
                constant = self._piece("variable", member.names[0].code, owner.spelling)
                constant.is_public = _is_public(member.names[0].modifiers)
                self._give(self._span(member), constant)

    def _give(self, span: range, piece: Piece) -> None:
        self.holders[span.start : span.stop] = [piece] * len(span)

    def _note_call(self, call: PhpNode, holder: Piece) -> None:
        callee = call.parts[0]
        member = callee.parts[1] if callee.kind == "member" else None
        if member and member.text in TEMPLATE_CALLS and call.parts[1:] and call.parts[1].is_literal:
            wanted = f"/elements/{call.parts[1].text[1:-1].lstrip('/')}."
            holder.loads.update(file for file in self._files if wanted in file)
        if call.called in ("func_get_args", "func_get_arg"):
            holder.extra_arguments.add("func_get_args()")
        if (member or callee).kind != "name" or call.called.startswith("call_user_func"):
            holder.computes_names = True

    def _included(self, include: PhpNode) -> list[str]:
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
        words[top].append(self._parsed.opening_text.strip())
        for at, (token, holder) in enumerate(zip(self._tokens, self.holders, strict=True)):
            if token.start == token.end:
                words[holder].append(self._parsed.page_text(token.end).strip())
            elif at not in self._wiring and (token.text != ";" or holder is not top):
                words[holder].append(word_of(token))
            is_text = token.kind in ("string", "heredoc") and len(token.text) > 2
            bare[holder].append("'text'" if is_text else word_of(token))
            holder.mentions.update(self._mentions(token, self._tokens[at - 1].text if at else ""))
            is_only_asked_about = self._tokens[max(at - 2, 0)].text == "function_exists"
            if token.kind == "string" and len(token.text) < _LONGEST_NAME and not is_only_asked_about:
                holder.texts.update(token.text[1:-1].lower().split("::"))
        for piece, own in words.items():
            piece.text = " ".join(filter(None, own))
            piece.tokens = " ".join(bare[piece])
            piece.named_parameters = piece.tokens.partition("{")[0].count("$")

    @staticmethod
    def _mentions(token: Token, before: str) -> Iterator[Mention]:
        if token.kind == "name" and before in ("->", "?->", "::"):
            yield Mention(token.text, ANY_OBJECT)
            yield Mention(f"{token.text}helper")
        elif token.kind == "name" and before not in ("function", "class"):
            yield Mention(last_name(token.text))
        elif token.kind == "variable":
            yield Mention(f"{token.text[1:].lower()}helper")  # How a CakePHP view names a helper.
        elif token.kind in ("string", "heredoc"):
            yield from (Mention(name, ANY_OBJECT) for name, _ in members_in(token.text))
