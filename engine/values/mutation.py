"""Small changes to a value, and above all those that make its parts agree: matching keys, ties, near neighbours."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from modernize.engine.values.binary import edited_bytes
from modernize.engine.values.edges import most_of
from modernize.engine.values.origins import clamped
from modernize.engine.values.patterns import PRINTABLE
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.simplest import simplest
from modernize.engine.values.trees import (
    CONTAINERS,
    OutsideDomainError,
    Part,
    Path,
    general,
    leaves_of,
    parts_of,
    tidied,
    with_changes,
)
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Scale, Seldom, Strings, exact_number
from modernize.formats.values import Value, plain_text

_WEIGHTS = {"fields": 60, "array": 22, "part": 8, "twins": 5, "plainer": 5}
"""Changing a few fields keeps most of what a case reached, so it leads. The others move further, and fail more."""
_CHANGES, _CUMULATIVE_WEIGHTS = list(_WEIGHTS), list(accumulate(_WEIGHTS.values()))
_FIELDS_AT_ONCE = (1, 1, 1, 2, 2, 3)


def fitted(domain: Domain, value: Value) -> Value:
    """The value as another domain holds it, such as the number 7 for the text "007"."""
    if isinstance(domain, Seldom):
        return fitted(domain.usual, value)
    if domain.holds(value):
        return value
    if isinstance(domain, Either):
        return fitted(domain.options[-1], value)
    if isinstance(domain, Scale) and (units := domain.units(value)) is not None and domain.spans(units):
        return domain.value(units)
    if isinstance(domain, Floats) and (number := exact_number(value)) is not None and domain.holds(float(number)):
        return float(number)
    if isinstance(domain, Strings) and not isinstance(value, dict | list):
        text = plain_text(value)
        for form in (text, text.zfill(domain.longest or 0), text[: domain.longest]):
            if domain.holds(form):
                return form
    raise OutsideDomainError


def _shape(domain: Domain) -> object:
    """Fields of one shape are the likeliest to be compared with each other."""
    if isinstance(domain, Scale):
        return domain.kind, domain.high if domain.kind == "integer" else None
    return (domain.longest, domain.pattern) if isinstance(domain, Strings) else id(domain)


class Mutator:
    """Changes values of one domain.

    The chances in it are not finely tuned. Each only has to be large enough for its change to come up in a few
    dozen cases, since the corpus keeps whatever worked.
    """

    def __init__(self, domain: Domain, sampler: Sampler) -> None:
        self._domain = domain
        self._sampler = sampler
        self._random = sampler.random

    def mutated(self, value: Value, others: Sequence[Value]) -> Value:
        """Raises OutsideDomainError if the change that it picked cannot be made."""
        random = self._random
        [change] = random.choices(_CHANGES, cum_weights=_CUMULATIVE_WEIGHTS)
        if change == "plainer":
            return self.plainer(value)
        parts = parts_of(self._domain, value)
        leaves = [part for part in parts if not isinstance(part.domain, CONTAINERS)]
        changes: dict[Path, Value]
        if change == "twins" and leaves:
            # Fields that agree, such as a key in two files, change as one.
            leaf = random.choice(leaves)
            new = self._leaf(leaf, leaves)
            changes = {each.path: new for each in leaves if each.value == leaf.value and each.declared.holds(new)}
        elif change == "fields" and leaves:
            chosen = random.choices(leaves, k=random.choice(_FIELDS_AT_ONCE))
            changes = {leaf.path: self._leaf(leaf, leaves) for leaf in chosen}
        elif change != "part" and (arrays := [part for part in parts if isinstance(part.domain, Arrays)]):
            part = random.choice(arrays)
            changes = {part.path: self._array(part)}
        else:
            part, other = random.choice(parts), random.choice(others)
            others_parts = parts if other is value else parts_of(self._domain, other)
            donors = [each for each in others_parts if each.declared is part.declared and each.value is not part.value]
            new = random.choice(donors).value if donors and part.path else self._sampler.value(part.declared)
            changes = {part.path: new}
        return with_changes(self._domain, value, changes)

    def plainer(self, value: Value) -> Value:
        """The value with fewer items, and many numbers at 0 or 1. Sums and products of those are easy to steer."""
        random = self._random
        for _ in range(2):
            arrays = [part for part in parts_of(self._domain, value) if isinstance(part.domain, Arrays) and part.value]
            if arrays and random.random() < 0.7:
                part = random.choice(arrays)
                assert isinstance(part.domain, Arrays)
                count = random.randint(1, (len(part.value) + 1) // 2)
                kept = random.sample(
                    range(len(part.value)), max(count, part.domain.fewest * bool(part.domain.unique_by))
                )
                # A table of a fixed size is emptied by blanking its slots.
                blanks = [simplest(part.domain.items)] * (part.domain.fewest - len(kept))
                items = [*(part.value[index] for index in sorted(kept)), *blanks]
                value = with_changes(self._domain, value, {part.path: tidied(part.domain, items)})
        changes: dict[Path, Value] = {}
        leaves = leaves_of(self._domain, value)
        uses = Counter(repr(leaf.value) for leaf in leaves)
        for leaf in leaves:
            # A number that stands twice is a key, which the case may well depend on.
            is_key = uses[repr(leaf.value)] > 1
            if (
                isinstance(scale := leaf.domain, Scale)
                and scale.kind != "date"
                and not is_key
                and random.random() < 0.55
            ):
                one = 10 ** max(scale.places, 0)
                changes[leaf.path] = scale.value(clamped(scale, random.choice((0, one, one))))
        return with_changes(self._domain, value, changes) if changes else value

    def linked(self, value: Value) -> Value:
        """The value with many of its fields copied from fields like them, which chance alone would never do."""
        random = self._random
        alike: dict[object, list[Part]] = {}
        for leaf in leaves_of(self._domain, value):
            if not isinstance(leaf.domain, Choice):
                alike.setdefault(_shape(leaf.domain), []).append(leaf)
        changes: dict[Path, Value] = {}
        for group in alike.values():
            if len(group) < 2 or random.random() < 0.3:
                continue
            # Copying from one column keeps that column's own values apart, as a master file's keys must be.
            column = general(random.choice(group).path)
            sources = [leaf for leaf in group if general(leaf.path) == column]
            takers = [leaf for leaf in group if general(leaf.path) != column]
            for leaf in takers if takers and random.random() < 0.8 else sources:
                new = random.choice(sources).value
                if random.random() < 0.75 and leaf.domain.holds(new):
                    changes[leaf.path] = new
        return with_changes(self._domain, value, changes) if changes else value

    def _leaf(self, leaf: Part, leaves: Sequence[Part]) -> Value:
        random = self._random
        roll = random.random()
        if isinstance(leaf.domain, Choice) or roll < 0.35:
            return self._sampler.value(leaf.declared)
        if roll < 0.42:
            return simplest(leaf.declared)
        if roll < 0.65:
            shape = _shape(leaf.domain)
            others = [each for each in leaves if each.value != leaf.value and not isinstance(each.domain, Choice)]
            alike = [each for each in others if _shape(each.domain) == shape]
            if others:
                copied = fitted(leaf.domain, random.choice(alike if alike and random.random() < 0.8 else others).value)
                return self._nudged(leaf.domain, copied) if random.random() < 0.25 else copied
        return self._nudged(leaf.domain, leaf.value)

    def _nudged(self, domain: Domain, value: Value) -> Value:
        random = self._random
        if isinstance(domain, Scale):
            units = domain.units(value) or 0
            step = random.choice((1, 1, random.randint(2, 35), 10 ** random.randint(0, len(str(abs(units))))))
            moves = [units + step, units - step] * 2
            if domain.kind != "date":
                moves += [-units, units * 2, units // 2, units * 10, units // 10, units - units % step]
            return domain.value(clamped(domain, random.choice(moves)))
        if isinstance(domain, Floats):
            return fitted(
                domain, random.choice((value + 1, value - 1, -value, value * 2, value / 2, round(value, 1))) + 0.0
            )
        for _ in range(6):
            other = self._sampler.value(domain)
            new = edited_bytes(value, other, random) if isinstance(domain, Bytes) else self._edited(value, other)
            if domain.holds(new):
                return new
        return self._sampler.value(domain)

    def _edited(self, text: str, other: str) -> str:
        random = self._random
        at = random.randint(0, len(text))
        hints = self._sampler.hints.texts
        piece = random.choice(hints) if hints and random.random() < 0.3 else random.choice(other or PRINTABLE)
        edits = (
            text[:at] + piece + text[at:],
            text[:at] + piece + text[at + len(piece) :],
            piece + text[len(piece) :],
            text + piece,
            text[:at] + text[at + 1 :],
            text[:at] + other[at:],
            text[:at],
            random.choice((text.swapcase(), "0" + text, text * 2)),
        )
        return random.choice(edits)

    def _array(self, part: Part) -> list[Value]:
        random, domain, items = self._random, part.domain, list(part.value)
        assert isinstance(domain, Arrays)
        roll = random.random()
        at = random.randrange(len(items)) if items else 0
        has_room = len(items) < most_of(domain)
        if not items or (roll < 0.25 and has_room):
            items.insert(random.randint(0, len(items)), self._sampler.value(domain.items))
        elif roll < 0.7:
            twins = Mutator(domain.items, self._sampler)
            for _ in range(random.choice((1, 1, 1, 2, most_of(domain)))):
                twin = twins.mutated(items[at], items) if domain.unique_by or random.random() < 0.7 else items[at]
                if len(items) < most_of(domain):
                    items.insert(random.choice((at + 1, len(items))), twin)
                else:
                    items[random.randrange(len(items))] = twin
        elif roll < 0.88 and len(items) > domain.fewest:
            del items[at]
        else:
            items.insert(random.randrange(len(items)), items.pop(at))
        return list(tidied(domain, items))
