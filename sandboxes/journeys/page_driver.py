"""A journey on web pages, with no browser: follows links and redirects, and submits the forms that a side served."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from modernize.formats.journeys import bookmark_in, bookmarks_of, key_of, listed
from modernize.formats.tokens import forgery_in
from modernize.formats.trace import Failure, Trace
from modernize.formats.values import Html, Records, Value
from modernize.sandboxes.bindings.driver import Driver, Scope, Step, Visit
from modernize.sandboxes.bindings.http import NEXT_REQUEST, HttpRequest
from modernize.sandboxes.jobs import Job, JobResult
from modernize.sandboxes.journeys.forms import words_of
from modernize.sandboxes.journeys.pages import LOADED, Page, own_target, page_at

MOST_REDIRECTS = 20
"""As in browsers."""
KEPT = ("files", "db")
"""The channels that tell what a side holds, and not what a step did."""
_REQUESTS_OF_A_STEP = 1.3
_STOCK_NOTICE, _LONGEST_STOCK_NOTICE = re.compile(r"(?i)redirect|moved|\bfound\b|see other"), 300
"""What frameworks write into a redirect by themselves."""
REDIRECTS, _KEEPING_THE_METHOD = (301, 302, 303, 307, 308), (307, 308)


class _Tab(NamedTuple):
    """Where one side stands. It is replaced and never changed, so that checkpoints can share it."""

    page: Page | None = None
    request: HttpRequest | None = None
    """The one under way. None for a step that the page does not offer."""
    redirects: tuple[Trace, ...] = ()
    """The responses that the step has had so far."""
    before: Trace | None = None
    """Of the step before."""

    def __deepcopy__(self, _: object) -> "_Tab":
        return self


class PageDriver(Driver):
    """Has the side's `http` driver send each request of a step, and makes one trace of the responses."""

    def __init__(self, http: Driver) -> None:
        super().__init__(http.runtime, http.operation, http.files)
        self._http = http
        self.warmest, self.is_isolated, self.may_leak_from = http.warmest, http.is_isolated, http.may_leak_from
        self.cost = http.cost * _REQUESTS_OF_A_STEP
        self._bookmarks = bookmarks_of(self.operation.journey)

    def job(self, step: Step, visit: Visit, warmth: int) -> Job:
        tab: _Tab = visit.carried.get("tab", _Tab())
        if not tab.redirects:
            tab = visit.carried["tab"] = tab._replace(request=self._first_request(step, tab))
        return super().job(step, visit, warmth)

    def _first_request(self, step: Step, tab: _Tab) -> HttpRequest | None:
        if bookmark := bookmark_in(step.inputs):
            return HttpRequest("GET", own_target("/", bookmark) or "/", {}, b"")
        if step.inputs:
            return tab.page.request_for(step.inputs) if tab.page else None
        return HttpRequest("GET", own_target("/", str(self.binding.start)) or "/", {}, b"")

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        if request := visit.carried["tab"].request:
            self._http.fill(job, {**scope, NEXT_REQUEST: request}, visit, warmth)
        else:
            job.command = ["true"]  # A job has the files and the tables read, as after any step.

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        return self._http.read(result, scope, visit) if visit.carried["tab"].request else Trace({}, lacks_offer=True)

    def trace(self, step: Step, visit: Visit, result: JobResult, tables: Value = None) -> Trace:
        trace = super().trace(step, visit, result, tables)
        tab: _Tab = visit.carried["tab"]
        following = tab.request and _redirected(tab.request, trace)
        if following and len(tab.redirects) == MOST_REDIRECTS:
            trace.channels["status"], trace.failure = None, Failure("the redirects have no end")
            following = None
        visit.needs_another_job = bool(following)
        if following:
            visit.carried["tab"] = tab._replace(request=following, redirects=(*tab.redirects, trace))
            return trace
        page, is_shown = tab.page, False
        if tab.request:
            trace = joined(tab.redirects, trace)
            if step.inputs and page and self.operation.ignored_elements:
                trace.took_ignored_offer = any(o.key == key_of(step.inputs) and not o.is_compared for o in page.offers)
            trace.channels["redirects"] = list(map(_redirect, tab.redirects))
            trace.redirect_headers = [each.channels["headers"] for each in tab.redirects]
            trace.channels["url"] = tab.request.target
            if step.inputs.get("offer") in LOADED:
                _keep_what_matters(trace)
            elif shows_a_page(trace):
                content_type = trace.channels["headers"].get("content-type", "")
                page = page_at(
                    tab.request.target, str(trace.channels["body"]), content_type, self.operation.ignored_elements
                )
                is_shown = True
                if page.has_scripts:
                    self.untried["scripts"] = "The pages' scripts were not run. Set `browser = true` to run them."
        trace.has_stored = bool(forgery_in(step.inputs)) and has_stored(tab.before, trace)
        visit.carried["tab"] = _Tab(page, before=trace)
        trace.offers = (*(page.offers if page else ()), *self._bookmarks)
        trace.channels["offers"] = listed(trace.offers) if is_shown else []
        return trace


def _redirected(request: HttpRequest, response: Trace) -> HttpRequest | None:
    status, location = response.channels["status"], response.channels["headers"].get("location")
    if status not in REDIRECTS or not location or response.outcome.is_limit:
        return None
    if not (target := own_target(request.target, location)):
        return None
    if status in _KEEPING_THE_METHOD:
        return replace(request, target=target)
    return HttpRequest("GET", target, {name: text for name, text in request.headers.items() if name == "referer"}, b"")


def _redirect(response: Trace) -> dict[str, Value]:
    """No browser shows its body, but a page that goes on after a lost `exit` is there for anyone to read."""
    location = urljoin(response.asked.path, response.channels["headers"]["location"])
    redirect = {"status": response.channels["status"], "location": location}
    words = words_of(LexborHTMLParser(response.channels["body"]).text(separator=" "))
    is_a_stock_notice = len(words) < _LONGEST_STOCK_NOTICE and _STOCK_NOTICE.search(words)
    return {**redirect, "text": words} if words and not is_a_stock_notice else redirect


def has_stored(before: Trace | None, trace: Trace) -> bool:
    """Asked only where a token was spoilt, since to compare the files would have all of them read."""
    earlier = before.channels if before else {}
    return bool(trace.channels.get("mail")) or any(trace.channels.get(name) != earlier.get(name) for name in KEPT)


def shows_a_page(trace: Trace) -> bool:
    """After a download, or a redirect to another site, a person comes back to the page before."""
    headers = trace.channels["headers"]
    is_saved = headers.get("content-disposition", "").lower().startswith("attachment")
    is_left = trace.channels["status"] in (204, *REDIRECTS)
    return isinstance(trace.channels["body"], Html) and not is_saved and not is_left


def joined(others: Sequence[Trace], last: Trace) -> Trace:
    """The step's last response, with what the others set, printed and reached."""
    responses = [*others, last]
    channels = dict(last.channels)
    if cookies := [line for each in responses for line in each.channels["headers"].get("set-cookie", ())]:
        channels["headers"] = {**channels["headers"], "set-cookie": cookies}
    channels["stderr"] = "".join(each.channels["stderr"] for each in responses)
    if mail := [message for each in responses for message in each.channels.get("mail", ())]:
        channels["mail"] = sorted(mail, key=lambda message: message["recipients"])
    for name in ("calls", "figures"):
        if any(name in each.channels for each in responses):
            channels[name] = Records(entry for each in responses for entry in each.channels.get(name, ()))
    waiting = [each.channels["calls"][each.unanswered] for each in responses if each.unanswered is not None]
    return replace(
        last,
        draws="".join(each.draws for each in responses),
        unanswered=channels["calls"].index(waiting[0]) if waiting else None,
        channels=channels,
        failure=next((each.failure for each in responses if each.failure), None),
        warnings=list(dict.fromkeys(warning for each in responses for warning in each.warnings)),
        probes=b"".join(each.probes for each in responses),
        mail_as_sent=b"".join(each.mail_as_sent for each in responses),
    )


def _keep_what_matters(trace: Trace) -> None:
    """Of a file that a page loads: whether it is there, and its content."""
    trace.channels |= {"headers": {}, "result": None}
    trace.body_as_json = None
    if trace.failed:
        trace.channels["body"] = ""
