"""What a run's cases reached of each side, and what they left."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import Trial
from modernize.engine.search.exploration import Exploration
from modernize.engine.search.observations import TAKEN, TakenOffer, feature_of, site_of
from modernize.formats.errors import BuildError
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.probes import Branch, Measured, lines_of
from modernize.formats.report import BranchCoverage, Coverage, Listing, Notice, Progress, UnreachedBranch
from modernize.formats.values import Value
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.side import Group

_MOST_WITH_A_CASE = 200
"""Unreached branches that come with their closest case. Finding one goes through all branches."""


@dataclass
class _BranchSet:
    """Branches, and which of them were taken. They go by key, so that operations which share one count it once."""

    branches: dict[object, Branch] = field(default_factory=dict)
    covered: set[object] = field(default_factory=set)
    measured_by: str = "probes"

    @staticmethod
    def of(measured: Measured) -> "_BranchSet":
        keys = [(each.file, each.line, each.condition, each.arm, each.body) for each in measured.branches]
        branches: dict[object, Branch] = dict(zip(keys, measured.branches, strict=True))
        return _BranchSet(branches, {keys[n] for n in measured.covered}, "coverage.py")

    def only(self, keys: Collection[object]) -> "_BranchSet":
        return _BranchSet({key: self.branches[key] for key in keys}, self.covered, self.measured_by)

    def weight(self) -> int:
        """An operation that runs more of the code answers for more of what nobody reached."""
        return self.figures().covered + 1

    def figures(self) -> BranchCoverage:
        counted = {key for key, branch in self.branches.items() if branch.kind == "branch"}
        device = sum(branch.kind == "device" for branch in self.branches.values())
        return BranchCoverage(
            branches=len(counted), covered=len(counted & self.covered), device=device, measured_by=self.measured_by
        )


def _counted_branches(harness: Harness, side: SideName) -> list[Branch]:
    """Where I/O errors are injected, a device branch is a branch like any other."""
    probes = harness.sides[side].probes
    branches = list(probes.branches)
    for name, identities in probes.reachable.items():
        if harness.injects_io_errors(name):
            for identity in (each for each in identities if branches[each].kind == "device"):
                branches[identity] = replace(branches[identity], kind="branch")
    return branches


class RunCoverage:
    """The branch coverage of a run: in all, by operation, by line and over time."""

    def __init__(self, harness: Harness, explorations: Sequence[Exploration]) -> None:
        self._harness = harness
        self._explorations = [each for each in explorations if each.searched]
        self._branches = {side: _counted_branches(harness, side) for side in SIDES}
        self._reach = {(side, each): self._from_probes(side, each) for side in SIDES for each in self._explorations}
        self._of_steps: dict[tuple[SideName, str], Collection[object]] = {
            (side, name): keys for side in SIDES for name, keys in harness.sides[side].probes.reachable.items()
        }
        """The branches that each operation can reach, which for a step are fewer than its workflow's."""
        self.warnings: list[Notice] = []
        if self._explorations:
            for side in SIDES:
                probes = harness.sides[side].probes
                for reason in probes.left_out:
                    if probes.reachable:
                        message = f"Part of the {side} side ran without some or all of its probes: {reason}"
                    else:
                        message = f"The {side} side ran unguided, and its coverage is not known: {reason}"
                    self.warnings.append(Notice(name="no-probes", message=message))

    def _from_probes(self, side: SideName, exploration: Exploration) -> _BranchSet | None:
        probes = self._harness.sides[side].probes
        listed = [
            probes.reachable[each.name] for each in exploration.subject.operations if each.name in probes.reachable
        ]
        if not listed or side in exploration.confirmer.unprobed:
            return None
        identities = sorted({identity for each in listed for identity in each})
        reached = exploration.spectrum.first
        covered = {n for n in identities if feature_of(site_of(side, n), TAKEN) in reached}
        found = _BranchSet({n: self._branches[side][n] for n in identities}, set(covered))
        return self._within_reach(found, side, exploration)

    def _within_reach(self, found: _BranchSet, side: SideName, exploration: Exploration) -> _BranchSet:
        """Less the functions that no operation is sure to be able to call, and that no case did call."""
        probes, reached = self._harness.sides[side].probes, exploration.spectrum.first
        names = [each.name for each in exploration.subject.operations if each.name in probes.reachable]
        doubtful = {n for name in names for n in probes.doubtful.get(name, ())}
        for name in names if doubtful else ():
            doubtful -= set(probes.reachable[name]).difference(probes.doubtful.get(name, ()))
        unused = lines_of(probes.branches[n] for n in doubtful if feature_of(site_of(side, n), TAKEN) not in reached)
        return found.only([key for key, branch in found.branches.items() if (branch.file, branch.line) not in unused])

    def taken(self) -> list[Branch]:
        """The legacy side's branches that any case took, by its probes."""
        branches = self._harness.sides["legacy"].probes.branches
        features = {feature for each in self._explorations for feature in each.spectrum.first}
        return [branch for n, branch in enumerate(branches) if feature_of(site_of("legacy", n), TAKEN) in features]

    def measure(self) -> None:
        """Where a language has a coverage tool of its own, its figures stand in for those of the probes."""
        with ThreadPoolExecutor(len(SIDES)) as threads:
            for side, measuring in {side: threads.submit(self._measure_side, side) for side in SIDES}.items():
                try:
                    self._reach |= measuring.result()
                except (BuildError, SandboxError) as problem:
                    message = f"The {side} side's figures are those of the probes: {problem}"
                    self.warnings.append(Notice(name="no-coverage-tool", message=message))

    def _measure_side(self, side: SideName) -> dict[tuple[SideName, Exploration], _BranchSet]:
        # A library has thousands of cases that reached something, and the tool would take as long as the search.
        probed = [each for each in self._explorations if self._reach[side, each] and not each.subject.has_scripts]
        groups = [self._group(side, each) for each in probed]
        steps = sorted({name for names, _ in groups if len(names) > 1 for name in names})
        if not probed or not (found := self._harness.sides[side].measure([*groups, *(([name], []) for name in steps)])):
            return {}
        for name, measured in zip(steps, found[len(groups) :], strict=True):
            self._of_steps[side, name] = _BranchSet.of(measured).branches.keys()
        pairs = zip(probed, map(_BranchSet.of, found), strict=False)
        return {(side, each): self._within_reach(measured, side, each) for each, measured in pairs}

    def _group(self, side: SideName, exploration: Exploration) -> Group:
        probes, first = self._harness.sides[side].probes, exploration.spectrum.first
        reaching = (first.get(feature_of(site_of(side, n), TAKEN)) for n in range(len(probes.branches)))
        offering = (trial for feature, trial in first.items() if isinstance(feature, TakenOffer))
        trials = {id(trial): trial for trial in (*reaching, *offering, *exploration.spectrum.novelties[:1]) if trial}
        return [each.name for each in exploration.subject.operations], [trial.steps for trial in trials.values()]

    def _merged(self, side: SideName, explorations: Collection[Exploration]) -> _BranchSet | None:
        parts = [reach for each in explorations if (reach := self._reach.get((side, each)))]
        if not parts:
            return None
        branches = {key: branch for part in parts for key, branch in part.branches.items()}
        return _BranchSet(branches, set().union(*(part.covered for part in parts)), parts[0].measured_by)

    def of(self, explorations: Collection[Exploration]) -> Coverage:
        legacy, modern = (self._merged(side, explorations) for side in SIDES)
        return Coverage(legacy=legacy.figures() if legacy else None, modern=modern.figures() if modern else None)

    def whole(self) -> Coverage:
        return self.of(self._explorations)

    def _holding(self, operation: str) -> list[Exploration]:
        return [each for each in self._explorations if any(one.name == operation for one in each.subject.operations)]

    def _own(self, side: SideName, operation: str) -> _BranchSet | None:
        """The branches that the operation can reach, and what the cases that hold it reached."""
        holding = self._holding(operation)
        if operation not in self._harness.sides[side].probes.reachable or not (reach := self._merged(side, holding)):
            return None
        if all(len(each.subject.operations) == 1 for each in holding):
            return reach
        return reach.only([key for key in self._of_steps[side, operation] if key in reach.branches])

    @cached_property
    def _own_reaches(self) -> dict[SideName, dict[str, _BranchSet]]:
        names = [operation.name for operation in self._harness.selection.operations]
        return {side: {name: reach for name in names if (reach := self._own(side, name))} for side in SIDES}

    @cached_property
    def _unreached_weights(self) -> dict[SideName, Counter[object]]:
        """For each branch that no case reached: the summed weights of the operations that can call it."""
        weights: dict[SideName, Counter[object]] = {side: Counter() for side in SIDES}
        for side, reaches in self._own_reaches.items():
            covered = set().union(*(reach.covered for reach in reaches.values()))
            for reach in reaches.values():
                left = (key for key, branch in reach.branches.items() if branch.kind == "branch" and key not in covered)
                weights[side].update(dict.fromkeys(left, reach.weight()))
        return weights

    def of_operation(self, operation: str) -> Coverage:
        return Coverage(legacy=self._figures("legacy", operation), modern=self._figures("modern", operation))

    def _figures(self, side: SideName, operation: str) -> BranchCoverage | None:
        """What the operation's own cases reached, out of that and its share of what no case reached.

        Operations share code that each uses only in part. What only another one reached counts neither way, so a well
        tried helper cannot carry an operation, and a dead branch in it is not charged to every caller in full.
        """
        if not (own := self._own_reaches[side].get(operation)):
            return None
        weights, figures, weight = self._unreached_weights[side], own.figures(), own.weight()
        share = sum(weight / weights[key] for key in own.branches if key in weights)
        return figures.model_copy(update={"branches": figures.covered + round(share)})

    def is_limited_by_probes(self, operation: str | None = None) -> bool:
        """Whether the figures are only a lower bound, because the legacy side was too slow with probes to keep them."""
        explorations = self._holding(operation) if operation else self._explorations
        return any(
            not each.confirmer.modes["legacy"].probed or 2 * count >= each.searched
            for each in explorations
            if (count := each.confirmer.limits_from_probes["legacy"])
        )

    def unreached(self) -> Iterator[UnreachedBranch]:
        """Of the legacy side, in the order of the source."""
        reach = self._merged("legacy", self._explorations) or _BranchSet()
        left = [branch for key, branch in reach.branches.items() if key not in reach.covered and branch.kind != "entry"]
        for number, branch in enumerate(sorted(left, key=lambda branch: (branch.file, branch.line))):
            is_device = branch.kind == "device"
            yield UnreachedBranch(
                file=branch.file,
                line=branch.line,
                condition=branch.condition,
                arm=branch.arm,
                needs_device_error=is_device,
                closest=None if is_device or number >= _MOST_WITH_A_CASE else self._closest(branch),
            )

    def listings(self) -> list[Listing]:
        reach = self._merged("legacy", self._explorations) or _BranchSet()
        arms: dict[str, dict[int, set[bool]]] = defaultdict(lambda: defaultdict(set))
        dead: dict[str, set[int]] = defaultdict(set)
        for key, branch in reach.branches.items():
            arms[branch.file][branch.line].add(key in reach.covered)
            if branch.body and key not in reach.covered:
                dead[branch.file].update(range(branch.body[0], branch.body[1] + 1))
        return [
            Listing(
                file=file,
                reached=sorted(line for line, taken in lines.items() if taken == {True}),
                partly_reached=sorted(line for line, taken in lines.items() if len(taken) == 2),
                unreached=sorted(line for line in {*lines, *dead[file]} if True not in lines.get(line, ())),
            )
            for file, lines in sorted(arms.items())
        ]

    def progress(self) -> list[Progress]:
        """By the probes' count, as if the operations had taken turns case by case."""
        earliest: dict[int, int] = {}
        branches = self._branches["legacy"]
        for exploration in self._explorations:
            for identity in (n for n, branch in enumerate(branches) if branch.kind == "branch"):
                if turn := exploration.spectrum.first_numbers.get(feature_of(site_of("legacy", identity), TAKEN)):
                    earliest[identity] = min(turn, earliest.get(identity, turn))
        covered = {turn: count for count, turn in enumerate(sorted(earliest.values()), 1)}
        return [
            Progress(cases=sum(min(turn, each.searched) for each in self._explorations), covered=count)
            for turn, count in covered.items()
        ]

    def _closest(self, branch: Branch) -> dict[str, Value] | None:
        """The case that came nearest at the condition or, if none got that far, at the last one before it."""
        probes = self._harness.sides["legacy"].probes
        before = [
            (n, each) for n, each in enumerate(probes.branches) if each.file == branch.file and each.line <= branch.line
        ]
        for identity, other in sorted(before, key=lambda pair: -pair[1].line):
            for exploration in self._explorations:
                trial: Trial | None = exploration.spectrum.first.get(feature_of(site_of("legacy", identity), TAKEN))
                if trial:
                    near = exploration.corpus.near_misses
                    misses = [near[site] for n in other.comparisons if (site := site_of("legacy", n)) in near]
                    if misses and other.line == branch.line:
                        trial = exploration.subject.trial(min(misses, key=lambda miss: miss.distance).entry.value)
                    return exploration.subject.stored(trial)
        return None
