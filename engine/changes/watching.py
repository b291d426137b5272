"""Watches which parts of the change the cases run, and accepts the differences of those that are meant."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

from modernize.engine.changes.change import Change, Demand, Spot
from modernize.engine.changes.lines import Way, Ways
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.prefixes import Prefix
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.inference.omissions import Entrances
from modernize.engine.search.observations import TAKEN, Observation, feature_of, site_of
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.probes import Branch, Record
from modernize.formats.scripts import Script
from modernize.formats.trace import Trace
from modernize.languages.library import Library, is_in_focus
from modernize.oracles.mismatch import ComparisonRule, Judgement, Mismatch

ACCEPTED_CHANGE = "* when a case runs "
"""Starts the value of the `accept` rule that stands for one."""
_QUOTED = re.compile(r"""(['"])([^'"\\]{1,40})\1""")


class WatchingHarness(Harness):
    """A harness that knows the change."""

    def __init__(self, selection: Selection, change: Change, *, jobs: int) -> None:
        super().__init__(selection, jobs=jobs)
        self._change = change
        self._accepted = [each for each in change.demands if each.accepted_by]
        self._gated = [each for each in change.demands if not (each.accepted_by or each.is_a_mark)]
        self._loaded: dict[tuple[SideName, frozenset[str]], set[str]] = {}
        self._alone: defaultdict[str, set[Demand]] = defaultdict(set)
        """By subject: what ran in a case that met no accepted change."""
        self._beside: defaultdict[str, set[Demand]] = defaultdict(set)
        """What ran beside one, in a case that agreed."""
        self.entangled: set[Demand] = set()
        """What ran in a case whose difference was accepted, and may have had a share in that."""

    def judge(
        self, trial: Trial, legacy: Sequence[Trace], modern: Sequence[Trace], agreed: Prefix | None = None
    ) -> Judgement:
        judgement = super().judge(trial, legacy, modern, agreed)
        if not judgement.mismatches or not self._accepted:
            return judgement
        first = judgement.mismatches[0]
        # A script's probes all come with its last line.
        end = None if self.bundle.operations[trial.steps[0].operation].is_library else first.step + 1
        traces: dict[SideName, Sequence[Trace]] = {"legacy": legacy[:end], "modern": modern[:end]}
        if met := self.run_by(trial, traces, self._accepted):
            entry, operation = min(str(each.accepted_by) for each in met), trial.steps[first.step].operation
            reason = self._change.acceptances.reason_of(entry) or None
            judgement.hidden[ComparisonRule("accept", ACCEPTED_CHANGE + entry, reason, operation, first)] = 1
            judgement.mismatches = []
        return judgement

    def library(self, operation: str) -> Library:
        """Less what was removed, which has a finding of its own or is accepted."""
        if operation in self._libraries:
            return self._libraries[operation]
        library, labels = super().library(operation), self._change.removed_labels()

        def is_kept(label: str) -> bool:
            return not labels or not is_in_focus(label, labels)

        gone = {name for name, label in library.names.items() if not is_kept(label)}
        gone.update(each.reference or each.name for each in library.callees if not is_kept(each.label))
        library.callees = [each for each in library.callees if is_kept(each.label)]
        library.members = {kind: [each for each in own if is_kept(each.label)] for kind, own in library.members.items()}
        library.names = {name: label for name, label in library.names.items() if name not in gone}
        library.facts = [(label, term) for label, term in library.facts if is_kept(label)]
        library.scripts = [script for script in library.scripts if not _names_any(script, gone)]
        library.changed = [piece.label for piece in self._change.targets]
        for method in self._change.overrides():
            members = library.members.get(method.owner, [])
            for number, inherited in enumerate(members):
                if inherited.name == method.name:
                    members[number] = replace(inherited, label=method.label, owner=method.owner)
                    library.callees.append(members[number])
                    library.changed.append(method.label)
        library.texts = sorted({text for line in self._changed_lines() for _, text in _QUOTED.findall(line)})
        return library

    def _changed_lines(self) -> Iterator[str]:
        edits = self._change.edits
        for edit, side in product(edits.all, SIDES):
            if (piece := edit.on(side)) and (statements := edit.statements.get(side)):
                lines = edits.sides[side].root.text(piece.file).split("\n")
                yield from (line for each in statements for line in lines[each.line - 1 : each.last_line])

    def watch(self, subject: Subject, result: TrialResult, mismatches: list[Mismatch]) -> None:
        alone = self._alone[subject.name]
        if not (waiting := [each for each in self._gated if each not in alone]):
            return
        if not (ran := self.run_by(result.trial, result.traces, waiting)):
            return
        if any(rule.value.startswith(ACCEPTED_CHANGE) for rule in result.judgement.hidden):
            self.entangled |= ran
        elif self.run_by(result.trial, result.traces, self._accepted):
            self._beside[subject.name] |= ran
        else:
            alone |= ran

    def tested_by(self, subjects: Iterable[str]) -> set[Demand]:
        return {each for name in subjects for each in self._alone[name] | (self._beside[name] - self.entangled)}

    def labels_met_by(self, observation: Observation) -> list[str]:
        """Of the changed pieces that a case may have run."""

        def is_met(spot: Spot) -> bool:
            if not (way := self._ways.get(spot)):
                return False
            features = (feature_of(site_of(spot.side, each), TAKEN) for each in way.guards)
            return not way.guards or any(each in observation.features for each in features)

        demands = (each for each in self._change.demands if not each.accepted_by and any(map(is_met, each.spots)))
        return [label for label in dict.fromkeys(each.label for each in demands) if label not in self._change.added]

    def run_by(
        self, trial: Trial, traces: Mapping[SideName, Sequence[Trace]], demands: Collection[Demand]
    ) -> set[Demand]:
        ran: set[Demand] = set()
        for side in {spot.side for demand in demands for spot in demand.spots}:
            for step, trace in zip(trial.steps, traces[side], strict=False):
                counts = Record().read(trace.probes, self.sides[side].probes).branches
                loaded = self._files_loaded(side, step.operation, counts)
                place = re.fullmatch(r"(.+), line (\d{1,7})", (trace.failure and trace.failure.place) or "")
                for demand in demands:
                    for spot in (each for each in demand.spots if each.side == side and each in self._ways):
                        file = spot.piece.file
                        failed_at = int(place[2]) if place and place[1] == file else None
                        if self._ways[spot].was_taken(counts, is_loaded=file in loaded, failed_at=failed_at):
                            ran.add(demand)
                            break
        return ran

    @cached_property
    def _ways(self) -> dict[Spot, Way]:
        """Of the spots that probes can show."""
        branches: defaultdict[tuple[SideName, str], dict[int, Branch]] = defaultdict(dict)
        for side in SIDES:
            for identity, branch in enumerate(self.sides[side].probes.branches):
                branches[side, branch.file][identity] = branch
        files: dict[tuple[SideName, str], Ways] = {}
        ways = {}
        for spot in (spot for demand in self._change.demands if not demand.obstacle for spot in demand.spots):
            side, file = key = spot.side, spot.piece.file
            if key not in files:
                files[key] = Ways(self._change.edits.sides[side].listing(file).statements, branches[key])
            way = files[key].to(spot.statement)
            if way.guards or way.own or spot.piece.kind not in ("function", "method"):
                ways[spot] = way
        return ways

    def _files_loaded(self, side: SideName, operation: str, counts: Mapping[int, int]) -> set[str]:
        """Those whose statements outside any function have run. Not every file has a probe there."""
        probes, graph = self.sides[side].probes, self._change.edits.sides[side].users.graph
        if operation not in probes.reachable:
            return set()
        key = side, frozenset(probes.branches[each].file for each in counts) | self._entry_files[side, operation]
        if key not in self._loaded:
            files = list(key[1])
            for file in files:
                files += sorted(set(self._loaded_by(side, file)) - set(files))
            without_probes = {file for file in graph.in_file for reason in probes.left_out if reason.startswith(file)}
            self._loaded[key] = set(files) - without_probes
        return self._loaded[key]

    def _loaded_by(self, side: SideName, file: str) -> Iterator[str]:
        graph = self._change.edits.sides[side].users.graph
        for piece in graph.in_file.get(file, ()):
            if piece.kind == "file":
                yield from piece.loads
            elif piece.kind in ("program", "copybook"):
                yield from (each.file for each in graph.used_by(piece) if each.kind == "copybook")

    @cached_property
    def _entry_files(self) -> dict[tuple[SideName, str], set[str]]:
        found = {}
        for side in SIDES:
            entrances = Entrances(self._change.edits.sides[side].users.graph)
            for operation in self.selection.operations:
                found[side, operation.name] = {piece.file for piece in entrances.of(operation.bindings[side])}
        return found


def _names_any(script: Script, names: Collection[str]) -> bool:
    return any(term.kind in ("name", "member") and term.label in names for line in script for term in line.walk())
