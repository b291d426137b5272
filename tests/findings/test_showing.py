"""What a finding and a replay put before the reader."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import manifest

from modernize.engine.triage.crashes import crash_of
from modernize.engine.triage.findings import difference_of
from modernize.engine.triage.messages import twin_of
from modernize.formats.report import TextRules
from modernize.formats.trace import Failure, Trace
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.text import loose_tokens
from modernize.oracles.text_differences import TextDifference
from modernize.reports.diffs import show_difference

LOOSE = TextRules(is_loose=True)


def marked(old, new, rules):
    """The message, and the characters of each row that have a caret under them."""
    difference = difference_of(Mismatch(("stdout",), old, new, text_rules=rules))
    rows = [row.plain for row in show_difference(difference, most_lines=None)]
    pairs = [(row, under) for row, under in pairwise(rows) if under.strip().startswith("^")]
    return difference.message, ["".join(a for a, b in zip(*pair, strict=False) if b == "^") for pair in pairs]


def test_only_what_counts_is_marked():
    old, new = "QTY   007\n\nNET 0012.50  TAX 001.10\n", "QTY 7\nNET 12.5 TAX 1.2\n"
    message, marks = marked(old, new, LOOSE)
    assert message.startswith("line 3: legacy ")
    assert marks == ["001.10", "1.2"]
    old, new = "at 09:30 by a\nat 09:31 by b\n", "at 1:00 by a\nat 2:00 by c\n"
    assert marked(old, new, TextRules(masks=[r"\d+:\d+"]))[1] == ["b", "c"]
    assert marked("a 1.00\nb 2.00 3.00\n", "a 1.01\nb 2.01 3.50\n", TextRules(tolerance="0.01"))[1] == ["3.00", "3.50"]
    assert marked("x\ny\nz 1\n", "z 2\ny\nx\n", TextRules(is_unordered=True))[1] == ["1", "2"]
    assert marked("one two\nthree\nend\nsum 1\n", "one\ntwo three\nend\nsum 2\n", LOOSE)[1] == ["1", "2"]


TEXTS = st.text("a01. \n\x1b", max_size=24)


@given(TEXTS, TEXTS, st.builds(TextRules, masks=st.sampled_from([[], ["1+"], ["a\n"]]), tolerance=st.none()))
def test_texts_that_differ_always_show_a_line(old, new, rules):
    assert any(TextDifference(old, new, rules).differing()) == (old != new)
    assert marked(old, new, rules)[0]


@given(TEXTS, TEXTS)
def test_under_loose_no_line_is_shown_for_its_white_space(old, new):
    if loose_tokens(old) != loose_tokens(new):
        texts = TextDifference(old, new, LOOSE)
        for left, right in map(texts.lines, texts.differing()):
            assert loose_tokens(left or "") != loose_tokens(right or "")


def test_what_differs_comes_before_any_cut():
    def message(old, new, **more):
        return difference_of(Mismatch(("result",), old, new, **more)).message

    assert message(1, 2) == "legacy 1 against modern 2"
    for start in ("x" * 300, "\x1b" * 30):
        assert 'old" against modern' in message(start + "old", start + "new")
    assert "old" in message("x" * 300 + "old", b"x" * 300 + b"new")
    assert "7777" in message([*range(90), 7777], (*range(90), 8888))
    assert "5555" in message("1" + " " * 300 + "a" * 200 + " 5555", "1 " + "a" * 200 + " 6", text_rules=LOOSE)
    row = {f"column_{number}": number for number in range(30)}
    lost = Mismatch(("db", "t", 0), {**row, "id": 1}, None, "modern")
    added = Mismatch(("db", "t", 1), None, {**row, "id": 2}, "legacy")
    assert 'lacks {"id": 1, ' in difference_of(lost, twin=twin_of(lost, [lost, added])).message


def test_a_program_that_crashes_is_named_with_its_line(bundle):
    source = "def half(n):\n    return 8 // {}\n\nprint(half(int(input())))"
    text = manifest('program = "p.py"\nstdin = "{{ n }}"\ninputs.n = { pic = "9" }')
    bundle.write({"modernize.toml": text, "legacy/p.py": source.format("(n or 1)"), "modern/p.py": source.format("n")})
    assert "the modern side fails at p.py:2: ZeroDivisionError" in bundle.verify().finding["summary"]


def test_a_finding_names_a_few_rules(bundle):
    rules = [{"id": f"ANY{n}", "text": "Small.", "when": "n >= 0", "then": f"result < {50 + n}"} for n in range(20)]
    rules.append({"id": "NINE", "text": "Nine stays.", "when": "n == 9", "then": "result == 9"})
    nodes = [{"id": "all", "outputs": ["result"], "rules": [rule["id"] for rule in rules]}]
    files = {
        "modernize.toml": manifest('call = "f.py:f"\ninputs.n = { pic = "9" }'),
        "bsg.json": json.dumps({"version": 1, "rules": rules, "nodes": nodes, "edges": []}),
        "legacy/f.py": "def f(n):\n    return n",
        "modern/f.py": "def f(n):\n    return 99 if n == 9 else n",
    }
    run = bundle.write(files).verify()
    assert (run.finding["rules"][0]["id"], len(run.finding["rules"])) == ("NINE", 3)
    assert len(run.finding["other_rules"]) == 18
    assert run.output.count("  breaks ") == 3


STOCK = """
    import sqlite3

    def take(item):
        with sqlite3.connect("app.db") as db:
            db.execute("UPDATE stock SET count = count - 1 WHERE id = ?", [item])
        return item{}
"""


def test_replay_shows_each_step_that_differs_and_only_the_rows_that_changed(bundle):
    more = '[database]\nengine = "sqlite"\nschema = "schema.sql"\n[workflows.shop]\noperations = ["op"]'
    rows = ", ".join(f"({n}, 'item-{n}', 5)" for n in range(10))
    files = {
        "modernize.toml": manifest('call = "f.py:take"\ninputs.item = { pic = "9" }', more=more),
        "schema.sql": f"CREATE TABLE stock (id INTEGER PRIMARY KEY, name TEXT, count INT); INSERT INTO stock VALUES {rows}",
        "legacy/f.py": STOCK.format(""),
        "modern/f.py": STOCK.format(" + item % 2"),
    }
    steps = [{"operation": "op", "inputs": {"item": item}} for item in (1, 2, 3)]
    run = bundle.write(files).replay({"workflow": "shop", "steps": steps})
    assert [each["step"] for each in run.replay["differences"]] == [1, 3]
    assert "step 3, result: legacy 3 against modern 4" in run.output
    assert run.output.count("table stock: changed id = 1: count from 5 to 4") == 2
    assert "item-7" not in run.output
    assert len(run.replay["steps"][0]["legacy"]["db"]["stock"]) == 10


@pytest.mark.parametrize(
    ("log", "place"),
    [
        (
            "Error: no\n    at f (/app/node_modules/x/i.js:1:2)\n    at g (file:///app/src/a.mjs:12:5)",
            ("src/a.mjs", 12),
        ),
        ("PHP Fatal error: Uncaught Error: no in /app/lib/a.php:31", ("lib/a.php", 31)),
        ("E\n\tat java.base/java.lang.Long.parse(Long.java:7)\n\tat pay.Fee.of(Fee.java:9)", ("pay/Fee.java", 9)),
        ("cannot reach example.com:8080, see /app/../etc/a.conf:3", (None, None)),
    ],
)
def test_a_crash_is_placed_in_the_code_of_its_side(log, place):
    crash = crash_of("modern", Trace({"stderr": log}, failure=Failure("no")))
    assert (crash.file, crash.line) == place
