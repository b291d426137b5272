"""run.json: what a run of `repair`, `migrate` or `update` did and cost. docs/agents.md says what each field means."""

from typing import Literal, TypeAlias

from modernize.formats.manifest import Version
from modernize.formats.report import Notice, Report, Verdict
from modernize.formats.rule_results import ReportPart

Command: TypeAlias = Literal["repair", "migrate", "update"]
Strategy: TypeAlias = Literal["pipeline", "no-feedback", "zero-shot", "one-shot", "chain-of-thought"]
Role: TypeAlias = Literal[
    "analyzer", "specifier", "transformer", "manager", "prompt-maker", "executor", "verifier", "finalizer"
]
Stop: TypeAlias = Literal[
    "token-budget", "model-error", "agent-error", "no-sandbox", "legacy-error", "changed-on-disk", "interrupted"
]
CallOutcome: TypeAlias = Literal["answered", "cut-off", "refused", "context-full", "token-budget"]
RoundOutcome: TypeAlias = Literal["kept", "waiting", "broke", "no-gain", "special-cased", "no-edit"]
TaskStatus: TypeAlias = Literal["accepted", "proposed", "deferred", "unresolved", "dropped", "unverified"]


class ModelCall(ReportPart):
    """One request that reached a model."""

    step: str
    role: Role
    model: str
    outcome: CallOutcome
    input_tokens: int = 0
    output_tokens: int = 0
    is_estimated: bool = False
    """The server gave no count."""
    seconds: float = 0


class Round(ReportPart):
    """One edit, and what became of it."""

    number: int
    role: Role
    task: int | None = None
    outcome: RoundOutcome
    reason: str
    diff: str = ""
    mended: list[str] = []
    """The ids of findings."""
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class Task(ReportPart):
    """One step of the plan that `update` follows, and how it ended."""

    number: int
    title: str
    status: TaskStatus
    remarks: list[str] = []
    """What the verifier still asked for."""


class ProposedAccept(ReportPart):
    """A difference that a requirement asks for. It counts against the port until the user puts it in the manifest."""

    operation: str
    path: str
    when: str | None = None
    reason: str
    requirement: str


class AgentRun(ReportPart):
    """The whole of run.json."""

    version: Version = 1
    command: Command
    strategy: Strategy
    folder: str
    verdict: Verdict | None = None
    """For the code that the run leaves. None where it wrote none, or did not get to judge it."""
    stopped: Stop | None = None
    """Set where the run ended early. The same command then resumes it."""
    is_finished: bool = False
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    calls: list[ModelCall] = []
    rounds: list[Round] = []
    tasks: list[Task] = []
    proposed: list[ProposedAccept] = []
    notices: list[Notice] = []
    report: Report | None = None
    """The last search. run.json leaves it out, since it is report.json."""
