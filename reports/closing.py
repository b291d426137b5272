"""The last lines of a run on the terminal: what was compared, what was not, and the verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from modernize.formats.report import Notice, Report, Verdict
from modernize.reports.diffs import as_json, printable, printable_lines
from modernize.reports.rules import rule_lines
from modernize.reports.wording import NO_LEGACY_CODE, case_counts, change_lines, counted, left_out_lines, outcome

_VERDICT_STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}
_UNREACHED_SHOWN, _LEFT_OUT_SHOWN = 12, 8
"""Lines of each list. More would push the warnings and the counts off the screen, and the report has them all."""


def verdict_line(verdict: Verdict, meaning: str) -> Text:
    return Text.assemble((verdict.upper(), _VERDICT_STYLES[verdict]), f": {meaning}")


def notice_lines(title: str, notices: Sequence[Notice]) -> Iterator[Text]:
    for notice in notices:
        about = f"{printable(notice.operation)}: " if notice.operation else ""
        yield Text.assemble((f"{title} ({notice.name}): ", "yellow"), about + printable_lines(notice.message))
        if notice.case:
            yield Text(f"  case: {as_json(notice.case):.1000}")


def _hidden_lines(report: Report) -> Iterator[Text]:
    built_in: Counter[str] = Counter()
    for operation in report.operations:
        for use in (use for use in operation.hidden if use.cases):
            if use.is_built_in:
                built_in[use.value] += use.cases
                continue
            reason = f" ({use.reason})" if use.reason else ""
            line = f"{operation.name}: {use.rule} {use.value} hid a difference in {counted(use.cases, 'case')}{reason}"
            yield Text(printable(line), "dim")
    if built_in:
        uses = ", ".join(f"{name} in {counted(cases, 'case')}" for name, cases in built_in.most_common())
        yield Text(printable(f"Built-in rules hid: {uses}."), "dim")


def _side_lines(report: Report) -> Iterator[Text]:
    for name, side in report.sides.items():
        if side.runtime != "none":
            version = " ".join([f"{name}: {side.version}", *side.flags])
            yield Text(printable(f"{version}. {' '.join(side.notes)}" if side.notes else version), "dim")


def _coverage_lines(report: Report) -> Iterator[Text]:
    for side, figures in (("legacy", report.coverage.legacy), ("modern", report.coverage.modern)):
        if figures:
            apart = f", apart from {figures.device} that need a device error" if figures.device else ""
            yield Text(f"Reached {figures.covered} of {figures.branches} {side} branches{apart}.")
    if report.new_findings:
        return
    left = [branch for branch in report.unreached if not branch.needs_device_error]
    for branch in left[:_UNREACHED_SHOWN]:
        yield Text(printable(f"  not reached: {branch.file}:{branch.line}  {branch.condition:.100} ({branch.arm:.60})"))
    if len(left) > _UNREACHED_SHOWN:
        yield Text(f"  ... and {len(left) - _UNREACHED_SHOWN} more in the report", "dim")


def _left_out_lines(report: Report) -> Iterator[Text]:
    """Beside a finding they would only be in the way."""
    if report.new_findings or not report.left_out:
        return
    yield Text("Left out:")
    lines = left_out_lines(report.left_out)
    for line in lines[:_LEFT_OUT_SHOWN]:
        yield Text(printable(f"  {line:.300}"))
    if len(lines) > _LEFT_OUT_SHOWN:
        yield Text(f"  ... and {len(lines) - _LEFT_OUT_SHOWN} more in the report", "dim")


def closing_lines(report: Report, page: Path) -> Iterator[Text]:
    yield from _hidden_lines(report)
    yield from _side_lines(report)
    yield from (Text(printable(line)) for line in change_lines(report)) if report.change else _coverage_lines(report)
    if report.recalled:
        yield Text(f"The legacy traces of {counted(report.recalled, 'case')} came from the cache.", "dim")
    yield from rule_lines(report)
    yield from _left_out_lines(report)
    yield from notice_lines("Warning", report.warnings)
    yield from notice_lines("Problem", report.problems)
    if report.counts and report.counts.total:
        yield Text(f"{case_counts(report.counts)}.")
    where = f", {report.sandbox} sandbox" if report.sandbox else ""
    alone = "" if report.has_legacy_code else f"{NO_LEGACY_CODE} "
    run = f"({report.seconds:.1f} s, seed {report.seed}{where})"
    yield verdict_line(report.verdict, f"{outcome(report)} {run}. {alone}Report: {printable(str(page))}")
