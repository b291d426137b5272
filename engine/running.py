"""A whole run, from an open bundle to its report."""

import os
import time as clock
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from modernize.engine.baselines.baseline import Baseline
from modernize.engine.baselines.earlier_port import public_digest
from modernize.engine.baselines.fingerprints import stored_fingerprints
from modernize.engine.conclusion.concluding import Concluder
from modernize.engine.conclusion.coverage import RunCoverage
from modernize.engine.conclusion.origin import origin_of
from modernize.engine.conclusion.private_source import without_private_source
from modernize.engine.conclusion.standings import result_so_far
from modernize.engine.conclusion.untried import untried, untried_by_drivers
from modernize.engine.conclusion.without_legacy import notices_without_legacy, require_records
from modernize.engine.events import FindingMade, Listener, RunFinished, SearchFinished, progress_to
from modernize.engine.harness.harness import Harness, SideDoesNotBuildError
from modernize.engine.harness.selection import Selection, load_checked_case
from modernize.engine.harness.subjects import SAMPLES, Subject, Trial
from modernize.engine.options import RunOptions
from modernize.engine.samples.folder import private_samples, samples_of
from modernize.engine.search.accounting import KnownToBaseline
from modernize.engine.search.budget import Budget, budget_in_words
from modernize.engine.search.corpus_folder import CorpusFolder
from modernize.engine.search.exploration import Exploration
from modernize.engine.triage.causes import Cause
from modernize.engine.triage.findings import finding_of, finding_of_failed_build
from modernize.engine.triage.grouping import CauseProfile, grouped, in_order
from modernize.engine.triage.screenshots import MOST_PICTURED, screenshots_of
from modernize.engine.triage.triage import Discovery, ExplorationOptions
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase
from modernize.formats.errors import Place
from modernize.formats.manifest import SideName
from modernize.formats.report import CaseCounts, Finding, Notice, Report, StopReason
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.errors import SandboxError

if TYPE_CHECKING:
    from modernize.engine.spec.graph_run import GraphRun
    from modernize.formats.graph_checks import CheckedGraph

_MOST_DEFAULT_JOBS = 8
"""One engine cannot feed more."""


class Run:
    """One run of a bundle: it builds the sides, has each operation searched in turns, and writes up the report."""

    def __init__(self, bundle: Bundle, graph: "CheckedGraph | None", options: RunOptions) -> None:
        self._started = clock.monotonic()
        self._options = options
        selection = Selection.of_names(bundle, options.operations)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._corpus = None if options.corpus is None else CorpusFolder(Path(options.corpus))
        self.listener: Listener = options.listener or (lambda _: None)
        self._saved = {file: load_checked_case(bundle, file) for file in bundle.saved_case_files()}
        self._saved |= {Path(f"known case {number}"): case for number, case in enumerate(options.extra_cases, 1)}
        self._sample_folder = samples_of(bundle, is_for_a_model=options.is_for_a_model)
        self._samples: dict[str, list[Trial]] = {}
        """By operation."""
        self._passed_over: list[Notice] = []
        baseline = None if options.baseline is None else Path(options.baseline)
        self._baseline = Baseline(baseline) if baseline else None
        self._harness = self._harness_for(selection, options.jobs or min(cores, _MOST_DEFAULT_JOBS))
        self._graph: GraphRun | None = None
        if graph:
            from modernize.engine.spec import graph_run  # A bundle without a graph does not pay for loading it.

            self._graph = graph_run.GraphRun(self._harness, graph, baseline)
        elif self._harness.reference_side == "modern":
            require_records(bundle, self._saved.values())
        self._sandbox: str | None = None
        self._screenshots: dict[int, dict[SideName, str]] = {}
        """By the id of a cause. They are taken while the sandboxes still run."""
        self._explorations: list[Exploration] = []
        self._causes: list[tuple[Exploration, Cause]] = []
        self._profiles: list[CauseProfile] = []
        """Keeps a repeat from being announced. The report groups the causes anew, by all that the search has shown."""
        self._coverage: RunCoverage | None = None
        self._build_findings: list[Finding] = []
        self._problems: list[Notice] = []

    def _harness_for(self, selection: Selection, jobs: int) -> Harness:
        return Harness(selection, jobs=jobs, only=self._options.only)

    def after_the_search(self, harness: Harness, explorations: Sequence[Exploration]) -> None:
        """For a subclass that needs the sandboxes once more."""

    def execute(self) -> Report:
        """Builds, searches and reports. An interrupted run gives the listener its report, and then raises."""
        options = self._options
        backend = None
        interruption = None
        try:
            backend = open_backend(options.sandbox, progress_to(self.listener))
            self._sandbox = backend.name
            self._harness.build(backend, probed=True, cached=options.cache)
            if self._graph:
                self._graph.ledger.prepare()
            if self._baseline:
                self._baseline.build(self._harness, backend)
            self._read_samples()
            deadline = clock.monotonic() + options.time if options.time else None
            self._search(Budget(options.seed, options.cases, deadline))
            self.after_the_search(self._harness, self._explorations)
            self._coverage = RunCoverage(self._harness, self._explorations)
            self._coverage.measure()
            selection = self._harness.selection
            asked_for = [each.name for each in selection.operations] if selection.names_if_partial else []
            selection.bundle.account_for(self._coverage.taken(), asked_for)
        except SideDoesNotBuildError as problem:
            if problem.side == "modern":
                self._build_findings.append(finding_of_failed_build(problem.reason))
                self.listener(FindingMade(self._build_findings[0]))
            else:
                self._problems.append(Notice(name="legacy-does-not-build", message=str(problem)))
        except SandboxError as problem:
            self._problems.append(Notice(name="no-sandbox", message=str(problem)))
            self._stop_all("error")
        except KeyboardInterrupt as interrupt:
            interruption = interrupt
        finally:
            if backend:
                backend.close()
            self._harness.close()
            if self._baseline:
                self._baseline.close()
        if self._corpus:
            for exploration in self._explorations:
                generated = (each for each in exploration.spectrum.novelties if "sample" not in each.value)
                self._corpus.keep(exploration.subject, generated)
        report = self._report(is_interrupted=interruption is not None)
        self.listener(RunFinished(report))
        if interruption:
            raise interruption
        return report

    def _read_samples(self) -> None:
        if not self._sample_folder:
            return
        from modernize.engine.samples.sample_cases import SampleCases  # Only a bundle with samples pays for loading it.

        cases = SampleCases(self._harness, self._sample_folder)
        self._samples, self._passed_over = cases.trials, cases.problems
        for name, trials in cases.trials.items():
            self._harness.operation_subject(name).samples = [each.value for each in trials if each.strategy == SAMPLES]

    def _subjects(self) -> Iterator[tuple[Subject, dict[Path, Case | WorkflowCase], bool]]:
        """Each with its saved cases, and whether it is searched beyond them."""
        harness, saved = self._harness, self._saved.items()
        for operation in harness.selection.operations:
            own = {file: case for file, case in saved if isinstance(case, Case) and case.operation == operation.name}
            own = {file: case for file, case in own.items() if harness.selection.has_all_steps_of(case)}
            is_searched = operation.name in harness.selection.alone
            if own or is_searched or self._samples.get(operation.name):
                yield harness.operation_subject(operation.name), dict(own), is_searched
        for name in harness.selection.workflows:
            steps = {file: case for file, case in saved if isinstance(case, WorkflowCase) and case.workflow == name}
            yield harness.workflow_subject(name), dict(steps), True

    def _search(self, budget: Budget) -> None:
        unfinished, graph = [], self._graph
        ledger = graph.ledger if graph else None
        options = ExplorationOptions(budget, self.listener, self._options.on_case, self._baseline, ledger)
        for subject, saved, is_searched in self._subjects():
            trials = [subject.read(case, Place(str(file))) for file, case in saved.items()]
            if not subject.is_workflow:
                trials = [*self._samples.get(subject.name, ()), *trials]
            if self._baseline:
                trials = [*self._baseline.trials(subject), *trials]
            from_corpus = list(self._corpus.values(subject)) if self._corpus else []
            exploration = Exploration(self._harness, subject, trials, from_corpus, options)
            self._explorations.append(exploration)
            # With no legacy side to run, only a graph can say that a new case went wrong.
            has_an_oracle = self._harness.reference_side == "legacy" or (graph and graph.has_checks(exploration))
            if is_searched and has_an_oracle:
                unfinished.append(exploration)
            else:
                exploration.stopped = "budget"
        is_cut_short = False
        for exploration, discovery in self._discoveries(unfinished):
            finding = self._add_discovery(exploration, discovery)
            if not finding:
                continue
            self.listener(FindingMade(finding))
            if self._options.fail_fast and not finding.is_known:
                is_cut_short = True
                self._stop_all("fail-fast")
                break
        if graph:
            for finding in graph.finish(self._explorations, is_cut_short=is_cut_short):
                self.listener(FindingMade(finding))

    def _add_discovery(self, exploration: Exploration, discovery: Discovery) -> Finding | None:
        """Keeps a cause or a broken rule for the report. Returns the finding to announce, unless it is a repeat."""
        if not isinstance(discovery, Cause):
            assert self._graph
            return self._graph.add_violation(exploration, discovery)
        self._causes.append((exploration, discovery))
        if self._graph:
            self._graph.add_cause(exploration, discovery)
        profile = CauseProfile(self._finding(exploration, discovery, is_final=False), discovery, exploration.spectrum)
        discovery.is_repeat = any(map(profile.has_same_fault_as, self._profiles))
        self._profiles.append(profile)
        if len(self._screenshots) < MOST_PICTURED and (pictures := screenshots_of(self._harness, discovery.smallest)):
            self._screenshots[id(discovery)] = pictures
        return None if discovery.is_repeat else profile.finding

    def _discoveries(self, unfinished: list[Exploration]) -> Iterator[tuple[Exploration, Discovery]]:
        """Runs all saved cases, and then the searches in turns. They go on only while the caller asks for more."""
        for exploration in self._explorations:
            for discovery in exploration.run_saved():
                yield exploration, discovery
        yield from self._passed_on()
        while unfinished:
            for exploration in unfinished:
                for discovery in exploration.take_turn():
                    yield exploration, discovery
                yield from self._passed_on()
                if exploration.stopped:
                    self.listener(SearchFinished(result_so_far(exploration)))
            unfinished = [each for each in unfinished if not each.stopped]
        for exploration in self._explorations:
            for discovery in exploration.triage.judge_postponed():
                yield exploration, discovery

    def _passed_on(self) -> Iterator[tuple[Exploration, Discovery]]:
        """Has each search judge the calls of its operation that differed in another's, even if it has ended."""
        for exploration in self._explorations:
            for trial in exploration.subject.take_passed_on():
                for discovery in exploration.take_result(self._harness.run(trial, dict(exploration.confirmer.modes))):
                    yield exploration, discovery

    def _finding(self, exploration: Exploration, cause: Cause, *, is_final: bool = True) -> Finding:
        finding = finding_of(
            exploration, cause, compares_loosely=self._harness.sides["legacy"].language.compares_loosely
        )
        if self._graph:
            finding = self._graph.named(finding, exploration, cause, is_final=is_final)
        is_known = self._baseline is not None and not cause.is_regression
        return finding.model_copy(update={"is_known": is_known, "screenshots": self._screenshots.get(id(cause), {})})

    def _stop_all(self, reason: StopReason) -> None:
        for exploration in self._explorations:
            exploration.stopped = exploration.stopped or reason

    def _other_notices(self, *, is_interrupted: bool) -> tuple[list[Notice], list[Notice]]:
        """The problems and the warnings that do not come from the searches."""
        harness = self._harness
        problems, warnings = list(self._problems), list(harness.bundle.warnings)
        if "modern" in harness.running:
            problems += [*harness.bundle.problems, *self._passed_over]
        if private := self._sample_folder.private:
            warnings.append(private_samples(private))
        if "legacy" not in harness.running:
            lacks, cautions = notices_without_legacy(self._explorations, self._graph)
            if not (problems or is_interrupted or self._build_findings):
                problems += lacks
            warnings = [*cautions, *warnings]
        if self._graph and self._coverage and all(each.stopped != "fail-fast" for each in self._explorations):
            grave, slight = self._graph.unchecked()
            if not any(each.name == "nothing-checked" for each in problems):
                problems += grave
            warnings += slight
        if self._corpus and self._corpus.stale:
            message = f"{self._corpus.stale} cases in the corpus no longer fit the manifest, and were passed over."
            warnings.append(Notice(name="stale-corpus", message=message))
        if self._baseline:
            warnings += self._baseline.warnings
            problems += self._baseline.problems
        if is_interrupted:
            problems.append(Notice(name="interrupted", message="The run was interrupted. This is what it had found."))
        return problems, warnings

    def _report(self, *, is_interrupted: bool) -> Report:
        harness, explorations, graph = self._harness, self._explorations, self._graph
        profiles = [CauseProfile(self._finding(each, cause), cause, each.spectrum) for each, cause in self._causes]
        of_causes = [profile.finding for profile in profiles]
        of_the_graph = graph.findings() if graph else []
        findings = [*self._build_findings, *of_causes, *of_the_graph]
        known = KnownToBaseline(
            {id(cause) for (_, cause), finding in zip(self._causes, of_causes, strict=True) if finding.is_known},
            has_breaches=self._baseline is not None and all(finding.is_known for finding in findings),
        )
        coverage = self._coverage or RunCoverage(harness, explorations)
        concluder = Concluder(harness, explorations, coverage, known)
        problems, warnings = self._other_notices(is_interrupted=is_interrupted)
        if "modern" in harness.running:
            conclusion = concluder.of_a_port(findings, problems)
        else:
            conclusion = concluder.of_a_graph_check(problems, is_refuted=graph is not None and graph.has_refutations)
        names = [operation.name for operation in conclusion.operations if operation.cases]
        inputs = {name: harness.operation_subject(name).inputs for name in names}
        fingerprints = stored_fingerprints(
            each.triage.fingerprints for each in explorations if each.account.whole.differing
        )
        port_sha256 = None
        if fingerprints and (port := harness.running.get("modern")):
            port_sha256 = public_digest(port.runtime.source, harness.bundle.roots["modern"])
        report = Report(
            verdict=conclusion.verdict,
            seed=self._options.seed,
            cases=sum(each.cases for each in explorations),
            seconds=round(clock.monotonic() - self._started, 2),
            ber=_share_that_agreed(conclusion.counts),
            counts=conclusion.counts,
            left_out=[
                *harness.bundle.left_out,
                *untried(harness.bundle, inputs, explorations),
                *untried_by_drivers(harness),
            ],
            interrupted=is_interrupted,
            sandbox=self._sandbox,
            budget=budget_in_words(self._options.cases, self._options.time),
            sides={name: side.record for name, side in harness.sides.items() if side.record},
            origin=origin_of(harness.bundle, self._options.sandbox, harness.selection.names_if_partial),
            operations=conclusion.operations,
            workflows=conclusion.workflows,
            coverage=coverage.whole(),
            unreached=list(coverage.unreached()),
            listings=coverage.listings(),
            progress=coverage.progress(),
            findings=[*self._build_findings, *in_order([*grouped(profiles), *of_the_graph])],
            problems=conclusion.problems,
            warnings=[*warnings, *conclusion.warnings],
            recalled=harness.legacy_cache.recalled if harness.legacy_cache else 0,
            fingerprints=fingerprints,
            port_sha256=port_sha256,
        )
        return without_private_source(graph.added_to(report) if graph else report, harness.bundle.roots)


def _share_that_agreed(counts: CaseCounts | None) -> float | None:
    """The report's `ber`, or behavioral equivalence rate."""
    if not counts:
        return None
    agreed = counts.agreed + counts.accepted
    compared = agreed + counts.known + counts.differing + counts.unexplained
    return agreed / compared if compared else None
