"""The pieces of a COBOL side: its programs and its copybooks."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from modernize.languages.cobol.raw_source import bare_code, program_ids
from modernize.languages.cobol.suffixes import COPYBOOK_SUFFIXES
from modernize.languages.cobol.syntax.tokens import QUOTED
from modernize.languages.code import Root
from modernize.languages.interfaces.pieces import Mention, Piece, whole_files

_START_OF_A_PROGRAM = re.compile(r"^(?=[^'\"\n]*(?<![-\w])(?:PROGRAM|FUNCTION)-ID\b)", re.IGNORECASE | re.MULTILINE)
_NAMED_IN_COBOL = re.compile(r"(?<![-\w])(?:CALL|COPY|INCLUDE|FUNCTION)\s+['\"]?([-\w$#@]+)", re.IGNORECASE)
_COMPUTED_CALL = re.compile(r"(?<![-\w])CALL\s+\w|\bTO\s+ENTRY\b", re.IGNORECASE)
_OTHER_ENTRANCE = re.compile(r"(?<![-\w])(?:(?<!TO )ENTRY\s+['\"]|FUNCTION-ID[\s.]+['\"]?)([-\w$#@]+)", re.IGNORECASE)


def cobol_pieces(root: Root) -> list[Piece]:
    pieces = list(_own_pieces(root))
    return [*pieces, *whole_files(root, pieces)]


def _own_pieces(root: Root) -> Iterator[Piece]:
    for file in root.entries:
        if file.lower().endswith(COPYBOOK_SUFFIXES):
            copybook = Piece(file, "copybook", PurePosixPath(file).stem, is_public=False, ignores_case=True)
            yield _with_cobol(copybook, bare_code(root.text(file)))
    for file in root.files:
        yield Piece(file, "file", is_public=False)
        for code in _START_OF_A_PROGRAM.split(bare_code(root.text(file)))[1:]:
            for name in [*program_ids(f">>SOURCE FREE\n{code}"), *_OTHER_ENTRANCE.findall(code)]:
                yield _with_cobol(Piece(file, "program", name, ignores_case=True), code)


def _with_cobol(piece: Piece, code: str) -> Piece:
    piece.text = " ".join(re.findall(rf"{QUOTED}|\S+", code))
    names = _NAMED_IN_COBOL.findall(code)
    if _COMPUTED_CALL.search(code) or piece.kind == "copybook":
        names += [found[0][1:-1].strip() for found in re.finditer(QUOTED, code)]
    piece.mentions = {Mention(name.lower()) for name in names}
    return piece
