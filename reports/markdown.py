"""summary.md, for a pull request.

Whatever a user or the code under test wrote stands in a code span or a fence. Anywhere else, a forge would make links
and mentions of it, however it was escaped.
"""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from modernize.formats.report import Finding, Notice, OperationResult, Report
from modernize.reports.diffs import printable, printable_lines
from modernize.reports.document import Document
from modernize.reports.findings import finding_lines
from modernize.reports.rules import preservation, rule_lines, rule_tally
from modernize.reports.wording import (
    NO_LEGACY_CODE,
    case_counts,
    change_lines,
    counted,
    left_out_lines,
    outcome,
    reach,
    subject_of,
)

MOST_BYTES = 60_000
"""GitHub takes 65,536 characters in a comment. The rest is left for what a script puts around the summary."""

SIGNS = {"pass": "✅", "fail": "❌", "inconclusive": "⚠️"}
_DIFF_SIGNS = {"red": "-", "green": "+"}
_FINDINGS_IN_FULL, _OPEN_FINDINGS = 10, 3
"""The rest get a row each, or start folded. More would use up `MOST_BYTES` before the warnings and the table."""
_MOST_ROWS = 30
"""A table is one block, which is left out whole if it does not fit."""
_LONGEST_BLOCK, _LONGEST_CASE, _LONGEST_SPAN, _WIDTH = 4000, 2000, 200, 110
"""Characters, so that no one text uses up the comment. A fence does not wrap, so notices are wrapped to `_WIDTH`."""


def summary_markdown(document: Document) -> str:
    """The blocks come in the order of their worth, and those for which there is no room are left out."""
    kept, size = [], 0
    for block in _blocks(document):
        size += len(block.encode()) + 2
        if size > MOST_BYTES:
            kept.append("There was no room for the rest, which is in `report.html`.")
            break
        kept.append(block)
    return "\n\n".join(kept)


def _backticks(text: str, fewest: int) -> str:
    return "`" * max(fewest, max(map(len, re.findall("`+", text)), default=0) + 1)


def fenced(text: str, language: str = "text") -> str:
    text = printable_lines(text)
    text = text if len(text) <= _LONGEST_BLOCK else f"{text[:_LONGEST_BLOCK]}\n..."
    return f"{_backticks(text, 3)}{language}\n{text}\n{_backticks(text, 3)}"


def code_span(text: str) -> str:
    text = printable(text)[:_LONGEST_SPAN] or " "
    padding = " " if "`" in text else ""
    return f"{_backticks(text, 1)}{padding}{text}{padding}{_backticks(text, 1)}"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows[:_MOST_ROWS]]
    text = "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
    return f"{text}\n\nAnd {len(rows) - _MOST_ROWS:,} more." if len(rows) > _MOST_ROWS else text


def _folded(title: str, body: str, *, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{title}</summary>\n\n{body}\n\n</details>"


def _blocks(document: Document) -> Iterator[str]:
    report = document.report
    new, known = report.new_findings, [finding for finding in report.findings if finding.is_known]
    yield f"## {SIGNS[report.verdict]} {report.verdict.title()}: {code_span(document.name)}"
    yield _headline(report)
    if changes := change_lines(report):
        yield fenced("\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in changes))
    if report.problems:
        yield _notices(report.problems)
    if guessed := [each for each in report.warnings if each.name == "guessed-manifest"]:
        yield _notices(guessed)
    for number, finding in enumerate(new[:_FINDINGS_IN_FULL]):
        yield _finding(document, finding, is_open=number < _OPEN_FINDINGS)
    if rest := new[_FINDINGS_IN_FULL:]:
        yield _folded(counted(len(rest), "more finding"), _listed(rest))
    if known:
        why = "which `--accept` names" if report.change else "which the baseline has too"
        yield _folded(f"{counted(len(known), 'known finding')}, {why}", _listed(known))
    if warnings := [each for each in report.warnings if each not in guessed]:
        yield _folded(counted(len(warnings), "warning"), _notices(warnings), is_open=not new)
    if report.left_out:
        yield _folded("Left out", fenced("\n".join(left_out_lines(report.left_out))))
    if report.rules:
        lines = "\n".join(line.plain for line in rule_lines(report))
        yield _folded(f"Rules: {rule_tally(report.rules)}", fenced(lines))
    if results := sorted([*report.workflows, *report.operations], key=_urgency):
        yield table(["Operation", "Verdict", "Cases", "Differing", "Legacy branches"], list(map(_row, results)))
    sides = (
        f"{name} {code_span(side.version)} at {code_span(side.sha256[:12])}" for name, side in report.sides.items()
    )
    record = [f"Seed {report.seed}", f"budget: {report.budget}", f"{report.seconds:.1f} s", *sides]
    if report.recalled:
        record.append(f"{counted(report.recalled, 'legacy trace')} from the cache")
    yield f"<sub>{' · '.join(record)}</sub>"


def _headline(report: Report) -> str:
    said = outcome(report)
    sentences = [f"{said[0].upper()}{said[1:]}."]
    if not report.has_legacy_code:
        sentences.append(NO_LEGACY_CODE)
    if report.counts and report.counts.total:
        sentences.append(f"{case_counts(report.counts)}.")
    if report.verdict != "pass" and report.coverage.legacy and not report.change:
        sentences.append(f"They reached {reach(report.coverage.legacy)} legacy branches.")
    if report.rules:
        sentences.append(preservation(report))
    return " ".join(sentences)


def _notices(notices: Iterable[Notice]) -> str:
    texts = (": ".join(filter(None, [each.name, each.operation, each.message[:_LONGEST_BLOCK]])) for each in notices)
    lines = (line for text in texts for line in printable_lines(text).split("\n"))
    return fenced("\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in lines))


def _finding(document: Document, finding: Finding, *, is_open: bool) -> str:
    _, *lines = finding_lines(finding, None, is_brief=True)
    body = [fenced("\n".join(_DIFF_SIGNS.get(str(line.style), " ") + line.plain[1:] for line in lines), "diff")]
    if finding.case:
        body.append(fenced(_replay_script(document, finding), "sh"))
    subject = f" in {code_span(name)}" if (name := subject_of(finding)) else ""
    if not finding.case and finding.accept:
        subject = f": {code_span(finding.summary)}"
    title = f"### Finding {code_span(finding.id)} ({finding.category}){subject}{_needs(finding)}"
    return "\n\n".join([title, *body] if is_open else [title, _folded("Input and differences", "\n\n".join(body))])


def _replay_script(document: Document, finding: Finding) -> str:
    """A pull request's reader has the code, but not the run's files. So a case that is short comes with the command."""
    case = json.dumps(finding.case)
    if len(case) > _LONGEST_CASE:
        return str(document.replay_command(finding))
    return f"{document.replay_command(finding, '/dev/stdin')} <<'CASE'\n{case}\nCASE"


def _listed(findings: Iterable[Finding]) -> str:
    rows = [[code_span(each.id), each.category, code_span(each.summary) + _needs(each)] for each in findings]
    return table(["Finding", "Category", "Summary"], rows)


def _needs(finding: Finding) -> str:
    return "".join(f", needs {code_span(need.kind)}" for need in finding.needs)


def _urgency(result: OperationResult) -> tuple[bool, bool]:
    return not result.differing, result.verdict == "pass"


def _row(result: OperationResult) -> list[str]:
    figures = f"{result.cases:,}", f"{result.differing:,}", reach(result.coverage.legacy)
    return [code_span(result.name), result.verdict or result.status, *figures]
