"""Gives a guard its `when` and `then`: a short, true statement about an output that the guard decides."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from modernize.engine.extraction.outputs import Output, words_of_html
from modernize.engine.extraction.proofs import NoProof, Proof, ways_to_outputs
from modernize.engine.extraction.rendering import render_all, render_equality, render_operand
from modernize.engine.solver.solver import Solver
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.languages.symbolic.analysis import Guard, SymbolicRun, unique
from modernize.languages.symbolic.machine import Traversal
from modernize.languages.symbolic.operators import equal, rebuilt
from modernize.languages.symbolic.terms import FALSE, Term, const, make, not_, walk

BASE_WORK, WORK_FOR_A_GUARD, MOST_WORK_FOR_A_GUARD = 1_500_000, 1_200, 100_000
"""In terms visited. A small program's guards share the base, and a large one's cost grows in step with its size."""
LONGEST = 900
"""Characters in `when` and `then` together. A longer rule would be true and unreadable, so it stays in words."""

_LEAST_WORK_FOR_A_WITNESS = 15_000
"""Even where a guard's share is less, since a query that is cut short is all wasted."""
_SIZES_KEPT = (24, 7)
"""The largest term that a proof keeps whole, in turn. The first gives a more general rule, the second a shorter one."""
_OUTPUTS_TRIED = 5
"""For each witness, the nearest first. Each costs a proof, and one far from the guard gives a long rule."""
_MOST_NAMED = 100
"""Outputs whose names may stand in for a long term. All of them are evaluated for every witness."""
_SHORT_ENOUGH = 260
"""The search ends at a predicate of this cost, in characters. Lower spends the work on rules that read well already."""
_LARGEST_FLIPPED = 2000
"""A larger term is not rebuilt with the guard's outcome reversed, which would use up the guard's share of work."""

Dependents = dict[Term, Term | None]
"""For each term that depends on a mark, the part through which it does."""


@dataclass(frozen=True)
class GuardPredicate:
    """A guard's `when` and `then`. Its `cost` is its length, with a penalty for an output far from the guard."""

    when: str | None
    then: str
    inputs: list[str]
    outputs: list[str]
    is_narrowed: bool
    """`when` is one of several ways in which the guard comes to apply."""
    is_error: bool
    cost: int


@dataclass(frozen=True)
class Survival:
    """How the outputs show that a run met no error that the analysis could not foresee."""

    test: str
    error: str | None = None
    """The channel that names the error, if it is compared."""


class Prover:
    """Finds a predicate for each guard of one operation, within a shared budget of work."""

    def __init__(self, run: SymbolicRun, outputs: Sequence[Output], survival: Survival | None, guards: int) -> None:
        self._run = run
        self._survival = survival
        self._meter = WorkCounter()
        self._waiting = guards
        self._allowed = BASE_WORK + WORK_FOR_A_GUARD * guards
        self._named = [output for output in outputs if not output.is_piece][:_MOST_NAMED]
        self._outputs: defaultdict[Term, list[Output]] = defaultdict(list)
        self._users: defaultdict[Term, list[Term]] = defaultdict(list)
        for output in outputs:
            self._outputs[output.term].append(output)
        for term in walk(*self._outputs):
            for part in term.args:
                if not part.is_constant:
                    self._users[part].append(term)
        self._found = [Witness(self._meter, {})]
        self._random = Random(0)
        self._solver = Solver(self._meter, self._random)

    def predicate(self, guard: Guard) -> GuardPredicate | None:
        self._random.seed(guard.condition)
        # Most guards need little, so each may take up to twice an even share of what is left.
        even = (self._allowed - self._meter.spent) // max(self._waiting, 1)
        self._share = min(MOST_WORK_FOR_A_GUARD, max(WORK_FOR_A_GUARD, 2 * even))
        self._waiting -= 1
        self._until = self._meter.spent + self._share
        best: GuardPredicate | None = None
        visits = [
            visit
            for visit in self._run.visits.get(guard.key, ())
            if visit.mark in self._users or visit.mark in self._outputs
        ]
        patience = 8
        for visit, witness, route, outputs in self._witnesses(visits):
            found = [each for each in [best, self._from_witness(visit, witness, route, outputs)] if each]
            best = min(found, key=lambda each: each.cost, default=None)
            if best:
                patience -= 1
            if not patience or (best and best.cost < _SHORT_ENOUGH):
                break
        return best

    def _witnesses(self, visits: list[Traversal]) -> Iterator[tuple[Traversal, Witness, Dependents, list[Output]]]:
        routes: dict[Term, Dependents] = {}
        for attempt in range(40 if visits else 0):
            if self._meter.spent > self._until:
                return
            visit = visits[0 if attempt < 2 else attempt % len(visits)]
            if visit.mark not in routes or attempt % 5 == 4:
                routes[visit.mark] = self._route(visit.mark, is_shuffled=attempt >= 4)
            route = routes[visit.mark]
            outputs = [output for term in route for output in self._outputs.get(term, ())][: 4 * _OUTPUTS_TRIED]
            path = visit.path.since(None)
            goals = [*(path.args if path.op == "and" else [path]), not_(self._run.lost)]
            if not outputs or any(goal.op == "unknown" or goal is FALSE for goal in goals):
                continue
            wishes = []
            if attempt:
                aimed = outputs[0] if attempt % 2 else self._random.choice(outputs)
                wishes = self._way_down(aimed.term, route, visit.mark, visit.path.test is not not_(visit.mark))
            starts = self._found[:1] if attempt % 3 == 0 else [self._found[0], *self._found[1:][-6:]]
            if attempt % 3 == 2:
                starts = [self._random.choice(self._found)]
            start = min(starts, key=lambda each: sum(each(goal) is not True for goal in goals))
            work = max(self._share // 3, _LEAST_WORK_FOR_A_WITNESS)
            if witness := self._solver.solve(goals, start, work, wishes):
                self._found = [self._found[0], *self._found[1:][-20:], witness]
                yield visit, witness, route, outputs

    def _route(self, mark: Term, *, is_shuffled: bool) -> Dependents:
        """Breadth first, so the nearest outputs come first."""
        route: Dependents = {mark: None}
        queue = [mark]
        for term in queue:
            users = self._users.get(term, [])[:200]
            if is_shuffled:
                users = self._random.sample(users, len(users))
            for user in users:
                if user not in route:
                    route[user] = term
                    queue.append(user)
            if len(route) > self._share // 4:
                break
        self._meter.spent += len(route) // 4
        return route

    def _way_down(self, term: Term, route: Dependents, mark: Term, is_true: bool) -> list[Term]:
        """What lets a change of the mark come through to the term."""
        goals, flipped = [], {mark: const(not is_true)}

        def flip(part: Term) -> Term:
            if part in route and part not in flipped:
                self._meter.spent += 4
                flipped[part] = flip(part.args[0]) if part.op == "mark" else rebuilt(part, [*map(flip, part.args)])
            return flipped.get(part, part)

        while part := route[term]:
            if term.op == "ite" and part is not term.args[0]:
                goals.append(term.args[0] if part is term.args[1] else not_(term.args[0]))
            elif term.op in ("and", "or"):
                goals += [each if term.op == "and" else not_(each) for each in term.args if each not in route]
            elif term.op in ("<", "<=", "==", "ite") and self._random.random() < 0.8:
                side = self._random.random() < 0.5
                can_flip = mark.kind == "bool" and term.size < _LARGEST_FLIPPED
                if term.op != "ite":
                    goals.append(term if side else not_(term))
                    if can_flip:
                        goals.append(not_(flip(term)) if side else flip(term))
                elif can_flip:
                    goals.append(not_(equal(term, flip(term))))
            term = part
        return goals[::-1]

    def _from_witness(
        self, visit: Traversal, witness: Witness, route: Dependents, outputs: list[Output]
    ) -> GuardPredicate | None:
        was = witness(visit.mark)
        otherwise = witness.forcing(visit.mark, not was if isinstance(was, bool) else UNKNOWN)
        decided = [
            each for each in outputs if _is_telling(each, witness) and witness(each.term) != otherwise(each.term)
        ]
        # An output that the guard itself changes would hide that change if it stood in for a term.
        named = ways_to_outputs(self._named if decided else (), witness)
        named = {term: way for term, way in named.items() if term not in route or witness(term) == otherwise(term)}
        direct = [each for each in decided if _is_direct(each.term, route)]
        found = []
        for rank, output in enumerate(decided[:_OUTPUTS_TRIED]):
            penalty = 15 * rank + (0 if output in direct else 200)
            for limit in _SIZES_KEPT:
                try:
                    found.append(self._prove(visit, Proof(witness, limit, named, output), output, direct, penalty))
                except NoProof:
                    continue
                if found[-1].cost < _SHORT_ENOUGH:
                    return min(found, key=lambda each: each.cost)
            if self._meter.spent > self._until:
                break
        return min(found, key=lambda each: each.cost, default=None)

    def _prove(
        self, visit: Traversal, proof: Proof, output: Output, others: list[Output], penalty: int
    ) -> GuardPredicate:
        proof.establish(visit.path.since(None))
        proof.establish(self._run.lost, wanted=False)
        values = {output: proof.shorten(output.term, 0 if output.is_html else None)}
        is_safe = proof.attempt(self._run.risk, wanted=False)
        for other in others[: 2 * _OUTPUTS_TRIED]:
            if len(values) < 3 and other not in values and (value := proof.as_it_stands(other.term)):
                values[other] = value
        proof.facts.tidy()
        values = {each: proof.facts.simplify(value) for each, value in values.items()}
        claims = {each: claim for each, value in values.items() if (claim := _claim(each, value))}
        tests = list(proof.facts.tests)
        when = render_all(tests) if tests else ""
        error = self._survival.error if self._survival else None
        is_error = output.source == error and values[output].kind == "text"
        if not is_safe and is_error:
            claims = {output: f"{error} is not None"}
        elif not is_safe:
            # The test for survival would rule out the very outcome that is claimed.
            value = values[output]
            is_orderly = (
                value.is_constant and value.kind == "int" and value.detail not in (1, 255) and value.detail < 500
            )
            if not self._survival or (self._survival.test.startswith(f"{output.source} ") and not is_orderly):
                raise NoProof
            when = render_all([*tests, make("output", (), "bool", self._survival.test)])
        then = " and ".join(unique(claims.values()))
        size = len(when) + len(claims.get(output, ""))
        if output not in claims or size > LONGEST:
            raise NoProof
        parts = walk(*tests, *values.values())
        inputs = unique(part.detail.name for part in parts if part.op == "input")
        outputs = unique(each.source for each in claims)
        return GuardPredicate(when or None, then, inputs, outputs, proof.narrowings > 0, is_error, size + penalty)


def _is_telling(output: Output, witness: Witness) -> bool:
    value = witness(output.term)
    if output.is_piece:
        return isinstance(value, str) and bool(words_of_html(value) if output.is_html else value.strip())
    return value is not UNKNOWN


def _is_direct(term: Term, route: Dependents) -> bool:
    """The mark chooses the output's value, or is that value, with no calculation in between."""
    has_chosen = False
    while part := route[term]:
        if term.op == "ite" and part is term.args[0]:
            if has_chosen:
                return False
            has_chosen = True
        elif term.op not in ("ite", "mark", "and", "or", "not"):
            return False
        term = part
    return True


def _claim(output: Output, value: Term) -> str | None:
    if not output.is_piece:
        # A float is the nearest to the exact value, which it equals only if that is short.
        is_inexact = any(part.kind == "float" and (part.places is None or part.places > 6) for part in _leaves(value))
        return None if is_inexact or value.kind in ("list", "record") else render_equality(output.source, value)
    if value.kind != "text" or (output.is_html and not value.is_constant):
        return None
    if value.is_constant:
        value = const(words_of_html(value.detail) if output.is_html else value.detail.strip()[:200])
    return f"{render_operand(value)} in {output.source}" if value.high else None


def _leaves(value: Term) -> list[Term]:
    return [*_leaves(value.args[1]), *_leaves(value.args[2])] if value.op == "ite" else [value]
