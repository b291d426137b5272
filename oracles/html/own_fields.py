"""What does not count on the pages of a journey, since each side submits its own forms."""

from collections.abc import Iterator

from modernize.oracles.html.cakephp import label_target
from modernize.oracles.html.tokens import mark_any_tokens
from modernize.oracles.html.tree import HtmlNode, is_hidden_field, remove
from modernize.sandboxes.journeys.pages import own_target

_UPLOAD_LIMIT = "MAX_FILE_SIZE"
"""PHP refuses a larger upload, and no journey sends a large one."""


def _of_forms_to_other_sites(root: HtmlNode) -> Iterator[HtmlNode]:
    """No journey submits those. A form between the rows of a table is parsed as empty, and owns what follows."""
    is_open = False
    for node in root.walk():
        if node.tag == "form":
            leaves = own_target("/", node.get("action")) is None
            is_open = leaves and not node.children
            if leaves:
                yield from node.walk()
        elif is_open:
            yield node


def own_fields(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """A wrong name or hidden value shows in what comes of submitting the form. A lost token would not."""
    mark_any_tokens(root)
    sent_away = set(_of_forms_to_other_sites(root))

    def is_tried(node: HtmlNode) -> bool:
        return node not in sent_away and node.get("name") != _UPLOAD_LIMIT

    yield from (node.markup() for node in remove(root, lambda node: is_hidden_field(node) and is_tried(node)))
    tags = ("input", "select", "textarea", "button", "label")
    controls = [node for node in root.walk() if node.tag in tags and is_tried(node)]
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
