"""Uses the two sides as a person would, by what they offer."""

from collections import deque
from collections.abc import Iterator

from modernize.engine.harness.journey_subject import JourneySubject
from modernize.engine.search.corpus import CorpusEntry
from modernize.engine.search.journeys.filling import Filler
from modernize.engine.search.journeys.retyping import Retyping
from modernize.engine.search.journeys.site_map import SiteMap
from modernize.engine.search.journeys.touring import Tour
from modernize.engine.search.journeys.window_touring import WindowTour
from modernize.engine.search.strategy import Proposal, Strategy
from modernize.formats.values import Value

_TRIES = 40
"""At a journey that is new. After so many in vain it waits until it has learned something."""
_STEPS_FROM_A_CHECKPOINT = 2
_MOST_WAITING = 400
"""Journeys that are plainly worth running. The oldest are dropped first."""


class Journeys(Strategy):
    """Proposes the journeys that a `Tour` makes, and those that `Retyping` makes of the ones that have run."""

    name = "journeys"
    weight = 400
    needs_feedback = True

    def applies(self) -> bool:
        context, subject = self.context, self.context.subject
        if not isinstance(subject, JourneySubject):
            return False
        assert context.harness and context.start
        today = context.harness.bundle.manifest.run.clock.date()
        self._filler = Filler(context, subject.keys.values, today, subject.operations[0].never)
        self._site = SiteMap(context.observer.minor_features)
        self._retyping = Retyping(self._filler, context.private)
        most_steps = subject.keys.most_steps
        steps_at_once = _STEPS_FROM_A_CHECKPOINT if context.start.has_checkpoints else most_steps
        self._tour = Tour(self.random, self._site, self._filler, most_steps, steps_at_once)
        if subject.keys.has_windows:
            self._tour = WindowTour(self.random, self._site, self._filler, most_steps)
        self._conditions = dict.fromkeys(subject.varied)
        self._proposed: set[int] = set()
        self._waiting: deque[list[Value]] = deque(maxlen=_MOST_WAITING)
        self._subject = subject
        self._is_dry = True
        return True

    def opening(self) -> list[Value]:
        return [{"steps": [], **self._conditions}]

    def learn(self, entry: CorpusEntry) -> Iterator[Proposal]:
        if entry.observation.unusual:
            return
        is_first = not self._site.start
        grown = self._site.learn(entry.value["steps"], entry.observation.steps)
        if is_first and self._site.start:
            self._filler.learn_tables(self._site.tables)
            grown.insert(0, (self._site.start, entry.observation.steps[0].reached))
        self._is_dry = not self._site.start
        for stop, reached in grown:
            self._subject.note_offers(stop.offers)
            yield from map(self._proposal, filter(self._is_new, self._tour.urgent(stop)))
            self._waiting += filter(self._is_new, [*self._tour.learn(stop), *self._retyping.journeys(stop, reached)])
        if self._waiting:
            yield self._proposal(self._waiting.popleft())  # A strategy that gives nothing is left to rest.

    def propose(self) -> Iterator[Proposal]:
        if self._waiting:
            yield self._proposal(self._waiting.popleft())
            return
        for _ in range(0 if self._is_dry else _TRIES):
            if (steps := self._tour.journey()) and self._is_new(steps):
                yield self._proposal(steps)
                return
        self._is_dry = True

    def _is_new(self, steps: list[Value]) -> bool:
        is_new = (key := hash(repr(steps))) not in self._proposed
        self._proposed.add(key)
        return is_new

    def _proposal(self, steps: list[Value]) -> Proposal:
        return Proposal({"steps": steps, **self._conditions})
