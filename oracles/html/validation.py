"""Drops the attributes for a browser's own checks of a field, where they cannot stop a person."""

import re
from collections.abc import Iterator

from modernize.oracles.html.tree import HtmlNode

_DESCRIBING = ("aria-required", "aria-invalid", "aria-describedby", "data-validity-message")
_CHECKS = ("required", "pattern", "minlength")
_WORDING = re.compile(
    r"this\.setCustomValidity\(''\)(; if \(!this\.(value|validity\.valid)\) this\.setCustomValidity.*)?"
)
_STEPPED = ("number", "range", "date", "time", "datetime-local", "month", "week")
_CLASSES_OF_TEXT = ("email", "tel", "number")


def _is_submit_button(node: HtmlNode) -> bool:
    kind = node.get("type") or {"button": "submit"}.get(node.tag)
    return node.tag in ("input", "button") and kind in ("submit", "image")


def _unchecked_forms(root: HtmlNode) -> Iterator[HtmlNode]:
    for form in (node for node in root.walk() if node.tag == "form"):
        buttons = list(filter(_is_submit_button, form.walk()))
        if "novalidate" in form.attributes or (buttons and all("formnovalidate" in b.attributes for b in buttons)):
            yield form


def _cannot_be_empty(field: HtmlNode, root: HtmlNode) -> bool:
    if field.get("type") == "radio":
        return any(node.get("name") == field.get("name") and "checked" in node.attributes for node in root.walk())
    options = [node for node in field.walk() if node.tag == "option"]
    if not options or field.attributes.keys() & {"multiple", "size"}:
        return False
    return bool(options[0].attributes.get("value", "".join(child.text for child in options[0].children).strip()))


def _without_effect(field: HtmlNode, root: HtmlNode, *, is_checked: bool) -> Iterator[str]:
    yield from _DESCRIBING
    yield from (name for name in ("oninvalid", "oninput") if _WORDING.fullmatch(field.get(name)))
    if not is_checked:
        yield from _CHECKS
    elif "required" in field.attributes and _cannot_be_empty(field, root):
        yield "required"
    if field.get("type") not in _STEPPED or (field.get("type"), field.get("step")) == ("number", "1"):
        yield "step"


def browser_validation(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """A `number` counts even in a form that is not checked, since it takes no letters."""
    forms = list(_unchecked_forms(root))
    unchecked = {node for form in forms for node in form.walk()}
    for node in root.walk():
        if node.tag in ("input", "select", "textarea"):
            is_barred = node.get("type") == "hidden" or node.attributes.keys() & {"disabled", "readonly"}
            is_checked = node not in unchecked and not is_barred
            for name in list(_without_effect(node, root, is_checked=is_checked)):
                if node.attributes.pop(name, None) is not None:
                    yield f"{name} of {node.get('name')}"
            if node.get("type") == "tel" or (node.get("type") in ("email", "url") and not is_checked):
                yield f"{node.get('type')} of {node.get('name')}"
                node.attributes["type"] = "text"
        elif node.tag == "div" and "input" in (classes := node.get("class").split()):
            kept = ("text" if name in _CLASSES_OF_TEXT else name for name in classes if name != "required")
            node.attributes["class"] = " ".join(sorted(kept))
            if node.get("class").split() != classes:
                yield " ".join(classes)
    # The checks that these switch off are gone, so a side that keeps them differs in those.
    for node in unchecked:
        yield from (name for name in ("novalidate", "formnovalidate") if node.attributes.pop(name, None) is not None)
