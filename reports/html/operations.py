"""The table of operations: what the run can claim of each, worst first."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias, get_args

from modernize.formats.report import CUT_SHORT, CaseCounts, Finding, OperationResult, Report
from modernize.reports.wording import WHY_IT_STOPPED, reach, subject_of

Badge: TypeAlias = Literal["FAIL", "NOT RUN", "INCONCLUSIVE", "KNOWN", "RAN", "PASS"]
"""Worst first. `KNOWN` has only differences that the baseline has, and `RAN` had no port to be compared with."""

_ENDINGS = {
    "budget": "the budget was spent",
    "fail-fast": "at the run's first finding",
    "interrupted": "it was interrupted",
    "error": "a sandbox failed",
}


class OperationRow(NamedTuple):
    """An operation or a workflow as its row of the table shows it."""

    result: OperationResult
    is_workflow: bool
    standing: Badge
    reason: str
    findings: list[Finding]
    problems: list[tuple[int, str]]
    """Each with its place among the report's problems."""
    coverage_of: str | None
    """The workflow whose coverage is all that the report has for this step."""

    @property
    def ending(self) -> str:
        return (_ENDINGS | WHY_IT_STOPPED).get(self.result.stopped, self.result.stopped)


def operation_rows(report: Report, findings: list[Finding]) -> list[OperationRow]:
    """`findings` are the report's, in the order of the page."""
    rows = sorted(_rows(report, findings), key=lambda row: (not row.is_workflow, row.result.name))
    return sorted(rows, key=lambda row: get_args(Badge).index(row.standing))


def _rows(report: Report, findings: list[Finding]) -> Iterator[OperationRow]:
    for number, result in enumerate([*report.workflows, *report.operations]):
        is_workflow = number < len(report.workflows)
        own = [each for each in findings if any(result.name in _names_in(part) for part in each.parts)]
        problems = [(n, each.name) for n, each in enumerate(report.problems) if each.operation == result.name]
        coverage_of = None if is_workflow else _workflow_measured(report, result)
        standing, reason = _standing(report, result, own)
        yield OperationRow(result, is_workflow, standing, reason, own, problems, coverage_of)


def _names_in(finding: Finding) -> list[str | None]:
    """Its operation, or its workflow and the step that differs."""
    return [subject_of(finding), *(step.operation for step in finding.steps[-1:])]


def _workflow_measured(report: Report, result: OperationResult) -> str | None:
    """A report without verdicts for its operations gives each step the coverage of its whole workflow."""
    if result.verdict is not None or not result.coverage.legacy:
        return None
    return next((each.name for each in report.workflows if each.coverage == result.coverage), None)


def _standing(report: Report, result: OperationResult, findings: list[Finding]) -> tuple[Badge, str]:
    if result.verdict == "fail" or any(not each.is_known for each in findings):
        if report.is_graph_check:
            return "FAIL", "the legacy side breaks a rule"
        return "FAIL", "every case differs" if result.status == "FAIL" else "some cases differ"
    if not result.cases:
        return "NOT RUN", "no case ran"
    if doubt := _doubt(report, result, findings):
        return "INCONCLUSIVE", doubt
    if report.is_graph_check:
        return "RAN", "on the legacy side alone"
    if findings or (result.counts and result.counts.known):
        return "KNOWN", "it differs only as the baseline has it"
    return "PASS", "no difference was found"


def _doubt(report: Report, result: OperationResult, findings: list[Finding]) -> str | None:
    """Why an operation with no new finding has not earned a pass."""
    names = {each.name for each in report.problems if each.operation == result.name}
    if result.verdict == "pass" and not names:
        return None
    counts, legacy, gate = result.counts or CaseCounts(), result.coverage.legacy, report.origin.min_coverage
    if "legacy-always-fails" in names:
        return "the legacy side failed on every case"
    if counts.not_run or "legacy-does-not-run" in names:
        return "the legacy side could not run"
    if counts.over_limit:
        return "some cases passed a limit"
    if counts.unexplained or (result.counts is None and result.differing and not findings):
        return "some cases differ, and no finding stands for them"
    if result.stopped in (*CUT_SHORT, "limits"):
        return "its search was cut short"
    if legacy and gate and legacy.covered * 100 < gate * legacy.branches:
        return f"it reached {reach(legacy)} legacy branches, under the gate of {gate:g}%"
    if names:
        return "a problem names it"
    if result.verdict == "inconclusive":
        return "a step of it has not passed" if result in report.workflows else "too little was compared"
    return None
