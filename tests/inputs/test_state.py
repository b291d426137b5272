"""What earlier steps leave behind: memory in one process, and files that the legacy side stored."""

import json
import subprocess
import sys

import pytest
from cobol.bundles import program
from support import modernize, wide_manifest

from modernize.formats.entries import Entry
from modernize.languages.registry import language_of

QUICK = ("--cases", 200, "--jobs", 1)
N = 'inputs.n = { type = "integer", minimum = 0, maximum = 100000 }'


def python_pair(bundle, old, new, operation=f'call = "m.py:f"\n{N}', **keys):
    return bundle.write({"modernize.toml": wide_manifest(operation, **keys), "legacy/m.py": old, "modern/m.py": new})


def needs(finding):
    return [need["kind"] for need in finding["needs"]]


def steps(finding):
    return [(step["operation"], *step["inputs"].values()) for step in finding["case"]["steps"]]


def calls(*values, **keys):
    own = [{"operation": "op", "inputs": {"n": n}} for n in values]
    return {"operation": "op", "one_process": True, "steps": own, **keys}


def channel(run, side, name="result"):
    return [step[side].get(name) for step in run.replay["steps"]]


def test_a_spent_iterator_is_shrunk_to_two_calls_and_replayed_and_can_be_ruled_out(bundle):
    code = "BANDS = map(int, ['10', '20'])\ndef f(n):\n    return sum(n >= band for band in BANDS)\n"
    run = python_pair(bundle, code, code, legacy="python2.7").verify(*QUICK)
    finding = run.finding
    assert (steps(finding), needs(finding)) == ([("op", 0), ("op", 10)], ["repeated-calls"])
    assert "one_process = true" in run.output
    replayed = bundle.replay(finding["case"])
    assert (replayed.code, channel(replayed, "legacy"), channel(replayed, "modern")) == (1, [0, 1], [0, 0])
    assert bundle.replay({**finding["case"], "one_process": None}).code == 0

    bundle.edit("modernize.toml", "[gate]", '[run]\nnever = ["repeated-calls"]\n[gate]').verify(*QUICK).passes()
    assert bundle.replay(finding["case"]).code == 1


def test_a_memo_with_too_short_a_key_shows_in_php(bundle):
    code = """<?php
        function f($n, $gross) {
            static $known = array();
            if (!isset($known[KEY])) { $known[KEY] = $gross ? 2 * $n : $n; }
            return $known[KEY];
        }
    """
    text = wide_manifest(f'call = "m.php:f"\n{N}\ninputs.gross = {{ type = "boolean" }}', legacy="php8", modern="php8")
    sides = {"legacy/m.php": code.replace("KEY", '"$n/$gross"'), "modern/m.php": code.replace("KEY", "$n")}
    finding = bundle.write({"modernize.toml": text, **sides}).verify(*QUICK).finding
    assert sorted(steps(finding)) == [("op", 1, False), ("op", 1, True)]


def test_a_table_is_filled_and_the_case_is_cut_to_the_call_that_overflows_it(bundle):
    code = "SEEN = set()\ndef f(n):\n    if len(SEEN) < SIZE:\n        SEEN.add(n)\n    return n in SEEN\n"
    run = python_pair(bundle, code.replace("SIZE", "9"), code.replace("SIZE", "10")).verify(*QUICK)
    assert len(steps(run.finding)) == 10


def test_a_counter_is_taken_to_its_limit_though_there_is_no_input(bundle):
    code = "n = 0\ndef f():\n    global n\n    n += 1\n    if n > 3 * 111:\n        n = 1\n    return n\n"
    report = python_pair(bundle, code, code + "\n", 'call = "m.py:f"').verify(*QUICK).passes()
    [reason] = [each["reason"] for each in report["left_out"] if each["name"] == "calls"]
    assert 333 < int(reason.split()[2]) < 1000
    run = bundle.edit("modern/m.py", "n = 1", "n = 0").verify(*QUICK)
    assert (len(steps(run.finding)), needs(run.finding)) == (334, ["repeated-calls"])
    assert "op, 334 times:" in run.output


def test_code_gets_few_cases_of_several_calls_unless_it_shows_memory(bundle):
    def cases(code):
        report = python_pair(bundle, code, code + "\n").verify("--cases", 800, "--jobs", 1).passes()
        return report["operations"][0]["strategies"]["repeated-calls"]["cases"]

    code = "LOG = []\ndef f(n):\n    LOG.append(n)\n    return ANSWER\n"
    assert cases(code.replace("ANSWER", "n")) < 60 < cases(code.replace("ANSWER", "len(LOG)"))


def test_a_fault_that_needs_no_history_is_shown_as_one_call(bundle):
    code = "LOG = []\ndef f(n):\n    LOG.append(n)\n    return n\n"
    python_pair(bundle, code, code.replace("return n", "return n + (n % 9973 == 4001)"))
    finding = bundle.write({"cases/late.json": json.dumps(calls(1, 4001, 2))}).verify("--cases", 1).finding
    assert (finding["case"], needs(finding)) == ({"operation": "op", "inputs": {"n": 4001}}, [])


def test_operations_of_one_module_meet_and_each_is_blamed_for_its_own(bundle):
    code = """
        RATE = [1]
        def set_rate(n):
            RATE[0] = n
            return n
        def f(n):
            return n * RATE[0]
    """
    port = code.replace("RATE[0] = n", "RATE = [n]").replace("return n\n", "return n + (n > 50)\n")
    python_pair(bundle, code, port, more=f'[operations.rate]\ncall = "m.py:set_rate"\n{N}')
    alone, together = bundle.verify(*QUICK).findings
    assert alone["case"] == {"operation": "rate", "inputs": {"n": 51}}
    assert steps(together) == [("rate", 0), ("op", 1)]
    assert bundle.replay(together["case"]).code == 1


COUNTER = program(
    "COUNTER",
    """IF N = 9 STOP RUN END-IF
    ADD N TO SO-FAR
    MOVE SO-FAR TO TOTAL
    GOBACK""",
    data="01 SO-FAR PIC 9(6) VALUE 0.",
    linkage="01 N PIC 9.\n01 TOTAL PIC 9(6).",
    using="N TOTAL",
)
COUNTING = 'legacy.call = "COUNTER"\nmodern.call = "m.py:f"\ninputs.n = { type = "integer", minimum = 0, maximum = 8 }'
KEEPS_COUNT = "kept = 0\ndef f(n):\n    global kept\n    if n == 9:\n        return 0\n    kept += n\n    return kept\n"


def test_working_storage_is_kept_unless_the_program_is_initial_even_in_a_small_domain(bundle):
    files = {"legacy/COUNTER.cbl": COUNTER, "modern/m.py": "def f(n):\n    return n\n"}
    bundle.write({"modernize.toml": wide_manifest(COUNTING, legacy="gnucobol"), **files})
    assert steps(bundle.verify(*QUICK, "--fail-fast").finding) == [("op", 1), ("op", 0)]
    report = bundle.edit("legacy/COUNTER.cbl", "COUNTER.", "COUNTER IS INITIAL.").verify("--jobs", 1).passes()
    assert "repeated-calls" not in report["operations"][0]["strategies"]


def test_calls_after_only_one_side_has_ended_its_process_are_not_compared(bundle):
    text = wide_manifest(COUNTING.replace("8", "9"), legacy="gnucobol")
    run = bundle.write({"modernize.toml": text, "legacy/COUNTER.cbl": COUNTER, "modern/m.py": KEEPS_COUNT}).replay(
        calls(1, 2, 9, 3)
    )
    assert (run.code, channel(run, "legacy"), channel(run, "modern")) == (0, ["1", "3", "0", "3"], [1, 3, 0, 6])


def test_an_exported_suite_holds_the_port_to_what_the_legacy_side_remembers(bundle):
    bundle.write(
        {
            "modernize.toml": wide_manifest(COUNTING, legacy="gnucobol"),
            "legacy/COUNTER.cbl": COUNTER,
            "modern/m.py": KEEPS_COUNT,
        }
    )
    assert modernize("export", bundle.folder, "--sandbox", bundle.sandbox, *QUICK)[0] == 0

    def run_suite():
        arguments = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "exported_tests"]
        return subprocess.run(arguments, cwd=bundle.folder, capture_output=True, text=True)

    assert (done := run_suite()).returncode == 0, done.stdout
    bundle.edit("modern/m.py", "kept += n", "kept = n")
    assert "result: legacy" in run_suite().stdout


def test_an_indexed_file_may_stay_open_from_call_to_call(bundle):
    legacy = program(
        "REGISTER",
        """IF IS-OPEN = "N" OPEN OUTPUT KEYS MOVE "Y" TO IS-OPEN END-IF
        MOVE N TO K
        WRITE KEY-REC
        MOVE FS TO ANSWER
        GOBACK""",
        select='SELECT KEYS ASSIGN TO "keys.dat" ORGANIZATION INDEXED\nACCESS RANDOM RECORD KEY K FILE STATUS FS.',
        fd="FD KEYS.\n01 KEY-REC.\n05 K PIC 9.",
        data='01 IS-OPEN PIC X VALUE "N".\n01 FS PIC XX.',
        linkage="01 N PIC 9.\n01 ANSWER PIC XX.",
        using="N ANSWER",
    )
    text = wide_manifest('call = "REGISTER"\ninputs.n = { pic = "9" }', legacy="gnucobol", modern="gnucobol")
    run = bundle.write({"modernize.toml": text, "legacy/R.cbl": legacy, "modern/R.cbl": legacy}).replay(calls(2, 1, 2))
    assert (run.code, channel(run, "legacy")) == (0, ["00", "00", "22"])
    assert channel(run, "legacy", "files") == [{}, {}, {"keys.dat": [{"k": "1"}, {"k": "2"}]}]


@pytest.mark.parametrize("runtime", ["php5.2", "php8", "python2.7"])
def test_each_call_has_its_own_output_and_clock_and_an_exit_ends_the_process(bundle, runtime):
    php = "<?php function f($n) { static $t = 0; echo date('d'); if ($n == 9) { exit; } return $t += $n; }"
    python = """
        import sys, time
        T = []
        def f(n):
            sys.stdout.write(time.strftime("%d"))
            if n == 9:
                sys.exit()
            T.append(n)
            return sum(T)
    """
    file, code = ("m.php", php) if "php" in runtime else ("m.py", python)
    text = wide_manifest(f'call = "{file}:f"\n{N}', legacy=runtime, modern=runtime)
    case = calls(1, 2, 9, 3, 4)
    case["steps"][1]["after_days"] = 2
    run = bundle.write({"modernize.toml": text, f"legacy/{file}": code, f"modern/{file}": code}).replay(case)
    assert (run.code, channel(run, "legacy")) == (0, [1, 3, None, 3, 7])
    assert channel(run, "legacy", "stdout") == ["29", "02", "02", "02", "02"]


def test_a_file_that_is_still_buffered_is_no_difference(bundle):
    kept_open = "LOG = open('log', 'a')\ndef f(n):\n    LOG.write('%d\\n' % n)\n"
    python_pair(bundle, kept_open, "def f(n):\n    with open('log', 'a') as log:\n        print(n, file=log)\n")
    run = bundle.replay(calls(1, 2))
    assert (run.code, channel(run, "legacy", "files")[-1]) == (0, {"log": "1\n2\n"})


def test_a_workflow_shares_memory_between_a_call_and_an_app_only_if_it_or_its_case_says_so(bundle):
    code = """
        ITEMS = []
        def f(n):
            ITEMS.append(n)
        def app(environ, start):
            start("200 OK", [("Content-Type", "application/json")])
            return [b"%d" % len(ITEMS)]
    """
    more = '[workflows.w]\noperations = ["op", "count"]\n[operations.count]\nhttp = "GET /"\napp = "m.py:app"'
    case = {"workflow": "w", "steps": [{"operation": "op", "inputs": {"n": 1}}, {"operation": "count"}]}
    python_pair(bundle, code, code.replace("ITEMS.append(n)", "[*ITEMS, n]"), more=more)
    assert channel(bundle.replay(case), "legacy") == [None, 0]
    finding = bundle.verify(*QUICK, "--fail-fast").finding
    assert (steps(finding), needs(finding)) == ([("op", 0), ("count",)], ["repeated-calls"])

    bundle.edit("modernize.toml", "[workflows.w]", "[workflows.w]\none_process = true")
    assert channel(bundle.replay(case), "legacy") == [None, 1]
    assert needs(bundle.verify(*QUICK, "--fail-fast").finding) == []


def test_a_guess_puts_functions_that_share_a_variable_in_one_process(bundle):
    code = """
        CART = []
        def add(price):
            CART.append(price * 2)
        def total():
            return sum(CART)
        def double(price):
            return price * 2
    """
    bundle.write({"legacy/cart.py": code, "modern/cart.py": code})
    assert modernize("init", bundle.folder, "--sandbox", bundle.sandbox)[0] == 0
    text = (bundle.folder / "modernize.toml").read_text()
    assert 'operations = ["add", "total"]' in text
    assert "one_process = true" in text


STORES = """
    import os
    def f(n):
        old = open("FILE").read() if os.path.exists("FILE") else ""
        kept = [int(word) for word in old.split(SEPARATOR) if word] + [n]
        with open("FILE", "w") as out:
            out.write(SEPARATOR.join(map(str, kept)))
        return sum(kept)
"""


def stores(separator, file="sums"):
    return STORES.replace("SEPARATOR", repr(separator)).replace("FILE", file)


IGNORING = f'call = "m.py:f"\n{N}\ncompare.ignore = ["files"]'


@pytest.mark.parametrize("more", ["", '[workflows.w]\noperations = ["op"]'])
def test_the_port_has_to_read_what_the_legacy_side_stored(bundle, more):
    finding = python_pair(bundle, stores(","), stores(";"), IGNORING, more=more).verify(*QUICK, "--fail-fast").finding
    assert needs(finding) == ["stored-data"]
    assert [step.get("cut_over") for step in finding["case"]["steps"]] == [None, None, True]
    run = bundle.replay(finding["case"])
    assert (run.code, channel(run, "modern", "error")) == (1, [None, None, "ValueError"])


@pytest.mark.parametrize(
    ("file", "keys"), [("totals", ""), ("new/sums", 'files.sums = { modern.path = "new/sums" }')], ids=["own", "moved"]
)
def test_a_port_with_another_file_is_not_blamed(bundle, file, keys):
    python_pair(bundle, stores(","), stores(";", file), f"{IGNORING}\n{keys}")
    steps = [{"operation": "op", "inputs": {"n": n}, "cut_over": n == 3 or None} for n in (1, 2, 3)]
    run = bundle.replay({"operation": "op", "steps": steps})
    assert (run.code, channel(run, "modern")) == (0, [1, 3, 6])


def test_a_wrong_case_of_several_calls_is_refused(bundle):
    python_pair(bundle, "def f(n): pass", "def f(n): pass")
    bundle.replay(calls(1, inputs={"n": 1})).refuses("inputs", "belongs to one step")
    bundle.replay(calls()).refuses("the last step must be of op")
    bundle.replay(calls(steps=[{"operation": "po"}])).refuses("no operation `po`")


@pytest.mark.parametrize(
    ("runtime", "code", "keeps"),
    [
        ("python3.12", "import re\nRATES = {'a': 1}\ndef f(k, d=(1,)):\n    return RATES.get(k) or len(RATES)", False),
        ("python3.12", "class A:\n    X = 1\n    def f(self):\n        self.y = [A.X]", False),
        ("python3.12", "T = {}\ndef f(k):\n    T[k] = 1", True),
        ("python3.12", "T = [1]\ndef f(k):\n    own = T\n    own += [k]", True),
        ("python3.12", "T = {'a': []}\ndef f(k):\n    T['a'].append(k)", True),
        ("python3.12", "class A:\n    seen = []\n    def f(self):\n        self.seen.append(1)", True),
        ("python3.12", "def f(k, seen=[]): pass", True),
        ("python3.12", "def f(k):\n    f.last = k", True),
        ("python3.12", "import functools\n@functools.cache\ndef f(k): pass", True),
        ("python3.12", "from decimal import getcontext as c\ndef f(k):\n    c().clear_traps()", True),
        ("python3.12", "T = zip((1,), (2,))", True),
        ("python2.7", "def f(k):\n    print k", True),
        ("php8", "<?php class A { static function f($a) { return isset($a[1]); } }", False),
        ("php8", "<?php class A { private static $a; }", True),
        ("php8", "<?php function f() { global $a; }", True),
        ("php8", "<?php function f() { date_default_timezone_set('UTC'); }", True),
        ("gnucobol", "PROGRAM-ID. A-1 IS INITIAL.\nWORKING-STORAGE SECTION.", False),
        ("gnucobol", "PROGRAM-ID. A INITIAL.\nWORKING-STORAGE SECTION.\n01 B PIC X EXTERNAL.", True),
        ("gnucobol", "PROGRAM-ID. A.\nWORKING-STORAGE SECTION.", True),
    ],
)
def test_code_is_taken_to_keep_state_unless_it_plainly_cannot(runtime, code, keeps):
    language = language_of(runtime)
    assert language.may_keep_state({f"m{language.suffixes[0]}": Entry(code.encode())}) is keeps
