"""Keeps back the differing cases on which the legacy side itself fails, until the search has found what it can.

A variant of a sample that the old code cannot take most likely never occurs. Such a difference is still a finding,
but it must not end a run with `--fail-fast`, or use up the time for shrinking, while there is a better one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from modernize.engine.harness.results import TrialResult
from modernize.engine.search.observations import Observation
from modernize.engine.triage.symptoms import symptoms_of

_KEPT_WHOLE = 3
"""Of the cases with the same symptoms. Each keeps its traces, and there may be thousands."""


def fails_on_legacy(result: TrialResult) -> bool:
    """In the step that differs, or before it."""
    mismatches = result.judgement.mismatches
    traces = result.traces["legacy"][: mismatches[0].step + 1] if mismatches else result.traces["legacy"]
    return any(trace.failed or trace.outcome.is_limit for trace in traces)


@dataclass
class Alike:
    """Cases with the same symptoms: the first few, and how many more there were."""

    first: list[tuple[TrialResult, Observation]] = field(default_factory=list)
    more: int = 0


class Postponed:
    """The cases that wait to be judged."""

    def __init__(self) -> None:
        self._waiting: dict[object, Alike] = {}

    def add(self, result: TrialResult, observation: Observation) -> None:
        symptoms = tuple(symptoms_of(result.trial, result.judgement.mismatches))
        alike = self._waiting.setdefault((symptoms, observation.unusual), Alike())
        if len(alike.first) < _KEPT_WHOLE:
            alike.first.append((result, observation))
        else:
            alike.more += 1

    def take(self) -> Iterator[Alike]:
        while self._waiting:
            yield self._waiting.pop(next(iter(self._waiting)))
