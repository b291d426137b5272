"""The files in which a project describes itself. One that cannot be read says nothing."""

import configparser
import posixpath
import tomllib
from contextlib import suppress
from functools import cached_property
from typing import Any

from modernize.formats.entries import Entries
from modernize.languages.python.project.setup_script import UNREADABLE, setup_arguments

Table = dict[str, Any]


def table(found: object, *keys: str) -> Table:
    """The table under those keys, which is empty if anything else stands there."""
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else {}


def tables(found: object) -> list[Table]:
    return [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, dict)]


def text(found: object) -> str:
    return found.strip() if isinstance(found, str) else ""


def lines(found: object) -> list[str]:
    """Of a text, or of a list of texts."""
    parts = found if isinstance(found, list) else [found]
    return [line.strip() for part in parts for line in text(part).splitlines() if line.strip()]


class ProjectFiles:
    """Those of one folder of a root."""

    def __init__(self, entries: Entries, folder: str = "") -> None:
        self.entries = entries
        self.folder = folder

    def path(self, name: str) -> str:
        """From the root, for which it is empty."""
        path = posixpath.normpath(posixpath.join(self.folder, name.replace("\\", "/")))
        return "" if path == "." else path

    def has(self, name: str) -> bool:
        return self.path(name) in self.entries

    def text(self, name: str) -> str:
        data = self.entries[self.path(name)].content if self.has(name) else b""
        # PowerShell writes `pip freeze > FILE` in UTF-16.
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        return data.decode(encoding, "replace").replace("\r\n", "\n")

    def toml(self, name: str) -> Table:
        try:
            return tomllib.loads(self.text(name))
        except (ValueError, RecursionError):
            return {}

    def ini(self, name: str) -> Table:
        parser = configparser.RawConfigParser(strict=False)
        parser.optionxform = str  # type: ignore[assignment,method-assign]
        with suppress(configparser.Error, AttributeError):
            parser.read_string(self.text(name))
        return {section: dict(parser[section]) for section in parser.sections()}

    @cached_property
    def pyproject(self) -> Table:
        return self.toml("pyproject.toml")

    @property
    def project(self) -> Table:
        return table(self.pyproject, "project")

    def tool(self, *keys: str) -> Table:
        return table(self.pyproject, "tool", *keys)

    @cached_property
    def pipfile(self) -> Table:
        return self.toml("Pipfile")

    @cached_property
    def _setup_cfg(self) -> Table:
        return self.ini("setup.cfg")

    @cached_property
    def _setup_py(self) -> Table:
        return setup_arguments(self.text("setup.py"))

    def section(self, name: str) -> Table:
        """Of setup.cfg."""
        return table(self._setup_cfg, name)

    def setup(self, key: str) -> Any:
        """An argument of `setup()`, from setup.py or setup.cfg. It may be UNREADABLE."""
        given = self._setup_py.get(key)
        if given is not None and given is not UNREADABLE:
            return given
        options = self.section("metadata") | self.section("options")
        found = options.get(key) or options.get(key.replace("_", "-")) or self.section(f"options.{key}") or given
        if isinstance(found, dict):
            return {name: self._included(value) for name, value in found.items()}
        return self._included(found)

    def _included(self, value: object) -> object:
        if not text(value).startswith("file:"):
            return value
        return "\n".join(self.text(name.strip()) for name in text(value).removeprefix("file:").split(","))

    def dynamic(self, *keys: str) -> str:
        """The text of the files from which setuptools takes a dynamic field."""
        return "\n".join(map(self.text, lines(self.tool("setuptools", "dynamic", *keys).get("file"))))
