"""A parsed document, in a form that rules can edit."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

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

    def walk(self) -> Iterator["HtmlNode"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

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


def parse(source: str, *, as_page: bool) -> HtmlNode:
    # A mark that the source itself holds becomes another noncharacter, so that it still counts.
    marked = _ENTITY.sub(ESCAPED, source.removeprefix("\ufeff").replace(ESCAPED, "\ufdd1\ufdd1"))
    marked = marked.encode(errors="backslashreplace").decode()
    if as_page:
        return HtmlNode(ROOT, children=_siblings(LexborHTMLParser(marked).root, 0))
    return HtmlNode(ROOT, children=_fragment(marked, 0))


def _fragment(source: str, depth: int) -> list[HtmlNode]:
    # Outside a table, only a template's content keeps rows and cells.
    context = "template" if _TABLE_PART.match(source) else "div"
    return _siblings(LexborHTMLParser(source, is_fragment=True, fragment_tag=context).root, depth)


def _siblings(first: LexborNode | None, depth: int) -> list[HtmlNode]:
    nodes: list[HtmlNode] = []
    source = first
    while source is not None:
        if source.is_text_node:
            nodes.append(HtmlNode(TEXT, text=source.text_content or ""))
        elif source.is_element_node:
            nodes.append(_element(source, depth))
        elif source.is_comment_node and (comment := source.html or "").startswith("<!--[if"):
            nodes.append(HtmlNode("#conditional-comment", children=[HtmlNode(TEXT, text=comment)]))
        source = source.next
    return nodes


def _element(source: LexborNode, depth: int) -> HtmlNode:
    node = HtmlNode(source.tag or "")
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
        node.children = _fragment(markup[opening.end() if opening else 0 : -len("</template>")], depth + 1)
    else:
        node.children = _siblings(source.first_child, depth + 1)
    return node
