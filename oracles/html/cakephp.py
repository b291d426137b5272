"""What the helpers of two versions of CakePHP write differently for the same call. docs/php.md lists the rules."""

import re
from collections.abc import Callable, Collection, Iterator

from modernize.oracles.html.addresses import plurals
from modernize.oracles.html.scripted_links import confirm_links, post_links
from modernize.oracles.html.tokens import token_fields
from modernize.oracles.html.tree import TEXT, HtmlNode, is_hidden_field, remove
from modernize.oracles.html.validation import browser_validation

Rewrite = Callable[[HtmlNode, HtmlNode], Iterator[str]]
"""Edits the first document, given the other side's too, and yields a description of each edit."""

_FIELDS = frozenset({"input", "select", "textarea"})
_CDATA = re.compile(r"\s*//<!\[CDATA\[(.*)//\]\]>\s*", re.DOTALL)
_CHOICES = ("checkbox", "radio")
_DEFAULTS: dict[str, dict[str, tuple[str, ...]]] = {
    "form": {"accept-charset": ("utf-8", "UTF-8")},
    "link": {"type": ("text/css",)},
    "style": {"type": ("text/css",)},
    "script": {"type": ("text/javascript",)},
    "textarea": {"cols": ("30",), "rows": ("5", "6")},
}
_SHOWING_NO_EMPTY_TEXT = (*_CHOICES, "submit", "reset")
"""Without a `value`, each of these has one of the browser's own."""


def _elements(root: HtmlNode, *tags: str) -> list[HtmlNode]:
    return [node for node in root.walk() if node.tag in tags]


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def method_field(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    def saves(node: HtmlNode) -> bool:
        return is_hidden_field(node) and node.get("name") == "_method" and node.get("value") in ("POST", "PUT")

    yield from (node.get("value") for node in remove(root, saves))


def hidden_blocks(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for form in _elements(root, "form"):
        for parent in form.walk():
            for block in [child for child in parent.children if child.attributes == {"style": "display:none;"}]:
                if all(
                    is_hidden_field(inner) or (inner.tag == TEXT and inner.text.isspace()) for inner in block.children
                ):
                    place = parent.children.index(block)
                    parent.children[place : place + 1] = block.children
                    yield block.tag


def nested_labels(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for parent in root.walk():
        for label in [child for child in parent.children if child.tag == "label" and child.children]:
            field = label.children[0]
            if field.tag == "input" and field.get("type") in _CHOICES and field.get("id") == label.get("for") != "":
                parent.children.insert(parent.children.index(label), label.children.pop(0))
                yield field.get("name")
    choices = {node.get("id") for node in _elements(root, "input") if node.get("type") in _CHOICES}
    for label in _elements(root, "label"):
        if label.get("class") == "selected" and label.get("for") in choices:
            yield label.attributes.pop("class")


def field_names(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    theirs = {node.get("name") for node in _elements(other, *_FIELDS)}
    for node in _elements(root, *_FIELDS, "button"):
        name = node.get("name")
        if name in theirs or not (parts := re.fullmatch(r"data(?:\[([A-Z]\w*)\])?\[([^\]]+)\](.*)", name)):
            continue
        model, field, rest = parts.groups()
        forms = [f"{field}{rest}"]
        if model:
            # CakePHP 4 names the form's own model by nothing, and an associated one by its property.
            owner = re.sub(r"(?<!^)(?=[A-Z])", "_", model).lower()
            owners = (*plurals(owner), model)
            forms = [*(f"{each}[{field}]{rest}" for each in owners), *forms]
        node.attributes["name"] = next((form for form in forms if form in theirs), forms[-1])
        yield name


def _has_generated_id(node: HtmlNode) -> bool:
    given = node.get("id")
    if node.tag == "form":
        return bool(re.fullmatch(r"[A-Z]\w+Form", given))
    if node.tag == "div":
        return node.get("class") == "error-message" and given.endswith("-error")
    name = node.get("name").removeprefix("data[")
    last = [*re.findall(r"[^\[\]]+", name), ""][-2:][0]
    for value in {"", node.get("value") if node.get("type") in _CHOICES else ""}:
        in_camel_case = re.fullmatch(r"[A-Z]\w*", given) and _squashed(given).endswith(_squashed(last + value))
        if last and (in_camel_case or _squashed(given) == _squashed(name + value)):
            return True
    return False


def label_target(field: HtmlNode) -> str:
    choice = f"={field.get('value')}" if field.get("type") in _CHOICES else ""
    return f"the field {field.get('name')}{choice}"


def generated_ids(root: HtmlNode, other: HtmlNode, used: Collection[str] = ()) -> Iterator[str]:
    """A label still has to point at the same field, and an id that the page refers to still has to exist.

    `used` are the ids that the site's script and style files refer to.
    """
    scripts = [child.text for node in _elements(root, "script", "style") for child in node.children]
    handlers = [value for node in root.walk() for name, value in node.attributes.items() if name.startswith("on")]
    links = [link for node in _elements(root, "a") if (link := node.get("href")).startswith(("#", "javascript:"))]
    owners = [f"#{node.get('form')}" for node in root.walk() if "form" in node.attributes]
    code = "\n".join([*scripts, *handlers, *links, *owners, *(f"#{each}" for each in used)])
    targets: dict[str, str] = {}
    for node in _elements(root, *_FIELDS, "form", "div"):
        if not (given := node.get("id")):
            continue
        if node.tag in _FIELDS and node.get("name") and not is_hidden_field(node):
            targets.setdefault(given, label_target(node))
        if _has_generated_id(node) and not re.search(rf"(?:[#'\"]|forms\.){re.escape(given)}(?![\w-])", code):
            del node.attributes["id"]
            yield given
    for label in _elements(root, "label"):
        if "for" in label.attributes:
            label.attributes["for"] = targets.get(label.get("for"), "no field")


def _chosen_anyway(select: HtmlNode) -> HtmlNode | None:
    """A drop-down list shows its first option if none is selected. CakePHP 4 marks an empty one that was sent."""
    options = _elements(select, "option")
    if select.attributes.keys() & {"multiple", "size"} or any("disabled" in each.attributes for each in select.walk()):
        return None
    chosen = [each for each in options if "selected" in each.attributes]
    return options[0] if len(chosen) == 1 and chosen[0] is options[0] else None


def default_attributes(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for node in root.walk():
        for name, values in _DEFAULTS.get(node.tag, {}).items():
            if node.get(name) in values:
                yield f"{node.tag} {name}={node.attributes.pop(name)}"
        if (
            node.tag == "input"
            and node.attributes.get("value") == ""
            and node.get("type") not in _SHOWING_NO_EMPTY_TEXT
        ):
            del node.attributes["value"]
            yield f"value of {node.get('name')}"
        if node.tag == "select" and (option := _chosen_anyway(node)):
            del option.attributes["selected"]
            yield f"selected of {node.get('name')}"
        is_content_type = node.tag == "meta" and node.get("http-equiv") == "content-type"
        if is_content_type and (declared := re.fullmatch(r"text/html; charset=(.+)", node.get("content"))):
            node.attributes = {"charset": declared[1].lower()}
            yield "charset"
        if node.tag == "script" and node.children and (wrapped := _CDATA.fullmatch(node.children[0].text)):
            node.children[0].text = wrapped[1]
            yield "CDATA"


CAKEPHP_RULES: dict[str, Rewrite] = {
    "method-field": method_field,
    "token-fields": token_fields,
    "hidden-blocks": hidden_blocks,
    "nested-labels": nested_labels,
    "field-names": field_names,
    "generated-ids": generated_ids,
    "default-attributes": default_attributes,
    "browser-validation": browser_validation,
    "confirm-links": confirm_links,
    "post-links": post_links,
}
"""In the order in which they apply."""
