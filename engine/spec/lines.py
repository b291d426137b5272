"""Tells from the probes whether a case ran some lines of the legacy source."""

from collections import defaultdict
from dataclasses import dataclass

from modernize.engine.search.observations import TAKEN, Feature, feature_of, site_of
from modernize.formats.graph import Source
from modernize.formats.probes import Branch, ProbeMap


@dataclass(frozen=True)
class Footprint:
    """The branches by which a case shows that it ran a range of lines."""

    signs: frozenset[Feature]
    """A case that reached one of these ran some of the lines."""
    needed: frozenset[Feature] = frozenset()
    """Until each of these is reached, some of the lines have never run."""


def _features(branches: dict[int, Branch]) -> frozenset[Feature]:
    return frozenset(feature_of(site_of("legacy", number), TAKEN) for number in branches)


class BranchIndex:
    """The legacy side's branches by file, to look up the `Footprint` of a claim's source."""

    def __init__(self, probes: ProbeMap) -> None:
        self._by_file: dict[str, dict[int, Branch]] = defaultdict(dict)
        for number, branch in enumerate(probes.branches):
            self._by_file[branch.file.lower()][number] = branch

    def footprint(self, source: Source) -> Footprint:
        (first, last), branches = source.lines, self._by_file.get(source.file.lower(), {})
        bodies = {n: each.body for n, each in branches.items() if each.body}
        if within := {n: branches[n] for n, body in bodies.items() if first <= body[0] <= last}:
            needed = {n: each for n, each in within.items() if each.kind != "device"}
            return Footprint(_features(within), _features(needed))
        if conditions := {n: each for n, each in branches.items() if first <= each.line <= last}:
            return Footprint(_features(conditions))
        if around := {n: body[1] - body[0] for n, body in bodies.items() if body[0] <= first <= body[1]}:
            narrowest = min(around.values())
            return Footprint(_features({n: branches[n] for n, size in around.items() if size == narrowest}))
        # Code outside every function and branch runs whenever its file does.
        return Footprint(_features(branches))
