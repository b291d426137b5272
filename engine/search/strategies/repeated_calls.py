"""Makes a call after others in the same process, so that what they leave in memory shows."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise

from modernize.engine.harness.repetition import EARLIER_CALLS, RepeatableSubject
from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.histories import HistoryStrategy
from modernize.engine.search.long_runs import LongRuns, changes_between
from modernize.engine.search.observations import StepObservation
from modernize.engine.search.strategy import Proposal, SearchContext
from modernize.engine.values.trees import leaves_of, with_changes
from modernize.formats.domains import Objects
from modernize.formats.values import Value

_SHORT_RUNS_FIRST = 2
"""Before the long ones. Most state shows in these, and they are quicker to shrink."""
_MIDDLING_RUNS = {10: 12, 40: 40, 100: 128}
"""By the case at which each is tried: so many different calls. A long run ends in few states of a small table."""
_MOST_PATHS = 24
"""Through the code, on each of which a counter is looked for."""
_CASES_WITHOUT_A_SIGN, _CASES_FOR_A_PAIR_OF_PATHS, _SHARE_WITHOUT_A_SIGN = 48, 2, 0.005
"""What an operation gets until it shows memory. State that is seldom seen is left on one path and read on another."""
_CASES_FOR_A_FIND = 50
"""More of them, for each that reached something new. That may be state, or only an input that no other case had."""


class RepeatedCalls(HistoryStrategy):
    """Proposes several calls in one process: the same again, nearly the same, of other paths, and a great many."""

    name = "repeated-calls"
    kind = "repeated-calls"

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._paths_looked_at = 0
        self._has_shown_memory = False
        self._finds = 0

    def applies(self) -> bool:
        subject = self.context.subject
        return super().applies() or bool(subject and subject.has_one_process)

    @cached_property
    def _long_runs(self) -> LongRuns:
        assert isinstance(self.context.subject, RepeatableSubject)
        return LongRuns(self.context, self.context.subject, self.ordinary)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        if not self._has_shown_memory and not self.context.is_workflow and entry.value.get(EARLIER_CALLS):
            self._finds += bool(entry.new_features)
            self._has_shown_memory = self._shows_memory(entry)
        return super().learn(entry)

    def _shows_memory(self, entry: CorpusEntry) -> bool:
        """Whether the sides part after a first call, or a call that is made twice does not do the same again."""
        steps = entry.observation.steps
        if any(step.differs for step in steps[1:]):
            return True
        subject = self.context.subject
        assert isinstance(subject, RepeatableSubject)
        calls = [*entry.value[EARLIER_CALLS], subject.call_with(entry.value["inputs"])]
        seen: dict[str, StepObservation] = {}
        # Earlier runs on the legacy side may stand in front of the calls.
        for call, step in zip(reversed(calls), reversed(steps), strict=False):
            later = seen.setdefault(repr((call["operation"], call["inputs"])), step)
            if step.reached.paths != later.reached.paths or changes_between(step, later):
                return True
        return False

    def has_room(self) -> bool:
        if self.context.is_workflow or self._has_shown_memory:
            return super().has_room()
        earned = _CASES_FOR_A_PAIR_OF_PATHS * len(self._by_path) ** 2 + _CASES_FOR_A_FIND * self._finds
        allowance = max(_CASES_WITHOUT_A_SIGN + earned, _SHARE_WITHOUT_A_SIGN * self.corpus.cases)
        return self.made < allowance and super().has_room()

    def propose(self) -> Iterator[Proposal]:
        before = self.made
        yield from super().propose()
        if self.made == before or self.made < _SHORT_RUNS_FIRST or self.context.is_workflow:
            return
        if self.made == _SHORT_RUNS_FIRST:
            yield from self._long_runs.first()
        if value := next(islice(self._by_path.values(), self._paths_looked_at, _MOST_PATHS), None):
            self._paths_looked_at += 1
            yield self._long_runs.look_for_a_counter(value)

    def with_shared_state(self, value: Value) -> Value:
        return {**value, "one_process": True} if "one_process" in value else value

    def with_earlier_calls(self, subject: RepeatableSubject, value: Value) -> Value:
        random, domain = self.random, subject.call_domains[subject.name]
        if self.made in _MIDDLING_RUNS:
            return self._long_runs.different(self.ordinary(), _MIDDLING_RUNS[self.made])
        calls = self._short_run(subject, value)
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
