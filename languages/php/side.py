"""A PHP side with a manifest: its dialect, its own files, and where its pages lie."""

import re
import stat

from modernize.formats.bindings import Binding
from modernize.formats.entries import Entries
from modernize.formats.manifest import SideKeys
from modernize.languages.code import SideCode
from modernize.languages.own_code import FRAMEWORK_SCAFFOLD, NOT_PROBED_IN_PHP
from modernize.languages.php.syntax.lexer import LexerSettings

_SCRIPT = re.compile(rb"#![^\n]*\bphp")
_OFF = ("", "0", "off", "false", "no")
_WEB_ROOTS = ("app/webroot", "webroot")


class ParsedPhp:
    """The files of a PHP side that are read, and the dialect in which they are."""

    def __init__(self, code: SideCode, suffixes: tuple[str, ...]) -> None:
        self.code = code
        self.dialect = dialect_of(code.keys)
        programs = {binding.keys.program for binding in code.bindings.values()}
        self.own_files = []
        for name, entry in sorted(code.built.items()):
            is_php = name.endswith(suffixes) or _SCRIPT.match(entry.content)
            is_foreign = NOT_PROBED_IN_PHP.search(name) or (code.keys.framework and FRAMEWORK_SCAFFOLD.match(name))
            if stat.S_ISREG(entry.mode) and (name in programs or (is_php and not is_foreign)):
                self.own_files.append(name)

    def document_root(self, binding: Binding) -> str:
        return document_root(binding, self.code.keys, self.code.built)


def document_root(binding: Binding, keys: SideKeys, files: Entries) -> str:
    """A CakePHP root sends every request on to its webroot, by rewrite rules that only Apache would read."""
    given = binding.keys.docroot or "."
    if keys.framework and given == ".":
        return next((folder for folder in _WEB_ROOTS if f"{folder}/index.php" in files), given)
    return given


def _allows_short_tags(keys: SideKeys) -> bool:
    """PHP 5 and an image keep PHP's own default, which allows them. Our settings turn it off for the rest."""
    default = "1" if keys.image or keys.runtime.startswith("php5") else "0"
    return keys.ini.get("short_open_tag", default).lower() not in _OFF


def dialect_of(keys: SideKeys) -> LexerSettings:
    major, minor, *_ = map(int, [*re.findall(r"\d+", keys.version or keys.runtime), "0", "0"])
    if major == 5 and (keys.image or keys.runtime != "php5.2"):
        minor = 6  # An image for `php5.2` may hold any PHP 5.
    return LexerSettings((major, minor), _allows_short_tags(keys))
