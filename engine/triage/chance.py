"""Decides whether a difference in a case that draws random numbers is the port's fault, or only other luck."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import RunModes, TrialResult
from modernize.formats.draws import FIRST_EDGY_SEED
from modernize.formats.manifest import SIDES
from modernize.formats.paths import Path
from modernize.formats.trace import Trace
from modernize.formats.values import Deferred, Value
from modernize.oracles.distributions import Output, Pair, are_told_apart, is_mirrored
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.scalars import CompareOptions

_SEEDS, _SEEDS_IF_SLOW = (48, 160, 600), (32, 96)
"""How many have run after each round. Most faults show in the first."""
_EDGY_SEEDS = 24
_SEEDS_AT_ONCE = 8
_SECONDS_FOR_A_SEED = 2
_RARE = 0.25
"""Of the seeds. Sides that differ on more are left to the statistics."""
_MOST_LOOKS = 5
"""At one place. Each costs all the seeds, so after these every difference there is put down to luck."""
_FURTHEST_WORD = 4
_WORD = re.compile(r"[\w.-]+")


def place_of(mismatch: Mismatch) -> Path:
    """Where to look under other seeds, which give a list other items and may give a dict other keys."""
    path = mismatch.path[:-1] if mismatch.missing and len(mismatch.path) > 1 else mismatch.path
    return path[: next((depth for depth, key in enumerate(path) if isinstance(key, int)), None)]


def _spots_of(mismatch: Mismatch) -> set[Hashable]:
    """Where it lies, in a way that holds for other inputs. In a text that is after which word, and how far."""
    path = tuple("*" if isinstance(key, int) else key for key in mismatch.path[: -1 if mismatch.missing else None])
    if not (isinstance(mismatch.legacy, str) and isinstance(mismatch.modern, str)):
        return {path}
    old, new = _WORD.findall(mismatch.legacy), _WORD.findall(mismatch.modern)
    spots: set[Hashable] = {path}
    heading, distance = "", 0
    for first, second in zip(old, new, strict=True) if len(old) == len(new) else ():
        distance = min(distance + 1, _FURTHEST_WORD)
        if first != second:
            spots.add((path, heading, distance))
        elif first.isalpha() and len(first) > 2:
            heading, distance = first, 0
    return spots


@dataclass
class Luck:
    """The spots of one place at which the sides differ by their luck. A difference at another is still looked into."""

    seeds: int
    """How many did not tell the sides apart."""
    spots: set[Hashable] = field(default_factory=set)
    cases: int = 0

    def add(self, mismatches: Iterable[Mismatch]) -> None:
        self.cases += 1
        self.spots.update(*map(_spots_of, mismatches))

    def explains(self, mismatch: Mismatch) -> bool:
        return self.cases >= _MOST_LOOKS or _spots_of(mismatch) <= self.spots


def _value_at(trace: Trace, place: Path) -> Value:
    value: Value = {**trace.channels, "outcome": str(trace.outcome)}
    for key in place:
        value = value.value if isinstance(value, Deferred) else value
        value = value.get(key) if isinstance(value, dict) else None
    return value


class OtherSeeds:
    """One differing case, run on both sides under other seeds."""

    def __init__(self, harness: Harness, case: TrialResult, modes: RunModes, *, is_slow: bool) -> None:
        self._harness = harness
        self._case = case
        self._modes = {
            side: mode._replace(seconds=None if is_slow else _SECONDS_FOR_A_SEED) for side, mode in modes.items()
        }
        is_long = case.trial.is_a_long_run or (len(case.trial.steps) > 1 and bool(case.trial.steps[0].line))
        self._rounds = _SEEDS_IF_SLOW if is_slow or is_long else _SEEDS
        self.runs: list[TrialResult] = []
        self._at_the_edges: list[TrialResult] = []
        self._has_passed_a_limit = False

    def put_down_to_chance(self, mismatches: Sequence[Mismatch]) -> list[Mismatch]:
        """Those that nothing shows to be the port's fault."""
        left = [each for each in mismatches if not self._is_plain(each)]
        if left:
            self.runs = self._run(range(1, _SEEDS_AT_ONCE + 1))
            left = [each for each in left if not self._is_the_same_for_all(each)]
        for count in self._rounds:
            if not left:
                break
            self.runs += self._run(range(len(self.runs) + 1, count + 1))
            if not self._at_the_edges:
                self._at_the_edges = self._run(range(FIRST_EDGY_SEED, FIRST_EDGY_SEED + _EDGY_SEEDS))
            places = {self._key(each): each for each in left}
            shown = {key for key, each in places.items() if self._is_shown(each, is_last=count == self._rounds[-1])}
            left = [each for each in left if self._key(each) not in shown]
        return left

    def alike(self, mismatch: Mismatch) -> list[Mismatch]:
        """At the same place, in the case and under the other seeds."""
        found = (each for result in (self._case, *self.runs) for each in result.judgement.mismatches)
        return [each for each in found if self._key(each) == self._key(mismatch)]

    @staticmethod
    def _key(mismatch: Mismatch) -> tuple[int, Path, str]:
        return mismatch.step, place_of(mismatch), mismatch.element

    def _is_plain(self, mismatch: Mismatch) -> bool:
        """No draw gives it: the legacy side had not drawn yet, the port lacks a name, or a value has another type."""
        legacy, modern = (self._case.traces[side] for side in SIDES)
        failure = modern[mismatch.step].failure
        has_drawn = any(trace.draws for trace in legacy[: mismatch.step + 1])
        has_another_type = " against " in mismatch.note or {type(mismatch.legacy), type(mismatch.modern)} == {
            str,
            bytes,
        }
        return not has_drawn or bool(failure and failure.is_fatal) or has_another_type

    def _is_the_same_for_all(self, mismatch: Mismatch) -> bool:
        """Whether each side gave there, under every other seed, just what it gave in the case."""
        own = mismatch.step, mismatch.path, mismatch.legacy, mismatch.modern
        found = ([(m.step, m.path, m.legacy, m.modern) for m in run.judgement.mismatches] for run in self.runs)
        return len(self.runs) == _SEEDS_AT_ONCE and all(own in each for each in found)

    def _run(self, seeds: Sequence[int]) -> list[TrialResult]:
        """It stops at a limit, since each such run is slow."""
        trial, results = self._case.trial, list[TrialResult]()
        for start in range(0, len(seeds), _SEEDS_AT_ONCE):
            if self._has_passed_a_limit:
                break
            trials = [
                replace(
                    trial, steps=[replace(step, conditions={**step.conditions, "seed": seed}) for step in trial.steps]
                )
                for seed in seeds[start : start + _SEEDS_AT_ONCE]
            ]
            runs = [self._harness.run_one_side(trials, side, self._modes[side]) for side in SIDES]
            for each, legacy, modern in zip(trials, *runs, strict=True):
                judgement = self._harness.judge(each, legacy, modern)
                results.append(TrialResult(each, self._modes, {"legacy": legacy, "modern": modern}, judgement))
                self._has_passed_a_limit |= any(outcome.is_limit for outcome in results[-1].outcomes())
        return results

    def _pairs(self, results: Iterable[TrialResult], mismatch: Mismatch) -> list[Pair]:
        """Where the rules find no difference, the port counts as having given just what the legacy side gave."""
        step, place, element = key = self._key(mismatch)
        rules = CompareOptions.of(self._harness.bundle.operations[self._case.trial.steps[step].operation])
        pairs = []
        for result in results:
            found = [each for each in result.judgement.mismatches if self._key(each) == key]
            values = [_value_at(result.traces[side][step], place) for side in SIDES]
            if element or place[0] in ("headers", "error"):  # The judge has read these in its own way.
                values = [[each.legacy for each in found], [each.modern for each in found]]
            old = Output(values[0], place, rules)
            pairs.append((old, Output(values[1], place, rules) if found else old))
        return pairs

    def _is_shown(self, mismatch: Mismatch, *, is_last: bool) -> bool:
        if not self.runs:
            return False
        pairs = self._pairs(self.runs, mismatch)
        if are_told_apart(pairs, self._pairs(self._at_the_edges, mismatch)):
            return True
        if not is_last:
            return False
        legacy, modern = (self._case.traces[side][: mismatch.step + 1] for side in SIDES)
        if _ends_badly(modern[-1]) and not _ends_badly(legacy[-1]):
            return not any(_ends_badly(each.traces["legacy"][mismatch.step]) for each in self.runs + self._at_the_edges)
        # The sides used the same draws, and nearly always make the same of them. So this case has a fault of its own.
        have_drawn_alike = [trace.draws for trace in legacy] == [trace.draws for trace in modern]
        is_rare = sum(old is not new for old, new in pairs) <= _RARE * len(pairs)
        others = [*pairs, *self._pairs(self._at_the_edges, mismatch)]
        return have_drawn_alike and is_rare and not is_mirrored(self._pairs([self._case], mismatch)[0], others)


def _ends_badly(trace: Trace) -> bool:
    return trace.failure is not None or trace.outcome.is_limit
