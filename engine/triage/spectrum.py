"""Which cases reached what, and what of that goes with failing."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from modernize.engine.harness.subjects import Trial
from modernize.engine.search.observations import (
    ABOVE,
    BELOW,
    EQUAL,
    TAKEN,
    Feature,
    Observation,
    feature_of,
    side_and_id,
    site_and_outcome,
)
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.probes import Branch, Comparison, ProbeMap
from modernize.formats.report import Suspect
from modernize.oracles.diagnosis import Clue

_SUSPECTS_A_SIDE = 3
"""A reader looks at the first few, and a longer list hides them."""
_WITHIN_OF_THE_BEST = 0.75
"""A line that scores much less than the best mostly lies on the way to it."""
_LEAST_SCORE = 0.5
"""Below it, three in four of the cases that run a line pass."""
_TELLING_SHARE = 0.25
"""A boundary is taken to be a cause's own if at least this share of the cases on it fail."""
_NEARLY_ALL = 0.9
"""Not all, since a case of another cause is now and then put down to this one."""
_SELDOM = 1 / 3
"""What a larger share of the passing cases reach says little about a failure."""
_FEWEST_PASSING = 3
"""With fewer, every line that the failing case ran would look suspect."""
_WHEN_EQUAL = {"half": "an exact half", "limit": "at its limit"}


@dataclass
class Tally:
    """How many of some cases reached each feature."""

    cases: int = 0
    features: Counter[Feature] = field(default_factory=Counter)

    def add(self, observation: Observation) -> None:
        self.cases += 1
        self.features.update(observation.features)

    def common_to(self, smallest: Observation) -> set[Feature]:
        """The features of one of its cases that nearly all the others have."""
        return {feature for feature in smallest.features if self.features[feature] >= _NEARLY_ALL * self.cases}


class Spectrum:
    """The features that passing cases reach. Set against those of failing cases, they point to suspect lines."""

    def __init__(self, probes: Mapping[SideName, ProbeMap]) -> None:
        self._probes = probes
        self.first: dict[Feature, Trial] = {}
        """The case that first reached each feature."""
        self.novelties: list[Trial] = []
        """The cases that reached something new."""
        self.passing = Tally()
        self.first_numbers: dict[Feature, int] = {}
        """The number of the case that first reached each."""
        self._cases = 0

    def add(self, trial: Trial, observation: Observation) -> int:
        """How many features the case was the first to reach."""
        self._cases += 1
        if self.first.keys() >= observation.features:
            return 0
        new = observation.features - self.first.keys()
        self.first_numbers.update(dict.fromkeys(new, self._cases))
        self.first.update(dict.fromkeys(new, trial))
        self.novelties.append(trial)
        return len(new)

    def boundaries_of(self, failing: Tally, smallest: Observation) -> set[Feature]:
        """The exact boundaries that every one of a cause's cases stands on."""
        counts = {
            feature: failing.features[feature] for feature in (feature_of(site, EQUAL) for site in smallest.numbers)
        }
        return {
            feature
            for feature, count in counts.items()
            if count == failing.cases and count >= _TELLING_SHARE * (count + self.passing.features[feature])
        }

    def passing_share(self, feature: Feature) -> float:
        """1 where too few cases have passed to tell."""
        if self.passing.cases < _FEWEST_PASSING:
            return 1
        return self.passing.features[feature] / self.passing.cases

    def markers(self, smallest: Observation, failing: Tally) -> set[Feature]:
        """What nearly all of a cause's cases reach, and the passing cases seldom do."""
        return {feature for feature in failing.common_to(smallest) if self.passing_share(feature) <= _SELDOM}

    def probe_of(self, feature: Feature) -> tuple[SideName, Branch | Comparison, int] | None:
        """The probe that recorded a feature, and its outcome. Some features come from the trace and have none."""
        if isinstance(feature, int):
            site, outcome = site_and_outcome(feature)
        elif isinstance(feature, tuple) and isinstance(feature[0], int):
            site, outcome = feature[0], EQUAL
        else:
            return None
        side, identity = side_and_id(site)
        if outcome in (BELOW, EQUAL, ABOVE):
            return side, self._probes[side].comparisons[identity], outcome
        return side, self._probes[side].branches[identity], outcome

    def clues(self, smallest: Observation, failing: Tally) -> set[Clue]:
        """What the probes saw that bears on a diagnosis."""
        found: set[Clue] = set()
        for side, probe, outcome in filter(None, map(self.probe_of, self.markers(smallest, failing))):
            if probe.kind == "half" and outcome == EQUAL:
                found.add(("half", side))
            elif probe.kind == "float" and outcome != EQUAL:
                found.add(("float", side))
            elif probe.kind == "limit":
                found.add(("limit", side))
            elif probe.kind in ("test", "branch"):
                found.add(("test", side))
        for site in smallest.numbers:
            side, identity = side_and_id(site)
            above, equal = feature_of(site, ABOVE), feature_of(site, EQUAL)
            is_common = failing.features[above] + failing.features[equal] >= _NEARLY_ALL * failing.cases
            is_telling = is_common and failing.features[above] and self.passing_share(above) <= _SELDOM
            if is_telling and self._probes[side].comparisons[identity].kind == "half":
                found.add(("fraction", side))
        return found

    def suspects(self, smallest: Observation, failing: Tally) -> list[Suspect]:
        """The lines that tell the failing cases from the passing ones, best first by Ochiai's measure."""
        best: dict[tuple[SideName, str, int], Suspect] = {}
        for feature in self.markers(smallest, failing):
            failed, passed = failing.features[feature], self.passing.features[feature]
            score = failed / math.sqrt(failing.cases * (failed + passed)) if failed else 0
            if score < _LEAST_SCORE:
                continue
            for suspect in self._places(feature, round(score, 3)):
                key = suspect.side, suspect.file, suspect.line
                best[key] = max(suspect, best.get(key, suspect), key=lambda each: (each.score, each.text))
        found = []
        for side in SIDES:
            ranked = sorted(
                (each for each in best.values() if each.side == side),
                key=lambda each: (-each.score, each.last_line - each.line, each.file, each.line),
            )
            found += [
                each for each in ranked[:_SUSPECTS_A_SIDE] if each.score >= _WITHIN_OF_THE_BEST * ranked[0].score > 0
            ]
        return found

    def _places(self, feature: Feature, score: float) -> Iterator[Suspect]:
        if not (found := self.probe_of(feature)):
            return
        side, probe, outcome = found
        if isinstance(probe, Comparison):
            text, last = probe.text, probe.line
            if outcome == EQUAL:
                text += f" ({_WHEN_EQUAL.get(probe.kind, 'equal')})"
        else:
            last = max(probe.body[1], probe.line) if probe.body else probe.line
            text = probe.condition if probe.kind == "entry" else f"{probe.condition} ({probe.arm})"
            if outcome != TAKEN:
                text += ", repeatedly"
        yield Suspect(side=side, file=probe.file, line=probe.line, last_line=last, text=text, score=score)
