"""One real run whose port prints what a page, a terminal or a forge might obey, read back in every format."""

import json
import os
import subprocess

from reporting.readers import junit_tests, place_of, rendered, sarif_run
from support import COMMAND

SCRIPT = "</td></pre></script><script>alert(1)</script><img src=x onerror=alert(2)>"
MARKDOWN = "``` [link](x) ![i](x) **b** | @team {0} ]]> [red]x[/]"
SPELLED = r"\x1b[2J\x00\u202e\xff\r"

MANIFEST = """
    version = 1
    legacy.runtime = "python3.12"
    modern.runtime = "python3.12"

    [operations.say]
    program = "say.py"

    [operations.page]
    http = "GET /"
    app = "site_:app"

    [operations.crash]
    program = "crash.py"

    [operations.code]
    call = "calls.py:code"
    compare = { ignore = ["result.never", "stdout"] }

    [operations.clock]
    call = "calls.py:clock"
    compare.mask = ['\\d+']

    [operations.count]
    program = "count.py"
    stdin = "{{ note }}"
    inputs.note = { const = "<script>alert(3)</script>" }

    [workflows.twice]
    operations = ["count"]
    setup = [{ operation = "count", inputs = { note = "<script>alert(3)</script>" } }]
    fixed = true
"""
PAGE = """<!doctype html><html><head><meta http-equiv=refresh content="0;url=away.html"><link rel=stylesheet href=a.css>
<style>@import "b.css"; p { background: url(c.png) }</style></head><body onload=alert(4)><script>alert(5)</script>
<h1>TITLE</h1><p><img src=d.png alt=logo><a href=away.html>away</a><iframe src=e.html></iframe>
<svg><image href=f.png /></svg><form><input autofocus onfocus=alert(6) value=kept></form></body></html>"""


def side(name, is_port):
    said = f"{SCRIPT}\n{MARKDOWN}\n".encode() + b"\x1b[2J\0\xe2\x80\xae\xff\r\n" if is_port else b"a\nb\nc\n"
    page = PAGE.replace("TITLE", name).encode()
    return {
        f"{name}/say.py": f"import sys; sys.stdout.buffer.write({said!r})",
        f"{name}/site_.py": f"def app(environ, start):\n  start('200 OK', [('Content-Type', 'text/html')])\n  return [{page!r}]",
        f"{name}/calls.py": f"""
            def code(): return {{'code': {"E02" if is_port else "OK"!r}}}
            def clock(): print({1 + is_port})
        """,
        f"{name}/crash.py": f"def crash():\n  raise ValueError({SCRIPT + chr(27)!r})\nif {is_port}: crash()",
        f"{name}/count.py": f"import os; print({is_port} and os.path.exists('n')); open('n', 'w').write(input())",
    }


def test_what_the_port_prints_stays_text_and_each_format_says_what_it_should(bundle, visit):
    bundle.write({"modernize.toml": MANIFEST, **side("legacy", False), **side("modern", True)})
    run = bundle.verify("--jobs", 1, "--save-cases")
    found = {each["case"].get("operation", "twice"): each for each in run.findings}
    assert found.keys() == {"say", "page", "crash", "code", "twice"}

    for name in ("report.json", "report.html", "junit.xml", "report.sarif", "summary.md"):
        text = (run.out / name).read_bytes().decode()
        assert not set(text) & set("\x1b\0\r\u202e"), name
    assert not set(run.output) & set("\x1b\0\u202e")
    assert all(text in run.output for text in (SCRIPT, MARKDOWN, SPELLED))

    warned = {(each["name"], each["operation"]) for each in run.report["warnings"]}
    assert warned >= {("idle-rule", "code"), ("whole-channel-hidden", "code"), ("whole-channel-hidden", "clock")}
    saved = {file.stem: json.loads(file.read_text()) for file in (bundle.folder / "cases").iterdir()}
    assert saved == {each["id"]: {"version": 1, **each["case"]} for each in run.findings}

    tests = junit_tests(run.out)
    assert all(result is not None for result in tests.values())
    assert type(tests["everything-hidden in clock"]).__name__ == "Error"
    assert all(text in tests["say"].text for text in (SCRIPT, MARKDOWN, SPELLED))

    summary = rendered((run.out / "summary.md").read_text())
    assert not summary.css("script, img, a, strong")
    assert all(text in "".join(block.text() for block in summary.css("pre")) for text in (SCRIPT, MARKDOWN, SPELLED))
    [script] = [block.text() for block in summary.css(".language-sh") if '"code"' in block.text()]
    path = f"{os.path.dirname(COMMAND)}:{os.environ['PATH']}"
    replayed = subprocess.run(["sh", "-c", script], capture_output=True, text=True, env={**os.environ, "PATH": path})
    assert replayed.returncode == 1, replayed.stderr
    assert replayed.stdout.partition("differences")[2].count("E02") == 1

    check_page(visit(run.out), found, run.report)

    results = {each["partialFingerprints"]["modernizeFinding/v1"]: each for each in sarif_run(run.out)["results"]}
    assert place_of(results[found["crash"]["id"]]) == ("modern/crash.py", 2)
    assert place_of(results[found["say"]["id"]]) == ("modern/say.py", 1)
    message = results[found["say"]["id"]]["message"]
    assert "](" not in message["text"]
    assert MARKDOWN in rendered(message["markdown"].format()).css_first("pre").text()


def check_page(page, found, report):
    assert page.inner_text("h1").startswith("FAIL 5 findings")
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    cards = {name: page.locator(f"#finding-{each['id']}") for name, each in found.items()}
    for _ in cards:
        page.keyboard.press("j")
    assert page.locator(".finding[open]").count() == 5

    assert all(text in cards["say"].inner_text() for text in (SCRIPT, MARKDOWN, SPELLED))
    assert cards["code"].locator(".changed > *").all_inner_texts() == ["code", "OK", "code", "E02"]
    assert "raise ValueError" in cards["crash"].locator(".excerpt.modern .hit").first.inner_text()
    assert cards["twice"].locator(".steps > li > details > summary .badge").all_inner_texts() == ["same", "differs"]

    for name in ("legacy", "modern"):
        frame = cards["page"].frame_locator(f"iframe.{name}")
        assert frame.locator("h1").inner_text() == name
        assert frame.locator("input").input_value() == "kept"
        assert frame.locator("script, link, meta, iframe, [src], [href], [onfocus]").count() == 0
    assert cards["page"].locator("iframe").evaluate_all("all => all.map(each => each.getAttribute('sandbox'))") == [
        "",
        "",
    ]
    assert [text.strip() for text in cards["page"].locator(".lines .changed td").all_inner_texts()] == [
        "<h1>legacy</h1>",
        "<h1>modern</h1>",
    ]

    assert page.locator("#hidden .badge").all_inner_texts() == [*["hides a whole channel"] * 2, "hid nothing"]
    assert all(each["sha256"] in page.inner_text("#record") for each in report["sides"].values())
