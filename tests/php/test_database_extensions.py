"""The database extensions that PHP 5.2 is supplied with, against the real servers."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
import support
from conftest import require, why_not

from modernize.formats.bundle import Bundle
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Value
from modernize.languages.cobol.layouts import Layouts
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.gap_signs import GAP_SIGNS
from modernize.sandboxes.runtimes.php_supplied import supplied_extensions
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

PROGRAMS = Path(__file__).parent / "databases"
MANIFEST = """
legacy.runtime = "php5.2"
run.timeout = 1
database = {{ engine = "{engine}", schema = "legacy/{engine}.sql" }}
[operations.run]
call = "run.php:run"
inputs = {{ file.type = "string", name.type = "string", how.type = "string" }}
"""
RUN = "<?php function run($file, $name, $how) { require $file; return $name($how); }"
WARM = 1


class Php:
    def __init__(self, session: Session) -> None:
        self._session = session

    def steps(self, file: str, *calls: tuple[str, str]) -> list[Trace]:
        steps = [Step("run", {"file": f"{file}.php", "name": name, "how": how}) for name, how in calls]
        return self._session.run([steps], RunMode(WARM))[0]

    def result(self, file: str, name: str) -> Value:
        [trace] = self.steps(file, (name, ""))
        assert not trace.failure and not trace.warnings, trace
        return trace.channels["result"]


@contextmanager
def _php(engine: str, folder: Path) -> Iterator[Php]:
    shutil.copytree(PROGRAMS, folder / "legacy")
    (folder / "legacy/run.php").write_text(RUN)
    (folder / "modernize.toml").write_text(MANIFEST.format(engine=engine))
    bundle = Bundle(folder)
    backend = open_backend(require("docker" if why_not("local") else "local"), lambda task, line: None)
    try:
        side = Side(bundle, "legacy", list(bundle.operations.values()))
        side.build(backend)
        session = Session(side)
        for operation in bundle.operations.values():
            side.bind(operation, Layouts())
        yield Php(session)
    finally:
        backend.close()


@pytest.fixture(scope="module")
def mysql(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Php]:
    with _php("mysql", tmp_path_factory.mktemp("mysql")) as php:
        yield php


def test_mysql_results_have_strings_nulls_and_their_tables_names(mysql: Php) -> None:
    assert mysql.result("mysql", "reading") == {
        "loaded": [True, True, False],
        "types": ["mysql link", "mysql result", "stream"],
        "rows": [{"id": "1", "name": "tea", "price": "2.50"}, ["32", "café".encode("latin-1").hex(), ""], False],
        "both": [0, "id", 1, "name", 2, "price"],
        "object": "#tea",
        "cells": [None, "tea", 2],
        "field": ["Item", "name", "string", 4, 1],
        "flags": "not_null primary_key unsigned auto_increment",
        "freed": [True, False],
    }


def test_mysql_writes_give_their_ids_counts_and_errors(mysql: Php) -> None:
    inserted, updated = [3, 1, True], [1, "Rows matched: 2  Changed: 1  Warnings: 0"]
    refused = [False, 1062, -1, False, 1064]
    assert mysql.result("mysql", "writing") == [*inserted, *updated, *refused, True, "955c5c27"]


def test_any_database_name_leads_to_the_sandboxs(mysql: Php) -> None:
    lost = "Table 'shop.lost' doesn't exist"
    assert mysql.result("mysql", "naming") == [
        {"Tables_in_shop": "items"},
        "tea",
        "1",
        lost,
        "shop",
    ]


def test_links_are_shared_counted_and_closed_when_nothing_holds_them(mysql: Php) -> None:
    assert mysql.result("mysql", "linking") == [True, True, True, True, False, None]


def test_warnings_come_from_the_callers_line_at_the_built_in_level(mysql: Php) -> None:
    [trace] = mysql.steps("mysql", ("warning", ""))
    assert trace.channels["result"] == [
        False,
        False,
        [
            [2, "mysql_fetch_array(): supplied argument is not a valid MySQL result resource", "mysql.php"],
            [2, "mysql_query(): supplied argument is not a valid MySQL-Link resource", "mysql.php"],
        ],
    ]
    [warning] = trace.warnings
    assert warning.startswith(
        "Warning: mysql_num_rows(): supplied argument is not a valid MySQL result resource in mysql.php"
    )


def _leaves_nothing_behind(php: Php, file: str, *endings: str) -> list[Trace]:
    traces = php.steps(file, *(("abandoning", how) for how in endings))
    assert all(len(trace.channels["db"]["items"]) == 2 for trace in traces if trace.is_complete)
    return traces


def test_mysql_rolls_back_and_unlocks_however_the_request_ends(mysql: Php, monkeypatch: pytest.MonkeyPatch) -> None:
    _, fatal, after = _leaves_nothing_behind(mysql, "mysql", "return", "fatal", "return")
    assert (fatal.channels["error"], after.channels["result"]) == ("Error", "1")
    with monkeypatch.context() as patched:
        patched.setattr("modernize.sandboxes.bindings.php.COMPILING_SECONDS", 0)
        assert _leaves_nothing_behind(mysql, "mysql", "loop")[0].outcome is Outcome.TIMED_OUT
    assert _leaves_nothing_behind(mysql, "mysql", "return")[0].channels["result"] == "1"


def test_mysqli_has_objects_several_results_and_exceptions(mysql: Php) -> None:
    read = [None, 1, {"name": "café", "price": None}, None, "Item"]
    several = [True, ["1"], False, 2014, True, ["2"], False, False]
    assert mysql.result("mysqli", "objects") == [*read, *several, 1054]


def test_prepared_statements_bind_variables_and_keep_types(mysql: Php) -> None:
    rows = [[3, "it's", "1.25"], [4, "jam", None]]
    typed = ["double", str(2**40), "2020-01-02 03:04:05", "-30:00:01", "2020-01-02"]
    assert mysql.result("mysqli", "statements") == [4, 4, False, 1062, *rows, 2, *typed]


def test_random_values_come_back_from_both_of_mysqls_protocols(mysql: Php) -> None:
    assert mysql.result("mysqli", "round_trips") == []


def test_a_session_handler_can_query_as_the_request_shuts_down(mysql: Php) -> None:
    [trace] = mysql.steps("mysql", ("remembering", ""))
    assert 'user|s:3:"ann";' in repr(trace.channels["db"]), trace


@pytest.fixture(scope="module")
def postgresql(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Php]:
    with _php("postgresql", tmp_path_factory.mktemp("postgresql")) as php:
        yield php


def test_pgsql_results_have_strings_nulls_and_types(postgresql: Php) -> None:
    assert postgresql.result("pgsql", "reading") == {
        "link": [True, "pgsql link", "shop", True],
        "rows": [["tea", "2.50", "t", "00:00:00"], "café", False],
        "cells": [None, "tea", 1],
        "fields": ["bool", "interval", "items", -1],
        "closed": [True, True, False],
    }


def test_pgsql_escapes_binds_copies_and_reports_errors(postgresql: Php) -> None:
    copied = [True, ["2.50\n", "\\N\n", "\\N\n", "\\N\n"]]
    failed = [False, 'ERROR:  column "lost" does not exist\nLINE 2:  lost\n         ^', 3, "23505"]
    assert postgresql.result("pgsql", "writing") == [1, "a'\\b", True, None, [{"id": "1"}], *copied, *failed]


def test_pgsql_rolls_back_and_unlocks_however_the_request_ends(postgresql: Php) -> None:
    _, fatal, after = _leaves_nothing_behind(postgresql, "pgsql", "return", "fatal", "return")
    assert (fatal.channels["error"], after.channels["result"]) == ("Error", "t")


@pytest.mark.parametrize(("file", "name", "kind"), [("pgsql", "lacking", "code"), ("mysql", "linking", "server")])
def test_a_function_or_a_server_that_is_not_there_is_a_gap(postgresql: Php, file: str, name: str, kind: str) -> None:
    [trace] = postgresql.steps(file, (name, ""))
    assert next(each for each, pattern in GAP_SIGNS if pattern.search(trace.warnings[0])) == kind


def test_a_program_that_hides_its_failure_to_connect_does_not_pass(bundle: support.Bundle) -> None:
    program = "<?php error_reporting(0); mysql_connect('localhost', 'root', 'pw') or print('Try again later.');"
    runtimes = 'legacy.runtime = "php5.2"\nmodern.runtime = "php5.2"\noperations.op.program = "a.php"'
    bundle.write({"modernize.toml": runtimes, "legacy/a.php": program, "modern/a.php": program})
    replayed = bundle.replay({"operation": "op", "inputs": {}})
    assert replayed.code == 3
    assert "has no mysql server" in replayed.output
    assert "Add a `[database]`" in replayed.output


@pytest.mark.parametrize(
    ("code", "engine", "supplied"),
    [
        ("echo 'MySQL is a database';", None, []),
        ("", "postgresql", ["pgsql"]),
        ("$db = new MySQLi($host);", "mysql", ["mysql", "mysqli"]),
        ("array('driver' => 'postgres');", "sqlite", ["pgsql"]),
        ("function mysql_query($sql) {} mysql_query('');", None, []),
    ],
)
def test_a_side_gets_only_the_extensions_that_it_needs(code: str, engine: str | None, supplied: list[str]) -> None:
    assert supplied_extensions({"a.php": code.encode()}, engine) == supplied
