"""The keys of whole cases, each of whose steps has the references of its operation."""

from collections.abc import Callable, Iterator
from random import Random

from modernize.engine.harness.subjects import Subject
from modernize.engine.values.key_matching import KeyMatcher
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.shrinking import OutOfTriesError, shrink
from modernize.engine.values.trees import Path, with_changes
from modernize.formats.domains import value_at
from modernize.formats.values import Value

_MATCHINGS_TRIED = 3
"""In shrinking. One may change the very key that a finding needs, where another adds a record for it."""


class CaseKeys:
    """Has a `KeyMatcher` for each operation of a subject that has references."""

    def __init__(self, subject: Subject, sampler: Sampler) -> None:
        self._subject = subject
        self.matchers = {
            name: KeyMatcher(member.inputs, member.references, sampler)
            for name, member in subject.with_references.items()
        }

    def steps(self, value: Value) -> Iterator[tuple[Path, KeyMatcher]]:
        """Where the inputs of each such step stand."""
        for path, operation in self._subject.step_paths(value):
            if operation in self.matchers:
                yield (*path, "inputs"), self.matchers[operation]

    def matched(self, value: Value) -> Value:
        changes = {}
        for path, matcher in self.steps(value):
            inputs = value_at(value, path)
            if (new := matcher.matched(inputs)) is not inputs:
                changes[path] = new
        return with_changes(self._subject.domain, value, changes) if changes else value


def shrink_with_keys(subject: Subject, value: Value, test: Callable[[Value], bool]) -> Value:
    """Shrinks a case so that keys which match go on matching, and the others match too unless the test needs that."""
    if not subject.with_references:
        return subject.shrink(value, test)
    keys, unmatched = CaseKeys(subject, Sampler(Random(0))), subject.unmatched_keys(value)

    def keeps_keys(candidate: Value) -> bool:
        nonlocal unmatched
        left = subject.unmatched_keys(candidate)
        if not (left <= unmatched and test(candidate)):
            return False
        unmatched = left
        return True

    def with_more_matching(case: Value) -> Value | None:
        candidates = (keys.matched(case) for _ in range(_MATCHINGS_TRIED if unmatched else 0))
        try:
            return next(each for each in candidates if subject.unmatched_keys(each) < unmatched and keeps_keys(each))
        except (StopIteration, OutOfTriesError):
            return None

    value = shrink(subject.domain, with_more_matching(value) or value, keeps_keys)
    if better := with_more_matching(value):
        return shrink(subject.domain, better, keeps_keys)
    return value
