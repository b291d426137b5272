"""Workflows, through each binding."""

import json

import pytest
from support import manifest

QUICK = ("--cases", 30, "--jobs", 1)


def with_workflow(bundle, workflow, operations, files, *, runtime="python3.12", more=""):
    """Both sides start with the same files. `operations` goes on from the table of `op`."""
    text = manifest(operations, legacy=runtime, modern=runtime, more=f"{more}\n[workflows.flow]\n{workflow}")
    sides = {f"{side}/{name}": content for side in ("legacy", "modern") for name, content in files.items()}
    return bundle.write({"modernize.toml": text, **sides})


def step(operation="op", after_days=0, **inputs):
    return {"operation": operation, "inputs": inputs, "after_days": after_days}


def legacy_traces(bundle, *steps):
    run = bundle.replay({"workflow": "flow", "steps": steps})
    assert run.code == 0, run.output
    return [each["legacy"] for each in run.replay["steps"]]


TILL = """
    import datetime, pathlib
    LOG = pathlib.Path("till.txt")

    def add(amount):
        if amount == 0:
            raise ValueError(amount)
        with LOG.open("a") as log:
            print(amount, file=log)
        return str(datetime.date.today())

    def total():
        return sum(map(int, LOG.read_text().split())) if LOG.exists() else 0
"""
TILL_OPERATIONS = """
    call = "till.py:add"
    inputs.amount = { type = "integer", minimum = 0, maximum = 9 }
    [operations.total]
    call = "till.py:total"
"""


def till(bundle, workflow='operations = ["op", "total"]', more=""):
    return with_workflow(bundle, workflow, TILL_OPERATIONS + more, {"till.py": TILL})


def test_setup_days_and_a_step_that_fails(bundle):
    till(bundle, 'operations = ["op", "total"]\ndays = 9\nsetup = [{ operation = "op", inputs.amount = 5 }]')
    traces = legacy_traces(bundle, step(amount=0, after_days=1), step(amount=2, after_days=2), step("total"))
    assert [trace["error"] or trace["result"] for trace in traces] == ["2024-02-29", "ValueError", "2024-03-03", 7]


def test_a_finding_has_the_fewest_steps_and_replays(bundle):
    till(bundle).edit("modern/till.py", ".split()", ".split()[:2]")
    finding = bundle.verify("--cases", 60, "--jobs", 1).finding
    assert finding["case"]["steps"] == [
        *[{"operation": "op", "inputs": {"amount": 1}}] * 3,
        {"operation": "total", "inputs": {}},
    ]
    assert bundle.replay(finding["case"]).code == 1


def test_days_shrink_to_the_fewest(bundle):
    till(bundle, 'operations = ["op"]\ndays = 90\nmax_steps = 1')
    bundle.edit("modern/till.py", "datetime.date.today()", "min(datetime.date.today(), datetime.date(2024, 3, 31))")
    assert bundle.verify(*QUICK).finding["case"]["steps"] == [step(amount=1, after_days=32)]


def test_a_module_that_writes_to_the_database_as_it_loads_does_so_in_each_case(bundle):
    counter = """
        import sqlite3
        database = sqlite3.connect("app.db")
        database.executescript("CREATE TABLE IF NOT EXISTS t (n); INSERT INTO t VALUES (1)")
        database.close()

        def count(n):
            return sqlite3.connect("app.db").execute("SELECT sum(n) FROM t").fetchone()[0]
    """
    operation = 'call = "counter.py:count"\ninputs.n = { type = "integer", minimum = 0, maximum = 9 }'
    database = '[database]\nengine = "sqlite"'
    with_workflow(bundle, 'operations = ["op"]\nmax_steps = 1', operation, {"counter.py": counter}, more=database)
    bundle.edit("modern/counter.py", "[0]", "[0] + (n == 7)")
    assert bundle.verify(*QUICK).finding["case"]["steps"] == [{"operation": "op", "inputs": {"n": 7}}]


def test_a_fixed_order_runs_each_step_once(bundle):
    till(bundle, 'operations = ["op", "op", "total"]\nfixed = true').edit("modern/till.py", "sum(", "max(")
    steps = bundle.verify(*QUICK).finding["case"]["steps"]
    assert [(each["operation"], each["inputs"].get("amount")) for each in steps] == [
        ("op", 1),
        ("op", 1),
        ("total", None),
    ]


def test_a_saved_case_runs_first_and_a_step_selects_its_workflow(bundle):
    till(bundle, more='[operations.alone]\ncall = "till.py:total"')
    bundle.edit("modern/till.py", "print(amount,", "print(amount if total() != 90 else 0,")
    bundle.write({"cases/long.json": json.dumps({"workflow": "flow", "steps": [step(amount=9)] * 11})})
    assert len(bundle.verify("--cases", 2, "--jobs", 1, "--operation", "total").finding["case"]["steps"]) == 11
    assert [each["name"] for each in bundle.verify("--operation", "alone").passes()["operations"]] == ["alone"]


@pytest.mark.parametrize(
    ("steps", "phrase"), [([], "steps"), ([step("totl")], "total"), ([step(amount=10)], "steps[0].inputs.amount")]
)
def test_a_bad_case_is_refused(bundle, steps, phrase):
    till(bundle).replay({"workflow": "flow", "steps": steps}).refuses(phrase)


def test_programs_share_files_and_a_declared_one_is_written_once(bundle):
    operation = """
        program = "grow.py"
        inputs.word = { enum = ["a", "b"] }
        files."list.txt".template = "{{ word }}"
    """
    grow = "open('list.txt', 'a').write('+')\nraise SystemExit(3)"
    with_workflow(bundle, 'operations = ["op"]', operation, {"grow.py": grow})
    traces = legacy_traces(bundle, step(word="a"), step(word="b"))
    assert [(trace["exit"], trace["files"]["list.txt"]) for trace in traces] == [(3, "a+"), (3, "a++")]


def test_a_step_that_times_out_does_not_end_the_sequence(bundle):
    till(bundle).edit("modernize.toml", "[run]", "[run]\ntimeout = 1")
    for side in ("legacy", "modern"):
        bundle.edit(f"{side}/till.py", "raise ValueError(amount)", "while True: pass")
    run = bundle.replay({"workflow": "flow", "steps": [step(amount=4), step(amount=0), step("total")]})
    assert run.replay["steps"][2]["modern"]["result"] == 4


SITE = """
    import json, os, sqlite3, sys
    from wsgiref.simple_server import make_server

    TOKEN = "mine"
    hits = []
    database = sqlite3.connect("app.db", isolation_level=None)

    def app(environ, start_response):
        hits.append(1)
        database.execute("INSERT INTO visits DEFAULT VALUES")
        seen = {
            "hits": len(hits),
            "cookie": environ.get("HTTP_COOKIE"),
            "known": environ["QUERY_STRING"] == "token=" + TOKEN,
            "token": TOKEN,
        }
        headers = [("Content-Type", "application/json")]
        start_response("200 OK", headers + [("Set-Cookie", "seen=1; Max-Age=100000")] * (not seen["cookie"]))
        return [json.dumps(seen).encode()]

    if __name__ == "__main__":
        make_server("127.0.0.1", int(os.environ["PORT"]), app).serve_forever()
"""


def site(bundle, server):
    operation = f"""
        http = "GET /"
        {server}
        query = "{{'token': previous.result.token if previous else None}}"
        compare.ignore = ["result.token"]
    """
    database = '[database]\nengine = "sqlite"\nschema = "schema.sql"'
    with_workflow(bundle, 'operations = ["op"]\ndays = 2\nmax_steps = 3', operation, {"web.py": SITE}, more=database)
    bundle.write({"schema.sql": "CREATE TABLE visits (id INTEGER PRIMARY KEY, at DEFAULT CURRENT_DATE);"})
    return bundle.edit("modern/web.py", '"mine"', '"other"')


SERVERS = {"app": 'app = "web:app"', "serve": 'serve = "python web.py"'}


@pytest.mark.parametrize(("server", "hits"), [("app", [1, 1, 1]), ("serve", [1, 2, 3])])
def test_http_steps_share_cookies_the_database_and_each_sides_own_token(bundle, server, hits):
    traces = legacy_traces(site(bundle, SERVERS[server]), step(), step(after_days=1), step(after_days=1))
    assert [trace["result"]["cookie"] for trace in traces] == [None, "seen=1", None]
    assert [trace["result"]["known"] for trace in traces] == [False, True, True]
    assert [trace["result"]["hits"] for trace in traces] == hits
    assert [row["at"] for row in traces[2]["db"]["visits"]] == ["2024-02-29", "2024-03-01", "2024-03-02"]


@pytest.mark.parametrize("server", SERVERS)
def test_a_connection_opened_at_import_reaches_each_cases_own_database(bundle, server):
    site(bundle, SERVERS[server]).edit("modernize.toml", "max_steps = 3", "max_steps = 1")
    bundle.edit("modern/web.py", "DEFAULT VALUES", "(at) VALUES (min(CURRENT_DATE, '2024-03-01'))")
    finding = bundle.verify(*QUICK).finding
    assert finding["case"]["steps"] == [step(after_days=2)]
    assert [difference["path"] for difference in finding["differences"]] == ["db.visits[0].at"]


STOCK = """
           IDENTIFICATION DIVISION.
           PROGRAM-ID. STOCK.
           ENVIRONMENT DIVISION.
           INPUT-OUTPUT SECTION.
           FILE-CONTROL.
               SELECT OPTIONAL BINS ASSIGN TO "BINS" ORGANIZATION INDEXED
                   ACCESS RANDOM RECORD KEY BIN-ID.
           DATA DIVISION.
           FILE SECTION.
           FD BINS.
           01 BIN.
              05 BIN-ID PIC 9.
              05 BIN-COUNT PIC 99.
              05 BIN-DAY PIC 9(8).
           PROCEDURE DIVISION.
               OPEN I-O BINS
               ACCEPT BIN-ID
               READ BINS INVALID KEY MOVE 0 TO BIN-COUNT WRITE BIN END-READ
               ADD 1 TO BIN-COUNT
               ACCEPT BIN-DAY FROM DATE YYYYMMDD
               REWRITE BIN
               CLOSE BINS
               STOP RUN.
"""
STOCK_PORT = """
    import datetime, pathlib
    file = pathlib.Path("BINS")
    text = file.read_text() if file.exists() else ""
    bins = {text[at]: text[at : at + 11] for at in range(0, len(text), 11)}
    key = input()
    bins[key] = f"{key}{int(bins.get(key, '000')[1:3]) + 1:02}{datetime.date.today():%Y%m%d}"
    file.write_text("".join(sorted(bins.values())))
"""


@pytest.mark.parametrize("given", ["", "files.BINS.input = \"[{'bin_id': 2, 'bin_count': 7, 'bin_day': 0}]\""])
def test_cobol_steps_share_an_indexed_file(bundle, given):
    operation = f"""
        legacy.program = "STOCK.cbl"
        modern.program = "stock.py"
        stdin = "{{{{ bin }}}}\\n"
        inputs.bin = {{ type = "integer", minimum = 1, maximum = 3 }}
        {given}
    """
    text = manifest(operation, legacy="gnucobol", more='[workflows.flow]\noperations = ["op"]\ndays = 3')
    source = "".join(line[4:] + "\n" for line in STOCK.splitlines()).encode()
    bundle.write({"modernize.toml": text, "legacy/STOCK.cbl": source, "modern/stock.py": STOCK_PORT})
    traces = legacy_traces(bundle, step(bin=2), step(bin=1), step(bin=2, after_days=1))
    assert [[int(value) for value in record.values()] for record in traces[2]["files"]["BINS"]] == [
        [1, 1, 20240229],
        [2, 9 if given else 2, 20240301],
    ]
    bundle.verify(*QUICK).passes()
