"""composer.json, and what is said of a bundle that cannot run."""

import json
from pathlib import Path

import pytest
from conftest import require

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BuildError, BundleError
from modernize.formats.values import Value
from modernize.languages.cobol.layouts import Layouts
from modernize.sandboxes.bindings.driver import FRESH, Step
from modernize.sandboxes.choice import SandboxChoice, open_backend
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

CALL = 'call = "lib.php:total"'
LIBRARY = {"lib.php": "<?php function total() { return Shop\\Tax::RATE + bonus(); }"}
TAX = "<?php namespace Shop; class Tax { const RATE = 20; }"
BONUS = "<?php function bonus() { return 1; }"


def run(folder: Path, side_keys: str, binding: str, files: dict[str, str], sandbox: SandboxChoice = "docker") -> Value:
    (folder / "modernize.toml").write_text(f"[legacy]\n{side_keys}\n[operations.only]\n{binding}\n")
    for name, text in files.items():
        (folder / "legacy" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "legacy" / name).write_text(text)
    bundle = Bundle(folder)
    side = Side(bundle, "legacy", list(bundle.operations.values()))
    backend = open_backend(require(sandbox), lambda task, line: None)
    try:
        side.build(backend)
        session = Session(side)
        side.bind(bundle.operations["only"], Layouts())
        [[trace]] = session.run([[Step("only", {})]], RunMode(FRESH))
        return trace.failure or trace.channels["result"]
    finally:
        backend.close()


def test_composer_installs_a_package(tmp_path: Path) -> None:
    package = {"name": "shop/tax", "version": "1.0.0", "autoload": {"psr-4": {"Shop\\": ""}}}
    root = {
        "repositories": [{"type": "path", "url": "packages/tax"}, {"packagist": False}],
        "require": {"shop/tax": "1.0.0"},
        "autoload": {"files": ["bonus.php"]},
    }
    files = {"composer.json": json.dumps(root), "packages/tax/composer.json": json.dumps(package)}
    files |= {**LIBRARY, "packages/tax/Tax.php": TAX, "bonus.php": BONUS}
    assert run(tmp_path, 'runtime = "php7.4"', CALL, files) == 21


def test_autoloading_alone_needs_no_composer(tmp_path: Path) -> None:
    root = {"require": {"php": ">=7.4"}, "autoload": {"psr-4": {"Shop\\": "src"}, "files": ["bonus.php"]}}
    files = {**LIBRARY, "composer.json": json.dumps(root), "src/Tax.php": TAX, "bonus.php": BONUS}
    assert run(tmp_path, 'runtime = "php8"', CALL, files, "local") == 21


@pytest.mark.parametrize("runtime", ["php5.2", "php7.4"])
def test_ini_settings_apply(tmp_path: Path, runtime: str) -> None:
    keys = f'runtime = "{runtime}"\nini = {{ precision = 3, short_open_tag = "On" }}'
    assert run(tmp_path, keys, CALL, {"lib.php": "<? function total() { return (string) M_PI; }"}) == "3.14"


@pytest.mark.parametrize("runtime", ["php5.2", "php7.4"])
def test_a_syntax_error_fails_the_build(tmp_path: Path, runtime: str) -> None:
    with pytest.raises(BuildError, match=r"lib\.php on line 2"):
        run(tmp_path, f'runtime = "{runtime}"', CALL, {"lib.php": "<?php\nfunction total( {"})


def test_a_missing_extension_asks_for_docker(tmp_path: Path) -> None:
    code = "<?php class Text {\nfunction mb_strlen($text) { return mb_strlen($text); } }"
    with pytest.raises(SandboxError, match=r"mbstring.*`mb_strlen` on line 2 of lib.php.*--sandbox docker"):
        run(tmp_path, 'runtime = "php7.4"', CALL, {"lib.php": code}, "local")


def test_a_function_of_the_sides_own_asks_for_no_extension(tmp_path: Path) -> None:
    code = "<?php // mb_strlen('a')\nfunction mysql_day() { return 7; } function total() { return mysql_day(); }"
    assert run(tmp_path, 'runtime = "php7.4"', CALL, {"lib.php": code}, "local") == 7


@pytest.mark.parametrize(
    ("side_keys", "binding", "mend"),
    [
        ('runtime = "php7.4"', 'call = "total"', "lib.php:rate"),
        ('runtime = "php7.4"', 'call = "lob.php:total"', "lib.php"),
        ('runtime = "php7.4"', 'view = "notes/index"', "needs `framework`"),
        ('runtime = "php7.4"', 'http = "GET /"\ndocroot = "public"', "there is no public"),
        ('runtime = "php7.4"\nframework = "cakephp1.2"', CALL, 'runtime = "php5.2"'),
        ('runtime = "php7.4"\nframework = "cakephp4"', CALL, "vendor folder"),
        ('runtime = "php5.2"\nversion = "5.2.6"', CALL, "give an `image`"),
    ],
)
def test_a_wrong_bundle_names_its_mend(tmp_path: Path, side_keys: str, binding: str, mend: str) -> None:
    with pytest.raises(BundleError, match=mend):
        run(tmp_path, side_keys, binding, LIBRARY)
