"""The clock and the time zone as inputs."""

import io
import json
import runpy
from datetime import UTC, datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
from support import modernize, wide_manifest

from modernize.engine import Port
from modernize.engine.values.sampling import Sampler
from modernize.formats.entries import Entry
from modernize.formats.moments import Timing, parse_clock
from modernize.formats.zones import clock_changes, zone_info, zone_names
from modernize.languages.time_reads import TimeUse, time_use
from modernize.sandboxes.zone_data import zone_data

CALL = 'call = "job.py:run"\ninputs.n = { type = "integer", minimum = 0, maximum = 3 }'
SECOND_PASS = {"clock": "2026-10-25T02:30:00+01:00", "timezone": "Europe/Berlin"}


def python_sides(legacy, modern, *, operation=CALL, more="", top="", runtime="python3.12"):
    code = "import time\nfrom datetime import date, datetime\n{}\ndef run(n):\n    return {}\n"
    return {
        "modernize.toml": wide_manifest(operation, legacy=runtime, more=more),
        "legacy/job.py": code.format(top, legacy),
        "modern/job.py": code.format(top, modern),
    }


def search(bundle, cases=200):
    return bundle.verify("--cases", cases, "--jobs", 1, "--fail-fast")


def kinds(finding):
    return [need["kind"] for need in finding["needs"]]


def test_the_listed_changes_of_every_zone_are_those_of_its_rule():
    random, files = Random(0), zone_data()
    for name in zone_names():
        content = files[f"zoneinfo/{name}"].content
        # With no rule at its end, a reader has only the list.
        listed = ZoneInfo.from_file(io.BytesIO(content[: content.rindex(b"\n", 0, -1)] + b"\n\n"))
        changes = [time for time in clock_changes(name) if 0 < time < 2**31 - 10**8]
        times = [time + step for time in changes[-4:] for step in (-1, 0)] + [random.randrange(2**31 - 10**8)]
        for time in times:
            ours, theirs = (datetime.fromtimestamp(time, zone) for zone in (listed, zone_info(name)))
            assert (ours.isoformat(), ours.tzname()) == (theirs.isoformat(), theirs.tzname()), name


def test_a_clock_means_the_same_once_it_has_been_stored_and_read():
    span = datetime(2020, 1, 1, tzinfo=UTC), datetime(2038, 2, 28, tzinfo=UTC)
    timing = Timing(parse_clock("2024-02-29T13:14:15"), "UTC", False, ("Europe/Berlin", "Pacific/Auckland"), span, True)
    sampler, varied = Sampler(Random(0)), timing.varied()
    assert timing.stored(timing.held(SECOND_PASS)) == SECOND_PASS
    for _ in range(500):
        stored = timing.stored({name: sampler.value(domain.others) for name, domain in varied.items()})
        assert timing.stored(timing.held(stored)) == stored
        assert parse_clock(stored["clock"]) <= span[1]


@pytest.mark.parametrize(
    ("name", "text", "use"),
    [
        ("a.py", "import json, b\nfrom datetime import date\ndate(2020, 1, 1)", TimeUse.NONE),
        ("a.py", "import os, arrow", TimeUse.POSSIBLE),
        ("a.py", "from datetime import date\r\nday = date.today\r\n", TimeUse.NAMED),
        ("a.php", "<?php echo update($date);", TimeUse.NONE),
        ("a.php", "<?php echo Date ('Y');", TimeUse.NAMED),
        ("a.php", "<?php query('SELECT CURDATE()');", TimeUse.NAMED),
        ("vendor/a.php", "<?php echo time();", TimeUse.POSSIBLE),
        ("a.cbl", "SUBTRACT 1 FROM DAY-COUNT", TimeUse.NONE),
        ("a.CBL", "000100 ACCEPT TODAY FROM\n000200     DATE YYYYMMDD.", TimeUse.NAMED),
        ("lib.jar", "PK", TimeUse.POSSIBLE),
    ],
)
def test_source_shows_whether_it_reads_the_time(name, text, use):
    assert time_use({name: Entry(text.encode()), "b.py": Entry(b"")}, (".py",)) is use


def test_a_fault_at_the_turn_of_the_year_says_so_everywhere_and_can_be_ruled_out(bundle):
    top = "TODAY = date.today()"
    bundle.write(python_sides("TODAY.year", "TODAY.isocalendar()[0]", top=top))
    run = search(bundle)
    finding = run.finding
    assert kinds(finding) == ["clock"]
    assert finding["case"]["timezone"] == "UTC"
    for name in ("report.html", "junit.xml", "report.sarif", "summary.md"):
        text = (run.out / name).read_text()
        assert finding["case"]["clock"] in text
        assert finding["needs"][0]["line"].splitlines()[0] in text
    replayed = bundle.replay(finding["case"])
    assert replayed.code == 1
    assert finding["case"]["clock"] in replayed.output
    bundle.write(
        python_sides("TODAY.year", "TODAY.isocalendar()[0]", top=top, more=f"[run]\n{finding['needs'][0]['line']}")
    )
    search(bundle).passes()
    assert bundle.replay(finding["case"]).code == 1


@pytest.mark.parametrize("test", ["date.today().day == 1", "datetime.now().hour == 5"])
def test_the_lines_for_a_day_or_an_hour_rule_it_out_in_every_zone(bundle, test):
    [need] = search(bundle.write(python_sides(test, "False"))).finding["needs"]
    assert need["kind"] == "clock"
    search(bundle.write(python_sides(test, "False", more=f"[run]\n{need['line']}")), 60).passes()


def test_local_time_in_place_of_utc_needs_only_a_zone(bundle):
    bundle.write(python_sides("time.gmtime(n)[3]", "time.localtime(n)[3]", runtime="python2.7"))
    assert kinds(search(bundle).finding) == ["timezone"]


def test_a_comparison_steers_the_clock(bundle):
    day = "(date.today() - date.min).days"
    bundle.write(python_sides(f"1 if {day} >= 741234 else 0", f"1 if {day} > 741234 else 0"))
    assert search(bundle, 400).finding["case"]["clock"].startswith(str(datetime.fromordinal(741235).date()))


def test_a_date_input_gets_the_days_on_which_the_manifests_clocks_change(bundle):
    operation = 'call = "job.py:run"\ninputs.due_date = { type = "integer", minimum = 20000101, maximum = 20301231 }'
    midnight = "time.mktime((n // 10000, n // 100 % 100, n % 100 + {}, 0, 0, 0, 0, 0, -1))"
    more = '[run]\nclock = 2024-01-01\ntimezone = "Australia/Adelaide"'
    bundle.write(python_sides(midnight.format(1), midnight.format(0) + " + 86400", operation=operation, more=more))
    assert kinds(search(bundle, 100).finding) == []


def test_code_that_cannot_read_the_time_is_still_exhausted(bundle):
    bundle.write(python_sides("n", "n") | {f"{side}/job.py": "def run(n): return n" for side in ("legacy", "modern")})
    assert bundle.verify().passes()["operations"][0]["stopped"] == "exhausted"


PHP = "<?php $t = new DateTime('2025-07-01 12:00 UTC'); $t->setTimezone(new DateTimeZone('Asia/Almaty'));"
PHP += " echo date('YmdHisO'), $t->format(' O');"
COBOL = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. NOW.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01 T PIC X(21).
       PROCEDURE DIVISION.
           MOVE FUNCTION CURRENT-DATE TO T
           DISPLAY T(1:14) T(17:5) " +0500".
"""
PYTHON = "import datetime as d, zoneinfo as z\n"
PYTHON += "print(f\"{d.datetime.now().astimezone():%Y%m%d%H%M%S%z} {d.datetime(2025, 7, 1, tzinfo=z.ZoneInfo('Asia/Almaty')):%z}\")"


@pytest.mark.parametrize(
    ("runtime", "name", "source"),
    [("php5.2", "now.php", PHP), ("php7.4", "now.php", PHP), ("php8", "now.php", PHP), ("gnucobol", "now.cbl", COBOL)],
    ids=["php5.2", "php7.4", "php8", "gnucobol"],
)
def test_runtimes_agree_on_the_time_and_know_recent_changes(each_bundle, runtime, name, source):
    operation = f'legacy.program = "{name}"\nmodern.program = "now.py"'
    files = {f"legacy/{name}": source.encode(), "modern/now.py": PYTHON}
    each_bundle.write({"modernize.toml": wide_manifest(operation, legacy=runtime), **files})
    step = each_bundle.replay({"operation": "op", **SECOND_PASS}).replay["steps"][0]
    # Almaty's offset changed in 2024, which the data in these PHPs does not have.
    assert step["legacy"]["stdout"].strip() == step["modern"]["stdout"].strip() == "20261025023000+0100 +0500"


@pytest.mark.parametrize(
    ("operation", "more"), [(CALL + '\nenv.TZ = "Berlin"', ""), (CALL, '[run]\ntimezone = "europe/berlin"')]
)
def test_an_unknown_zone_is_refused(bundle, operation, more):
    bundle.write(python_sides("n", "n", operation=operation, more=more))
    bundle.verify().refuses("is not a time zone", "Did you mean `Europe/Berlin`?")


def test_a_recorded_row_runs_at_its_own_time(bundle, tmp_path):
    bundle.write(python_sides("0", "str(datetime.now())", operation=CALL))
    rows = tmp_path / "rows.csv"
    rows.write_text("n,clock,timezone,result\n1,2001-07-01 10:00:00,Asia/Tokyo,2001-07-01 19:00:00\n")
    assert modernize("record", bundle.folder, rows, "--text", "result")[0] == 0
    [file] = (bundle.folder / "cases").iterdir()
    assert bundle.replay(json.loads(file.read_text())).code == 0


def test_a_file_bears_the_clock_of_the_step_that_wrote_it(bundle):
    top = "import os\ndef age():\n    open('log', 'a').close()\n    return round(time.time() - os.path.getmtime('log'))"
    more = '[workflows.w]\noperations = ["op"]\ndays = 5'
    bundle.write(python_sides("n and age() or bool(age()) and 0", "n * 86400", top=top, more=more))
    steps = [{"operation": "op", "inputs": {"n": days}, "after_days": days} for days in (0, 2)]
    run = bundle.replay({"workflow": "w", **SECOND_PASS, "steps": steps})
    assert run.replay["steps"][1]["legacy"]["result"] == 2 * 86400


def test_an_exported_test_runs_at_the_time_at_which_it_was_made(bundle):
    code = "'closing' if date.today().month == 12 else 'open'"
    bundle.write(python_sides(code, code))
    assert modernize("export", bundle.folder, "--cases", 100, "--sandbox", bundle.sandbox)[0] == 0
    suite = bundle.folder / "exported_tests"
    tests = runpy.run_path(str(suite / "test_op.py"))
    bundle.edit("modern/job.py", "closing", "shut")
    failures = []
    with Port(suite, bundle.folder / "modern", sandbox=bundle.sandbox) as port:
        for test in (each for name, each in tests.items() if name.startswith("test_")):
            try:
                test(port)
            except AssertionError as problem:
                failures.append(str(problem))
    assert failures
    assert all("closing" in each and "shut" in each for each in failures)


def test_a_claim_is_not_refuted_by_another_clock(bundle):
    rule = {"id": "YEAR", "category": "implicit", "text": "It gives the year.", "then": "result == 2024"}
    graph = {
        "version": 1,
        "rules": [rule],
        "nodes": [{"id": "year", "outputs": ["result"], "rules": ["YEAR"]}],
        "edges": [],
    }
    bundle.write(python_sides("date.today().year", "date.today().year") | {"bsg.json": json.dumps(graph)})
    report = search(bundle, 60).passes()
    assert report["operations"][0]["strategies"]["clock"]["cases"]
    assert [each["status"] for each in report["rules"]] == ["preserved"]


def test_a_warm_php_follows_each_cases_zone_and_so_does_its_sqlite(bundle):
    code = """<?php function run($n) {
        $db = new PDO('sqlite::memory:');
        return array(date('Y-m-d H:i:s O'), $db->query("SELECT datetime('now', 'localtime')")->fetchColumn());
    }"""
    files = {"legacy/job.php": code, "modern/job.php": code}
    bundle.write(
        {"modernize.toml": wide_manifest(CALL.replace(".py", ".php"), legacy="php5.2", modern="php8"), **files}
    )
    assert search(bundle, 80).passes()["operations"][0]["strategies"]["clock"]["cases"] > 20
