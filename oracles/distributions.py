"""Tells from runs under many seeds whether two sides give their outputs with other chances.

For one seed, two right programs may differ in any way: one may draw in another order, or ask for a float where the
other asks for an index. So a difference counts only if some trait of the output is likelier on one side. Each trait is
put to McNemar's exact test, at a level that allows for how many there are.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import islice

from modernize.formats.domains import exact_number
from modernize.formats.paths import Path
from modernize.formats.values import Deferred, Instance, Members, Rows, Value
from modernize.oracles.scalars import CompareOptions, fingerprint, is_number
from modernize.oracles.text import masked

_FALSE_ALARMS = 1e-5
"""The chance that two right programs are told apart, over all the traits of one place."""
_FEWEST_ONE_WAY = 24
"""Seeds on which a number is lower on one side, while it is higher on none."""
_MOST_TOKENS = 400
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?(?!\w)|\w+|\s+|.")
_NUMBER = re.compile(r"-?\d{1,40}(?:\.\d{1,40})?", re.ASCII)
_ID = re.compile(r"[0-9a-f]{32}")
"""Its letters do not count. A UUID has a few fixed bits, and is no other kind of id for that."""
_QUANTILES = (0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)


class Output:
    """What one run gave at one place, as the traits that it has."""

    def __init__(self, value: Value, path: Path, rules: CompareOptions) -> None:
        self._rules = rules
        self.tokens = dict(islice(self._tokens(value, path), _MOST_TOKENS))
        """By where each stands."""
        self.whole = frozenset(self.tokens.items())
        self.numbers = {place: each for place, each in self.tokens.items() if isinstance(each, Decimal)}

    def _tokens(self, value: Value, path: Path) -> Iterator[tuple[Path, Hashable]]:
        value = value.value if isinstance(value, Deferred) else value
        if any(pattern.covers(path) for pattern in self._rules.ignore):
            return
        is_unordered = any(pattern.names(path) for pattern in self._rules.unordered)
        if isinstance(value, dict):
            hidden = value.private if isinstance(value, Instance) else ()
            yield (*path, "keys"), sum(key not in hidden for key in value)
            for key in sorted((key for key in value if key not in hidden), key=str):
                yield from self._tokens(value[key], (*path, key))
        elif isinstance(value, list | tuple):
            yield (*path, "items"), Decimal(len(value))
            items = sorted(value, key=fingerprint) if is_unordered or isinstance(value, Members | Rows) else value
            for index, item in enumerate(items):
                yield from self._tokens(item, (*path, index))
        elif any(pattern.covers(path) for pattern in self._rules.tolerance):
            return  # Two of its values may differ and yet count as the same.
        elif isinstance(value, str | bytes):
            text = value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
            yield from self._of_text(masked(text, self._rules.masks), path, is_unordered)
        else:
            number = exact_number(value) if is_number(value) else None
            yield path, str(value) if number is None else number

    def _of_text(self, text: str, path: Path, is_unordered: bool) -> Iterator[tuple[Path, Hashable]]:
        if not self._rules.is_loose:
            yield (*path, "length"), Decimal(len(text))
        for row, line in enumerate([text] if is_unordered or self._rules.is_loose else text.split("\n")):
            tokens = [each for each in _TOKEN.findall(line) if not (self._rules.is_loose and each.isspace())]
            for column, token in enumerate(sorted(tokens) if is_unordered else tokens):
                yield (*path, row, column), Decimal(token) if _NUMBER.fullmatch(token) else token

    def traits(self) -> set[Hashable]:
        """Those that need no other run."""
        tokens = list(self.tokens.values())
        words = {at: each for at, each in self.tokens.items() if isinstance(each, str) and not _ID.fullmatch(each)}
        found: set[Hashable] = {*self.whole, *(("has", each) for each in tokens)}
        found |= {("letter", letter) for word in words.values() for letter in word}
        found |= {("repeats", len(tokens) - len(set(tokens)))}
        for place, token in words.items():
            if len(token) > 1:
                found |= {(place, "letters", len(set(token))), (place, "first", token[0]), (place, "last", token[-1])}
        return found


Pair = tuple[Output, Output]
"""What the legacy side and the port gave for one seed."""


def are_told_apart(pairs: Sequence[Pair], at_the_edges: Sequence[Pair]) -> bool:
    """`at_the_edges` are from seeds whose draws are not uniform. They can only speak against a difference."""
    one_sided = _one_sided([(old.traits(), new.traits()) for old, new in pairs])
    counts = [*one_sided.values(), *_by_thresholds(pairs), *_by_membership(pairs)]
    if any(_chance_of(*each) < _FALSE_ALARMS / len(counts) for each in set(counts)):
        return True
    return _has_a_shifted_number(pairs, at_the_edges)


def is_mirrored(case: Pair, pairs: Sequence[Pair]) -> bool:
    """Whether the case looks like the same outcomes, dealt out to other seeds or other places."""
    old, new = case
    if Counter(old.tokens.values()) == Counter(new.tokens.values()):
        return True
    counts = _one_sided([(first.whole, second.whole) for first, second in pairs])
    only_old, only_new = old.whole - new.whole, new.whole - old.whole
    return all(counts[each][1] for each in only_old) and all(counts[each][0] for each in only_new)


def _one_sided(pairs: Sequence[tuple[Value, Value]]) -> defaultdict[Hashable, tuple[int, int]]:
    """For each trait, on how many seeds only the legacy side had it, and only the port."""
    old = Counter(trait for first, second in pairs for trait in first - second)
    new = Counter(trait for first, second in pairs for trait in second - first)
    return defaultdict(lambda: (0, 0), {trait: (old[trait], new[trait]) for trait in old.keys() | new.keys()})


def _chance_of(one: int, other: int) -> float:
    """That fair coins fall so unevenly."""
    tails: int = sum(math.comb(one + other, count) for count in range(min(one, other) + 1))
    return 2 * tails / (1 << one + other)


def _numbers(pairs: Sequence[Pair]) -> dict[Path, list[tuple[Decimal, Decimal]]]:
    """At each place that has a number in every run."""
    places = [place for place in pairs[0][0].numbers if all(place in each.numbers for pair in pairs for each in pair)]
    return {place: [(old.numbers[place], new.numbers[place]) for old, new in pairs] for place in places}


def _by_thresholds(pairs: Sequence[Pair]) -> Iterator[tuple[int, int]]:
    for numbers in _numbers(pairs).values():
        ordered = sorted(number for pair in numbers for number in pair)
        for limit in {ordered[int(share * len(ordered))] for share in _QUANTILES}:
            yield sum(old > limit >= new for old, new in numbers), sum(new > limit >= old for old, new in numbers)


def _by_membership(pairs: Sequence[Pair]) -> Iterator[tuple[int, int]]:
    """The trait is that one side gave the same whole output for one of the first seeds. It sees how parts relate."""
    first, rest = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    for side in (0, 1):
        known = {pair[side].whole for pair in first}
        found = Counter((old.whole in known, new.whole in known) for old, new in rest)
        yield found[True, False], found[False, True]


def _has_a_shifted_number(pairs: Sequence[Pair], at_the_edges: Sequence[Pair]) -> bool:
    """A range that is one too short moves many results a little, and always the same way."""
    for place, numbers in _numbers(pairs).items():
        extremes = [(old.numbers.get(place), new.numbers.get(place)) for old, new in at_the_edges]
        signs = {old > new for old, new in [*numbers, *extremes] if old is not None and new is not None and old != new}
        if at_the_edges and len(signs) == 1 and sum(old != new for old, new in numbers) >= _FEWEST_ONE_WAY:
            return True
    return False
