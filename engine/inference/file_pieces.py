"""Cuts a whole side into pieces. COBOL goes by programs, and a file that is not parsed is one piece."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from modernize.engine.inference.roots import Root, Workshops
from modernize.languages.cobol.raw_source import bare_code, program_ids
from modernize.languages.cobol.syntax.tokens import QUOTED
from modernize.languages.interfaces.pieces import Mention, Piece
from modernize.languages.php.interfaces.pieces import php_pieces
from modernize.languages.php.interfaces.versions import DIALECTS, php_keys
from modernize.languages.php.syntax.lexer import PhpSyntaxError
from modernize.languages.python.interfaces.pieces import python_pieces
from modernize.languages.python.interfaces.source import PythonSource
from modernize.sandboxes.runtimes.cobol_sources import COPYBOOK_SUFFIXES

_FRAMEWORK_SCAFFOLD = re.compile(r"(app/)?((config|webroot|tmp|bin)/|index\.php$)", re.IGNORECASE)
_START_OF_A_PROGRAM = re.compile(r"^(?=[^'\"\n]*(?<![-\w])(?:PROGRAM|FUNCTION)-ID\b)", re.IGNORECASE | re.MULTILINE)
_NAMED_IN_COBOL = re.compile(r"(?<![-\w])(?:CALL|COPY|INCLUDE|FUNCTION)\s+['\"]?([-\w$#@]+)", re.IGNORECASE)
_COMPUTED_CALL = re.compile(r"(?<![-\w])CALL\s+\w|\bTO\s+ENTRY\b", re.IGNORECASE)
_OTHER_ENTRANCE = re.compile(r"(?<![-\w])(?:(?<!TO )ENTRY\s+['\"]|FUNCTION-ID[\s.]+['\"]?)([-\w$#@]+)", re.IGNORECASE)


def pieces_of(root: Root, workshops: Workshops, *, bytes_are_text: bool = False) -> list[Piece]:
    pieces: list[Piece] = []
    if root.language == "python":
        pieces += python_pieces(PythonSource(root, workshops).modules, bytes_are_text=bytes_are_text)
    elif root.language == "php":
        pieces += _php(root)
    elif root.language == "gnucobol":
        pieces += _cobol(root)
    done = {piece.file for piece in pieces}
    others = [file for file in root.all_code if file not in done]
    if root.language == "php" and "framework" in php_keys(root):
        # What starts the framework is the framework's, and no port of it is the same.
        pieces = [piece for piece in pieces if not _FRAMEWORK_SCAFFOLD.match(piece.file)]
    whole_files = [_whole_file(root, file, others) for file in others]
    for piece in whole_files:
        piece.is_unparsed = root.language in ("python", "php") and piece.file in root.files
    return [*pieces, *whole_files]


def _php(root: Root) -> Iterator[Piece]:
    dialect, files = DIALECTS[php_keys(root)["runtime"]], set(root.files)
    for file in root.files:
        try:
            yield from php_pieces(file, root.entries[file].content.decode("latin-1"), dialect, files)
        except (PhpSyntaxError, RecursionError):
            continue


def _cobol(root: Root) -> Iterator[Piece]:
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


def _whole_file(root: Root, file: str, others: list[str]) -> Piece:
    """It is taken to load each file of its kind whose name it holds."""
    text = root.text(file)
    words, suffix = set(re.findall(r"[\w-]+", text)), PurePosixPath(file).suffix
    paths = (PurePosixPath(other) for other in others if other.endswith(suffix))
    loads = {str(path) for path in paths if (path.parent.name if path.stem == "index" else path.stem) in words}
    return Piece(file, "file", text="\n".join(map(str.rstrip, text.strip().splitlines())), loads=loads)
