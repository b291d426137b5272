"""Probes on real interpreters: they change nothing, and record what happened."""

import json
import textwrap
from dataclasses import replace
from datetime import date

import pytest
from support import manifest, run_with_and_without_probes

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.formats.probes import Record, Seen
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.jobs import Job, Limits
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.side import Side

NUMBER = 'inputs.n = { type = "integer" }'
CALL = f'legacy.call = "main.py:run"\nmodern.call = "main.py:run"\n{NUMBER}'
PROGRAM = f'legacy.program = "main.py"\nmodern.program = "main.py"\nargv = ["{{{{ n }}}}"]\n{NUMBER}'
both_pythons = pytest.mark.parametrize("python", ["python2.7", "python3.12"])

EVERY_CONSTRUCT = """
import collections, math, re, sys
from decimal import Decimal
from fractions import Fraction
from parts import helper

calls = []

def noting(name, result):
    def method(self, *others):
        calls.append(name)
        return result
    return method

NAMES = "lt gt eq ne contains bool nonzero len float int index hash floordiv div mod abs round getitem".split()
RESULTS = {"float": 1.5, "bool": False, "nonzero": False}
METHODS = dict(("__%s__" % name, noting(name, RESULTS.get(name, 1))) for name in NAMES)
SPIES = [type("Spy", (base,), METHODS)() for base in (object, int, str, dict, list, tuple, Decimal)]

class Base(object):
    def get(self, key):
        return key

class Child(Base):
    "The class's text."
    limit = 3 if len(sys.argv) > 1 else 4

    def get(self, key):
        "The method's text."
        return super(Child, self).get(key), sorted(locals())

def said(value):
    calls.append(value)
    return value

def attempt(action):
    try:
        action()
    except Exception as problem:
        calls.append(repr(problem))

def halves(n):
    while n > 0:
        n //= 2
        if (yield n) == (yield -n):
            continue
    else:
        yield "end"

def main(n):
    for spy in SPIES:
        for action in (
            lambda: 1 if spy and n else 2, lambda: 0 < spy < 5, lambda: spy in [1, spy], lambda: n in spy,
            lambda: spy[n], lambda: {1: 2}.get(spy), lambda: max(spy, n), lambda: min([spy, spy]), lambda: abs(spy),
            lambda: int(spy), lambda: round(spy), lambda: spy // 2, lambda: spy % 2, lambda: "abc"[:spy],
            lambda: [1 for each in [spy] if each or not each], lambda: sorted([1, 2], key=lambda each: spy),
        ):
            attempt(action)
    for action in (
        lambda: n // 0, lambda: {}[n], lambda: Decimal("sNaN") < n, lambda: int(float("inf")), lambda: max([]),
        lambda: sorted([1], key=None), lambda: sorted([1, 2], key=3), lambda: 10 ** 400 > float(n),
    ):
        attempt(action)
    stream = iter(range(6))
    rows = [(n % 3, "b"), (1, "a")]
    rows.sort(key=lambda row: row[0])
    for row in rows:
        if row[0] == 2:
            break
    else:
        calls.append("no break")
    print([
        said(1) < said(n) <= said(5) != said(6), said(n) or said(0) and said(7), 2 in stream, max(stream), rows,
        list(halves(n)), Child().get(n), Child.__doc__, Child.get.__doc__, Child.limit, helper.sign(n), helper.__file__,
        collections.defaultdict(list)[n], str(n).startswith(("1", "-")), re.sub("[0-4]", "x", str(n)), n / 2,
        Fraction(n, 3) > 1, (Decimal(n) / 8).quantize(Decimal("0.01")), math.floor(n / 4.0), "%.1f" % (n / 4.0),
        divmod(n, 4), {each: 1 for each in range(3) if each != n}, max(n, 2, said(3)),
        sorted(name for name in globals() if name[:2] != "__"),
    ])
    print(calls)
    if n == 7:
        return helper.fails(
            n)

if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
"""
HELPER = """
def sign(n):
    if n < 0: return -1
    elif n:
        return 1
    return 0

def fails(n):
    if n == 0:
        pass
    return 1 + {"a": 1}[n] // 2
"""


def run(bundle, python, files, numbers, operation=CALL):
    """The map, and for each number its trace and its record. The trace is the same with probes and without."""
    files = {"main.py": files} if isinstance(files, str) else files
    bundle.write({"modernize.toml": manifest(operation, legacy=python), "modern/main.py": ""})
    bundle.write({f"legacy/{name}": text for name, text in files.items()})
    probes, pairs = run_with_and_without_probes(bundle, "legacy", [Step("op", {"n": n}) for n in numbers])
    assert not probes.left_out
    for plain, probed in pairs:
        assert (probed.channels, probed.failure) == (plain.channels, plain.failure)
    return probes, [(probed, Record().read(probed.probes, probes)) for _, probed in pairs]


def taken(probes, record):
    return {(probes.branches[at].line, probes.branches[at].arm): count for at, count in record.branches.items()}


def operands(probes, record, line):
    return [each[1:] for each in record.numbers + record.texts if probes.comparisons[each[0]].line == line]


def functions(probes):
    entries = (probes.branches[at] for at in probes.reachable["op"])
    return {each.condition.removeprefix("def ") for each in entries if each.kind == "entry"}


@both_pythons
def test_probes_change_no_result_error_or_call_of_a_special_method(bundle, python):
    files = {"main.py": EVERY_CONSTRUCT, "parts/__init__.py": "", "parts/helper.py": HELPER}
    probes, runs = run(bundle, python, files, [-3, 0, 2, 7], PROGRAM)
    assert [trace.channels["exit"] for trace, _ in runs] == [0, 0, 0, 1]
    assert "KeyError: 7" in runs[3][0].channels["stderr"]
    for _, record in runs:
        assert {probes.branches[at].file for at in record.branches} == {"main.py", "parts/helper.py"}


def test_newer_syntax_and_annotations_are_kept(bundle):
    source = """
    from __future__ import annotations
    import asyncio
    from dataclasses import dataclass, fields
    type Small[T] = list[T]

    @dataclass
    class Point:
        x: tuple[int, 1 < 2] = 0

    async def count(n: dict[str, int]):
        for each in range(n):
            yield each

    async def total(n):
        return [each async for each in count(n) if await asyncio.sleep(0, each) < await asyncio.sleep(0, 2)]

    def run(n):
        match n:
            case 1 | 2:
                n += 1
            case int() if (twice := n * 2) > 10:
                n = twice
        try:
            raise ExceptionGroup("", [ValueError()])
        except* ValueError:
            n += 1
        return f"{n / 8:.2f} {n > 1 = }", fields(Point)[0].type, count.__annotations__, asyncio.run(total(n))
    """
    probes, runs = run(bundle, "python3.12", source, [2, 4, 6])
    assert [trace.channels["error"] for trace, _ in runs] == [None] * 3
    arms = [(19, "case 1 | 2"), (18, "no case"), (21, "case int() if (twice := n * 2) > 10")]
    for (_, record), arm in zip(runs, arms, strict=True):
        assert taken(probes, record).keys() & {*arms, (25, "caught")} == {arm, (25, "caught")}
    as_codes = [(Seen.BELOW, b"4", b"1"), (Seen.BELOW, b"4", b"2")]
    assert operands(probes, runs[1][1], 18) == [(Seen.ABOVE, 4, 1), (Seen.ABOVE, 4, 2), *as_codes]


@both_pythons
def test_branches_have_their_lines_arms_and_counts(bundle, python):
    source = """
    import sys
    def run(n):
        for each in range(n):
            if each % 2 == 0 and n > 1:
                continue
        while n > 1:
            n -= 1
        try:
            int("x" if n else "1")
        except ValueError:
            n = [each for each in (1, 2, 3) if each > n]
        try:
            sys.stdout.write("done")
        except IOError:
            pass
    """
    probes, [(_, record)] = run(bundle, python, source, [3])
    assert taken(probes, record) == {
        (2, "called"): 1,
        (3, "entered"): 3,
        (3, "exhausted"): 1,
        (4, "true"): 2,
        (4, "false"): 1,
        (6, "true"): 2,
        (6, "false"): 1,
        (9, "true"): 1,
        (10, "caught"): 1,
        (11, "true"): 2,
        (11, "false"): 1,
    }
    by_place = {(branch.line, branch.arm): branch for branch in probes.branches}
    assert (by_place[4, "true"].condition, by_place[4, "true"].body) == ("each % 2 == 0 and n > 1", (5, 5))
    assert "n > 1" in [probes.comparisons[at].text for at in by_place[4, "false"].comparisons]
    assert (by_place[10, "caught"].kind, by_place[14, "caught"].kind) == ("branch", "device")


@both_pythons
def test_comparisons_have_their_operands(bundle, python):
    source = """
    import datetime, re
    from decimal import Decimal
    def run(n):
        [each * n >= 22 for each in (1, 4, 9)]
        1 < n < Decimal("5.5")
        "GOLD" == "G%d" % n
        {"A": 1, "B": 2}.get("AB"[n - 4])
        ("SAVE%d" % n).startswith("TAKE")
        re.match("[a-z]+", str(n))
        "2024-03-0%d" % n > "2000-02-29"
        datetime.timedelta(n) > datetime.timedelta(hours=12)
        max([3, n, 5], key=lambda each: -each * -2)
        (Decimal(n) / 8).quantize(Decimal("0.01"))
        -n // 4
        "abcdefg"[:n]
        not [n] * n
        [each < 10 ** 6 for each in range(10 ** 5)]
    """
    probes, [(_, record)] = run(bundle, python, source, [5])
    expected = {
        4: [(Seen.BELOW | Seen.ABOVE, 20, 22)],
        5: [(Seen.BELOW, 1, 5), (Seen.BELOW, 5, 5.5)],
        6: [(Seen.BELOW, b"G5", b"GOLD")],
        7: [(Seen.BELOW, 1, 2), (Seen.BELOW, b"B", b"A"), (Seen.EQUAL, b"B", b"B")],
        8: [(Seen.BELOW, b"SAVE", b"TAKE")],
        9: [(Seen.BELOW | Seen.PATTERN, b"5", b"[a-z]+")],
        10: [(Seen.ABOVE, date(2024, 3, 5).toordinal(), date(2000, 2, 29).toordinal())],
        11: [(Seen.ABOVE, 5, 0.5)],
        12: [(Seen.EQUAL, 10, 10)],
        13: [(Seen.EQUAL, 0.5, 0.5), (Seen.ABOVE, 62.5, 0), (Seen.EQUAL, 0, 0)],
        14: [(Seen.BELOW, 0.25, 0.5), (Seen.BELOW, -1.25, 0)],
        15: [(Seen.ABOVE, 7, 5)],
        16: [(Seen.ABOVE, 5, 0)],
        17: [(Seen.BELOW, 255, 10**6)],
    }
    for line, each in expected.items():
        assert set(operands(probes, record, line)) == set(each), line


@both_pythons
def test_each_ending_leaves_a_record_with_what_loading_did(bundle, python):
    source = """
    import os, sys
    def limit():
        return 2
    LIMIT = limit()
    def run(n):
        global kept
        if n == LIMIT:
            os._exit(3)
        kept = open("left-open", "w") if n == 3 else sys.exit(4)
        os.remove("left-open")
    """
    probes, runs = run(bundle, python, source, [2, 3, 4])
    for (_, record), arm in zip(runs, [(7, "true"), (9, "true"), (9, "false")], strict=True):
        assert taken(probes, record)[2, "called"] == taken(probes, record)[arm] == 1


def test_an_operation_reaches_only_what_it_can_call(bundle):
    files = {
        "main.py": """
            import json
            import rules
            from shapes import Square as Shape
            HANDLERS, UNUSED = {}, {}
            def register(function):
                HANDLERS[function.__name__] = function
                return function
            @register
            def registered(): pass
            def total(): pass
            def in_table(): pass
            def in_unused_table(): pass
            TABLE = [in_table]
            OTHER_TABLE = [in_unused_table]
            class Encoder(json.JSONEncoder):
                def default(self, value): pass
            def run(n):
                total = rules.used(HANDLERS, TABLE, Encoder)
                return Shape().area(), total
            if __name__ == "__main__":
                total()
        """,
        "rules.py": "def used(*_): pass\ndef run(): unused()\ndef unused(): pass\n",
        "shapes.py": """
            class Square:
                def __init__(self): pass
                def area(self): return getattr(self, "side_" + "a")()
                def side_a(self): pass
                def perimeter(self): pass
            class Circle:
                def __len__(self): pass
        """,
        "tests/test_main.py": "def test(): pass",
        "vendor/library.py": "def used(): pass",
    }
    probes, _ = run(bundle, "python3.12", files, [1])
    expected = {"run", "register", "registered", "in_table", "default", "used", "__init__", "area", "side_a"}
    assert functions(probes) == expected
    assert {branch.file for branch in probes.branches} == {"main.py", "rules.py", "shapes.py"}


def test_a_request_reaches_only_the_routes_that_can_match(bundle):
    source = """
    class App:
        def get(self, path): return lambda function: function
        post = get
        def __call__(self, environ, start):
            start("200 OK", [])
            return [b""]
    app = App()
    @app.get("/")
    def home(): pass
    @app.get("/orders/{number}")
    def show(): pass
    @app.post("/orders/{number}")
    def change(): pass
    @app.get("/users/{number}")
    def user(): pass
    """
    operation = f'http = "GET /orders/{{{{ n }}}}"\napp = "main:app"\n{NUMBER}'
    probes, _ = run(bundle, "python3.12", source, [1], operation)
    assert functions(probes) == {"get", "__call__", "show"}


@both_pythons
def test_the_measured_figures_are_those_of_coverage_py(bundle, python):
    source = """
    def run(n):
        for each in range(n):
            if each > 5:
                return each
        while True:
            n -= 1
            if n < 0:
                break
        if n == 9:
            n = 0
    """
    own_report = """
    import coverage, json, sys
    measuring = coverage.Coverage(data_file=None, branch=True, include="/app/main.py")
    measuring.start()
    import main
    main.run(0), main.run(2)
    measuring.stop()
    measuring.json_report(outfile="report.json")
    sys.stdout.write(json.dumps(json.load(open("report.json"))["totals"]))
    """
    bundle.write({"modernize.toml": manifest(CALL, legacy=python), "legacy/main.py": source, "modern/main.py": ""})
    opened = OpenedBundle(bundle.folder)
    side = Side(opened, "legacy", list(opened.operations.values()))
    backend = open_backend(bundle.sandbox, lambda task, line: None)
    try:
        side.build(backend)
        side.bind(opened.operations["op"], side.runtime.layouts(opened.operations["op"]))
        cases = [[Step("op", {"n": n})] for n in (0, 2)]
        measured, unrun, again = side.measure([(["op"], cases), (["op"], []), (["op"], cases)])
        assert again == measured and not unrun.covered
        tool = side.runtime.meter().tree
        sandbox = Sandbox(backend, replace(side._layout, trees=[*side._layout.trees, tool]))
        command = [side.runtime.version_command()[0], "-c", textwrap.dedent(own_report)]
        done = sandbox.run_one(Job(command, Limits(60, 2**20, 2**30), {"PYTHONPATH": f"/app:{tool.mount}"}))
    finally:
        backend.close()
    totals = json.loads(done.stdout)
    assert (len(measured.covered), len(measured.branches)) == (totals["covered_branches"], totals["num_branches"])
    missed = [branch for at, branch in enumerate(measured.branches) if at not in measured.covered]
    assert [(each.line, each.condition, each.arm) for each in missed] == [
        (3, "each > 5", "true"),
        (9, "n == 9", "true"),
    ]


HOT_LOOP = """
import re, sys
TABLE = {"rows": {0: 0, 1: 0}}
def fee(amount):
    return 1 if 0 <= amount < 50 else 2
def run(n):
    calls = []
    sys.setprofile(lambda frame, event, _: "observers" in frame.f_code.co_filename and calls.append(event))
    for turn in range(n):
        TABLE["rows"][turn % 2] += fee(turn % 100)
        if str(turn)[:2] == "x" or re.match("x", "y") or max(turn, 1, 2) // 3 < 0:
            pass
        if turn > 2500 and turn - 2990 == 9:
            TABLE["rows"][0] = [each for each in range(5) if each % 2]
            break
    sys.setprofile(None)
    TABLE["rows"].update({0: 0, 1: 0})
    return len(calls)
"""


@both_pythons
def test_a_hot_loop_stops_calling_its_probes_and_a_late_branch_still_counts(bundle, python):
    bundle.write({"modernize.toml": manifest(CALL, legacy=python), "legacy/main.py": HOT_LOOP, "modern/main.py": ""})
    steps = [Step("op", {"n": n}) for n in (3, 1500, 2500, 3000, 3, 1500)]
    probes, pairs = run_with_and_without_probes(bundle, "legacy", steps)
    calls = [probed.channels["result"] for _, probed in pairs]
    records = [Record().read(probed.probes, probes) for _, probed in pairs]
    assert 0 < calls[0] < calls[2] <= calls[1]
    assert records[4:] == records[:2]
    assert taken(probes, records[2]).keys() - taken(probes, records[3]).keys() == {(8, "exhausted")}
    late = taken(probes, records[3])
    assert (late[12, "true"], late[13, "true"], late[13, "false"], late[8, "entered"]) == (1, 2, 3, 256)
    assert (Seen.BELOW, -234, 9) in operands(probes, records[3], 12)


@both_pythons
def test_the_copies_without_probes_behave_as_the_plain_code(bundle, python):
    """Each latch has closed before the last call, whose results, errors and traceback are then compared."""
    warming = """
    out, sys.stdout = sys.stdout, open("/dev/null", "w")
    SPIES, every_spy = SPIES[:1], SPIES
    for _ in range(520):
        main(2), attempt(lambda: helper.fails(1))
        del calls[:]
    sys.stdout, SPIES = out, every_spy
    sys.exit("""
    source = EVERY_CONSTRUCT.replace("\n    sys.exit(", warming)
    _, [(trace, _)] = run(
        bundle, python, {"main.py": source, "parts/__init__.py": "", "parts/helper.py": HELPER}, [7], PROGRAM
    )
    assert "KeyError: 7" in trace.channels["stderr"]


def test_a_case_that_only_coverage_py_makes_too_slow_leaves_the_figures_to_the_probes(bundle):
    source = """
    import sys, time
    def run(n):
        time.sleep(600 * n * bool(sys.gettrace()))
        if n:
            return "reached"
    """
    operation = 'call = "main.py:run"\ninputs.n.enum = [0, 1]'
    bundle.write({"modernize.toml": manifest(operation, more="[run]\ntimeout = 2")})
    report = bundle.write({"legacy/main.py": source, "modern/main.py": source}).verify().passes()
    figures = report["coverage"]["legacy"]
    assert (figures["covered"], figures["branches"], figures["measured_by"]) == (2, 2, "probes")
    assert "no-coverage-tool" in [warning["name"] for warning in report["warnings"]]
