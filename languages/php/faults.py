"""Finds where faults can be planted in PHP."""

from collections.abc import Iterator
from itertools import pairwise

from modernize.languages.faults import COMPARISONS, Fault, next_number, other_word
from modernize.languages.php.syntax.lexer import LexerSettings, PhpSyntaxError, Token
from modernize.languages.php.syntax.nodes import FunctionSyntax, PhpNode
from modernize.languages.php.syntax.parser import parse

_COMPARISONS = {**COMPARISONS, "===": "!==", "!==": "==="}
_OTHER_FUNCTION = {"floor": "ceil", "ceil": "floor", "intval": "round"}
_OTHER_MODE = {
    "php_round_half_up": "PHP_ROUND_HALF_EVEN",
    "php_round_half_down": "PHP_ROUND_HALF_UP",
    "php_round_half_even": "PHP_ROUND_HALF_UP",
    "php_round_half_odd": "PHP_ROUND_HALF_UP",
}


def _changes(file: str, tokens: list[Token]) -> Iterator[Fault]:
    for before, (kind, text, start, end, _) in pairwise(tokens):
        if kind == "sign" and text in _COMPARISONS:
            yield Fault("comparison", file, start, end, _COMPARISONS[text])
        elif kind == "number" and (number := next_number(text)):
            yield Fault("constant", file, start, end, number)
        elif kind == "string" and before.text in (*_COMPARISONS, "case") and (word := other_word(text)):
            yield Fault("constant", file, start, end, word)
        elif kind == "name" and text.lstrip("\\") in _OTHER_MODE:
            yield Fault("rounding", file, start, end, _OTHER_MODE[text.lstrip("\\")])


def _rounding(file: str, call: PhpNode) -> Iterator[Fault]:
    name, *arguments = call.parts
    other = {**_OTHER_FUNCTION, "round": "floor"}.get(call.called)
    if other and len(arguments) == 1:
        yield Fault("rounding", file, name.start, name.end, other)
    elif call.called == "round" and len(arguments) == 2 and arguments[1].kind not in ("named", "spread"):
        yield Fault("rounding", file, arguments[1].end, arguments[1].end, ", PHP_ROUND_HALF_EVEN")


def _dropped(file: str, statement: PhpNode, assigned: set[str]) -> Iterator[Fault]:
    """Not the first assignment to a variable, whose loss any case would show. The `;` stays."""
    if statement.kind != "statement" or statement.source.startswith("<?=", statement.start):
        return
    if statement.text in ("break", "continue") and not statement.parts:
        yield Fault("dropped", file, statement.start, statement.start + len(statement.text), "")
    if len(statement.parts) != 1 or statement.text == "return":
        return
    action = statement.parts[0]
    if action.is_("assign", "=") and action.parts[0].kind == "variable":
        is_droppable = action.parts[0].text in assigned
        assigned.add(action.parts[0].text)
    else:
        is_droppable = action.kind in ("assign", "call") or action.text in ("++", "--", "throw")
    if is_droppable or statement.text == "echo":
        yield Fault("dropped", file, statement.start, action.end, "")


def php_faults(file: str, content: bytes, dialect: LexerSettings) -> Iterator[Fault]:
    """None in a file that cannot be parsed."""
    try:
        parsed = parse(content.decode("latin-1"), dialect)
    except PhpSyntaxError:
        return
    directives = [node for node in parsed.tree.walk() if node.kind == "declare"]
    for fault in _changes(file, parsed.tokens):
        if not any(node.start <= fault.start < node.parts[0].start for node in directives):
            yield fault
    assigned: set[str] = set()
    statements: set[PhpNode] = set()
    for node in parsed.tree.walk():
        if node in statements:
            yield from _dropped(file, node, assigned)
        if isinstance(node, FunctionSyntax) and node.kind == "function":
            assigned = {each.text for each in node.parameters}
        elif node.kind == "call":
            yield from _rounding(file, node)
        elif node.kind == "block":
            statements.update(node.parts)
        elif node.kind == "if":
            statements.update(node.parts[1:])
        elif node.kind in ("loop", "foreach"):
            statements.add(node.parts[1])
