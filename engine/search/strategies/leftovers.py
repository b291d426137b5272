"""Gives a case a history, so that what earlier steps leave behind shows: in memory, or in stored data."""

import contextlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import ClassVar

from modernize.engine.harness.repetition import EARLIER_CALLS, EARLIER_RUNS, RepeatableSubject
from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.enumeration import every_value
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.trees import OutsideDomainError, leaves_of, with_changes
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.domains import Arrays, Domain, Objects
from modernize.formats.unusual import Unusual
from modernize.formats.values import Value

_MOST_CASES, _LATER_SHARE = 400, 0.05
"""Each costs what ten single calls do. State mostly shows within a few dozen, and a long search gets a share more."""
_WEIGHT_IN_A_WORKFLOW = 450
"""`sequences` outweighs all the others there. This is about an eighth of the cases, until the limit above."""
_MOST_WITH_A_SERVER = 25
"""Each starts the port's server anew."""
_SMALL_DOMAIN = 500
"""Values. It is more than the ordinary cases that run first, and those that are under way by then."""
_MOST_KEPT = 1200
"""Ordinary cases to make calls from. It is enough for the longest run of them."""
_LONG_RUNS = {10: 12, 40: 40, 100: 140, 200: 300, 300: 1100}
"""By the case at which each is tried: so many different calls, which fill any table or memo of a usual size."""
_LONGEST_UNASKED = 140
"""Past this, a run is tried only if a number in the source calls for it."""
_CASES_FOR_A_CALL = 8
"""Of the budget, for each call of a long run. Where cases are slow, the long runs are left out."""


class _History(Strategy):
    """What the two strategies share: ordinary cases to draw on, and a limit on their own."""

    kind: ClassVar[Unusual]
    weight = 25

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        if context.is_workflow:
            self.weight = _WEIGHT_IN_A_WORKFLOW  # type: ignore[misc]
        self.made = 0
        self._accepted: deque[Value] = deque(maxlen=_MOST_KEPT)
        """Those that the legacy side did not turn down."""
        self._by_path: dict[tuple[int, int], Value] = {}
        harness, subject = context.harness, context.subject
        drivers = harness.drivers(subject, "modern") if harness and subject else []
        self._has_server = not all(driver.is_isolated for driver in drivers)

    def applies(self) -> bool:
        return self.kind in unusual_kinds(self.domain)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        seen = entry.observation
        if not seen.unusual:
            if len(self._by_path) < _MOST_KEPT or seen.paths in self._by_path:
                self._by_path[seen.paths] = entry.value
            if not any(isinstance(each, tuple) and each[0] == "ending" for each in seen.features):
                self._accepted.append(entry.value)
        return ()

    def opening(self) -> Iterator[Value]:
        """A small domain is used up before the strategies take turns, or learn anything."""
        if values := every_value(self.domain, _SMALL_DOMAIN):
            self._accepted.extend(values)
            while self._has_room():
                with contextlib.suppress(OutsideDomainError):
                    yield self._with_history(self.ordinary())

    def propose(self) -> Iterator[Proposal]:
        if self.context.are_ordinary_cases_done and self._by_path and self._has_room():
            value = self.corpus.pick().value if self.random.random() < 0.3 else self.ordinary()
            yield Proposal(self._with_history(value))

    def _has_room(self) -> bool:
        if self._has_server:
            return self.made < _MOST_WITH_A_SERVER
        return self.made < max(_MOST_CASES, self.corpus.cases * _LATER_SHARE)

    def _with_history(self, value: Value) -> Value:
        self.made += 1
        if isinstance(subject := self.context.subject, RepeatableSubject):
            return self.with_earlier_calls(subject, value)
        return self.with_shared_state(self._lengthened(value))

    def with_earlier_calls(self, subject: RepeatableSubject, value: Value) -> Value:
        raise NotImplementedError

    def with_shared_state(self, value: Value) -> Value:
        """For a workflow."""
        raise NotImplementedError

    def ordinary(self) -> Value:
        """Each path through the code is as likely as any other, or each case that the code accepts."""
        if not self._by_path or (self._accepted and self.random.random() < 0.5):
            return self.random.choice(self._accepted)
        return self.random.choice(list(self._by_path.values()))

    def call_of_a_partner(self, subject: RepeatableSubject, value: Value) -> Value:
        """It often has the case's own values, since only then do the two touch the same entry."""
        domain = self.random.choice(list(subject.call_domains.values())[1:])
        call = self.context.sampler.value(domain)
        own = leaves_of(subject.inputs, value["inputs"])
        changes = {}
        for leaf in (each for each in leaves_of(domain, call) if each.path[0] == "inputs"):
            fitting = [each for each in own if leaf.declared.holds(each.value)]
            namesakes = [each for each in fitting if each.path == leaf.path[1:]]
            if fitting and self.random.random() < (0.8 if namesakes else 0.4):
                changes[leaf.path] = self.random.choice(namesakes or fitting).value
        return with_changes(domain, call, changes)

    def near(self, domain: Domain, value: Value, count: int) -> list[Value]:
        """Values that each differ from it in one field, and each in another as far as there are fields."""
        leaves = [leaf for leaf in leaves_of(domain, value) if leaf.path[0] == "inputs"]
        near = []
        for leaf in self.random.sample(leaves, min(count, len(leaves))):
            if self.random.random() < 0.6:
                new = self.context.sampler.value(leaf.declared)
            else:
                new = Mutator(leaf.declared, self.context.sampler).mutated(leaf.value, [leaf.value])
            near.append(with_changes(domain, value, {leaf.path: new}))
        return near

    def _lengthened(self, value: Value) -> Value:
        """A workflow's case, mostly with more steps: those of another, or one of its own again."""
        assert isinstance(self.domain, Objects)
        if not isinstance(domain := self.domain.fields["steps"], Arrays):
            return value
        steps = list(value["steps"])
        step = self.random.choice(steps)
        endings = [[], self.ordinary()["steps"], [step], [*self.near(domain.items, step, 2), step]]
        steps += self.random.choice(endings[len(steps) == 1 :])
        start = self.random.randint(0, max(len(steps) - (domain.most or 0), 0))
        return {**value, "steps": steps[start:][: domain.most]}


class RepeatedCalls(_History):
    """Proposes several calls in one process: the same again, nearly the same, of other paths, and a great many."""

    name = "repeated-calls"
    kind = "repeated-calls"

    def applies(self) -> bool:
        subject = self.context.subject
        return super().applies() or bool(subject and subject.has_one_process)

    def with_shared_state(self, value: Value) -> Value:
        return {**value, "one_process": True} if "one_process" in value else value

    def with_earlier_calls(self, subject: RepeatableSubject, value: Value) -> Value:
        random, domain = self.random, subject.call_domains[subject.name]
        calls = self._long_run(subject) or self._short_run(subject, value)
        if "days_to_next" in domain.fields and random.random() < 0.4:
            days = domain.fields["days_to_next"]
            calls = [*calls[:-1], {**calls[-1], "days_to_next": self.context.sampler.value(days)}]
        return {**value, EARLIER_CALLS: calls}

    def _short_run(self, subject: RepeatableSubject, value: Value) -> list[Value]:
        random, own, domain = self.random, subject.call_with(value["inputs"]), subject.call_domains[subject.name]
        roll = random.random()
        if self.made == 1 or roll < 0.1:
            return [own] * random.choice([1, 2, 5])
        if len(subject.call_domains) > 1 and self.made % 2:
            calls = [self.call_of_a_partner(subject, value) for _ in range(random.randint(1, 4))]
            return [*calls[:-1], *random.choice([[], [own]]), calls[-1]]
        if roll < 0.5:
            # Each comes right after the call that it is like, in case only the last one is remembered.
            return [call for near in self.near(domain, own, 3) for call in (own, near)] or [own]
        if roll < 0.6:
            return [own, _with_two_swapped(domain, own, random.random())]
        others = [subject.call_with(self.ordinary()["inputs"]) for _ in range(random.randint(1, 4))]
        return [*random.choice([[], [own]]), *others]

    def _long_run(self, subject: RepeatableSubject) -> list[Value]:
        """Different calls and then the same again, by when a full table has had to drop or overwrite some."""
        size = _LONG_RUNS.get(self.made, 0)
        if size > max(self.context.cases / _CASES_FOR_A_CALL, min(_LONG_RUNS.values())):
            return []
        shorter = max(each for each in (0, *_LONG_RUNS.values()) if each < size or not each)
        if size > _LONGEST_UNASKED and not any(shorter <= each < size for each in self.context.sampler.hints.numbers):
            return []
        domain = subject.call_domains[subject.name]
        kept = self.random.sample(self._accepted, min(size // 3, len(self._accepted)))
        calls = [subject.call_with(each["inputs"]) for each in kept]
        calls += [subject.call_with(self.context.sampler.value(domain)["inputs"]) for _ in range(size)]
        return calls and [*calls, *self.random.sample(calls, size // 2)]


class StoredData(_History):
    """Proposes cases in which the port goes on from the files that the legacy side has stored."""

    name = "stored-data"
    kind = "stored-data"

    def with_shared_state(self, value: Value) -> Value:
        assert self.context.subject
        paths = [path for path, _ in self.context.subject.step_paths(value)]
        return with_changes(self.domain, value, {(*self.random.choice(paths[1:] or paths), "cut_over"): True})

    def with_earlier_calls(self, subject: RepeatableSubject, value: Value) -> Value:
        runs = [subject.call_with(self.ordinary()["inputs"]) for _ in range(self.random.randint(0, 2))]
        if len(subject.call_domains) > 1 and self.made % 2:
            runs.append(self.call_of_a_partner(subject, value))
        elif not runs or self.random.random() < 0.5:
            runs.append(subject.call_with(value["inputs"]))
        return {**value, EARLIER_RUNS: runs}


def _with_two_swapped(domain: Objects, call: Value, roll: float) -> Value:
    """For a key that is a sum or a set of the inputs. The call as it is, if no two fields can change places."""
    leaves = [leaf for leaf in leaves_of(domain, call) if leaf.path[0] == "inputs"]
    pairs = [
        (one, other)
        for one, other in pairwise(leaves)
        if one.value != other.value and one.declared.holds(other.value) and other.declared.holds(one.value)
    ]
    if not pairs:
        return call
    one, other = pairs[int(roll * len(pairs))]
    return with_changes(domain, call, {one.path: other.value, other.path: one.value})
