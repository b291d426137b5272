"""Reads a SQL script as people save it: packed or not, with any line ends, and in any encoding."""

import bz2
import codecs
import gzip
import lzma
import re
import zipfile
import zlib
from pathlib import Path

from modernize.formats.errors import Place

_MOST_BYTES = 128 * 1024**2
_NOT_SQL = (b"SQLite format", b"** This file contains an SQLite", b"PGDMP", b"toc.dat\0")
_STARTS_AS_TEXT = re.compile(rb"[^\0'\"]*+(?:['\"]|\Z)")
"""A blob may hold any byte, but only inside quotes."""


def read_script(file: Path, place: Place) -> bytes:
    """Its bytes, with LF for CRLF and no byte-order mark. Only UTF-16 is recoded."""
    try:
        content = _unpacked(file, place)
        if len(content) > _MOST_BYTES:
            raise place.error(f"{file} holds over {_MOST_BYTES >> 20} MB of SQL. Dump fewer rows.")
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            content = content.decode("utf-16").encode()
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as problem:
        raise place.error(f"{file} cannot be read: {getattr(problem, 'strerror', None) or problem}.") from None
    if content.startswith(_NOT_SQL) or not _STARTS_AS_TEXT.match(content):
        raise place.error(f"{file} is not SQL text. Give a plain dump of the database.")
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n" if b"\n" in content else b"\r", b"\n")


def _unpacked(file: Path, place: Place) -> bytes:
    with file.open("rb") as raw:
        start = raw.read(6)
        raw.seek(0)
        if start.startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=raw).read(_MOST_BYTES + 1)
        if start.startswith(b"BZh"):
            return bz2.BZ2File(raw).read(_MOST_BYTES + 1)
        if start.startswith(b"\xfd7zXZ"):
            return lzma.LZMAFile(raw).read(_MOST_BYTES + 1)
        if not start.startswith(b"PK\3\4"):
            return raw.read(_MOST_BYTES + 1)
        with zipfile.ZipFile(raw) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".sql") and "__MACOSX" not in name]
            if len(names) != 1:
                raise place.error(f"{file} holds {len(names)} files that end in .sql. Unpack it, and name one.")
            return archive.open(names[0]).read(_MOST_BYTES + 1)
