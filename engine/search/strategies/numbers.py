"""Turns a case's knobs until a comparison of numbers comes out equal.

One knob at a time is nudged, which shows the comparisons that it moves and by how much. Each of those is then
followed by the secant method, and by bisection once the two sides of equality are known.
"""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from modernize.engine.search.atlas import Atlas, Entry
from modernize.engine.search.observations import ABOVE, BELOW, EQUAL, Observation, Site
from modernize.engine.search.strategies.knobs import Knob, knobs_of
from modernize.engine.search.strategies.sums import Term, exact_turns
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError, with_changes
from modernize.formats.domains import Domain
from modernize.formats.values import Value

Submit = Callable[[Value, Callable[[Observation], None] | None], None]
"""Queues a case, and says what to do with its observation."""

_MOST_KNOBS = 12
_MOST_KNOWN_KNOBS = 8
_KNOBS_FOR_A_GOAL = 2
_MOST_STEPS = 10
_MOST_RETREATS = 2
_HALF_SEARCH = 500
_EXACT_TURNS = 2


@dataclass
class _Pursuit:
    site: Site
    knob: Knob
    gaps: dict[int, float]
    """The left operand less the right, at each position tried."""
    lost: list[int] = field(default_factory=list)
    """Positions at which the comparison was not reached."""


@dataclass
class _Attempt:
    """What the nudges of one case have shown so far."""

    base: Entry
    sites: list[Site]
    followed: Counter[Site] = field(default_factory=Counter)
    terms: defaultdict[Site, list[Term]] = field(default_factory=lambda: defaultdict(list))


class NumberSolver:
    def __init__(
        self, domain: Domain, atlas: Atlas, sampler: Sampler, halves: Collection[Site], submit: Submit
    ) -> None:
        self._domain = domain
        self._atlas = atlas
        self._sampler = sampler
        self._random = sampler.random
        self._halves = halves
        self._submit = submit
        self._movers: dict[Site, set[tuple[str, ...]]] = {}
        """The knobs that have been seen to move each comparison."""

    def _turn(self, knob: Knob, position: int, then: Callable[[Observation], None] | None = None) -> None:
        if knob.low <= position <= knob.high:
            with contextlib.suppress(OutsideDomainError):
                self._submit(knob.turned(position), then)

    def solve(self, base: Entry, goals: Collection[Site], *, is_open_ended: bool = False) -> None:
        """`is_open_ended` also follows every other comparison of the case that has never come out equal."""
        knobs = knobs_of(self._domain, base.value, self._sampler)
        movers = {name for site in goals for name in self._movers.get(site, ())}
        self._random.shuffle(knobs)
        knobs.sort(key=lambda knob: (knob.name not in movers) + self._random.random() * 1.15)
        known = sum(knob.name in movers for knob in knobs)
        sites = [*goals]
        if is_open_ended:
            sites += [site for site in base.observation.numbers if site not in goals and self._is_worth_following(site)]
        attempt = _Attempt(base, sites)
        for site in sites:
            self._copy_operand(base, site, knobs)
        has_halves = any(site in self._halves for site in goals)
        for knob in knobs[: min(known + 2, _MOST_KNOWN_KNOBS) if known and not is_open_ended else _MOST_KNOBS]:
            position = self._nudge(knob, is_fine=has_halves and self._random.random() < 0.6)
            self._turn(knob, position, partial(self._nudged, attempt, knob, position))

    def _is_worth_following(self, site: Site) -> bool:
        near = self._atlas.near_misses.get(site)
        return bool(near and not self._atlas.has_seen(site, EQUAL) and self._random.random() * (1 + near.attempts) < 1)

    def _copy_operand(self, base: Entry, site: Site, knobs: list[Knob]) -> None:
        """Most thresholds are on an input as it stands, which takes no solving."""
        _, left, right = base.observation.numbers[site]
        if not math.isfinite(left - right) or left == right or site in self._halves:
            return
        for own, other in ((left, right), (right, left)):
            matches = [knob for knob in knobs if own and abs(knob.position - own * 10**knob.places) < 1e-4]
            if matches and abs(other) < 1e30:
                self._turn(matches[0], round(other * 10 ** matches[0].places))

    def _nudge(self, knob: Knob, *, is_fine: bool) -> int:
        random = self._random
        reach = min(abs(knob.position), knob.high - knob.low) // random.choice((4, 16, 100))
        step = (
            10 ** random.choice((0, 0, max(knob.places, 0)))
            if is_fine
            else max(reach, random.choice((1, 10 ** max(knob.places, 0))))
        )
        ways = [knob.position + way * step for way in random.sample((1, -1), 2)]
        return next((way for way in (*ways, knob.position + 1) if knob.low <= way <= knob.high), knob.position - 1)

    def _nudged(self, attempt: _Attempt, knob: Knob, position: int, seen: Observation) -> None:
        base, followed = attempt.base, attempt.followed
        for site in attempt.sites:
            if site not in seen.numbers:
                continue
            before, after = (each.numbers[site][1] - each.numbers[site][2] for each in (base.observation, seen))
            if before == after or not math.isfinite(before - after):
                continue
            self._movers.setdefault(site, set()).add(knob.name)
            if near := self._atlas.near_misses.get(site):
                near.attempts += 0.25
            pursuit = _Pursuit(site, knob, {knob.position: before, position: after})
            target = _secant(pursuit.gaps)
            # A knob that lands on the goal exactly is always worth the one case that it takes.
            is_exact = target is not None and abs(target - round(target)) < 1e-6 and knob.low <= target <= knob.high
            if not is_exact and knob.change and site not in self._halves and self._atlas.is_stepped_over(site):
                self._turn_several(attempt, site, before, Term(knob, (after - before) / (position - knob.position)))
            if followed[site] < _KNOBS_FOR_A_GOAL + is_exact:
                followed[site] += 1
                if site in self._halves:
                    self._land_on_a_half(knob, position - knob.position, before, after - before)
                else:
                    self._step(pursuit)

    def _turn_several(self, attempt: _Attempt, site: Site, gap: float, term: Term) -> None:
        others = attempt.terms[site]
        for turns in islice(exact_turns(gap, term, others) if term.slope else (), _EXACT_TURNS):
            changes = {path: new for knob, to in turns if knob.change for path, new in knob.change(to).items()}
            with contextlib.suppress(OutsideDomainError):
                self._submit(with_changes(self._domain, attempt.base.value, changes), None)
        others.append(term)

    def _land_on_a_half(self, knob: Knob, step: int, gap: float, slope: float) -> None:
        """What rounding drops wraps around, so the number of steps is found by counting."""
        counts = (sign * count for count in range(1, _HALF_SEARCH) for sign in (1, -1))
        halves: list[int] = []
        wholes: list[int] = []
        for count in counts:
            dropped = (gap + 0.5 + count * slope) % 1
            if abs((dropped + 0.25) % 0.5 - 0.25) < 1e-7 and knob.low <= knob.position + count * step <= knob.high:
                (halves if 0.25 < dropped < 0.75 else wholes).append(knob.position + count * step)
                if len(halves) + len(wholes) >= 6:
                    break
        # Two halves, since rounding to even agrees with rounding up on every other one. A whole number is where a
        # binary float that falls just short loses a unit.
        for position in (*halves[:2], *wholes[:2]):
            self._turn(knob, position)

    def _step(self, pursuit: _Pursuit) -> None:
        knob, gaps = pursuit.knob, pursuit.gaps
        if len(gaps) > _MOST_STEPS or len(pursuit.lost) > _MOST_RETREATS:
            return
        nearest = min(gaps, key=lambda position: abs(gaps[position]))
        target = _secant(gaps)
        across = [position for position, gap in gaps.items() if gap * gaps[nearest] < 0]
        if across:
            other = min(across, key=lambda position: abs(position - nearest))
            low, high = sorted((nearest, other))
            if target is None or not low < round(target) < high or len(gaps) % 3 == 0:
                target = (low + high) // 2
        if target is None:
            return
        position = max(knob.low, min(knob.high, round(target)))
        for lost in pursuit.lost:
            if min(nearest, position) <= lost <= max(nearest, position):
                position = (nearest + lost) // 2
        if position in gaps and not across:
            position = nearest + (1 if target > nearest or (target == nearest and nearest - 1 in gaps) else -1)
        if position not in gaps:
            self._turn(knob, position, partial(self._stepped, pursuit, position))

    def _stepped(self, pursuit: _Pursuit, position: int, seen: Observation) -> None:
        if pursuit.site not in seen.numbers:
            pursuit.lost.append(position)
            return self._step(pursuit)
        flags, left, right = seen.numbers[pursuit.site]
        if flags & EQUAL:
            is_first = self._atlas.times_equal(pursuit.site) < 3
            if is_first or not all(self._atlas.has_seen(pursuit.site, outcome) for outcome in (BELOW, ABOVE)):
                self._turn(pursuit.knob, position + 1)
                self._turn(pursuit.knob, position - 1)
        elif math.isfinite(left - right):
            pursuit.gaps[position] = left - right
            self._step(pursuit)
        return None


def _secant(gaps: dict[int, float]) -> float | None:
    """Where the line through the two nearest points crosses zero."""
    first, *others = sorted(gaps, key=lambda position: abs(gaps[position]))
    second = next((position for position in others if gaps[position] != gaps[first]), None)
    if second is None:
        return None
    target = first - gaps[first] * (second - first) / (gaps[second] - gaps[first])
    return target if math.isfinite(target) else None
