"""What one case reached, as a set of features."""

import re
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from operator import itemgetter

from modernize.engine.values.unusual import ORDINARY, Kinds
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.probes import ComparisonKind, ProbeMap, Record, Seen
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Deferred, Value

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

_TOKEN = re.compile(r"[\w-]{1,40}")
_MOST_RETURNED, _ROWS_OF_A_TABLE = 60, 12
"""Kept of each step for later ones to use. The newest come first, and more would mostly be the seed's."""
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


@dataclass
class StepObservation:
    """What one step of a workflow did on the legacy side."""

    path: int
    """A hash of the branches that the legacy side took, once or more often, and of how it ended."""
    has_changed_state: bool
    returned: list[Value]
    """What it gave back, for later steps to use."""
    rows: list[Mapping[str, Value]]
    """The last rows of each table, and the objects in its result."""
    may_have_logged_in: bool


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
    has_met_an_io_error: bool = False
    is_bulky: bool = False
    """The case holds so long a list or text that no other is made from it."""
    is_regression: bool = False
    """The case differs in a way that it did not on the port of the baseline."""


class Observer:
    """Turns the traces of a case, and what the probes recorded in them, into an observation."""

    def __init__(
        self, probes: Mapping[SideName, ProbeMap], literals: Collection[str], *, is_workflow: bool = False
    ) -> None:
        self._is_workflow = is_workflow
        self._probes = probes
        offsets = range(len(probes))
        self._sites = [range(offset, 2 * len(probes[SIDES[offset]].comparisons), 2) for offset in offsets]
        self._of_branch = [lru_cache(_MOST_REMEMBERED)(partial(_branch_features, offset)) for offset in offsets]
        self._of_comparison = [lru_cache(_MOST_REMEMBERED)(partial(_comparison_features, offset)) for offset in offsets]
        self.constants = {text.rstrip(" ").encode(errors="replace")[:64] for text in literals}
        """The texts in the source, as probes record them."""
        self._kinds: defaultdict[ComparisonKind, set[Site]] = defaultdict(set)
        for side, probe_map in probes.items():
            for identity, comparison in enumerate(probe_map.comparisons):
                self._kinds[comparison.kind].add(site_of(side, identity))

    def read(self, traces: Mapping[SideName, Sequence[Trace]]) -> Observation:
        observation = Observation()
        paths = [
            self._read_side(observation, offset, traces[side], self._probes[side]) for offset, side in enumerate(SIDES)
        ]
        observation.has_met_an_io_error = any(trace.io_error for trace in traces["legacy"])
        observation.paths = paths[0], paths[1]
        observation.features.update(("ending", ending) for trace in traces["legacy"] if (ending := rejection_of(trace)))
        if self._is_workflow:
            self._read_steps(observation, traces["legacy"])
        return observation

    def _read_steps(self, observation: Observation, traces: Sequence[Trace]) -> None:
        """A whole workflow takes nearly every branch, so what counts is each step's path, and what it follows."""
        state, last_change = None, 0
        for trace in traces:
            branches = Record().read(trace.probes, self._probes["legacy"]).branches
            taken = sorted((branch, times > 1) for branch, times in branches.items())
            path = zlib.crc32(repr((taken, rejection_of(trace))).encode(errors="replace"))
            files = {name: getattr(file, "data", file) for name, file in trace.channels.get("files", {}).items()}
            before, state = state, (files, trace.channels.get("db"))
            has_changed = before is not None and before != state
            returned = list(islice(_returned(trace), _MOST_RETURNED))
            observation.steps.append(
                StepObservation(path, has_changed, returned, _rows(trace), _may_have_logged_in(trace))
            )
            observation.features.add(("step", path))
            if has_changed:
                observation.features.add(("change", last_change, path))
                last_change = path

    def _read_side(self, observation: Observation, offset: int, traces: Sequence[Trace], probes: ProbeMap) -> int:
        record = Record()
        for trace in traces:
            record.read(trace.probes, probes)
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

    def sites_of(self, kind: ComparisonKind) -> set[Site]:
        return self._kinds[kind]

    def text_goal(self, site: Site, right: bytes) -> Feature:
        """What a text comparison reaches by coming out equal. Each constant of the source is a goal of its own."""
        return (site, right) if right in self.constants else feature_of(site, EQUAL)


def _branch_features(offset: int, entry: tuple[int, int]) -> list[int]:
    return [feature_of(2 * entry[0] + offset, kind) for kind in _REPEATS[min(entry[1], len(_REPEATS) - 1)]]


def _comparison_features(offset: int, entry: tuple[int, int]) -> list[int]:
    return [feature_of(2 * entry[0] + offset, outcome) for outcome in _OUTCOMES[entry[1] & 15]]


def _keep_the_nearest(numbers: dict[Site, Operands], sites: list[Site], record: Record) -> None:
    """For comparisons that stand several times: once for each step, or for each member that a value is sought among."""
    for site, (_, flags, left, right) in zip(sites, record.numbers, strict=True):
        seen, kept_left, kept_right = numbers[site]
        if kept_left == kept_right or 0 < abs(left - right) < abs(kept_left - kept_right):
            kept_left, kept_right = left, right
        numbers[site] = seen | flags, kept_left, kept_right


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


def _may_have_logged_in(trace: Trace) -> bool:
    """A session is kept where it cannot be seen. A page that is merely shown seldom changes it."""
    return not trace.failed and not (trace.channels.get("status") == 200 and trace.channels.get("result") is None)


def _rows(trace: Trace) -> list[Mapping[str, Value]]:
    tables, result = trace.channels.get("db"), trace.channels.get("result")
    lists = [*(tables.values() if isinstance(tables, dict) else ()), result if isinstance(result, list) else [result]]
    return [
        row for rows in lists if isinstance(rows, list) for row in rows[-_ROWS_OF_A_TABLE:] if isinstance(row, dict)
    ]


def _returned(trace: Trace) -> Iterator[Value]:
    headers = trace.channels.get("headers")
    yield from _scalars(trace.channels.get("result"))
    texts = [
        headers.get("location") if isinstance(headers, dict) else None,
        *map(trace.channels.get, ("stdout", "body")),
    ]
    for text in texts:
        if isinstance(text, str):
            tokens = dict.fromkeys(_TOKEN.findall(text[:20_000]))
            yield from (token for token in tokens if any(map(str.isdigit, token)))
    yield from _scalars(trace.channels.get("db"))


def _scalars(value: Value) -> Iterator[Value]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else reversed(value):
            yield from _scalars(item)
    elif value is not None and not isinstance(value, bool | bytes | Deferred):
        yield str(value) if isinstance(value, str) else value
