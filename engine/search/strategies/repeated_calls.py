"""Makes a call after others in the same process, so that what they leave in memory shows."""

from itertools import pairwise

from modernize.engine.harness.repetition import EARLIER_CALLS, RepeatableSubject
from modernize.engine.search.histories import HistoryStrategy
from modernize.engine.values.trees import leaves_of, with_changes
from modernize.formats.domains import Objects
from modernize.formats.values import Value

_LONG_RUNS = {10: 12, 40: 40, 100: 140, 200: 300, 300: 1100}
"""By the case at which each is tried: so many different calls, which fill any table or memo of a usual size."""
_LONGEST_UNASKED = 140
"""Past this, a run is tried only if a number in the source calls for it."""
_CASES_FOR_A_CALL = 8
"""Of the budget, for each call of a long run. Where cases are slow, the long runs are left out."""


class RepeatedCalls(HistoryStrategy):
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
