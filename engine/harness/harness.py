"""Runs trials on both sides, on as many workers as the run has, and judges them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from itertools import permutations, takewhile

from modernize.engine.harness.io_errors import varied_io_errors
from modernize.engine.harness.journey_subject import JourneySubject
from modernize.engine.harness.judging import has_parted, judged_steps, variation_of
from modernize.engine.harness.leftovers import Leftovers
from modernize.engine.harness.prefixes import Prefix, Prefixes
from modernize.engine.harness.results import NOT_RUN, RunModes, TrialResult
from modernize.engine.harness.script_subject import ScriptSubject
from modernize.engine.harness.selection import Selection, members_of
from modernize.engine.harness.stored_data import with_stored_data
from modernize.engine.harness.streaming import in_batches
from modernize.engine.harness.subjects import OperationSubject, Subject, Trial, WorkflowSubject
from modernize.engine.harness.timing import Timings, zones_set
from modernize.formats.cases import Case, WorkflowCase
from modernize.formats.descriptions import Descriptions
from modernize.formats.domains import Domain, Objects
from modernize.formats.draws import SEEDS
from modernize.formats.errors import BuildError
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.references import references_of
from modernize.formats.trace import Trace
from modernize.formats.values import Value
from modernize.languages.language import UNKNOWN
from modernize.languages.library import Library
from modernize.languages.sizes import Size
from modernize.oracles.differential import Judge
from modernize.oracles.io_errors import have_parted
from modernize.oracles.mismatch import Judgement, Mismatch
from modernize.sandboxes.backend import Backend
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.checkpoints import Resumed
from modernize.sandboxes.private_values import PrivateValues
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.session_pool import SessionPool
from modernize.sandboxes.side import Side
from modernize.sandboxes.trace_cache import TraceCache
from modernize.sandboxes.unrun_side import UnrunSide


class SideDoesNotBuildError(Exception):
    """A side's own code is at fault, and not the sandbox."""

    def __init__(self, side: SideName, problem: BuildError) -> None:
        super().__init__(f"The {side} side does not build.\n{problem}")
        self.side = side
        self.reason = str(problem)


class Harness:
    """The two sides of a bundle, built and bound, with a warm sandbox of each for every worker."""

    def __init__(
        self, selection: Selection, *, jobs: int, only: SideName | None = None, descriptions: Descriptions | None = None
    ) -> None:
        """With `only`, the other side's traces are empty, or recorded. `descriptions` stand in for the legacy root."""
        self.selection = selection
        self.bundle = bundle = selection.bundle
        if only != "legacy" and "modern" not in bundle.sides:
            raise (bundle.place / "modern").error('this table is missing. Add it, with `runtime = "python3.12"`.')
        only = only or ("modern" if bundle.sides["legacy"].runtime == "none" else None)
        self.running = {name: Side(bundle, name, selection.operations) for name in SIDES if only in (None, name)}
        self.sides: dict[SideName, Side | UnrunSide] = {
            name: self.running.get(name) or UnrunSide(bundle, name, selection.operations, descriptions)
            for name in SIDES
        }
        self.reference_side: SideName = only or "legacy"
        """The side whose traces tell the search how a case ended: the legacy side, unless it does not run."""
        self.judges: dict[str, Judge] = {}
        self.legacy_cache: TraceCache | None = None
        self._prefixes = Prefixes()
        self._timings = Timings(bundle, self.running.values())
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="modernize")
        self._pools: dict[tuple[SideName, bool], SessionPool] = {}
        """By side, and by whether it runs with probes."""
        self._leftovers = Leftovers(selection, self.running)
        self._libraries: dict[str, Library] = {}
        self._steps: dict[str, OperationSubject] = {}
        """Each operation as a step of a workflow, where it has no history of its own."""
        self._operation_subjects: Mapping[str, OperationSubject] = {}

    def build(self, backend: Backend, *, probed: bool = False, cached: bool = False) -> None:
        """Builds the two sides at once. If neither builds, the legacy side is the one that is reported."""
        builders = ThreadPoolExecutor(len(SIDES), thread_name_prefix="modernize")
        builds = {name: builders.submit(side.build, backend, probed=probed) for name, side in self.sides.items()}
        builders.shutdown(wait=False)  # After an interruption they end when the back end is closed, and no sooner.
        for name, build in builds.items():
            try:
                build.result()
            except BuildError as problem:
                raise SideDoesNotBuildError(name, problem) from None
            for operation in self.selection.operations:
                layouts = self.sides["legacy"].layouts(operation)
                if side := self.running.get(name):
                    side.bind(operation, layouts)
        for operation in self.selection.operations:
            inputs = self.sides["legacy"].layouts(operation).inputs_of(operation)
            self._steps[operation.name] = self._subject_for(operation, inputs)
        libraries = {name: each for name, each in self._steps.items() if each.has_scripts}
        self._operation_subjects = {**self._leftovers.repeatable(self._steps), **libraries}
        for name, side in self.running.items():
            sessions = [Session(side) for _ in range(self._jobs)]
            self._pools |= {(name, each): SessionPool(sessions, probed=each) for each in (False, True)}
            if cached and name == "legacy":
                self.legacy_cache = sessions[0].open_cache()
        self._share_files_in_workflows()
        against: SideName = "modern" if "modern" in self.running else "legacy"
        for operation in self.selection.operations:
            self.judges[operation.name] = self.judge_for(operation, against)

    def _subject_for(self, operation: CheckedOperation, inputs: Objects) -> OperationSubject:
        if operation.is_library:
            return ScriptSubject(operation, self._varied([operation]))
        legacy = self.running.get("legacy")
        references = references_of(operation, inputs, legacy.runtime.references if legacy else None)
        varied = {**self._varied([operation]), **varied_io_errors(operation, self.running)}
        return OperationSubject(operation, inputs, varied, references)

    def _varied(self, operations: Sequence[CheckedOperation]) -> dict[str, Domain]:
        """The conditions of a whole case that its search varies."""
        return self._timings.varied(operations) | ({"seed": SEEDS} if self._may_draw else {})

    @cached_property
    def _may_draw(self) -> bool:
        return any(side.runtime.may_draw() for side in self.running.values())

    def _share_files_in_workflows(self) -> None:
        for workflow in self.selection.workflows:
            for side in self.running.values():
                for one, other in permutations(members_of(self.bundle, workflow), 2):
                    side.drivers[one].files.share_with(side.drivers[other].files)

    def judge_for(self, operation: CheckedOperation, against: SideName) -> Judge:
        return Judge(
            self.bundle,
            operation,
            same_language=self.sides["legacy"].language is self.sides[against].language,
            has_files=bool(self.running[self.reference_side].drivers[operation.name].files.paths),
            against=against,
            has_fixed_width=self.sides["legacy"].language.has_records or self.sides["legacy"].language is UNKNOWN,
        )

    def close(self) -> None:
        """To be called once the back end is closed, which is what makes busy workers give up."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self.legacy_cache:
            self.legacy_cache.close()

    def operation_subject(self, name: str) -> OperationSubject:
        return self._operation_subjects[name]

    def injects_io_errors(self, operation: str) -> bool:
        subject = self._operation_subjects.get(operation)
        return subject is not None and "io_error" in subject.varied

    def workflow_subject(self, name: str) -> Subject:
        if name in self.bundle.manifest.journeys:
            operation = self.bundle.operations[name]
            return JourneySubject(operation, self._varied([operation]))
        members = {member: self._steps[member] for member in members_of(self.bundle, name)}
        varied = self._varied([member.operations[0] for member in members.values()])
        sharing, of_leftovers = self._leftovers.in_a_workflow(name, members)
        keys, place = self.bundle.manifest.workflows[name], self.bundle.place / "workflows" / name
        return WorkflowSubject(name, keys, place, members, {**varied, **of_leftovers}, sharing)

    def subject_of(self, case: Case | WorkflowCase) -> Subject:
        return (
            self._operation_subjects[case.operation] if isinstance(case, Case) else self.workflow_subject(case.workflow)
        )

    def drivers(self, subject: Subject, side: SideName) -> list[Driver]:
        """A side that does not run is counted like the one that does."""
        drivers = self.running.get(side, self.running[self.reference_side]).drivers
        return [drivers[operation.name] for operation in subject.operations]

    def library(self, operation: str) -> Library:
        """Of the side that the search goes by."""
        if operation not in self._libraries:
            side, port = self.running[self.reference_side], self.running.get("modern")
            try:
                self._libraries[operation] = side.runtime.library(operation, port.runtime if port else None)
            except BuildError as problem:
                raise SideDoesNotBuildError(side.name, problem) from None
            untried = side.drivers[operation].untried
            untried |= {f"{operation} ({n})": note for n, note in enumerate(self._libraries[operation].notes, 1)}
        return self._libraries[operation]

    def literals(self, subject: Subject) -> list[Value]:
        pairs = ((side, operation) for side in self.running.values() for operation in subject.operations)
        literals = (literal for side, operation in pairs for literal in side.runtime.literals(operation))
        # A program's literals include those of its copybooks, which may be private.
        has_copybooks = any(side.language.has_copybooks for side in self.running.values())
        public = [each for each in literals if not (has_copybooks and each in self.private_values)]
        zones = [self.bundle.manifest.run.timezone, *zones_set(self.bundle, subject.operations)]
        return [*filter(None, zones), *public]

    def sizes(self, subject: Subject) -> list[Size]:
        pairs = ((side, operation) for side in self.running.values() for operation in subject.operations)
        return [size for side, operation in pairs for size in side.runtime.sizes(operation)]

    def counter_limits(self, subject: Subject) -> set[int]:
        pairs = ((side, operation) for side in self.running.values() for operation in subject.operations)
        return {limit for side, operation in pairs for limit in side.runtime.counter_limits(operation)}

    @cached_property
    def private_values(self) -> PrivateValues:
        return PrivateValues({self.bundle.roots[name]: side.runtime.source for name, side in self.running.items()})

    def run(self, trial: Trial, modes: RunModes, cache: TraceCache | None = None) -> TrialResult:
        """The result's trial has the files of any cut-over, so that the port can run it again by itself."""
        [result] = self._run_batch([trial], modes, cache)
        if result.judgement.mismatches or not trial.has_leftovers or any(step.handed_over for step in trial.steps):
            return result
        legacy = result.traces["legacy"]
        if not (steps := with_stored_data(trial.steps, legacy, result.traces["modern"], self.bundle.operations)):
            return result
        trial = replace(trial, steps=steps)
        [modern] = self.repeat(trial, "modern", modes["modern"], 1)
        return TrialResult(trial, modes, {"legacy": legacy, "modern": modern}, self.judge(trial, legacy, modern))

    def seeded_tables(self, side: SideName) -> Value:
        """A side's database as every case finds it. None if it has none."""
        if side not in self.running:
            return None
        with self._pools[side, False].borrowed() as session:
            return session.seeded_tables()

    def repeat(self, trial: Trial, side: SideName, mode: RunMode, times: int) -> list[Sequence[Trace]]:
        return self.run_one_side([trial] * times, side, mode)

    def run_one_side(self, trials: Sequence[Trial], side: SideName, mode: RunMode) -> list[Sequence[Trace]]:
        """Runs one side alone, in one sandbox."""
        with self._pools[side, mode.probed].borrowed() as session:
            return [*session.run_all([trial.steps for trial in trials], mode)]

    def stream(
        self,
        trials: Iterable[Trial],
        modes: RunModes,
        *,
        ahead: int = 128,
        use_cache: bool = False,
        resumes: bool = False,
    ) -> Iterator[TrialResult]:
        """Runs on all workers, and yields in the order given. `modes` may change on the way.

        At most `ahead` trials are taken whose results have not been yielded. With `use_cache`, a legacy trace may
        come from the cache. With `resumes`, a trial goes on from the first steps that an earlier one had too.
        """
        run_batch = partial(self._run_mixed, self._resume_batch if resumes else self._run_batch)
        cache = self.legacy_cache if use_cache else None
        return in_batches(
            trials, lambda batch: self._threads.submit(run_batch, batch, dict(modes), cache), self._jobs, ahead
        )

    def _run_mixed(
        self,
        run_batch: Callable[[Sequence[Trial], RunModes, TraceCache | None], list[TrialResult]],
        trials: Sequence[Trial],
        modes: RunModes,
        cache: TraceCache | None,
    ) -> list[TrialResult]:
        """Takes out the trials that run apart, each of which would cut the batch short."""
        together = [trial for trial in trials if not trial.runs_apart]
        if len(together) == len(trials):
            return run_batch(trials, modes, cache)
        done, results = iter(run_batch(together, modes, cache) if together else ()), []
        for trial in trials:
            if not (result := self.run(trial, modes, cache) if trial.runs_apart else next(done, None)):
                break
            results.append(result)
            if trial.runs_apart and any(outcome.is_limit for outcome in result.outcomes()):
                break
        return results

    def _run_batch(
        self, trials: Sequence[Trial], modes: RunModes, cache: TraceCache | None = None
    ) -> list[TrialResult]:
        """Runs as many of the trials as fit in one batch, at least one, on each side, and judges them."""
        are_recorded = bool(trials[0].recorded)
        trials = list(takewhile(lambda trial: bool(trial.recorded) == are_recorded, trials))

        def run(side: SideName, count: int) -> Sequence[Sequence[Trace]]:
            if side not in self.running:
                return [[NOT_RUN] * len(trial.steps) for trial in trials[:count]]
            steps = [trial.steps for trial in trials[:count]]
            with self._pools[side, modes[side].probed].borrowed() as session:
                return session.run(steps, modes[side], cache if side == "legacy" else None)

        recorded = [trial.recorded for trial in trials if trial.recorded]
        legacy = recorded if are_recorded else run("legacy", len(trials))
        modern = run("modern", len(legacy))
        return [
            TrialResult(trial, modes, {"legacy": old, "modern": new}, self.judge(trial, old, new))
            for trial, old, new in zip(trials, legacy, modern, strict=False)
        ]

    def can_resume(self, subject: Subject) -> bool:
        """Whether checkpoints hold all that the steps of its cases share. A process's memory is in none."""
        if not subject.is_workflow or subject.has_one_process:
            return False
        databases = [side.database for side in self.running.values() if side.database]
        is_isolated = all(driver.is_isolated for side in self.running for driver in self.drivers(subject, side))
        return is_isolated and all(database.is_in_files for database in databases)

    def resume(self, trial: Trial, modes: RunModes) -> TrialResult:
        return self._run_mixed(self._resume_batch, [trial], modes, None)[0]

    def _resume_batch(
        self, trials: Sequence[Trial], modes: RunModes, cache: TraceCache | None = None
    ) -> list[TrialResult]:
        prefixes = [self._prefixes.longest(trial.steps, modes) for trial in trials]
        runs: dict[SideName, list[Resumed]] = {}
        for side in self.running:
            steps, starts = [trial.steps for trial in trials], [each.checkpoints.get(side) for each in prefixes]
            with self._pools[side, modes[side].probed].borrowed() as session:
                runs[side] = session.resume(steps, starts, modes[side], cache if side == "legacy" else None)
            trials, prefixes = trials[: len(runs[side])], prefixes[: len(runs[side])]
        return [
            self._judged_from(prefix, trial, modes, {side: each[number] for side, each in runs.items()})
            for number, (prefix, trial) in enumerate(zip(prefixes, trials, strict=True))
        ]

    def _judged_from(self, prefix: Prefix, trial: Trial, modes: RunModes, runs: dict[SideName, Resumed]) -> TrialResult:
        """Keeps each longer prefix until the sides part. A limit may be the machine's doing, so it ends them too."""
        legacy, modern = (runs[side].traces if side in runs else [NOT_RUN] * len(trial.steps) for side in SIDES)
        longer = []
        for checkpoints in zip(*(run.checkpoints for run in runs.values()), strict=False):
            last = prefix.length
            judgement = self.judge(trial, legacy[: last + 1], modern[: last + 1], prefix)
            if (
                has_parted(trial, judgement.mismatches)
                or have_parted(judgement.hidden)
                or legacy[last].lacks_offer != modern[last].lacks_offer
                or legacy[last].outcome.is_limit
                or modern[last].outcome.is_limit
            ):
                break
            by_side = dict(zip(runs, checkpoints, strict=True))
            prefix = Prefix(prefix.key_with(trial.steps[last]), last + 1, by_side, judgement)
            longer.append(prefix)
        self._prefixes.keep(longer)
        judgement = self.judge(trial, legacy, modern, prefix)
        return TrialResult(trial, modes, {"legacy": legacy, "modern": modern}, judgement, is_resumed=True)

    def judge(
        self, trial: Trial, legacy: Sequence[Trace], modern: Sequence[Trace], agreed: Prefix | None = None
    ) -> Judgement:
        return judged_steps(self.judges, trial, legacy, modern, agreed)

    def variation(self, trial: Trial, first: Sequence[Trace], second: Sequence[Trace]) -> list[Mismatch]:
        return variation_of(self.judges, trial, first, second)
