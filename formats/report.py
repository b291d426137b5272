"""report.json. docs/reports.md says what each field means."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from modernize.formats.manifest import SideName, Version
from modernize.formats.raw_bytes import stored_bytes
from modernize.formats.rule_results import BrokenRule, GraphResult, ReportPart, RuleResult, Status
from modernize.formats.user_files import load_model

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive"]
Category: TypeAlias = Literal["fatal", "runtime", "content", "feature"]
StopReason: TypeAlias = Literal[
    "budget", "exhausted", "saturated", "time", "fail-fast", "limits", "interrupted", "error"
]
CUT_SHORT: tuple[StopReason, ...] = ("fail-fast", "interrupted", "error")
"""The reasons for which a search ends before it has shown what it could."""
ACCEPT_NAME = "modernize.accept"
"""The file that lists the changes that are meant."""


class TextRules(ReportPart):
    """The manifest's rules under which two texts were compared, and still differ."""

    is_loose: bool = False
    is_unordered: bool = False
    masks: list[str] = []
    tolerance: str | None = None


class Difference(ReportPart):
    """One place at which the two traces differ, with each side's value."""

    path: str
    legacy: Any = None
    modern: Any = None
    missing: SideName | None = None
    """The side that has nothing at this path, as opposed to a null."""
    step: int | None = None
    """In a workflow: counted from 1, with the setup."""
    message: str | None = None
    place: str | None = None
    """The record and field, or the row and column, as the legacy side names them."""
    note: str | None = None
    """What the two values alone do not show, such as their types."""
    rule: str | None = None
    """Set where the port breaks this claim of the graph, and `legacy` is what that asks."""
    first_line: int | None = None
    """Set where long texts were cut down to the part that differs: the line at which both values start."""
    text_rules: TextRules | None = None
    """Set where some of what differs between two texts may not count. `oracles/text_differences.py` finds the rest."""


class TableChange(ReportPart):
    """What a step did to a table. A row that it updated is in both lists."""

    removed: list[Any] = []
    added: list[Any] = []
    key: list[str] = []
    """The columns of the primary key."""


Picture = Annotated[str, Field(pattern=r"^(/9j/|iVBORw0KGg)[A-Za-z0-9+/]*=*$")]
"""A JPEG or a PNG, in Base64."""


class ReplayedStep(ReportPart):
    """One step of a case: its inputs, and what each side did."""

    operation: str
    action: str | None = None
    """In a journey: the step in words, such as `link "Edit"`. Its inputs are the fields that it fills in."""
    inputs: dict[str, Any]
    absent: list[str] = []
    after_days: int = 0
    conditions: dict[str, Any] = {}
    """The other keys of a case that are set, such as its clock."""
    legacy: dict[str, Any]
    modern: dict[str, Any]
    """The two traces, by channel."""
    is_html: bool = False
    """Whether a `body` is a page."""
    cut: list[str] = []
    """The paths of the channels, files and tables that were too long to be kept whole."""
    changes: dict[SideName, dict[str, TableChange]] = {}
    """In replay.json: the tables that the step changed on each side."""
    not_text: list[str] = []
    """Where a string stands for a decimal, a date or the like, as in `inputs.rate` or `legacy.result[*].amount`."""


class Suspect(ReportPart):
    """Lines that go with a finding."""

    side: SideName
    file: str
    line: int
    last_line: int
    text: str
    score: float
    """1 where every case that ran them failed, and no other."""


class Crash(ReportPart):
    """The uncaught error or abend that ended one side, and not the other in the same way."""

    side: SideName
    message: str
    file: str | None = None
    line: int | None = None


class Need(ReportPart):
    """An unusual kind of value without which a finding's case shows no difference."""

    kind: str
    words: str
    line: str
    """For the manifest. It keeps such values out. A clock may take two lines."""
    table: str = "run"
    """Where the line goes."""
    option: str | None = None
    """The option that asked for such values, if it is enough to leave that out."""


class Finding(ReportPart):
    """One cause, with the smallest case that shows it."""

    id: str
    category: Category
    case: dict[str, Any] | None
    differences: list[Difference]
    differences_left_out: int = 0
    """How many more there were, which report.json had no room for."""
    summary: str = ""
    cases: int = 0
    """How many of the searched cases showed it."""
    strategy: str | None = None
    """The strategy that proposed the first of them, or `saved`, `corpus` or `shrinking`."""
    needs: list[Need] = []
    stdin: str | None = None
    """Where the operation has samples: the standard input that the case gives the legacy side, unless it is long."""
    notes: list[str] = []
    diagnosis: str | None = None
    suspects: list[Suspect] = []
    steps: list[ReplayedStep] = []
    """The two traces of the case, up to the step that differs."""
    rules: list[BrokenRule] = []
    """The few broken rules that bear most on it."""
    other_rules: list[str] = []
    """The ids of the rest that it breaks."""
    is_known: bool = False
    """Whether the baseline has it or `--accept` names it, so that it does not fail the run."""
    accept: str | None = None
    """With `--base`: the label or the id that accepts it."""
    crash: Crash | None = None
    screenshots: dict[SideName, Picture] = {}
    """Of the step that differs, in a journey with a browser or a window."""
    also: list["Finding"] = []
    """The same cause as it shows in other fields or operations, each with its own case. `cases` counts theirs too."""

    @property
    def parts(self) -> list["Finding"]:
        """One for each way in which the cause shows, this one first."""
        return [self, *self.also]

    @property
    def rule_ids(self) -> list[str]:
        """Of all the rules that it breaks."""
        return [*(rule.id for rule in self.rules), *self.other_rules]


class BranchCoverage(ReportPart):
    """How many of one side's branches the cases took."""

    branches: int
    covered: int
    device: int = 0
    """Branches that only a device error can reach. They are in neither of the other figures."""
    measured_by: str = "probes"


class UnreachedBranch(ReportPart):
    """A legacy branch that no case took. `closest` is the case that came nearest."""

    file: str
    line: int
    condition: str
    arm: str
    needs_device_error: bool = False
    closest: dict[str, Any] | None = None


class Coverage(ReportPart):
    """The branch coverage of each side, where it could be measured."""

    legacy: BranchCoverage | None = None
    modern: BranchCoverage | None = None


class RuleUse(ReportPart):
    """How often a comparison rule made a difference go away."""

    rule: str
    value: str
    cases: int
    reason: str | None = None
    is_whole_channel: bool = False
    """It left nothing of a channel to compare."""
    is_built_in: bool = False
    """It is not from the manifest."""
    example: Difference | None = None
    """One difference that it hid."""


class CaseCounts(ReportPart):
    """How the cases ended. Each case is in exactly one of these states."""

    agreed: int = 0
    """Compared, with no difference."""
    accepted: int = 0
    """Differed only where an `accept` of the manifest allows it."""
    known: int = 0
    """Differed as the baseline has it."""
    differing: int = 0
    """Differed, and a finding stands for it."""
    unexplained: int = 0
    """Differed, and no finding stands for it."""
    over_limit: int = 0
    """Both sides passed a limit, so it was not compared to its end."""
    not_run: int = 0
    """The legacy side did not start, or failed for want of something that the sandbox lacks."""
    shrinking: int = 0
    """Tried while a differing case was made smaller."""

    @property
    def total(self) -> int:
        return sum(count for _, count in self)

    def __add__(self, other: "CaseCounts") -> "CaseCounts":
        return CaseCounts(**{state: count + getattr(other, state) for state, count in self})


class StrategyCounts(ReportPart):
    """What one way of proposing cases came to."""

    cases: int
    features: int = 0
    """The branches, outcomes of comparisons and the like that its cases were the first to reach."""


class LeftOut(ReportPart):
    """Something that the run did not try."""

    kind: Literal["code", "inputs"]
    name: str
    """A function, a program or a file of the legacy side, or an input."""
    reason: str
    operation: str | None = None


class OperationResult(ReportPart):
    """What the run showed of one operation or workflow."""

    name: str
    status: Status
    cases: int
    differing: int = 0
    stopped: StopReason = "budget"
    coverage: Coverage = Coverage()
    hidden: list[RuleUse] = []
    verdict: Verdict | None = None
    """What the run's verdict would be if this were all that it held."""
    counts: CaseCounts | None = None
    strategies: dict[str, StrategyCounts] = {}
    """Of its own search. The cases in which an operation was a step are listed under their workflow."""


class Notice(ReportPart):
    """A named reason for an inconclusive verdict, or a named warning."""

    name: str
    message: str
    operation: str | None = None
    paths: list[str] = []
    case: dict[str, Any] | None = None


class SideRecord(ReportPart):
    """Which code ran as one side, and on what runtime."""

    runtime: str
    version: str
    flags: list[str] = []
    image: str | None = None
    root: str = ""
    """The side's folder, as the command was given it."""
    sha256: str = ""
    notes: list[str] = []


class Listing(ReportPart):
    """A legacy source file, and how its branches fared."""

    file: str
    reached: list[int] = []
    """Lines at which every branch was taken, and the first lines of functions and paragraphs that ran."""
    partly_reached: list[int] = []
    unreached: list[int] = []
    """Lines at which none was, with the lines that only such a branch leads to."""


class Progress(ReportPart):
    """A point of the run at which the cases had reached more legacy branches than before."""

    cases: int
    covered: int


class Origin(ReportPart):
    """What was run, and when. Paths are as the command was given them."""

    bundle: str = "."
    manifest_sha256: str | None = None
    min_coverage: float | None = None
    modern_root: str | None = None
    entry_files: dict[str, str] = {}
    """For each operation, the file under the modern root at which it starts."""
    selected: list[str] = []
    """The operations and workflows that the run was limited to, if it was."""
    replay_options: list[str] = []
    """Those of the run's options that `replay` needs too."""
    modernize: str = ""
    finished: str = ""
    """In UTC, as ISO 8601."""


class UnrunLine(ReportPart):
    """A line of a change that no case ran. One of the legacy side was deleted or replaced."""

    side: SideName
    file: str
    line: int
    label: str


class Accepted(ReportPart):
    """A label, a pattern or a finding's id whose change is meant."""

    name: str
    reason: str = ""


class ChangeResult(ReportPart):
    """What `--base` found to have changed."""

    base: str
    commit: str
    changed: list[str] = []
    """The labels of the functions, programs, values and files."""
    added: list[str] = []
    lines: int = 0
    """How many lines of the two sides the gate is on."""
    unrun: list[UnrunLine] = []
    accepted: list[Accepted] = []


class Report(ReportPart):
    """The whole of report.json."""

    version: Version = 1
    verdict: Verdict
    seed: int
    cases: int
    seconds: float
    ber: float | None
    counts: CaseCounts | None = None
    """They add up to `cases`."""
    left_out: list[LeftOut] = []
    interrupted: bool = False
    sandbox: str | None = None
    budget: str = ""
    """In words, such as `default` or `500 cases for each operation`."""
    origin: Origin = Origin()
    sides: dict[SideName, SideRecord] = {}
    operations: list[OperationResult] = []
    workflows: list[OperationResult] = []
    coverage: Coverage = Coverage()
    """Of the whole run. The gate is on its `legacy`."""
    unreached: list[UnreachedBranch] = []
    findings: list[Finding] = []
    listings: list[Listing] = []
    progress: list[Progress] = []
    rules: list[RuleResult] = []
    graph: GraphResult | None = None
    change: ChangeResult | None = None
    problems: list[Notice] = []
    """Why the run could not pass, apart from its findings."""
    warnings: list[Notice] = []
    recalled: int = 0
    """The cases whose legacy trace came from the cache."""
    fingerprints: dict[str, str] = {}
    """Where there are findings: some of the cases, each with digests of how it differed, for `--baseline`."""
    port_sha256: str | None = None
    """With `fingerprints`: of the port's files less the private ones, which another checkout lacks."""
    port: str | None = None
    """The modern side's own files, packed. Only version 0.1.0 wrote it, and `--baseline` runs it."""

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_known]

    @property
    def finding_parts(self) -> list[Finding]:
        """The findings and all in their `also`, for what goes by a finding's case or operation."""
        return [part for finding in self.findings for part in finding.parts]

    @property
    def has_legacy_code(self) -> bool:
        """False where the port was held only against the graph and recorded traces."""
        return "legacy" not in self.sides or self.sides["legacy"].runtime != "none"

    @property
    def is_graph_check(self) -> bool:
        """Whether the graph was held against the legacy side, with no port."""
        return bool(self.graph and self.sides.keys() == {"legacy"} and not self.findings and not self.interrupted)


class Replay(ReportPart):
    """replay.json."""

    version: Version = 1
    verdict: Verdict
    category: Category | None = None
    steps: list[ReplayedStep] = []
    differences: list[Difference] = []
    notes: list[str] = []
    rules: list[BrokenRule] = []
    problems: list[Notice] = []
    crash: Crash | None = None
    screenshots: dict[SideName, Picture] = {}
    """Of the first step that differs, in a journey with a browser or a window."""


def stored_text(stored: Any) -> str | bytes | None:
    """The text or the bytes that a stored value stands for, if it stands for either."""
    return stored if isinstance(stored, str) else stored_bytes(stored)


def load_report(file: Path) -> Report:
    return load_model(Report, file)
