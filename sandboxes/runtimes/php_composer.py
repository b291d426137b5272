"""Gives a root with a composer.json its vendor folder."""

import json
import re
from typing import Any

from modernize.formats.entries import CODE, FOLDER_MODE, SUPPORT, Entries, Entry
from modernize.formats.errors import BuildError
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.runtimes.php_settings import SCRIPTS
from modernize.sandboxes.workshop import Workshop

_PACKAGE_FILES = ("composer.json", "composer.lock")
_NO_COMPOSER = "no composer command"
_NO_EXTENSION = re.compile(r"\bext-([\w-]+) .*(?:is missing from your system|disabled by your platform)")
_DOWNLOAD = f"""\
command -v composer >/dev/null || {{ echo '{_NO_COMPOSER}'; exit 1; }}
export PHP_INI_SCAN_DIR=:{SUPPORT}/downloads
composer install --no-dev --no-scripts --no-plugins --no-autoloader --no-interaction --no-progress
"""
_WRITE_LOADER = "composer dump-autoload --no-dev --no-scripts --no-plugins --no-interaction"
_ENVIRONMENT = {"COMPOSER_HOME": "/tmp/composer", "COMPOSER_MIRROR_PATH_REPOS": "1"}


class Package:
    """A root's composer.json, and what it takes to install it."""

    def __init__(self, source: Entries) -> None:
        self._source = source
        self._text = source["composer.json"].content if "composer.json" in source else b"{}"
        # CakePHP 2 has its packages in another folder.
        moved = re.search(rb'"vendor-dir"\s*:\s*"(?:\./)?([^"]*?)/?"', self._text)
        if "vendor" in source or (moved and f"{moved[1].decode(errors='replace')}/autoload.php" in source):
            self._text = b"{}"

    def _table(self, key: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._text).get(key) or {})
        except (ValueError, TypeError, AttributeError, RecursionError) as problem:
            raise BuildError(f"composer.json is not a valid package file: {problem}. Correct it.") from None

    @property
    def has_dependencies(self) -> bool:
        return any("/" in name for name in self._table("require"))

    @property
    def needs_composer(self) -> bool:
        return self.has_dependencies or bool(self._table("autoload").keys() - {"psr-4", "files"})

    def installed(self, workshop: Workshop, side: str) -> Entries:
        """The root with its vendor folder."""
        if not self.needs_composer:
            loader = Entry(f"<?php require_once '{SCRIPTS}/autoload.php';\n".encode())
            vendor = {"vendor": Entry(b"", FOLDER_MODE), "vendor/autoload.php": loader}
            return {**self._source, **vendor} if self._table("autoload") else self._source
        # Downloads are kept apart from the side's own code, so that an edit there does not repeat them.
        has_local_packages = b'"path"' in self._text or b'"artifact"' in self._text
        files = {name: entry for name, entry in self._source.items() if has_local_packages or name in _PACKAGE_FILES}
        task = f"Installing the {side} side's composer.json"
        try:
            downloaded = workshop.make(task, _DOWNLOAD, files, CODE, environment=_ENVIRONMENT, downloads=True)
        except BuildError as problem:
            if str(problem).endswith(_NO_COMPOSER):
                raise SandboxError(
                    f"{task} needs Composer, which its runtime lacks. Add it to the `image`, or bring vendor/."
                ) from None
            if lacking := _NO_EXTENSION.search(str(problem)):
                raise SandboxError(
                    f"{task} needs the PHP extension {lacking[1]}, which its runtime lacks. "
                    f"Add it to `extensions` under [{side}], or give an `image` that has it."
                ) from None
            raise
        whole = {**downloaded.entries(), **self._source}
        return workshop.make(task, _WRITE_LOADER, whole, CODE, environment=_ENVIRONMENT).entries()
