"""Lets a journey's search see the pages behind a difference in what all of them show, such as their layout."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter

from modernize.engine.harness.subjects import Trial
from modernize.engine.triage.symptoms import Symptom, symptoms_of
from modernize.oracles.mismatch import Mismatch


class LookingPast:
    """Remembers the symptoms that already have a finding, and picks the step of a journey that has another."""

    def __init__(self) -> None:
        self._known: set[Symptom] = set()

    def add(self, symptoms: Iterable[Symptom]) -> None:
        self._known.update(symptoms)

    def telling(self, trial: Trial, mismatches: Sequence[Mismatch]) -> list[Mismatch]:
        """The new mismatches of the first step that has any, or else all those of the first step that differs."""
        by_step = [list(own) for _, own in groupby(mismatches, attrgetter("step"))]
        for own in by_step:
            if not all(each.is_of_appearance for each in own):
                return [each for each in own if not (each.is_of_appearance and self._is_known(trial, each))]
            if new := [each for each in own if not self._is_known(trial, each)]:
                return new
        return by_step[0] if by_step else []

    def _is_known(self, trial: Trial, mismatch: Mismatch) -> bool:
        return self._known.issuperset(symptoms_of(trial, [mismatch]))
