"""audit.json. docs/audit.md says what each field means."""

from typing import Any, Literal, TypeAlias

from modernize.formats.manifest import Version
from modernize.formats.report import Notice, Verdict
from modernize.formats.rule_results import ReportPart

FaultKind: TypeAlias = Literal["comparison", "constant", "rounding", "dropped"]
FaultOutcome: TypeAlias = Literal["caught", "survived", "inconclusive", "does-not-build"]


class PlantedFault(ReportPart):
    """One small edit to the port, and whether the search noticed it."""

    kind: FaultKind
    file: str
    line: int
    diff: str
    outcome: FaultOutcome
    cases: int
    seconds: float
    case: dict[str, Any] | None = None
    """The smallest one that shows it."""
    problems: list[Notice] = []


class Audit(ReportPart):
    """The whole of audit.json."""

    version: Version = 1
    verdict: Verdict
    seed: int
    seconds: float
    candidates: int
    """How many faults there were to choose from."""
    planted: int
    """Without those that did not build."""
    caught: int
    min_caught: float
    faults: list[PlantedFault]
    problems: list[Notice] = []
