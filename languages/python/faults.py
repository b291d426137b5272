"""Finds where faults can be planted in Python.

The tree says what each statement is. A fault replaces some bytes, and no tree says where an operator stands, nor
Python 2's where anything ends, so a pattern finds the tokens of each statement.
"""

import ast
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from modernize.languages.faults import COMPARISONS, Fault, next_number, other_word
from modernize.languages.interfaces.definitions import FunctionNode
from modernize.languages.python.syntax import dotted_name

_TOKEN = re.compile(
    r"""(?P<gap>[ \t\f\r]+|\#[^\n]*|\\\r?\n)
    |(?P<string>[A-Za-z]{0,2}(?:'''(?:\\.|.)*?'''|\"\"\"(?:\\.|.)*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"))
    |(?P<number>\.?\d(?:[eE][+-]|[\w.])*)
    |(?P<name>[\w\x80-\xff]+)
    |(?P<sign>->|<>|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?|.)""",
    re.VERBOSE | re.DOTALL,
)
_LEFT_ALONE = FunctionNode | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Assert | ast.Global | ast.Nonlocal
_OTHER_MODE = {
    "ROUND_HALF_UP": "ROUND_HALF_EVEN",
    "ROUND_HALF_EVEN": "ROUND_HALF_UP",
    "ROUND_HALF_DOWN": "ROUND_HALF_UP",
    "ROUND_DOWN": "ROUND_HALF_UP",
    "ROUND_UP": "ROUND_HALF_UP",
    "ROUND_FLOOR": "ROUND_DOWN",
    "ROUND_CEILING": "ROUND_UP",
}
_OTHER_FUNCTION = {"floor": "ceil", "ceil": "floor", "trunc": "floor"}
_LOGGERS = {"log", "logger", "logging", "LOG", "LOGGER", "warnings"}


class _Token(NamedTuple):
    """A token, with its offsets and the number of brackets around it."""

    kind: str
    text: str
    start: int
    end: int
    depth: int


def _logical_lines(source: str) -> Iterator[tuple[int, list[_Token]]]:
    """The tokens of each, with the number of the line on which it starts."""
    tokens: list[_Token] = []
    depth, line, first_line = 0, 1, 1
    for found in _TOKEN.finditer(source + "\n"):
        kind, text = str(found.lastgroup), found[0]
        depth -= text in (")", "]", "}")
        if text == "\n" and depth <= 0 and tokens:
            yield first_line, tokens
            tokens, depth = [], 0
        elif kind != "gap" and text != "\n":
            first_line = first_line if tokens else line
            tokens.append(_Token(kind, text, found.start(), found.end(), depth))
        depth += text in ("(", "[", "{")
        line += text.count("\n")


def _statements_in(tree: ast.Module) -> dict[int, tuple[ast.AST, bool]]:
    """By line, the first statement that starts on it, and whether it can be dropped."""
    found: dict[int, tuple[ast.AST, bool]] = {}
    pending: list[tuple[ast.AST, dict[str, int]]] = [(tree, {})]
    while pending:
        node, assigned = pending.pop()
        if isinstance(node, ast.stmt | ast.excepthandler | ast.pattern):
            found.setdefault(node.lineno, (node, _can_be_dropped(node, assigned)))
        if isinstance(node, FunctionNode):
            assigned = {each.arg: 0 for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        pending += [(part, assigned) for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr)][::-1]
    return found


def _can_be_dropped(node: ast.AST, assigned: dict[str, int]) -> bool:
    """Not the first assignment to a name, whose loss any case would show. `assigned` has the column of each."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name), *_], col_offset=column):
            earlier = assigned.get(name, column + 1)
            assigned[name] = min(column, earlier)
            return earlier <= column and name not in _LOGGERS
        case ast.Assign(targets=[subject, *_]) | ast.AugAssign(target=subject) | ast.Expr(value=ast.Call() as subject):
            return dotted_name(subject).partition(".")[0] not in ("", *_LOGGERS)
        case ast.Break() | ast.Continue() | ast.Raise() | ast.Delete() | ast.Return(value=None):
            return True
    return False


def _changes(file: str, tokens: list[_Token]) -> Iterator[Fault]:
    texts = ["", "", *(token.text for token in tokens), ""]
    for at, (kind, text, start, end, _) in enumerate(tokens):
        owner, before, _, after = texts[at : at + 4]
        if text in COMPARISONS:
            yield Fault("comparison", file, start, end, COMPARISONS[text])
        elif kind == "number" and (number := next_number(text)):
            yield Fault("constant", file, start, end, number)
        elif kind == "string" and owner == "Decimal" and (number := next_number(text[1:-1])):
            yield Fault("constant", file, start + 1, end - 1, number)
        elif kind == "string" and before in ("==", "!=") and (word := other_word(text)):
            yield Fault("constant", file, start, end, word)
        elif text in _OTHER_MODE:
            # A mode is its own name as text, which needs no import.
            yield Fault("rounding", file, start, end, _OTHER_MODE[text] if before == "." else f'"{_OTHER_MODE[text]}"')
        elif text in _OTHER_FUNCTION and (owner, before) == ("math", "."):
            yield Fault("rounding", file, start, end, _OTHER_FUNCTION[text])
        elif text in ("//", "//="):
            yield Fault("rounding", file, start, end, text[1:])
        elif (text, after) == ("round", "(") and before != ".":
            yield from _truncation(file, tokens[at:])


def _truncation(file: str, call: list[_Token]) -> Iterator[Fault]:
    """Of a call of `round`: to a whole number it truncates, and to some places it keeps one more."""
    name = call[0]
    close = next((at for at, token in enumerate(call) if token.text == ")" and token.depth == name.depth), 0)
    if not any(token.text == "," and token.depth == name.depth + 1 for token in call[:close]):
        yield Fault("rounding", file, name.start, name.end, "int")
    elif call[close - 1].text != ",":
        yield Fault("rounding", file, call[close - 1].end, call[close - 1].end, " + 1")


def python_faults(file: str, content: bytes, tree: ast.Module, lines: Container[int] | None) -> Iterator[Fault]:
    """In the statements that start on these lines, or in all."""
    statements = _statements_in(tree)
    for line, tokens in _logical_lines(content.decode("latin-1")):
        if line not in statements or (lines is not None and line not in lines):
            continue
        statement, can_be_dropped = statements[line]
        if isinstance(statement, _LEFT_ALONE) or any(token.text == "__name__" for token in tokens):
            continue
        yield from _changes(file, tokens)
        # After `else:`, the statement is not all of its line.
        if can_be_dropped and not any(token.text == ":" and not token.depth for token in tokens):
            yield Fault("dropped", file, tokens[0].start, tokens[-1].end, "pass")
