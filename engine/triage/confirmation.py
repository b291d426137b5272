"""Decides whether a difference is real: whether it shows in fresh processes, against a deterministic legacy side.

The search runs cases warm: with probes, in processes that are forked or reused. A fresh run starts a new process and
has no probes. To cool a side is to make it reuse less. A side is steady where the same case always gives the same.
"""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import RunModes, TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.triage.chance import Luck, OtherSeeds, place_of
from modernize.engine.triage.looking_past import LookingPast
from modernize.engine.triage.symptoms import general_element
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.paths import Path
from modernize.formats.trace import Outcome, Trace
from modernize.oracles.mismatch import Mismatch
from modernize.sandboxes.bindings.driver import FRESH
from modernize.sandboxes.session import RunMode

_WARM_REPEATS = 12
"""A legacy side that tosses a coin passes for steady once in 16,000 findings."""
_FRESH_REPEATS = 6
"""Each starts a runtime anew, so they are fewer. A coin passes for steady once in 64 such rounds."""
_MODERN_REPEATS = 4
"""To see whether the port varies on a confirmed case. That only adds a note to the finding, so they are few."""
_SLOW_COST = 40
"""In the units of `Driver.cost`. From here on a step starts a process, and repeats are cut to keep a run short."""
_STARTING_SECONDS = 60
"""Allowed to a fresh run of a case that a warm side got through in time. Loading a framework is not the case's work."""
_CASES_REMEMBERED = 48
"""How many of the cases before a difference are run again, to see whether one of them left something behind."""
_MOST_LIMITS_FROM_PROBES = 6
"""Cases that pass a limit only under probes. Each costs a whole time limit, so the side then loses its probes."""
_LEGACY_PATIENCE = 3
"""Further time limits for a legacy side that timed out where the port ended. To be faster is no difference."""
_DECIDES_THE_REST = ("outcome", "error", "status", "exit")

Traces = Sequence[Trace]
"""Of one case on one side: one for each step."""


@dataclass(frozen=True)
class Unsteadiness:
    """Two runs of the legacy side that disagree."""

    trial: Trial
    mismatch: Mismatch
    luck: Luck | None = None
    """Set where it is the two sides that disagree, by drawing in other ways."""


def _with_wildcards(path: Path) -> Path:
    return tuple("*" if isinstance(key, int) else key for key in path)


def _hit_a_limit(run: Traces) -> bool:
    return any(trace.outcome.is_limit for trace in run)


def fresh_mode(seen: TrialResult, side: SideName) -> RunMode:
    is_in_time = all(trace.outcome is not Outcome.TIMED_OUT for trace in seen.traces[side])
    return RunMode(FRESH, grace=_STARTING_SECONDS if is_in_time else 0)


class Confirmer:
    """Repeats one subject's differences in fresh processes, and keeps the modes in which its sides can be trusted."""

    def __init__(self, harness: Harness, subject: Subject) -> None:
        self._harness = harness
        self.running = list(harness.running)
        drivers = {side: harness.drivers(subject, side) for side in SIDES}
        self.modes: dict[SideName, RunMode] = {
            side: RunMode(
                max(each.warmest for each in drivers[side]), probed=bool(harness.sides[side].probes.reachable)
            )
            for side in SIDES
        }
        """For the search. A side is cooled when its warm runs prove to differ from its fresh ones."""
        self.slowed: set[SideName] = set()
        """Sides that were cooled so far that each case starts a process."""
        self.unprobed: set[SideName] = set()
        """Sides whose probes were taken out, because they changed what the code did."""
        self.limits_from_probes: Counter[SideName] = Counter()
        """Cases that passed a limit only because of a side's probes."""
        self.recent: deque[TrialResult] = deque(maxlen=_CASES_REMEMBERED)
        """The latest cases on which the sides agreed."""
        self.unsteady: dict[tuple[str, Path], Unsteadiness] = {}
        """Where the legacy side has been seen to vary, by operation and path."""
        self.unreproduced: list[Trial] = []
        """Cases that differed once, for no reason that could be found."""
        self.looking_past = LookingPast()
        self._is_journey = subject.is_journey
        self._is_isolated = {side: all(each.is_isolated for each in drivers[side]) for side in SIDES}
        self._leaky_warmths = {side: {each.may_leak_from for each in drivers[side]} for side in SIDES}
        self._is_slow = any(each.cost >= _SLOW_COST for side in SIDES for each in drivers[side])
        # Each of its requests boots the framework.
        self._is_slow |= subject.is_journey and any(side.framework for side in harness.bundle.sides.values())

    @property
    def is_slow(self) -> bool:
        return self._is_slow or bool(self.slowed)

    @property
    def are_cases_isolated(self) -> bool:
        """Whether a warm run depends on its own case alone."""
        return all(self._is_isolated[side] or self.modes[side].warmth == FRESH for side in SIDES)

    def steady_mismatches(self, result: TrialResult) -> list[Mismatch]:
        """Those that lie where the legacy side has not been seen to vary. Of pages, those that tell something new."""
        steady = self._steady_mismatches(result)
        return (
            self.looking_past.telling(result.trial, steady)
            if result.trial.is_journey or any(each.is_in_a_page for each in steady)
            else steady
        )

    def _place_of(self, mismatch: Mismatch) -> Path:
        """A journey is one operation, so an id or a tip drawn at random must not hide the rest of every page."""
        elements = general_element(mismatch).split(" > ")
        within = filter(None, elements) if self._is_journey else ()
        return (*filter(None, [mismatch.site]), *_with_wildcards(mismatch.path), *within)

    def _steady_mismatches(self, result: TrialResult) -> list[Mismatch]:
        def varies(mismatch: Mismatch) -> bool:
            operation, path = result.trial.steps[mismatch.step].operation, self._place_of(mismatch)
            return any(
                name == operation
                and path[: len(known)] == known[: len(path)]
                and (not each.luck or each.luck.explains(mismatch))
                for (name, known), each in self.unsteady.items()
            )

        mismatches = result.judgement.mismatches
        if not self.unsteady:
            return mismatches
        if any(each.path[0] in _DECIDES_THE_REST and varies(each) for each in mismatches):
            return []
        return [each for each in mismatches if not varies(each)]

    def confirm(self, seen: TrialResult) -> tuple[TrialResult, bool] | None:
        """Runs a differing case in fresh processes. None if the sides then agree.

        Otherwise gives the fresh result, and whether the modern side does not do the same on every run.
        """
        trial = seen.trial
        fresh = self._harness.run(trial, {side: fresh_mode(seen, side) for side in SIDES})
        self.check_legacy(seen, fresh.traces["legacy"])
        self._check_draws(fresh, seen.modes)
        if self.steady_mismatches(fresh):
            if _hit_a_limit(fresh.traces["modern"]):
                return fresh, False
            times = 1 if self.is_slow or trial.is_a_long_run else _MODERN_REPEATS
            again = self._harness.repeat(trial, "modern", seen.modes["modern"]._replace(seconds=None), times)
            return fresh, self._varies(trial, again)
        seen_against_fresh = self._with_modern(fresh, seen.traces["modern"])
        if not self.steady_mismatches(seen_against_fresh):
            return None  # It was the legacy side that varied.
        for _ in range(_FRESH_REPEATS * 2):
            retried = self._with_modern(fresh, self._harness.repeat(trial, "modern", fresh_mode(seen, "modern"), 1)[0])
            if self.steady_mismatches(retried):
                return retried, True
        if not (self._recurs_when_warm(seen) and self._cool_if_to_blame("modern", seen)):
            self.unreproduced.append(trial)
        return None

    def _check_draws(self, fresh: TrialResult, modes: RunModes) -> None:
        """Notes where the sides differ only by their luck. No port has to use its random numbers in the same way."""
        if not any(trace.draws for trace in fresh.traces["legacy"]) or not (found := self.steady_mismatches(fresh)):
            return
        others = OtherSeeds(self._harness, fresh, modes, is_slow=self.is_slow)
        by_place = {
            self._place_of(each) if each.element else place_of(each): each for each in others.put_down_to_chance(found)
        }
        for place, mismatch in by_place.items():
            key = fresh.trial.steps[mismatch.step].operation, place
            if luck := self.unsteady.setdefault(key, Unsteadiness(fresh.trial, mismatch, Luck(len(others.runs)))).luck:
                luck.add(others.alike(mismatch))

    def _recurs_when_warm(self, seen: TrialResult) -> bool:
        """Whether the latest cases, run again in one sandbox, go wrong twice at the same place.

        What reuse or a probe does to a case comes back so. A race or a chance in the port does not.
        """
        results = [*self.recent, seen]
        mode = seen.modes["modern"]._replace(seconds=None)
        wrong = set(range(len(results)))
        for _ in range(2):
            runs = self._harness.run_one_side([each.trial for each in results], "modern", mode)
            wrong = {n for n in wrong if self.steady_mismatches(self._with_modern(results[n], runs[n]))}
            if not wrong:
                return False
        return True

    def without_probes(self, seen: TrialResult) -> TrialResult:
        """Runs a case that passed a limit again: without probes, and with more time if only the legacy side is late."""
        trial, modes, traces = seen.trial, dict(seen.modes), dict(seen.traces)
        limited = [side for side in self.running if _hit_a_limit(traces[side])]
        for side in (side for side in limited if modes[side].probed):
            modes[side] = modes[side]._replace(probed=False)
            [traces[side]] = self._harness.repeat(trial, side, modes[side], 1)
            if _hit_a_limit(traces[side]):
                continue
            if limited == ["modern"] and not _hit_a_limit(self._harness.repeat(trial, side, seen.modes[side], 1)[0]):
                return seen  # Not the probes' doing, so the port may hang by chance.
            self.limits_from_probes[side] += 1
            if self.limits_from_probes[side] >= _MOST_LIMITS_FROM_PROBES:
                self.modes[side] = self.modes[side]._replace(probed=False)
        is_legacy_late = any(trace.outcome is Outcome.TIMED_OUT for trace in traces["legacy"])
        if is_legacy_late and "modern" in self.running and not _hit_a_limit(traces["modern"]):
            patient = modes["legacy"]._replace(grace=_LEGACY_PATIENCE * self._harness.bundle.manifest.run.timeout)
            if not _hit_a_limit(run := self._harness.repeat(trial, "legacy", patient, 1)[0]):
                modes["legacy"], traces["legacy"] = patient, run
        return TrialResult(trial, modes, traces, self._harness.judge(trial, traces["legacy"], traces["modern"]))

    def run_fresh(self, trial: Trial) -> TrialResult:
        """For a case that has not run yet. A side that times out is tried warm, in case it was only slow to start."""
        result = self._harness.run(trial, dict.fromkeys(SIDES, RunMode(FRESH)))
        if any(self.modes[side].warmth and fresh_mode(result, side) == RunMode(FRESH) for side in SIDES):
            warm = self._harness.run(trial, self.modes)
            if any(fresh_mode(warm, side) != fresh_mode(result, side) for side in SIDES):
                return self._harness.run(trial, {side: fresh_mode(warm, side) for side in SIDES})
        return result

    def calibrate(self, seen: TrialResult) -> None:
        """Checks a case on which the sides agree, since two warm sides can also go wrong in the same way."""
        if seen.trial.recorded or any(outcome.is_limit for outcome in seen.outcomes()):
            return
        for side in self.running:
            if self.modes[side].warmth > FRESH:
                [fresh] = self._harness.repeat(seen.trial, side, RunMode(FRESH), 1)
                if _hit_a_limit(fresh) or not self._varies(seen.trial, [fresh, seen.traces[side]]):
                    continue
                if side == "legacy":
                    self.check_legacy(seen, fresh)
                elif not self._cool_if_to_blame(side, seen):
                    self.unreproduced.append(seen.trial)

    def _with_modern(self, result: TrialResult, modern: Traces) -> TrialResult:
        """The result with other traces for the modern side, judged anew."""
        legacy = result.traces["legacy"]
        return TrialResult(
            result.trial,
            result.modes,
            {"legacy": legacy, "modern": modern},
            self._harness.judge(result.trial, legacy, modern),
        )

    def _varies(self, trial: Trial, runs: Sequence[Traces]) -> bool:
        return any(self._harness.variation(trial, runs[0], run) for run in runs[1:])

    def check_legacy(self, seen: TrialResult, fresh: Traces) -> None:
        """Runs the legacy side again and again, and notes where it varies."""
        trial = seen.trial
        if trial.recorded or (_hit_a_limit(fresh) and _hit_a_limit(seen.traces["legacy"])):
            return
        mode = seen.modes["legacy"]._replace(seconds=None)
        fresh_runs = [fresh, *self._harness.repeat(trial, "legacy", fresh_mode(seen, "legacy"), 1)]
        warm_runs = self._harness.repeat(trial, "legacy", mode, self._warm_repeats(trial))
        if not _hit_a_limit(seen.traces["legacy"]):
            warm_runs.append(seen.traces["legacy"])
        if not self._varies(trial, [*fresh_runs, *warm_runs]):
            self._check_other_seeds(seen, mode)
            return
        fresh_runs += self._harness.repeat(trial, "legacy", fresh_mode(seen, "legacy"), _FRESH_REPEATS)
        if self._varies(trial, fresh_runs) or not self._cool_if_to_blame("legacy", seen, warm_runs):
            self._note_variation(trial, fresh, [*fresh_runs[1:], *warm_runs])

    def _warm_repeats(self, trial: Trial) -> int:
        return _FRESH_REPEATS if self.is_slow or trial.is_a_long_run else _WARM_REPEATS

    def _check_other_seeds(self, seen: TrialResult, mode: RunMode) -> None:
        """A seeded runtime's random numbers hold still. No port has to draw the same ones."""
        if not self._harness.running["legacy"].runtime.is_seeded or _hit_a_limit(seen.traces["legacy"]):
            return
        seeds = range(1, 1 + self._warm_repeats(seen.trial))
        runs = [self._harness.repeat(seen.trial, "legacy", mode._replace(seed=seed), 1)[0] for seed in seeds]
        self._note_variation(seen.trial, seen.traces["legacy"], [run for run in runs if not _hit_a_limit(run)])

    def _note_variation(self, trial: Trial, first: Traces, others: Sequence[Traces]) -> None:
        for run in others:
            for mismatch in self._harness.variation(trial, first, run):
                key = trial.steps[mismatch.step].operation, self._place_of(mismatch)
                if key not in self.unsteady or self.unsteady[key].luck:
                    self.unsteady[key] = Unsteadiness(trial, mismatch)

    def _cool_if_to_blame(self, side: SideName, seen: TrialResult, warm_runs: Sequence[Traces] = ()) -> bool:
        """Whether reuse or a probe is to blame for a run that fresh ones do not repeat. If so, the side loses it."""
        mode = seen.modes[side]._replace(seconds=None)
        if mode == RunMode(FRESH):
            return False
        runs = warm_runs or [seen.traces[side], *self._harness.repeat(seen.trial, side, mode, _FRESH_REPEATS)]
        # Where no case can affect the next, what reuse does to one it must do every time.
        is_isolated = self._is_isolated[side] and mode.warmth not in self._leaky_warmths[side]
        if is_isolated and self._varies(seen.trial, runs):
            return False
        if mode.probed and (mode.warmth == FRESH or (is_isolated and self._do_probes_matter(side, seen, runs[0]))):
            self.modes[side] = self.modes[side]._replace(probed=False)
            self.unprobed.add(side)
            return True
        self.modes[side] = self.modes[side]._replace(warmth=min(self.modes[side].warmth, mode.warmth - 1))
        if self.modes[side].warmth == FRESH:
            self.slowed.add(side)
        return True

    def _do_probes_matter(self, side: SideName, seen: TrialResult, probed: Traces) -> bool:
        [plain] = self._harness.repeat(seen.trial, side, RunMode(seen.modes[side].warmth), 1)
        return self._varies(seen.trial, [probed, plain])
