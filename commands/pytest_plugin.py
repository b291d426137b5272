"""The fixture `verify_bundle`. Every run of pytest loads this file, so it imports the engine only when used."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from modernize.formats import Report


@pytest.fixture(scope="session")
def verify_bundle(pytestconfig: pytest.Config) -> Callable[..., "Report"]:
    """verify_bundle(bundle, out=None, **options) fails the test unless the bundle passes, and returns the report.

    The options are those of modernize.engine.verify. Paths start at pytest's root folder.
    """

    def run(bundle: str | os.PathLike[str], *, out: str | os.PathLike[str] | None = None, **options: Any) -> "Report":
        __tracebackhide__ = True
        root = pytestconfig.rootpath
        paths = {name: root / options[name] for name in ("modern", "baseline", "corpus") if options.get(name)}
        report, complaint = _verified(root / bundle, None if out is None else root / out, options | paths)
        if report is None or complaint:
            pytest.fail(complaint, pytrace=False)
        return report

    return run


def _verified(bundle: Path, out: Path | None, options: dict[str, Any]) -> tuple["Report | None", str]:
    from modernize.commands.shared import output_folder
    from modernize.engine import verify
    from modernize.formats import BundleError
    from modernize.reports.diffs import printable_lines
    from modernize.reports.document import Document
    from modernize.reports.findings import finding_text
    from modernize.reports.wording import outcome

    try:
        output = output_folder(bundle, out)
        output.begin(options.get("baseline"))
        report = verify(bundle, **options)
    except BundleError as problem:
        return None, printable_lines(str(problem))
    output.write_report(report)
    if report.verdict == "pass":
        return report, ""
    document = Document(report, output.folder)
    parts = [f"{report.verdict.upper()}: {outcome(report)}."]
    parts += [finding_text(each, document.replay_command(each), is_brief=True) for each in report.new_findings]
    parts += [f"Problem ({each.name}): {each.message}" for each in report.problems]
    return report, printable_lines("\n\n".join([*parts, f"Report: {output.page_file}"]))
