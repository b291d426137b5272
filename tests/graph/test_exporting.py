import ast
import json
import os
import shutil
import subprocess
import sys
from decimal import Decimal

from graph.shop import command, graph, shop
from hypothesis import given
from hypothesis import strategies as st

from modernize.engine.suites import suite_text

QUICK = "--cases", "150", "--jobs", "1"


def run_suite(bundle):
    arguments = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "exported_tests"]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    done = subprocess.run(arguments, cwd=bundle.folder, env=environment, capture_output=True, text=True, timeout=600)
    return done.returncode, done.stdout + done.stderr


def exported(bundle, *options):
    run = command(bundle, "export", *options)
    assert run.code == 0, run.output
    return run.output


def test_a_suite_outlives_the_cobol_and_fails_a_faulty_port(bundle, example):
    output = exported(example("cobol-rules", bundle), *QUICK)
    assert "12 of 12 legacy branches" in output
    assert "Rules left out, as refuted: BR-3." in output
    text = (bundle.folder / "exported_tests/test_leave.py").read_text()
    assert 5 <= text.count("def test_") <= 7
    assert "br_1_a_lost_ticket_costs" in text
    assert '"amount": Decimal("30.00")' in text
    shutil.rmtree(bundle.folder / "legacy")
    for name in ("modernize.toml", "bsg.json"):
        (bundle.folder / name).unlink()

    bundle.edit("modern/parking.py", '== "Y"', '== "Y" and stay["ticket"] != "LOST"')
    code, output = run_suite(bundle.edit("modern/parking.py", '"TOWED"', '"TOWED  "'))
    assert code == 0, output
    code, output = run_suite(bundle.edit("modern/parking.py", "Decimal(30)", "Decimal(31)"))
    assert code == 1, output
    assert "result.amount: legacy 30.00 against modern 31" in output


def test_a_suite_keeps_a_workflow_and_its_database(bundle):
    code = """
        import sqlite3
        def add(n):
            with sqlite3.connect("app.db") as db:
                if db.execute("SELECT count(*) FROM items").fetchone()[0] < 2:
                    db.execute("INSERT INTO items VALUES (?)", (n,))
                else:
                    raise OverflowError
    """
    text = """
        version = 1
        legacy.runtime = "python3.12"
        modern.runtime = "python3.12"
        database = { engine = "sqlite", schema = "legacy/schema.sql" }
        workflows.fill = { operations = ["add"], max_steps = 3 }
        operations.add = { call = "items.py:add", inputs.n = { enum = [1, 2] } }
    """
    files = {"legacy/items.py": code, "modern/items.py": code, "legacy/schema.sql": "CREATE TABLE items (n INTEGER);"}
    exported(bundle.write({"modernize.toml": text, **files}), *QUICK)
    shutil.rmtree(bundle.folder / "legacy")
    code, output = run_suite(bundle)
    assert code == 0, output
    code, output = run_suite(bundle.edit("modern/items.py", "(n,)", "(n + 1,)"))
    assert (code, "step 1: db.items" in output) == (1, True), output


def test_without_legacy_code_the_recorded_cases_are_the_suite_and_edits_are_kept(bundle):
    shop(bundle, graph(), legacy="none")
    command(bundle, "export").refuses("modernize record")
    inputs = {"quantity": 2, "tier": "GOLD", "code": ""}
    case = {"operation": "op", "inputs": inputs, "legacy": {"result": {"status": "OK", "total": 16}}}
    assert "Wrote 1 test" in exported(bundle.write({"cases/gold.json": json.dumps(case)}))
    code, output = run_suite(bundle)
    assert code == 0, output

    bundle.edit("exported_tests/test_op.py", "16", "17")
    command(bundle, "export").refuses("test_op.py is not as an export left it", "--force")
    command(bundle, "export", "--out", bundle.folder / "modern/tests").refuses("where the code could read it")
    assert "17" in (bundle.folder / "exported_tests/test_op.py").read_text()


TEXTS = st.text(st.one_of(st.sampled_from("\"'\\\n\r{} "), st.characters(exclude_categories=["Cs"])), max_size=150)
NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.decimals(-1000, 1000, places=2)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS | st.binary(max_size=150),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=10,
)


@given(VALUES, TEXTS)
def test_any_value_and_any_words_stay_data_in_the_source(value, words):
    source = suite_text.module_text(words, [suite_text.Test({"legacy": value}, [words], [words])])
    [function] = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    [keyword] = function.body[-1].value.keywords
    assert len(function.body) == 2
    assert eval(compile(ast.Expression(keyword.value), "", "eval"), {"Decimal": Decimal}) == value
