"""Reads the programs in the text that `cobc -E` prints. It expects source that cobc accepts, and checks none of it."""

from dataclasses import dataclass

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.data_division import DataDivision
from modernize.languages.cobol.syntax.files import CobolFile, read_file
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.procedure_division import EntryPoint, Parameter, read_outline
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.statements import CallStatement
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, Kind, Token, literal_value, tokenize

_HEADERS = ("PROGRAM-ID", "FUNCTION-ID")


@dataclass(eq=False)
class Program:
    """A program or a function, with its data and its outline. `Procedure` parses its statements, for who needs them."""

    name: str
    """As CALL must spell it."""
    is_function: bool
    nested: bool
    file: str
    line: int
    records: dict[str, Item]
    using: list[Parameter]
    entries: list[EntryPoint]
    calls: list[CallStatement]
    files: list[CobolFile]
    literals: list[Constant]
    """Each value once, in the order of the source."""
    scope: Scope
    procedure_tokens: list[Token]
    """From the word PROCEDURE to its end, or to the first program inside it."""


def parse_programs(text: str, dialect: Dialect) -> list[Program]:
    tokens, defined = _without_definitions(tokenize(text))
    cursor = Cursor(tokens)
    programs = []
    outer: Scope | None = None
    while cursor:
        token = cursor.take()
        if token.upper in _HEADERS:
            outer = Scope(dialect, defined, outer)
            programs.append(_read_program(token, _take_body(cursor), outer))
        elif token.upper == "END" and outer:
            outer = outer.outer
    return programs


def _without_definitions(tokens: list[Token]) -> tuple[list[Token], dict[str, Constant]]:
    cursor = Cursor(tokens)
    kept = []
    defined = {}
    while cursor:
        token = cursor.take()
        if token.kind is Kind.DEFINE:
            name, value = cursor.take().upper, literal_value(cursor.take())
            if value is not None:
                defined[name] = value
        else:
            kept.append(token)
    return kept, defined


def _take_body(cursor: Cursor) -> Cursor:
    """Takes the tokens up to the program's end, or to the first program inside it."""
    start = cursor.index
    cursor.until((*_HEADERS, "END"))
    while cursor.peek().upper == "END" and cursor.peek(1).upper not in ("PROGRAM", "FUNCTION"):
        cursor.take()
        cursor.until((*_HEADERS, "END"))
    return Cursor(cursor.tokens[start : cursor.index])


def _read_program(header: Token, body: Cursor, scope: Scope) -> Program:
    body.accept(".")
    name = body.take()
    if body.accept("AS"):
        name = body.take()
    spelled = str(literal_value(name)).strip() if name.kind is Kind.TEXT else name.text

    scope.words = {token.upper for token in body.tokens}
    environment, data_tokens = _take_environment_and_data(body)
    selects = _read_environment(environment, scope)
    data = DataDivision(data_tokens, scope)
    files = {file.name: file for file in (read_file(select, data.descriptions, scope) for select in selects)}
    procedure_tokens = body.rest()
    outline = read_outline(procedure_tokens, scope, files)

    records: dict[str, Item] = {}
    for record in data.records:
        if record.name != "FILLER":
            records.setdefault(record.name, record)
    return Program(
        name=scope.dialect.program_name(spelled),
        is_function=header.upper == "FUNCTION-ID",
        nested=scope.outer is not None,
        file=header.file,
        line=header.line,
        records=records,
        using=outline.using,
        entries=outline.entries,
        calls=outline.calls,
        files=list(files.values()),
        literals=list(scope.literals),
        scope=scope,
        procedure_tokens=procedure_tokens,
    )


def _take_environment_and_data(body: Cursor) -> tuple[Cursor, Cursor]:
    """Lenient dialects let the DATA DIVISION header be left out, so the data starts at its first section."""
    tokens = body.until(("PROCEDURE",)).tokens
    for index, token in enumerate(tokens[:-1]):
        is_section = token.upper == "FILE" and tokens[index + 1].upper == "SECTION"
        if is_section or token.upper in ("FD", "WORKING-STORAGE", "LOCAL-STORAGE", "LINKAGE"):
            return Cursor(tokens[:index]), Cursor(tokens[index:])
    return Cursor(tokens), Cursor([])


def _read_environment(cursor: Cursor, scope: Scope) -> list[Cursor]:
    """Gives the SELECT entries, which can be read only once the data items are known."""
    selects = []
    while cursor:
        match cursor.take().upper:
            case "DECIMAL-POINT":
                scope.decimal_comma = True
            case "CURRENCY":
                cursor.skip("SIGN", "IS")
                symbol = literal_value(cursor.take())
                if isinstance(symbol, str) and len(symbol) == 1:
                    scope.currency = symbol
            case "SELECT":
                selects.append(cursor.until((".", "SELECT")))
    return selects
