"""Writes a run's files into the output folder."""

import base64
import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from modernize.engine.triage.clipping import clipped_report
from modernize.formats.audit import Audit
from modernize.formats.errors import BundleError
from modernize.formats.report import Finding, Notice, Origin, Replay, Report, load_report
from modernize.formats.user_files import numbered_names, read_text, write_atomically
from modernize.formats.values import Value
from modernize.reports.document import Document, case_file
from modernize.reports.html.page import report_page
from modernize.reports.html.section import Section
from modernize.reports.junit import junit_xml
from modernize.reports.markdown import summary_markdown
from modernize.reports.ownership import SIGNATURE, may_replace, require_own
from modernize.reports.sarif import sarif_log

REPORTS = ("report.json", "report.html", "junit.xml", "report.sarif", "summary.md")
UNFINISHED = Notice(
    name="unfinished",
    message="The latest run has no verdict. It is still under way, was killed, or ended with an error: see its output.",
)

_LONGEST_INDENTED = 256 * 1024
"""Indenting is slow, and makes deeply nested findings many times as long."""


class OutputFolder:
    """The folder that `--out` names. It writes the reports there, and replaces no file of a user's."""

    def __init__(self, folder: Path, bundle: Path = Path()) -> None:
        self.folder = folder
        self._bundle = bundle
        # Refused now, and not after a long search.
        nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise BundleError(f"The reports cannot be written to {folder}. Give another folder with --out.")

    @property
    def report_file(self) -> Path:
        return self.folder / "report.json"

    @property
    def audit_file(self) -> Path:
        return self.folder / "audit.json"

    @property
    def page_file(self) -> Path:
        return self.folder / "report.html"

    def begin(self, baseline: Path | None = None) -> None:
        """Refuses to replace a user's file or the baseline. Then no earlier verdict stands, however the run ends."""
        if baseline and os.path.realpath(baseline) == os.path.realpath(self.report_file):
            raise BundleError(
                f"--baseline {baseline} is the report that this run would replace, so a new fault would be known to "
                "the next run. Copy it to another place, such as baseline.json, and give that."
            )
        earlier = [file for name in REPORTS if (file := self.folder / name).exists() and may_replace(file)]
        try:
            require_own(self.folder, REPORTS)
        except BundleError:
            for file in earlier:
                _remove(file)
            raise
        if earlier:
            # Rewritten and not removed: they mark the folder as no part of a root, and CI shows the reason.
            empty = Report(verdict="inconclusive", seed=0, cases=0, seconds=0, ber=None, problems=[UNFINISHED])
            self.write_report(empty.model_copy(update={"origin": Origin(bundle=str(self._bundle))}))

    def begin_file(self, name: str) -> None:
        """As `begin`, for a command that writes only this file."""
        require_own(self.folder, [name])
        _remove(self.folder / name)

    def beside_a_verification(self, name: str) -> "OutputFolder":
        """This folder or, if it holds the reports on a port, the one of that name in it."""
        try:
            report = load_report(self.report_file)
        except BundleError:
            return self
        is_of_a_port = "modern" in report.sides or report.findings
        return OutputFolder(self.folder / name, self._bundle) if is_of_a_port else self

    def case_file(self, finding: Finding) -> Path:
        return case_file(self.folder, finding)

    def write_case(self, finding: Finding) -> None:
        if finding.case:
            write_whole(self.case_file(finding), _case_text(finding))

    def write_report(self, report: Report, sections: Sequence[Section] = ()) -> None:
        """In all five formats, with the case of each finding."""
        report = clipped_report(report)
        stored = report.model_dump()
        is_long = len(json.dumps(stored["findings"])) > _LONGEST_INDENTED
        write_whole(self.report_file, json.dumps(stored, ensure_ascii=False) if is_long else _json(stored))
        for finding in report.finding_parts:
            self.write_case(finding)
        document = Document(report, self.folder)
        write_whole(self.folder / "junit.xml", junit_xml(document))
        write_whole(self.folder / "report.sarif", _json(sarif_log(document)))
        write_whole(self.folder / "summary.md", f"{summary_markdown(document)}\n\n{SIGNATURE}")
        write_whole(self.page_file, report_page(document, sections))

    def write_audit(self, audit: Audit) -> None:
        write_whole(self.audit_file, _json(audit.model_dump()))

    def write_replay(self, replay: Replay) -> None:
        write_whole(self.folder / "replay.json", _json(replay.model_dump()))

    def write_screenshots(self, replay: Replay) -> list[Path]:
        """Each is named by its content, so none replaces a file of the user's."""
        files = []
        for side, encoded in replay.screenshots.items():
            picture = base64.b64decode(encoded)
            ending = "png" if picture.startswith(b"\x89PNG") else "jpg"
            files.append(self.folder / f"replay-{side}-{hashlib.sha256(picture).hexdigest()[:12]}.{ending}")
            write_whole(files[-1], picture)
        return files


def save_cases(report: Report) -> list[Path]:
    """Adds the new findings' cases to the bundle's cases/, which runs first. No file there is ever replaced."""
    saved = []
    for finding in (each for each in report.finding_parts if each.case and not each.is_known):
        text, folder = _case_text(finding), Path(report.origin.bundle, "cases")
        # A finding's id stands for its cause, which another seed may show with another case.
        names = numbered_names(finding.id)
        if not any(_holds(file, text) for file in folder.glob("*.json")):
            saved.append(next(folder / name for name in names if not os.path.lexists(folder / name)))
            write_whole(saved[-1], text)
    return saved


def _holds(file: Path, case_text: str) -> bool:
    """However it is laid out. The run has already refused any saved case that is not JSON."""
    return bool({"version": 1, **json.loads(read_text(file))} == json.loads(case_text))


def _case_text(finding: Finding) -> str:
    return _json({"version": 1, **(finding.case or {})})


def _json(stored: Value) -> str:
    return json.dumps(stored, indent=2, ensure_ascii=False)


def _remove(file: Path) -> None:
    try:
        file.unlink(missing_ok=True)
    except OSError as problem:
        raise OutputError(f"{file} cannot be removed: {problem.strerror}. Give another folder with --out.") from None


def write_whole(file: Path, content: str | bytes) -> None:
    try:
        write_atomically(file, content + "\n" if isinstance(content, str) else content)
    except OSError as problem:
        raise OutputError(f"{file} cannot be written: {problem.strerror}. Free some space, or use --out.") from None


class OutputError(Exception):
    """The run was sound, but its report could not be kept."""
