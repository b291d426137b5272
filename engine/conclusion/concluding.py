"""The end of a run: sums up what the searches saw, asks for the verdict, and gives the reasons for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from modernize.engine.conclusion.coverage import RunCoverage
from modernize.engine.conclusion.gate import CoverageGate
from modernize.engine.conclusion.hiding import hiding_problems, hiding_warnings, unmet_io_errors
from modernize.engine.conclusion.notices import problems_of, sameness_of, uncompared_cases, warnings_of
from modernize.engine.conclusion.requests import unsent_parts, unsubmitted_forms
from modernize.engine.conclusion.standings import OperationStanding, Standings, verdict_of
from modernize.engine.harness.harness import Harness
from modernize.engine.search.accounting import KnownToBaseline
from modernize.engine.search.exploration import Exploration
from modernize.engine.verdict import OperationSummary, RunSummary, decide
from modernize.formats.report import CUT_SHORT, CaseCounts, Finding, Notice, OperationResult, Verdict

_LEGACY_DID_NOT_RUN = ("legacy-does-not-run", "no-cases", "sandbox-lacks")
"""Each already says why an operation did no real work."""


@dataclass(frozen=True)
class Conclusion:
    """The parts of the report that are known only at the end of a run."""

    verdict: Verdict
    counts: CaseCounts | None
    operations: list[OperationResult]
    workflows: list[OperationResult]
    problems: list[Notice]
    warnings: list[Notice]


class Concluder:
    """Draws the `Conclusion` from a run's searches."""

    def __init__(
        self, harness: Harness, explorations: Sequence[Exploration], coverage: RunCoverage, known: KnownToBaseline
    ) -> None:
        for exploration in explorations:
            exploration.finish_counts()
        self._harness = harness
        self._explorations = explorations
        self._coverage = coverage
        self._standings = Standings(harness, explorations, coverage, known)
        self._operations = list(self._standings.of_operations())
        self._warnings = [notice for each in explorations for notice in warnings_of(each)] + coverage.warnings
        self._problems = [notice for each in explorations for notice in problems_of(each)]
        self._uncompared = [notice for each in explorations for notice in uncompared_cases(each)]

    def of_a_graph_check(self, problems: Sequence[Notice], *, is_refuted: bool) -> Conclusion:
        """Where only the legacy side ran. It claims nothing of a port, so what it did not reach is only said."""
        problems = [*problems, *self._problems]
        warnings = [*self._warnings, *self._uncompared, *self._sameness(())]
        warnings += CoverageGate(self._harness, self._coverage).of_the_run()
        verdict: Verdict = "inconclusive" if problems else "pass"
        if is_refuted:
            verdict = "fail"
        operations = [each.result.model_copy(update={"counts": None}) for each in self._operations if each.result.cases]
        return Conclusion(verdict, None, operations, list(self._standings.of_workflows()), problems, warnings)

    def of_a_port(self, findings: Sequence[Finding], problems: Sequence[Notice]) -> Conclusion:
        """`problems` are those from outside the searches."""
        new = [finding for finding in findings if not finding.is_known]
        problems = [*problems, *self._problems, *self._uncompared, *hiding_problems(self._explorations)]
        problems += unmet_io_errors(self._harness)
        counts = sum(map(self._standings.counts_of, self._explorations), CaseCounts())
        is_cut_short = any(each.stopped in (None, *CUT_SHORT) for each in self._explorations)
        if not is_cut_short:
            problems += self._shortfalls(problems, has_failed=bool(new))
            if not new and "legacy" in self._harness.running:
                problems += [*unsubmitted_forms(self._explorations), *unsent_parts(self._harness, self._coverage.taken)]
        cases = sum(each.cases for each in self._explorations)
        summaries = [each.summary for each in self._operations]
        verdict = decide(RunSummary(cases, counts, summaries, new_findings=len(new), problems=len(problems)))
        if verdict == "inconclusive" and not problems:
            problems.append(self._unexplained(counts))
        operations = [self._with_verdict(each.result, [each], problems) for each in self._operations]
        workflows = [
            self._with_verdict(each, self._steps_of(each), problems) for each in self._standings.of_workflows()
        ]
        warnings = [*self._warnings, *self._sameness(problems)]
        if len(self._harness.running) > 1:
            warnings += hiding_warnings([each for each in operations if each.cases], self._harness)
            if verdict == "pass":
                warnings += self._unmeasured()
        return Conclusion(verdict, counts, operations, workflows, problems, warnings)

    def _shortfalls(self, said: Sequence[Notice], *, has_failed: bool) -> list[Notice]:
        """Notices of too little real work or coverage. A failed port is spared the gate, as its search ends early."""
        explained = {notice.operation for notice in said if notice.name in _LEGACY_DID_NOT_RUN}
        for exploration in (each for each in self._explorations if each.subject.name in explained):
            explained.update(operation.name for operation in exploration.subject.operations)
        found: list[Notice] = []
        for each in self._operations:
            if each.result.name not in explained and not (has_failed and each.summary.did_real_work):
                found += each.problems
        if found or said or has_failed or "legacy" not in self._harness.running:
            return found
        return CoverageGate(self._harness, self._coverage).of_the_run()

    def _unexplained(self, counts: CaseCounts) -> Notice:
        uncompared = counts.total - counts.agreed - counts.accepted - counts.known - counts.shrinking
        message = (
            f"{uncompared:,} of {counts.total:,} cases neither agreed nor were explained by a finding. "
            "Replay this one to see what became of it."
        )
        for exploration in self._explorations:
            for state, trial in exploration.account.first_of.items():
                if state not in ("agreed", "accepted", "known"):
                    case = exploration.subject.stored(trial)
                    return Notice(name="unexplained", operation=exploration.subject.name, message=message, case=case)
        return Notice(name="unexplained", message="No case was compared to its end. Run more cases.")

    def _steps_of(self, workflow: OperationResult) -> list[OperationStanding]:
        subject = next(each.subject for each in reversed(self._explorations) if each.subject.name == workflow.name)
        names = {operation.name for operation in subject.operations}
        return [each for each in self._operations if each.result.name in names]

    def _with_verdict(
        self, result: OperationResult, parts: Sequence[OperationStanding], problems: Sequence[Notice]
    ) -> OperationResult:
        """`parts` are the operations that it consists of."""
        assert result.counts
        names = {result.name, *(each.result.name for each in parts)}
        doubts = sum(notice.operation in names for notice in problems)
        if result.stopped in CUT_SHORT:
            doubts += 1
        doubts += sum(verdict_of(each.summary, 0) != "pass" for each in parts)
        # Real work and the gate have been judged for each part, and are among the doubts.
        verdict = verdict_of(OperationSummary(result.counts, did_real_work=True, gate="not-asked"), doubts)
        return result.model_copy(update={"verdict": verdict})

    def _sameness(self, problems: Sequence[Notice]) -> Iterator[Notice]:
        said = {notice.operation for notice in problems if notice.name in ("same-rejection", "legacy-always-fails")}
        for exploration in self._explorations:
            if exploration.subject.name not in said:
                yield from sameness_of(exploration)

    def _unmeasured(self) -> Iterator[Notice]:
        if names := [each.result.name for each in self._operations if each.result.coverage.legacy is None]:
            message = f"Coverage was not measured for {', '.join(names)}, so no gate was applied there."
            yield Notice(name="no-coverage", message=message)
