"""portfolio.json. docs/portfolios.md says what each field means."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from modernize.formats.manifest import SideName, Version
from modernize.formats.report import Category, Coverage, Notice, Verdict
from modernize.formats.rule_results import ReportPart
from modernize.formats.user_files import load_model

PORTFOLIO_NAME = "portfolio.json"
MOST_SHARDS = 10_000
"""`merge` goes through every shard that should exist, so a damaged file must not claim billions."""

BundleOutcome: TypeAlias = Verdict | Literal["invalid", "fault", "not-run"]
WORST_FIRST: tuple[BundleOutcome, ...] = ("fault", "invalid", "fail", "inconclusive", "not-run", "pass")


def _downwards(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        raise ValueError(f"`{name}` is not a bundle's name, which is a relative path with no `..`.")
    return name


BundleName = Annotated[str, AfterValidator(_downwards)]


class Shard(ReportPart):
    """One of the machines that share a portfolio, as in `--shard 2/4`."""

    number: int = Field(ge=1)
    of: int = Field(le=MOST_SHARDS)

    @model_validator(mode="after")
    def _is_one_of_them(self) -> Self:
        if self.number > self.of:
            raise ValueError(f"there is no shard {self}.")
        return self

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def share(self, names: Iterable[str]) -> list[str]:
        """Dealt in turn, since neighbours tend to be alike in cost."""
        return sorted(names)[self.number - 1 :: self.of]


class Settings(ReportPart):
    """What the shards of one run must agree on."""

    modernize: str
    seed: int
    budget: str
    has_baseline: bool = False


class FindingLine(ReportPart):
    """What the index keeps of a finding."""

    id: str
    category: Category
    summary: str
    subject: str | None = None
    is_known: bool = False
    needs: list[str] = []
    """The unusual kinds of value."""


class BundleResult(ReportPart):
    """What the index keeps of one bundle's run."""

    name: BundleName
    outcome: BundleOutcome
    summary: str
    has_report: bool = False
    cases: int = 0
    seconds: float = 0
    runtimes: dict[SideName, str] = {}
    coverage: Coverage = Coverage()
    findings: list[FindingLine] = []
    problems: list[Notice] = []
    warnings: int = 0
    worker: str | None = None

    @property
    def new_findings(self) -> list[FindingLine]:
        return [finding for finding in self.findings if not finding.is_known]


class Portfolio(ReportPart):
    """The whole of portfolio.json."""

    version: Version = 1
    outcome: BundleOutcome
    interrupted: bool = False
    seconds: float
    settings: Settings
    shard: Shard | None = None
    names: list[BundleName]
    """Of all the bundles, those of other shards too."""
    bundles: list[BundleResult]
    problems: list[Notice] = []

    @property
    def worst_first(self) -> list[BundleResult]:
        return sorted(self.bundles, key=lambda result: WORST_FIRST.index(result.outcome))


def overall_outcome(results: Iterable[BundleResult], problems: Sequence[Notice]) -> BundleOutcome:
    outcomes: list[BundleOutcome] = [*(result.outcome for result in results), "inconclusive" if problems else "pass"]
    worst = min(outcomes, key=WORST_FIRST.index)
    return "inconclusive" if worst == "not-run" else worst


def reports_of(folder: Path, name: str) -> Path:
    """Where a portfolio's output folder keeps one bundle's reports."""
    return folder / "bundles" / name


def load_portfolio(file: Path) -> Portfolio:
    return load_model(Portfolio, file)
