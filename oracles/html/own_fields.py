"""What does not count on the pages of a journey, since each side submits its own forms."""

from collections.abc import Iterator

from modernize.oracles.html.cakephp import is_hidden_field, remove
from modernize.oracles.html.tree import HtmlNode


def own_fields(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """A wrong name or hidden value shows in what comes of submitting the form."""
    yield from (node.markup() for node in remove(root, is_hidden_field))
    for node in root.walk():
        if node.tag in ("input", "select", "textarea", "button") and "name" in node.attributes:
            yield node.attributes.pop("name")
