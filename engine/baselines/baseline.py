"""`--baseline`: tells the differences that an earlier report had from those that are new.

Two causes can look alike in every output, so looks cannot decide it. The best observation is the port of that report,
on which each differing case is run too. Where that cannot be had, the report's fingerprints of cases stand in for it.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from modernize.engine.baselines.earlier_port import committed_port, earlier_port, unpacked, with_todays_libraries
from modernize.engine.baselines.fingerprints import Fingerprint, fingerprint_of, key_of_case, parsed
from modernize.engine.baselines.known_differences import KnownDifferences, Novelty, places_in
from modernize.engine.harness.harness import Harness, SideDoesNotBuildError
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.observations import Observer
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.spectrum import Tally
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase, parse_case, subject_named_in
from modernize.formats.entries import Entries
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.report import Finding, Notice, load_report
from modernize.formats.values import Value
from modernize.sandboxes.backend import Backend
from modernize.sandboxes.bindings.driver import FRESH
from modernize.sandboxes.claims import scratch_folder
from modernize.sandboxes.session import RunMode
from modernize.sandboxes.trees import key_of, write_entries

Breaches = dict[str, Value]
"""By the id of a rule of the graph that the port breaks: the outputs that the rule reads."""

_CASE: TypeAdapter[Case | WorkflowCase] = TypeAdapter(Case | WorkflowCase)


def _case_in(text: str) -> Case | WorkflowCase:
    """Raises ValueError."""
    if "journey" not in (stored := json.loads(text)):
        return _CASE.validate_json(text)
    try:
        return parse_case(stored, Place("the baseline"))
    except BundleError as problem:
        raise ValueError(str(problem)) from None


class Baseline:
    """An earlier report, against which each differing case of this run is found known, new or undecided."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._report = report = load_report(file)
        self._findings = [finding for finding in report.finding_parts if finding.case]
        self._broken_rules = {rule for finding in self._findings for rule in finding.rule_ids}
        try:
            self._fingerprints = {key: parsed(text) for key, text in report.fingerprints.items()}
            self._cases = [_case_in(key) for key in report.fingerprints if key.startswith("{")]
        except ValueError:
            raise BundleError(f"{file}: its `fingerprints` are damaged. Make the baseline again.") from None
        self._listed: dict[int, Trial] = {}
        self._knowledge: dict[str, KnownDifferences] = {}
        self._undecided: dict[str, dict[str, Value]] = {}
        self._undecided_cases: set[str] = set()
        self._earlier: Harness | None = None
        self._is_unchanged = False
        """Both sides are those of the baseline."""
        self._lacks_private_files = False
        """The earlier port does, so it counts only while it does what the fingerprints say."""
        self._doubt: str | None = None
        """Why no run can show what the baseline's sides would have done with a case."""
        self.warnings: list[Notice] = []

    def build(self, harness: Harness, backend: Backend) -> None:
        self._harness = harness
        if not self._findings:
            return
        if any(self._runs_otherwise(side) for side in harness.running):
            self._doubt = "a side's runtime or flags have changed"
        elif "legacy" in harness.running and not self._has_the_same_files("legacy"):
            self._doubt = "the legacy code has changed"
        if self._has_the_same_files("modern"):
            self._is_unchanged = not self._doubt
        elif not (self._doubt and self._fingerprints):
            self._build_the_earlier_port(backend)

    def _runs_otherwise(self, side: SideName) -> bool:
        then, now = self._report.sides.get(side), self._harness.running[side].record
        return not then or not now or (then.runtime, then.flags) != (now.runtime, now.flags)

    def _files_of(self, side: SideName) -> Entries:
        """Less the baseline itself, which lies in a root that is the bundle's own folder."""
        own = self._file.read_bytes()
        return {
            name: entry for name, entry in self._harness.running[side].runtime.source.items() if entry.content != own
        }

    def _has_the_same_files(self, side: SideName) -> bool:
        return side in self._report.sides and key_of(self._files_of(side)) == self._report.sides[side].sha256

    def _build_the_earlier_port(self, backend: Backend) -> None:
        harness, report, today = self._harness, self._report, self._files_of("modern")
        digest = report.sides["modern"].sha256 if "modern" in report.sides else ""
        try:
            files = earlier_port(digest, report.port, today, harness.bundle.roots["modern"], self._file)
            if files is None and report.port_sha256:
                files = committed_port(report.port_sha256, today, harness.bundle.roots["modern"], self._file)
                self._lacks_private_files = True
            if files is None and (own := unpacked(report.port)):
                # It still shows what is new in the packed files. It cannot show that anything is known.
                self._doubt = self._doubt or "the port's libraries or hidden files have changed, which it does not hold"
                files = with_todays_libraries(own, today)
            if files is None:
                doubt = "its port is not in the cache or in git's history (in CI, fetch all of that)"
                self._doubt = self._doubt or doubt
                return
            with scratch_folder() as root:
                write_entries(files, root)
                bundle = Bundle(harness.bundle.folder, modern_root=root, manifest=harness.bundle.manifest)
                self._earlier = Harness(Selection(bundle, harness.selection.alone, harness.selection.workflows), jobs=1)
            self._earlier.build(backend)
        except (BundleError, SideDoesNotBuildError, OSError) as problem:
            self.close()
            self._doubt = self._doubt or f"its port cannot be run ({str(problem).splitlines()[0].rstrip('.')})"

    def close(self) -> None:
        if self._earlier:
            self._earlier.close()
        self._earlier = None

    def trials(self, subject: Subject) -> Iterator[Trial]:
        """Its findings' cases that still differ, which run first to stand for their causes, and its changed cases."""
        findings = [each for each in self._findings if _name_in(each.case or {}) in subject.names]
        if not findings:
            return
        probes = {name: side.probes for name, side in self._harness.sides.items()}
        knowledge = self._knowledge[subject.name] = KnownDifferences(subject, Observer(probes, ()))
        notices = [*self._report.warnings, *self._report.problems]
        knowledge.is_whole = not any(each.name == "more-causes" and each.operation in subject.names for each in notices)
        changed = self._run_again(knowledge)
        for finding in findings:
            yield from self._trial_of(finding, knowledge)
        # The rest would only use up the search's budget.
        yield from (each.trial for each in changed if self._novelty(knowledge, each) != "known")

    def _run_again(self, knowledge: KnownDifferences) -> list[TrialResult]:
        """Learns from the cases that have fingerprints. Gives those that differ in a way that they did not."""
        subject = knowledge.subject
        trials = filter(None, (self._read(subject, case) for case in self._cases))
        if self._is_unchanged:
            for trial in trials:
                knowledge.places |= places_in(self._fingerprints.get(key_of_case(subject, trial), frozenset()))
            return []
        changed = []
        for result in self._harness.stream(trials, Confirmer(self._harness, subject).modes):
            then, now = self._fingerprints.get(key_of_case(subject, result.trial)), _fingerprint(subject, result)
            if then is not None:
                knowledge.add(result, then, now)
                if not now <= then:
                    changed.append(result)
                if self._earlier and self._lacks_private_files and self._fingerprint_then(subject, result) != then:
                    self.close()
                    self._doubt = "its port depends on private files, which git's history does not have"
        return changed

    def _fingerprint_then(self, subject: Subject, result: TrialResult) -> Fingerprint:
        return _fingerprint(subject, self._on_the_earlier_port(result))

    def _read(self, subject: Subject, case: Case | WorkflowCase) -> Trial | None:
        if (case.workflow if isinstance(case, WorkflowCase) else case.operation) not in subject.names:
            return None
        try:
            return replace(subject.read(case, Place(str(self._file))), must_be_offered=False)
        except BundleError:
            return None

    def _trial_of(self, finding: Finding, knowledge: KnownDifferences) -> Iterator[Trial]:
        subject = knowledge.subject
        try:
            trial = self._read(subject, _case_in(json.dumps(finding.case)))
        except ValueError:
            trial = None
        if not trial:
            knowledge.is_whole = False
            self._warn("stale-baseline", finding, "no longer fits the manifest")
            return
        result = self._harness.run(trial, dict.fromkeys(SIDES, RunMode(FRESH)))
        now = _fingerprint(subject, result)
        if self._earlier:
            knowledge.add(result, self._fingerprint_then(subject, result), now)
        elif self._is_unchanged or not self._fingerprints:
            knowledge.places |= places_in(now)
        if now or any(difference.rule for difference in finding.differences):
            self._listed[id(trial)] = trial
            yield trial
        else:
            self._warn("mended", finding, "no longer shows")

    def _warn(self, name: str, finding: Finding, what: str) -> None:
        message = f"The baseline's finding {finding.id} {what}. Make the baseline again, so that it cannot come back."
        self.warnings.append(Notice(name=name, message=message))

    def lists(self, trial: Trial) -> bool:
        return id(trial) in self._listed

    def is_regression(self, subject: Subject, result: TrialResult) -> bool:
        """Whether a case that differs does so in a way that the baseline does not have.

        One that can be shown neither known nor new is no regression, and keeps the run from passing as a problem.
        """
        knowledge = self._knowledge.get(subject.name)
        novelty = self._novelty(knowledge, result) if knowledge else "new"
        if novelty == "undecided":
            self._undecided.setdefault(subject.name, subject.stored(result.trial))
            self._undecided_cases.add(key_of_case(subject, result.trial))
        return novelty == "new"

    def is_undecided(self, subject: Subject, trial: Trial) -> bool:
        return bool(self._undecided_cases) and key_of_case(subject, trial) in self._undecided_cases

    def check_breaches(
        self, subject: Subject, result: TrialResult, breaches_in: Callable[[TrialResult], Breaches]
    ) -> None:
        """For a case with no difference. A rule has one finding for all that break it, so each case is checked here."""
        if self._is_unchanged or not self._broken_rules:
            return
        if not (now := {rule: values for rule, values in breaches_in(result).items() if rule in self._broken_rules}):
            return
        then = breaches_in(self._on_the_earlier_port(result)) if self._earlier and not self._doubt else {}
        if any(then.get(rule) != values for rule, values in now.items()):
            self._undecided.setdefault(subject.name, subject.stored(result.trial))

    def watch(self, subject: Subject, agreeing: Tally) -> None:
        """`agreeing` fills with what the search's agreeing cases reach."""
        if knowledge := self._knowledge.get(subject.name):
            knowledge.agreeing = agreeing

    @property
    def problems(self) -> list[Notice]:
        """One for each operation or workflow that has a case which is shown neither known nor new."""
        why = self._doubt or "the port is wrong in another way than it was, perhaps because of a mend"
        message = (
            f"{self._file} cannot tell whether what is wrong with a case is known: {why}. "
            "Run without --baseline, and make the baseline again if you accept the findings."
        )
        cases = {}
        for name, knowledge in self._knowledge.items():
            if trial := knowledge.unfamiliar_case():
                cases[name] = knowledge.subject.stored(trial)
        cases |= self._undecided
        return [
            Notice(name="baseline-cannot-tell", operation=name, message=message, case=cases[name]) for name in cases
        ]

    def _novelty(self, knowledge: KnownDifferences, result: TrialResult) -> Novelty:
        subject = knowledge.subject
        now = _fingerprint(subject, result)
        if knowledge.is_whole and knowledge.places.isdisjoint(places_in(now)):
            return "new"  # The earlier port may have had this fault, but nobody has seen and accepted it.
        if self._is_unchanged:
            return "known"
        if self._earlier:
            novelty = self._against_the_earlier_port(knowledge, result, now)
            return "undecided" if self._doubt and novelty == "known" else novelty
        if (then := self._fingerprints.get(key_of_case(subject, result.trial))) is not None:
            return knowledge.novelty_of_a_change(then, now)
        return knowledge.novelty_by_likeness(result, now)

    def _against_the_earlier_port(self, knowledge: KnownDifferences, result: TrialResult, now: Fingerprint) -> Novelty:
        earlier = self._on_the_earlier_port(result)
        if not self._ports_differ(result, earlier):
            return "known"
        then = _fingerprint(knowledge.subject, earlier)
        novelty = knowledge.novelty_of_a_change(then, now)
        if novelty != "known" and places_in(now) <= places_in(then):
            is_unsteady = self._ports_differ(earlier, self._on_the_earlier_port(result))
            return "known" if is_unsteady else novelty
        return novelty

    def _on_the_earlier_port(self, result: TrialResult) -> TrialResult:
        assert self._earlier
        [run] = self._earlier.repeat(result.trial, "modern", result.modes["modern"]._replace(probed=False), 1)
        judgement = self._harness.judge(result.trial, result.traces["legacy"], run)
        return replace(result, traces={**result.traces, "modern": run}, judgement=judgement)

    def _ports_differ(self, one: TrialResult, other: TrialResult) -> bool:
        """Up to the step at which the first differs from the legacy side."""
        steps = [each.step for each in one.judgement.mismatches]
        variation = self._harness.variation(one.trial, one.traces["modern"], other.traces["modern"])
        return not other.judgement.mismatches or any(each.step <= max(steps, default=0) for each in variation)


def _fingerprint(subject: Subject, result: TrialResult) -> Fingerprint:
    return fingerprint_of(subject, result, result.judgement.mismatches)


def _name_in(case: dict[str, Value]) -> Value:
    return subject_named_in(case)
