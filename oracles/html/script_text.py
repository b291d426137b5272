"""In a browser a script counts by what it does, so its text is left out of the page."""

from collections.abc import Iterator

from modernize.oracles.html.tree import HtmlNode, remove

_FIRED = {
    f"on{event}"
    for events in ("load click mousedown mouseup mouseover submit", "focus blur input change keydown keypress keyup")
    for event in events.split()
}
"""A handler for any other event never runs, so its text is all that can be compared."""


def _is_run(node: HtmlNode) -> bool:
    kind = node.get("type").lower().strip()
    return node.tag == "script" and (kind in ("", "module") or kind.endswith("script"))


def script_text(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    yield from (node.markup() for node in remove(root, _is_run))
    for node in root.walk():
        yield from (node.attributes.pop(name) for name in sorted(_FIRED & node.attributes.keys()))
        if node.tag == "a" and node.get("href").strip().lower().startswith("javascript:"):
            yield node.get("href")
            node.attributes["href"] = "#"
