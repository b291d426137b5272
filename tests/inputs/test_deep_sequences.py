"""The search of a workflow's tree of states, and the checkpoints from which its cases go on."""

import json
import random
from contextlib import closing, contextmanager

import pytest
from support import wide_manifest

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.selection import Selection
from modernize.engine.search.states.cells import day_of, tables_of_file
from modernize.engine.search.states.snapshots import Change, changes_between
from modernize.engine.search.states.sources import is_referred_to
from modernize.engine.search.states.traits import Traits, members
from modernize.engine.triage.confirmation import Confirmer
from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entry
from modernize.formats.values import Deferred
from modernize.sandboxes.bindings.file_forms import TextForm
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.php_sessions import session_fields

TABS = """
    import json, pathlib
    FILE = pathlib.Path("tabs.json")

    def load():
        return json.loads(FILE.read_text()) if FILE.exists() else []

    def open_tab():
        tabs = load()
        tabs.append({"id": 48211 + 7 * len(tabs), "owed": 0, "rounds": 0})
        FILE.write_text(json.dumps(tabs))

    def order(tab, cents):
        tabs = load()
        for each in tabs:
            if each["id"] == tab:
                each["owed"] += cents
                each["rounds"] += 1
                FILE.write_text(json.dumps(tabs))
                if each["rounds"] >= 3:
                    return each["owed"] - 2 * cents >= 1234 + each["rounds"]
"""
TAB_OPERATIONS = """
    call = "app.py:open_tab"
    [operations.order]
    call = "app.py:order"
    inputs.tab = { type = "integer", minimum = 1, maximum = 999999 }
    inputs.cents = { type = "integer", minimum = 1, maximum = 99999 }
"""
ONE_NUMBER = 'call = "app.py:step"\ninputs.n = { type = "integer", minimum = 0, maximum = 999 }'


def with_workflow(bundle, operations, source, keys='operations = ["op"]', more=""):
    text = wide_manifest(operations, more=f"{more}\n[workflows.flow]\n{keys}")
    return bundle.write({"modernize.toml": text, "legacy/app.py": source, "modern/app.py": source})


def tabs(bundle):
    return with_workflow(bundle, TAB_OPERATIONS, TABS, 'operations = ["op", "order"]\nmax_steps = 6')


@contextmanager
def built(bundle):
    harness = Harness(Selection.of_names(Bundle(bundle.folder), []), jobs=1)
    with closing(harness), closing(open_backend(bundle.sandbox, lambda *_: None)) as backend:
        harness.build(backend)
        subject = harness.workflow_subject("flow")
        yield harness, subject, Confirmer(harness, subject).modes


def trial_of(subject, numbers):
    usual = dict.fromkeys(subject.domain.fields["steps"].items.options[0].fields)
    return subject.trial({"steps": [{**usual, "operation": "op", "inputs": {"n": n}} for n in numbers]})


def test_a_boundary_is_met_after_a_history_on_a_row_whose_key_only_the_state_holds(bundle):
    tabs(bundle).edit("modern/app.py", ">= 1234", "> 1234")
    steps = bundle.verify("--cases", 1500, "--jobs", 1, "--fail-fast").finding["case"]["steps"]
    assert [step["operation"] for step in steps[:4]] == ["op", "order", "order", "order"]


def test_a_test_is_brought_to_equality_by_an_earlier_step_whose_effect_is_mostly_clamped(bundle):
    source = """
        import pathlib
        FILE = pathlib.Path("due")

        def due():
            return int(FILE.read_text()) if FILE.exists() else 0

        def bill():
            is_late = due() > 1000
            FILE.write_text(str(due() + 11731))
            return is_late

        def pay(cents):
            FILE.write_text(str(max(due() - cents, 0)))
    """
    operations = """
        call = "app.py:bill"
        [operations.pay]
        call = "app.py:pay"
        inputs.cents = { type = "integer", minimum = 100, maximum = 210000 }
    """
    with_workflow(bundle, operations, source, 'operations = ["op", "pay"]').edit("modern/app.py", "> 1000", ">= 1000")
    steps = bundle.verify("--cases", 800, "--jobs", 1, "--fail-fast").finding["case"]["steps"]
    assert sum(step["inputs"].get("cents", 0) for step in steps) % 11731 == 10731


def test_the_number_of_workers_changes_no_case(bundle, tmp_path):
    tabs(bundle)
    reports, kept = [], []
    for jobs in (1, 3):
        folder = tmp_path / f"corpus{jobs}"
        reports.append(bundle.verify("--cases", 300, "--jobs", jobs, "--corpus", folder).report)
        kept.append(sorted(file.name for file in folder.rglob("*.json")))
    assert kept[0] == kept[1]
    assert reports[0]["workflows"][0]["strategies"] == reports[1]["workflows"][0]["strategies"]


@pytest.mark.parametrize(
    "change",
    [
        "os.makedirs(f'd{n % 3}/e', exist_ok=True); open(f'd{n % 3}/e/{n}', 'a').write('x')",
        "open('/tmp/log', 'a').write(str(n)); os.path.lexists('to') or os.symlink('/tmp/log', 'to')",
        "open(f'f{n}', 'w').close() if n % 3 else [os.remove(each) for each in os.listdir()[:1]]",
        "open('a', 'a').write(str(n)); os.path.exists('b') or os.link('a', 'b')",
    ],
)
def test_a_case_goes_on_from_a_checkpoint_as_it_would_have_from_its_start(bundle, change):
    with_workflow(bundle, ONE_NUMBER, f"import os\ndef step(n):\n    {change}\n    return os.listdir()")
    chance = random.Random(0)
    sequences = [[chance.randrange(4) for _ in range(chance.randint(1, 5))] for _ in range(25)]
    with built(bundle) as (harness, subject, modes):
        trials = [trial_of(subject, numbers) for numbers in sequences]
        for resumed in harness.stream(trials, modes, resumes=True):
            whole = harness.run(resumed.trial, modes)
            assert not harness.variation(resumed.trial, whole.traces["legacy"], resumed.traces["legacy"])


def test_only_the_last_step_runs_after_a_known_prefix(bundle):
    source = "def step(n):\n    return open('/dev/urandom', 'rb').read(8).hex()"
    with_workflow(bundle, f'{ONE_NUMBER}\ncompare.ignore = ["result"]', source)
    with built(bundle) as (harness, subject, modes):
        first, second = (harness.resume(trial_of(subject, each), modes) for each in ([1, 2], [1, 2, 3]))
    old, new = ([trace.channels["result"] for trace in each.traces["legacy"]] for each in (first, second))
    assert new[:2] == old
    assert len(set(new)) == 3


def test_what_a_checkpoint_cannot_hold_is_not_blamed_on_the_port(bundle):
    source = """
        import os
        def step(n):
            was_marked = os.path.exists("mark") and os.stat("mark").st_mtime == 7
            open("mark", "w").close()
            os.utime("mark", (7, 7))
            return was_marked
    """
    with_workflow(bundle, ONE_NUMBER, source).edit("modern/app.py", ' and os.stat("mark").st_mtime == 7', "")
    assert bundle.verify("--cases", 40, "--jobs", 1).passes


def test_a_module_that_reads_the_clock_as_it_loads_is_loaded_for_each_step(bundle):
    source = "import datetime\nTODAY = datetime.date.today()\ndef step(n):\n    return str(TODAY)"
    with_workflow(bundle, ONE_NUMBER, source, 'operations = ["op"]\ndays = 3')
    with built(bundle) as (harness, subject, modes):
        value = trial_of(subject, [0, 0]).value
        for step in value["steps"]:
            step["after_days"] = 1
        traces = harness.run(subject.trial(value), modes).traces["legacy"]
    assert [trace.channels["result"] for trace in traces] == ["2024-03-01", "2024-03-02"]


def read(name, text):
    form = TextForm("utf-8", is_json=name.endswith(".json"))
    return tables_of_file(name, Deferred(text.encode(), form.read, form.identity, form.split))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.dat", "17|open|2.50\n"),
        ("a.csv", '\ufeffid,status,total\r\n\r\n017,"open",2.50\r\n'),
        ("a.txt", "17  open   2.5\n"),
        ("a.json", json.dumps({"17": {"status": "open", "total": 2.5}})),
        ("a.json", json.dumps({"orders": [{"id": 17, "more": {"status": "open", "total": "2.50"}}]})),
    ],
)
def test_a_row_is_read_alike_however_it_is_stored(name, text):
    [[row]] = read(name, text).values()
    assert [cell for _, cell in row] == [17, "open", 2.5]


def test_any_text_can_be_read_as_rows():
    chance = random.Random(0)
    pieces = ["|", ",", '"', "\n", "\r", "\0", " ", "{", "}", "[", "]", ":", "1", "1e999", "-", "a", "2024-02-30", "é"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(12)))
        tables = read(chance.choice(["a.json", "a.txt"]), text)
        rows = [(name, row) for name, rows in tables.items() for row in rows]
        assert all(change.old is None for change in changes_between({}, tables))
        assert bool(Traits().of_rows(rows, 0)) == bool(rows)


def test_a_day_is_known_in_each_of_its_forms():
    assert {day_of(cell) for cell in ("2024-03-01", "2024-03-01 09:30:00", 20240301, 738946, 1709285400)} == {738946}
    assert {day_of(cell) for cell in (20241301, 12, "open", None, 2.5)} == {None}


def test_an_altered_row_is_told_from_a_new_one():
    [(name, before)], after = read("a", "1|open|5\n2|open|6").items(), read("a", "1|open|5\n2|paid|0\n3|new|7")
    assert changes_between({name: before}, after) == [
        Change(name, before[1], after[name][1]),
        Change(name, None, after[name][2]),
    ]


def test_counters_and_statuses_make_a_new_kind_of_state_and_amounts_do_not():
    traits = Traits()
    rows = read("a", "1|open|1|500\n1|open|2|600\n1|open|2|777\n1|paid|2|777")["a"]
    traits.learn([Change("a", rows[0], rows[1])], ())
    kinds = [members(traits.of_rows([("a", row)], 0)) for row in rows]
    assert kinds[0] != kinds[1] == kinds[2] != kinds[3]


def test_the_names_in_a_php_session_are_read_at_any_depth():
    stored = b'back|s:9:"/mine.php";cart|a:1:{s:3:"tea";i:2;}'
    assert session_fields({"/tmp/sess_x": Entry(stored)}) == {"back": "/mine.php", "cart": "1", "tea": "2"}


def test_a_row_refers_to_another_by_a_small_key_only_in_a_column_named_like_its_table():
    job = (("id", 1), ("customer", "Abbot"))
    assert is_referred_to("jobs", job, [("job_id", 1), ("minutes", 20)])
    assert not is_referred_to("jobs", job, [("job_id", 2), ("quantity", 1)])
    assert is_referred_to("jobs.dat", (("0", 4711),), [("2", 4711)])
