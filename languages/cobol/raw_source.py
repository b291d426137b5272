"""Quick looks at a source file that has not been through cobc, in fixed or free format."""

import re

from modernize.languages.cobol.syntax.tokens import QUOTED, WORD

_INDICATOR = 6
_RIGHT_MARGIN = 72

_FORMAT_DIRECTIVE = re.compile(
    r"""(?:>>\s?SOURCE|(?:\$|>>\s?)SET\s++SOURCE-?FORMAT)(?:\s++FORMAT)?(?:\s++IS)?[\s"'(]++(FREE|FIXED|VARIABLE)""",
    re.IGNORECASE,
)
_LITERAL_OR_COMMENT = re.compile(rf"({QUOTED})|\*>.*")
_COMMENT_PARAGRAPH = re.compile(
    r"\s*+(?:AUTHOR|INSTALLATION|DATE-WRITTEN|DATE-COMPILED|SECURITY|REMARKS)\s*+\.", re.IGNORECASE
)
_FLAGS = re.ASCII | re.IGNORECASE
_EMBEDDED = re.compile(rf"{QUOTED}|(?<![-\w])EXEC(?:UTE)?\s++(CICS|SQL|DLI)(?![-\w])", _FLAGS)
_PROGRAM_ID = re.compile(
    rf"{QUOTED}|(?<![-\w])PROGRAM-ID(?![-\w])[\s.]*+({QUOTED}|{WORD})(?:\s++AS\s++({QUOTED}))?", _FLAGS
)


def looks_free_format(raw_source: str) -> bool:
    """A guess at the format in which the file starts."""
    has_fixed_comment = False
    for line in _lines(raw_source):
        indicator = line[_INDICATOR : _INDICATOR + 1]
        if indicator in ("*", "/") and not line.lstrip().startswith("*>"):
            has_fixed_comment = True
        elif directive := _FORMAT_DIRECTIVE.search(line):
            return directive[1].upper() == "FREE" and not has_fixed_comment and not line[:_INDICATOR].isdigit()
        elif indicator not in " *-Dd$" or re.match(r" {0,5}(?:IDENTIFICATION|PROGRAM-ID)", line, re.IGNORECASE):
            return True
    return False


def program_ids(raw_source: str) -> list[str]:
    """The names of the programs, nested ones too, as CALL must spell them."""
    matches = _PROGRAM_ID.finditer(bare_code(raw_source))
    return [(match[2] or match[1]).strip("'\" ") for match in matches if match[1]]


def embedded_statements(raw_source: str) -> list[tuple[str, int]]:
    """The kind (CICS, SQL or DLI) and the line of each EXEC statement."""
    code = bare_code(raw_source)
    statements = []
    line, counted = 1, 0
    for match in _EMBEDDED.finditer(code):
        if match[1]:
            line += code.count("\n", counted, match.start())
            counted = match.start()
            statements.append((match[1].upper(), line))
    return statements


def _lines(raw_source: str) -> list[str]:
    # A byte order mark looks different in text that was decoded as Latin-1.
    text = raw_source.removeprefix("\ufeff").removeprefix("\xef\xbb\xbf")
    return [line.rstrip("\r\x1a").expandtabs() for line in text.split("\n")]


def bare_code(raw_source: str) -> str:
    """The source without its margins and comments, line for line."""
    source_format = "FREE" if looks_free_format(raw_source) else "FIXED"
    in_comment_paragraph = False
    lines = []
    for line in _lines(raw_source):
        if source_format != "FREE":
            is_comment = line[_INDICATOR : _INDICATOR + 1] in ("*", "/", "D", "d")
            line = "" if is_comment else line[_INDICATOR : _RIGHT_MARGIN if source_format == "FIXED" else None]
        # In fixed format such a paragraph goes on until something stands in area A.
        continues = in_comment_paragraph and source_format != "FREE" and not line[:5].strip()
        in_comment_paragraph = continues or bool(_COMMENT_PARAGRAPH.match(line))
        line = "" if in_comment_paragraph else _LITERAL_OR_COMMENT.sub(r"\1", line)
        if directive := _FORMAT_DIRECTIVE.match(line.lstrip()):
            source_format = directive[1].upper()
        lines.append(line)
    return "\n".join(lines)
