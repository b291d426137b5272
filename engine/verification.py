"""`verify`: a whole run, from the bundle's folder to its report."""

import os
from collections.abc import Collection, Sequence

from modernize.engine.events import Listener
from modernize.engine.opening import open_bundle
from modernize.engine.running import Run, RunOptions
from modernize.engine.search.judging import OnCase
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase
from modernize.formats.report import Report
from modernize.sandboxes.choice import SandboxChoice


def verify(
    bundle: str | os.PathLike[str],
    *,
    modern: str | os.PathLike[str] | None = None,
    sandbox: SandboxChoice = "auto",
    operation: str | Collection[str] = (),
    seed: int = 0,
    cases: int | None = None,
    time: float | None = None,
    jobs: int | None = None,
    fail_fast: bool = False,
    corpus: str | os.PathLike[str] | None = None,
    baseline: str | os.PathLike[str] | None = None,
    cache: bool = True,
    listener: Listener | None = None,
) -> Report:
    """Searches for inputs on which the bundle's two sides differ. The options are those of the command.

    Raises BundleError if the call or the bundle is wrong. It prints nothing and writes no report.
    """
    return search(
        open_bundle(bundle, modern, sandbox, listener),
        sandbox=sandbox,
        operation=operation,
        seed=seed,
        cases=cases,
        time=time,
        jobs=jobs,
        fail_fast=fail_fast,
        corpus=corpus,
        baseline=baseline,
        cache=cache,
        listener=listener,
    )


def search(
    opened: Bundle,
    *,
    sandbox: SandboxChoice = "auto",
    operation: str | Collection[str] = (),
    seed: int = 0,
    cases: int | None = None,
    time: float | None = None,
    jobs: int | None = None,
    fail_fast: bool = False,
    corpus: str | os.PathLike[str] | None = None,
    baseline: str | os.PathLike[str] | None = None,
    cache: bool = True,
    listener: Listener | None = None,
    first: Sequence[Case | WorkflowCase] = (),
    on_case: OnCase | None = None,
) -> Report:
    """`verify` for a bundle that is open. `first` run as saved cases do."""
    options = RunOptions(
        sandbox,
        operation,
        seed,
        cases,
        time,
        jobs,
        listener,
        fail_fast=fail_fast,
        corpus=corpus,
        baseline=baseline,
        cache=cache,
        first=first,
        on_case=on_case,
    )
    return Run(opened, opened.graph(), options).to_the_end()
