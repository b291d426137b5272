"""What a page offers once its scripts have run. Links, buttons and fields are named as they are without a browser."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from pydantic import BaseModel
from selectolax.lexbor import LexborHTMLParser, LexborNode

from modernize.formats.journeys import Offer, key_of
from modernize.formats.selectors import Selector
from modernize.formats.tokens import forgery_in, without_forgery, wrong
from modernize.formats.values import Value, plain_text
from modernize.sandboxes.journeys.browser.devtools import Fields
from modernize.sandboxes.journeys.browser.traffic import MARK
from modernize.sandboxes.journeys.forms import (
    Control,
    attribute,
    controls_of,
    is_button,
    is_disabled,
    is_token,
    type_of,
)
from modernize.sandboxes.journeys.ignored import IgnoredParts
from modernize.sandboxes.journeys.pages import (
    LOADED,
    LONGEST_LABEL,
    MOST_OFFERS,
    PageReader,
    around,
    sort_of,
    with_forged_query,
)

_TYPED_INTO = ("text", "password", "number", "email", "url", "date", "time")


class Sight(BaseModel):
    """What `look` in hands.js gives. Each number is the position of an element."""

    html: str
    marked: str
    """The same, with its position on each element and an owner on each control."""
    lines: list[str]
    clickable: list[tuple[int, str, str, bool]]
    """Elements that are no link and no control: each with its label, its sort, and whether it seems to take clicks."""
    unseen: set[int]
    changing: set[int]
    """Controls whose changes a script hears."""
    scripted: set[int]
    """Links and controls with a handler of their own for clicks."""


class _Wired(NamedTuple):
    """A control that a person can change, with its elements. Radio buttons have one for each option."""

    control: Control
    positions: Sequence[int]


class Deed(NamedTuple):
    """How an offer is taken up."""

    offer: Offer
    gesture: Literal["click", "enter", "visit", "none"]
    """What follows the filling in. `visit` opens the offer's target."""
    position: int
    wired: Sequence[_Wired] = ()
    is_ignored: bool = False
    """It lies in a part of the page that is not compared."""
    tokens: Sequence[tuple[int, str]] = ()
    """The position and the value of each that its form has."""

    def entries(self, inputs: Mapping[str, Value]) -> list[Fields] | None:
        """For `fill` in hands.js. None if the page lacks one of the fields, or one of the options."""
        entries: list[Fields] = []
        unused = without_forgery(inputs)
        if forgery := forgery_in(inputs):
            entries += ({"at": at, "text": wrong(token) if forgery == "wrong" else ""} for at, token in self.tokens)
        for control, positions in self.wired:
            assert control.field
            if (name := next(filter(control.field.is_called, unused), None)) is not None:
                if (sent := control.sent_for(value := unused.pop(name))) is None:
                    return None
                entries.append(_entry(control, positions, value, sent))
        return None if unused else entries


def _entry(control: Control, positions: Sequence[int], value: Value, sent: tuple[Value, ...]) -> Fields:
    assert control.field
    match control.field.kind:
        case "flag":
            return {"at": positions[0], "checked": value}
        case "file":
            return {"at": positions[0], "file": {**value, "content": base64.b64encode(value["content"]).decode()}}
        case "choice" | "choices":
            chosen = [control.field.options.index(each) for each in (value if isinstance(value, list) else [value])]
            if positions[1:]:  # Radio buttons, after the first once more.
                return {"at": positions[1 + chosen[0]], "checked": True}
            return {"at": positions[0], "options": chosen}
    return {"at": positions[0], "text": plain_text(sent[0]).encode(errors="replace").decode()}


class LivePage:
    """A document as the browser holds it after a step."""

    def __init__(self, target: str, sight: Sight, ignored: Sequence[Selector], *, offers_everything: bool) -> None:
        """A port may hear an event anywhere above its element. So with `offers_everything` no handler is asked for."""
        self.target, self.html = target, sight.html
        self._deeds: dict[tuple[str, str, int], Deed] = {}
        times: Counter[tuple[str, str]] = Counter()
        # Those that are not ignored come first, so that an ignored one shifts no number.
        for deed, is_heard in sorted(_LiveReader(target, sight, ignored).deeds(), key=lambda each: each[0].is_ignored):
            kind, label = deed.offer.kind, deed.offer.label[:LONGEST_LABEL]
            times[kind, label] += 1
            offer = replace(deed.offer, label=label, number=times[kind, label])
            if (is_heard or offers_everything) and len(self._deeds) < 2 * MOST_OFFERS:
                self._deeds[offer.key] = deed._replace(offer=offer)
        self.offers = tuple(deed.offer for deed in self._deeds.values())

    def deed_for(self, inputs: Mapping[str, Value]) -> Deed | None:
        deed = self._deeds.get(key_of(inputs))
        if deed and deed.offer.address and (forgery := forgery_in(inputs)):
            return Deed(replace(deed.offer, target=with_forged_query(deed.offer.target, forgery)), "visit", -1)
        return deed


def _position(node: LexborNode) -> int:
    text = attribute(node, MARK)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else -1


class _LiveReader(PageReader):
    """Adds what only scripts make useful, and leaves out the buttons that they hide."""

    def __init__(self, target: str, sight: Sight, ignored: Sequence[Selector]) -> None:
        self._document = LexborHTMLParser(sight.marked)
        super().__init__(self._document, target, IgnoredParts(self._document, ignored))
        self._sight = sight

    def deeds(self) -> Iterator[tuple[Deed, bool]]:
        """Each with whether anything is known to come of it."""
        elements = [node for node in self._nodes if node.is_element_node]
        ignored = {_position(node) for node in elements if node in self._ignored}
        for deed, is_heard in self._deeds(elements):
            if (deed.wired[0].positions[0] if deed.gesture == "none" else deed.position) in ignored:
                deed = deed._replace(offer=replace(deed.offer, is_compared=False), is_ignored=True)
            yield deed, is_heard

    def _deeds(self, elements: Sequence[LexborNode]) -> Iterator[tuple[Deed, bool]]:
        for node in elements:
            if deed := self._deed_of(node):
                yield deed._replace(tokens=self._tokens_sent_by(node)) if deed.offer.has_token else deed, True
        for form in self._document.css("form"):
            for wired in self._wired(form, is_validated=False):
                assert wired.control.field
                field = wired.control.field
                sort = f"change {field.names[0]}"
                offer = Offer("change", field.names[0], target=sort, sort=sort, fields=(field,), is_compared=False)
                yield Deed(offer, "none", -1, [wired]), not self._sight.changing.isdisjoint(wired.positions)
        for position, label, sort, is_heard in self._sight.clickable:
            offer = Offer("click", label, target=f"{sort} {label}", sort=f"click {sort_of(sort)}", is_compared=False)
            yield Deed(offer, "click", position), is_heard

    def _tokens_sent_by(self, node: LexborNode) -> list[tuple[int, str]]:
        form = node if node.tag == "form" else self._submitted_by(node) or self._owners.get(node.mem_id)
        placed = self._placed[form.mem_id] if form is not None else []
        return [(_position(each.node), attribute(each.node, "value")) for each in placed if is_token(each.node)]

    def _deed_of(self, node: LexborNode) -> Deed | None:
        position, action = _position(node), self._action_of(node)
        if action and action.offer.kind in LOADED:
            return None
        if action and action.offer.kind == "key":
            wired = self._wired(node, is_validated=True)
            typed_into = [each for each in wired if each.control.field and each.control.field.kind in _TYPED_INTO]
            if not typed_into or (position := typed_into[0].positions[0]) in self._sight.unseen:
                return None
            return self._with_fields(action.offer, "enter", position, wired)
        if action and action.controls is None:
            # Even one that is not to be seen, since menus open under the pointer.
            return Deed(action.offer, "visit" if action.offer.kind == "frame" else "click", position)
        if position in self._sight.unseen:
            return None
        if is_button(node) and not is_disabled(node) and (form := self._owners.get(node.mem_id)) is not None:
            submits = type_of(node) in ("submit", "image") and attribute(form, "id") != MARK
            is_validated = submits and "novalidate" not in form.attributes and "formnovalidate" not in node.attributes
            offer = action.offer if action and submits else self._scripted("button", node)
            return self._with_fields(offer, "click", position, self._wired(form, is_validated=is_validated))
        if node.tag == "a" and "href" in node.attributes:
            reference = attribute(node, "href").strip().lower()
            if action or reference.startswith(("#", "javascript:")):
                form = self._submitted_by(node) or around(node, "form")
                wired = self._wired(form, is_validated=False) if form is not None else []
                return self._with_fields(
                    action.offer if action else self._scripted("link", node), "click", position, wired
                )
            if position in self._sight.scripted:  # It names another site, and a script may keep it from leading there.
                return Deed(replace(self._scripted("link", node), is_compared=False), "click", position)
        return None

    def _scripted(self, kind: str, node: LexborNode) -> Offer:
        label = self._wording(node)
        target = f"{self._own_target} {label} {_position(node)}"
        return Offer(kind, label, target=target, sort=sort_of(f"{kind} {self._own_target.partition('?')[0]} {label}"))

    @staticmethod
    def _with_fields(offer: Offer, gesture: Literal["click", "enter"], position: int, wired: list[_Wired]) -> Deed:
        fields = tuple(each.control.field for each in wired if each.control.field)
        return Deed(replace(offer, fields=fields), gesture, position, wired)

    def _wired(self, form: LexborNode, *, is_validated: bool) -> list[_Wired]:
        """Controls come in the order of their elements, so those of one name are told apart by counting."""
        placed = self._placed[form.mem_id]
        by_name: dict[str, list[list[int]]] = {}
        radios: dict[str, list[int]] = {}
        for node in (each.node for each in placed if not is_button(each.node) and not is_disabled(each.node)):
            name, positions = attribute(node, "name"), [_position(node)]
            if type_of(node) != "radio" or radios.setdefault(name, positions) is positions:
                by_name.setdefault(name, []).append(positions)
            if type_of(node) == "radio":
                radios[name].append(_position(node))
        wired = []
        for control in controls_of(placed, is_validated=is_validated):
            if by_name.get(control.name):
                wired.append(_Wired(control, by_name[control.name].pop(0)))
        return [each for each in wired if each.control.field]
