"""What is guessed from each kind of code."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modernize.engine.inference.inferring import infer
from modernize.engine.opening import open_bundle
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.languages.interfaces.draft import Draft
from modernize.languages.interfaces.names import ALIKE, likeness


def guessed(bundle):
    modern = bundle.folder / "modern"
    draft = infer(bundle.folder, modern=modern if modern.is_dir() else None, sandbox=bundle.sandbox)
    Bundle(bundle.folder, manifest=draft.manifest())
    return tomllib.loads(draft.text())


def test_a_batch_job_gets_its_files_and_the_ports_forms_of_them(bundle, example):
    files = guessed(example("cobol-batch", bundle))["operations"]["billrun"]["files"]
    assert files == tomllib.loads((bundle.folder / "modernize.toml").read_text())["operations"]["billing"]["files"]


def test_a_subprogram_is_paired_with_a_route_by_its_fields(bundle, example):
    found = guessed(example("cobol-fastapi", bundle))
    operation = found["operations"]["postage"]
    assert found["modern"]["app"] == "main:app" and operation["modern"]["http"] == "POST /quotes"
    assert operation["modern"]["json"] == "{'zone': parcel.zone_code, 'kilos': parcel.weight_kg}"
    assert operation["stubs"] == {"FUELRATE": {"replies": "fuel_percent", "modern": "fuel.py:surcharge_percent"}}


def test_a_run_in_memory_says_which_fields_it_does_not_compare(bundle, example):
    (example("cobol-fastapi", bundle).folder / "modernize.toml").unlink()
    problems = open_bundle(bundle.folder, None, bundle.sandbox, None).problems
    assert any("not compared: quote_status" in each.message for each in problems)


def test_a_view_gets_the_variables_that_it_reads_in_each_frameworks_form(bundle, example):
    (example("cakephp-notes", bundle).folder / "legacy/app/webroot/index.php").unlink()
    found = guessed(bundle)
    operation = found["operations"]["notes_index"]
    assert [found[side]["framework"] for side in ("legacy", "modern")] == ["cakephp1.2", "cakephp4"]
    note = operation["inputs"]["notes"]["items"]["properties"]["Note"]["properties"]
    assert {name: schema["type"] for name, schema in note.items()} == {"title": "string", "stars": "integer"}
    assert operation["modern"]["variables"] == "{'notes': [entity(item1.Note) for item1 in notes]}"


SALES = """
       IDENTIFICATION DIVISION.
       PROGRAM-ID. SALES01.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT SALE-FILE ASSIGN TO SALEIN.
           SELECT SUM-FILE ASSIGN TO SUMOUT.
       DATA DIVISION.
       FILE SECTION.
       FD  SALE-FILE.
       01  SALE-BUFFER PIC X(6).
       FD  SUM-FILE.
       01  SUM-BUFFER PIC X(6).
       WORKING-STORAGE SECTION.
       01  SALE.
           05 SHOP PIC 99.
           05 UNITS PIC 9(4).
       01  BEST.
           05 THIS-SHOP PIC 99.
           05 MOST PIC 9(4).
       PROCEDURE DIVISION.
           OPEN INPUT SALE-FILE OUTPUT SUM-FILE
           PERFORM FOREVER
               READ SALE-FILE INTO SALE AT END STOP RUN END-READ
               IF SHOP NOT = THIS-SHOP
                   WRITE SUM-BUFFER FROM BEST
                   MOVE SHOP TO THIS-SHOP
               END-IF
               IF UNITS > MOST MOVE UNITS TO MOST END-IF
           END-PERFORM.
"""


def test_buffers_get_their_real_layouts_and_a_control_break_its_order(bundle):
    saved_on_windows = b"\xef\xbb\xbf" + SALES.lstrip("\n").lower().replace("\n", "\r\n").encode()
    operation = guessed(bundle.write({"legacy/SALES01.CBL": saved_on_windows}))["operations"]["sales01"]
    assert {name.upper(): keys["record"] for name, keys in operation["files"].items()} == {
        "SALEIN": "SALE",
        "SUMOUT": "BEST",
    }
    assert operation["inputs"]["sale_records"]["sortBy"] == ["shop"]


def test_python_2_is_told_by_its_syntax_and_typed_by_its_uses(bundle):
    source = """
        import datetime, re
        RATES = {'low': 1, 'high': 2}
        def charge(order, until):
            if not re.match(r'[A-Z]{2}[0-9]+', order['code']):
                raise ValueError, 'bad code'
            day = datetime.date(*map(int, until.split('-')))
            return sum(line['n'] * RATES[line['band']] for line in order['lines'])
    """
    found = guessed(bundle.write({"legacy/fees.py": source}))
    inputs = found["operations"]["charge"]["inputs"]
    order = inputs["order"]["properties"]
    assert found["legacy"]["runtime"] == "python2.7" and inputs["until"]["type"] == "date"
    assert order["code"]["anyOf"][0] == {"pattern": "[A-Z]{2}[0-9]+"}
    assert order["lines"]["items"]["properties"]["band"] == {"enum": ["low", "high"]}


def test_a_script_gets_its_options_and_the_columns_of_its_file(bundle):
    source = """
        import argparse, csv, pathlib
        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("--unit", choices=["kg", "lb"])
            parser.add_argument("--quiet", action="store_true")
            parser.add_argument("path")
            options = parser.parse_args()
            for row in csv.DictReader(open(options.path), delimiter=";"):
                print(f"{row['name']} {int(row['weight'])}")
    """
    operation = guessed(bundle.write({"legacy/weigh.py": source, "modern/weigh.py": source}))["operations"]["weigh"]
    assert operation["argv"] == ["--unit={{ unit }}", "{% if quiet %}--quiet{% endif %}", "input.txt"]
    assert operation["inputs"]["unit"] == {"enum": ["kg", "lb"]}
    assert operation["files"]["input.txt"]["template"].startswith("name;weight\n")


def test_a_count_on_standard_input_is_that_of_the_lines_after_it(bundle):
    source = "for _ in range(int(input())):\n    a, b = input().split()\n    print(f'{int(a) + int(b)}')\n"
    stdin = guessed(bundle.write({"legacy/add.py": source}))["operations"]["add"]["stdin"]
    assert stdin == "{{ lines | length }}\n{% for line in lines %}{{ line.a }} {{ line.b }}\n{% endfor %}"


def test_a_pages_parameters_name_rows_of_the_seed(bundle):
    page = """
        <?php
        $db = new PDO('sqlite:app.db');
        $found = $db->prepare('SELECT id FROM clerks WHERE login = ?');
        $found->execute(array($_POST['who']));
        $db->exec("UPDATE desks SET taken = 1 WHERE id = " . $_POST['desk']);
    """
    files = {
        "db/schema.sql": "CREATE TABLE clerks (id INTEGER PRIMARY KEY, login VARCHAR(9, 1)); -- Don't sort.\ncreate table `desks` (id int primary key, taken int);",
        "db/seed.sql": "INSERT INTO clerks VALUES (1, 'o''neil'), (2, 'a;(b,');\ninsert into desks (id) values (7), (8);",
    }
    found = guessed(bundle.write({"legacy/sit.php": page, "modern/public/sit.php": page, **files}))
    operation = found["operations"]["sit"]
    assert operation["http"] == "POST /sit.php" and found["modern"]["docroot"] == "public"
    assert operation["inputs"] == {
        "who": {"enum": ["o'neil", "a;(b,", "other"]},
        "desk": {"type": "integer", "minimum": 7, "maximum": 11},
    }
    assert found["database"] == {"engine": "sqlite", "schema": "db/schema.sql", "seed": "db/seed.sql"}
    assert found["workflows"]["session"]["operations"] == ["sit"]


SCHEMA, SEED = "CREATE TABLE t (id int DEFAULT 1);", "INSERT INTO t VALUES (7);"


@pytest.mark.parametrize(
    ("scripts", "own", "is_in_doubt"),
    [
        ({"legacy/a.sql": SCHEMA, "modern/a.sql": SCHEMA}, None, False),
        ({"legacy/a.sql": SCHEMA, "modern/a.sql": SCHEMA.replace("1", "0")}, {"schema": "modern/a.sql"}, False),
        (
            {"legacy/a.sql": SCHEMA, "legacy/b.sql": SEED, "modern/b.sql": SEED.replace("7", "8")},
            {"seed": "modern/b.sql"},
            False,
        ),
        ({"legacy/a.sql": SCHEMA + SEED, "modern/a.sql": SCHEMA}, None, True),
    ],
)
def test_a_port_runs_on_its_own_sql(bundle, scripts, own, is_in_doubt):
    page = "<?php $db = new PDO('sqlite:app.db'); echo '<p>' . $_GET['q'];"
    found = guessed(bundle.write({"legacy/a.php": page, "modern/a.php": page, **scripts}))
    assert found["database"]["schema"] == "legacy/a.sql" and found["database"].get("modern") == own
    assert any("modern/a.sql" in each for each in found["gate"].get("doubts", ())) == is_in_doubt


def test_the_names_of_saved_cases_are_taken_over(bundle):
    page = "<?php echo '<p>' . $_GET['q'];"
    case = json.dumps({"operation": "search", "inputs": {"words": "a"}})
    operation = guessed(bundle.write({"legacy/find.php": page, "cases/a.json": case}))["operations"]["search"]
    assert list(operation["inputs"]) == ["words"] and operation["legacy"]["query"] == "{'q': words}"


def test_what_cannot_be_paired_is_named(bundle):
    bundle.write({"legacy/a.php": "<?php function tax($x) { return $x; }", "modern/b.php": "<?php function greet() {}"})
    with pytest.raises(BundleError, match=r"tax \(no partner in the port\)"):
        guessed(bundle)


def test_names_match_across_habits_of_spelling():
    for pair in [("WATERBIL", "water_bill"), ("price_line", "priceLine"), ("WS-CUST-NO", "customer_number")]:
        assert likeness(*pair) >= ALIKE
    for pair in [("gross_pay", "net_amount"), ("line_1", "item_2")]:
        assert likeness(*pair) < ALIKE


TEXTS = st.text(st.sampled_from("ab'\"\\\n\r\t #{}=.é\x00\x7f\u2028"), max_size=60)
VALUES = st.recursive(
    TEXTS | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=150)
@given(TEXTS, st.dictionaries(TEXTS, st.dictionaries(TEXTS, VALUES, max_size=3), min_size=1, max_size=3), TEXTS)
def test_any_text_of_the_source_comes_back_from_the_manifest_as_it_was(name, inputs, remark):
    draft = Draft({"operations": {name: {"stdin": remark, "inputs": inputs}}})
    draft.guess(remark, "operations", name, "stdin")
    read = tomllib.loads(draft.text())
    assert read == draft.tables and list(read["operations"][name]["inputs"]) == list(inputs)
