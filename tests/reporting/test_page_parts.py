"""report.html for reports of set shapes: those without counts, long lists, graphs and a portfolio."""

import random

import pytest
from reporting import samples
from selectolax.lexbor import LexborHTMLParser

from modernize.engine.triage.findings import difference_of
from modernize.formats.not_text import NotText, not_text_paths, with_not_text
from modernize.formats.portfolio import BundleResult, FindingLine, Portfolio, Settings
from modernize.formats.report import (
    BranchCoverage,
    CaseCounts,
    Coverage,
    Crash,
    LeftOut,
    Notice,
    OperationResult,
    RuleUse,
    SideRecord,
)
from modernize.formats.rule_results import EdgeResult, GraphResult, NodeResult, Preservation, RuleResult
from modernize.formats.values import parse_json, to_stored
from modernize.oracles.moves import new_order
from modernize.oracles.scalars import CompareOptions, Types
from modernize.oracles.values import ValueComparison
from modernize.reports.html.counts import case_states
from modernize.reports.html.fields import FieldPairer
from modernize.reports.html.rows import ABSENT
from modernize.reports.portfolio.files import write_portfolio


def page_of(folder, findings=(), **fields):
    return LexborHTMLParser((samples.written(folder, list(findings), **fields) / "report.html").read_text())


def texts(page, selector):
    return [" ".join(each.text().split()) for each in page.css(selector)]


def operation(name, covered=10, branches=10, **fields):
    coverage = Coverage(legacy=BranchCoverage(branches=branches, covered=covered))
    return OperationResult(**{"name": name, "status": "PASS", "cases": 50, "coverage": coverage} | fields)


@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        (operation("sound"), "PASS"),
        (operation("at the gate", 7), "PASS"),
        (operation("thin", 1, 109), "INCONCLUSIVE"),
        (operation("named"), "INCONCLUSIVE"),
        (operation("unexplained", status="FAIL", differing=50), "INCONCLUSIVE"),
        (operation("cut", stopped="interrupted"), "INCONCLUSIVE"),
        (operation("idle", cases=0), "NOT RUN"),
        (operation("op1", status="PARTIAL", differing=3), "KNOWN"),
        (operation("op2", status="PARTIAL", differing=3), "FAIL"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_report_without_verdicts_for_its_operations_has_no_unearned_pass(tmp_path, result, verdict):
    findings = [samples.printing(1, "a", "b", is_known=True), samples.printing(2, "a", "b")]
    problems = [Notice(name="unsteady-legacy", message="It varies.", operation="named")]
    page = page_of(tmp_path, findings, operations=[result], problems=problems)
    assert texts(page, "#operations tbody .badge") == [verdict]
    assert bool(page.css("#operations .good")) == (verdict == "PASS")


def test_a_step_does_not_claim_its_workflows_coverage(tmp_path):
    page = page_of(tmp_path, workflows=[operation("desk", 9)], operations=[operation("add", 9)])
    assert "9 of 10" in texts(page, "#operation-desk")[0]
    assert "9 of 10" not in texts(page, "#operation-add")[0]


def test_the_counts_add_up_and_all_that_was_left_out_is_named(tmp_path):
    counts = CaseCounts(agreed=4990, accepted=4, over_limit=6)
    left_out = [LeftOut(kind="code", name=f"<b>.py:f{n}", reason="The port lacks it.") for n in range(53)]
    left_out += [LeftOut(kind="inputs", name="note", reason="line breaks", operation=name) for name in "ab"]
    page = page_of(tmp_path, verdict="inconclusive", counts=counts, left_out=left_out)
    assert texts(page, "#counts strong") == [
        "6 passed a limit on both sides.",
        "4 differed as accept allows.",
        "4,990 agreed.",
    ]
    assert texts(page, "#counts h3") == ["How the 5,000 cases ended"]
    assert texts(page, "#left-out li") == [*(f"<b>.py:f{n}" for n in range(53)), "note in a, b"]
    assert texts(page, "#left-out .group > p") == ["The port lacks it.", "Not tried: line breaks"]
    assert texts(page, "#verdict .figures a") == ["53 names"]


def test_every_state_of_a_case_is_shown():
    counts = CaseCounts(**dict.fromkeys(CaseCounts.model_fields, 1))
    assert sum(each.cases for each in case_states(counts)) == counts.total


def test_a_built_in_rule_is_explained_once_for_all_operations(tmp_path):
    hidden = [RuleUse(rule="cakephp", value="token-fields", cases=5)]
    page = page_of(tmp_path, operations=[operation(name, hidden=hidden) for name in "ab"])
    [rule] = texts(page, "#hidden .rule")
    assert "built in" in rule and "tokens are random" in rule and "5 of 50 cases of a, 5 of 50 cases of b." in rule


def list_page(folder, old, new):
    """The page for two lists of records, with the differences that the oracle finds."""
    mismatches = ValueComparison(CompareOptions(), Types.IGNORED, None).mismatches(("result",), old, new)
    finding = samples.finding(1, {"result": old}, {"result": new}, [("result", old, new)])
    return page_of(folder, [finding.model_copy(update={"differences": list(map(difference_of, mismatches))})])


def records(names):
    return [{"name": name, "city": name * 3} for name in names]


def test_an_item_that_moved_is_told_from_one_that_is_lost(tmp_path):
    page = list_page(tmp_path, records("abcd"), records("bca"))
    headings = texts(page, "tr.record")
    assert headings[0] == "Moved: item 1 of the legacy side is item 3 of the modern side"
    assert headings[-1] == "Item 4, which only the legacy side has"
    assert texts(page, "td.absent") == ["missing"] * 2
    assert "another order" not in page.text()


def test_any_two_lists_are_shown_with_each_sides_own_items_and_a_mark():
    chance = random.Random(0)
    for _ in range(1000):
        old, new = (records(chance.choices("abcde", k=chance.randint(1, 5))) for _ in range(2))
        mismatches = ValueComparison(CompareOptions(), Types.IGNORED, None).mismatches(("result",), old, new)
        fields = FieldPairer(list(map(difference_of, mismatches)))
        pairs = [pair for pair in fields.pairs(("result",), old, new) if pair.labels[0] == "name"]
        assert [pair.old for pair in pairs if pair.old is not ABSENT] == [each["name"] for each in old], (old, new)
        assert sorted(pair.new for pair in pairs if pair.new is not ABSENT) == sorted(e["name"] for e in new), (
            old,
            new,
        )
        assert any(pair.is_changed for pair in pairs) == (old != new)
        assert all(pair.is_changed for pair in pairs if pair.old != pair.new), (old, new)
        assert not fields.unplaced, (old, new)


def test_a_finding_leads_with_its_crash_and_holds_its_other_cases(tmp_path):
    crash = Crash(side="modern", message="KeyError: 'x'", file="big.py", line=7)
    page = page_of(
        tmp_path,
        [samples.printing(1, "a", "b", crash=crash, also=[samples.printing(2, "c", "d")])],
        operations=[operation("op2")],
    )
    assert texts(page, ".finding > .body > :first-child") == ["The modern side crashes at big.py:7. KeyError: 'x'"]
    assert "WS-AMOUNT-7 " in texts(page, ".excerpt.modern .hit")[0]
    assert texts(page, ".finding .also .changed td") == ["c", "d"]
    assert texts(page, "#operation-op2 .badge, #operation-op2 a") == ["FAIL", "000001"]


def graph_of(statuses, **fields):
    nodes = [NodeResult(id=name, status=status, cases=9, rules=[f"R-{name}"]) for name, status in statuses.items()]
    edges = [EdgeResult(source="a", target=name, label="sequence") for name in list(statuses)[1:]]
    return GraphResult(nodes=nodes, edges=edges, **fields)


@pytest.mark.parametrize(
    ("last", "broken", "marked"),
    [("PARTIAL", "R-b", ["b"]), ("PARTIAL", "c.post[0]", ["c"]), ("PARTIAL", "", []), ("PASS", "", ["a", "b"])],
)
def test_a_node_stands_out_only_where_the_evidence_tells_it_from_the_others(tmp_path, last, broken, marked):
    contracts = [RuleResult(id=broken, status="broken")] if broken else []
    page = page_of(tmp_path, graph=graph_of({"a": "PARTIAL", "b": "PARTIAL", "c": last}, contracts=contracts))
    assert texts(page, ".node.bad title") == marked
    assert not page.css(".node.warn")


def test_unexercised_rules_are_not_shown_as_lost_and_a_broken_one_is_never_left_off(tmp_path):
    rules = [RuleResult(id=f"R{n}", status="preserved" if n < 508 else "unexercised") for n in range(600)]
    graph = graph_of({"a": "PASS"}, preservation=Preservation(overall=0.847, explicit=0.847))
    page = page_of(tmp_path, rules=rules, graph=graph)
    assert "84.7" not in page.css_first("main").text()
    assert "Rules broken0 508 preserved, 92 unexercised" in texts(page, "#verdict")[0]
    page = page_of(tmp_path, rules=[*rules, RuleResult(id="last", status="broken")], graph=graph)
    assert page.css_first("tr[id^=rule-]").id == "rule-last"


def test_a_check_of_the_graph_claims_nothing_of_a_port(tmp_path):
    rules = [RuleResult(id="R-a", status="preserved"), RuleResult(id="R-b", status="refuted")]
    graph = graph_of({"a": "PASS", "b": "PASS"}, preservation=Preservation(overall=1))
    sides = {"legacy": SideRecord(runtime="gnucobol", version="1")}
    page = page_of(tmp_path, verdict="fail", rules=rules, graph=graph, sides=sides)
    assert texts(page, ".node text") == ["a", "reached", "b", "1 refuted rule"]
    assert texts(page, "#operations tbody .badge") == ["RAN"]
    assert "100%" not in texts(page, "#rules")[0]


def test_the_index_of_a_portfolio_has_reasons_totals_and_crashes_first(tmp_path, visit):
    findings = [FindingLine(id=f"f{n}", category="content" if n < 24 else "runtime", summary="x") for n in range(25)]
    problems = [Notice(name="too-little-coverage", message="Only 1 of 109.")]
    bundles = [
        BundleResult(name="thin 100%", outcome="inconclusive", summary="", has_report=True, cases=5, problems=problems),
        BundleResult(name="wrong", outcome="fail", summary="", has_report=True, cases=7, findings=findings),
    ]
    for each in bundles:
        (tmp_path / "bundles" / each.name).parent.mkdir(exist_ok=True)
        samples.written(tmp_path, []).rename(tmp_path / "bundles" / each.name)
    settings, names = Settings(modernize="1", seed=0, budget="default"), [each.name for each in bundles]
    write_portfolio(Portfolio(outcome="fail", seconds=1, settings=settings, names=names, bundles=bundles), tmp_path)
    (tmp_path / "index.html").rename(tmp_path / "report.html")

    page = visit(tmp_path, viewport={"width": 340, "height": 700})
    assert page.locator("#bundles .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.locator("tfoot .number").all_inner_texts()[:3] == ["25", "0", "12"]
    assert page.locator("#bundle-wrong a").first.inner_text() == "f24"
    page.click("#bundles >> text=too-little-coverage")
    assert "Only 1 of 109." in page.inner_text(":target")


def test_a_new_order_is_found_just_for_a_permutation():
    chance = random.Random(0)
    for _ in range(500):
        old, new = (chance.choices("abc", k=chance.randrange(5)) for _ in range(2))
        order = new_order(old, new)
        assert (order is not None) == (old != new and sorted(old) == sorted(new))
        if order:
            assert [new[right] for right in order.values()] == old and len(set(order.values())) == len(old)


def test_a_stored_decimal_is_told_from_text_and_text_never_passes_for_one():
    value = parse_json('{"files": {"A.DAT": [{"fee": 1.5, "id": "1"}]}, "result": {"mixed": [1.5, "1.5"]}}')
    paths = not_text_paths({"legacy": value})
    assert paths == ['legacy.files["A.DAT"][*].fee']
    [record] = with_not_text(to_stored(value), "legacy", paths)["files"]["A.DAT"]
    assert (type(record["fee"]), type(record["id"])) == (NotText, str)
