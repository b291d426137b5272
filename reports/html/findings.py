"""The findings' cards, each as detailed as its share of the page allows."""

import json
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from modernize.formats.manifest import SIDES, SideName
from modernize.formats.report import Finding
from modernize.reports.document import Document
from modernize.reports.html.environment import environment
from modernize.reports.html.graph import GraphView
from modernize.reports.html.listings import Listings
from modernize.reports.html.rows import Room
from modernize.reports.html.traces import StepView, difference_channel, step_views
from modernize.reports.sources import SourceLines, suspected_lines
from modernize.reports.wording import CATEGORIES, subject_of

MOST_CARDS = 500
"""Even the barest card takes its share of the page's bytes, so more would leave the first ones no room for traces."""
_ROOMS = (Room(200, 1000, True), Room(40, 300, True), Room(12, 160, True), Room(12, 160, False), Room(4, 80, False))
"""From the most detail to the least. A card is rendered with each until it fits."""
_BYTES_FOR_A_ROW = 1000
"""A guess at what a finding needs for each row that its tables may have. It saves renderings that could not fit."""
_OPEN_CARDS = 3
"""The rest start folded, so that all findings can be seen at a glance."""
_LINES_AROUND, _MOST_SUSPECT_LINES = 2, 7
"""A suspect can be a whole paragraph. Its first lines are enough to find it, beside the other side's."""


class SourceExcerpt(NamedTuple):
    """The numbered lines around a suspect, with the id of its line in the listing."""

    place: SourceLines
    lines: list[tuple[int, str]]
    anchor: str | None


def finding_cards(document: Document, listings: Listings, graph: GraphView, most_bytes: int) -> Iterator[Markup]:
    findings, left = document.findings[:MOST_CARDS], most_bytes
    for number, finding in enumerate(findings):
        share = left // (len(findings) - number)
        is_open = number < _OPEN_CARDS and not finding.is_known
        may_fit = [room for room in _ROOMS[:-1] if room.rows * _BYTES_FOR_A_ROW <= share * 2]
        pictured = [(finding, room) for room in may_fit[:-1] if any(part.screenshots for part in finding.parts)]
        plain = _without_screenshots(finding)
        for shown, room in [*pictured, *((plain, room) for room in [*may_fit, _ROOMS[-1], None])]:
            card = _card(document, listings, graph, shown, room, is_open=is_open)
            if len(card.encode()) <= share:
                break
        left -= len(card.encode())
        yield card


def _without_screenshots(finding: Finding) -> Finding:
    return finding.model_copy(update={"screenshots": {}, "also": list(map(_without_screenshots, finding.also))})


def _card(
    document: Document,
    listings: Listings,
    graph: GraphView,
    finding: Finding,
    room: Room | None,
    *,
    is_open: bool,
    is_part: bool = False,
) -> Markup:
    """With no room at all, it has only the summary and the command."""
    report = document.report
    uses = {operation.name: operation.hidden for operation in report.operations}
    results = (each for each in [*report.workflows, *report.operations] if each.name == subject_of(finding))
    is_build = finding.case is None
    case = json.dumps({"version": 1, **(finding.case or {})})
    steps = list(step_views(finding, uses, room)) if room else []
    parts = finding.also[: room.rows // 4] if room else []
    values = {
        "is_part": is_part,
        "also": [_card(document, listings, graph, part, room, is_open=False, is_part=True) for part in parts],
        "finding": finding,
        "gist": _gist(finding, steps),
        "category_meaning": CATEGORIES[finding.category],
        "subject": subject_of(finding),
        "is_open": is_open,
        "room": room,
        "has_legacy_code": report.has_legacy_code,
        "graph": graph,
        "always_fails": any(each.status == "FAIL" for each in results),
        "command": document.replay_command(finding),
        "case": case if room and not is_build and len(case) <= room.characters * 8 else None,
        "steps": steps,
        "loose": room and not finding.steps and not is_build and difference_channel("", finding.differences, room),
        "excerpts": {side: _excerpts(document, listings, finding, side, room) for side in SIDES} if room else {},
    }
    return Markup(environment().get_template("finding.html").render(values))


def _gist(finding: Finding, steps: list[StepView]) -> str:
    """The summary tells of the first difference, and the first half of a move looks like a loss."""
    differing = [channel for view in steps[-1:] for channel in view.channels if channel.status == "differs"]
    if differing and all(channel.reordered for channel in differing):
        return "; ".join(f"{each.name}: the same {each.reordered}s, in another order" for each in differing)
    return finding.summary.removeprefix(f"{subject_of(finding)}: ")


def _excerpts(
    document: Document, listings: Listings, finding: Finding, side: SideName, room: Room
) -> list[SourceExcerpt]:
    places = suspected_lines(finding, side)
    crash = finding.crash
    if crash and crash.side == side and crash.file and crash.line:
        places.insert(0, SourceLines(crash.file, crash.line, crash.line, "it fails here"))
    elif side == "modern" and (failing := document.sources.failing_line(finding)):
        places.insert(0, failing)
    excerpts = []
    for place in places:
        source = document.sources.lines(side, place.file) if room.has_context else []
        last = min(place.last_line + _LINES_AROUND, place.line + _MOST_SUSPECT_LINES, len(source))
        numbers = range(max(place.line - _LINES_AROUND, 1), last + 1)
        text = textwrap.dedent("\n".join(source[n - 1] for n in numbers))
        lines = list(zip(numbers, text.split("\n"), strict=False))
        excerpts.append(
            SourceExcerpt(place, lines, listings.anchor(place.file, place.line) if side == "legacy" else None)
        )
    return excerpts
