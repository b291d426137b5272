"""Runs all ways through a program at once. Where ways meet, each variable becomes a choice between their values."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, groupby
from typing import NamedTuple

from modernize.languages.symbolic.operators import concat
from modernize.languages.symbolic.terms import FALSE, NONE, TRUE, Term, and_, ite, marked, not_, or_, unknown

END = "end"
"""Where a way goes when the operation is over."""
LOST = "lost"
"""A variable: the way met something that could not be followed, so nothing is known of its outputs."""
RISK = "risk"
"""A variable: the way did something that may have ended it with an error."""

MAX_PATH = 200
"""Tests in one condition. More make it an unknown."""
MAX_VISITS = 6
"""Kept for each guard."""
MAX_PIECES = 8
"""Of one printing statement. Each is a variable that every later meeting of ways must merge."""
_PAGE_BITS = 5
"""Variables are kept in pages of 32. A store copies one page, and a merge skips the pages that are shared."""

Action = Callable[[], object]
Store = dict[int, dict[int, Term]]
"""Pages of variables. A page is never changed, so stores share those in which they agree."""


@dataclass(frozen=True, eq=False, slots=True)
class Path:
    """The tests that hold on a way, the last one first."""

    test: Term
    before: "Path | None" = None

    def since(self, start: "Path | None") -> Term:
        tests: list[Term] = []
        path: Path | None = self
        while path is not start and path:
            if len(tests) == MAX_PATH:
                return unknown("bool")
            tests.append(path.test)
            path = path.before
        return and_(*reversed(tests))

    def then(self, test: Term) -> "Path":
        return self if test is TRUE else Path(test, self)


@dataclass(eq=False, slots=True)
class State:
    """The variables on the ways that lead to one point of the code."""

    path: Path
    store: Store


@dataclass(frozen=True)
class Traversal:
    """One pass through an arm or a formula."""

    path: Path
    mark: Term
    """The test that chose this arm, or the value that this formula gave."""


@dataclass(frozen=True)
class Printed:
    """The variable that holds part of what a statement printed last."""

    statement: Hashable
    number: int


class Owner:
    """A call or an object, which has variables of its own."""

    def __init__(self, born: int) -> None:
        self.born = born


class Held(NamedTuple):
    """The name of a variable that belongs to a call or an object."""

    owner: Owner
    name: str


class Machine:
    """Runs all ways through the code at once. Where they meet, each variable becomes a choice between its values."""

    def __init__(self, initial: Callable[[Hashable], Term], fuel: int) -> None:
        """`initial` gives a variable's value before it is set. `fuel` is the most statements to run."""
        self.state: State | None = State(Path(TRUE), {})
        """None where no way leads."""
        self.visits: defaultdict[Hashable, list[Traversal]] = defaultdict(list)
        self.fuel = fuel
        self.tick = count(1).__next__
        """Orders the births of owners."""
        self.on_forget: Callable[[Term], object] = lambda value: None
        """Is given each value that `repeat` loses sight of."""
        self._initial = initial
        self._births: list[int] = []
        self._slots: dict[Hashable, int] = {}
        self._defaults: list[Term] = []
        self._waiting: list[tuple[Hashable, State]] = []

    def _slot(self, name: Hashable) -> int:
        if name not in self._slots:
            default = FALSE if name in (LOST, RISK) else NONE if isinstance(name, Printed) else self._initial(name)
            self._slots[name] = len(self._defaults)
            self._defaults.append(default)
            self._births.append(name.owner.born if isinstance(name, Held) else 0)
        return self._slots[name]

    def get(self, name: Hashable) -> Term:
        slot = self._slot(name)
        page = self.state.store.get(slot >> _PAGE_BITS) if self.state else None
        return (page and page.get(slot)) or self._defaults[slot]

    def set(self, name: Hashable, value: Term) -> None:
        self._put(self._slot(name), value)

    def _put(self, slot: int, value: Term) -> None:
        if self.state:
            store = self.state.store
            store[slot >> _PAGE_BITS] = {**store.get(slot >> _PAGE_BITS, {}), slot: value}

    def names(self) -> list[Hashable]:
        return list(self._slots)

    def spend(self, amount: int = 1) -> bool:
        """Whether there is a way to go on with."""
        self.fuel -= amount
        if self.fuel < 0:
            self.lose()
        return self.state is not None

    def risk(self, test: Term | None = None) -> None:
        self.set(RISK, or_(self.get(RISK), test or unknown("bool")))

    def lose(self) -> None:
        self.set(LOST, TRUE)
        self.jump(END)

    def jump(self, target: Hashable) -> None:
        """The way waits until the region of that name ends."""
        if self.state:
            self._waiting.append((target, self.state))
        self.state = None

    def formula(self, key: Hashable, value: Term) -> Term:
        if self.state and not value.is_constant and (value.is_number or value.kind in ("text", "bool")):
            value = marked(value)
            self.visit(key, value)
        return value

    def print(self, statement: Hashable, text: Term) -> None:
        """Keeps it in pieces, so that an unknown part does not hide the others."""
        pieces: list[Term] = []
        for is_known, group in groupby(text.args if text.op == "concat" else (text,), lambda part: part.is_known):
            run = list(group)
            pieces += [concat(*run)] if is_known else [part for part in run if part.op != "unknown"]
        for number, piece in enumerate(pieces[:MAX_PIECES]):
            self.set(Printed(statement, number), piece)

    def forget_printed(self) -> None:
        for name in self.names():
            if isinstance(name, Printed):
                self.set(name, NONE)

    def visit(self, key: Hashable, mark: Term) -> None:
        if (
            self.state
            and key is not None
            and mark.op == "mark"
            and not mark.args[0].is_constant
            and len(self.visits[key]) < MAX_VISITS
        ):
            self.visits[key].append(Traversal(self.state.path, mark))

    def branch(self, test: Term, then: Action, otherwise: Action | None = None, keys: Sequence[Hashable] = ()) -> Term:
        """`keys` name the guards of the two arms. Each is noted as visited, with the mark that it returns."""
        if not (start := self.state):
            return test
        mark = marked(test) if any(keys) else test
        test = test if test.is_constant else mark
        since, ends = len(self._waiting), []
        for holds, action, key in zip((test, not_(test)), (then, otherwise), (*keys, None, None), strict=False):
            if holds is not FALSE:
                self.state = State(start.path.then(holds), dict(start.store))
                self.visit(key, mark)
                if action:
                    action()
                if self.state:
                    ends.append(self.state)
        if len(ends) == 2:
            self.state = State(self._remaining(start.path, since), self._choice(test, ends[0].store, ends[1].store))
        else:
            self.state = ends[0] if ends else None
        return mark

    def either(
        self, test: Term, then: Callable[[], Term], otherwise: Callable[[], Term], keys: Sequence[Hashable] = ()
    ) -> Term:
        """A branch whose arms have values."""
        values: list[Term] = []

        def take(arm: Callable[[], Term]) -> None:
            value = arm()
            values.extend([value] if self.state else [])

        mark = self.branch(test, lambda: take(then), lambda: take(otherwise), keys)
        return ite(mark, *values) if len(values) == 2 else values[0] if values else unknown()

    def choose(self, arms: Sequence[tuple[Callable[[], Term], Action, Hashable]], last: Action, key: Hashable) -> None:
        """The first arm whose test holds, or else `last`. However many there are, it does not recurse."""
        done = object()

        def take(action: Action) -> None:
            action()
            self.jump(done)

        with self.region(done):
            for position, (test, action, own_key) in enumerate(arms):
                keys = (own_key, key if position == len(arms) - 1 else None)
                if self.state:
                    self.branch(test(), lambda action=action: take(action), None, keys)  # type: ignore[misc]
            if self.state:
                last()

    def _remaining(self, start: Path, since: int) -> Path:
        """The ways from `start` that have not jumped elsewhere."""
        gone = self._waiting[since : since + MAX_PATH + 1]
        if len(gone) > MAX_PATH:
            return start.then(unknown("bool"))
        return start.then(and_(*[not_(state.path.since(start)) for _, state in gone]))

    def position(self) -> tuple[Path, int]:
        """The start of a region, for `arrive`."""
        return self.state.path if self.state else Path(FALSE), len(self._waiting)

    def awaited(self, start: tuple[Path, int]) -> list[Hashable]:
        return [target for target, _ in self._waiting[start[1] :]]

    def arrive(self, target: Hashable, start: tuple[Path, int]) -> None:
        """Joins the present way with those that have jumped to the target since the start."""
        path, since = start
        recent = self._waiting[since:]
        states = [state for each, state in recent if each == target]
        if states:
            self._waiting[since:] = [(each, state) for each, state in recent if each != target]
            states += [self.state] if self.state else []
            if len(states) == 1:
                self.state = states[0]
            else:
                self.state = State(self._remaining(path, since), self._merged(states, path))

    @contextmanager
    def region(self, target: Hashable) -> Iterator[None]:
        start = self.position()
        yield
        self.arrive(target, start)

    def _merged(self, states: list[State], start: Path) -> Store:
        """By halves, so that many early exits do not each bring a choice for every variable."""
        if len(states) == 1:
            return states[0].store
        half = min(len(states), MAX_PATH) // 2
        test = or_(*[state.path.since(start) for state in states[:half]])
        if len(states) <= MAX_PATH:
            return self._choice(test, self._merged(states[:half], start), self._merged(states[half:], start))
        first = self._merged(states[:half], start)
        self.state = State(start, dict(first))
        self.set(LOST, TRUE)
        return self._choice(test, first, self.state.store)

    def _differences(self, first: Store, second: Store) -> Iterator[tuple[int, Term, Term]]:
        for number in first.keys() | second.keys():
            one, other = first.get(number, _NO_PAGE), second.get(number, _NO_PAGE)
            if one is not other:
                for slot in one.keys() | other.keys():
                    pair = one.get(slot) or self._defaults[slot], other.get(slot) or self._defaults[slot]
                    if pair[0] is not pair[1]:
                        yield slot, *pair

    def _choice(self, test: Term, then: Store, otherwise: Store) -> Store:
        changes: defaultdict[int, dict[int, Term]] = defaultdict(dict)
        for slot, one, other in self._differences(then, otherwise):
            changes[slot >> _PAGE_BITS][slot] = ite(test, one, other)
            self.fuel -= slot % 4 == 0
        return {**otherwise, **{number: {**otherwise.get(number, {}), **page} for number, page in changes.items()}}

    def repeat(self, turn: Action) -> None:
        """Stands for any number of turns of a loop: all that a turn can change becomes unknown."""
        forgotten: set[int] = set()
        while start := self.state:
            goes_on, since = unknown("bool"), len(self._waiting)
            self.state = State(start.path.then(goes_on), dict(start.store))
            began = self.tick()
            turn()
            for _, _, value in self._changes(start, began):
                self.on_forget(value)
            changes = self._changes(start, began)
            changed = sorted({slot for slot, _, _ in changes} - forgotten)
            self.state = State(start.path.then(not_(goes_on)) if self._waiting[since:] else start.path, start.store)
            if not changed:
                return
            forgotten.update(changed)
            for slot in changed:
                self._put(slot, unknown("bool" if self._defaults[slot] is FALSE else "any"))
            for _, value, _ in changes:
                self.on_forget(value)

    def _changes(self, start: State, began: int) -> list[tuple[int, Term, Term]]:
        """Since the start, in the variables that there were then."""
        changes = self._differences(start.store, self.state.store) if self.state else ()
        return [change for change in changes if self._births[change[0]] < began]

    def loop(self, test: Callable[[int], Term], turn: Action, key: Hashable, leave: Hashable, turns: int = 3) -> None:
        """While the test holds. It is given the number of turns so far, or -1 once they are no longer counted.

        Of the turns whose test depends on the inputs, so many are followed exactly.
        """
        with self.region(leave):
            done = 0
            while self.spend() and (holds := test(done)) is not FALSE:
                turns -= 0 if holds is TRUE and done < 300 else 1 if holds.is_known else 2
                if turns < 0:
                    self.branch(holds, lambda: self.repeat(lambda: (test(-1), turn(), test(-1))))
                    return
                self.branch(holds, lambda: None, lambda: self.jump(leave), (key,))
                turn()
                done += 1


_NO_PAGE: dict[int, Term] = {}
