"""New workflows from old ones: the steps that led somewhere, then others that have done something before."""

import contextlib
import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.observations import StepObservation
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.mutation import Mutator, fitted
from modernize.engine.values.sampling import AWKWARD_TEXTS
from modernize.engine.values.trees import OutsideDomainError, Part, Path, general, leaves_of, with_changes
from modernize.formats.domains import Arrays, Choice, Domain, Objects, Strings
from modernize.formats.values import Value

Row = Mapping[str, Value]

_STEPS_FOR_A_PATH = 6
"""The latest that took it. Several, so that they differ in who and what they are about."""
_MOST_PATHS = 2000
"""Bounds the memory where every step takes a path of its own."""
_CANDIDATES_TRIED = 12
"""Values that are tried on a field, or changes on a step, before giving up."""
_LONGEST_TAIL = 6
"""New steps after those that are kept. More would mostly run in a state that the first few have spoilt."""
_RIVALS = 3
"""Paths among which the next step's is chosen. More would favour the rare ones that change nothing."""
_SHARE_OF_RUNS = 0.15
"""Workflows that repeat one step. Only counters and quotas need it."""
_SHARE_OF_NEW_HISTORIES = 0.6
"""Workflows in which a step before the rare one changes. The others leave its history alone, to get further."""
_SHARE_OF_TOURS, _TURNS_FOR_AN_ORDER = 0.2, 3
"""Tours end once each order of three operations has had its turns, so their share costs little in a long search."""


class Sequences(Strategy):
    """Proposes workflows that keep the useful steps of one in the corpus, and go on from there."""

    name = "sequences"
    weight = 400
    """Three turns in four. The other strategies change single values, and a workflow's faults lie in its order."""

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        if context.is_workflow:
            assert isinstance(context.domain, Objects)
            self.domain = context.domain.fields["steps"]
        self._taken: Counter[int] = Counter()
        self._steps: dict[int, list[Value]] = {}
        """For each path that a step has taken, the latest steps that took it."""
        self._followed: Counter[tuple[int, int]] = Counter()
        self._input_names: set[str] = set()
        self._changing: dict[int, None] = {}
        """The paths that have changed the database or a file."""
        self._unseen_changes: dict[str, dict[int, None]] = {}
        """By operation, the paths that may have changed a session."""
        self._toured: Counter[tuple[str, ...]] = Counter()

    def applies(self) -> bool:
        return self.context.is_workflow

    def propose(self) -> Iterator[Proposal]:
        if self.corpus.cases:
            parent = self.corpus.pick()
            yield Proposal({**parent.value, "steps": self._continued(replace(parent, value=parent.value["steps"]))})

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if not isinstance(self.domain, Arrays):
            return ()
        for step, seen in zip(reversed(entry.value["steps"]), reversed(entry.observation.steps), strict=False):
            if seen.path in self._steps or len(self._steps) < _MOST_PATHS:
                self._taken[seen.path] += 1
                others = [each for each in self._steps.get(seen.path, ()) if each != step]
                self._steps[seen.path] = [*others[1 - _STEPS_FOR_A_PATH :], step]
                self._input_names.update(step["inputs"])
                if seen.has_changed_state:
                    self._changing[seen.path] = None
                if seen.may_have_logged_in:
                    self._unseen_changes.setdefault(step["operation"], {})[seen.path] = None
        return ()

    def _continued(self, parent: CorpusEntry) -> Value:
        random, domain = self.random, self.domain
        seen = parent.observation.steps
        setup, own = seen[: -len(parent.value)], seen[-len(parent.value) :]
        if not isinstance(domain, Arrays):
            number = random.randrange(len(own))
            returned = [value for step in (*setup, *own[:number]) for value in step.returned]
            return self._reusing(parent.value, number, returned)
        assert domain.most
        if random.random() < _SHARE_OF_TOURS and (tour := self._tour(domain.most)):
            return tour
        last = random.choices(
            range(len(own)), [(1 + 2 * step.has_changed_state) / (self._taken[step.path] or 1) for step in own]
        )[0]
        kept = [n for n in range(last + 1) if n == last or random.random() < _worth(own[n])]
        kept = kept[: max(domain.most - 1, 0)]
        returned = [value for step in (*setup, *(own[n] for n in kept)) for value in step.returned]
        steps = [parent.value[n] for n in kept]
        before = seen[len(setup) + last - 1].rows if len(setup) + last else []
        if len(steps) > 1 and random.random() < _SHARE_OF_NEW_HISTORIES:
            touched = [row for row in before if row not in own[last].rows] or before
            steps = self._with_another_history(domain.items, steps, self._row_to_follow(touched, ()))
        row, change = self._row_to_follow(own[last].rows, before), own[last].path
        if self._changing and random.random() < _SHARE_OF_RUNS:
            # One step again and again takes a counter to its limit.
            is_own = steps and own[last].has_changed_state and random.random() < 0.4
            repeated = steps[-1] if is_own else self._a_change(domain.items)
            steps = (steps + [repeated] * random.choice((2, 3, 4, 6)))[: domain.most]
        while len(steps) < min(domain.most, len(kept) + _LONGEST_TAIL):
            roll = random.random()
            if roll < 0.15 or not self._steps:
                steps.append(self.context.sampler.value(domain.items))
            elif roll < 0.3 and steps:
                steps.append(self._varied(domain.items, random.choice(steps[-2:])))
            else:
                path = self._next_path(change)
                change = path if path in self._changing else change
                steps.append(self._varied(domain.items, random.choice(self._steps[path])))
            if row and random.random() < 0.7:
                steps[-1] = self._about(row, domain.items, steps[-1])
            elif random.random() < 0.3:
                steps = self._reusing(steps, len(steps) - 1, returned)
        return steps

    def _tour(self, length: int) -> list[Value]:
        """No probe shows what a session still holds. So any three operations that may change one are run in a row."""
        random, names = self.random, list(self._unseen_changes)
        order: list[str] = []
        is_fresh = False
        while names and len(order) < length:
            random.shuffle(names)
            order.append(min(names, key=lambda name: self._toured[*order[-2:], name]))
            is_fresh |= len(order) > 2 and self._toured[*order[-3:]] < _TURNS_FOR_AN_ORDER
            self._toured[*order[-3:]] += 1
        paths = (random.choice(list(self._unseen_changes[name])) for name in order)
        return [random.choice(self._steps[path]) for path in paths] if is_fresh else []

    def _with_another_history(self, domain: Domain, steps: list[Value], row: Row | None) -> list[Value]:
        """The last step did something rare. It is tried again by another user, on other values, or after one more."""
        random, roll = self.random, self.random.random()
        if roll < 0.5 and self._changing:
            added = self._a_change(domain)
            return [*steps[:-1], self._about(row, domain, added) if row else added, steps[-1]]
        number = random.randrange(len(steps) - 1)
        old = new = steps[number]
        if roll < 0.75:
            fellows = next((each for each in self._steps.values() if old in each), None)
            new = random.choice(fellows or self._of_operation(old["operation"]) or [old])
        for _ in range(_CANDIDATES_TRIED):
            new = self._varied(domain, old) if new == old else new
        return [*steps[:number], new, *steps[number + 1 :]]

    def _a_change(self, domain: Domain) -> Value:
        """A step that has changed the state, of any operation as likely as of another."""
        by_operation: dict[str, list[list[Value]]] = {}
        for steps in map(self._steps.__getitem__, self._changing):
            by_operation.setdefault(steps[-1]["operation"], []).append(steps)
        choice = self.random.choice
        return self._varied(domain, choice(choice(choice(list(by_operation.values())))))

    def _of_operation(self, name: str) -> list[Value]:
        return [step for steps in self._steps.values() for step in steps if step["operation"] == name]

    def _row_to_follow(self, rows: Sequence[Row], old_rows: Sequence[Row]) -> Row | None:
        """Most faults of state need several steps about one order, one account or one room."""
        fits = (sum(_column_for(name, row) is not None for name in self._input_names) for row in rows)
        weights = [fit**3 * (1 if row in old_rows else 3) for fit, row in zip(fits, rows, strict=True)]
        return self.random.choices(rows, weights)[0] if any(weights) and self.random.random() < 0.7 else None

    def _about(self, row: Row, domain: Domain, step: Value) -> Value:
        """The step with most of its inputs taken from the row's columns of like names, or next to those."""
        random = self.random
        changes: dict[Path, Value] = {}
        for leaf in leaves_of(domain, step):
            column = _column_for(general(leaf.path)[-1], row) if leaf.path[0] == "inputs" else None
            if column is not None and random.random() < 0.85 and row[column] not in self.context.private:
                cell = row[column]
                is_nudged = type(cell) is int and not column.lower().endswith("id") and random.random() < 0.4
                changes |= _first_that_fits(leaf, [cell + random.choice((-1, 1, 2, 3)) if is_nudged else cell])
        return with_changes(domain, step, changes) if changes else step

    def _next_path(self, before: int) -> int:
        """Of a few, the one that has least often been tried after this one."""
        paths = list(self._changing if self._changing and self.random.random() < 0.6 else self._steps)
        path = min(self.random.choices(paths, k=_RIVALS), key=lambda each: self._followed[before, each])
        self._followed[before, path] += 1
        return path

    def _varied(self, domain: Domain, step: Value) -> Value:
        random = self.random
        with contextlib.suppress(OutsideDomainError):
            # Free text is mostly just stored, and a later step may show it unescaped.
            if random.random() < 0.3 and (free := [leaf for leaf in leaves_of(domain, step) if _is_free_text(leaf)]):
                step = with_changes(domain, step, _first_that_fits(random.choice(free), [random.choice(AWKWARD_TEXTS)]))
            if random.random() < 0.5:
                # A change of operation would be no change of this step, so only its inputs are touched.
                changed = Mutator(domain, self.context.sampler).mutated(step, [step])
                return changed if changed["operation"] == step["operation"] else step
        return step

    def _reusing(self, steps: Value, number: int, returned: list[Value]) -> Value:
        """The workflow with one step using what earlier ones were given, or gave back."""
        random = self.random
        leaves = [leaf for leaf in leaves_of(self.domain, steps) if leaf.path[1] == "inputs"]
        earlier = [leaf for leaf in leaves if int(leaf.path[0]) < number]
        changes: dict[Path, Value] = {}
        for leaf in (leaf for leaf in leaves if int(leaf.path[0]) == number and random.random() < 0.7):
            namesakes = [each.value for each in earlier if each.path[-1] == leaf.path[-1]]
            others = [] if isinstance(leaf.domain, Choice) else [*returned, *(each.value for each in earlier)]
            pool = namesakes if namesakes and (not others or random.random() < 0.7) else others
            candidates = random.sample(pool, min(len(pool), _CANDIDATES_TRIED))
            changes |= _first_that_fits(leaf, (each for each in candidates if each not in self.context.private))
        return with_changes(self.domain, steps, changes) if changes else steps


def _is_free_text(leaf: Part) -> bool:
    return isinstance(leaf.domain, Strings) and leaf.domain.pattern is None


def _worth(step: StepObservation) -> float:
    """The chance that the steps after it need it."""
    return 1 if step.has_changed_state else 0.8 if step.may_have_logged_in else 0.3


def _column_for(name: str, row: Row) -> str | None:
    return _likest(name.lower(), tuple(column for column in row if isinstance(column, str)))


@functools.lru_cache(4096)
def _likest(name: str, columns: tuple[str, ...]) -> str | None:
    """`room` finds `room_id`, `start` finds `starts`, and `order_id` finds `id`."""
    stems = {column.lower(): column for column in columns}
    for is_like in (str.__eq__, str.startswith, lambda stem, name: name.endswith(f"_{stem}") or name.startswith(stem)):
        if found := [column for stem, column in stems.items() if len(stem) > 1 and is_like(stem, name)]:
            return found[0]
    return None


def _first_that_fits(leaf: Part, candidates: Iterable[Value]) -> dict[Path, Value]:
    for candidate in candidates:
        with contextlib.suppress(OutsideDomainError):
            return {leaf.path: fitted(leaf.declared, candidate)}
    return {}
