"""A sample's bytes as clean text, whichever way they were saved."""

import codecs
import re

MOST_READ = 256 * 1024
"""Characters of one text that are taken apart. A longer one runs whole, and its start is what the search varies."""
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{\["\d-])')


def clean_text(data: bytes, encoding: str = "utf-8") -> str:
    """With plain line ends, one after the last line, and no byte order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    lines = [line.rstrip("\r") for line in text.removeprefix("\ufeff").removesuffix("\x1a").split("\n")]
    # A stray CR is data. Where most lines end in one, as a Mac's spreadsheet saves them, it is the line end.
    if sum(line.count("\r") for line in lines) >= len(lines) - 1:
        lines = [part for line in lines for part in line.split("\r")]
    while lines and not lines[-1].strip():
        lines.pop()
    return "".join(line + "\n" for line in lines)


def excerpt(text: str) -> str:
    """Its first lines. A JSON document cannot be read in part."""
    if len(text) <= MOST_READ or (_JSON_START.match(text) and "\n{" not in text[:MOST_READ]):
        return text
    return text[: text.rfind("\n", 0, MOST_READ) + 1 or MOST_READ]
