"""The statements and the data entries of a COBOL file as it is written, before any COPY is read."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from modernize.languages.cobol.raw_source import bare_code, program_ids
from modernize.languages.cobol.suffixes import COPYBOOK_SUFFIXES
from modernize.languages.cobol.syntax.procedure_division import VERBS
from modernize.languages.cobol.syntax.tokens import QUOTED
from modernize.languages.statements import TOP, Listing, PieceKey, Statement

_WORD = re.compile(rf"""{QUOTED}|\.(?=\s|$)|(?:[^\s'".]|\.(?!\s|$))+""")
_STARTS = VERBS | {"ELSE", "WHEN", "COPY", *(f"END-{verb}" for verb in VERBS)}
_OPENS = ("IF", "ELSE", "WHEN", "EVALUATE", "SEARCH", "READ")
_JUMP = re.compile(r"GO\b(?!.* DEPENDING)|GOBACK|STOP RUN|EXIT (PROGRAM|PARAGRAPH|SECTION)")
_ONLY_STRUCTURE = re.compile(r"\.|ELSE|END-\S+|CONTINUE|EXIT|END PROGRAM .*")


def cobol_listing(file: str, source: str) -> Listing:
    is_copybook = file.lower().endswith(COPYBOOK_SUFFIXES)
    piece: PieceKey = ("copybook", "", PurePosixPath(file).stem.lower()) if is_copybook else TOP
    groups, names = list(_groups(bare_code(source))), iter(program_ids(source))
    is_procedure = is_copybook and any(words[0] in VERBS for _, _, words in groups)
    statements: list[Statement] = []
    for first, last, words in groups:
        text = " ".join(words)
        if words[0] == "PROGRAM-ID" and not is_copybook:
            piece, is_procedure = ("program", "", next(names, "").lower()), False
        statement = Statement(first, last, text, piece, runs=not _ONLY_STRUCTURE.fullmatch(text))
        statement.opens = words[0] in _OPENS
        if is_procedure and statement.runs and words[0] not in _STARTS and words[1:] in ([], ["SECTION"]):
            statement.is_heading = True
        is_procedure |= words[:2] == ["PROCEDURE", "DIVISION"]
        statements.append(statement)
    end, is_empty = statements[-1].last_line if statements else 0, True
    for statement in reversed(statements):
        if _JUMP.match(statement.text):
            statement.skips_to = end
        if statement.is_heading:
            statement.runs = not is_empty  # A name with no statement of its own is only a label.
            end, is_empty = statement.line - 1, True
        elif statement.runs:
            is_empty = False
    return Listing(statements)


def _groups(code: str) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, the last line and the words of each statement. A period is one of its own."""
    words: list[str] = []
    first = last = 0
    for number, line in enumerate(code.split("\n"), 1):
        for word in _WORD.findall(line):
            word = word if word[0] in "'\"" else word.upper().rstrip(",;")
            is_in_a_verb = word in ("NEXT", "PERFORM") and words[:1] in (["READ"], ["EXIT"])
            if words and (word == "." or words == ["."] or (word in _STARTS and not is_in_a_verb)):
                yield first, last, words
                words = []
            if word:
                first, last = first if words else number, number
                words.append(word)
    if words:
        yield first, last, words
