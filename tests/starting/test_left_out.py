"""A guessed manifest gives no pass where the port lacks or has changed legacy code that no case ran."""

import json
import re
import textwrap
import tomllib

import pytest
from support import Run, modernize

from modernize.engine.inference.inferring import infer
from modernize.engine.opening import open_bundle

SHOP = """
    LIMIT = 40
    BANDS = {'near': 1}

    def _rounded(cents):
        return cents // 5 * 5

    def _unused():
        return 0

    def postage(grams: int):
        deposit = 3
        return _rounded(grams) + deposit if grams > LIMIT else 0

    def deposit(*, crates):
        return _per_crate() * crates

    def _per_crate():
        return 150

    class Parcel:
        def __init__(self, grams):
            self._grams = grams

        @property
        def kilos(self):
            return self._grams // 1000

        def __str__(self):
            return 'parcel'
"""
PAGES = {
    "list.php": "<?php require 'inc/lib.php'; ?><p><?php echo shown($_GET['n']); ?></p><a href='about.php'>About</a>",
    "inc/lib.php": """<?php
        function shown($n) { return $n + 1; }
        class Till {
            var $float = 20;
            function __construct($drawer) {}
            function count_up($coins) { return $this->worth($coins) . " cents"; }
            private function worth($coins) { return $coins * 5; }
        }
    """,
    "inc/footer.php": "<hr><?php echo date('Y'); ?> Old Shop",
}


@pytest.fixture
def without_scripts(monkeypatch):
    """Scripts would run the methods and the keyword arguments that these tests leave out."""
    monkeypatch.setattr("modernize.engine.inference.inferring.rest_of_a_library", lambda *_, **__: [])


def opened(bundle):
    return open_bundle(bundle.folder, None, bundle.sandbox, None)


def init_without_scripts(bundle):
    Run(*modernize("init", bundle.folder, "--sandbox", bundle.sandbox), bundle.folder).refuses("library()", code=0)
    manifest = bundle.folder / "modernize.toml"
    manifest.write_text(re.sub(r"\[operations\.library\]\n(.+\n)*", "", manifest.read_text()))
    return bundle


def faults(bundle):
    """The names that keep a run from passing, each with the last word on it."""
    found = opened(bundle)
    named = {
        each.name: each.reason for each in found.left_out if "port lacks" in each.reason or "has changed" in each.reason
    }
    assert all(any(name in problem.message for problem in found.problems) for name in named)
    assert bool(named) == bool(found.problems)
    return {name: "missing" if "port lacks" in reason else "changed" for name, reason in named.items()}


def both(files):
    return {f"{side}/{name}": text for side in ("legacy", "modern") for name, text in files.items()}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def deposit(*, crates):", "def deposit(*, crates: int) -> int:\n    'Per crate.'  # Returned later.", {}),
        ("_grams", "_weight", {}),
        ("def _unused():\n    return 0", "", {}),
        ("cents // 5 * 5", "cents - cents % 5", {}),
        ("def deposit(*, crates):\n    return _per_crate() * crates", "", {"shop.py:deposit": "missing"}),
        ("150", "15", {"shop.py:_per_crate": "changed"}),
        ("// 1000", "// 100", {"shop.py:Parcel.kilos": "changed"}),
        ("def __str__", "def __repr__", {"shop.py:Parcel.__str__": "missing"}),
        ("'near': 1", "'near': 2", {"shop.py:BANDS": "changed"}),
    ],
)
def test_python_that_no_operation_runs_must_be_there_as_it_was(bundle, without_scripts, old, new, expected):
    source = textwrap.dedent(SHOP)
    assert old in source
    bundle.write(
        {**both({".python-version": "3.12"}), "legacy/shop.py": source, "modern/shop.py": source.replace(old, new)}
    )
    assert faults(bundle) == expected


def test_the_same_text_has_changed_if_what_it_uses_has(bundle, without_scripts):
    source = """
        from math import floor as whole
        RATES = {'day': 2, 'night': 3}
        def _capped(n): return min(n, 9)
        def day(n: int): return _capped(whole(n * RATES['day']))
        def night(*, n): return n * RATES['night']
        def share(*, n): return whole(n / 2)
        def most(*, n): return _capped(n)
    """
    bundle.write(both({"a.py": source})).edit("modern/a.py", "floor", "ceil").edit("modern/a.py", "3}", "4}")
    bundle.edit("modern/a.py", "def _capped", "def _cap").edit("modern/a.py", "_capped(whole", "_cap(whole")
    assert faults(bundle) == dict.fromkeys(("a.py:night", "a.py:share", "a.py:most"), "changed")


def test_python_2_and_3_have_one_text_for_the_same_code(bundle, without_scripts):
    source = """
        class Log(object):
            def __init__(self, out, *rest, **more):
                try:
                    with open(out) as file:
                        self.first = max(*rest, **more) - -1.5
                except IOError as problem:
                    raise ValueError(b'none', u'found')
                finally:
                    print 'opened'
        def twice(n):
            return n * 2
    """
    bundle.write({"legacy/log.py": source, "modern/log.py": source.replace("print 'opened'", 'print("opened")')})
    assert faults(bundle) == {}
    bundle.edit("modern/log.py", "max(*rest, **more)", "max(*rest)")
    assert faults(bundle) == {"log.py:Log.__init__": "changed"}


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("inc/lib.php", "function count_up(", "/** Adds. */\r\n public function Count_Up (", {}),
        ("inc/lib.php", "var $float", "public $float", {}),
        ("inc/lib.php", "$n + 1", "1 + $n", {}),
        ("inc/lib.php", "* 5", "* 6", {"inc/lib.php:Till::worth": "changed"}),
        ("inc/lib.php", "= 20", "= 2", {"inc/lib.php:Till": "changed"}),
        ("inc/lib.php", "function count_up", "function count", {"inc/lib.php:Till::count_up": "missing"}),
        ("inc/footer.php", "Old Shop", "Shop", {"inc/footer.php": "changed"}),
    ],
)
def test_php_that_no_operation_runs_must_be_there_as_it_was(bundle, file, old, new, expected):
    assert faults(bundle.write(both(PAGES)).edit(f"modern/{file}", old, new)) == expected


def test_a_page_or_a_script_that_the_port_lacks(bundle):
    bundle.write({**both(PAGES), "legacy/about.php": "<h1>Us</h1>", "legacy/nightly.py": "print('done')"})
    assert faults(bundle) == {"about.php": "missing", "nightly.py": "missing"}


def program(name, body, data=""):
    lines = [
        "IDENTIFICATION DIVISION.",
        f"PROGRAM-ID. {name}.",
        "DATA DIVISION.",
        *data.splitlines(),
        *body.splitlines(),
    ]
    return "".join(f"       {line}\n" for line in lines).encode()


def test_a_cobol_program_counts_as_run_only_if_it_is_called(bundle):
    using = ("PROCEDURE DIVISION USING N.\n    GOBACK.", "LINKAGE SECTION.\n01 N PIC 9.")
    main = "PROCEDURE DIVISION.\n    CALL 'INNER' USING N\n*>  CALL 'SPARE' USING N\n    STOP RUN."
    files = {"HELLO": program("HELLO", main, "WORKING-STORAGE SECTION.\n01 N PIC 9.")}
    files |= {name: program(name, *using) for name in ("INNER", "SPARE")}
    bundle.write({**{f"legacy/{name}.cbl": text for name, text in files.items()}, "modern/hello.py": "print()"})
    assert faults(bundle) == {"SPARE.cbl:SPARE": "missing"}


def test_the_manifest_of_init_keeps_watch_until_a_name_is_listed(bundle):
    bundle.write(both({"shop.py": SHOP}))
    init_without_scripts(bundle)
    bundle.edit("modern/shop.py", "150", "15")
    run = bundle.verify("--cases", 30)
    run.refuses("shop.py:_per_crate", "gate.leave_out", code=3)
    assert {"shop.py:deposit", "shop.py:Parcel.kilos"} < {each["name"] for each in run.report["left_out"]}
    bundle.edit("modernize.toml", "leave_out = []", 'leave_out = ["shop.py:_per_*"]').verify("--cases", 30).passes()


def test_only_a_run_tells_which_methods_were_exercised(bundle):
    source = """
        class Money:
            def __init__(self, cents):
                self.cents = cents
            def __add__(self, other):
                return Money(self.cents + other.cents)
            def get(self):
                return self.cents

        def doubled(cents: int):
            return {'sum': (Money(cents) + Money(cents)).cents}.get('sum')
    """
    bundle.write(both({"money.py": source})).edit(
        "modern/money.py", "self.cents + other.cents", "other.cents + self.cents"
    )
    init_without_scripts(bundle).verify("--cases", 20).passes()
    bundle.edit("modern/money.py", "return self.cents", "return 0")
    bundle.verify("--cases", 20).refuses("money.py:Money.get", code=3)


def test_an_operation_with_a_todo_is_not_run_and_gives_no_pass(bundle):
    script = "import json, sys\nfor name, n in json.load(sys.stdin):\n    print(f'{name.upper()} {n + 1}')\n"
    bundle.write(both({"shown.py": script, "half.py": "def half(n: int):\n    return n // 2\n"}))
    modernize("init", bundle.folder, "--sandbox", bundle.sandbox)
    found = opened(bundle)
    assert list(found.operations) == ["half"]
    assert [each.name for each in found.problems] == ["incomplete-operation"]


@pytest.mark.parametrize(
    ("files", "runtime", "is_doubted"),
    [
        ({"a.php": "<?php function f($x) { return $x; }"}, "php5.2", False),
        ({"a.php": "<?php function f($x) { return [$x]; }"}, "php5.6", False),
        ({"a.php": "<?php function f($x) { $d = new DateTime($x); return $d->diff($d); }"}, "php5.6", False),
        ({"a.php": "<?php function f($x) { return [session_register($x)]; }"}, "php5.6", True),
        ({"a.php": "<?php function f($x) { return $x ?? 1; }"}, "php7.4", False),
        (
            {"a.php": "<?php function f($x) { return $x ?: 1; }", "composer.json": '{"require": {"php": "^7.2"}}'},
            "php7.4",
            False,
        ),
        ({"a.php": "<?php function f($x) { if ($y->match($x)) { return array(1 => 2); } }"}, "php5.2", False),
        ({"a.py": "def f(x):\n    return x / 2\n", ".python-version": "3.12.1\r\n"}, "python3.12", False),
        ({"a.py": "def f(x):\n    return x / 2\n", "setup.cfg": "python_requires = >=3.9"}, "python3.12", False),
        ({"a.py": "def f(x):\n    return x / 2\n", "runtime.txt": "python-3.6.8"}, "python3.8", True),
    ],
)
def test_the_old_runtime_is_the_one_that_the_code_names_or_is_doubted(bundle, files, runtime, is_doubted):
    found = opened(bundle.write(both(files)))
    assert found.sides["legacy"].runtime == runtime
    assert [each.name for each in found.problems] == ["doubtful-guess"] * is_doubted


def test_python_2_with_a_backport_is_still_python_2(bundle):
    bundle.write({"legacy/a.py": "import enum\ndef f(x):\n    print x\n"})
    assert infer(bundle.folder, modern=None, sandbox=bundle.sandbox).tables["legacy"]["runtime"] == "python2.7"


NAMESAKES = {
    "net/name.py": "def from_text(text: str):\n    return text\n\ndef to_wire(n: int):\n    return n\n",
    "net/ttl.py": "def from_text(n: int):\n    return n + 1\n",
    "net/zone.py": "class Zone:\n    @staticmethod\n    def from_text(n: int):\n        return n > 7\n",
    ".python-version": "3.12",
}


def test_operations_of_one_name_are_told_apart_by_class_or_module(bundle):
    found = opened(bundle.write(both(NAMESAKES)))
    assert list(found.operations) == ["name.from_text", "to_wire", "ttl.from_text", "Zone.from_text"]


def test_a_function_is_not_paired_with_a_namesake_that_has_its_own_partner(bundle, without_scripts):
    bundle.write(both(NAMESAKES)).write({"modern/net/ttl.py": "", "modern/net/zone.py": NAMESAKES["net/ttl.py"]})
    bundle.write({"legacy/net/zone.py": "def from_text(n: int, *, origin):\n    return n\n"})
    assert faults(bundle) == {"net/ttl.py:from_text": "missing", "net/zone.py:from_text": "changed"}


def test_what_was_stored_under_a_numbered_name_still_opens(bundle, tmp_path):
    bundle.write(both(NAMESAKES)).edit("modern/net/zone.py", "n > 7", "n > 8")
    case = {"operation": "from_text_3", "inputs": {"n": 8}}
    bundle.replay(case).refuses("the sides differ", code=1)
    (tmp_path / "corpus/from_text_3").mkdir(parents=True)
    (tmp_path / "corpus/from_text_3/old.json").write_text(json.dumps(case))
    options = ["--operation", "from_text_3", "--corpus", tmp_path / "corpus", "--cases", 2]
    run = bundle.verify(*options)
    assert run.finding["case"] == {**case, "operation": "Zone.from_text"}
    (tmp_path / "baseline.json").write_text(json.dumps(run.report).replace("Zone.from_text", "from_text_3"))
    assert bundle.verify(*options, "--baseline", tmp_path / "baseline.json").report["findings"][0]["is_known"]
    bundle.write({"cases/old.json": json.dumps(case)})
    assert "from_text_3" in opened(bundle).operations


@pytest.mark.parametrize(
    "path", ['os.path.join("out", "sums.dat")', 'Path("out") / "sums.dat"', 'f"{base}/out/sums.dat"']
)
def test_a_port_may_put_a_files_path_together(bundle, path):
    source = program(
        "SUMS",
        "ENVIRONMENT DIVISION.\nINPUT-OUTPUT SECTION.\nFILE-CONTROL.\n    SELECT F ASSIGN TO 'out/sums.dat'.\n"
        "DATA DIVISION.\nFILE SECTION.\nFD F.\n01 R PIC X.\nPROCEDURE DIVISION.\n    OPEN OUTPUT F CLOSE F GOBACK.",
    ).replace(b"       DATA DIVISION.\n", b"", 1)
    bundle.write({"legacy/SUMS.cbl": source, "modern/sums.py": f"open({path}, 'w').close()\nprint()"})
    assert opened(bundle).manifest.operations["sums"].files == {}


@pytest.mark.parametrize(
    "read",
    ["$all = $_POST + $_GET; echo $all['tier'];", "extract($_POST); echo $tier;", "echo $_REQUEST['tier'];"],
)
def test_a_page_gets_the_old_request_however_it_reads_it(bundle, read):
    page = "<p><?php %s"
    bundle.write({"legacy/a.php": page % "echo $_POST['tier'];", "modern/a.php": page % read})
    keys = tomllib.loads(infer(bundle.folder, modern=bundle.folder / "modern").text())["operations"]["a"]
    assert (keys["http"], keys["form"]) == ("POST /a.php", "{'tier': tier}")


def test_a_hint_of_the_port_takes_no_value_from_the_old_code(bundle):
    old = "def fee(plan, days=1):\n    if days is None:\n        return 0\n    return days + (plan in ('a', 'b'))\n"
    new = "from typing import Literal\ndef fee(plan: Literal['a'], days: int = 1):\n    return days + 1\n"
    bundle.write({"legacy/fee.py": old, "legacy/.python-version": "3.12", "modern/fee.py": new})
    inputs = opened(bundle).manifest.operations["fee"].inputs
    assert inputs["plan"].enum == ["a", "b"] and inputs["days"].nullable
