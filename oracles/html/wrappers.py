"""Finds the parts of a page that the two layouts wrap differently, so that their content is still compared."""

from collections.abc import Iterator
from typing import NamedTuple

from modernize.oracles.html.differences import steps_of
from modernize.oracles.html.tree import ROOT, HtmlNode

_CONTAINERS = frozenset({"div", "main", "section", "article", "aside", "nav", "header", "footer", "center", "td"})


class _Container(NamedTuple):
    node: HtmlNode
    path: str
    around: tuple[HtmlNode, ...]

    @property
    def tags(self) -> list[str]:
        return [each.tag for each in (*self.around, self.node)]


def _containers(parent: HtmlNode, path: str = "", around: tuple[HtmlNode, ...] = ()) -> Iterator[_Container]:
    for child, step in steps_of(parent).items():
        own = child.place or path + step
        if child.tag in _CONTAINERS:
            yield _Container(child, own, around)
        yield from _containers(child, f"{own} > ", (*around, child))


def _by_name(root: HtmlNode) -> dict[str, _Container]:
    """The containers whose id or class no other has, the outer ones first. `main` goes by its usual id too."""
    named: dict[str, list[_Container]] = {}
    for each in _containers(root):
        names = {each.node.get("id"), each.node.get("class"), *("main", "content") * (each.node.tag == "main")}
        for name in sorted(names - {""}):
            named.setdefault(name, []).append(each)
    return {name: found[0] for name, found in named.items() if len(found) == 1}


def take_rewrapped(legacy: HtmlNode, modern: HtmlNode) -> Iterator[tuple[str, HtmlNode, HtmlNode]]:
    """Empties each container that lies elsewhere in the other document, and gives its path and both contents.

    The emptied documents still differ in where it lies, and now in the same way on every page.
    """
    theirs, taken = _by_name(modern), set[HtmlNode]()
    for name, old in _by_name(legacy).items():
        new = theirs.get(name)
        if not new or old.tags == new.tags or taken.intersection((old.node, new.node, *old.around, *new.around)):
            continue
        taken |= {old.node, new.node}
        contents = HtmlNode(ROOT, children=old.node.children), HtmlNode(ROOT, children=new.node.children)
        old.node.children, new.node.children = [], []
        yield old.path, *contents
        yield from ((f"{old.path} > {path}", first, second) for path, first, second in take_rewrapped(*contents))
