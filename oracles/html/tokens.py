"""A token's name and value are each side's own. That a form has one counts."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import parse_qsl

from modernize.formats.tokens import TOKEN_NAME
from modernize.oracles.html.tree import HtmlNode, is_hidden_field, remove

GUARD = "CSRF token"
"""An attribute that stands for a form's token. No page can have it, because of the space."""

_OF_CAKEPHP = re.compile(r"_csrfToken|(_Token|data\[_Token\])\[\w+\]")
_CSRF_OF_CAKEPHP = ("_csrfToken", "data[_Token][key]", "_Token[key]")
_SESSION_IDS = ("phpsessid", "cakephp", "sid", "jsessionid", "session_id", "sessionid")
_KEY_OF_A_ROW = re.compile(r"(?:\b|_|uu|gu)id\b|[a-z]Id\b|\bID\b")
_RANDOM = re.compile(r"(?=.*\d)(?:(?=.*[a-f])[0-9a-f]{16,}|(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{24,})")


def is_named_as_a_token(name: str) -> bool:
    return bool(TOKEN_NAME.search(name)) or name.lower() in _SESSION_IDS


def is_token(name: str, value: str) -> bool:
    if TOKEN_NAME.search(name):
        return bool(value.strip())
    return bool(_RANDOM.fullmatch(value)) and not _KEY_OF_A_ROW.search(name)


def _mark_forms(root: HtmlNode, is_guard: Callable[[HtmlNode, HtmlNode], bool]) -> None:
    """A form between the rows of a table is parsed as empty, so a field belongs to the latest form."""
    forms = {node.get("id"): node for node in root.walk() if node.tag == "form" and node.get("id")}
    latest = root
    for node in root.walk():
        if node.tag == "form":
            latest = node
        elif is_hidden_field(node) and "disabled" not in node.attributes:
            form = forms.get(node.get("form"), latest)
            if form is not root and is_guard(form, node) and _lies_in(node, form):
                form.attributes[GUARD] = "a token"


def _lies_in(field: HtmlNode, form: HtmlNode) -> bool:
    return not form.children or "form" in field.attributes or field in form.walk()


def token_fields(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """Old versions also put a token in a GET form, where nothing checks it."""

    def is_guard(form: HtmlNode, field: HtmlNode) -> bool:
        return form.get("method") == "post" and field.get("name") in _CSRF_OF_CAKEPHP and bool(field.get("value"))

    _mark_forms(root, is_guard)
    tokens = remove(root, lambda node: is_hidden_field(node) and bool(_OF_CAKEPHP.fullmatch(node.get("name"))))
    yield from (node.markup() for node in tokens)


def mark_any_tokens(root: HtmlNode) -> None:
    def is_guard(form: HtmlNode, field: HtmlNode) -> bool:
        name = field.get("name")
        return name in _CSRF_OF_CAKEPHP if _OF_CAKEPHP.fullmatch(name) else is_token(name, field.get("value"))

    _mark_forms(root, lambda form, field: bool(field.get("value")) and is_guard(form, field))
    for form in (node for node in root.walk() if node.tag == "form" and node.get("method") == "post"):
        if any(TOKEN_NAME.search(name) for name, _ in parse_qsl(form.get("action").partition("?")[2])):
            form.attributes[GUARD] = "a token"
