"""COBOL."""

import re
from typing import TYPE_CHECKING

from modernize.formats.entries import Entries
from modernize.languages.cobol.suffixes import PROGRAM_SUFFIXES
from modernize.languages.code import Root, SideCode, interpreter_named_by
from modernize.languages.language import Instrumented, Language

if TYPE_CHECKING:
    from modernize.languages.cobol.side import ParsedCobol
    from modernize.languages.interfaces.interfaces import Interfaces
    from modernize.languages.interfaces.pieces import Piece
    from modernize.languages.rules import RuleReader
    from modernize.languages.statements import Listing

_SETS_RETURN_CODE = re.compile(rb"(?:TO|COMPUTE|GIVING)\s+RETURN-CODE|GOBACK\s+(?:RETURNING|GIVING)", re.IGNORECASE)
_NOT_INITIAL = re.compile(rb"(PROGRAM|FUNCTION)-ID[.\s]++(?![\w'\"-]+\s+(IS\s+)?INITIAL\b)", re.IGNORECASE)
_LASTING = re.compile(rb"WORKING-STORAGE|RETURN-CODE|\b(SELECT|COPY|ALTER|SET|DISPLAY)\b", re.IGNORECASE)
_EXTERNAL = re.compile(rb"\sEXTERNAL[\s.]", re.IGNORECASE)


class Cobol(Language["ParsedCobol"]):
    """COBOL, as GnuCOBOL's preprocessor prints it."""

    name = "COBOL"
    suffixes = PROGRAM_SUFFIXES
    has_rules = True
    needs_tools = True
    has_records = True
    has_copybooks = True
    is_ported_to_itself = False

    def parse(self, code: SideCode) -> "ParsedCobol":
        from modernize.languages.cobol.side import parse_cobol

        return parse_cobol(code)

    def instrument(self, parsed: "ParsedCobol") -> Instrumented:
        from modernize.languages.cobol.probing import instrumented

        return instrumented(parsed)

    def rules(self, parsed: "ParsedCobol") -> "RuleReader":
        from modernize.languages.cobol.rules.reader import CobolReader

        return CobolReader(parsed)

    def may_keep_state(self, source: Entries) -> bool:
        """WORKING-STORAGE, open files and RETURN-CODE last from call to call, except in a program that IS INITIAL."""
        texts = [entry.content for entry in source.values()]
        return any(_EXTERNAL.search(text) or (_NOT_INITIAL.search(text) and _LASTING.search(text)) for text in texts)

    def sets_return_code(self, source: bytes) -> bool:
        return bool(_SETS_RETURN_CODE.search(source))

    def recognizes(self, text: str) -> bool:
        from modernize.languages.cobol.raw_source import program_ids

        return not interpreter_named_by(text) and bool(program_ids(text))

    def precedence(self, side: str, entries: Entries) -> int:
        """Old COBOL comes with tools in other languages, which may be larger than it."""
        return 1 if side == "legacy" else 0

    def interfaces(self, root: Root) -> "Interfaces":
        from modernize.languages.cobol.interfaces.side import CobolSide

        return CobolSide(root).interfaces

    def listing(self, root: Root, file: str) -> "Listing | None":
        from modernize.languages.cobol.interfaces.statements import cobol_listing

        return cobol_listing(file, root.entries[file].content.decode("latin-1"))

    def pieces(self, root: Root, *, ported_from: str = "") -> "list[Piece]":
        from modernize.languages.cobol.interfaces.pieces import cobol_pieces

        return cobol_pieces(root)
