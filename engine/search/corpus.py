"""The corpus: the cases from which strategies make new ones, and all that the cases of one search have reached."""

import math
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from random import Random

from modernize.engine.search.observations import (
    ABOVE,
    BELOW,
    EQUAL,
    Feature,
    Observation,
    Operands,
    Site,
    feature_of,
    is_equality,
    site_and_outcome,
)
from modernize.engine.search.slopes import Slopes
from modernize.formats.values import Value

_EXEMPLARS = 4
"""Cases kept for each feature. More give more variety to start from, and take more memory."""
_COMMON = 300
"""Past so many cases, a feature needs no more help."""
_CASES_FOR_A_RECOUNT = 32
"""Looking for features that have become common takes a pass over all the rare ones, so it is not done every time."""
_ENOUGH_AGREEING = 20
"""Cases on which the sides agree. With fewer to start from, as under a wrong heading, those that differ must serve."""
_RECENT = 200
"""More than are under way at once, so that a run of alike cases does not crowd out the rest."""
_MOST_PATHS = 50_000
"""Bounds the memory of a program in which every case takes a path of its own."""
_MOST_COMPARISONS = 400
"""Of a case that is kept. Each takes 250 bytes, and a large program makes ten thousand in every case."""
_RIVALS_FOR_RARITY, _RIVALS_FOR_NEARNESS = (2, 8, 24), (8, 64)
"""Sizes of tournaments. A large one nearly always picks the best, and a small one gives the others a turn."""
_NEAR, _RECENT_ONLY, _ODD = 0.2, 0.08, 0.1
"""Shares of parents that are near misses, merely recent, and odd pairs of paths. The rest reach rare features."""
_WEAR_OF_A_PICK = 0.05
"""Of an attempt at a near miss. One mutation is a far weaker try than a round of solving."""
_REAL_PROGRESS = 0.8
"""A distance that falls below this share of the last one earns back half of the attempts."""
_PENALTY_IF_STEPPED_OVER, _PENALTY_IF_MET = 0.15, 4
"""A threshold that was passed both ways can most likely be met. One that was met only lacks a side."""


@dataclass(eq=False)
class CorpusEntry:
    """A case that has run, with what it reached."""

    value: Value
    observation: Observation
    """Whole while strategies learn from it. That of a large program is then cut down to some of its comparisons."""
    new_features: Collection[Feature] = ()
    """Those that no earlier case had."""
    reached: int = 0
    """Its features, as one bit for each in the order of their discovery."""


@dataclass
class NearMiss:
    """The case that came nearest at a comparison which has not yet gone all three ways."""

    entry: CorpusEntry
    operands: Operands
    distance: float
    penalty: float = 1
    attempts: float = 0

    @property
    def effort(self) -> float:
        """What has been spent on it in vain. The less, the more another attempt promises."""
        return (self.attempts + 1) * self.penalty


class Corpus:
    """Keeps cases for each feature and each near miss, and picks among them."""

    def __init__(self, random: Random, private_numbers: Collection[float] = ()) -> None:
        self._random = random
        self._private_numbers = private_numbers
        self.cases = 0
        self.last_progress = 0
        """The number of the latest case in which a strategy saw something new that is no feature."""
        self.hits: Counter[Feature] = Counter()
        self.novel: list[CorpusEntry] = []
        """Each case that reached something new."""
        self.recent: deque[CorpusEntry] = deque(maxlen=_RECENT)
        self.near_misses: dict[Site, NearMiss] = {}
        self.slopes = Slopes()
        self.withheld: set[Site] = set()
        """Comparisons with a value from a private file, which no strategy may copy."""
        self._features: list[Feature] = []
        self._positions: dict[Feature, int] = {}
        self._rare: set[Feature] = set()
        self.has_every_ordinary_case = False
        """No strategy can find another."""
        self._unusual_only: set[Feature] = set()
        """The features that no ordinary case has reached."""
        self._differing_only: set[Feature] = set()
        """Those that no case has reached on which the sides agree."""
        self._agreeing = 0
        self._exemplars: list[dict[Feature, CorpusEntry]] = [{} for _ in range(_EXEMPLARS)]
        self._picks: Counter[Feature] = Counter()
        self._reached_with: dict[Feature, int] = {}
        """For each comparison that has seldom come out equal, the bits of all that those cases reached."""
        self._odd: deque[CorpusEntry] = deque(maxlen=_RECENT)
        self._path_pairs: set[tuple[int, int]] = set()
        self._paths: set[int] = set()

    def add(self, value: Value, observation: Observation) -> CorpusEntry:
        entry = CorpusEntry(value, self._without_private_numbers(observation))
        features = observation.features
        self.cases += 1
        if not self._positions.keys() >= features:
            self._add_features(entry)
        self.hits.update(features)
        entry.reached = self._as_bits(features)
        if not self._is_fit_parent(observation) and self.recent:
            return entry
        self.recent.append(entry)
        if self._is_odd_pair(observation.paths):
            self._odd.append(entry)
        # The newest cases stay, so that the search wanders over all that reaches a feature.
        self._exemplars[self.cases % _EXEMPLARS].update(dict.fromkeys(self._rare & features, entry))
        for feature in self._reached_with.keys() & features:
            self._reached_with[feature] |= entry.reached
        self._note_distances(entry)
        if not self.cases % _CASES_FOR_A_RECOUNT:
            for feature in [each for each in self._rare if self.hits[each] >= _COMMON]:
                self._rare.remove(feature)
                self._reached_with.pop(feature, None)
        return entry

    def _is_fit_parent(self, observation: Observation) -> bool:
        """One that is unusual, or differs, is fit only for what no other reaches.

        Its offspring are like it. They would crowd out the ordinary cases, or hide other faults behind a known one.
        """
        features = observation.features
        if not observation.unusual:
            self._unusual_only -= self._unusual_only & features
        elif features.isdisjoint(self._unusual_only):
            return False
        if not observation.differs:
            self._agreeing += 1
            self._differing_only -= self._differing_only & features
            return True
        return self._agreeing < _ENOUGH_AGREEING or not self._rare.isdisjoint(self._differing_only & features)

    def note_progress(self) -> None:
        self.last_progress = self.cases

    def trim(self, entry: CorpusEntry) -> None:
        """Cuts a large observation down to the comparisons that were new in it, and a sample of the others."""
        seen = entry.observation
        if seen.steps:
            seen = entry.observation = replace(seen, steps=[])
        if max(len(seen.numbers), len(seen.texts), len(seen.features) // 8) <= _MOST_COMPARISONS:
            return
        sites = list(seen.numbers.keys() | {text[0] for text in seen.texts})
        kept = set(self._random.sample(sites, min(len(sites), _MOST_COMPARISONS)))
        kept.update(site_and_outcome(each)[0] for each in entry.new_features if isinstance(each, int))
        numbers = {site: seen.numbers[site] for site in sorted(kept & seen.numbers.keys())}
        texts = [text for text in seen.texts if text[0] in kept]
        entry.observation = replace(seen, features=set(), numbers=numbers, texts=texts)

    def _without_private_numbers(self, observation: Observation) -> Observation:
        """The distance to a number gives it away as surely as a copy, so the whole comparison goes."""
        if not (private := self._private_numbers):
            return observation
        numbers = {
            site: seen
            for site, seen in observation.numbers.items()
            if abs(seen[1]) not in private and abs(seen[2]) not in private
        }
        self.withheld |= observation.numbers.keys() - numbers.keys()
        return replace(observation, numbers=numbers)

    def _add_features(self, entry: CorpusEntry) -> None:
        # Sorted, because the order of a set of text varies between processes.
        entry.new_features = sorted(entry.observation.features - self._positions.keys(), key=repr)
        self.novel.append(entry)
        self._rare.update(entry.new_features)
        self._differing_only.update(entry.new_features)
        if entry.observation.unusual:
            self._unusual_only.update(entry.new_features)
        for feature in entry.new_features:
            self._positions[feature] = len(self._features)
            self._features.append(feature)
            if is_equality(feature):
                self._reached_with[feature] = 0

    def _as_bits(self, features: Iterable[Feature]) -> int:
        digits, one = bytearray(b"0") * len(self._features), ord("1")
        for position in map(self._positions.__getitem__, features):
            digits[position] = one
        return int(digits[::-1] or b"0", 2)

    def _note_distances(self, entry: CorpusEntry) -> None:
        numbers = entry.observation.numbers
        for feature in entry.new_features:
            if isinstance(feature, int):
                site, outcome = site_and_outcome(feature)
                if outcome in (BELOW, EQUAL, ABOVE) and site in numbers:
                    self._note_outcome(site, entry)
        for site in self.near_misses.keys() & numbers.keys():
            near, operands = self.near_misses[site], numbers[site]
            distance = abs(operands[1] - operands[2])
            if distance <= near.distance:
                if distance < _REAL_PROGRESS * near.distance:
                    near.attempts /= 2
                near.entry, near.operands, near.distance = entry, operands, distance

    def _note_outcome(self, site: Site, entry: CorpusEntry) -> None:
        """For a comparison that has just gone a new way."""
        if all(self.has_seen(site, outcome) for outcome in (BELOW, EQUAL, ABOVE)):
            self.near_misses.pop(site, None)
            return
        operands = entry.observation.numbers[site]
        near = self.near_misses.setdefault(site, NearMiss(entry, operands, abs(operands[1] - operands[2])))
        if self.has_seen(site, EQUAL):
            near.penalty = _PENALTY_IF_MET
        elif self.is_stepped_over(site):
            near.penalty = _PENALTY_IF_STEPPED_OVER

    def _is_odd_pair(self, paths: tuple[int, int]) -> bool:
        """Whether a path of one side that is known has now come with a path of the other that it never came with."""
        if paths in self._path_pairs or len(self._path_pairs) >= _MOST_PATHS:
            return False
        is_odd = not self._paths.isdisjoint(paths)
        self._path_pairs.add(paths)
        self._paths.update(paths)
        return is_odd

    def times_equal(self, site: Site) -> int:
        return self.hits.get(feature_of(site, EQUAL), 0)

    def has_seen(self, site: Site, outcome: int) -> bool:
        return feature_of(site, outcome) in self._positions

    def is_stepped_over(self, site: Site) -> bool:
        return self.has_seen(site, BELOW) and self.has_seen(site, ABOVE) and not self.has_seen(site, EQUAL)

    def unpaired_rarity(self, equality: Feature, entry: CorpusEntry) -> float:
        """How much of what the case reached, and how rare, has never come with that equality."""
        paired = self._reached_with.get(equality)
        if paired is None or not (unpaired := entry.reached & ~paired):
            return 0
        selectors = f"{unpaired:b}"[::-1].encode().replace(b"0", b"\0")
        return math.fsum([self.hits[each] ** -0.5 for each in compress(self._features, selectors)])

    def pick(self) -> CorpusEntry:
        """A case to make another from. There must be one."""
        roll = self._random.random()
        if roll < _NEAR and self.near_misses:
            near = self.near_misses[self.pick_near_miss()]
            near.attempts += _WEAR_OF_A_PICK
            return near.entry
        if roll > 1 - _ODD and self._odd:
            return self._random.choice(self._odd)
        if roll < _NEAR + _RECENT_ONLY:
            return self._random.choice(self.recent)
        return self.pick_rare()

    def pick_rare(self) -> CorpusEntry:
        """A case with a feature that few have had, and that has seldom been picked."""
        random, hits, picks = self._random, self.hits, self._picks
        if not self._features:
            return random.choice(self.recent)
        rivals = random.choices(self._features, k=random.choice(_RIVALS_FOR_RARITY))
        feature = min(rivals, key=lambda each: hits[each] + picks.get(each, 0))
        picks[feature] += 1
        return random.choice(list(self.entries_with(feature)))

    def pick_near_miss(self) -> Site:
        """One on which little has been spent. There must be one."""
        sites = self._random.choices(list(self.near_misses), k=self._random.choice(_RIVALS_FOR_NEARNESS))
        return min(dict.fromkeys(sites), key=lambda site: self.near_misses[site].effort)

    def pick_on_rarer_side(self, site: Site) -> CorpusEntry | None:
        """A case that has the comparison's operands, and is on the side of it that fewer have been on."""
        sides = [feature_of(site, outcome) for outcome in (BELOW, ABOVE) if self.has_seen(site, outcome)]
        if not sides:
            return None
        rarer = min(sides, key=self.hits.__getitem__)
        entries = [each for each in self.entries_with(rarer) if site in each.observation.numbers]
        return self._random.choice(entries) if entries else None

    def entries_with(self, feature: Feature) -> Iterator[CorpusEntry]:
        """The few that are kept for it."""
        return (exemplars[feature] for exemplars in self._exemplars if feature in exemplars)
