"""Random values that lean towards where programs go wrong: small, round, extreme, or named in the source."""

import string
from random import Random

from modernize.engine.values.binary import random_bytes
from modernize.engine.values.edges import LONGEST_TEXT, edges_of, longest_of, most_of
from modernize.engine.values.hints import Hints
from modernize.engine.values.origins import origin, simplest_float, simplest_text
from modernize.engine.values.patterns import BEYOND_ASCII, PRINTABLE, random_match
from modernize.engine.values.trees import OutsideDomainError, tidied
from modernize.formats.batches import Batch, OneLayout, Role
from modernize.formats.binary import Bytes
from modernize.formats.domains import NULL, Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.values import Value, encoded

_UNBOUNDED = 10**18
_ASCII_ALPHABETS = (string.ascii_uppercase, string.digits, string.ascii_letters + " ", PRINTABLE, PRINTABLE, "aA0 .-")
_ALPHABETS = (*_ASCII_ALPHABETS, PRINTABLE + BEYOND_ASCII, "a " + BEYOND_ASCII, "aé", "a <>&\"'\\%,;")
AWKWARD_TEXTS = ("<b>&\"'</b>", "<i>a&amp;b", 'O\'Neil \\ "é"', " a  b ", "%s;100%,$1")
"""What escaping, quoting and trimming get wrong."""
_ATTEMPTS = 20
"""At a text that its domain holds. A pattern with look-arounds needs several."""
_SHARE_OF_FRAMED = 0.93
"""Of the files that can have a header or a trailer, those that have it. Most programs refuse the others at once."""
_NESTED_ROOM = 400
"""Items in all the arrays of one value, beyond those that are required."""


class Sampler:
    """Draws values of any domain. About one in twelve is an edge, and one in six a constant of the source.

    Larger shares of those would make few cases ordinary enough to get past a program's first checks.
    """

    def __init__(self, random: Random, hints: Hints | None = None) -> None:
        self.random = random
        self.hints = hints or Hints()
        self._room = _NESTED_ROOM

    def value(self, domain: Domain) -> Value:
        random = self.random
        match domain:
            case Scale():
                return domain.value(self.units(domain))
            case Choice(values):
                return random.choice(values)
            case Strings():
                return self._text(domain)
            case Objects(fields):
                return tidied(domain, {name: self.value(inner) for name, inner in fields.items()})
            case Seldom():
                return self.value(domain.usual)
            case OneLayout(options, kinds):
                return self.value(random.choices(options, [kind.weight for kind in kinds])[0])
            case Either(options):
                option = random.choice(options)
                return self.value(random.choice(options) if option is NULL else option)
            case Arrays(_, fewest):
                most = max(fewest, min(most_of(domain), self._room))
                length = random.choice(
                    (most, random.randint(fewest, most), *[random.randint(fewest, min(most, fewest + 4))] * 2)
                )
                if isinstance(domain, Batch) and length:
                    length = min(length + len({kind.role for kind in domain.layouts.kinds} - {None}), most)
                return self.array(domain, length)
            case Bytes():
                return self._bytes(domain)
        assert isinstance(domain, Floats)
        return self._float(domain)

    def array(self, domain: Arrays, length: int) -> list[Value]:
        room, self._room = self._room, self._room // max(length, 1)
        try:
            items = self._header_and_trailer(domain, length) if isinstance(domain, Batch) else []
            items = domain.tidy([*items, *(self.value(domain.items) for _ in range(length - len(items)))])
            for _ in range(_ATTEMPTS * 5):
                if len(items) >= domain.fewest:
                    return items
                items = domain.tidy([*items, *(self.value(domain.items) for _ in range(length - len(items)))])
        finally:
            self._room = room
        raise OutsideDomainError(f"no value was found that is {domain.describe()}")

    def _header_and_trailer(self, domain: Batch, length: int) -> list[Value]:
        by_role: dict[Role, list[Domain]] = {}
        for option, kind in zip(domain.layouts.options, domain.layouts.kinds, strict=True):
            if kind.role:
                by_role.setdefault(kind.role, []).append(option)
        chosen = [self.random.choice(own) for own in by_role.values() if self.random.random() < _SHARE_OF_FRAMED]
        return [self.value(option) for option in chosen[:length]]

    def units(self, scale: Scale) -> int:
        random = self.random
        zero = origin(scale)
        low = min(zero, 0) - _UNBOUNDED if scale.low is None else scale.low
        high = max(zero, 0) + _UNBOUNDED if scale.high is None else scale.high
        roll = random.random()
        if roll < 0.08:
            return scale.units(random.choice(edges_of(scale))) or 0
        if roll < 0.22 and (hinted := self.hints.units(scale)):
            units = random.choice(hinted) + random.choice((0, 0, 0, 1, -1))
        elif roll < 0.45 and scale.low is not None and scale.high is not None:
            return random.randint(low, high)
        else:
            # Every number of digits is as likely as any other.
            sign = -1 if zero == high or (low < zero and random.random() < 0.25) else 1
            reach = high - zero if sign > 0 else zero - low
            distance = random.randint(0, min(reach, 2 ** random.randint(1, max(reach.bit_length(), 1))))
            if scale.kind != "date" and random.random() < 0.3:
                step = random.choice((1, 5)) * 10 ** random.randint(0, len(str(distance)) - 1)
                distance -= (abs(zero) + distance) % step
            units = zero + sign * distance
        return units if low <= units <= high else random.randint(low, high)

    def _float(self, domain: Floats) -> float:
        random = self.random
        roll = random.random()
        if roll < 0.1:
            return float(random.choice(edges_of(domain)))
        if roll < 0.25 and self.hints.numbers:
            number = float(random.choice(self.hints.numbers))
        else:
            number = round(
                random.choice((1, 1, -1)) * random.random() * 10 ** random.randint(0, 7), random.randint(0, 5)
            )
        if not domain.holds(number) or roll > 0.7:
            low = domain.low if domain.low is not None else min(domain.high or 0, 0) - 1e6
            high = domain.high if domain.high is not None else max(low, 0) + 1e6
            share = random.random()
            number = round(low * (1 - share) + high * share, random.choice((1, 2, 3, 17)))
        return number + 0.0 if domain.holds(number) else float(simplest_float(domain))

    def _bytes(self, domain: Bytes) -> bytes:
        random = self.random
        roll = random.random()
        if roll < 0.15:
            return bytes(random.choice(edges_of(domain)))
        longest = min(longest_of(domain), domain.shortest + random.choice((4, 16, LONGEST_TEXT)))
        data = random_bytes(domain, random.randint(domain.shortest, longest), random)
        if roll < 0.3 and self.hints.texts:
            start = encoded(random.choice(self.hints.texts))
            if domain.holds(named := start + data[len(start) :]):
                return named
        return data

    def _text(self, domain: Strings) -> str:
        random = self.random
        roll = random.random()
        if roll < 0.08:
            return str(random.choice(edges_of(domain)))
        if roll < 0.25 and (fitting := self.hints.fitting(domain)):
            return random.choice(fitting)
        if roll > 0.9 and domain.holds(awkward := random.choice(AWKWARD_TEXTS)[: domain.longest]):
            return awkward
        for _ in range(_ATTEMPTS):
            if domain.pattern:
                text = random_match(domain.pattern, random, random.choice((1, 1, 1, 0.15, 4 * random.random())))
            else:
                longest = longest_of(domain)
                length = longest
                if cap := random.choice((None, 3, 12, longest)):
                    length = random.randint(domain.shortest, max(domain.shortest, min(cap, longest)))
                alphabet = random.choice(_ASCII_ALPHABETS if domain.is_field else _ALPHABETS)
                text = "".join(random.choices(alphabet, k=length))
            if domain.holds(text := text.rstrip(" ") if domain.is_field else text):
                return text
        return simplest_text(domain)
