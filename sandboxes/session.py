"""Runs cases on one side, in one sandbox."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from modernize.formats.expressions import EvaluationError
from modernize.formats.trace import Outcome, Trace
from modernize.formats.values import Value, to_stored
from modernize.sandboxes.bindings.driver import FRESH, Step, Visit
from modernize.sandboxes.cache import digest
from modernize.sandboxes.jobs import Job, JobResult, Limits
from modernize.sandboxes.sandbox import Sandbox, SandboxRestartedError
from modernize.sandboxes.side import Side
from modernize.sandboxes.trace_cache import TraceCache, key_of_jobs, pack, unpack

Steps = Sequence[Step]

_RESTARTS_OF_A_CASE = 2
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


class _Turn(NamedTuple):
    """The jobs of one step: its own, and those of the database around it."""

    step: Step
    visit: Visit
    jobs: list[Job]
    own: int


class _Done(NamedTuple):
    turn: _Turn
    results: list[JobResult]
    tables: Value

    @property
    def is_lasting(self) -> bool:
        """A limit or a crash may be the machine's doing."""
        return all(result.outcome is Outcome.FINISHED for result in self.results)


class Session:
    def __init__(self, side: Side, sandbox: Sandbox | None = None) -> None:
        self._side = side
        self._sandboxes = {False: sandbox or side.new_sandbox(), True: side.new_sandbox(probed=True)}
        self._clock = int(side.bundle.manifest.run.clock.timestamp())

    def seeded_tables(self) -> Value:
        """The channel `db` after a step that does nothing. It need not even start, so any image will do."""
        if not (database := self._side.database):
            return None
        limits = self._side.bundle.manifest.run
        job = Job(["true"], Limits(limits.timeout, limits.output, limits.memory))
        before, after = database.around(job, self._clock, is_first=True, is_fresh=False)
        turn = _Turn(Step("", {}), Visit(self._clock), [*before, job, *after], len(before))
        with contextlib.suppress(SandboxRestartedError):
            return self._take([turn], RunMode(FRESH))[0].tables
        return None

    def open_cache(self) -> TraceCache:
        """One serves all the sessions of a side."""
        return TraceCache(digest(*(sandbox.identity for sandbox in self._sandboxes.values())))

    def run(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None = None) -> list[list[Trace]]:
        """A trace for each step of the first cases, and of at least one. What `cache` holds is not run again."""
        runs = self._run(cases, mode, cache)
        temporary, cookies = self._side.temporary_files, self._side.steady_cookies
        for steps, traces in zip(cases, runs, strict=False):
            temporary.take_out(traces, self._run([steps], mode, None)[0] if temporary.are_in_doubt(traces) else ())
            reseeded = mode._replace(seed=mode.seed + 1)
            cookies.mark(traces, self._run([steps], reseeded, None)[0] if cookies.are_in_doubt(traces) else ())
        return runs

    def _run(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None) -> list[list[Trace]]:
        run = self._run_single_steps if len(cases[0]) == 1 else self._run_sequence
        for _ in range(_RESTARTS_OF_A_CASE):
            with contextlib.suppress(SandboxRestartedError):
                return run(cases, mode, cache)
        return run(cases, mode, cache)

    def _run_single_steps(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None) -> list[list[Trace]]:
        singles = itertools.takewhile(lambda steps: len(steps) == 1, cases)
        turns = (self._turn(step, Visit(self._clock, seed=mode.seed), mode) for (step,) in singles)
        done = self._take_or_recall(turns, mode, cache) if cache else self._take(turns, mode)
        return [[self._trace(*each)] for each in done]

    def _take_or_recall(self, turns: Iterable[_Turn], mode: RunMode, cache: TraceCache) -> list[_Done]:
        keyed = []
        for turn in turns:
            keyed.append((key_of_jobs(turn.jobs, b"step %d" % mode.probed), turn))
            if not keyed[-1][0]:
                break  # It is large, and a batch of its like would not fit in memory.
        known = cache.get([key for key, _ in keyed])
        missing = [(key, turn) for key, turn in keyed if key not in known]
        taken = self._take((turn for _, turn in missing), mode) if missing else []
        cache.put(
            {key: pack(done.results) for (key, _), done in zip(missing, taken, strict=False) if key and done.is_lasting}
        )
        waiting, ordered = iter(taken), []
        for key, turn in keyed:
            if not (done := self._done(turn, unpack(known[key])) if key in known else next(waiting, None)):
                break
            cache.recalled += key in known
            ordered.append(done)
        return ordered

    def _run_sequence(self, cases: Sequence[Steps], mode: RunMode, cache: TraceCache | None) -> list[list[Trace]]:
        if cache and (recalled := self._recall_sequence(cases[0], mode, cache)):
            return [recalled]
        visit, traces = Visit(self._clock, is_sequence=True, seed=mode.seed), []
        history: bytes | None = _START_OF_A_SEQUENCE % mode.probed if cache else None
        entries = {}
        for step in cases[0]:
            [done] = self._take([self._turn(step, visit, mode)], mode)
            traces.append(self._trace(*done))
            if key := history and done.is_lasting and key_of_jobs(done.turn.jobs, history):
                entries[key] = pack(done.results)
            history = key + entries[key] if key else None
        if cache:
            cache.put(entries)
        return [traces]

    def _recall_sequence(self, steps: Steps, mode: RunMode, cache: TraceCache) -> list[Trace] | None:
        """All of it or nothing, since a step can run only in what the steps before it left."""
        visit, traces, history = (
            Visit(self._clock, is_sequence=True, seed=mode.seed),
            [],
            _START_OF_A_SEQUENCE % mode.probed,
        )
        for step in steps:
            turn = self._turn(step, visit, mode)
            if not (key := key_of_jobs(turn.jobs, history)) or not (packed := cache.get([key]).get(key)):
                return None
            traces.append(self._trace(*self._done(turn, unpack(packed))))
            history = key + packed
        cache.recalled += 1
        return traces

    def _turn(self, step: Step, visit: Visit, mode: RunMode) -> _Turn:
        is_first = not visit.has_begun
        job = self._job(step, visit, mode)
        if not (database := self._side.database):
            return _Turn(step, visit, [job], 0)
        job.environment = {**job.environment, "DATABASE_URL": database.url}
        before, after = database.around(job, visit.clock, is_first=is_first, is_fresh=mode.warmth == FRESH)
        return _Turn(step, visit, [*before, job, *after], len(before))

    def _take(self, turns: Iterable[_Turn], mode: RunMode) -> list[_Done]:
        """Runs the first turns, and at least one. A turn that a batch cuts in two is finished."""
        sandbox = self._sandboxes[mode.probed]
        sent: list[_Turn] = []

        def jobs() -> Iterator[Job]:
            for turn in turns:
                sent.append(turn)
                yield from turn.jobs

        waiting = iter(sandbox.run(jobs()))
        done: list[_Done] = []
        for turn in sent:
            if not (results := list(itertools.islice(waiting, len(turn.jobs)))):
                break
            while len(results) < len(turn.jobs):
                results += sandbox.run(turn.jobs[len(results) :])
            try:
                done.append(self._done(turn, results))
            except SandboxRestartedError:
                # The case before may have stopped the server, so running the whole batch again would not help.
                if not done:
                    raise
                break
        return done

    def _done(self, turn: _Turn, results: list[JobResult]) -> _Done:
        database = self._side.database
        return _Done(turn, results, database.tables(results[: turn.own], results[-1]) if database else None)

    def _trace(self, turn: _Turn, results: list[JobResult], tables: Value) -> Trace:
        return self._side.drivers[turn.step.operation].trace(turn.step, turn.visit, results[turn.own], tables)

    def _job(self, step: Step, visit: Visit, mode: RunMode) -> Job:
        driver = self._side.drivers[step.operation]
        try:
            job = driver.job(step, visit, min(mode.warmth, driver.warmest))
        except EvaluationError as problem:
            raise problem.place.error(f"{problem.problem}\nThe inputs were {to_stored(step.inputs)!r:.400}") from None
        if mode.seconds:
            job.limits = replace(job.limits, seconds=min(mode.seconds, job.limits.seconds))
        if mode.grace:
            job.limits = replace(job.limits, seconds=job.limits.seconds + mode.grace)
        return job
