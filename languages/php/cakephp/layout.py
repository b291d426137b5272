"""Which CakePHP an application is for, and where its folders lie."""

import re
from dataclasses import dataclass

from modernize.formats.entries import Entries
from modernize.languages.code import text_of

CAKEPHP_1 = ("cakephp1.2", "cakephp1.3")

_NOT_THE_APPLICATION = r"(?!(?:cake|lib|[Vv]endors?|[Pp]lugins?|[Tt]ests?|src|templates)/)"
_TEMPLATE = re.compile(rf"({_NOT_THE_APPLICATION}[^/]+/)?(views|View)/.+\.(?:ctp|thtml)")
_CORE = re.compile(rf"({_NOT_THE_APPLICATION}[^/]+/)?(config|Config)/core\.php(?:\.default)?")
_VERSION_FILE = re.compile(r"cake/(VERSION\.txt|config/config\.php)|(.+/)?(lib/)?Cake/VERSION\.txt")
_VERSION = re.compile(r"(?m)(?:^|= ')(\d)\.(\d+)\.\d")
_REQUIRED = re.compile(r'"cakephp/cakephp"\s*:\s*"\D*(\d)\.(\d+)')
_NEW_IN_1_3 = re.compile(rb"Routing\.prefixes|Security\.cipherSeed|\$this->(?:Html|Form|Session|Paginator)->\w+\(")
_EXAMPLE = re.compile(
    r"((?:[^/]+/)?[Cc]onfig/(?:database|core|bootstrap|routes|email|app|app_local))"
    r"(?:\.php[.-](?:default|dist|example|sample)|\.(?:default|dist|example|sample)\.php)"
)


@dataclass(frozen=True)
class CakeLayout:
    """An application in a root."""

    framework: str
    """As a manifest names it."""
    app: str
    """Its folder with a last slash, or nothing if that is the root."""
    version: tuple[int, int] | None = None
    """Of the framework, if the root tells."""

    @property
    def config(self) -> str:
        return self.app + ("Config/" if self.framework == "cakephp2" else "config/")

    @property
    def controllers(self) -> str:
        return self.app + {"cakephp2": "Controller/", "cakephp4": "src/Controller/"}.get(self.framework, "controllers/")

    @property
    def templates(self) -> str:
        return self.app + {"cakephp2": "View/", "cakephp4": "templates/"}.get(self.framework, "views/")

    @property
    def needs_php_5(self) -> bool:
        """Before 2.8 the framework has a class `String`, which PHP 7 refuses."""
        return self.framework in CAKEPHP_1 or (self.version or (9, 0)) < (2, 8)


def old_layout_of(entries: Entries) -> CakeLayout | None:
    """That of CakePHP 1 or 2, whose framework may lie beside the application, inside it, or elsewhere."""
    found = [match for name in entries if (match := _TEMPLATE.fullmatch(name))]
    cores = (match for name in entries if (match := _CORE.fullmatch(name)))
    found += [match for match in cores if b"Configure::write" in entries[match[0]].content]
    if not found:
        return _of_version_1(entries, "app/") if "cake/bootstrap.php" in entries else None
    app = min((match[1] or "" for match in found), key=lambda folder: (folder != "app/", folder))
    if any(match[2] in ("View", "Config") for match in found if (match[1] or "") == app):
        return CakeLayout("cakephp2", app, _version(entries, app, 2))
    return _of_version_1(entries, app)


def _of_version_1(entries: Entries, app: str) -> CakeLayout:
    if version := _version(entries, app, 1):
        is_later = version >= (1, 3)
    else:
        own = (name for name in entries if name.startswith((f"{app}config/", f"{app}views/")))
        is_later = any(_NEW_IN_1_3.search(entries[name].content) for name in own)
    return CakeLayout(CAKEPHP_1[is_later], app, version)


def _version(entries: Entries, app: str, major: int) -> tuple[int, int] | None:
    stated = [_VERSION.search(text_of(entries, name)) for name in entries if _VERSION_FILE.fullmatch(name)]
    stated += [_REQUIRED.search(text_of(entries, f"{folder}composer.json")) for folder in ("", app)]
    return next(((major, int(each[2])) for each in stated if each and int(each[1]) == major), None)


def examples_to_copy(entries: Entries) -> dict[str, str]:
    """The example of each file of settings that a checkout lacks, such as `database.php.default`, by that file."""
    examples = {f"{match[1]}.php": name for name in sorted(entries) if (match := _EXAMPLE.fullmatch(name))}
    return {file: example for file, example in examples.items() if file not in entries}
