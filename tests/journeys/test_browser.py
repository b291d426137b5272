"""Journeys in Chromium, on a list of tasks whose port has its scripts written anew."""

import base64
import json
import re
from pathlib import Path
from random import Random

import pytest

from modernize import engine
from modernize.formats.values import to_stored
from modernize.sandboxes.bindings.http import HttpRequest
from modernize.sandboxes.journeys.browser import chromium, driver
from modernize.sandboxes.journeys.browser.devtools import DevTools
from modernize.sandboxes.journeys.browser.traffic import described_request

MANIFEST = """
version = 1
legacy.runtime = "php7.4"
modern.runtime = "php7.4"
run = { clock = "2021-03-04T05:06:07Z", timezone = "Asia/Kolkata" }
gate.min_coverage = 0

[journeys.tasks]
start = "/"
max_steps = 3
browser = true
"""
SERVER = """<?php
$tasks = is_file('tasks.json') ? json_decode(file_get_contents('tasks.json')) : [];
$path = strtok($_SERVER['REQUEST_URI'], '?');
if ($path == '/add') {
    $tasks[] = TITLE . ' for ' . $_COOKIE['user'] . ' in ' . $_COOKIE['theme'];
    file_put_contents('tasks.json', json_encode($tasks));
    exit(htmlspecialchars(end($tasks)));
} elseif ($path == '/count') {
    exit((string) count($tasks));
} elseif ($path == '/attach') {
    $file = $_FILES['file'];
    $content = $file['error'] ? '' : bin2hex(file_get_contents($file['tmp_name']));
    file_put_contents('attached.json', json_encode([$file['name'], $content, $_POST]));
    exit(header('Location: /'));
} elseif ($path == '/clear') {
    file_put_contents('tasks.json', '[]');
    exit(header('Location: /'));
} elseif ($path != '/') {
    exit(http_response_code(404) ? 'Not found' : '');
}
setcookie('user', 'clerk', time() + 60);
?>
<!doctype html>
<meta charset="utf-8"><title>Tasks</title>
<script src="https://statistics.example/count.js"></script>
<p id="flash">Welcome</p><p id="now"></p><p id="count"></p>
<label>Title <input id="title"></label> <span id="left"></span> <button type="button" id="add">Add</button>
<ul id="tasks"><?php foreach ($tasks as $task) echo '<li>', htmlspecialchars($task), '</li>' ?></ul>
<span id="help">Help</span>
<a href="/clear" target="_blank" onclick="return confirm('Sure?')">Clear</a>
<form action="/attach" method="post" enctype="multipart/form-data">
<label>File <input type="file" name="file"></label> <label><input type="checkbox" name="urgent"> Urgent</label>
<label>Size <select name="size"><option>S<option value="l">L</select></label>
<label><input type="radio" name="to" value="a" checked> Ann</label>
<label><input type="radio" name="to" value="b"> Bob</label>
<button>Attach</button>
</form>
<script src="/app.js"></script>
"""
OLD_SCRIPT = """
Array.from = JSON.stringify = Array.prototype.map = function () { return 'as an old library would' };
function $(id) { return document.getElementById(id) }
function ask(method, url, body, then) {
    var request = new XMLHttpRequest();
    request.open(method, url, method == 'GET');
    request.setRequestHeader('Content-Type', 'application/x-www-form-urlencoded');
    request.onload = function () { then(request.responseText) };
    request.send(body);
}
document.cookie = 'theme=dark; expires=' + new Date(+new Date() + 60000).toGMTString();
$('now').innerHTML = new Date().toString().slice(0, 24) + ' ' + Math.random();
setTimeout("$('flash').style.display = 'none'", 3000);
setInterval(function () { ask('GET', '/count?_=' + +new Date(), null, function (n) { $('count').innerHTML = n }) }, 4000);
$('title').onkeyup = function () { $('left').innerHTML = 20 - this.value.length };
$('help').onclick = function () { alert('Type a title') };
$('add').onclick = function () {
    var body = 'data[Task][title]=' + encodeURIComponent($('title').value);
    ask('POST', '/add', body, function (task) { $('tasks').innerHTML += '<li>' + task + '</li>' });
};
"""
NEW_SCRIPT = """
const $ = (id) => document.getElementById(id);
document.cookie = 'theme=dark; max-age=60';
$('now').textContent = `${Date().slice(0, 24)} ${Math.random()}`;
setTimeout(() => ($('flash').style.display = 'none'), 3000);
setInterval(async () => ($('count').textContent = await (await fetch('/count')).text()), 4000);
document.addEventListener('input', () => ($('left').textContent = 20 - $('title').value.length));
document.addEventListener('click', async ({ target }) => {
    if (target.id === 'help') alert('Type a title');
    if (target.id !== 'add') return;
    const response = await fetch('/add', { method: 'POST', body: new URLSearchParams({ title: $('title').value }) });
    $('tasks').insertAdjacentHTML('beforeend', `<li>${await response.text()}</li>`);
});
"""
ADD = {"offer": "button", "label": "Add", "fields": {"Title": "Tea é"}}
HELP = {"offer": "click", "label": "Help"}


@pytest.fixture
def tasks(bundle):
    return bundle.write(
        {
            "modernize.toml": MANIFEST,
            "legacy/index.php": SERVER.replace("TITLE", "$_POST['data']['Task']['title']"),
            "modern/index.php": SERVER.replace("TITLE", "$_POST['title']"),
            "legacy/app.js": OLD_SCRIPT,
            "modern/app.js": NEW_SCRIPT,
        }
    )


def case(*steps):
    return {"journey": "tasks", "steps": list(steps)}


def test_scripts_that_do_the_same_agree(tasks):
    file = {"name": "a.bin", "media_type": "image/png", "content": {"$bytes": "AP8K"}}
    fields = {"File": file, "Urgent": True, "Size": "L", "to": "Bob"}
    typing = {"offer": "change", "label": "Title", "fields": {"Title": "abc"}}
    attach, clear = {"offer": "button", "label": "Attach", "fields": fields}, {"offer": "link", "label": "Clear"}
    outcome = tasks.replay(case(typing, ADD, HELP, attach, clear))
    assert outcome.code == 0, outcome.output
    start, typed, added, helped, attached, cleared = (step["legacy"] for step in outcome.replay["steps"])
    assert "Thu Mar 04 2021 10:36:07 0." in start["body"]
    assert start["requests"] == [
        {"method": "GET", "url": "https://statistics.example/count.js", "status": "another site"},
        *[{"method": "GET", "url": "/count", "status": 200}] * 2,
    ]
    assert (start["dialogs"], start["script_errors"]) == (["message: Welcome"], [])
    assert '<span id="left">17</span>' in typed["body"]
    assert added["requests"][0] == {"method": "POST", "url": "/add", "sent": {"title": "Tea é"}, "status": 200}
    assert "<li>Tea é for clerk in dark</li>" in added["body"]
    assert '<p id="count">1</p>' in added["body"]
    assert helped["dialogs"] == ["alert: Type a title"]
    assert attached["files"]["attached.json"] == ["a.bin", "00ff0a", {"urgent": "on", "size": "l", "to": "b"}]
    assert attached["redirects"] == [{"status": 302, "location": "/"}]
    assert (cleared["dialogs"][0], cleared["files"]["tasks.json"]) == ("confirm: Sure?", [])
    assert not outcome.replay["screenshots"]


def test_a_broken_script_a_changed_request_and_a_changed_effect_differ(tasks):
    tasks.edit("modern/app.js", "alert('Type a title')", "showHelp()")
    tasks.edit("modern/app.js", "{ title:", "{ draft: 1, title:").edit("modern/app.js", "20 -", "21 -")
    outcome = tasks.replay(case(HELP, ADD))
    assert outcome.code == 1
    found = {(each["step"], each["path"]): each["modern"] for each in outcome.replay["differences"]}
    assert found[2, "script_errors[0]"] == "ReferenceError: showHelp is not defined"
    assert found[3, "requests[0].sent.draft"] == "1"
    assert [text for (_, path), text in found.items() if "#left" in path] == ["16"]
    files = re.findall(r"Screenshot: (.*)", outcome.output)
    assert [Path(file).read_bytes()[:3] for file in files] == [b"\xff\xd8\xff"] * 2


def test_the_search_finds_a_fault_of_a_script_and_the_report_shows_both_pages(tasks):
    tasks.edit("modern/app.js", "`<li>${await response.text()}</li>`", "`<li>${response.text()}</li>`")
    tasks.edit("modernize.toml", "max_steps = 3", "max_steps = 1")
    for side in ("legacy", "modern"):
        tasks.edit(f"{side}/app.js", "4000", "40000")  # Polling would take half the time.
    outcome = tasks.verify("--fail-fast", "--cases", 12, "--jobs", 1)
    assert [step["label"] for step in outcome.finding["case"]["steps"]] == ["Add"]
    old, new = (outcome.finding["screenshots"][side] for side in ("legacy", "modern"))
    assert old != new
    assert base64.b64decode(old).startswith(b"\xff\xd8\xff")
    page = (tasks.folder / ".modernize/report.html").read_text()
    assert all(f'src="data:image/jpeg;base64,{each}"' in page for each in (old, new))
    assert "https://statistics.example/count.js" in [each["name"] for each in outcome.report["left_out"]]


def test_without_a_browser_a_pass_says_that_the_scripts_were_not_run(tasks):
    outcome = tasks.edit("modernize.toml", "browser = true", "").verify("--cases", 5)
    assert "scripts were not run" in json.dumps(outcome.report["left_out"])


def test_a_script_that_never_ends_on_both_sides_is_no_pass(tasks, monkeypatch):
    monkeypatch.setattr(driver, "_SECONDS_TO_DRAW", 0.5)
    tasks.edit("modernize.toml", "run = {", "run = { timeout = 0.1,")
    tasks.write({"legacy/app.js": "for (;;);", "modern/app.js": "for (;;);", "case.json": json.dumps(case(HELP))})
    replayed = engine.replay(tasks.folder, tasks.folder / "case.json", sandbox=tasks.sandbox)
    assert (replayed.verdict, [each.name for each in replayed.problems]) == ("inconclusive", ["both-passed-a-limit"])


def test_a_browser_that_cannot_start_gives_the_mend(tasks, monkeypatch):
    monkeypatch.setitem(chromium._ENVIRONMENT, "HOME", "/nowhere")
    tasks.write({"case.json": json.dumps(case())})
    replayed = engine.replay(tasks.folder, tasks.folder / "case.json", sandbox=tasks.sandbox)
    [problem] = replayed.problems
    assert (replayed.verdict, problem.name) == ("inconclusive", "no-sandbox")
    assert "Chromium does not start" in problem.message
    assert "remove `browser = true`" in problem.message


def test_whatever_a_page_sends_can_be_stored():
    random = Random(0)
    pieces = [b"--x\r\n", b'Content-Disposition: form-data; name="a[b]"', b'; filename="\xff"', b"\r\n\r\n", b"--x--"]
    pieces += [b"\0", b"\xff", b"%ff", b"=", b"&", b"{", b"}", b"[", b"]", b'"id":', b'"token":', b"1", b"[" * 2000]
    types = ["multipart/form-data; boundary=x", "multipart/", "application/x-www-form-urlencoded", "application/json"]
    for _ in range(500):
        body = b"".join(random.choices(pieces, k=random.randint(1, 8)))
        request = HttpRequest("POST", "/a?%ff=1&csrf=2&_=3", {"content-type": random.choice(types)}, body)
        assert json.loads(json.dumps(to_stored(described_request(request, 200))))["url"] == "/a?%5Cxff=1"
        assert DevTools().take(body) == []


AWKWARD = """<?php
switch (isset($_GET['p']) ? $_GET['p'] : '') {
case 'away': exit(header('Location: https://pay.example/?sum=3'));
case 'file': header('Content-Disposition: attachment; filename=a.csv'); header('Content-Type: text/csv'); exit('a,b');
case 'circle': exit(header('Location: /?p=circle'));
case 'poll': exit('more');
case 'later': exit('<meta http-equiv="refresh" content="1;url=/?p=poll"><a href="/">Back</a>');
}
header('Content-Type: text/html; charset=ISO-8859-1');
?>
<a href="/?p=away">Pay</a> <a href="/?p=file">Export</a> <a href="/?p=circle">Circle</a>
<a href="#" onclick="window.open('/?p=later').focus(); return false">Popup</a>
<button onclick="(function more() { fetch('/?p=poll').then(more) })()">Chain</button>
<button onclick="for (var end = Date.now() + 50; Date.now() < end;); this.textContent = 'Caf\xe9'">Wait</button>
<button style="display: none">Hidden</button>
<form id="find"><input name="q"></form> <a href="javascript:document.getElementById('find').submit()">Find</a>
"""


def test_awkward_pages_come_to_rest_in_docker(docker_bundle):
    page = AWKWARD.encode("latin-1")
    manifest = MANIFEST.replace("max_steps = 3", "max_steps = 12")
    docker_bundle.write({"modernize.toml": manifest, "legacy/index.php": page, "modern/index.php": page})
    links = [{"offer": "link", "label": label} for label in ("Pay", "Export", "Circle", "Popup", "Back")]
    buttons = [{"offer": "button", "label": label} for label in ("Wait", "Chain")]
    find = {"offer": "link", "label": "Find", "fields": {"q": "é"}}
    outcome = docker_bundle.replay(case(*links, *buttons, find))
    assert outcome.code == 0, outcome.output
    start, pay, export, circle, popup, _, wait, chain, found = (step["legacy"] for step in outcome.replay["steps"])
    assert 'button "Hidden"' not in str(start["offers"])
    assert pay["requests"] == [{"method": "GET", "url": "https://pay.example/?sum=3", "status": "another site"}]
    assert (export["body"], circle["status"]) == ("a,b", None)
    assert (popup["url"], popup["dialogs"]) == ("/?p=later", ["window: /?p=later"])
    assert 'http-equiv="refresh"' in popup["body"]
    assert "Café</button>" in wait["body"]
    assert (len(chain["requests"]), chain["script_errors"]) == (60, [])
    assert found["url"] == "/?q=%E9"
