"""The scripts that CakePHP's helpers write for a link that asks first, and for one that posts."""

import re
from collections.abc import Iterator

from modernize.oracles.html.tokens import GUARD
from modernize.oracles.html.tree import TEXT, HtmlNode, is_hidden_field, remove

_QUESTION = r"""confirm\((?P<question>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|this\.dataset\.confirmMessage)\)"""
_SUBMIT = r"document\.(?P<form>post_[0-9a-f]+)\.submit\(\);"
_STAY = r"\s*event\.returnValue = false; return false;"
_ASKING = [
    re.compile(rf"return {_QUESTION};?", re.DOTALL),
    re.compile(rf"if \({_QUESTION}\) {{ return true; }} return false;", re.DOTALL),
]
_POSTING = [re.compile(rf"if \({_QUESTION}\) {{ {_SUBMIT} }}{_STAY}", re.DOTALL), re.compile(_SUBMIT + _STAY)]
_ASKS = "if (confirm(this.dataset.confirmMessage)) { return true; } return false;"
_MESSAGE = "data-confirm-message"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_OF_A_HIDDEN_FORM = {"name", "id", "style", "method", "action", "target", GUARD}


def _script(link: HtmlNode, patterns: list[re.Pattern[str]]) -> re.Match[str] | None:
    return next(filter(None, (each.fullmatch(link.get("onclick")) for each in patterns)), None)


def _text_of(literal: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[1])

    text = re.sub(r"\\(u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|.)", unescaped, literal[1:-1], flags=re.DOTALL)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _ask_as_cakephp4(link: HtmlNode, question: str | None) -> None:
    if question is None:
        del link.attributes["onclick"]
        return
    link.attributes["onclick"] = _ASKS
    if not question.startswith("this"):
        link.attributes[_MESSAGE] = _text_of(question)


def confirm_links(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for link in root.walk():
        if link.tag in ("a", "button", "input") and link.get("onclick") != _ASKS and (found := _script(link, _ASKING)):
            _ask_as_cakephp4(link, found["question"])
            yield found[0]


def _fold_forms(root: HtmlNode) -> Iterator[tuple[HtmlNode, HtmlNode]]:
    """Each `postLink` takes its invisible form's action and token, and the form goes."""
    forms = {node.get("name"): node for node in root.walk() if node.tag == "form" and _is_invisible(node)}
    folded = []
    for link in root.walk():
        if link.tag == "a" and (found := _script(link, _POSTING)) and (form := forms.get(found["form"])):
            _ask_as_cakephp4(link, found.groupdict().get("question"))
            link.attributes["href"] = form.attributes.get("action", "")
            link.attributes |= {name: form.attributes[name] for name in ("target", GUARD) if name in form.attributes}
            folded.append((link, form))
    list(remove(root, {form for _, form in folded}.__contains__))
    yield from folded


def _is_invisible(form: HtmlNode) -> bool:
    is_plain = form.attributes.keys() <= _OF_A_HIDDEN_FORM and form.get("method") == "post"
    parts = (node for node in form.walk() if node is not form)
    is_empty = all(is_hidden_field(node) or (node.tag in ("div", TEXT) and not node.text.strip()) for node in parts)
    return is_plain and is_empty and form.get("style") == "display:none;"


def post_links(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """That the link posts still counts, and so does what it sends."""
    for link, form in _fold_forms(root):
        fields = sorted(f"{node.get('name')}={node.get('value')}" for node in form.walk() if is_hidden_field(node))
        link.attributes["what it posts"] = "&".join(fields) or "no field"
        yield form.get("name")


def followed_post_links(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """A journey takes the link up on each side, and compares what comes of it."""
    yield from (form.get("name") for _, form in _fold_forms(root))
    yield from confirm_links(root, other)
