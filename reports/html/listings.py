"""The legacy source, coloured by what the cases reached."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from modernize.formats.report import Listing, UnreachedBranch
from modernize.reports.document import Document
from modernize.reports.html.text import source_line

_MARKUP_OF_A_LINE = 40
"""A guess at the bytes of its tags. Too low, and a listing is cut off where it should have been thinned out."""
_LINES_AROUND = 3
"""Where a source is thinned out. With more, fewer of the lines that need a look would fit."""
_LINES_IN_A_BLOCK = 100
"""A browser lays out a block only when it comes into view."""


class ListingView(NamedTuple):
    """One source file as markup, with the count of its unreached branches."""

    listing: Listing
    lines: Markup
    unreached: int
    is_whole: bool


class Listings:
    """The legacy sources on the page. If they are too long, only the lines around those that need a look are shown."""

    def __init__(self, document: Document, most_bytes: int) -> None:
        report = document.report
        self._unreached: dict[str, dict[int, list[UnreachedBranch]]] = defaultdict(lambda: defaultdict(list))
        for branch in report.unreached:
            self._unreached[branch.file][branch.line].append(branch)
        cited = {(rule.file, rule.lines[0]) for rule in report.rules if rule.file and rule.lines}
        cited |= {(s.file, s.line) for finding in report.findings for s in finding.suspects if s.side == "legacy"}
        cited |= {(branch.file, branch.line) for branch in report.unreached}
        self._cited: dict[str, set[int]] = defaultdict(set)
        for file, line in cited:
            self._cited[file].add(line)
        listings = {file: Listing(file=file) for file in sorted(self._cited)} | {e.file: e for e in report.listings}
        self._numbers = {file: number for number, file in enumerate(listings, 1)}
        self._anchors: set[str] = set()
        sources = {file: lines for file in listings if (lines := document.sources.lines("legacy", file))}
        views, left = {}, most_bytes
        for turn, file in enumerate(sorted(sources, key=lambda file: len(sources[file]))):
            views[file] = self._view(listings[file], sources[file], left // (len(sources) - turn))
            left -= len(views[file].lines.encode())
        self.views = [views[file] for file in sorted(views) if views[file].lines]

    def anchor(self, file: str | None, line: int) -> str | None:
        """The id of a line that the report cites, if the page has it."""
        anchor = f"L{self._numbers.get(file or '')}-{line}"
        return anchor if anchor in self._anchors else None

    def _view(self, listing: Listing, source: list[str], share: int) -> ListingView:
        shown = list(range(1, len(source) + 1))
        if sum(map(len, source)) + _MARKUP_OF_A_LINE * len(source) > share:
            around = range(-_LINES_AROUND, _LINES_AROUND + 1)
            shown = sorted({line + n for line in self._cited[listing.file] for n in around}.intersection(shown))
        lines = list(self._lines(listing, source, shown, share))
        blocks = ("".join(lines[n : n + _LINES_IN_A_BLOCK]) for n in range(0, len(lines), _LINES_IN_A_BLOCK))
        left = sum(not each.needs_device_error for line in self._unreached[listing.file].values() for each in line)
        markup = Markup("".join(f"<div>{each}</div>" for each in blocks))
        return ListingView(listing, markup, left, len(lines) == len(source))

    def _lines(self, listing: Listing, source: list[str], shown: list[int], share: int) -> Iterator[str]:
        marks = dict.fromkeys(listing.unreached, "no") | dict.fromkeys(listing.partly_reached, "part")
        marks |= dict.fromkeys(listing.reached, "yes")
        for before, number in zip([0, *shown], shown, strict=False):
            left = self._unreached[listing.file].get(number, [])
            classes = [marks[number]] if number in marks else []
            if number > before + 1:
                classes.append("gap")
            attributes = f' class="{" ".join(classes)}"' if classes else ""
            anchor = f"L{self._numbers[listing.file]}-{number}" if number in self._cited[listing.file] else None
            if anchor:
                attributes += f' id="{anchor}"'
            arms = ", ".join(f"{b.arm} (needs a device error)" if b.needs_device_error else b.arm for b in left)
            remark = f"<em>not reached: {source_line(arms)}</em>" if left else ""
            line = f"<p{attributes}><b>{number}</b>{source_line(source[number - 1])}{remark}</p>"
            if (share := share - len(line.encode())) < 0:
                return
            if anchor:
                self._anchors.add(anchor)
            yield line
