"""Sums for a window with a key for each digit. Keys pressed at random seldom spell one, and no branch leads there."""

from collections.abc import Iterator, Sequence
from random import Random

from modernize.engine.harness.journey_subject import step_value
from modernize.formats.journeys import Offer
from modernize.formats.values import Value

_DIGITS = "0123456789"
_POINTS = (".", ",", "·")
_ENDS = ("=", "enter", "return", "ok", "equals", "calculate")
_OPERATORS = "+-*/^%xX\N{MULTIPLICATION SIGN}\N{DIVISION SIGN}\N{MINUS SIGN}"
_OPERANDS = (("7", "2"), ("1.5", "2"), ("9", "0"), ("2", "13"), ("6", "3"), ("1", "3"), ("0.1", "0.2"))
"""For a remainder, a fraction, a zero, a result below zero, a whole one, and two that no float holds."""
_OPERANDS_FOR_ANY_KEY = 2
_WEIGHT_OF_AN_OPERATOR = 5


class Keypad:
    """The buttons, or the bound keys, of one window."""

    def __init__(self, offers: Sequence[Offer]) -> None:
        self._keys = {offer.label: offer for offer in offers}
        self._point = next((label for label in _POINTS if label in self._keys), "")
        self._end = [label for end in _ENDS for label in self._keys if label.lower() == end][:1]
        self._others = [label for label in self._keys if label not in (*_DIGITS, self._point, *self._end)]
        self._others.sort(key=lambda label: not _is_an_operator(label))

    @classmethod
    def among(cls, offers: Sequence[Offer]) -> Iterator["Keypad"]:
        for kind in ("button", "key", "click"):
            own = [offer for offer in offers if offer.kind == kind and offer.number == 1]
            if {*_DIGITS} <= {offer.label for offer in own}:
                yield cls(own)

    def first_sums(self) -> Iterator[list[Value]]:
        """Each key between two numbers."""
        for place, (left, right) in enumerate(_OPERANDS):
            for key in self._others:
                if place < _OPERANDS_FOR_ANY_KEY or _is_an_operator(key):
                    yield self._steps([*left, key, *right, *self._end])

    def sums(self, random: Random, room: int) -> list[Value]:
        """One after another, each of which starts with what the one before it left."""
        labels: list[str] = []
        weights = [_WEIGHT_OF_AN_OPERATOR if _is_an_operator(key) else 1 for key in self._others]
        while len(labels) < room:
            labels += _number(random)
            for _ in range(random.choice((1, 1, 1, 2, 3)) if self._others else 0):
                labels += random.choices(self._others, weights, k=random.choice((1, 1, 1, 1, 2)))
                labels += _number(random) if random.random() < 0.9 else ""
            labels += self._end * random.choice((1, 1, 1, 1, 2))
            if self._others and random.random() < 0.6:
                labels.append(random.choice(self._others))
        return self._steps(labels)[:room]

    def _steps(self, labels: Sequence[str]) -> list[Value]:
        pressed = (self._keys.get(self._point if label == "." else label) for label in labels)
        return [step_value(offer.key, {}) for offer in pressed if offer]


def _is_an_operator(label: str) -> bool:
    return 0 < len(label) <= 2 and all(each in _OPERATORS for each in label)


def _number(random: Random) -> str:
    whole = "".join(random.choices(_DIGITS, k=random.choice((1, 1, 1, 1, 2, 2, 3, 7))))
    return f"{whole}.{random.choice(('5', '1', '25', ''))}" if random.random() < 0.2 else whole
