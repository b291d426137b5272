"""A journey in a browser. A step is many jobs: some speak to Chromium, and the rest are the requests it makes."""

import contextlib
from dataclasses import dataclass, replace
from itertools import pairwise

from modernize.formats.errors import last_lines
from modernize.formats.journeys import bookmark_in, bookmarks_of, listed
from modernize.formats.moments import parse_clock
from modernize.formats.tokens import forgery_in
from modernize.formats.trace import Failure, Outcome, Trace
from modernize.formats.values import Html, Value
from modernize.sandboxes.bindings.cookies import CookieJar
from modernize.sandboxes.bindings.driver import Driver, Scope, Step, Visit
from modernize.sandboxes.bindings.http import NEXT_REQUEST, RAW_BODY
from modernize.sandboxes.jobs import Flag, Job, JobResult
from modernize.sandboxes.journeys.browser.chromium import STARTING_SECONDS, cannot_start, job_for
from modernize.sandboxes.journeys.browser.devtools import Exchange
from modernize.sandboxes.journeys.browser.tab import SECONDS_OF_A_STEP, Asked, Happenings, StoppedError, Tab, Work
from modernize.sandboxes.journeys.browser.traffic import Response
from modernize.sandboxes.journeys.page_driver import KEPT, REDIRECTS, has_stored, joined, shows_a_page
from modernize.sandboxes.journeys.pages import own_target
from modernize.sandboxes.sandbox import SandboxRestartedError

_COST_OF_THE_BROWSER, _REQUESTS_OF_A_STEP = 150, 3
_SECONDS_TO_DRAW = 5
"""On top of the manifest's time limit, for the browser's own work on a page."""
_MOST_NAMED = 50
_FOREIGN = "A sandbox loads no script from another site. Serve a copy from both sides to run what needs it."
_NOTHING = Exchange(b"", awaits_a_message=False)
"""Every step is at least one job."""
_UNHEARD = (
    f"No timer of over {SECONDS_OF_A_STEP} seconds was waited for, and nothing was dragged, scrolled or double-clicked."
)


@dataclass
class _Run:
    """One case on one side."""

    tab: Tab
    work: Work[Trace] | None = None
    """Of the step under way."""
    need: Exchange | Asked | None = None
    latest: Trace | None = None
    """Of the latest response, after which the files and the tables were read."""
    status: int | None = None
    """Of the page that is shown."""
    outcome: Outcome = Outcome.FINISHED
    """Once a step has passed a limit, every later one ends so too."""


class BrowserDriver(Driver):
    """Has the side's `http` driver answer each request of the browser, and makes one trace of a step."""

    is_isolated = False
    """A page's memory is in no checkpoint."""
    is_cached = False
    """What the browser says has ids that are new on each run."""

    def __init__(self, http: Driver) -> None:
        super().__init__(http.runtime, http.operation, http.files)
        self._http = http
        self._bookmarks = bookmarks_of(self.operation.journey)
        self.warmest, self.may_leak_from = http.warmest, http.may_leak_from
        self.cost = _COST_OF_THE_BROWSER + http.cost * _REQUESTS_OF_A_STEP

    def job(self, step: Step, visit: Visit, warmth: int) -> Job:
        if not (run := visit.carried.get("browser")):
            tab = Tab(
                self.operation.ignored_elements, self.operation.only, offers_everything=self.runtime.side == "modern"
            )
            run = visit.carried["browser"] = _Run(tab)
        if not run.work:
            run.work = self._step(run, step, visit)
            run.need = next(run.work)
        if isinstance(run.need, Asked):
            # A fresh run has the application start anew for each request. To read a file needs no such care.
            return super().job(step, visit, max(warmth, min(self.warmest, 1)) if run.need.is_for_a_file else warmth)
        assert run.need
        job = job_for(run.need, self._run.timeout + _SECONDS_TO_DRAW if run.tab.is_open else STARTING_SECONDS)
        if visit.has_begun:
            job.flags |= Flag.KEEP_FOLDER
        return job

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        visit.cookies, visit.carried[RAW_BODY] = CookieJar(), b""  # The browser keeps the cookies.
        self._http.fill(job, {**scope, NEXT_REQUEST: visit.carried["browser"].need.request}, visit, warmth)

    def read(self, result: JobResult, scope: Scope, visit: Visit) -> Trace:
        return self._http.read(result, scope, visit)

    def trace(self, step: Step, visit: Visit, result: JobResult, tables: Value = None) -> Trace:
        run: _Run = visit.carried["browser"]
        assert run.work
        try:
            if isinstance(run.need, Asked):
                run.latest = super().trace(step, visit, result, tables)
                run.need = run.work.send(Response(run.need.request, run.latest, visit.carried[RAW_BODY]))
            elif result.succeeded:
                run.need = run.work.send(result.reply)
            elif result.outcome.is_limit and run.tab.is_open:
                run.need = run.work.throw(StoppedError(result.outcome))
            else:
                # The case starts again with a new browser. If that fails too, the run ends with this message.
                raise SandboxRestartedError(str(cannot_start(last_lines(result.stderr, 4) or str(result.outcome))))
        except StopIteration as end:
            run.work, visit.needs_another_job = None, False
            trace: Trace = end.value
            return trace
        visit.needs_another_job = True
        return Trace({})

    def _step(self, run: _Run, step: Step, visit: Visit) -> Work[Trace]:
        tab, before = run.tab, run.latest
        tab.happened, is_offered, picture = Happenings(), True, None
        try:
            if not step.inputs:
                clock = step.conditions.get("clock")
                seconds = int(parse_clock(clock).timestamp()) if clock else visit.clock
                yield from tab.open(seconds, step.conditions.get("timezone", self.timezone), visit.seed)
                yield from tab.visit(own_target("/", str(self.binding.start)) or "/")
            elif run.outcome.is_limit:
                yield _NOTHING
            elif bookmark := bookmark_in(step.inputs):
                yield from tab.visit(own_target("/", bookmark) or "/")
            elif not (is_offered := (yield from tab.take(step.inputs))):
                yield _NOTHING
        except StoppedError as stopped:
            if not tab.is_open:
                raise SandboxRestartedError(str(cannot_start(f"its tab {stopped.outcome}"))) from None
            tab.page, run.outcome = None, stopped.outcome
        except (ValueError, TypeError, AttributeError) as problem:
            raise SandboxRestartedError(
                f"Chromium's account of the page at step {step.inputs or 'start'} cannot be read: {problem!s:.300}\n"
                "Remove `browser = true` to compare the pages as they are served."
            ) from None
        trace = self._of_a_step(run) if is_offered else self._of_no_step(run)
        trace.has_stored = bool(forgery_in(step.inputs)) and has_stored(before, trace)
        if step.is_pictured and tab.page:
            tab.happened = Happenings()
            with contextlib.suppress(StoppedError, ValueError, TypeError, AttributeError):
                picture = yield from tab.picture()
        offers = (*(tab.page.offers if tab.page else ()), *self._bookmarks)
        return replace(trace, screenshot=picture, offers=offers)

    @staticmethod
    def _of_no_step(run: _Run) -> Trace:
        return Trace({"files": {}, **_kept(run), "stderr": "", "offers": []}, lacks_offer=True)

    def _of_a_step(self, run: _Run) -> Trace:
        happened, page = run.tab.happened, run.tab.page
        documents = happened.documents
        last = documents[-1].trace if documents else None
        if last is None:
            last = Trace({"status": run.status, "headers": {}, "body": "", "result": None, "files": {}, "stderr": ""})
            last.channels |= {"mail": []} if self.runtime.smtp_ports else {}
            last.asked = run.latest.asked if run.latest else last.asked
        others = [each.trace for each in happened.responses if each.trace is not last]
        trace = joined(others, last)
        channels = trace.channels
        channels["redirects"] = [
            {"status": each.status, "location": _location(each, following)} for each, following in pairwise(documents)
        ]
        trace.redirect_headers = [each.trace.channels["headers"] for each in documents[:-1]]
        channels["url"] = documents[-1].request.target if documents else ""
        channels["offers"] = []
        if page and (not documents or (shows_a_page(last) and documents[-1].body)):
            run.status = channels["status"]
            channels |= {"url": page.target, "body": Html(page.html), "result": None, "offers": listed(page.offers)}
            trace.body_as_json = None
        if happened.has_endless_redirects:
            channels["status"], trace.failure = None, Failure("the redirects have no end")
        channels |= _kept(run)
        channels |= {"requests": happened.requests, "script_errors": happened.errors, "dialogs": happened.dialogs}
        channels["stderr"] += "".join(happened.error_places)
        trace.took_ignored_offer = happened.took_ignored_offer
        if run.outcome.is_limit:
            trace.outcome = run.outcome
        self.untried["scripts"] = _UNHEARD
        for address in happened.foreign_scripts[: max(_MOST_NAMED - len(self.untried), 0)]:
            self.untried[f"{address:.200}"] = _FOREIGN
        return trace


def _kept(run: _Run) -> dict[str, Value]:
    return {name: value for name, value in run.latest.channels.items() if name in KEPT} if run.latest else {}


def _location(response: Response, following: Response) -> str:
    """A page that a script leaves at once counts as a redirect too."""
    location: str = response.trace.channels["headers"].get("location", "") if response.status in REDIRECTS else ""
    return location or following.request.target
