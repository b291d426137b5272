"""A side gets the extensions that it needs, and one that it lacks is not held against the port."""

import json

import pytest
from support import manifest

from modernize.formats.entries import Entry
from modernize.languages.php.extensions import required_by_composer, wanted_by
from modernize.sandboxes.runtimes.registry import bare_runtime

CALL = 'call = "lib.php:f"\ninputs.n.enum = [1, 2, 3]'
ARCHIVE = "<?php function f($n) { if ($n == 1) { $a = new ZipArchive(); return $a->numFiles; } return $n; }"


def case(n):
    return {"operation": "op", "inputs": {"n": n}}


@pytest.mark.parametrize(
    ("runtime", "files", "arguments"),
    [
        ("php7.4", {"a.php": "<?php imagecreate(1, 1); new \\ZipArchive;"}, {"PACKAGES": "php7.4-gd php7.4-zip"}),
        ("php8", {"composer.json": '{"require": {"ext-GMP": "*", "ext-x; rm": "*"}}'}, {"PACKAGES": "php8.2-gmp"}),
        ("php8", {"a.php": "<?php mcrypt_encrypt(); image_url(); $a->curl_init(); // gmp_add()"}, {}),
        ("php8", {"a.php": "<?php gmp_add();", "b.php": "<?php function gmp_add() {}"}, {}),
        ("php8", {"vendor/a.php": "<?php gmp_add();", "composer.json": "["}, {}),
        ("php5.6", {"a.php": "<?php bcadd(); bzopen();"}, {"PACKAGES": "libbz2-dev", "EXTENSIONS": "bcmath bz2"}),
    ],
)
def test_what_is_installed(runtime, files, arguments):
    source = {"vendor": Entry(b"")} | {name: Entry(text.encode()) for name, text in files.items()}
    assert bare_runtime(runtime, "modern", source).toolchain().build_arguments == arguments


def test_locked_packages_count_unless_a_polyfill_stands_in():
    lock = {"packages": [{"require": {"ext-gd": "*", "ext-ctype": "*"}}, {"provide": {"ext-ctype": "*"}}, 1]}
    assert required_by_composer({"composer.lock": Entry(json.dumps(lock).encode())}) == {"gd"}


@pytest.mark.parametrize(
    ("complaint", "extension"),
    [
        ("Call to undefined function App\\Thumbs\\imagecreatetruecolor()", "gd"),
        ('Class "ZipArchive" not found', "zip"),
        ("Use of undefined constant CURLOPT_URL - assumed", "curl"),
        ("Class 'MongoDBThing' not found", "mongodb"),
        ("Class 'App\\ZipArchive' not found", ""),
        ("Call to undefined function image_url()", ""),
        ("Call to undefined function zip_code()", ""),
    ],
)
def test_what_an_error_asks_for(complaint, extension):
    assert wanted_by(complaint, {"mongodb"}) == extension


def test_a_lacking_extension_is_no_finding_and_hides_none(local_bundle):
    port = ARCHIVE.replace("return $n;", "return $n == 2 ? mysql_error() : $n;")
    bundle = local_bundle.write({"legacy/lib.php": ARCHIVE, "modern/lib.php": port})
    bundle.write({"modernize.toml": manifest(CALL, legacy="php5.2", modern="php7.4")})
    bundle.replay(case(1)).refuses("The modern side needs", "extension zip", "--sandbox docker", code=3)
    assert bundle.verify().finding["case"]["inputs"] == {"n": 2}


@pytest.mark.parametrize(
    ("keys", "mend"),
    [
        ('runtime = "php5.2"\nextensions = ["ext-GD"]', 'extension gd. To get it, set `runtime = "php5.6"`'),
        ('runtime = "php7.4"\nextensions = "oci8"', "extension oci8. Give an `image`"),
        ('runtime = "php5.6"', "php:5.6.40-cli"),
    ],
)
def test_what_cannot_be_had_names_its_mend(local_bundle, keys, mend):
    bundle = local_bundle.write({"legacy/lib.php": ARCHIVE, "modern/lib.php": ARCHIVE})
    bundle.write({"modernize.toml": manifest(CALL, legacy=keys, modern="php7.4")})
    bundle.replay(case(2)).refuses(mend, code=3)


def test_docker_installs_what_the_code_calls(docker_bundle):
    docker_bundle.write({"legacy/lib.php": ARCHIVE, "modern/lib.php": ARCHIVE})
    docker_bundle.write({"modernize.toml": manifest(CALL, legacy="php7.4", modern="php7.4")})
    assert [trace["result"] for trace in docker_bundle.traces("op", n=1)] == [0, 0]
