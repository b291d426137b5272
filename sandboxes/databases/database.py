"""What every engine provides for one side."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from modernize.formats.database import DatabaseSetup
from modernize.formats.values import Value
from modernize.sandboxes.backend import Backend, SandboxLayout
from modernize.sandboxes.jobs import Job, JobResult
from modernize.sandboxes.sandbox import Sandbox


class DatabaseEngine(ABC):
    """One side's database: it is reset before each case, and read after each step."""

    url: str
    own_files: Collection[str] = ()
    """What it keeps in the working folder. These are not compared as files."""
    is_in_files = False
    """Its `own_files` are all of it, so that a checkpoint holds it."""

    def __init__(self, setup: DatabaseSetup) -> None:
        self.setup = setup

    def added_to(self, layout: SandboxLayout, backend: Backend) -> SandboxLayout:
        """The layout, with all that the engine needs."""
        return layout

    def start(self, sandbox: Sandbox) -> list[str]:
        """Raises BundleError if the schema or the seed does not load. Returns what reports must say of the engine."""
        return []

    @abstractmethod
    def around(self, job: Job, clock: int | None, *, is_first: bool, is_fresh: bool) -> tuple[list[Job], list[Job]]:
        """Prepares a step's job. Returns the jobs to run before it, and those to run after it.

        `clock` is None where it has not moved since the step before.
        """

    @abstractmethod
    def tables(self, before: Sequence[JobResult], last: JobResult) -> Value:
        """The channel `db`, from the results of the jobs before a step's own, and of its last job."""

    def obstacles(self, last: JobResult) -> list[str]:
        """What kept the side from its database, from the result of a step's last job."""
        return []
