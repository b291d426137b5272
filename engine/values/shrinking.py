"""Makes a value as small as it can be while it still does what the caller is after."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice

from modernize.engine.values.edges import MOST_ITEMS
from modernize.engine.values.origins import origin
from modernize.engine.values.patterns import LATIN_1_E, character_rank
from modernize.engine.values.shortening import LONG, bisect, make_alike, shortened
from modernize.engine.values.simplest import complexity, simplest
from modernize.engine.values.stretching import is_bulky
from modernize.engine.values.trees import OutsideDomainError, Part, Path, leaves_of, parts_of, tidied, with_changes
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Strings, value_at
from modernize.formats.values import Value

_MOST_PAIRS = 60
"""Of numbers that are traded against each other. Each pair costs four runs or more."""
_MANY_FIELDS, _FEWEST_AT_ONCE = 32, 4
"""Past so many fields, they are reset in groups. With fewer, one by one takes hardly more runs."""
_MANY_ITEMS = 64
"""A list or a text that is still longer after bisection is not gone through item by item."""
_CUTS_OF_A_LONG_ONE = 14
"""Its halves, quarters and eighths."""
_ENDS = 2
"""Of a list or a text that has to stay long, so many items at each end are simplified one by one."""
_MOST_FIELDS_IN_VAIN = 200
"""With more, groups are not made smaller once none of a size could be reset."""
_BULK_TRIED, _FEWEST_BULKY_TRIES = 6_000_000, 50
"""Characters in all the bulky values that are tried, or some seconds' work. So many tries allow for a bisection."""
_FEW_UNITS = 12
"""Rounding faults are not monotonic, so the smallest values are tried one by one."""


class OutOfTriesError(Exception):
    """Raised, mostly by the test, to end the shrinking where it stands."""


def shrink(domain: Domain, value: Value, test: Callable[[Value], bool]) -> Value:
    shrinker = _Shrinker(domain, value, test)
    with contextlib.suppress(OutOfTriesError):
        shrinker.run()
    return shrinker.best


def _spans(length: int) -> Iterator[tuple[int, int]]:
    """Stretches to cut out: halves, then quarters, down to single items, each from the end."""
    sizes = (max(length // 2, 1) >> level for level in range(max(length // 2, 1).bit_length()))
    spans = ((start, start + size) for size in sizes for start in range(length - size, -1, -size))
    return islice(spans, _CUTS_OF_A_LONG_ONE if length > _MANY_ITEMS else None)


def _is_deep_inside(index: int, length: int) -> bool:
    return length > _MANY_ITEMS and _ENDS <= index < length - _ENDS


def _is_simplest(domain: Domain, value: Value) -> bool:
    return repr(value) == repr(simplest(domain))


class _Shrinker:
    """Runs passes that each simplify a value in one way, until none gets any further."""

    def __init__(self, domain: Domain, value: Value, test: Callable[[Value], bool]) -> None:
        self.best = value
        self._domain = domain
        self._test = test
        self._complexity = complexity(domain, value)
        self._refused: set[int] = set()
        self._bulky_sizes: list[int] = []

    def run(self) -> None:
        before = None
        while before != self._complexity:
            before = self._complexity
            self._each_part(self._shorten)
            self._each_part(self._cut)
            self._reset_together()
            self._each_part(self._reset)
            self._lower_together()
            self._each_part(lambda part: self._lower([part]))
            if before == self._complexity:
                self._trade()

    def _try(self, changes: dict[Path, Value]) -> bool:
        try:
            candidate = with_changes(self._domain, self.best, changes)
        except (OutsideDomainError, LookupError, TypeError, AttributeError, AssertionError):
            return False  # A change before this one may have moved or removed what the path named.
        key = hash(spelled := repr(candidate))
        if key in self._refused or not self._domain.holds(candidate):
            return False
        if is_bulky(self._domain, candidate):
            self._bulky_sizes.append(len(spelled))
            if len(self._bulky_sizes) > _FEWEST_BULKY_TRIES and sum(self._bulky_sizes) > _BULK_TRIED:
                raise OutOfTriesError
        measure = complexity(self._domain, candidate)
        if measure < self._complexity and self._test(candidate):
            self.best, self._complexity = candidate, measure
            return True
        self._refused.add(key)
        return False

    def _each_part(self, simplify: Callable[[Part], object]) -> None:
        index, measured = 0, None
        parts: list[Part] = []
        while True:
            if measured != self._complexity:
                parts, measured = self._parts_to_simplify(), self._complexity
            if index >= len(parts):
                return
            simplify(parts[index])
            index += 1

    def _parts_to_simplify(self) -> list[Part]:
        parts = parts_of(self._domain, self.best)
        lengths = {part.path: len(part.value) for part in parts if isinstance(part.domain, Arrays)}
        if max(lengths.values(), default=0) <= _MANY_ITEMS:
            return parts
        return [
            part
            for part in parts
            if not any(
                isinstance(key, int) and _is_deep_inside(key, lengths[part.path[:depth]])
                for depth, key in enumerate(part.path)
            )
        ]

    def _shorten(self, part: Part) -> None:
        domain, start = part.domain, self.best
        if not isinstance(domain, Arrays) or len(part.value) <= LONG:
            return

        def attempt(items: list[Value]) -> bool:
            try:
                return self._try({(): with_changes(self._domain, start, {part.path: tidied(domain, items)})})
            except OutsideDomainError:
                return False

        if len(items := shortened(part.value, domain.fewest, attempt)) > LONG:
            make_alike(domain, items, attempt)

    def _cut(self, part: Part) -> None:
        domain, items = part.domain, part.value
        if not isinstance(domain, Arrays):
            return
        for start, end in _spans(len(items)):
            shorter = items[:start] + items[end:]
            if end <= len(items) and domain.allows(len(shorter)) and self._try({part.path: shorter}):
                with contextlib.suppress(LookupError, TypeError):
                    items = value_at(self.best, part.path)
        # In a table of fixed size, the entry that matters can at least come first.
        if domain.fewest <= 1:
            return
        for index in range(1, min(len(items), MOST_ITEMS)):
            if self._try({part.path: tidied(domain, [items[index], *items[1:index], items[0], *items[index + 1 :]])}):
                return

    def _reset_together(self) -> None:
        """Few fields of a wide record matter, and trying each alone would run the whole record once for each."""
        leaves = self._unusual_leaves()
        size = len(leaves) // 2 if len(leaves) > _MANY_FIELDS else 0
        while size >= _FEWEST_AT_ONCE:
            for start in range(0, len(leaves), size):
                self._try({leaf.path: simplest(leaf.declared) for leaf in leaves[start : start + size]})
            before, leaves = len(leaves), self._unusual_leaves()
            if len(leaves) == before > _MOST_FIELDS_IN_VAIN and size <= before // 8:
                return
            size = min(size, len(leaves)) // 2

    def _unusual_leaves(self) -> list[Part]:
        return [leaf for leaf in leaves_of(self._domain, self.best) if leaf.value != simplest(leaf.declared)]

    def _reset(self, part: Part) -> None:
        options = part.declared.options if isinstance(part.declared, Either) else [part.declared]
        any(not _is_simplest(option, part.value) and self._try({part.path: simplest(option)}) for option in options)

    def _lower_together(self) -> None:
        """Keys that match, and values that tie, only shrink as one."""
        done: set[str] = set()
        while True:
            groups: dict[str, list[Part]] = {}
            for leaf in self._unusual_leaves():
                groups.setdefault(repr(leaf.value), []).append(leaf)
            key = next((key for key, group in groups.items() if len(group) > 1 and key not in done), None)
            if key is None:
                return
            done.add(key)
            self._lower(groups[key])

    def _lower(self, parts: Sequence[Part]) -> None:
        domain, value = parts[0].domain, parts[0].value
        start = self.best

        def attempt(new: Value) -> bool:
            # Each attempt starts from the same value, whose paths stay valid even if a sorted array moves.
            try:
                return self._try({(): with_changes(self._domain, start, {part.path: new for part in parts})})
            except (OutsideDomainError, TypeError):
                return False

        if isinstance(domain, Objects | Arrays) or _is_simplest(domain, value) or attempt(simplest(domain)):
            return
        if isinstance(domain, Scale):
            zero = origin(domain)
            distance = (domain.units(value) or 0) - zero
            if distance < 0 and domain.spans(zero - distance) and attempt(domain.value(zero - distance)):
                distance = -distance
            sign = 1 if distance > 0 else -1
            _least(abs(distance), lambda units: attempt(domain.value(zero + sign * units)), abs(zero))
        elif isinstance(domain, Choice):
            any(map(attempt, domain.values[: min(domain.position(value), 50)]))
        elif isinstance(domain, Floats):
            _shrink_float(value, attempt)
        elif isinstance(domain, Strings):
            _shrink_text(value, domain.shortest, simplest(domain), attempt)
        elif isinstance(domain, Bytes):
            as_text = value.decode("latin-1")
            _shrink_text(
                as_text,
                domain.shortest,
                "\0",
                lambda text: max(text, default="") <= "\xff" and attempt(text.encode("latin-1")),
            )

    def _trade(self) -> None:
        """Where a sum or a difference matters, neither of two numbers can shrink alone."""
        numbers = [part for part in self._parts_to_simplify() if isinstance(part.domain, Scale)]
        movable = [leaf for leaf in numbers if leaf.value != simplest(leaf.domain)]
        for first, second in islice(combinations(movable, 2), _MOST_PAIRS):
            if self._trade_pair(first, second):
                return

    def _trade_pair(self, first: Part, second: Part) -> bool:
        one, other = first.domain, second.domain
        assert isinstance(one, Scale) and isinstance(other, Scale)
        if (one.kind == "date", one.places) != (other.kind == "date", other.places):
            return False
        here, there = one.units(first.value) or 0, other.units(second.value) or 0
        way = 1 if here > origin(one) else -1
        distance, before = abs(here - origin(one)), self._complexity
        for direction in (1, -1):

            def attempt(left: int, direction: int = direction) -> bool:
                moved = way * (distance - left)
                new = here - moved, there + direction * moved
                spanned = one.spans(new[0]) and other.spans(new[1])
                return spanned and self._try({first.path: one.value(new[0]), second.path: other.value(new[1])})

            if not attempt(0) and distance > 1 and attempt(distance - 1):
                bisect(0, distance - 1, attempt)
            if before != self._complexity:
                return True
        return False


def _least(distance: int, attempt: Callable[[int], bool], offset: int) -> None:
    """`offset` is how far the origin lies from zero, so that digits are those of the value itself."""
    if any(map(attempt, range(1, min(distance, _FEW_UNITS)))) or distance <= _FEW_UNITS:
        return
    # Leading digits go first, which keeps a last digit that matters, and then trailing ones.
    powers = [10**count for count in range(1, len(str(distance)))]
    for shorter in sorted({distance % power for power in powers} | {(distance + offset) // power for power in powers}):
        if _FEW_UNITS <= shorter < distance and attempt(shorter):
            distance = shorter
            break
    for power in reversed([1, *powers]):
        kept, rest = divmod(distance, power)
        if kept and rest and attempt(kept * power):
            distance, rest = kept * power, 0
        # A value that does not survive a step down at this digit is taken to sit on a threshold.
        if kept > 1 and attempt((kept - 1) * power + rest):
            distance = bisect(0, kept - 1, partial(_with_rest, attempt, power, rest)) * power + rest
    # What rounding does repeats with some period. Once that is found, the value goes down by whole periods.
    periods = (count * power for power in (1, 10, 100) for count in (2, 4, 5, 6, 8))
    if period := next((each for each in periods if each < distance and attempt(distance - each)), None):
        count, rest = divmod(distance, period)
        bisect(-1, count - 1, partial(_with_rest, attempt, period, rest))


def _with_rest(attempt: Callable[[int], bool], step: int, rest: int, count: int) -> bool:
    return attempt(count * step + rest)


def _shrink_float(value: float, attempt: Callable[[Value], bool]) -> None:
    for simpler in (1.0, 0.5, abs(value), *(float(f"{value:.{digits}g}") for digits in range(1, 17))):
        if simpler != value and attempt(simpler):
            value = simpler
            break
    sign, fraction = (-1 if value < 0 else 1), round(abs(value) % 1, 12)
    if 1 <= abs(value) < 2**53:
        bisect(-1, int(abs(value)), lambda whole: attempt(sign * (whole + fraction) + 0.0))
    elif abs(value) >= 1:
        bisect(-1, len(str(int(abs(value)))), lambda digits: attempt(float(f"{sign}e{digits}")))


def _shrink_text(text: str, shortest: int, own: str, attempt: Callable[[Value], bool]) -> None:
    """`own` are the characters of the simplest text, which a pattern may insist on."""
    if len(text := shortened(text, shortest, attempt)) > LONG:
        alike = ("a" * len(text), "a" * (len(text) - 1) + text[-1], text[-1] * len(text))
        text = next(filter(attempt, alike), text)
    for start, end in _spans(len(text)):
        if end <= len(text) and attempt(shorter := text[:start] + text[end:]):
            text = shorter
    plain = "a0A1" + own
    for character in dict.fromkeys(text):
        # An ordinary space may do for a tab or a line break, and an ordinary letter for a byte that is not UTF-8.
        others = "é" if character.isprintable() else f" é{LATIN_1_E}"
        simpler = [each for each in dict.fromkeys(plain + others) if character_rank(each) < character_rank(character)]
        text = next((new for each in simpler if attempt(new := text.replace(character, each))), text)
    for index in (each for each in range(len(text)) if not _is_deep_inside(each, len(text))):
        simpler = [each for each in dict.fromkeys(plain) if character_rank(each) < character_rank(text[index])]
        text = next((new for each in simpler if attempt(new := text[:index] + each + text[index + 1 :])), text)
