"""Tells when a port differs because it puts the items of an input in an order of its own."""

from collections.abc import Iterator
from itertools import islice, permutations

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import RunModes, TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.values.trees import OutsideDomainError, Path, general, parts_of, tidied, with_changes
from modernize.formats.domains import Arrays
from modernize.formats.values import Value

_MOST_ITEMS, _MOST_TRIES = 4, 30
"""A case that differs for its order shrinks to two or three items. Each try is one more run."""


def reordered_input(harness: Harness, subject: Subject, smallest: TrialResult, modes: RunModes) -> str | None:
    """The list that, in another order, makes the legacy side give what the port gave and still gives."""
    trial = smallest.trial
    if trial.recorded or subject.is_workflow or not subject.domain.holds(trial.value):
        return None
    if any(mismatch.path[0] in ("outcome", "error") for mismatch in smallest.judgement.mismatches):
        return None
    places = {mismatch.path[:2] for mismatch in smallest.judgement.mismatches}
    for path, reordered in islice(_other_orders(subject, trial.value), _MOST_TRIES):
        tried = harness.run(subject.trial(reordered), modes)
        if tried.judgement.mismatches or len(tried.trial.steps) != len(trial.steps):
            continue
        changes = harness.variation(trial, smallest.traces["modern"], tried.traces["modern"])
        if not any(change.path[: len(place)] == place for change in changes for place in places):
            return ".".join(general(path)[1:])
    return None


def lists_with_one_order(trial: Trial) -> frozenset[str]:
    """The input lists that are too short to be reordered, named as by `reordered_input`."""
    lengths = [each for step in trial.steps for each in _lengths(dict(step.inputs), ())]
    short = {path for path, length in lengths if length < 2} - {path for path, length in lengths if length >= 2}
    return frozenset(map(".".join, short))


def _lengths(value: Value, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if isinstance(inner, dict | list):
                yield from _lengths(inner, (*path, name))
    elif isinstance(value, list):
        yield path, len(value)
        for item in value:
            yield from _lengths(item, path)


def _other_orders(subject: Subject, value: Value) -> Iterator[tuple[Path, Value]]:
    for path, domain, _, items in parts_of(subject.domain, value):
        if path[:1] != ("inputs",) or not isinstance(domain, Arrays) or len(items) > _MOST_ITEMS:
            continue
        for order in reversed(list(permutations(items))):
            try:
                other = tidied(domain, list(order))
                reordered = with_changes(subject.domain, value, {path: other})
            except OutsideDomainError:
                continue
            if other == list(order) != items and subject.admits(reordered):
                yield path, reordered
