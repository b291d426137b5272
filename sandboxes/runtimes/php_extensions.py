"""The extensions of a PHP side: which to install, and what to say of one that it then lacks."""

import re
from collections.abc import Iterable
from functools import cached_property

from modernize.languages.php.extension_names import EXTENSIONS
from modernize.languages.php.extensions import asked_about, first_uses, required_by_composer, wanted_by
from modernize.languages.php.side import dialect_of
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import JobResult
from modernize.sandboxes.runtimes.runtime import LoadCheck, Runtime

EMBEDDED = (
    *("bcmath", "calendar", "ctype", "curl", "date", "dom", "exif", "filter", "hash", "iconv", "json", "libxml"),
    *("mbstring", "openssl", "pcre", "pdo", "pdo_sqlite", "reflection", "session", "simplexml", "soap", "spl"),
    *("sqlite", "standard", "tokenizer", "xml", "xmlreader", "xmlwriter", "zip", "zlib"),
)
"""Those of PHP 5.2's WebAssembly build."""

_IN_EVERY_IMAGE = (
    *("ctype", "dom", "fileinfo", "ftp", "iconv", "mbstring", "mysqli", "openssl", "pdo_mysql", "pdo_pgsql"),
    *("pdo_sqlite", "pgsql", "posix", "simplexml", "sqlite3", "xml", "xmlreader", "xmlwriter", "zlib"),
)
_ONLY_IN_5_6_IMAGE = ("curl", "gd", "mcrypt", "mysql")
_ONLY_IN_DEBIAN_IMAGES = ("bcmath", "calendar", "exif", "gettext", "intl", "pcntl", "sockets", "sodium", "xsl")
_COMPILED_FOR_5_6 = {
    **dict.fromkeys(("bcmath", "calendar", "exif", "gettext", "pcntl", "sockets", "zip"), ""),
    "bz2": "libbz2-dev",
    "soap": "libxml2-dev",
    "xsl": "libxslt1-dev",
}
"""Each with the package of Debian 12 that it is built against."""
_VERSIONED = ("bz2", "curl", "gd", "gmp", "imap", "ldap", "soap", "tidy", "zip")
_FROM_PECL = ("apcu", "imagick", "memcached", "redis", "yaml")
_PACKAGES = {
    "php7.4": {name: f"php7.4-{name}" for name in (*_VERSIONED, "xmlrpc")}
    | {name: f"php-{name}" for name in _FROM_PECL},
    "php8": {name: f"php8.2-{name}" for name in (*_VERSIONED, *_FROM_PECL, "mcrypt", "xmlrpc")},
}
_LIBRARIES = re.compile(r"(?:^|/)(?:vendor|cake|lib/Cake|[Tt]ests?)/")
"""They use many an extension only if it is there."""
_NO_DRIVER = "could not find driver"
_DRIVERS = {"mysql": "pdo_mysql", "postgresql": "pdo_pgsql", "sqlite": "pdo_sqlite"}


def _plain(name: str) -> str:
    """PHP lists `Zend OPcache`, and Composer says `zend-opcache`."""
    return re.sub("^zend[ -]", "", name.lower())


class SideExtensions:
    """An extension that the manifest names must be there. Any other is missed only by a case that needs it."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._keys = runtime.keys
        self._named = set(map(_plain, runtime.keys.extensions))
        self._declared = self._named | set(map(_plain, required_by_composer(runtime.source)))
        self._loaded: set[str] | None = None

    @cached_property
    def _own_code(self) -> dict[str, bytes]:
        source, suffixes = self._runtime.source, self._runtime.language.suffixes
        return {
            name: source[name].content for name in source if name.endswith(suffixes) and not _LIBRARIES.search(name)
        }

    def _is_gone(self, name: str) -> bool:
        since = EXTENSIONS[name].gone_from if name in EXTENSIONS else None
        return since is not None and dialect_of(self._keys).version[0] >= since and name not in self._declared

    def build_arguments(self) -> dict[str, str]:
        """For its Dockerfile."""
        available = _PACKAGES.get(self._keys.runtime, _COMPILED_FOR_5_6)
        used = first_uses(
            self._own_code, [name for name in available if not self._is_gone(name)], dialect_of(self._keys)
        )
        wanted = sorted(available.keys() & {*self._declared, *used})
        arguments = {"PACKAGES": " ".join(filter(None, map(available.get, wanted)))}
        if available is _COMPILED_FOR_5_6:
            arguments["EXTENSIONS"] = " ".join(wanted)
        return {name: value for name, value in arguments.items() if value}

    def check(self) -> LoadCheck:
        def take(result: JobResult) -> None:
            if result.succeeded:
                self.have(result.stdout.decode(errors="replace").splitlines())

        return LoadCheck(["php", "-m"], take)

    def have(self, loaded: Iterable[str]) -> None:
        """Takes note of those that the runtime has. Raises SandboxError if no case could be trusted."""
        self._loaded = set(map(_plain, loaded))
        missing = self._declared - self._loaded
        needed = missing & (self._named | asked_about(self._own_code)) if missing else set()
        if needed:
            raise SandboxError(f"The {self._runtime.side} side cannot run as it should. {self._mend(min(needed))}")

    def mend_for_lack(self, complaint: str) -> str:
        if self._loaded is None:
            return ""
        name = wanted_by(complaint, self._declared)
        if _NO_DRIVER in complaint:
            name = self._driver()
        return self._mend(name) if name and name not in self._loaded and not self._is_gone(name) else ""

    def _driver(self) -> str:
        """PDO does not say which it wanted."""
        database = self._runtime.bundle.manifest.database
        if engine := database and (getattr(database, self._runtime.side).engine or database.engine):
            return _DRIVERS[engine]
        return min((name for name in self._declared - (self._loaded or set()) if name.startswith("pdo_")), default="")

    def _mend(self, name: str) -> str:
        keys, table = self._keys, f"[{self._runtime.side}]"
        lack = f"Its PHP lacks the extension {name}."
        if keys.image:
            return f"{lack} Add it to the image {keys.image}."
        if keys.runtime.startswith("php5"):
            can_be_had = name in (*_IN_EVERY_IMAGE, *_ONLY_IN_5_6_IMAGE, *_COMPILED_FOR_5_6)
        else:
            can_be_had = name in (*_IN_EVERY_IMAGE, *_ONLY_IN_DEBIAN_IMAGES, *_PACKAGES[keys.runtime])
        steps = {
            f'set `runtime = "php5.6"` under {table}': keys.runtime == "php5.2",
            f'add "{name}" to `extensions` under {table}': name not in self._declared,
            f"remove `version` under {table}": keys.version is not None,
            "use --sandbox docker": self._runtime.workshop.is_local,
        }
        if can_be_had and (needed := [step for step, is_needed in steps.items() if is_needed]):
            return f"{lack} To get it, {', and '.join(needed)}."
        return f"{lack} Give an `image` that has it under {table}."
