"""`modernize audit`, and the faults that it plants."""

import json

import pytest
from support import manifest, modernize

from modernize.engine.auditing import in_seeded_order
from modernize.languages.php.faults import php_faults
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.languages.python.faults import python_faults
from modernize.languages.python.syntax import parse

INPUT = 'inputs.n = { type = "integer", minimum = 0, maximum = 9 }'
PYTHON = """
def fee(n):
    if n > 4:
        n = 4
    return n

def unrelated(n):
    return n < 7
"""
PHP = """<?php
function fee($n) {
    if ($n > 4)
        $n = 4;
    return $n;
}
function unrelated($n) {
    return $n < 7;
}
"""
PYTHON_SAMPLE = b'''\
from decimal import ROUND_DOWN
def f(a, b=3) -> int:
    """1 < 2"""
    c = a // 0x10  # a > b
    if b == "NEW":
        c = round(c) * Decimal("0.09")
    g(a,
      ROUND_DOWN)
'''
PHP_SAMPLE = b"""<b>1 < 2</b><?php declare(strict_types=1);
$c = round($a, $p);
foreach ($a as $k => $b) { if ($b->x === 'NEW') continue; $c = floor($c); }
?><?= $c ?>"""


def port(bundle, source=PYTHON, runtime="python3.12", file="fee.py"):
    operation = f'legacy.call = "fee.py:fee"\nmodern.call = "{file}:fee"\n{INPUT}'
    files = {"modernize.toml": manifest(operation, modern=runtime), "legacy/fee.py": PYTHON, f"modern/{file}": source}
    return bundle.write(files)


def audit(bundle, *options):
    code, output = modernize("audit", bundle.folder, "--sandbox", bundle.sandbox, "--jobs", 1, "--cases", 30, *options)
    stored = bundle.folder / ".modernize" / "audit.json"
    return code, output, stored.exists() and json.loads(stored.read_text())


def changes(faults, content):
    return sorted((fault.kind, content[fault.start : fault.end].decode(), fault.replacement) for fault in faults)


@pytest.mark.parametrize(("runtime", "file"), [("python3.12", "fee.py"), ("php7.4", "fee.php")])
def test_a_fault_that_changes_nothing_survives_and_the_others_are_caught(bundle, runtime, file):
    source = PHP if file.endswith(".php") else PYTHON
    code, output, stored = audit(port(bundle, source, runtime, file))
    assert code == 1, output
    assert (stored["version"], stored["candidates"], stored["planted"], stored["caught"]) == (1, 4, 4, 3)
    [survivor] = [fault for fault in stored["faults"] if fault["outcome"] == "survived"]
    assert "n >= 4" in survivor["diff"]
    assert survivor["diff"] in output
    assert "caught 3 of 4" in output


def test_a_fault_that_does_not_build_is_no_catch(bundle):
    port(bundle).edit("modernize.toml", "[modern]", "[modern]\nbuild = \"grep -q 'n > ' fee.py\"")
    code, output, stored = audit(bundle, "--faults", 1)
    assert code == 0, output
    assert [fault["outcome"] for fault in stored["faults"]] == ["does-not-build", "caught"]
    assert (stored["planted"], stored["caught"]) == (1, 1)


def test_a_port_that_fails_is_not_audited(bundle):
    code, output, stored = audit(port(bundle, PYTHON.replace("n = 4", "n = 5")))
    assert (code, stored["planted"], stored["problems"][0]["name"]) == (3, 0, "port-does-not-pass")
    assert "modernize verify" in output


@pytest.mark.parametrize(("option", "value"), [("--faults", 0), ("--min-caught", 90)])
def test_a_wrong_option_is_refused(bundle, option, value):
    code, output, _ = audit(port(bundle), option, value)
    assert code == 2
    assert option in output


def test_python_faults_stand_only_in_code():
    assert changes(python_faults("f.py", PYTHON_SAMPLE, parse(PYTHON_SAMPLE), None), PYTHON_SAMPLE) == [
        ("comparison", "==", "!="),
        ("constant", '"NEW"', '"NEX"'),
        ("constant", "0.09", "0.10"),
        ("dropped", 'c = round(c) * Decimal("0.09")', "pass"),
        ("dropped", "g(a,\n      ROUND_DOWN)", "pass"),
        ("rounding", "//", "/"),
        ("rounding", "ROUND_DOWN", '"ROUND_HALF_UP"'),
        ("rounding", "round", "int"),
    ]


def test_php_faults_stand_only_in_code():
    assert changes(php_faults("f.php", PHP_SAMPLE, LexerSettings((7, 4), False)), PHP_SAMPLE) == [
        ("comparison", "===", "!=="),
        ("constant", "'NEW'", "'NEX'"),
        ("dropped", "$c = floor($c)", ""),
        ("dropped", "continue", ""),
        ("rounding", "", ", PHP_ROUND_HALF_EVEN"),
        ("rounding", "floor", "ceil"),
    ]


def test_the_seed_picks_the_faults_and_the_kinds_take_turns():
    faults = list(python_faults("f.py", PYTHON_SAMPLE, parse(PYTHON_SAMPLE), None))
    assert in_seeded_order(faults, 1) == in_seeded_order(reversed(faults), 1)
    assert len({tuple(in_seeded_order(faults, seed)) for seed in range(8)}) > 1
    assert len({fault.kind for fault in in_seeded_order(faults, 1)[:4]}) == 4
