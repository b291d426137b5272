"""The grammar of each verb: from the tokens of a statement's head to a typed statement.

A new verb is a class in statements.py, a function here, and its roles in uses.py.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial, reduce

from modernize.languages.cobol.syntax import statements as typed
from modernize.languages.cobol.syntax.conditions import read_condition
from modernize.languages.cobol.syntax.expressions import (
    Expression,
    ExpressionReader,
    Identifier,
    Literal,
    NotUnderstood,
    combined,
    constant,
)
from modernize.languages.cobol.syntax.files import CobolFile, Key
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.statements import Assignment, Statement, WrittenTest
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, Kind, Token
from modernize.languages.cobol.syntax.uses import ARITHMETIC

PASSING_MODES = ("REFERENCE", "CONTENT", "VALUE")

_OPEN_MODES = {mode: mode for mode in ("INPUT", "OUTPUT", "I-O", "EXTEND")}
_SORT_MODES = {"USING": "INPUT", "GIVING": "OUTPUT"}
_ARITHMETIC_KEYWORDS = ("TO", "FROM", "BY", "INTO", "GIVING", "REMAINDER", "=", "EQUAL", "EQUALS")
_OPERATORS = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "DIVIDE": "/"}
_LOOP_WORDS = ("WITH", "TEST", "UNTIL", "VARYING", "FOREVER")
_DISPLAY_OPTIONS = ("UPON", "WITH", "NO", "AT", "LINE", "COLUMN", "COL")
_TO_STDOUT = {"UPON", "CONSOLE", "SYSOUT", "STDOUT", "WITH", "NO", "ADVANCING"}


def read_statement(head: list[Token], scope: Scope, files: Mapping[str, CobolFile]) -> Statement:
    """Without its arms. Those that steer the flow, call or use files are always typed."""
    if grammar := _GRAMMARS.get(head[0].upper):
        try:
            return grammar(_HeadReader(head, scope, files))
        except NotUnderstood:
            pass
    return Statement(head, scope)


def program_name(value: Constant | None, scope: Scope) -> str | None:
    if not isinstance(value, str):
        return None
    return scope.dialect.program_name(value.strip(" \0")) or None


class _HeadReader(ExpressionReader):
    """Reads what follows a verb."""

    def __init__(self, head: list[Token], scope: Scope, files: Mapping[str, CobolFile]) -> None:
        super().__init__(head[1:], scope)
        self.verb = head[0].upper
        self.files = files
        self.common = head, scope
        """The first fields of every statement."""

    def expect(self, *words: str) -> str:
        if not (word := self.cursor.accept(*words)):
            raise NotUnderstood
        return word

    def operands(self, *ends: str) -> list[Expression]:
        operands = []
        while self.cursor and self.cursor.peek().upper not in ends:
            operands.append(self.operand())
        return operands

    def other_words(self) -> frozenset[str]:
        return frozenset(token.upper for token in self.cursor.rest())

    def procedures(self) -> list[typed.ProcedureName]:
        names = [self.cursor.qualified_name()]
        if self.cursor.accept("THRU", "THROUGH"):
            names.append(self.cursor.qualified_name())
        return names

    def written_test(self, tokens: list[Token]) -> WrittenTest:
        return WrittenTest(tokens, read_condition(tokens, self.scope))


def _rounded_operands(reader: _HeadReader) -> list[tuple[Expression, str]]:
    cursor, operands = reader.cursor, []
    while cursor and cursor.peek().upper not in _ARITHMETIC_KEYWORDS:
        operand, rounding = reader.operand(), cursor.accept("ROUNDED")
        if rounding and cursor.accept("MODE"):
            cursor.accept("IS")
            rounding = cursor.take().upper
        operands.append((operand, rounding))
    return operands


def _arithmetic(reader: _HeadReader) -> Statement:
    cursor = reader.cursor
    counts = cursor.peek().text == "1" and cursor.peek(1).upper in ("TO", "FROM")
    if cursor.accept("CORR", "CORRESPONDING") or not (first := _rounded_operands(reader)):
        raise NotUnderstood
    if reader.verb == "COMPUTE":
        cursor.take()
        value = reader.expression()
        stored = [Assignment(target, value, rounding) for target, rounding in first]
    else:
        value, operator = reduce(partial(combined, "+"), (operand for operand, _ in first)), _OPERATORS[reader.verb]
        keyword, second = cursor.accept("TO", "FROM", "BY", "INTO"), _rounded_operands(reader)
        if cursor.accept("GIVING"):
            for other, _ in second:
                value = combined(operator, value, other) if keyword == "BY" else combined(operator, other, value)
            stored = [Assignment(target, value, rounding) for target, rounding in _rounded_operands(reader)]
        else:
            stored = [Assignment(each, combined(operator, each, value), how, operator in "+-") for each, how in second]
    remainder = reader.operand() if cursor.accept("REMAINDER") else None
    if cursor or not stored:
        raise NotUnderstood
    return typed.ArithmeticStatement(*reader.common, stored, remainder, counts)


def _move(reader: _HeadReader) -> Statement:
    is_corresponding, source = bool(reader.cursor.accept("CORR", "CORRESPONDING")), reader.operand()
    reader.expect("TO")
    keyword_at = reader.cursor.index
    return typed.MoveStatement(*reader.common, source, reader.operands(), is_corresponding, keyword_at)


def _set(reader: _HeadReader) -> Statement:
    cursor = reader.cursor
    if cursor.accept("ENVIRONMENT"):
        return typed.SetStatement(*reader.common, [])
    if "ADDRESS" in reader.other_words():
        raise NotUnderstood
    targets, direction = reader.operands("TO", "UP", "DOWN"), cursor.take().upper
    cursor.accept("BY")
    settings: list[tuple[Expression | None, Expression]] = []
    if truth := cursor.accept("TRUE", "FALSE"):
        for name in targets:
            if (
                not isinstance(name, Identifier)
                or not (found := reader.scope.condition(name.names))
                or not found[1].ranges
            ):
                raise NotUnderstood
            field = Identifier(name.text, found[0].path, found[0], name.subscripts)
            settings.append((constant(found[1].ranges[0][0]) if truth == "TRUE" else None, field))
    else:
        value, sign = reader.operand(), "+" if direction == "UP" else "-"
        settings = [(value if direction == "TO" else combined(sign, each, value), each) for each in targets]
    if cursor:
        raise NotUnderstood
    return typed.SetStatement(*reader.common, settings, truth == "TRUE")


def _initialize(reader: _HeadReader) -> Statement:
    targets = []
    while reader.scope.is_data(reader.cursor.peek().upper):
        targets.append(reader.operand())
    return typed.InitializeStatement(*reader.common, targets, has_options=bool(reader.cursor))


def _string(reader: _HeadReader) -> Statement:
    cursor, sources, is_delimited = reader.cursor, reader.operands("DELIMITED", "INTO"), False
    while cursor.accept("DELIMITED"):
        cursor.accept("BY")
        if not cursor.accept("SIZE"):
            reader.operand()
            is_delimited = True
        sources += reader.operands("DELIMITED", "INTO")
    reader.expect("INTO")
    return typed.StringStatement(*reader.common, sources, reader.operand(), is_delimited or bool(cursor))


def _unstring(reader: _HeadReader) -> Statement:
    cursor, delimiters, pieces = reader.cursor, [], []
    reader.operand()
    while cursor.accept("DELIMITED", "OR"):
        cursor.skip("BY", "ALL")
        delimiters.append(reader.operand())
    reader.expect("INTO")
    while cursor and cursor.peek().upper not in ("WITH", "POINTER", "TALLYING"):
        if cursor.accept("DELIMITER", "COUNT"):
            cursor.accept("IN")
            reader.operand()
        else:
            pieces.append(reader.operand())
    return typed.UnstringStatement(*reader.common, delimiters, pieces)


def _accept(reader: _HeadReader) -> Statement:
    cursor, target, setting = reader.cursor, reader.any_operand(), None
    source = cursor.take().upper if cursor.accept("FROM") else ""
    if source == "ENVIRONMENT" and isinstance(name := reader.scope.take_literal(cursor), str):
        setting = name
    return typed.AcceptStatement(*reader.common, target, source, setting, reader.other_words())


def _display(reader: _HeadReader) -> Statement:
    operands = reader.operands(*_DISPLAY_OPTIONS)
    is_to_stdout = reader.other_words() <= _TO_STDOUT and "CRT" not in reader.scope.words
    return typed.DisplayStatement(*reader.common, operands, is_to_stdout)


def _listed_files(reader: _HeadReader, modes: dict[str, str]) -> tuple[list[tuple[CobolFile, str]], frozenset[str]]:
    files, mode = [], ""
    for token in reader.cursor.rest():
        mode = modes.get(token.upper, mode)
        if token.upper in reader.files:
            files.append((reader.files[token.upper], mode))
    return files, frozenset(word for word in reader.other_words() if word not in modes and word not in reader.files)


def _open_or_close(reader: _HeadReader) -> Statement:
    files, options = _listed_files(reader, _OPEN_MODES)
    return typed.FileStatement(*reader.common, files, options)


def _sort(reader: _HeadReader) -> Statement:
    cursor, procedures = reader.cursor, []
    files, options = _listed_files(reader, _SORT_MODES)
    while cursor:
        if cursor.take().upper == "PROCEDURE":
            cursor.accept("IS")
            procedures.append(reader.procedures())
    return typed.SortStatement(*reader.common, files, options, procedures)


def _record(reader: _HeadReader) -> Statement:
    cursor, scope, record = reader.cursor, reader.scope, None
    options = {cursor.accept("FILE")} - {""}
    names = cursor.qualified_name()
    if not (file := reader.files.get(names[0])) and (record := scope.find(names)):
        file = reader.files.get(scope.file_of.get(record.record, ""))
    buffer, key = None, file.key if file else None
    while cursor:
        word = cursor.take().upper
        if word in ("INTO", "FROM"):
            buffer = reader.any_operand()
        elif word == "KEY" and file:
            key = _key_named(file, reader.other_words())
        else:
            options.add(word)
    return typed.RecordStatement(*reader.common, [(file, "")] if file else [], frozenset(options), record, buffer, key)


def _key_named(file: CobolFile, words: frozenset[str]) -> Key | None:
    return next((key for key in (*file.alternate_keys, file.key) if key and key.name in words), None)


def _call(reader: _HeadReader) -> Statement:
    cursor, scope = reader.cursor, reader.scope
    if cursor.peek().kind is Kind.WORD and cursor.peek(1).kind is Kind.TEXT:
        cursor.take()  # A call convention.
    cursor.accept("STATIC", "STDCALL", "EXTERN")
    callee = _argument("reference", reader.any_operand())
    has_options = bool(cursor.until(("USING",)))
    arguments, mode = [], "reference"
    while cursor and cursor.peek().upper not in ("RETURNING", "GIVING"):
        if word := cursor.accept(*PASSING_MODES):
            mode = word.lower()
        elif cursor.accept("SIZE"):
            cursor.accept("IS")
            cursor.take()
        elif not cursor.accept("USING", "BY", "UNSIGNED"):
            arguments.append(_argument(mode, reader.any_operand()))
    names = program_name(callee.literal, scope), program_name(callee.item.value if callee.item else None, scope)
    return typed.CallStatement(*reader.common, callee.operand, *names, arguments, has_options or bool(cursor))


def _argument(mode: str, operand: Expression) -> typed.Argument:
    if isinstance(operand, Literal):
        return typed.Argument(mode, operand, literal=operand.value)
    if not isinstance(operand, Identifier) or not (item := operand.item):
        return typed.Argument(mode, operand)
    if operand.part:
        return typed.Argument(mode, operand, _slice(item, operand.part))
    return typed.Argument(mode, operand, replace(item, occurs=None) if operand.subscripts else item)


def _slice(item: Item, bounds: list[Expression]) -> Item | None:
    start, *rest = [
        int(each.value) if isinstance(each, Literal) and isinstance(each.value, Decimal) else None for each in bounds
    ]
    length = rest[0] if rest else (start and item.length - start + 1)
    if not length or not 0 < length <= item.length:
        return None
    part = Item(item.name, item.level, item.section, item.file, item.line, item.parent, fault=item.fault)
    part.storage, part.offset, part.length = Storage.TEXT, item.offset + (start or 1) - 1, length
    return part


def _search(reader: _HeadReader) -> Statement:
    cursor = reader.cursor
    is_binary, table = bool(cursor.accept("ALL")), reader.scope.find(cursor.qualified_name())
    varying = cursor.take().upper if cursor.accept("VARYING") else ""
    return typed.SearchStatement(*reader.common, table, is_binary, varying)


def _perform(reader: _HeadReader) -> Statement:
    cursor, procedures, times = reader.cursor, [], None
    if cursor and cursor.peek().upper not in _LOOP_WORDS:
        reader.any_operand()
        is_inline, cursor.index = cursor.peek().upper == "TIMES", 0
        procedures = [] if is_inline else reader.procedures()
    procedure_tokens, options = cursor.tokens[: cursor.index], Cursor(cursor.rest())
    if cursor and cursor.tokens[-1].upper == "TIMES":
        times = reader.any_operand()
    options.skip("WITH", "TEST")
    tests_after, untils = bool(options.accept("AFTER")), []
    while options:
        if options.take().upper == "UNTIL" and not options.accept("EXIT"):
            untils.append(reader.written_test(options.until(("AFTER",)).tokens))
    repeats = bool(options.tokens)
    return typed.PerformStatement(
        *reader.common, procedures, procedure_tokens, repeats, tests_after, times, _counters(reader), untils
    )


def _counters(reader: _HeadReader) -> list[typed.LoopCounter] | None:
    cursor, counters = reader.cursor, []
    cursor.until(("VARYING",))
    try:
        while cursor.accept("VARYING", "AFTER"):
            counter = reader.operand()
            reader.expect("FROM")
            first = reader.expression()
            reader.expect("BY")
            counters.append(typed.LoopCounter(counter, first, reader.expression()))
            cursor.until(("AFTER",))
    except NotUnderstood:
        return None
    return counters


def _go_to(reader: _HeadReader) -> Statement:
    cursor, procedures = reader.cursor, []
    cursor.skip("TO", "ENTRY")
    while cursor and not cursor.accept("DEPENDING"):
        procedures.append(cursor.qualified_name())
    cursor.accept("ON")
    return typed.GoToStatement(*reader.common, procedures, reader.any_operand() if cursor else None)


def _exit(reader: _HeadReader) -> Statement:
    if reader.cursor.peek().upper in ("SENTENCE", "PARAGRAPH", "SECTION", "PERFORM"):
        return typed.ExitStatement(*reader.common, " ".join(token.upper for token in reader.cursor.tokens))
    return _leave(reader)


def _leave(reader: _HeadReader) -> Statement:
    if reader.verb != "GOBACK":
        reader.expect("RUN", "PROGRAM", "FUNCTION")
    code = reader.any_operand() if reader.cursor.accept("RETURNING", "GIVING") else None
    return typed.LeaveStatement(*reader.common, code, has_options=bool(reader.cursor))


_GRAMMARS: dict[str, Callable[[_HeadReader], Statement]] = {
    **dict.fromkeys(ARITHMETIC, _arithmetic),
    **dict.fromkeys(("READ", "WRITE", "REWRITE", "DELETE", "START", "RETURN"), _record),
    **dict.fromkeys(("OPEN", "CLOSE"), _open_or_close),
    **dict.fromkeys(("SORT", "MERGE"), _sort),
    **dict.fromkeys(("INITIALIZE", "INITIALISE"), _initialize),
    **dict.fromkeys(("EXIT", "NEXT"), _exit),
    **dict.fromkeys(("STOP", "GOBACK"), _leave),
    "ACCEPT": _accept,
    "CALL": _call,
    "DISPLAY": _display,
    "EVALUATE": lambda r: typed.EvaluateStatement(*r.common, is_of_true=[t.upper for t in r.cursor.tokens] == ["TRUE"]),
    "GO": _go_to,
    "IF": lambda r: typed.IfStatement(*r.common, r.written_test(r.cursor.tokens)),
    "INSPECT": lambda r: typed.InspectStatement(*r.common, converts="CONVERTING" in r.other_words()),
    "MOVE": _move,
    "PERFORM": _perform,
    "SEARCH": _search,
    "SET": _set,
    "STRING": _string,
    "UNSTRING": _unstring,
}
