"""Tries what a program does when a key is not found."""

from collections import Counter
from collections.abc import Iterable, Iterator

from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.strategy import Proposal, SearchContext, Strategy
from modernize.formats.domains import value_at
from modernize.formats.references import Reference


class UnmatchedKeys(Strategy):
    """Proposes a case of the corpus in which one more key matches no record, for each reference in turn."""

    name = "unmatched-keys"
    weight = 14
    may_unmatch_keys = True

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._tried: Counter[Reference] = Counter()

    def applies(self) -> bool:
        matchers = self.context.keys.matchers.values() if self.context.keys else []
        return any(not reference.is_always_met for each in matchers for reference in each.references)

    def learn(self, entry: CorpusEntry) -> Iterable[Proposal]:
        """Cases that are made from this one are to stay on its not-found path."""
        if self.context.keys and "unmatched-keys" in entry.observation.unusual:
            for path, matcher in self.context.keys.steps(entry.value):
                matcher.spare(value_at(entry.value, path))
        return ()

    def propose(self) -> Iterator[Proposal]:
        if not (self.context.keys and self.context.are_ordinary_cases_done):
            return
        value = self.corpus.pick().value
        options = [
            (reference, path, matcher)
            for path, matcher in self.context.keys.steps(value)
            for reference in matcher.references
            if not reference.is_always_met
        ]
        if not options:
            return
        self.random.shuffle(options)
        reference, path, matcher = min(options, key=lambda option: self._tried[option[0]])
        self._tried[reference] += 1
        yield from self.changed(value, {path: matcher.with_unmatched_key(reference, value_at(value, path))})
