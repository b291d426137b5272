"""Response headers and cookies. Each case gives each side the headers to send."""

from collections import Counter

import pytest
from comparing.judged import judged
from hypothesis import given
from hypothesis import strategies as st

from modernize.formats.trace import Trace
from modernize.oracles.headers import comparable_headers, recorded_headers

PAGE = """<?php
foreach (array_filter(explode('|', stripslashes($_GET['send']))) as $line) {
    $line === 'session' ? session_start() : header($line, false);
}
echo 'ok';
"""
APP = """
from urllib.parse import parse_qs

def app(environ, start_response):
    lines = parse_qs(environ["QUERY_STRING"]).get("send", [""])[0].split("|")
    start_response("200 OK", [("Content-Type", "text/html"), *(tuple(line.split(": ", 1)) for line in lines if line)])
    return [b"ok"]
"""
OPERATIONS = """
[operations.get]
http = "GET /index.php"
legacy.query = "{'send': old}"
modern = { app = "main:app", query = "{'send': new}" }
inputs = { old.type = "string", new.type = "string" }
compare.ignore = ['headers["Set-Cookie"].Visits.value']
"""
COOKIE = 'headers["set-cookie"]'


@pytest.fixture(scope="module")
def sides(tmp_path_factory, any_sandbox):
    files = {"legacy/index.php": PAGE, "modern/main.py": APP}
    with judged(tmp_path_factory.mktemp("headers"), any_sandbox, "php7.4", "python3.12", OPERATIONS, files) as both:
        yield both


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("Content-Disposition: attachment; filename=a.csv", "", 'headers["content-disposition"]'),
        ("", "Content-Length: 1", "body"),
        ("", "X-Debug: 1", 'headers["x-debug"]'),
        ("X-Frame-Options: DENY", "", 'headers["x-frame-options"]'),
        ("Link: <a>|Link: <b>", "Link: <b>", "headers.link"),
        ("session", "Cache-Control: public, max-age=60", 'headers["cache-control"]'),
        ("Set-Cookie: sid=; Max-Age=0", "Set-Cookie: sid=; Max-Age=60", f'{COOKIE}.sid["max-age"]'),
        ("Set-Cookie: sid=1; HttpOnly", "Set-Cookie: sid=1", f"{COOKIE}.sid.httponly"),
        ("Set-Cookie: a=1; Path=/shop", "Set-Cookie: a=1", f"{COOKIE}.a.path"),
        ("Set-Cookie: a=1; SameSite=Strict", "Set-Cookie: a=1; SameSite=Lax", f"{COOKIE}.a.samesite"),
        ("Set-Cookie: lang=en", "Set-Cookie: lang=fr", f"{COOKIE}.lang.value"),
        ("Set-Cookie: sid=1", "Set-Cookie: sid=", f"{COOKIE}.sid.value"),
    ],
)
def test_a_header_or_an_attribute_that_differs_is_found(sides, old, new, path):
    assert sides.differences("get", old=old, new=new)[0] == path


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "Server: uvicorn|Content-Length: 2|Vary: Cookie|X-Frame-Options: DENY"),
        ("session", "Set-Cookie: session=abc; HttpOnly"),
        ("Cache-Control: private, no-store", "Cache-Control: no-store|Cache-Control: Private"),
        ('Content-Disposition: attachment; filename="a.csv"', "Content-Disposition: attachment;filename=a.csv"),
        ("Set-Cookie: a=deleted; expires=Thu, 01-Jan-1970 00:00:01 GMT", 'Set-Cookie: a=""; Max-Age=0; Path=/'),
        ("Set-Cookie: a=1; expires=Thu, 29-Feb-2024 14:14:15 GMT", "Set-Cookie: a=1; Max-Age=3600; SameSite=lax"),
        ("Set-Cookie: a=x+y", "Set-Cookie: a=x%20y"),
        ("Set-Cookie: session=9f86d081884c7d659a2f", "Set-Cookie: session=2c26b46b68ffc68ff99b"),
        ("Set-Cookie: Visits=1", "Set-Cookie: Visits=2"),
    ],
)
def test_what_is_automatic_or_only_spelled_otherwise_is_not(sides, old, new):
    assert sides.differences("get", old=old, new=new) == []


def test_a_recording_holds_the_port_only_to_the_headers_that_it_has(sides):
    recorded = {"status": 200, "headers": {"content-type": "text/html", "set-cookie": ["sid"]}}
    assert sides.against_recorded(recorded, "get", old="", new="Set-Cookie: sid=1; Secure|X-Page: 2") == []
    assert sides.against_recorded(recorded, "get", old="", new="X-Page: 2") == [f"{COOKIE}.sid"]


NAMES = st.sampled_from(["etag", "vary", "expires", "content-type", "content-disposition", "cache-control", "x-a"])
PARTS = st.sampled_from(["a=1", "sid=x", "Max-Age=0", "max-age=9", "Expires=0", "Path=/a", "Domain=.a", "Secure", ""])
COOKIES = st.lists(st.lists(PARTS, min_size=1, max_size=4).map(lambda parts: "c=v; " + "; ".join(parts)), max_size=3)


@given(st.dictionaries(NAMES, st.text(max_size=20)), COOKIES)
def test_any_response_matches_itself_and_its_own_record(headers, cookies):
    trace = Trace({"headers": {**headers, "set-cookie": cookies}, "body": "ok"})
    for legacy in (trace, Trace({"headers": recorded_headers(trace), "body": "ok"}, is_recorded=True)):
        old, new = comparable_headers(legacy, trace, Counter(), same_language=True)
        assert old == new
