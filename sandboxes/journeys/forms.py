"""Reads a form as a browser does, and gives what a browser would send for it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from modernize.formats.binary import is_upload
from modernize.formats.journeys import Field, FieldKind
from modernize.formats.tokens import TOKEN_NAME
from modernize.formats.values import Value, plain_text

_KINDS: dict[str, FieldKind] = {
    "password": "password",
    "number": "number",
    "range": "number",
    "email": "email",
    "url": "url",
    "date": "date",
    "time": "time",
    "checkbox": "flag",
    "radio": "choice",
    "file": "file",
}
_BUTTONS = ("submit", "image", "reset", "button")
_NO_FILE = {"name": "", "media_type": "application/octet-stream", "content": b""}
_LINE_BREAK = re.compile(r"\r\n?|\n")

Pairs = list[tuple[str, Value]]
"""Names with their values, each of which is a text or an upload."""


class Placed(NamedTuple):
    """A control of a form, with the texts that a person reads it by."""

    node: LexborNode
    label: str
    """Of its `label` element."""
    before: str
    after: str
    """With `before`, the nearest text on each side. Old pages have those in place of labels."""
    is_compared: bool = True


@dataclass(frozen=True)
class Control:
    """What sends values under one name. Radio buttons of one name are one control."""

    name: str
    served: tuple[Value, ...]
    field: Field | None = None
    """None where a person cannot change it."""
    values: tuple[str, ...] = ()
    """What is sent for each of the field's options, or for a flag that is set."""
    is_token: bool = False

    def sent_for(self, value: Value) -> tuple[Value, ...] | None:
        """None if a person could not give it that value."""
        field = self.field
        assert field
        match field.kind:
            case "flag":
                return self.values * value if isinstance(value, bool) else None
            case "choice" | "choices":
                chosen = value if isinstance(value, list) else [value]
                if not all(each in field.options for each in chosen) or (field.kind == "choice" and len(chosen) != 1):
                    return None
                return tuple(sent for option, sent in zip(field.options, self.values, strict=True) if option in chosen)
            case "file":
                return (value,) if is_upload(value) else None
        if not isinstance(value, str):
            return None
        return (_LINE_BREAK.sub("\n" if field.kind == "long text" else "", value)[: field.longest],)


def words_of(text: str | None) -> str:
    return " ".join((text or "").split())


def attribute(node: LexborNode, name: str) -> str:
    return node.attributes.get(name) or ""


def type_of(node: LexborNode) -> str:
    return attribute(node, "type").strip().lower() or {"button": "submit", "input": "text"}.get(str(node.tag), "")


def is_button(node: LexborNode) -> bool:
    return node.tag == "button" or (node.tag == "input" and type_of(node) in _BUTTONS)


def is_token(node: LexborNode) -> bool:
    return type_of(node) == "hidden" and bool(attribute(node, "value") and TOKEN_NAME.search(attribute(node, "name")))


def is_disabled(node: LexborNode) -> bool:
    around: LexborNode | None = node
    while around is not None and around.is_element_node:
        if "disabled" in around.attributes and (around.mem_id == node.mem_id or around.tag in ("fieldset", "optgroup")):
            return True
        around = around.parent
    return False


def controls_of(placed: Sequence[Placed], *, is_validated: bool) -> list[Control]:
    """In the order in which they are sent. Buttons are not among them."""
    usable = [each for each in placed if attribute(each.node, "name") and not is_disabled(each.node)]
    controls, groups = [], set()
    for each in usable:
        name = attribute(each.node, "name")
        if is_button(each.node):
            continue
        if type_of(each.node) != "radio":
            controls.append(_control(each))
        elif name not in groups:
            groups.add(name)
            alike = [one for one in usable if type_of(one.node) == "radio" and attribute(one.node, "name") == name]
            controls.append(_radio_buttons(alike))
    return list(_with_distinct_names(controls, is_validated=is_validated))


def _control(placed: Placed) -> Control:
    node, name, given = placed.node, attribute(placed.node, "name"), attribute(placed.node, "value")
    if type_of(node) == "hidden":
        return Control(name, (given,), is_token=is_token(node))
    kind = _KINDS.get(type_of(node), "text")
    field = _field(placed, kind, placed.after if kind == "flag" else placed.before)
    if node.tag == "select":
        return _select(node, name, field)
    if kind == "flag":
        is_set, values = "checked" in node.attributes, (given if "value" in node.attributes else "on",)
        return Control(name, values * is_set, replace(field, served=is_set), values)
    if kind == "file":
        return Control(name, (_NO_FILE,), replace(field, served=None))
    if node.tag == "textarea":
        given, field = node.text(), replace(field, kind="long text")
    else:
        given = _LINE_BREAK.sub("", given)
    return Control(name, (given,), None if "readonly" in node.attributes else replace(field, served=given))


def _field(placed: Placed, kind: FieldKind, caption: str) -> Field:
    node = placed.node
    label = placed.label or words_of(attribute(node, "aria-label"))
    name, longest = attribute(node, "name"), attribute(node, "maxlength").strip()
    return Field(
        (label, short_name(name), name, caption, words_of(attribute(node, "placeholder"))),
        kind,
        label=label,
        is_required="required" in node.attributes,
        longest=int(longest) if re.fullmatch(r"[0-9]{1,9}", longest) else None,
        least=attribute(node, "min"),
        most=attribute(node, "max"),
        is_compared=placed.is_compared,
    )


def short_name(name: str) -> str:
    """`title` for `data[Post][title]`, and `due.month` for `due[month]`. A model's name starts with a capital."""
    parts = re.findall(r"[^\[\]]+", name.removeprefix("data["))
    return ".".join(parts[1:] if len(parts) > 1 and parts[0][0].isupper() else parts)


def _select(node: LexborNode, name: str, field: Field) -> Control:
    options = [each for each in node.css("option") if not is_disabled(each)]
    values = [attribute(each, "value") if "value" in each.attributes else words_of(each.text()) for each in options]
    chosen = [number for number, each in enumerate(options) if "selected" in each.attributes]
    if "multiple" in node.attributes:
        field = replace(field, kind="choices")
    else:
        is_a_list = attribute(node, "size") not in ("", "0", "1")
        has_a_prompt = any(is_disabled(each) for each in node.css("option[selected]"))
        chosen = chosen[-1:] or ([0] if options and not (is_a_list or has_a_prompt) else [])
        field = replace(field, kind="choice")
    return _with_options(name, field, [words_of(each.text()) for each in options], values, chosen)


def _radio_buttons(group: Sequence[Placed]) -> Control:
    nodes, first = [each.node for each in group], group[0]
    values = [attribute(node, "value") if "value" in node.attributes else "on" for node in nodes]
    wordings = [each.label or each.after or value for each, value in zip(group, values, strict=True)]
    chosen = [number for number, node in enumerate(nodes) if "checked" in node.attributes][-1:]
    field = _field(first._replace(label=""), "choice", first.before)
    return _with_options(attribute(first.node, "name"), field, wordings, values, chosen)


def _with_options(name: str, field: Field, wordings: list[str], values: list[str], chosen: list[int]) -> Control:
    times: Counter[str] = Counter()
    options = []
    for wording in wordings:
        times[wording] += 1
        options.append(wording if times[wording] == 1 else f"{wording} ({times[wording]})")
    field = replace(field, options=tuple(options), served=tuple(options[number] for number in chosen))
    return Control(name, tuple(values[number] for number in chosen), field, tuple(values))


def _with_distinct_names(controls: Sequence[Control], *, is_validated: bool) -> Iterator[Control]:
    """A name that several fields have stays with the first. Each also goes by its position."""
    taken: set[str] = set()
    position = 0
    for control in controls:
        if not (field := control.field):
            yield control
            continue
        position += 1
        names = tuple(name for name in dict.fromkeys(field.names) if name and name.casefold() not in taken)
        taken.update(map(str.casefold, names))
        field = replace(field, names=(*names, f"field {position}"))
        if not is_validated:
            kind: FieldKind = "text" if field.kind in ("email", "url") else field.kind
            field = replace(field, kind=kind, is_required=False, least="", most="")
        yield replace(control, field=field)


def filled_in(controls: Sequence[Control], given: Mapping[str, Value]) -> Pairs | None:
    """None if the form lacks one of the fields, or one of the options."""
    pairs: Pairs = []
    unused = dict(given)
    for control in controls:
        sent: tuple[Value, ...] | None = control.served
        if control.field and (name := next(filter(control.field.is_called, unused), None)) is not None:
            sent = control.sent_for(unused.pop(name))
        if sent is None:
            return None
        pairs += [(control.name, each) for each in sent]
    return None if unused else pairs


def as_sent(pairs: Pairs, charset: str, *, is_multipart: bool) -> list[tuple[bytes, Value]]:
    """A form that is not multipart sends only the name of a file."""

    def encode(text: Value) -> bytes:
        return _LINE_BREAK.sub("\r\n", plain_text(text)).encode(charset, "xmlcharrefreplace")

    def of_upload(upload: Value) -> Value:
        return upload if is_multipart else encode(upload["name"])

    return [(encode(name), of_upload(value) if is_upload(value) else encode(value)) for name, value in pairs]
