"""ACCEPT and DISPLAY: the standard input, the arguments, the environment and the standard output."""

from functools import partial

from modernize.formats.pictures import parse_picture
from modernize.languages.cobol.rules.contents import Pieces, joined, stored
from modernize.languages.cobol.rules.forms import form_of_picture, scaled
from modernize.languages.cobol.rules.operands import Operands, number_spelled
from modernize.languages.cobol.syntax.expressions import Expression, Literal
from modernize.languages.cobol.syntax.items import Storage
from modernize.languages.cobol.syntax.statements import AcceptStatement, DisplayStatement
from modernize.languages.symbolic import operators as ops
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import member
from modernize.languages.symbolic.manifest_terms import template_lines
from modernize.languages.symbolic.terms import ONE, Term, and_, const, ite, list_of, spread, unknown

LINES_READ, ARGUMENTS_READ = "lines read", "arguments read"


def _content(parts: list[Term] | None) -> Term:
    """Of a line that a template made."""
    pieces: Pieces = []
    for part in parts or []:
        if part.op == "stored":
            picture, value = parse_picture(part.detail), part.args[0]
            if (form := form_of_picture(part.detail)) and value.kind in ("int", "decimal"):
                pieces.append((stored(form, form.holding(value)), form.width))
            elif not picture.is_numeric and not picture.is_edited and value.kind == "text" and value.is_ascii:
                pieces.append((ops.trimmed(ops.sliced(value, 0, picture.size)), picture.size))
            else:
                pieces.append((unknown("text"), picture.size))
        elif part.is_ascii and (part.low == part.high or (parts and part is parts[-1])) and part.high.is_finite():
            pieces.append((ops.trimmed(part), int(part.high)))
        else:
            return joined([*pieces, (unknown("text"), 2**20)])
    return unknown("text") if parts is None else joined(pieces)


class Console:
    """What an operation's inputs give to ACCEPT."""

    def __init__(self, given: Given) -> None:
        def whole(template: str) -> Term:
            lines = template_lines(template, given.inputs)
            return _content(lines[0]) if len(lines) == 1 else unknown("text")

        keys = given.binding.keys
        self._lines = list_of(map(_content, template_lines(keys.stdin or "", given.inputs)))
        self._settings = {name: whole(template) for name, template in (keys.env or {}).items()}
        arguments = []
        for word in map(whole, keys.argv or ()):
            # An argument that comes out empty is left out, and the others move up.
            if word.op not in ("stored", "fields") and not (word.args[0] if word.op == "trimmed" else word).low:
                break
            arguments.append(word)
        self._arguments = list_of(arguments)
        self._command_line = arguments[0] if len(arguments) == len(keys.argv or ()) == 1 else unknown("text")

    def accept(self, operands: Operands, statement: AcceptStatement) -> Term:
        """Gives the test for an exception."""
        source, words, text = statement.source, operands.scope.words, unknown("text")
        if source in ("", "CONSOLE", "SYSIN", "STDIN") and not statement.options:
            if not words & {"KEYBOARD", "CRT", "SCREEN"}:
                text = self._next(operands, LINES_READ, self._lines)
        elif source == "ARGUMENT-VALUE" and not ("ARGUMENT-NUMBER" in words and "UPON" in words):
            text = self._next(operands, ARGUMENTS_READ, self._arguments)
        elif source == "COMMAND-LINE":
            text = self._command_line
        elif source == "ENVIRONMENT" and "UPON" not in words:
            text = self._settings.get(statement.setting or "", text)
        elif source not in ("DATE", "TIME", "DAY", "DAY-OF-WEEK"):
            operands.machine.set(LINES_READ, unknown("int"))
        self._store(operands, statement.target, text)
        return unknown("bool")

    @staticmethod
    def _next(operands: Operands, counter: str, texts: Term) -> Term:
        count = operands.machine.get(counter)
        if count.kind != "int":
            return unknown("text")
        operands.machine.set(counter, ops.arithmetic("+", count, ONE))
        return member(texts, count, unknown("text"))

    @staticmethod
    def _store(operands: Operands, target: Expression, text: Term) -> None:
        form, item = operands.form_of(target), getattr(target, "item", None)
        if form and not operands.scope.decimal_comma:
            value = form.holding(spread(_typed_number, text), wraps=False)
            operands.write(target, lambda _: value, form)
        elif item and text.kind == "text" and item.storage in (Storage.TEXT, Storage.GROUP) and not item.justified:
            operands.write(target, partial(operands.memory.contents.cut, text, 2**31, 0))
        else:
            operands.forget(target)


def _typed_number(text: Term) -> Term:
    """An assumed decimal point is not in the text, so the digits are read as a whole number."""
    if text.op == "stored" and text.detail.is_digits:
        return scaled(text.args[0], text.detail.places)
    return number_spelled(text)


def display(operands: Operands, statement: DisplayStatement) -> None:
    texts = []
    for operand in statement.operands:
        if isinstance(operand, Literal) and isinstance(operand.value, str):
            texts.append(const(operand.value))
        elif not operands.is_numeric(operand) or (
            (form := operands.form_of(operand)) and form.is_digits and not form.places
        ):
            texts += _shown(operands.text(operand).content)
        else:
            texts.append(unknown("text"))
    if statement.is_to_stdout:
        operands.machine.print(statement, ops.concat(*texts))


def _shown(content: Term) -> list[Term]:
    """Parts of how it looks, with an unknown wherever there may be padding or editing."""
    parts = [spread(_part_shown, part) for part in (content.args if content.op == "fields" else [content])]
    return [each for part in parts for each in (unknown("text"), part, unknown("text"))]


def _part_shown(content: Term) -> Term:
    if content.op == "stored":
        form, value = content.detail, content.args[0]
        picture = form.item.picture
        if form.is_digits and not form.places:
            return ops.spelled(ops.whole(value))
        if form.storage is Storage.EDITED and picture.places > 0 and _has_plain_decimals(picture.text):
            # Between 1 and 1,000, editing puts nothing between the digits but the point.
            is_plain = and_(ops.compare(">=", value, ONE), ops.compare("<", value, const(1000)))
            return ite(is_plain, ops.spelled(ops.rounded("truncate", value, picture.places)), unknown("text"))
    return content if content.is_ascii else unknown("text")


def _has_plain_decimals(picture: str) -> bool:
    whole, point, fraction = picture.upper().partition(".")
    last_digits = whole.rpartition(",")[2]
    is_grouped_by_three = "," not in whole or len(last_digits) == 3
    return bool(point) and is_grouped_by_three and not {*"B/0VP,"} & {*last_digits, *fraction.removesuffix("DB")}
