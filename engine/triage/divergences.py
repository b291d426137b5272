"""What a cause's cases gave where they differ, which is kept to check a diagnosis against."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from modernize.engine.harness.subjects import Trial
from modernize.engine.triage.symptoms import Contrast, contrasts_of, texts_in
from modernize.formats.values import Value, plain_text
from modernize.oracles.diagnosis import Divergence
from modernize.oracles.mismatch import Mismatch

_MOST_CASES = 40
"""Of the search, and as many again of those tried while shrinking, which are much alike."""
_LONGEST_TEXT = 2000
"""Forty cases are kept for each place, and the code under test chooses how much it prints."""
_MOST_INPUTS = 200
"""A diagnosis tries each against the outputs, and a file of records holds thousands."""


class Divergences:
    """For each place, what each of the first cases that differed there gave."""

    def __init__(self) -> None:
        self._divergences: dict[tuple[str, ...], list[Divergence]] = defaultdict(list)
        self._cases = {False: 0, True: 0}

    def add(self, trial: Trial, mismatches: Sequence[Mismatch], *, is_shrunk: bool = False) -> None:
        if self._cases[is_shrunk] < _MOST_CASES:
            self._cases[is_shrunk] += 1
            firsts = {each.symptom.place: each for each in reversed(contrasts_of(trial, mismatches))}
            for place, contrast in firsts.items():
                self._divergences[place].append(divergence_of(trial, contrast))

    def at(self, place: tuple[str, ...]) -> list[Divergence]:
        return self._divergences.get(place, [])


def divergence_of(trial: Trial, contrast: Contrast) -> Divergence:
    inputs = [step.inputs for step in trial.steps]
    texts = [text for text in dict.fromkeys(texts_in(inputs)) if len(text) <= _LONGEST_TEXT]
    numbers = list(dict.fromkeys(_numbers_in(inputs)))
    return Divergence(_small(contrast.legacy), _small(contrast.modern), texts[:_MOST_INPUTS], numbers[:_MOST_INPUTS])


def _small(value: Value) -> Value:
    """No diagnosis is about a whole file or list, and the code under test chooses their size."""
    if isinstance(value, str):
        return value[:_LONGEST_TEXT]
    return value if isinstance(value, int | float | Decimal) else None


def _numbers_in(value: Value) -> Iterator[str]:
    if isinstance(value, int | float | Decimal):
        yield plain_text(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(item)
