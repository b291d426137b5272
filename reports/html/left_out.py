"""What the run did not try, by its reason."""

from collections import defaultdict
from typing import NamedTuple

from modernize.formats.report import LeftOut, Report

MOST_LEFT_OUT = 5000
"""Names on the page. A large code base can leave out more than the page has room for."""


class LeftOutGroup(NamedTuple):
    """All that was left out for one reason."""

    reason: str
    names: dict[str, list[str]]
    """Each with the operations that it is left out of."""


def left_out_groups(report: Report, kind: str) -> list[LeftOutGroup]:
    by_reason: dict[str, list[LeftOut]] = defaultdict(list)
    for each in report.left_out[:MOST_LEFT_OUT]:
        if each.kind == kind:
            by_reason[each.reason].append(each)
    groups = []
    for reason, listed in by_reason.items():
        names: dict[str, list[str]] = {}
        for each in listed:
            names.setdefault(each.name, []).extend([each.operation] if each.operation else [])
        groups.append(LeftOutGroup(reason, names))
    return groups
