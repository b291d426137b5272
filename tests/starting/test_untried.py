"""A guessed manifest gives no pass for kept code that the new runtime breaks, or for calls that it never makes."""

import ast

import pytest

from modernize.engine.inference.inferring import infer
from modernize.engine.opening import open_bundle
from modernize.languages.python.interfaces.pieces import python_pieces

PYTHON_3 = {f"{side}/.python-version": "3.12" for side in ("legacy", "modern")}


def problems(bundle):
    return " ".join(each.message for each in open_bundle(bundle.folder, None, bundle.sandbox, None).problems)


def ported(bundle, file, source, old="", new=""):
    return bundle.write({f"legacy/{file}": source, f"modern/{file}": source.replace(old, new)})


def operations(bundle):
    return infer(bundle.folder, modern=bundle.folder / "modern", sandbox=bundle.sandbox).tables["operations"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(a): return a.n / 2", {"/"}),
        ("def f(a): return a.n / 2.0 + float(a.n) / a.m + a.n // 2", set()),
        ("from __future__ import division\ndef f(a): return a.n / 2", set()),
        ("def f(a): return a.keys()[0]", {".keys()"}),
        ("def f(a): return sorted(a.keys()), [k for k in a.items()]", set()),
        ("def f(a): return unicode(a), a.has_key(1)", {"unicode", ".has_key"}),
        ("def f(file): return file", set()),
        ("import urllib2\ndef f(a): return a", {"import urllib2"}),
        ("class A:\n def __nonzero__(self): return False", {"__nonzero__"}),
        ("class A:\n def __nonzero__(self): return False\n __bool__ = __nonzero__", set()),
    ],
)
def test_what_python_3_reads_differently(source, expected):
    pieces = python_pieces({"a.py": ast.parse(source)}, bytes_are_text=False)
    assert {each for piece in pieces for each in piece.outdated} == expected


def test_kept_python_2_must_parse_and_mean_the_same(bundle):
    ported(bundle, "a.py", "def twice(n):\n    return n * 2\ndef mean(box):\n    return box.sum() / box.size()\n")
    said = problems(ported(bundle, "b.py", "def start(job):\n    print 'on'\n    job.run()\n"))
    assert "b.py:start (python3.12 cannot parse the file)" in said
    # Scripts try `mean`, and only the run shows that none of them can make its argument.
    said = bundle.verify("--cases", 20).report["problems"]
    assert any("a.py:mean (`/` on python3.12)" in each["message"] for each in said)


@pytest.mark.parametrize(
    ("body", "version", "is_broken"),
    [
        ("ereg('a', $o->t)", "7.4", True),
        ("each($o->t)", "7.4", False),
        ("each($o->t)", "8.1", True),
        ("$o->split('each (')", "8.1", False),
    ],
)
def test_kept_php_must_not_use_what_the_port_s_version_dropped(bundle, body, version, is_broken):
    ported(bundle, "a.php", f"<?php function f($n) {{ return $n * 2; }} function g(Box $o) {{ return {body}; }}")
    bundle.write({"modern/composer.json": f'{{"require": {{"php": ">={version}"}}}}'})
    assert ("a.php:g" in problems(bundle)) == is_broken


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("MOST = 9", "MOST = 8", "a.py:Till.MOST"),
        ("STEP = 2", "STEP = 1 + 1", ""),
        ("add_up = total", "", "a.py:add_up"),
    ],
)
def test_constants_aliases_and_arguments_by_name(bundle, old, new, named):
    source = """
        class Till:
            MOST = 9
            STEP = 2
            def ring(self, n):
                return n * self.STEP
        def total(n, *, tax=1, **more):
            return n * tax + more.get('tip', 0)
        add_up = total
    """
    said = problems(ported(bundle.write(PYTHON_3), "a.py", source, old, new))
    assert named in said if named else not said


@pytest.mark.parametrize(("old", "new"), [("more.get('tip', 0)", "0"), ("tax=1", "tax=2")])
def test_arguments_by_name_are_tried_by_scripts(bundle, old, new):
    source = "def total(n, *, tax=1, **more):\n    return n * tax + more.get('tip', 0)\n"
    assert ported(bundle.write(PYTHON_3), "a.py", source, old, new).verify("--fail-fast", "--cases", 100).finding


def test_a_constant_of_a_php_class(bundle):
    source = "<?php class Till { const MOST = 9; const STEP = 2; function ring($n) { return $n * self::STEP; } }"
    assert "a.php:Till::MOST" in problems(ported(bundle, "a.php", source, "9", "8"))
    assert not problems(ported(bundle, "a.php", source, "= 2", "= 02"))


@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("def f(n, by=2): return n * by", "", "", ["f"]),
        ("def f(n, by=2): return n * by", "=2", "=3", ["f", "f_without_by"]),
        ("def f(n, by=2): return n * by", "=2", "", ["f", "f_without_by"]),
        ("BY = 2\ndef f(n, by=BY): return n * by", "", "", ["f", "f_without_by"]),
        ("def g(n, by=2): return n * by\ndef f(n): return g(n, 5)", "=2", "=3", ["f", "g_without_by"]),
        ("def f(n, *rest): return n + sum(rest)", "", "", ["f", "f_with_rest"]),
        ("def f(row): return row['a'] * row.get('b', 1)", "", "", ["f", "f_without_optional_keys"]),
        ("def f(row): return row['b'] * row.get('b', 1)", "", "", ["f"]),
        ("def f(n): return n * 2\ndef demo(): return f(1)", "", "", ["f", "demo"]),
        ("def f(n): return n * 2\ndef ask(): print(f(int(input())))", "", "", ["f"]),
        ("import os\nprint(int(os.getenv('BY', '1')), os.environ['HOME'])", "", "", ["a", "a_with_env"]),
        ("with open('out', 'w') as out:\n    out.write('x')", "", "", ["a"]),
    ],
)
def test_the_operations_of_a_guess(bundle, source, old, new, expected):
    assert list(operations(ported(bundle.write(PYTHON_3), "a.py", source, old, new))) == expected


def test_a_page_gets_the_cookies_that_it_never_sets(bundle):
    page = "<?php setcookie('seen', '1'); echo $_GET['n'], isset($_COOKIE['seen']), isset($_COOKIE['theme']);"
    assert list(operations(ported(bundle, "p.php", page))["p_with_cookies"]["inputs"]) == ["n", "theme_cookie"]


def test_a_run_shows_a_changed_default_and_lists_what_it_did_not_try(bundle):
    source = "import os\ndef f(n, by=2):\n    return n * by, os.environ.get('SHOP')\n"
    run = ported(bundle.write(PYTHON_3), "a.py", source, "=2", "=3").verify("--cases", 10)
    assert [each["case"]["operation"] for each in run.report["findings"]] == ["f_without_by"]
    assert {"n", "by", "SHOP"} <= {each["name"] for each in run.report["left_out"] if each["kind"] == "inputs"}


def test_guards_around_php_functions_are_no_branches_to_reach(bundle):
    guarded = "if (!function_exists('{0}')) {{ function {0}($n) {{ return $n > 3 ? 1 : 2; }} }}\n"
    manifest = """
        legacy.runtime = "php7.4"
        modern.runtime = "php7.4"
        gate.min_coverage = 1.0
        [operations.f]
        call = "a.php:f"
        inputs.n = { enum = [1, 5] }
    """
    ported(bundle, "a.php", "<?php " + "".join(map(guarded.format, "fgh"))).write({"modernize.toml": manifest})
    bundle.verify("--cases", 5).passes()


def test_a_file_that_needs_a_constant_is_set_aside_with_the_mend(bundle):
    ported(bundle, "a.php", "<?php defined('ROOT') or die('No');\nfunction f($n) { return $n * 2; }")
    bundle.verify().refuses("exits unless ROOT is defined", "boot.php", code=2)


def test_a_cobol_loop_is_given_its_last_answer_in_the_other_case(bundle):
    lines = [
        "IDENTIFICATION DIVISION. PROGRAM-ID. ASK.",
        "DATA DIVISION. WORKING-STORAGE SECTION.",
        "01 REPLY PIC X(4).",
        "PROCEDURE DIVISION.",
        "    PERFORM UNTIL REPLY = 'QUIT'",
        "        DISPLAY 'AGAIN'",
        "        ACCEPT REPLY",
        "    END-PERFORM",
        "    STOP RUN.",
    ]
    port = "print('AGAIN')\nwhile input()[:4].upper() != 'QUIT':\n    print('AGAIN')\n"
    bundle.write({"legacy/ASK.cbl": "".join(f"       {line}\n" for line in lines).encode(), "modern/ask.py": port})
    assert "(quit|" in str(operations(bundle)["ask"]["inputs"])
