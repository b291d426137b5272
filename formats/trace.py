"""What one side did on one step of a case."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Literal, NamedTuple

from modernize.formats.io_errors import MetError
from modernize.formats.journeys import Offer
from modernize.formats.raw_bytes import with_raw_bytes
from modernize.formats.values import Value

CHANNELS = (
    "outcome",
    "error",
    "url",
    "status",
    "redirects",
    "script_errors",
    "requests",
    "dialogs",
    "windows",
    "result",
    "args",
    "self",
    "stdout",
    "body",
    "offers",
    "headers",
    "calls",
    "figures",
    "mail",
    "files",
    "db",
    "exit",
    "stderr",
)
"""In the order in which their differences are shown."""
BROWSER_CHANNELS = ("script_errors", "requests", "dialogs")


class Outcome(StrEnum):
    """Whether a step came to its end, was killed by a signal, or was stopped at a limit."""

    FINISHED = "finished"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    FLOODED = "passed the output limit"
    OUT_OF_MEMORY = "passed the memory limit"

    @property
    def is_limit(self) -> bool:
        return self not in (Outcome.FINISHED, Outcome.CRASHED)


class Intent(Enum):
    """How far the code meant to fail."""

    NONE = auto()
    RAISED = auto()
    """It raised the error itself, for the caller of a `call` to catch."""
    EXITED = auto()
    """It ended the process on purpose, perhaps after printing an error that it had caught."""


class RequestContext(NamedTuple):
    """When and where a request was made, which give a cookie its default path and its lifetime."""

    clock: int = 0
    path: str = "/"


@dataclass(frozen=True)
class Failure:
    """An uncaught error, an abend or a crash."""

    message: str
    is_fatal: bool = False
    """The code did not start, or used a class, function or method that does not exist."""
    place: str | None = field(default=None, compare=False)
    """The file under the root and the line where it was raised. It is shown, and never compared."""
    intent: Intent = Intent.NONE

    def __str__(self) -> str:
        return f"{self.message} ({self.place})" if self.place else self.message


@dataclass(frozen=True)
class Unshaped:
    """Stands for the result where a side's `result` expression had no value."""

    problem: str

    def __str__(self) -> str:
        return self.problem


@dataclass
class Trace:
    """All that one side did on one step. `channels` holds what a caller could observe, by the names in `CHANNELS`."""

    channels: dict[str, Value]
    outcome: Outcome = Outcome.FINISHED
    failure: Failure | None = None
    is_recorded: bool = False
    """It came with the case, from the real system, and holds only the channels that were recorded."""
    warnings: list[str] = field(default_factory=list)
    """What the runtime warned of while it ran."""
    probes: bytes = b""
    body_as_json: Value = None
    """An HTTP body's value, before any `result` expression."""
    temporary_files: Sequence[str] = ()
    """Those with random names, which were taken out of the channel `files`."""
    steady_cookies: Collection[str] = ()
    """The names of those that look like tokens, and yet have the same value on every run."""
    asked: RequestContext = field(default_factory=RequestContext)
    changed_args: Sequence[int] = ()
    """The positions of the arguments that a call changed. Known only where the two sides' bindings are unlike."""
    ends_shared_process: bool = False
    """The step ended the process in which a later step was to run."""
    cannot_share_process: bool = False
    """It failed because its code cannot be loaded beside that of an earlier step."""
    python2_str: Literal["text", "binary", "text result"] | None = None
    """For a call in Python 2: what a readable `str` may be, going by what the code does.

    With `text result` the result is text, and what an object or an argument holds may be binary.
    """
    parts: "Sequence[Trace] | None" = None
    """Of the job that ran a whole script: a trace for each line that ran."""
    site: str = ""
    """For a line of a script: what it called, such as `Cart.total`."""
    script_stop: Literal["wrong type", "too much"] | None = None
    """For a line of a script: why no later one ran."""
    given_files: Mapping[str, Value] | None = None
    """In a sequence: the files that this step was the first to be given, as the channel `files` would have them."""
    session: Mapping[str, str] | None = None
    """In a sequence: what the runtime keeps for the application after the step. It guides, and is never compared."""
    io_error: MetError | None = None
    mail_as_sent: bytes = b""
    """The channel `mail` before it was decoded. It shows what the rule `mail-transport` hid."""
    is_watched: bool = False
    """The Python host ran it, and would have recorded any call to the outside and any figure."""
    draws: str = ""
    """How far it drew from the case's random numbers. It is empty where it drew none, and is never compared."""
    unanswered: int | None = None
    """The position in `calls` of the first that no stub answered."""
    staged_lacks: Collection[str] = ()
    """The kinds of thing, such as the network, that a stub made out to be missing."""
    is_as_served: bool = False
    """A request of the manifest was sent as a form that the side had served."""
    unlike_forms: Mapping[str, str] | None = None
    """By operation: how a form of this page names a field otherwise than that operation does."""
    offers: Sequence[Offer] = ()
    """In a journey: what a person could do next."""
    lacks_offer: bool = False
    """In a journey: the side did not offer the step, so nothing was done."""
    took_ignored_offer: bool = False
    """In a journey: the step lay in a part of the page that is not compared, so the other side may lack it."""
    redirect_headers: Sequence[Value] = ()
    """In a journey: those of each response in the channel `redirects`."""
    has_stored: bool = False
    """In a journey: the step changed a file or a table, or sent mail."""
    screenshot: bytes | None = None
    """A JPEG or a PNG, where the step asked for one."""

    @property
    def is_complete(self) -> bool:
        """The code started, and came to an end by itself."""
        return not self.outcome.is_limit and not (self.failure and self.failure.is_fatal)

    @property
    def failed(self) -> bool:
        """In the sense in which different bindings are compared."""
        if "status" in self.channels:
            status = self.channels["status"]
            return not isinstance(status, int) or status >= 400
        return self.failure is not None or self.channels.get("error") is not None

    @property
    def is_server_error(self) -> bool:
        status = self.channels.get("status")
        return isinstance(status, int) and status >= 500

    def scope(self, inputs: dict[str, Value]) -> dict[str, Value]:
        """What an expression over the inputs and this trace reads."""
        channels = self.channels
        for name in ("stdout", "body"):
            if isinstance(data := channels.get(name), bytes):
                channels = {**channels, name: with_raw_bytes(data)}  # A stray byte leaves the rest of it text.
        return {**dict.fromkeys(CHANNELS), "mail": [], **channels, "trace": channels, **inputs}
