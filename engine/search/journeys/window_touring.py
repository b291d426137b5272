"""Journeys through windows. A program is slow to start and quick to take a step, so they go on as long as they may."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from random import Random

from modernize.engine.harness.journey_subject import fields_of, step_value
from modernize.engine.search.journeys.filling import Filler
from modernize.engine.search.journeys.keypads import Keypad
from modernize.engine.search.journeys.site_map import SiteMap, Stop
from modernize.engine.search.journeys.touring import Tour
from modernize.formats.journeys import TIMERS, WAIT, Offer
from modernize.formats.values import Value

_SHARE_OF_SUMS = 0.6
_SHARES_OF_TYPING = (0.15, 0.4, 0.8)
"""Of a journey's steps. What one step leaves in a field is often what the next should find there."""
_SHARE_OF_NUMBERS = 0.3
"""Of the journeys: those that type only numbers. A window's fields do not say what they take."""
_SHARE_OF_REPEATS, _SHARE_OF_EXAMPLES = 0.12, 0.35
_WEIGHT_OF_AN_END, _WEIGHT_OF_AN_IDLE_WAIT = 0.03, 0.05
_WEIGHTS_OF_WAITS = {"2 seconds": 1, "1 minute": 0.1, "1 hour": 0.01}
"""While timers run, each of which takes as long as a step."""
_BIASES = (0.1, 1, 1, 4)
"""Each journey favours some offers and neglects others, so that some fill a list and others empty it."""
_MOST_OUTCOMES = 6
_COMMANDS = ("button", "menu")
_QUIET = (WAIT, "type", "row", "option", "check", "radio", "scale", "up", "down")
"""The kinds of offer that seldom open or close a window."""
_WEIGHT_OF_A_ROW = 3


class WindowTour(Tour):
    """Expects of each offer what it did before in a window that looked the same."""

    def __init__(self, random: Random, site: SiteMap, filler: Filler, most_steps: int) -> None:
        super().__init__(random, site, filler, most_steps, most_steps)
        self._outcomes: defaultdict[tuple[int, str, bool], list[Stop]] = defaultdict(list)
        """By the look before the step, its sort, and whether it typed: the latest stops that it led to."""
        self._keypads: dict[frozenset[str], tuple[Stop, list[Keypad]]] = {}
        self._aimed_at: set[str] = set()
        """The sorts with which a journey went on from a known stop. A step that was only expected may not be there."""
        self._given_numbers: set[str] = set()
        self._selected_at: dict[str, float] = {}
        """By the sort of a row: the length of the journeys that tried each command on it."""
        self._new_manner()

    def _new_manner(self) -> None:
        random = self._random
        self._typing = random.choice(_SHARES_OF_TYPING) / (4 if self._keypads else 1)
        self._types_numbers = random.random() < _SHARE_OF_NUMBERS
        self._bias: defaultdict[str, float] = defaultdict(lambda: random.choice(_BIASES))

    def urgent(self, stop: Stop) -> Iterator[list[Value]]:
        """A keypad's first sums, and each sort of offer that no journey has really taken up."""
        if stop.parent and stop.taken:
            outcomes = self._outcomes[stop.parent.look, stop.taken.sort, bool(stop.step["fields"])]
            outcomes[:] = [*outcomes[1 - _MOST_OUTCOMES :], stop]
        digits = frozenset(offer.sort for offer in stop.offers if offer.label == "0")
        if digits and digits not in self._keypads and (keypads := list(Keypad.among(stop.offers))):
            self._keypads[digits] = stop, keypads
            for keypad in keypads:
                yield from ([*stop.steps(), *each][: self._most_steps] for each in keypad.first_sums())
        yield from map(self._extended, [*self._untried(stop), *self._with_a_selection(stop)])

    def _untried(self, stop: Stop) -> Iterator[list[Value]]:
        for sort, (offer, *_) in stop.by_sort.items() if stop.depth < self._most_steps else ():
            if sort not in self._aimed_at:
                self._aimed_at.add(sort)
                self._planned.setdefault(sort, 1)
                yield [*stop.steps(), step_value(offer.key, self._filler.careful(offer))]

    def learn(self, stop: Stop) -> Iterator[list[Value]]:
        if not stop.offers:
            return
        if stop.has_changed:
            self._changes.append(stop)
        offer, filling = stop.taken, fields_of(stop.step) if stop.step else {}
        if not (stop.parent and offer and filling and offer.kind in _COMMANDS) or offer.label == "Cancel":
            return
        fillings = []
        if offer.sort not in self._given_numbers and not offer.label.isdigit():
            self._given_numbers.add(offer.sort)
            fillings.append(self._filler.numbers(offer))
        if stop.has_changed and offer.sort not in self._accepted and not self._keypads:
            self._accepted.add(offer.sort)
            fillings += self._filler.awkward_variants(offer, filling)
        yield from (self._extended([*stop.parent.steps(), step_value(offer.key, each)]) for each in fillings)

    def _with_a_selection(self, stop: Stop) -> Iterator[list[Value]]:
        """Most commands of a window with a list do nothing until a row is selected."""
        for sort, (row, *_) in stop.by_sort.items():
            # A way there that is much shorter leaves room for what follows the command.
            if row.kind == "row" and stop.depth + 2 <= min(self._most_steps, self._selected_at.get(sort, inf) / 2):
                self._selected_at[sort] = stop.depth + 2
                for offer, *_ in stop.by_sort.values():
                    if offer.kind in _COMMANDS:
                        yield [*stop.steps(), step_value(row.key, {}), step_value(offer.key, {})]

    def _extended(self, steps: list[Value]) -> list[Value]:
        expected = self._site.start
        for step in steps:
            offer = expected.offer_for(step) if expected else None
            expected = self._expected(expected, offer, step) if expected and offer else expected
        self._new_manner()
        return self._continued(steps, expected, self._most_steps)

    def journey(self) -> list[Value] | None:
        random = self._random
        self._new_manner()
        if self._keypads and random.random() < _SHARE_OF_SUMS:
            stop, keypads = random.choice(list(self._keypads.values()))
            return [*stop.steps(), *random.choice(keypads).sums(random, self._most_steps - stop.depth)]
        return super().journey()

    def _step(self, offer: Offer, before: Sequence[Value]) -> Value:
        random, step = self._random, super()._step(offer, before)
        if not offer.fields or offer.fields[0].kind == "choice":
            return step
        if offer.kind != "type" and random.random() > self._typing:
            return step_value(offer.key, {})
        if self._types_numbers:
            return step_value(offer.key, self._filler.numbers(offer))
        if random.random() < _SHARE_OF_EXAMPLES:
            return step_value(offer.key, self._filler.afresh(offer))
        return step

    def _onwards(self, stop: Stop, offer: Offer) -> list[Value]:
        steps = stop.steps()
        steps.append(self._step(offer, steps))
        return self._continued(steps, self._expected(stop, offer, steps[-1]), self._most_steps)

    def _continued(self, steps: list[Value], expected: Stop | None, more: int) -> list[Value]:
        random, offer = self._random, None
        while expected and expected.offers and len(steps) < self._most_steps:
            if not (offer and offer.sort in expected.by_sort and random.random() < _SHARE_OF_REPEATS):
                sorts = list(expected.by_sort.values())
                [offers] = random.choices(sorts, [self._weight(each[0]) * self._bias[each[0].sort] for each in sorts])
                offer = random.choice(offers)
            steps.append(self._step(offer, steps))
            expected = self._expected(expected, offer, steps[-1])
        return steps

    def _expected(self, stop: Stop, offer: Offer, step: Value) -> Stop | None:
        """None if nothing is known. The steps after a wrong guess are mostly not on offer."""
        if known := self._site.after(stop, step):
            return known
        outcomes = self._outcomes.get((stop.look, offer.sort, bool(fields_of(step))))
        if not outcomes and (outcome := self._site.sorts[offer.sort].outcome):
            # One that left its window as it was will do so here too.
            return outcome if outcome.parent and outcome.look != outcome.parent.look else stop
        if not outcomes:
            return stop if offer.kind in _QUIET or (self._keypads and len(offer.label) == 1) else None
        # A needless answer is passed over, where a dialog with no answer blocks all that follows.
        blocking = [each for each in outcomes if each.offers and offer.sort not in each.by_sort]
        return self._random.choice(blocking or outcomes)

    def _weight(self, offer: Offer) -> float:
        weight, outcome = super()._weight(offer), self._site.sorts[offer.sort].outcome
        if offer.kind == WAIT:
            return weight * (
                _WEIGHTS_OF_WAITS.get(offer.label, 1) if offer.target == TIMERS else _WEIGHT_OF_AN_IDLE_WAIT
            )
        if outcome and not outcome.offers:
            return weight * _WEIGHT_OF_AN_END
        if offer.kind == "row":
            return weight * _WEIGHT_OF_A_ROW
        # Every button of a window has its fields, so they say nothing of what it can do.
        return weight / (1 + len(offer.fields[:6]))
