"""Decides from fingerprints whether a difference is one that a baseline has."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from modernize.engine.baselines.fingerprints import Fingerprint, Mark
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.observations import ABOVE, TAKEN, Feature, Observer, side_and_id, site_and_outcome
from modernize.engine.triage.spectrum import Tally

Novelty = Literal["known", "new", "undecided"]

_FEWEST_FOR_A_PATTERN = 5
"""A fault that is off by the same amount in this many cases is expected to be so in the next."""


def places_in(fingerprint: Fingerprint) -> set[str]:
    return {mark.place for mark in fingerprint}


@dataclass
class KnownDifferences:
    """What the baseline's cases of one operation or workflow show, once they have run on today's port."""

    subject: Subject
    observer: Observer
    places: set[str] = field(default_factory=set)
    """Where they differed."""
    mended: set[str] = field(default_factory=set)
    """Where one of them differed and is right today."""
    errors: dict[str, list[Decimal | None]] = field(default_factory=lambda: defaultdict(list))
    """By place: the errors of the differences that are exactly as they were."""
    reached: set[Feature] = field(default_factory=set)
    """The branches and comparisons that were reached by those in which nothing is new."""
    agreeing: Tally = field(default_factory=Tally)
    """What the cases of today's search that agree have reached."""
    unfamiliar: dict[Feature, Trial] = field(default_factory=dict)
    """What a differing case reached and none of the baseline's does, with the first such case."""
    is_whole: bool = True
    """False where the baseline lacks some of its own findings, or one cannot be run."""

    def add(self, result: TrialResult, then: Fingerprint, now: Fingerprint) -> None:
        self.places |= places_in(then)
        spots = {mark.spot for mark in now}
        self.mended |= {mark.place for mark in then if mark.spot not in spots}
        for mark in then & now:
            self.errors[mark.place].append(mark.error)
        if now <= then:
            self.reached |= self.features_of(result)

    def features_of(self, result: TrialResult) -> set[Feature]:
        """The branches of both sides, and how the port's comparisons came out. A loop's count of turns is not one."""
        features = set[Feature]()
        for feature in self.observer.read(result.traces).features:
            if isinstance(feature, int):
                site, outcome = site_and_outcome(feature)
                if outcome == TAKEN or (side_and_id(site)[0] == "modern" and outcome <= ABOVE):
                    features.add(feature)
        return features

    def unfamiliar_case(self) -> Trial | None:
        """One that differs and runs code which no case has shown to be right, or to be as it was."""
        return next((trial for each, trial in self.unfamiliar.items() if not self.agreeing.features[each]), None)

    def novelty_of_a_change(self, then: Fingerprint, now: Fingerprint) -> Novelty:
        before = {mark.spot: mark for mark in then}
        novelties = {self._novelty_of_a_mark(before.get(mark.spot), mark) for mark in now - then}
        if "new" in novelties:
            return "new"
        return "undecided" if "undecided" in novelties else "known"

    def _novelty_of_a_mark(self, then: Mark | None, now: Mark) -> Novelty:
        """For a wrong value that is not the one that it was. The mend of one of two causes leaves such a value too."""
        if then is None or now.place not in self.mended:
            return "new"
        if then.error is None or now.error is None:
            return "undecided"
        is_as_a_known_fault = now.error in self.errors[now.place]
        if abs(now.error) < abs(then.error):
            return "known" if is_as_a_known_fault else "undecided"
        return "undecided" if is_as_a_known_fault else "new"

    def novelty_by_likeness(self, result: TrialResult, now: Fingerprint) -> Novelty:
        """For a case that the baseline did not run. What it alone reaches is settled once the search is over."""
        for feature in self.features_of(result) - self.reached:
            self.unfamiliar.setdefault(feature, result.trial)
        for mark in now:
            errors = self.errors[mark.place]
            is_constant = len(errors) >= _FEWEST_FOR_A_PATTERN and len(set(errors)) == 1
            if not errors or (is_constant and mark.error != errors[0]):
                return "undecided"
        return "known"
