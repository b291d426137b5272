"""What a page offers, and what is sent when an offer is taken up."""

from html import escape
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modernize.formats.journeys import in_common
from modernize.sandboxes.journeys.pages import Page, sort_of

PHOTO = {"name": "a.png", "media_type": "image/png", "content": b"\x89PNG"}


def page(html, content_type="text/html"):
    return Page("/posts/view/1?x=1", html, content_type)


def sent(html, fields=None, label="Go", **more):
    return page(html, **more).request_for({"offer": "button", "label": label, "fields": fields or {}})


def form(inner, attributes='method="post"'):
    return f'<form {attributes}>{inner}<input type="submit" value="Go"></form>'


def test_links_that_stay_on_the_site_are_offered_by_their_wording():
    offers = page(
        '<a href="2">Next</a><a href="http://localhost/a b">Next</a><a href="?y=2"><img src="/i.png" alt="Up"></a>'
        '<a href="#top">Top</a><a href="mailto:a@b">Mail</a><a href="//other.example/">Out</a><a href="http://[">Bad</a>'
    ).offers
    assert [(*each.key, each.target) for each in offers] == [
        ("link", "Next", 1, "/posts/view/2"),
        ("link", "Next", 2, "/a%20b"),
        ("link", "Up", 1, "/posts/view/1?y=2"),
        ("image", "i.png", 1, "/i.png"),
    ]


def test_links_to_different_rows_are_of_one_sort():
    assert sort_of("/posts/edit/1") == sort_of("/posts/edit/27") != sort_of("/posts/view/1")
    assert sort_of("/?do=edit&id=1") == sort_of("/?do=edit&id=2") != sort_of("/?do=view&id=1")


@pytest.mark.parametrize(
    ("inner", "fields", "body"),
    [
        ('<input type="hidden" name="t" value="1"><input name="a" value="x">', {}, "t=1&a=x"),
        ('<input name="a" value="x" disabled><fieldset disabled><input name="b"></fieldset>', {}, ""),
        ('<input type="hidden" name="c" value="0"><input type="checkbox" name="c" value="1">', {"c": True}, "c=0&c=1"),
        ('<input type="checkbox" name="c" checked>', {}, "c=on"),
        ('<input type="checkbox" name="c" checked>', {"c": False}, ""),
        ('<select name="s"><option value="1">One<option value="2">Two</select>', {}, "s=1"),
        ('<select name="s"><option value="1">One<option value="2">Two</select>', {"s": "Two"}, "s=2"),
        ('<select name="s" multiple><option>a<option>b</select>', {}, ""),
        ('<select name="s" multiple><option>a<option>b</select>', {"s": ["b", "a"]}, "s=a&s=b"),
        ('<input type="radio" name="r" value="y"> Yes <input type="radio" name="r" value="n"> No', {"r": "No"}, "r=n"),
        ('<label for="i">Title:</label><input id="i" name="data[Post][t]">', {"title": "a"}, "data%5BPost%5D%5Bt%5D=a"),
        ('<input name="a" maxlength="3">', {"a": "a\nbcd"}, "a=abc"),
        ('<textarea name="a">\nx\ny</textarea>', {}, "a=x%0D%0Ay"),
        ('<input type="file" name="f">', {"f": PHOTO}, "f=a.png"),
        ('<input type="submit" name="other" value="No">', {}, ""),
    ],
)
def test_a_form_sends_what_a_browser_would(inner, fields, body):
    assert sent(form(inner), fields).body.decode() == body


def test_a_field_or_an_option_that_the_form_lacks_is_not_offered():
    html = form('<select name="s"><option>a</select><input name="r" readonly>')
    assert [sent(html, fields) for fields in ({"s": "b"}, {"other": "a"}, {"r": "a"})] == [None] * 3


def test_a_multipart_form_sends_an_empty_part_for_no_file():
    html = form('<input type="file" name="f">', 'method="POST" enctype="multipart/form-data"')
    assert b'name="f"; filename=""' in sent(html).body
    assert b'filename="a.png"\r\nContent-Type: image/png\r\n\r\n\x89PNG' in sent(html, {"f": PHOTO}).body


def test_a_form_that_gets_replaces_the_query_of_its_action():
    assert sent(form('<input name="q" value="a b">', 'action="/find?old=1"')).target == "/find?q=a+b"


def test_text_is_sent_in_the_charset_of_the_page():
    request = sent(form('<input name="a">'), {"a": "é€"}, content_type="text/html; charset=ISO-8859-1")
    assert request.body == b"a=%E9%26%238364%3B"


def test_a_form_between_the_rows_of_a_table_owns_the_fields_after_it():
    html = '<table><form method="post"><tr><td>Town:<td><input name="t"><input type="submit" value="Go"></form></table>'
    assert sent(html, {"Town": "Ely"}).body == b"t=Ely"


def test_a_link_that_submits_a_hidden_form_posts():
    html = (
        '<form name="post_1" method="post" action="/delete/1"><input type="hidden" name="k" value="v"></form>'
        '<a href="#" onclick="if (confirm(1)) { document.post_1.submit(); } return false;">Delete</a>'
    )
    request = page(html).request_for({"offer": "link", "label": "Delete"})
    assert (request.method, request.target, request.body) == ("POST", "/delete/1", b"k=v")


def test_fields_with_other_names_and_no_labels_are_paired_by_the_text_before_them():
    old, new = page(form('Town <input name="t"> Road <input name="r">')), page(form('Road <input name="road">'))
    [offer] = in_common(old.offers, new.offers)
    assert [field.names[0] for field in offer.fields] == ["Road"]


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=20))
def test_a_served_value_comes_back_as_it_was(text):
    request = sent(form(f'<input type="hidden" name="a" value="{escape(text)}">'))
    assert parse_qsl(request.body.decode(), keep_blank_values=True) == [("a", text)]


_PIECES = ["<form>", "</form>", "<table>", "<tr>", "<label for=a>", "<input name=a id=a>", "<input type=radio name=a>"]
_PIECES += ["<select name=b>", "<option selected disabled>", "<button>", "<textarea name=c>", "x", "<a href=%>", "<p>"]


@given(st.lists(st.sampled_from(_PIECES), max_size=14).map("".join))
def test_each_offer_of_any_page_can_be_taken_up(html):
    served = page(html)
    for kind, label, number in (offer.key for offer in served.offers):
        assert served.request_for({"offer": kind, "label": label, "number": number})
