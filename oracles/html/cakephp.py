"""What the helpers of CakePHP 1.2 and CakePHP 4 write differently for the same call. docs/php.md lists the rules."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from modernize.oracles.html.tree import TEXT, HtmlNode, unmarked

Rewrite = Callable[[HtmlNode, HtmlNode], Iterator[str]]
"""Edits the first document, given the other side's too, and yields a description of each edit."""

_FIELDS = frozenset({"input", "select", "textarea"})
_TOKEN_NAME = re.compile(r"_csrfToken|(_Token|data\[_Token\])\[\w+\]")
_CDATA = re.compile(r"\s*//<!\[CDATA\[(.*)//\]\]>\s*", re.DOTALL)
_OLD_CONFIRM = re.compile(r"return confirm\('(.*)'\);", re.DOTALL)
_NEW_CONFIRM = "if (confirm(this.dataset.confirmMessage)) { return true; } return false;"
_CHOICES = ("checkbox", "radio")
_DEFAULTS: dict[str, dict[str, tuple[str, ...]]] = {
    "form": {"accept-charset": ("utf-8", "UTF-8")},
    "link": {"type": ("text/css",)},
    "style": {"type": ("text/css",)},
    "script": {"type": ("text/javascript",)},
    "textarea": {"cols": ("30",), "rows": ("5", "6")},
}
_VALIDATION = ("required", "aria-required", "aria-invalid", "aria-describedby", "data-validity-message", "step")
_TYPED_TEXT = ("email", "tel", "number")


def _elements(root: HtmlNode, *tags: str) -> list[HtmlNode]:
    return [node for node in root.walk() if node.tag in tags]


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def remove(root: HtmlNode, is_unwanted: Callable[[HtmlNode], bool]) -> Iterator[HtmlNode]:
    for parent in root.walk():
        if unwanted := [child for child in parent.children if is_unwanted(child)]:
            parent.children = [child for child in parent.children if child not in unwanted]
            yield from unwanted


def is_hidden_field(node: HtmlNode) -> bool:
    return node.tag == "input" and node.get("type") == "hidden"


def method_field(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    def saves(node: HtmlNode) -> bool:
        return is_hidden_field(node) and node.get("name") == "_method" and node.get("value") in ("POST", "PUT")

    yield from (node.get("value") for node in remove(root, saves))


def token_fields(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    tokens = remove(root, lambda node: is_hidden_field(node) and bool(_TOKEN_NAME.fullmatch(node.get("name"))))
    yield from (node.markup() for node in tokens)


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
                if label.get("class") == "selected":
                    del label.attributes["class"]
                yield field.get("name")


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
            owners = (owner, f"{owner}s", f"{owner}es", f"{owner[:-1]}ies", model)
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


def generated_ids(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    """A label still has to point at the same field, and an id that the page's code mentions still has to exist."""
    scripts = [child.text for node in _elements(root, "script", "style") for child in node.children]
    handlers = [value for node in root.walk() for name, value in node.attributes.items() if name.startswith("on")]
    code = "\n".join(scripts + handlers)
    targets: dict[str, str] = {}
    for node in _elements(root, *_FIELDS, "form", "div"):
        if not (given := node.get("id")):
            continue
        if node.tag in _FIELDS and node.get("name") and not is_hidden_field(node):
            choice = f"={node.get('value')}" if node.get("type") in _CHOICES else ""
            targets.setdefault(given, f"the field {node.get('name')}{choice}")
        if _has_generated_id(node) and not re.search(rf"[#'\"]{re.escape(given)}(?![\w-])", code):
            del node.attributes["id"]
            yield given
    for label in _elements(root, "label"):
        if "for" in label.attributes:
            label.attributes["for"] = targets.get(label.get("for"), "no field")


def default_attributes(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for node in root.walk():
        for name, values in _DEFAULTS.get(node.tag, {}).items():
            if node.get(name) in values:
                yield f"{node.tag} {name}={node.attributes.pop(name)}"
        if node.tag == "input" and node.attributes.get("value") == "" and node.get("type") not in (*_CHOICES, "submit"):
            del node.attributes["value"]
            yield f"value of {node.get('name')}"
        if node.tag == "meta" and (declared := re.fullmatch(r"text/html; charset=(.+)", node.get("content"))):
            node.attributes = {"charset": declared[1].lower()}
            yield "charset"
        if node.tag == "script" and node.children and (wrapped := _CDATA.fullmatch(node.children[0].text)):
            node.children[0].text = wrapped[1]
            yield "CDATA"


def browser_validation(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for node in _elements(root, *_FIELDS):
        handlers = [name for name in ("oninvalid", "oninput") if "setCustomValidity" in node.get(name)]
        for name in (*_VALIDATION, *handlers):
            if node.attributes.pop(name, None) is not None:
                yield f"{name} of {node.get('name')}"
        if node.get("type") in _TYPED_TEXT:
            yield f"{node.get('type')} of {node.get('name')}"
            node.attributes["type"] = "text"
    for node in _elements(root, "div"):
        if "input" in (classes := node.get("class").split()):
            kept = ("text" if name in _TYPED_TEXT else name for name in classes if name != "required")
            node.attributes["class"] = " ".join(sorted(kept))
            if node.get("class").split() != classes:
                yield " ".join(classes)


def confirm_links(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for link in _elements(root, "a"):
        if old := _OLD_CONFIRM.fullmatch(link.get("onclick")):
            link.attributes["onclick"] = _NEW_CONFIRM
            link.attributes["data-confirm-message"] = re.sub(r"\\(['\"])", r"\1", old[1])
            yield old[1]


def plain_url(url: str) -> str:
    """The URL with its path decoded, but for the characters that would then mean something else."""
    path, rest = re.split(r"(?=[?#]|\Z)", url, maxsplit=1)
    path = re.sub(r"(?:%(?!2[35Ff]|3[Ff])[\dA-Fa-f]{2})+", lambda run: unquote(run[0], errors="backslashreplace"), path)
    return re.sub(r"(?<=[^/])/\Z", "", path) + rest


def url_spelling(root: HtmlNode, other: HtmlNode) -> Iterator[str]:
    for node in _elements(root, "a", "form"):
        name = "href" if node.tag == "a" else "action"
        url = unmarked(node.attributes.get(name, ""))
        if url.startswith("/") and plain_url(url) != url:
            node.attributes[name] = plain_url(url)
            yield url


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
    "url-spelling": url_spelling,
}
"""In the order in which they apply."""
