"""What one case reached, as a set of features."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from operator import itemgetter

from modernize.engine.values.unusual import ORDINARY, Kinds
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.probes import ComparisonKind, ProbeMap, Record, Seen
from modernize.formats.trace import Outcome, Trace

Site = int
"""A branch or a comparison of one side: twice its id, plus one on the modern side."""
Feature = Hashable
"""Something that a case can reach, such as a branch or one outcome of a comparison."""
Operands = tuple[int, float, float]
"""Of a comparison of numbers: its flags, then the left and the right operand."""
TextOperands = tuple[Site, int, bytes, bytes]
"""Of a comparison of text: its site, its flags, then the left and the right operand."""

BELOW, EQUAL, ABOVE, PATTERN = map(int, (Seen.BELOW, Seen.EQUAL, Seen.ABOVE, Seen.PATTERN))

# A feature is mostly an integer, since hundreds are handled for every case: a site times 16, plus one of these.
TAKEN = 0
_OUTCOMES = [[bit for bit in (BELOW, EQUAL, ABOVE) if flags & bit] for flags in range(16)]
_FIRST_COUNTS = (2, 3, 4, 6, 10, 32)
"""Where each bucket of repeats begins. The buckets follow the outcomes of a comparison, as numbers from 8 on."""
_REPEATS = [[TAKEN], [TAKEN], *([TAKEN, 7 + bisect(_FIRST_COUNTS, count)] for count in range(2, _FIRST_COUNTS[-1] + 1))]
"""By how often a branch was taken. A loop's second turn and its tenth are each worth reaching."""

_ENTRIES_OF_STEPS = 1_500_000
"""Bounds the steps whose observations are cached, by the probes that there are. Most cases start as others did."""
_MOST_STEPS = 3000
_ORDERINGS = ("<", ">", "GREATER", "LESS")
_MOST_REMEMBERED = 50_000
"""Records whose features are cached, at 300 bytes each. It is enough for a program of 20,000 lines."""
_ID, _ID_AND_FLAGS, _FLAGS_AND_OPERANDS = itemgetter(0), itemgetter(0, 1), itemgetter(1, 2, 3)


def site_of(side: SideName, identity: int) -> Site:
    return 2 * identity + SIDES.index(side)


def side_and_id(site: Site) -> tuple[SideName, int]:
    return SIDES[site & 1], site >> 1


def feature_of(site: Site, outcome: int) -> int:
    return site * 16 + outcome


def site_and_outcome(feature: int) -> tuple[Site, int]:
    return divmod(feature, 16)


def is_equality(feature: Feature) -> bool:
    """Whether it is a comparison coming out equal. For a constant text, that is a pair of the site and the text."""
    if isinstance(feature, tuple):
        return isinstance(feature[0], int)
    return isinstance(feature, int) and site_and_outcome(feature)[1] == EQUAL


@dataclass(frozen=True)
class TakenOffer:
    """A feature of a journey through windows, where a button's command is often a lambda, which has no probe."""

    kind: str
    label: str
    number: int


@dataclass
class StepObservation:
    """What one step of a workflow did."""

    reached: "Observation"
    """It may be shared with other steps, so nothing may change it."""
    legacy: Trace
    modern: Trace
    differs: bool = False


@dataclass
class Observation:
    """What one case reached on the two sides."""

    features: set[Feature] = field(default_factory=set)
    numbers: dict[Site, Operands] = field(default_factory=dict)
    texts: list[TextOperands] = field(default_factory=list)
    paths: tuple[int, int] = (0, 0)
    """A hash of the branches that each side took."""
    steps: list[StepObservation] = field(default_factory=list)
    """For a workflow alone."""
    unusual: Kinds = ORDINARY
    """The unusual kinds of value that the case holds."""
    lists_with_one_order: frozenset[str] = frozenset()
    """The input lists that hold at most one item. It is set only for a case that differs."""
    has_met_an_io_error: bool = False
    has_drawn: bool = False
    """A side drew random numbers."""
    is_bulky: bool = False
    """The case holds so long a list or text that no other is made from it."""
    differs: bool = False
    has_passed_a_limit: bool = False
    is_regression: bool = False
    """The case differs in a way that it did not on the port of the baseline."""


class Observer:
    """Turns the traces of a case, and what the probes recorded in them, into an observation."""

    def __init__(
        self,
        probes: Mapping[SideName, ProbeMap],
        literals: Collection[str],
        *,
        is_workflow: bool = False,
        has_scripts: bool = False,
    ) -> None:
        self._keeps_steps = is_workflow or has_scripts
        self._is_workflow = is_workflow
        self._probes = probes
        offsets = range(len(probes))
        self._sites = [range(offset, 2 * len(probes[SIDES[offset]].comparisons), 2) for offset in offsets]
        self._of_branch = [lru_cache(_MOST_REMEMBERED)(partial(_branch_features, offset)) for offset in offsets]
        self._of_comparison = [lru_cache(_MOST_REMEMBERED)(partial(_comparison_features, offset)) for offset in offsets]
        self.constants = {text.rstrip(" ").encode(errors="replace")[:64] for text in literals}
        """The texts in the source, as probes record them."""
        size = sum(len(each.branches) + len(each.comparisons) for each in probes.values())
        self._of_step = lru_cache(min(_MOST_STEPS, _ENTRIES_OF_STEPS // (size + 1)))(self._read_step)
        self._kinds: defaultdict[ComparisonKind, set[Site]] = defaultdict(set)
        for side, probe_map in probes.items():
            for identity, comparison in enumerate(probe_map.comparisons):
                self._kinds[comparison.kind].add(site_of(side, identity))

    def read(self, traces: Mapping[SideName, Sequence[Trace]]) -> Observation:
        observation = self._read_steps(traces)
        observation.has_met_an_io_error = any(trace.io_error for trace in traces["legacy"])
        return observation

    def _read_steps(self, traces: Mapping[SideName, Sequence[Trace]]) -> Observation:
        pairs = zip(traces["legacy"], traces["modern"], strict=True)
        if not self._keeps_steps and len(traces["legacy"]) == 1:
            [(legacy, modern)] = pairs
            return self._read_step(legacy.probes, modern.probes, rejection_of(legacy))
        steps = [
            StepObservation(self._of_step(old.probes, new.probes, rejection_of(old)), old, new) for old, new in pairs
        ]
        whole = Observation(steps=steps)
        for step in steps:
            _add_step(whole, step.reached)
            if self._is_workflow:
                # A whole workflow takes nearly every branch, so the path of each step counts too.
                whole.features.add(("step", step.reached.paths[0]))
        whole.texts = list(dict.fromkeys(whole.texts))
        return whole

    def _read_step(self, legacy: bytes, modern: bytes, ending: str | None) -> Observation:
        observation = Observation({("ending", ending)} if ending else set())
        observation.paths = self._read_side(observation, 0, legacy), self._read_side(observation, 1, modern)
        return observation

    def _read_side(self, observation: Observation, offset: int, recorded: bytes) -> int:
        record = Record().read(recorded, self._probes[SIDES[offset]])
        # This runs for every case over hundreds of entries, so it keeps its loops in C.
        features, numbers, of_comparison = observation.features, observation.numbers, self._of_comparison[offset]
        features.update(*map(self._of_branch[offset], record.branches.items()))
        features.update(*map(of_comparison, map(_ID_AND_FLAGS, record.numbers)))
        sites = list(map(self._sites[offset].__getitem__, map(_ID, record.numbers)))
        before = len(numbers)
        numbers.update(zip(sites, map(_FLAGS_AND_OPERANDS, record.numbers), strict=True))
        if len(numbers) - before < len(sites):
            _keep_the_nearest(numbers, sites, record)
        for n, flags, left_text, right_text in record.texts:
            site = 2 * n + offset
            observation.texts.append((site, flags, left_text, right_text))
            features.update(of_comparison((n, flags)))
            if flags & EQUAL and right_text in self.constants:
                features.add((site, right_text))
        return hash(frozenset(record.branches))

    @cached_property
    def minor_features(self) -> set[Feature]:
        """Those that tell little of what a step did: long loops, and on which side a test for equality failed."""
        minor: set[Feature] = set()
        for side, probes in self._probes.items():
            for identity in range(len(probes.branches)):
                minor.update(feature_of(site_of(side, identity), repeats[-1]) for repeats in _REPEATS[4:])
            for identity, comparison in enumerate(probes.comparisons):
                if "=" in comparison.text and not any(word in comparison.text for word in _ORDERINGS):
                    minor.update(feature_of(site_of(side, identity), outcome) for outcome in (BELOW, ABOVE))
        return minor

    def sites_of(self, kind: ComparisonKind) -> set[Site]:
        return self._kinds[kind]

    def text_goal(self, site: Site, right: bytes) -> Feature:
        """What a text comparison reaches by coming out equal. Each constant of the source is a goal of its own."""
        return (site, right) if right in self.constants else feature_of(site, EQUAL)


def _branch_features(offset: int, entry: tuple[int, int]) -> list[int]:
    return [feature_of(2 * entry[0] + offset, kind) for kind in _REPEATS[min(entry[1], len(_REPEATS) - 1)]]


def _comparison_features(offset: int, entry: tuple[int, int]) -> list[int]:
    return [feature_of(2 * entry[0] + offset, outcome) for outcome in _OUTCOMES[entry[1] & 15]]


def _add_step(whole: Observation, step: Observation) -> None:
    whole.features |= step.features
    whole.texts += step.texts
    whole.paths = hash((whole.paths[0], step.paths[0])), hash((whole.paths[1], step.paths[1]))
    numbers = whole.numbers
    for site, operands in step.numbers.items():
        if (kept := numbers.setdefault(site, operands)) != operands:
            numbers[site] = _nearer(kept, *operands)


def _nearer(kept: Operands, flags: int, left: float, right: float) -> Operands:
    seen, kept_left, kept_right = kept
    if kept_left == kept_right or 0 < abs(left - right) < abs(kept_left - kept_right):
        return seen | flags, left, right
    return seen | flags, kept_left, kept_right


def _keep_the_nearest(numbers: dict[Site, Operands], sites: list[Site], record: Record) -> None:
    """For comparisons that stand several times: once for each member that a value is sought among."""
    for site, (_, flags, left, right) in zip(sites, record.numbers, strict=True):
        numbers[site] = _nearer(numbers[site], flags, left, right)


def rejection_of(trace: Trace) -> str | None:
    """How the code turned the case down, if it said so in a way that every program does."""
    channels = trace.channels
    if trace.outcome is not Outcome.FINISHED:
        return str(trace.outcome)
    if channels.get("error"):
        return f"the error {channels['error']!s:.60}"
    if "status" in channels and trace.failed:
        return f"HTTP {channels['status']}"
    return f"exit {code}" if isinstance(code := channels.get("exit"), int) and 0 < code < 256 else None
