"""A parsed document, in a form that rules can edit."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from modernize.formats.selectors import Selector

TEXT = "#text"
ROOT = "#root"

ESCAPED = "\ufdd0"
"""Stands before each `<` and `&` that the source wrote as an entity, which the parser would forget."""

MAX_DEPTH = 120
"""What lies deeper is compared as markup. Comparisons recurse, and the code under test chooses the depth."""

_ENTITY = re.compile(r"(?=&(?:lt|amp|LT|AMP|#0*(?:60|38)(?!\d)|#[xX]0*(?:3[cC]|26)(?![\da-fA-F])))")
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|head|body)[\s>]", re.IGNORECASE)
_TABLE_PART = re.compile(r"\s*<(?:t[rdh]|tbody|thead|tfoot|caption|col|colgroup)[\s>]", re.IGNORECASE)
_BOOLEAN = frozenset(
    {"async", "autofocus", "autoplay", "checked", "controls", "defer", "disabled", "hidden", "ismap", "loop"}
    | {"multiple", "muted", "nowrap", "noshade", "novalidate", "open", "readonly", "required", "reversed", "selected"}
)
_ANY_CASE = frozenset({"method", "charset", "http-equiv", "enctype"})


@dataclass(eq=False)
class HtmlNode:
    """An element or, with the tag `TEXT`, a run of text."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["HtmlNode"] = field(default_factory=list)
    text: str = ""
    selected_by: frozenset[Selector] = frozenset()
    """Those of the manifest that match it, in the page as it was served."""
    place: str = ""
    """Its CSS path in that page, once it has been taken out of it."""

    def walk(self) -> Iterator["HtmlNode"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def copy(self) -> "HtmlNode":
        """Of the tree. The attributes are shared."""
        return replace(self, children=[child.copy() for child in self.children])

    def get(self, attribute: str) -> str:
        return unmarked(self.attributes.get(attribute, ""))

    def markup(self) -> str:
        if self.tag == TEXT:
            return escape(unmarked(self.text), quote=False)
        attributes = "".join(f' {name}="{escape(self.get(name))}"' for name in sorted(self.attributes))
        inner = "".join(child.markup() for child in self.children)
        return f"<{self.tag}{attributes}>{inner}</{self.tag}>" if inner else f"<{self.tag}{attributes}>"


def unmarked(text: str) -> str:
    return text.replace(ESCAPED, "")


def remove(root: HtmlNode, is_unwanted: Callable[[HtmlNode], bool]) -> Iterator[HtmlNode]:
    for parent in root.walk():
        if unwanted := dict.fromkeys(filter(is_unwanted, parent.children)):
            parent.children = [child for child in parent.children if child not in unwanted]
            yield from unwanted


def is_hidden_field(node: HtmlNode) -> bool:
    return node.tag == "input" and node.get("type") == "hidden"


def is_whole_page(source: str) -> bool:
    return bool(_WHOLE_PAGE.search(source))


_Selected = Mapping[int, frozenset[Selector]]


def parse(source: str, *, as_page: bool, selectors: Sequence[Selector] = ()) -> HtmlNode:
    # A mark that the source itself holds becomes another noncharacter, so that it still counts.
    marked = _ENTITY.sub(ESCAPED, source.removeprefix("\ufeff").replace(ESCAPED, "\ufdd1\ufdd1"))
    marked = marked.encode(errors="backslashreplace").decode()
    if as_page:
        document = LexborHTMLParser(marked)
        first = document.root
    elif selectors and not _TABLE_PART.match(marked):
        # A view without its layout ends up in a body, so `body > p` holds for it too.
        document = LexborHTMLParser(f"<!doctype html><body>{marked}")
        first = document.body.first_child if document.body is not None else None
    else:
        document = _fragment(marked)
        first = document.root
    selected = _selected(document, selectors)
    root = HtmlNode(ROOT, children=_siblings(first, 0, selected))
    if selectors and not as_page:
        whole = frozenset(each for each in selectors if each.css in ("html", "body") and not each.attribute)
        for node in root.children:
            node.selected_by |= whole
    return root


def _fragment(source: str) -> LexborHTMLParser:
    # Outside a table, only a template's content keeps rows and cells.
    return LexborHTMLParser(source, is_fragment=True, fragment_tag="template" if _TABLE_PART.match(source) else "div")


def _selected(document: LexborHTMLParser, selectors: Sequence[Selector]) -> _Selected:
    if not selectors or document.root is None:
        return {}
    # A selector has to see an attribute as it was served.
    marked = [
        (node, name, value)
        for node in (document.css("*") if any(re.search("[&<]", each.css) for each in selectors) else ())
        for name, value in node.attributes.items()
        if value and ESCAPED in value
    ]
    for node, name, value in marked:
        node.attrs[name] = unmarked(value)
    selected: dict[int, frozenset[Selector]] = {}
    for selector in selectors:
        for node in document.css(selector.css):
            selected[node.mem_id] = selected.get(node.mem_id, frozenset()) | {selector}
    for node, name, value in marked:
        node.attrs[name] = value
    return selected


def _siblings(first: LexborNode | None, depth: int, selected: _Selected) -> list[HtmlNode]:
    nodes: list[HtmlNode] = []
    source = first
    while source is not None:
        if source.is_text_node:
            nodes.append(HtmlNode(TEXT, text=source.text_content or ""))
        elif source.is_element_node:
            nodes.append(_element(source, depth, selected))
        elif source.is_comment_node and (comment := source.html or "").startswith("<!--[if"):
            nodes.append(HtmlNode("#conditional-comment", children=[HtmlNode(TEXT, text=comment)]))
        source = source.next
    return nodes


def _element(source: LexborNode, depth: int, selected: _Selected) -> HtmlNode:
    node = HtmlNode(source.tag or "", selected_by=selected.get(source.mem_id, frozenset()))
    for name, given in source.attributes.items():
        value = "" if given is None or name in _BOOLEAN else given
        if name == "class":
            value = " ".join(sorted(set(value.split())))
        elif name in _ANY_CASE or (name == "type" and node.tag != "ol"):
            value = value.lower()
        if value or name not in ("class", "style"):
            node.attributes[unmarked(name)] = value
    if depth >= MAX_DEPTH:
        node.children = [HtmlNode(TEXT, text=source.inner_html or "")]
    elif node.tag == "template":
        markup = source.html or ""
        opening = re.match(r'<template(?:[^">]|"[^"]*")*>', markup)
        content = _fragment(markup[opening.end() if opening else 0 : -len("</template>")])
        node.children = _siblings(content.root, depth + 1, {})
    else:
        node.children = _siblings(source.first_child, depth + 1, selected)
    return node
