"""One case's tab: takes a step, answers what the page asks for, and waits until it has come to rest.

Its methods are generators. Each yields the jobs that it needs, and is sent what came of them.
"""

import base64
import json
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

from pydantic import TypeAdapter

from modernize.formats.selectors import Selector
from modernize.formats.trace import Outcome
from modernize.formats.values import Value
from modernize.sandboxes.backend import RUNNERS
from modernize.sandboxes.bindings.http import HttpRequest
from modernize.sandboxes.journeys.browser.chromium import HEIGHT, WIDTH, cannot_start
from modernize.sandboxes.journeys.browser.devtools import DevTools, Exchange, Fields
from modernize.sandboxes.journeys.browser.live_page import Deed, LivePage, Sight
from modernize.sandboxes.journeys.browser.traffic import BY_SCRIPTS, FILES, MARK, Paused, Response, described_request
from modernize.sandboxes.journeys.page_driver import MOST_REDIRECTS, REDIRECTS, shows_a_page
from modernize.sandboxes.journeys.pages import ORIGIN, own_target

SECONDS_OF_A_STEP = 10
"""Of virtual time. Timers that are due later run in a later step, if the page is still there."""
_GLANCE_MS = 1000
"""Typing is followed by this long a pause. A text that stands after this long has been read, even if it then goes."""
_MOST_ROUNDS = 20
"""In which timers start requests. A page that polls faster gets less virtual time."""
_MOST_SCRIPT_REQUESTS = 60
"""Later ones of a step are left waiting, which ends a chain of them."""
_MOST_EXCHANGES, _MOST_DOCUMENTS = 3000, 40
"""A step that needs more never comes to rest."""
_MOST_NOTED, _LONGEST_NOTE = 50, 2000
_TIMERS_ARE_LEFT = -1
"""As in surroundings.js."""
_TALLEST_PICTURE, _LARGEST_PICTURE = 1600, 100_000
_QUALITIES = (70, 35, 10)
_LINES = TypeAdapter(list[str])


class Asked(NamedTuple):
    """A request for the side's `http` driver."""

    request: HttpRequest
    is_for_a_file: bool


T = TypeVar("T")
Work: TypeAlias = Generator[Exchange | Asked, Any, T]


class StoppedError(Exception):
    """The step passed a limit, and the tab is of no more use."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass
class Happenings:
    """All that one step brought about."""

    responses: list[Response] = field(default_factory=list)
    documents: list[Response] = field(default_factory=list)
    """Those of the responses that the tab itself went to."""
    requests: list[Value] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    error_places: list[str] = field(default_factory=list)
    dialogs: list[str] = field(default_factory=list)
    foreign_scripts: list[str] = field(default_factory=list)
    took_ignored_offer: bool = False
    has_endless_redirects: bool = False
    script_requests: int = 0
    exchanges: int = 0


@cache
def _script(name: str) -> str:
    return (RUNNERS / "browser" / name).read_text(encoding="utf-8")


def _note(notes: list[str], text: str) -> None:
    if len(notes) < _MOST_NOTED:
        notes.append(text[:_LONGEST_NOTE].encode(errors="replace").decode())


class Tab:
    """It has a browser context of its own, so nothing that a page stores reaches another case."""

    def __init__(self, ignored: Sequence[Selector], only: Sequence[Selector], *, offers_everything: bool) -> None:
        self.page: LivePage | None = None
        self.happened = Happenings()
        self.is_open = False
        self._ignored, self._offers_everything = ignored, offers_everything
        self._selectors = [[each.css for each in listed if not each.attribute] for listed in (only, ignored)]
        self._devtools = DevTools()
        self._frame, self._url = "", ""
        self._hands: int | None = None
        """The world in which hands.js runs."""
        self._is_loading = False
        self._paused: deque[Paused] = deque()
        self._files: dict[str, Response] = {}
        """As a browser's cache would have them."""

    def open(self, clock: int, zone: str, seed: int) -> Work[None]:
        post = self._devtools.post
        for earlier in (yield from self._required("Target.getBrowserContexts", "browserContextIds")):
            post("Target.disposeBrowserContext", browserContextId=earlier)
        context = yield from self._required("Target.createBrowserContext", "browserContextId")
        self._frame = yield from self._required(
            "Target.createTarget", "targetId", url="about:blank", browserContextId=context, width=WIDTH, height=HEIGHT
        )
        session = yield from self._required("Target.attachToTarget", "sessionId", targetId=self._frame, flatten=True)
        self._devtools.session = session
        surroundings = f"{_script('surroundings.js')}({clock * 1000}, {seed + 1}, {json.dumps(MARK)})"
        hands = f"{_script('hands.js')}({json.dumps(MARK)})"
        numbers = [
            *(post(f"{domain}.enable") for domain in ("Inspector", "Page", "Runtime", "Fetch")),
            post("Emulation.setTimezoneOverride", timezoneId=zone),
            post("Emulation.setFocusEmulationEnabled", enabled=True),
            post("Runtime.addBinding", name="__modernize_announce"),
            post("Page.addScriptToEvaluateOnNewDocument", source=surroundings),
            post("Page.addScriptToEvaluateOnNewDocument", source=hands, worldName=MARK),
        ]
        replies = self._devtools.replies
        yield from self._rest(lambda: all(number in replies for number in numbers))
        if errors := [replies[number]["error"] for number in numbers if "error" in replies[number]]:
            raise cannot_start(f"{errors[0]!s:.200}")
        self.is_open = True

    def _required(self, method: str, key: str, **params: object) -> Work[Any]:
        reply = yield from self._call(method, **params)
        if key not in reply:
            raise cannot_start(f"{method} gave {reply!s:.200}")
        return reply[key]

    def visit(self, target: str) -> Work[None]:
        yield from self._call("Page.navigate", url=ORIGIN + target, referrer=self._url if self.page else "")
        yield from self._finish()

    def take(self, inputs: Mapping[str, Value]) -> Work[bool]:
        """False if the page does not offer that step."""
        deed = self.page and self.page.deed_for(inputs)
        if not deed or (entries := deed.entries(inputs)) is None:
            return False
        self.happened.took_ignored_offer = deed.is_ignored
        if deed.gesture == "visit":
            yield from self.visit(deed.offer.target)
            return True
        if entries:
            yield from self._with_hands("fill", entries)
            yield from self._pass_time(_GLANCE_MS)
        if deed.gesture != "none" and not self.happened.documents:
            yield from self._make_gesture(deed, inputs)
        yield from self._finish()
        return True

    def _make_gesture(self, deed: Deed, inputs: Mapping[str, Value]) -> Work[None]:
        if (yield from self._with_hands(deed.gesture, deed.position)) is False:
            yield from self._look()  # A script has drawn the form anew while it was filled in.
            if again := self.page and self.page.deed_for(inputs):
                yield from self._with_hands(again.gesture, again.position)

    def _finish(self) -> Work[None]:
        read: list[str] = []
        if (yield from self._pass_time(_GLANCE_MS)):
            read = _LINES.validate_json((yield from self._with_hands("lines", *self._selectors)) or "[]")
            yield from self._pass_time(SECONDS_OF_A_STEP * 1000 - _GLANCE_MS)
        standing = set((yield from self._look()))
        for line in read:
            if line not in standing:
                _note(self.happened.dialogs, f"message: {line}")

    def _pass_time(self, milliseconds: int) -> Work[bool]:
        """Whether timers are left."""
        for _ in range(_MOST_ROUNDS):
            left = yield from self._evaluate(f"__modernize.advance({milliseconds})")
            if isinstance(left, int) and left < 0:
                return left == _TIMERS_ARE_LEFT
            if isinstance(left, int):
                milliseconds = min(left, milliseconds)
            elif not self._url:
                break
        return False

    def _look(self) -> Work[list[str]]:
        """Gives the lines of text that the page shows."""
        self.page = None
        if not (target := own_target("/", self._url) if self._url else None):
            return []
        handlers = yield from self._evaluate("__modernize.handlers()")
        sight = Sight.model_validate_json((yield from self._with_hands("look", str(handlers))) or "")
        self.page = LivePage(target, sight, self._ignored, offers_everything=self._offers_everything)
        return sight.lines

    def picture(self) -> Work[bytes | None]:
        """A JPEG of the page's top, small enough for a report."""
        metrics = yield from self._call("Page.getLayoutMetrics")
        height = min(max(int(metrics.get("cssContentSize", {}).get("height", 0)), HEIGHT), _TALLEST_PICTURE)
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": height, "scale": 1}
        for quality in _QUALITIES:
            reply = yield from self._call(
                "Page.captureScreenshot", format="jpeg", quality=quality, clip=clip, captureBeyondViewport=True
            )
            if len(picture := base64.b64decode(reply.get("data", ""))) <= _LARGEST_PICTURE:
                return picture if picture.startswith(b"\xff\xd8\xff") else None
        return None

    def _with_hands(self, function: str, *arguments: object) -> Work[Any]:
        if self._hands is None:
            return None
        return (yield from self._evaluate(f"hands.{function}(...{json.dumps(arguments)})", contextId=self._hands))

    def _evaluate(self, expression: str, **where: object) -> Work[Any]:
        """None if it failed, as when the page was left meanwhile."""
        reply = yield from self._call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, userGesture=True, **where
        )
        return None if "exceptionDetails" in reply else reply.get("result", {}).get("value")

    def _call(self, method: str, /, **params: object) -> Work[Fields]:
        number, replies = self._devtools.post(method, **params), self._devtools.replies
        yield from self._rest(lambda: number in replies)
        return replies.pop(number)

    def _rest(self, is_answered: Callable[[], bool]) -> Work[None]:
        """Requests are answered one by one, each once the browser is at rest. So their order is no matter of chance."""
        while True:
            if self._devtools.has_unsent:
                yield from self._exchange(awaits_a_message=False)
            elif self._paused:
                # In which order pictures and fonts come in changes nothing.
                while self._paused:
                    yield from self._answer(paused := self._paused.popleft())
                    if paused.resourceType not in ("Image", "Font"):
                        break
            elif is_answered() and not self._is_loading:
                return
            else:
                yield from self._exchange(awaits_a_message=True)

    def _exchange(self, *, awaits_a_message: bool) -> Work[None]:
        self.happened.exchanges += 1
        if self.happened.exchanges > _MOST_EXCHANGES or len(self.happened.documents) > _MOST_DOCUMENTS:
            raise StoppedError(Outcome.TIMED_OUT)
        for method, params in self._devtools.take(
            (yield self._devtools.next_exchange(awaits_a_message=awaits_a_message))
        ):
            self._hear(method, params)

    def _hear(self, method: str, params: Fields) -> None:
        happened = self.happened
        match method, params:
            case "Fetch.requestPaused", _:
                self._paused.append(Paused.model_validate(params))
            case "Page.frameStartedLoading" | "Page.frameStoppedLoading", {"frameId": self._frame}:
                self._is_loading = method == "Page.frameStartedLoading"
            case "Page.frameNavigated", {"frame": {"id": self._frame, "url": str(url)}}:
                self._url = url
            case "Page.navigatedWithinDocument", {"frameId": self._frame, "url": str(url)}:
                self._url = url
            case "Runtime.executionContextCreated", {"context": {"id": int(world), "name": name, "auxData": dict(of)}}:
                if name == MARK and of.get("frameId") == self._frame:
                    self._hands = world
            case "Page.javascriptDialogOpening", {"type": str(kind), "message": str(message)}:
                _note(happened.dialogs, f"{kind}: {message}")
                self._devtools.post(
                    "Page.handleJavaScriptDialog", accept=True, promptText=params.get("defaultPrompt") or "1"
                )
            case "Runtime.bindingCalled", {"payload": str(payload)}:
                kind, _, address = payload.partition(" ")
                _note(happened.dialogs, f"{kind}: {address.removeprefix(ORIGIN)}".removesuffix(": "))
            case "Runtime.exceptionThrown", {"exceptionDetails": dict(details)}:
                thrown = details.get("exception", {})
                message = str(thrown.get("description") or thrown.get("value") or details.get("text"))
                _note(happened.errors, message := message.partition("\n    at ")[0])
                place = f"{str(details.get('url', '')).removeprefix(ORIGIN)}, line {details.get('lineNumber', 0) + 1}"
                _note(happened.error_places, f"Uncaught {message:.500} ({place})\n")
            case "Inspector.targetCrashed", _:
                raise StoppedError(Outcome.OUT_OF_MEMORY)

    def _refuse(self, paused: Paused, reason: str) -> None:
        self._devtools.post("Fetch.failRequest", requestId=paused.requestId, errorReason=reason)

    def _answer(self, paused: Paused) -> Work[None]:
        happened, kind, url = self.happened, paused.resourceType, paused.request.url
        is_the_tabs = kind == "Document" and paused.frameId == self._frame
        if kind in BY_SCRIPTS:
            happened.script_requests += 1
            if happened.script_requests > _MOST_SCRIPT_REQUESTS and not paused.is_synchronous:
                return
        if not (target := own_target("/", url)):
            happened.requests.append(described_request(paused.as_request(url), "another site"))
            happened.foreign_scripts += [url.partition("?")[0]] * (kind == "Script")
            # After `Aborted` a browser stays on its page.
            self._refuse(paused, "Aborted" if kind == "Document" else "InternetDisconnected")
            return
        request = paused.as_request(target)
        if not (response := self._files.get(target) if kind in FILES else None):
            response = yield Asked(request, kind in FILES)
            happened.responses.append(response)
            happened.documents += [response] * is_the_tabs
            if response.trace.outcome.is_limit:
                raise StoppedError(response.trace.outcome)
            if kind in FILES and response.status == 200 and "set-cookie" not in response.trace.channels["headers"]:
                self._files[target] = response
        if not is_the_tabs and (kind in BY_SCRIPTS or response.trace.failed or request.method != "GET"):
            happened.requests.append(described_request(request, response.status))
        latest = happened.documents[-MOST_REDIRECTS - 1 :]
        if is_the_tabs and len(latest) >= MOST_REDIRECTS and all(each.status in REDIRECTS for each in latest):
            happened.has_endless_redirects = True
        if not response.status or (is_the_tabs and happened.has_endless_redirects):
            self._refuse(paused, "Aborted" if kind == "Document" else "ConnectionReset")
            return
        leads_on = response.status in REDIRECTS and "location" in response.trace.channels["headers"]
        is_shown = not is_the_tabs or leads_on or (shows_a_page(response.trace) and bool(response.body))
        fields = response.for_the_browser(is_document=kind == "Document", is_shown=is_shown)
        self._devtools.post("Fetch.fulfillRequest", requestId=paused.requestId, **fields)
