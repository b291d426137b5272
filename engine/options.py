"""The options of a run, as one object, and as the keywords that the public functions take."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypedDict

from modernize.engine.events import Listener
from modernize.engine.triage.triage import OnCase
from modernize.formats.cases import Case, WorkflowCase
from modernize.formats.errors import BundleError
from modernize.formats.manifest import SideName
from modernize.sandboxes.choice import SandboxChoice

PathName = str | os.PathLike[str]


def require_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value < float("inf"):
            raise BundleError(f"--{name.replace('_', '-')} must be above 0, not {value}.")


def refuse_with_base(**options: object) -> None:
    for name in (name for name, value in options.items() if value):
        raise BundleError(f"--{name.replace('_', '-')} does not go with --base. Leave one of them out.")


class SearchKeywords(TypedDict, total=False):
    """What every function that searches takes. Each is the command's option of that name."""

    sandbox: SandboxChoice
    operation: str | Collection[str]
    seed: int
    cases: int | None
    time: float | None
    jobs: int | None


class VerifyKeywords(SearchKeywords, total=False):
    """What `verify` takes besides."""

    fail_fast: bool
    io_errors: bool
    corpus: PathName | None
    baseline: PathName | None
    cache: bool
    listener: Listener | None


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """Where and how far to search."""

    sandbox: SandboxChoice = "auto"
    operation: str | Collection[str] = ()
    seed: int = 0
    cases: int | None = None
    time: float | None = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        require_positive(cases=self.cases, time=self.time, jobs=self.jobs)

    @property
    def operations(self) -> tuple[str, ...]:
        """The operations and workflows that are asked for. Empty means all."""
        return (self.operation,) if isinstance(self.operation, str) else tuple(self.operation or ())

    def keywords(self) -> SearchKeywords:
        return SearchKeywords(
            sandbox=self.sandbox,
            operation=self.operations,
            seed=self.seed,
            cases=self.cases,
            time=self.time,
            jobs=self.jobs,
        )


@dataclass(frozen=True, kw_only=True)
class RunOptions(SearchOptions):
    """All that shapes one run. The last four are for the engine's own callers."""

    fail_fast: bool = False
    io_errors: bool = False
    corpus: PathName | None = None
    baseline: PathName | None = None
    cache: bool = True
    listener: Listener | None = None
    extra_cases: Sequence[Case | WorkflowCase] = ()
    """They run before the search, as if they were saved in the bundle."""
    on_case: OnCase | None = None
    only: SideName | None = None
    """Runs this side alone."""
    is_for_a_model: bool = False
    """Its cases may be quoted in a prompt."""
