"""The quality of the guided search, and what a pass says of itself."""

import pytest
from support import manifest

INPUTS = """
    call = "f.py:f"
    inputs.a = { pic = "9(7)" }
    inputs.b = { pic = "S9(5)V99" }
    inputs.code = { pic = "X(12)" }
    inputs.rows = { maxItems = 30, items.properties = { key = { pic = "9(8)" }, other = { pic = "9(8)" } } }
"""


def sides(bundle, body, old="", new=""):
    source = "from decimal import *\n\n\ndef f(a, b, code, rows):\n" + "".join(
        f"    {line}\n" for line in body.split("\n")
    )
    return bundle.write(
        {"modernize.toml": manifest(INPUTS), "legacy/f.py": source, "modern/f.py": source.replace(old, new)}
    )


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ("return a * 3 + b * 7 > 1234567", " > ", " >= "),
        ("return code[2:] == 'ZQ' + 'X9' and a // 7 == 4444 and b * 2 < -371", " < ", " <= "),
        (
            "return any(r['key'] == s['other'] > 9999 and r is not s for r in rows for s in rows) and a > 5",
            "> 5",
            "> 6",
        ),
        ("return a > 800000 and (a * Decimal('0.0137')).quantize(Decimal(1), ROUND_HALF_UP)", "HALF_UP", "HALF_EVEN"),
        ("return len([r for r in rows if r['key'] % 10 == 3]) > 22", " > ", " >= "),
        ("return code.startswith('HOLD') and a > 900000", ".startswith('HOLD')", " == 'HOLD'"),
    ],
    ids=["computed threshold", "several conditions", "matching keys", "exact half", "long list", "prefix"],
)
def test_a_deep_fault_is_found_at_the_default_budget(bundle, body, old, new):
    assert sides(bundle, body, old, new).verify("--fail-fast").finding["category"] == "content"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_fault_behind_a_text_and_two_thresholds_is_found_on_any_seed_and_credited(bundle, seed):
    body = "if code[2:] == 'ZQ' + 'X9':\n    if a // 7 == 4444:\n        return b * 2 < -371"
    # Each of its steps waits 160 cases for the last one's result, so it takes about half of these.
    run = sides(bundle, body, " < ", " <= ").verify("--fail-fast", "--cases", 3000, "--seed", seed)
    [operation] = run.report["operations"]
    strategies = operation["strategies"]
    assert sum(each["cases"] for each in strategies.values()) == operation["cases"]
    assert strategies["operand-swap"]["features"] > 0
    assert run.finding["strategy"] in strategies.keys() - {"shrinking"}
    assert f"first by {run.finding['strategy']}" in (run.out / "report.html").read_text()


def test_a_sum_is_met_exactly_where_no_one_term_can_do_it(bundle):
    inputs = "\n".join(f'inputs.{name} = {{ pic = "99" }}' for name in "abc")
    source = "def f(a, b, c):\n    return a * 10007 + b * 20021 + c * 4099 > 1006546\n"
    files = {"legacy/f.py": source, "modern/f.py": source.replace(" > ", " >= ")}
    run = bundle.write({"modernize.toml": manifest(f'call = "f.py:f"\n{inputs}'), **files}).verify("--cases", 1500)
    a, b, c = run.finding["case"]["inputs"].values()
    assert a * 10007 + b * 20021 + c * 4099 == 1006546


def test_markup_is_put_where_a_wildcard_matches(bundle):
    source = """
        <?php function f($text) {
            $parts = preg_split('/(QX[^ ]*ZW)/', $text, 2, PREG_SPLIT_DELIM_CAPTURE);
            return count($parts) > 1 ? htmlspecialchars($parts[1]) : '';
        }
    """
    operation = """call = "f.php:f"\ninputs.text = { type = "string", pattern = "^[A-Z <]{0,12}$" }"""
    files = {"legacy/f.php": source, "modern/f.php": source.replace("htmlspecialchars", "")}
    bundle.write({"modernize.toml": manifest(operation, legacy="php7.4", modern="php7.4"), **files})
    assert bundle.verify("--cases", 150).finding["case"]["inputs"] == {"text": "QX<ZW"}


def test_two_boundaries_with_one_symptom_are_two_findings_each_with_its_lines(bundle):
    body = "total = 0\nif a * 2 > 5000:\n    total += 1\nif b * 2 > 777:\n    total += 1\nreturn total"
    findings = sides(bundle, body, " > ", " >= ").verify("--cases", 1500).findings
    lines = {
        (finding["case"]["inputs"]["a"], finding["case"]["inputs"]["b"]): [
            next(each["line"] for each in finding["suspects"] if each["side"] == side) for side in ("legacy", "modern")
        ]
        for finding in findings
    }
    assert lines == {(2500, "0.00"): [6, 6], (0, "388.50"): [8, 8]}


def test_the_gate_lists_what_was_not_reached_and_counts_only_what_can_be_called(bundle):
    source = """
        def unrelated(x):
            if x:
                return 1

        def f(n):
            if n > 200:
                if n > 300:
                    return 2
                return 1
            return 0
    """
    text = manifest('call = "f.py:f"\ninputs.n = { pic = "99" }').replace("min_coverage = 0", "")
    run = bundle.write({"modernize.toml": text, "legacy/f.py": source, "modern/f.py": source}).verify()
    run.refuses("1 of 4 legacy branches", "not reached: f.py:6", code=3)
    assert run.report["coverage"]["legacy"]["measured_by"] == "coverage.py"
    first = run.report["unreached"][0]
    assert (first["line"], first["closest"]["inputs"]) == (6, {"n": 99})
    assert "n > 200" in first["condition"]
    figures = bundle.edit("modernize.toml", '"99"', '"999"').verify().passes()["operations"][0]["coverage"]
    assert [(figures[side]["covered"], figures[side]["branches"]) for side in figures] == [(4, 4), (4, 4)]


def test_a_run_that_is_nearly_always_rejected_warns_by_name(bundle):
    report = sides(bundle, "if a or b or code or rows: raise KeyError(a)").verify("--cases", 60).passes()
    [warning] = [each for each in report["warnings"] if each["name"] == "same-rejection"]
    assert "KeyError" in warning["message"]


def test_the_default_budget_ends_when_nothing_new_is_reached(bundle):
    assert sides(bundle, "return a > 5").verify().passes()["operations"][0]["stopped"] == "saturated"


def test_the_corpus_starts_the_next_run(bundle, tmp_path):
    sides(bundle, "if a * 3 + 1 == 7654321:\n    return 'rare'")
    bundle.verify("--cases", 1200, "--corpus", tmp_path / "corpus").passes()
    kept = len(list((tmp_path / "corpus/op").iterdir()))
    bundle.edit("modern/f.py", "'rare'", "'wrong'")
    bundle.verify("--cases", kept).passes()
    assert bundle.verify("--cases", kept, "--corpus", tmp_path / "corpus").finding["case"]["inputs"]["a"] == 2551440


def test_a_side_with_no_probes_runs_unguided_and_says_so(bundle):
    text = manifest('command = ["sh", "f.sh"]').replace("min_coverage = 0", "")
    report = bundle.write({"modernize.toml": text, "legacy/f.sh": "echo 1", "modern/f.sh": "echo 1"}).verify().passes()
    assert report["operations"][0]["coverage"] == {"legacy": None, "modern": None}
    assert "no-coverage" in {warning["name"] for warning in report["warnings"]}


def test_a_float_that_falls_just_short_is_named_as_the_cause(bundle):
    sides(bundle, "return int(a % 5000 * 29 / 100)", "* 29 / 100", "* (29 / 100)")
    assert "binary floating point" in bundle.verify("--fail-fast").finding["diagnosis"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_halves_that_lie_far_apart_are_met(bundle, seed):
    rounded = "(a * Decimal('0.01379')).quantize(Decimal(1), ROUND_HALF_UP)"
    source = f"from decimal import *\ndef f(a):\n    return {rounded}\n"
    files = {"legacy/f.py": source, "modern/f.py": source.replace("HALF_UP", "HALF_EVEN")}
    operation = 'call = "f.py:f"\ninputs.a = { type = "integer", minimum = 800001, maximum = 9999999 }'
    run = bundle.write({"modernize.toml": manifest(operation), **files}).verify("--fail-fast", "--seed", seed)
    assert run.finding["case"]["inputs"]["a"] * 1379 % 200_000 == 50_000
