"""report.sarif, in version 2.1.0. A finding is placed on the modern side's lines."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from modernize.formats.manifest import MANIFEST_NAME, SideName
from modernize.formats.report import Finding, Notice, Origin
from modernize.reports.diffs import printable, printable_lines
from modernize.reports.document import Document
from modernize.reports.findings import finding_text
from modernize.reports.markdown import fenced
from modernize.reports.sources import SourceLines, suspected_lines
from modernize.reports.wording import CATEGORIES

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_HELP = "Run the finding's `modernize replay` command to see both traces. report.html has them side by side."
_LONGEST_MESSAGE = 4000
"""Each result has its text twice, plain and as Markdown, and code scanning refuses a log that is too large."""


def sarif_log(document: Document) -> dict[str, Any]:
    """Known findings are left out: code scanning ignores `suppressions`, and would open an alert for each."""
    report = document.report
    places = _Places(document)
    return sarif_frame(
        [_result(document, places, finding) for finding in report.new_findings],
        category=_category(report.origin, places),
        version=report.origin.modernize,
        is_conclusive=report.verdict != "inconclusive",
        notices=[*((each, "error") for each in report.problems), *((each, "warning") for each in report.warnings)],
        properties={"verdict": report.verdict, "seed": report.seed, "cases": report.cases},
    )


def sarif_frame(
    results: list[dict[str, Any]],
    *,
    category: str,
    version: str,
    is_conclusive: bool,
    notices: list[tuple[Notice, str]],
    properties: dict[str, Any],
) -> dict[str, Any]:
    """A log of one run. Each notice comes with its level."""
    driver: dict[str, Any] = {"name": "modernize"}
    if version:
        driver["version"] = version
    driver["rules"] = list(map(_rule, CATEGORIES))
    run = {
        "tool": {"driver": driver},
        # Code scanning keeps the results of each such category apart.
        "automationDetails": {"id": f"modernize/{category}/"},
        "invocations": [
            {
                "executionSuccessful": is_conclusive,
                "toolExecutionNotifications": [_notification(*each) for each in notices],
            }
        ],
        "results": results,
        "properties": properties,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


class _Places:
    """Makes SARIF locations. Paths start at the repository's top or, outside one, the current folder or the bundle."""

    def __init__(self, document: Document) -> None:
        self._roots = document.sources.roots
        self._bundle = bundle = Path(document.report.origin.bundle).resolve()
        repository = next((each for each in (bundle, *bundle.parents) if (each / ".git").exists()), None)
        self._top = repository or (Path.cwd() if bundle.is_relative_to(Path.cwd()) else bundle)

    def uri(self, path: Path) -> str:
        path = path.resolve()
        return quote(os.fsencode(path.relative_to(self._top))) if path.is_relative_to(self._top) else path.as_uri()

    def of(self, side: SideName, lines: SourceLines) -> dict[str, Any]:
        location = self._location(self._roots.get(side, self._bundle / side) / lines.file, lines)
        if lines.text:
            location["message"] = _plain(printable(f"{side}: {lines.text:.200}"))
        return location

    def manifest(self) -> dict[str, Any]:
        return self._location(self._bundle / MANIFEST_NAME, SourceLines("", 1, 1))

    def _location(self, path: Path, lines: SourceLines) -> dict[str, Any]:
        uri, line = self.uri(path), max(lines.line, 1)
        artifact = {"uri": uri}
        if not uri.startswith("file:"):
            artifact["uriBaseId"] = "%SRCROOT%"
        region = {"startLine": line, "endLine": max(lines.last_line, line)}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _category(origin: Origin, places: _Places) -> str:
    """An upload closes the other alerts of its category, so each part of a bundle and each candidate has its own."""
    parts = [places.uri(Path(origin.bundle))]
    if "--modern" in origin.replay_options and origin.modern_root:
        parts.append(f"modern={places.uri(Path(origin.modern_root))}")
    if "--base" in origin.replay_options:
        parts.append("change")
    if origin.selected:
        parts.append(f"operations={','.join(quote(name, safe='') for name in origin.selected)}")
    return "/".join(parts)


def _without_placeholders(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _plain(text: str) -> dict[str, str]:
    """Even a plain message has placeholders, and links of the form [text](target)."""
    return {"text": _without_placeholders(text[:_LONGEST_MESSAGE]).replace("](", "\\]\\(")}


def _rule(category: str) -> dict[str, Any]:
    return {
        "id": category,
        "name": f"{category.title()}Difference",
        "shortDescription": {"text": CATEGORIES[category]},
        "fullDescription": {"text": f"{CATEGORIES[category]} It was reproduced in fresh processes."},
        "help": {"text": _HELP},
        "defaultConfiguration": {"level": "error"},
    }


def _notification(notice: Notice, level: str) -> dict[str, Any]:
    message = ": ".join(filter(None, [notice.operation, notice.message]))
    return {"descriptor": {"id": notice.name}, "level": level, "message": _plain(printable_lines(message))}


def _result(document: Document, places: _Places, finding: Finding) -> dict[str, Any]:
    modern = [places.of("modern", each) for each in document.sources.modern_lines(finding)]
    first, *related = modern or [places.manifest()]
    legacy = suspected_lines(finding, "legacy")
    if not document.report.change:
        related += [places.of("legacy", each) for each in legacy]
    elif legacy and not finding.case:
        # The base is not in the checkout, so a removal is placed at the top of its file.
        first = places.of("modern", SourceLines(legacy[0].file, 1, 1))
    text = finding_text(finding, document.replay_command(finding), is_brief=True)[:_LONGEST_MESSAGE]
    message = _plain(f"{printable(finding.summary)}\n\n{text}")
    return {
        "ruleId": finding.category,
        "ruleIndex": list(CATEGORIES).index(finding.category),
        "level": "error",
        "message": message | {"markdown": _without_placeholders(fenced(text))},
        "locations": [first],
        "properties": {"needs": [need.kind for need in finding.needs]},
        "relatedLocations": [{"id": number, **each} for number, each in enumerate(related, 1)],
        # Code scanning reads only the second. Left to fill it in, it would take two findings on one line for one.
        "partialFingerprints": {"modernizeFinding/v1": finding.id, "primaryLocationLineHash": f"{finding.id}:1"},
    }
