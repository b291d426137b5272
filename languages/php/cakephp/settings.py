"""What a CakePHP application's configuration says of its database and its passwords."""

import re

from modernize.languages.code import Root
from modernize.languages.php.cakephp.layout import CakeLayout, examples_to_copy

_TEXT_OR_COMMENT = re.compile(r"""('(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*""", re.DOTALL)
_DEFAULT_CONNECTION = re.compile(r"""\$default\s*=|['"]Datasources['"]\s*=>|ConnectionManager::setConfig\(""")
_TEST_CONNECTION = re.compile(r"""\$test\w*\s*=|['"]test['"]\s*=>""")
_DRIVER = re.compile(
    r"""['"](?:driver|datasource|url)['"]\s*=>[^\n]*?(mysql|postgres|pgsql|sqlite)""",
    re.IGNORECASE,
)
_ENGINES = {"mysql": "mysql", "postgres": "postgresql", "pgsql": "postgresql", "sqlite": "sqlite"}
_SALT = re.compile(r"""(?:Security\.salt['"]\s*,|['"]salt['"]\s*=>)\s*['"]([^'"]*)""")


def without_comments(code: str) -> str:
    return _TEXT_OR_COMMENT.sub(lambda found: found[1] or " ", code)


def settings_in(root: Root, layout: CakeLayout, name: str) -> str:
    """A file of the configuration, or else its example, without comments."""
    file = f"{layout.config}{name}.php"
    return without_comments(root.text(examples_to_copy(root.entries).get(file, file)))


def _connections(root: Root, layout: CakeLayout) -> list[str]:
    """The settings of the default connection, from the file that has the last word to that which has the first."""
    files = ("app_local", "app", "bootstrap") if layout.framework == "cakephp4" else ("database",)
    parts = (_DEFAULT_CONNECTION.split(settings_in(root, layout, name), maxsplit=1) for name in files)
    return [_TEST_CONNECTION.split(each[1])[0] for each in parts if each[1:]]


def database_engine(root: Root, layout: CakeLayout) -> str | None:
    named = (_DRIVER.search(each) for each in _connections(root, layout))
    return next((_ENGINES[each[1].lower()] for each in named if each), None)


def takes_any_database(root: Root, layout: CakeLayout) -> bool:
    return any("DATABASE_URL" in each for each in _connections(root, layout))


def salt_of(root: Root, layout: CakeLayout) -> str:
    found = _SALT.search(settings_in(root, layout, "core"))
    return found[1] if found else ""
