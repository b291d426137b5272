"""Asks Z3 for inputs that make some tests hold, and that differ from a start in as few places as it readily can."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random

import z3  # type: ignore[import-untyped]

from modernize.engine.solver.candidates import Candidates
from modernize.engine.solver.encoding import Encoding
from modernize.engine.solver.formulas import NO, TooLargeError, literal
from modernize.engine.solver.regions import Region, Regions
from modernize.engine.solver.witnesses import Witness, WorkCounter
from modernize.formats.domains import Floats, Scale
from modernize.formats.values import Value
from modernize.languages.symbolic.terms import Term, and_, conjuncts

_QUERIES = 6
"""For one answer. Each has more goals or more terms than the last."""
_FIRST_ROOM, _GROWTH = 250, 4
"""The terms in the first query, and how many times as many the next one has if those were too few."""
_FEW_INPUTS = 6
"""That stay free where Z3 has given up on all of them."""
_SMALL_GOAL = 60
"""In terms. Putting it into a query costs less than the further query that its breaking would take."""
_ROUNDS, _CAREFUL_ROUNDS = 16, 8
"""Each round lets go of inputs that stood in the way: one in a careful round, and all of them in a later one."""
_FLOAT_PLACES = 6
"""Of a float that is free. Thresholds have fewer, so it can also stand just beside one."""
_WORK_OF_A_QUERY, _WORK_OF_A_CHECK, _WORK_OF_A_LINE, _RLIMIT_IN_A_WORK = 600, 100, 8, 3
"""In the units of `WorkCounter`. Z3's `rlimit` counts its own steps, so it too is the same on every machine."""


@dataclass(frozen=True)
class _Variable:
    """A free input in a query."""

    leaf: Term
    unchanged: str
    """The formula for its value in the start."""
    read: Callable[[Callable[[str, bool], Value]], Value]
    """Is given the means to look up a name in the model, as an integer or else as a truth value."""


class Solver:
    """Finds a `Witness` for some goals. The same calls give the same answers, since nothing in it reads a clock."""

    def __init__(self, meter: WorkCounter, random: Random) -> None:
        self.is_hopeless = False
        """Whether the last goals most likely cannot be met from any start."""
        self._meter = meter
        self._random = random
        self._context: z3.Context | None = None
        self._regions = Regions(meter)

    def rest(self) -> None:
        """Gives back Z3's memory, which is about 20 MB. The next query takes 4 ms longer."""
        self._context = None

    def solve(self, goals: Sequence[Term], start: Witness, work: int, wishes: Sequence[Term] = ()) -> Witness | None:
        """The wishes are met too where that can be done. It starts no query once so much `work` is done."""
        self.is_hopeless = False
        goals, until = conjuncts(and_(*goals)), self._meter.spent + work
        if all(start(each) is True for each in (*goals, *wishes)):
            return start
        # Most goals hold already. A large one gets into a query only once an answer has broken it.
        asked = dict.fromkeys(goal for goal in goals if start(goal) is not True)
        room, only = _FIRST_ROOM, list[Term]()
        for _ in range(_QUERIES):
            small = [goal for goal in goals if goal.size <= _SMALL_GOAL and goal not in asked]
            needed = [*asked, *self._regions.connected(small, [*asked, *wishes])]
            region = self._regions.around([*needed, *wishes], start, room, only)
            try:
                changes = self._query(needed, wishes, start, region, work)
            except TooLargeError:
                if only or len(region.leaves) <= _FEW_INPUTS:
                    return None
                # With most inputs fixed, most of the choices and roundings are constants.
                nearest = region.leaves[: 2 * _FEW_INPUTS]
                only, until = self._random.sample(nearest, _FEW_INPUTS), self._meter.spent + work // 2
                continue
            if changes is None and region.is_whole:
                return None
            broken = []
            if changes is not None:
                start = start.changed(changes)
                if not (broken := [goal for goal in goals if start(goal) is not True]):
                    return start
            if self._meter.spent > until:
                break
            if changes is None or not asked.keys().isdisjoint(broken):
                room *= _GROWTH
            asked.update(dict.fromkeys(broken))
        return None

    def _query(
        self, goals: Sequence[Term], wishes: Sequence[Term], start: Witness, region: Region, work: int
    ) -> dict[Term, Value] | None:
        """Raises TooLargeError, also where Z3 has found no answer within its limit."""
        is_free = region.terms.__contains__
        encoding = Encoding(start, is_free, self._random)
        script = encoding.script
        try:
            candidates = Candidates(list(region.terms), start, is_free, self._random)
            variables = [self._variable(encoding, leaf, start(leaf), candidates) for leaf in region.leaves]
            needed = script.all_of(*(encoding.test(goal)[0] for goal in goals))
            wished = [encoding.test(wish)[0] for wish in wishes]
        finally:
            self._meter.spent += _WORK_OF_A_LINE * len(script.lines)
        changes = None
        if needed != NO:
            script.require(needed)
            changes = self._changes(encoding, variables, wished, work)
        self.is_hopeless = changes is None and region.is_whole and not encoding.has_pins
        return changes

    def _variable(self, encoding: Encoding, leaf: Term, now: Value, candidates: Candidates) -> _Variable:
        if scale := _scale_of(leaf):
            name = encoding.free_number(leaf, scale)
            unchanged = f"(= {name} {literal(int(Decimal(now).scaleb(scale.places)))})"
            return _Variable(leaf, unchanged, lambda look_up: scale.value(look_up(name, True)))
        values = candidates.of(leaf)
        names = encoding.free_choice(leaf, values)
        pairs = list(zip(names, values, strict=True))
        return _Variable(leaf, names[0], lambda look_up: next(value for each, value in pairs if look_up(each, False)))

    def _changes(
        self, encoding: Encoding, variables: list[_Variable], wishes: list[str], work: int
    ) -> dict[Term, Value] | None:
        """Assumes that each input stays as it is and that each wish is met, and lets go of what is in the way."""
        script = encoding.script
        names = [script.variable("Bool") for _ in range(len(variables) + len(wishes))]
        for name, formula in zip(names, [*(each.unchanged for each in variables), *wishes], strict=True):
            script.require(f"(=> {name} {formula})")
        context = self._context = self._context or z3.Context()
        # The default solver would first try tactics that are given up after some seconds.
        solver = z3.SimpleSolver(ctx=context)
        solver.set(ctrl_c=False, random_seed=self._random.getrandbits(16))
        solver.from_string("".join(script.lines))
        self._meter.spent += _WORK_OF_A_QUERY
        inputs = dict(zip(names, variables, strict=False))
        assumed = {name: z3.Bool(name, context) for name in names}
        if not self._is_satisfied(solver, assumed, list(inputs), work):
            return None
        model = solver.model()

        def look_up(name: str, is_integer: bool) -> Value:
            if is_integer:
                return model.eval(z3.Int(name, context), model_completion=True).as_long()
            return z3.is_true(model.eval(z3.Bool(name, context)))

        return {each.leaf: each.read(look_up) for name, each in inputs.items() if name not in assumed}

    def _is_satisfied(self, solver: z3.Solver, assumed: dict[str, z3.BoolRef], inputs: list[str], work: int) -> bool:
        """Takes out of `assumed` what cannot hold. An input is let go sooner than a wish."""
        used = _steps_of(solver)
        limit = used + work * _RLIMIT_IN_A_WORK
        for number in range(_ROUNDS):
            solver.set(rlimit=limit - used)
            answer = solver.check(*assumed.values())
            before, used = used, _steps_of(solver)
            self._meter.spent += _WORK_OF_A_CHECK + (used - before) // _RLIMIT_IN_A_WORK
            if answer == z3.sat:
                return True
            if answer == z3.unknown or used >= limit:
                break
            core = sorted(each.decl().name() for each in solver.unsat_core())
            if not core:
                return False
            in_the_way = [name for name in core if name in inputs] or [self._random.choice(core)]
            for name in [self._random.choice(in_the_way)] if number < _CAREFUL_ROUNDS else in_the_way:
                del assumed[name]
        raise TooLargeError


def _steps_of(solver: z3.Solver) -> int:
    statistics = solver.statistics()
    with contextlib.suppress(z3.Z3Exception):  # A count of zero is not listed.
        return int(statistics.get_key_value("rlimit count"))
    return 0


def _scale_of(leaf: Term) -> Scale | None:
    """For an input that is solved for as a number."""
    domain = leaf.detail.domain if leaf.op == "input" else None
    if isinstance(domain, Floats):
        low = None if domain.low is None else math.ceil(Decimal(domain.low).scaleb(_FLOAT_PLACES))
        high = None if domain.high is None else math.floor(Decimal(domain.high).scaleb(_FLOAT_PLACES))
        return Scale("decimal", low, high, _FLOAT_PLACES)
    return domain if isinstance(domain, Scale) and domain.kind != "date" else None
