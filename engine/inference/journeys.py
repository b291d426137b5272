"""The journey through a site, with a user who can sign in."""

import hashlib
from collections.abc import Iterator, Sequence

from modernize.languages.interfaces.draft import Commented, Draft, Table, unused
from modernize.languages.interfaces.interfaces import Interfaces, SideRoute, Site
from modernize.languages.sql import SqlScript, columns_of

JOURNEY_NAME = "site"

_MOST_BOOKMARKS = 20
_USER_COLUMNS = ("username", "login", "user", "user_name", "email", "name")
_DEFAULT_PASSWORDS = ("admin", "password", "secret", "test", "demo", "changeme")
"""What an installer or a fixture gives its first user, beside that user's own name."""
_SHORTEST_HASH = 32


def shared_site(legacy: Interfaces, port: Interfaces | None) -> Site | None:
    """The legacy side's, if the port can serve it. A page that has moved is left to its `http` operation."""
    site = legacy.site
    if not site or not port:
        return site
    if not legacy.routes:
        return site if port.site or port.routes or port.front_controller is not None else None
    if port.front_controller is not None or (port.site and not port.routes):
        return site
    paths = {route.path for route in port.routes if not route.server.keys() - {"docroot"}}
    site.unlinked = [path for path in site.unlinked if path in paths]
    return site if site.start in paths or f"{site.start}index.php" in paths else None


def add_journey(draft: Draft, site: Site, port: Interfaces | None, scripts: Sequence[SqlScript]) -> None:
    """`scripts` give the legacy side its rows, and hold nothing private."""
    name = unused(JOURNEY_NAME, {*draft.tables.get("operations", ()), *draft.tables.get("workflows", ())})
    journey: Table = {"start": site.start}
    draft.tables.setdefault("journeys", {})[name] = journey
    draft.tables["legacy"] |= site.server
    if port:
        pages: Sequence[Site | SideRoute] = [port.site] if port.site else port.routes
        draft.tables["modern"] |= pages[0].server if pages else port.front_controller or {}
    if site.unlinked:
        journey["bookmarks"] = site.unlinked[:_MOST_BOOKMARKS]
        draft.guess("No link seems to lead to these pages.", "journeys", name, "bookmarks")
    if site.random_texts:
        journey["compare"] = {"mask": [site.random_texts]}
        draft.guess("The framework makes these ids up for each page.", "journeys", name, "compare")
    if not site.login:
        return
    account = next(_accounts(site, scripts), None)
    values = {field: text for field, text in zip(site.login, account or ("NAME", "PASSWORD"), strict=True) if field}
    journey["values"] = values if account else Commented(values)
    text = "A user from the database's rows." if account else "There is a login. Name a user who can sign in."
    draft.guess(text, "journeys", name, "values")


def _accounts(site: Site, scripts: Sequence[SqlScript]) -> Iterator[tuple[str, str]]:
    """Each user whose password is stored as it is, or is a default one."""
    assert site.login
    columns = columns_of(list(scripts))
    for key, passwords in columns.items():
        table, _, column = key.partition(".")
        if "pass" not in column and column != site.login[1].lower():
            continue
        named = (columns.get(f"{table}.{each}") for each in (site.login[0].lower(), *_USER_COLUMNS))
        users = next(filter(None, named), None)
        # A null is not among a column's values, so only columns of one length are known to line up.
        if not users or len(users.values) != len(passwords.values):
            continue
        for user, stored in zip(map(str, users.values), map(str, passwords.values), strict=True):
            known = (each for each in (user, *_DEFAULT_PASSWORDS) if stored.lower() in _hashes(each, site.salt))
            is_plain = not site.salt and len(stored) < _SHORTEST_HASH and "hash" not in column
            if user and (password := next(known, stored if is_plain else "")):
                yield user, password


def _hashes(password: str, salt: str) -> set[str]:
    texts = (each.encode(errors="replace") for each in (password, salt + password))
    return {
        hashlib.new(name, text, usedforsecurity=False).hexdigest()
        for text in texts
        for name in ("md5", "sha1", "sha256")
    }
