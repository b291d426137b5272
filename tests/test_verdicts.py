"""The run: its order, its findings, its exit codes and its output."""

import json
import os
import pty
import shlex
import subprocess

import pytest
from support import COMMAND, manifest, modernize

from modernize.engine import verify
from modernize.formats import BundleError, load_report

NUMBER = 'inputs.n = { type = "integer", minimum = 0, maximum = 1000000 }\n'


def functions(bundle, legacy, modern, /, more=NUMBER, **options):
    sources = {
        f"{side}/f.py": f"import os, random\ndef f(n):\n    {body}\n"
        for side, body in (("legacy", legacy), ("modern", modern))
    }
    return bundle.write({"modernize.toml": manifest(f'call = "f.py:f"\n{more}', **options), **sources})


def test_the_demo_fails_shows_how_to_replay_and_passes_once_mended(each_bundle, example):
    bundle = example("water-bill", each_bundle)
    run = bundle.verify("--fail-fast")
    assert run.finding["case"]["inputs"] == {"tariff": "HOME", "previous_reading": 0, "reading": 0, "arrears": "50.60"}
    assert "PENALTY       1.27\n" + " " * 33 + "^\n" in run.output
    assert "\x1b" not in run.output
    replay = shlex.split(run.output.partition("replay: modernize ")[2].partition("\n")[0])
    assert modernize(*replay)[0] == 1
    assert modernize(*replay, "--modern", bundle.folder / "mended")[0] == 0
    report = bundle.verify("--modern", bundle.folder / "mended", "--cases", 300).passes()
    assert (report["verdict"], report["cases"], report["ber"]) == ("pass", 300, 1)
    assert report["operations"][0]["status"] == "PASS"
    assert "GnuCOBOL" in report["sides"]["legacy"]["version"]
    assert load_report(run.out / "report.json").model_dump() == report


def test_the_findings_do_not_depend_on_the_workers(bundle):
    functions(bundle, "return [n % 1000, n > 4321]", "return [n % 1000 + (n % 97 == 50), n >= 4321]")
    reports = [bundle.verify("--cases", 700, "--seed", 3, "--jobs", jobs).report for jobs in (1, 3)]
    circumstances = dict.fromkeys(("seconds", "origin", "recalled"))
    assert reports[0] | circumstances == reports[1] | circumstances
    assert {finding["differences"][0]["path"] for finding in reports[0]["findings"]} == {"result[0]", "result[1]"}


def test_one_cause_is_one_finding_and_two_on_one_line_are_two(bundle):
    operation = """
        program = "f.py"
        stdin = "{{ name }}\\n{{ n }}\\n"
        inputs = { name = { pattern = "[a-z]{3,9}" }, n = { pic = "9(6)V999" } }
    """
    start = "from decimal import *\nname, total = input(), Decimal(input()) + 1000\n"
    legacy = "total = total.quantize(Decimal('.01'), ROUND_DOWN) % 10**6\n"
    end = "print(name, 'total', f'{total:.2f}')\nprint('again', f'{total:.2f}')"
    bundle.write(
        {"modernize.toml": manifest(operation), "legacy/f.py": start + legacy + end, "modern/f.py": start + end}
    )
    findings = bundle.verify("--cases", 400).findings
    assert sorted(finding["case"]["inputs"]["n"] for finding in findings) == ["0.006", "999000.000"]


NOISE = "__import__('struct').unpack('I', open('/dev/urandom', 'rb').read(4))[0]"
"""Chance that no seed holds still."""


@pytest.mark.parametrize("noise", [NOISE, "os.getpid()", f"{NOISE} < 2**31"])
def test_a_legacy_side_that_disagrees_with_itself_is_not_held_against_the_port(bundle, noise):
    functions(bundle, f"return {{'n': n, 'id': {noise}}}", "return {'n': n, 'id': True}", legacy="python2.7")
    run = bundle.verify("--cases", 40)
    run.refuses("disagrees with itself at result.id", code=3)
    assert (run.report["findings"], run.report["problems"][0]["paths"]) == ([], ["result.id"])


def test_a_real_fault_is_found_beside_a_legacy_side_that_varies(bundle):
    functions(bundle, f"return {{'id': {NOISE}, 'n': n}}", "return {'id': 0.5, 'n': min(n, 900)}")
    finding = bundle.verify("--cases", 60).finding
    assert (finding["case"]["inputs"], [each["path"] for each in finding["differences"]]) == ({"n": 901}, ["result.n"])


def test_a_port_that_varies_fails(bundle):
    assert functions(bundle, "return 0", "return random.randrange(2)").verify("--cases", 40).findings


def test_a_saved_case_runs_first_and_a_recorded_one_stands_in_for_the_legacy_side(bundle):
    functions(bundle, "return n", "return n + (n * n % 999983 == 314159 ** 2 % 999983)")
    bundle.write({"cases/Saved.JSON": b'\xef\xbb\xbf{"operation": "op",\r\n"inputs": {"n": 314159}}'})
    assert bundle.verify("--cases", 1).finding["case"]["inputs"] == {"n": 314159}
    recorded = {"operation": "op", "inputs": {"n": 5}, "legacy": {"result": "5.00"}}
    assert bundle.replay(recorded).code == 0
    assert bundle.replay({**recorded, "legacy": {"result": 6}}).code == 1


@pytest.mark.parametrize(
    ("case", "phrase"),
    [
        ({"operation": "opp"}, "Did you mean `op`?"),
        ({"operation": "op", "inputs": {"n": -1}}, "inputs.n: -1 is not an integer from 0 to 1000000"),
        ({"operation": "op", "inputs": {"N": 1}}, "Did you mean `n`?"),
        ({"operation": "op", "inputs": {"n": 13}}, "`assume`"),
        ({"operation": "op", "version": 2}, "Upgrade"),
    ],
)
def test_a_wrong_case_is_refused(bundle, case, phrase):
    functions(bundle, "return n", "return n", 'assume = ["n != 13"]\n' + NUMBER).replay(case).refuses(
        "case.json", phrase
    )


def test_assume_keeps_cases_out_of_the_search_and_of_shrinking(bundle):
    functions(bundle, "return n > 10", "return False", 'assume = ["n % 2 == 0"]\n' + NUMBER)
    assert bundle.verify("--cases", 50).finding["case"]["inputs"] == {"n": 12}
    bundle.edit("modernize.toml", "n % 2 == 0", "n < 0").verify().refuses("No input was found", code=3)


def test_what_accept_and_ignore_hide_is_counted(bundle):
    rules = """
        compare.ignore = ["result.note", "result.never"]
        inputs.n = { pic = "9" }
        [[operations.op.accept]]
        when = "n > 6"
        path = "result.n"
        reason = "It is now capped."
    """
    functions(bundle, "return {'n': n, 'note': 1}", "return {'n': min(n, 6), 'note': 2}", rules)
    run = bundle.verify()
    hidden = {(use["rule"], use["value"]): use["cases"] for use in run.passes()["operations"][0]["hidden"]}
    assert hidden == {
        ("ignore", "result.note"): 10,
        ("ignore", "result.never"): 0,
        ("accept", "result.n when n > 6"): 3,
    }
    assert "It is now capped." in run.output
    assert bundle.edit("modernize.toml", '"n > 6"', '"n > 7"').verify().finding["case"]["inputs"] == {"n": 7}


def test_different_bindings_need_a_value_to_compare(bundle):
    operation = 'legacy.program = "f.py"\nlegacy.stdin = "{{ n }}"\nmodern.call = "f.py:f"\ninputs.n = { pic = "9" }'
    files = {"legacy/f.py": "print(10 // int(input()))", "modern/f.py": "def f(n): return 10 // n + 0.0"}
    bundle.write({"modernize.toml": manifest(operation), **files}).verify().refuses("would compare no value")
    bundle.edit("modernize.toml", "modern.call", 'legacy.result = "int(stdout)"\nmodern.call')
    assert bundle.verify().passes()["cases"] == 10


def test_a_side_that_does_not_build(bundle):
    finding = functions(bundle, "return n", "return (n").verify().finding
    assert (finding["category"], finding["case"]) == ("fatal", None)
    assert "f.py:3" in finding["differences"][0]["modern"]
    functions(bundle, "return (n", "return n").verify().refuses("legacy side does not build", "f.py:3", code=3)


@pytest.mark.parametrize(
    ("body", "phrase"), [("while True: pass", "timed out on every case"), ("import gone", "'gone'")]
)
def test_a_legacy_side_that_never_runs_is_inconclusive(bundle, body, phrase):
    run = (
        functions(bundle, body, "return n", more=NUMBER)
        .edit("modernize.toml", "[run]", "[run]\ntimeout = 0.2")
        .verify()
    )
    run.refuses(phrase, code=3)
    assert run.report["findings"] == []


def test_a_wrong_call_is_exit_2(bundle, tmp_path):
    functions(bundle, "return n", "return n")
    bundle.verify("--operation", "opp").refuses("Did you mean `op`?")
    bundle.verify("--cases", 0).refuses("--cases")
    bundle.verify("--modern", tmp_path / "none").refuses("--modern")
    bundle.verify("--out", bundle.folder / "modernize.toml/x").refuses("--out")
    bundle.edit("modernize.toml", "f.py:f", "g.py:f").verify().refuses("operations.op.call", "Did you mean `f.py`?")
    assert modernize("verify", tmp_path / "none")[0] == 2


def test_a_fault_of_our_own_is_exit_4(bundle, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import tomllib\ntomllib.loads = None")
    assert functions(bundle, "return n", "return n").verify(environment={"PYTHONPATH": str(tmp_path)}).code == 4


def test_what_the_code_prints_stays_text_on_a_terminal(bundle):
    functions(bundle, "print('ok')", r"os.write(1, b'\x1b]0;title\x07[bold]\xff\n')")
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "CI": ""}
    command = [COMMAND, "verify", bundle.folder, "--sandbox", bundle.sandbox, "--cases", "20"]
    with (
        subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as run,
        open(reader, "rb", 0) as screen,
    ):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # Which is how a terminal says that it has closed.
            while True:
                shown += screen.read(4096)
    assert run.returncode == 1
    assert b"\x1b[?25l" in shown, "the progress is live"
    assert b"\x1b]0" not in shown and b"\x07" not in shown
    assert rb"\x1b]0;title\x07[bold]\xff" in shown
    report = json.loads((bundle.folder / ".modernize/report.json").read_text())
    assert report["findings"][0]["differences"][0]["modern"] == {"$bytes": "G10wO3RpdGxlB1tib2xkXf8K"}


def test_the_library_returns_the_report_and_prints_nothing(bundle, capfd):
    functions(bundle, "return n", "return min(n, 77)")
    report = verify(bundle.folder, sandbox=bundle.sandbox, cases=30, fail_fast=True)
    assert (report.verdict, report.findings[0].case["inputs"]) == ("fail", {"n": 78})
    assert capfd.readouterr() == ("", "")
    with pytest.raises(BundleError):
        verify(bundle.folder, operation="other")
