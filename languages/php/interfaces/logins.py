"""Finds the form by which a user signs in."""

import re
from collections.abc import Iterable

_INPUT = re.compile(
    r"""<input\b(?P<tag>(?:<\?.*?\?>|[^<>])*+)>"""
    r"""|[Ff]orm->(?P<helper>input|control|text|email|password)\(\s*['"](?:\w+\.)?(?P<name>\w+)['"](?P<rest>[^;\n]*)"""
)
_NAME = re.compile(r"""\bname\s*=\s*\\?['"]?(?:\w+(?:\[\w+\])*\[)?(\w+)""", re.IGNORECASE)
_TYPE = re.compile(r"""\btype['"]?\s*=>?\s*\\?['"]?(\w+)""", re.IGNORECASE)
_SIGNS_IN = re.compile(r"log[ _-]?[io]n|sign[ _-]?in", re.IGNORECASE)


def login_fields(pages: Iterable[str]) -> tuple[str, str] | None:
    """The names of the fields for the user and the password. The first is empty if a password is all it asks for."""
    forms = []
    for page in pages:
        fields = _fields(page)
        if passwords := [at for at, (_, is_password) in enumerate(fields) if is_password]:
            user = fields[passwords[0] - 1][0] if passwords[0] else ""
            # A form that registers or edits a user asks for more.
            forms.append(((not _SIGNS_IN.search(page), len(fields)), (user, fields[passwords[0]][0])))
    return min(forms)[1] if forms else None


def _fields(page: str) -> list[tuple[str, bool]]:
    """The name of each field for a text, and whether it is for a password."""
    fields = []
    for found in _INPUT.finditer(page):
        stated = _TYPE.search(found["tag"] or found["rest"] or "")
        named = _NAME.search(found["tag"] or "")
        name, kind = found["name"] or (named[1] if named else ""), stated[1].lower() if stated else "text"
        if found["helper"] == "password" or (found["helper"] and name in ("password", "passwd", "psword")):
            kind = "password"
        if name and kind in ("text", "email", "password"):
            fields.append((name, kind == "password"))
    return fields
