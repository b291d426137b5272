"""The ids of CakePHP 1's form, such as `PostTitle`, that a site's script and style files look for."""

import os
import re
from pathlib import Path

from modernize.languages.own_code import NOT_FOR_HINTS

_MENTION = re.compile(rb"""[#'"]([A-Z][a-z\d]+[A-Z]\w*)(?![\w-])""")


def ids_used_by_both(legacy: Path | None, modern: Path | None) -> frozenset[str]:
    """Given the roots. A port that still looks for such an id needs its element to keep it."""
    return frozenset(_ids_used(legacy) & _ids_used(modern)) if legacy and modern else frozenset()


def _ids_used(root: Path) -> set[str]:
    found: set[str] = set()
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and not NOT_FOR_HINTS.match(f"{name}/")]
        for file in (Path(parent, name) for name in names if name.lower().endswith((".js", ".css"))):
            if file.is_file() and not file.is_symlink() and os.access(file, os.R_OK):
                found.update(each.decode() for each in _MENTION.findall(file.read_bytes()))
    return found
