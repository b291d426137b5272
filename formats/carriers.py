"""The ways by which an operation's inputs reach its sides, and what each way can carry as one value."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from modernize.formats.bindings import Binding, view_variables
from modernize.formats.domains import Arrays, Extra, Objects
from modernize.formats.expressions import Expression
from modernize.formats.manifest import SIDES, File, SideName
from modernize.formats.operations import CheckedOperation, DeclaredFile
from modernize.formats.printed import is_one_value, printed_by
from modernize.formats.templates import Template

_NOTHING: frozenset[Extra] = frozenset()
_TEXT: frozenset[Extra] = frozenset(["tabs", "line-breaks"])
_LINE: frozenset[Extra] = frozenset(["tabs", "not-utf8"])
_RAW_BYTES: frozenset[Extra] = frozenset(["not-utf8"])
_ANYTHING = _TEXT | _RAW_BYTES

_ROOM_IN_A_WORD = 10_000
"""Linux refuses an argument or a variable of over 128 KB, and a character or an item takes several bytes."""
_ROOM_IN_A_HEAD = 200
"""Servers refuse a request whose head passes 8 or 16 KB, and that says nothing of the application behind them."""
_JSON_SUFFIXES = (".json", ".jsonl")
_SEPARATORS: Mapping[Extra, re.Pattern[str]] = {"tabs": re.compile(r"\t|\\t"), "line-breaks": re.compile(r"[\r\n]|\\n")}


@dataclass(frozen=True)
class Carrier:
    """One way to a side, such as a header, a file or one `{{ value }}` of standard input."""

    extras: frozenset[Extra]
    words: Collection[str] = ()
    """The inputs that it reads."""
    picks_fields: bool = False
    """`words` also has the keys by which it picks the parts of an object."""
    room: int | None = None
    """In characters or items."""
    refused: bytes = b""
    fixed_from: int | None = None
    """For COBOL storage: inside how many arrays a value has a size that it cannot pass."""
    has_line_for_item: bool = False
    """A file of text. A list of single values gives a line for each, and a list of objects quoted rows."""

    def for_items_of(self, array: Arrays) -> "Carrier":
        if not self.has_line_for_item:
            return self
        is_quoted = isinstance(array.items, Objects | Arrays)
        return replace(self, extras=self.extras if is_quoted else self.extras & _LINE, has_line_for_item=False)


def carriers_of(operation: CheckedOperation) -> list[Carrier]:
    found: list[Carrier] = []
    for side, binding in operation.bindings.items():
        is_cobol = operation.runtimes[side] == "gnucobol"
        found += _of_binding(binding, is_cobol=is_cobol)
        for file in operation.files:
            found += _of_file(file, side, has_layouts=operation.runtimes["legacy"] == "gnucobol")
    for stub in operation.stubs:
        found += _of_expression(stub.replies, Carrier(_TEXT, fixed_from=0))
    for outside in operation.outside_stubs:
        found += _of_expression(outside.expressions.get("replies"), Carrier(_TEXT))
    if not _can_compare_raw_bytes(operation):
        return [replace(each, extras=each.extras - _RAW_BYTES) for each in found]
    return found


def _can_compare_raw_bytes(operation: CheckedOperation) -> bool:
    """What a side is given mostly comes out again, and there too both must have a way to spell it."""
    if len(operation.bindings) < len(SIDES):
        return False
    legacy, modern = (operation.bindings[side] for side in SIDES)
    if legacy.family != modern.family:
        return False
    if legacy.kind == "call" and list(operation.runtimes.values()).count("gnucobol") == 1:
        return False
    return all(_storage(file.keys, "legacy") == _storage(file.keys, "modern") for file in operation.files)


def _storage(keys: File, side: SideName) -> tuple[bool | str, str | None]:
    """Files of COBOL records hold the same bytes whatever their organization."""
    own = getattr(keys, side)
    organization = own.organization or keys.organization
    return organization in ("csv", "jsonl") and organization, own.encoding or keys.encoding


def _of_binding(binding: Binding, *, is_cobol: bool) -> Iterator[Carrier]:
    yield from _of_stream(binding.stdin, _ANYTHING)
    for template in (*binding.argv, *binding.env.values()):
        word = Carrier(_without_separators(_TEXT, [template.source]), room=_ROOM_IN_A_WORD, refused=b"\0")
        yield from _of_template(template, word)
    if binding.kind == "call":
        argument = Carrier(_ANYTHING, fixed_from=0) if is_cobol else Carrier(_TEXT)
        if binding.keys.args is None:
            yield replace(argument, words=binding.input_names)
        for expression in binding.call_expressions:
            yield from _of_expression(expression, argument)
    elif binding.kind == "view":
        if binding.keys.variables is None:
            yield Carrier(_TEXT, binding.input_names)
        yield from _of_expression(view_variables(binding), Carrier(_TEXT))
    elif binding.target:
        yield from _of_request(binding, binding.target)


def _of_request(binding: Binding, target: Template) -> Iterator[Carrier]:
    room = _ROOM_IN_A_HEAD if binding.keys.serve else None
    path = set(re.findall(r"\w+", binding.request_path))
    for each in _of_template(target, Carrier(_ANYTHING, room=room)):
        # Servers and routers each have their own rules for odd characters in a path.
        if path.isdisjoint(each.words):
            yield each
        else:
            yield replace(each, extras=_NOTHING, room=_ROOM_IN_A_HEAD)
    yield from _of_expression(binding.query, Carrier(_ANYTHING, room=room))
    yield from _of_expression(binding.form, Carrier(_ANYTHING))
    yield from _of_expression(binding.json, Carrier(_TEXT))
    yield from _of_expression(binding.headers, Carrier(_NOTHING, room=_ROOM_IN_A_HEAD, refused=b"\0\r\n"))


def _of_file(file: DeclaredFile, side: SideName, *, has_layouts: bool) -> Iterator[Carrier]:
    keys, own = file.keys, getattr(file.keys, side)
    organization = own.organization or keys.organization
    suffix = PurePosixPath(own.path or file.name).suffix.lower()
    is_json = organization == "jsonl" or (organization != "csv" and suffix in _JSON_SUFFIXES)
    possible = _TEXT if is_json or own.encoding or keys.encoding else _ANYTHING
    has_records = bool(keys.record) or has_layouts
    yield from _of_stream(file.template, possible & _RAW_BYTES if keys.record else possible)
    if not file.input:
        return
    if organization in ("csv", "jsonl", "sequential", "indexed"):
        yield from _of_expression(file.input, Carrier(possible, fixed_from=1 if has_records else None))
    elif has_records:
        # It may well be a file of lines, in which GnuCOBOL takes no control character.
        yield from _of_expression(file.input, Carrier(possible & _RAW_BYTES, fixed_from=1))
    elif is_json:
        yield from _of_expression(file.input, Carrier(possible))
    elif isinstance(file.input.tree, ast.Name | ast.Attribute):
        yield from _of_expression(file.input, Carrier(possible, has_line_for_item=True))
    else:
        has_rows = suffix == ".csv" and any(isinstance(node, ast.Dict) for node in ast.walk(file.input.tree))
        yield from _of_expression(file.input, Carrier(possible if has_rows else possible & _LINE))


def _of_stream(template: Template | None, possible: frozenset[Extra]) -> Iterator[Carrier]:
    """Standard input or a file. Its lines, and any tabs in the template, are what tell its values apart."""
    if not template:
        return
    if is_one_value(template.tree):
        yield from _of_template(template, Carrier(possible))
        return
    by_spelling = {"plain": _without_separators(_LINE, [template.source]), "quoted": _ANYTHING, "encoded": _TEXT}
    for printed in printed_by(template.tree):
        yield Carrier(possible & by_spelling[printed.spelling], printed.words, picks_fields=True)


def _of_template(template: Template, carrier: Carrier) -> Iterator[Carrier]:
    for printed in printed_by(template.tree):
        extras = carrier.extras & _TEXT if printed.spelling == "encoded" else carrier.extras
        yield replace(carrier, extras=extras, words=printed.words, picks_fields=True)


def _of_expression(expression: Expression | None, carrier: Carrier) -> Iterator[Carrier]:
    if expression:
        extras = _without_separators(carrier.extras, (each for each in expression.literals if isinstance(each, str)))
        yield replace(carrier, extras=extras, words=expression.names_read)


def _without_separators(extras: frozenset[Extra], texts: Iterable[str]) -> frozenset[Extra]:
    """What the manifest itself writes between values cannot also stand inside one."""
    text = "".join(texts)
    return extras - {extra for extra, written in _SEPARATORS.items() if written.search(text)}
