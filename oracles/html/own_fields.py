"""What does not count on the pages of a journey, since each side submits its own forms."""

from collections.abc import Iterator

from modernize.oracles.html.cakephp import label_target
from modernize.oracles.html.tokens import mark_any_tokens
from modernize.oracles.html.tree import HtmlNode, is_hidden_field, remove


def own_fields(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """A wrong name or hidden value shows in what comes of submitting the form. A lost token would not."""
    mark_any_tokens(root)
    yield from (node.markup() for node in remove(root, is_hidden_field))
    controls = [node for node in root.walk() if node.tag in ("input", "select", "textarea", "button", "label")]
    places: dict[str, list[int]] = {}
    for place, node in enumerate(controls):
        if node.tag != "label":
            places.setdefault(label_target(node), []).append(place)
    for place, node in enumerate(controls):
        if node.tag != "label" and "name" in node.attributes:
            yield node.attributes.pop("name")
        elif targets := places.get(node.get("for")):
            # `generated-ids` has put the field's name there.
            distance = min((target - place for target in targets), key=abs)
            node.attributes["for"] = f"field {abs(distance)} {'after' if distance > 0 else 'before'} the label"
