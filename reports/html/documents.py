"""A page that a side served: as a browser would draw it, and as an outline of its document."""

import re
from collections.abc import Collection, Iterator, Sequence
from html import escape
from itertools import chain

from modernize.formats.report import Difference
from modernize.oracles.html.cakephp import CAKEPHP_RULES
from modernize.oracles.html.tree import TEXT, HtmlNode, is_whole_page, parse, unmarked
from modernize.oracles.html.white_space import collapse_white_space

_TAGS = (
    "a abbr address article aside b bdi bdo big blockquote body br button caption center cite code col colgroup dd "
    "del details dfn div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header hr html i "
    "img  input ins kbd label legend li main mark menu meter nav ol optgroup option p pre progress q s samp section "
    "select  small span strike strong sub summary sup table tbody td textarea tfoot th thead time tr tt u ul var"
)
_ATTRIBUTES = (
    "align alt bgcolor border cellpadding cellspacing checked class color cols colspan dir disabled height hidden "
    "id label multiple open placeholder rows rowspan selected size start style type valign value width"
)
_KEPT, _KEPT_ATTRIBUTES = frozenset(_TAGS.split()), frozenset(_ATTRIBUTES.split())
_EMPTY = frozenset({"br", "col", "hr", "img", "input"})
_UNSEEN = frozenset({"base", "link", "meta", "script", "template", "title", "#conditional-comment"})
_SELECTOR = re.compile(r"body ([\w >#.:()-]+)(?:\[.*\])?")
_FETCHING = re.compile(r"url\s*\(|@import|image-set|\\", re.IGNORECASE)
_STYLE = "html{font:14px/1.4 system-ui,sans-serif}a{color:#00e;text-decoration:underline}"
_MARK = "{outline:2px solid #d1242f!important;background:#ffebe9;scroll-initial-target:nearest;scroll-margin:2em}"


def preview(page: str, side: str, differences: Sequence[Difference]) -> str:
    """The page without anything that runs or fetches, and with the elements that differ outlined.

    The frame's sandbox and the report's content policy forbid both too. Those alone would still let a
    <link> look up a host.
    """
    places = (_SELECTOR.fullmatch(each.path) for each in differences if each.missing != side)
    marks = "".join(f"{'' if found[1].startswith('html') else 'body > '}{found[1]}{_MARK}" for found in places if found)
    content = "".join(map(_harmless, parse(page, as_page=is_whole_page(page)).children))
    # Whatever else cannot be printed is spelled out when the report takes it in.
    content = "".join(f"&#{ord(each)};" if each.isspace() and not each.isascii() else each for each in content)
    return f"<!doctype html><style>{_STYLE}{marks}</style>{content}".replace("\r", "").replace("\t", " ")


def _harmless(node: HtmlNode) -> str:
    if node.tag == TEXT:
        return escape(unmarked(node.text), quote=False)
    if node.tag in _UNSEEN:
        return ""
    if node.tag == "style":
        sheet = "".join(unmarked(child.text) for child in node.children)
        return f"<style>{_FETCHING.sub(' ', sheet).replace('<', ' ')}</style>"
    inner = "".join(map(_harmless, node.children))
    if node.tag not in _KEPT:
        return inner
    kept = {name: node.get(name) for name in node.attributes if name in _KEPT_ATTRIBUTES}
    if "style" in kept:
        kept["style"] = _FETCHING.sub(" ", kept["style"])
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
    opening = f"<{node.tag}{attributes}>"
    return opening if node.tag in _EMPTY else f"{opening}{inner}</{node.tag}>"


def outlines(legacy: str, modern: str, rules: Collection[str]) -> tuple[list[str], list[str]]:
    """A line for each element, after the edits of the named framework rules, so that what was compared is shown."""
    as_page = is_whole_page(legacy) or is_whole_page(modern)
    old, new = parse(legacy, as_page=as_page), parse(modern, as_page=as_page)
    for rule in (rule for name, rule in CAKEPHP_RULES.items() if name in rules):
        list(chain(rule(old, new), rule(new, old)))  # A rule edits as it is iterated.
    for root in (old, new):
        collapse_white_space(root)
    return list(_outline(old, 0)), list(_outline(new, 0))


def _outline(parent: HtmlNode, depth: int) -> Iterator[str]:
    for node in parent.children:
        if all(child.tag == TEXT for child in node.children):
            yield "  " * depth + node.markup()
        else:
            yield "  " * depth + HtmlNode(node.tag, node.attributes).markup()
            yield from _outline(node, depth + 1)
