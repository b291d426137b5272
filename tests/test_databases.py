"""`[database]` on real engines, in real sandboxes."""

import contextlib
import sqlite3
from dataclasses import replace
from decimal import Decimal

import pytest
from support import ROOT, Bundle, manifest

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.formats.values import to_stored
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.databases.sqlite_reading import read_tables
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

ENGINES = ["sqlite", "postgresql", "mysql"]
SERIAL = {
    "sqlite": "INTEGER PRIMARY KEY AUTOINCREMENT",
    "postgresql": "SERIAL PRIMARY KEY",
    "mysql": "INTEGER PRIMARY KEY AUTO_INCREMENT",
}
WARM = RunMode(9)
NOW = "2024-02-29 13:14:15"
RUNS_SQL = """
    import os, time
    from store import transaction

    def run(sql):
        if sql == "stop the server":
            for name in ("/database/data/postmaster.pid", "/database/data/sandbox.pid"):
                if os.path.exists(name):
                    os.kill(int(open(name).readline()), 9 if "sandbox" in name else 3)
                    time.sleep(0.5)
            return
        with transaction() as execute:
            for statement in filter(None, sql.split(";")):
                execute(statement)
"""


def running_sql(bundle, database, files, *, compare=""):
    """Each side runs the statements of the input that has its name."""
    example = ROOT / "examples/workflow-database/modern"
    for side in ("legacy", "modern"):
        bundle.write({f"{side}/{name}": (example / name).read_bytes() for name in ("store.py", "requirements.txt")})
        bundle.write({f"{side}/sql.py": RUNS_SQL})
    operation = f"""
        call = "sql.py:run"
        legacy.args = ["legacy"]
        modern.args = ["modern"]
        inputs = {{ legacy.type = "string", modern.type = "string" }}
        {compare}
    """
    return bundle.write({"modernize.toml": manifest(operation, more=f"[database]\n{database}"), **files})


def replay_sql(bundle, legacy="", modern=""):
    return bundle.replay({"operation": "op", "inputs": {"legacy": legacy, "modern": modern}})


def sql(text, after_days=0):
    return Step("op", {"legacy": text, "modern": ""}, after_days=after_days)


@contextlib.contextmanager
def legacy_session(bundle):
    opened = OpenedBundle(bundle.folder)
    operation = opened.operations["op"]
    side = Side(opened, "legacy", [operation])
    with contextlib.closing(open_backend(bundle.sandbox, lambda task, line: None)) as backend:
        side.build(backend)
        sandbox = side.new_sandbox()
        side.bind(operation, side.runtime.layouts(operation))
        yield Session(side, sandbox)


def tables_after(session, *statements):
    """Each is a case of its own, and they go in batches."""
    traces = []
    while len(traces) < len(statements):
        traces += [trace for (trace,) in session.run([[sql(each)] for each in statements[len(traces) :]], WARM)]
    assert [trace.failure for trace in traces] == [None] * len(statements)
    return [trace.channels["db"] for trace in traces]


@pytest.fixture(scope="module", params=ENGINES)
def notes(request, tmp_path_factory, any_sandbox):
    """A session on each engine. Its scripts are as an editor on Windows saves them."""
    engine = request.param
    schema = f"""
        CREATE TABLE notes (id {SERIAL[engine]}, body VARCHAR(40), at TIMESTAMP DEFAULT CURRENT_TIMESTAMP);
        CREATE TABLE tags (note INTEGER REFERENCES notes (id), tag VARCHAR(9));
    """
    seed = "-- one; two\nINSERT INTO notes (body) VALUES ('é;\"😀');\nINSERT INTO tags VALUES (1, 'a'), (1, 'a')"
    files = {"schema.sql": schema, "seed.sql": seed}
    bundle = running_sql(
        Bundle(tmp_path_factory.mktemp(engine), any_sandbox),
        f'engine = "{engine}"\nschema = "schema.sql"\nseed = "seed.sql"',
        {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()},
    )
    with legacy_session(bundle) as session:
        yield session


SEEDED = {"notes": [{"id": 1, "body": 'é;"😀', "at": NOW}], "tags": [{"note": 1, "tag": "a"}] * 2}
ADD = "INSERT INTO notes (body) VALUES ('new')"
ADDED = {**SEEDED, "notes": [*SEEDED["notes"], {"id": 2, "body": "new", "at": NOW}]}


def test_the_seed_is_loaded_at_the_fixed_time_and_is_no_file(notes):
    ((trace,),) = notes.run([[sql("")]], WARM)
    assert (trace.channels["db"], trace.channels["files"]) == (SEEDED, {})


@pytest.mark.parametrize(
    "change",
    [
        ADD,
        f"{ADD}; DELETE FROM notes WHERE id = 2",
        f"{ADD}; ROLLBACK",
        "UPDATE notes SET body = NULL",
        "UPDATE tags SET tag = 'A'",
        "DELETE FROM tags; DELETE FROM notes",
        "DROP TABLE tags",
        "CREATE TABLE more (n INTEGER)",
        "ALTER TABLE notes ADD COLUMN more INTEGER",
        "CREATE UNIQUE INDEX one_a_moment ON notes (at)",
    ],
)
def test_a_case_leaves_nothing_for_the_next(notes, change):
    assert tables_after(notes, change, ADD)[1] == ADDED


def test_a_server_that_a_case_stops_is_started_again(notes):
    assert tables_after(notes, "stop the server", ADD)[1] == ADDED


def test_tables_that_a_case_makes_or_drops_are_seen(notes):
    (tables,) = tables_after(notes, "DROP TABLE tags; CREATE TABLE more (n INTEGER); INSERT INTO more VALUES (7)")
    assert tables == {"notes": SEEDED["notes"], "more": [{"n": 7}]}


def test_steps_share_the_database_and_move_its_clock(notes):
    (traces,) = notes.run([[sql(ADD), sql("no such statement"), sql(ADD, after_days=2)]], WARM)
    assert [trace.failed for trace in traces] == [False, True, False]
    assert [row["at"] for row in traces[2].channels["db"]["notes"]] == [NOW, NOW, "2024-03-02 13:14:15"]
    assert tables_after(notes, ADD) == [ADDED]


def test_a_case_sets_the_databases_clock(notes):
    for clock in ("2020-12-31 23:59:59", "2027-01-01 00:00:00"):
        ((trace,),) = notes.run([[replace(sql(ADD), conditions={"clock": clock})]], WARM)
        assert [row["at"] for row in trace.channels["db"]["notes"]] == [NOW, clock]


@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_a_server_is_in_the_manifests_zone(bundle, engine):
    database = f'engine = "{engine}"\nschema = "schema.sql"\n[run]\ntimezone = "Asia/Kolkata"'
    with legacy_session(running_sql(bundle, database, {"schema.sql": "CREATE TABLE t (at TIME)"})) as session:
        assert tables_after(session, "INSERT INTO t VALUES (LOCALTIME)") == [{"t": [{"at": "18:44:15"}]}]


def test_single_steps_go_in_one_batch(notes):
    notes.run([[sql("")]], WARM)
    assert len(notes.run([[sql("")]] * 8, WARM)) > 1


@pytest.mark.parametrize("engine", ENGINES)
def test_the_example_finds_the_wrong_update(bundle, example, engine):
    example("workflow-database", bundle)
    bundle.edit("modernize.toml", 'engine = "sqlite"', f'engine = "{engine}"')
    finding = bundle.verify("--cases", 60, "--jobs", 1, "--fail-fast").finding
    assert [step["operation"] for step in finding["case"]["steps"]] == ["borrow", "renew"]
    (difference,) = finding["differences"]
    assert (difference["path"], difference["legacy"], difference["modern"]) == (
        "db.loans[1].due",
        "2024-02-29",
        "2024-03-14",
    )
    assert 'row member = "ada" and tool = 3, column due' in difference["message"]


def test_the_mended_example_passes_in_docker_across_two_servers(docker_bundle, example):
    example("workflow-database", docker_bundle)
    docker_bundle.edit("modernize.toml", 'engine = "sqlite"', 'legacy.engine = "mysql"\nmodern.engine = "postgresql"')
    docker_bundle.edit("modern/loans.py", '= %s", _due(), member)', '= %s AND tool = %s", _due(), member, tool)')
    assert docker_bundle.verify("--cases", 30, "--jobs", 1).passes()["cases"] == 30


KINDS = {
    "sqlite": """
        CREATE TABLE Kinds (Id INTEGER PRIMARY KEY, paid, price, code, at, doc, data, ratio);
        INSERT INTO Kinds VALUES (1, 1, 12.5, 'ab', '2024-01-02T03:04:05.5', '{"b":1, "a":[2]}', x'00ff', 0.1);
    """,
    "postgresql": r"""
        CREATE TABLE Kinds (Id BIGINT PRIMARY KEY, paid BOOLEAN, price NUMERIC(6, 2), code CHAR(4), at TIMESTAMPTZ,
            doc JSONB, data BYTEA, ratio FLOAT8);
        INSERT INTO Kinds VALUES (1, true, 12.5, 'ab', '2024-01-02 03:04:05.5', '{"b":1, "a":[2]}', '\x00ff', 0.1);
    """,
    "mysql": """
        CREATE TABLE Kinds (Id INT PRIMARY KEY, paid BIT, price DECIMAL(6, 3), code CHAR(4), at DATETIME(6),
            doc JSON, data BLOB, ratio DOUBLE);
        INSERT INTO Kinds VALUES (1, 1, 12.5, 'ab', '2024-01-02 03:04:05.5', '{"b":1, "a":[2]}', x'00ff', 0.1);
    """,
}


@pytest.mark.parametrize("engine", ["sqlite", "mysql"])
def test_values_match_by_value_across_engines(bundle, engine):
    keys = f"""
        engine = "postgresql"
        schema = "new.sql"
        legacy = {{ engine = "{engine}", schema = "old.sql" }}
    """
    running_sql(bundle, keys, {"old.sql": KINDS[engine], "new.sql": KINDS["postgresql"]})
    run = replay_sql(bundle, modern="UPDATE kinds SET price = 12.51")
    assert run.code == 1, run.output
    (difference,) = run.replay["differences"]
    assert difference["path"] == "db.kinds[0].price"
    assert (Decimal(difference["legacy"]), difference["modern"]) == (Decimal("12.5"), "12.51")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_seed_that_does_not_load_is_refused(bundle, engine):
    files = {"schema.sql": "CREATE TABLE t (n INTEGER);", "db/seed.sql": "SELECT 1;\n\nINSERT INTO lost VALUES (1);"}
    running_sql(bundle, f'engine = "{engine}"\nschema = "schema.sql"\nseed = "db/seed.sql"', files)
    replay_sql(bundle).refuses("database.seed", "db/seed.sql does not load", "line 3", "lost")


@pytest.mark.parametrize(
    ("keys", "schema", "phrase"),
    [
        ('schema = "schema.sql"', b"", "the legacy side has none"),
        ('engine = "sqlite"\nmodern.schema = "shema.sql"', b"", "database.modern.schema"),
        ('engine = "sqlite"\nschema = "schema.sql"', b"SQLite format 3\0", "is not SQL text"),
        ('engine = "mysql"\nsql_mode = "lax"', b"", "no SQL mode LAX"),
        ('engine = "sqlite"\nsql_mode = ""', b"", "only for the engine"),
        ('engine = "mysql"\nname = "a`b"', b"", "database.name"),
        ('engine = "mysql"\nschema = "schema.sql"', b"\x1f\x8b\x08 cut short", "cannot be read"),
        ('engine = "sqlite"\nschema = "schema.sql"', b"ATTACH 'other.db' AS other;", "not authorized"),
    ],
)
def test_bad_settings_are_refused(bundle, keys, schema, phrase):
    replay_sql(running_sql(bundle, keys, {"schema.sql": schema})).refuses(phrase)


def test_rows_are_unordered_and_paired_by_key(bundle):
    schema = "CREATE TABLE log (line); CREATE TABLE t (id TEXT PRIMARY KEY, n); CREATE TABLE u (id PRIMARY KEY, n);"
    compare = 'compare.ignore = ["db.u[*].id"]'
    running_sql(bundle, 'engine = "sqlite"\nschema = "s.sql"', {"s.sql": schema}, compare=compare)
    fill = "INSERT INTO log VALUES {}; INSERT INTO t VALUES {}; INSERT INTO u VALUES {}"
    run = replay_sql(
        bundle,
        fill.format("(1), (2), (2)", "('a', 1), ('b', 2), ('c', 3)", "('x', 1), ('y', 2)"),
        fill.format("(2), (1)", "('c', 2), ('b', 3)", "('x', 2), ('z', 1)"),
    )
    assert [(each["path"], each["message"].partition(":")[0]) for each in run.replay["differences"]] == [
        ("db.log[2]", "row 3"),
        ("db.t[0]", 'row id = "a"'),
        ("db.t[1].n", 'row id = "b", column n'),
        ("db.t[2].n", 'row id = "c", column n'),
    ]


def left_by(folder, script):
    """The file, the log and the journal, as a process leaves them that dies with its connection open."""
    with contextlib.closing(sqlite3.connect(folder / "app.db", isolation_level=None)) as database:
        database.executescript(script)
        paths = [folder / f"app.db{suffix}" for suffix in ("", "-wal", "-journal")]
        return [path.read_bytes() if path.exists() else b"" for path in paths]


def read(files):
    return to_stored(read_tables(*files, across_engines=False))


def test_sqlite_commits_that_are_still_in_the_log_count(tmp_path):
    files = left_by(tmp_path, "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1);")
    assert files[1]
    assert read(files) == {"t": [{"n": 1}]}
    assert read([(tmp_path / "app.db").read_bytes(), b"", b""]) == {"t": [{"n": 1}]}


def test_an_sqlite_transaction_that_was_cut_short_does_not_count(tmp_path):
    script = """
        CREATE TABLE t (n); INSERT INTO t VALUES (1); PRAGMA cache_size = 1;
        BEGIN; UPDATE t SET n = 2; INSERT INTO t VALUES (zeroblob(500000));
    """
    files = left_by(tmp_path, script)
    assert len(files[0]) > 100_000
    assert read(files) == {"t": [{"n": 1}]}


def test_odd_names_and_text_in_sqlite(tmp_path):
    script = """CREATE TABLE "a"";--" ("b c"); INSERT INTO "a"";--" VALUES (CAST(x'ff' AS TEXT));"""
    assert read(left_by(tmp_path, script)) == {'a";--': [{"b c": {"$bytes": "/w=="}}]}


def test_an_sqlite_file_that_cannot_be_read_is_a_value(tmp_path):
    huge = "CREATE TABLE t (n); INSERT INTO t VALUES (900000000); ALTER TABLE t ADD b AS (zeroblob(n));"
    assert "too big" in read(left_by(tmp_path, huge))
    assert "not a database" in read([b"just some text, and long enough" * 9, b"", b""])


PHP_VISIT = """
    <?php
    function visit() {
        $url = parse_url(getenv('DATABASE_URL'));
        $driver = $url['scheme'] == 'mysql' ? 'mysql' : 'pgsql';
        $database = new PDO("$driver:host=db.example.com;dbname=shop", 'root', 'secret');
        if ($driver == 'mysql') {
            $socket = mysqli_connect('p:localhost', 'clerk', '');
            return $socket->select_db('shop') && $socket->query('INSERT INTO shop.visits (n) VALUES (1)');
        }
        return (bool) $database->exec('INSERT INTO shop.public.visits (n) VALUES (1)');
    }
"""


def test_both_servers_run_beside_php_on_an_older_debian(docker_bundle):
    database = '[database]\nlegacy.engine = "mysql"\nmodern.engine = "postgresql"\nschema = "schema.sql"'
    docker_bundle.write(
        {
            "modernize.toml": manifest('call = "a.php:visit"', legacy="php7.4", modern="php7.4", more=database),
            "schema.sql": "CREATE TABLE visits (id SERIAL PRIMARY KEY, n INTEGER, at TIMESTAMP DEFAULT now());",
            "legacy/a.php": PHP_VISIT,
            "modern/a.php": PHP_VISIT,
        }
    )
    for trace in docker_bundle.traces("op"):
        assert trace["db"] == {"visits": [{"id": "1", "n": "1", "at": NOW}]}
