"""Gives each item of a record its storage, offset and size, as cobc does on a 64-bit machine."""

import sys

from modernize.formats.pictures import MAX_SIZE, Picture, parse_picture
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.items import Item, Sign, Storage

_NATIVE_IS_BIG_ENDIAN = sys.byteorder == "big"
_MAX_BINARY_DIGITS = 18

INTEGER_USAGES = {
    "BINARY-CHAR": 1,
    "BINARY-SHORT": 2,
    "BINARY-LONG": 4,
    "BINARY-INT": 4,
    "BINARY-DOUBLE": 8,
    "BINARY-LONG-LONG": 8,
    "BINARY-C-LONG": 8,
    "SIGNED-SHORT": 2,
    "SIGNED-INT": 4,
    "SIGNED-LONG": 8,
    "UNSIGNED-SHORT": 2,
    "UNSIGNED-INT": 4,
    "UNSIGNED-LONG": 8,
    "INDEX": 4,
}
_FLOAT_USAGES = {"COMP-1": 4, "FLOAT-SHORT": 4, "FLOAT": 4, "COMP-2": 8, "FLOAT-LONG": 8, "DOUBLE": 8}
_POINTER_USAGES = ("POINTER", "PROGRAM-POINTER", "PROCEDURE-POINTER")
_BINARY_USAGES = ("BINARY", "COMP", "COMP-4", "COMP-5", "COMP-X", "COMP-N")
_PACKED_USAGES = ("COMP-3", "PACKED-DECIMAL", "COMP-6")
USAGES = {"DISPLAY", *INTEGER_USAGES, *_FLOAT_USAGES, *_POINTER_USAGES, *_BINARY_USAGES, *_PACKED_USAGES}


def lay_out(record: Item, dialect: Dialect) -> None:
    if not record.fault:
        _Layout(dialect).place(record, 0)
    if not record.fault and record.extent > MAX_SIZE:
        record.refuse(f"it takes {record.extent:,} bytes, and the limit is {MAX_SIZE:,}.")


class _Layout:
    """Gives the items of one record their sizes and offsets."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        # cobc starts this afresh on entering any group, and does not restore it on leaving one.
        self.table_alignment = 1

    def place(self, item: Item, offset: int) -> None:
        item.offset = offset
        if item.parent:
            item.usage = item.usage or item.parent.usage
            item.sign = item.sign or item.parent.sign
        if item.children:
            self._place_children(item)
        else:
            _describe_field(item, self.dialect)

    def _place_children(self, group: Item) -> None:
        self.table_alignment = 1
        end = redefined = group.offset
        for child in group.children:
            if child.redefines:
                self.place(child, redefined)
            else:
                self.place(child, end)
                alignment = self._alignment(child)
                self.table_alignment = max(self.table_alignment, alignment)
                redefined = child.offset = end + -end % alignment
            end = max(end, child.offset + child.length * (child.occurs.maximum if child.occurs else 1))
        group.storage, group.length = Storage.GROUP, end - group.offset
        if group.occurs and group.occurs.maximum > 1:
            slack = -group.length % self.table_alignment
            group.length += slack
            # The standard puts the slack at the end of each entry. cobc puts it in front of the last field.
            last = group
            while last.children:
                last = last.children[-1]
            last.offset += slack

    def _alignment(self, item: Item) -> int:
        is_aligned = item.usage not in ("", "DISPLAY", *_PACKED_USAGES) and item.length in (2, 4, 8)
        return item.length if is_aligned and item.synchronized and self.dialect.synchronized else 1


def _describe_field(item: Item, dialect: Dialect) -> None:
    usage = item.usage.removesuffix(" UNSIGNED")
    item.big_endian = _NATIVE_IS_BIG_ENDIAN
    if usage == "COMP-1" and dialect.binary_comp_1:
        item.storage, item.length, item.signed, item.limited_by_picture = Storage.BINARY, 2, True, False
    elif usage in INTEGER_USAGES:
        item.storage, item.length, item.limited_by_picture = Storage.BINARY, INTEGER_USAGES[usage], False
        item.signed = "UNSIGNED" not in item.usage
    elif usage in _FLOAT_USAGES:
        item.storage, item.length, item.signed = Storage.FLOAT, _FLOAT_USAGES[usage], True
    elif usage in _POINTER_USAGES:
        item.storage, item.length, item.limited_by_picture = Storage.POINTER, 8, False
    elif item.picture is None:
        item.refuse(f"{item.name} has no picture. Give it one.")
    elif usage in _BINARY_USAGES:
        _describe_binary(item, item.picture, dialect)
    elif usage in _PACKED_USAGES:
        _describe_packed(item, item.picture)
    else:
        _describe_display(item, item.picture)


def _describe_display(item: Item, picture: Picture) -> None:
    item.length, item.signed = picture.size, picture.signed
    if not picture.is_numeric:
        item.storage = Storage.TEXT
    elif picture.is_edited:
        item.storage = Storage.EDITED
    elif item.blank_when_zero:
        # GnuCOBOL 3.1 gives the V of such a field a byte, at the end.
        item.storage, item.length = Storage.EDITED, picture.size + (picture.places > 0)
    else:
        item.storage = Storage.ZONED
        item.length += picture.signed and (item.sign or Sign()).separate


def _describe_packed(item: Item, picture: Picture) -> None:
    item.signed = picture.signed
    if not picture.is_numeric or picture.is_edited:
        item.refuse(f"{item.name} is {item.usage}, which needs a picture of 9s.")
    elif item.usage == "COMP-6" and not picture.signed:
        item.storage, item.length = Storage.UNSIGNED_PACKED, (picture.digits + 1) // 2
    else:
        item.storage, item.length = Storage.PACKED, picture.digits // 2 + 1


def _describe_binary(item: Item, picture: Picture, dialect: Dialect) -> None:
    is_native, is_compact = item.usage == "COMP-5", item.usage in ("COMP-X", "COMP-N")
    if not picture.is_numeric and (is_native or is_compact):
        # X(n) stands for the digits that n bytes always hold.
        picture = parse_picture(f"9({min(len(str(256 ** min(picture.size, 8))) - 1, _MAX_BINARY_DIGITS)})")
    if not picture.is_numeric or picture.is_edited or picture.digits > _MAX_BINARY_DIGITS + is_compact:
        item.refuse(f"{item.name} is {item.usage}, which needs a picture of at most {_MAX_BINARY_DIGITS} 9s.")
        return
    item.storage, item.signed = Storage.BINARY, picture.signed
    item.big_endian = _NATIVE_IS_BIG_ENDIAN or item.usage == "COMP-N" or (dialect.binary_big_endian and not is_native)
    item.limited_by_picture = dialect.binary_truncate and not is_native and not is_compact
    fewest = ((10**picture.digits - 1).bit_length() + (picture.signed and not is_compact) + 7) // 8
    if is_compact or dialect.binary_size == "1--8":
        item.length = fewest
    else:
        sizes = (2, 4, 8) if dialect.binary_size == "2-4-8" and not is_native else (1, 2, 4, 8)
        item.length = next(size for size in sizes if size >= fewest)
