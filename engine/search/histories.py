"""Gives a case a history, so that what earlier steps leave behind shows: in memory, or in stored data."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import ClassVar

from modernize.engine.harness.repetition import RepeatableSubject
from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.trees import leaves_of, with_changes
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
_MOST_KEPT = 1200
"""Ordinary cases to make calls from. It is enough for the longest run of them."""


class HistoryStrategy(Strategy):
    """What `repeated-calls` and `stored-data` share: ordinary cases to draw on, and a limit on their own."""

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
        if not (seen.unusual or seen.has_passed_a_limit):
            if len(self._by_path) < _MOST_KEPT or seen.paths in self._by_path:
                self._by_path[seen.paths] = entry.value
            if not any(isinstance(each, tuple) and each[0] == "ending" for each in seen.features):
                self._accepted.append(entry.value)
        return ()

    def propose(self) -> Iterator[Proposal]:
        if self.context.are_ordinary_cases_done and self._by_path and self.has_room():
            value = self.corpus.pick().value if self.random.random() < 0.3 else self.ordinary()
            yield Proposal(self._with_history(value))

    def has_room(self) -> bool:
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
