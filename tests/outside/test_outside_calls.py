"""HTTP requests and other programs: recorded, compared, and answered from the case."""

import json
import random
import re
import shlex
import sys
import tomllib
from urllib.parse import quote, quote_plus

import pytest
from support import ROOT, manifest, modernize

from modernize.sandboxes.bindings.sent_requests import described_request

sys.path.append(str(ROOT / "sandboxes/runners/python"))
from modernize_shell import commands_in

OLD = """
import json, os, subprocess, urllib, urllib2

def price(item):
    request = urllib2.Request("https://shop.example/prices/" + urllib.quote(item), headers={"X-Key": "k"})
    try:
        prices = json.load(urllib2.urlopen(request))
    except urllib2.HTTPError as error:
        return error.code
    except urllib2.URLError:
        return 0
    return prices["net"] + prices["tax"]

def label(item):
    printer = subprocess.Popen(["/usr/bin/zlpr", "-P", "floor two"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    job = printer.communicate(item)[0]
    return [job, printer.returncode, os.popen("echo done | zlpr -q | tr a-z A-Z").read()]
"""
NEW = """
import http.client, json, subprocess, urllib.parse

def price(item):
    connection = http.client.HTTPSConnection("shop.example")
    try:
        connection.request("GET", "/prices/" + urllib.parse.quote(item), headers={"x-key": "k"})
    except OSError:
        return 0
    response = connection.getresponse()
    if response.status != 200:
        return response.status
    prices = json.loads(response.read())
    return prices["net"] + prices["tax"]

def label(item):
    done = subprocess.run("zlpr -P 'floor two'", shell=True, input=item, capture_output=True, text=True)
    return [done.stdout, done.returncode, subprocess.check_output(["zlpr", "-q"], input="done\\n", text=True).upper()]
"""
OPERATIONS = """
call = "m.py:price"
args = ["'a b'"]
inputs = { net = { type = "integer" }, status = { enum = [200, 404, "timeout", "refused"] } }
stubs.shop = { http = "GET https://shop.example/prices/*", replies = "{'net': net, 'tax': 2}", status = "status" }
[operations.label]
call = "m.py:label"
inputs.item = { enum = ["box"] }
stubs.printer = { command = "zlpr", replies = "['job 1', 'ok']", return_code = "[3, 0]" }
"""


@pytest.fixture
def shop(bundle):
    return bundle.write(
        {"modernize.toml": manifest(OPERATIONS, legacy="python2.7"), "legacy/m.py": OLD, "modern/m.py": NEW}
    )


def test_calls_are_answered_from_the_case_whichever_library_makes_them(shop):
    legacy, modern = shop.traces("op", net=5, status=200)
    request = {
        "method": "GET",
        "url": "https://shop.example/prices/a%20b",
        "query": {},
        "headers": {"x-key": "k"},
        "body": "",
    }
    assert (legacy["result"], legacy["calls"]) == (modern["result"], modern["calls"]) == (7, [request])
    legacy, modern = shop.traces("label", item="box")
    assert legacy["result"] == modern["result"] == ["job 1", 3, "OK"]
    sent = [
        {"program": "zlpr", "args": ["-P", "floor two"], "input": "box"},
        {"program": "zlpr", "args": ["-q"], "input": "done\n"},
    ]
    assert legacy["calls"] == modern["calls"] == sent
    shop.edit("modern/m.py", "except OSError", "except ConnectionError")
    assert shop.verify("--cases", 40).finding["case"]["inputs"] == {"net": 0, "status": "timeout"}


def test_an_unanswered_request_is_compared_and_the_lines_that_are_printed_answer_it(bundle):
    code = "from urllib.request import urlopen\ntry:\n    print(urlopen('http://a.example/v', b'n=1').read())\nexcept OSError:\n    pass"
    bundle.write(
        {"modernize.toml": manifest('program = "m.py"'), "legacy/m.py": code, "modern/m.py": code.replace("n=1", "n=2")}
    )
    run = bundle.verify()
    assert [each["path"] for each in run.finding["differences"]] == ["calls[0].body.n"]
    run = bundle.write({"modern/m.py": code}).verify()
    run.refuses("no stub answers POST http://a.example/v", code=3)
    lines = re.search(r"(?s)\[operations.*body'\"", run.report["problems"][0]["message"])[0]
    bundle.write({"modernize.toml": manifest(f'program = "m.py"\n{lines}')})
    assert bundle.traces("op")[0]["stdout"] == "b'the body'\n"


def test_a_guess_has_stubs_with_the_shape_that_the_code_reads(shop):
    (shop.folder / "modernize.toml").unlink()
    assert modernize("init", shop.folder, "--sandbox", shop.sandbox)[0] == 0
    operations = tomllib.loads((shop.folder / "modernize.toml").read_text())["operations"]
    assert operations["label"]["stubs"]["zlpr"]["command"] == "zlpr"
    legacy, modern = shop.traces("price", item="a", prices_reply={"net": 1, "tax": 50}, prices_status=200)
    assert legacy["result"] == modern["result"] == 51


@pytest.mark.parametrize(
    ("stub", "phrase"),
    [
        ('http = "shop.example"', "must be a URL"),
        ('http = "*"\nreturn_code = 1', "does not apply to a stub with `http`"),
        ("status = 200", "needs `http` or `command`"),
    ],
)
def test_a_wrong_stub_is_refused(bundle, stub, phrase):
    text = manifest(f'program = "m.py"\n[operations.op.stubs.s]\n{stub}')
    bundle.write({"modernize.toml": text, "legacy/m.py": "", "modern/m.py": ""}).verify().refuses(phrase)


def test_a_request_reads_the_same_however_it_is_spelled():
    draw = random.Random(0)
    for _ in range(200):
        fields = {f"k{n}": "".join(draw.choices("a é&=/+%", k=draw.randint(0, 4))) for n in range(draw.randint(1, 3))}
        one = "&".join(f"{name}={quote_plus(text)}" for name, text in fields.items())
        other = "&".join(f"{name}={quote(text, safe='')}" for name, text in reversed(fields.items()))
        first, second = (described_request("POST", f"http://h?{each}", [], each.encode()) for each in (one, other))
        assert first == second
        assert (first["url"], first["query"], first["body"]) == ("http://h/", fields, fields)
        assert described_request("PUT", "http://h/a", [], json.dumps(fields, indent=1).encode())["body"] == fields


def test_the_commands_of_a_line_are_found_whatever_their_words_hold():
    draw = random.Random(0)
    for _ in range(200):
        commands = [["prog", *("".join(draw.choices("a |;&'\"<$(", k=3)) for _ in range(2))] for _ in range(3)]
        line = "A=1 " + draw.choice([" | ", " && ", "; ", " 2>&1 || "]).join(map(shlex.join, commands)) + " > out"
        assert [each.words for each in commands_in(line)] == commands


def test_a_window_draws_and_asks_in_each_step(bundle):
    code = """
        import random, tkinter, urllib.request
        root = tkinter.Tk()
        ask = lambda: print(urllib.request.urlopen("http://a.example/%d" % random.randrange(10**9)).read())
        tkinter.Button(root, text="Ask", command=ask).pack()
        root.mainloop()
    """
    journey = '[journeys.window]\nprogram = "m.py"\nstubs.server = { http = "*", replies = "1" }'
    text = manifest("").replace("[operations.op]", journey)
    bundle.write({"modernize.toml": text, "legacy/m.py": code, "modern/m.py": code})
    run = bundle.replay({"journey": "window", "steps": [{"offer": "button", "label": "Ask"}] * 2})
    assert run.code == 0, run.output
    _, first, second = (each["legacy"] for each in run.replay["steps"])
    assert first["stdout"] == second["stdout"] == "b'1'\n"
    assert first["calls"][0]["url"] != second["calls"][0]["url"]
