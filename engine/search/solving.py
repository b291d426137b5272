"""Changes a case's quantities until a comparison of numbers comes out equal.

One quantity at a time is nudged, which shows the comparisons that it moves and by how much. Each of those is then
followed by the secant method, and by bisection once the two sides of equality are known. Slopes that earlier nudges
showed are tried first, since most business arithmetic is linear along any one path.
"""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import islice

from modernize.engine.search.observations import ABOVE, BELOW, EQUAL, Observation, Operands, Site
from modernize.engine.search.slopes import Prediction
from modernize.engine.search.strategy import FollowUp, Proposal, SearchContext
from modernize.engine.values.quantities import Quantity, quantities_of
from modernize.engine.values.sums import Addend, exact_moves
from modernize.engine.values.trees import OutsideDomainError, with_changes
from modernize.formats.values import Value

_MOST_NUDGES, _MOST_NUDGES_IF_KNOWN = 12, 8
"""Each costs a case. Fewer are needed once it is known which quantities move the goals."""
_CHANCE_IN_THE_ORDER = 1.15
"""Just over 1, so that a quantity that is not known to move a goal now and then comes before one that is."""
_NUDGE_FRACTIONS = (4, 16, 100)
"""A nudge is such a part of the value. A large one gets past rounding, and a small one stays on the same path."""
_SHARE_OF_FINE_NUDGES = 0.6
"""Where a half is sought. Only a nudge of one unit shows how the dropped part moves before it wraps around."""
_QUANTITIES_FOR_A_GOAL = 2
"""That are followed. If two do not get there, it is mostly the path that is in the way."""
_JUMPS_FOR_A_GOAL = 2
"""The second is for when the first changes an item of a list that plays no part."""
_MOST_STEPS, _MOST_RETREATS = 10, 2
"""The secant method needs few steps where it works at all. A retreat follows a step that left the comparison's path."""
_STEPS_OUTWARDS, _MOST_LANDINGS = [way * count for count in range(1, 500) for way in (1, -1)], 6
"""Where a half is sought: the steps that are worked out, without running any, and how many landings end that."""
_LONGEST_PERIOD, _FLOAT_NOISE = 100_000, 1e-12
"""In steps between halves, as of a rate with five decimals. Any slope is nearly some fraction, so it must fit well."""
_EXACT_MOVES = 2
"""Of several quantities at once. The second is for when the first leaves the path."""
_WEAR_OF_A_NUDGE = 0.25
"""Of an attempt at the near miss that the nudge moved."""
_FIRST_EQUALITIES = 3
"""So often, the cases one unit to each side of an equality are tried too."""


@dataclass
class _Pursuit:
    """One comparison, followed along one quantity."""

    site: Site
    quantity: Quantity
    gaps: dict[int, float]
    """The left operand less the right, at each position tried."""
    lost: list[int] = field(default_factory=list)
    """Positions at which the comparison was not reached."""
    jumps_left: int = _JUMPS_FOR_A_GOAL
    """With other quantities, from the cases on the way. A coarse one gets near, and then a fine one lands."""


@dataclass
class _Attempt:
    """What the nudges of one case have shown so far."""

    base: Value
    numbers: Mapping[Site, Operands]
    goals: Sequence[Site]
    followed: Counter[Site] = field(default_factory=Counter)
    addends: defaultdict[Site, list[Addend]] = field(default_factory=lambda: defaultdict(list))


class NumberSolver:
    """Proposes the cases that lead from one case to equality at some of its comparisons. Several strategies use it."""

    def __init__(self, context: SearchContext) -> None:
        self._domain = context.domain
        self._corpus = context.corpus
        self._sampler = context.sampler
        self._random = context.sampler.random
        self._halves = context.observer.sites_of("half")

    def solve(
        self, base: Value, numbers: Mapping[Site, Operands], goals: Sequence[Site], *, is_open_ended: bool = False
    ) -> Iterator[Proposal]:
        """`numbers` are those of `base`. `is_open_ended` also follows those of them that have never been equal."""
        quantities = self._quantities(base)
        others = []
        if is_open_ended:
            others = [site for site in numbers if site not in goals and self._is_worth_following(site)]
        open_goals = []
        for site in (*goals, *others):
            is_served = False
            if site not in self._halves:
                yield from _with_operand_copied(numbers[site], quantities)
                jumps = self._best_jumps(site, numbers[site], quantities)
                for jump in jumps:
                    yield from self._jump(site, numbers[site], jump)
                # Where equality is nothing new, a slope that has held twice is trusted, which saves all the nudges.
                is_served = self._corpus.has_seen(site, EQUAL) and any(each.times_seen > 1 for each in jumps)
            if not is_served:
                open_goals.append(site)
        if open_goals:
            yield from self._nudges(_Attempt(base, numbers, open_goals), quantities, is_open_ended=bool(others))

    def jump_from(self, base: Value, site: Site, operands: Operands) -> Iterator[Proposal]:
        """Only the cases that known slopes predict to land exactly, with no nudges."""
        for jump in self._best_jumps(site, operands, self._quantities(base)):
            yield from self._jump(site, operands, jump)

    def _quantities(self, value: Value) -> list[Quantity]:
        return quantities_of(self._domain, value, self._sampler)

    def _best_jumps(self, site: Site, operands: Operands, quantities: Iterable[Quantity]) -> list[Prediction]:
        jumps = list(self._corpus.slopes.jumps(site, operands[1] - operands[2], quantities))
        jumps.sort(key=lambda each: (each.times_seen < 2) + self._random.random())
        return jumps[:_JUMPS_FOR_A_GOAL]

    def _jump(self, site: Site, operands: Operands, jump: Prediction) -> Iterator[Proposal]:
        gaps = {jump.quantity.position: operands[1] - operands[2]}
        return self._try(_Pursuit(site, jump.quantity, gaps, jumps_left=0), jump.position)

    def _nudges(self, attempt: _Attempt, quantities: list[Quantity], *, is_open_ended: bool) -> Iterator[Proposal]:
        random = self._random
        movers = {name for site in attempt.goals for name in self._corpus.slopes.movers(site)}
        quantities.sort(key=lambda each: (each.name not in movers) + random.random() * _CHANCE_IN_THE_ORDER)
        known = sum(each.name in movers for each in quantities)
        count = _MOST_NUDGES
        if known and not is_open_ended:
            count = min(known + 2, _MOST_NUDGES_IF_KNOWN)
        has_halves = not self._halves.isdisjoint(attempt.goals)
        for quantity in quantities[:count]:
            position = self._nudge(quantity, is_fine=has_halves and random.random() < _SHARE_OF_FINE_NUDGES)
            yield from _moved(quantity, position, partial(self._nudged, attempt, quantity, position))

    def _is_worth_following(self, site: Site) -> bool:
        near = self._corpus.near_misses.get(site)
        if not near or self._corpus.has_seen(site, EQUAL):
            return False
        return self._random.random() * (1 + near.attempts) < 1

    def _nudge(self, quantity: Quantity, *, is_fine: bool) -> int:
        random, here = self._random, quantity.position
        whole = 10 ** max(quantity.places, 0)
        if is_fine:
            step = random.choice((1, 1, whole))
        else:
            reach = min(abs(here), quantity.high - quantity.low) // random.choice(_NUDGE_FRACTIONS)
            step = max(reach, random.choice((1, whole)))
        step *= random.choice((1, -1))
        positions = (here + step, here - step, here + 1)
        return next((each for each in positions if quantity.low <= each <= quantity.high), here - 1)

    def _nudged(self, attempt: _Attempt, quantity: Quantity, position: int, seen: Observation) -> Iterator[Proposal]:
        step = position - quantity.position
        self._corpus.slopes.note(quantity, step, attempt.numbers, seen.numbers)
        for site in attempt.goals:
            if site not in seen.numbers:
                continue
            _, left, right = attempt.numbers[site]
            before, after = left - right, seen.numbers[site][1] - seen.numbers[site][2]
            if before == after or not math.isfinite(before - after):
                continue
            if near := self._corpus.near_misses.get(site):
                near.attempts += _WEAR_OF_A_NUDGE
            pursuit = _Pursuit(site, quantity, {quantity.position: before, position: after})
            target = _secant(pursuit.gaps)
            # A quantity that lands on the goal exactly is always worth the one case that it takes.
            is_exact = (
                target is not None and abs(target - round(target)) < 1e-6 and quantity.low <= target <= quantity.high
            )
            if not is_exact and quantity.change and site not in self._halves and self._corpus.is_stepped_over(site):
                yield from self._move_several(attempt, site, before, Addend(quantity, (after - before) / step))
            if attempt.followed[site] < _QUANTITIES_FOR_A_GOAL + is_exact:
                attempt.followed[site] += 1
                if site in self._halves:
                    yield from _onto_halves(quantity, step, before, after - before)
                else:
                    yield from self._step(pursuit)

    def _move_several(self, attempt: _Attempt, site: Site, gap: float, last: Addend) -> Iterator[Proposal]:
        others = attempt.addends[site]
        if last.slope:
            for moves in islice(exact_moves(gap, last, others), _EXACT_MOVES):
                changes = {path: new for each, to in moves if each.change for path, new in each.change(to).items()}
                with contextlib.suppress(OutsideDomainError):
                    yield Proposal(with_changes(self._domain, attempt.base, changes))
        others.append(last)

    def _step(self, pursuit: _Pursuit) -> Iterator[Proposal]:
        quantity, gaps = pursuit.quantity, pursuit.gaps
        if len(gaps) > _MOST_STEPS or len(pursuit.lost) > _MOST_RETREATS:
            return
        nearest = min(gaps, key=lambda position: abs(gaps[position]))
        target = _secant(gaps)
        across = [position for position, gap in gaps.items() if gap * gaps[nearest] < 0]
        if across:
            other = min(across, key=lambda position: abs(position - nearest))
            low, high = sorted((nearest, other))
            # Every third step bisects, since on a curve the secant method creeps up from one side.
            if target is None or not low < round(target) < high or len(gaps) % 3 == 0:
                target = (low + high) // 2
        if target is None:
            return
        position = max(quantity.low, min(quantity.high, round(target)))
        for lost in pursuit.lost:
            if min(nearest, position) <= lost <= max(nearest, position):
                position = (nearest + lost) // 2
        if position in gaps and not across:
            position = nearest + (1 if target > nearest or (target == nearest and nearest - 1 in gaps) else -1)
        if position not in gaps:
            yield from self._try(pursuit, position)

    def _try(self, pursuit: _Pursuit, position: int) -> Iterator[Proposal]:
        for value, _ in _moved(pursuit.quantity, position):
            yield Proposal(value, partial(self._stepped, pursuit, position, value))

    def _stepped(self, pursuit: _Pursuit, position: int, value: Value, seen: Observation) -> Iterator[Proposal]:
        corpus, site = self._corpus, pursuit.site
        if site not in seen.numbers:
            pursuit.lost.append(position)
            yield from self._step(pursuit)
            return
        flags, left, right = seen.numbers[site]
        if flags & EQUAL:
            has_both_sides = corpus.has_seen(site, BELOW) and corpus.has_seen(site, ABOVE)
            if corpus.times_equal(site) < _FIRST_EQUALITIES or not has_both_sides:
                yield from _moved(pursuit.quantity, position + 1)
                yield from _moved(pursuit.quantity, position - 1)
        elif math.isfinite(left - right):
            pursuit.gaps[position] = left - right
            if pursuit.jumps_left and corpus.is_stepped_over(site):
                others = (each for each in self._quantities(value) if each.name != pursuit.quantity.name)
                for jump in self._best_jumps(site, seen.numbers[site], others)[:1]:
                    pursuit.jumps_left -= 1
                    yield from self._jump(site, seen.numbers[site], jump)
            yield from self._step(pursuit)


def _moved(quantity: Quantity, position: int, follow_up: FollowUp | None = None) -> list[Proposal]:
    """The case with the quantity at that position, if it can be there."""
    if quantity.low <= position <= quantity.high:
        with contextlib.suppress(OutsideDomainError):
            return [Proposal(quantity.moved(position), follow_up)]
    return []


def _with_operand_copied(operands: Operands, quantities: list[Quantity]) -> Iterator[Proposal]:
    """Most thresholds are on an input as it stands, which takes no solving."""
    _, left, right = operands
    if not math.isfinite(left - right) or left == right:
        return
    for own, other in ((left, right), (right, left)):
        if own and abs(other) < 1e30:
            holders = (each for each in quantities if abs(each.position - own * 10**each.places) < 1e-4)
            if holder := next(holders, None):
                yield from _moved(holder, round(other * 10**holder.places))


def _onto_halves(quantity: Quantity, step: int, gap: float, slope: float) -> Iterator[Proposal]:
    """What rounding drops wraps around, so the number of steps is found by counting."""
    halves: list[int] = []
    wholes: list[int] = []
    # Twice the dropped part is a whole number at a half, and also where nothing is dropped.
    start, stride = 2 * (gap + 0.5) + 2e-7, 2 * slope
    for count in (each for each in _STEPS_OUTWARDS if (start + each * stride) % 1 < 4e-7):
        position = quantity.position + count * step
        if quantity.low <= position <= quantity.high:
            (halves if (start + count * stride) % 2 >= 1 else wholes).append(position)
            if len(halves) + len(wholes) >= _MOST_LANDINGS:
                break
    if len(halves) < 2:
        farther = (quantity.position + count * step for count in _steps_to_halves(start, stride))
        halves += [each for each in farther if quantity.low <= each <= quantity.high and each not in halves]
    # Two halves, since rounding to even agrees with rounding up on every other one. A whole number is where a
    # binary float that falls just short loses a unit.
    for position in (*halves[:2], *wholes[:2]):
        yield from _moved(quantity, position)


def _steps_to_halves(start: float, stride: float) -> list[int]:
    """The nearest counts of strides, however large, that take `start` to an odd number. They repeat with a period."""
    share = Fraction(stride / 2).limit_denominator(_LONGEST_PERIOD)
    period = share.denominator
    missing = (1 - start) / 2 * period
    if abs(share - stride / 2) > _FLOAT_NOISE or abs(missing - round(missing)) > 2e-7 * period:
        return []
    first = round(missing) * pow(share.numerator, -1, period) % period
    counts = (first + turns * period for turns in range(-2, 3))
    return sorted(filter(None, counts), key=abs)


def _secant(gaps: dict[int, float]) -> float | None:
    """Where the line through the two nearest points crosses zero."""
    first, *others = sorted(gaps, key=lambda position: abs(gaps[position]))
    second = next((position for position in others if gaps[position] != gaps[first]), None)
    if second is None:
        return None
    target = first - gaps[first] * (second - first) / (gaps[second] - gaps[first])
    return target if math.isfinite(target) else None
