"""What `record` and `export` say that they did."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from modernize.reports.diffs import printable_lines
from modernize.reports.wording import counted

if TYPE_CHECKING:
    from modernize.engine.suites.exporting import Exported
    from modernize.engine.suites.recording import Recorded


def recorded_lines(recorded: "Recorded") -> Iterator[str]:
    text = f"Wrote {counted(len(recorded.written), 'case')} to {recorded.folder}."
    if recorded.repeated:
        text += f" {counted(recorded.repeated, 'row')} gave a case that was there already."
    yield printable_lines(text)


def exported_lines(exported: "Exported") -> Iterator[str]:
    yield from map(printable_lines, _exported_lines(exported))


def _exported_lines(exported: "Exported") -> Iterator[str]:
    report, tests = exported.report, counted(exported.tests, "test")
    if report:
        yield from (f"Warning ({notice.name}): {notice.message}" for notice in report.warnings)
        yield from (f"Problem ({notice.name}): {notice.message}" for notice in report.problems)
    if not exported.tests:
        yield "No suite was written: the legacy side gave no trace to rely on."
        return
    origin = f"chosen from {counted(report.cases, 'case')}" if report else "one for each recorded case"
    yield f"Wrote {tests} to {exported.folder}, {origin}."
    if report and (figures := report.coverage.legacy):
        yield f"The search reached {figures.covered} of {figures.branches} legacy branches."
    for status in ("refuted", "unexercised"):
        if report and (left := [rule.id for rule in report.rules if rule.status == status]):
            yield f"Rules left out, as {status}: {', '.join(left):.400}."
    yield "A suite catches less than `modernize verify`. It tests exact thresholds only if exported with --boundaries."
    yield f"Run them with: pytest {shlex.quote(str(exported.folder))}"
