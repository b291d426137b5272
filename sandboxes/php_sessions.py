"""Reads the files in which PHP keeps sessions, as far as the search needs: which names are set, and to what."""

import posixpath
import re

from modernize.formats.entries import Entries

_BYTES_READ = 16 * 1024
"""Of each file. A login, a basket and a message to show take far less."""
_FIELD = re.compile(r'(\w{1,40})(?:\||";)(?:s:\d+:"([^"]*)|[abdi]:([-.\d]+))')
"""A name, at any depth, with a text, a number or the length of an array."""


def session_fields(files: Entries) -> dict[str, str]:
    contents = sorted(each.content for path, each in files.items() if posixpath.basename(path).startswith("sess_"))
    found = (field for content in contents for field in _FIELD.findall(content[:_BYTES_READ].decode(errors="replace")))
    return {name: text or number for name, text, number in found}
