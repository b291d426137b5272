"""All that the cases of one search have reached, with cases to start from for each feature and each near miss."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from random import Random

from modernize.engine.search.observations import (
    ABOVE,
    BELOW,
    EQUAL,
    Feature,
    Observation,
    Site,
    feature_of,
    site_and_outcome,
)
from modernize.formats.values import Value

_EXEMPLARS = 4
_COMMON = 300
"""Past so many cases, a feature needs no more help."""
_MOST_PATHS = 50_000
_TOURNAMENT = 8


@dataclass(eq=False)
class Entry:
    value: Value
    observation: Observation


@dataclass
class NearMiss:
    """The case that came nearest at a comparison which has not yet gone all three ways."""

    entry: Entry
    distance: float
    attempts: float = 0


class Atlas:
    def __init__(self, random: Random) -> None:
        self._random = random
        self.hits: Counter[Feature] = Counter()
        self.first: dict[Feature, Entry] = {}
        self.near_misses: dict[Site, NearMiss] = {}
        self._exemplars: dict[Feature, list[Entry]] = {}
        self._features: list[Feature] = []
        self._rare: set[Feature] = set()
        self._rare_equalities: set[Feature] = set()
        self._positions: dict[Feature, int] = {}
        self._company: dict[Feature, int] = {}
        """For each comparison that has come out equal, all that the cases in which it did have reached.

        It has a bit for each of `_features`. As sets, those of a large program would take gigabytes.
        """
        self._picks: Counter[Feature] = Counter()
        self._pairs: set[tuple[int, int]] = set()
        self._paths: set[int] = set()

    def add(self, entry: Entry) -> bool:
        """Whether the case reached anything new."""
        features = entry.observation.features
        is_new = not self.first.keys() >= features
        if is_new:
            # Sorted, because the order of a set of text varies between processes.
            for feature in sorted(features - self.first.keys(), key=repr):
                self.first[feature] = entry
                self._exemplars[feature] = []
                self._positions[feature] = len(self._features)
                self._features.append(feature)
                self._rare.add(feature)
                if isinstance(feature, int) and site_and_outcome(feature)[1] == EQUAL:
                    self._rare_equalities.add(feature)
                    self._company[feature] = 0
        self.hits.update(features)
        for feature in self._rare & features:
            # The newest cases stay, so that the search wanders over all that reaches the feature.
            exemplars, hits = self._exemplars[feature], self.hits[feature]
            exemplars[hits % _EXEMPLARS : hits % _EXEMPLARS + 1] = [entry]
            if hits >= _COMMON:
                self._rare.remove(feature)
                self._rare_equalities.discard(feature)
        self._note_distances(entry, is_new)
        if equalities := self._rare_equalities & features:
            reached = self._as_bits(features)
            for feature in equalities:
                self._company[feature] |= reached
        return is_new

    def _as_bits(self, features: set[Feature]) -> int:
        digits, one = bytearray(b"0" * len(self._features)), ord("1")
        for position in map(self._positions.__getitem__, features):
            digits[position] = one
        return int(digits[::-1] or b"0", 2)

    def _note_distances(self, entry: Entry, is_new: bool) -> None:
        numbers = entry.observation.numbers
        for site, (_, left, right) in numbers.items() if is_new else ():
            if all(self.has_seen(site, outcome) for outcome in (BELOW, EQUAL, ABOVE)):
                self.near_misses.pop(site, None)
            elif site not in self.near_misses:
                self.near_misses[site] = NearMiss(entry, abs(left - right))
        for site in self.near_misses.keys() & numbers.keys():
            near, (_, left, right) = self.near_misses[site], numbers[site]
            if (distance := abs(left - right)) <= near.distance:
                near.attempts *= 0.5 if distance < 0.8 * near.distance else 1
                near.entry, near.distance = entry, distance

    def is_odd_pair(self, observation: Observation) -> bool:
        """Whether a path of one side that is known has now come with a path of the other that it never came with."""
        legacy, modern = observation.paths
        if observation.paths in self._pairs or len(self._pairs) >= _MOST_PATHS:
            return False
        is_odd = legacy in self._paths or modern in self._paths
        self._pairs.add(observation.paths)
        self._paths.update(observation.paths)
        return is_odd

    def strangers(self, sites: Iterable[Site], observation: Observation) -> Iterator[float]:
        """For each comparison: how much of what the case reached, and how rare, has never come with it being equal."""
        reached = self._as_bits(observation.features & self.first.keys())
        for feature in (feature_of(site, EQUAL) for site in sites):
            is_sought = feature in self._rare_equalities and feature not in observation.features
            unmet = f"{reached & ~self._company[feature] if is_sought else 0:b}"[::-1].encode().replace(b"0", b"\0")
            yield math.fsum(self.hits[each] ** -0.5 for each in compress(self._features, unmet))

    def times_equal(self, site: Site) -> int:
        return self.hits[feature_of(site, EQUAL)]

    def has_seen(self, site: Site, outcome: int) -> bool:
        return feature_of(site, outcome) in self.first

    def is_stepped_over(self, site: Site) -> bool:
        return self.has_seen(site, BELOW) and self.has_seen(site, ABOVE) and not self.has_seen(site, EQUAL)

    def rare_entry(self) -> Entry | None:
        if not self._features:
            return None
        rivals = self._random.choices(self._features, k=self._random.choice((2, _TOURNAMENT, 3 * _TOURNAMENT)))
        feature = min(rivals, key=lambda each: self.hits[each] + self._picks[each])
        self._picks[feature] += 1
        return self._random.choice(self._exemplars[feature])

    def weariness(self, site: Site) -> float:
        """How little another attempt at a near miss promises. One that has been passed both ways promises most."""
        is_straddled = self.has_seen(site, BELOW) and self.has_seen(site, ABOVE)
        weight = 4 if self.has_seen(site, EQUAL) else 0.15 if is_straddled else 1
        return (self.near_misses[site].attempts + 1) * weight

    def rarer_side(self, site: Site) -> Entry:
        sides = [feature_of(site, outcome) for outcome in (BELOW, ABOVE) if self.has_seen(site, outcome)]
        if not sides:
            return self.near_misses[site].entry
        entries = [
            each for each in self._exemplars[min(sides, key=self.hits.__getitem__)] if site in each.observation.numbers
        ]
        return self._random.choice(entries) if entries else self.near_misses[site].entry

    def near_miss(self) -> tuple[Site, NearMiss] | None:
        if not self.near_misses:
            return None
        sites = self._random.choices(list(self.near_misses), k=self._random.choice((_TOURNAMENT, 8 * _TOURNAMENT)))
        site = min(sites, key=self.weariness)
        return site, self.near_misses[site]
