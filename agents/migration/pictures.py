"""Says exactly what each COBOL item holds, and where it lies in its record."""

from collections.abc import Iterator

from modernize.formats.rule_results import ReportPart
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.layouts import Layouts, path_of
from modernize.languages.cobol.syntax.items import Item, Storage


class Meaning(ReportPart):
    """What a COBOL field's picture does to a value, in words for a prompt."""

    name: str
    record: str
    text: str
    is_exchanged: bool
    """Its record is read from a file, written to one or passed, so its place counts and all its fields are needed."""


def _holds(item: Item) -> str:
    if item.storage is Storage.FLOAT:
        return "a binary float"
    if not (picture := item.picture):
        return "a group, which moves and compares as text" if item.children else item.storage.value
    if not picture.is_numeric:
        return f"text, padded or cut on the {'left' if item.justified else 'right'} to {picture.size} characters"
    if picture.is_edited:
        samples = {value: picture.store(value) for value in (picture.number(0), picture.number(5), picture.maximum)}
        samples |= {picture.number(-5): picture.store(picture.number(-5))} if picture.signed else {}
        shown = ", ".join(f'{value:f} is "{text}"' for value, text in samples.items())
        return f"edited: {shown}" + ", but zero is all spaces" * item.blank_when_zero
    steps = f"{picture.minimum:f} to {picture.maximum:f} in steps of {picture.number(1):f}"
    return steps if item.limited_by_picture else f"{steps}, and beyond that whatever its {item.length * 8} bits hold"


def _stored_as(item: Item) -> str:
    if item.storage is Storage.BINARY:
        return f", {'big' if item.big_endian else 'little'}-endian binary"
    if item.storage is Storage.ZONED and item.signed:
        end = "first" if item.sign and item.sign.leading else "last"
        return f", with + or - {end}" if item.sign and item.sign.separate else f", the sign in its {end} digit"
    return f", {item.storage.value}" if item.storage in (Storage.PACKED, Storage.UNSIGNED_PACKED) else ""


def _meaning(item: Item, is_exchanged: bool) -> Meaning:
    text = f"{item.name}{f' {item.picture.text}' if item.picture else ''}: {_holds(item)}"
    if item.occurs:
        text += f"; {item.occurs.maximum} entries"
    if item.redefines:
        text += f"; shares the bytes of {item.redefines}"
    if item.parent or is_exchanged:
        text += f"; bytes [{item.offset}:{item.offset + item.length}] of {item.record.name}{_stored_as(item)}"
    return Meaning(name=item.name, record=item.record.name, text=text, is_exchanged=is_exchanged)


def meanings_in(layouts: Layouts) -> list[Meaning]:
    records = (record for program in layouts.programs for record in program.records.values() if not record.fault)
    meanings = (_meaning(item, each.section in ("file", "linkage")) for each in records for item in each.walk())
    return list(dict.fromkeys(meanings))


def files_in(layouts: Layouts) -> Iterator[str]:
    forms = {
        "line": "a record a line, without trailing spaces",
        "indexed": "records end to end with no separator, in key order, and it must be left so",
    }
    for file in layouts.files():
        if (path := path_of(file)) and file.records and not any(record.fault for record in file.records):
            form = forms.get(file.organization, "records end to end with no separator")
            if file.is_variable and file.organization != "line":
                form += "; each follows four bytes, its length as a big-endian halfword and then zeros"
            yield f"{file.name} is `{path}`, with records of {file.max_length} bytes: {form}."


def sign_digits(dialect: Dialect) -> tuple[str, str]:
    """The characters that stand for a last digit with each sign."""
    return ("{ABCDEFGHI", "}JKLMNOPQR") if dialect.ebcdic_sign else ("0123456789", "pqrstuvwxy")
