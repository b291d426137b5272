"""What the index keeps of each bundle, and the phrases that its formats share."""

from collections import Counter

from modernize.engine.portfolio.attempts import BundleAttempt, Mishap
from modernize.formats.portfolio import WORST_FIRST, BundleOutcome, BundleResult, FindingLine, Portfolio
from modernize.reports.wording import counted, outcome, subject_of

_LONGEST_SUMMARY, _LONGEST_PROBLEM, _MOST_PROBLEMS = 200, 4000, 5
"""The index has these for every bundle, and must stay small with thousands. Each bundle's own report has it all."""
_WHAT_BECAME_OF_THEM: dict[BundleOutcome, str] = {
    "fault": "met a fault in modernize",
    "invalid": "invalid",
    "fail": "failed",
    "inconclusive": "inconclusive",
    "not-run": "not run",
    "pass": "passed",
}


def result_of(attempt: BundleAttempt) -> BundleResult:
    if isinstance(report := attempt.result, Mishap):
        return BundleResult(
            name=attempt.name,
            outcome=report.outcome,
            summary="no case ran",
            problems=[report.problem],
            worker=attempt.worker,
        )
    return BundleResult(
        name=attempt.name,
        outcome=report.verdict,
        summary=outcome(report),
        has_report=True,
        cases=report.cases,
        seconds=report.seconds,
        runtimes={name: side.runtime for name, side in report.sides.items()},
        coverage=report.coverage,
        findings=[
            FindingLine(
                id=finding.id,
                category=finding.category,
                summary=finding.summary[:_LONGEST_SUMMARY],
                subject=subject_of(finding),
                is_known=finding.is_known,
                needs=[need.kind for need in finding.needs],
            )
            for finding in report.findings
        ],
        problems=[
            problem.model_copy(update={"message": problem.message[:_LONGEST_PROBLEM], "case": None})
            for problem in report.problems[:_MOST_PROBLEMS]
        ],
        warnings=len(report.warnings),
        worker=attempt.worker,
    )


def not_run(name: str, reason: str) -> BundleResult:
    return BundleResult(name=name, outcome="not-run", summary=reason)


def tally(portfolio: Portfolio) -> str:
    """Such as `20 bundles: 3 failed, 17 passed`."""
    counts = Counter(result.outcome for result in portfolio.bundles)
    parts = ", ".join(f"{counts[each]:,} {_WHAT_BECAME_OF_THEM[each]}" for each in WORST_FIRST if counts[each])
    where = f" in shard {portfolio.shard}" if portfolio.shard else ""
    bundles = counted(len(portfolio.bundles), "bundle") + where
    return f"{bundles}: {parts}" if parts else bundles
