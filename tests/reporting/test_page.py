"""report.html in a browser."""

import pytest
from reporting import samples
from reporting.readers import junit_tests, rendered, sarif_run

from modernize.formats import load_report
from modernize.formats.rule_results import BrokenRule, EdgeResult, GraphResult, NodeResult, Preservation, RuleResult
from modernize.reports.files import OutputFolder
from modernize.reports.html.section import Section


def test_200_findings_on_5000_lines_stay_within_every_limit(tmp_path, visit):
    out = tmp_path / "out"
    OutputFolder(out).write_report(samples.large(tmp_path))
    assert (out / "report.html").stat().st_size < 5_000_000
    assert (out / "report.json").stat().st_size < 5_000_000
    assert len(load_report(out / "report.json").findings) == 200
    summary = (out / "summary.md").read_text()
    assert len(summary.encode()) < 65_536
    assert "190 more findings" in rendered(summary).text()
    assert sum(result is not None for result in junit_tests(out).values()) == 20

    page = visit(out)
    assert page.locator(".finding").count() == 200
    assert page.locator(".finding:has(.changed)").count() == 200
    assert page.locator(".listing p").count() == 5000
    page.goto(f"{page.url}#finding-{198:06x}")
    assert page.locator(f"#finding-{198:06x} .changed th").first.inner_text() == "901"
    assert len(sarif_run(out)["results"]) == 200


def test_the_graph_and_the_rules_lead_to_sources_and_findings(tmp_path, visit):
    statuses = {"read": "PASS", "check": "PARTIAL", "price": "FAIL", "<b>unused</b>": "PASS"}
    nodes = [NodeResult(id=name, status=status, cases=5 * name.isalpha()) for name, status in statuses.items()]
    pairs = [("read", "check"), ("check", "price"), ("read", "price"), ("read", "<b>unused</b>")]
    graph = GraphResult(
        nodes=nodes,
        edges=[EdgeResult(source=source, target=target, label="sequence") for source, target in pairs],
        preservation=Preservation(overall=0.5, explicit=0.5),
    )
    case = {"operation": "op1", "inputs": {"n": 77}}
    rules = [
        RuleResult(id=f"BR-{n}", status=status, text="<i>x</i>", file="BIG.cbl", lines=(300 + n, 310), case=case)
        for n, status in enumerate(["preserved", "broken", "refuted", "unexercised"])
    ]
    findings = [samples.printing(1, "1\n", "2\n", rules=[BrokenRule(id="BR-1", change="Round it.")], is_known=False)]
    template = tmp_path / "rounds.html"
    template.write_text("{{ diff | patch }}")
    section = Section("rounds", "Rounds", template, {"diff": "-old\n+<script>new\x1b\n"})
    out = samples.written(tmp_path, findings, lines=400, rules=rules, graph=graph, sections=[section])

    page = visit(out)
    boxes = page.locator(".node rect").evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert boxes[0]["y"] < boxes[1]["y"] == boxes[3]["y"] < boxes[2]["y"]
    assert abs(boxes[1]["x"] - boxes[3]["x"]) > boxes[1]["width"]
    assert len(set(page.locator(".node rect").evaluate_all("all => all.map(each => getComputedStyle(each).fill)"))) == 3
    assert page.inner_text("#rounds .added").strip() == r"+<script>new\x1b"
    page.click("#rule-BR-1 >> text=BIG.cbl:301-310")
    assert "WS-AMOUNT-301 " in page.text_content(":target")
    page.click("#rule-BR-1 >> text=Finding")
    assert "Round it." in page.inner_text(":target")
    assert '"n": 77' in page.text_content("#rule-BR-2")
    assert page.locator(".plot .curve").bounding_box()["height"] > 50
    outcomes = {name: type(result).__name__ for name, result in junit_tests(out).items() if name.startswith("BR")}
    assert outcomes == {"BR-0": "NoneType", "BR-1": "Failure", "BR-2": "Skipped", "BR-3": "Skipped"}


@pytest.fixture
def records(tmp_path):
    old = [{"name": "A  B", "stamp": "1", "amount": "1.50"}, {"name": "W" * 300, "stamp": "1", "amount": "2.00"}]
    new = [{**old[0], "stamp": "2"}, {**old[1], "stamp": "2", "amount": "2.01"}]
    differences = [('files["OUT"][1].amount', "2.00", "2.01")]
    traces = {"files": {"OUT": old}}, {"files": {"OUT": new}}
    return samples.written(tmp_path, [samples.finding(1, *traces, differences)])


def test_only_what_counts_is_marked_and_the_page_works_by_keyboard_in_both_themes(records, visit):
    page = visit(records, color_scheme="dark", permissions=["clipboard-read", "clipboard-write"])
    assert page.locator("tr.record").all_inner_texts() == ["Record 1", "Record 2"]
    assert page.locator(".changed > *").all_inner_texts() == ["amount", "2.00", "amount", "2.01"]
    assert page.locator("mark").all_inner_texts() == ["0", "1"]

    def press(label):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == label:
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {label}")

    brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(brightness) < 50
    press("Switch between light and dark")
    assert page.evaluate(brightness) > 200
    press("Copy command")
    page.wait_for_selector("button:text('Copied')")
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text(".command code")


def test_a_narrow_screen_without_scripts_shows_both_sides(records, visit):
    page = visit(records, viewport={"width": 340, "height": 700}, java_script_enabled=False)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    old, new = (each.bounding_box() for each in page.locator(".changed td").all())
    assert old["x"] == new["x"] and old["y"] < new["y"] and old["width"] > 150
