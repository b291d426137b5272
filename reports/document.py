"""What every format is drawn from."""

import shlex
from pathlib import Path

from modernize.formats.report import Category, Finding, Report
from modernize.reports.sources import SourceFiles


def is_crash(category: Category) -> bool:
    return category in ("fatal", "runtime")


def case_file(folder: Path, finding: Finding) -> Path:
    return folder / "findings" / f"{finding.id}.json"


class Document:
    """A report with its source files, from which each format is written. Its findings' cases are in `folder`."""

    def __init__(self, report: Report, folder: Path) -> None:
        self.report = report
        self.sources = SourceFiles(report)
        self.name = Path(report.origin.bundle).resolve().name
        self._folder = folder

    @property
    def findings(self) -> list[Finding]:
        """The new ones first, and among them the crashes."""
        return sorted(self.report.findings, key=lambda finding: (finding.is_known, not is_crash(finding.category)))

    def replay_command(self, finding: Finding, file: str | None = None) -> str | None:
        origin, file = self.report.origin, file or str(case_file(self._folder, finding))
        words = ["modernize", "replay", origin.bundle, file, *origin.replay_options]
        return shlex.join(words) if finding.case else None
