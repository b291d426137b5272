"""The built-in rules for addresses, for links that post, for tokens, and for a browser's checks."""

from collections import Counter
from html import escape
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from modernize.oracles.documents import comparable_redirects, document_comparison
from modernize.oracles.html.addresses import Addresses

VERSIONS, PLAIN = ("cakephp1.2", "cakephp4"), (None, None)
ONE, ANOTHER = "9f86d081884c7d659a2feaa0c55ad015", "60303ae22b998861bce3b28f33eec1be"


def compared(legacy, modern, frameworks=VERSIONS, *, is_journey=False):
    """The elements that differ, and the rules that hid something."""
    hidden = Counter()
    found = document_comparison(frameworks, {}, is_journey=is_journey)(("body",), legacy, modern, hidden)
    return [each.element for each in found], {rule.value for rule in hidden}


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("/posts/index/page:2/sort:title/direction:asc", "/posts?sort=title&direction=asc&page=2", "named-parameters"),
        ("/posts/index/page:1", "/posts", "named-parameters"),
        ("/posts/index/", "/posts", "named-parameters"),
        ("/page:2", "/?page=2", "named-parameters"),
        ("/posts/index/page:2/sort:Post.title", "/posts/index/sort:title/page:2", "named-parameters"),
        ("/tags/view/7/page:3?q=a+b#top", "/tags/view/7?page=3&q=a%20b#top", "named-parameters"),
        ("/users/login", "/users/login?redirect=%2Fposts%2Fadd", "login-redirect"),
        ("/users/login?redirect=%2Fposts%2Fadd", "/users/login", None),
        ("/posts/index/page:2", "/posts?page=3", None),
        ("/posts/index/page:2", "/posts", None),
        ("/posts/index/page:2", "/?page=2", None),
        ("/posts/index/sort:User.name", "/posts?sort=name", None),
        ("/posts/index/7", "/posts/7", None),
        ("http://example.org/a/index", "http://example.org/a", None),
        (f"/out?token={ONE}", f"/out?token={ANOTHER}", None),
        ("http://[", "/", None),
    ],
)
def test_addresses_of_two_versions(old, new, rule):
    assert Addresses(are_two_versions=True).excuse(old, new) == rule
    assert Addresses().excuse(old, new) is None


@seed(0)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("a1 :/&=é", min_size=1, max_size=3), min_size=2, max_size=2))
def test_the_value_of_a_named_parameter_always_counts(values):
    old, new = f"/posts/index/q:{quote(values[0], safe='')}", f"/posts?{urlencode({'q': values[1]})}"
    assert bool(Addresses(are_two_versions=True).excuse(old, new)) == (values[0] == values[1])


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        (f"del.php?id=1&t={ONE}", f"del.php?id=1&t={ANOTHER}", "link-tokens"),
        ("del.php?id=1", f"del.php?id=1&csrf={ONE}", "link-tokens"),
        (f"del.php?id=1&t={ONE}", f"del.php?id=2&t={ANOTHER}", None),
        (f"del.php?csrf={ONE}", "del.php", None),
        (f"del.php?csrf={ONE}", "del.php?csrf=", None),
        (f"del.php?id={ONE}", f"del.php?id={ANOTHER}", None),
    ],
)
def test_tokens_in_the_links_of_a_journey(old, new, rule):
    assert Addresses(is_journey=True).excuse(old, new) == rule


def test_the_redirects_of_a_journey():
    old = [{"status": 302, "location": "/posts/index/page:2"}]
    same, other = ([{"status": 302, "location": f"/posts?page={page}"}] for page in (2, 3))
    assert comparable_redirects(VERSIONS, old, same, Counter()) == old
    assert comparable_redirects(VERSIONS, old, other, Counter()) == other


def post_link(name, question="this.dataset.confirmMessage", token='<input type="hidden" name="_csrfToken" value="x">'):
    script = f"if (confirm({question})) {{ document.{name}.submit(); }} event.returnValue = false; return false;"
    message = ' data-confirm-message="It\'s gone?"' * question.startswith("this")
    return (
        f'<form name="{name}" style="display:none;" method="post" action="/posts/delete/1">'
        f'<input type="hidden" name="_method" value="POST">{token}</form>'
        f'<a href="#" onclick="{escape(script)}"{message}>Delete</a>'
    )


def test_a_post_link_stands_for_a_link_that_asks_only_in_a_journey():
    old, new = (
        r"""<a href="/posts/delete/1" onclick="return confirm('It\'s gone?');">Delete</a>""",
        post_link("post_1a"),
    )
    differences, rules = compared(old, new, is_journey=True)
    assert not differences
    assert "post-links" in rules
    assert compared(old, new)[0] == ["a[what it posts]"]
    assert compared(old, new.replace("delete/1", "delete/2"), is_journey=True)[0] == ["a[href]"]
    assert compared(old, new.replace("gone", "here"), is_journey=True)[0] == ["a[data-confirm-message]"]
    assert compared(old, new.replace("post_1a", "post_2b", 1), is_journey=True)[0]
    assert compared(new, old, is_journey=True)[0] == ["a[CSRF token]"]


def test_the_post_links_of_two_versions_match():
    old = post_link("post_1a", '"It\\u0027s gone?"', token="")
    assert compared(old, post_link("post_2b"), ("cakephp2", "cakephp4"))[0] == []
    assert compared(post_link("post_1a"), post_link("post_2b"), ("cakephp4", "cakephp4"))[0] == []


@pytest.mark.parametrize("page", ['<form method="post">{}<input></form>', '<table><form method="post">{}<tr></table>'])
def test_a_journey_misses_a_lost_token_and_no_other_hidden_field(page):
    token, renamed, row = (
        page.format(f'<input type="hidden" name="{name}" value="{value}">')
        for name, value in [("csrf", "abc"), ("k", ONE), ("id", ONE)]
    )
    assert compared(token, row, PLAIN, is_journey=True)[0][0].endswith("form[CSRF token]")
    for old, new in [(token, renamed), (row, token), (row, page.format(""))]:
        assert compared(old, new, PLAIN, is_journey=True)[0] == []


def test_a_label_follows_its_renamed_field_in_a_journey():
    old = '<label for="PostTitle">A</label><input name="data[Post][title]" id="PostTitle"><input name="b" id="b">'
    new = '<label for="head">A</label><input name="head" id="head"><input name="b" id="b">'
    assert compared(old, new, is_journey=True)[0] == []
    assert compared(old, new.replace('for="head"', 'for="b"'), is_journey=True)[0] == ["label[for]"]


@pytest.mark.parametrize("is_journey", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("<form><input>", "<form><input required>", True),
        ("<form><input>", "<form novalidate><input required>", False),
        ("<form><input required>", "<form novalidate><input required>", True),
        ('<form><input type="text">', '<form novalidate><input type="number">', True),
        ('<form><input type="text">', '<form><input type="email">', True),
        ('<form><input type="number" step="any">', '<form><input type="number">', True),
        ("<form><select><option>a", "<form><select required><option>a", False),
        ('<form><select><option value="">a', '<form><select required><option value="">a', True),
        ("<form><input>", "<form><input oninput=\"this.setCustomValidity('No')\">", True),
        ('<a href="#PostA"></a><input name="data[Post][a]" id="PostA">', '<a href="#PostA"></a><input name="a">', True),
    ],
)
def test_what_a_person_would_notice_counts(old, new, differs, is_journey):
    assert bool(compared(old, new, is_journey=is_journey)[0]) == differs
