"""What report.html says of real runs, read in a browser."""

import shutil

import pytest
from support import ROOT, Bundle

MANIFEST = """
    version = 1
    legacy.runtime = "python3.12"
    modern.runtime = "python3.12"

    [operations.agrees]
    call = "shop.py:agrees"
    inputs.n = { type = "integer", minimum = 0, maximum = 3 }

    [operations.barely_reached]
    call = "shop.py:barely_reached"
    inputs.n = { const = 0 }

    [operations.code]
    call = "shop.py:code"
    inputs.given = { const = "7" }

    [operations.items]
    call = "shop.py:items"

    [operations.lines]
    call = "shop.py:lines"

    [operations.link]
    http = "GET /"
    app = "site_:app"
    compare.mask = ['/notes/\\d+']

    [operations.loose]
    call = "shop.py:loose"
    compare.text = "loose"

    [operations.never_starts]
    program = "broken.py"

    [operations.reason]
    call = "shop.py:reason"
    inputs.n = { type = "integer", minimum = 0, maximum = 9 }

    [operations.will_crash]
    call = "shop.py:will_crash"
"""
LONG_CONDITION = " and ".join(["n > 5", *(f"n != {1000 + each}" for each in range(12))])
SHOP = f"""
    from decimal import Decimal
    IS_PORT = %s

    def agrees(n):
        return n

    def barely_reached(n):
        if n:
            if n == 1: return 1
            if n == 2: return 2
            if n == 3: return 3

    def code(given):
        return {{"code": (["0", 0])[IS_PORT], "fee": Decimal("1.50"), "word": "null"}}

    def items():
        return [{{"name": "a", "size": 1}}, {{"name": "b", "size": 2}}][:: 1 - 2 * IS_PORT]

    def lines():
        print("\\n".join(["first of all", "then this"][:: 1 - 2 * IS_PORT]))

    def loose():
        print(["HEAD  A\\nSUM   007 DUE 5", "HEAD A\\nSUM 7 DUE 6"][IS_PORT])

    def reason(n):
        if {LONG_CONDITION}:
            return n + IS_PORT
        return 0

    def will_crash():
        return 1 // (1 - IS_PORT)
"""
SITE = """
    def app(environ, start):
        start('200 OK', [('Content-Type', 'text/html')])
        return [b'<h1>Notes</h1><a href="/notes/%d">First</a>']
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, any_sandbox):
    bundle = Bundle(tmp_path_factory.mktemp("page") / "shop", any_sandbox).write({"modernize.toml": MANIFEST})
    for number, side in enumerate(["legacy", "modern"]):
        files = {"shop.py": SHOP % number, "site_.py": SITE % number, "broken.py": "import no_such_module"}
        bundle.write({f"{side}/{name}": text for name, text in files.items()})
    return bundle.verify("--jobs", 1, "--cases", 20)


def card_of(page, run, operation):
    parts = (part for each in run.findings for part in [each, *each["also"]])
    [name] = [each["id"] for each in parts if each["case"]["operation"] == operation]
    page.goto(f"{page.url.partition('#')[0]}#finding-{name}")
    page.wait_for_selector(f"#finding-{name}[open]")
    return page.locator(f"#finding-{name}")


def test_only_an_operation_that_earned_it_has_a_pass_and_the_worst_come_first(run, visit):
    page = visit(run.out)
    rows = page.locator("#operations tbody tr")
    verdicts = dict(zip(rows.locator("th").all_inner_texts(), rows.locator(".badge").all_inner_texts(), strict=True))
    assert {name for name, verdict in verdicts.items() if verdict == "PASS"} - {"link"} == {"agrees"}
    assert verdicts["barely_reached"] == verdicts["never_starts"] == "INCONCLUSIVE"
    assert list(verdicts.values()) == sorted(verdicts.values(), key=["FAIL", "INCONCLUSIVE", "PASS"].index)
    assert "under the gate of 70%" in page.inner_text("#operation-barely_reached")
    assert "PARTIAL" in {each["status"] for each in run.report["operations"]}
    assert "PARTIAL" not in page.text_content("main")

    total = page.inner_text("#operations tfoot")
    assert "6 fail, " in total and f"{run.report['counts']['agreed']} agreed" in total
    shown = [int(text.split()[0]) for text in page.locator("#counts strong").all_inner_texts()]
    assert sum(shown) == run.report["cases"]
    page.click("#operation-never_starts a")
    assert "no_such_module" in page.inner_text(":target")
    page.click("#operation-code a")
    assert page.inner_text(":target .title strong") == "code"


def test_every_link_leads_somewhere(run, visit):
    script = "all => all.map(a => decodeURIComponent(a.hash.slice(1))).filter(id => !document.getElementById(id))"
    assert visit(run.out).locator("a").evaluate_all(script) == []


def test_a_crash_comes_first_and_a_suspects_reason_is_whole(run, visit):
    page = visit(run.out)
    assert page.locator(".finding .title strong").first.inner_text() == "will_crash"
    summaries = card_of(page, run, "reason").locator(".excerpt > summary")
    assert any("n != 1008" in text and text.endswith("(true)") for text in summaries.all_inner_texts())
    assert not any(summaries.evaluate_all("all => all.map(each => each.scrollWidth > each.clientWidth)"))


def test_text_is_quoted_and_numbers_are_not(run, visit):
    page = visit(run.out)
    card = card_of(page, run, "code")
    assert card.locator("q").all_inner_texts()[:4] == ["7", "0", "null", "null"]
    assert card.locator(".changed td q").count() == 1
    assert "1.50" in card.inner_text()
    assert card.locator("q").first.evaluate("each => getComputedStyle(each, '::before').content") == '"\\""'


def test_swapped_items_and_lines_are_moved_and_not_lost(run, visit):
    page = visit(run.out)
    for operation, gist in (("items", "result: the same items"), ("lines", "stdout: the same lines")):
        card = card_of(page, run, operation)
        assert card.locator(".gist").first.inner_text() == f"{gist}, in another order"
        assert "moved" in card.locator(".traces").inner_text().lower()
        assert "missing" not in card.inner_text()


def test_under_loose_text_only_what_counts_is_marked(run, visit):
    page = visit(run.out)
    assert card_of(page, run, "loose").locator("mark").all_inner_texts() == ["5", "6"]


def test_a_rule_that_hid_something_has_a_meaning_and_an_example(run, visit):
    rule = visit(run.out).locator("#hidden .rule", has_text="/notes/")
    assert "Text that matches this pattern is not compared" in rule.inner_text()
    assert rule.locator(".changed td").all_inner_texts() == ["/notes/0", "/notes/1"]
    assert "whole channel" not in rule.inner_text()


def test_a_phone_names_the_side_of_each_row(run, visit):
    page = visit(run.out, viewport={"width": 340, "height": 700}, java_script_enabled=False)
    labels = page.locator(".changed th").evaluate_all("all => all.map(th => getComputedStyle(th, '::before').content)")
    assert labels and labels == ['"legacy"', '"modern"'] * (len(labels) // 2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator("#operations .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_keyboard_goes_on_from_where_a_link_leads_and_back_returns_it(run, visit):
    page = visit(run.out)
    link = page.locator("#operation-loose a")
    for _ in range(2):
        link.focus()
        page.keyboard.press("Enter")
        page.wait_for_selector(":target[open] > summary:focus")
        page.go_back()
        page.wait_for_selector("#operation-loose a:focus")
        assert 0 < link.bounding_box()["y"] < page.viewport_size["height"]
        page.click("nav >> text=Findings")  # The second time, Back leads to an address with a fragment.
        page.wait_for_selector("#findings:focus")


@pytest.mark.parametrize("has_scripts", [True, False])
def test_print_has_the_closed_findings(run, visit, has_scripts):
    page = visit(run.out, java_script_enabled=has_scripts)
    closed = page.locator(".finding:not([open])").count()
    last = page.locator(".finding .command").last
    assert closed and not last.evaluate("each => each.checkVisibility()")
    if has_scripts:
        page.evaluate(
            "addEventListener('beforeprint', () => window.shut = document.querySelector('.finding:not([open])'))"
        )
        page.pdf()
        assert page.evaluate("window.shut === null")
        assert page.locator(".finding:not([open])").count() == closed
    else:
        page.emulate_media(media="print")
        assert last.evaluate("each => each.checkVisibility()")


def test_swapped_records_of_a_file_are_moved_and_exit_is_no_part_of_them(bundle, visit):
    shutil.copytree(ROOT / "examples/cobol-batch", bundle.folder, dirs_exist_ok=True)
    bundle.edit("modern/billrun.py", "for meter in meters))", "for meter in meters[::-1]))")
    run = bundle.verify("--jobs", 1, "--cases", 30, "--fail-fast")
    assert "moved: record 1 of the legacy side is record 2 of the modern side" in run.output
    assert "lacks" not in run.output
    page = visit(run.out)
    card = page.locator(".finding").first
    assert card.locator(".gist").first.inner_text() == 'files["METERS"]: the same records, in another order'
    assert card.locator("tr.record").all_inner_texts()[:2] == [
        "Moved: record 1 of the legacy side is record 2 of the modern side",
        "Moved: record 2 of the legacy side is record 1 of the modern side",
    ]
    assert "missing" not in card.inner_text()
    shown = card.locator(".traces").first.inner_text()
    assert shown.index("Moved") < shown.index("Other channels") < shown.index("exit")


def test_a_broken_rule_leads_to_its_node_and_only_that_node_stands_out(bundle, visit):
    shutil.copytree(ROOT / "examples/cobol-rules", bundle.folder, dirs_exist_ok=True)
    page = visit(bundle.verify("--jobs", 1, "--cases", 60).out)
    assert page.locator(".node.bad text").all_text_contents() == ["lost_ticket", "1 broken rule"]
    for link in (".finding .broken >> text=lost_ticket", "#rule-BR-1 >> text=lost_ticket", ".node.bad"):
        page.click("nav >> text=Verdict")
        page.click(link)
        assert "BR-1 is broken" in page.wait_for_selector("#node-lost_ticket:focus").inner_text()
