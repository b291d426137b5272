"""The parts of a page that the manifest's `compare.ignore` leaves out."""

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from modernize.formats.selectors import Selector


class IgnoredParts:
    """Tells whether a node of one document lies in an ignored element."""

    def __init__(self, document: LexborHTMLParser, selectors: Sequence[Selector]) -> None:
        self._nodes: set[int] = set()
        self._attributes: dict[int, list[Selector]] = {}
        for selector in selectors:
            for node in document.css(selector.css):
                if selector.attribute:
                    self._attributes.setdefault(node.mem_id, []).append(selector)
                elif node not in self:
                    self._nodes.update(each.mem_id for each in node.traverse(include_text=True))

    def __contains__(self, node: LexborNode) -> bool:
        return node.mem_id in self._nodes

    def has_attribute(self, node: LexborNode, name: str) -> bool:
        return any(each.names_attribute(name) for each in self._attributes.get(node.mem_id, ()))

    def shown_in(self, node: LexborNode) -> list[LexborNode]:
        """All within it, less what is ignored. An element that is ignored as a whole keeps its wording."""
        return [each for each in node.traverse(include_text=True) if each not in self or node in self]
