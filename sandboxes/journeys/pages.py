"""What a web page offers, as a browser that runs no script would show it: links, buttons, and the files it loads."""

import codecs
import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from modernize.formats.journeys import Offer, key_of
from modernize.formats.selectors import Selector
from modernize.formats.tokens import TOKEN_NAME, forgery_in, without_forgery, wrong
from modernize.formats.values import Value, encoded
from modernize.sandboxes.bindings.http import HOST_NAME, UNRESERVED_IN_TARGET, HttpRequest
from modernize.sandboxes.bindings.multipart import MEDIA_TYPE, multipart
from modernize.sandboxes.journeys.forms import (
    Control,
    Placed,
    as_sent,
    attribute,
    controls_of,
    filled_in,
    is_button,
    is_disabled,
    type_of,
    words_of,
)
from modernize.sandboxes.journeys.ignored import IgnoredParts

ORIGIN = f"http://{HOST_NAME}"
LOADED = {"script": "src", "stylesheet": "href", "image": "src"}
"""The kinds of offer that a browser takes up by itself, each with the attribute that names the file."""

MOST_OFFERS, LONGEST_LABEL, _LONGEST_CAPTION = 2000, 120, 40
_PAGES_REMEMBERED = 256
_SHORTEST_TOKEN = 8
_CONTROLS = ("input", "select", "textarea", "button")
_UNREAD = ("script", "style", "option", "textarea", "button", "title")
_AROUND_ROWS = ("table", "tbody", "thead", "tfoot", "tr")
_SUBMITS = re.compile(r"""document\.(?:getElementById\(['"]|forms\[['"]|forms\.)?([\w-]+)['")\]]*\.submit\(\)""")
"""The one script that is understood. CakePHP 2 and 4 write it for a link that posts."""
_SCRIPTED = (
    "script:not([type*=json], [type*=template], [type*=html]), a[href^='javascript:' i], "
    "[onclick], [ondblclick], [onsubmit], [onload], [onchange], [oninput], [onfocus], [onblur], "
    "[onkeyup], [onkeydown], [onkeypress], [onmouseover], [onmousedown]"
)
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_KEY_IN_A_PATH = re.compile(r"[0-9a-f-]{16,}|\d+")


@dataclass(frozen=True)
class _Action:
    """The request that an offer leads to."""

    offer: Offer
    method: str = "GET"
    controls: Sequence[Control] | None = None
    """None for a plain link."""
    is_multipart: bool = False


@dataclass(frozen=True)
class Form:
    """A form of a page, whether or not anything on the page submits it."""

    method: str
    target: str
    controls: Sequence[Control]


def own_target(base: str, reference: str) -> str | None:
    """The path and the query that a reference leads to from the target `base`. None if it leaves the site."""
    try:
        url = urlsplit(urljoin(ORIGIN + base, reference.strip()))
        if url.scheme not in ("http", "https") or url.hostname not in (HOST_NAME, "127.0.0.1"):
            return None
    except ValueError:
        return None
    return quote(encoded((url.path or "/") + (f"?{url.query}" if url.query else "")), safe=UNRESERVED_IN_TARGET)


def with_forged_query(target: str, forgery: str) -> str:
    path, _, query = target.partition("?")
    parts = []
    for part in filter(None, query.split("&")):
        name, _, value = part.partition("=")
        if not TOKEN_NAME.search(name):
            parts.append(part)
        elif forgery == "wrong":
            parts.append(f"{name}={wrong(value)}")
    return "?".join(filter(None, [path, "&".join(parts)]))


def _has_token(target: str) -> bool:
    """A shorter value under such a name is mostly a word that someone searched for."""
    pairs = parse_qsl(target.partition("?")[2])
    return any(TOKEN_NAME.search(name) and len(value) >= _SHORTEST_TOKEN for name, value in pairs)


def sort_of(target: str) -> str:
    """The target less what picks a row: its numbers, and all but the plain words in its query."""
    path, _, query = target.partition("?")
    pairs = (each.partition("=") for each in query.split("&") if each)
    words = [f"{name}={value}" if re.fullmatch(r"[a-z_.]{1,16}", value) else name for name, _, value in pairs]
    return "?".join(filter(None, [_KEY_IN_A_PATH.sub("#", path), "&".join(words)]))


@lru_cache(_PAGES_REMEMBERED)
def page_at(target: str, html: str, content_type: str, ignored: tuple[Selector, ...] = ()) -> "Page":
    return Page(target, html, content_type, ignored)


@lru_cache(_PAGES_REMEMBERED)
def forms_at(target: str, html: str) -> tuple[Form, ...]:
    document = LexborHTMLParser(html)
    return tuple(PageReader(document, target, IgnoredParts(document, ())).forms())


class Page:
    """A page that a side has served. It holds nothing of the parser, and never changes."""

    def __init__(self, target: str, html: str, content_type: str, ignored: Sequence[Selector] = ()) -> None:
        self.target = target
        document = LexborHTMLParser(html)
        self.has_scripts = document.css_first(_SCRIPTED) is not None
        declared = " ".join([content_type, *(meta.html or "" for meta in document.css("meta"))])
        self._charset = "utf-8"
        with contextlib.suppress(LookupError):
            if (named := _CHARSET.search(declared)) and "a".encode(named[1]) == b"a":
                self._charset = codecs.lookup(named[1]).name
        self._actions: dict[tuple[str, str, int], _Action] = {}
        times: Counter[tuple[str, str]] = Counter()
        # Those that are compared come first, so that an ignored one shifts no number.
        actions = PageReader(document, target, IgnoredParts(document, ignored)).actions()
        for action in sorted(actions, key=lambda each: not each.offer.is_compared) if ignored else actions:
            kind, label = action.offer.kind, action.offer.label[:LONGEST_LABEL]
            times[kind, label] += 1
            offer = replace(action.offer, label=label, number=times[kind, label])
            self._actions[offer.key] = replace(action, offer=offer)
            if len(self._actions) == MOST_OFFERS:
                break

    def __deepcopy__(self, _: object) -> "Page":
        return self

    @cached_property
    def offers(self) -> tuple[Offer, ...]:
        return tuple(action.offer for action in self._actions.values())

    def request_for(self, inputs: Mapping[str, Value]) -> HttpRequest | None:
        """None if the page does not offer that step."""
        if not (action := self._actions.get(key_of(inputs))):
            return None
        if (pairs := filled_in(action.controls or (), without_forgery(inputs))) is None:
            return None
        request = HttpRequest(action.method, action.offer.target, {"referer": ORIGIN + self.target}, b"")
        if forgery := forgery_in(inputs):
            tokens = {each.name for each in action.controls or () if each.is_token}
            kept = (pair for pair in pairs if forgery == "wrong" or pair[0] not in tokens)
            pairs = [(name, wrong(value) if name in tokens else value) for name, value in kept]
            request.target = with_forged_query(request.target, forgery)
        if action.controls is None:
            return request
        fields = as_sent(pairs, self._charset, is_multipart=action.is_multipart)
        if action.method == "GET":
            request.target = f"{request.path}?{urlencode(fields)}"
        elif action.is_multipart:
            request.headers["content-type"], request.body = multipart(fields)
        else:
            request.set_form(fields)
        return request


def _label_of(node: LexborNode, ignored: IgnoredParts) -> str:
    shown = ignored.shown_in(node)
    text = "".join(each.text() for each in shown if each.is_text_node)
    pictures = [attribute(each, "alt") or attribute(each, "title") for each in shown if each.tag == "img"]
    named = [text, *pictures, *(attribute(node, name) for name in ("aria-label", "title", "alt", "name"))]
    return next(filter(None, map(words_of, named)), "")


def _caption(text: str) -> str:
    return words_of(text).strip(":* ")


class PageReader:
    """Goes through a document once, and gives each control to its form."""

    def __init__(self, document: LexborHTMLParser, target: str, ignored: IgnoredParts) -> None:
        self._ignored = ignored
        base = document.css_first("base[href]")
        self._own_target = target
        self._base = (base is not None and own_target(target, attribute(base, "href"))) or target
        self._nodes = list(document.root.traverse(include_text=True)) if document.root is not None else []
        forms = document.css("form")
        self._forms = {attribute(form, key): form for key in ("name", "id") for form in reversed(forms)}
        self._forms.pop("", None)
        self._labels = {attribute(each, "for"): each for each in reversed(document.css("label[for]"))}
        self._owners: dict[int, LexborNode] = {}
        self._placed: defaultdict[int, list[Placed]] = defaultdict(list)
        self._place_controls()

    def _place_controls(self) -> None:
        text, empty_form = "", None
        latest: list[Placed] = []
        """The controls of the form that has the latest one, while no text has followed that."""
        for node in self._nodes:
            if node.is_text_node and node.parent is not None and node.parent.tag not in _UNREAD:
                if caption := _caption(node.text())[:_LONGEST_CAPTION]:
                    text = caption
                    if latest:
                        latest[-1] = latest[-1]._replace(after=caption)
                    latest = []
            elif node.tag == "form":
                # The parser leaves a form between the rows of a table empty. It still owns the controls that follow.
                empty_form = node if node.parent is not None and node.parent.tag in _AROUND_ROWS else None
            elif node.tag in _CONTROLS:
                form = self._forms.get(attribute(node, "form")) or around(node, "form") or empty_form
                if form is not None:
                    self._owners[node.mem_id] = form
                    self._placed[form.mem_id].append(
                        Placed(node, self._label_for(node), text, "", node not in self._ignored)
                    )
                    if type_of(node) != "hidden":
                        text, latest = "", self._placed[form.mem_id]

    def _label_for(self, node: LexborNode) -> str:
        label = (self._labels.get(name) if (name := attribute(node, "id")) else None) or around(node, "label")
        if label is None:
            return ""
        texts = (each for each in self._ignored.shown_in(label) if each.is_text_node)
        return _caption(" ".join(each.text() for each in texts if each.parent and each.parent.tag not in _UNREAD))

    def actions(self) -> Iterator[_Action]:
        for node in self._nodes:
            if node.is_element_node and (action := self._action_of(node)):
                yield (
                    replace(action, offer=replace(action.offer, is_compared=False)) if node in self._ignored else action
                )

    def _submitted_by(self, node: LexborNode) -> LexborNode | None:
        script = _SUBMITS.search(attribute(node, "onclick") + attribute(node, "href"))
        return self._forms.get(script[1]) if script else None

    def forms(self) -> Iterator[Form]:
        for node in self._nodes:
            if node.tag == "form" and (action := self._submission(node, Offer("key", ""))):
                yield Form(action.method, action.offer.target, action.controls or ())

    def _action_of(self, node: LexborNode) -> _Action | None:
        kind = "button" if is_button(node) else "link"
        if (submitted := self._submitted_by(node)) is not None:
            return self._submission(submitted, Offer(kind, self._wording(node)))
        if kind == "button":
            form = self._owners.get(node.mem_id)
            if form is None or type_of(node) not in ("submit", "image") or is_disabled(node):
                return None
            return self._submission(form, Offer(kind, self._wording(node)), node)
        match node.tag:
            case "a" | "area" if "href" in node.attributes and not attribute(node, "href").strip().startswith("#"):
                return self._link(Offer("link", _label_of(node, self._ignored)), attribute(node, "href"))
            case "frame" | "iframe" if attribute(node, "src"):
                return self._link(Offer("frame", _label_of(node, self._ignored)), attribute(node, "src"))
            case "form" if self._is_sent_by_enter(node):
                return self._submission(node, Offer("key", "Enter"))
            case "link" if "stylesheet" in attribute(node, "rel").lower():
                return self._loaded("stylesheet", node)
            case "script" | "img":
                return self._loaded("image" if node.tag == "img" else "script", node)
        return None

    def _wording(self, node: LexborNode) -> str:
        if node.tag == "input" and type_of(node) != "image":
            return words_of(attribute(node, "value")) if "value" in node.attributes else "Submit"
        return _label_of(node, self._ignored)

    def _is_sent_by_enter(self, form: LexborNode) -> bool:
        types = [type_of(each.node) for each in self._placed[form.mem_id] if each.node.tag in ("input", "button")]
        typed_into = [each for each in types if each not in ("hidden", "checkbox", "radio", "file", "reset", "button")]
        return len(typed_into) == 1 and typed_into[0] not in ("submit", "image")

    def _link(self, offer: Offer, reference: str) -> _Action | None:
        target = own_target(self._base, reference)
        if not target:
            return None
        address = target * (offer.kind == "link")
        return _Action(
            replace(offer, target=target, sort=sort_of(target), address=address, has_token=_has_token(target))
        )

    def _loaded(self, kind: str, node: LexborNode) -> _Action | None:
        """It goes by its file's name, less a query that only defeats caches. One that is ignored is not fetched."""
        if node in self._ignored or self._ignored.has_attribute(node, LOADED[kind]):
            return None
        reference = attribute(node, LOADED[kind])
        return self._link(Offer(kind, reference.partition("?")[0].rpartition("/")[2]), reference) if reference else None

    def _submission(self, form: LexborNode, offer: Offer, button: LexborNode | None = None) -> _Action | None:
        def setting(name: str) -> str:
            return ((button is not None and attribute(button, f"form{name}")) or attribute(form, name)).strip()

        if not (target := own_target(self._base, setting("action")) if setting("action") else self._own_target):
            return None
        skips_checks = "novalidate" in form.attributes or button is None or "formnovalidate" in button.attributes
        controls = controls_of(self._placed[form.mem_id], is_validated=not skips_checks)
        if button is not None:
            controls += _of_button(button)
        fields = tuple(each.field for each in controls if each.field)
        method = "POST" if setting("method").lower() == "post" else "GET"
        offer = replace(offer, target=target, sort=f"{method} {sort_of(target)} {offer.label}", fields=fields)
        offer = replace(offer, has_token=_has_token(target) or any(each.is_token for each in controls))
        return _Action(offer, method, controls, method == "POST" and setting("enctype").lower() == MEDIA_TYPE)


def _of_button(button: LexborNode) -> list[Control]:
    name = attribute(button, "name")
    if type_of(button) == "image":
        return [Control(f"{name}.{axis}" if name else axis, ("1",)) for axis in "xy"]
    is_unworded = button.tag == "input" and "value" not in button.attributes
    return [Control(name, ("Submit" if is_unworded else attribute(button, "value"),))] if name else []


def around(node: LexborNode, tag: str) -> LexborNode | None:
    around = node.parent
    while around is not None and around.tag != tag:
        around = around.parent
    return around
