"""Replies that no client can read, cookies that only look like tokens, PHP's random numbers, and SQLite's files."""

import pytest
from comparing.judged import judged
from support import Bundle

OLD_PAGE = """<?php
$values = array('random' => md5(mt_rand()), 'clock' => md5(uniqid()), 'fixed' => md5('a'), 'short' => 'de');
if (isset($values[$_GET['how']])) setcookie($_GET['name'], $values[$_GET['how']]);
echo 'ok';
"""
NEW_PAGE = OLD_PAGE.replace("md5('a')", "md5('b')").replace("'de'", "'en'")
OLD_CODE = """
import sqlite3

def app(environ, start_response):
    start_response("200 OK", [("X-N", "2")])
    return [b"ok"]

def store(how):
    database = sqlite3.connect("kept.db")
    database.execute("create table t(a text, b blob)")
    database.execute("create %s index i on t(a)" % ("" if how == "plain index" else "unique"))
    database.execute("insert into t values (%s, %s)" % (
        {"blob": "x'61'", "other": "'b'"}.get(how, "'a'"), "x'61'" if how == "declared blob" else "'a'"))
    database.commit()
"""
NEW_CODE = (
    OLD_CODE
    + """
HEADERS = {"right": ("Content-Length", "2"), "long": ("Content-Length", "3"), "int": ("Age", 2), "lines": ("Age", "2\\n")}

def wsgi(environ, start_response):
    start_response("200 OK", [("X-N", "2"), HEADERS[environ["QUERY_STRING"]]])
    return [b"ok"]

async def asgi(scope, receive, send):
    pair = [each.encode() if isinstance(each, str) else each for each in HEADERS[scope["query_string"].decode()]]
    await send({"type": "http.response.start", "status": 200, "headers": [(b"x-n", b"2"), pair]})
    await send({"type": "http.response.body", "body": b"ok"})
"""
)
OPERATIONS = """
[operations]
wsgi = { http = "GET /?{{ how }}", legacy.app = "m:app", modern.app = "m:wsgi", inputs.how.type = "string" }
asgi = { http = "GET /?{{ how }}", legacy.app = "m:app", modern.app = "m:asgi", inputs.how.type = "string" }
head = { http = "HEAD /?long", legacy.app = "m:app", modern.app = "m:wsgi" }
store = { call = "m:store", legacy.args = ["''"], modern.args = ["how"], inputs.how.type = "string" }
"""
COOKIES = """
[operations.get]
http = "GET /index.php"
query = "{'how': how, 'name': name}"
inputs = { how.type = "string", name.type = "string" }
[operations.send]
call = "send.php:send"
legacy.args = ["'/a'", "'1'"]
modern.args = ["to + ''", "cookie + ''"]
inputs = { to.type = "string", cookie.type = "string" }
"""
SEND = """<?php
function send($to, $cookie) {
    if ($to) header("Location: $to");
    setcookie('c', $cookie, time() + 60);
    echo 'sent';
}
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory, any_sandbox):
    files = {"legacy/m.py": OLD_CODE, "modern/m.py": NEW_CODE}
    with judged(tmp_path_factory.mktemp("python"), any_sandbox, "python2.7", "python3.12", OPERATIONS, files) as both:
        yield both


@pytest.fixture(scope="module")
def php(tmp_path_factory, any_sandbox):
    files = {"legacy/index.php": OLD_PAGE, "modern/index.php": NEW_PAGE}
    files |= {"legacy/send.php": SEND, "modern/send.php": SEND}
    with judged(tmp_path_factory.mktemp("php"), any_sandbox, "php5.2", "php8", COOKIES, files) as both:
        yield both


@pytest.mark.parametrize("operation", ["wsgi", "asgi"])
def test_a_reply_that_no_server_or_client_takes_is_a_failure(python, operation):
    assert python.differences(operation, how="right") == []
    for how in ("long", "int", "lines"):
        assert "status" in python.differences(operation, how=how)


def test_the_reply_to_head_has_a_length_and_no_body(python):
    assert python.differences("head") == []


@pytest.mark.parametrize(
    ("how", "paths"),
    [
        ("", []),
        ("declared blob", []),
        ("blob", ['files["kept.db"].tables.t[0].a']),
        ("other", ['files["kept.db"].tables.t[0].a']),
        ("plain index", ['files["kept.db"].schema.i']),
    ],
)
def test_an_sqlite_file_is_compared_by_its_schema_and_rows(python, how, paths):
    assert python.differences("store", how=how) == paths


@pytest.mark.parametrize(("how", "name"), [("fixed", "auth"), ("short", "session_lang")])
def test_a_cookie_that_is_the_same_on_every_run_is_compared(php, how, name):
    assert php.differences("get", how=how, name=name) == [f'headers["set-cookie"].{name}.value']


@pytest.mark.parametrize("how", ["random", "clock"])
def test_a_cookie_that_is_made_anew_is_not(php, how):
    assert php.differences("get", how=how, name=how) == []


def test_the_headers_that_a_php_function_sends_are_compared(php):
    assert php.differences("send", to="/a", cookie="1") == []
    assert php.differences("send", to="", cookie="1") == ["headers.location"]
    assert php.differences("send", to="/a", cookie="2") == ['headers["set-cookie"].c.value']


@pytest.mark.parametrize("binding", ['call = "pick.php:pick"', 'program = "pick.php"'])
def test_a_port_is_not_blamed_for_other_random_numbers(tmp_path, any_sandbox, binding):
    code = "<?php function pick() { return array_rand(range(1, 1000)); } echo pick();"
    manifest = f'version = 1\nlegacy.runtime = "php5.2"\nmodern.runtime = "php8"\n[operations.pick]\n{binding}'
    files = {"modernize.toml": manifest, "legacy/pick.php": code, "modern/pick.php": code}
    run = Bundle(tmp_path, any_sandbox).write(files).verify()
    assert run.code == 3, run.output
    assert "unsteady-legacy" in run.output
