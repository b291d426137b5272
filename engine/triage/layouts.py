"""Makes one finding of a difference that the pages of several operations share, and leaves each page its own."""

import os.path
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from modernize.formats.report import Difference, Finding
from modernize.formats.values import Value
from modernize.sandboxes.cache import digest

_UP_TO_THE_LAST_ID = re.compile(r"^.* > (?=[\w-]+#)")
_OF_ONE_PAGE = re.compile(r":nth-of-type\(\d+\)|(?<=\bbody)[.#][^ \[]+")
_WORDS = re.compile(r"\w+|\W")
_IN_A_PAGE = "body "


def spot(element: str, legacy: Value, modern: Value) -> Hashable:
    """The same for a difference of the layout on every page, also where a page's own words stand around it."""
    old, new = (_WORDS.findall(str(each or "")) for each in (legacy, modern))
    for _ in ("start", "end"):
        shared = len(os.path.commonprefix([old, new]))
        old, new = old[shared:][::-1], new[shared:][::-1]
    return _UP_TO_THE_LAST_ID.sub("", _OF_ONE_PAGE.sub("", element)), "".join(old), "".join(new)


def spots_of(finding: Finding) -> list[Hashable | None]:
    """For each of its differences. A known finding must not take in a new one, so that is part of each."""
    if finding.category not in ("content", "feature"):
        return [None] * len(finding.differences)
    return [
        (finding.is_known, spot(each.path.removeprefix(_IN_A_PAGE), each.legacy, each.modern))
        if each.path.startswith(_IN_A_PAGE) and not each.note
        else None
        for each in finding.differences
    ]


class Layouts:
    """The differences that show in the pages of more than one finding."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        shown_by: defaultdict[Hashable, set[str]] = defaultdict(set)
        for finding in findings:
            for each in filter(None, spots_of(finding)):
                shown_by[each].add(finding.id)
        self._shared = {each for each, ids in shown_by.items() if len(ids) > 1}
        self._groups: list[tuple[set[Hashable], list[Finding]]] = []

    @property
    def groups(self) -> list[list[Finding]]:
        return [parts for _, parts in self._groups]

    def take_from(self, finding: Finding) -> Finding | None:
        """Files what it has of a layout. Returns the rest, if there is any."""
        spots = spots_of(finding)
        if not (shared := self._shared.intersection(spots)):
            return finding
        pairs = list(zip(finding.differences, spots, strict=True))
        own = [difference for difference, each in pairs if each not in shared]
        part = finding
        if own:
            part = _narrowed(finding, [difference for difference, each in pairs if each in shared])
            part = part.model_copy(update={"id": digest(finding.id, "layout")[:6], "cases": 0})
        if group := next((each for each in self._groups if each[0] & shared), None):
            group[0].update(shared)
            group[1].append(part)
        else:
            self._groups.append((shared, [part]))
        return _narrowed(finding, own) if own else None


def _narrowed(finding: Finding, differences: list[Difference]) -> Finding:
    first, former = differences[0], finding.differences[0]
    subject = finding.summary.removesuffix(f"{former.path}: {former.message}")
    return finding.model_copy(
        update={
            "differences": differences,
            "summary": f"{subject}{first.path}: {first.message}",
            "category": "feature" if any(each.missing for each in differences) else "content",
            "diagnosis": finding.diagnosis if first is former else None,
        }
    )
