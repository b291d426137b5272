"""What the engine tells a listener. It prints nothing itself."""

from collections.abc import Callable
from dataclasses import dataclass

from modernize.formats.report import Finding, OperationResult, Report


@dataclass(frozen=True)
class Preparing:
    """A slow step before the search, such as building an image."""

    task: str
    line: str
    """Its latest output, if any."""


@dataclass(frozen=True)
class Searching:
    """The progress of a search."""

    name: str
    """Of an operation or a workflow."""
    cases: int
    budget: int | None
    activity: str = "searching"


@dataclass(frozen=True)
class FindingMade:
    """A finding was shrunk and confirmed. The run goes on."""

    finding: Finding


@dataclass(frozen=True)
class SearchFinished:
    """The search of one operation or workflow has ended."""

    result: OperationResult


@dataclass(frozen=True)
class RunFinished:
    """The last event. It also comes when the run is interrupted."""

    report: Report


Event = Preparing | Searching | FindingMade | SearchFinished | RunFinished
Listener = Callable[[Event], None]


def progress_to(listener: Callable[[Preparing], None] | None) -> Callable[[str, str], None]:
    """The callback through which a backend tells the listener of its slow steps."""

    def tell(task: str, line: str) -> None:
        if listener:
            listener(Preparing(task, line))

    return tell
