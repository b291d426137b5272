"""A journey through a program's windows. The program runs in one process, which pauses between the steps' jobs."""

import base64
import contextlib
import re
from dataclasses import replace

from modernize.formats.journeys import key_of, listed
from modernize.formats.trace import Failure, Outcome, Trace
from modernize.formats.values import Value, text_or_bytes
from modernize.sandboxes.bindings.driver import Scope, Step, Visit
from modernize.sandboxes.bindings.hosted import HostedDriver
from modernize.sandboxes.bindings.programs import read_process
from modernize.sandboxes.jobs import Flag, Job, JobResult
from modernize.sandboxes.journeys.windows.display import ENVIRONMENT, display_job, why_no_display
from modernize.sandboxes.journeys.windows.replies import WindowReply
from modernize.sandboxes.sandbox import SandboxRestartedError

_COST_OF_A_START, _COST_OF_A_STEP = 60, 5
_PNG = b"\x89PNG\r\n\x1a\n"
_NOT_TYPED = re.compile("[^\t\n -~\xa0-\ud7ff\ue000-\uffff]")
"""No key gives a control character, and Tk 8 holds a character beyond these in another way for each Python."""
_NO_WINDOW = "the program ended without waiting in a window. `program` must name the file that calls `mainloop`."
_UNTRIED = "Sizes, fonts, the focus and large images were not compared, and nothing was resized or scrolled."


class WindowDriver(HostedDriver):
    """Has the side's host start the program at a journey's start, and take up one offer in each later step."""

    is_isolated = False
    """The program's memory is in no checkpoint."""

    @property
    def cost(self) -> float:  # type: ignore[override]
        assert self.operation.journey
        return _COST_OF_A_STEP + _COST_OF_A_START / self.operation.journey.most_steps

    def job(self, step: Step, visit: Visit, warmth: int) -> Job:
        if not visit.carried.get("has_display"):
            return display_job()
        visit.carried["is_pictured"] = step.is_pictured
        job = super().job(step, visit, warmth)
        job.environment = {**job.environment, **ENVIRONMENT}
        if step.inputs:
            job.flags &= ~Flag.NEW_HOST
        if not visit.is_last_step:
            job.flags |= Flag.KEEP_PROCESS
        return job

    def request(self, scope: Scope, visit: Visit) -> dict[str, Value]:
        step = None
        if "offer" in scope:
            fields = {name: _typed(value) for name, value in scope.get("fields", {}).items()}
            step = {**dict(zip(("offer", "label", "number"), key_of(scope), strict=True)), "fields": fields}
        is_pictured = visit.carried["is_pictured"]
        return {"kind": "program", "step": step, "goes_on": not visit.is_last_step, "is_pictured": is_pictured}

    def trace(self, step: Step, visit: Visit, result: JobResult, tables: Value = None) -> Trace:
        visit.needs_another_job = not visit.carried.get("has_display")
        if not visit.needs_another_job:
            return super().trace(step, visit, result, tables)
        if not result.succeeded:
            raise SandboxRestartedError(why_no_display(result))
        visit.carried["has_display"] = True
        return Trace({})

    def read_reply(self, reply: dict[str, Value], result: JobResult, scope: Scope, visit: Visit) -> Trace:
        said = WindowReply.of(reply)
        if not said.is_offered:
            offers = visit.previous.offers if visit.previous and not said.has_ended else ()
            return Trace({"offers": []}, offers=offers, lacks_offer=True, screenshot=_picture(said))
        running = Trace({"stdout": text_or_bytes(result.stdout), "exit": None})
        trace = read_process(result, self.runtime) if said.has_ended else running
        trace.channels["error"] = None
        if trace.failure:
            trace.channels["error"] = trace.failure.message.partition(":")[0].rpartition(".")[2]
        elif failure := self.failure(reply):
            trace.channels["error"], trace.failure = str(failure[0]), failure[1]
        if said.has_ended and "offer" not in scope and result.outcome is Outcome.FINISHED:
            trace.failure = replace(trace.failure or Failure(_NO_WINDOW), is_fatal=True)
        trace.offers, trace.screenshot = said.all_offers(), _picture(said)
        trace.channels |= {"windows": said.shown(), "dialogs": said.dialogs, "offers": listed(trace.offers)}
        trace.session = {"windows": repr(said.held())}
        self.untried["windows"] = _UNTRIED
        return trace


def _typed(value: Value) -> str:
    return _NOT_TYPED.sub("?", str(value).replace("\r", ""))


def _picture(said: WindowReply) -> bytes | None:
    with contextlib.suppress(ValueError):
        if (picture := base64.b64decode(said.picture)).startswith(_PNG):
            return picture
    return None
