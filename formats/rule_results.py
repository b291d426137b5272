"""What a run says about the graph: the parts of report.json that need a bsg.json."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

Status: TypeAlias = Literal["PASS", "PARTIAL", "FAIL"]
RuleStatus: TypeAlias = Literal["preserved", "broken", "refuted", "unexercised"]

RULES_NAMED = 3
"""For one finding. A wrong total can break every rule of a large graph."""


def status_of(cases: int, failing: int) -> Status:
    if not failing:
        return "PASS"
    return "FAIL" if failing >= cases else "PARTIAL"


class ReportPart(BaseModel):
    """The base of what modernize writes. It ignores unknown keys, so a later release's files still open."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class RuleResult(ReportPart):
    """What the run showed of one rule or contract."""

    id: str
    status: RuleStatus
    text: str = ""
    category: Literal["explicit", "implicit"] = "explicit"
    file: str | None = None
    lines: tuple[int, int] | None = None
    """The first and the last, in `file` under the legacy root."""
    when: str | None = None
    then: str | None = None
    case: dict[str, Any] | None = None
    """One that exercises it, or the one that breaks it."""
    cases: int = 0
    """How many exercised it."""
    observed: dict[str, Any] = {}
    """If it is broken or refuted: the outputs that `then` reads, as the side that breaks it gave them in `case`."""


class NodeResult(ReportPart):
    """In how many cases a node applied, and whether those agreed."""

    id: str
    operation: str | None = None
    status: Status
    cases: int = 0
    """In how many it applied."""
    rules: list[str] = []


class EdgeResult(ReportPart):
    """How often the cases followed an edge."""

    source: str
    target: str
    label: str
    cases: int = 0
    """How many followed it."""


class Preservation(ReportPart):
    """Preserved rules over those not refuted. None where there are no such rules."""

    overall: float | None = None
    explicit: float | None = None
    implicit: float | None = None


class GraphResult(ReportPart):
    """What the run showed of the graph, apart from its rules."""

    nodes: list[NodeResult] = []
    edges: list[EdgeResult] = []
    preservation: Preservation = Preservation()
    contracts: list[RuleResult] = []
    """Postconditions, error behaviours, invariants, constraints and relations. They have no part in the score."""
    paths: int = 0
    """From a first node to a last, as far as they were listed."""
    paths_followed: int = 0


class BrokenRule(ReportPart):
    """A rule that a finding's case breaks on the modern side."""

    id: str
    text: str = ""
    change: str = ""
    """What the port has to do to keep it."""
