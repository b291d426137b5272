"""Runs cases on one side: sends the jobs of their steps in batches, and makes traces of what comes back."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entries, Entry
from modernize.formats.expressions import EvaluationError
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Value, to_stored
from modernize.sandboxes.bindings.driver import FRESH, Driver, Step, Visit
from modernize.sandboxes.cache import digest
from modernize.sandboxes.checkpoints import Checkpoint, Resumed
from modernize.sandboxes.databases.database import DatabaseEngine
from modernize.sandboxes.jobs import LENT, Flag, Job, JobResult, Limits
from modernize.sandboxes.php_sessions import session_fields
from modernize.sandboxes.sandbox import Sandbox, SandboxRestartedError
from modernize.sandboxes.steady_cookies import SteadyCookies
from modernize.sandboxes.temporary_files import TemporaryFiles
from modernize.sandboxes.trace_cache import TraceCache, key_of_jobs, pack, unpack

Steps = Sequence[Step]

_RESTARTS_OF_A_CASE = 2
"""After its sandbox has died. A case that brings down one more is taken to be the cause."""
_START_OF_A_SEQUENCE = b"sequence %d"


class RunMode(NamedTuple):
    """How a side is run."""

    warmth: int
    """A driver that cannot be so warm runs as warm as it can."""
    seconds: float | None = None
    """In place of the manifest's time limit."""
    probed: bool = False
    grace: float = 0
    """Seconds on top of the time limit."""
    seed: int = 0
    """Picks the random numbers of a runtime that is seeded."""


class BuiltSide(Protocol):
    """What a session needs of a `Side`, which itself opens a session to measure its coverage."""

    bundle: Bundle
    drivers: dict[str, Driver]
    database: DatabaseEngine | None
    temporary_files: TemporaryFiles
    steady_cookies: SteadyCookies

    def new_sandbox(self, *, probed: bool = False) -> Sandbox: ...


class _StepPlan(NamedTuple):
    """The jobs of one step: its own, and those of the database around it."""

    step: Step
    visit: Visit
    jobs: list[Job]
    own: int
    """The position of the step's own job."""
    given: Entries
    """The files that no earlier step was given."""


class _StepResults(NamedTuple):
    """What came back for the jobs of one step."""

    plan: _StepPlan
    results: list[JobResult]
    tables: Value
    is_recalled: bool = False

    @property
    def is_lasting(self) -> bool:
        """A limit or a crash may be the machine's doing."""
        return all(result.outcome is Outcome.FINISHED for result in self.results)


class Session:
    """Runs cases on one side, in a sandbox with probes and one without. Each is for one thread at a time."""

    def __init__(self, side: BuiltSide, sandbox: Sandbox | None = None) -> None:
        self._side = side
        self._sandboxes = {False: sandbox or side.new_sandbox(), True: side.new_sandbox(probed=True)}
        self._clock = int(side.bundle.manifest.run.clock.timestamp())

    def start(self, *, probed: bool) -> None:
        self._sandboxes[probed].start()

    def seeded_tables(self) -> Value:
        """The channel `db` after a step that does nothing. It need not even start, so any image will do."""
        if not (database := self._side.database):
            return None
        limits = self._side.bundle.manifest.run
        job = Job(["true"], Limits(limits.timeout, limits.output, limits.memory))
        before, after = database.around(job, self._clock, is_first=True, is_fresh=False)
        plan = _StepPlan(Step("", {}), Visit(self._clock), [*before, job, *after], len(before), {})
        with contextlib.suppress(SandboxRestartedError):
            return self._send([plan], RunMode(FRESH))[0].tables
        return None

    def open_cache(self) -> TraceCache:
        """One serves all the sessions of a side."""
        return TraceCache(digest(*(sandbox.identity for sandbox in self._sandboxes.values())))

    def run(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None = None) -> list[list[Trace]]:
        """A trace for each step of the first cases, and of at least one. What `cache` holds is not run again."""
        runs = self._run(cases, mode, cache)
        for steps, traces in zip(cases, runs, strict=False):
            self._tell_chance_apart(steps, traces, mode)
        return runs

    def resume(
        self, cases: Sequence[Steps], starts: Sequence[Checkpoint | None], mode: RunMode, cache: TraceCache | None
    ) -> list[Resumed]:
        """Like `run`, but each case goes on from a checkpoint after its first steps, if it has one.

        Each step is sent with all that the steps before it left, so one batch takes the next step of every case.
        """
        latest = [start or Checkpoint(self._first_visit(mode), {}) for start in starts]
        runs = [Resumed([*start.traces], []) for start in latest]
        known_steps = [len(run.traces) for run in runs]
        unfinished, run_anew = list(range(len(cases))), set()
        while unfinished:
            plans = (self._plan_from(latest[n], cases[n][len(runs[n].traces)], mode) for n in unfinished)
            done = self._recall_or_send(plans, mode, cache) if cache else self._send(plans, mode)
            if len(done) < len(unfinished):
                del runs[unfinished[len(done)] :]
            for number, step in zip(unfinished, done, strict=False):
                run, trace = runs[number], self._trace(step)
                is_over = not step.plan.visit.needs_another_job
                if is_over:
                    run.traces.append(trace)
                if not step.is_recalled:
                    run_anew.add(number)
                if checkpoint := self._checkpoint(latest[number], step, trace):
                    latest[number] = checkpoint
                    run.checkpoints.extend([checkpoint] * is_over)
                elif len(run.traces) < len(cases[number]):
                    runs[number] = Resumed(self._run([cases[number]], mode, None)[0], [])
                    known_steps[number] = 0
            unfinished = [n for n in unfinished[: len(done)] if len(runs[n].traces) < len(cases[n])]
        for number, run in enumerate(runs):
            self._tell_chance_apart(cases[number], run.traces[known_steps[number] :], mode)
            if cache and number not in run_anew:
                cache.recalled += 1
        return runs

    def _first_visit(self, mode: RunMode) -> Visit:
        return Visit(self._clock, is_sequence=True, seed=mode.seed)

    def _plan_from(self, checkpoint: Checkpoint, step: Step, mode: RunMode) -> _StepPlan:
        plan = self._plan(step, checkpoint.visit.fork(), mode)
        checkpoint.restore_for(plan.jobs[plan.own])
        return plan

    def _checkpoint(self, before: Checkpoint, done: _StepResults, trace: Trace) -> Checkpoint | None:
        plan, database = done.plan, self._side.database
        unread = database.own_files if database else ()
        return before.after(plan.visit, plan.jobs[plan.own].files, done.results[plan.own], trace, unread)

    def run_all(self, cases: Sequence[Steps], mode: RunMode) -> list[list[Trace]]:
        runs: list[list[Trace]] = []
        while len(runs) < len(cases):
            runs += self.run(cases[len(runs) :], mode)
        return runs

    def _tell_chance_apart(self, steps: Steps, traces: list[Trace], mode: RunMode) -> None:
        """Runs the case a second time if only that can show whether a file's name or a cookie is random.

        `traces` are those of its last steps.
        """
        if not any(trace.channels["files"] or "headers" in trace.channels for trace in traces):
            return
        files, cookies = self._side.temporary_files, self._side.steady_cookies
        again: list[Trace] = []
        if any(trace.draws for trace in traces) and files.are_in_doubt(traces):
            same, *others = (self._run([steps], mode._replace(seed=mode.seed + n), None)[0] for n in range(3))
            files.take_out(traces, same, others)
        if cookies.are_in_doubt(traces):
            [again] = self._run([steps], mode._replace(seed=mode.seed + 1), None)
        elif files.are_in_doubt(traces):
            [again] = self._run([steps], mode, None)
        files.take_out(traces, again)
        cookies.mark(traces, again[-len(traces) :])

    def _run(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None) -> list[list[Trace]]:
        if not self._side.drivers[cases[0][0].operation].is_cached:
            cache = None
        run = self._run_single_steps if self._is_one_job(cases[0]) else self._run_sequence
        for _ in range(_RESTARTS_OF_A_CASE):
            with contextlib.suppress(SandboxRestartedError):
                return run(cases, mode, cache)
        return run(cases, mode, cache)

    def _is_one_job(self, steps: Steps) -> bool:
        is_single = len(steps) == 1 or steps[0].line is not None
        return is_single and not self._side.drivers[steps[0].operation].binding.is_journey

    def _run_single_steps(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None) -> list[list[Trace]]:
        drivers = self._side.drivers
        singles = (
            drivers[each[0].operation].as_one_step(each) for each in itertools.takewhile(self._is_one_job, cases)
        )
        plans = (self._plan(step, Visit(self._clock, seed=mode.seed), mode) for step in singles)
        done = self._recall_or_send(plans, mode, cache) if cache else self._send(plans, mode)
        if cache:
            cache.recalled += sum(each.is_recalled for each in done)
        return [drivers[each.plan.step.operation].traces_of(each.plan.step, self._trace(each)) for each in done]

    def _recall_or_send(self, plans: Iterable[_StepPlan], mode: RunMode, cache: TraceCache) -> list[_StepResults]:
        keyed = []
        for plan in plans:
            keyed.append((key_of_jobs(plan.jobs, b"step %d" % mode.probed), plan))
            if not keyed[-1][0]:
                break  # It is large, and a batch of its like would not fit in memory.
        known = cache.get([key for key, _ in keyed])
        missing = [(key, plan) for key, plan in keyed if key not in known]
        taken = self._send((plan for _, plan in missing), mode) if missing else []
        cache.put(
            {key: pack(done.results) for (key, _), done in zip(missing, taken, strict=False) if key and done.is_lasting}
        )
        waiting, ordered = iter(taken), []
        for key, plan in keyed:
            if not (done := self._with_tables(plan, unpack(known[key])) if key in known else next(waiting, None)):
                break
            ordered.append(done._replace(is_recalled=True) if key in known else done)
        return ordered

    def _run_sequence(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None) -> list[list[Trace]]:
        if cache and (recalled := self._recall_sequence(cases[0], mode, cache)):
            return [recalled]
        visit, traces = self._first_visit(mode), list[Trace]()
        history: bytes | None = _START_OF_A_SEQUENCE % mode.probed if cache else None
        entries = {}
        while len(traces) < len(cases[0]):
            visit.is_last_step = len(traces) == len(cases[0]) - 1
            [done] = self._send([self._plan(cases[0][len(traces)], visit, mode)], mode)
            self._add_trace(traces, done)
            if key := history and done.is_lasting and key_of_jobs(done.plan.jobs, history):
                entries[key] = pack(done.results)
            history = key + entries[key] if key else None
        if cache:
            cache.put(entries)
        return [traces]

    def _recall_sequence(self, steps: Steps, mode: RunMode, cache: TraceCache) -> list[Trace] | None:
        """All of it or nothing, since a step can run only in what the steps before it left."""
        visit, traces = self._first_visit(mode), list[Trace]()
        history = _START_OF_A_SEQUENCE % mode.probed
        while len(traces) < len(steps):
            visit.is_last_step = len(traces) == len(steps) - 1
            plan = self._plan(steps[len(traces)], visit, mode)
            if not (key := key_of_jobs(plan.jobs, history)) or not (packed := cache.get([key]).get(key)):
                return None
            self._add_trace(traces, self._with_tables(plan, unpack(packed)))
            history = key + packed
        cache.recalled += 1
        return traces

    def _plan(self, step: Step, visit: Visit, mode: RunMode) -> _StepPlan:
        is_first, earlier_clock = not visit.has_begun, visit.clock
        job = self._job(step, visit, mode)
        given = job.files
        if visit.is_sequence:
            job.flags |= Flag.SESSIONS
        if not (database := self._side.database) or job.is_aside:
            return _StepPlan(step, visit, [job], 0, given)
        job.environment = {**job.environment, "DATABASE_URL": database.url}
        clock = visit.clock if is_first or visit.clock != earlier_clock else None
        before, after = database.around(job, clock, is_first=is_first, is_fresh=mode.warmth == FRESH)
        return _StepPlan(step, visit, [*before, job, *after], len(before), given)

    def _send(self, plans: Iterable[_StepPlan], mode: RunMode) -> list[_StepResults]:
        """Runs the first steps, and at least one. One that a batch cuts in two is finished."""
        sandbox = self._sandboxes[mode.probed]
        sent: list[_StepPlan] = []

        def jobs() -> Iterator[Job]:
            for plan in plans:
                sent.append(plan)
                yield from plan.jobs

        waiting = iter(sandbox.run(jobs()))
        done: list[_StepResults] = []
        for plan in sent:
            if not (results := list(itertools.islice(waiting, len(plan.jobs)))):
                break
            while len(results) < len(plan.jobs):
                results += sandbox.run(plan.jobs[len(results) :])
            try:
                done.append(self._with_tables(plan, results))
            except SandboxRestartedError:
                # The case before may have stopped the server, so running the whole batch again would not help.
                if not done:
                    raise
                break
        return done

    def _with_tables(self, plan: _StepPlan, results: list[JobResult]) -> _StepResults:
        database = None if plan.jobs[plan.own].is_aside else self._side.database
        return _StepResults(plan, results, database.tables(results[: plan.own], results[-1]) if database else None)

    def _add_trace(self, traces: list[Trace], done: _StepResults) -> None:
        trace = self._trace(done)
        if not done.plan.visit.needs_another_job:
            traces.append(trace)

    def _trace(self, done: _StepResults) -> Trace:
        plan, result = done.plan, done.results[done.plan.own]
        driver = self._side.drivers[plan.step.operation]
        trace = driver.trace(plan.step, plan.visit, result, done.tables)
        if self._side.database:
            trace.warnings = [*trace.warnings, *self._side.database.obstacles(done.results[-1])]
        if plan.visit.is_sequence:
            given = {path: Entry(entry.content, entry.mode & ~LENT) for path, entry in plan.given.items()}
            trace.given_files = driver.files.contents(given, is_whole=False)
            trace.session = trace.session or session_fields(result.session_files)
        return trace

    def _job(self, step: Step, visit: Visit, mode: RunMode) -> Job:
        driver = self._side.drivers[step.operation]
        try:
            job = driver.job(step, visit, min(mode.warmth, driver.warmest))
        except EvaluationError as problem:
            raise problem.place.error(f"{problem.problem}\nThe inputs were {to_stored(step.inputs)!r:.400}") from None
        if mode.seconds and not job.is_aside:
            job.limits = replace(job.limits, seconds=min(mode.seconds, job.limits.seconds))
        if mode.grace:
            job.limits = replace(job.limits, seconds=job.limits.seconds + mode.grace)
        return job
