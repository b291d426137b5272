"""Decides which journey to run next: an offer that has seldom been taken up, in a state that is new to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

from modernize.engine.harness.journey_subject import fields_of, step_value
from modernize.engine.search.journeys.filling import Filler
from modernize.engine.search.journeys.site_map import SiteMap, Sort, Stop
from modernize.formats.journeys import BOOKMARK, Offer
from modernize.formats.tokens import FORGERIES, TOKEN_FIELD
from modernize.formats.values import Value

_SHARE_OF_LOOPS, _SHARE_OF_LOOKS = 0.06, 0.3
"""Of the journeys: those that repeat a change for as long as they may, and those that look at what one has done."""
_WEIGHT_OF_A_FIELD, _MOST_FIELDS_WEIGHED = 1.5, 6
"""A form can be filled in many ways, where a link can only be followed."""
_WEIGHT_OF_A_CHANGE, _WEIGHT_OF_THE_UNTRIED = 2, 200
_RIVALS = 6
"""Stops that are drawn for an offer, of which the most promising is taken."""
_WEIGHT_OF_A_NEW_TARGET, _WEIGHT_OF_THE_ROW_AT_HAND = 6, 3
_STEPS_THAT_PICK_A_ROW = 3
"""Of those up to a change: the link in a list, the link to the form, and the form."""
_LOGIN = re.compile(r"(?i)\b(?:log|sign)[ _-]?[io]n\b")
_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")


class Tour:
    """Makes the steps of journeys from what the site map knows."""

    def __init__(self, random: Random, site: SiteMap, filler: Filler, most_steps: int, steps_at_once: int) -> None:
        """`steps_at_once` are added to a known stop. More pay where each case has to run from its start."""
        self._random = random
        self._site = site
        self._filler = filler
        self._most_steps = most_steps
        self._steps_at_once = steps_at_once
        self._planned: dict[str, int] = {}
        """By sort: how often it has been put in a journey. What came of that is learned only several cases later."""
        self._planned_past_a_login: set[str] = set()
        """A page that was seen before may have more on it for one who is logged in."""
        self._changes: list[Stop] = []
        self._accepted: set[str] = set()
        """The sorts that have changed the state."""
        self._open_to_all: set[str] = set()
        """Those that a stranger is offered, or has tried."""

    def learn(self, stop: Stop) -> Iterator[list[Value]]:
        """What is plainly worth doing from a new stop, before anything is left to chance."""
        if stop.has_changed:
            self._changes.append(stop)
        yield from self._as_a_stranger(stop)
        if stop.depth < self._most_steps:
            for sort, offers in stop.by_sort.items():
                if sort not in self._planned or self._is_due_again(stop, offers[0]):
                    if stop.is_past_a_login:
                        self._planned_past_a_login.add(sort)
                    yield self._onwards(stop, offers[0])
            if stop.is_worth_a_look:
                yield from self._looks_around(stop)
        if stop.has_changed and stop.parent and stop.taken and stop.taken.sort not in self._accepted:
            self._accepted.add(stop.taken.sort)
            for filling in self._filler.awkward_variants(stop.taken, fields_of(stop.step)):
                yield [*stop.parent.steps(), step_value(stop.taken.key, filling)]
            yield from _for_other_rows(stop)
            for forgery in FORGERIES if stop.taken.has_token else ():
                yield [*stop.parent.steps(), step_value(stop.taken.key, {**fields_of(stop.step), TOKEN_FIELD: forgery})]

    def urgent(self, stop: Stop) -> Iterator[list[Value]]:
        """Most of an application lies behind its login, so on a slow site the way there cannot wait its turn.

        To be asked before `learn`. A journey ends where the sides part, so each of these goes only one step further.
        """
        firsts = [offers[0] for offers in stop.by_sort.values()] if stop.depth < self._most_steps else []
        if stop.logs_in():
            for offer in sorted(firsts, key=lambda each: each.kind != BOOKMARK):
                if self._is_due_again(stop, offer):
                    self._planned_past_a_login.add(offer.sort)
                    yield [*stop.steps(), self._step(offer, ())]
        elif not self._planned_past_a_login:
            for offer in firsts:
                if offer.sort not in self._planned and _leads_to_a_login(offer):
                    yield [*stop.steps(), self._step(offer, ())]

    def _as_a_stranger(self, stop: Stop) -> Iterator[list[Value]]:
        """Opens, from the start, each sort of page that is offered only after a change, such as signing in."""
        for sort, (offer, *_) in stop.by_sort.items():
            if not stop.changes:
                self._open_to_all.add(sort)
            elif offer.address and sort not in self._open_to_all and not self._is_fresh(offer):
                self._open_to_all.add(sort)
                yield [step_value((BOOKMARK, offer.address, 1), {})]

    def _is_due_again(self, stop: Stop, offer: Offer) -> bool:
        is_a_page = offer.kind in ("link", BOOKMARK)
        return stop.is_past_a_login and is_a_page and offer.sort not in self._planned_past_a_login

    def _looks_around(self, stop: Stop) -> Iterator[list[Value]]:
        """Follows the links to what was just stored."""
        at_hand = _rows_of(stop)
        for offers in stop.by_sort.values():
            related = [each for each in offers if self._is_fresh(each) or _row_of(each) in at_hand]
            if related and not offers[0].fields and not self._site.sorts[offers[0].sort].changes:
                yield self._onwards(stop, self._one_of(related, stop))

    def _is_fresh(self, offer: Offer) -> bool:
        return (offer.label, offer.target) not in self._site.usual

    def journey(self) -> list[Value] | None:
        random, roll = self._random, self._random.random()
        if self._changes and roll < _SHARE_OF_LOOPS + _SHARE_OF_LOOKS:
            stop = min(random.choices(self._changes, k=3), key=self._wear_of_a_change)
            if roll < _SHARE_OF_LOOPS:
                return self._looped(stop)
            return self._continued(stop.steps(), stop, max(self._steps_at_once, 2))
        sorts = [name for name, sort in self._site.sorts.items() if sort.stops]
        if not sorts:
            return None
        [name] = random.choices(
            sorts, [self._weight(self._site.sorts[name].stops[0].by_sort[name][0]) for name in sorts]
        )
        sort = self._site.sorts[name]
        rivals = [
            each for each in (sort.stops[0], *random.choices(sort.stops, k=_RIVALS)) if each.depth < self._most_steps
        ]
        if not rivals:
            return None
        stop = max(rivals, key=lambda each: self._promise(each, name, sort) * (0.3 + random.random()))
        return self._onwards(stop, self._one_of(stop.by_sort[name], stop))

    def _wear_of_a_change(self, stop: Stop) -> float:
        """Low for a rare kind of state that leaves room to look around."""
        looks = sum(self._site.sorts[sort].tried_after[stop.changes] for sort in stop.by_sort)
        return (looks + 1) * (stop.depth + 1) * (1 if stop.depth < self._most_steps else 100)

    def _weight(self, offer: Offer) -> float:
        sort, planned = self._site.sorts[offer.sort], self._planned.get(offer.sort, 0)
        if not planned:
            return _WEIGHT_OF_THE_UNTRIED
        weight = 1 + _WEIGHT_OF_A_FIELD * min(len(offer.fields), _MOST_FIELDS_WEIGHED)
        if sort.changes:
            weight *= _WEIGHT_OF_A_CHANGE
        return float(weight * (sort.finds + 1) ** 0.7 / (planned + 2) ** 0.8)

    def _promise(self, stop: Stop, name: str, sort: Sort) -> float:
        offers = stop.by_sort[name]
        if all(offer.key in stop.tried for offer in offers) and not offers[0].fields:
            return 0
        return float((sort.tried_after[stop.changes] + 1) ** -0.6 / (stop.depth + 2))

    def _one_of(self, offers: Sequence[Offer], stop: Stop) -> Offer:
        """Likeliest one that leads to something new, such as the row that was just added, or to the row at hand."""
        targets = self._site.sorts[offers[0].sort].targets
        at_hand = _rows_of(stop)
        weights = [
            (_WEIGHT_OF_A_NEW_TARGET if offer.target not in targets or self._is_fresh(offer) else 1)
            * (_WEIGHT_OF_THE_ROW_AT_HAND if _row_of(offer) in at_hand else 1)
            * (0.2 if offer.key in stop.tried and not offer.fields else 1)
            for offer in offers
        ]
        return self._random.choices(offers, weights)[0]

    def _step(self, offer: Offer, before: Sequence[Value]) -> Value:
        is_first = offer.sort not in self._planned
        self._planned[offer.sort] = self._planned.get(offer.sort, 0) + 1
        if is_first:
            return step_value(offer.key, self._filler.careful(offer))
        typed = [each for step in before for each in fields_of(step).values() if isinstance(each, str) and each]
        return step_value(offer.key, self._filler.filling(offer, self._site.sorts[offer.sort].fillings, typed))

    def _onwards(self, stop: Stop, offer: Offer) -> list[Value]:
        steps = stop.steps()
        steps.append(self._step(offer, steps))
        return self._continued(steps, self._site.sorts[offer.sort].outcome, self._steps_at_once - 1)

    def _continued(self, steps: list[Value], expected: Stop | None, more: int) -> list[Value]:
        """Goes on as if each offer led where it did before. One that turns out not to be there is passed over."""
        for _ in range(min(more, self._most_steps - len(steps))):
            if not expected or not expected.offers:
                break
            sorts = list(expected.by_sort.values())
            [offers] = self._random.choices(sorts, [self._weight_onwards(each[0], expected) for each in sorts])
            steps.append(self._step(offer := self._one_of(offers, expected), steps))
            expected = self._site.sorts[offer.sort].outcome
        return steps

    def _weight_onwards(self, offer: Offer, stop: Stop) -> float:
        """A link counts for the forms that it leads to, and for little if it leads back to where it stands."""
        outcome, weight = self._site.sorts[offer.sort].outcome, self._weight(offer)
        if not outcome or offer.fields:
            return weight
        if outcome.look == stop.look:
            return weight / 2
        further = (each[0] for sort, each in outcome.by_sort.items() if sort not in stop.by_sort)
        return weight + max(map(self._weight, further), default=0) / 2

    def _looped(self, stop: Stop) -> list[Value]:
        """The steps since the journey last stood at a like stop, again and again. Limits and quotas lie that way."""
        history, steps = stop.history(), stop.steps()
        since = max((each.depth for each in history[:-1] if each.look == stop.look), default=0)
        room = max(self._most_steps - len(steps) - self._random.randint(0, 1), 0)
        for earlier in islice(cycle(history[since:]), room):
            assert earlier.taken
            is_retyped = earlier.taken.fields and self._random.random() < 0.5
            steps.append(
                step_value(earlier.taken.key, self._filler.careful(earlier.taken)) if is_retyped else earlier.step
            )
        return self._continued(steps, stop, 1)


def _leads_to_a_login(offer: Offer) -> bool:
    passwords = sum(each.kind == "password" for each in offer.fields)
    return passwords == 1 or (not offer.fields and bool(_LOGIN.search(f"{offer.label} {offer.target}")))


def _for_other_rows(stop: Stop) -> Iterator[list[Value]]:
    """The same change by way of the first and the last like offers. A wrong WHERE shows only for some rows."""
    steps = stop.steps()
    for earlier in stop.history()[-_STEPS_THAT_PICK_A_ROW:]:
        assert earlier.parent and earlier.taken
        others = [each for each in earlier.parent.by_sort[earlier.taken.sort] if each.target != earlier.taken.target]
        for other in dict.fromkeys([*others[:1], *others[-1:]]):
            step = step_value(other.key, fields_of(earlier.step))
            yield [*steps[: earlier.depth - 1], step, *steps[earlier.depth :]]


def _row_of(offer: Offer) -> str:
    """The number in its target, which is mostly the key of a row."""
    return number[0] if (number := _LAST_NUMBER.search(offer.target)) else ""


def _rows_of(stop: Stop) -> set[str]:
    return {_row_of(each.taken) for each in stop.history() if each.taken} - {""}
