"""Sorts the differing cases of one search into causes, by their symptoms. `grouping` may join several in a finding."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from modernize.engine.harness.results import TrialResult
from modernize.engine.search.observations import Feature, Observation
from modernize.engine.triage.crashes import line_of_crash
from modernize.engine.triage.divergences import Divergences
from modernize.engine.triage.spectrum import Tally
from modernize.engine.triage.symptoms import Symptom
from modernize.engine.values.simplest import simplest
from modernize.engine.values.trees import general, leaves_of
from modernize.formats.domains import Choice, Domain, Strings


@dataclass
class Cause:
    """One reason for which the sides differ: its smallest case, and what is earlier of the others put down to it."""

    smallest: TrialResult
    """From fresh processes, with only the mismatches that count."""
    symptoms: list[Symptom]
    is_intermittent: bool = False
    cases: int = 1
    variants: list[set[Symptom]] = field(default_factory=list)
    """The symptoms of other small cases that were put down to it."""
    observation: Observation = field(default_factory=Observation)
    """What the smallest case reached."""
    failing: Tally = field(default_factory=Tally)
    boundaries: set[Feature] = field(default_factory=set)
    """If it shows only on an exact boundary, a case that stands on none of these has another cause."""
    divergences: Divergences = field(default_factory=Divergences)
    """Some of its other cases, by which a diagnosis is checked."""
    is_repeat: bool = False
    """It shows the same fault as an earlier cause in another way, and is reported with that."""
    strategy: str | None = None
    """Of the case that first showed it."""
    reordered_input: str | None = None
    """The list whose items the port takes in an order of its own, if that is all there is to it."""
    order_rules: list[str] = field(default_factory=list)
    """The entries of `unordered` under which its smallest case agrees, if there are such."""

    @property
    def is_regression(self) -> bool:
        return self.observation.is_regression

    @cached_property
    def crash_line(self) -> Hashable | None:
        return line_of_crash(self.smallest)

    def could_explain(self, observation: Observation) -> bool:
        # A wrong order shows in every field, so by its symptoms alone it would explain any other fault.
        if self.reordered_input in observation.lists_with_one_order:
            return False
        is_on_its_boundary = not self.boundaries or not self.boundaries.isdisjoint(observation.features)
        has_what_it_needs = self.observation.unusual <= observation.unusual
        return is_on_its_boundary and has_what_it_needs and observation.is_regression == self.is_regression


class Causes:
    """The causes found in one operation or workflow. It says which of them explains a case."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.found: list[Cause] = []

    def _candidates(self, observation: Observation, crash_line: Hashable | None) -> list[tuple[Cause, set[Symptom]]]:
        """The causes that could explain the case, once for each set of symptoms that they have shown.

        All crashes of a program have much the same symptoms, so there the line must agree too.
        """
        causes = [cause for cause in self.found if cause.could_explain(observation)]
        causes = [cause for cause in causes if not crash_line or cause.crash_line in (None, crash_line)]
        return [(cause, symptoms) for cause in causes for symptoms in (set(cause.symptoms), *cause.variants)]

    def _is_fixed_wording(self, cause: Cause) -> bool:
        """A wrong heading shows in every case, and explains nothing else that is wrong with one."""
        is_wording = all(symptom.kind in ("text", "missing") for symptom in cause.symptoms)
        return is_wording and cause.smallest.trial.value == simplest(self._domain)

    def novel(
        self, symptoms: Sequence[Symptom], observation: Observation, crash_line: Hashable | None = None
    ) -> list[Symptom]:
        seen = {symptom for _, each in self._candidates(observation, crash_line) for symptom in each}
        return [symptom for symptom in symptoms if symptom not in seen]

    def explaining(
        self, symptoms: Sequence[Symptom], observation: Observation, crash_line: Hashable | None = None
    ) -> Cause | None:
        """A cause all of whose symptoms are here. Any others are then taken for its effects further on."""
        shown, novel = set(symptoms), self.novel(symptoms, observation, crash_line)
        candidates = self._candidates(observation, crash_line)
        for cause, its_own in candidates:
            channels = {symptom.place[0] for symptom in its_own}
            stands_apart = any(each.kind in ("number", "overflow") or each.place[0] not in channels for each in novel)
            if its_own <= shown and not (stands_apart and self._is_fixed_wording(cause)):
                return cause
        if novel:
            return None
        return next((cause for cause, its_own in candidates if its_own & shown), None)

    def add(self, candidate: Cause) -> Cause:
        """The earlier cause to which it is put down, or itself if it is a new one."""
        earlier = self.explaining(candidate.symptoms, candidate.observation, candidate.crash_line)
        earlier = earlier or next((cause for cause in self.found if self._are_variants(cause, candidate)), None)
        if earlier:
            earlier.cases += 1
            earlier.boundaries &= candidate.boundaries
            earlier.variants.append(set(candidate.symptoms))
        else:
            self.found.append(candidate)
        return earlier or candidate

    def _are_variants(self, one: Cause, other: Cause) -> bool:
        """The same inputs bring on the same kind of difference, and only an option moves it to another place."""
        if not one.could_explain(other.observation) or not other.could_explain(one.observation):
            return False
        if one.crash_line != other.crash_line:
            return False
        first, second = one.symptoms[0], other.symptoms[0]
        if one.smallest.trial.steps[0].line and first.place[-1] != second.place[-1]:
            return False  # Two scripts that differ in different functions.
        if (first.operation, first.place[0], first.kind) != (second.operation, second.place[0], second.kind):
            return False
        (options, amounts), (other_options, other_amounts) = self._essentials(one), self._essentials(other)
        return options != other_options and (amounts <= other_amounts or other_amounts <= amounts)

    def _essentials(self, cause: Cause) -> tuple[set[object], set[object]]:
        """What shrinking could not take away: the options and texts with their values, and the other fields."""
        options: set[object] = set()
        amounts: set[object] = set()
        for leaf in leaves_of(self._domain, cause.smallest.trial.value):
            if leaf.value != simplest(leaf.declared):
                if isinstance(leaf.domain, Choice | Strings):
                    options.add((general(leaf.path), repr(leaf.value)))
                else:
                    amounts.add(general(leaf.path))
        return options, amounts
