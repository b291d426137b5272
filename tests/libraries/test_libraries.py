"""The binding `library`, mostly with no manifest."""

import subprocess
import sys

import pytest
from support import manifest, modernize

METER = """
class Meter:
    def __init__(self, limit: int = 3):
        self._limit, self._readings = limit, []

    def read(self, value: int) -> None:
        self._readings = [*self._readings, value][-3:]

    def peak(self) -> int:
        if not self._readings:
            raise LookupError("no reading")
        return max(self._readings)
"""
BOOKING = """
from dataclasses import dataclass
from datetime import date
from enum import Enum
from pathlib import Path


class Room(Enum):
    SINGLE = 40
    DOUBLE = 65


@dataclass
class Stay:
    room: Room
    start: date
    nights: int


def price(stay: Stay, *, extras: set[str] = frozenset(), voucher: bytes = b"") -> int:
    return stay.room.value * stay.nights + 5 * len(extras) - len(voucher) + (stay.start.weekday() == 5)


def invoice_file(folder: Path, size: tuple[int, int]) -> Path:
    return folder / f"{size[0]}x{size[1]}.pdf"
"""
CODES = """
def parse(text, kinds):
    prefix, _, number = text.partition("/")
    if prefix not in kinds or len(number) != 6:
        raise ValueError(text)
    return kinds[prefix](int(number[:3]) + int(number[3:]))
"""


def sides(bundle, name, source, old="", new=""):
    assert not old or source.count(old) == 1
    return bundle.write({f"legacy/{name}": source, f"modern/{name}": source.replace(old, new) if old else source})


def declared(bundle, source, old="", new=""):
    return sides(bundle, "m.py", source, old, new).write({"modernize.toml": manifest('library = "m.py"')})


def case(*lines):
    return {"operation": "op", "inputs": {"lines": ["import m", *lines]}}


def test_a_fault_that_needs_a_history_is_shown_as_lines_that_run(bundle):
    run = sides(bundle, "meter.py", METER, "[-3:]", "[-2:]").verify("--fail-fast", "--operation", "library")
    lines = run.finding["case"]["inputs"]["lines"]
    assert [line.partition("(")[0] for line in lines] == [
        *("import meter", "meter_2 = meter.Meter"),
        *["meter_2.read"] * 3,
        "meter_2.peak",
    ]
    assert f"    {lines[-1]}\n" in run.output
    program = "\n".join([*lines[:-1], f"print({lines[-1]})"])
    printed = [
        subprocess.check_output([sys.executable, "-Bc", program], cwd=bundle.folder / side)
        for side in ("legacy", "modern")
    ]
    assert printed[0] != printed[1]
    assert bundle.replay(run.finding["case"]).code == 1


def test_a_port_may_keep_its_private_state_in_another_way(bundle):
    ported = METER.replace("[*self._readings, value][-3:]", "[value, *self._readings][:3]")
    bundle.write({"legacy/meter.py": METER, "modern/meter.py": ported})
    bundle.write({"modernize.toml": manifest('library = "meter.py"').replace("min_coverage = 0", "")})
    [operation] = bundle.verify("--cases", 200).passes()["operations"]
    assert operation["coverage"]["legacy"]["covered"] == 2


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [("== 5)", "== 6)", "datetime.date("), ("- len(voucher)", "", "voucher=b"), ("x{size[1]}", "x{size[0]}", "Path(")],
)
def test_real_values_come_from_hints(bundle, old, new, shown):
    finding = sides(bundle, "booking.py", BOOKING, old, new).verify("--fail-fast", "--cases", 300).finding
    assert shown in "\n".join(finding["case"]["inputs"]["lines"])


@pytest.mark.parametrize(
    ("file", "test"),
    [
        ("tests/test_codes.py", "from codes import parse\n\ndef test_it():\n    parse('INV/000000', {'INV': str})\n"),
        ("README.md", "```\n>>> import codes\n>>> codes.parse('INV/000000', {'INV': lambda n: -n})\n0\n```\n"),
    ],
)
def test_the_projects_tests_give_valid_arguments_which_the_search_varies(bundle, file, test):
    sides(sides(bundle, file, test), "codes.py", CODES, ") + int(", ") - int(")
    finding = bundle.verify("--fail-fast", "--cases", 300).finding
    assert "'INV/" in finding["case"]["inputs"]["lines"][-1]


def test_a_lost_name_a_changed_constant_and_a_changed_argument_each_differ(bundle):
    source = "RATE = 3\n\ndef old_name():\n    return 1\n\ndef top(items: list[int]):\n    return sorted(items)[-1:]\n"
    ported = source.replace("3", "4").replace("old_name", "new_name")
    ported = ported.replace("return sorted(items)", "items.sort()\n    return items")
    findings = declared(bundle, source).write({"modern/m.py": ported}).verify("--cases", 100).findings
    lasts = {each["case"]["inputs"]["lines"][-1].partition("(")[0] for each in findings}
    assert lasts == {"m.RATE", "m.old_name", "m.top"}


def test_a_wrong_type_and_endless_work_end_a_case_and_a_port_that_hangs_differs(bundle):
    source = """
        import itertools

        def double(n):
            return n + n * 1

        def count():
            return itertools.count()

        def spin(n: int):
            while n > 100:
                pass
    """
    declared(bundle, source, "n + n * 1", "2 * n if n else 0").edit("modernize.toml", "[run]", "[run]\ntimeout = 1")
    assert "wrong-type" in bundle.replay(case("m.count()", "m.double(None)")).output
    hidden = bundle.verify("--cases", 60).passes()["operations"][0]["hidden"]
    assert "too-much" in {each["value"] for each in hidden}
    bundle.edit("modern/m.py", "n > 100", "n > 5")
    assert bundle.replay(case("m.spin(6)")).replay["differences"][0]["modern"] == "timed out"


def test_an_exported_suite_holds_the_lines_and_fails_on_a_fault(bundle):
    suite = declared(bundle, METER).folder / "suite"
    assert modernize("export", bundle.folder, "--out", suite, "--cases", 60, "--sandbox", bundle.sandbox)[0] == 0
    assert subprocess.run([sys.executable, "-m", "pytest", "-q", suite], cwd=suite).returncode == 0
    bundle.edit("modern/m.py", "max(self._readings)", "max(self._readings) + 1")
    assert subprocess.run([sys.executable, "-m", "pytest", "-qx", suite], cwd=suite).returncode == 1


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ('library = "gone"', "there is no Python module there"),
        ('legacy.library = "m.py"\nmodern.call = "m.py:f"', "Bind both as a `library`"),
        ('library = "m.py"\ninputs.n = { type = "integer" }', "makes its own calls"),
    ],
)
def test_a_wrong_manifest_names_its_mend(bundle, operation, said):
    sides(bundle, "m.py", METER).write({"modernize.toml": manifest(operation)}).verify().refuses(said)


def test_a_call_is_not_measured_against_code_that_only_a_computed_name_could_reach(bundle):
    plugins = "".join(f"def plugin_{n}(x):\n    if x:\n        return {n}\n\n" for n in range(20))
    source = "import importlib\n\ndef sign(n):\n    importlib.import_module('os')\n    if n < 0:\n        return -1\n"
    toml = manifest('call = "m.py:sign"\ninputs.n = { type = "integer" }').replace("min_coverage = 0", "")
    report = (
        sides(sides(bundle, "m.py", source), "plugins.py", plugins)
        .write({"modernize.toml": toml})
        .verify("--cases", 30)
    )
    assert report.passes()["coverage"]["legacy"]["branches"] == 2


def test_a_guessed_library_has_its_requests_answered(bundle):
    source = """
        import json
        from urllib.request import urlopen

        class Rates:
            def convert(self, *, pence: int):
                return pence * json.load(urlopen("https://rates.example/latest"))["rate"] // 2
        """
    test = "from rates import Rates\n\ndef test_it():\n    Rates()\n"
    sides(sides(bundle, "test_rates.py", test), "rates.py", source, "// 2", "// 3")
    assert ".convert(pence=" in bundle.verify("--fail-fast", "--cases", 100).finding["case"]["inputs"]["lines"][-1]


def test_a_list_that_the_tests_leave_empty_is_filled(bundle):
    test = "from m import last\n\ndef test_it():\n    last([])\n"
    sides(sides(bundle, "test_m.py", test), "m.py", "def last(items):\n    return list(items)[-1:]\n", "-1:", ":1")
    assert bundle.verify("--fail-fast", "--cases", 200).finding


def test_a_call_that_takes_all_the_memory_ends_its_case(bundle):
    source = "def size(n: int):\n    return len(bytearray(b'a') * 10**9 * 3) if n == 3 else n\n"
    declared(bundle, source).write({"modern/m.py": source})
    run = bundle.verify("--cases", 40)
    assert run.passes() and "too-much" in run.output


def test_what_else_callers_rely_on(bundle):
    source = """
        import enum
        import os
        import time

        class Tier(enum.Enum):
            SILVER = 2

        class Refused(ValueError):
            pass

        class _Dice:
            def roll(self, sides: int):
                return sides + 1

        roll = _Dice().roll

        def price(net: int, vat=20):
            return net + vat

        def level():
            return os.environ.get("SHOP_LEVEL", "3")

        def scaler(by: int):
            return lambda n: n * by

        class Ticket:
            def __init__(self):
                self._made = time.time()

            def is_valid(self):
                return time.time() - self._made < 2
        """
    ported = source.replace("= 2\n", "= 3\n").replace("ValueError", "KeyError").replace("sides + 1", "sides")
    ported = ported.replace("vat", "tax").replace("LEVEL", "LVL").replace("n * by", "n + by").replace("< 2", "< 99")
    findings = declared(bundle, source).write({"modern/m.py": ported}).verify("--cases", 300).findings
    said = "\n".join(line for each in findings for line in each["case"]["inputs"]["lines"])
    expected = (
        "Tier.SILVER.value",
        "issubclass(m.Refused, ValueError)",
        "m.roll(",
        "vat=",
        "SHOP_LEVEL",
        "scaler(",
        "sleep(",
    )
    assert not [part for part in expected if part not in said]
