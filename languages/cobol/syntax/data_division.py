"""Reads the entries of a DATA DIVISION into records."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TypeAlias

from modernize.formats.pictures import MAX_DIGITS, PictureError, parse_picture
from modernize.languages.cobol.syntax.items import Condition, Item, Occurs, Sign, Storage
from modernize.languages.cobol.syntax.layout import INTEGER_USAGES, USAGES, lay_out
from modernize.languages.cobol.syntax.scope import Scope
from modernize.languages.cobol.syntax.tokens import Constant, Cursor, Kind, Token

_SECTIONS = ("FILE", "WORKING-STORAGE", "LOCAL-STORAGE", "LINKAGE")
_WITHOUT_EFFECT = {"IS", "USAGE", "SIGN", "GLOBAL", "EXTERNAL", "BASED", "VOLATILE", "TYPEDEF"}
_CLAUSES = {
    *USAGES,
    *_WITHOUT_EFFECT,
    *("PIC", "PICTURE", "VALUE", "VALUES", "OCCURS", "REDEFINES", "LEADING", "TRAILING"),
    *("JUST", "JUSTIFIED", "BLANK", "SYNC", "SYNCHRONIZED", "SYNCHRONISED"),
}
_AFTER_INDEXES = {*_CLAUSES, "ASCENDING", "DESCENDING", "DEPENDING"}
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "**": operator.pow,
}
_MAX_PARENTHESES = 32
"""In the value of a constant. Far more than real ones have, and far below Python's limit of recursion."""
_MAX_EXPONENT = 128
"""Even 2 then has more digits than a constant may."""
_Precedence: TypeAlias = tuple[tuple[str, ...], ...]
_LEFT_TO_RIGHT: _Precedence = (("+", "-", "*", "/", "**"),)
_ARITHMETIC: _Precedence = (("+", "-"), ("*", "/"), ("**",))


@dataclass
class FileDescription:
    """An FD or SD with the records under it."""

    clauses: Cursor
    is_sort: bool
    records: list[Item] = field(default_factory=list)


class DataDivision:
    """The records and file descriptions of one program. Reading them fills the scope."""

    def __init__(self, cursor: Cursor, scope: Scope) -> None:
        self.records: list[Item] = []
        self.descriptions: dict[str, FileDescription] = {}
        self._scope = scope
        self._section = ""
        self._file_name = ""
        self._last: Item | None = None
        self._is_laid_out = True
        while cursor:
            self._read(cursor.sentence())
        self._finish_record()
        for record in self.records:
            for item in record.walk():
                if item.occurs and item.occurs.depending_on:
                    self._find_counter(item, item.occurs)

    def _find_counter(self, table: Item, occurs: Occurs) -> None:
        # A copybook that is used twice has a counter of the same name in each record.
        own = self._scope.find((*occurs.depending_on, table.record.name))
        occurs.counter = own or self._scope.find(occurs.depending_on)

    def _read(self, entry: Cursor) -> None:
        first = entry.take()
        if entry.peek().upper == "SECTION":
            self._section = first.upper.lower() if first.upper in _SECTIONS else ""
            self._file_name = ""
        elif first.upper in ("FD", "SD"):
            self._file_name = entry.take().upper
            self.descriptions[self._file_name] = FileDescription(entry, is_sort=first.upper == "SD")
        elif self._section and re.fullmatch("[0-9]{1,2}", first.text):
            self._read_entry(first, entry)

    def _read_entry(self, first: Token, entry: Cursor) -> None:
        level = int(first.text)
        name = "FILLER" if not entry or _word(entry.peek()) in _CLAUSES else entry.take().upper
        item = Item(name, level, self._section, first.file, first.line)
        if level == 88:
            self._read_condition(name, entry)
        elif level == 78 or entry.accept("CONSTANT"):
            self._read_constant(name, entry, _LEFT_TO_RIGHT if level == 78 else _ARITHMETIC)
        elif level == 66:
            self._read_renames(item, entry)
        else:
            self._attach(item)
            item.indexes = _indexes(Cursor(entry.rest()))
            self._scope.integers.update(item.indexes)
            while entry:
                self._read_clause(item, entry)

    def _attach(self, item: Item) -> None:
        parent = None if item.level in (1, 77) else self._last
        while parent and parent.level >= item.level:
            parent = parent.parent
        if parent:
            item.parent = parent
            parent.children.append(item)
        else:
            self._finish_record()
            self.records.append(item)
            if self._file_name:
                self.descriptions[self._file_name].records.append(item)
                self._scope.file_of[item] = self._file_name
        self._scope.add(item)
        self._last, self._is_laid_out = item, False

    def _finish_record(self) -> None:
        if not self._is_laid_out:
            lay_out(self.records[-1], self._scope.dialect)
            self._is_laid_out = True

    def _read_clause(self, item: Item, entry: Cursor) -> None:
        match word := _word(entry.take()):
            case "PIC" | "PICTURE":
                entry.accept("IS")
                self._read_picture(item, entry.take().upper)
            case "VALUE" | "VALUES":
                entry.accept("IS", "ARE")
                item.value_repeats = entry.peek().upper == "ALL"
                item.value = self._scope.take_literal(entry)
                self._scope.note(item.value)
                _skip_operands(entry)
            case "OCCURS":
                self._read_occurs(item, entry)
            case "REDEFINES":
                item.redefines = entry.take().upper
            case "LEADING" | "TRAILING":
                item.sign = Sign(leading=word == "LEADING", separate=bool(entry.accept("SEPARATE")))
                entry.accept("CHARACTER")
            case "JUST" | "JUSTIFIED":
                item.justified = True
                entry.accept("RIGHT")
            case "BLANK":
                item.blank_when_zero = True
                entry.skip("WHEN", "ZERO", "ZEROS", "ZEROES")
            case "SYNC" | "SYNCHRONIZED" | "SYNCHRONISED":
                item.synchronized = True
                entry.accept("LEFT", "RIGHT")
            case "BASED":
                item.is_based = True
            case "EXTERNAL":
                item.is_external = True
            case "AS":
                entry.take()
            case _ if word in USAGES:
                is_unsigned = word in INTEGER_USAGES and entry.accept("SIGNED", "UNSIGNED") == "UNSIGNED"
                item.usage = f"{word} UNSIGNED" if is_unsigned else word
            case _ if word not in _WITHOUT_EFFECT:
                item.refuse(f"{word} in {item.name} is not supported. Describe the field with a picture and a usage.")

    def _read_picture(self, item: Item, text: str) -> None:
        def count(match: re.Match[str]) -> str:
            value = self._scope.constant(match[1])
            return match[0] if value is None else f"({value!s})"

        text = re.sub(r"\(([^()]+)\)", count, text)
        try:
            item.picture = parse_picture(text, decimal_comma=self._scope.decimal_comma, currency=self._scope.currency)
        except PictureError as error:
            item.refuse(str(error))

    def _read_occurs(self, item: Item, entry: Cursor) -> None:
        first = self._scope.take_integer(entry)
        has_range = entry.accept("TO")
        last = self._scope.take_integer(entry) if has_range else first
        if first is None or last is None or not 0 <= first <= last:
            item.refuse(f"the OCCURS of {item.name} has no fixed limit. Give it a number.")
            return
        item.occurs = Occurs(last, last)
        # Keys and indexes take no room in the record.
        while entry and _word(entry.peek()) not in _CLAUSES - {"IS"}:
            if entry.take().upper == "DEPENDING":
                entry.accept("ON")
                item.occurs = Occurs(first if has_range else 1, last, entry.qualified_name())

    def _read_condition(self, name: str, entry: Cursor) -> None:
        ranges = []
        entry.skip("VALUE", "VALUES", "IS", "ARE")
        while (low := self._scope.take_literal(entry)) is not None:
            high = self._scope.take_literal(entry) if entry.accept("THRU", "THROUGH") else None
            ranges.append((low, low if high is None else high))
            self._scope.note(low)
            self._scope.note(high)
        if self._last:
            self._last.conditions.append(Condition(name, tuple(ranges)))

    def _read_renames(self, item: Item, entry: Cursor) -> None:
        if not self.records:
            return
        self._finish_record()
        record = self.records[-1]

        def take_item() -> Item | None:
            names = entry.qualified_name()
            return self._scope.find((*names, record.name)) or self._scope.find(names)

        entry.accept("RENAMES")
        first = take_item()
        last = take_item() if entry.accept("THRU", "THROUGH") else first
        if first and first is last:
            item = replace(first, name=item.name, level=66, file=item.file, line=item.line, conditions=[])
        elif first and last:
            item.storage, item.offset = Storage.TEXT, first.offset
            item.length = max(0, last.offset + last.length - first.offset)
        else:
            return
        item.parent = record
        self._scope.add(item)
        self._last = item

    def _read_constant(self, name: str, entry: Cursor, precedence: _Precedence) -> None:
        entry.skip("IS", "GLOBAL", "VALUE", "AS", "FROM")
        start = entry.index
        value: Constant | None = self._scope.take_literal(entry)
        if entry:
            entry.index = start
            result = self._evaluate(entry, _MAX_PARENTHESES, precedence)
            value = None if result is None or entry else Decimal(result)
        if value is not None:
            self._scope.constants[name] = value
            self._scope.note(value)

    def _evaluate(self, entry: Cursor, depth: int, precedence: _Precedence, rank: int = 0) -> int | None:
        """An integer expression, or None if it holds anything else."""
        if rank == len(precedence):
            if entry.peek().upper != "(":
                return self._operand(entry)
            return self._evaluate(Cursor(entry.parenthesized()), depth - 1, precedence) if depth else None
        value = self._evaluate(entry, depth, precedence, rank + 1)
        while value is not None and (symbol := entry.accept(*precedence[rank])):
            right = self._evaluate(entry, depth, precedence, rank + 1)
            if right is None or (symbol == "/" and right == 0) or abs(value) > 10**MAX_DIGITS:
                return None
            if symbol == "**" and not 0 <= right <= _MAX_EXPONENT:
                return None
            value = _OPERATORS[symbol](value, right)
        return value

    def _operand(self, entry: Cursor) -> int | None:
        if not entry.accept("LENGTH", "BYTE-LENGTH"):
            return self._scope.take_integer(entry)
        entry.accept("OF")
        self._finish_record()
        item = self._scope.find(entry.qualified_name())
        return item.length if item and not item.record.fault else None


def _word(token: Token) -> str:
    return token.upper.replace("COMPUTATIONAL", "COMP") if token.kind is Kind.WORD else token.text


def _indexes(entry: Cursor) -> tuple[str, ...]:
    entry.until(("INDEXED",))
    entry.skip("INDEXED", "BY")
    return tuple(token.upper for token in entry.until(_AFTER_INDEXES).tokens)


def _skip_operands(entry: Cursor) -> None:
    while entry and _word(entry.peek()) not in _CLAUSES:
        entry.take()
