"""CSS selectors in `compare`, rules that stand once for all operations, and differences in a shared layout."""

from collections import Counter

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support import manifest

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError, Place
from modernize.formats.journeys import listed
from modernize.formats.paths import PathPattern
from modernize.formats.selectors import Selector, path_or_selector
from modernize.oracles.documents import document_comparison
from modernize.oracles.html import compare_html
from modernize.oracles.html.selection import Selection
from modernize.sandboxes.journeys.pages import page_at

PLACE = Place("modernize.toml")


def selectors(*sources):
    return tuple(Selector.parse(source, PLACE) for source in sources)


def compared(legacy, modern, *, ignore=(), only=()):
    """The elements that differ, and the manifest's rules that hid something."""
    hidden, selection = Counter(), Selection(selectors(*ignore), selectors(*only))
    found = document_comparison((None, None), {}, selection=selection)(("body",), legacy, modern, hidden)
    return [each.element for each in found], {rule.value for rule in hidden if rule.key in ("ignore", "only")}


def test_what_can_be_a_path_is_one():
    for source in ["body", "body.total", "*", "*.id", 'files["a b"]']:
        assert isinstance(path_or_selector(source, PLACE), PathPattern)
    for source in ["#a", ".a", "div.a", "body > p", "body .x", "body>p", "* > p", "[hidden]", "a@href", "my-box", "P"]:
        assert isinstance(path_or_selector(source, PLACE), Selector)


@pytest.mark.parametrize(
    ("source", "mend"),
    [
        ("div >", "not a CSS selector"),
        ("input[name=x", "not a CSS selector"),
        ("input[name=data[x]]", r'input\[name="data'),
        ("", "not a CSS selector"),
        ("reslt.id", "`result`"),
        ("result.a[", "not a path"),
    ],
)
def test_a_bad_rule_names_its_mend(source, mend):
    with pytest.raises(BundleError, match=mend):
        path_or_selector(source, PLACE)


@pytest.mark.parametrize(
    ("selector", "old", "new"),
    [
        ("#f", '<p id="f">1</p>', '<p id="f">2</p>'),
        (".debug", '<pre class="x debug">1</pre>', ""),
        ("body > p", "<p>1</p>", "<p>2</p>"),
        ("input[name=x]", '<input type="hidden" name="x" value="1">', '<input type="hidden" name="x">'),
        ('a[href^="?a&b"]', '<a href="?a&amp;b=1">1</a>', '<a href="?a&b=2">2</a>'),
        ("img@src", '<img src="a">', '<img src="b">'),
        ("@data-*", '<p data-a="1"><b data-b="1">x</b></p>', "<p><b>x</b></p>"),
    ],
)
@pytest.mark.parametrize("page", ["{}<h1>{}</h1>", "<html><body>{}<h1>{}</h1>"])
def test_ignore_hides_its_element_and_no_other(page, selector, old, new):
    assert compared(page.format(old, "a"), page.format(new, "a"), ignore=[selector, "h2"]) == ([], {selector})
    [path], hidden = compared(page.format(old, "a"), page.format(old, "b"), ignore=[selector])
    assert path.endswith("h1")
    assert not hidden


def test_only_compares_its_elements_under_their_own_paths():
    page = '<html><body><p>{}</p><main><div id="{}">{}<i>{}</i></div></main>'.format
    path = "html > body > main > div#c"
    assert compared(page(1, "c", 1, 1), page(2, "c", 1, 2), only=["#c"], ignore=["i"]) == ([], {"#c", "i"})
    assert compared(page(1, "c", 1, 1), page(1, "c", 2, 1), only=["#c"]) == ([path], set())
    assert compared(page(1, "c", 1, 1), page(1, "d", 1, 1), only=["#c"])[0] == [path]
    assert compared(page(1, "d", 1, 1), page(1, "c", 1, 1), only=["#c"])[0] == [path]
    assert compared("a<p>b</p>", "c<p>b</p>", only=["body"])[0] == [""]


@seed(0)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(["<p>", "</p>", "<b>", "<table>", "<td>", "<title>", "<!--", "&lt;", " ", "a"])))
def test_a_selector_that_matches_nothing_changes_nothing(pieces):
    page = "".join(pieces)
    assert compared(page, f"<i>x</i>{page}", ignore=["#none"]) == compared(page, f"<i>x</i>{page}")


@pytest.mark.parametrize("layout", ['<div class="row"><div id="content">{}</div></div>', "<main>{}</main>"])
def test_another_wrapper_differs_alike_on_every_page_and_hides_no_content(layout):
    def found(old, new):
        differences = compare_html(f'<div id="content"><p>{old}</p></div>', layout.format(f"<p>{new}</p>")).differences
        return [(each.path, each.legacy, each.modern) for each in differences]

    assert found("a", "a") == found("b", "b") != []
    assert found("a", "b") == [*found("a", "a"), ("div#content > p", "a", "b")]


def test_ignored_offers_can_be_used_and_are_not_compared():
    html = """<div id="f"><a href="/x">Home</a><img src="a.png"></div><a href="/">Home <b class="n">3</b></a>
        <form><input name="a"><input name="x"><button>Go</button></form>"""
    page = page_at("/", html, "text/html", selectors("#f", ".n", "input[name=x]"))
    assert listed(page.offers) == ['button "Go" with text', 'link "Home"']
    targets = [page.request_for({"offer": "link", "label": "Home", "number": n}).target for n in (1, 2)]
    assert targets == ["/", "/x"]


SITE = """
    from urllib.parse import parse_qs

    def app(environ, start):
        page, n = environ["PATH_INFO"][1:], int(parse_qs(environ["QUERY_STRING"]).get("n", ["0"])[0])
        content = "many" if n > 7 else "few"
        start("200 OK", [("Content-Type", "text/html")])
        parts = page, page, page, content
        return [('<title>Shop: %s</title><body class="%s"><div id="content"><h1>%s</h1><p>%s</p></div>'
                 '<div id="footer">2009</div>' % parts).encode()]
"""
PAGE = 'http = "GET /{}"\nquery = "{{\'n\': n}}"\ninputs.n = {{ type = "integer", minimum = 0, maximum = 9 }}\n'
SIDE = 'runtime = "python3.12"\napp = "site_app.py:app"'


def shop(bundle, more=""):
    """Three pages, whose footers differ."""
    others = "".join(f"[operations.{name}]\n{PAGE.format(name)}" for name in ("two", "three"))
    text = manifest(PAGE.format("one") + others + more, legacy=SIDE, modern=SIDE)
    sources = {"legacy/site_app.py": SITE, "modern/site_app.py": SITE.replace("2009", "2024")}
    return bundle.write({"modernize.toml": text, **sources})


def test_shared_rules_hold_everywhere_and_are_idle_only_if_they_hide_nothing_anywhere(bundle):
    rules = '[compare]\nignore = ["#footer", "h1", ".none"]\n[[accept]]\npath = "body"\nwhen = "n > 99"\nreason = "No."'
    shop(bundle, rules).edit("modern/site_app.py", "page, page, page,", 'page, page, page.replace("two", "2"),')
    report = bundle.verify("--cases", 3).passes()
    for operation in report["operations"]:
        counts = {use["value"]: use["cases"] for use in operation["hidden"]}
        assert counts["#footer"] == 3
        assert counts["h1"] == 3 * (operation["name"] == "two")
    idle = [each["message"] for each in report["warnings"] if each["name"] == "idle-rule"]
    assert len(idle) == 2
    assert "`.none`" in idle[0]


def test_an_only_that_matches_nothing_is_no_pass(bundle):
    shop(bundle, '[compare]\nonly = "#content"').verify("--cases", 2, "--operation", "two").passes()
    bundle.edit("modernize.toml", "#content", "#contents")
    bundle.verify("--cases", 2, "--operation", "two").refuses("everything-hidden", "`compare.only`", code=3)


def test_shared_rules_join_those_of_an_operation(bundle):
    call = '[operations.f]\ncall = "site_app.py:app"\ncompare.text = "exact"\ncompare.mask = "b"\n'
    shared = '[compare]\ntext = "loose"\nmask = "a"\nonly = "p"\n[[accept]]\nwhen = "n > 1"\nreason = "No."'
    operations = Bundle(shop(bundle, call + shared).folder).operations
    own, other = operations["f"].keys, operations["two"].keys
    assert (own.compare.text, own.compare.mask, len(own.accept)) == ("exact", ["a", "b"], 0)
    assert (other.compare.text, other.compare.mask, len(other.accept)) == ("loose", ["a"], 1)
    for more, said in [
        (shared.replace("n > 1", "m > 1"), r"toml: accept\[0\].when"),
        ('[compare]\nonly = "content"', r"toml: compare.only\[0\].*#content"),
        (call + 'compare.ignore = "time"', "not a channel"),
    ]:
        with pytest.raises(BundleError, match=said):
            Bundle(shop(bundle, more).folder)


def elements(finding):
    return {each["path"].rpartition(" > ")[2] for part in (finding, *finding["also"]) for each in part["differences"]}


def test_a_difference_in_the_layout_is_one_finding_and_each_page_has_its_own(bundle):
    shop(bundle).edit("modern/site_app.py", "Shop: ", "")
    bundle.edit("modern/site_app.py", "n > 7", 'n > 7 + (page == "one")')
    bundle.edit("modern/site_app.py", "page, page, page,", 'page, page, page.replace("two", "2"),')
    found = [elements(each) for each in bundle.verify("--cases", 10).findings]
    assert sorted(found, key=sorted) == [{"title", "div#footer"}, {"h1"}, {"p"}]


def test_a_workflow_goes_on_past_a_difference_in_the_layout(bundle):
    shop(bundle, '[workflows.visit]\noperations = ["op", "two", "three"]\nfixed = true')
    bundle.edit("modern/site_app.py", "page, page, page,", 'page, page, page.replace("three", "3"),')
    layout, own = bundle.verify("--cases", 10).findings
    assert (elements(layout), elements(own)) == ({"div#footer"}, {"h1"})
    assert len(own["steps"]) == 3
