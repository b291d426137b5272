"""Verifies one bundle of a portfolio, so that nothing that goes wrong with it ends the others."""

import traceback
from collections.abc import Generator, Iterable
from typing import Literal

from modernize.engine.events import Event, Listener, RunFinished
from modernize.engine.portfolio.members import Member
from modernize.engine.verification import verify
from modernize.formats.errors import BuildError, BundleError
from modernize.formats.report import Notice, Report
from modernize.formats.rule_results import ReportPart
from modernize.sandboxes.choice import SandboxChoice
from modernize.sandboxes.errors import SandboxError, is_disk_full


class PortfolioOptions(ReportPart):
    """The options of `verify` that hold for every bundle."""

    sandbox: SandboxChoice
    seed: int
    cases: int | None
    time: float | None
    jobs: int | None
    fail_fast: bool
    cache: bool
    io_errors: bool = False


class Mishap(ReportPart):
    """Why a bundle has no report."""

    outcome: Literal["invalid", "inconclusive", "fault"]
    problem: Notice


class BundleAttempt(ReportPart):
    """What came of verifying one bundle: its report, or why it has none."""

    name: str
    result: Report | Mishap
    worker: str | None = None


def mishap_of(problem: Exception) -> Mishap:
    if isinstance(problem, BundleError):
        return Mishap(outcome="invalid", problem=Notice(name="invalid-bundle", message=str(problem)))
    if isinstance(problem, SandboxError | BuildError) or is_disk_full(problem):
        return Mishap(outcome="inconclusive", problem=Notice(name="no-sandbox", message=str(problem)))
    message = "".join([*traceback.format_exception(problem), "This is a fault in modernize. Please report it."])
    return Mishap(outcome="fault", problem=Notice(name="own-fault", message=message))


def attempt(member: Member, search: PortfolioOptions, listener: Listener | None = None) -> BundleAttempt:
    try:
        report = verify(
            member.folder, baseline=member.baseline, corpus=member.corpus, listener=listener, **dict(search)
        )
    except Exception as problem:
        return BundleAttempt(name=member.name, result=mishap_of(problem))
    return BundleAttempt(name=member.name, result=report)


def attempts_here(
    members: Iterable[Member], search: PortfolioOptions, listener: Listener
) -> Generator[BundleAttempt, None, None]:
    """One after another, each with all the workers. An interrupted one is yielded with what it had found."""
    unfinished: list[Report] = []

    def listen(event: Event) -> None:
        if isinstance(event, RunFinished) and event.report.interrupted:
            unfinished.append(event.report)
        listener(event)

    for member in members:
        try:
            made = attempt(member, search, listen)
        except KeyboardInterrupt:
            yield from (BundleAttempt(name=member.name, result=report) for report in unfinished)
            raise
        yield made
