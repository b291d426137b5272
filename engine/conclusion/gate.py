"""Holds each operation to `gate.min_coverage`, so that none can hide behind the coverage of another."""

from collections.abc import Iterator

from modernize.engine.conclusion.coverage import RunCoverage
from modernize.engine.harness.harness import Harness
from modernize.engine.verdict import GateStatus
from modernize.formats.report import BranchCoverage, Coverage, Notice

_MEND = "Widen the inputs, save cases that reach the rest, run more cases, or lower the gate."


class CoverageGate:
    """Compares the legacy side's coverage with `gate.min_coverage`, for the run and for each operation."""

    def __init__(self, harness: Harness, coverage: RunCoverage) -> None:
        gate = harness.bundle.manifest.gate
        self.needed = gate.min_coverage
        self._is_set = "min_coverage" in gate.model_fields_set
        self._harness = harness
        self._coverage = coverage

    def _shortfall(self, figures: BranchCoverage | None, operation: str | None = None) -> Iterator[Notice]:
        if figures and figures.covered * 100 < self.needed * figures.branches:
            message = (
                f"The cases reached {figures.covered} of {figures.branches} legacy branches "
                f"({figures.covered * 100 // figures.branches}%), and `gate.min_coverage` asks for {self.needed:g}%."
            )
            yield Notice(name="too-little-coverage", operation=operation, message=f"{message} {_MEND}")

    def of_the_run(self) -> list[Notice]:
        return [] if self._coverage.is_limited_by_probes() else list(self._shortfall(self._coverage.whole().legacy))

    def of(self, operation: str) -> tuple[GateStatus, Coverage, list[Notice]]:
        """How the operation stands at the gate, the figures that say so, and the problem if there is one."""
        coverage = self._coverage.of_operation(operation)
        if not self.needed or "legacy" not in self._harness.running:
            return "not-asked", coverage, []
        missed = list(self._shortfall(coverage.legacy, operation))
        if missed and not self._coverage.is_limited_by_probes(operation):
            return "missed", coverage, missed
        without_probes = self._harness.sides["legacy"].probes.left_out
        if coverage.legacy and not (missed or without_probes):
            return "met", coverage, []
        if not self._is_set:
            return "not-asked", coverage, []
        why = f": {without_probes[0].rstrip('.')}" if without_probes else ""
        message = (
            f"`gate.min_coverage` asks for {self.needed:g}%, and the legacy side's coverage cannot be measured{why}. "
            "Bind it as a `program` or a `call` that takes probes, or remove the key to pass without a measure."
        )
        return "unmeasured", coverage, [Notice(name="no-coverage", operation=operation, message=message)]
