"""Makes variants of a case that stay like it: numbers of its size, words of its letters, more or fewer items."""

import re
import string
from collections.abc import Sequence

from modernize.engine.values.edges import most_of
from modernize.engine.values.origins import clamped
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import Part, Path, general, leaves_of, parts_of, tidied, with_changes
from modernize.formats.domains import Arrays, Domain, Scale, Seldom, Strings
from modernize.formats.values import Value

_CEILINGS = [2, 4, 6, 10, 10, 10, 16, 20, 30, 50, 100, 100, 300, 1000, 10**4, 10**6, 10**9]
"""For the numbers of one variant. Ties, multiples and other coincidences are common only among small ones."""
_FAR_CEILINGS = [10**5, 10**6, 10**9, 10**9, 10**12, 10**15, 10**17, 10**18, 10**18]
_CAUTIOUS_REACH = 0.2
"""Up to here numbers keep their order, and one that is over 1 stays so. Most endless loops need one of those broken."""
_MOST_REDRAWN = 30
"""With more fields than this, a variant changes a few fields or one column, or it would pass none of the checks."""
_LENGTHS = (1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 16, 20, 30)
_LONGEST = 128
"""Of the constants that are tried as lengths. Longer cases are left to the strategy for them."""
_LONGEST_PIECE = 16
"""Of the source's texts, the longer ones are messages, which no input is compared with."""
_ATTEMPTS = 8
"""At a text that its domain holds."""
_DIGITS = re.compile("[0-9]+")
_CLASSES = (string.digits, string.ascii_lowercase, string.ascii_uppercase)


class Variants:
    """Varies the inputs of cases. As in `Mutator`, each chance only has to make its change come up often enough."""

    def __init__(self, domain: Domain, sampler: Sampler) -> None:
        self._domain = domain
        self._sampler = sampler
        self._random = sampler.random
        self._pieces = [text for text in sampler.hints.texts if len(text) <= _LONGEST_PIECE]
        whole = (abs(int(number)) for number in sampler.hints.numbers if number == int(number))
        self._constants = list(dict.fromkeys(whole))
        asked_for = [number + step for number in self._constants if 10 < number <= _LONGEST for step in (0, 1)]
        self._lengths = [*_LENGTHS, *asked_for[:6]]
        self._digits = [str(number) for number in self._constants if number < 10]

    def variant(self, value: Value, reach: float, *, may_be_unlike: bool = False) -> Value:
        """`reach`, from 0 to 1, is how far it may stray. Raises OutsideDomainError."""
        random = self._random
        if random.random() < 0.6:
            value = self._with_other_lengths(value)
        leaves = [leaf for leaf in leaves_of(self._domain, value) if leaf.path[0] == "inputs"]
        if not leaves:
            return value
        chosen = self._chosen(leaves)
        if may_be_unlike:
            share = random.choice((0.5, 1))
            chosen = [_widened(leaf) if random.random() < share else leaf for leaf in chosen]
        ceilings = _CEILINGS[: int(len(_CEILINGS) * (0.5 + reach))]
        if may_be_unlike and random.random() < 0.5:
            ceilings = _FAR_CEILINGS
        numbers = [leaf for leaf in chosen if _is_number(leaf)]
        changes = self._numbers(numbers, [leaf for leaf in leaves if _is_number(leaf)], ceilings, reach)
        for leaf in chosen:
            if isinstance(leaf.domain, Strings) and isinstance(leaf.value, str):
                changes[leaf.path] = self._text(leaf, leaves, random.choice(ceilings))
            elif leaf.path not in changes:
                changes[leaf.path] = self._sampler.value(leaf.declared)
        if random.random() < 0.06:
            same = changes[random.choice(chosen).path]
            changes |= {leaf.path: same for leaf in chosen if leaf.domain.holds(same)}
        return with_changes(self._domain, value, changes)

    def _with_other_lengths(self, value: Value) -> Value:
        random = self._random
        lists = [part for part in parts_of(self._domain, value) if isinstance(part.domain, Arrays) and part.value]
        if not lists:
            return value
        column = general(random.choice(lists).path)
        alike = [part for part in lists if general(part.path) == column]
        part = alike[0] if random.random() < 0.5 else random.choice(alike)
        assert isinstance(part.domain, Arrays)
        length = max(part.domain.fewest, min(random.choice(self._lengths), most_of(part.domain)))
        items = [*part.value, *random.choices(part.value, k=max(length - len(part.value), 0))]
        kept = [items[index] for index in sorted(random.sample(range(len(items)), length))]
        return with_changes(self._domain, value, {part.path: tidied(part.domain, kept)})

    def _chosen(self, leaves: list[Part]) -> list[Part]:
        random = self._random
        roll = random.random()
        if roll < 0.55 and len(leaves) <= _MOST_REDRAWN:
            return leaves
        if roll < 0.7:
            column = general(random.choice(leaves).path)
            return [leaf for leaf in leaves if general(leaf.path) == column]
        return random.sample(leaves, min(len(leaves), random.choice((1, 1, 2, 3))))

    def _numbers(
        self, chosen: list[Part], every: list[Part], ceilings: Sequence[int], reach: float
    ) -> dict[Path, Value]:
        random = self._random
        shared, is_mixed = random.choice(ceilings), random.random() < 0.3
        known = [_units(leaf) for leaf in every] if len(chosen) < len(every) else []
        drawn = []
        for leaf in chosen:
            drawn.append(self._units(leaf, random.choice(ceilings) if is_mixed else shared, known))
            known.append(drawn[-1])
        if random.random() < 0.12:
            drawn = [drawn[0] + random.choice((0, 0, 0, 1, -1, 2)) for _ in drawn]
        if reach < _CAUTIOUS_REACH:
            drawn = [max(units, min(_units(leaf), 2)) for leaf, units in zip(chosen, drawn, strict=True)]
            drawn = _in_their_order(chosen, drawn, is_strict=True)
        elif random.random() > reach * 0.8:
            drawn = _in_their_order(chosen, drawn, is_strict=False)
        changes = {}
        for leaf, units in zip(chosen, drawn, strict=True):
            assert isinstance(leaf.domain, Scale)
            changes[leaf.path] = leaf.domain.value(clamped(leaf.domain, units))
        return changes

    def _units(self, leaf: Part, ceiling: int, others: Sequence[int]) -> int:
        random, scale, own = self._random, leaf.domain, _units(leaf)
        assert isinstance(scale, Scale)
        whole: int = 10 ** max(scale.places, 0)
        ceiling *= whole
        ceiling = max(min(ceiling, ceiling if scale.high is None else scale.high), 1)
        roll, step = random.random(), random.choice((0, 0, 1, -1))
        if roll < 0.08:
            return own + random.randint(-3, 3)
        if roll < 0.16:
            return random.randint(min(own // 2, own * 2), max(own // 2, own * 2))
        if roll < 0.32 and others:
            one, other = random.choice(others), random.choice(others)
            return random.choice((one, one, one * random.randint(2, 5), one // 2, one + other, one * other)) + step
        if roll < 0.40 and self._constants:
            one, other = random.choices(self._constants, k=2)
            return random.choice((one, one, one * other, one * random.randint(2, 9))) * whole + step
        if roll < 0.46:
            return self._landmark(ceiling) + step
        if roll < 0.56:
            return self._of_few_digits(own, max(ceiling, own))
        is_signed = scale.low is None or scale.low < 0
        return random.randint(-ceiling if is_signed and random.random() < 0.5 else 0, ceiling)

    def _landmark(self, ceiling: int) -> int:
        """A square, a cube, a triangular number or a power."""
        random = self._random
        if random.random() < 0.4:
            root = random.randint(0, int(ceiling**0.5))
            return random.choice((root * root, root * (root + 1) // 2, int(root ** (2 / 3)) ** 3))
        base = random.choice((2, 2, 3, 5, 10, 10))
        return int(random.choice([base**power for power in range(ceiling.bit_length()) if base**power <= ceiling]))

    def _of_few_digits(self, own: int, ceiling: int) -> int:
        random = self._random
        digits = random.choices([*str(abs(own)), *self._digits, random.choice(string.digits)], k=random.randint(1, 3))
        return int("".join(random.choices(digits, k=random.randint(1, len(str(abs(ceiling)))))))

    def _text(self, leaf: Part, leaves: Sequence[Part], ceiling: int) -> str:
        random, own = self._random, str(leaf.value)
        if random.random() < 0.3:
            text = _DIGITS.sub(lambda run: str(random.randint(0, ceiling)).zfill(len(run[0])), own)
            if text != own and leaf.domain.holds(text):
                return text
        for _ in range(_ATTEMPTS):
            other = random.choice(leaves).value
            text = self._like(own, other if isinstance(other, str) else own, leaf.domain)
            for form in (text, (text * len(own))[: len(own)]):
                if leaf.domain.holds(form):
                    return form
        return own

    def _like(self, own: str, other: str, domain: Domain) -> str:
        random = self._random
        roll = random.random()
        if roll < 0.2 and own:
            share = random.choice((1, 0.5, 1 / len(own)))
            return "".join(self._of_its_class(each) if random.random() < share else each for each in own)
        letters = self._letters(own + other, domain)
        if roll < 0.4:
            at = random.randint(0, len(own))
            piece = self._piece(letters) if random.random() < 0.6 else ""
            text = own[:at] + piece + own[at + random.choice((0, 1, len(piece))) :]
        elif roll < 0.65:
            text = "".join(random.choices(letters, k=random.choice((*self._lengths, len(own), len(own)))))
        elif roll < 0.95:
            text = "".join(self._piece(letters) for _ in range(random.choice((1, 2, 3, 4, 6))))
        else:
            text = other
        if random.random() < 0.08:
            text += text[::-1][random.randint(0, 1) :]
        if random.random() < 0.2:
            text = random.choice((text.upper(), text.lower(), text.capitalize(), text.capitalize().swapcase()))
        return text

    def _of_its_class(self, character: str) -> str:
        return self._random.choice(next((each for each in _CLASSES if character in each), character))

    def _letters(self, own: str, domain: Domain) -> Sequence[str]:
        """A few of its own, of the source's and of the domain's."""
        random = self._random
        pool = [*own]
        if self._pieces and random.random() < 0.5:
            pool = [*pool[: random.randint(0, len(pool))], *"".join(random.choices(self._pieces, k=3))]
        if not pool or random.random() < 0.4:
            pool += self._sampler.value(domain) or "a"
        return pool if random.random() < 0.4 else random.choices(pool, k=random.choice((1, 2, 2, 2, 3, 3, 4)))

    def _piece(self, letters: Sequence[str]) -> str:
        """A text of the source, whole or nearly, or a run of one letter."""
        random = self._random
        roll = random.random()
        if roll < 0.5 and self._pieces:
            piece = random.choice(self._pieces)
            at = random.randrange(len(piece))
            return random.choice((piece, piece, piece[:at], piece[at:], piece[:at] + piece[at + 1 :]))
        short = [number for number in self._constants if 1 < number < _LONGEST_PIECE]
        return random.choice(letters) * (random.choice([1, 1, 2, 3, *short[:8]]) + random.choice((0, 0, 0, 1)))


def _is_number(leaf: Part) -> bool:
    return isinstance(leaf.domain, Scale) and leaf.domain.kind != "date"


def _units(leaf: Part) -> int:
    assert isinstance(leaf.domain, Scale)
    return leaf.domain.units(leaf.value) or 0


def _in_their_order(leaves: list[Part], drawn: list[int], *, is_strict: bool) -> list[int]:
    """The new numbers, ordered as the old ones are. The ends of a range have to stay so."""
    places, ascending = sorted(range(len(leaves)), key=lambda index: _units(leaves[index])), sorted(drawn)
    for rank in range(1, len(places)):
        gap = is_strict and _units(leaves[places[rank - 1]]) < _units(leaves[places[rank]])
        ascending[rank] = max(ascending[rank], ascending[rank - 1] + gap)
    return [units for _, units in sorted(zip(places, ascending, strict=True))]


def _widened(leaf: Part) -> Part:
    """With the values that are unlike the samples for its domain, if it has any."""
    declared = leaf.declared
    if isinstance(declared, Seldom) and declared.kind == "unlike-samples":
        return leaf._replace(domain=declared.others) if type(declared.others) is type(leaf.domain) else leaf
    return leaf
