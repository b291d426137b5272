"""How each operation and workflow stands at the end of a run: its counts, its doubts and its own verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from modernize.engine.conclusion.coverage import RunCoverage
from modernize.engine.conclusion.gate import CoverageGate
from modernize.engine.conclusion.hiding import rule_uses
from modernize.engine.conclusion.notices import sameness_of
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import WorkflowSubject
from modernize.engine.search.accounting import KnownToBaseline
from modernize.engine.search.exploration import Exploration
from modernize.engine.search.observations import rejection_of
from modernize.engine.verdict import OperationSummary, RunSummary, decide
from modernize.formats.report import CaseCounts, Notice, OperationResult, RuleUse, Verdict
from modernize.formats.rule_results import status_of
from modernize.formats.values import to_stored
from modernize.oracles.mismatch import ComparisonRule


@dataclass(frozen=True)
class OperationStanding:
    """One operation at the end of a run: its row of the report, and what `decide` is told of it."""

    result: OperationResult
    summary: OperationSummary
    problems: Sequence[Notice]
    """Why it did no real work, or did not meet the gate."""


def result_so_far(exploration: Exploration) -> OperationResult:
    return OperationResult(
        name=exploration.subject.name,
        status=status_of(exploration.searched, exploration.failing),
        cases=exploration.cases,
        differing=exploration.failing,
        stopped=exploration.stopped or "interrupted",
        strategies=exploration.by_strategy(),
    )


def verdict_of(operation: OperationSummary, problems: int) -> Verdict:
    """As if the run held nothing else."""
    counts = operation.counts
    return decide(RunSummary(counts.total, counts, [operation], counts.differing, problems))


class Standings:
    """Sums up the searches by operation and by workflow. An operation may have run alone and as a step."""

    def __init__(
        self, harness: Harness, explorations: Sequence[Exploration], coverage: RunCoverage, known: KnownToBaseline
    ) -> None:
        self._harness = harness
        self._explorations = explorations
        self._coverage = coverage
        self._known = known
        self._gate = CoverageGate(harness, coverage)

    def counts_of(self, exploration: Exploration, operation: str | None = None) -> CaseCounts:
        """Of a whole search, or of those of its cases in which an operation was a step."""
        account, monitor = exploration.account, exploration.monitor
        breaking = monitor.ledger.quietly_failing(exploration.subject.name, operation) if monitor else 0
        if operation and isinstance(exploration.subject, WorkflowSubject):
            return account.steps[operation].counts(self._known, breaking_rules=breaking)
        return account.whole.counts(self._known, breaking_rules=breaking, shrinking=exploration.shrinking)

    def of_workflows(self) -> Iterator[OperationResult]:
        for each in self._explorations:
            if isinstance(each.subject, WorkflowSubject) and each.searched:
                update = {"coverage": self._coverage.of([each]), "counts": self.counts_of(each)}
                yield result_so_far(each).model_copy(update=update)

    def of_operations(self) -> Iterator[OperationStanding]:
        if not self._explorations:
            return
        for operation in self._harness.selection.operations:
            holding = [each for each in self._explorations if operation in each.subject.operations]
            yield self._of_operation(operation.name, holding)

    def _of_operation(self, name: str, holding: Sequence[Exploration]) -> OperationStanding:
        counts = sum((self.counts_of(each, name) for each in holding), CaseCounts())
        differing = counts.known + counts.differing + counts.unexplained
        gate, coverage, missed = self._gate.of(name)
        idle = list(self._idleness(name, holding, counts, is_measured=coverage.legacy is not None))
        result = OperationResult(
            name=name,
            status=status_of(counts.total - counts.shrinking, differing),
            cases=counts.total,
            differing=differing,
            stopped=holding[-1].stopped or "interrupted",
            coverage=coverage,
            hidden=self._rule_uses(name, holding),
            counts=counts,
            strategies=next((each.by_strategy() for each in holding if each.subject.name == name), {}),
        )
        # Code that never got going has no coverage to speak of.
        return OperationStanding(result, OperationSummary(counts, not idle, gate), idle or missed)

    def _idleness(
        self, name: str, holding: Sequence[Exploration], counts: CaseCounts, *, is_measured: bool
    ) -> Iterator[Notice]:
        """Why the operation did no real work, if it did none."""
        if self._harness.reference_side != "legacy":
            return  # The port's refusals are then judged by records and rules.
        works = [(each, each.account.work[name]) for each in holding]
        firsts = [(each, *work.first) for each, work in works if work.first]
        if not counts.total or not firsts:
            message = "No case came to it. Run more cases, or save one that does."
            yield Notice(name="no-cases", operation=name, message=message)
        elif not any(work.is_real for _, work in works):
            exploration, trial, trace = firsts[0]
            said = str(trace.channels.get("stderr") or trace.channels.get("stdout") or "").strip()[-300:]
            how = trace.failure or f"{rejection_of(trace)} {said}".strip()
            message = (
                "The legacy side failed on every case, so none of its work was compared. "
                f"The first: {to_stored(str(how))}\n"
                "Give it what it needs, narrow the inputs to what it accepts, or save a case that it does."
            )
            case = exploration.subject.stored(trial)
            yield Notice(name="legacy-always-fails", operation=name, message=message, case=case)
        elif not is_measured and self._gate.needed and len(holding) == 1 and holding[0].subject.name == name:
            # With no coverage to go by, one and the same answer to all inputs is most likely a refusal.
            yield from sameness_of(holding[0], is_total=True)

    def _rule_uses(self, operation: str, explorations: Sequence[Exploration]) -> list[RuleUse]:
        rules = (rule._replace(operation=operation) for rule in self._harness.judges[operation].rules())
        counts: Counter[ComparisonRule] = Counter()
        for exploration in explorations:
            hidden = exploration.account.hidden
            counts.update({rule: count for rule, count in hidden.items() if rule.operation == operation})
        return rule_uses(counts, list(rules))
