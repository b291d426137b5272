"""The one interface to the languages, and what a run loads of them."""

import re
from typing import get_args

import pytest
from support import manifest

from modernize.engine.inference.roots import SideFolders
from modernize.formats.manifest import RuntimeName
from modernize.languages.language import UNKNOWN, Language
from modernize.languages.registry import all_languages, language_of
from modernize.sandboxes.runtimes.registry import bare_runtime

COBOL = "       IDENTIFICATION DIVISION.\n       PROGRAM-ID. FEE.\n"


@pytest.mark.parametrize("name", sorted(set(get_args(RuntimeName)) - {"none"}))
def test_each_runtime_of_the_manifest_has_a_language_and_a_toolchain(name):
    runtime = bare_runtime(name, "legacy", {})
    assert runtime.language is language_of(name) is not UNKNOWN
    assert runtime.toolchain()


@pytest.mark.parametrize("language", all_languages(), ids=lambda each: each.name)
def test_a_language_can_do_what_it_says(language):
    assert language.has_rules == (type(language).rules is not Language.rules)
    assert language.has_faults == (type(language).faults is not Language.faults)
    assert not any(set(language.suffixes) & set(other.suffixes) for other in all_languages() if other is not language)


@pytest.mark.parametrize(
    ("files", "language", "own"),
    [
        ({"FEE": COBOL, "tool.py": "x = 1\n" * 100}, "COBOL", ["FEE"]),
        ({"index.php": "<?php", "page.js": "x;" * 100}, "PHP", ["index.php"]),
        ({"index.php": "<?php", "page.js": "x;" * 100, "package.json": "{}"}, "JavaScript", ["page.js"]),
        ({"fee": "#!/usr/bin/env -S python2.7 -u\n", "vendor/lib.php": "<?php " * 100}, "Python", ["fee"]),
        ({"fee": "#!/opt/node-tools/bin/php5\n"}, "PHP", ["fee"]),
        ({"build": f"#!/bin/sh\ncat <<END\n{COBOL}END\n"}, "", []),
    ],
)
def test_the_main_language_of_a_folder(bundle, files, language, own):
    bundle.write({f"legacy/{name}": text for name, text in files.items()})
    legacy = SideFolders(bundle.folder, bundle.folder / "legacy", None, "local", None).legacy
    assert (legacy.language.name, legacy.files) == (language, own)


def test_a_run_with_a_manifest_loads_only_what_it_uses(bundle):
    code = "def fee(n):\n    return n + 1\n"
    operation = 'call = "fee.py:fee"\ninputs.n = { type = "integer", minimum = 0, maximum = 3 }'
    bundle.write({"legacy/fee.py": code, "modern/fee.py": code, "modernize.toml": manifest(operation)})
    run = bundle.verify(environment={"PYTHONVERBOSE": "1"})
    loaded = set(re.findall(r"^import '([\w.]+)'", run.output, re.MULTILINE))
    assert run.code == 0
    assert "modernize.languages.python.language" in loaded
    unused = re.compile(
        r"sqlglot|phply\.|modernize\.engine\.(inference|extraction)"
        r"|modernize\.languages\.(php|node|java|interfaces|symbolic|python\.(rules|interfaces))"
        # Any side's data files go by COBOL's record layouts, so those are loaded. Its parser is not.
        r"|modernize\.languages\.cobol\.(probes|rules|interfaces|sources|syntax\.(programs|statements))"
        r"|modernize\.sandboxes\.runtimes\.(cobol|php|node|java)"
    )
    assert sorted(filter(unused.match, loaded)) == []
