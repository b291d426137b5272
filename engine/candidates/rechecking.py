"""Runs given cases against a candidate, on warm sandboxes."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from modernize.engine.candidates.sightings import Exhibit, Sighting, StoredCase, given_in, sighting_of, text_of
from modernize.engine.events import Listener, progress_to
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.subjects import Subject
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.findings import differences_of, notes_on, steps_of
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase, parse_case, subject_named_in
from modernize.formats.errors import Place
from modernize.formats.report import Finding
from modernize.formats.values import parse_json
from modernize.sandboxes.cache import digest
from modernize.sandboxes.choice import SandboxChoice, open_backend

_PLACE = Place("a known case")


def case_of(stored: StoredCase) -> Case | WorkflowCase:
    return parse_case(parse_json(text_of(stored)), _PLACE)


def name_of(case: StoredCase) -> tuple[bool, str]:
    """Whether it is a workflow's or a journey's, and of what."""
    return "operation" not in case, str(subject_named_in(case))


@contextlib.contextmanager
def rechecker(
    bundle: Bundle, operation: Iterable[str], sandbox: SandboxChoice, jobs: int, listener: Listener
) -> Iterator["Rechecker"]:
    """Raises SideDoesNotBuildError or SandboxError."""
    harness = Harness(Selection.of_names(bundle, list(operation)), jobs=jobs)
    backend = None
    try:
        backend = open_backend(sandbox, progress_to(listener))
        harness.build(backend)
        yield Rechecker(harness)
    finally:
        if backend:
            backend.close()
        harness.close()


class Rechecker:
    """Runs stored cases on a candidate that is already built, and tells which of them differ."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._subjects: dict[tuple[bool, str], tuple[Subject, Confirmer]] = {}

    def _subject(self, is_workflow: bool, name: str) -> tuple[Subject, Confirmer]:
        if (is_workflow, name) not in self._subjects:
            harness = self._harness
            subject = harness.workflow_subject(name) if is_workflow else harness.operation_subject(name)
            self._subjects[is_workflow, name] = subject, Confirmer(harness, subject)
        return self._subjects[is_workflow, name]

    def _results(self, cases: Iterable[StoredCase]) -> Iterator[tuple[StoredCase, Subject, Confirmer, TrialResult]]:
        for name, group in groupby(sorted(cases, key=name_of), name_of):
            subject, confirmer = self._subject(*name)
            own = list(group)
            trials = (subject.read(case_of(case), _PLACE) for case in own)
            for case, result in zip(own, self._harness.stream(trials, confirmer.modes), strict=True):
                yield case, subject, confirmer, result

    def sightings(self, cases: Iterable[StoredCase]) -> dict[str, Sighting | None]:
        """By each case's text. None where the sides agree."""
        found: dict[str, Sighting | None] = {}
        for case, subject, confirmer, result in self._results(cases):
            mismatches = confirmer.steady_mismatches(result)
            found[text_of(case)] = sighting_of(subject, result, mismatches) if mismatches else None
        return found

    def differing(self, cases: Iterable[StoredCase]) -> Iterator[Exhibit]:
        """The cases that differ, each confirmed in fresh processes as a finding is."""
        for _, subject, confirmer, seen in self._results(cases):
            if seen.modes != confirmer.modes:
                seen = self._harness.run(seen.trial, dict(confirmer.modes))
            if confirmer.steady_mismatches(seen) and (confirmed := confirmer.confirm(seen)):
                fresh = confirmed[0]
                fresh.judgement.mismatches = confirmer.steady_mismatches(fresh)
                yield _exhibit(subject, fresh)


def _exhibit(subject: Subject, result: TrialResult) -> Exhibit:
    case, step = subject.stored(result.trial), result.judgement.mismatches[0].step
    differences = differences_of(result)
    finding = Finding(
        id=digest(text_of(case))[:6],
        category=result.judgement.category,
        case=case,
        differences=differences,
        summary=f"{subject.name}: {differences[0].path}: {differences[0].message}",
        notes=notes_on(result),
        steps=steps_of(result)[: step + 1],
    )
    return Exhibit(finding=finding, given=given_in(subject, result, step))
