"""The formats that need no browser, and the cutting of long values."""

import re
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reporting import samples
from reporting.readers import junit_tests, place_of, rendered, sarif_run

from modernize.engine.events import RunFinished
from modernize.engine.triage.clipping import clipped_difference, clipped_step
from modernize.engine.triage.findings import difference_of, finding_of_failed_build
from modernize.formats.report import Difference, Notice, OperationResult, Origin
from modernize.formats.rule_results import GraphResult, NodeResult, Preservation, RuleResult
from modernize.formats.values import to_stored
from modernize.oracles.scalars import CompareOptions, Types
from modernize.oracles.values import ValueComparison
from modernize.reports.diffs import printable
from modernize.reports.document import Document
from modernize.reports.files import OutputFolder, save_cases
from modernize.reports.html.rows import Room
from modernize.reports.html.text import marked_pair
from modernize.reports.html.traces import step_views
from modernize.reports.markdown import summary_markdown
from modernize.reports.terminal import Terminal

TRICKY = st.lists(st.sampled_from([*"`|\\<>&*@ \n\r\t\0\x85é", "```", "[a](b)", "</details>", "<b>"])).map("".join)


def on_the_terminal(report, capsys):
    Terminal(OutputFolder(Path(report.origin.bundle)))(RunFinished(report))
    return capsys.readouterr().out


def test_a_known_finding_is_listed_and_fails_nothing(tmp_path, capsys):
    known = [samples.printing(1, "1\n", "2\n", is_known=True)]
    out = samples.written(tmp_path, known)
    assert type(junit_tests(out)["op1"]).__name__ == "Skipped"
    assert "Pass" in rendered((out / "summary.md").read_text()).css_first("h2").text()
    assert all("000001" in (out / name).read_text() for name in ("summary.md", "report.html"))
    assert "PASS: no new finding and 1 known" in on_the_terminal(samples.report(tmp_path, known), capsys)
    assert sarif_run(out)["results"] == []


def test_every_format_says_when_no_legacy_code_ran(tmp_path, capsys):
    rules = [RuleResult(id="BR-1", status="preserved"), RuleResult(id="BR-2", status="unexercised", text="No fee.")]
    graph = GraphResult(nodes=[NodeResult(id="n", status="PASS")], preservation=Preservation(overall=0.5, implicit=1))
    out = samples.written(tmp_path, [], legacy="none", rules=rules, graph=graph)
    shown = on_the_terminal(samples.report(tmp_path, [], legacy="none", rules=rules, graph=graph), capsys)
    assert all("No legacy code ran" in (out / name).read_text() for name in ("summary.md", "report.html", "junit.xml"))
    assert "No legacy code ran" in shown.splitlines()[-1]
    for text in (shown, (out / "summary.md").read_text()):
        assert "Of 1 rule checked, none is broken. No case came to 1 more." in text and "50%" not in text
    assert "unexercised BR-2: No fee." in shown and "Nodes: 1 not reached" in shown


def test_an_inconclusive_run_is_an_error_and_no_success(tmp_path):
    problems = [Notice(name="no-sandbox", message="None \x1b was found.")]
    out = samples.written(tmp_path, [], verdict="inconclusive", problems=problems, sides={}, operations=[], cases=0)
    assert type(junit_tests(out)["no-sandbox"]).__name__ == "Error"
    assert all(r"None \x1b was found." in (out / name).read_text() for name in ("summary.md", "report.html"))
    assert not sarif_run(out)["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(
    ("log", "place"),
    [
        ('File "/app/big.py", line 2\n  File "/usr/lib/x.py", line 3\nSyntaxError', ("my%20app/modern/big.py", 2)),
        ("Parse error: unexpected '}' in /app/big.py on line 7", ("my%20app/modern/big.py", 7)),
        ("big.py:4: error: ';' expected\nbig.py:9: error", ("my%20app/modern/big.py", 4)),
        ("../legacy/BIG.cbl:3 /app/../legacy/BIG.cbl:3 link.py:1 big.py:999", ("my%20app/modernize.toml", 1)),
    ],
)
def test_a_failed_build_is_placed_from_the_top_of_the_repository(tmp_path, log, place):
    (tmp_path / ".git").write_text("outside")
    (bundle := tmp_path / "my app").mkdir()
    origin = Origin(bundle=str(bundle), modern_root=str(bundle / "modern"))
    report = samples.report(bundle, [], verdict="fail", origin=origin, operations=[], sides={})
    (bundle / "modern" / "link.py").symlink_to(tmp_path / ".git")
    OutputFolder(bundle).write_report(report.model_copy(update={"findings": [finding_of_failed_build(log)]}))
    assert junit_tests(bundle)["build"].type == "fatal"
    assert place_of(sarif_run(bundle)["results"][0]) == place


def test_saving_cases_replaces_no_file_and_repeats_no_case(tmp_path):
    (cases := tmp_path / "cases").mkdir()
    (cases / "000001.json").write_text('{"operation": "op1", "inputs": {"n": 99}}')
    (cases / "mine.json").write_bytes(b'\xef\xbb\xbf{"inputs": {"n": 2},\r\n"operation": "op2"}')
    report = samples.report(tmp_path, [samples.printing(n, "a", "b") for n in (1, 2)])
    assert save_cases(report) == [cases / "000001-2.json"]
    assert save_cases(report) == []
    assert "99" in (cases / "000001.json").read_text()


@pytest.fixture(scope="module")
def plain_report(tmp_path_factory):
    return samples.report(tmp_path_factory.mktemp("bundle"), [])


@settings(max_examples=60)
@given(text=TRICKY)
def test_no_text_becomes_markdown(plain_report, text):
    def shape(words):
        changes = {
            "findings": [samples.printing(1, "x\ny", "x\nz" + words, notes=[words])],
            "warnings": [Notice(name="w", message=words)],
            "operations": [OperationResult(name=f"a{words}z", status="PASS", cases=1)],
        }
        document = Document(plain_report.model_copy(update=changes), Path("out"))
        page = rendered(summary_markdown(document))
        return [node.tag for node in page.css("*")], page.css_first("td").text()

    assert shape(text) == (shape("")[0], printable(f"a{text}z")[:200])


@given(old=TRICKY, new=TRICKY)
def test_marking_keeps_every_character_and_marks_some(old, new):
    shown = marked_pair(old, new, 10_000)
    assert [unescape(re.sub(r"</?(i|kbd|mark|br)>", "", each)) for each in shown] == [printable(old), printable(new)]
    assert ("<mark>" in "".join(shown)) == (old != new)


LEAVES = st.none() | st.integers(0, 3) | st.sampled_from(["", "a", "a\nb\n", "a\nc", b"\xff\n", b"\xfe", "w" * 70, 1.0])
KEYS = st.sampled_from(["a", "b c", "$bytes", 1])
VALUES = st.recursive(LEAVES, lambda x: st.lists(x, max_size=4) | st.dictionaries(KEYS, x), max_leaves=8)


@settings(max_examples=100)
@given(old=VALUES, new=VALUES, most=st.sampled_from([8, 1000]))
def test_any_difference_is_marked_however_its_traces_were_cut(old, new, most):
    mismatches = ValueComparison(CompareOptions(), Types.STRICT, None).mismatches(("result",), old, new)
    differences = [difference_of(each) for each in mismatches]
    finding = samples.finding(1, {"result": to_stored(old)}, {"result": to_stored(new)}, [("result", 1, 2)])
    changes = {"differences": differences, "steps": [clipped_step(finding.steps[0], most)]}
    [step] = step_views(finding.model_copy(update=changes), {}, Room(200, 1000, True))
    kinds = [row.kind for channel in step.channels for _, table in channel.tables for row in table.rows]
    assert ("changed" in kinds) == bool(differences)


def test_what_is_kept_of_long_texts_holds_the_difference():
    old = "".join(f"line {n}\n" for n in range(1, 50_000))
    whole = Difference(path="stdout", legacy=old, modern=old.replace("line 40000\n", "other\n"))
    kept = clipped_difference(clipped_difference(whole), 300)
    assert len(kept.modern) <= 300
    assert kept.first_line + kept.modern.split("\n").index("other") == 40_000
    assert kept.legacy.replace("line 40000\n", "other\n") == kept.modern
