"""The input schema of a record."""

from collections.abc import Callable
from typing import Any

from modernize.formats.pictures import Picture
from modernize.languages.cobol.fields import binary_range
from modernize.languages.cobol.members import described_members, members, paths
from modernize.languages.cobol.syntax.items import Item, Storage

_LARGEST_COMP_1 = 3.4e38


def record_schema(item: Item, *, with_redefinitions: bool = False) -> dict[str, Any]:
    """`with_redefinitions` puts each beside what it redefines, though a value has only one of them."""
    item.check()
    return _schema(item, paths(item), described_members if with_redefinitions else members)


def _schema(
    item: Item, counters: dict[Item, tuple[str, ...]], parts_of: Callable[[Item], dict[str, Item]]
) -> dict[str, Any]:
    properties = {key: _schema(member, counters, parts_of) for key, member in parts_of(item).items()}
    entry = {"type": "object", "properties": properties} if properties else _field_schema(item)
    if not item.occurs:
        return entry
    table: dict[str, Any] = {
        "type": "array",
        "items": entry,
        "minItems": item.occurs.minimum,
        "maxItems": item.occurs.maximum,
    }
    if item.occurs.counter in counters:
        table["countedBy"] = list(counters[item.occurs.counter])
    return table


def _field_schema(item: Item) -> dict[str, Any]:
    picture = item.picture
    if item.storage is Storage.POINTER:
        # Any address but null would be a wild one.
        return {"type": "integer", "minimum": 0, "maximum": 0}
    if item.storage is Storage.FLOAT:
        return {
            "type": "number",
            **({"minimum": -_LARGEST_COMP_1, "maximum": _LARGEST_COMP_1} if item.size == 4 else {}),
        }
    if item.storage is Storage.BINARY and not (picture and picture.is_numeric):
        low, high = binary_range(item)
        return {"type": "integer", "minimum": low, "maximum": high}
    if picture is None or item.storage is Storage.GROUP:
        return {"pic": f"X({item.size})"}
    return {"pic": _unedited(picture) if picture.is_edited else picture.text}


def _unedited(picture: Picture) -> str:
    """A picture with the same values, which reads the same whatever the program's decimal point and currency sign."""
    if not picture.is_numeric:
        return f"X({picture.characters})"
    whole = picture.digits - picture.places
    runs = [("9", min(whole, picture.digits)), ("P", -picture.places)]
    fraction = [("P", -whole), ("9", min(picture.places, picture.digits))]
    before, after = ("".join(f"{symbol}({count})" for symbol, count in part if count > 0) for part in (runs, fraction))
    return ("S" if picture.signed else "") + before + (f"V{after}" if after else "")
