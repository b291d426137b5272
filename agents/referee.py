"""Has the engine judge candidates, and keeps what is known of the best one."""

import contextlib
import copy
import json
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from modernize.agents.changes import Files, identity
from modernize.agents.errors import RunStoppedError
from modernize.agents.events import AgentListener
from modernize.agents.journal import Journal
from modernize.agents.privacy import Secrets
from modernize.engine.candidates.rechecking import Rechecker, rechecker
from modernize.engine.candidates.sightings import Exhibit, Sighting, StoredCase, text_of
from modernize.engine.candidates.surveying import Survey, survey
from modernize.engine.events import Event, Preparing, Searching
from modernize.engine.harness.harness import SideDoesNotBuildError
from modernize.engine.options import SearchOptions
from modernize.engine.triage.findings import finding_of_failed_build
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME
from modernize.formats.report import Finding, Report
from modernize.formats.rule_results import ReportPart
from modernize.formats.user_files import read_text
from modernize.sandboxes.cache import digest
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.private_files import mark_as_private
from modernize.sandboxes.trees import write_entries

_LEAST_SHARE_MENDED = 0.25
"""Of the unseen cases that fail as a finding's own does. Not all, since a second fault can look the same."""
_MOST_SHOWN = 2
"""Cases that tell an agent why its edit was dropped. More would repeat the same cause."""
_MOST_CARRIED, _MOST_KNOWN = 3, 40
"""Failing cases that a search adds to those it starts with, and how many are kept. Each runs in every search."""
_MOST_DEFAULT_JOBS = 4
"""For running known cases again. They are few, and each worker must first start its sandboxes."""
_VERDICT_RULES = "2"
"""To be raised whenever a verdict can change, so that a resumed run takes no search from an earlier version."""


class Assessment(ReportPart):
    """Of a candidate, against the best so far."""

    broken: list[Exhibit] = []
    """Cases that passed before, or the reason why it does not build."""
    mended: list[str] = []
    special_cased: list[str] = []
    still_failing: list[Exhibit] = []
    """Where nothing is mended: how cases fail now."""
    now_passing: list[str] = []
    carried: list[Sighting] = []
    """The cases that failed before and still do."""
    survey: Survey | None = None
    """Made only for a candidate that may take the best one's place."""
    seconds: float = 0


def _is_reserved(case: StoredCase) -> bool:
    """Half of the cases are never used as examples, however many rounds there are."""
    return int(digest(text_of(case))[0], 16) % 2 == 1


def _is_nearer(before: Sighting, after: Sighting | None) -> bool:
    return after is None or after.standing > before.standing


def builds(report: Report) -> bool:
    return all(finding.case for finding in report.findings)


class Referee:
    """Judges each candidate with the engine, and holds the best one so far."""

    def __init__(
        self, bundle: Bundle, options: SearchOptions, journal: Journal, secrets: Secrets, listener: AgentListener
    ) -> None:
        self.bundle = bundle
        self._options = options
        self._journal = journal
        self._secrets = secrets
        self._listener = listener
        self._seed = options.seed - 1
        self._passing: dict[str, None] = {}
        self._failing: dict[str, Sighting] = {}
        self._known: dict[str, StoredCase] = {}
        """The cases that agents were shown. Every search starts with them, so no new seed can lose a finding."""
        self.best: Files = {}
        self.survey: Survey | None = None

    @property
    def exhibits(self) -> list[Exhibit]:
        return self.survey.exhibits if self.survey else []

    def pass_on(self, event: Event) -> None:
        if isinstance(event, Preparing | Searching):
            self._listener(event)

    @contextlib.contextmanager
    def _bundle_of(self, files: Files) -> Iterator[Bundle]:
        with tempfile.TemporaryDirectory(prefix="modernize-candidate-") as scratch:
            folder = Path(scratch, "modern")
            folder.mkdir()
            write_entries(files, folder)
            mark_as_private(folder, filter(self._secrets.holds, files))
            candidate = copy.copy(self.bundle)
            candidate.roots = {**self.bundle.roots, "modern": folder}
            try:
                yield candidate
            except BundleError as problem:
                raise BundleError(str(problem).replace(str(folder), str(self.bundle.roots["modern"]))) from None

    @contextlib.contextmanager
    def _rechecker(self, files: Files) -> Iterator[Rechecker]:
        options = self._options
        jobs = options.jobs or min(os.cpu_count() or 1, _MOST_DEFAULT_JOBS)
        try:
            with (
                self._bundle_of(files) as bundle,
                rechecker(bundle, options.operation, options.sandbox, jobs, self.pass_on) as opened,
            ):
                yield opened
        except SandboxError as problem:
            raise RunStoppedError("no-sandbox", str(problem)) from None

    def _key(self, purpose: str, files: Files) -> str:
        self._seed += 1
        graph = self.bundle.folder / GRAPH_NAME
        judges = self.bundle.manifest.model_dump_json(), read_text(graph) if graph.is_file() else ""
        return digest(_VERDICT_RULES, purpose, identity(files), str(self._seed), *judges)

    def _search(self, files: Files, failing: Sequence[Sighting], *, blames_port: bool = True) -> Survey:
        """`blames_port` takes a manifest that cannot be applied, as when a file is missing, for the port's fault."""
        ordered = sorted((each.case for each in failing), key=lambda case: (_is_reserved(case), len(text_of(case))))
        carried = [case for case in ordered[:_MOST_CARRIED] if not _is_reserved(case)] or ordered[:1]
        first = [
            *list(self._known.values())[-_MOST_KNOWN:],
            *(each for each in carried if text_of(each) not in self._known),
        ]
        try:
            with self._bundle_of(files) as bundle:
                found = survey(bundle, first, self.pass_on, **self._options.keywords() | {"seed": self._seed})
        except BundleError as problem:
            if not blames_port:
                raise
            findings = [finding_of_failed_build(str(problem))]
            return Survey(
                report=Report(verdict="fail", seed=self._seed, cases=0, seconds=0, ber=None, findings=findings)
            )
        for notice in found.report.problems:
            if notice.name == "no-sandbox":
                raise RunStoppedError("no-sandbox", notice.message)
        return found

    def search(self, files: Files, *, blames_port: bool = True) -> Report:
        """Makes these the best, after a search with a seed that has not been used."""
        failing = list(self._failing.values())
        found = self._journal.remembered(
            Survey, self._key("search", files), lambda: self._search(files, failing, blames_port=blames_port)
        )
        self.adopt(files, Assessment(survey=found))
        return found.report

    def adopt(self, files: Files, assessment: Assessment) -> None:
        assert assessment.survey
        self.best, self.survey = files, assessment.survey
        self._passing |= dict.fromkeys([*assessment.now_passing, *self.survey.passing])
        self._failing = {text_of(each.case): each for each in (*assessment.carried, *self.survey.failing)}
        for case in self._failing:
            self._passing.pop(case, None)
        self.remember(self.survey.report.finding_parts)

    def remember(self, findings: Sequence[Finding]) -> None:
        for case in filter(None, (finding.case for finding in findings)):
            self._known.pop(text_of(case), None)
            self._known[text_of(case)] = case

    def assess(self, files: Files, *, must_mend: bool = True) -> Assessment:
        def timed() -> Assessment:
            started = time.monotonic()
            return self._assess(files, must_mend).model_copy(update={"seconds": time.monotonic() - started})

        return self._journal.remembered(Assessment, self._key(f"assess {must_mend}", files), timed)

    def _assess(self, files: Files, must_mend: bool) -> Assessment:
        assert self.survey
        if not builds(self.survey.report):
            found = self._search(files, [])
            if builds(found.report):
                return Assessment(mended=[each.id for each in self.survey.report.findings], survey=found)
            return Assessment(still_failing=found.exhibits, survey=None if must_mend else found)
        try:
            with self._rechecker(files) as candidate:
                assessment = self._against_known_cases(candidate, must_mend)
        except (SideDoesNotBuildError, BundleError) as problem:
            reason = problem.reason if isinstance(problem, SideDoesNotBuildError) else str(problem)
            return Assessment(broken=[Exhibit(finding=finding_of_failed_build(reason))])
        # A finding that is no difference on one case, such as a broken relation, shows only in a search.
        unsighted = {each.id for each in self.survey.report.findings if text_of(each.case or {}) not in self._failing}
        if assessment.broken or (must_mend and not assessment.mended and not unsighted):
            return assessment
        found = self._search(files, assessment.carried)
        if broken := self._newly_broken(files, found):
            return assessment.model_copy(update={"broken": broken})
        mended = [*assessment.mended, *sorted(unsighted - {each.id for each in found.report.findings})]
        return assessment.model_copy(update={"mended": mended, "survey": found if mended or not must_mend else None})

    def _against_known_cases(self, candidate: Rechecker, must_mend: bool) -> Assessment:
        assert self.survey
        findings = self.survey.report.finding_parts
        own = {each.id: self._failing[key] for each in findings if (key := text_of(each.case or {})) in self._failing}
        now = candidate.sightings(each.case for each in own.values())
        nearer = [name for name, each in own.items() if _is_nearer(each, now[text_of(each.case)])]
        if nearer or not must_mend:
            now |= candidate.sightings(each.case for key, each in self._failing.items() if key not in now)
        unmended = [each.symptoms for name, each in own.items() if name not in nearer]
        special_cased, examples = [], []
        for name in nearer:
            # A finding that is still there would keep its own cases failing, and they cannot be told apart.
            unseen = [] if own[name].symptoms in unmended else self._unseen_like(own[name])
            left = [each.case for each in unseen if not _is_nearer(each, now[text_of(each.case)])]
            if len(unseen) - len(left) < _LEAST_SHARE_MENDED * len(unseen):
                special_cased.append(name)
                examples += sorted((case for case in left if not _is_reserved(case)), key=lambda c: len(text_of(c)))[:1]
        mended = [name for name in nearer if name not in special_cased]
        if not nearer:
            examples = [each.case for each in own.values() if now[text_of(each.case)] != each]
        shortest_first = map(json.loads, sorted(self._passing, key=len))
        return Assessment(
            broken=list(islice(candidate.differing(shortest_first), _MOST_SHOWN)),
            mended=mended,
            special_cased=special_cased,
            still_failing=[] if mended else list(candidate.differing(examples[:_MOST_SHOWN])),
            now_passing=[key for key, sighting in now.items() if sighting is None],
            carried=[sighting for sighting in now.values() if sighting],
        )

    def _unseen_like(self, own: Sighting) -> list[Sighting]:
        unseen = (each for key, each in self._failing.items() if key not in self._known)
        return [each for each in unseen if set(own.symptoms) <= set(each.symptoms)]

    def _newly_broken(self, files: Files, found: Survey) -> list[Exhibit]:
        """What a new search found that the best candidate does not get wrong."""
        if not builds(found.report):
            return found.exhibits
        if not (new := [each.case for each in found.failing if text_of(each.case) not in self._failing]):
            return []
        with self._rechecker(self.best) as best:
            passed = [key for key, sighting in best.sightings(new).items() if sighting is None]
        if shrunk := [each for each in found.exhibits if text_of(each.finding.case or {}) in passed]:
            return shrunk[:_MOST_SHOWN]
        if not passed:
            return []
        with self._rechecker(files) as candidate:
            return list(islice(candidate.differing(map(json.loads, sorted(passed, key=len))), _MOST_SHOWN))
