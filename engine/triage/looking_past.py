"""Lets a search see what lies behind a difference that many pages show, such as one in their layout."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from modernize.engine.harness.subjects import Trial
from modernize.engine.triage.layouts import spot
from modernize.engine.triage.symptoms import Symptom, symptoms_of
from modernize.oracles.mismatch import Mismatch


def spot_of(mismatch: Mismatch) -> Hashable | None:
    """The same for a difference of the layout on every page that has it. None outside a document."""
    is_plain = mismatch.is_in_a_page and not mismatch.note
    return spot(mismatch.element, mismatch.legacy, mismatch.modern) if is_plain else None


class LookingPast:
    """Remembers the differences that already have a finding, and picks the step of a case that has another."""

    def __init__(self) -> None:
        self._known: set[Symptom] = set()
        self._spots: set[Hashable] = set()

    def add(self, trial: Trial, mismatches: Sequence[Mismatch], *, is_simplest: bool) -> None:
        """Outside a journey, only what the simplest case shows is known by its place, whatever its values."""
        self._spots.update(filter(None, map(spot_of, mismatches)))
        if trial.is_journey or is_simplest:
            self._known.update(symptoms_of(trial, mismatches))

    def telling(self, trial: Trial, mismatches: Sequence[Mismatch]) -> list[Mismatch]:
        """The new mismatches of the first step that has any, or else all those of the first step that differs."""
        by_step = [list(own) for _, own in groupby(mismatches, attrgetter("step"))]
        for own in by_step:
            if new := [each for each in own if not self.is_known(trial, each)]:
                return new
        return by_step[0] if by_step else []

    def is_known(self, trial: Trial, mismatch: Mismatch) -> bool:
        if not (mismatch.is_of_appearance if trial.is_journey else mismatch.is_in_a_page):
            return False
        # Where a page has lost its escaping, all its mismatches have that note, the layout's too.
        forms = mismatch, replace(mismatch, note="")
        return spot_of(mismatch) in self._spots or any(
            self._known.issuperset(symptoms_of(trial, [each])) for each in forms
        )
