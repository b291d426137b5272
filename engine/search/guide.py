"""Decides what to try next from what has been reached so far."""

import contextlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from modernize.engine.search.atlas import Atlas, Entry
from modernize.engine.search.observations import EQUAL, Observation, Observer, Site
from modernize.engine.search.strategies.floats import FloatSweeper
from modernize.engine.search.strategies.lookups import LookupSolver
from modernize.engine.search.strategies.numbers import NumberSolver
from modernize.engine.search.strategies.sequences import Sequencer
from modernize.engine.search.strategies.texts import TextSolver
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.domains import Domain
from modernize.formats.values import Value
from modernize.sandboxes.private_values import PrivateValues

_SHARE_OF_SOLVING, _SHARE_OF_SOLVING_IN_WORKFLOWS = 0.55, 0.1
_SHARE_OF_SEQUENCES = 0.85
_SHARE_OF_FLOATS = 0.35
_MOST_QUEUED = 400
_MOST_WEIGHED = 300
_RECENT = 200
_PLAINER_TRIES = 3
_WORTH_OF_A_HALF = 0.5
_GOALS_FOR_A_REVISIT = 5
_FRESH_STARTS_AT_ONCE, _MOST_FRESH_STARTS = 5, 100
"""In all. Many such thresholds cannot be met, and other goals need their turn."""

_Then = Callable[[Observation], None] | None


class Guide:
    def __init__(
        self,
        domain: Domain,
        sampler: Sampler,
        reader: Observer,
        halves: Collection[Site],
        *,
        is_workflow: bool = False,
        private: PrivateValues | None = None,
    ) -> None:
        self._private = private = private or PrivateValues({})
        self._domain = domain
        self._sampler = sampler
        self._random = sampler.random
        self._mutator = Mutator(domain, sampler)
        self.atlas = Atlas(self._random)
        self._numbers = NumberSolver(domain, self.atlas, sampler, halves, self._submit)
        self._texts = TextSolver(domain, self.atlas, sampler, reader, self._submit, private)
        self._floats = FloatSweeper(domain, self.atlas, sampler, reader.sites_of("float"), self._submit)
        self._lookups = LookupSolver(domain, sampler, reader.sites_of("key"), self._submit, private)
        self._queue: deque[tuple[Value, _Then]] = deque(maxlen=_MOST_QUEUED)
        self._sequencer = Sequencer(domain, sampler, private) if is_workflow else None
        self.is_workflow = is_workflow
        self._halves = halves
        self._revisits: Counter[Site] = Counter()
        self._decisions = reader.sites_of("test")
        self._fresh_starts: defaultdict[Site, set[tuple[int, int]]] = defaultdict(set)
        self._withheld: set[Site] = set()
        self._unexplored: list[Entry] = []
        self._recent: deque[Entry] = deque(maxlen=_RECENT)
        self._odd: deque[Entry] = deque(maxlen=_RECENT)

    def _submit(self, value: Value, then: _Then) -> None:
        self._queue.append((value, then))

    def learn(self, value: Value, observation: Observation, then: _Then) -> None:
        observation = self._without_private_numbers(observation)
        entry = Entry(value, observation)
        self._recent.append(entry)
        self._floats.learn(entry)
        self._texts.learn(entry)
        if self._sequencer:
            self._sequencer.learn(entry)
        if self.atlas.add(entry):
            self._unexplored.append(entry)
        if self.atlas.is_odd_pair(observation):
            self._odd.append(entry)
        if then:
            then(observation)

    def _without_private_numbers(self, observation: Observation) -> Observation:
        """The distance to a number gives it away as surely as a copy, so the whole comparison goes."""
        if not (private := self._private.numbers):
            return observation
        numbers = {
            site: seen
            for site, seen in observation.numbers.items()
            if abs(seen[1]) not in private and abs(seen[2]) not in private
        }
        self._withheld |= observation.numbers.keys() - numbers.keys()
        return replace(observation, numbers=numbers)

    def unmet_private_comparisons(self) -> list[Site]:
        """Those with a value from a private file that no case made equal."""
        return sorted(site for site in self._withheld | self._texts.withheld if not self.atlas.has_seen(site, EQUAL))

    def propose(self) -> tuple[Value, _Then]:
        """A case, and what to do with its observation. Raises OutsideDomainError where it should be asked again."""
        random = self._random
        if random.random() < (_SHARE_OF_SOLVING_IN_WORKFLOWS if self._sequencer else _SHARE_OF_SOLVING):
            if not self._queue:
                self._start_solving()
            if self._queue:
                return self._queue.popleft()
        if self._sequencer and self._recent and random.random() < _SHARE_OF_SEQUENCES:
            return self._sequencer.continued(self._parent()), None
        if not self._recent or random.random() < 0.3:
            value = self._sampler.value(self._domain)
            return self._mutator.linked(value) if random.random() < 0.5 else value, None
        parent = self._parent()
        value = parent.value
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            value = self._mutator.mutated(
                value, [(self.atlas.rare_entry() or parent).value] if random.random() < 0.3 else [value]
            )
        return value, None

    def _parent(self) -> Entry:
        roll = self._random.random()
        if roll < 0.2 and (near := self.atlas.near_miss()):
            near[1].attempts += 0.05
            return near[1].entry
        if roll > 0.9 and self._odd:
            return self._random.choice(self._odd)
        return (self.atlas.rare_entry() if roll > 0.28 else None) or self._random.choice(self._recent)

    def _start_solving(self) -> None:
        random, roll = self._random, self._random.random()
        self._start_afresh()
        if random.random() < _SHARE_OF_FLOATS and self._floats.sweep():
            return
        if self._unexplored and roll < 0.35:
            entry = self._unexplored.pop()
            self._lookups.solve(entry)
            self._texts.solve(entry)
            if any(site in self.atlas.near_misses for site in entry.observation.numbers):
                self._numbers.solve(entry, [], is_open_ended=True)
        elif roll < 0.6 and (near := self.atlas.near_miss()) and random.random() * self.atlas.weariness(near[0]) < 6:
            site, miss = near
            miss.attempts += 1
            # The nearest case may be a dead end, where any that has been on the far side is a fresh start.
            start = self.atlas.rarer_side(site) if miss.attempts > 3 and random.random() < 0.6 else miss.entry
            self._numbers.solve(start, [site])
            self._solve_plainer(start, site)
        elif self._recent:
            self._revisit(self._parent())

    def _start_afresh(self) -> None:
        """A threshold that cases keep stepping over can be met exactly only on some paths, so each is tried."""
        if sum(map(len, self._fresh_starts.values())) >= _MOST_FRESH_STARTS:
            return
        waiting = [
            site for site in self.atlas.near_misses if site in self._decisions and self.atlas.is_stepped_over(site)
        ]
        site = min(waiting, key=lambda each: len(self._fresh_starts[each]), default=None)
        if site is None:
            return
        tried = self._fresh_starts[site]
        known = (*self.atlas.first.values(), *self._recent)
        starts = {each.observation.paths: each for each in known if each.observation.numbers.get(site, (0, 0))[1]}
        untried = [paths for paths in starts if paths not in tried]
        for paths in self._random.sample(untried, min(len(untried), _FRESH_STARTS_AT_ONCE)):
            tried.add(paths)
            self._numbers.solve(starts[paths], [site])

    def _revisit(self, entry: Entry) -> None:
        """A boundary may matter only along with something else, so each is met again in new company."""
        random, atlas = self._random, self.atlas
        self._lookups.solve(entry)
        self._texts.solve(entry)
        promise, sites = {}, list(entry.observation.numbers)
        # Weighing one takes time in step with the program, so a large program would pay for it squared.
        sites = sites if len(sites) <= _MOST_WEIGHED else random.sample(sites, _MOST_WEIGHED)
        for site, strangers in zip(sites, atlas.strangers(sites, entry.observation), strict=True):
            is_half = site in self._halves and atlas.times_equal(site) > 0
            # Which halves and whole numbers go wrong depends on their digits, so those are always worth another.
            if worth := strangers + _WORTH_OF_A_HALF * is_half:
                promise[site] = worth * random.uniform(0.3, 1) / (2 + self._revisits[site])
        if goals := sorted(promise, key=promise.__getitem__, reverse=True)[:_GOALS_FOR_A_REVISIT]:
            self._revisits.update(goals)
            self._numbers.solve(entry, goals, is_open_ended=random.random() < 0.2)

    def _solve_plainer(self, entry: Entry, site: Site) -> None:
        """Where every knob moves a result in large steps, the nearest case is a dead end."""
        left = 2

        def go_on(value: Value, observation: Observation) -> None:
            nonlocal left
            if left and site in observation.numbers:
                left -= 1
                self._numbers.solve(Entry(value, observation), [site])

        for _ in range(0 if self.atlas.has_seen(site, EQUAL) else _PLAINER_TRIES):
            with contextlib.suppress(OutsideDomainError):
                value = self._mutator.plainer(entry.value)
                self._submit(value, partial(go_on, value))
