"""The phrases that every format shares."""

import shlex
from collections.abc import Iterable

from modernize.formats.cases import subject_named_in
from modernize.formats.report import (
    ACCEPT_NAME,
    BranchCoverage,
    CaseCounts,
    ChangeResult,
    Finding,
    LeftOut,
    Need,
    Report,
)

NO_LEGACY_CODE = "No legacy code ran."
WHY_IT_STOPPED = {
    "exhausted": "no other input was left",
    "saturated": "nothing new was being reached",
    "time": "the time was up",
    "limits": "stopped early",
}
CATEGORIES = {
    "fatal": "The port does not build or start, or uses something that does not exist.",
    "runtime": "The port fails while it runs, or passes a limit, where the legacy side does not.",
    "feature": "An element, field, record or file is missing or added.",
    "content": "A value differs from the legacy side's.",
}


STATES = {
    "agreed": "agreed",
    "accepted": "differed as `accept` allows",
    "known": "differed as the baseline knows",
    "differing": "differed",
    "unexplained": "differed with no finding",
    "over_limit": "passed a limit on both sides",
    "not_run": "could not run on the legacy side",
    "shrinking": "tried while shrinking",
}
_LABELS_IN_A_LINE = 12
_NAMES_IN_A_LINE = 4
"""With more, the reason at the end of the line would be wrapped or cut off."""


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(round(share * 1000, 6)) / 10:g}%"


def reach(figures: BranchCoverage | None) -> str:
    return f"{figures.covered:,} of {figures.branches:,}" if figures else "not measured"


def outcome(report: Report) -> str:
    """What follows the verdict, such as `2 findings in 500 cases`."""
    if report.is_graph_check:
        assert report.graph
        refuted = sum(rule.status == "refuted" for rule in [*report.rules, *report.graph.contracts])
        rules = counted(refuted, "rule") if refuted else "no rule"
        return f"the legacy code refutes {rules} in {counted(report.cases, 'case')}"
    if report.change:
        return _outcome_of_a_change(report, report.change)
    new, known = len(report.new_findings), len(report.findings) - len(report.new_findings)
    noun = "new finding" if known else "finding"
    text = counted(new, noun) if new else f"no {noun}"
    if known:
        text += f" and {known:,} known"
    text += f" in {counted(report.cases, 'case')}"
    if report.verdict == "pass" and report.has_legacy_code:
        legacy = report.coverage.legacy
        if not legacy:
            text += ", coverage unknown"
        elif legacy.branches:
            text += f", which reached {reach(legacy)} legacy branches"
        else:
            text += ", with no legacy branch to reach"
    return text


def _outcome_of_a_change(report: Report, change: ChangeResult) -> str:
    new = len(report.new_findings)
    if not (new or report.cases or report.problems or change.changed or change.added):
        return f"no change to the code since {change.base}"
    text = counted(new, "finding") if new else "no finding"
    text += f" in {counted(report.cases, 'case')}" if report.cases else ", with no case to run"
    if change.lines and report.cases and not new:
        text += f", which ran {change.lines - len(change.unrun):,} of {counted(change.lines, 'changed line')}"
    return f"{text}, and {len(change.accepted):,} accepted" if change.accepted else text


def change_lines(report: Report) -> list[str]:
    """What has changed since the base, and what of that is accepted."""
    if not (change := report.change):
        return []
    lines = []
    for title, labels in (
        (f"Changed since {change.base} ({change.commit[:12]})", change.changed),
        ("New", change.added),
    ):
        more = f" and {len(labels) - _LABELS_IN_A_LINE:,} more" if labels[_LABELS_IN_A_LINE:] else ""
        lines += [f"{title}: {', '.join(labels[:_LABELS_IN_A_LINE])}{more}"] if labels else []
    return lines + [f"Accepted: {each.name}{f' ({each.reason})' if each.reason else ''}" for each in change.accepted]


def how_to_accept(finding: Finding) -> str:
    name = finding.accept or finding.id
    return f"If it is meant, give `--accept {shlex.quote(name)}`, or add the line `{name}` to {ACCEPT_NAME}."


def case_counts(counts: CaseCounts) -> str:
    """Such as `500 cases: 480 agreed, 20 differed`."""
    states = ", ".join(f"{count:,} {STATES[state]}" for state, count in counts if count or state == "agreed")
    return f"{counted(counts.total, 'case')}: {states}"


def left_out_lines(left_out: Iterable[LeftOut]) -> list[str]:
    """One for each reason, with the first names to which it applies. Code comes first."""
    names: dict[str, dict[str, None]] = {}
    for each in sorted(left_out, key=lambda each: each.kind != "code"):
        names.setdefault(each.reason, {})[each.name] = None
    lines = []
    for reason, listed in names.items():
        shown = ", ".join(list(listed)[:_NAMES_IN_A_LINE])
        if len(listed) > _NAMES_IN_A_LINE:
            shown += f" and {len(listed) - _NAMES_IN_A_LINE:,} more"
        lines.append(f"{shown}: {reason}")
    return lines


def subject_of(finding: Finding) -> str | None:
    """Its operation or workflow. A side that does not build has neither."""
    return subject_named_in(finding.case or {})


def needed(needs: Iterable[Need]) -> str:
    return ", and ".join(need.words for need in needs)


def how_to_rule_out(need: Need) -> str:
    """Its line follows."""
    other_way = f"leave out `{need.option}`, or " if need.option else ""
    place = f"[{need.table}] of modernize.toml, which `modernize init` can write"
    return f"If that never occurs, {other_way}put this in {place}:"


def lines_span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)
