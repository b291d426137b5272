"""Each way in which a case can go uncompared ends in a counted state, and in no pass."""

import json
import os

import pytest
from support import manifest, wide_manifest

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError

DIGIT = 'inputs.n = { type = "integer", minimum = 0, maximum = 9 }'
CALL = f'call = "m.py:f"\n{DIGIT}'
SIDES = '[legacy]\nruntime = "python3.12"\n[modern]\nruntime = "python3.12"\n'


def write(bundle, legacy, modern=None, operation=CALL, more=""):
    files = {"legacy/m.py": legacy, "modern/m.py": modern or legacy}
    return bundle.write({"modernize.toml": manifest(operation, more=more), **files})


def states(report):
    """Also checks that they add up, for the run and for each operation."""
    for part in (report, *report["operations"], *report["workflows"]):
        assert sum(part["counts"].values()) == part["cases"]
    return {state: count for state, count in report["counts"].items() if count}


def problems(run):
    assert run.code == 3, run.output
    return {problem["name"]: problem for problem in run.report["problems"]}


def test_the_counts_add_up_where_cases_end_in_every_way(bundle):
    code = """
        def f(n):
            if n == 1:
                import no_such_module
            while n == 2:
                print("x" * 1000)
            return {}
    """
    accept = 'accept = [{ path = "result", when = "n == 3", reason = "agreed with the owner" }]'
    write(
        bundle,
        code.format("n"),
        code.format("n + (n in (3, 8))"),
        f"{CALL}\n{accept}",
        more='[run]\noutput = "64KB"',
    )
    run = bundle.verify()
    assert run.finding["case"]["inputs"] == {"n": 8}
    assert states(run.report) == {"agreed": 6, "accepted": 1, "differing": 1, "over_limit": 1, "not_run": 1}
    assert "10 cases: 6 agreed, 1 differed as `accept` allows, 1 differed, 1 passed a limit" in run.output
    assert "10 cases: 6 agreed" in (run.out / "summary.md").read_text()


def test_cases_tried_while_shrinking_are_counted_and_a_baseline_makes_known_ones(bundle, tmp_path):
    wide = 'call = "m.py:f"\ninputs.n = { type = "integer", minimum = 0, maximum = 1000000 }'
    write(bundle, "def f(n): return n", "def f(n): return min(n, 777777)", wide)
    first = bundle.verify("--cases", 30)
    assert states(first.report).keys() == {"agreed", "differing", "shrinking"}
    baseline = tmp_path / "baseline.json"
    baseline.write_text(json.dumps(first.report))
    assert states(bundle.verify("--cases", 30, "--baseline", baseline).passes())["known"] >= 1


def test_a_case_past_a_limit_on_both_sides_is_no_agreement_until_it_is_assumed_away(bundle):
    code = "import time\ndef f(n):\n    time.sleep(60 * (n == 4))\n    return n"
    write(bundle, code, more="[run]\ntimeout = 0.3")
    run = bundle.verify()
    assert problems(run)["both-passed-a-limit"]["case"]["inputs"] == {"n": 4}
    assert states(run.report) == {"agreed": 9, "over_limit": 1}
    assert bundle.replay({"operation": "op", "inputs": {"n": 4}}).code == 3
    write(bundle, code, operation=f'{CALL}\nassume = ["n != 4"]', more="[run]\ntimeout = 0.3")
    assert any("n != 4" in each["reason"] for each in bundle.verify().passes()["left_out"])


SLOW_UNDER_PROBES = """
    import time

    def f(n):
        # Probes are constants that can be called, so this stands for a loop that only they make slow.
        if n == 4 and any(map(callable, f.__code__.co_consts)):
            time.sleep(60)
        return {}
"""


@pytest.mark.parametrize(("result", "code"), [("n", 0), ("n + (n == 4)", 1)])
def test_a_case_that_only_the_probes_take_past_a_limit_is_compared_without_them(bundle, result, code):
    write(bundle, SLOW_UNDER_PROBES.format("n"), SLOW_UNDER_PROBES.format(result), more="[run]\ntimeout = 0.3")
    run = bundle.verify()
    assert run.code == code, run.output
    assert "Probes took the legacy side past a limit in 1 case" in run.output


def test_a_port_is_not_blamed_for_ending_a_little_sooner_than_the_legacy_side(bundle):
    slow = "import time\ndef f(n):\n    time.sleep(0.7 * (n == 4))\n    return n"
    assert states(write(bundle, slow, "def f(n): return n", more="[run]\ntimeout = 0.5").verify().passes()) == {
        "agreed": 10
    }


def test_inputs_that_passed_a_limit_are_not_tried_again_at_other_clocks(bundle):
    code = "import time\ndef f(n):\n    time.sleep(60 * (n == 4))\n    return time.time() > 0"
    write(bundle, code).write({"modernize.toml": wide_manifest(CALL, more="[run]\ntimeout = 0.3")})
    counts = states(bundle.verify("--cases", 200).report)
    assert counts == {"agreed": 199, "over_limit": 1}


def test_a_port_that_is_wrong_by_chance_does_not_pass(bundle):
    flaky = "import time\ndef f(n):\n    return n + (hash(str(time.perf_counter_ns())) % 250 == 0)"
    wide = 'call = "m.py:f"\ninputs.n = { type = "integer", minimum = 0, maximum = 3999 }'
    run = write(bundle, "def f(n): return n", flaky, wide).verify("--fail-fast")
    assert run.code == 1 or "not-reproduced" in problems(run)
    assert states(run.report).keys() & {"unexplained", "differing"}


@pytest.mark.parametrize(
    ("statement", "quoted"),
    [
        ("import cx_Oracle", "No module named 'cx_Oracle'"),
        ("import os; os.startfile('a')", "startfile"),
        ("open('/etc/billing/rates.conf')", "/etc/billing/rates.conf"),
        ("import os; os.system('lpr_to_floor_two')", "lpr_to_floor_two: not found"),
        ("import socket; socket.create_connection(('127.0.0.1', 5999))", "Connection refused"),
    ],
)
def test_what_the_sandbox_lacks_is_neither_agreement_nor_difference(bundle, statement, quoted):
    legacy = f"def f(n):\n    if n == 7:\n        {statement}\n    return n"
    run = write(bundle, legacy, "def f(n): return n").verify()
    problem = problems(run)["sandbox-lacks"]
    assert quoted in problem["message"]
    assert problem["case"]["inputs"] == {"n": 7}
    assert states(run.report) == {"agreed": 9, "not_run": 1}


def test_a_file_or_module_that_an_input_names_is_the_case_s_own_doing(bundle):
    code = "def f(n):\n    return open(n).read() if '/' in n else __import__(n).__name__"
    write(bundle, code, operation='call = "m.py:f"\ninputs.n = { enum = ["/no/such", "nothing_here", "os"] }')
    assert states(bundle.verify().passes()) == {"agreed": 3}


@pytest.mark.parametrize(
    ("code", "binding"),
    [
        ("def f(n): return int(open('absent.txt').read())", CALL),
        ("import sys; sys.exit('usage: m.py --rate N')", f'program = "m.py"\nargv = ["{{{{ n }}}}"]\n{DIGIT}'),
        ("import sys; print('OPEN FAILED'); sys.exit(12)", f'program = "m.py"\nargv = ["{{{{ n }}}}"]\n{DIGIT}'),
    ],
)
def test_an_operation_that_fails_on_every_case_did_no_work(bundle, code, binding):
    run = write(bundle, code, operation=binding).verify()
    assert problems(run).keys() == {"legacy-always-fails"}
    assert run.report["operations"][0]["verdict"] == "inconclusive"


def test_a_program_that_works_and_always_ends_with_a_code_passes(bundle):
    code = "import sys; print(int(sys.argv[1]) * 2); sys.exit(4)"
    write(bundle, code, operation=f'program = "m.py"\nargv = ["{{{{ n }}}}"]\n{DIGIT}').verify().passes()


LADDER = "".join(f"    if n == {n}:\n        return {n * n}\n" for n in range(9))
TWO = f"def wide(n):\n{LADDER}\ndef narrow(n):\n    if n > 50:\n        if n > 70:\n            return 2\n    return {{}}\n"


def two_operations(bundle, code, more=""):
    tables = "".join(f'[operations.{name}]\ncall = "m.py:{name}"\n{DIGIT}\n' for name in ("wide", "narrow"))
    return bundle.write({"modernize.toml": SIDES + tables + more, "legacy/m.py": code, "modern/m.py": code})


@pytest.mark.parametrize("more", ["", '[workflows.both]\noperations = ["wide", "narrow"]\nmax_steps = 2'])
def test_one_operation_cannot_hide_behind_the_coverage_of_another(bundle, more):
    run = two_operations(bundle, TWO.format("0"), more).verify("--cases", 300)
    assert problems(run)["too-little-coverage"]["operation"] == "narrow"
    figures = {
        each["name"]: (each["verdict"], each["coverage"]["legacy"]["branches"]) for each in run.report["operations"]
    }
    assert figures == {"wide": ("pass", 18), "narrow": ("inconclusive", 4)}
    states(run.report)


def test_nor_behind_a_helper_that_another_covers(bundle):
    run = two_operations(bundle, TWO.format("wide(n) if n > 99 else 0")).verify()
    assert problems(run)["too-little-coverage"]["operation"] == "narrow"


def test_operations_that_each_use_a_part_of_shared_code_meet_the_gate_together(bundle):
    two_operations(bundle, f"def wide(n):\n{LADDER}\ndef narrow(n):\n    return wide(0) + n\n").verify().passes()


def test_a_gate_that_the_manifest_sets_must_be_measured(bundle):
    operation = f'[operations.op]\ncommand = ["sh", "m.sh"]\nargv = ["{{{{ n }}}}"]\n{DIGIT}\n'
    bundle.write({"modernize.toml": SIDES + operation, "legacy/m.sh": "echo $1", "modern/m.sh": "echo $1"})
    bundle.verify().passes()
    bundle.write({"modernize.toml": f"{SIDES}{operation}[gate]\nmin_coverage = 70"})
    assert problems(bundle.verify()).keys() == {"no-coverage"}


def test_with_no_coverage_one_answer_to_every_input_is_no_work(bundle):
    operation = f'[operations.op]\ncommand = ["sh", "m.sh"]\nargv = ["{{{{ n }}}}"]\n{DIGIT.replace("9", "29")}\n'
    bundle.write({"modernize.toml": SIDES + operation, "legacy/m.sh": "echo no db", "modern/m.sh": "echo no db"})
    assert problems(bundle.verify()).keys() == {"same-rejection"}


def test_a_domain_a_little_over_the_budget_is_searched_and_not_sampled(bundle):
    pair = (
        'call = "m.py:f"\ninputs.n = { type = "integer", minimum = 0, maximum = 139 }\ninputs.up = { type = "boolean" }'
    )
    write(bundle, "def f(n, up): return up and n > 93", "def f(n, up): return up and n >= 93", pair)
    for seed in range(2):
        assert bundle.verify("--cases", 190, "--seed", seed, "--fail-fast").finding["case"]["inputs"]["n"] == 93


def test_saved_cases_run_at_any_depth(bundle):
    case = {"operation": "op", "inputs": {"n": 3}, "legacy": {"result": 4}}
    write(bundle, "def f(n): return n").write({"cases/2023/march/A.JSON": json.dumps(case), "cases/._a.json": b"\0"})
    assert bundle.verify().finding["case"]["inputs"] == {"n": 3}


def test_saved_cases_that_cannot_be_listed_are_refused(bundle, monkeypatch):
    write(bundle, "def f(n): return n").write({"cases/locked/a.json": "{}"})
    scandir = os.scandir

    def scan_as_another_user(path):  # Root may read any folder.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scan_as_another_user)
    with pytest.raises(BundleError, match="locked cannot be read: Permission denied"):
        Bundle(bundle.folder).saved_case_files()


def test_a_dead_branch_of_a_helper_is_shared_among_its_callers(bundle):
    helper = "def connect():\n    if __name__ == 'a':\n        return 1\n    if __name__ == 'b':\n        return 2\n"
    callers = "".join(
        f"def {name}(n):\n    connect()\n    if n > 4:\n        return n\n" for name in ("wide", "narrow")
    )
    report = two_operations(bundle, helper + callers).verify().passes()
    assert [each["coverage"]["legacy"]["branches"] for each in report["operations"]] == [5, 5]


def test_a_case_under_another_ending_is_refused_and_notes_are_not(bundle):
    write(bundle, "def f(n): return n").write({"cases/README.md": 'Each has an "operation": see the manual.'})
    bundle.verify().passes()
    bundle.write({"cases/a.json.txt": json.dumps({"operation": "op", "inputs": {"n": 3}})})
    bundle.verify().refuses("a.json.txt holds a case", "End its name in .json")
