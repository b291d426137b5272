"""Takes out of two documents what the manifest's selectors leave out, and tells which of them hid a difference."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from modernize.formats.selectors import Selector
from modernize.oracles.html.differences import DocumentWalk, HtmlDifference, steps_of
from modernize.oracles.html.tree import ROOT, TEXT, HtmlNode, is_hidden_field, is_whole_page, parse, remove, unmarked
from modernize.oracles.html.white_space import collapse_white_space

_WRAPPERS = (ROOT, "html", "body", "div", "span", "main")
_PAGES_REMEMBERED = 256


class Hidden(NamedTuple):
    """A rule of the manifest, with a difference that it hid."""

    key: str
    selector: Selector
    example: HtmlDifference


@dataclass(frozen=True)
class Selection:
    """The selectors of an operation's `compare`."""

    ignore: tuple[Selector, ...] = ()
    only: tuple[Selector, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.ignore or self.only)

    def parse(self, source: str, *, as_page: bool) -> HtmlNode:
        return parse(source, as_page=as_page, selectors=(*self.ignore, *self.only))

    def drop_hidden_fields(self, legacy: HtmlNode, modern: HtmlNode) -> Iterator[Hidden]:
        """Comes before the built-in rules, which would take a token out and remember that it was there."""
        return self._drop(legacy, modern, is_hidden_field)

    def drop_ignored(self, legacy: HtmlNode, modern: HtmlNode) -> Iterator[Hidden]:
        return self._drop(legacy, modern, lambda _: True)

    def _drop(self, legacy: HtmlNode, modern: HtmlNode, is_due: Callable[[HtmlNode], bool]) -> Iterator[Hidden]:
        # All are found first, so that one within another's element has its own count.
        found = {
            selector: [list(filter(is_due, _outermost(root, selector))) for root in (legacy, modern)]
            for selector in self.ignore
        }
        for selector, (old, new) in found.items():
            if selector.attribute:
                values = [_popped(nodes, selector) for nodes in (old, new)]
                example = HtmlDifference(selector.source, values[0], values[1]) if values[0] != values[1] else None
            else:
                example = _first_difference(old, new)
            if example:
                yield Hidden("ignore", selector, example)
        gone = {node for selector, sides in found.items() if not selector.attribute for own in sides for node in own}
        for root in (legacy, modern) if gone else ():
            list(remove(root, gone.__contains__))

    def keep_only(self, legacy: HtmlNode, modern: HtmlNode) -> Iterator[Hidden]:
        """Each document is left with the elements that `only` picks, side by side."""
        if not self.only:
            return
        kept = [list(_outermost(root, *self.only)) for root in (legacy, modern)]
        used = [each for each in self.only if any(any(_outermost(root, each)) for root in (legacy, modern))]
        for root, nodes in zip((legacy, modern), kept, strict=True):
            _name_by_place(root, set(nodes))
            list(remove(root, set(nodes).__contains__))
        if example := _first_difference(legacy.children, modern.children):
            yield from (Hidden("only", selector, example) for selector in used or self.only)
        legacy.children, modern.children = kept


def _outermost(root: HtmlNode, *selectors: Selector) -> Iterator[HtmlNode]:
    """An attribute's selector also goes on into the elements that it has found."""
    pending = list(reversed(root.children))
    while pending:
        node = pending.pop()
        if is_found := not node.selected_by.isdisjoint(selectors):
            yield node
        if not is_found or selectors[0].attribute:
            pending += reversed(node.children)


def _name_by_place(root: HtmlNode, kept: set[HtmlNode]) -> None:
    pending = [(root, "")]
    while pending:
        parent, path = pending.pop()
        for child, step in steps_of(parent).items():
            if child in kept:
                child.place = path + step
            else:
                pending.append((child, f"{path}{step} > "))


def _popped(nodes: Sequence[HtmlNode], selector: Selector) -> str | None:
    names = [(node, name) for node in nodes for name in sorted(node.attributes) if selector.names_attribute(name)]
    return ", ".join(f'{name}="{unmarked(node.attributes.pop(name))}"' for node, name in names) or None


def _first_difference(legacy: Sequence[HtmlNode], modern: Sequence[HtmlNode]) -> HtmlDifference | None:
    old, new = (HtmlNode(ROOT, children=[node.copy() for node in nodes]) for nodes in (legacy, modern))
    collapse_white_space(old)
    collapse_white_space(new)
    return next(DocumentWalk(()).differences(old, new), None)


class Remains(NamedTuple):
    """What the selectors leave of one page."""

    is_picked: bool
    """`only` matches something."""
    is_empty: bool


@lru_cache(_PAGES_REMEMBERED)
def remains_of(source: str, selection: Selection) -> Remains:
    root = selection.parse(source, as_page=is_whole_page(source))
    is_picked = any(_outermost(root, *selection.only)) if selection.only else False
    if selection.only:
        root.children = list(_outermost(root, *selection.only))
    ignored = {each for each in selection.ignore if not each.attribute}
    # A title alone is no page, unless it is asked for.
    list(remove(root, lambda node: bool(node.selected_by & ignored) or (node.tag == "head" and not selection.only)))
    is_empty = all(not node.text.strip() if node.tag == TEXT else node.tag in _WRAPPERS for node in root.walk())
    return Remains(is_picked, is_empty)
