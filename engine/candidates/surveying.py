"""A search that also remembers its cases, so that another candidate can be held to them."""

from collections import Counter
from collections.abc import Sequence
from typing import Unpack

from modernize.engine.candidates.rechecking import case_of, name_of
from modernize.engine.candidates.sightings import Exhibit, Sighting, StoredCase, given_in, sighting_of, text_of
from modernize.engine.events import Event, FindingMade, Listener
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.options import RunOptions, SearchKeywords
from modernize.engine.running import Run
from modernize.formats.bundle import Bundle
from modernize.formats.report import Report
from modernize.formats.rule_results import ReportPart
from modernize.oracles.mismatch import Mismatch

_MOST_ALIKE, _MOST_ALIKE_IF_SLOW, _MOST_FAILING = 40, 3, 800
"""Failing cases that are kept. More would say no more about an edit, and each is run again for every edit."""


class Survey(ReportPart):
    """A search's report, with the cases that passed and failed in it."""

    report: Report
    passing: list[str] = []
    """As JSON text, which takes far less memory."""
    failing: list[Sighting] = []
    given: dict[str, dict[str, str]] = {}
    """By the id of a finding."""

    @property
    def exhibits(self) -> list[Exhibit]:
        """Where no case passed there is nothing to tell a suspect by, and a guess would only mislead."""
        hopeless = {each.name for each in (*self.report.operations, *self.report.workflows) if each.status == "FAIL"}
        exhibits = []
        for finding in self.report.findings:
            if finding.case and name_of(finding.case)[1] in hopeless:
                finding = finding.model_copy(update={"suspects": []})
            exhibits.append(Exhibit(finding=finding, given=self.given.get(finding.id, {})))
        return exhibits


def survey(
    bundle: Bundle, first: Sequence[StoredCase], listener: Listener, **keywords: Unpack[SearchKeywords]
) -> Survey:
    """`first` are run before the search."""
    watcher = _Watcher(listener)
    cases = [case_of(case) for case in first]
    options = RunOptions(**keywords, extra_cases=cases, on_case=watcher.see, listener=watcher.hear, is_for_a_model=True)
    report = Run(bundle, bundle.graph(), options).execute()
    passing = [case for case in watcher.passing if case not in watcher.failing]
    return Survey(report=report, passing=passing, failing=list(watcher.failing.values()), given=watcher.given)


class _Watcher:
    """Keeps a search's cases as they run, and passes its events on."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.passing: dict[str, None] = {}
        self.failing: dict[str, Sighting] = {}
        self.given: dict[str, dict[str, str]] = {}
        self._alike: Counter[tuple[str, ...]] = Counter()
        self._latest: tuple[Subject, TrialResult, Sighting] | None = None

    def see(self, subject: Subject, result: TrialResult, mismatches: list[Mismatch]) -> None:
        if not mismatches:
            if not any(outcome.is_limit for outcome in result.outcomes()):
                self.passing[text_of(subject.stored(result.trial))] = None
            return
        sighting = sighting_of(subject, result, mismatches)
        self._latest = subject, result, sighting
        kind = tuple(sighting.symptoms)
        self._alike[kind] += 1
        most = _MOST_ALIKE_IF_SLOW if sighting.is_slow else _MOST_ALIKE
        if self._alike[kind] <= most and len(self.failing) < _MOST_FAILING:
            self.failing[text_of(sighting.case)] = sighting

    def hear(self, event: Event) -> None:
        # A finding is announced straight after its smallest case is seen.
        if isinstance(event, FindingMade) and self._latest and self._latest[2].case == event.finding.case:
            subject, result, sighting = self._latest
            self.failing[text_of(sighting.case)] = sighting
            self.given[event.finding.id] = given_in(subject, result, sighting.standing[0])
        self._listener(event)
