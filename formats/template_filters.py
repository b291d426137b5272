"""The filters that templates have besides Jinja's own."""

import csv
import io
from collections.abc import Callable
from itertools import cycle, islice

from modernize.formats.expression_functions import MAX_ITEMS
from modernize.formats.pictures import parse_picture
from modernize.formats.values import Value, dump_json, plain_text


def _texts(row: Value) -> list[str]:
    return list(map(plain_text, row.values() if isinstance(row, dict) else row))


def _csv(row: Value, separator: str = ",") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(_texts(row))
    return line.getvalue().removesuffix("\r\n")


def _resized(items: Value, length: int) -> Value:
    """The text or the list, cut or repeated to that length."""
    made = list(islice(cycle(items), min(length, MAX_ITEMS)))
    return "".join(made) if isinstance(items, str) else made


FILTERS: dict[str, Callable[..., Value]] = {
    "pic": lambda value, picture: parse_picture(picture).store(value),
    "json": dump_json,
    "csv": _csv,
    "words": lambda row: " ".join(_texts(row)),
    "resized": _resized,
}
