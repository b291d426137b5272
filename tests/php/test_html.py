"""HTML as a document, and the rules for the CakePHP pair."""

from html import escape

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from modernize.oracles.html import HtmlComparison, compare_html
from modernize.oracles.html.addresses import Addresses
from modernize.oracles.html.cakephp import CAKEPHP_RULES

quick = settings(max_examples=60, deadline=None, database=None)


def found(legacy: str, modern: str, *inputs: str) -> list[tuple[str, str | None, str | None, str]]:
    differences = compare_html(legacy, modern, inputs=inputs).differences
    return [(each.path, each.legacy, each.modern, each.category) for each in differences]


@pytest.mark.parametrize(
    ("legacy", "modern"),
    [
        ('<a href="/x" class="b a">x</a>', "<A class='a  b' href=/x>x</A>"),
        ("<p>&pound;1 &#039;a&#039; &quot; &gt;</p>", "<p>£1 'a' \" ></p>"),
        ("<ul><li>a b</li></ul>", "<ul>\n  <li>\n a\n\tb </li>\n</ul>\n"),
        ("<p>a <b>b</b></p>", "<p>a <b> b </b> </p>"),
        ("<p>a<input>b<br>c</p>", "<p>a <input /> b <br/> c</p>"),
        ('<input checked="checked">', "<input checked>"),
        ("<p>a<!-- 0.1s -->b</p>", "<p>ab</p>"),
        ("<script>if (a) {\n\tb();\n}</script>", "<script>\n  if (a) {\n    b();\n  }\n</script>"),
        ('<a href="?a=1&amp;b=2">Fish &amp; chips</a>', '<a href="?a=1&b=2">Fish & chips</a>'),
        ("<p>1 < 2</p>", "<p>1 &lt; 2</p>"),
        ("<html><body><p>a</body></html>", "<!DOCTYPE html><p>a</p>"),
    ],
)
def test_spelling_does_not_count(legacy: str, modern: str) -> None:
    assert found(legacy, modern) == []


@pytest.mark.parametrize(
    ("legacy", "modern", "path"),
    [
        ("<p><b>a</b> <b>b</b></p>", "<p><b>a</b><b>b</b></p>", "p"),
        ("<p>a&nbsp;b</p>", "<p>a b</p>", "p"),
        ("<p><img> <img></p>", "<p><img><img></p>", "p"),
        ("<pre>a  <b>b</b></pre>", "<pre>a <b>b</b></pre>", "pre"),
        ("<textarea>a </textarea>", "<textarea>a</textarea>", "textarea"),
        ("<script>a('x  y')</script>", "<script>a('x y')</script>", "script"),
        ("<script>a('&lt;')</script>", "<script>a('<')</script>", "script"),
        ('<div id="m"><a href="/a">x</a></div>', '<div id="m"><a href="/b">x</a></div>', "div#m > a[href]"),
        ("<input checked>", "<input>", "input[checked]"),
        ("<tr><td>a</td><td>b</td></tr>", "<tr><td>a</td><td>c</td></tr>", "tr > td:nth-of-type(2)"),
        ('<template a=">"><td>a</td></template>', '<template a=">"><td>b</td></template>', "template > td"),
        ('<body class="a"></body>', '<body class="b"></body>', "html > body.a[class]"),
        ("<p>a\ufdd0</p>", "<p>a</p>", "p"),
    ],
)
def test_content_counts(legacy: str, modern: str, path: str) -> None:
    assert [(each[0], each[3]) for each in found(legacy, modern)] == [(path, "content")]


def test_a_missing_element_is_one_difference_beside_a_changed_one() -> None:
    legacy = '<ul><li id="a">1</li><li id="b">2</li><li id="c">3</li></ul>'
    assert found(legacy, '<ul><li id="b">2</li><li id="c">4</li></ul>') == [
        ("ul > li#a", '<li id="a">1</li>', None, "feature"),
        ("ul > li#c", "3", "4", "content"),
    ]


@pytest.mark.parametrize(
    ("page", "value"),
    [
        ("<p>{}</p><p>x</p>", "<b>"),
        ("<p><span>{}</span> x</p>", "a<b"),
        ("<p>{}</p>", "1 < 2"),
        ("<p>{}</p>", "</i>"),
        ("<p>{}</p>", "A & B"),
        ("<textarea>{}</textarea>", "<b>"),
        ('<input value="{}">', "<b>"),
        ('<input value="{}">', 'a"b'),
    ],
)
def test_lost_escaping_is_content(page: str, value: str) -> None:
    differences = compare_html(page.format(escape(value)), page.format(value), inputs=[value]).differences
    assert differences
    assert all(each.is_lost_escaping and each.category == "content" for each in differences)


def test_depth_is_bounded() -> None:
    assert len(found("<div>" * 3000 + "a", "<div>" * 3000 + "b")) == 1


@seed(0)
@quick
@given(st.lists(st.integers(0, 5), min_size=1, max_size=12), st.data())
def test_any_one_dropped_row_is_one_difference(rows: list[int], data: st.DataObject) -> None:
    kept = rows.copy()
    kept.pop(data.draw(st.integers(0, len(rows) - 1)))
    legacy, modern = ("<ol>" + "".join(f"<li>{row}</li>\n" for row in side) + "</ol>" for side in (rows, kept))
    assert [each[2:] for each in found(legacy, modern)] == [(None, "feature")]


@seed(0)
@quick
@given(st.text("ab</>&;!- ", max_size=6), st.text("ab</>&;!- ", max_size=6))
def test_a_raw_angle_bracket_never_passes(before: str, after: str) -> None:
    value = f"{before}<{after}"
    assert found(f"<p>{escape(value)}</p>", f"<p>{value}</p>")


_PIECES = [
    "<form>",
    "<label for=a>",
    "<input id=a type=radio>",
    "<template>",
    "</template>",
    "<table>",
    "<td>",
    "<svg>",
]


@seed(0)
@quick
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=10).map("".join))
def test_any_text_equals_itself_behind_a_comment(source: str) -> None:
    page = f"<div>{source}"
    assert compare_html(page, f"<!---->{page}", rules=CAKEPHP_RULES).differences == []


OLD_FORM = """<form id="TermAddForm" method="post" action="/terms/add/a b/"><fieldset style="display:none;">
<input type="hidden" name="_method" value="POST" /><input type="hidden" name="data[_Token][key]" value="1" /></fieldset>
<div class="input text"><label for="TermMail">Mail</label>
<input name="data[Term][mail]" type="text" value="" id="TermMail" />
</div><input type="checkbox" name="data[Note][ok]" value="1" id="NoteOk" /><label for="NoteOk">Ok</label>
<a href="/x" onclick="return confirm('Sure?');">x</a></form>"""
NEW_FORM = """<form method="post" novalidate accept-charset="utf-8" action="/terms/add/a%20b"><div style="display:none;">
<input type="hidden" name="_csrfToken" value="2"></div>
<div class="input email"><label for="mail">Mail</label><input type="email" name="mail" id="mail" required></div>
<label for="note-ok"><input type="checkbox" name="note[ok]" value="1" id="note-ok">Ok</label>
<a href="/x" data-confirm-message="Sure?"
 onclick="if (confirm(this.dataset.confirmMessage)) { return true; } return false;">x</a></form>"""


def between_versions(legacy: str, modern: str) -> HtmlComparison:
    return compare_html(legacy, modern, rules=CAKEPHP_RULES, addresses=Addresses(are_two_versions=True))


def test_each_rule_counts_what_it_hid() -> None:
    comparison = between_versions(OLD_FORM, NEW_FORM)
    assert comparison.differences == []
    assert comparison.hidden.keys() == CAKEPHP_RULES.keys() - {"post-links"} | {"url-spelling"}
    assert (comparison.hidden["field-names"], comparison.hidden["generated-ids"]) == (2, 3)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name="mail"', 'name="email"'),
        (' id="mail"', ""),
        ("Sure?", "Yes?"),
        ("a%20b", "a%2520b"),
        ('"post"', '"get"'),
        (" novalidate", ""),
        ('type="email"', 'type="number"'),
        ('value="2"', 'value=""'),
        ('<input type="hidden" name="_csrfToken" value="2">', ""),
    ],
)
def test_the_rules_hide_no_fault(old: str, new: str) -> None:
    assert between_versions(OLD_FORM, NEW_FORM.replace(old, new)).differences


def test_an_id_that_a_script_needs_still_counts() -> None:
    script = "<script>document.getElementById('TermMail').focus()</script>"
    differences = between_versions(OLD_FORM + script, NEW_FORM + script).differences
    assert [(each.legacy, each.modern) for each in differences] == [("TermMail", None)]
