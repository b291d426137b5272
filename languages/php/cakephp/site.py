"""The pages of a CakePHP application: where a journey can start, and those to which no link leads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from modernize.languages.code import Root
from modernize.languages.interfaces.interfaces import Site
from modernize.languages.php.cakephp.layout import CakeLayout
from modernize.languages.php.cakephp.settings import (
    database_engine,
    salt_of,
    settings_in,
    takes_any_database,
    without_comments,
)
from modernize.languages.php.interfaces.logins import login_fields

_Routes: TypeAlias = dict[str, list[tuple[str, str]]]
"""The controllers and actions to which each path with no parameter is connected."""

_CONTROLLER = re.compile(r"(\w+?)_?[Cc]ontroller\.php")
_METHOD = re.compile(r"((?:\b(?:private|protected|public|static|final)\s+)*)function\s+&?([a-zA-Z]\w*)\s*\(\s*(\))?")
_ROUTE = re.compile(r"""connect\(\s*['"](/[\w/.-]*)['"]\s*,([^;]*)""")
_PREFIXES = re.compile(r"""Routing\.(?:admin|prefixes)['"]\s*,([^;]*)""")
_TARGET = re.compile(r"""['"](controller|action)['"]\s*=>\s*['"](\w+)""")
_INNERMOST_ARRAY = re.compile(r"\barray\s*\([^()]*+|\[[^\[\]]*+")
_CALLS_AJAX = re.compile(r"(?:\$ajax|->Ajax|->Js)->(?:link|form|submit)\(")
_RANDOM_IDS = r"\b(link|form|submit)-?\d{5,10}\b"
"""Those helpers name each element by `mt_rand()`."""
_PATH = re.compile(r"""['"](/[\w/-]*)""")


def _folded(name: str) -> str:
    """`blog_posts`, `blog-posts` and `BlogPosts` are one controller."""
    return re.sub(r"[_-]", "", name).lower()


@dataclass(frozen=True)
class _Page:
    """An action that has a template and takes no argument."""

    controller: str
    action: str
    path: str
    template: str
    may_refuse: bool
    """It has an error page for a request that lacks something, which its links would supply."""


def cakephp_site(root: Root, layout: CakeLayout) -> Site | None:
    """None for templates with no application around them."""
    if f"{layout.app}webroot/index.php" not in root.entries:
        return None
    routes: _Routes = {}
    for path, target in _ROUTE.findall(settings_in(root, layout, "routes")):
        routes.setdefault(path, []).append(_routed_to(target))
    pages = list(_pages(root, layout))
    # A port is started where the old code is, and one that lacks the page differs.
    if not (start := _start(root, layout, routes, pages) or "/" * (root.side == "modern")):
        return None
    first = {*routes.get(start, ()), *((page.controller, page.action) for page in pages if page.path == start)}
    refusing = [page.path for page in pages if page.may_refuse and page.path != start]
    templates = [root.text(file) for file in root.files if file.startswith(layout.templates)]
    return Site(
        start,
        list(dict.fromkeys([*refusing, *_unlinked(pages, first, _links(root, layout, routes))])),
        server={} if layout.app in ("", "app/") else {"docroot": f"{layout.app}webroot"},
        login=login_fields(templates),
        random_texts=_RANDOM_IDS if any(map(_CALLS_AJAX.search, templates)) else "",
        salt=salt_of(root, layout),
        engine=database_engine(root, layout),
        takes_any_database=takes_any_database(root, layout),
    )


def _routed_to(target: str) -> tuple[str, str]:
    """The controller and the action of a route."""
    named = dict(_TARGET.findall(target))
    if short := re.match(r"""\s*['"](\w+)::(\w+)""", target):
        named = {"controller": short[1], "action": short[2]}
    return _folded(named.get("controller", "")), _folded(named.get("action", "index"))


def _controllers(root: Root, layout: CakeLayout) -> Iterator[tuple[str, str]]:
    """The name and the code of each."""
    for file in root.files:
        named = file.startswith(layout.controllers) and _CONTROLLER.fullmatch(file.removeprefix(layout.controllers))
        if named and _folded(named[1]) not in ("app", "error"):
            yield named[1], without_comments(root.text(file))


def _pages(root: Root, layout: CakeLayout) -> Iterator[_Page]:
    own = (file for file in root.files if file.startswith(layout.templates))
    templates = {_folded(file.removeprefix(layout.templates).rpartition(".")[0]): file for file in own}
    prefixes = re.findall(r"""['"](\w+)['"]""", " ".join(_PREFIXES.findall(settings_in(root, layout, "core"))))
    joiner = "-" if layout.framework == "cakephp4" else "_"
    for name, code in _controllers(root, layout):
        folder = re.sub(r"(?<=[a-z\d])(?=[A-Z])", joiner, name).lower()
        actions = {action: bool(is_bare) for words, action, is_bare in _METHOD.findall(code) if _is_public(words)}
        # Each method gives its modifiers, its name, the end of an empty list of parameters, and the rest.
        parts = _METHOD.split(code)
        bodies = dict(zip(parts[2::4], parts[4::4], strict=True))
        for action in sorted(actions, key=lambda action: action != "index"):
            if actions[action] and (template := templates.get(_folded(f"{name}/{action}"))):
                prefix = next((each for each in prefixes if action.startswith(f"{each}_")), "")
                rest = action.removeprefix(f"{prefix}_")
                path = "/" + "/".join(filter(None, (prefix, folder, rest * (rest != "index"))))
                yield _Page(_folded(name), _folded(action), path, template, "cakeError(" in bodies[action])


def _is_public(modifiers: str) -> bool:
    return not {"private", "protected", "static"}.intersection(modifiers.split())


def _start(root: Root, layout: CakeLayout, routes: _Routes, pages: list[_Page]) -> str:
    """`/`, unless it leads nowhere or to the framework's own welcome, which is another in each version."""
    controllers = {_folded(name): code for name, code in _controllers(root, layout)}
    static = (file for file in root.files if re.fullmatch(rf"{re.escape(layout.templates)}[Pp]ages/\w+\.\w+", file))
    has_home = any("Debugger::checkSecurityKeys" not in root.text(file) for file in static)
    for controller, action in routes.get("/", ()):
        is_static = (controller, action) == ("pages", "display")
        if has_home if is_static else controller in controllers:
            return "/"
    # A list leads to more than a form does, and one's own pages are of more interest than those of the users.
    ranked = sorted(pages, key=lambda page: (page.action != "index", page.controller in ("users", "groups")))
    if ranked:
        return ranked[0].path
    return next((path for path, targets in routes.items() if targets[0][0] in controllers), "")


def _links(root: Root, layout: CakeLayout, routes: _Routes) -> dict[str, set[tuple[str, str]]]:
    """By template: the controllers and actions that it names. A redirect may be rare, and does not count."""
    links = {}
    for file in root.files:
        if file.startswith(layout.templates):
            text = root.text(file)
            own = _folded(file.removeprefix(layout.templates).partition("/")[0])
            found = {_routed_to(each) for each in _INNERMOST_ARRAY.findall(text) if _TARGET.search(each)}
            for path in _PATH.findall(text):
                controller, action, *_ = [*map(_folded, path.strip("/").split("/")), "index"]
                found.update(routes.get(path) or [(controller, action)])
            links[file] = {(controller or own, action) for controller, action in found}
    return links


def _unlinked(pages: list[_Page], first: set[tuple[str, str]], links: dict[str, set[tuple[str, str]]]) -> list[str]:
    """Pages from which, with those at the start, links lead to all."""
    templates = {page.template for page in pages}
    # The other templates are layouts, elements and the pages of rows, and are taken to be shown.
    reached = first.union(*(named for file, named in links.items() if file not in templates))
    paths: list[str] = []
    left = list(pages)
    while left:
        page = next((each for each in left if (each.controller, each.action) in reached), None)
        if not page:
            page = left[0]
            paths.append(page.path)
        left.remove(page)
        reached |= links[page.template]
    return paths
