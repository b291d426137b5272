"""The database extensions that PHP 5.2 is supplied with, against the real servers."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import require, why_not

from modernize.formats.bundle import Bundle
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Value
from modernize.languages.cobol.layouts import Layouts
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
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
        "tea from shop.items",
        "1",
        lost,
        True,
        "other",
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


def test_mysql_rolls_back_and_unlocks_however_the_request_ends(mysql: Php) -> None:
    _, fatal, after = _leaves_nothing_behind(mysql, "mysql", "return", "fatal", "return")
    assert (fatal.channels["error"], after.channels["result"]) == ("Error", "1")
    assert _leaves_nothing_behind(mysql, "mysql", "loop")[0].outcome is Outcome.TIMED_OUT
    assert _leaves_nothing_behind(mysql, "mysql", "return")[0].channels["result"] == "1"
