"""Drops the white space that a browser does not show."""

import re

from modernize.oracles.html.tree import ROOT, TEXT, HtmlNode

_RUN = re.compile(r"[ \t\n\r\f]+")
_BLOCKS = (
    "address article aside base blockquote body br caption center col colgroup dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li link "
    "main menu meta nav noscript ol p pre script section style summary table tbody td template tfoot th thead title "
    "tr ul #conditional-comment"
)
_CONTROLS = "button datalist input optgroup option select textarea"
_EDGES = frozenset(f"{ROOT} {_BLOCKS} {_CONTROLS}".split())
_VERBATIM = frozenset({"pre", "textarea", "listing", "xmp", "plaintext"})
_CODE = frozenset({"script", "style"})
_REPLACED = frozenset({"img", "svg", "video", "audio", "canvas", "iframe", "object", "embed", "q"})


def collapse_white_space(root: HtmlNode) -> None:
    _Line().add(root)
    for node in root.walk():
        node.children = [child for child in node.children if child.tag != TEXT or child.text]


def _join_texts(node: HtmlNode) -> None:
    joined: list[HtmlNode] = []
    for child in node.children:
        if child.tag == TEXT and joined and joined[-1].tag == TEXT:
            joined[-1].text += child.text
        else:
            joined.append(child)
    node.children = joined


def _without_layout(code: str) -> str:
    """Indentation and blank lines mean nothing in a script, unless a string there can span lines."""
    if "`" in code or "\\\n" in code:
        return code.strip()
    return "\n".join(filter(None, (line.strip(" \t\r") for line in code.split("\n"))))


class _Line:
    """Follows a run of inline content across the elements that it passes through."""

    def __init__(self) -> None:
        self._after_space = True
        self._last_text: HtmlNode | None = None

    def add(self, node: HtmlNode) -> None:
        if node.tag == TEXT:
            self._add_text(node)
            return
        _join_texts(node)
        self._cross(node)
        if node.tag in _VERBATIM:
            for inner in node.walk():
                _join_texts(inner)
        elif node.tag in _CODE:
            for child in node.children:
                child.text = _without_layout(child.text)
        else:
            for child in node.children:
                self.add(child)
        self._cross(node)

    def _add_text(self, node: HtmlNode) -> None:
        node.text = _RUN.sub(" ", node.text)
        if self._after_space:
            node.text = node.text.removeprefix(" ")
        if node.text:
            self._after_space, self._last_text = node.text.endswith(" "), node

    def _cross(self, node: HtmlNode) -> None:
        if node.tag in _EDGES:
            if self._last_text:
                self._last_text.text = self._last_text.text.removesuffix(" ")
            self._after_space, self._last_text = True, None
        elif node.tag in _REPLACED:
            self._after_space, self._last_text = False, None
