"""The bindings on each real PHP, in both back ends."""

import shutil
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import require

from modernize.formats.bundle import Bundle
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import OrderedMap, Value
from modernize.languages.cobol.layouts import Layouts
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

MANIFEST = """
legacy.runtime = "{runtime}"
run.timeout = 3
[operations]
same = {{ call = "lib.php:same", inputs.value.type = "string" }}
append = {{ call = "lib.php:append", args = ["[1]", "[2]"] }}
count = {{ call = "lib.php:count_calls" }}
now = {{ call = "lib.php:now", env.REGION = "a'b&c" }}
made = {{ call = "lib.php:Basket::made" }}
act = {{ call = "lib.php:act", inputs.how.type = "string" }}
stored = {{ call = "old_sqlite.php:stored", inputs.name.type = "string" }}
command = {{ command = ["php", "shout.php", "-x"], stdin = "a" }}
[operations.shout]
program = "shout.php"
stdin = "{{{{ text }}}}"
argv = ["-x"]
env.REGION = "EU"
inputs.text.type = "string"
[operations.page]
http = "POST {{{{ path }}}}"
docroot = "public"
form = "{{'note': note}}"
inputs = {{ path.type = "string", note.type = "string" }}
"""
WARM = 1


class Php:
    def __init__(self, runtime: str, session: Session) -> None:
        self.runtime = runtime
        self._session = session

    def steps(self, *steps: Step) -> list[Trace]:
        return self._session.run([steps], RunMode(WARM))[0]

    def __call__(self, operation: str, **inputs: Value) -> Trace:
        return self.steps(Step(operation, inputs))[0]

    def result(self, operation: str, **inputs: Value) -> Value:
        trace = self(operation, **inputs)
        assert not trace.failure, trace
        return trace.channels["result"]


@pytest.fixture(
    scope="module",
    params=["php5.2 docker", "php7.4 docker", "php8 docker", "php5.2 local", "php7.4 local", "php8 local"],
)
def php(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Php]:
    runtime, sandbox = request.param.split()
    folder = tmp_path_factory.mktemp("php")
    shutil.copytree(Path(__file__).parent / "probe", folder / "legacy")
    (folder / "modernize.toml").write_text(MANIFEST.format(runtime=runtime))
    bundle = Bundle(folder)
    backend = open_backend(require(sandbox), lambda task, line: None)
    try:
        side = Side(bundle, "legacy", list(bundle.operations.values()))
        side.build(backend)
        session = Session(side)
        for operation in bundle.operations.values():
            side.bind(operation, Layouts())
        yield Php(runtime, session)
    finally:
        backend.close()


def test_values_go_in_and_come_back_exactly(php: Php) -> None:
    value = [None, True, -(2**31) + 1, 0.1, 2.0, 5e-324, "é😀\0", b"\xff", [], {"$b": 1, "": [2]}]
    result = php.result("same", value=value)
    assert result == value
    assert [type(each) for each in result[2:]] == [int, float, float, float, str, bytes, list, OrderedMap]
    assert php.result("same", value=Decimal("1.10")) == "1.10"
    assert php.result("act", how="bytes") == [b"\xff", float("inf"), '"\\\n\0']


def test_the_language_is_the_real_one(php: Php) -> None:
    assert php.result("act", how="hex") is (php.runtime == "php5.2")
    assert type(php.result("same", value=2**31)) is (float if php.runtime == "php5.2" else int)


def test_only_reference_parameters_change(php: Php) -> None:
    assert php("append").channels["args"] == [[1, "added"], [2]]


def test_an_object_is_its_fields(php: Php) -> None:
    assert php.result("made") == {"items": {"b": 1, "a": 2}, "secret": 0.1, "self": "*RECURSION*"}


def test_no_case_leaves_anything_for_the_next(php: Php) -> None:
    first = php.result("count")
    assert first == php.result("count")
    assert first[:2] + first[3:] == [1, "global", "65e0832700001", "65e0832700002"]
    assert [php.result("act", how="folder") for _ in range(2)] == [True, True]
    assert [php.result("act", how="persistent") for _ in range(2)] == [1, 1]


def test_steps_share_files_and_see_days_pass(php: Php) -> None:
    write = Step("act", {"how": "file"})
    *_, last = php.steps(write, write, Step("now", {}, after_days=1))
    assert last.channels["result"] == ["2024-03-01T13:14:15+00:00", 1709298855, "a'b&c"]
    assert last.channels["files"]["out.txt"].value == "xx"


@pytest.mark.parametrize(
    ("how", "error", "is_fatal", "stdout"),
    [
        ("exit", "exit", False, "beforebye"),
        ("throw", "RangeException", False, ""),
        ("undefined", "Error", True, ""),
        ("type", "TypeError", False, ""),
    ],
)
def test_every_version_names_an_ending_alike(php: Php, how: str, error: str, is_fatal: bool, stdout: str) -> None:
    trace = php("act", how=how)
    assert trace.failure
    assert (trace.channels["error"], trace.failure.is_fatal, trace.channels["stdout"]) == (error, is_fatal, stdout)


def test_warnings_stay_off_the_output(php: Php) -> None:
    trace = php("act", how="warn")
    assert trace.channels["stdout"] == ""
    [warning] = trace.warnings
    assert "missing in lib.php on line" in warning


def test_a_program_and_a_command(php: Php) -> None:
    for text in ("abc", "d"):
        channels = php("shout", text=text).channels
        assert (channels["stdout"], channels["exit"]) == (f"{text.upper()}-xEU2024", 3)
    assert php("command").channels["stdout"] == "A-x2024"


def test_pages_keep_a_session_for_one_case(php: Php) -> None:
    steps = [Step("page", {"path": "/a/b", "note": "x" * 100_000}), Step("page", {"path": "/index.php/c", "note": "'"})]
    quoted = "\\'" if php.runtime == "php5.2" else "'"
    for _ in range(2):
        assert [trace.channels["result"] for trace in php.steps(*steps)] == [
            [1, "/index.php", 100_000, "xx", "/work"],
            [2, "/index.php/c", len(quoted), quoted, "/work"],
        ]


def test_redirects_static_files_and_fatal_errors(php: Php) -> None:
    away, static, outside, broken = (
        php("page", path=path, note="") for path in ("/away", "/site.css", "/../lib.php", "/broken")
    )
    assert (away.channels["status"], away.channels["headers"]["location"]) == (302, "/elsewhere")
    assert static.channels["body"] == "p {}\n"
    assert static.channels["headers"]["content-type"].startswith("text/css")
    assert outside.channels["result"][1] == "/index.php"
    assert broken.channels["status"] == 500
    assert broken.failure
    assert broken.failure.is_fatal


@pytest.mark.parametrize("php", ["php5.2 docker"], indirect=True)
def test_the_sqlite_2_functions(php: Php) -> None:
    assert php.result("stored", name="O'Neil") == [1, [{"id": "1", "p.name": "O'Neil"}], False, 1]


@pytest.mark.parametrize("php", ["php5.2 docker", "php7.4 docker"], indirect=True)
def test_a_host_comes_back_after_a_time_out(php: Php) -> None:
    assert php("act", how="spin").outcome is Outcome.TIMED_OUT
    assert php.result("same", value=1) == 1
