"""Takes out of a report the lines that it quotes from private files."""

from collections.abc import Mapping
from pathlib import Path

from modernize.formats.manifest import SideName
from modernize.formats.report import Finding, Report
from modernize.sandboxes.private_files import PrivateFiles

_WITHHELD = "(in a private file)"


def without_private_source(report: Report, roots: Mapping[SideName, Path]) -> Report:
    """The places stay, so that a reader who has the files can look."""
    private = {side: PrivateFiles(root) for side, root in roots.items()}

    def cleared(finding: Finding) -> Finding:
        suspects = [
            each.model_copy(update={"text": _WITHHELD}) if each.file in private.get(each.side, ()) else each
            for each in finding.suspects
        ]
        return finding.model_copy(update={"suspects": suspects, "also": list(map(cleared, finding.also))})

    unreached = []
    for branch in report.unreached:
        if branch.file in private.get("legacy", ()):
            branch = branch.model_copy(update={"condition": _WITHHELD, "closest": None})
        unreached.append(branch)
    return report.model_copy(update={"findings": list(map(cleared, report.findings)), "unreached": unreached})
