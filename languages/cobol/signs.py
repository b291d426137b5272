"""Rewrites overpunched signs from another machine's convention into the compiler's own."""

from collections.abc import Collection, Iterator

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.fields import ASCII_SIGNS, MAINFRAME_SIGNS
from modernize.languages.cobol.members import members_under
from modernize.languages.cobol.syntax.items import Item, Sign, Storage

_TO_ASCII = bytes.maketrans(b"".join(MAINFRAME_SIGNS), b"".join(ASCII_SIGNS))
_TO_MAINFRAME = bytes.maketrans(ASCII_SIGNS[1], MAINFRAME_SIGNS[1])


def with_own_signs(item: Item, records: list[bytes], dialect: Dialect, chosen: Collection[Item] = ()) -> list[bytes]:
    """GnuCOBOL reads one convention and silently misreads the other."""
    fields = [] if dialect.is_ebcdic else list(_zoned_fields(item, 0, chosen))
    table = _TO_MAINFRAME if dialect.ebcdic_sign else _TO_ASCII
    return [_repunched(record, fields, table) for record in records] if fields else records


def _zoned_fields(item: Item, start: int, chosen: Collection[Item]) -> Iterator[tuple[range, int | None]]:
    """Each field's plain digits, and where its overpunched one is."""
    sign = item.sign or Sign()
    for first in range(start, start + item.extent, item.size or 1):
        last = first + item.size - 1
        for member in members_under(item, chosen).values():
            yield from _zoned_fields(member, first + member.offset - item.offset, chosen)
        if item.storage is not Storage.ZONED or sign.separate:
            continue
        if not item.signed:
            yield range(first, last + 1), None
        else:
            yield (range(first + 1, last + 1), first) if sign.leading else (range(first, last), last)


def _repunched(record: bytes, fields: list[tuple[range, int | None]], table: bytes) -> bytes:
    changed = bytearray(record)
    for span, punched in fields:
        digits = record[span.start : span.stop]
        if digits.strip(b"0123456789 "):
            # A header or a trailer, whose letters are no signs.
            return record
        if punched is not None and punched < len(record):
            changed[punched] = table[record[punched]]
    return bytes(changed)
