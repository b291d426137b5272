"""Takes the targets of one search in turn, the least reached first, and solves for each from cases of the corpus."""

import contextlib
import heapq
import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import ABOVE, BELOW, EQUAL, TAKEN, Site, feature_of, site_of
from modernize.engine.search.strategy import SearchContext
from modernize.engine.solver.case_inputs import CaseInputs
from modernize.engine.solver.targets import SourceLine, Target, Way, source_line, targets_in
from modernize.engine.solver.witnesses import Witness, WorkCounter, room_for_terms
from modernize.engine.values.trees import OutsideDomainError, Path, with_changes
from modernize.formats.domains import value_at
from modernize.formats.errors import BuildError
from modernize.formats.operations import CheckedOperation
from modernize.formats.values import Value
from modernize.languages.rules import NoEntry
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import symbol
from modernize.languages.symbolic.terms import Term, and_, conjuncts, walk

if TYPE_CHECKING:
    from modernize.engine.solver.solver import Solver

_FUEL = 15_000
"""Statements that are run on symbols for one operation, which takes about two seconds. Later code gets no targets."""
_OFTEN = 8
"""Cases. A boundary that the others have met so often needs no help, unless more must hold with it."""
_PATHS = {"branch": 1, "equal": 3, "beside": 1, "half": 2, "at limit": 1, "past limit": 2}
"""On how many paths each kind of target is met. On one, its outcome may well be hidden by what follows."""
_MOST_FAILURES = 7
"""For one target. Each start pins other values, but most targets that fail so often cannot be met."""
_WORK_FOR_AN_ATTEMPT = 60_000
_STARTS_COMPARED, _EXEMPLARS_CHECKED = 3, 8
"""Cases that a target is worked out on, to find a near start and to see whether it is met. Each costs its terms."""
_CASES_AT_ONCE = 8
"""Z3's memory is given back after each such batch."""
_LIMITS, _CASES_BEFORE_LIMITS = ("at limit", "past limit"), 2000
"""These wait for so many cases, or half the budget. Most limits cannot be passed, which is dear to find out."""
_LATER, _LATER_IF_REACHED = {"beside": 2, "past limit": 2, "at limit": 3}, 1
"""Added to the number of attempts when targets are ranked. Most faults at a boundary show right on it."""


@dataclass(eq=False)
class _Progress:
    """A target of one operation, and how solving for it has gone."""

    operation: str
    target: Target
    met_on: set[int] = field(default_factory=set)
    """The legacy paths of the cases that met it, or that one which meets it was made from."""
    attempts: int = 0
    failures: int = 0


@dataclass(frozen=True)
class _Start:
    """A step of a case in the corpus, with the values of the terms in it."""

    step: Path
    inputs: CaseInputs
    witness: Witness


class Pursuit:
    """The targets of one search, and the solver that works on them."""

    def __init__(self, context: SearchContext) -> None:
        assert context.harness and context.subject
        self._context, self._harness, self._subject = context, context.harness, context.subject
        self._corpus, self._random = context.corpus, context.sampler.random
        self._legacy = context.harness.running["legacy"]
        self._meter = WorkCounter()
        self._start = lru_cache(2 * _EXEMPLARS_CHECKED)(self._start_in)
        self._branches: defaultdict[SourceLine, list[Site]] = defaultdict(list)
        self._comparisons: defaultdict[SourceLine, defaultdict[str, list[Site]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for identity, branch in enumerate(self._legacy.probes.branches):
            if branch.kind == "branch":
                self._branches[source_line(branch.file, branch.line)].append(site_of("legacy", identity))
        for identity, each in enumerate(self._legacy.probes.comparisons):
            self._comparisons[source_line(each.file, each.line)][each.kind].append(site_of("legacy", identity))
        with room_for_terms():
            self._targets = [each for operation in self._subject.operations for each in self._targets_of(operation)]
        self._arms = [each for each in self._targets if each.target.kind == "branch"]
        self._waiting: list[tuple[float, int]] = []
        self._take_up(are_limits=False)
        self._has_limits = False

    def _take_up(self, *, are_limits: bool) -> None:
        for position, each in enumerate(self._targets):
            if (each.target.kind in _LIMITS) is are_limits:
                heapq.heappush(self._waiting, (self._rank(each), position))

    def _targets_of(self, operation: CheckedOperation) -> list[_Progress]:
        domains = self._harness.operation_subject(operation.name).inputs.fields
        inputs = {name: symbol(name, domain) for name, domain in domains.items()}
        given = Given(operation, inputs, self._subject.is_workflow, _FUEL // len(self._subject.operations))
        try:
            run, lines = self._legacy.rule_reader.execute(given)
        except (BuildError, NoEntry):
            return []
        return [_Progress(operation.name, target) for target in targets_in(run.visits, lines)]

    @cached_property
    def _solver(self) -> "Solver":
        # Z3 takes time and memory to load, and many programs leave it nothing to do.
        from modernize.engine.solver.solver import Solver

        return Solver(self._meter, self._random)

    def cases(self, until: int) -> list[Value]:
        """A few, or none for now. It starts no attempt once all its work has come to `until`."""
        found: list[Value] = []
        if not self._has_limits and self._corpus.cases >= min(self._context.cases // 2, _CASES_BEFORE_LIMITS):
            self._has_limits = True
            self._take_up(are_limits=True)
        if not self._waiting or self._meter.spent >= until or not self._corpus.cases:
            return found
        with room_for_terms():
            while self._waiting and self._meter.spent < until and len(found) < _CASES_AT_ONCE:
                _, position = heapq.heappop(self._waiting)
                if self._is_open(progress := self._targets[position]):
                    found += self._attempt(progress)
                    heapq.heappush(self._waiting, (self._rank(progress), position))
        if "_solver" in vars(self):
            self._solver.rest()
        return found

    def _sites(self, target: Target) -> list[Site]:
        """The probes at its line that may stand for it."""
        sites = self._comparisons[target.line]
        if target.kind == "half":
            return sites["half"]
        # The decision of an ON SIZE ERROR has only the probe of its limit.
        return sites["limit"] if target.kind in _LIMITS or not sites["test"] else sites["test"]

    def _hits(self, target: Target) -> int:
        """How many cases have reached it, going by the least reached of the probes that may stand for it."""
        corpus = self._corpus
        if target.kind == "branch":
            return _OFTEN if all(corpus.has_seen(site, TAKEN) for site in self._branches[target.line]) else 0
        counts = []
        for site in self._sites(target):
            equal, above = (corpus.hits[feature_of(site, outcome)] for outcome in (EQUAL, ABOVE))
            if target.kind not in _LIMITS:
                counts.append(equal)
            # Where a limit was met, both its sides were tried. A limit of zero is that of a sign or a divisor.
            elif not equal and (site not in corpus.near_misses or corpus.near_misses[site].operands[2]):
                counts.append(above if target.kind == "past limit" else _OFTEN * (not above))
        return min(counts, default=_OFTEN)

    def _rank(self, progress: _Progress) -> float:
        later = _LATER_IF_REACHED if self._hits(progress.target) else 0
        return progress.attempts + later + _LATER.get(progress.target.kind, 0)

    def _is_open(self, progress: _Progress) -> bool:
        target = progress.target
        if not target.ways or progress.failures >= _MOST_FAILURES:
            return False
        if self._hits(target) >= _OFTEN and not (target.needs_more and self._sites(target)):
            return False
        if not progress.attempts:
            if self._is_private(target):
                return False
            for entry in self._exemplars(target, (EQUAL,)):
                start = self._start(entry, progress.operation)
                if start and any(_is_met(way, start.witness) for way in target.ways):
                    progress.met_on.add(entry.observation.paths[0])
        return len(progress.met_on) < _PATHS[target.kind]

    def _is_private(self, target: Target) -> bool:
        """Whether it rests on a value from a private file, which an answer could give away."""
        if not (private := self._context.private):
            return False
        terms = walk(*(goal for way in target.ways for goal in way.goals()))
        self._meter.spent += len(terms) // 2
        return any(term.detail in private for term in terms if term.is_constant)

    def _exemplars(self, target: Target, outcomes: tuple[int, ...]) -> list[CorpusEntry]:
        features = (feature_of(site, outcome) for site in self._sites(target) for outcome in outcomes)
        entries = dict.fromkeys(entry for feature in features for entry in self._corpus.entries_with(feature))
        ordinary = [entry for entry in entries if not entry.observation.unusual]
        return self._random.sample(ordinary, min(len(ordinary), _EXEMPLARS_CHECKED))

    def _start_in(self, entry: CorpusEntry, operation: str) -> _Start | None:
        steps = [path for path, name in self._subject.step_paths(entry.value) if name == operation]
        if not steps:
            return None
        domain, given = self._harness.operation_subject(operation).inputs, value_at(entry.value, steps[-1])["inputs"]
        inputs = CaseInputs(domain, given, self._context.sampler, self._meter)
        # Most tests that could not be followed are for an exception, or for one more turn of a loop.
        return _Start(steps[-1], inputs, inputs.witness(unknown_tests=False))

    def _near_start(self, progress: _Progress, goals: list[Term]) -> tuple[CorpusEntry, _Start] | None:
        """Of a few cases, the one that meets most of the goals. Those that came nearest at the line are among them."""
        corpus, target = self._corpus, progress.target
        nearest = [corpus.near_misses[site].entry for site in self._sites(target) if site in corpus.near_misses]
        entries = [*nearest, *self._exemplars(target, (BELOW, EQUAL, ABOVE)), corpus.pick_rare(), corpus.pick()]
        fresh = [each for each in entries if each.observation.paths[0] not in progress.met_on] or entries
        chosen = self._random.sample(fresh, min(len(fresh), _STARTS_COMPARED))
        if target.kind not in ("branch", "half") and progress.attempts % 2:
            # From close by, a fine input can land on a threshold, and a factor that gets pinned is large enough.
            chosen = heapq.nsmallest(_STARTS_COMPARED, dict.fromkeys(fresh), key=partial(self._gap, target))
        starts = [(entry, start) for entry in chosen if (start := self._start(entry, progress.operation))]
        return min(starts, key=lambda pair: sum(pair[1].witness(goal) is not True for goal in goals), default=None)

    def _gap(self, target: Target, entry: CorpusEntry) -> float:
        """How far the case was from equal, at the least reached of the target's comparisons."""
        numbers = entry.observation.numbers
        sites = [site for site in self._sites(target) if site in numbers]
        if not sites:
            return math.inf
        _, left, right = numbers[min(sites, key=self._corpus.times_equal)]
        return abs(left - right)

    def _attempt(self, progress: _Progress) -> list[Value]:
        ways = progress.target.ways
        way = ways[progress.failures % len(ways)]
        progress.attempts += 1
        goals = conjuncts(and_(*way.goals()))
        if near := self._near_start(progress, goals):
            entry, start = near
            witness = start.witness
            if progress.target.kind == "past limit":
                # It asks for no exact value, so a number that is not known need not stand in the way.
                witness = start.inputs.witness(unknown_tests=False, unknown_numbers=0)
            if found := self._solver.solve(goals, witness, _WORK_FOR_AN_ATTEMPT, self._detour(progress)):
                # The same path again is no progress, but it must not keep the target open for ever.
                progress.failures += entry.observation.paths[0] in progress.met_on
                progress.met_on.add(entry.observation.paths[0])
                with contextlib.suppress(OutsideDomainError):
                    changes = {(*start.step, "inputs"): start.inputs.changed_to(found)}
                    return [with_changes(self._context.domain, entry.value, changes)]
            elif self._solver.is_hopeless:
                ways.remove(way)
        progress.failures += 1
        return []

    def _detour(self, progress: _Progress) -> list[Term]:
        """For a target that was met before: some branch to take as well, so that its path is another."""
        if not progress.met_on or not self._arms:
            return []
        other = self._random.choice(self._arms)
        if other.operation != progress.operation or not other.target.ways or self._is_private(other.target):
            return []
        return [and_(*other.target.ways[0].goals())]


def _is_met(way: Way, witness: Witness) -> bool:
    return all(witness(goal) is True for goal in reversed(way.goals()))
