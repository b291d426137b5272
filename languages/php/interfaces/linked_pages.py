"""The site that plain PHP pages make, if they link to each other or serve forms."""

import posixpath
import re
from collections.abc import Sequence

from modernize.languages.code import Root
from modernize.languages.interfaces.interfaces import SideRoute, Site
from modernize.languages.php.interfaces.logins import login_fields

_FORM = re.compile(r"<form\b", re.IGNORECASE)
_LINK = re.compile(r"""<a\s[^>]{0,200}?\bhref\s*=\s*\\?['"]?([\w./-]*)(\??)""", re.IGNORECASE)
_INCLUDED = re.compile(r"""\b(?:include|require)(?:_once)?\b[^;\n]*?([\w.-]+\.\w+)['"]""")
_INDEX = "/index.php"


def plain_site(root: Root, routes: Sequence[SideRoute]) -> Site | None:
    if not routes:
        return None
    server = routes[0].server
    texts = {
        each.path: _with_its_parts(root, posixpath.normpath(f"{server.get('docroot', '.')}/{each.path}"))
        for each in routes
    }
    links = {
        path: {_target(path, *link) for link in _LINK.findall(text)} & texts.keys() for path, text in texts.items()
    }
    left = [path for path, text in texts.items() if links[path] or _FORM.search(text)]
    if not left:
        return None
    linked = {target for path, targets in links.items() for target in targets - {path}}
    left.sort(key=lambda path: (path != _INDEX, path in linked))
    entrances: list[str] = []
    reached: set[str] = set()
    while left:
        path = next((each for each in left if each in reached), left[0])
        entrances += [path] * (path not in reached)
        left.remove(path)
        reached |= links[path]
    start, *unlinked = entrances
    login = login_fields(map(root.text, root.files))
    return Site("/" if start == _INDEX else start, unlinked, server=server, login=login)


def _with_its_parts(root: Root, file: str) -> str:
    """The text of a page, and of the files that it includes, such as a menu."""
    names = set(_INCLUDED.findall(root.text(file)))
    return "\n".join(root.text(each) for each in root.files if each == file or posixpath.basename(each) in names)


def _target(page: str, path: str, has_query: str) -> str:
    if not path:
        return page if has_query else ""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
    return target if target.endswith(".php") else target.rstrip("/") + _INDEX
